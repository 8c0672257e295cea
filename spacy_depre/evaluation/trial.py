"""One pipeline on one set of annotated Docs, which are parsed and encoded only once."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import get_events, get_judged, get_relations
from ..pipeline.thresholds import Threshold
from ..scoring.tally import Tally
from .components import Extractor, extractors
from .curves import GRID, Curve
from .predict import questions, run_pipes
from .verdicts import Verdict, judge, pooled


class Trial:
    """`verdicts` are those at the components' present thresholds."""

    def __init__(self, nlp: Language, references: Sequence[Doc]) -> None:
        own = extractors(nlp)
        if not any(_has_answers(e, reference) for e in own for reference in references):
            kinds = " or ".join(sorted({"events" if e.events else "relations" for e in own}))
            raise ValueError(
                f"The data has no {kinds} to compare with. Make it with `spacy depre convert`, or "
                f"save it with `DocBin(store_user_data=True)`."
            )
        self.nlp, self.references, self.docs = nlp, references, questions(nlp, references)
        self.verdicts = {extractor: self._run(extractor) for extractor in own}
        self._curves: dict[tuple[Extractor, str], Curve] = {}

    def tally(self, extractor: Extractor, measure: str) -> Tally:
        return Tally.of(pooled(self.verdicts[extractor], measure))

    def curve(self, extractor: Extractor, measure: str) -> Curve:
        if (extractor, measure) not in self._curves:
            verdicts = self._run_at(extractor, measure, GRID[0])
            self._curves[extractor, measure] = Curve.of(pooled(verdicts, measure))
        return self._curves[extractor, measure]

    def tune(self, by_label: bool) -> dict[str, dict[str, Any]]:
        """Set the thresholds to the best found. Give them, with the scores `before`."""
        tuned = {}
        for extractor in self.verdicts:
            before = {m: self.tally(extractor, m).scores()["f"] for m in extractor.dials}
            for measure in extractor.dials:
                self._tune(extractor, measure, by_label)
            tuned[extractor.name] = {
                **{dial: getattr(extractor.pipe, dial) for dial in extractor.dials.values()},
                "before": {f"{extractor.prefix}_{m}_f": score for m, score in before.items()},
            }
        return tuned

    def _tune(self, extractor: Extractor, measure: str, by_label: bool) -> None:
        """Thresholds interact in decoding, so the curve's choice has to prove itself in a run."""
        curve, dial = self.curve(extractor, measure), extractor.dials[measure]
        per_label = by_label and dial == "threshold"
        best = curve.best_by_label(extractor.pipe.labels) if per_label else curve.best_overall()
        if best == getattr(extractor.pipe, dial):
            return
        verdicts = self._run_at(extractor, measure, best)
        if _merit(extractor, verdicts) > _merit(extractor, self.verdicts[extractor]):
            setattr(extractor.pipe, dial, best)
            self.verdicts[extractor] = verdicts

    def _run_at(self, extractor: Extractor, measure: str, threshold: Threshold) -> list[Verdict]:
        dial = extractor.dials[measure]
        present = getattr(extractor.pipe, dial)
        setattr(extractor.pipe, dial, threshold)
        try:
            return self._run(extractor)
        finally:
            setattr(extractor.pipe, dial, present)

    def _run(self, extractor: Extractor) -> list[Verdict]:
        run_pipes(self.nlp, [extractor.name], self.docs)
        return judge(extractor, self.references, self.docs)


def _merit(extractor: Extractor, verdicts: Sequence[Verdict]) -> float:
    """All the main measures count, as a stricter threshold for arguments drops triggers too."""
    return sum(Tally.of(pooled(verdicts, measure)).scores()["f"] for measure in extractor.dials)


def _has_answers(extractor: Extractor, reference: Doc) -> bool:
    if extractor.events:
        return bool(get_events(reference))
    return bool(get_relations(reference) or get_judged(reference))
