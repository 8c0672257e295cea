"""Scored mentions on a Doc: how a finder writes them, and which an extractor reads.

The span group's `attrs` have a list of `scores`, as `spancat`'s do, and one of `sources`.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

from ..graph.ragged import Floats, ranks
from .mention_inventory import TypedSpan

# A sentence keeps one mention for each of its tokens, or this many if that is more.
LEAST_MENTIONS = 32
# A learned type counts as missing when this many mentions have come without it.
PATIENCE = 500


class ScoredSpan(NamedTuple):
    """`source` names the finder, and is None for a mention that the caller gave."""

    span: Span
    score: float = 1.0
    source: str | None = None


def given_mentions(doc: Doc, spans_key: str | None, finder: str) -> list[ScoredSpan]:
    """The mentions in the span group or in `doc.ents`, but for the finder's own earlier ones."""
    listed = []
    if spans_key is not None and spans_key in doc.spans:
        group = doc.spans[spans_key]
        scores = chain(map(float, group.attrs.get("scores", ())), repeat(1.0))
        sources = chain(group.attrs.get("sources", ()), repeat(None))
        listed = list(map(ScoredSpan, group, scores, sources))
    known = {(span.start, span.end, span.label) for span, *_ in listed}
    entities = [span for span in doc.ents if (span.start, span.end, span.label) not in known]
    return [*(each for each in listed if each.source != finder), *map(ScoredSpan, entities)]


def write_mentions(
    doc: Doc,
    spans_key: str | None,
    finder: str,
    given: Sequence[ScoredSpan],
    found: Sequence[TypedSpan],
) -> None:
    """All go into any span group. `doc.ents` keeps the given ones, then takes the likeliest."""
    own = [ScoredSpan(Span(doc, m.start, m.end, m.label), m.score, finder) for m in found]
    kept = {(span.start, span.end, span.label) for span, *_ in given}
    entities = [span for span in doc.ents if (span.start, span.end, span.label) in kept]
    taken = {token for span in entities for token in range(span.start, span.end)}
    for span, *_ in (*given, *sorted(own, key=lambda each: -each.score)):
        tokens = range(span.start, span.end)
        if span.label and taken.isdisjoint(tokens):
            taken.update(tokens)
            entities.append(span)
    doc.set_ents(entities)
    if spans_key is None:
        return
    mentions = sorted((*given, *own), key=lambda each: (each.span.start, each.span.end))
    attrs = {"scores": [m.score for m in mentions], "sources": [m.source for m in mentions]}
    doc.spans[spans_key] = SpanGroup(
        doc, name=spans_key, attrs=attrs, spans=[m.span for m in mentions]
    )


def mention_scores(doc: Doc, spans_key: str | None, mentions: Iterable[Span]) -> Floats:
    """The score that a finder gave each mention's place in the text, or else 1."""
    best: dict[tuple[int, int], float] = {}
    if spans_key is not None and spans_key in doc.spans:
        group = doc.spans[spans_key]
        for span, score in zip(group, group.attrs.get("scores", ()), strict=False):
            place = (span.start, span.end)
            best[place] = max(float(score), best.get(place, 0.0))
    return np.array([best.get((s.start, s.end), 1.0) for s in mentions], dtype=np.float32)


def likeliest_mentions(
    doc: Doc,
    spans_key: str | None,
    mentions: list[Span],
    *,
    least: int = LEAST_MENTIONS,
    per_token: float = 1.0,
) -> list[Span]:
    """Those of `mentions` that fit their sentence's budget. Of equal scores, the shortest stay."""
    if len(mentions) <= least:
        return mentions
    token_sentences = np.cumsum(doc.to_array("SENT_START") == 1)
    budgets = np.maximum(np.bincount(token_sentences) * per_token, least)
    sentences = token_sentences[[span.start for span in mentions]]
    if (np.bincount(sentences)[sentences] <= budgets[sentences]).all():
        return mentions
    lengths = np.array([len(span) for span in mentions])
    order = np.lexsort((lengths, -mention_scores(doc, spans_key, mentions), sentences))
    kept = order[ranks(sentences[order]) < budgets[sentences[order]]]
    return [mentions[i] for i in np.sort(kept)]


class TypeWatch:
    """Tells when mentions come with other types than those that were learned.

    A stock NER finds many types that no relation takes, so an unknown type alone is no fault.
    """

    def __init__(self, learned: Collection[str], type_map: Mapping[str, str]) -> None:
        self.learned, self.type_map = set(learned), type_map
        self.seen: set[str] = set()
        self.count = 0

    def mismatch(self, mentions: Sequence[Span], known: Iterable[str]) -> bool:
        """`known` has all the types in the training data, be they arguments or not."""
        if self.learned <= self.seen:
            return False
        self.seen.update(self.type_map.get(span.label_, span.label_) for span in mentions)
        self.count += len(mentions)
        unknown, missing = self.seen.difference(known), self.learned - self.seen
        if not unknown or not missing:
            return False
        return (
            (missing == self.learned and self.count > 1)
            or self.count >= PATIENCE
            or any(look_alike(one, other) for one in unknown for other in missing)
        )


def look_alike(one: str, other: str) -> bool:
    """Whether two names are probably for one type, as PER and Person are."""
    shorter, longer = sorted((one.casefold(), other.casefold()), key=len)
    return len(shorter) >= 3 and longer.startswith(shorter)
