"""What the networks take in.

Shapes are named the same throughout: N tokens in S segments (sentences, as a rule) padded to T,
P unordered pairs, R ordered candidates, Q links, L labels, and d for any width.
"""

from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

BOUNDARIES = 8
BUCKETS = 32


@dataclass(frozen=True)
class Sizes:
    """The sizes that come from the encoder and the training data."""

    vector: int
    tags: int
    arcs: int
    types: int
    labels: int
    arities: tuple[int, ...] = (2,)
    roles: int = 0
    attrs: int = 0
    span_length: int = 0
    details: int = 0


class Bags(NamedTuple):
    """Lists of indices laid end to end in `items`. List i starts at `offsets[i]`."""

    items: Tensor
    offsets: Tensor


class TokenInputs(NamedTuple):
    """Tokens, segment after segment.

    vectors: [N, d], from the encoder.
    tags, arcs, types: [N]. `types` is that of the mention around the token. 0 is none or unknown.
    boundaries: [N], bits for starting (1), ending (2) and being inside (4) a mention.
    heads: [N], the head's index. A root is its own head.
    grid, mask: [S, T], each segment's token indices, and which of them are not padding.
    """

    vectors: Tensor
    tags: Tensor
    arcs: Tensor
    types: Tensor
    boundaries: Tensor
    heads: Tensor
    grid: Tensor
    mask: Tensor


class Links(NamedTuple):
    """What lies between the two spans of each of Q ordered pairs.

    between: the tokens between the spans.
    path: the steps from one span's root to the other's. Step 2i climbs from token i to its head,
        and 2i + 1 comes down to it.
    path_ends: [Q, 2], the first and the last step, or 2N where there is none.
    buckets: [Q, 4], signed distance, mentions between, sentences apart, and path length.
    """

    between: Bags
    path: Bags
    path_ends: Tensor
    buckets: Tensor


class Pairs(NamedTuple):
    """Pairs of mentions in text order, with their sentences' trees.

    mask: [S, T]. sentence: [P]. first, second: [P, T], the mentions' tokens.
    distances, connected, ancestors: [S, T, T], as in `graph.trees.Trees`.
    path_distances: [P, T], from the shortest path between the mentions.
    subtree: [P, T], the tokens under the mentions' lowest common ancestor.
    """

    mask: Tensor
    sentence: Tensor
    first: Tensor
    second: Tensor
    distances: Tensor
    connected: Tensor
    ancestors: Tensor
    path_distances: Tensor
    subtree: Tensor

    def kept(self, prune: int | None) -> Tensor:
        """[P, T], the tokens within `prune` arcs of the path, and the mentions themselves."""
        if prune is None:
            return self.mask[self.sentence]
        return (self.subtree & (self.path_distances <= prune)) | self.first | self.second


class SentenceBatch(NamedTuple):
    """mentions, types: 2P of them, pair by pair. links: from each first mention to the second.

    A screen needs no `pairs`.
    """

    text: TokenInputs
    pairs: Pairs | None
    mentions: Bags
    types: Tensor
    links: Links


class DetailBatch(NamedTuple):
    """A segment for each of Q relations, and the C spans in them that may be details.

    links: [2N], to each token from its relation's head, and then to each from its tail.
    tokens: [C, 3], each span's root, first and last token. lengths: [C], a bucket.
    types: [C], for a mention. sentences: [C], a bucket of how many sentences later it comes.
    """

    text: TokenInputs
    links: Links
    tokens: Tensor
    lengths: Tensor
    types: Tensor
    sentences: Tensor


class Edges(NamedTuple):
    """A sparse adjacency matrix, row by row: `neighbours` has the columns of each row."""

    neighbours: Bags
    rows: Tensor
    weights: Tensor
    kinds: Tensor


class DocumentBatch(NamedTuple):
    """D documents with M mentions of E entities.

    graphs: one for each level. assignments: each level's nodes' supernodes in the next.
    documents: their tokens. mentions: their tokens. mention_entities: [M]. entity_documents: [E].
    entity_types: [E]. entity_buckets: [E, 4], the number of mentions, the rank by that within the
    type, and the sentences before the first mention and after the last.
    """

    text: TokenInputs
    graphs: list[Edges]
    assignments: list[Tensor]
    documents: Bags
    mentions: Bags
    mention_entities: Tensor
    entity_documents: Tensor
    entity_types: Tensor
    entity_buckets: Tensor


class Tuples(NamedTuple):
    """R ordered tuples of k entities, each with its closest tuples of mentions, Q in all.

    entities: [R, k]. documents: [R]. together: [R], a bucket of the sentences that they share.
    mentions: [Q, k]. owners: [Q]. links: from each mention to the next, and from the last back to
    the first if there are more than two.
    """

    entities: Tensor
    documents: Tensor
    together: Tensor
    mentions: Tensor
    owners: Tensor
    links: Links


class Nodes(NamedTuple):
    """The C spans of a batch that may be arguments. The first U are typed triggers.

    tokens: each one's. edges: [C, 2], its first and last token. types: [C], for a mention.
    labels: [C], 1 + the label for a trigger. lengths: [C], a bucket. neighbours: [2, Z], all
    pairs of nodes in one sentence. proposed: [C], whether the model itself proposed the span.
    """

    tokens: Bags
    edges: Tensor
    types: Tensor
    labels: Tensor
    lengths: Tensor
    neighbours: Tensor
    proposed: Tensor


class Spans(NamedTuple):
    """C spans that may be mentions.

    tokens: each one's. edges: [C, 2], its first and last token. roots: [C], its highest token.
    buckets: [C, 3], its length, and how many arcs lead out of it to heads and to dependents.
    """

    tokens: Bags
    edges: Tensor
    roots: Tensor
    buckets: Tensor
