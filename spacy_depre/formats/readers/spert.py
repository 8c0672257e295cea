"""SpERT: a sentence's tokens, its entities, and relations between their positions."""

from collections.abc import Iterator

from pydantic import BaseModel

from ...inputs.file import InputFile
from ..draft import Draft, RelationDraft, token_draft
from ..options import ReaderContext, fold
from .dygie import SYMMETRIC


class SpertEntity(BaseModel):
    type: str
    start: int
    end: int


class SpertLink(BaseModel):
    type: str
    head: int
    tail: int


class SpertSentence(BaseModel):
    orig_id: str | int | None = None
    tokens: list[str]
    entities: list[SpertEntity] = []
    relations: list[SpertLink] = []


def recognizes(source: InputFile) -> bool:
    return source.has_keys("tokens", "entities") and not source.has_keys("text")


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    for place, record in source.records(SpertSentence):
        draft = token_draft(place, [record.tokens], id=record.orig_id)
        for position, entity in enumerate(record.entities):
            draft.add_tokens(entity.start, entity.end, entity.type, key=position)
        for link in record.relations:
            draft.relations.append(RelationDraft(link.type, (link.head, link.tail)))
            if fold(link.type) in SYMMETRIC:
                draft.symmetric.add(link.type)
        yield draft
