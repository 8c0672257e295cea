"""Scoring the spans around a pair as the details of its relation."""

import torch
from torch import Tensor, nn

from .batches import BUCKETS, DetailBatch, Sizes
from .links import LinkEncoder
from .tokens import Dropout, embedding

WIDTH = 64
LINK_WIDTH = 32


class DetailScorer(nn.Module):
    """Logits [C, D] for C spans and D details, against a fixed zero for having none.

    As in dbRNN's role head, a span is known by its links, here from the relation's head and tail
    to its root. All matrix products are done once for each token, and a span adds up its own:
    those of its root, its first and its last token, and embeddings of its length, its type and
    how many sentences later it comes. A model that reads no paths may have a tree only in training,
    so it takes the last token for the root.
    """

    def __init__(self, input_width: int, sizes: Sizes, *, reads_paths: bool) -> None:
        super().__init__()
        self.columns = [0 if reads_paths else 2, 1, 2]
        self.links = LinkEncoder(
            input_width,
            arcs=sizes.arcs,
            between_width=LINK_WIDTH,
            path_width=LINK_WIDTH if reads_paths else 0,
        )
        self.linked = nn.Linear(2 * self.links.width, WIDTH)
        self.words = nn.Linear(input_width, 3 * WIDTH)
        self.lengths = embedding(BUCKETS, WIDTH)
        self.types = embedding(sizes.types, WIDTH)
        self.sentences = embedding(BUCKETS, WIDTH)
        self.output = nn.Sequential(nn.ReLU(), Dropout(), nn.Linear(WIDTH, sizes.details))

    def forward(self, states: Tensor, batch: DetailBatch) -> Tensor:
        links = self.links(*self.links.prepare(states, batch.text), batch.links)
        roots, firsts, lasts = self.words(states).chunk(3, -1)
        roots = roots + self.linked(torch.cat(links.chunk(2), -1))
        hidden = self.lengths(batch.lengths) + self.types(batch.types)
        hidden = hidden + self.sentences(batch.sentences)
        for table, column in zip((roots, firsts, lasts), self.columns, strict=True):
            hidden = hidden + table.index_select(0, batch.tokens[:, column])
        return self.output(hidden)
