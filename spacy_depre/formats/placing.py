"""Pairs whose arguments are given by name, with offsets that may be missing or in any unit."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..annotations.storage import Anchor
from .draft import UNTYPED, Draft, JudgedTuple, Key, RelationDraft, SpanDraft
from .offsets import cuts_word
from .report import ConversionReport

REPEATED = "pair with a name that occurs more than once: kept the occurrences closest together"
MISPLACED = "offset that does not hold its name: the name was looked for in the text"

_DIRECTION = re.compile(r"(.+?)\s*\(\s*(?:(e1\s*,\s*e2)|e2\s*,\s*e1)\s*\)", re.IGNORECASE)


@dataclass
class NamedArgument:
    """`start` and `end` count characters or words, whichever puts `name` there."""

    name: str = ""
    start: int | None = None
    end: int | None = None
    type: str = ""
    id: str = ""


@dataclass
class NamedPair:
    """Without a `label`, the pair was not judged."""

    place: str
    head: NamedArgument
    tail: NamedArgument
    label: str


class PairPlacer:
    """Puts named pairs on one draft."""

    def __init__(self, draft: Draft, report: ConversionReport) -> None:
        self.draft, self.report = draft, report
        self._spans: dict[Anchor, SpanDraft] = {}
        self._found: dict[str, list[Anchor]] = {}

    def add(self, pairs: Sequence[NamedPair], *, directed: bool = False) -> None:
        """If the draft lists its judged tuples, these pairs join them."""
        names = {argument.name for pair in pairs for argument in (pair.head, pair.tail)}
        nested = _nested(place for name in names if name for place in self._occurrences(name))
        for pair in pairs:
            keys = self._place(pair, nested)
            if keys and not pair.label:
                self.report.adjust("pair without a label, kept as not judged", pair.place)
            elif keys:
                label, order = directed_label(pair.label)
                self.draft.relations.append(
                    RelationDraft(label, keys[:: order or 1], place=pair.place)
                )
                if self.draft.judged is not None:
                    self.draft.judged.append(JudgedTuple(keys, directed and not order))

    def _place(self, pair: NamedPair, nested: set[Anchor]) -> list[Key]:
        heads, tails = (self._choices(a, pair.place, nested) for a in (pair.head, pair.tail))
        if not (heads and tails):
            return []
        if len(heads) == 1 and heads == tails:
            words = self.draft.text[slice(*heads[0])]
            detail = f"The head and the tail are both {words!r}, at one place. Correct one."
            self.report.lose("pair of one mention with itself", pair.place, detail)
            return []
        if len(heads) * len(tails) > 1:
            self.report.adjust(REPEATED, pair.place, f"{pair.head.name!r}, {pair.tail.name!r}")
        head, tail = _closest(heads, tails)
        return [
            self._mention(head, pair.head, pair.place),
            self._mention(tail, pair.tail, pair.place),
        ]

    def _mention(self, at: Anchor, argument: NamedArgument, place: str) -> Key:
        """Rows share a mention, which has the first type and id that they give it."""
        if at not in self._spans:
            self._spans[at] = SpanDraft(*at, UNTYPED, place=place)
            self.draft.add(self._spans[at], at)
        span = self._spans[at]
        span.kb_ids = [span.kb_ids[0] or argument.id]
        if span.label == UNTYPED:
            span.label = argument.type or UNTYPED
        elif argument.type not in ("", span.label):
            kind = "mention given another type, which keeps its first"
            self.report.adjust(kind, place, f"{argument.type}, after {span.label}")
        return at

    def _choices(self, argument: NamedArgument, place: str, nested: set[Anchor]) -> list[Anchor]:
        """Where the argument may be, in order."""
        if argument.start is not None and (at := self._at_offsets(argument, argument.start)):
            return [at]
        found = self._occurrences(argument.name) if argument.name else []
        if not found:
            problem = (
                f"{argument.name!r} is not in the text" if argument.name else "A name is missing"
            )
            detail = f"{problem}. Give the head and the tail as the text has them."
            self.report.lose("name that is not in its text", place, detail)
        elif argument.start is not None:
            self.report.adjust(MISPLACED, place, f"{argument.start} for {argument.name!r}")
        return [at for at in found if at not in nested] or found

    def _at_offsets(self, argument: NamedArgument, start: int) -> Anchor | None:
        text, name, end = self.draft.text, argument.name, argument.end
        tokens = self.draft.tokens
        if not name:
            if end is not None and tokens and 0 <= start < end <= len(tokens):
                return tokens[start][0], tokens[end - 1][1]
            return None if end is None or tokens else (start, end)
        words = tokens or self._words
        lengths = [len(name.split())] if end is None else [end - start, end - start + 1]
        by_words = [
            (words[start][0], words[start + length - 1][1])
            for length in lengths
            if 0 <= start < start + length <= len(words)
        ]
        by_characters = [(start, start + len(name)), (start, end or start)]
        for at in [*by_words, *by_characters] if tokens else [*by_characters, *by_words]:
            if 0 <= at[0] < at[1] <= len(text) and _plain(text[slice(*at)]) == _plain(name):
                return at
        # Spreadsheets count from 1, and a word may have a comma after it.
        near = [start - 1, *(at[0] for at in by_words)]
        return next((at for at in self._occurrences(name) if at[0] in near), None)

    @cached_property
    def _words(self) -> list[Anchor]:
        return [match.span() for match in re.finditer(r"\S+", self.draft.text)]

    def _occurrences(self, name: str) -> list[Anchor]:
        """As whole words: spelt exactly, or else in any letter case and spacing."""
        if name not in self._found:
            text = self.draft.text
            exact, at = [], -1
            while (at := text.find(name, at + 1)) >= 0:
                exact.append((at, at + len(name)))
            self._found[name] = self._whole(exact) or self._whole(
                match.span() for match in re.finditer(_loose(name), text, re.IGNORECASE)
            )
        return self._found[name]

    def _whole(self, places: Iterable[Anchor]) -> list[Anchor]:
        text = self.draft.text
        return [
            (a, b) for a, b in places if a < b and not (cuts_word(text, a) or cuts_word(text, b))
        ]


def directed_label(label: str) -> tuple[str, int]:
    """The label without its direction, and 1 for (e1,e2), -1 for (e2,e1) or 0 for neither."""
    match = _DIRECTION.fullmatch(label)
    return (match[1], 1 if match[2] else -1) if match else (label, 0)


def _plain(words: str) -> str:
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", words)).casefold()


def _loose(name: str) -> str:
    """A pattern for the name with any spaces around its words, and its accents in either form."""
    forms = {unicodedata.normalize(form, name) for form in ("NFC", "NFD")}
    pieces = (re.findall(r"[^\W_]+|[^\s_]", form) for form in sorted(forms))
    return "|".join(r"[\s_]*".join(map(re.escape, each)) for each in pieces)


def _nested(places: Iterable[Anchor]) -> set[Anchor]:
    """Those that lie within another, as York does in New York."""
    nested, reached = set(), -1
    for start, end in sorted(set(places), key=lambda at: (at[0], -at[1])):
        if end <= reached:
            nested.add((start, end))
        reached = max(reached, end)
    return nested


def _closest(heads: list[Anchor], tails: list[Anchor]) -> tuple[Anchor, Anchor]:
    """The first pair with the least text between them. Overlapping ones come last."""

    def distance(pair: tuple[Anchor, Anchor]) -> tuple[bool, int]:
        gap = max(pair)[0] - min(pair)[1]
        return gap < 0, abs(gap)

    def neighbours(head: Anchor) -> list[Anchor]:
        at = bisect_left(tails, head)
        return [tail for tail in tails[max(at - 2, 0) : at + 2] if tail != head]

    return min(((head, tail) for head in heads for tail in neighbours(head)), key=distance)
