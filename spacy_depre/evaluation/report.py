"""All that `spacy depre evaluate` works out, in the order in which tuning needs it."""

from collections.abc import Collection, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .components import reads_raw_text
from .curves import Goal
from .evaluation import Evaluation, find_extractors
from .extractors import ExtractorInfo
from .metrics import given_metrics, scores_in_detail, unseen_metrics
from .support import ONLY_PRECISION
from .tuning import Row, Tuner, precision_rows


class PipelineEvaluation:
    """A pipeline's scores from `raw` text, if it can read that, and with `given` mentions.

    `main` has, for each extractor, the one nearer to production. Tuning for a `goal` uses that
    one, and changes the components of `nlp`.
    """

    def __init__(
        self,
        nlp: Language,
        references: Sequence[Doc],
        *,
        raw_text: bool = True,
        goal: Goal | None = None,
        by_label: bool = False,
    ) -> None:
        self._goal, self._by_label = goal, by_label
        self.tuned: dict[str, dict[str, Any]] = {}
        self.precision: dict[str, Row] = {}
        self.main: dict[ExtractorInfo, Evaluation] = {}
        extractors = find_extractors(nlp, references)
        able = [e for e in extractors if raw_text and reads_raw_text(nlp, e)]
        self.raw = Evaluation(nlp, references, able, raw_text=True) if able else None
        if self.raw:
            self._make_main(self.raw, able)
        self.given = Evaluation(nlp, references, extractors)
        self._make_main(self.given, [e for e in extractors if e not in able])
        if self.raw:
            self.given.only_precision = self.raw.only_precision = (
                self.given.only_precision | self.raw.only_precision
            )
        if goal and not self.tuned:
            raise ValueError(
                f"There is nothing to tune: none of {[e.name for e in extractors]} has a "
                f"`threshold`. Leave out --tune and --precision."
            )

    @property
    def only_precision(self) -> bool:
        return bool(self.given.only_precision)

    @property
    def reached(self) -> bool:
        return all(row["status"] == "reached" for row in self.precision.values())

    def metrics(self, seed: int, seen: Collection[str] | None = None) -> dict[str, Any]:
        """`seen` holds the keys of the texts to leave out of the scores for unseen text."""

        def unseen(evaluation: Evaluation) -> dict[str, Any]:
            return {"unseen": None if seen is None else unseen_metrics(evaluation, seen)}

        return {
            **given_metrics(self.given, seed),
            **unseen(self.given),
            "raw_text": self.raw and scores_in_detail(self.raw, seed) | unseen(self.raw),
            "tuned": self.tuned if self.tuned and self.reached else None,
            "precision": self.precision or None,
        }

    def _make_main(self, evaluation: Evaluation, extractors: Sequence[ExtractorInfo]) -> None:
        self.main |= dict.fromkeys(extractors, evaluation)
        if self._goal is None:
            return
        if self._goal.precision is None and evaluation.only_precision.intersection(extractors):
            raise ValueError(f"Cannot tune for F1. {ONLY_PRECISION} Or ask for a --precision.")
        tuner = Tuner(evaluation, extractors, self._goal)
        tuner.tune(by_label=self._by_label)
        if self._goal.precision is not None:
            self.precision |= precision_rows(tuner)
            if not self.reached:
                tuner.undo()
        self.tuned |= tuner.summary()
