"""Texts with lists of triples of names, as in the NYT and WebNLG releases or from a chat model."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...inputs.file import InputFile
from ...inputs.sheets import cell_text, column_key
from ..columns import find_columns, flatten, pairs_of
from ..draft import UNLABELLED, Draft
from ..options import ReaderContext
from ..placing import NamedArgument, NamedPair, PairPlacer

LISTS = (
    *("triplelist", "triples", "triplets", "spolist"),
    *("relationlist", "relationmentions", "relations", "facts"),
)
ORDERS = ("label, head, tail", "head, label, tail", "head, tail, label")
ENTITIES = ("entitymentions", "entitylist", "entities", "mentions")
# The keys of an entity's name, and of its type.
ENTITY_KEYS = (("text", "name", "mention", "entity", "word"), ("type", "entitytype", "label"))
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
    label_at = _label_position(source, documents)
    if label_at != 1:
        context.report.adjust(f"file whose triples were read as {ORDERS[label_at]}", source.name)
    rows = [
        (draft.place, flatten(item))
        for draft, triples in documents
        for item in triples
        if isinstance(item, dict) and _is_triple(item)
    ]
    objects = pairs_of(rows, context.report)
    in_order = iter(objects)
    for draft, triples in documents:
        pairs = []
        for item in triples:
            if not _is_triple(item):
                detail = f"{str(item)[:80]} is no head, label and tail. Correct it."
                context.report.lose("triple of another shape", draft.place, detail)
            elif isinstance(item, dict):
                pairs.append(next(in_order))
            else:
                names = list(map(cell_text, item))
                label = names.pop(label_at)
                head, tail = map(NamedArgument, names)
                pairs.append(NamedPair(draft.place, head, tail, label))
        types = _types(draft.meta)
        for argument in (each for pair in pairs for each in (pair.head, pair.tail)):
            argument.type = argument.type or types.get(argument.name.casefold(), "")
        # Verdicts on proposals say nothing of the pairs that were not proposed.
        if any(pair.holds is not None or not pair.label for pair in pairs):
            draft.judged = []
        PairPlacer(draft, context).add(pairs)
        yield draft


def _types(record: dict[str, Any]) -> dict[str, str]:
    """Each name's type, where the record lists its entities beside its triples."""
    listed = next((value for key, value in record.items() if column_key(key) in ENTITIES), None)
    types: dict[str, str] = {}
    for item in map(list, listed.items()) if isinstance(listed, dict) else _as_list(listed):
        if isinstance(item, dict):
            fields = {column_key(key): value for key, value in item.items()}
            item = [next(filter(None, map(fields.get, keys)), None) for keys in ENTITY_KEYS]
        if len(_as_list(item)) == 2 and all(isinstance(each, str) for each in item):
            types.setdefault(item[0].strip().casefold(), item[1])
    return types


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _label_position(source: InputFile, documents: list[tuple[Draft, list[Any]]]) -> int:
    """Where lists of three have their label: in the middle, unless they clearly show otherwise."""
    votes = Counter(
        _likeliest_label(list(map(cell_text, item)), draft.text)
        for draft, triples in documents
        for item in triples
        if isinstance(item, list) and _is_triple(item)
    )
    best, second, _ = sorted((1, 2, 0), key=lambda position: -votes[position])
    if best != 1 and votes[best] <= 2 * votes[second]:
        raise ValueError(
            f"{source.name}: the order of its triples could be {ORDERS[best]}, or else "
            f"{ORDERS[second]}. Write each as an object with the keys head, label and tail."
        )
    return best


def _likeliest_label(triple: list[str], text: str) -> int | None:
    """The only one that is not in the text, or else not capitalised there, or else between."""
    patterns = (re.escape(name.replace("_", " ")) for name in triple)
    found = [re.search(pattern, text.replace("_", " "), re.IGNORECASE) for pattern in patterns]
    matches = list(filter(None, found))
    if len(matches) < 3:
        return found.index(None) if len(matches) == 2 else None
    plain = [match[0].islower() for match in matches]
    if sum(plain) == 1:
        return plain.index(True)
    return sorted(range(3), key=lambda position: matches[position].start())[1]
