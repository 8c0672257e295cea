"""Rows of plain data in `doc.user_data`, anchored to the text.

An entry's key has the shape of a Span extension's, `("._.", name, start_char, end_char)`, so
spaCy itself shifts it in `Doc.from_docs` and `Span.as_doc`. Its value is `(version, rows)`, and
the offsets in a row are relative to the anchor's start.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from zlib import crc32

from spacy.tokens import Doc, Span

# Version 2 added cells to the end of some rows, and new names.
FORMAT_VERSION = 2

Anchor = tuple[int, int]
Row = Sequence[Any]


def read_rows(doc: Doc, name: str) -> Iterator[tuple[Anchor, Sequence[Row]]]:
    """Yield each anchor under `name` with its rows, in text order."""
    for key in sorted(_keys(doc, name)):
        yield key[2:], rows_at(doc, name, key[2:])


def rows_at(doc: Doc, name: str, anchor: Anchor) -> Sequence[Row]:
    version, rows = doc.user_data.get(entry_key(name, anchor), (FORMAT_VERSION, ()))
    if version > FORMAT_VERSION:
        raise ValueError(
            f"This Doc's {name} have format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade spacy_depre."
        )
    return rows


def write_rows(doc: Doc, name: str, rows: Iterable[tuple[Anchor, Row]]) -> None:
    """Replace all that is stored under `name`. If `rows` raises, nothing changes."""
    grouped = defaultdict(list)
    for anchor, row in rows:
        grouped[anchor].append(row)
    for key in _keys(doc, name):
        del doc.user_data[key]
    for anchor, group in grouped.items():
        doc.user_data[entry_key(name, anchor)] = (FORMAT_VERSION, tuple(group))


def entry_key(name: str, anchor: Anchor) -> Any:
    return ("._.", f"spacy_depre.{name}", *anchor)


def is_entry(key: Any, name: str) -> bool:
    """Whether a key of `doc.user_data` is one of those under `name`."""
    return isinstance(key, tuple) and key[:2] == ("._.", f"spacy_depre.{name}")


def stored_rows(doc: Doc) -> dict[Any, Any]:
    """All of this package's entries, to tell whether a Doc's annotations have changed."""
    return {
        key: value
        for key, value in doc.user_data.items()
        if isinstance(key, tuple) and len(key) == 4 and str(key[1]).startswith("spacy_depre.")
    }


def offsets(span: Span) -> Anchor:
    return span.start_char, span.end_char


def whole(doc: Doc) -> Anchor:
    """The anchor of what concerns all of `doc`."""
    return (0, doc[-1].idx + len(doc[-1])) if len(doc) else (0, 0)


def span_text(span: Span) -> str:
    """`span.text`, several times faster for the one token that most mentions have."""
    return span.doc[span.start].text if len(span) == 1 else span.text


def pack_span(span: Span, doc: Doc, origin: int) -> Row:
    if span.doc is not doc:
        raise ValueError(
            f"The Span {span.text!r} belongs to another Doc. Make it on this one, with "
            f"`doc.char_span({span.start_char}, {span.end_char})`."
        )
    start, end = offsets(span)
    return start - origin, end - origin, span.label_, span.kb_id_, crc32(span_text(span).encode())


def unpack_span(row: Row, doc: Doc, origin: int) -> Span | None:
    """Rebuild a Span, or give None if its text is not in this Doc.

    `Span.as_doc` copies entries that lie outside the span, and `Doc.from_docs` can then shift
    them onto other text. The checksum tells those apart.
    """
    start, end, label, kb_id, checksum = row
    start, end = start + origin, end + origin
    if start < 0:
        return None
    span = doc.char_span(start, end, label=label, kb_id=kb_id, alignment_mode="expand")
    if span is None:
        return None
    text = span_text(span)[start - span.start_char : end - span.start_char]
    return span if crc32(text.encode()) == checksum else None


def _keys(doc: Doc, name: str) -> list[Any]:
    prefix = ("._.", f"spacy_depre.{name}")
    return [key for key in doc.user_data if isinstance(key, tuple) and key[:2] == prefix]
