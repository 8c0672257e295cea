"""A document as it was listed, which a worker turns into a record."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from .converters import convert
from .file import check_text
from .json_values import DECODER
from .keys import digest
from .sheets import column_key

Json = dict[str, Any]


class RawDocument(NamedTuple):
    """One document, not yet parsed or converted. `place` is its id unless it has its own.

    `data` is plain text, a JSON object's text, a DocBin's bytes, a converter's `Part`, or why
    the document could not be read.
    """

    place: str
    kind: Literal["text", "json", "docbin", "file", "unreadable"]
    data: Any

    @property
    def size(self) -> int:
        return len(self.data.data if self.kind == "file" else self.data)

    @property
    def key(self) -> str:
        """The same for the same content, wherever it stands. `distill`'s labels store it."""
        if self.kind == "docbin":
            return digest(self.data)
        if self.kind == "file":
            part = self.data
            return digest(f"file {part.suffix} {part.meta} {part.problem} {digest(part.data)}")
        return digest(f"{self.kind} {self.place if self.kind == 'unreadable' else self.data}")

    @property
    def own_id(self) -> str | int | None:
        """That of a JSON object or a row, even if it has no text."""
        with suppress(ValueError):
            if self.kind == "json":
                return _as_record(parse_object(self.data)).get("id")
        return None

    def converted(self) -> "RawDocument":
        """The same document, in a form that is quick to read again."""
        if self.kind != "file":
            return self
        return RawDocument(self.place, "json", json.dumps(self.record()))

    def record(self) -> Json:
        """The text, id, metadata and given mentions, but no answers. A ValueError says why not.

        A PDF or the like is converted at each call, so leave this to the workers.
        """
        if self.kind == "unreadable":
            raise ValueError(self.data)
        if self.kind == "docbin":
            return _as_record(_from_docbin(self.data))
        if self.kind == "file":
            return convert(self.data)
        check_text(self.data)
        if self.kind == "text":
            return {"text": self.data}
        record = _as_record(found := parse_object(self.data))
        if "text" not in record:
            raise ValueError(
                f"text is missing from the keys {', '.join(found)[:300]!r}. Add it, or name its "
                f"key with --text-column."
            )
        return record


def parse_object(text: str) -> Json:
    remedy = 'Give one object a line, such as {"text": "..."}.'
    try:
        found = DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"Not JSON: {error.msg}, column {error.colno}. {remedy}") from error
    except RecursionError as error:
        raise ValueError("The JSON is nested too deeply. Flatten it.") from error
    if not isinstance(found, dict):
        raise ValueError(f"{text[:40]!r} is not a JSON object. {remedy}")
    return found


def find_column(name: str, header: Iterable[str]) -> str | None:
    """The column of exactly this name, or else of this name in any letter case and spacing."""
    header = list(header)
    alike = (column for column in header if column_key(column) == (column_key(name) or name))
    return name if name in header else next(alike, None)


def _from_docbin(data: bytes) -> Json:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    from ..annotations import to_record

    (doc,) = DocBin(store_user_data=True).from_bytes(data).get_docs(Vocab())
    return to_record(doc, tokens=True)


def _list_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(map(fits, value))


def _objects_with(*keys: str) -> Callable[[Any], bool]:
    return _list_of(lambda each: isinstance(each, dict) and not each.keys().isdisjoint(keys))


def _offsets(value: Any) -> bool:
    pairs = _list_of(lambda each: isinstance(each, list) and list(map(type, each)) == [int, int])
    return bool(value) and pairs(value)


# Other programs use these names too. A value of another shape than ours is their metadata.
_GIVEN: dict[str, Callable[[Any], bool]] = {
    "id": lambda value: type(value) in (str, int),
    "meta": lambda value: isinstance(value, dict),
    "spans": _objects_with("start", "end"),
    "clusters": _objects_with("mentions"),
    "tokens": _offsets,
    "sentences": _offsets,
}
_ANSWERS: dict[str, Callable[[Any], bool]] = {
    "relations": _objects_with("args"),
    "events": _objects_with("trigger"),
    "judged": _objects_with("args"),
    "judged_regions": _offsets,
    "judged_passages": _objects_with("start"),
    "partial_mentions": lambda value: isinstance(value, bool),
    "symmetric": _list_of(lambda each: isinstance(each, str)),
}


def _as_record(found: Json) -> Json:
    from ..annotations.schema import Record

    renamed = {name for name in ("text", "id") if name not in found}
    found = {key.lower() if key.lower() in renamed else key: found[key] for key in found}
    if isinstance(found.get("id"), float) and found["id"].is_integer():
        found["id"] = int(found["id"])
    is_ours = type(found.get("version")) is int and any(
        _GIVEN[key](found.get(key)) for key in ("spans", "clusters")
    )
    record: Json = {}
    meta: Json = {}
    for key, value in found.items():
        fits = _GIVEN.get(key) or _ANSWERS.get(key)
        if fits is None:
            is_known = key == "text" or (is_ours and key in Record.model_fields)
            (record if is_known else meta)[key] = value
        elif value is not None and not fits(value):
            meta[key] = value
        elif value is not None and key in _GIVEN:
            record[key] = value
    return record | {"meta": meta | record.get("meta", {})}
