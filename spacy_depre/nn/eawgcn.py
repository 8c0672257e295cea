"""EA-WGCN: Zhou et al. 2020, "A Weighted GCN with Logical Adjacency Matrix for Relation
Extraction", ECAI."""

from typing import Literal

import torch
from torch import Tensor, nn

from .batches import Pairs
from .pair_classifier import PairStates, SentenceModel, projection
from .pooling import masked_softmax, pool, pool_shared
from .tokens import Dropout

Adjacency = Literal["all", "ancestors", "arcs"]
Attention = Literal["context", "entity", "none"]


def logical_adjacency(pairs: Pairs, links: Adjacency) -> Tensor:
    """[S, T, T]: e^(1−d) between linked tokens at tree distance d, and 1 on the diagonal."""
    linked = pairs.connected
    if links == "ancestors":
        linked = pairs.ancestors | pairs.ancestors.mT
    elif links == "arcs":
        linked = linked & (pairs.distances <= 1)
    # Far weights are cut at e^-30: smaller ones lead to subnormal floats, which are slow.
    return (1.0 - pairs.distances.clamp(1, 31)).exp() * linked


class EAWGCN(SentenceModel):
    """A GCN over weighted virtual edges, then attention from each mention.

    h_i ← relu(Σ_j M_ij W h_j / Σ_j M_ij + b) + h_i        a = softmax(H pool(H over the mention))

    With `attention="entity"` a mention is the pool of its own a_i h_i, as published. With
    "context" it is its pool beside Σ_i a_i h_i. Without pruning, the GCN runs once for each
    sentence.
    """

    def __init__(
        self,
        input_width: int,
        *,
        width: int,
        depth: int,
        adjacency: Adjacency,
        prune: int | None,
        residual: bool,
        attention: Attention,
        project: bool = True,
        last_residual: bool = True,
    ) -> None:
        super().__init__()
        self.adjacency, self.prune = adjacency, prune
        self.residuals = [residual and (last_residual or i < depth - 1) for i in range(depth)]
        self.attention, self.shares_states = attention, prune is None
        self.context_width = width
        self.mention_width = 2 * width if attention == "context" else width
        self.project = projection(input_width, width, project)
        self.layers = nn.ModuleList(nn.Linear(width, width) for _ in range(depth))
        self.dropout = Dropout()

    def forward(self, states: Tensor, pairs: Pairs) -> PairStates:
        kept, owner = pairs.kept(self.prune), pairs.sentence
        states = self.project(states)
        weights = logical_adjacency(pairs, self.adjacency).to(states.dtype)
        if self.prune is not None:
            states, weights = states.index_select(0, owner), weights[owner] * kept[:, None]
            owner = torch.arange(len(owner), device=owner.device)
        weights = weights / weights.sum(-1, keepdim=True).clamp(min=1e-6)
        for layer, residual in zip(self.layers, self.residuals, strict=True):
            update = self.dropout(layer(weights @ states).relu())
            states = states + update if residual else update

        if self.prune is None:
            context = pool(states, pairs.mask).index_select(0, owner)
        else:
            context = pool(states, kept)
        masks = (pairs.first, pairs.second)
        mentions = torch.stack([pool_shared(states, owner, mask) for mask in masks], 1)
        states = states.index_select(0, owner)
        scores = mentions @ states.mT
        if self.attention == "context":
            # A mention is most like itself, and would attend to nothing else.
            others = kept & ~(pairs.first | pairs.second)
            kept = torch.where(others.any(1, keepdim=True), others, kept)
            scores = scores / states.shape[-1] ** 0.5
        attention = masked_softmax(scores, kept[:, None])
        first, second = mentions.unbind(1)
        if self.attention == "context":
            first, second = torch.cat([mentions, attention @ states], -1).unbind(1)
        elif self.attention == "entity":
            first, second = (pool(attention[:, i, :, None] * states, masks[i]) for i in (0, 1))
        return PairStates(context, first, second, None, {})
