"""Pairs whose arguments are given by name, with offsets that may be missing or in any unit."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise, product
from os.path import commonprefix

import spacy
from spacy.language import Language

from ..annotations.storage import Anchor
from .draft import UNTYPED, Draft, JudgedPassage, JudgedTuple, RelationDraft, SpanDraft
from .offsets import cuts_word
from .options import ReaderContext

REPEATED = "pair with a name that occurs more than once: kept the likeliest occurrences"
UNDECIDED = "relation that several sentences could state, none of which is then judged"
MISPLACED = "offset that does not hold its name: the name was looked for in the text"

# Parts of labels such as `per:works_for` that say nothing of where a text states them.
LABEL_FILLERS = {"and", "are", "for", "from", "has", "the", "was", "with"}

_DIRECTION = re.compile(r"(.+?)\s*\(\s*(?:(e1\s*,\s*e2)|e2\s*,\s*e1)\s*\)", re.IGNORECASE)

Places = tuple[Anchor, Anchor]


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
    """Without a `label`, the pair was not judged. With `holds`, it was judged for that alone.

    It is `proposed` if it comes from a pipeline's results.
    """

    place: str
    head: NamedArgument
    tail: NamedArgument
    label: str
    holds: bool | None = None
    proposed: bool = False


class PairPlacer:
    """Puts named pairs on one draft."""

    def __init__(self, draft: Draft, context: ReaderContext) -> None:
        self.draft, self.options, self.report = draft, context.options, context.report
        self._spans: dict[Anchor, SpanDraft] = {}
        self._found: dict[str, list[Anchor]] = {}
        self._worded: dict[tuple[str, Anchor], bool] = {}
        self._undecided: set[int] = set()
        self._verdicts: dict[tuple[str, Places], bool] = {}

    def add(self, pairs: Sequence[NamedPair], *, directed: bool = False) -> None:
        """If the draft lists its judged tuples, these pairs join them."""
        if any(pair.proposed for pair in pairs):
            # This tells `evaluate` that the data cannot measure recall.
            self.draft.meta["judged_sample"] = True
        names = {argument.name for pair in pairs for argument in (pair.head, pair.tail)}
        nested = _nested(place for name in names if name for place in self._occurrences(name))
        choices = [self._pair_choices(pair, nested) for pair in pairs]
        # A sentence that has the words of one label is taken to state that one, and no other.
        taken = {
            frozenset(places)
            for pair, own in zip(pairs, choices, strict=True)
            if len(own) > 1
            for places in own
            if self._has_label(pair.label, self._sentence(min(places)))
        }
        for pair, own in zip(pairs, choices, strict=True):
            if places := own and self._choose(pair, own, taken):
                self._mention(places[0], pair.head, pair.place)
                self._mention(places[1], pair.tail, pair.place)
                self._relate(pair, places, directed)
        if self._undecided and self.draft.judged is None:
            self.draft.judged = [JudgedTuple(relation.args) for relation in self.draft.relations]
            self.draft.passages = [
                JudgedPassage(start, end)
                for start, end in self._sentences
                if start not in self._undecided
            ]
        # Where all of a text's triples are listed, their names are all that a finder need find.
        if self.draft.judged is not None:
            self.draft.partial_mentions = True

    def _relate(self, pair: NamedPair, places: Places, directed: bool) -> None:
        label, order = directed_label(pair.label)
        places = places[::-1] if order < 0 else places
        is_negative = self.options.is_negative(label)
        if not label or (is_negative and pair.holds is False):
            self.report.adjust("pair without a label, kept as not judged", pair.place)
            return
        judged = JudgedTuple(places, directed and not order)
        if pair.holds is not None and not is_negative:
            if self._verdicts.setdefault((label, places), pair.holds) != pair.holds:
                self.report.warn("relation judged both right and wrong, kept as right", pair.place)
            # A relation that is wrong may still be right the other way round.
            judged = JudgedTuple(places, judged.directed or not pair.holds, [label])
        if pair.holds is False:
            self.report.labels["Negatives"][f"not {label}"] += 1
        else:
            self.draft.relations.append(RelationDraft(label, places, place=pair.place))
        if self.draft.judged is not None:
            self.draft.judged.append(judged)

    def _pair_choices(self, pair: NamedPair, nested: set[Anchor]) -> list[Places]:
        """Where the pair may be. If some choices lie within one sentence, only those."""
        heads, tails = (self._choices(a, pair.place, nested) for a in (pair.head, pair.tail))
        if len(heads) == 1 and heads == tails:
            words = self.draft.text[slice(*heads[0])]
            detail = f"The head and the tail are both {words!r}, at one place. Correct one."
            self.report.lose("pair of one mention with itself", pair.place, detail)
        choices = _neighbours(heads, tails)
        if len(choices) < 2:
            return choices
        self.report.adjust(REPEATED, pair.place, f"{pair.head.name!r}, {pair.tail.name!r}")
        return [(a, b) for a, b in choices if self._sentence(a) == self._sentence(b)] or choices

    def _choose(
        self, pair: NamedPair, choices: list[Places], taken: set[frozenset[Anchor]]
    ) -> Places | None:
        """The label's own words decide, and then the distance, but that only within a sentence."""
        if len(choices) == 1:
            return choices[0]
        worded = [at for at in choices if self._has_label(pair.label, self._sentence(min(at)))]
        between = [at for at in worded if self._has_label(pair.label, (min(at)[1], max(at)[0]))]
        choices = (
            between or worded or [at for at in choices if frozenset(at) not in taken] or choices
        )
        sentences = {
            self._sentence(a)[0] for a, b in choices if self._sentence(a) == self._sentence(b)
        }
        names = f"{pair.head.name!r}, {pair.tail.name!r}"
        is_stated = (
            pair.label and pair.holds is not False and not self.options.is_negative(pair.label)
        )
        if is_stated and not worded and len(sentences) > 1:
            self._undecided |= sentences
            detail = f"{pair.label} of {names}. Give the names' offsets, or only the sentence."
            self.report.lose(UNDECIDED, pair.place, detail)
            return None
        return min(choices, key=_distance)

    def _has_label(self, label: str, stretch: Anchor) -> bool:
        """Whether the stretch has a form of one of the label's words, as "sues" is of SUED."""
        if (label, stretch) not in self._worded:
            pairs = product(_label_words(label), _long_words(self.draft.text[slice(*stretch)]))
            self._worded[label, stretch] = any(_same_stem(*words) for words in pairs)
        return self._worded[label, stretch]

    def _sentence(self, at: Anchor) -> Anchor:
        return self._sentences[bisect_right(self._sentences, at[0], key=lambda each: each[0]) - 1]

    @cached_property
    def _sentences(self) -> list[Anchor]:
        text, nlp = self.draft.text, _sentencizer()
        sentences = () if self.draft.segmented else nlp(nlp.tokenizer(text)).sents
        return list(pairwise([0, *(s.start_char for s in sentences if s.start), len(text)]))

    def _mention(self, at: Anchor, argument: NamedArgument, place: str) -> None:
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


def _neighbours(heads: list[Anchor], tails: list[Anchor]) -> list[Places]:
    """Each head with the tails that are nearest on either side."""
    pairs = []
    for head in heads:
        at = bisect_left(tails, head)
        pairs += [(head, tail) for tail in tails[max(at - 2, 0) : at + 2] if tail != head]
    return pairs


def _distance(places: Places) -> tuple[bool, int]:
    """Overlapping places come last."""
    gap = max(places)[0] - min(places)[1]
    return gap < 0, abs(gap)


def _label_words(label: str) -> set[str]:
    """Those of its last part, such as `founded` in `org:foundedBy`."""
    last = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.split("[/:]", label)[-1])
    return _long_words(last) - LABEL_FILLERS


def _long_words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", text.lower()))


def _same_stem(first: str, second: str) -> bool:
    shared = len(commonprefix([first, second]))
    return shared >= 5 or (shared >= 3 and len(first) + len(second) - 2 * shared <= 3)


@cache
def _sentencizer() -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    return nlp
