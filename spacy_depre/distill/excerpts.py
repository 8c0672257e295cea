"""Cutting a record that is judged in a few places down to the sentences there."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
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
    anaphors = _ByPlace(record.get("anaphors", []))
    found = {key: _ByPlace(record[key]) for key in ("spans", "relations")}
    wanted = {key: _ByPlace(targets[key]) for key in ("relations", "judged")}
    for low, high in runs:
        starts = edges[bisect_left(edges, low) : bisect_right(edges, high)]
        linked = [_linked(each, text, low, high) for each in anaphors.inside(low, high)]
        own = {key: _moved(items.inside(low, high), low) for key, items in wanted.items()}
        yield {
            **{key: record[key] for key in ("version", "symmetric") if key in record},
            **{key: _moved(items.inside(low, high), low) for key, items in found.items()},
            "text": text[low:high],
            "sentences": [[start - low, end - low] for start, end in pairwise(starts)],
            "anaphors": _moved(linked, low),
            "events": [],
            TARGETS: targets | own | {"words": len(text[low:high].split())},
        }


class _ByPlace:
    def __init__(self, items: list[Json]) -> None:
        self._items = sorted(items, key=_extent)
        self._extents = list(map(_extent, self._items))

    def inside(self, low: int, high: int) -> list[Json]:
        places = range(*(bisect_left(self._extents, (edge,)) for edge in (low, high)))
        return [self._items[n] for n in places if self._extents[n][1] <= high]


def _extent(item: Json) -> tuple[int, int]:
    """Of a span, an anaphor, a judged tuple, or a relation with its details."""
    spans = item.get("args") or [item.get("span", item)]
    spans = [*spans, *(item.get("details") or {}).values()]
    return min(span["start"] for span in spans), max(span["end"] for span in spans)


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
