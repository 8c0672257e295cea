"""One pipeline on one set of annotated Docs: from their raw text, or with their own mentions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import get_events, get_judged, get_relations
from ..annotations.finders import mention_finders
from ..pipeline.interfaces import KINDS, extractor_names, undeclared_names
from ..scoring.tally import Tally
from .components import tunable_finder
from .curves import GRID, Curve
from .extractors import ExtractorInfo, describe_extractors, no_extractor
from .predict import Predictor
from .results import DocResult, compare, outcomes_of
from .support import judges_only_proposals

# How many Docs show whether a component that declares nothing is a further extractor.
PROBE_SIZE = 50

# The values of settings, by the component's name and the setting's.
Settings = Mapping[tuple[str, str], Any]
Results = dict[ExtractorInfo, list[DocResult]]


def find_extractors(nlp: Language, references: Sequence[Doc]) -> list[ExtractorInfo]:
    """The declared extractors, and any other component that is seen to write results."""
    seen = []
    if undeclared := undeclared_names(nlp):
        sample = references[:PROBE_SIZE] if extractor_names(nlp) else references
        predictor = Predictor(nlp, sample, raw_text=False)
        docs = predictor.predict(undeclared[0])
        for name in undeclared:
            seen += [(name, kind) for kind in KINDS if _wrote(name, kind, docs)]
    extractors = describe_extractors(nlp, seen)
    if not extractors:
        raise ValueError(no_extractor(nlp))
    if not any(_has_answers(e, reference) for e in extractors for reference in references):
        kinds = " or ".join(sorted({extractor.kind for extractor in extractors}))
        raise ValueError(
            f"The data has no {kinds} to compare with. Make it with `spacy depre convert`, or "
            f"save it with `DocBin(store_user_data=True)`."
        )
    return extractors


class Evaluation:
    """`results` are those of the `extractors`, all by default, at their present thresholds.

    `finder` names the mention finder whose threshold counts, if there is one. `only_precision`
    has the extractors whose own output is all that the references judge.
    """

    def __init__(
        self,
        nlp: Language,
        references: Sequence[Doc],
        extractors: Sequence[ExtractorInfo] | None = None,
        *,
        raw_text: bool = False,
    ) -> None:
        self.nlp, self.references, self.raw_text = nlp, references, raw_text
        self.extractors = extractors or find_extractors(nlp, references)
        self.finder = tunable_finder(nlp, self.extractors) if raw_text else None
        names = {extractor.name for extractor in self.extractors}
        self._first = min(names, key=nlp.pipe_names.index)
        skipped = set(extractor_names(nlp)) - names
        self._predictor = Predictor(
            nlp, references, raw_text=raw_text, skipped=skipped, finder=self.finder
        )
        self._curves: dict[tuple[ExtractorInfo, str, str], Curve] = {}
        self.results = self.run()
        self.only_precision = {
            each for each, results in self.results.items() if judges_only_proposals(each, results)
        }

    @property
    def settings(self) -> Settings:
        """The present value of every threshold that bears on the results."""
        keys = [(self.finder, "threshold")] if self.finder else []
        keys += [(e.name, setting) for e in self.extractors for setting in e.settings.values()]
        return {(name, key): getattr(self.nlp.get_pipe(name), key) for name, key in keys}

    def assign(self, settings: Settings) -> None:
        """Change the components. The caller sees to `results`."""
        for (name, key), value in settings.items():
            setattr(self.nlp.get_pipe(name), key, value)

    @contextmanager
    def trying(self, settings: Settings) -> Iterator[None]:
        present = self.settings
        self.assign(settings)
        try:
            yield
        finally:
            self.assign(present)

    def run(self) -> Results:
        docs = self._predictor.predict(self._first)
        results = {}
        for extractor in self.extractors:
            mentions = self.raw_text and bool(mention_finders(self.nlp, extractor.name))
            results[extractor] = compare(extractor, self.references, docs, mentions=mentions)
        return results

    def tally(self, extractor: ExtractorInfo, measure: str) -> Tally:
        return Tally.of(outcomes_of(self.results[extractor], measure))

    def curve(self, extractor: ExtractorInfo, measure: str) -> Curve:
        """The scores at each threshold of one measure, with all other settings as they are."""
        setting = extractor.settings.get(measure)
        with self.trying({(extractor.name, setting): GRID[0]} if setting else {}):
            key = (extractor, measure, repr(self.settings))
            if key not in self._curves:
                results = self.run() if self.settings else self.results
                self._curves[key] = Curve.of(outcomes_of(results[extractor], measure))
        return self._curves[key]


def _wrote(name: str, kind: str, docs: Sequence[Doc]) -> bool:
    getter = get_events if kind == "events" else get_relations
    return any(found.source == name for doc in docs for found in getter(doc))


def _has_answers(extractor: ExtractorInfo, reference: Doc) -> bool:
    if extractor.events:
        return bool(get_events(reference))
    return bool(get_relations(reference) or get_judged(reference))
