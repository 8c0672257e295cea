"""Label Studio's full JSON export."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal
from urllib.parse import unquote

from pydantic import AliasChoices, BaseModel, Field

from ...annotations.schema import validate
from ...inputs.file import InputFile, located
from ..draft import UNNAMED, UNTYPED, Copy, Draft, RelationDraft, SpanDraft, take_id
from ..offsets import QuotedSpan, best_converter
from ..options import ReaderContext
from ..report import ConversionReport

DIRECTIONS = {"right": [1], "left": [-1], "bi": [1, -1]}
# What stands in `data` for a text that was uploaded as a file, or lies in a storage.
LINK = re.compile(r"/data/(upload/|local-files/|storage-data/).*|(https?|s3|gs|azure-\w+)://\S+")


class StudioRegion(BaseModel):
    start: int
    end: int
    text: str | None = None
    labels: list[str] | None = None


class StudioSpan(BaseModel):
    type: Literal["labels"]
    id: str | int | None = None
    to_name: str | None = None
    value: StudioRegion


class StudioLink(BaseModel):
    type: Literal["relation"]
    from_id: str | int
    to_id: str | int
    direction: Literal["right", "left", "bi"] = "right"
    labels: list[str] | None = None


class StudioAnnotation(BaseModel):
    result: list[dict[str, Any]] = []
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_at: str | float | None = None
    completed_by: int | str | dict[str, Any] | None = None
    created_username: str | None = None


class StudioTask(BaseModel):
    id: str | int | None = None
    data: dict[str, Any]
    meta: dict[str, Any] | None = None
    annotations: list[StudioAnnotation] = Field(
        [], validation_alias=AliasChoices("annotations", "completions")
    )


def recognizes(source: InputFile) -> bool:
    keys = ("annotations", "completions", "predictions")
    return any(source.has_keys("data", key) for key in keys) or _is_minimal(source)


def _is_minimal(source: InputFile) -> bool:
    return source.has_keys("annotation_id", "annotator") and not source.has_keys("data")


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    if _is_minimal(source):
        raise ValueError(
            f"{source.name} is Label Studio's JSON-MIN export, which has no relations. Export the "
            f"project again as JSON."
        )
    annotations = []
    for position, (place, task) in enumerate(source.records(StudioTask)):
        done = [annotation for annotation in task.annotations if not annotation.was_cancelled]
        if not done:
            context.report.skip("task that was cancelled or never annotated", place)
        texts = _texts(task, context)
        for number, annotation in enumerate(done, 1):
            spans, links = _results(place, annotation, context.report)
            copy = _copy((source.name, position), annotation, number)
            annotations.append((place, task, copy, texts, spans, links, _fits(texts, spans)))
    overall: Counter[str] = Counter()
    for *_, fits in annotations:
        overall.update(fits)
    for place, task, copy, texts, spans, links, fits in annotations:
        if not fits:
            raise ValueError(f"{place}: `data` holds no text. Export a text project as JSON.")
        named = {span.to_name for span in spans}
        key = max(
            fits,
            key=lambda k: (fits[k], overall[k], k in named, k == "text", len(texts[k])),
        )
        paths = [texts[k] for k in ([key] if overall[key] else texts) if LINK.fullmatch(texts[k])]
        if paths and not fits[key] and (texts[key] in paths or _quotes(spans, "")):
            raise ValueError(
                f"{place}: the export holds paths, such as {paths[0]}, and not the texts. Put "
                f"those files in one folder with the export, and convert that folder."
            )
        meta = {name: value for name, value in task.data.items() if name != key}
        meta |= task.meta or {}
        draft = Draft(place, texts[key], take_id(meta, task.id), meta, copy=copy)
        _fill(draft, spans, links, context.report)
        yield draft


def _texts(task: StudioTask, context: ReaderContext) -> dict[str, str]:
    """The strings in `data`. A path gives way to the text of its file, if that is here."""
    texts = {key: text for key, text in task.data.items() if isinstance(text, str)}
    for key, text in texts.items():
        if LINK.fullmatch(text):
            name = re.split("[/=]", unquote(text if "?d=" in text else text.partition("?")[0]))[-1]
            # An upload's name gets a random start.
            file = context.by_name.get(name) or context.by_name.get(
                re.sub("^[0-9a-f]{8}-", "", name)
            )
            if file and file.suffix in ("", ".txt", ".text", ".md"):
                context.used.add(file.name)
                texts[key] = file.text()
    return texts


def _copy(task: tuple[str, int], annotation: StudioAnnotation, number: int) -> Copy:
    """An annotator goes by an e-mail address, its first part, or a number."""
    user = annotation.completed_by
    fields = user if isinstance(user, dict) else {"id": user}
    email = re.search(r"([^\s@]+)@[^\s,]+", str(fields.get("email") or annotation.created_username))
    user_id = [] if fields.get("id") is None else [str(fields["id"])]
    name, *aliases = (*(email.group(0, 1) if email else ()), *user_id) or [f"annotation {number}"]
    time = str(annotation.updated_at or "")
    return Copy(task, name, aliases, annotation.ground_truth, finished=True, time=time)


def _results(
    place: str, annotation: StudioAnnotation, report: ConversionReport
) -> tuple[list[StudioSpan], list[StudioLink]]:
    spans, links = [], []
    for result in annotation.result:
        with located(place):
            if isinstance(value := result.get("value"), dict) and "startOffset" in value:
                raise ValueError(
                    "this task is HTML or a dialogue, whose offsets do not count a plain text, and "
                    "is not read. Annotate the text in a project with a <Text> tag."
                )
            if result.get("type") == "labels":
                spans.append(validate(StudioSpan, result))
            elif result.get("type") == "relation":
                links.append(validate(StudioLink, result))
            else:
                report.skip("result that is no span or relation", place, str(result.get("type")))
    return spans, links


def _fits(texts: dict[str, str], spans: list[StudioSpan]) -> dict[str, int]:
    """For each string in `data`, how many spans hold their own words in it."""
    return {key: best_converter(text, _quotes(spans, text))[1] for key, text in texts.items()}


def _quotes(spans: list[StudioSpan], text: str) -> list[QuotedSpan]:
    return [(s.value.start, s.value.end, words) for s in spans if (words := _words(s, text))]


def _words(span: StudioSpan, text: str) -> str | None:
    """The editor writes a line break in a span's text as a backslash and an n."""
    words = span.value.text
    return words.replace("\\n", "\n") if words and "\\n" not in text else words or None


def _fill(
    draft: Draft, spans: list[StudioSpan], links: list[StudioLink], report: ConversionReport
) -> None:
    convert, _ = best_converter(draft.text, _quotes(spans, draft.text))
    # A region appears once for each set of labels that applies to it, always with the same id.
    regions: dict[str | int | None, tuple[int, int]] = {}
    for span in spans:
        bounds = convert(span.value.start), convert(span.value.end)
        for label in span.value.labels or [UNTYPED]:
            key = None if regions.get(span.id) == bounds else span.id
            draft.add(SpanDraft(*bounds, label, text=_words(span, draft.text)), key)
            regions[span.id] = bounds
    for link in links:
        if not link.labels:
            report.adjust(f"relation without a label, named {UNNAMED}", draft.place)
        for label in link.labels or [UNNAMED]:
            for step in DIRECTIONS[link.direction]:
                draft.relations.append(RelationDraft(label, (link.from_id, link.to_id)[::step]))
