"""The words around a finding, at a bounded length."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from operator import itemgetter

from ..annotations.storage import Anchor

# The most characters in the sentence of a row of findings, and of a row of facts.
MAX_FINDING_SENTENCE = 2_000
MAX_FACT_SENTENCE = 400
# What is kept on each side of the arguments, once a sentence has to be cut.
CONTEXT = 120
GAP = " … "

_END = itemgetter(1)
_SPACE = re.compile(r"\s")
_LAST_SPACE = re.compile(r"\s(?=\S*\Z)")


class Sentences:
    """A text that has no sentences marked counts as one."""

    def __init__(self, text: str, sentences: Sequence[Anchor] | None) -> None:
        self.text, self.sentences = text, sentences or [(0, len(text))]
        self._starts = [start for start, _ in self.sentences]

    def cover(self, places: Sequence[Anchor]) -> tuple[int, str]:
        """Where the sentences that cover `places` start, and as much of their text as fits."""
        pieces = self._pieces(places, MAX_FINDING_SENTENCE)
        words = GAP.join([self.text[start:end] for start, end in pieces])
        return pieces[0][0], words[:MAX_FINDING_SENTENCE]

    def quote(self, places: Sequence[Anchor], antecedents: Mapping[Anchor, str]) -> tuple[int, str]:
        """As `cover`, but shorter, with a mark at each cut, and with "He [Tom Brenn] left"."""
        notes = {end: f" [{name[:CONTEXT]}]" for (_, end), name in antecedents.items()}
        marks = sum(map(len, notes.values())) + len(GAP) * (len(places) + 1)
        pieces = self._pieces(places, max(MAX_FACT_SENTENCE - marks, CONTEXT))
        words = GAP.join([self._noted(start, end, notes) for start, end in pieces])
        first, last = pieces[0][0], pieces[-1][1]
        start, end = self._around(first, last)
        words = "… " * (start < first) + words + " …" * (last < end)
        if len(words) > MAX_FACT_SENTENCE:
            words = words[: MAX_FACT_SENTENCE - 1] + "…"
        return first, words

    def _noted(self, start: int, end: int, notes: Mapping[int, str]) -> str:
        words = self.text[start:end]
        for at in sorted(notes, reverse=True):
            if start < at <= end and notes[at][2:-1] not in words:
                words = words[: at - start] + notes[at] + words[at - start :]
        return words

    def _around(self, start: int, end: int) -> Anchor:
        first, last = bisect_right(self._starts, start), bisect_right(self._starts, end - 1)
        return (
            self._starts[first - 1] if first else start,
            max(end, self.sentences[last - 1][1]) if last else end,
        )

    def _pieces(self, places: Sequence[Anchor], limit: int) -> list[Anchor]:
        """Whole sentences if they fit, or else one stretch, or else a stretch for each place."""
        start, end = min(places)[0], max(places, key=_END)[1]
        first, last = self._around(start, end)
        if last - first <= limit:
            return [(first, last)]
        cores = [(start, end)] if end - start <= limit else sorted(places)
        spare = max(limit - sum(end - start for start, end in cores), 0)
        margin = min(spare // (2 * len(cores)), CONTEXT)
        pieces: list[Anchor] = []
        for start, end in (self._widened(*core, margin) for core in cores):
            if pieces and start <= pieces[-1][1] + 1:
                pieces[-1] = pieces[-1][0], max(end, pieces[-1][1])
            else:
                pieces.append((start, end))
        return pieces

    def _widened(self, start: int, end: int, margin: int) -> Anchor:
        """By whole words, where the script has spaces, and not beyond the sentence."""
        first, last = self._around(start, end)
        if first < start - margin:
            space = _SPACE.search(self.text, start - margin, start)
            first = space.end() if space else start - margin
        if last > end + margin:
            space = _LAST_SPACE.search(self.text, end, end + margin)
            last = space.start() if space else end + margin
        return first, last
