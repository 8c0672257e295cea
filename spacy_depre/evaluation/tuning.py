"""Choosing thresholds, the mention finder's first, and saying what they reach."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..annotations import get_judged
from ..pipeline.thresholds import OTHERS, threshold_of, threshold_table
from ..scoring.tally import Tally
from .curves import GRID, Goal, as_counts, precision_recall
from .evaluation import Evaluation, Results, Settings
from .extractors import ExtractorInfo
from .results import outcomes_of

# Each of these takes a run of the extractors, so the steps between are tried only beside the best.
COARSE_GRID = [step / 10 for step in range(1, 10)]
# A smaller gain on dev is no reason to move such a threshold further.
NOISE = 0.01
Row = dict[str, Any]


class Tuner:
    """Tunes some `extractors` of an evaluation, whose results follow each change."""

    def __init__(
        self, evaluation: Evaluation, extractors: Sequence[ExtractorInfo], goal: Goal
    ) -> None:
        self.evaluation, self.goal = evaluation, goal
        # Where only marked pairs are judged, a flood of mentions would cost nothing.
        only_pairs = all(get_judged(reference) for reference in evaluation.references)
        self.finder = None if only_pairs else evaluation.finder
        self.extractors = [e for e in extractors if e.settings or self.finder]
        self._settings_before, self._results_before = evaluation.settings, evaluation.results

    def tune(self, *, by_label: bool = False) -> None:
        if self.finder:
            self._tune_upstream((self.finder, "threshold"), COARSE_GRID, self.extractors)
        for extractor in self.extractors:
            for measure in extractor.settings:
                self._tune_threshold(extractor, measure, by_label)
            if "argument" in extractor.settings and not self.is_met(extractor, "argument"):
                # An argument is right only if its trigger is, so fewer triggers may get there.
                self._tune_upstream((extractor.name, "threshold"), COARSE_GRID[4:], [extractor])

    def undo(self) -> None:
        self.evaluation.assign(self._settings_before)
        self.evaluation.results = self._results_before

    def is_met(self, extractor: ExtractorInfo, measure: str) -> bool:
        return self.goal.is_met(as_counts(self.evaluation.tally(extractor, measure)))

    def summary(self) -> dict[str, dict[str, Any]]:
        """Each component's thresholds, and its scores `before` tuning."""
        settings = self.evaluation.settings
        tuned: dict[str, dict[str, Any]] = {}
        if self.finder:
            tuned[self.finder] = {"threshold": settings[self.finder, "threshold"], "before": {}}
        for extractor in self.extractors:
            own = {key: settings[extractor.name, key] for key in extractor.settings.values()}
            before = tuned.get(extractor.name, {}).get("before", {})
            for measure in extractor.measures:
                tally = Tally.of(outcomes_of(self._results_before[extractor], measure))
                shown = "p" if extractor in self.evaluation.only_precision else "f"
                before[f"{extractor.prefix}_{measure}_{shown}"] = tally.scores()[shown]
            tuned[extractor.name] = tuned.get(extractor.name, {}) | own | {"before": before}
        return tuned

    def _tune_upstream(
        self, key: tuple[str, str], values: Iterable[float], extractors: Sequence[ExtractorInfo]
    ) -> None:
        """Tune a threshold that decides what the extractors' last thresholds choose among."""
        options: dict[float, tuple[float, Settings]] = {}

        def estimate(value: float) -> float:
            if value not in options:
                options[value] = self._best_downstream({key: value}, extractors)
            return options[value][0]

        present = threshold_of(self.evaluation.settings[key], OTHERS)
        coarse = max(sorted(values, key=lambda value: abs(value - present)), key=estimate)
        beside = [round(coarse - 0.05, 2), round(coarse + 0.05, 2)]
        best = max(map(estimate, [present, coarse, *beside]))
        as_good = [value for value in options if estimate(value) >= best - NOISE]
        nearest = min(as_good, key=lambda value: abs(value - present))
        self._keep_if_better(options[nearest][1])

    def _best_downstream(
        self, upstream: Settings, extractors: Sequence[ExtractorInfo]
    ) -> tuple[float, Settings]:
        score, settings = 0.0, dict(upstream)
        with self.evaluation.trying(upstream):
            for extractor in extractors:
                measure = extractor.measures[-1]
                curve, threshold = self.evaluation.curve(extractor, measure), GRID[0]
                if setting := extractor.settings.get(measure):
                    threshold = settings[extractor.name, setting] = curve.best_overall(self.goal)
                score += float(self.goal.score(curve.at(threshold)))
        return score, settings

    def _tune_threshold(self, extractor: ExtractorInfo, measure: str, by_label: bool) -> None:
        curve, setting = self.evaluation.curve(extractor, measure), extractor.settings[measure]
        key = (extractor.name, setting)
        if extractor in self.evaluation.only_precision:
            # No one has judged what a lower threshold would let through.
            present = self.evaluation.settings[key]
            curve = curve.above(max(threshold_table(present).values()))
        best = curve.best_overall(self.goal)
        if by_label and setting == "threshold" and extractor.labels:
            self._keep_if_better({key: curve.best_by_label(self.goal, extractor.labels)})
        self._keep_if_better({key: best})
        # A run may fall just short of the precision that the curve promised.
        for stricter in GRID[GRID.index(best) + 1 :]:
            if not self.is_met(extractor, measure) and self.goal.is_met(curve.at(stricter)):
                self._keep_if_better({key: stricter})

    def _keep_if_better(self, settings: Settings) -> None:
        """Thresholds interact in decoding, so a curve's choice has to prove itself in a run."""
        evaluation = self.evaluation
        if all(evaluation.settings[key] == value for key, value in settings.items()):
            return
        with evaluation.trying(settings):
            results = evaluation.run()
        if self._score(results) > self._score(evaluation.results):
            evaluation.assign(settings)
            evaluation.results = results

    def _score(self, results: Results) -> float:
        """All the main measures count, as a stricter threshold for arguments drops triggers too."""
        tallies = [
            Tally.of(outcomes_of(results[extractor], measure))
            for extractor in self.extractors
            for measure in extractor.measures
        ]
        return sum(float(self.goal.score(as_counts(tally))) for tally in tallies)


def precision_rows(tuner: Tuner) -> dict[str, Row]:
    """For each measure, its `status` and the best that the tuner found."""
    return {
        f"{extractor.prefix}_{measure}": _row(tuner, extractor, measure)
        for extractor in tuner.extractors
        for measure in extractor.measures
    }


def _row(tuner: Tuner, extractor: ExtractorInfo, measure: str) -> Row:
    from scipy.stats import binomtest  # It takes a second to import.

    tally, goal = tuner.evaluation.tally(extractor, measure), tuner.goal
    status = "reached"
    if not tuner.is_met(extractor, measure):
        precisions, _ = precision_recall(tuner.evaluation.curve(extractor, measure).counts.sum(1))
        reached_by_few = measure in extractor.settings and precisions.max() >= goal.precision
        too_few = reached_by_few or tally.predicted < goal.least_predictions
        status = "too_few" if too_few else "unreachable"
    interval = [0.0, 1.0]
    if tally.predicted:
        bounds = binomtest(tally.right, tally.predicted).proportion_ci(method="wilson")
        interval = [float(bound) for bound in bounds]
    withheld = dict.fromkeys("rf") if extractor in tuner.evaluation.only_precision else {}
    return {
        "status": status,
        "of": extractor.noun(measure),
        "component": extractor.name,
        "target": goal.precision,
        **tally.scores() | withheld,
        "interval": interval,
        "predicted": tally.predicted,
        "least_predictions": goal.least_predictions,
    }


def precision_messages(rows: Mapping[str, Row]) -> Iterator[str]:
    for row in rows.values():
        target = f"{row['component']}: a precision of {100 * row['target']:g}% for {row['of']}s"
        least, (low, high) = row["least_predictions"], row["interval"]
        found = (
            f"{row['p']:.1%} of {row['predicted']:,} predictions (95% interval {low:.1%} to "
            f"{high:.1%})"
        )
        if row["r"] is not None:
            found += f", at a recall of {row['r']:.1%}"
        if row["status"] == "reached":
            yield f"{target} is reached: {found}."
        elif row["predicted"] < least:
            yield (
                f"{target} takes {least} predictions to measure, and no threshold gives that "
                f"many. The dev data is too small to tell: annotate more."
            )
        elif row["status"] == "too_few":
            yield (
                f"{target} cannot be reached with {least} predictions or more, and fewer are too "
                f"few to tell. The best is {found}. Ask for less, or annotate more dev data."
            )
        else:
            yield f"{target} cannot be reached. The best is {found}. Ask for less."
