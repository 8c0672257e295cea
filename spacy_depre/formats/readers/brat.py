"""brat standoff: a `.txt` with an `.ann`, or with BioNLP's `.a1` and `.a2`."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import combinations
from typing import Any, Literal

from pydantic import BaseModel

from ...inputs.file import InputFile
from ..annotators import copy_by_folder
from ..draft import UNLABELLED, Draft, EventDraft, RelationDraft, SpanDraft
from ..offsets import best_converter
from ..options import ReaderContext
from ..report import ConversionReport
from .standoff import BratLine, BratRoles, parse_lines

INDEX = "spacy_depre.json"

SUFFIXES = (".a1", ".a2", ".ann")


class BratIndexEntry(BaseModel):
    id: str | int | None = None
    meta: dict[str, Any] = {}


class BratIndex(BaseModel):
    """`documents` goes by the files' names. `labels` has the label of each name that differs."""

    version: Literal[1] = 1
    documents: dict[str, BratIndexEntry] = {}
    labels: dict[str, str] = {}

    def restore(self, draft: Draft) -> None:
        if entry := self.documents.get(str(draft.id)):
            draft.id = draft.id if entry.id is None else entry.id
            draft.meta = entry.meta | draft.meta
        for _, span in draft.spans:
            span.label = self._label(span.label)
        for relation in draft.relations:
            relation.label = self._label(relation.label)
        for _, event in draft.events:
            event.label = self._label(event.label)
            event.arguments = [a._replace(role=self._label(a.role)) for a in event.arguments]
            attrs = event.fields.get("attrs", {})
            event.fields["attrs"] = {self._label(k): self._label(v) for k, v in attrs.items()}

    def _label(self, name: Any) -> Any:
        return self.labels.get(name, name)


def read_index(source: InputFile) -> BratIndex:
    return next((index for _, index in source.records(BratIndex)), BratIndex())


def recognizes(source: InputFile) -> bool:
    return source.suffix in SUFFIXES


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    """Read all files at once, since it takes them all to tell what a role's number means."""
    documents = [_document(source, context)]
    for file in filter(recognizes, context.sources):
        if file.name not in context.used:
            documents.append(_document(file, context))
    files = {file.name: file for _, _, file in documents if file}
    indexes = {name: read_index(file) for name, file in files.items()}
    configs = [file for file in context.sources if file.path.name.lower() == "annotation.conf"]
    events = [line for _, lines, _ in documents for line in lines if line.kind == "E"]
    roles = BratRoles((role for event in events for role, _ in event.links[1:]), configs)
    for draft, lines, index in documents:
        _links(draft, lines, roles, context.report)
        _properties(draft, lines, context.report)
        if index:
            indexes[index.name].restore(draft)
        yield draft


def _document(
    source: InputFile, context: ReaderContext
) -> tuple[Draft, list[BratLine], InputFile | None]:
    """A draft with its spans, its lines, and the index that `export` wrote for it, if any."""
    files = {suffix: file for suffix in SUFFIXES if (file := context.beside(source, suffix))}
    text = context.beside(source, ".txt")
    if not files or text is None:
        raise ValueError(
            f"{source.name}: brat needs {source.path.stem}.txt with an .ann, or with .a1 and .a2 "
            f"files. Put them in one folder, and convert that."
        )
    if ".a1" in files and ".ann" in files:
        ignored = files.pop(".ann")
        context.report.skip(".ann file beside an .a1, which is read instead", ignored.name)
    lines = [line for file in files.values() for line in parse_lines(file)]
    draft = Draft(text.name, "", source.path.stem)
    if list(files) == [".a1"]:
        draft.judged = []
        context.report.adjust(UNLABELLED, source.name, "there is no .a2 file")
    _spans(draft, text.text(keep_bom=True), lines, ".a1" in files, context.report)
    draft.copy = copy_by_folder(source, draft.text)
    return draft, lines, context.take(source.path.with_name(INDEX))


def _spans(
    draft: Draft, raw: str, lines: list[BratLine], has_a1: bool, report: ConversionReport
) -> None:
    """Offsets may or may not count a BOM and carriage returns. The draft's text has neither."""
    bounds = [line for line in lines if line.kind == "T"]
    quotes = [(*b.pieces[0], b.text) for b in bounds if len(b.pieces) == 1 and b.text]
    texts = dict.fromkeys([raw.removeprefix("\ufeff"), raw])
    raw, convert, _ = max(((t, *best_converter(t, quotes)) for t in texts), key=lambda x: x[2])
    dropped = [match.start() for match in re.finditer(r"\A\ufeff|\r(?=\n)", raw)]
    draft.text = raw.removeprefix("\ufeff").replace("\r\n", "\n")

    def offset(given: int) -> int:
        return convert(given) - bisect_left(dropped, convert(given))

    triggers = {line.links[0][1] for line in lines if line.kind == "E"}
    for line in bounds:
        pieces = [(offset(start), offset(end)) for start, end in line.pieces]
        words = line.text or None
        if len(pieces) > 1:
            found = " ".join(draft.text[start:end] for start, end in pieces)
            if not words or sorted(found.split()) == sorted(words.split()):
                report.adjust(
                    "discontinuous span, kept as the span that covers it", line.place, repr(found)
                )
                words = None
        is_trigger = line.id in triggers
        mention = line.suffix == ".a1" if has_a1 else not is_trigger
        label = line.label if mention or not is_trigger else ""
        if not mention and not is_trigger:
            report.adjust("entity in an .a2 file: an answer, so not a mention", line.place)
        start, end = min(start for start, _ in pieces), max(end for _, end in pieces)
        draft.add(
            SpanDraft(start, end, label, text=words, mention=mention, place=line.place), line.id
        )


def _links(draft: Draft, lines: list[BratLine], roles: BratRoles, report: ConversionReport) -> None:
    spans = dict(draft.spans)
    for line in lines:
        if line.kind == "E":
            (label, trigger), *links = line.links
            event = EventDraft(label, trigger, roles.arguments(links), line.fields, line.place)
            draft.events.append((line.id, event))
        elif line.kind == "R":
            numbered = all(re.fullmatch(r"arg\d", role, re.IGNORECASE) for role, _ in line.links)
            names, keys = zip(*(sorted(line.links) if numbered else line.links), strict=True)
            line.fields["roles"] = [] if numbered else list(names)
            if any(key.startswith("E") for key in keys):
                report.adjust("relation with an event, which stands as its trigger", line.place)
            draft.relations.append(
                RelationDraft(line.label, keys, fields=line.fields, place=line.place)
            )
        elif line.kind == "*" and line.label == "Equiv":
            if missing := [key for key in line.values if key not in spans]:
                detail = f"Equiv names the id {missing[0]!r}, which is no span. Correct the id."
                report.lose("reference to a missing id", line.place, detail)
            else:
                offsets = [[spans[key].start, spans[key].end] for key in line.values]
                draft.meta.setdefault("equiv", []).append(offsets)
        elif line.kind == "*":
            draft.symmetric.add(line.label)
            for pair in combinations(line.values, 2):
                draft.relations.append(RelationDraft(line.label, pair, place=line.place))


def _properties(draft: Draft, lines: list[BratLine], report: ConversionReport) -> None:
    """Attributes, normalisations and notes."""
    targets, spans = {line.id: line for line in lines}, dict(draft.spans)
    for line in lines:
        if line.kind == "#":
            report.skip("note", line.place)
        if line.kind not in "AMN":
            continue
        key, *values = line.reference if line.kind == "N" else line.values
        if key not in targets:
            detail = f"{line.label} names the id {key!r}, which does not exist. Correct the id."
            report.lose("reference to a missing id", line.place, detail)
        elif line.kind == "N" and key in spans:
            spans[key].kb_ids = [*filter(None, spans[key].kb_ids), values[0]]
        elif line.kind != "N" and targets[key].kind in "ER":
            attrs: dict[str, Any] = targets[key].fields.setdefault("attrs", {})
            attrs[line.label] = " ".join(values) or True
        else:
            kind = "attribute of a mention, or normalisation of an event"
            report.skip(kind, line.place, line.label)
