"""The job that `apply`'s engines run for `distill`: a sample, with the teacher's targets."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, cast

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..annotations import get_info, set_info
from ..bulk.annotator import Annotator
from ..bulk.items import OutputLine, RunStopped, batches, success
from ..bulk.job import Job
from ..inputs.documents import DocumentSource
from ..inputs.keys import digest
from ..inputs.raw import Json, RawDocument
from ..pipeline.base import batches as doc_batches
from ..pipeline.probabilities import pipeline_probabilities
from ..teachers.answers import AnswerStore, BudgetSpent
from ..training.callbacks import in_bfloat16

FACTORY = "spacy_depre_soft_targets"
# The key of a record that holds the targets, which have the version.
TARGETS, LABELS_VERSION = "targets", 2
# All that a pipeline reads of a record, beside its text.
GIVEN = ("spans", "clusters", "tokens", "sentences")
# Why a run stops at the end of its budget. A worker sends back no more than the message.
SPENT = "The budget is spent."
# Each pass over the input gathers so many documents.
DOCUMENTS_A_PASS = 10_000

Mentions = frozenset[tuple[Any, ...]]


class Input(NamedTuple):
    """What the teacher reads of a document. The `key` depends on that alone, not on metadata.

    `text` is None for a PDF or the like, which only a worker converts, and for what is unreadable.
    """

    key: str
    text: str | None = None
    mentions: Mentions = frozenset()

    @classmethod
    def of(cls, item: RawDocument) -> "Input":
        # Labelling will report what cannot be read.
        with suppress(ValueError, TypeError):
            if item.kind != "file" and isinstance((record := item.record())["text"], str):
                text, given = record["text"], {k: record[k] for k in GIVEN if record.get(k)}
                key = digest(json.dumps([text, given], sort_keys=True))
                return cls(key if given else cls.plain_key(text), text, cls.mentions_in(record))
        return cls(item.key)

    @staticmethod
    def plain_key(text: str) -> str:
        """The key of a document that comes with nothing but its text."""
        return RawDocument("", "text", text).key

    @staticmethod
    def mentions_in(record: Json) -> Mentions:
        spans = record.get("spans") or ()
        return frozenset((s.get("start"), s.get("end"), s.get("label")) for s in spans)


@dataclass(frozen=True)
class SampleJob(Job):
    """Reads the `extra` documents, and then those at the source's `positions`, in that order."""

    positions: Sequence[int] = ()
    extra: Sequence[RawDocument] = ()

    def batches(self, skip: int) -> Iterator[list[RawDocument]]:
        items = islice(chain(self.extra, in_order(self.source, self.positions)), skip, None)
        return batches(items, lambda done: self.pace.batch_size(skip + done, self.batch_size))


@dataclass(frozen=True)
class LabellingJob(SampleJob):
    """A slow model is asked through `answers`, which may have a budget."""

    bfloat16: bool = False
    answers: AnswerStore | None = None

    def annotator(self) -> "Labeller":
        settings: dict[str, Any] = {"gpu_id": self.gpu_id, "code": self.code}
        return Labeller(self.model, bfloat16=self.bfloat16, answers=self.answers, **settings)


class Labeller(Annotator):
    """Adds to each record its input's `key`, the `targets`, and the `speed` of its batch."""

    def __init__(
        self, model: str, *, bfloat16: bool, answers: AnswerStore | None, **settings: Any
    ) -> None:
        super().__init__(model, **settings)
        self._answers = answers
        if answers is not None:
            answers.serve(self._nlp)
        if bfloat16:
            _use_bfloat16(self._nlp)
        self._targets = cast(SoftTargets, self._nlp.add_pipe(FACTORY))

    def annotate(self, items: Sequence[RawDocument]) -> list[OutputLine]:
        before, questions = self._times(), self._questions()
        try:
            results = super().annotate(items)
        except RunStopped as error:
            if isinstance(error.__cause__, BudgetSpent):
                raise RunStopped(SPENT) from error
            raise
        clock, cpu = (now - then for now, then in zip(self._times(), before, strict=True))
        records = {n: json.loads(each.line) for n, each in enumerate(results) if not each.failed}
        words = sum(record["meta"][TARGETS]["words"] for record in records.values())
        speed = {"clock": words / max(clock, 1e-6), "cpu": words / max(cpu, 1e-6)}
        for n, record in records.items():
            key, targets = Input.of(items[n]).key, record["meta"].pop(TARGETS)
            if self._answers is not None:
                targets["questions"] = (self._questions() - questions) / len(records)
            results[n] = success(record | {"key": key, TARGETS: targets, "speed": speed})
        return results

    def _questions(self) -> int:
        return 0 if self._answers is None else self._answers.asked + self._answers.recalled

    def _times(self) -> tuple[float, float]:
        """Seconds, without those spent on the targets."""
        return time.perf_counter() - self._targets.clock, time.process_time() - self._targets.cpu


@Language.factory(FACTORY, assigns=["doc.user_data"])
class SoftTargets:
    """A last component, which puts the teacher's probabilities in each Doc's metadata.

    Asking again costs little: an encoder has left its vectors on the Doc, and an entailment or
    chat model remembers its answers. `clock` and `cpu` are the seconds that it took.
    """

    def __init__(self, nlp: Language, name: str) -> None:
        self.nlp = nlp
        self.clock = self.cpu = 0.0

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in doc_batches(stream, batch_size):
            clock, cpu = time.perf_counter(), time.process_time()
            for doc, found in zip(docs, pipeline_probabilities(self.nlp, docs), strict=True):
                targets = found.to_record() | {"words": len(doc), "version": LABELS_VERSION}
                info = get_info(doc)
                set_info(doc, replace(info, meta=info.meta | {TARGETS: targets}))
            self.clock += time.perf_counter() - clock
            self.cpu += time.process_time() - cpu
            yield from docs


def in_order(source: DocumentSource, positions: Sequence[int]) -> Iterator[RawDocument]:
    for wanted in minibatch(positions, DOCUMENTS_A_PASS):
        found: dict[int, RawDocument | None] = dict.fromkeys(wanted)
        for position, item in zip(range(max(wanted) + 1), source.items(), strict=False):
            if position in found:
                found[position] = item
        yield from filter(None, found.values())


def _use_bfloat16(nlp: Language) -> None:
    for name, pipe in nlp.pipeline:
        if nlp.get_pipe_meta(name).factory == "transformer":
            module = pipe.model.transformer  # type: ignore[attr-defined]
            # Left to autocast, these weights would be converted again for every batch.
            for layer in module.modules():
                if isinstance(layer, torch.nn.Linear):
                    layer.to(torch.bfloat16)
            module.forward = partial(in_bfloat16, module.forward)
