"""The ids by which findings are known from run to run."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from ..annotations.schema import EventRecord, Record, RelationRecord
from ..inputs.keys import digest


def finding_id(text: str, kind: str, label: str, places: Sequence[tuple[Any, ...]]) -> str:
    """From the `digest` of the text, the label and the offsets, and not from scores or types.

    Users' verdicts are kept under it, so it must stay the same from release to release.
    """
    return digest(f"{text} {kind} {label} {places}")


def relation_id(text: str, relation: RelationRecord, symmetric: Sequence[str]) -> str:
    places = [(span.start, span.end) for span in relation.args]
    places = sorted(places) if relation.label in symmetric else places
    return finding_id(text, "relation", relation.label, places)


def event_id(text: str, event: EventRecord, nested: Sequence[str]) -> str:
    """`nested` has, for each argument, the id of the event that fills it, or the empty string."""
    pairs = zip(event.arguments, nested, strict=True)
    fillers = sorted((each.role, each.span.start, each.span.end, id_) for each, id_ in pairs)
    trigger = event.trigger.start, event.trigger.end
    return finding_id(text, "event", event.label, [trigger, *fillers])


def event_ids(text: str, events: Sequence[EventRecord]) -> list[str]:
    @cache
    def id_at(at: int) -> str:
        nested = ["" if a.event is None else id_at(a.event) for a in events[at].arguments]
        return event_id(text, events[at], nested)

    return list(map(id_at, range(len(events))))


def findings_by_id(text: str, record: Record) -> dict[str, RelationRecord | EventRecord]:
    relations = {relation_id(text, each, record.symmetric): each for each in record.relations}
    return {**relations, **dict(zip(event_ids(text, record.events), record.events, strict=True))}
