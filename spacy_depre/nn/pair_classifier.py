"""The network around a sentence model: token input below it, and a classifier above."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .batches import DetailBatch, Pairs, SentenceBatch, Sizes
from .detail_scorer import DetailScorer
from .links import LinkEncoder
from .pooling import pool_bags
from .tokens import Dropout, TokenEncoder, TokenSettings, embedding, pad

TYPE_WIDTH = 24


@dataclass(frozen=True, kw_only=True)
class HeadSettings:
    """The classifier's width, and those of the plain pair features (0 leaves one out).

    `pair_features` switches all of those. `local` adds a second classifier, which sees
    them over the words alone, without the BiLSTM or the model above it.
    """

    width: int
    pair_features: bool
    between_width: int
    path_width: int
    local: bool


class PairStates(NamedTuple):
    """What a sentence model makes of P pairs.

    context: [P, context_width]. first, second: [P, mention_width].
    evidence: [P, T], zero for the tokens that are none, or None to leave it to the dependency
    path. losses: auxiliary ones, each [P].
    """

    context: Tensor
    first: Tensor
    second: Tensor
    evidence: Tensor | None
    losses: dict[str, Tensor]


class SentenceModel(nn.Module):
    """The part that differs between papers. It is built from the width of its input."""

    context_width: int
    mention_width: int
    # Whether a sentence's pairs share its graph and its states, so that more fit in a batch.
    shares_states = False

    def forward(self, states: Tensor, pairs: Pairs) -> PairStates:
        """`states` is [S, T, d], with zeros for padding."""
        raise NotImplementedError


def projection(input_width: int, width: int, wanted: bool) -> nn.Module:
    if not wanted and input_width != width:
        raise ValueError(
            f"The graph layers have the width {width}, and their input has {input_width}. Set "
            f"`project` to true, or make `width` twice the `lstm_width`."
        )
    return nn.Linear(input_width, width) if wanted else nn.Identity()


def feed_forward(input_width: int, width: int, output_width: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(input_width, width), nn.ReLU(), Dropout(), nn.Linear(width, output_width)
    )


class PairFeatures(nn.Module):
    """Both mentions with their types, and their link: [P, width]."""

    def __init__(self, input_width: int, sizes: Sizes, settings: HeadSettings) -> None:
        super().__init__()
        self.types = embedding(sizes.types, TYPE_WIDTH)
        self.links = LinkEncoder(
            input_width,
            arcs=sizes.arcs,
            between_width=settings.between_width,
            path_width=settings.path_width,
            both_ways=False,
        )
        self.width = 2 * (input_width + TYPE_WIDTH) + self.links.width

    def forward(self, states: Tensor, batch: SentenceBatch) -> Tensor:
        mentions = torch.cat([pool_bags(states, batch.mentions), self.types(batch.types)], -1)
        links = self.links(*self.links.prepare(states, batch.text), batch.links)
        return torch.cat([mentions.reshape(len(links), -1), links], -1)


class PairClassifier(nn.Module):
    """Reads each pair once, in text order, with an output for each label in each direction.

    Returns logits [V, 2P, L] against a fixed zero for no relation, those of attributes [P, A], and
    the model's states. The V classifiers are trained apart and averaged, which gives some of the
    gain of an ensemble.
    """

    def __init__(
        self,
        sizes: Sizes,
        *,
        model: Callable[[int], SentenceModel],
        tokens: TokenSettings,
        head: HeadSettings,
    ) -> None:
        super().__init__()
        self.tokens = TokenEncoder(sizes, tokens)
        self.model = model(self.tokens.width)
        self.features = PairFeatures(self.tokens.width, sizes, head) if head.pair_features else None
        width = self.model.context_width + 2 * self.model.mention_width
        width += self.features.width if self.features else 0
        self.classify = feed_forward(width, head.width, 2 * sizes.labels)
        self.local = PairFeatures(self.tokens.input_width, sizes, head) if head.local else None
        if self.local:
            self.classify_local = feed_forward(self.local.width, head.width, 2 * sizes.labels)
        self.attrs = feed_forward(width, head.width, sizes.attrs) if sizes.attrs else None
        if sizes.details:
            token_width = self.tokens.input_width + self.tokens.width
            self.details = DetailScorer(token_width, sizes, reads_paths=bool(head.path_width))

    def forward(
        self, batch: SentenceBatch, screened: Tensor | None = None
    ) -> tuple[Tensor, Tensor, PairStates]:
        """`screened` is what `screen` gave for these pairs, if it has run."""
        assert batch.pairs is not None
        inputs, states = self.tokens(batch.text)
        found = self.model(pad(states, batch.text), batch.pairs)
        parts = [found.context, found.first, found.second]
        if self.features:
            parts.append(self.features(states, batch))
        pairs = torch.cat(parts, -1)
        logits = [_by_direction(self.classify(pairs))]
        attrs = pairs[:, :0] if self.attrs is None else self.attrs(pairs)
        if self.local:
            logits.append(self.screen(batch, inputs) if screened is None else screened)
        return torch.stack(logits), attrs, found

    def screen(self, batch: SentenceBatch, inputs: Tensor | None = None) -> Tensor:
        """The logits [2P, L] of the `local` classifier, which is the cheap one."""
        assert self.local is not None
        inputs = self.tokens.embed(batch.text) if inputs is None else inputs
        return _by_direction(self.classify_local(self.local(inputs, batch)))

    def score_details(self, batch: DetailBatch) -> Tensor:
        """Logits [C, D]. Few pairs are related, so reading their sentences again costs little."""
        return self.details(torch.cat(self.tokens(batch.text), -1), batch)


def _by_direction(logits: Tensor) -> Tensor:
    """[P, 2L] to [2P, L]."""
    return logits.unflatten(-1, (-1, 2)).mT.flatten(0, 1)
