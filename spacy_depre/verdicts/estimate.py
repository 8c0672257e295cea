"""The share of a table's rows that are right, from the verdicts on a sample of them.

The sample tells how many of the model's rows are right. Verdicts never change that number: they
take wrong rows out and put right ones in, and both are counted exactly.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from math import sqrt
from typing import Any, NamedTuple

from .sample import Outcome, Sample

Z = 1.96
# The widths of the interval that a user may aim for.
WIDTHS = (0.3, 0.2, 0.15, 0.1, 0.05, 0.02)
# Strata narrow the interval only from so many verdicts on, and to no less than this variance.
STRATIFIED_FROM, LEAST_DESIGN_EFFECT = 30, 0.5
# The sample runs on past rows without a verdict while they widen the interval by less than this.
GAP_TOLERANCE = 1.25


class Tally(NamedTuple):
    """Of the model's `rows`, the first `size` are the sample. `right` and `wrong` are its verdicts.

    `accepted` and `rejected` count all verdicts, and `added` the right rows that the model lacks.
    `effect` is the sample's variance over that of one without strata.
    """

    rows: int
    size: int
    right: float
    wrong: float
    unsure: float
    accepted: float
    rejected: float
    added: int
    effect: float = 1.0

    @property
    def gaps(self) -> int:
        """The rows of the sample that still wait for a verdict."""
        return round(self.size - self.right - self.wrong - self.unsure)

    @property
    def table(self) -> float:
        return self.rows - self.rejected + self.added

    def of_model(self) -> tuple[float, float, float] | None:
        """The precision before any correction, and the two ends of its interval.

        A row of the sample that has no verdict counts as wrong for one end, and as right for the
        other, so skipping rows makes the interval wider, but never untrue.
        """
        if not self.rows:
            return None
        least, most = self.accepted / self.rows, 1 - self.rejected / self.rows
        if self.accepted + self.rejected == self.rows:
            return least, least, least
        if not self.right + self.wrong:
            return None
        unseen = (self.rows - self.size) / max(self.rows - 1, 1)
        weight = self.effect * unseen / self.size
        low = wilson(self.right / self.size, weight, -Z)
        high = wilson(1 - self.wrong / self.size, weight, Z)
        share = self.right / (self.right + self.wrong)
        share, low, high = (min(max(each, least), most) for each in (share, low, high))
        return share, low, high

    def of_table(self) -> tuple[float, float, float] | None:
        """The same for the table as it stands."""
        figures = self.of_model() if self.rows else (0, 0, 0)
        if figures is None or self.table < 1:
            return None
        share, low, high = (min((f * self.rows + self.added) / self.table, 1) for f in figures)
        return share, low, high

    def width(self) -> float:
        _, low, high = self.of_table() or (0, 0, 1)
        return high - low

    def after(self, more: int) -> "Tally":
        """What to expect of so many more verdicts, if they go as those so far."""
        answered = self.right + self.wrong + self.unsure
        unsure = more * self.unsure / max(answered, 1)
        right = (more - unsure) * (self.right + 0.5) / (self.right + self.wrong + 1)
        wrong = more - unsure - right
        return self._replace(
            size=min(self.size + max(more - self.gaps, 0), self.rows),
            right=self.right + right,
            wrong=self.wrong + wrong,
            unsure=self.unsure + unsure,
            accepted=self.accepted + right,
            rejected=self.rejected + wrong,
        )

    def next_goal(self) -> dict[str, float] | None:
        """A narrower width of the interval, and about how many more verdicts it takes."""
        left = int(self.rows - self.accepted - self.rejected - self.unsure)
        width = next((each for each in WIDTHS if each < self.width() - 0.005), None)
        if width is None or left < 1:
            return None
        more = 1 + bisect_left(range(1, left), True, key=lambda n: self.after(n).width() <= width)
        is_reached = more < left or not self.unsure
        return {"width": width, "verdicts": more} if is_reached else None

    def figures(self) -> dict[str, Any]:
        return {
            **_rounded(self.of_table()),
            "rows": int(self.table),
            "sample": int(self.right + self.wrong + self.unsure),
            "unsure": int(self.unsure),
            "skipped": self.gaps,
            "uncorrected": {**_rounded(self.of_model()), "rows": self.rows},
            "next": self.next_goal(),
        }


def wilson(share: float, weight: float, z: float) -> float:
    """An end of Wilson's score interval. `weight` is 1 over the sample's effective size."""
    spread = z * sqrt(max(share * (1 - share), 0) * weight + (z * weight / 2) ** 2)
    return (share + z * z * weight / 2 + spread) / (1 + z * z * weight)


def tally(sample: Sample, outcomes: Mapping[int, Outcome], at_least: int = 0) -> Tally:
    """`outcomes` has the verdicts by fact. A right fact that the sample lacks was added."""
    judged = [(place, outcomes[fact]) for place, fact in sample.find(outcomes)]
    size = max(sample_size(judged), at_least)
    inside = [(place, each.is_right) for place, each in judged if place < size]
    answers = [is_right for _, is_right in inside]
    every = [each.is_right for _, each in judged]
    strata = defaultdict(list)
    for place, is_right in inside:
        if is_right is not None:
            strata[sample.strata[place]].append(is_right)
    return Tally(
        len(sample),
        size,
        right=answers.count(True),
        wrong=answers.count(False),
        unsure=answers.count(None),
        accepted=every.count(True),
        rejected=every.count(False),
        added=sum(each.is_right is True for each in outcomes.values()) - every.count(True),
        effect=_design_effect(list(strata.values())),
    )


def sample_size(judged: list[tuple[int, Outcome]]) -> int:
    """The sample ends at a row that was judged in its turn, and before many that were not judged.

    Whether the rows were right has no say in that.
    """
    widths = {
        place + 1: (place + 1 - count) / (place + 1) + Z / sqrt(place + 1)
        for count, (place, outcome) in enumerate(judged, 1)
        if outcome.is_drawn
    }
    limit = GAP_TOLERANCE * min(widths.values(), default=0)
    return max((size for size, width in widths.items() if width <= limit), default=0)


def estimate(sample: Sample, outcomes: Mapping[int, Outcome]) -> dict[str, Any]:
    """The figures of the whole table, with those of each label under `labels`."""
    whole = tally(sample, outcomes)
    by_label: dict[str, dict[int, Outcome]] = {name: {} for name in sample.names}
    for fact, outcome in outcomes.items():
        by_label.setdefault(outcome.label, {})[fact] = outcome
    labels = {
        label: tally(sample.of(label), own, int(sample.places_of(label).searchsorted(whole.size)))
        for label, own in sorted(by_label.items())
    }
    figures = {label: each.figures() for label, each in labels.items() if each.rows or each.added}
    return whole.figures() | {"labels": figures}


def _design_effect(strata: list[list[bool]]) -> float:
    count, right = sum(map(len, strata)), sum(map(sum, strata))
    if count < STRATIFIED_FROM or right in (0, count):
        return 1.0

    def variance(right: int, count: int) -> float:
        return right * (count - right) / (count * (count - 1))

    whole = variance(right, count)
    # A stratum whose few verdicts agree is seldom as pure as it looks, so each leans on the whole.
    within = sum(
        (len(own) - 1) * variance(sum(own), len(own)) + whole if len(own) > 1 else whole
        for own in strata
    )
    return min(max(within / count / whole, LEAST_DESIGN_EFFECT), 1.0)


def _rounded(figures: tuple[float, float, float] | None) -> dict[str, Any]:
    if figures is None:
        return {"precision": None, "interval": None}
    share, *interval = (round(each, 4) for each in figures)
    return {"precision": share, "interval": interval}
