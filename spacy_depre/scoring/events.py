"""Scoring events. Each measure compares sets, so repeats count once."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import Argument, Event, get_events, get_judged
from ..annotations.storage import offsets
from .matching import unmarked_anaphors
from .tally import Outcome, Tally, by_label

MEASURES = ("trigger_found", "trigger", "argument_found", "argument", "whole", "attr")


def trigger_key(event: Event) -> Hashable:
    """A predicted trigger is right if a gold one has the same key."""
    return offsets(event.trigger), event.label


def argument_key(event: Event, argument: Argument) -> Hashable:
    return trigger_key(event), argument.role, offsets(argument.span)


def compare_events(reference: Doc, predicted: Sequence[Event]) -> dict[str, list[Outcome]]:
    """The outcomes of each measure. An item is an event, or an event with one of its arguments."""
    shapes: dict[Hashable, int] = {}
    gold_items = list(_items(get_events(reference), shapes))
    predicted_items = list(_items(_judged_events(reference, predicted), shapes))
    outcomes = {}
    for measure in MEASURES:
        gold = {key: (label, item) for m, key, label, item in gold_items if m == measure}
        guessed = {key: (label, item) for m, key, label, item in predicted_items if m == measure}
        scores = {key: _score(item) for key, (_, item) in guessed.items()}
        outcomes[measure] = [
            Outcome(label, own is gold, key in other, item, scores.get(key, 0.0))
            for own, other in ((gold, guessed), (guessed, gold))
            for key, (label, item) in own.items()
        ]
    return outcomes


def summarize_events(outcomes: dict[str, list[Outcome]], prefix: str) -> dict[str, Any]:
    scores: dict[str, Any] = {}
    for measure in MEASURES:
        if outcomes[measure] or measure != "attr":
            scores |= Tally.of(outcomes[measure]).scores(f"{prefix}_{measure}_")
    scores[f"{prefix}_trigger_per_type"] = by_label(outcomes["trigger"])
    scores[f"{prefix}_argument_per_type"] = by_label(outcomes["argument"])
    return scores


def score_events(
    examples: Iterable[Example], *, prefix: str = "event", source: str | None = None, **_: Any
) -> dict[str, Any]:
    """Score the events that the component `source` predicted, or all if it is None."""
    outcomes: dict[str, list[Outcome]] = {measure: [] for measure in MEASURES}
    for example in examples:
        own = [event for event in get_events(example.predicted) if source in (None, event.source)]
        for measure, found in compare_events(example.reference, own).items():
            outcomes[measure] += found
    return summarize_events(outcomes, prefix)


def _judged_events(reference: Doc, predicted: Sequence[Event]) -> Sequence[Event]:
    """Without the events and the arguments that the reference can call neither right nor wrong."""
    gold, judged = get_events(reference), get_judged(reference)
    if judged:
        right = set(map(trigger_key, gold))
        predicted = [
            event
            for event in predicted
            for labels in [judged.trigger_labels(offsets(event.trigger))]
            if labels is None or event.label in labels or trigger_key(event) in right
        ]
    unmarked = unmarked_anaphors(reference, predicted[0].trigger.doc) if predicted else set()
    unmarked -= {offsets(argument.span) for event in gold for argument in event.arguments}

    def without_unmarked(event: Event) -> Event:
        kept = tuple(each for each in event.arguments if offsets(each.span) not in unmarked)
        return event if len(kept) == len(event.arguments) else replace(event, arguments=kept)

    return list(map(without_unmarked, predicted))


def _score(item: Event | tuple[Event, Argument]) -> float:
    return item.score if isinstance(item, Event) else item[1].score


def whole_keys(events: Sequence[Event], shapes: dict[Hashable, int]) -> list[int]:
    """For each event, a number that equal events share, nested ones and all.

    `shapes` keeps the numbers given so far. Pass the same one for gold and predicted events.
    """
    known: dict[int, int] = {}

    def shape(event: Event) -> int:
        if id(event) not in known:
            arguments = frozenset(
                (a.role, offsets(a.span), a.event and shape(a.event)) for a in event.arguments
            )
            known[id(event)] = shapes.setdefault((trigger_key(event), arguments), len(shapes))
        return known[id(event)]

    return [shape(event) for event in events]


def _items(
    events: Sequence[Event], shapes: dict[Hashable, int]
) -> Iterator[tuple[str, Hashable, str, Any]]:
    """Each measure's name, with a key to compare, a label to tally under, and the item."""
    for event, whole in zip(events, whole_keys(events, shapes), strict=True):
        typed = trigger_key(event)
        yield "trigger_found", offsets(event.trigger), event.label, event
        yield "trigger", typed, event.label, event
        yield "whole", whole, event.label, event
        for name, value in event.attrs.items():
            yield "attr", (typed, name, value), name, event
        for argument in event.arguments:
            place = offsets(argument.span)
            yield "argument_found", (typed, place), argument.role, (event, argument)
            yield "argument", argument_key(event, argument), argument.role, (event, argument)
