"""Relations under a model's thresholds, which only count once a teacher has confirmed them."""

from typing import Any

import numpy as np
from spacy.language import Language

from ..inputs.raw import Json
from ..pipeline.interfaces import HasThreshold, extracted_kinds
from ..pipeline.thresholds import threshold_of, threshold_table

# The attribute of such a relation, which never reaches the results.
PROPOSED = "Proposed"
LEAST_PROPOSED = 0.02


class Proposer:
    """Lowers the thresholds of a pipeline's relation extractors, and remembers what they were."""

    def __init__(self, nlp: Language) -> None:
        self._thresholds: dict[str | None, Any] = {}
        for name, pipe in nlp.pipeline:
            if isinstance(pipe, HasThreshold) and extracted_kinds(nlp, name) == ["relations"]:
                self._thresholds[name] = pipe.threshold
                pipe.threshold = min(LEAST_PROPOSED, *threshold_table(pipe.threshold).values())
        # A user's component need not sign its relations.
        self._thresholds[None] = next(iter(self._thresholds.values()), 0.0)

    def mark(self, record: Json) -> None:
        for relation in record["relations"]:
            threshold = self._thresholds.get(relation.get("source"), 0.0)
            if np.float32(relation["score"]) < threshold_of(threshold, relation["label"]):
                relation["attrs"] = relation.get("attrs", {}) | {PROPOSED: True}
