"""How long to train a corpus of a given size, in what batches, and what time that will take."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import torch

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
# Seconds for a thousand words on one core. The transformer is of BERT-base's size.
SPACY_FINDER_SECONDS = 0.15
TRANSFORMER_SECONDS = 10.0
# To start, and to score and save once, with the large parser and its vectors.
START_SECONDS, CHECKPOINT_SECONDS = 40.0, 4.0
# What `machine_factor` times, on the machine that all these figures come from.
PROBE_SECONDS = 0.0030


def _joint_recipe(factories: Sequence[str], *, fine_tuned: bool) -> dict[str, Any]:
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
    learn_rate: float
    dropout: float
    fine_tuned: bool

    @classmethod
    def fit(
        cls,
        profile: Profile,
        factories: Sequence[str],
        epochs: int | None = None,
        *,
        fine_tuned: bool = False,
    ) -> "Schedule":
        """The recipes have the `epochs` and `batch_words` that suit a few hundred documents."""
        tuned = _joint_recipe(factories, fine_tuned=fine_tuned)
        tuned["by_sentence"] &= not profile.later_details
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
        return cls(
            batch_size,
            epochs,
            frequency * evaluations,
            frequency,
            tuned["by_sentence"],
            tuned["learn_rate"],
            tuned["dropout"],
            fine_tuned,
        )


def training_seconds(
    factories: Sequence[str], profile: Profile, schedule: Schedule, transformer_share: float
) -> float:
    """A recipe gives the `seconds` for a thousand words, and for a thousand candidates."""
    epoch = TRANSFORMER_SECONDS * transformer_share * profile.words
    for factory in factories:
        if factory in ("ner", "spancat"):
            epoch += SPACY_FINDER_SECONDS * profile.words
            continue
        own = recipe(factory)["schedule"]
        candidates = profile.pairs if own["by_sentence"] else profile.entity_pairs
        epoch += own["seconds"] * profile.words + own.get("candidate_seconds", 0) * candidates
    checkpoints = schedule.steps / schedule.eval_frequency + 2
    return START_SECONDS + CHECKPOINT_SECONDS * checkpoints + schedule.epochs * epoch / 1000


def minutes_here(seconds: float) -> int:
    """What `training_seconds` come to on this machine."""
    return max(round(seconds * machine_factor() / 60), 1)


def machine_factor() -> float:
    """How many times as long a few steps of a small network take here and now."""
    lstm, words = torch.nn.LSTM(160, 96, batch_first=True), torch.zeros(14, 25, 160)
    lstm(words)[0].sum().backward()
    started = time.perf_counter()
    for _ in range(40):
        lstm(words)[0].sum().backward()
    return (time.perf_counter() - started) / 40 / PROBE_SECONDS
