"""DyGIE++'s documents, and EEQA's single sentences. Token offsets include their end."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from ...annotations.storage import Anchor
from ...inputs.file import InputFile
from ..draft import (
    ADDED_MENTION,
    UNLABELLED,
    UNTYPED,
    ArgumentDraft,
    Draft,
    EventDraft,
    Key,
    RelationDraft,
    token_draft,
)
from ..options import ReaderContext, fold

# SciERC's, in DyGIE's spelling or SpERT's.
SYMMETRIC = {"compare", "conjunction"}
PLURALS = {"sentence": "sentences", "ner": "ner", "relation": "relations", "event": "events"}


def _with_end(item: Any) -> Any:
    """A trigger of one token has no end."""
    return [item[0], *item] if isinstance(item, list) and len(item) == 2 else item


Labelled = tuple[int, int, str]
Link = tuple[int, int, int, int, str]
Frame = Annotated[list[Annotated[Labelled, BeforeValidator(_with_end)]], Field(min_length=1)]


class DygieDocument(BaseModel):
    doc_key: str | int | None = None
    id: str | int | None = None
    sentences: list[list[str]]
    s_start: int = 0
    ner: list[list[Labelled]] = []
    relations: list[list[Link]] = []
    events: list[list[Frame]] = []
    clusters: list[list[Anchor]] = []

    @model_validator(mode="before")
    @classmethod
    def _from_one_sentence(cls, data: Any) -> Any:
        if not isinstance(data, dict) or "sentence" not in data or "sentences" in data:
            return data
        return data | {plural: [data[key]] for key, plural in PLURALS.items() if key in data}


def recognizes(source: InputFile) -> bool:
    for sample in source.samples:
        match sample:
            case {"tokens": _}:
                continue
            case {"sentences": [[str(), *_], *_]} | {"sentence": [str(), *_]}:
                return True
    return False


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    for place, record in source.records(DygieDocument):
        yield _draft(place, record, context)


def _draft(place: str, record: DygieDocument, context: ReaderContext) -> Draft:
    name = record.id if record.doc_key is None else record.doc_key
    draft = token_draft(place, record.sentences, id=name)
    keys: dict[tuple[int, int], Key] = {}

    def add(start: int, end: int, label: str, *, mention: bool) -> Key:
        first, last = start - record.s_start, end - record.s_start
        return draft.add_tokens(first, last + 1, label, mention=mention)

    for start, end, label in chain(*record.ner):
        keys.setdefault((start, end), add(start, end, label, mention=True))
    for start, end, tail_start, tail_end, label in chain(*record.relations):
        ends = [(start, end), (tail_start, tail_end)]
        for span in ends:
            if span not in keys:
                keys[span] = add(*span, UNTYPED, mention=True)
                context.report.adjust(ADDED_MENTION, place, f"tokens {span[0]} to {span[1]}")
        draft.relations.append(RelationDraft(label, [keys[span] for span in ends]))
        if fold(label) in SYMMETRIC:
            draft.symmetric.add(label)
    for i, ((start, end, label), *roles) in enumerate(chain(*record.events)):
        arguments = [
            ArgumentDraft(role, keys.get((first, last)) or add(first, last, "", mention=False))
            for first, last, role in roles
        ]
        draft.events.append((i, EventDraft(label, add(start, end, "", mention=False), arguments)))
    if not record.model_fields_set & {"ner", "relations", "events"}:
        draft.judged = []
        context.report.adjust(UNLABELLED, place)
    if record.clusters:
        draft.meta["clusters"] = [_offsets(draft, spans, context) for spans in record.clusters]
    return draft


def _offsets(draft: Draft, cluster: list[Anchor], context: ReaderContext) -> list[list[int]]:
    tokens, offsets = draft.tokens or [], []
    for start, end in cluster:
        if 0 <= start <= end < len(tokens):
            offsets.append([tokens[start][0], tokens[end][1]])
        else:
            detail = f"A cluster has tokens {start} to {end} of {len(tokens)}. Correct its offsets."
            context.report.lose("span that does not fit its text", draft.place, detail)
    return offsets
