"""What to draw over a text: chips for mentions and triggers, and the arcs that join them."""

from collections import defaultdict
from dataclasses import dataclass, field

from spacy.tokens import Span

from ..annotations import (
    Argument,
    Event,
    Evidence,
    Relation,
    all_mentions,
    get_events,
    get_info,
    get_relations,
)
from ..annotations.storage import Anchor, offsets
from ..facts.status import NEGATION, SPECULATION, STATUS, status_of
from ..scoring.matching import Verdict
from .compare import Comparison

MAX_ARCS = 5_000
# How deep a summary spells out nested events.
DEEPEST = 3
# What stands before a label, for each status but "stated".
STATUS_WORDS = {"former": "former ", "planned": "planned ", "possible": "maybe ", "denied": "not "}


@dataclass(eq=False)
class Annotation:
    """A relation, an event or an event's argument: what the reader can focus on and filter.

    `value` is the relation or event, and for an argument the event that has it. `nested` is the
    event that fills an argument. In focus, it outlines the text of its `members` and its `chips`.
    """

    kind: str
    value: Relation | Event
    score: float
    summary: str
    members: list[Anchor]
    verdict: Verdict | None = None
    nested: Event | None = None
    chips: list["Chip"] = field(default_factory=list)

    @property
    def evidence(self) -> list[Evidence]:
        own = () if self.kind == "role" else self.value.evidence
        return sorted(own, key=lambda each: each.span.start)

    @property
    def lights(self) -> list[tuple[Anchor, float]]:
        """Where its evidence lies, each stretch with a strength from 0 to 1."""
        most = max((abs(each.weight) for each in self.evidence), default=0) or 1
        return [(offsets(each.span), abs(each.weight) / most) for each in self.evidence]

    @property
    def evidence_text(self) -> str:
        """The words, with their weights unless those are all the same."""
        if len({each.weight for each in self.evidence}) > 1:
            return ", ".join(f"{each.span.text} ({each.weight:.2f})" for each in self.evidence)
        return ", ".join(each.span.text for each in self.evidence)

    @property
    def status(self) -> str:
        return status_of(self.value.attrs)


@dataclass(eq=False)
class Chip:
    """A mention, or with an `annotation` an event's trigger.

    Events of one label that share a trigger are numbered chips, after one that is the `heading_of`
    them all.
    """

    place: Anchor
    label: str
    caption: str
    annotation: Annotation | None = None
    heading_of: list[Event] = field(default_factory=list)


@dataclass(eq=False)
class Arc:
    head: Chip
    tail: Chip
    caption: str
    annotation: Annotation
    symmetric: bool = False


class Scene:
    """`annotations` are in reading order, with an event's arguments after it.

    `outside` counts the relations and arguments that reach out of the region. `values` are all
    the relations and events of the region's Doc.
    """

    def __init__(self, region: Span, comparison: Comparison | None = None) -> None:
        self.region, self.comparison = region, comparison
        self.gold = bool(comparison and comparison.gold)
        self.symmetric = comparison.symmetric if comparison else {*get_info(region.doc).symmetric}
        self.chips: list[Chip] = []
        self.arcs: list[Arc] = []
        self.annotations: list[Annotation] = []
        self.outside = 0
        self._mentions: dict[tuple[Anchor, str], Chip] = {}
        for mention in filter(self._inside, all_mentions(region.doc)):
            self._mention(mention)
        relations = comparison.relations if comparison else get_relations(region.doc)
        events = comparison.events if comparison else get_events(region.doc)
        self.values: list[Relation | Event] = [*relations, *events]
        for relation in relations:
            self._relation(relation)
        triggers = self._triggers([event for event in events if self._inside(event.trigger)])
        for event in events:
            self._arguments(event, triggers)
        self.annotations.sort(key=lambda annotation: _start(annotation.value))
        if len(self.arcs) > MAX_ARCS:
            raise ValueError(
                f"The document that starts {region.text[:40]!r} has {len(self.arcs):,} arcs, and "
                f"the limit is {MAX_ARCS:,}. Draw one of its sentences, or split it."
            )

    def _inside(self, span: Span) -> bool:
        return self.region.start <= span.start and span.end <= self.region.end

    def _verdict(self, subject: Relation | Event | Argument) -> Verdict | None:
        return self.comparison.verdicts[id(subject)] if self.comparison else None

    def _mention(self, span: Span) -> Chip:
        key = offsets(span), span.label_
        if key not in self._mentions:
            self.chips.append(chip := Chip(*key, _short(span.label_)))
            self._mentions[key] = chip
            self._mentions.setdefault((chip.place, ""), chip)
        return self._mentions[key]

    def _relation(self, relation: Relation) -> None:
        if not all(map(self._inside, relation.args)):
            spans = (span for spans in (relation.args, *relation.mentions) for span in spans)
            self.outside += any(map(self._inside, spans))
            return
        roles = [f"{role}: " for role in relation.roles] or [""] * len(relation.args)
        names = ", ".join(role + span.text for role, span in zip(roles, relation.args, strict=True))
        label = _qualified(relation, relation.label)
        names += "".join(f"; {name}: {span.text}" for name, span in relation.details.items())
        groups = (relation.args, relation.details.values(), *relation.mentions)
        members = sorted({offsets(span) for spans in groups for span in spans})
        summary = f"{label}({names}){_notes(relation)}"
        annotation = Annotation("relation", relation, relation.score, summary, members)
        annotation.verdict = self._verdict(relation)
        self.annotations.append(annotation)

        head, *tails = map(self._mention, relation.args)
        for i, tail in enumerate(tails, 1):
            role = relation.roles[i] if relation.roles else f"{i + 1} of {len(relation.args)}"
            caption = _short(label) + (f" · {_short(role)}" if len(tails) > 1 else "")
            self.arcs.append(Arc(head, tail, caption, annotation, relation.label in self.symmetric))

    def _triggers(self, events: list[Event]) -> dict[int, Chip]:
        """A chip for each event, by the event's `id`."""
        groups = defaultdict(list)
        for event in events:
            groups[offsets(event.trigger), event.label].append(event)
        chips = {}
        for (place, label), group in groups.items():
            if len(group) > 1:
                self.chips.append(Chip(place, label, _short(label), heading_of=group))
            for number, event in enumerate(group, 1):
                name = _qualified(event, str(number) if len(group) > 1 else _short(label))
                flags = [f"[{_short(flag)}]" for flag in _plain_attrs(event) if event.attrs[flag]]
                caption = " ".join([name, *flags[:2]])
                chips[id(event)] = Chip(place, label, caption, self._event(event))
                self.chips.append(chips[id(event)])
        return chips

    def _event(self, event: Event) -> Annotation:
        summary = _spelled_out(event) + _notes(event)
        members = [offsets(event.trigger), *(offsets(a.span) for a in event.arguments)]
        return Annotation("event", event, event.score, summary, members, self._verdict(event))

    def _arguments(self, event: Event, triggers: dict[int, Chip]) -> None:
        head = triggers.get(id(event))
        if head is None or head.annotation is None:
            self.outside += sum(self._inside(argument.span) for argument in event.arguments)
            return
        self.annotations.append(head.annotation)
        for argument in sorted(event.arguments, key=lambda argument: argument.span.start):
            if not self._inside(argument.span):
                self.outside += 1
                continue
            tail = triggers[id(argument.event)] if argument.event else self._mention(argument.span)
            nested = f"the {argument.event.label} " if argument.event else ""
            summary = (
                f"{argument.role} of {event.label} “{event.trigger.text}”: "
                f"{nested}“{argument.span.text}”"
            )
            annotation = Annotation(
                "role",
                event,
                argument.score,
                summary,
                members=[head.place, tail.place],
                verdict=self._verdict(argument),
                nested=argument.event,
                chips=[head, tail],
            )
            head.annotation.chips.append(tail)
            self.annotations.append(annotation)
            self.arcs.append(Arc(head, tail, _short(argument.role), annotation))


def _spelled_out(event: Event, depth: int = 0) -> str:
    """As in "Rise “raises”(Theme: Expression “expression”(Theme: Aa))"."""
    opening = f"{_qualified(event, event.label)} “{event.trigger.text}”"
    if depth == DEEPEST:
        return opening + "(…)" * bool(event.arguments)
    roles = (
        f"{each.role}: {_spelled_out(each.event, depth + 1) if each.event else each.span.text}"
        for each in event.arguments
    )
    return f"{opening}({', '.join(roles)})"


def _start(value: Relation | Event) -> int:
    if isinstance(value, Event):
        return value.trigger.start
    return min(span.start for span in value.args)


def _short(label: str) -> str:
    return label if len(label) <= 36 else f"{label[:35]}…"


def _qualified(value: Relation | Event, label: str) -> str:
    return STATUS_WORDS.get(status_of(value.attrs), "") + label


def _plain_attrs(value: Relation | Event) -> list[str]:
    return [name for name in value.attrs if name not in (NEGATION, SPECULATION, STATUS)]


def _notes(value: Relation | Event) -> str:
    notes = [name if given is True else f"{name}={given}" for name, given in value.attrs.items()]
    if value.source:
        notes.append(f"by {value.source}")
    return "".join(f" · {note}" for note in notes)
