"""Accuracy on the tuples that a corpus judged, where negatives count as much as positives."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence

from spacy.tokens import Doc, Span

from ..annotations import Relation, get_info, get_judged
from ..annotations.judged import Labels, joined_labels
from ..annotations.storage import offsets
from .matching import ArgumentIndex
from .tally import Outcome


def count_judged(
    reference: Doc, outcomes: Sequence[Outcome], symmetric: Collection[str] = ()
) -> Counter[str]:
    """The judged `tuples`, those `right` as to yes or no, and those `right_with_labels`."""
    counts: Counter[str] = Counter()
    if (judged := get_judged(reference)) is None:
        return counts
    symmetric = {*symmetric, *get_info(reference).symmetric}
    index = ArgumentIndex([outcome.item for outcome in outcomes])
    distinct: dict[Hashable, tuple[tuple[Span, ...], bool, Labels]] = {}
    for (spans, directed), labels in zip(judged.tuples, judged.labels, strict=True):
        key = (*map(offsets, spans), directed)
        known = distinct[key][2] if key in distinct else frozenset()
        distinct[key] = spans, directed, joined_labels([known, labels])
    for spans, directed, labels in distinct.values():
        probe = Relation("judged", spans)
        ordered = index.find(probe, unordered=False)
        own = [
            outcomes[number]
            for number in index.find(probe, unordered=True)
            if not directed or number in ordered or outcomes[number].label in symmetric
            if labels is None or outcomes[number].label in labels
        ]
        related = any(outcome.gold for outcome in own)
        claimed = any(outcome.matched or not outcome.gold for outcome in own)
        labelled = all(outcome.matched for outcome in own)
        counts.update(tuples=1, right=int(related == claimed), right_with_labels=int(labelled))
    return counts


def summarize_judged(counts: Mapping[str, int], prefix: str) -> dict[str, float]:
    if not counts:
        return {}
    return {
        f"{prefix}_judged_accuracy": counts["right"] / counts["tuples"],
        f"{prefix}_judged_label_accuracy": counts["right_with_labels"] / counts["tuples"],
    }
