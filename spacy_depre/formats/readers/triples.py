"""Texts with lists of triples of names, as in the NYT and WebNLG releases or from a chat model."""

from collections.abc import Iterator
from typing import Any

from ...inputs.file import InputFile
from ...inputs.sheets import cell_text, column_key
from ..columns import find_columns, flatten, pair_of
from ..draft import UNLABELLED, Draft
from ..options import ReaderContext
from ..placing import NamedArgument, NamedPair, PairPlacer

LISTS = (
    *("triplelist", "triples", "triplets", "spolist"),
    *("relationlist", "relationmentions", "relations", "facts"),
)
# A record with one of these is our own, or doccano's, and its triples are metadata.
OTHER_FORMATS = {"version", "Comments"}


def recognizes(source: InputFile) -> bool:
    return any(
        _text_key(sample) and any(map(_is_triple, sample.get(_list_key(sample)) or ()))
        for sample in source.samples
        if not sample.keys() & OTHER_FORMATS
    )


def _text_key(record: dict[str, Any]) -> str | None:
    key = find_columns(tuple(record)).get("text")
    return key if key and isinstance(record[key], str) else None


def _list_key(record: dict[str, Any]) -> str:
    lists = {column_key(key): key for key, value in record.items() if isinstance(value, list)}
    return next((lists[name] for name in LISTS if name in lists), "")


def _is_triple(item: Any) -> bool:
    if isinstance(item, dict):
        row = flatten(item)
        return isinstance(row.get(find_columns(tuple(row)).get("head.name", "")), str)
    return isinstance(item, list) and len(item) == 3 and isinstance(item[0], str)


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    documents = []
    for place, record in source.values():
        text_key = _text_key(record) if isinstance(record, dict) else None
        if text_key is None:
            raise ValueError(f"{place}: expected a `text`, not {str(record)[:80]}. Add it.")
        text, triples = record.pop(text_key), record.pop(_list_key(record), None)
        draft = Draft(place, text, cell_text(record.pop("id", None)) or None, record)
        if triples is None:
            draft.judged = []
            context.report.adjust(UNLABELLED, place)
        documents.append((draft, triples or []))
    label_at = _label_position(documents)
    if label_at != 1:
        order = ("label, head, tail", "", "head, tail, label")[label_at]
        context.report.adjust(f"file whose triples were read as {order}", source.name)
    for draft, triples in documents:
        pairs = []
        for item in triples:
            if not _is_triple(item):
                detail = f"{str(item)[:80]} is no head, label and tail. Correct it."
                context.report.lose("triple of another shape", draft.place, detail)
            elif isinstance(item, dict):
                pairs.append(pair_of(draft.place, flatten(item)))
            else:
                names = list(map(cell_text, item))
                label = names.pop(label_at)
                head, tail = map(NamedArgument, names)
                pairs.append(NamedPair(draft.place, head, tail, label))
        PairPlacer(draft, context.report).add(pairs)
        yield draft


def _label_position(documents: list[tuple[Draft, list[Any]]]) -> int:
    """The middle of a triple, unless another position is in the text less than half as often."""
    found = [0, 0, 0]
    for draft, triples in documents:
        text = draft.text.casefold()
        for item in triples:
            for i, name in enumerate(item if isinstance(item, list) and _is_triple(item) else ()):
                found[i] += cell_text(name).replace("_", " ").casefold() in text
    rarest = found.index(min(found))
    return rarest if 2 * found[rarest] < found[1] else 1
