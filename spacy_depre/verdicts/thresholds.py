"""The least score for each label that keeps the most rows at a given precision."""

from collections.abc import Mapping

import numpy as np

from .entries import Thresholds
from .estimate import sample_size, tally, wilson
from .sample import Outcome, Sample

# The fewest verdicts on the rows that stay, and the standard errors by which they must pass.
LEAST_VERDICTS, MARGIN = 20, 1.645
# How strongly each label is held to be like the others, and a higher score to be better.
LABEL_PRIOR, SLOPE_PRIOR, USUAL_SLOPE = 1.0, 0.1, 2.0


def choose_thresholds(sample: Sample, outcomes: Mapping[int, Outcome], target: float) -> Thresholds:
    """Raises a ValueError that says why, if the verdicts show no way to reach `target`."""
    _, low, _ = tally(sample, outcomes).of_table() or (0, 0, 0)
    if low >= target:
        return {}
    judged = [(place, outcomes[fact]) for place, fact in sample.find(outcomes)]
    size, is_open = sample_size(judged), np.ones(len(sample), bool)
    is_open[[place for place, each in judged if each.is_right is not None]] = False
    accepted = sum(each.is_right is True for each in outcomes.values())
    judged = [(p, each) for p, each in judged if p < size and each.is_right is not None]
    if len(judged) < LEAST_VERDICTS:
        raise ValueError(
            f"It takes at least {LEAST_VERDICTS} verdicts on the random sample to tell, and there "
            f"are {len(judged)}. Judge some more."
        )
    places = np.array([place for place, _ in judged])
    right = np.array([each.is_right for _, each in judged], float)
    chances = _chances(sample, places, right)
    best = 0.0
    for cut in np.unique(chances[places]):
        kept = right[chances[places] >= cut]
        if len(kept) < LEAST_VERDICTS:
            break
        # Rows that were accepted stay whatever their scores, and those rejected are gone.
        rest = int(np.count_nonzero(is_open & (chances >= cut)))
        likely, least = (
            (accepted + rest * share) / max(accepted + rest, 1)
            for share in (kept.mean(), wilson(kept.mean(), 1 / len(kept), -MARGIN))
        )
        best = max(best, likely)
        if least >= target:
            return {} if len(kept) == len(right) else _thresholds(sample, chances >= cut)
    if best >= target:
        raise ValueError(
            f"The best rows look {best:.0%} right, but there are too few verdicts on them to be "
            f"sure of {target:.0%}. Judge some more."
        )
    raise ValueError(
        f"No thresholds make the table {target:.0%} right: even its best rows are about "
        f"{best:.0%} right. Judge the rows one by one, or use a better model."
    )


def _chances(sample: Sample, places: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Each row's odds of being right, by logistic regression on its label and its score's rank."""
    from scipy.optimize import minimize

    ranks = np.sort(sample.scores).searchsorted(sample.scores) / len(sample) - 0.5

    def loss(weights: np.ndarray) -> float:
        slope, base, labels = weights[0], weights[1], weights[2:]
        odds = slope * ranks[places] + base + labels[sample.labels[places]]
        prior = LABEL_PRIOR * labels @ labels + SLOPE_PRIOR * (slope - USUAL_SLOPE) ** 2
        return (np.logaddexp(0, odds) - right * odds).sum() + prior / 2

    start = np.zeros(len(sample.names) + 2)
    weights = minimize(loss, start, bounds=[(0.1, None)] + [(None, None)] * (len(start) - 1)).x
    return weights[0] * ranks + weights[2:][sample.labels]


def _thresholds(sample: Sample, kept: np.ndarray) -> Thresholds:
    thresholds: Thresholds = {}
    for label in sample.names:
        own = sample.places_of(label)
        if not kept[own].all():
            scores = sample.scores[own][kept[own]]
            thresholds[label] = float(scores.min()) if len(scores) else None
    return thresholds
