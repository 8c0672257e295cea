"""TACRED: a parsed sentence, and the label of one pair from its subject to its object."""

from collections.abc import Iterator

from pydantic import AliasChoices, BaseModel, Field

from ...inputs.file import InputFile
from ..draft import (
    UNLABELLED,
    UNTYPED,
    Draft,
    JudgedTuple,
    RelationDraft,
    SuppliedParse,
    token_draft,
)
from ..options import ReaderContext


class StanfordInstance(BaseModel):
    id: str | int | None = None
    docid: str | int | None = None
    token: list[str] = Field(validation_alias=AliasChoices("token", "tokens"), min_length=1)
    relation: str | None = None
    stanford_pos: list[str] | None = None
    stanford_head: list[int] | None = None
    stanford_deprel: list[str] | None = None

    def draft(self, place: str, *, segmented: bool) -> Draft:
        draft = token_draft(place, [self.token], id=self.id, group=self.docid, segmented=segmented)
        draft.parse, draft.judged, draft.partial_mentions = self._parse(place), [], True
        return draft

    def _parse(self, place: str) -> SuppliedParse | None:
        if self.stanford_head is None or self.stanford_deprel is None:
            return None
        count = len(self.token)
        for key in ("stanford_pos", "stanford_head", "stanford_deprel"):
            if (items := getattr(self, key)) is not None and len(items) != count:
                raise ValueError(
                    f"{place}: {key} has {len(items)} items for {count} tokens. Give one for each."
                )
        heads: list[int | None] = []
        for i, (head, dep) in enumerate(zip(self.stanford_head, self.stanford_deprel, strict=True)):
            if not -1 <= head <= count:
                raise ValueError(
                    f"{place}: stanford_head[{i}] is {head}. Give a token from 1 to {count}, or 0 "
                    f"for the root."
                )
            # A `next` arc joins the roots of two sentences.
            heads.append(None if head == -1 else i if head == 0 or dep == "next" else head - 1)
        return SuppliedParse(self.stanford_pos, heads, self.stanford_deprel)


class TacredPair(StanfordInstance):
    subj_start: int
    subj_end: int
    subj_type: str = UNTYPED
    obj_start: int
    obj_end: int
    obj_type: str = UNTYPED


def recognizes(source: InputFile) -> bool:
    return source.has_keys("subj_start", "obj_start")


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    for place, record in source.records(TacredPair):
        spans = {
            "SUBJ": (record.subj_start, record.subj_end + 1, record.subj_type),
            "OBJ": (record.obj_start, record.obj_end + 1, record.obj_type),
        }
        if context.options.mask_entities:
            for role, (start, end, label) in spans.items():
                for i in range(max(start, 0), min(end, len(record.token))):
                    record.token[i] = f"{role}-{label}"
        draft = record.draft(place, segmented=True)
        keys = [draft.add_tokens(*span) for span in spans.values()]
        if record.relation is None:
            context.report.adjust(UNLABELLED, place)
        else:
            draft.relations.append(RelationDraft(record.relation, keys))
            draft.judged = [JudgedTuple(keys, directed=True)]
        yield draft
