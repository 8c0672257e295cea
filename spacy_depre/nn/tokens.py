"""The token input that all five models stack on."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .batches import BOUNDARIES, Sizes, TokenInputs

# The root mean square of the values in a word's vector, and in each embedding beside it.
VECTOR_SCALE = 0.4
# With so many tokens for each step, a loop over the steps predicts faster than torch's LSTM.
STEPWISE_WIDTH = 32
_SIDES = torch.tensor([[0], [1]], device="cpu")


@dataclass(frozen=True, kw_only=True)
class TokenSettings:
    """Widths of the embeddings, of the projected input, and of the BiLSTM in each direction.

    An embedding or projection of width 0 is left out. `boundary_width` is `type_width` if None.
    """

    tag_width: int
    arc_width: int
    type_width: int
    input_width: int
    lstm_width: int
    lstm_depth: int
    word_dropout: float
    mention_dropout: float = 0.0
    standardize: bool = False
    boundary_width: int | None = None


class Dropout(nn.Dropout):
    """Dropout with one mask for all of a sentence's tokens, in [B, T, d] or in [N, d] with `text`.

    A mask for each token would make a max-pool over them larger in training than in prediction.
    It is drawn by `rand`, which on a CPU is far faster than `bernoulli_`.
    """

    def forward(self, input: Tensor, text: TokenInputs | None = None) -> Tensor:
        if not self.training or not self.p:
            return input
        like = input[: len(text.grid)] if text else input[:, :1] if input.dim() == 3 else input
        mask = torch.rand_like(like).ge_(self.p).div_(1 - self.p)
        return input * (mask.repeat_interleave(text.mask.sum(1), 0) if text else mask)


class Standardize(nn.Module):
    """Centres and scales each column of [N, d]: by the batch in training, then by running means.

    A few huge, constant columns in a transformer's states would drown what tells words apart.
    """

    mean: Tensor
    variance: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("variance", torch.ones(width))

    def forward(self, words: Tensor) -> Tensor:
        return standardized(words, self.mean, self.variance, self.training) * VECTOR_SCALE


def standardized(words: Tensor, mean: Tensor, variance: Tensor, training: bool) -> Tensor:
    """In training, `mean` and `variance` move towards those of `words`, in place."""
    # The large ε bounds the gradient that a column of little variance sends back.
    return F.batch_norm(words, mean, variance, training=training and len(words) > 1, eps=0.01)


def pad(states: Tensor, text: TokenInputs) -> Tensor:
    """[N, d] to [S, T, d], with zeros for padding."""
    padded = states.new_zeros(text.mask.numel(), states.shape[1])
    places = text.mask.flatten().nonzero()[:, 0]
    return padded.index_copy(0, places, states).unflatten(0, text.mask.shape)


def unpad(states: Tensor, text: TokenInputs) -> Tensor:
    """[S, T, d] to [N, d]."""
    return states.flatten(0, 1).index_select(0, text.mask.flatten().nonzero()[:, 0])


def reversal(text: TokenInputs) -> Tensor:
    """[N], the order of tokens that reads each segment backwards."""
    first, lengths = text.grid[:, :1], text.mask.sum(1, keepdim=True)
    return (2 * first + lengths - 1 - text.grid)[text.mask]


class BiLSTM(nn.Module):
    """[N, d] to [N, 2 width]. Two padded LSTMs, since packed ones miss the CPU's fused kernel."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(input_width, width, batch_first=True)
        self.behind = nn.LSTM(input_width, width, batch_first=True)

    def forward(self, states: Tensor, text: TokenInputs) -> Tensor:
        order = reversal(text)
        is_wide = len(states) >= STEPWISE_WIDTH * text.mask.shape[1]
        if is_wide and states.is_cpu and not torch.is_grad_enabled():
            return self._stepwise(states, text, order)
        ahead: list[Tensor] = []
        behind: list[Tensor] = []
        places = []
        for grid, mask in _similar_lengths(text):
            real = mask.flatten().nonzero()[:, 0]
            places.append(grid[mask])
            for lstm, tokens, found in (
                (self.ahead, grid, ahead),
                (self.behind, order[grid], behind),
            ):
                found.append(
                    lstm(F.embedding(tokens, states))[0].flatten(0, 1).index_select(0, real)
                )
        back = torch.cat(places).argsort()
        return torch.cat(
            [
                torch.cat(ahead).index_select(0, back),
                torch.cat(behind).index_select(0, back[order]),
            ],
            -1,
        )

    def _stepwise(self, states: Tensor, text: TokenInputs, order: Tensor) -> Tensor:
        """Both directions at once, with no padding, and no kernel to compile for each new shape."""
        longest_first = text.mask.sum(1).argsort(descending=True, stable=True)
        mask = text.mask[longest_first].T
        tokens = text.grid[longest_first].T[mask]
        places = torch.stack([tokens, order[tokens]])
        width = self.ahead.hidden_size
        # One sigmoid serves all four gates, since tanh(x) = 2 σ(2x) − 1.
        scale = states.new_tensor([1, 1, 2, 1]).repeat_interleave(width)
        both = [lstm.all_weights[0] for lstm in (self.ahead, self.behind)]
        weight = torch.stack([torch.cat([own[0].T, own[1].T]) for own in both]) * scale
        bias = torch.stack([own[2] + own[3] for own in both])[:, None] * scale
        hidden = cell = states.new_zeros(2, len(longest_first), width)
        found = states.new_empty(2 * len(states), width)
        for step in places.split(mask.sum(1).tolist(), 1):
            count = step.shape[1]
            inputs = torch.cat([F.embedding(step, states), hidden[:, :count]], 2)
            admit, keep, new, show = torch.baddbmm(bias, inputs, weight).sigmoid_().chunk(4, 2)
            cell = torch.addcmul(keep * cell[:, :count] - admit, admit, new, value=2)
            hidden = cell.tanh() * show
            found.index_copy_(0, (2 * step + _SIDES).flatten(), hidden.flatten(0, 1))
        return found.view(len(states), 2 * width)


def _similar_lengths(text: TokenInputs) -> Iterator[tuple[Tensor, Tensor]]:
    """The grid and the mask in parts, cut wherever that saves more padding than a call costs."""
    lengths, order = text.mask.sum(1).sort(descending=True, stable=True)
    sizes, start = lengths.tolist(), 0
    for end in range(1, len(sizes) + 1):
        if end == len(sizes) or (
            sizes[end] < 0.7 * sizes[start]
            and (sizes[start] - sizes[end]) * (len(sizes) - end) > 400
        ):
            yield (
                text.grid[order[start:end], : sizes[start]],
                text.mask[order[start:end], : sizes[start]],
            )
            start = end


class TokenEncoder(nn.Module):
    """Joins each word's vector with its features, and reads them with a BiLSTM.

    Returns the inputs [N, input_width] and the states [N, width]. With `lstm_depth` 0, the states
    are the inputs.
    """

    def __init__(self, sizes: Sizes, settings: TokenSettings) -> None:
        super().__init__()
        boundary_width = settings.boundary_width
        boundary_width = settings.type_width if boundary_width is None else boundary_width
        tables = {
            "tags": (sizes.tags, settings.tag_width),
            "arcs": (sizes.arcs, settings.arc_width),
            "types": (sizes.types, settings.type_width),
            "boundaries": (BOUNDARIES, boundary_width),
        }
        self.embeddings = nn.ModuleDict(
            {name: embedding(rows, width) for name, (rows, width) in tables.items() if width}
        )
        joined = sizes.vector + sum(width for _, width in tables.values())
        self.input_width = self.width = settings.input_width or joined
        self.project = nn.Linear(joined, self.width) if settings.input_width else nn.Identity()
        self.word_dropout, self.mention_dropout = settings.word_dropout, settings.mention_dropout
        self.standardize = Standardize(sizes.vector) if settings.standardize else nn.Identity()
        self.dropout = Dropout()
        self.lstms = nn.ModuleList()
        for _ in range(settings.lstm_depth):
            self.lstms.append(BiLSTM(self.width, settings.lstm_width))
            self.width = 2 * settings.lstm_width

    def embed(self, text: TokenInputs) -> Tensor:
        words = self.standardize(text.vectors)
        if self.training and (self.word_dropout or self.mention_dropout):
            in_mentions = max(self.mention_dropout, self.word_dropout)
            rates = torch.where(text.boundaries[:, None] > 0, in_mentions, self.word_dropout)
            words = words * (torch.rand_like(words[:, :1]) >= rates)
        features = [table(getattr(text, name)) for name, table in self.embeddings.items()]
        return self.project(self.dropout(torch.cat([words, *features], -1)))

    def forward(self, text: TokenInputs) -> tuple[Tensor, Tensor]:
        inputs = states = self.embed(text)
        for lstm in self.lstms:
            states = self.dropout(lstm(states, text), text)
        return inputs, states


def embedding(rows: int, width: int) -> nn.Embedding:
    """A table on the scale of the word vectors. Row 0 starts at zero, as it may stay untrained."""
    table = nn.Embedding(rows, width)
    with torch.no_grad():
        table.weight.mul_(VECTOR_SCALE)[0].zero_()
    return table
