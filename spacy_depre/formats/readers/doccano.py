"""doccano's JSON lines. Its offsets come without words to check them against."""

from collections.abc import Iterator
from itertools import accumulate

import regex
from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from ...annotations.schema import validate
from ...inputs.file import InputFile, located
from ..draft import Copy, Draft, RelationDraft, SpanDraft, take_id
from ..offsets import Converter, cuts_word, offset_converter
from ..options import UNITS, ReaderContext
from . import triples

# A project without relations has its spans under one of these. Any other value there is metadata.
SPAN_LISTS = ("label", "labels")


class DoccanoEntity(BaseModel):
    id: str | int | None = None
    label: str
    start_offset: int
    end_offset: int


class DoccanoLink(BaseModel):
    from_id: str | int
    to_id: str | int
    type: str


class DoccanoSpans(BaseModel):
    label: list[tuple[int, int, str]]


class DoccanoExample(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: str | int | None = None
    text: str = Field(validation_alias=AliasChoices("text", "data"))
    entities: list[DoccanoEntity] = []
    relations: list[DoccanoLink] = []


def recognizes(source: InputFile) -> bool:
    return not triples.recognizes(source) and any(
        isinstance(sample.get("text", sample.get("data")), str)
        and any(isinstance(sample.get(key), list) for key in ("entities", *SPAN_LISTS))
        and not sample.keys() & {"annotation_id", "answer", "version", "spans"}
        for sample in source.samples
    )


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    """Read all files at once: each is one member's copy of the project, in the same unit."""
    drafts = []
    for file in [file for file in context.sources if recognizes(file)] or [source]:
        context.used.add(file.name)
        for place, record in file.records(DoccanoExample):
            with located(place):
                drafts.append(draft := _draft(place, record))
            draft.copy = Copy((file.path.parent, record.id, record.text), file.path.stem)
    unit = context.options.offsets or _likeliest_unit(drafts)
    for draft in drafts:
        convert = _converter(draft.text, unit)
        for _, span in draft.spans:
            given = span.start, span.end
            span.start, span.end = map(convert, given)
            if (span.start, span.end) != given:
                kind = f"offsets read as {unit}: if these words are wrong, change --offsets"
                context.report.warn(kind, draft.place, repr(draft.text[span.start : span.end]))
        yield draft


def _draft(place: str, record: DoccanoExample) -> Draft:
    """With its offsets as the file has them."""
    meta = record.model_extra or {}
    draft = Draft(place, record.text, meta=meta)
    for entity in record.entities:
        draft.add(SpanDraft(entity.start_offset, entity.end_offset, entity.label), entity.id)
    for key in SPAN_LISTS:
        if isinstance(items := meta.get(key), list) and all(isinstance(i, list) for i in items):
            for span in validate(DoccanoSpans, {"label": meta.pop(key)}).label:
                draft.add(SpanDraft(*span))
    # Where `export` puts the metadata that doccano could not hold at the top.
    if isinstance(meta.get("meta"), dict):
        meta |= meta.pop("meta")
    draft.id = take_id(meta, record.id)
    draft.relations = [RelationDraft(r.type, (r.from_id, r.to_id)) for r in record.relations]
    return draft


def _likeliest_unit(drafts: list[Draft]) -> str:
    """The unit in which the fewest spans cut a word or leave their text. A tie is UTF-16."""
    faults = dict.fromkeys(UNITS, 0)
    for draft in drafts:
        if not draft.spans or (draft.text.isascii() and "\r" not in draft.text):
            continue
        for unit in UNITS:
            convert = _converter(draft.text, unit)
            for _, span in draft.spans:
                start, end = convert(span.start), convert(span.end)
                words = draft.text[start:end]
                faults[unit] += cuts_word(draft.text, start) + cuts_word(draft.text, end)
                faults[unit] += (end > len(draft.text)) + (words != words.strip())
    return min(faults, key=faults.__getitem__)


def _converter(text: str, unit: str) -> Converter:
    if unit != "graphemes":
        return offset_converter(text, utf16=unit == "utf-16")
    bounds = list(accumulate(map(len, regex.findall(r"\X", text)), initial=0))
    last = len(bounds) - 1
    return lambda at: at if at < 0 else bounds[min(at, last)] + max(at - last, 0)
