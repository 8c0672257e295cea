"""OpenNRE's JSON lines, and any others that hold a text and one judged pair each."""

from collections.abc import Iterator
from typing import Any

from ...inputs.file import InputFile
from ...inputs.sheets import cell_text
from ..columns import find_columns, flatten, pairs_of
from ..draft import Draft, token_draft
from ..options import ReaderContext
from ..placing import NamedPair, PairPlacer


def recognizes(source: InputFile) -> bool:
    return any(_text(flatten(sample)) is not None for sample in source.samples)


def _text(row: dict[str, Any]) -> str | tuple[str, ...] | None:
    """The text or else the tokens of a record that holds a pair."""
    columns = find_columns(tuple(row))
    text, tokens = row.get(columns.get("text", "")), row.get("token", row.get("tokens"))
    if not columns.keys() & {"head.name", "head.start"}:
        return None
    if isinstance(text, str):
        return text
    return tuple(map(cell_text, tokens)) if isinstance(tokens, list) else None


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    texts: dict[str | tuple[str, ...], tuple[Draft, list[NamedPair]]] = {}
    records = list(source.values())
    rows = [(place, flatten(each) if isinstance(each, dict) else {}) for place, each in records]
    pairs = pairs_of(rows, context.report)
    for (place, record), (_, row), pair in zip(records, rows, pairs, strict=True):
        if (text := _text(row)) is None:
            raise ValueError(
                f"{place}: expected `text` or `token`, with `h`, `t` and `relation`, not "
                f"{str(record)[:80]}. Correct the record."
            )
        if text not in texts:
            draft = Draft(place, text) if isinstance(text, str) else token_draft(place, [text])
            draft.id, draft.judged = cell_text(row.get("id")) or None, []
            texts[text] = draft, []
        texts[text][1].append(pair)
    for draft, own in texts.values():
        PairPlacer(draft, context).add(own, directed=True)
        yield draft
