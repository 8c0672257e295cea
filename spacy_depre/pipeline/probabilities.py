"""An extractor's probabilities: what it would say of each candidate, however unlikely."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations import Event, Relation, get_events, get_relations
from ..annotations.judged import joined_labels
from ..annotations.records import event_records, judged_record, relation_records
from ..annotations.storage import offsets

# By default, what is less likely than this is left out.
FLOOR = 0.02


class Candidate(NamedTuple):
    """A relation's arguments in order, or else one trigger or mention. No `labels` means all."""

    spans: tuple[Span, ...]
    labels: Collection[str] | None = None


Candidates = Sequence[Sequence[Candidate]]


def calibrated_score(score: float, midpoint: float) -> float:
    """The score on a scale where `midpoint` is 0.5."""
    return float(np.interp(score, (0, midpoint, 1), (0, 0.5, 1)))


@dataclass
class Probabilities:
    """One component's answer for one Doc.

    relations: each label of each candidate, and a symmetric one once.
    events: one for each trigger and label, with all its arguments.
    mentions: a finder's, rivals included.
    judged: what was ruled on, in that order and for those labels. None is all that the Doc has.
    midpoints: where scores are not calibrated, the score of each label that is as likely as not.
    """

    relations: list[Relation] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    mentions: list[tuple[Span, float]] | None = None
    judged: list[Candidate] | None = None
    midpoints: Mapping[str, float] = field(default_factory=dict)

    def calibrated(self) -> "Probabilities":
        """With each label's midpoint moved to 0.5."""

        def moved(relation: Relation) -> Relation:
            middle = self.midpoints.get(relation.label, 0.5)
            return replace(relation, score=calibrated_score(relation.score, middle))

        relations = list(map(moved, self.relations)) if self.midpoints else self.relations
        return replace(self, relations=relations, midpoints={})

    @classmethod
    def join(cls, parts: Iterable["Probabilities"]) -> "Probabilities":
        """Several components' answers for one Doc, with the likeliest of equal relations.

        `judged` is about relations here, so a finder has no say in it.
        """
        parts = [part.calibrated() for part in parts]
        relations = (relation for part in parts for relation in part.relations)
        likeliest = {
            (each.label, *map(offsets, each.args)): each
            for each in sorted(relations, key=lambda each: each.score)
        }
        finders = [part.mentions for part in parts if part.mentions is not None]
        lists = [part.judged for part in parts if part.mentions is None]
        judged = [each for own in lists for each in own or ()]
        return cls(
            list(likeliest.values()),
            [event for part in parts for event in part.events],
            finders[-1] if finders else None,
            judged if lists and None not in lists else None,
        )

    def to_record(self) -> dict[str, Any]:
        """The keys `relations`, `events` and `judged` of a record, and a finder's `mentions`."""
        relations = (
            replace(each, score=round(each.score, 4), evidence=(), attrs={}, source=None)
            for each in self.relations
        )
        mentions = [(*offsets(span), span.label_, round(p, 4)) for span, p in self.mentions or ()]
        return {
            "relations": relation_records(relations),
            "events": event_records(self.events),
            "judged": None if self.judged is None else _judged_records(self.judged),
            "mentions": None if self.mentions is None else mentions,
        }


@runtime_checkable
class GivesProbabilities(Protocol):
    """Scores all its candidates, or those named for each Doc, and keeps what reaches `floor`.

    It writes nothing, ignores its thresholds, and does not weigh a finder's doubts.
    """

    def probabilities(
        self, docs: Iterable[Doc], candidates: Candidates | None = None, *, floor: float = FLOOR
    ) -> list[Probabilities]: ...


def pipeline_probabilities(
    nlp: Language, docs: Sequence[Doc], *, floor: float = FLOOR
) -> list[Probabilities]:
    """The answers of all the components, for Docs that the pipeline has processed.

    Of a component that gives no probabilities, nothing is known but what it wrote.
    """
    asked: dict[str, Any] = {
        name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, GivesProbabilities)
    }
    answers = {name: pipe.probabilities(docs, floor=floor) for name, pipe in asked.items()}
    for name in asked:
        if "doc._.events" in nlp.get_pipe_meta(name).assigns:
            # An event component has ruled on no relation.
            answers[name] = [replace(each, judged=[]) for each in answers[name]]
    judges = any("doc._.relations" in nlp.get_pipe_meta(name).assigns for name in asked)
    joined = []
    for number, doc in enumerate(docs):
        written = Probabilities(
            [each for each in get_relations(doc) if each.source not in asked],
            [each for each in get_events(doc) if each.source not in asked],
            judged=[] if judges else None,
        )
        joined.append(Probabilities.join([*(own[number] for own in answers.values()), written]))
    return joined


def check_candidates(
    name: str,
    docs: Sequence[Doc],
    candidates: Candidates,
    labels: Collection[str],
    *,
    spans: int | None = None,
) -> None:
    """Raise a ValueError unless the component `name` can be asked about `candidates`.

    `spans` is how many it takes in each, where that is fixed.
    """
    if len(candidates) != len(docs):
        raise ValueError(
            f"{name} was given {len(docs)} Docs and {len(candidates)} lists of candidates. Give "
            f"one list for each Doc."
        )
    for doc, own in zip(docs, candidates, strict=True):
        for given, asked in own:
            fits = len(given) == spans if spans else len(given) > 1
            if not fits or not all(len(span) and span.doc is doc for span in given):
                raise ValueError(
                    f"{name} was given the candidate {given}. Give a tuple with "
                    f"{spans or 'two or more'} of the Doc's Spans, none of them empty."
                )
            if unknown := sorted(set(asked or ()) - set(labels)):
                raise ValueError(
                    f"{name} was asked about {unknown}, but its labels are {list(labels)}. Name "
                    f"some of those in a list."
                )


def named_labels(
    candidates: Iterable[Candidate], labels: Collection[str]
) -> set[tuple[int, int, str]]:
    """The start, the end and each label that is asked of candidates that are one span each."""
    return {
        (span.start, span.end, label)
        for [span], asked in candidates
        for label in (labels if asked is None else asked)
    }


def _judged_records(judged: Iterable[Candidate]) -> list[dict[str, Any]]:
    labels: dict[tuple[Span, ...], frozenset[str] | None] = {}
    for spans, own in judged:
        known = labels.get(spans, frozenset())
        labels[spans] = joined_labels([known, None if own is None else frozenset(own)])
    return [judged_record(spans, True, own) for spans, own in labels.items() if own != frozenset()]
