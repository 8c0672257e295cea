"""Running a pipeline on annotated Docs many times, while each is parsed and encoded only once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ..annotations import get_events, get_relations, set_events, set_relations
from ..annotations.finders import mention_finders
from ..annotations.sources import claim_results
from ..inputs.listing import Paths, as_paths
from ..inputs.results import read_documents
from ..pipeline.base import batches
from ..pipeline.interfaces import KINDS, extractor_names, undeclared_names
from ..training.inputs import in_own_tokens, without_gold
from .components import encoders, syntax_components

BATCH_SIZE = 128


def read_references(paths: Paths, nlp: Language) -> list[Doc]:
    references = [doc for doc in read_documents(paths, nlp.vocab) if len(doc)]
    if not references:
        names = ", ".join(map(str, as_paths(paths)))
        raise ValueError(f"{names} has no document with any text. Convert the annotations again.")
    return references


class Predictor:
    """Predicts from the references' raw text, or else from their own parse and mentions.

    `skipped` components never run. `finder` is one whose threshold may change between runs.
    """

    def __init__(
        self,
        nlp: Language,
        references: Sequence[Doc],
        *,
        raw_text: bool,
        skipped: Iterable[str] = (),
        finder: str | None = None,
    ) -> None:
        self.nlp, self.finder = nlp, finder
        correctors = [n for n in nlp.pipe_names if nlp.get_pipe_meta(n).factory == "name_corrector"]
        skipped = {*skipped, *([] if raw_text else [*mention_finders(nlp), *correctors])}
        self._names = [name for name in nlp.pipe_names if name not in skipped]
        self._writers = {*extractor_names(nlp), *undeclared_names(nlp)}
        self._syntax = set(syntax_components(nlp))
        self._only_unparsed = self._syntax - set(encoders(nlp, set(self._names) - self._syntax))
        if raw_text:
            self.docs = [nlp.make_doc(reference.text) for reference in references]
        else:
            parsing = {*self._only_unparsed, *encoders(nlp, self._only_unparsed)}
            pipes = [name for name in self._names if name in parsing]
            # Tokens that were split at a gold span's edge would hint at the answer.
            own = in_own_tokens(nlp, pipes, references, mentions=True)
            self.docs = [without_gold(doc, mentions=True) for doc in own]
        self._unparsed = [n for n, doc in enumerate(self.docs) if not doc.has_annotation("DEP")]
        self._finder_predictions: list[Any] | None = None
        self._finder_threshold = None
        self._has_run = False

    def predict(self, first: str) -> list[Doc]:
        """Run the pipeline with its present settings. `first` names its first extractor."""
        names = self._start_again(first) if self._has_run else self._names
        self._has_run, writer = True, None
        for only_unparsed, group in groupby(names, lambda name: name in self._only_unparsed):
            if only_unparsed:
                self._run(list(group), self._unparsed)
                continue
            for name in group:
                if name == self.finder:
                    self._find_mentions(self.nlp.get_pipe(name))
                else:
                    self._run([name], range(len(self.docs)))
                writer = name if name in self._writers else writer
                if writer:
                    self._sign(writer)
        return self.docs

    def _start_again(self, first: str) -> list[str]:
        """Clear the results, and give the components that a change of thresholds can affect."""
        for doc in self.docs:
            set_relations(doc, ())
            set_events(doc, ())
        if self.finder:
            finder: Any = self.nlp.get_pipe(self.finder)
            first = first if finder.threshold == self._finder_threshold else self.finder
        later = self._names[self._names.index(first) :]
        return [name for name in later if name not in self._syntax]

    def _run(self, names: Sequence[str], numbers: Sequence[int]) -> None:
        """A component may return another Doc than it was given."""
        others = [name for name in self.nlp.pipe_names if name not in names]
        docs = self.nlp.pipe([self.docs[n] for n in numbers], disable=others, batch_size=BATCH_SIZE)
        shown = tqdm(docs, names[-1], len(numbers), leave=False, unit="doc", disable=None, delay=2)
        for number, doc in zip(numbers, shown, strict=True):
            self.docs[number] = doc

    def _find_mentions(self, finder: Any) -> None:
        parts = list(batches(self.docs, BATCH_SIZE))
        if self._finder_predictions is None:
            self._finder_predictions = [finder.predict(docs) for docs in parts]
        for docs, predictions in zip(parts, self._finder_predictions, strict=True):
            finder.set_annotations(docs, predictions)
        self._finder_threshold = finder.threshold

    def _sign(self, name: str) -> None:
        """Credit the component with the results that name no component as their source."""
        for doc in self.docs:
            for kind in KINDS:
                claim_results(doc, kind, name, self._writers)


def count_labels(docs: Iterable[Doc]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for doc in docs:
        counts.update(relation.label for relation in get_relations(doc))
        counts.update(event.label for event in get_events(doc))
    return counts
