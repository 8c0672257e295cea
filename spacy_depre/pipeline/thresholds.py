"""The least probability kept: one number, or one for each label."""

from collections.abc import Sequence

import numpy as np

from ..graph.ragged import Floats

Threshold = float | dict[str, float]

DEFAULT = 0.4
OTHERS = "*"


def threshold_table(threshold: Threshold, default: float = DEFAULT) -> dict[str, float]:
    """The thresholds by label, with that of all other labels under "*"."""
    return {OTHERS: default, **threshold} if isinstance(threshold, dict) else {OTHERS: threshold}


def threshold_of(threshold: Threshold, label: str, default: float = DEFAULT) -> float:
    table = threshold_table(threshold, default)
    return table.get(label, table[OTHERS])


def check_threshold(threshold: Threshold, name: str) -> Threshold:
    for value in threshold_table(threshold).values():
        if not isinstance(value, int | float) or not 0 <= value <= 1:
            raise ValueError(f"{name}: the threshold {value!r} is no probability. Give 0 to 1.")
    return threshold


def label_thresholds(
    threshold: Threshold, labels: Sequence[str], name: str, default: float = DEFAULT
) -> Floats:
    """One for each of the `labels` of the component `name`."""
    if unknown := sorted(threshold_table(threshold).keys() - {*labels, OTHERS}):
        raise ValueError(
            f"{name}: `threshold` names {unknown}, but the labels are {list(labels)}. Use those."
        )
    return np.array([threshold_of(threshold, label, default) for label in labels], np.float32)
