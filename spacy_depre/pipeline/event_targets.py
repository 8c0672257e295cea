"""Gold events as arrays, and as the targets of one batch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..annotations import get_events, get_judged
from ..annotations.soft import is_soft
from ..annotations.storage import offsets
from ..graph.ragged import Bools, Floats, Ints, ranges, start_indices
from ..ml.doc_arrays import DocArrays
from ..ml.events import ArgumentCandidates
from ..ml.segments import SegmentBatch
from .event_inventory import EventInventory
from .instances import GoldDoc, project


@dataclass(frozen=True)
class GoldEvents:
    """The events of one Doc, or of several end to end, merged by trigger and label.

    triggers: [U, 3], start, end and label. attrs: [U, A].
    arguments: [G, 5], start, end, the nested event's label or -1, the role, and the trigger's row.
    trigger_scores: [U], argument_scores: [G]. They are 1, or a teacher's probabilities.
    judged: [N, L], the labels for which each word is known to be a trigger or none.
    """

    arrays: DocArrays
    triggers: Ints
    attrs: Bools
    arguments: Ints
    trigger_scores: Floats
    argument_scores: Floats
    judged: Bools

    @classmethod
    def of(cls, annotated: GoldDoc, arrays: DocArrays, inventory: EventInventory) -> "GoldEvents":
        """Labels and roles that `inventory` lacks are left out."""
        labels, roles = (
            {name: i for i, name in enumerate(x)} for x in (inventory.labels, inventory.roles)
        )
        rows: dict[tuple[int, int, int], int] = {}
        arguments: dict[tuple[int, ...], float] = {}
        scores, marked, soft = {}, [], is_soft(annotated.reference)
        for event in get_events(annotated.reference):
            if event.label in labels and (trigger := project(event.trigger, annotated.doc)):
                row = rows.setdefault((trigger.start, trigger.end, labels[event.label]), len(rows))
                scores[row] = event.score if soft else 1.0
                marked += [
                    (row, i)
                    for i, pair in enumerate(inventory.attrs)
                    if (*pair,) in event.attrs.items()
                ]
                for argument in event.arguments:
                    nested = labels.get(argument.event.label) if argument.event else -1
                    span = project(argument.span, annotated.doc)
                    if span and nested is not None and argument.role in roles:
                        key = (span.start, span.end, nested, roles[argument.role], row)
                        arguments[key] = argument.score if soft else 1.0
        attrs = np.zeros((len(rows), len(inventory.attrs)), dtype=bool)
        attrs[tuple(_table(marked, 2).T)] = True
        triggers, fillers = _table(list(rows), 3), _table(list(arguments), 5)
        for table in (triggers, fillers):
            # A span of nothing but white space moves on to the next word.
            starts, ends = arrays.to_words(table[:, :2]).T
            table[:, 0], table[:, 1] = starts, np.maximum(ends, starts + 1)
        trigger_targets = np.array([*scores.values()], dtype=np.float32)
        role_targets = np.array([*arguments.values()], dtype=np.float32)
        judged = _judged(annotated, arrays, inventory.labels)
        return cls(arrays, triggers, attrs, fillers, trigger_targets, role_targets, judged)

    @classmethod
    def join(cls, golds: Sequence["GoldEvents"]) -> "GoldEvents":
        tokens = start_indices(np.array([len(gold.arrays) for gold in golds]))
        rows = start_indices(np.array([len(gold.triggers) for gold in golds]))
        shifted = list(zip(golds, tokens, rows, strict=True))
        return cls(
            DocArrays.join([gold.arrays for gold in golds]),
            np.concatenate([gold.triggers + (t, t, 0) for gold, t, _ in shifted]),
            np.concatenate([gold.attrs for gold in golds]),
            np.concatenate([gold.arguments + (t, t, 0, 0, r) for gold, t, r in shifted]),
            np.concatenate([gold.trigger_scores for gold in golds]),
            np.concatenate([gold.argument_scores for gold in golds]),
            np.concatenate([gold.judged for gold in golds]),
        )


def _judged(annotated: GoldDoc, arrays: DocArrays, labels: Sequence[str]) -> Bools:
    judged = get_judged(annotated.reference)
    if judged is None:
        return np.ones((len(arrays), len(labels)), dtype=bool)
    words = (annotated.doc[i : i + 1] for i in arrays.tokens.tolist())
    names = [judged.trigger_labels(offsets(word)) for word in words]
    masks = {own: [own is None or label in own for label in labels] for own in set(names)}
    return np.array([masks[own] for own in names], dtype=bool).reshape(len(arrays), len(labels))


def _table(rows: Sequence[tuple[int, ...]], width: int) -> Ints:
    return np.array(rows, dtype=np.int64).reshape(-1, width)


class Targets:
    """The gold decisions within one batch, in the shapes of the network's outputs."""

    def __init__(self, gold: GoldEvents, batch: SegmentBatch, inventory: EventInventory) -> None:
        size = len(batch.segments)
        rows, places = batch.locate(gold.triggers[:, :2])
        self.triggers = np.column_stack([places, gold.triggers[rows, 2]])
        self.trigger_scores = gold.trigger_scores[rows]
        self._attrs = dict(zip(map(tuple, self.triggers.tolist()), gold.attrs[rows], strict=True))
        self._no_attrs = np.zeros(gold.attrs.shape[1], dtype=bool)
        owners, tokens = ranges(*places.T)
        self.labels = np.zeros((size, len(inventory.labels)), dtype=np.float32)
        np.maximum.at(self.labels, (tokens, self.triggers[owners, 2]), self.trigger_scores[owners])
        self.judged = gold.judged[batch.words] | (self.labels > 0)
        self.joins = np.zeros((size, 1), dtype=bool)
        self.joins[ranges(places[:, 0] + 1, places[:, 1])[1]] = True

        triggers = dict(zip(rows.tolist(), self.triggers.tolist(), strict=True))
        found, places = batch.locate(gold.arguments[:, :2])
        self._roles: dict[tuple[int, ...], dict[int, float]] = {}
        scores = gold.argument_scores[found]
        for place, (nested, role, row), score in zip(
            places.tolist(), gold.arguments[found, 2:].tolist(), scores.tolist(), strict=True
        ):
            if row in triggers:
                self._roles.setdefault((*triggers[row], *place, nested), {})[role] = score
        self.spans = np.zeros((size, inventory.span_length), dtype=np.float32)
        starts, lengths = places[:, 0], places[:, 1] - places[:, 0]
        proposable = (gold.arguments[found, 2] < 0) & (lengths <= inventory.span_length)
        np.maximum.at(self.spans, (starts[proposable], lengths[proposable] - 1), scores[proposable])

    def roles(self, candidates: ArgumentCandidates) -> Floats:
        nodes = np.column_stack([candidates.starts, candidates.ends, candidates.labels])
        targets = np.zeros(candidates.allowed.shape, dtype=np.float32)
        for row, key in enumerate(np.hstack(list(nodes[candidates.pairs])).tolist()):
            if roles := self._roles.get(tuple(key)):
                targets[row, list(roles)] = list(roles.values())
        return targets * candidates.allowed

    def attrs(self, triggers: Ints) -> Bools:
        rows = [self._attrs.get(tuple(trigger), self._no_attrs) for trigger in triggers.tolist()]
        return np.array(rows, dtype=bool).reshape(len(rows), len(self._no_attrs))
