"""Writing a finder's mentions to a Doc, beside those that others put there.

The span group's `attrs` have a list of `scores`, as `spancat`'s do, and one of `sources`.
"""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

from spacy.tokens import Doc, Span, SpanGroup

from .mention_inventory import TypedSpan


class ScoredSpan(NamedTuple):
    """`source` names the finder, and is None for a mention that the caller gave."""

    span: Span
    score: float = 1.0
    source: str | None = None


def given_mentions(doc: Doc, spans_key: str, finder: str) -> list[ScoredSpan]:
    """The mentions in the span group or in `doc.ents`, but for the finder's own earlier ones."""
    listed = []
    if spans_key in doc.spans:
        group = doc.spans[spans_key]
        scores = chain(map(float, group.attrs.get("scores", ())), repeat(1.0))
        sources = chain(group.attrs.get("sources", ()), repeat(None))
        listed = list(map(ScoredSpan, group, scores, sources))
    known = {(span.start, span.end, span.label) for span, *_ in listed}
    entities = [span for span in doc.ents if (span.start, span.end, span.label) not in known]
    return [*(each for each in listed if each.source != finder), *map(ScoredSpan, entities)]


def write_mentions(
    doc: Doc, spans_key: str, finder: str, given: Sequence[ScoredSpan], found: Sequence[TypedSpan]
) -> None:
    """All go into the span group. `doc.ents` keeps the given ones, then takes the likeliest."""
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

    mentions = sorted((*given, *own), key=lambda each: (each.span.start, each.span.end))
    attrs = {"scores": [m.score for m in mentions], "sources": [m.source for m in mentions]}
    doc.spans[spans_key] = SpanGroup(
        doc, name=spans_key, attrs=attrs, spans=[m.span for m in mentions]
    )
