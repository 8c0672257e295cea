"""The mention finder's network: likely edges first, then the spans between them."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .batches import BUCKETS, Sizes, Spans, TokenInputs
from .tokens import Dropout, TokenEncoder, TokenSettings, embedding


class SpanParts(NamedTuple):
    """states: [N, d]. edges: [N, 2], the logits that a mention starts here, and that one ends."""

    states: Tensor
    edges: Tensor


class SpanClassifier(nn.Module):
    """h = gelu(A·first + B·last + mean(C·tokens) + embeddings of the span's length and shape)

    A type's logit is W h + log σ(start) + log σ(end). A span with an unlikely edge thus stays
    unlikely, and need not be scored at all, which is what makes long mentions affordable.
    """

    def __init__(
        self, sizes: Sizes, *, tokens: TokenSettings, width: int, syntax_dropout: float
    ) -> None:
        super().__init__()
        self.tokens, self.syntax_dropout = TokenEncoder(sizes, tokens), syntax_dropout
        inputs = self.tokens.input_width + (self.tokens.width if tokens.lstm_depth else 0)
        self.parts, self.edges = nn.Linear(inputs, 3 * width), nn.Linear(inputs, 2)
        self.shapes = embedding(3 * BUCKETS, width)
        self.root_arcs = embedding(sizes.arcs, width)
        self.dropout = Dropout()
        self.labels = nn.Linear(width, sizes.labels)
        nn.init.constant_(self.edges.bias, -2)

    def hide_syntax(self, text: TokenInputs) -> TokenInputs:
        """In training, take the tags and arcs off some sentences, so that it can do without."""
        if not self.training or not self.syntax_dropout:
            return text
        kept = torch.rand(len(text.mask), device=text.mask.device) >= self.syntax_dropout
        kept = kept.repeat_interleave(text.mask.sum(1))
        return text._replace(tags=text.tags * kept, arcs=text.arcs * kept)

    def encode(self, text: TokenInputs) -> SpanParts:
        inputs, states = self.tokens(text)
        if self.tokens.lstms:
            states = torch.cat([self.dropout(inputs, text), states], -1)
        return SpanParts(states, self.edges(states))

    def forward(self, parts: SpanParts, text: TokenInputs, spans: Spans) -> Tensor:
        """Logits [C, L], against a fixed zero for no mention."""
        first, last = spans.edges.unbind(1)
        arcs = text.arcs[spans.roots]
        # The counts of arcs that cross a span's edges mean nothing without a parse.
        buckets = torch.cat([spans.buckets[:, :1], spans.buckets[:, 1:] * (arcs > 0)[:, None]], 1)
        tables = torch.arange(3, device=first.device) * BUCKETS
        # Most tokens are in no span.
        used, rows = spans.tokens.items.unique(return_inverse=True)
        as_first, as_last, inside = self.parts(parts.states.index_select(0, used)).chunk(3, -1)
        hidden = (
            as_first.index_select(0, rows[spans.tokens.offsets])
            + as_last.index_select(0, rows[spans.tokens.offsets + last - first])
            + F.embedding_bag(rows, inside, spans.tokens.offsets, mode="mean")
            + F.embedding_bag(buckets + tables, self.shapes.weight, mode="sum")
            + self.root_arcs(arcs)
        )
        edges = F.logsigmoid(parts.edges)
        return (
            self.labels(self.dropout(F.gelu(hidden))) + (edges[first, 0] + edges[last, 1])[:, None]
        )
