"""What the event component learns about labels, roles and attributes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..annotations import Event, get_events
from ..annotations.soft import CONFIDENT, is_soft
from ..annotations.storage import offsets
from ..ml.doc_arrays import extend
from ..ml.events import EVENT, MENTION, SPAN, RoleTable
from .instances import GoldDoc

KINDS = {MENTION: "mention", EVENT: "event", SPAN: "span"}
# The model proposes spans of its own when this share of arguments are neither mention nor event.
SPAN_SHARE = 0.02
MAX_SPAN_LENGTH = 40
# A label may go without arguments if this share of its events did.
BARE_SHARE = 0.03


@dataclass(frozen=True)
class EventInventory:
    """fillers: for each label and role, the kinds of node that fill it.

    role_types: the mention types that fill each role. attrs: pairs of a name and a value.
    splits: for each label, the roles whose several fillers on one trigger mean several events.
    with_arguments: the labels that nearly always had some.
    span_length: of proposed spans, or 0 for none.
    multi_label, multi_role: some trigger had several labels; some argument had several roles.
    anaphors: the data had those among its mentions.
    """

    labels: list[str] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    attrs: list[list[Any]] = field(default_factory=list)
    fillers: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    role_types: dict[str, list[str]] = field(default_factory=dict)
    splits: dict[str, list[str]] = field(default_factory=dict)
    with_arguments: list[str] = field(default_factory=list)
    span_length: int = 0
    multi_label: bool = False
    multi_role: bool = False
    anaphors: bool = False

    def role_table(self, type_ids: Mapping[str, int]) -> RoleTable:
        """A label that was added without data may take any role."""
        roles = max(len(self.roles), 1)
        by_label = np.zeros((len(self.labels), len(KINDS), roles), dtype=bool)
        by_type = np.zeros((len(type_ids) + 1, roles), dtype=bool)
        for r, role in enumerate(self.roles):
            by_type[[type_ids[name] for name in self.role_types.get(role, ())], r] = True
            for index, label in enumerate(self.labels):
                seen = (
                    self.fillers[label].get(role, ()) if label in self.fillers else KINDS.values()
                )
                by_label[index, :, r] = [KINDS[kind] in seen for kind in range(len(KINDS))]
        return RoleTable(by_label, by_type)


def confident_events(reference: Doc) -> Sequence[Event]:
    """All gold events. Of a teacher's, the likely ones with their likely arguments."""
    events = get_events(reference)
    if not is_soft(reference):
        return events
    return [
        Event(e.label, e.trigger, [a for a in e.arguments if a.score >= CONFIDENT], attrs=e.attrs)
        for e in events
        if e.score >= CONFIDENT
    ]


class EventStatistics:
    """Counts what training Docs show, on top of what a `known` inventory holds."""

    def __init__(self, known: EventInventory) -> None:
        self.known = known
        self.fillers = {
            (label, role, kind)
            for label, roles in known.fillers.items()
            for role, kinds in roles.items()
            for kind in kinds
        }
        self.role_types = {(role, t) for role, types in known.role_types.items() for t in types}
        self.labels = set(known.fillers)
        self.events: Counter[str] = Counter()
        self.bare: Counter[str] = Counter()
        self.attrs = [list(pair) for pair in known.attrs]
        self.multi_label, self.multi_role = known.multi_label, known.multi_role
        self.anaphors = known.anaphors
        self.apart: Counter[tuple[str, str]] = Counter()
        self.lengths: list[int] = []
        self.arguments = self.outside = 0

    def add(self, annotated: GoldDoc) -> None:
        mentions = [*annotated.mentions, *(each.span for each in annotated.anaphors)]
        types = {offsets(span): span.label_ for span in reversed(mentions)}
        self.anaphors |= bool(annotated.anaphors)
        sentences = np.cumsum(annotated.reference.to_array("SENT_START") == 1)
        triggers = defaultdict(list)
        for event in confident_events(annotated.reference):
            triggers[offsets(event.trigger), event.label].append(event)
            self.labels.add(event.label)
            self.events[event.label] += 1
            self.bare[event.label] += not event.arguments
            self.attrs += [[*pair] for pair in event.attrs.items() if [*pair] not in self.attrs]
            for argument in event.arguments:
                place = offsets(argument.span)
                kind = EVENT if argument.event else MENTION if place in types else SPAN
                self.fillers.add((event.label, argument.role, KINDS[kind]))
                self.role_types.update([(argument.role, types[place])] if kind == MENTION else ())
                self.lengths += [len(argument.span)] if kind == SPAN else []
                self.arguments += 1
                self.outside += int(
                    sentences[argument.span.start] != sentences[event.trigger.start]
                )
        self.multi_label |= len({place for place, _ in triggers}) < len(triggers)
        for (_, label), events in triggers.items():
            self._add_trigger(label, events)

    def _add_trigger(self, label: str, events: list[Event]) -> None:
        groups = [
            {(a.role, offsets(a.span), a.event.label if a.event else "") for a in event.arguments}
            for event in events
        ]
        arguments = sorted(set().union(*groups))
        self.multi_role |= len({argument[1:] for argument in arguments}) < len(arguments)
        votes: Counter[str] = Counter()
        for one, other in combinations(arguments, 2):
            if one[0] == other[0]:
                votes[one[0]] += -1 if any(one in g and other in g for g in groups) else 1
        for role, vote in votes.items():
            self.apart[label, role] += 1 if vote > 0 else -1

    def inventory(self, added: Iterable[str], propose: bool | None) -> EventInventory:
        known = self.known
        fillers: dict[str, dict[str, list[str]]] = {label: {} for label in sorted(self.labels)}
        for label, role, kind in sorted(self.fillers):
            fillers[label].setdefault(role, []).append(kind)
        role_types = defaultdict(list)
        for role, name in sorted(self.role_types):
            role_types[role].append(name)
        splits = {
            label: [role for role in roles if self._splits(label, role)]
            for label, roles in fillers.items()
        }
        if propose is None:
            propose = len(self.lengths) > SPAN_SHARE * self.arguments
        length = int(np.ceil(np.percentile(self.lengths or [1], 99.5))) if propose else 0
        return EventInventory(
            extend(known.labels, [*added, *self.labels]),
            extend(known.roles, (role for _, role, _ in self.fillers)),
            self.attrs,
            fillers,
            dict(role_types),
            splits,
            sorted(
                {
                    label
                    for label, count in self.events.items()
                    if self.bare[label] < BARE_SHARE * count
                }
                | (set(known.with_arguments) - set(self.events))
            ),
            max(min(length, MAX_SPAN_LENGTH), known.span_length),
            self.multi_label,
            self.multi_role,
            self.anaphors,
        )

    def _splits(self, label: str, role: str) -> bool:
        """By the majority of triggers with several fillers, else by that of all other labels."""
        if (label, role) in self.apart:
            return self.apart[label, role] > 0
        if role in self.known.fillers.get(label, ()):
            return role in self.known.splits[label]
        return sum(votes for (_, other), votes in self.apart.items() if other == role) > 0
