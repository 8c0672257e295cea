"""What the tools that read JSON share."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from .markup import Markup
from .report import Report

Json = dict[str, Any]


def markups(docs: Iterable[Doc], report: Report) -> Iterator[Markup]:
    for doc in docs:
        markup = Markup(doc, report)
        markup.lose_events_and_ids()
        yield markup


def write_lines(path: Path, records: Iterable[Json]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(record)}\n" for record in records)


def own_id(markup: Markup) -> Json:
    """For tools that number documents themselves. `convert` takes it back from the metadata."""
    if markup.info.id is None:
        return {}
    clashes = markup.info.meta.get("doc_id", markup.info.id) != markup.info.id
    markup.report.lose("metadata under the key `doc_id`, left out", clashes)
    return {"doc_id": markup.info.id}
