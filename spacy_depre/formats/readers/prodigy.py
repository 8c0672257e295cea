"""Prodigy's `rel.manual` annotations."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, Field

from ...inputs.file import InputFile
from ..draft import ADDED_MENTION, UNTYPED, Copy, Draft, Key, RelationDraft, SpanDraft
from ..offsets import best_converter
from ..options import ReaderContext
from ..report import ConversionReport


class ProdigyToken(BaseModel):
    start: int
    end: int


class ProdigySpan(ProdigyToken):
    label: str | None = None
    text: str | None = None


class ProdigyLink(BaseModel):
    label: str
    head: int | None = None
    child: int | None = None
    head_span: ProdigySpan | None = None
    child_span: ProdigySpan | None = None


class ProdigyTask(BaseModel):
    id: str | int | None = None
    input_hash: int | None = Field(None, alias="_input_hash")
    text: str
    meta: dict[str, Any] | None = None
    annotator: str | None = Field(None, alias="_annotator_id")
    session: str | None = Field(None, alias="_session_id")
    time: float | None = Field(None, alias="_timestamp")
    view: str | None = Field(None, alias="_view_id")
    answer: str | None = None
    tokens: list[ProdigyToken] = []
    spans: list[ProdigySpan] | None = None
    relations: list[ProdigyLink] | None = None


def recognizes(source: InputFile) -> bool:
    return any(source.has_keys("text", key) for key in ("answer", "_input_hash")) or (
        source.has_keys("text") and '"head_span"' in source.opening
    )


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    tasks = list(source.records(ProdigyTask))
    answered = any(task.answer for _, task in tasks)
    if not answered:
        context.report.adjust("file with no answers at all, read as accepted", source.name)
    repeats: Counter[str] = Counter()
    for place, task in tasks:
        if not answered or (task.answer or "").lower() == "accept":
            draft = _draft(place, task, context.report)
            draft.copy = _copy(task, source, repeats)
            yield draft
        else:
            context.report.skip("example that was not accepted", place, task.answer or "no answer")


def _copy(task: ProdigyTask, source: InputFile, repeats: Counter[str]) -> Copy:
    """Without sessions, each file is one annotator's, and a text that it repeats stays repeated."""
    name = task.annotator or task.session
    document = (task.text, 0 if name else repeats[task.text])
    repeats[task.text] += not name
    # A session's name is the dataset's, a hyphen, and the annotator's.
    aliases = [name[at + 1 :] for at, char in enumerate(name) if char == "-"] if name else []
    time = f"{task.time:020.3f}" if task.time else ""
    return Copy(document, name or source.path.stem, aliases, task.view == "review", True, time=time)


def _draft(place: str, task: ProdigyTask, report: ConversionReport) -> Draft:
    draft = Draft(
        place, task.text, task.input_hash if task.id is None else task.id, task.meta or {}
    )
    spans = task.spans or []
    convert, _ = best_converter(task.text, [(s.start, s.end, s.text) for s in spans if s.text])
    keys: dict[tuple[int, int, str | None], Key] = {}
    by_end = {span.end: span for span in spans}

    def add(span: ProdigySpan) -> Key:
        start, end, label = convert(span.start), convert(span.end), span.label or UNTYPED
        key = draft.add(SpanDraft(start, end, label, text=span.text))
        keys.setdefault((span.start, span.end, None), key)
        return keys.setdefault((span.start, span.end, span.label), key)

    def endpoint(span: ProdigySpan | None, last: int | None) -> Key:
        if span is None:
            if last is None or not 0 <= last < len(task.tokens):
                return f"token {last}"
            token = task.tokens[last]
            span = by_end.get(token.end) or ProdigySpan(start=token.start, end=token.end)
        at = span.start, span.end
        if key := keys.get((*at, span.label)) or keys.get((*at, None)):
            return key
        if not span.label:
            report.adjust(ADDED_MENTION, place, repr(task.text[span.start : span.end]))
        return add(span)

    for span in spans:
        add(span)
    for link in task.relations or ():
        ends = [endpoint(link.head_span, link.head), endpoint(link.child_span, link.child)]
        draft.relations.append(RelationDraft(link.label, ends))
    return draft
