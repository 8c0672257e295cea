"""The shape of a record, which is one line of the `jsonl` format."""

import re
import reprlib
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)

from .anaphors import AnaphorKind
from .values import Scalar

RECORD_VERSION = 3
# In a record of an earlier version, these keys are metadata.
SINCE_VERSION = {"clusters": 2, "anaphors": 3}

Name = Annotated[str, Field(min_length=1)]
Offset = Annotated[int, Field(ge=0)]
Probability = Annotated[float, Field(ge=0, le=1)]
Labels = Annotated[list[Name], Field(min_length=1)] | None
Shape = TypeVar("Shape", bound=BaseModel)


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class SpanRecord(Part):
    """Without a `label` or `kb_id`, an argument takes that of the mention at its offsets."""

    start: Offset
    end: Offset
    label: str | None = None
    kb_id: str | None = None
    text: str | None = None

    def completed(self, mention: "SpanRecord") -> tuple[str, str]:
        """The label and the id, with what is left out taken from `mention`."""
        label = mention.label if self.label is None else self.label
        kb_id = mention.kb_id if self.kb_id is None and label == mention.label else self.kb_id
        return label or "", kb_id or ""


class DetailRecord(SpanRecord):
    score: Probability = 1.0


class EvidenceRecord(Part):
    span: SpanRecord
    weight: float


# pydantic would deep-copy a default such as [], which doubles the time that a record takes.
class RelationRecord(Part):
    label: Name
    args: list[SpanRecord] = Field(min_length=2)
    score: Probability = 1.0
    roles: list[Name] = Field(default_factory=list)
    mentions: list[list[SpanRecord]] = Field(default_factory=list)
    evidence: list[EvidenceRecord] = Field(default_factory=list)
    attrs: dict[str, Scalar] = Field(default_factory=dict)
    source: str | None = None
    details: dict[Name, DetailRecord] = Field(default_factory=dict)


class ArgumentRecord(Part):
    role: Name
    span: SpanRecord
    score: Probability = 1.0
    event: Offset | None = None


class EventRecord(Part):
    label: Name
    trigger: SpanRecord
    arguments: list[ArgumentRecord] = Field(default_factory=list)
    evidence: list[EvidenceRecord] = Field(default_factory=list)
    score: Probability = 1.0
    attrs: dict[str, Scalar] = Field(default_factory=dict)
    source: str | None = None


class JudgedRecord(Part):
    args: list[SpanRecord] = Field(min_length=2)
    directed: bool = False
    labels: Labels = None


class PassageRecord(Part):
    start: Offset
    end: Offset
    labels: Labels = None


class AnaphorRecord(Part):
    span: SpanRecord
    kind: AnaphorKind
    antecedent: SpanRecord | None = None
    score: Probability = 1.0
    name: str = ""


class ClusterRecord(Part):
    mentions: list[SpanRecord] = Field(min_length=1)
    id: str = ""
    name: str = ""


def _known_version(version: int) -> int:
    if version > RECORD_VERSION:
        raise ValueError(f"this release reads up to {RECORD_VERSION}, so upgrade spacy_depre")
    return version


def _whole_characters(text: str) -> str:
    if half := re.search("[\ud800-\udfff]", text):
        raise ValueError(f"character {half.start()} is half of a surrogate pair, so replace it")
    return text


class Record(BaseModel):
    """Keys that are not listed here count as metadata."""

    model_config = ConfigDict(extra="allow")

    version: Annotated[int, Field(ge=1), AfterValidator(_known_version)] = RECORD_VERSION
    id: str | int | None = None
    text: Annotated[str, AfterValidator(_whole_characters)]
    meta: Annotated[dict[str, JsonValue], BeforeValidator(lambda meta: meta or {})] = {}
    spans: list[SpanRecord] | None = None
    relations: list[RelationRecord] = []
    events: list[EventRecord] = []
    judged: list[JudgedRecord] | None = None
    judged_regions: list[tuple[Offset, Offset]] | None = None
    judged_passages: list[PassageRecord] | None = None
    partial_mentions: bool | None = None
    symmetric: list[Name] = []
    sentences: list[tuple[Offset, Offset]] | None = None
    tokens: list[tuple[Offset, Offset]] | None = None
    clusters: list[ClusterRecord] | None = None
    anaphors: list[AnaphorRecord] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_earlier_versions(cls, data: Any) -> Any:
        """A record without a version has version 1."""
        if not isinstance(data, dict) or SINCE_VERSION.keys().isdisjoint(data):
            return data
        meta, version = data.get("meta") or {}, str(data.get("version", 1))
        if not isinstance(meta, dict) or not version.isdecimal():
            return data
        foreign = [
            key for key, since in SINCE_VERSION.items() if key in data and int(version) < since
        ]
        moved = {key: data[key] for key in foreign}
        return {**data, **dict.fromkeys(moved), "meta": moved | meta}


def validate(shape: type[Shape], data: Any) -> Shape:
    """Read `data` as `shape`, or raise a ValueError that names the first bad field and value."""
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
    field = "".join(steps).lstrip(".") or "The record"
    if first["type"] == "missing":
        raise ValueError(f"{field} is missing from {reprlib.repr(first['input'])}. Add it.")
    problem = {
        "model_type": "it should be a JSON object",
        "extra_forbidden": "there is no such key, so check its spelling",
    }.get(first["type"], first["msg"].removeprefix("Value error, ").replace("Input ", "it ", 1))
    raise ValueError(f"{field} is {reprlib.repr(first['input'])}: {problem}.")
