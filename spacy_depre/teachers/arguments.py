"""What a teacher may relate in a Doc: its mentions, its anaphors and its noun phrases."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence
from functools import cached_property

from spacy.tokens import Doc, Span

from ..annotations.anaphors import VAGUE_REACH, Anaphor, get_anaphors, with_anaphors
from ..annotations.clean_text import clean_text
from ..annotations.clusters import get_clusters
from ..annotations.phrases import PHRASE, noun_phrases
from ..annotations.storage import offsets
from ..annotations.tokens import words_before


def plain(span: Span) -> str:
    return clean_text(span.text)


def has_phrases(doc: Doc) -> bool:
    parsed = doc.has_annotation("DEP") and doc.has_annotation("POS")
    return parsed and doc.vocab.get_noun_chunks is not None


class Arguments:
    """`spans` are all of them in text order, and `mentions` only those that a finder gave."""

    def __init__(self, doc: Doc, mentions: Sequence[Span], *, phrases: bool = False) -> None:
        self.doc, self.mentions = doc, mentions
        self._anaphors = {_key(each.span): each for each in get_anaphors(doc)}
        self._entities: dict[tuple[int, int, int], Hashable] = {}
        # No statement can be made about a "who" that stands for nobody.
        spans = with_anaphors(doc, mentions)
        self.spans = [s for s in spans if not (self.is_unlinked(s) and s[0].tag_.startswith("W"))]
        if phrases and has_phrases(doc):
            self.spans = sorted([*self.spans, *noun_phrases(doc, self.spans)], key=offsets)

    def within(self, passage: Span) -> list[Span]:
        edges = (passage.start, passage.end)
        first, last = (bisect_left(self.spans, edge, key=lambda s: s.start) for edge in edges)
        return self.spans[first:last]

    def sentences(self, start: int, end: int, *, more: int = 0) -> Span:
        """The sentences that have these tokens, and `more` after them."""
        starts = self._sentence_starts
        after = min(bisect_left(starts, end) + more, len(starts) - 1)
        return self.doc[starts[bisect_right(starts, start) - 1] : starts[after]]

    def anaphor(self, span: Span) -> Anaphor | None:
        return self._anaphors.get(_key(span))

    def is_employer(self, span: Span) -> bool:
        """Whether it is a bare title that stands for the organisation which it implies."""
        anaphor = self.anaphor(span)
        return anaphor is not None and anaphor.kind == "employer"

    def is_unlinked(self, span: Span) -> bool:
        anaphor = self.anaphor(span)
        return anaphor is not None and not anaphor.is_linked

    def is_name(self, span: Span) -> bool:
        return span.label_ != PHRASE and self.anaphor(span) is None

    def name(self, span: Span) -> str | None:
        """The name that an anaphor stands for, if it is linked."""
        if (anaphor := self.anaphor(span)) is None:
            return None
        return plain(anaphor.antecedent) if anaphor.antecedent else anaphor.name or None

    def entity(self, span: Span) -> Hashable:
        """What all the spans that stand for one entity share."""
        if (key := _key(span)) not in self._entities:
            self._entities[key] = self._entity(span)
        return self._entities[key]

    def _entity(self, span: Span) -> Hashable:
        anaphor = self.anaphor(span)
        if anaphor and anaphor.name:
            return anaphor.name.casefold()
        named = anaphor.antecedent if anaphor and anaphor.antecedent else span
        cluster = self._clusters.get(offsets(named))
        return plain(named).casefold() if cluster is None else cluster

    def may_pair(self, one: Span, other: Span) -> bool:
        """They are apart and two entities. An employer goes only with the name after its title."""
        first, last = sorted((one, other), key=offsets)
        if first.end > last.start or self.is_employer(last):
            return False
        if self.is_employer(first):
            between = self.doc[first.end : last.start]
            if not (self.is_name(last) and all(token.is_space for token in between)):
                return False
        if any(each and each.is_vague for each in map(self.anaphor, (first, last))):
            words = self._words_before
            if words[last.start] - words[first.end] > VAGUE_REACH:
                return False
        return self.entity(first) != self.entity(last)

    @cached_property
    def _words_before(self) -> list[int]:
        return words_before(self.doc)

    @cached_property
    def _sentence_starts(self) -> list[int]:
        """With the Doc's end. White space alone is no sentence."""
        worded = (each for each in self.doc.sents if not all(token.is_space for token in each))
        return [0, *[each.start for each in worded][1:], len(self.doc)]

    @cached_property
    def _clusters(self) -> dict[tuple[int, int], int]:
        clusters = enumerate(get_clusters(self.doc) or ())
        return {offsets(span): number for number, each in clusters for span in each.mentions}


def _key(span: Span) -> tuple[int, int, int]:
    return span.start, span.end, span.label
