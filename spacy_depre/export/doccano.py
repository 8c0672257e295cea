"""Pre-annotations that doccano's import takes whole."""

import json
import tempfile
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

from spacy.tokens import Doc

from .json_records import Json, markups, own_id, write_lines
from .markup import Markup
from .report import Report

# Keys that mean something to doccano's import or export, or to `convert`.
RESERVED = {"id", "text", "data", "entities", "relations", "label", "labels", "Comments", "meta"}
RESERVED |= {"filename", "upload_name", "example_uuid", "#line_number", "cls"}
RESERVED |= {"version", "spans", "answer", "annotation_id", "_input_hash"}


def write_doccano(docs: Iterable[Doc], path: Path, report: Report) -> None:
    """If any mentions overlap, a second file has them all, for a project that allows that."""
    complete = path.with_suffix(f".overlapping{path.suffix}")
    shared: set[str] | None = None
    keys: set[str] = set()
    overlaps = False
    # The metadata's layout depends on all documents, which wait on disk until it is known.
    with tempfile.TemporaryFile("w+", encoding="utf-8", dir=path.parent) as waiting:
        for markup in markups(docs, report):
            if not markup.doc.text:
                report.lose("empty document, which doccano refuses, left out")
                continue
            record, meta = _record(markup), markup.info.meta | own_id(markup)
            print(json.dumps([record, meta]), file=waiting)
            filled = {key for key, value in meta.items() if value is not None} - RESERVED
            shared, keys = filled if shared is None else shared & filled, keys | meta.keys()
            overlaps |= _count_overlaps(record, complete.name, report)

        def records() -> Iterable[Json]:
            waiting.seek(0)
            for record, meta in map(json.loads, waiting):
                yield _laid_out(meta, shared or set(), keys) | record

        write_lines(path, map(_without_overlaps, records()))
        if overlaps:
            write_lines(complete, records())


def _record(markup: Markup) -> Json:
    markup.report.lose("score, left out", sum(link.score < 1 for link in markup.links))
    text = markup.doc.text
    utf16 = [0, *accumulate(1 + (ord(character) > 0xFFFF) for character in text)]
    entities = [
        {
            "id": i + 1,
            "label": span.label_,
            "start_offset": utf16[span.start_char],
            "end_offset": utf16[span.end_char],
        }
        for i, span in enumerate(markup.spans)
    ]
    relations = [
        {"id": i + 1, "from_id": link.head + 1, "to_id": link.tail + 1, "type": link.label}
        for i, link in enumerate(markup.links)
    ]
    return {"text": text, "entities": entities, "relations": relations}


def _laid_out(meta: Json, shared: set[str], keys: set[str]) -> Json:
    """doccano makes a table of the records, and NaN of its gaps. What some lack goes in `meta`."""
    top = {key: value for key, value in meta.items() if key in shared}
    rest = {key: value for key, value in meta.items() if key not in shared}
    return top if keys == shared else top | {"meta": rest}


def _without_overlaps(record: Json) -> Json:
    """Of mentions that overlap, keep those in relations, and then the longest."""
    linked = {link[end] for link in record["relations"] for end in ("from_id", "to_id")}
    covered: set[int] = set()
    kept = set()
    for entity in sorted(
        record["entities"],
        key=lambda e: (e["id"] not in linked, e["start_offset"] - e["end_offset"]),
    ):
        if covered.isdisjoint(offsets := range(entity["start_offset"], entity["end_offset"])):
            covered.update(offsets)
            kept.add(entity["id"])
    return record | {
        "entities": [entity for entity in record["entities"] if entity["id"] in kept],
        "relations": [r for r in record["relations"] if {r["from_id"], r["to_id"]} <= kept],
    }


def _count_overlaps(record: Json, complete: str, report: Report) -> bool:
    flat = _without_overlaps(record)
    for key, kind in (
        ("entities", "overlapping mention"),
        ("relations", "relation of an overlapping mention"),
    ):
        report.lose(
            f"{kind}, left out: for a project that allows overlapping spans, {complete} has all",
            len(record[key]) - len(flat[key]),
        )
    return flat != record
