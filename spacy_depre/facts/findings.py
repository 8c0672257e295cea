"""A mention as plain data, which needs no Doc."""

from typing import NamedTuple

from spacy.tokens import Span

from ..annotations.storage import offsets


class Mention(NamedTuple):
    start: int
    end: int
    text: str
    type: str
    kb_id: str

    @classmethod
    def of(cls, span: Span, text: str) -> "Mention":
        """`text` is that of the Span's Doc, which spaCy would put together for every call."""
        start, end = offsets(span)
        return cls(start, end, text[start:end], span.label_, span.kb_id_)


def real_id(kb_id: str) -> str:
    """spaCy's entity linker writes NIL for a mention that it cannot link."""
    return "" if kb_id == "NIL" else kb_id
