"""OneIE's records, in which users also hold ACE 2005, WikiEvents and TextEE's corpora."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from ...inputs.file import InputFile
from ..draft import ArgumentDraft, Draft, EventDraft, RelationDraft, first_tokens, token_draft
from ..options import ReaderContext

# A record that gives no sentences is one, unless it is longer than this.
MAX_SENTENCE_TOKENS = 200


class OneieBounds(BaseModel):
    start: int
    end: int


class OneieEntity(OneieBounds):
    id: str | int
    entity_type: str


class OneieRole(BaseModel):
    entity_id: str | int
    role: str


class OneieLink(BaseModel):
    relation_type: str
    arguments: list[OneieRole] = Field(min_length=2)


class OneieFrame(BaseModel):
    event_type: str
    trigger: OneieBounds
    arguments: list[OneieRole] = []


class OneieWindow(BaseModel):
    doc_id: str | int | None = None
    part_id: str | int | None = Field(None, validation_alias=AliasChoices("sent_id", "wnd_id"))
    tokens: list[str]
    sentences: list[str] | list[tuple[list[Any], str]] | None = None
    sentence_starts: list[int] | None = None
    entity_mentions: list[OneieEntity] = []
    relation_mentions: list[OneieLink] = []
    event_mentions: list[OneieFrame] = []


def recognizes(source: InputFile) -> bool:
    return any(source.has_keys("tokens", key) for key in ("entity_mentions", "event_mentions"))


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    for place, record in source.records(OneieWindow):
        name = record.doc_id if record.part_id is None else record.part_id
        draft = token_draft(place, [record.tokens], id=name, group=record.doc_id)
        _segment(draft, record)
        for entity in record.entity_mentions:
            draft.add_tokens(entity.start, entity.end, entity.entity_type, key=entity.id)
        for link in record.relation_mentions:
            numbered = all(a.role.lower().startswith("arg") for a in link.arguments)
            roles = sorted(link.arguments, key=lambda a: a.role) if numbered else link.arguments
            fields = {} if numbered else {"roles": [a.role for a in roles]}
            keys = [a.entity_id for a in roles]
            draft.relations.append(RelationDraft(link.relation_type, keys, fields=fields))
        for i, frame in enumerate(record.event_mentions):
            trigger = draft.add_tokens(frame.trigger.start, frame.trigger.end, mention=False)
            arguments = [ArgumentDraft(a.role, a.entity_id) for a in frame.arguments]
            draft.events.append((("event", i), EventDraft(frame.event_type, trigger, arguments)))
        yield draft


def _segment(draft: Draft, record: OneieWindow) -> None:
    tokens = draft.tokens or []
    sentences = [sentence[0] for sentence in record.sentences or () if isinstance(sentence, tuple)]
    if firsts := record.sentence_starts or first_tokens(sentences):
        draft.starts = [tokens[first][0] for first in firsts if 0 <= first < len(tokens)]
    elif len(tokens) > MAX_SENTENCE_TOKENS or len(record.sentences or ()) > 1:
        draft.segmented = False
