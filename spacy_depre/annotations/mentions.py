"""Where a Doc keeps the mentions that relations and events link."""

import struct
from collections.abc import Iterable
from contextlib import suppress

import srsly
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans

SPANS_KEY = "sc"


def get_mentions(doc: Doc, spans_key: str | None) -> list[Span]:
    """The Spans of `doc.ents`, or of `doc.spans[spans_key]`, in text order."""
    if spans_key is None:
        return list(doc.ents)
    spans = _current_spans(doc, doc.spans[spans_key]) if spans_key in doc.spans else []
    return sorted(spans, key=lambda span: (span.start, span.end, span.label_, span.kb_id_))


def all_mentions(doc: Doc) -> list[Span]:
    """The mentions in `doc.spans["sc"]` where there is such a group, else in `doc.ents`."""
    return get_mentions(doc, SPANS_KEY if SPANS_KEY in doc.spans else None)


def set_mentions(doc: Doc, spans: Iterable[Span]) -> None:
    """Put all `spans` in `doc.spans["sc"]`, and the longest of overlapping ones in `doc.ents`."""
    spans = list(spans)
    doc.spans[SPANS_KEY] = spans
    # spaCy's `ner` cannot be trained on an entity of white space.
    doc.set_ents(filter_spans(span for span in spans if span.label and span.text.strip()))


def _current_spans(doc: Doc, group: SpanGroup) -> list[Span]:
    """The group's Spans that are not empty, on the tokens that the Doc has now.

    Retokenising, as `merge_entities` does, leaves a group's token numbers stale, but not its
    character offsets. A Span past the Doc's new end cannot even be read, except as bytes.
    """
    with suppress(IndexError):
        spans = [span for span in group if len(span)]
        if all(map(_is_current, spans)):
            return spans
    found = []
    for packed in srsly.msgpack_loads(group.to_bytes())["spans"]:
        _, kb_id, label, _, _, start, end = struct.unpack(">QQQllll", packed)
        if start < end:
            found.append(doc.char_span(start, end, label, kb_id, alignment_mode="expand"))
    # Nested mentions of one type may have grown into the same token.
    return list(dict.fromkeys(filter(None, found)))


def _is_current(span: Span) -> bool:
    first = span.doc[span.start]
    last = first if len(span) == 1 else span.doc[span.end - 1]
    return (first.idx, last.idx + len(last)) == (span.start_char, span.end_char)
