"""From typed triggers and their arguments to events."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..annotations import Argument, Event
from ..annotations.anaphors import Anaphor
from ..annotations.storage import offsets
from .event_inventory import EventInventory

# Past this many events on one trigger, its arguments stay together in one.
MAX_EVENTS = 64


class Filler(NamedTuple):
    """An argument: a `span` of the Doc, or another `trigger`."""

    role: str
    score: float
    span: Span | None
    trigger: "Trigger | None"


@dataclass(eq=False)
class Trigger:
    start: int
    end: int
    label: str
    score: float
    attrs: dict[str, Any]
    fillers: list[Filler] = field(default_factory=list)


def decode_events(
    doc: Doc, triggers: list[Trigger], inventory: EventInventory, source: str
) -> list[Event]:
    """Split each trigger's arguments into events, by the roles that the training data split.

    An argument that points at a trigger stands for each of that trigger's events. A trigger with
    no argument is left out if its label nearly always had some.
    """
    fillers = _without_cycles(triggers)
    built: dict[Trigger, list[Event]] = {}

    def events(trigger: Trigger) -> list[Event]:
        if trigger not in built:
            by_role = defaultdict(list)
            for role, score, span, nested in fillers[trigger]:
                if nested is not None:
                    for event in events(nested):
                        by_role[role].append(Argument(role, event.trigger, score, event=event))
                elif span is not None:
                    by_role[role].append(Argument(role, span, score))
            built[trigger] = [
                Event(
                    trigger.label,
                    Span(doc, trigger.start, trigger.end),
                    sorted(arguments, key=lambda a: (a.span.start, a.span.end, a.role)),
                    trigger.score,
                    attrs=trigger.attrs,
                    source=source,
                )
                for arguments in _groups(by_role, inventory.splits.get(trigger.label, []))
                if arguments or trigger.label not in inventory.with_arguments
            ]
        return built[trigger]

    return [event for trigger in triggers for event in events(trigger)]


def fill_open_roles(
    triggers: list[Trigger], again: list[Trigger], anaphors: Iterable[Anaphor]
) -> list[Trigger]:
    """Give `triggers` the anaphors that they had when read `again`, in the roles that they lack."""
    places = {offsets(each.span) for each in anaphors}
    fillers = {(each.start, each.end, each.label): each.fillers for each in again}
    for trigger in triggers:
        filled = {filler.role for filler in trigger.fillers}
        trigger.fillers += [
            filler
            for filler in fillers.get((trigger.start, trigger.end, trigger.label), ())
            if filler.role not in filled and filler.span and offsets(filler.span) in places
        ]
    return triggers


def _groups(by_role: dict[str, list[Argument]], splits: list[str]) -> list[list[Argument]]:
    choices = [
        [[a] for a in found] if role in splits else [found] for role, found in by_role.items()
    ]
    if prod(map(len, choices)) > MAX_EVENTS:
        choices = [[found] for found in by_role.values()]
    return [[argument for part in parts for argument in part] for parts in product(*choices)]


def _without_cycles(triggers: list[Trigger]) -> dict[Trigger, list[Filler]]:
    """Take the arguments from the likeliest down, leaving out each that would close a cycle."""
    kept: dict[Trigger, list[Filler]] = {trigger: [] for trigger in triggers}

    def reaches(start: Trigger, goal: Trigger) -> bool:
        seen, stack = {start}, [start]
        while stack and goal not in seen:
            below = {filler.trigger for filler in kept[stack.pop()] if filler.trigger} - seen
            seen |= below
            stack += below
        return goal in seen

    links = [(trigger, filler) for trigger in triggers for filler in trigger.fillers]
    for trigger, filler in sorted(links, key=lambda link: -link[1].score):
        if filler.trigger is None or not reaches(filler.trigger, trigger):
            kept[trigger].append(filler)
    return kept
