"""The drug-gene-mutation corpus as AGGCN stores it: one judged tuple in a few sentences."""

from collections.abc import Iterator

from ...inputs.file import InputFile
from ..draft import UNLABELLED, Draft, JudgedTuple, RelationDraft
from ..options import ReaderContext
from .tacred import StanfordInstance


class NaryTuple(StanfordInstance):
    first_start: int
    first_end: int
    second_start: int
    second_end: int
    third_start: int | None = None
    third_end: int | None = None


def recognizes(source: InputFile) -> bool:
    return source.has_keys("first_start", "second_start")


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    for place, record in source.records(NaryTuple):
        draft = record.draft(place, segmented=False)
        spans = [(record.first_start, record.first_end), (record.second_start, record.second_end)]
        roles = ["drug", "mutation"]
        if record.third_start is not None and record.third_end is not None:
            spans.append((record.third_start, record.third_end))
            roles.insert(1, "gene")
        elif record.third_start is not None or record.third_end is not None:
            raise ValueError(f"{place}: give both third_start and third_end, or neither.")
        for role, (start, end) in zip(roles, spans, strict=True):
            draft.add_tokens(start, end + 1, role, key=role)
        if record.relation is None:
            context.report.adjust(UNLABELLED, place)
        else:
            draft.relations.append(RelationDraft(record.relation, roles, fields={"roles": roles}))
            draft.judged = [JudgedTuple(roles)]
        yield draft
