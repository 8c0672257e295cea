"""A teacher's pipeline, asked about single findings of another model."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import from_record, register_extensions
from ..annotations.finders import ENTS, FINDINGS, SPANS
from ..annotations.storage import offsets
from ..annotations.tokens import token_offsets
from ..inputs.raw import Json
from ..pipeline.interfaces import extracted_kinds, symmetric_labels
from ..pipeline.probabilities import Candidate, GivesProbabilities, Probabilities
from ..pipeline.whitespace import add_layout_pipes
from ..ready import load
from ..teachers.answers import AnswerStore
from ..teachers.base import Teacher
from .annotator import import_code
from .job import Job

PARSED_DOCUMENTS = 200


class Claimed(NamedTuple):
    """A relation in the `document` of that number. `args` has each one's start, end and type."""

    id: str
    document: int
    label: str
    args: Sequence[tuple[int, int, str]]

    @property
    def places(self) -> tuple[tuple[int, int], ...]:
        return tuple((start, end) for start, end, _ in self.args)


class Judge:
    """The teacher parses a document for itself, but takes over its mentions and pronouns.

    It is not asked for details, which would cost several times the questions of their relations.
    """

    def __init__(self, job: Job) -> None:
        self.name, self._digests = job.model, [job.model_digest(), job.code_digest()]
        register_extensions()
        if job.code is not None:
            import_code(job.code)
        if job.gpu_id >= 0:
            spacy.require_gpu(job.gpu_id)
        self.nlp = load(job.model)
        add_layout_pipes(self.nlp)
        self._pipes: list[Any] = [
            pipe
            for name, pipe in self.nlp.pipeline
            if isinstance(pipe, GivesProbabilities)
            and "relations" in extracted_kinds(self.nlp, name)
        ]
        if not self._pipes:
            raise ValueError(
                f"{job.model} has no component that can judge a relation. Give --verify a pipeline "
                f"from `spacy depre init-pipeline`, or a trained one."
            )
        for pipe in self._pipes:
            if isinstance(pipe, Teacher):
                pipe.check_ready()
                if hasattr(pipe, "keep_answers"):
                    pipe.use(pipe.schema.without_details())
        self._labels = [set(pipe.labels) for pipe in self._pipes]
        self._symmetric = symmetric_labels(self.nlp)
        self._skipped = [name for name in self.nlp.pipe_names if _annotates(self.nlp, name)]

    def keep_answers(self, store: AnswerStore) -> list[str]:
        """Gives what names this teacher there: its files, and any model that lies outside them."""
        store.serve(self.nlp)
        models = (part for pipe in self._pipes for part in getattr(pipe, "model_key", ()))
        return [*self._digests, *models]

    def knows(self, claimed: Claimed) -> bool:
        """Whether it has the label, for mentions of these types."""
        return bool(self._knowing(claimed))

    def reader(self, record_at: Callable[[int], Json]) -> Callable[[int], Doc]:
        """Gives the document of each number as the teacher needs it."""

        @lru_cache(PARSED_DOCUMENTS)
        def doc_at(number: int) -> Doc:
            record = record_at(number)
            record["tokens"] = token_offsets(self.nlp.make_doc(record["text"]))
            return self.nlp(from_record(self.nlp.vocab, record), disable=self._skipped)

        return doc_at

    def __call__(self, claims: Sequence[Claimed], docs: Sequence[Doc]) -> list[float | None]:
        """Each one's probability in its Doc, from 0.5 for a yes. None if there is no ruling."""
        answers: list[list[Probabilities]] = [[] for _ in claims]
        candidates = list(map(_candidate, claims, docs))
        for pipe in self._pipes:
            own = [n for n, claimed in enumerate(claims) if pipe in self._knowing(claimed)]
            asked = [docs[n] for n in own], [[candidates[n]] for n in own]
            found = pipe.probabilities(*asked, floor=0.0) if own else []
            for number, answer in zip(own, found, strict=True):
                answers[number].append(answer)
        return list(map(self._score, claims, candidates, map(Probabilities.join, answers)))

    def _score(self, claimed: Claimed, candidate: Candidate, answer: Probabilities) -> float | None:
        places = list(map(offsets, candidate.spans))
        orders = [places, places[::-1]] if claimed.label in self._symmetric else [places]
        for relation in answer.relations:
            if relation.label == claimed.label and list(map(offsets, relation.args)) in orders:
                return relation.score
        return None if answer.judged == [] else 0.0

    def _knowing(self, claimed: Claimed) -> list[Any]:
        types = [type_ for *_, type_ in claimed.args]
        return [
            pipe
            for pipe, labels in zip(self._pipes, self._labels, strict=True)
            if claimed.label in labels
            if not isinstance(pipe, Teacher) or pipe.schema.relations[claimed.label].links(*types)
        ]


def _candidate(claimed: Claimed, doc: Doc) -> Candidate:
    spans: Any = (doc.char_span(*each, alignment_mode="expand") for each in claimed.args)
    return Candidate(tuple(spans), [claimed.label])


def _annotates(nlp: Language, name: str) -> bool:
    """Whether it writes or changes mentions or findings, which the document has already."""
    meta = nlp.get_pipe_meta(name)
    return any(
        each.startswith((ENTS, SPANS, *FINDINGS)) for each in (*meta.assigns, *meta.requires)
    )
