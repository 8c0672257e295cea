"""The text that questions are chosen from: a sample, read by all the teacher but its slow part."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain
from math import ceil
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..annotations import get_info, set_info
from ..bulk.annotator import Annotator
from ..bulk.run import Engine
from ..inputs.raw import Json
from ..teachers.llm import LLMRelations
from ..teachers.statements import Claim
from .labeller import SampleJob
from .teacher import Asker, askers

PACKED = "spacy_depre_packed_doc"
# The pool holds so many times the questions that can be asked, and at most so many words.
CHOICE, MOST_WORDS = 25, 1_500_000


@dataclass
class Pool:
    """`docs` and their `claims`, by the key of their input.

    `questions` is roughly what it would cost to judge them all, and `budget` what may be spent.
    """

    asker: Asker
    budget: float
    docs: dict[str, Doc] = field(default_factory=dict)
    claims: dict[str, list[Claim]] = field(default_factory=dict)
    failures: list[Json] = field(default_factory=list)
    questions: int = 0
    words: int = 0

    def add(self, key: str, doc: Doc) -> None:
        asker = self.asker
        self.docs[key], self.claims[key] = doc, (claims := asker.claims(doc))
        self.words += len(doc)
        if isinstance(asker, LLMRelations):
            self.questions += ceil(len(doc) / asker.max_words) if claims else 0
        else:
            relations = asker.schema.relations
            self.questions += sum(len(relations[claim.label].statements) for claim in claims)

    def order_as(self, keys: Iterable[str]) -> None:
        """So that nothing depends on which documents were read first."""
        self.docs = {key: self.docs[key] for key in keys if key in self.docs}
        self.claims = {key: self.claims[key] for key in self.docs}

    def read(
        self,
        job: SampleJob,
        keys: Sequence[str],
        engine: Engine,
        *,
        least: int,
        warn: Callable[[str], None],
    ) -> None:
        """Add the job's documents, which have these `keys`: `least` of them, and on until full."""
        settings = job.model, job.source, job.batch_size, job.gpu_id, job.code
        warned = set[str]()
        with closing(engine(ReadingJob(*settings, positions=job.positions), 0)) as batches:
            results = zip(keys, chain.from_iterable(batches), strict=False)
            for number, (key, result) in enumerate(results, 1):
                for message in set(result.warnings) - warned:
                    warned.add(message)
                    warn(message)
                if result.failed:
                    self.failures.append(json.loads(result.line))
                else:
                    data = b64decode(json.loads(result.line)["meta"][PACKED])
                    packed = DocBin(store_user_data=True).from_bytes(data)
                    self.add(key, next(packed.get_docs(self.asker.nlp.vocab)))
                is_full = self.words >= MOST_WORDS or self.questions >= CHOICE * self.budget
                if is_full and number >= least:
                    break


@dataclass(frozen=True)
class ReadingJob(SampleJob):
    def annotator(self) -> "Reader":
        return Reader(self.model, gpu_id=self.gpu_id, code=self.code)


class Reader(Annotator):
    """Asks nothing, and sends each Doc back whole in its record's metadata."""

    def __init__(self, model: str, **settings: Any) -> None:
        super().__init__(model, **settings)
        for asker in askers(self._nlp):
            self._nlp.disable_pipe(asker.name)
        self._nlp.add_pipe(PACKED)


@Language.component(PACKED, assigns=["doc.user_data"])
def _pack(doc: Doc) -> Doc:
    doc.user_data.pop(("._.", "trf_data", None, None), None)  # type: ignore[call-overload]
    packed = b64encode(DocBin(docs=[doc], store_user_data=True).to_bytes()).decode()
    set_info(doc, replace(get_info(doc), meta={PACKED: packed}))
    return doc
