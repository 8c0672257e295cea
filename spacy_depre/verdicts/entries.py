"""The shape of verdicts.jsonl, which has an entry on each line."""

import secrets
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import Field, RootModel

from ..annotations.schema import EventRecord, Name, Part, Probability, RelationRecord, SpanRecord

VERSION = 1

Answer = Literal["right", "wrong", "turned", "label", "name", "unsure", "missed"]
# The least score for each label. None leaves the whole label out.
Thresholds = dict[str, Probability | None]


class Entry(Part):
    version: Literal[1] = 1
    id: str = Field(default_factory=lambda: secrets.token_hex(6))
    time: str = Field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))


class Place(Part):
    """A finding, by its `id` and by the `digest` of its text. A relation has its `spans`."""

    id: str
    doc: str
    digest: str
    spans: list[SpanRecord] = []


class Verdict(Entry):
    """What was said of a fact, which holds for all its `findings`. The first is the best one.

    `relation` or `events` is a copy of that one, for when a later model misses it. The last of the
    `events` is the finding, and the others are nested in it. `spellings` has each argument's
    names, by which later findings of a wrong fact are known.

    A fact that was drawn at random has the id of its `sample`, and the digest of the `table`.
    """

    type: Literal["fact"] = "fact"
    verdict: Answer
    label: Name
    names: list[str]
    new_label: str = ""
    new_names: list[str] = []
    sentence: str = ""
    fact: str = ""
    sample: str = ""
    table: str = ""
    findings: list[Place] = Field(min_length=1)
    relation: RelationRecord | None = None
    events: list[EventRecord] = []
    spellings: list[list[str]] = []

    @property
    def is_right(self) -> bool | None:
        """Whether the fact was right as it stood."""
        return None if self.verdict == "unsure" else self.verdict in ("right", "missed")


class Merge(Entry):
    type: Literal["merge"] = "merge"
    name: Name
    alias: Name
    same: bool


class Keep(Entry):
    """The thresholds that were set to reach a precision. They replace any earlier ones.

    `expected` is the precision and its interval, by the verdicts that chose the thresholds.
    """

    type: Literal["keep"] = "keep"
    target: Probability
    thresholds: Thresholds
    expected: tuple[float, float, float] | None = None


class Sheet(Entry):
    """The rows that were drawn for a spreadsheet, each by the id of its best finding."""

    type: Literal["sheet"] = "sheet"
    sample: str
    table: str
    findings: list[str]


class Undo(Entry):
    type: Literal["undo"] = "undo"
    of: str


AnyEntry = Verdict | Merge | Keep | Sheet | Undo


class Line(RootModel[Annotated[AnyEntry, Field(discriminator="type")]]):
    pass
