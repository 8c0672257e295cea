"""Wrapping a text into lines of placed words."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from spacy.tokens import Span

from ..annotations.storage import Anchor
from .measure import direction, is_wide, width

FONT_SIZE = 16
SPACE = 6
LONGEST_WORD = 24


class NeededWidth(NamedTuple):
    """The least `width` of a stretch, and how much of it must be clear of shorter ones."""

    width: float
    ports: float


@dataclass
class Word:
    """`before` and `after` widen it, so that a label fits above. `x` is its left edge."""

    start: int
    text: str
    size: float
    before: float = 0
    after: float = 0
    line: int = 0
    x: float = 0
    rtl: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def width(self) -> float:
        return self.before + self.size + self.after

    def edges(self, before: float = 0, after: float = 0) -> tuple[float, float]:
        """The left and right edge of its letters, with that much padding."""
        left = self.x + (self.after if self.rtl else self.before)
        on_left, on_right = (after, before) if self.rtl else (before, after)
        return left - on_left, left + self.size + on_right


class Lines:
    """One text, which each of the `regions` has. A stretch in `widths` keeps to a line if it fits.

    Words are split at `cuts`, and each sentence of any region starts a line.
    """

    def __init__(
        self,
        regions: Sequence[Span],
        widths: Mapping[Anchor, NeededWidth],
        cuts: set[int],
        line_width: float,
    ) -> None:
        region = max(regions, key=lambda region: len(region.text))
        self.text, self.origin, self.width = region.text, region.start_char, line_width
        self.rtl = direction(self.text) < 0
        segmented = [each for each in regions if each.doc.has_annotation("SENT_START")]
        self.breaks = {token.idx for each in segmented for token in each if token.is_sent_start}
        self.words = list(self._split({*cuts, *self.breaks, *(at for p in widths for at in p)}))
        self.starts = [word.start for word in self.words]
        self.shortest_first = sorted(widths, key=lambda place: place[1] - place[0])
        # The words under a stretch, those tied to the word before, and each stretch's padding.
        self.covered: set[int] = set()
        self.tied: set[int] = set()
        self.padding: dict[Anchor, tuple[float, float]] = {}
        for place in self.shortest_first:
            self._widen(place, widths[place])
        self.rows = self._wrap()
        for number, row in enumerate(self.rows):
            self._place(row, number)

    def within(self, place: Anchor) -> list[Word]:
        return self.words[bisect_left(self.starts, place[0]) : bisect_left(self.starts, place[1])]

    def extents(self, place: Anchor) -> Iterator[tuple[int, float, float]]:
        """The line, left edge and right edge of each part of a stretch."""
        words, (before, after) = self.within(place), self.padding.get(place, (0, 0))
        for line, group in groupby(words, lambda word: word.line):
            edges = [
                word.edges(
                    before if word is words[0] else word.before,
                    after if word is words[-1] else word.after,
                )
                for word in group
            ]
            yield line, min(left for left, _ in edges), max(right for _, right in edges)

    def spaced(self) -> Iterator[tuple[Word, bool]]:
        """Each word, and whether white space comes between it and the word before."""
        for i, word in enumerate(self.words):
            yield word, i > 0 and self.words[i - 1].end < word.start

    def _widen(self, place: Anchor, needed: NeededWidth) -> None:
        if not (words := self.within(place)):
            return
        lack = max(needed.width - sum(word.width for word in words), 0)
        words[0].before += lack / 2
        words[-1].after += lack / 2
        runs = groupby(words, lambda word: word.start in self.covered)
        clear = [sum(word.width for word in run) for covered, run in runs if not covered]
        if max(clear, default=0) < needed.ports:
            # The padding goes on a side where no shorter stretch continues.
            following = bisect_left(self.starts, place[1])
            if self.tied.intersection(self.starts[following : following + 1]):
                words[0].before += needed.ports
            else:
                words[-1].after += needed.ports
        self.padding[place] = words[0].before, words[-1].after
        self.covered.update(word.start for word in words)
        self.tied.update(word.start for word in words[1:])

    def _split(self, cuts: set[int]) -> Iterator[Word]:
        start = 0
        for at in range(1, len(self.text) + 1):
            last, following = self.text[at - 1], self.text[at : at + 1] or " "
            divisible = is_wide(last) or is_wide(following) or at - start >= LONGEST_WORD
            attached = (
                unicodedata.category(following) in ("Mn", "Mc", "Cf", "Sk") or last == "\u200d"
            )
            if last.isspace():
                start = at
            elif following.isspace() or at + self.origin in cuts or (divisible and not attached):
                text = self.text[start:at]
                yield Word(start + self.origin, text, width(text, FONT_SIZE))
                start = at

    def _wrap(self) -> list[list[Word]]:
        groups: list[list[Word]] = []
        for word in self.words:
            last = groups[-1][-1] if groups else None
            if last and "\n" in self.text[last.end - self.origin : word.start - self.origin]:
                self.breaks.add(word.start)
            starts_anew = is_wide(word.text[0]) and word.text[0].isalnum()
            joined = last and (
                word.start in self.tied or (last.end == word.start and not starts_anew)
            )
            if joined and word.start not in self.breaks:
                groups[-1].append(word)
            else:
                groups.append([word])
        rows: list[list[Word]] = [[]]
        used = 0.0
        for group in groups:
            whole = sum(word.width + SPACE for word in group)
            for word in group:
                needed = whole if word is group[0] and whole <= self.width else word.width
                if rows[-1] and (word.start in self.breaks or used + SPACE + needed > self.width):
                    rows.append([])
                    used = 0
                used += word.width + (_gap(rows[-1][-1], word) if rows[-1] else 0)
                rows[-1].append(word)
        return rows

    def _place(self, row: list[Word], number: int) -> None:
        """Words follow the text's direction, but a run in the other direction keeps its own."""
        ahead, order, run = -1 if self.rtl else 1, list(row), None
        ways = [direction(word.text) for word in row]
        for i, way in enumerate([*ways, ahead]):
            if way == -ahead:
                run = (run[0] if run else i, i + 1)
            elif way == ahead and run:
                order[run[0] : run[1]] = row[run[0] : run[1]][::-1]
                run = None
        x = 0.0
        for i, word in enumerate(order):
            x += _gap(order[i - 1], word) if i else 0
            word.line, word.x = number, self.width - x - word.width if self.rtl else x
            x += word.width
        for word, way in zip(row, ways, strict=True):
            word.rtl = (way or ahead) < 0


def _gap(first: Word, second: Word) -> float:
    return 0 if first.end == second.start or second.end == first.start else SPACE
