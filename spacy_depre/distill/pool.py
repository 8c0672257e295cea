"""The text that questions are chosen from: a sample, read by all the teacher but its slow part."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..annotations import get_info, set_info
from ..bulk.annotator import Annotator
from ..bulk.progress import Progress
from ..bulk.run import Engine, watched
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

    `questions` is roughly what it would cost to judge them all.
    """

    docs: dict[str, Doc] = field(default_factory=dict)
    claims: dict[str, list[Claim]] = field(default_factory=dict)
    failures: list[Json] = field(default_factory=list)
    questions: int = 0
    words: int = 0

    def add(self, key: str, doc: Doc, asker: Asker) -> None:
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

    def is_full(self, budget: float) -> bool:
        return self.words >= MOST_WORDS or self.questions >= CHOICE * budget


def read_pool(
    job: SampleJob,
    keys: Sequence[str],
    engine: Engine,
    asker: Asker,
    budget: float,
    least: int,
    warn: Callable[[str], None],
) -> Pool:
    """Read the job's documents, which have these `keys`: the first `least`, and on until full."""
    pool = Pool()
    reading = ReadingJob(job.model, job.source, job.batch_size, job.gpu_id, job.code)
    reading = replace(reading, positions=job.positions)
    with closing(_records(reading, engine, warn)) as records:  # type: ignore[type-var]
        for number, (key, record) in enumerate(zip(keys, records, strict=False), 1):
            if "reason" in record:
                pool.failures.append(record)
            else:
                packed = DocBin(store_user_data=True).from_bytes(b64decode(record["meta"][PACKED]))
                pool.add(key, next(packed.get_docs(asker.nlp.vocab)), asker)
            if number >= least and pool.is_full(budget):
                break
    return pool


def _records(job: SampleJob, engine: Engine, warn: Callable[[str], None]) -> Iterator[Json]:
    with closing(Progress(lambda: len(job.positions), warn)) as progress:
        progress.start(0)
        with closing(watched(job, engine, 0, progress)) as batches:
            yield from (json.loads(each.line) for results in batches for each in results)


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
    doc.user_data.pop(("._.", "trf_data", None, None), None)
    packed = b64encode(DocBin(docs=[doc], store_user_data=True).to_bytes()).decode()
    set_info(doc, replace(get_info(doc), meta={PACKED: packed}))
    return doc
