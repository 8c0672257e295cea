"""DocRED: sentences of tokens, entities as lists of mentions, and relations between entities."""

from collections.abc import Iterator
from zlib import crc32

from pydantic import BaseModel

from ...inputs.file import InputFile
from ..draft import UNLABELLED, Draft, Key, RelationDraft, first_tokens, token_draft
from ..options import ReaderContext


class DocredMention(BaseModel):
    sent_id: int
    pos: tuple[int, int]
    type: str


class DocredTriple(BaseModel):
    r: str
    h: int
    t: int
    evidence: list[int] = []


class DocredArticle(BaseModel):
    title: str | int | None = None
    sents: list[list[str]]
    vertexSet: list[list[DocredMention]]
    labels: list[DocredTriple] | None = None


def recognizes(source: InputFile) -> bool:
    return source.has_keys("sents", "vertexSet")


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    for place, record in source.records(DocredArticle):
        draft = token_draft(place, record.sents, id=record.title)
        firsts = dict(enumerate(first_tokens(record.sents)))
        # Entities of different documents must not share an id, and titles can repeat.
        prefix = f"{crc32(draft.text.encode(errors='replace')):08x}"
        for position, entity in enumerate(record.vertexSet):
            for mention in entity:
                _add(draft, mention, firsts, f"{prefix}-{position}")
        for i, first in firsts.items():
            if record.sents[i]:
                draft.add_tokens(first, first + len(record.sents[i]), key=i, mention=False)
        for triple in record.labels or ():
            evidence: list[tuple[Key, float]] = [(i, 1.0) for i in triple.evidence]
            entities = (f"{prefix}-{triple.h}", f"{prefix}-{triple.t}")
            draft.relations.append(RelationDraft(triple.r, entities, True, evidence=evidence))
        if record.labels is None:
            draft.judged = []
            context.report.adjust(UNLABELLED, place)
        yield draft


def _add(draft: Draft, mention: DocredMention, firsts: dict[int, int], kb_id: str) -> None:
    first, (start, end) = firsts.get(mention.sent_id, 0), mention.pos
    key = draft.add_tokens(first + start, first + end, mention.type, kb_ids=[kb_id])
    limit = firsts.get(mention.sent_id + 1, len(draft.tokens or ()))
    if mention.sent_id not in firsts or start < 0 or first + end > limit:
        draft.faults[key] = (
            f"sentence {mention.sent_id} has no span from token {start} to {end}. Correct the "
            f"mention's `sent_id` or `pos`."
        )
