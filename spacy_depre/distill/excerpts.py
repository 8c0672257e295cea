"""Cutting a record that is judged in a few places down to the sentences there."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

from ..inputs.raw import Json
from .labeller import TARGETS


def excerpts(record: Json) -> Iterator[Json]:
    """One record for each run of sentences that a judged pair, or its details, reach over."""
    targets, text = record[TARGETS], record["text"]
    edges = [0, *(start for start, _ in record.get("sentences", ())[1:]), len(text)]
    runs: list[list[int]] = []
    for low, high in sorted(map(_extent, (*targets["judged"], *targets["relations"]))):
        low, high = edges[bisect_right(edges, low) - 1], edges[bisect_left(edges, high)]
        if runs and low < runs[-1][1]:
            runs[-1][1] = max(high, runs[-1][1])
        else:
            runs.append([low, high])
    for low, high in runs:
        words = text[low:high]
        starts = edges[bisect_left(edges, low) : bisect_right(edges, high)]
        anaphors = [_linked(each, text, low, high) for each in record.get("anaphors", ())]
        own = {key: _inside(targets[key], low, high) for key in ("relations", "judged")}
        yield {
            **{key: record[key] for key in ("version", "symmetric") if key in record},
            "text": words,
            "sentences": [[a - low, b - low] for a, b in zip(starts, starts[1:], strict=False)],
            "spans": _inside(record["spans"], low, high),
            "anaphors": _inside(anaphors, low, high),
            "relations": _inside(record["relations"], low, high),
            "events": [],
            TARGETS: targets | own | {"words": len(words.split())},
        }


def _extent(item: Json) -> tuple[int, int]:
    """Of a span, an anaphor, a judged tuple, or a relation with its details."""
    spans = item.get("args") or [item.get("span", item)]
    spans = [*spans, *(item.get("details") or {}).values()]
    return min(span["start"] for span in spans), max(span["end"] for span in spans)


def _inside(items: list[Json], low: int, high: int) -> list[Json]:
    extents = zip(items, map(_extent, items), strict=True)
    return [_moved(item, low) for item, (start, end) in extents if low <= start and end <= high]


def _linked(anaphor: Json, text: str, low: int, high: int) -> Json:
    """An antecedent outside leaves its name, so that the anaphor stays linked."""
    before = anaphor["antecedent"]
    if before is None or (low <= before["start"] and before["end"] <= high):
        return anaphor
    return anaphor | {"antecedent": None, "name": text[before["start"] : before["end"]]}


def _moved(value: Any, origin: int) -> Any:
    if isinstance(value, list):
        return [_moved(each, origin) for each in value]
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("start"), int):
        return value | {"start": value["start"] - origin, "end": value["end"] - origin}
    return {key: _moved(each, origin) for key, each in value.items()}
