"""From the probabilities of candidates to relations on a Doc."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..annotations import Evidence, Relation
from ..graph.ragged import Bools, Floats, Ints, shifted, start_indices
from .entities import Entities, EntityIndex
from .evidence import choose_evidence
from .probabilities import Candidate
from .relation_inventory import RelationInventory


class FoundDetail(NamedTuple):
    """The likeliest `span` for the detail `name` of a relation with this `label`."""

    label: str
    name: str
    span: Span
    score: float


class Support(NamedTuple):
    """Why a candidate scored high: weighed token ranges, and each argument's telling mention.

    `attrs` and `details` are those that it has if it is a relation.
    """

    evidence: list[tuple[int, int, float]]
    mentions: list[int]
    attrs: dict[str, Any] | None = None
    details: Sequence[FoundDetail] = ()


@dataclass
class Scores:
    """One Doc's candidates: `tuples` [R, k] of `entities`, padded with -1, by L labels.

    `support` is kept only for the rows that could pass the threshold.
    """

    entities: Entities
    tuples: Ints
    allowed: Bools
    probabilities: Floats
    support: dict[int, Support] = field(default_factory=dict)

    def joined(self, other: "Scores") -> "Scores":
        """With the candidates of another pass over the Doc."""
        later = {len(self.tuples) + row: support for row, support in other.support.items()}
        return Scores(
            [*self.entities, *other.entities],
            np.concatenate([self.tuples, shifted(other.tuples, len(self.entities))]),
            np.concatenate([self.allowed, other.allowed]),
            np.concatenate([self.probabilities, other.probabilities]),
            self.support | later,
        )

    def only(
        self, doc: Doc, candidates: Sequence[Candidate], labels: Sequence[str]
    ) -> tuple["Scores", list[Candidate]]:
        """With nothing allowed but the `candidates`, and those of them that were scored."""
        index, rows = EntityIndex(doc, self.entities), row_numbers(self.tuples)
        wanted, judged = np.zeros_like(self.allowed), []
        for candidate in candidates:
            tuples = index.tuples([span] for span in candidate.spans)
            if own := [rows[each] for each in tuples if each in rows]:
                asked = labels if candidate.labels is None else candidate.labels
                wanted[own] |= [label in asked for label in labels]
                judged.append(candidate)
        return replace(self, allowed=self.allowed & wanted), judged


@dataclass(frozen=True)
class RelationDecoder:
    """Keeps the labels that reach their thresholds.

    A symmetric label takes the mean of both directions, and is given once, in text order. Without
    `multi_label` a candidate keeps its best label, and a pair its best direction unless the
    training data had relations both ways.
    """

    inventory: RelationInventory
    multi_label: bool
    thresholds: Floats
    source: str
    between_entities: bool
    detail_threshold: float

    def __call__(self, scores: Sequence[Scores]) -> list[list[Relation]]:
        """Each Doc's relations. All are decided at once, which matters where Docs are short."""
        found: list[list[Relation]] = [[] for _ in scores]
        numbers = [number for number, own in enumerate(scores) if own.support]
        if not numbers:
            return found
        parts = [scores[number] for number in numbers]
        counts = np.array([len(part.tuples) for part in parts])
        origins = start_indices(np.array([len(part.entities) for part in parts]))
        tuples = np.concatenate([part.tuples for part in parts])
        tuples = shifted(tuples, np.repeat(origins, counts)[:, None])
        mirror = _mirror_rows(tuples)
        probs = self._decide(
            tuples,
            np.concatenate([part.allowed for part in parts]),
            np.concatenate([part.probabilities for part in parts]),
            mirror,
        )
        rows, labels = np.nonzero(probs >= 0)
        owners, firsts = (
            np.repeat(each, counts)[rows] for each in (numbers, start_indices(counts))
        )
        table = np.column_stack([owners, rows - firsts, mirror[rows] - firsts, labels]).tolist()
        for (owner, row, turned, label), score in zip(
            table, probs[rows, labels].tolist(), strict=True
        ):
            own = scores[owner]
            support = own.support.get(row) or _turned(own.support[turned])
            entities = [own.entities[n] for n in own.tuples[row].tolist() if n >= 0]
            found[owner].append(
                self._relation(self.inventory.labels[label], entities, score, support)
            )
        return found if self.between_entities else list(map(_distinct, found))

    def _relation(self, label: str, entities: Entities, score: float, support: Support) -> Relation:
        roles = self.inventory.roles.get(label, ())
        args = [spans[n] for spans, n in zip(entities, support.mentions, strict=True)]
        if self.between_entities:
            doc = args[0].doc
            evidence = [Evidence(Span(doc, a, b), weight) for a, b, weight in support.evidence]
        else:
            evidence = choose_evidence(args[0], args[1], support.evidence)
        details = [
            each
            for each in support.details
            if each.label == label and each.score >= self.detail_threshold
        ]
        return Relation(
            label,
            args,
            min(score, 1.0),
            roles=roles if len(roles) == len(entities) else (),
            mentions=entities if self.between_entities else (),
            evidence=evidence,
            attrs=support.attrs,
            source=self.source,
            details={each.name: each.span for each in details},
            detail_scores={each.name: each.score for each in details},
        )

    def _decide(self, tuples: Ints, allowed: Bools, own: Floats, mirror: Ints) -> Floats:
        """The probabilities of what is kept, and -1 for the rest."""
        unordered = np.array([label in self.inventory.symmetric for label in self.inventory.labels])
        kept = np.where(unordered, (own + own[mirror]) / 2, own)
        kept[(kept < self.thresholds) | ~allowed] = -1
        turned = (tuples[:, 0] > tuples[:, 1]) & (mirror != np.arange(len(kept)))
        if not self.multi_label:
            kept[np.arange(kept.shape[1]) != kept.argmax(1)[:, None]] = -1
            if not self.inventory.both_ways:
                best = kept.max(1)
                kept[(best < best[mirror]) | ((best == best[mirror]) & turned)] = -1
        kept[turned[:, None] & unordered & (kept[mirror] >= 0)] = -1
        return kept


def row_numbers(tuples: Ints) -> dict[tuple[int, ...], int]:
    """The row of each tuple, without its padding."""
    return {tuple(n for n in row if n >= 0): i for i, row in enumerate(tuples.tolist())}


def _distinct(relations: list[Relation]) -> list[Relation]:
    """A pronoun is a candidate once for each type that it could have. Keep the likeliest."""
    best: dict[tuple[Any, ...], Relation] = {}
    for relation in relations:
        key = (relation.label, *((span.start, span.end) for span in relation.args))
        if key not in best or relation.score > best[key].score:
            best[key] = relation
    return list(best.values())


def _turned(support: Support) -> Support:
    return support._replace(mentions=support.mentions[::-1])


def _mirror_rows(tuples: Ints) -> Ints:
    """The row with each pair's arguments the other way round, or else the row itself."""
    rows = np.arange(len(tuples))
    base, binary = tuples.max() + 1, (tuples[:, 2:] < 0).all(1)
    keys = np.where(binary, tuples[:, 0] * base + tuples[:, 1], -1)
    wanted = tuples[:, 1] * base + tuples[:, 0]
    order = np.argsort(keys)
    found = order[np.searchsorted(keys, wanted, sorter=order) % len(keys)]
    return np.where(binary & (keys[found] == wanted), found, rows)
