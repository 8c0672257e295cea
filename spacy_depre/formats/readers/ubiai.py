"""UBIAI's JSON. Its `tokens` are the mentions, and a relation names each by its first token."""

from collections.abc import Iterator

from pydantic import BaseModel

from ...inputs.file import InputFile
from ..draft import UNTYPED, Draft, Key, RelationDraft, SpanDraft
from ..offsets import best_converter
from ..options import ReaderContext


class UbiaiMention(BaseModel):
    text: str | None = None
    start: int
    end: int
    token_start: int
    entityLabel: str | None = None


class UbiaiLink(BaseModel):
    head: int
    child: int
    relationLabel: str


class UbiaiDocument(BaseModel):
    documentName: str | None = None
    document: str
    tokens: list[UbiaiMention] = []
    relations: list[UbiaiLink] = []


def recognizes(source: InputFile) -> bool:
    return source.has_keys("document", "tokens") and '"token_start"' in source.opening


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    for place, record in source.records(UbiaiDocument):
        draft = Draft(place, record.document, record.documentName)
        quotes = [(m.start, m.end, m.text) for m in record.tokens if m.text]
        convert, _ = best_converter(draft.text, quotes)
        linked = {end for link in record.relations for end in (link.head, link.child)}
        keys: dict[int, Key] = {}
        for m in record.tokens:
            span = SpanDraft(
                convert(m.start), convert(m.end), m.entityLabel or UNTYPED, text=m.text
            )
            if m.token_start in keys and m.token_start in linked:
                kind = "mentions that start on one token, of which a relation takes the first"
                context.report.warn(kind, place, repr(m.text))
            keys.setdefault(m.token_start, draft.add(span))
        for link in record.relations:
            ends = [keys.get(end, f"token {end}") for end in (link.head, link.child)]
            draft.relations.append(RelationDraft(link.relationLabel, ends))
        yield draft
