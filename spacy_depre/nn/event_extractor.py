"""The network around dbRNN's layers: triggers, proposed spans, roles and attributes."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .batches import BUCKETS, Links, Nodes, Sizes, TokenInputs
from .dbrnn import ArgumentInteraction, BridgedLSTM
from .links import LinkEncoder
from .pair_classifier import feed_forward
from .pooling import NEVER, group_max, group_sum, pool_bags
from .tokens import BiLSTM, Dropout, TokenEncoder, TokenSettings, embedding

Bridges = Literal["typed", "untyped", "none"]
Activation = Literal["relu", "tanh"]
SPAN_WIDTH = 48


@dataclass(frozen=True, kw_only=True)
class RoleSettings:
    """The role classifier. With `width` 0 and no `pair_features`, it is linear, as published."""

    width: int
    pair_features: bool
    between_width: int
    path_width: int


class Scales(NamedTuple):
    """What the scores of triggers and of roles are multiplied by, to give logits."""

    triggers: float
    roles: float


UNSCALED = Scales(1.0, 1.0)


class TokenStates(NamedTuple):
    """states: [N, d]. triggers: [N, d], H_C. labels: [N, L] logits.

    joins: [N, 1], the logit that a token continues the trigger before it.
    spans: [N, K], the logit that the span of k + 1 tokens from here is an argument.
    """

    states: Tensor
    triggers: Tensor
    labels: Tensor
    joins: Tensor
    spans: Tensor


class RoleLogits(NamedTuple):
    """roles: [Q, R], for each pair. attrs: [C, A], for each node.

    triggers: [C], that a node is a trigger, given its arguments. None unless the model is joint.
    """

    roles: Tensor
    attrs: Tensor
    triggers: Tensor | None


class TriggerJudge(nn.Module):
    """Scores each typed trigger again, together with its arguments.

    It reads the trigger, the probability of each role's best filler, and the candidates j as
    Σ_j p_j h_j / (1 + Σ_j p_j), where p_j is the probability of j's best role.
    """

    def __init__(self, width: int, roles: int) -> None:
        super().__init__()
        self.hidden, self.roles = nn.Linear(3 * width, width), embedding(roles, width)
        self.score = nn.Sequential(nn.ReLU(), Dropout(), nn.Linear(width, 1))

    def forward(self, triggers: Tensor, nodes: Tensor, pairs: Tensor, roles: Tensor) -> Tensor:
        (trigger, node), probs, count = pairs, roles.sigmoid(), len(triggers)
        weights = probs.amax(1, keepdim=True)
        fillers = group_sum(weights * nodes.index_select(0, node), trigger, count)
        fillers = fillers / (1 + group_sum(weights, trigger, count))
        filled = group_max(probs, trigger, count) @ self.roles.weight
        return self.score(self.hidden(torch.cat([triggers, fillers], -1)) + filled)[:, 0]


class SpanProposer(nn.Module):
    """Scores every span of up to `length` tokens from its first token, last token and length."""

    def __init__(self, input_width: int, length: int) -> None:
        super().__init__()
        self.edges = nn.Linear(input_width, 2 * SPAN_WIDTH)
        self.lengths = embedding(length, SPAN_WIDTH)
        self.score = nn.Linear(SPAN_WIDTH, 1)
        nn.init.constant_(self.score.bias, -4)

    def forward(self, states: Tensor) -> Tensor:
        first, last = self.edges(states).chunk(2, -1)
        length = self.lengths.num_embeddings
        lasts = F.pad(last, (0, 0, 0, length - 1)).unfold(0, length, 1).mT
        return self.score((first[:, None] + lasts + self.lengths.weight).relu())[..., 0]


class EventExtractor(nn.Module):
    """`encode` reads the tokens. `forward` then scores roles, among the nodes chosen from that."""

    def __init__(
        self,
        sizes: Sizes,
        *,
        tokens: TokenSettings,
        head: RoleSettings,
        width: int,
        bridges: Bridges,
        sentence_vector: bool,
        trigger_activation: Activation,
        interaction_width: int,
        interaction_pooling: bool,
        interaction_attention: bool,
        joint: bool = False,
        trigger_inputs: bool = True,
        candidate_features: bool = True,
        scales: Scales = UNSCALED,
    ) -> None:
        super().__init__()
        self.scales = scales
        self.tokens = TokenEncoder(sizes, tokens)
        self.lstm = (
            BiLSTM(self.tokens.width, width)
            if bridges == "none"
            else BridgedLSTM(self.tokens.width, width, arcs=sizes.arcs, typed=bridges == "typed")
        )
        self.dropout = Dropout()
        self.trigger_inputs, self.candidate_features = trigger_inputs, candidate_features
        self.trigger = nn.Linear(2 * width + trigger_inputs * self.tokens.input_width, width)
        self.activation = nn.ReLU() if trigger_activation == "relu" else nn.Tanh()
        self.sentence = nn.Linear(2 * width, width, bias=False) if sentence_vector else None
        self.labels, self.joins = nn.Linear(width, sizes.labels), nn.Linear(width, 1)
        nn.init.constant_(self.labels.bias, -4)
        self.proposer = SpanProposer(2 * width, sizes.span_length) if sizes.span_length else None

        self.node = nn.Linear((6 if candidate_features else 2) * width, width)
        if candidate_features:
            self.node_types = embedding(sizes.types, width)
            self.node_labels = embedding(sizes.labels + 1, width)
            self.node_lengths = embedding(BUCKETS, width)
        self.attrs = feed_forward(2 * width, width, sizes.attrs) if sizes.attrs else None
        self.interaction = None
        if interaction_pooling or interaction_attention:
            self.interaction = ArgumentInteraction(
                width,
                interaction_width,
                pooled=interaction_pooling,
                attention=interaction_attention,
            )
        self.links = None
        if head.pair_features:
            self.links = LinkEncoder(
                2 * width,
                arcs=sizes.arcs,
                between_width=head.between_width,
                path_width=head.path_width,
            )
        inputs = 3 * width + (self.interaction.width if self.interaction else 0)
        inputs += self.links.width + width if self.links else 0
        roles = max(sizes.roles, 1)
        self.roles = (
            feed_forward(inputs, head.width, roles) if head.width else nn.Linear(inputs, roles)
        )
        self.judge = TriggerJudge(width, roles) if joint else None

    def encode(self, text: TokenInputs) -> TokenStates:
        inputs, states = self.tokens(text)
        states = self.dropout(self.lstm(states, text), text)
        hidden = self.trigger(torch.cat([states, inputs], -1) if self.trigger_inputs else states)
        if self.sentence is not None:
            first, lengths = text.grid[:, 0], text.mask.sum(1)
            ahead, behind = states.chunk(2, -1)
            finals = torch.cat([ahead[first + lengths - 1], behind[first]], -1)
            hidden = hidden + self.sentence(finals).repeat_interleave(lengths, 0)
        triggers = self.dropout(self.activation(hidden))
        spans = states[:, :0] if self.proposer is None else self.proposer(states)
        labels = self.scales.triggers * self.labels(triggers)
        return TokenStates(states, triggers, labels, self.joins(triggers), spans)

    def forward(
        self,
        tokens: TokenStates,
        text: TokenInputs,
        nodes: Nodes,
        pairs: Tensor,
        links: Links,
        allowed: Tensor,
    ) -> RoleLogits:
        """`pairs` [2, Q] are of a trigger and a node, and may take the roles in `allowed`."""
        own = self._nodes(tokens.states, nodes)
        as_trigger = torch.cat([own, tokens.triggers.index_select(0, nodes.edges[:, 0])], -1)
        as_argument = own
        if self.interaction is not None:
            as_argument = torch.cat([own, self.interaction(own, nodes.neighbours)], -1)

        trigger, node = pairs
        parts = [as_trigger.index_select(0, trigger), as_argument.index_select(0, node)]
        if self.links is not None:
            parts.append(own.index_select(0, trigger) * own.index_select(0, node))
            parts.append(self.links(*self.links.prepare(tokens.states, text), links))
        logits = self.scales.roles * self.roles(torch.cat(parts, -1))
        if self.proposer is not None:
            first, last = nodes.edges.unbind(1)
            lengths = (last - first).clamp(max=tokens.spans.shape[1] - 1)
            logits = (
                logits + (F.logsigmoid(tokens.spans[first, lengths]) * nodes.proposed)[node, None]
            )
        attrs = own[:, :0] if self.attrs is None else self.attrs(as_trigger)
        if self.judge is None:
            return RoleLogits(logits, attrs, None)
        possible = logits.masked_fill(~allowed, NEVER)
        judged = self.judge(as_trigger, own, pairs, possible)
        return RoleLogits(logits, attrs, self.scales.triggers * judged)

    def _nodes(self, states: Tensor, nodes: Nodes) -> Tensor:
        pooled = pool_bags(states, nodes.tokens)
        if not self.candidate_features:
            return self.node(pooled)
        own = self.node(torch.cat([pooled, F.embedding(nodes.edges, states).flatten(1)], -1))
        own = own + self.node_types(nodes.types) + self.node_labels(nodes.labels)
        return own + self.node_lengths(nodes.lengths)
