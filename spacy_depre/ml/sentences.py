"""Pairs of mentions within a sentence, and batches of them."""

from collections.abc import Iterator

import numpy as np
from torch import Tensor

from ..graph.ragged import Ints, best_in_groups, budgeted, ranges
from ..graph.trees import Trees
from ..nn.batches import Pairs, SentenceBatch
from .doc_arrays import DocArrays
from .segments import SegmentBatch

# A longer sentence is read in windows, which overlap by half.
MAX_SENTENCE = 400
WINDOW = 128
# A pair in a sentence of T tokens costs T (T + 256): its graph, and its states.
BUDGET = 4_000_000
MAX_TOKENS = 2_000


def sentence_pairs(arrays: DocArrays, max_distance: int | None) -> Ints:
    """[P, 2], the pairs of mentions in one sentence. The mentions must be in text order."""
    starts, ends = arrays.starts, arrays.ends
    _, limits = segments(arrays, starts)
    reach = limits if max_distance is None else np.minimum(limits, ends + max_distance + 1)
    first, second = ranges(np.arange(1, len(starts) + 1), np.searchsorted(starts, reach))
    return np.stack([first, second], 1)


def nearest_pairs(arrays: DocArrays, pairs: Ints, budget: int) -> Ints:
    """Each sentence's `budget` nearest pairs, or one for each of its mentions if that is more."""
    if len(pairs) <= budget:
        return pairs
    sentences = arrays.sentences_of(arrays.starts)
    first, second = pairs.T
    budgets = np.maximum(np.bincount(sentences), budget)[sentences[first]]
    return pairs[best_in_groups(sentences[first], first - second, budgets)]


def segments(arrays: DocArrays, tokens: Ints) -> tuple[Ints, Ints]:
    """Where the sentence or window starts and ends that is read for a pair starting at `tokens`."""
    sentence = arrays.sentences_of(tokens)
    starts, ends = arrays.sentence_edges[sentence], arrays.sentence_edges[sentence + 1]
    windows = tokens - (tokens - starts) % (WINDOW // 2)
    long = ends - starts > MAX_SENTENCE
    return np.where(long, windows, starts), np.where(long, np.minimum(windows + WINDOW, ends), ends)


def sentence_batches(
    arrays: DocArrays,
    pairs: Ints,
    vectors: Tensor,
    *,
    cheap_pairs: bool = False,
    graphs: bool = True,
) -> Iterator[tuple[Ints, Ints, SentenceBatch]]:
    """Yield batches of similar length, each after its pairs' indices and first tokens."""
    budget = BUDGET * (4 if cheap_pairs or not graphs else 1)
    starts, ends = segments(arrays, arrays.starts[pairs[:, 0]])
    order = np.argsort(starts - ends, kind="stable")
    lengths = (ends - starts)[order]
    new_tokens = lengths * (np.diff(starts[order], prepend=-1) != 0)
    done = 0
    while done < len(order):
        longest = lengths[done]
        stop = done + max(budget // (longest * (longest + 256)), 1)
        run = next(budgeted(new_tokens[done:stop], MAX_TOKENS))
        chosen = order[done : done + run.stop]
        yield (
            chosen,
            starts[chosen],
            _batch(arrays, pairs[chosen], starts[chosen], ends[chosen], vectors, graphs),
        )
        done += len(chosen)


def _batch(
    arrays: DocArrays, pairs: Ints, starts: Ints, ends: Ints, vectors: Tensor, graphs: bool
) -> SentenceBatch:
    _, distinct, sentence = np.unique(starts, return_index=True, return_inverse=True)
    batch = SegmentBatch(arrays, starts[distinct], ends[distinct], vectors)
    # A mention that runs past its sentence's end is cut there.
    shifts = batch.shifts[sentence, None]
    lefts = arrays.starts[pairs] + shifts
    rights = np.minimum(arrays.ends[pairs], ends[:, None]) + shifts
    rows = np.arange(0, pairs.size, 2)
    return SentenceBatch(
        batch.text,
        _graphs(batch, sentence, lefts, rights) if graphs else None,
        batch.spans(lefts.ravel(), rights.ravel()),
        batch.tensor(arrays.types[pairs].ravel()),
        batch.links(lefts.ravel(), rights.ravel(), rows, rows + 1),
    )


def _graphs(batch: SegmentBatch, sentence: Ints, lefts: Ints, rights: Ints) -> Pairs:
    steps, origins = np.arange(batch.mask.shape[1]), batch.segment_starts[sentence, None]
    local_heads = batch.heads[batch.grid] - batch.segment_starts[:, None]
    trees = Trees.from_heads(np.where(batch.mask, local_heads, steps))
    a, b = (batch.roots(lefts.ravel(), rights.ravel()).reshape(-1, 2) - origins).T
    inside = ((lefts - origins)[..., None] <= steps) & (steps < (rights - origins)[..., None])
    columns = (
        batch.mask,
        sentence,
        inside[:, 0],
        inside[:, 1],
        trees.distances,
        trees.connected,
        trees.ancestors,
        trees.path_distances(sentence, a, b),
        trees.common_subtrees(sentence, a, b),
    )
    return Pairs(*map(batch.tensor, columns))
