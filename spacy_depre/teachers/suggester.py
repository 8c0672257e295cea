"""The pairs of mentions that a teacher looks at, within a budget."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from spacy.tokens import Doc, Span

from ..annotations.tokens import words_before
from .base import Notices, check_at_least

Pair = tuple[Span, Span]
Fits = Callable[[Span, Span], bool]
# It gets a Doc, its mentions, and a test of whether two of them could have some relation.
Suggester = Callable[[Doc, Sequence[Span], Fits], Iterable[Pair]]


def sentence_mentions(doc: Doc, mentions: Sequence[Span]) -> list[tuple[Span, list[Span]]]:
    """Each sentence that has words, with those of `mentions` that start in it."""
    sentences = [each for each in doc.sents if not all(token.is_space for token in each)]
    starts = [sentence.start for sentence in sentences]
    groups: list[list[Span]] = [[] for _ in sentences]
    for span in mentions:
        if (word := next((token for token in span if not token.is_space), None)) is not None:
            groups[bisect_right(starts, word.i) - 1].append(span)
    return list(zip(sentences, groups, strict=True))


class NearbyPairs:
    """Pairs mentions that are at most `window` sentences and `max_distance` words apart.

    Each sentence gives at most `max_pairs`, and neighbouring mentions come first.
    """

    def __init__(self, name: str, *, window: int, max_distance: int, max_pairs: int) -> None:
        check_at_least(name, 0, window=window, max_distance=max_distance)
        check_at_least(name, 1, max_pairs=max_pairs)
        self.window, self.max_distance, self.max_pairs = window, max_distance, max_pairs
        self._notices = Notices(name)

    def __call__(self, doc: Doc, mentions: Sequence[Span], fits: Fits) -> Iterator[Pair]:
        if len(mentions) < 2:
            return
        groups = [spans for _, spans in sentence_mentions(doc, mentions)]
        words = words_before(doc)
        for number, own in enumerate(groups):
            reach = [span for spans in groups[number : number + self.window + 1] for span in spans]
            pairs = (pair for pair in self._pairs(reach, len(own), words) if fits(*pair))
            yield from islice(pairs, self.max_pairs)
            if next(pairs, None):
                self._notices.say(
                    "budget",
                    f"judges only the {self.max_pairs} closest pairs of a sentence that has more. "
                    f"Split such sentences, or raise max_pairs.",
                )

    def _pairs(self, reach: Sequence[Span], own: int, words: Sequence[int]) -> Iterator[Pair]:
        """Pair the first `own` mentions with the next one, then with the next but one, and on."""
        firsts: Sequence[int] = range(own)
        for step in range(1, len(reach)):
            firsts = [
                i
                for i in firsts
                if i + step < len(reach)
                and words[reach[i + step].start] - words[reach[i].end] <= self.max_distance
            ]
            if not firsts:
                return
            for i in firsts:
                if reach[i].end <= reach[i + step].start:
                    yield reach[i], reach[i + step]
