"""Pre-annotations for Prodigy."""

from collections.abc import Iterable
from pathlib import Path

from spacy.tokens import Doc
from spacy.util import filter_spans

from .json_records import Json, markups, write_lines
from .markup import Markup
from .report import Report


def write_prodigy(docs: Iterable[Doc], path: Path, report: Report) -> None:
    write_lines(path, map(_prodigy, markups(docs, report)))


def _prodigy(markup: Markup) -> Json:
    markup.report.lose(
        "overlapping mention, written although Prodigy's relations editor cannot show it",
        len(markup.spans) - len(filter_spans(markup.spans)),
    )
    spans: list[Json] = [
        {
            "start": span.start_char,
            "end": span.end_char,
            "token_start": span.start,
            "token_end": span.end - 1,
            "label": span.label_,
        }
        for span in markup.spans
    ]
    tokens = [
        {
            "text": t.text,
            "start": t.idx,
            "end": t.idx + len(t),
            "id": t.i,
            "ws": bool(t.whitespace_),
        }
        for t in markup.doc
    ]
    relations = [
        {
            "head": spans[link.head]["token_end"],
            "child": spans[link.tail]["token_end"],
            "head_span": spans[link.head],
            "child_span": spans[link.tail],
            "label": link.label,
            "score": link.score,
        }
        for link in markup.links
    ]
    record = {"text": markup.doc.text, "tokens": tokens, "spans": spans, "relations": relations}
    named = {} if markup.info.id is None else {"id": markup.info.id}
    return {**named, **record, "meta": markup.info.meta}
