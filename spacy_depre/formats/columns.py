"""Telling which of a table's columns, or a record's keys, hold a pair."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from ..annotations.storage import Anchor
from ..inputs.sheets import cell_text, column_key
from .placing import NamedArgument, NamedPair
from .report import ConversionReport
from .verdicts import Row, apply_verdicts, is_yes_and_no

# Each list is in order of preference, and its names are as `column_key` gives them.
TEXTS = (
    *("text", "sentence", "senttext", "sent"),
    *("context", "passage", "content", "input", "document"),
)
LABELS = (
    *("relation", "relationtype", "relationlabel", "relationship", "relationname", "predicate"),
    *("rel", "label", "type", "class", "r"),
)
ENDS = (
    *(("head", "tail"), ("subject", "object"), ("subj", "obj"), ("sub", "obj"), ("h", "t")),
    *((f"{word}1", f"{word}2") for word in ("entity", "ent", "e", "em", "arg", "argument", "term")),
    *(("entitya", "entityb"), ("source", "target"), ("from", "to"), ("head", "child")),
)
# What follows the name of an end, as in `head_type`.
PARTS = {
    "name": ("", "text", "name", "entity", "mention", "word", "value"),
    "start": ("start", "offset", "startchar", "startoffset", "begin", "pos", "span", "charspan"),
    "end": ("end", "endchar", "endoffset"),
    "type": ("type", "entitytype", "label", "typevalue"),
    "id": ("id", "kbid"),
}
IDS = ("docid", "documentid", "doc", "sentenceid", "textid", "id")
# What the readers take from a row themselves.
OTHERS = (*IDS, "sentencestart", "token", "tokens")

TAG = re.compile(r"[<\[](/?e[12])[>\]]", re.IGNORECASE)


@lru_cache(maxsize=256)
def find_columns(names: tuple[str, ...]) -> dict[str, str]:
    """For `text`, `label`, `head.name`, `tail.start` and the like, the name that holds it."""
    keys = {column_key(name): name for name in reversed(names)}

    def first(choices: Sequence[str]) -> str | None:
        return next((keys[choice] for choice in choices if choice in keys), None)

    columns = {"text": first(TEXTS), "label": first(LABELS)}
    for prefixes in ENDS:
        found = {
            f"{end}.{part}": first([prefix + suffix for suffix in suffixes])
            for end, prefix in zip(("head", "tail"), prefixes, strict=True)
            for part, suffixes in PARTS.items()
        }
        if all(found[f"{end}.name"] or found[f"{end}.start"] for end in ("head", "tail")):
            columns |= found
            break
    return {role: name for role, name in columns.items() if name is not None}


def has_ends(columns: Mapping[str, str]) -> bool:
    return "head.name" in columns or "head.start" in columns


def flatten(record: Mapping[str, Any]) -> dict[str, Any]:
    """A JSON record as a table's row: {"h": {"name": "A"}} becomes {"h name": "A"}."""
    row: dict[str, Any] = {}
    for key, value in record.items():
        inner = value.items() if isinstance(value, dict) else [("", value)]
        row |= {f"{key} {name}".strip(): each for name, each in inner}
    return row


def _pair_of(place: str, row: Row) -> NamedPair:
    columns = find_columns(tuple(row))

    def value(role: str) -> Any:
        return row[columns[role]] if role in columns else None

    def argument(end: str) -> NamedArgument:
        name, kind, kb_id = (cell_text(value(f"{end}.{part}")) for part in ("name", "type", "id"))
        start, stop = value(f"{end}.start"), value(f"{end}.end")
        if isinstance(start, list):
            start, stop, *_ = *start, None, None
        return NamedArgument(name, _offset(start), _offset(stop), kind, kb_id)

    return NamedPair(place, argument("head"), argument("tail"), cell_text(value("label")))


def pairs_of(rows: Sequence[tuple[str, Row]], report: ConversionReport) -> list[NamedPair]:
    """The pair of each row, after its place, with its verdict. Other columns are reported."""
    pairs = [_pair_of(place, row) for place, row in rows]
    places = {name: place for place, row in reversed(rows) for name in row if name}
    used = {name for _, row in rows for name in find_columns(tuple(row)).values()}
    label = next(filter(None, (find_columns(tuple(row)).get("label") for _, row in rows)), None)
    verdict = apply_verdicts([row for _, row in rows], pairs, label, report)
    keys = set(map(column_key, places))
    for pair in pairs:
        pair.proposed = "sentencestart" in keys or bool(verdict and "score" in keys)
    for name, place in places.items():
        if name not in used and name != verdict and column_key(name) not in OTHERS:
            report.skip("column that is not read", place, name)
            if is_yes_and_no([row.get(name) for _, row in rows]):
                kind = "column of yes and no that is not read: name it `correct` if it has verdicts"
                report.warn(kind, place, name)
    return pairs


def _offset(value: Any) -> int | None:
    """None for an empty cell. What is no number becomes -1, at which no name is."""
    if not cell_text(value):
        return None
    try:
        number = float(value)
    except (ValueError, TypeError, OverflowError):
        return -1
    return int(number) if math.isfinite(number) else -1


def untag(tagged: str) -> tuple[str, Anchor, Anchor]:
    """The text with single spaces, and where e1 and e2 are in it.

    Spaces beside a tag would otherwise leave a blank token at each mention's edge.
    """
    pieces = TAG.split(tagged)
    tags = [tag.lower() for tag in pieces[1::2]]
    if sorted(tags) != ["/e1", "/e2", "e1", "e2"]:
        found = " ".join(f"<{tag}>" for tag in tags) or "missing"
        raise ValueError(f"the tags are {found}. Give <e1> </e1> <e2> </e2> once each.")

    def tidy(count: int) -> str:
        return re.sub(r"\s+", " ", "".join(pieces[: 2 * count : 2])).lstrip()

    text = tidy(5).rstrip()
    at = {tag: len(tidy(i).rstrip()) for i, tag in enumerate(tags, 1)}
    for tag in ("e1", "e2"):
        at[tag] += text.startswith(" ", at[tag])
    return text, (at["e1"], at["/e1"]), (at["e2"], at["/e2"])
