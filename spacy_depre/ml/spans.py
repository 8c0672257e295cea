"""Batches of sentences for the mention finder, and the spans in them that are candidates."""

from collections.abc import Iterator

import numpy as np
from torch import Tensor

from ..graph.ragged import Floats, Ints, best_in_groups, budgeted, ranges
from ..nn.batches import Spans
from .doc_arrays import DocArrays
from .segments import SegmentBatch, bucket
from .sentences import MAX_SENTENCE

TOKENS_PER_BATCH = 5_000
# A span is scored if the probabilities of its two edges multiply to this or more.
LEAST_EDGES = 0.002
SPANS_PER_TOKEN = 3


def sentence_segments(arrays: DocArrays, vectors: Tensor) -> Iterator[SegmentBatch]:
    """Batches of sentences of similar length."""
    starts, ends = arrays.pieces(MAX_SENTENCE)
    order = np.argsort(starts - ends, kind="stable")
    for run in budgeted((ends - starts)[order], TOKENS_PER_BATCH):
        yield SegmentBatch(arrays, starts[order[run]], ends[order[run]], vectors)


def likely_spans(batch: SegmentBatch, edges: Floats, max_length: int) -> Ints:
    """The starts and ends [C, 2] of the spans whose `edges` [N, 2] are likeliest, in text order."""
    starts, lasts = (np.flatnonzero(edges[:, side] >= LEAST_EDGES) for side in (0, 1))
    limits = np.minimum(starts + max_length, batch.segment_ends[batch.segments[starts]])
    owners, found = ranges(np.searchsorted(lasts, starts), np.searchsorted(lasts, limits))
    starts, lasts = starts[owners], lasts[found]
    scores = edges[starts, 0] * edges[lasts, 1]
    spans = np.column_stack([starts, lasts + 1])[scores >= LEAST_EDGES]
    # Shorter spans come first while the edges are all alike, as they are before training.
    scores = scores[scores >= LEAST_EDGES] / (spans[:, 1] - spans[:, 0])
    segments = batch.segments[spans[:, 0]]
    return spans[best_in_groups(segments, scores, SPANS_PER_TOKEN * batch.lengths[segments])]


def span_tensors(batch: SegmentBatch, spans: Ints) -> Spans:
    starts, ends = spans.T
    owners, tokens = ranges(starts, ends)
    heads = batch.heads[tokens]
    within = (starts[owners] <= heads) & (heads < ends[owners]) & (heads != tokens)
    inner_arcs = np.bincount(owners[within], minlength=len(spans))
    dependents = batch.heads[batch.heads != np.arange(len(batch.heads))]
    before = np.append(0, np.cumsum(np.bincount(dependents, minlength=len(batch.heads))))
    # A phrase has one arc to a head outside, and few to dependents outside.
    counts = [ends - starts, ends - starts - inner_arcs, before[ends] - before[starts] - inner_arcs]
    return Spans(
        batch.bags(tokens, ends - starts),
        batch.tensor(np.column_stack([starts, ends - 1])),
        batch.tensor(batch.roots(starts, ends)),
        batch.tensor(bucket(np.stack(counts, 1))),
    )
