"""The spans that may be details of a relation, and batches of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ..graph.ragged import Ints, budgeted, ranges, ranks
from ..nn.batches import DetailBatch
from .doc_arrays import DocArrays
from .segments import SegmentBatch, bucket
from .sentences import MAX_SENTENCE, MAX_TOKENS, segments


class DetailCandidates(NamedTuple):
    """The spans around Q of the pairs, which are `chosen`. All offsets are in the arrays' words.

    segments: [Q, 2], the text that is read for each. spans: [C, 2]. mentions: [C], the index of the
    mention that a span is, or -1. sentences: [C], how many after its pair's a span's sentence is.
    grid: [Q, W], each pair's spans, padded with -1.
    """

    chosen: Ints
    segments: Ints
    spans: Ints
    mentions: Ints
    sentences: Ints
    grid: Ints
    batch: DetailBatch


def detail_candidates(
    arrays: DocArrays, pairs: Ints, vectors: Tensor, *, max_length: int, later_sentences: int
) -> Iterator[DetailCandidates]:
    """For ordered `pairs` [Q, 2] of mentions: all mentions, and any span of up to `max_length`."""
    starts, ends = segments(arrays, arrays.starts[pairs].min(1))
    for _ in range(later_sentences):
        ends = _with_next_sentence(arrays, starts, ends)
    order = np.argsort(starts - ends, kind="stable")
    for run in budgeted((ends - starts)[order], MAX_TOKENS):
        chosen = order[run]
        batch = SegmentBatch(arrays, starts[chosen], ends[chosen], vectors)
        spans, mentions = _spans(arrays, batch, starts[chosen], ends[chosen], max_length)
        owners = batch.segments[spans[:, 0]]
        grid = np.full((len(chosen), np.bincount(owners).max()), -1)
        grid[owners, ranks(owners)] = np.arange(len(owners))
        sentences = arrays.sentences_of(batch.words[spans[:, 0]])
        sentences = sentences - arrays.sentences_of(starts[chosen])[owners]
        inputs = (
            np.column_stack([batch.roots(*spans.T), spans[:, 0], spans[:, 1] - 1]),
            bucket(spans[:, 1] - spans[:, 0]),
            np.append(arrays.types, 0)[mentions],
            bucket(sentences),
        )
        # Each token has a link from its pair's head, and then each has one from the tail.
        tokens = np.arange(len(batch.segments))
        lefts = arrays.starts[pairs[chosen]].T + batch.shifts
        rights = np.minimum(arrays.ends[pairs[chosen]].T + batch.shifts, batch.segment_ends)
        links = batch.links(
            np.concatenate([tokens, lefts.ravel()]),
            np.concatenate([tokens + 1, rights.ravel()]),
            len(tokens) + np.concatenate([batch.segments, batch.segments + len(chosen)]),
            np.tile(tokens, 2),
        )
        yield DetailCandidates(
            chosen,
            np.column_stack([starts[chosen], ends[chosen]]),
            spans - batch.shifts[owners, None],
            mentions,
            sentences,
            grid,
            DetailBatch(batch.text, links, *map(batch.tensor, inputs)),
        )


def _with_next_sentence(arrays: DocArrays, starts: Ints, ends: Ints) -> Ints:
    """The segments' ends, moved on by a sentence of the same Doc where they stay short enough."""
    edges = arrays.sentence_edges
    further = edges[np.minimum(np.searchsorted(edges, ends, side="right"), len(edges) - 1)]
    own, reached = (
        np.searchsorted(arrays.doc_edges, arrays.tokens[each - 1], side="right")
        for each in (ends, further)
    )
    return np.where((own == reached) & (further - starts <= MAX_SENTENCE), further, ends)


def _spans(
    arrays: DocArrays, batch: SegmentBatch, starts: Ints, ends: Ints, max_length: int
) -> tuple[Ints, Ints]:
    """The distinct spans [C, 2] in the batch's tokens, sorted, and the mention that each is."""
    owners, mentions = ranges(*np.searchsorted(arrays.starts, [starts, ends]))
    marked = np.column_stack(
        [arrays.starts[mentions], np.minimum(arrays.ends[mentions], ends[owners])]
    )
    sentence_ends = arrays.sentence_edges[arrays.sentences_of(batch.words) + 1]
    words_left = np.minimum(sentence_ends, ends[batch.segments]) - batch.words
    firsts, extra = np.nonzero(np.arange(max_length) < words_left[:, None])
    spans = np.concatenate(
        [marked + batch.shifts[owners, None], np.column_stack([firsts, firsts + extra + 1])]
    )
    _, distinct = np.unique(spans[:, 0] * (len(words_left) + 1) + spans[:, 1], return_index=True)
    return spans[distinct], np.append(mentions, np.full(len(firsts), -1))[distinct]
