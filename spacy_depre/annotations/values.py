"""The immutable values in `doc._.relations` and `doc._.events`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any

from spacy.tokens import Span

Scalar = str | int | float | bool | None

MAX_EVENT_DEPTH = 100


@dataclass(frozen=True, slots=True)
class Evidence:
    """A stretch of text that weighed in a decision, and how much."""

    span: Span
    weight: float


@dataclass(frozen=True, init=False, repr=False)
class Relation:
    """A labelled link from the first of `args` (the head) to the last (the tail).

    Where the arguments are entities, `mentions` has all the Spans of each. `source` names the
    component that found the relation, and is None for gold data. `details` are named Spans, such
    as a price, that do not change which fact it is. `detail_scores` has how likely each is, if the
    relation holds.
    """

    label: str
    args: tuple[Span, ...]
    score: float
    roles: tuple[str, ...]
    mentions: tuple[tuple[Span, ...], ...]
    evidence: tuple[Evidence, ...]
    attrs: Mapping[str, Scalar] = field(hash=False)
    source: str | None
    details: Mapping[str, Span] = field(hash=False)
    detail_scores: Mapping[str, float] = field(hash=False)

    def __init__(
        self,
        label: str,
        args: Iterable[Span],
        score: float = 1.0,
        *,
        roles: Iterable[str] = (),
        mentions: Iterable[Iterable[Span]] = (),
        evidence: Iterable[Evidence] = (),
        attrs: Mapping[str, Scalar] | None = None,
        source: str | None = None,
        details: Mapping[str, Span] | None = None,
        detail_scores: Mapping[str, float] | None = None,
    ) -> None:
        spans = {_name(name, "A detail's name"): _span(s) for name, s in (details or {}).items()}
        scores = {name: _probability((detail_scores or {}).get(name, 1.0)) for name in spans}
        vars(self).update(
            label=_name(label, "A relation's label"),
            args=tuple(map(_span, args)),
            score=_probability(score),
            roles=tuple(_name(role, "A role") for role in roles),
            mentions=tuple(tuple(map(_span, spans)) for spans in mentions),
            evidence=tuple(evidence),
            attrs=_attrs(attrs),
            source=source,
            details=MappingProxyType(spans),
            detail_scores=MappingProxyType(scores),
        )
        if len(self.args) < 2:
            raise ValueError(f"Relation {label!r} needs two or more arguments, not {self.args}.")
        for name, items in (("roles", self.roles), ("mentions", self.mentions)):
            if items and len(items) != len(self.args):
                raise ValueError(
                    f"Relation {label!r} has {len(self.args)} arguments but {len(items)} {name}. "
                    f"Give one for each argument, or none."
                )

    @property
    def head(self) -> Span:
        return self.args[0]

    @property
    def tail(self) -> Span:
        return self.args[-1]

    @property
    def spans(self) -> list[Span]:
        """Its arguments, their mentions, its details and its evidence."""
        mentions = (span for spans in self.mentions for span in spans)
        return [*self.args, *mentions, *self.details.values(), *(e.span for e in self.evidence)]

    def map_spans(self, move: Callable[[Span], Span | None]) -> "Relation | None":
        """The relation on other Spans, without those that `move` loses. None if an argument is."""
        args = [own for span in self.args if (own := move(span))]
        if len(args) < len(self.args):
            return None
        return replace(
            self,
            args=tuple(args),
            mentions=tuple(tuple(filter(None, map(move, spans))) for spans in self.mentions),
            evidence=tuple(Evidence(own, e.weight) for e in self.evidence if (own := move(e.span))),
            details={name: own for name, span in self.details.items() if (own := move(span))},
        )

    def __repr__(self) -> str:
        details = f", details={dict(self.details)}" if self.details else ""
        return f"Relation({self.label!r}, {self.args}, score={self.score:.2f}{details})"


@dataclass(frozen=True, init=False, repr=False)
class Argument:
    """A span's role in an event. If another `event` fills the role, `span` is its trigger."""

    role: str
    span: Span
    score: float
    event: "Event | None" = field(hash=False)

    def __init__(
        self, role: str, span: Span, score: float = 1.0, *, event: "Event | None" = None
    ) -> None:
        vars(self).update(
            role=_name(role, "A role"), span=_span(span), score=_probability(score), event=event
        )
        if event and (event.trigger.start, event.trigger.end) != (span.start, span.end):
            raise ValueError(
                f"Argument {role!r} has the span {span.text!r}, but its event has the trigger "
                f"{event.trigger.text!r}. Pass `event.trigger` as the span."
            )

    def __repr__(self) -> str:
        nested = f", event={self.event.label!r}" if self.event else ""
        return f"Argument({self.role!r}, {self.span}, score={self.score:.2f}{nested})"


@dataclass(frozen=True, init=False, repr=False)
class Event:
    """Something that happened: the words that say so, and who or what took part.

    `source` names the component that found the event, and is None for gold data.
    """

    label: str
    trigger: Span
    arguments: tuple[Argument, ...]
    score: float
    attrs: Mapping[str, Scalar] = field(hash=False)
    source: str | None
    evidence: tuple[Evidence, ...]

    def __init__(
        self,
        label: str,
        trigger: Span,
        arguments: Iterable[Argument] = (),
        score: float = 1.0,
        *,
        attrs: Mapping[str, Scalar] | None = None,
        source: str | None = None,
        evidence: Iterable[Evidence] = (),
    ) -> None:
        arguments = tuple(arguments)
        for argument in arguments:
            if not isinstance(argument, Argument):
                raise TypeError(f"Event {label!r} got {argument!r}. Pass Argument(role, span).")
        depth = 1 + max((vars(a.event)["_depth"] for a in arguments if a.event), default=0)
        vars(self).update(
            label=_name(label, "An event's label"),
            trigger=_span(trigger),
            arguments=arguments,
            score=_probability(score),
            attrs=_attrs(attrs),
            source=source,
            evidence=tuple(evidence),
            _depth=depth,
        )
        if depth > MAX_EVENT_DEPTH:
            raise ValueError(
                f"Event {label!r} nests more than {MAX_EVENT_DEPTH} events deep. Split the chain."
            )

    def __repr__(self) -> str:
        return f"Event({self.label!r}, {self.trigger}, {self.arguments}, score={self.score:.2f})"


def _name(value: Any, what: str) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError(f"{what} must be a string that is not empty, not {value!r}.")
    return str(value)


def _span(value: Any) -> Span:
    if not isinstance(value, Span):
        raise TypeError(
            f"Expected a Span, not the {type(value).__name__} {value!r}. Use `doc[start:end]`, "
            f"or `doc.char_span(start, end, alignment_mode='expand')`."
        )
    if not len(value):
        raise ValueError(f"The Span at token {value.start} is empty. Give it a token or more.")
    return value


def _probability(value: float) -> float:
    if not 0 <= value <= 1:
        raise ValueError(f"A score must be a probability from 0 to 1, not {value!r}.")
    return float(value)


def _attrs(attrs: Mapping[str, Scalar] | None) -> Mapping[str, Scalar]:
    for name, value in (attrs or {}).items():
        if not isinstance(name, str) or not isinstance(value, Scalar):
            raise TypeError(
                f"attrs has {name!r}: {value!r}. Map strings to strings, numbers, booleans or None."
            )
    return MappingProxyType(dict(attrs or {}))
