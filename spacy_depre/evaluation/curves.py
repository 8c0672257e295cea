"""The scores at every threshold, from one prediction at the lowest, and which is best.

Tallies are arrays here, whose last axis is gold, found, predicted and right.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, log

import numpy as np
from numpy.typing import NDArray

from ..pipeline.thresholds import OTHERS, Threshold
from ..scoring.tally import Outcome, Tally

Counts = NDArray[np.float64]
LEAST_PREDICTIONS = 30
# With fewer facts in dev, choosing a checkpoint or thresholds would follow chance.
LEAST_TO_TUNE = 100
# The steps are finer at the top, where a high precision is to be had.
GRID = [*(step / 20 for step in range(1, 20)), 0.96, 0.97, 0.98, 0.99]
# With fewer gold items, a label's own threshold would only fit their noise.
LEAST_GOLD = 10
ROUNDS = 3


def counts_of(outcome: Outcome) -> tuple[int, int, int, int]:
    return (1, outcome.matched, 0, 0) if outcome.gold else (0, 0, 1, outcome.matched)


def as_counts(tally: Tally) -> Counts:
    return np.array([tally.gold, tally.found, tally.predicted, tally.right], dtype=np.float64)


def label_numbers(outcomes: Iterable[Outcome]) -> dict[str, int]:
    return {label: n for n, label in enumerate(sorted({outcome.label for outcome in outcomes}))}


def precision_recall(counts: Counts) -> tuple[Counts, Counts]:
    gold, found, predicted, right = np.moveaxis(counts, -1, 0)
    return right / np.maximum(predicted, 1), found / np.maximum(gold, 1)


def f1(counts: Counts) -> Counts:
    precision, recall = precision_recall(counts)
    return 2 * precision * recall / np.maximum(precision + recall, 1e-12)


@dataclass(frozen=True)
class Goal:
    precision: float | None = None

    @property
    def least_predictions(self) -> int:
        """How many it takes to tell whether the precision is reached.

        Above 0.9, that is the length of an unbroken run of right answers that a pipeline of that
        precision would have only 5% of the time.
        """
        return max(LEAST_PREDICTIONS, ceil(log(0.05) / log(self.precision or 0.5)))

    def is_met(self, counts: Counts) -> bool:
        return bool(self.score(counts) >= 0)

    def score(self, counts: Counts) -> Counts:
        """Higher is better. It is far below 0 where the precision is not reached, so that no
        other measure can make up for that, and still rises as the precision comes nearer."""
        if self.precision is None:
            return f1(counts)
        precision, recall = precision_recall(counts)
        predicted = counts[..., 2]
        score = np.where(precision >= self.precision, recall + 1e-6 * precision, precision - 10)
        return np.where(predicted >= self.least_predictions, score, -20.0)


@dataclass(frozen=True)
class Curve:
    """counts: [len(GRID), len(labels), 4]."""

    labels: dict[str, int]
    counts: Counts

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> "Curve":
        labels = label_numbers(outcomes)
        counts = np.zeros((len(GRID), len(labels), 4))
        grid = np.array(GRID, dtype=np.float32)
        for outcome in outcomes:
            gold, *rest = counts_of(outcome)
            own = counts[:, labels[outcome.label]]
            own[:, 0] += gold
            own[grid <= outcome.score, 1:] += rest
        return cls(labels, counts)

    def above(self, threshold: float) -> "Curve":
        """With nothing predicted at a lower threshold than this, so that none is chosen."""
        counts = self.counts.copy()
        counts[np.array(GRID) < threshold, :, 1:] = 0
        return Curve(self.labels, counts)

    def at(self, threshold: float) -> Counts:
        return self.counts[GRID.index(threshold)].sum(0)

    def best_overall(self, goal: Goal) -> float:
        return GRID[_best(goal.score(self.counts.sum(1)), GRID.index(0.5))]

    def best_by_label(self, goal: Goal, known: Sequence[str]) -> Threshold:
        """From the best overall threshold, move each label's in turn while the whole gains."""
        overall = self.best_overall(goal)
        start = GRID.index(overall)
        steps = np.full(len(self.labels), start)
        free = {
            label: n
            for label, n in self.labels.items()
            if label in known and self.counts[0, n, 0] >= LEAST_GOLD
        }
        for n in [*free.values()] * ROUNDS:
            total = self.counts[steps, np.arange(len(steps))].sum(0)
            others = total - self.counts[steps[n], n]
            steps[n] = _best(goal.score(others + self.counts[:, n]), start)
        own = {label: GRID[steps[n]] for label, n in free.items() if steps[n] != start}
        return {OTHERS: overall, **own} if own else overall


def _best(scores: Counts, preferred: int) -> int:
    """Of the steps with the highest score, the one nearest to `preferred`."""
    steps = np.flatnonzero(scores >= scores.max() - 1e-12)
    return int(steps[np.abs(steps - preferred).argmin()])
