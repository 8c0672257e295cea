"""How long to train, and in what batches, for a corpus of a given size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from ..pipeline.factories import recipe
from .profile import Profile

TRANSFORMER_RECIPE = {"epochs": 6, "batch_words": 300, "learn_rate": 0.002, "dropout": 0.2}
# One rate serves the whole pipeline, and spaCy's own finders learn too slowly above this.
SPACY_FINDER_DROPOUT = 0.2
# Dev is scored five times, or else each time that so many words have been read.
EVALUATIONS = 5
WORDS_BETWEEN_EVALUATIONS = 300_000
MOST_EVALUATIONS = 20
# A small corpus gets smaller batches and more epochs, to reach this many steps.
LEAST_STEPS = 800
MOST_EPOCHS = 40
# Up to this many labels each add the recipe's `steps_per_label`, or `steps_per_event_type`.
MOST_LABELS = 10
# A large corpus gets fewer epochs, so that about this many words are read in all.
MOST_WORDS = 12_000_000
LEAST_EPOCHS = 2


def training_recipe(factories: Sequence[str], *, fine_tuned: bool) -> dict[str, Any]:
    """One recipe for components that train together: that of the extractor with most epochs."""
    ours = [recipe(name)["schedule"] for name in factories if name not in ("ner", "spancat")]
    extractors = [own for own in ours if own["learns"] != "mentions"]
    tuned = dict(max(extractors, key=lambda own: own["epochs"]))
    tuned["by_sentence"] = all(own["by_sentence"] for own in ours)
    for key in ("epochs", "steps_per_label", "steps_per_event_type"):
        tuned[key] = max(own.get(key, 0) for own in ours)
    if fine_tuned:
        tuned.update(TRANSFORMER_RECIPE, steps_per_label=0, steps_per_event_type=0)
    if len(ours) < len(factories):
        tuned["dropout"] = min(tuned["dropout"], SPACY_FINDER_DROPOUT)
    return tuned


@dataclass(frozen=True)
class Schedule:
    """`steps` is a multiple of `eval_frequency`, so that the last weights are evaluated."""

    batch_size: int
    epochs: int
    steps: int
    eval_frequency: int
    by_sentence: bool

    @classmethod
    def fit(cls, profile: Profile, tuned: Mapping[str, Any], epochs: int | None) -> "Schedule":
        """`tuned` has the `epochs` and `batch_words` that suit a few hundred documents."""
        examples = profile.sentences if tuned["by_sentence"] else profile.docs
        words = min(tuned["batch_words"], profile.words * MOST_EPOCHS / LEAST_STEPS)
        batch_size = max(round(words * examples / profile.words), 1)
        batches = ceil(examples / batch_size)
        if epochs is None:
            counts = {
                "steps_per_label": profile.relations,
                "steps_per_event_type": profile.event_types,
            }
            steps = LEAST_STEPS + max(
                tuned.get(key, 0) * min(len(labels), MOST_LABELS) for key, labels in counts.items()
            )
            wanted = max(tuned["epochs"], min(ceil(steps / batches), MOST_EPOCHS))
            epochs = min(wanted, max(MOST_WORDS // profile.words, LEAST_EPOCHS))
        wanted = epochs * profile.words // WORDS_BETWEEN_EVALUATIONS
        evaluations = min(max(wanted, EVALUATIONS), MOST_EVALUATIONS)
        frequency = ceil(epochs * batches / evaluations)
        return cls(batch_size, epochs, frequency * evaluations, frequency, tuned["by_sentence"])
