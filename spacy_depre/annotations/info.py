"""What a corpus says about a whole document."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc

from .storage import read_rows, whole, write_rows


@dataclass(frozen=True)
class DocInfo:
    """A document's `id` and `meta`, and the relation labels whose direction means nothing.

    `parser` is the pipeline that parsed it, as in "en_core_web_lg-3.8.0", or "supplied" where
    the corpus came with its trees.
    """

    id: str | int | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    symmetric: tuple[str, ...] = ()
    parser: str | None = None


def set_info(doc: Doc, info: DocInfo) -> None:
    # As JSON, since a DocBin would turn the lists in `meta` into tuples.
    row = (json.dumps([info.id, info.meta]), tuple(info.symmetric), info.parser)
    write_rows(doc, "info", [(whole(doc), row)])


def note_symmetric(doc: Doc, source: str, labels: Iterable[str]) -> None:
    """Add the labels that the component `source` finds to the Doc's `symmetric` ones."""
    stored = ((anchor, row) for anchor, rows in read_rows(doc, "symmetric") for row in rows)
    others = [(anchor, row) for anchor, row in stored if row[0] != source]
    write_rows(doc, "symmetric", [*others, *((whole(doc), (source, label)) for label in labels)])


def get_info(doc: Doc) -> DocInfo:
    """A Doc that was cut out or joined has no id or metadata, and a parser if its parts agree."""
    stored = {anchor: rows[0] for anchor, rows in read_rows(doc, "info")}
    noted = {label for _, rows in read_rows(doc, "symmetric") for _, label in rows}
    symmetric = tuple(sorted(noted.union(*(row[1] for row in stored.values()))))
    parsers = {row[2] for row in stored.values()}
    parser = parsers.pop() if len(parsers) == 1 else None
    if whole(doc) not in stored:
        return DocInfo(symmetric=symmetric, parser=parser)
    doc_id, meta = json.loads(stored[whole(doc)][0])
    return DocInfo(doc_id, meta, symmetric, parser)
