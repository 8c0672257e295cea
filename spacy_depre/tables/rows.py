"""A fact and a finding, as the tables hand them out."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Argument(NamedTuple):
    """An entity in a role, or an event in one.

    entity: a number that is the same wherever the entity is. For an event it is None.
    names: up to ten of the entity's, best first.
    fact: the id of the event's fact. Its `name` then describes it, and its `type` is its label.
    denied: whether that event is denied.
    """

    role: str
    entity: int | None
    name: str
    type: str
    id: str
    names: str
    fact: str | None
    denied: bool | None


class Member(NamedTuple):
    """A finding's trigger or argument, in its own words.

    `event` is the number of the finding that fills the role, whose label is then `entity_type`.
    """

    role: str
    text: str
    type: str
    kb_id: str
    start: int
    end: int
    score: float | None
    event: int | None
    event_is_chosen: bool | None
    entity: int | None
    entity_name: str
    entity_type: str
    entity_id: str


class Detail(NamedTuple):
    """A detail's values, likeliest first. It has a normal form only where they agree.

    An argument that is a sum or a date has a Detail for its normal form, without `texts`.
    """

    texts: Sequence[str]
    amount: float | None
    currency: str
    date: str


class Fact(NamedTuple):
    """`statuses` counts its findings for each of `STATUSES`, and `finding` is the best of them.

    `cells` has the other counts, and what that finding says. `meta` is that of its document.
    `place` is its row's number among all facts.
    """

    id: str
    kind: str
    label: str
    symmetric: bool
    trigger: str
    arguments: Sequence[Argument]
    details: Mapping[str, Detail]
    statuses: Sequence[int]
    finding: int
    cells: dict[str, Any]
    meta: Mapping[str, Any]
    place: int

    @property
    def is_pair(self) -> bool:
        return self.kind == "relation" and len(self.arguments) == 2


class Finding(NamedTuple):
    """`number` counts all findings from 1, and `document` all documents. An event's first member
    is its trigger. `fact` is the id of the fact that it supports, if it supports one."""

    number: int
    document: int
    kind: str
    label: str
    symmetric: bool
    fact: str | None
    members: Sequence[Member]
    details: Mapping[str, Detail]
    cells: dict[str, Any]
    meta: Mapping[str, Any]

    @property
    def is_pair(self) -> bool:
        return self.kind == "relation" and len(self.members) == 2
