"""Having the teacher label dev and a sample of the input, but nothing that it labelled before."""

import json
import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from itertools import islice, permutations
from pathlib import Path

import spacy
from spacy.tokens import Doc

from ..annotations import to_record
from ..bulk.job import FEWEST_IN_A_BATCH
from ..bulk.progress import Progress
from ..bulk.run import Engine
from ..inputs.keys import digest, text_key
from ..inputs.listing import SkippedFiles
from ..inputs.raw import Json, RawDocument
from ..inputs.results import ANSWERS
from ..teachers.answers import AnswerStore
from ..teachers.schema import Definition
from .aimed import Aimed, aim
from .budget import Budget
from .labeller import TARGETS, Input, LabellingJob
from .life import signs_of_life
from .picks import PickLog
from .pool import Pool
from .request import Request
from .store import LabelStore, version
from .teacher import TeacherTraits


@dataclass(frozen=True)
class Sample:
    """The input's position of each distinct document, by its key, in the order of labelling.

    That order depends on the seed and the content alone, so a larger budget extends a smaller one.
    """

    positions: dict[str, int]
    repeated: int
    in_dev: int

    @classmethod
    def draw(cls, documents: Iterable[Input], dev_texts: Container[str], seed: int) -> "Sample":
        """`dev_texts` are as `text_key` gives them."""
        positions: dict[str, int] = {}
        repeated = in_dev = 0
        for position, document in enumerate(documents):
            if dev_texts and document.text and text_key(document.text) in dev_texts:
                in_dev += 1
            else:
                repeated += positions.setdefault(document.key, position) != position
        order = sorted(positions, key=lambda key: digest(f"{seed} {key}"))
        return cls({key: positions[key] for key in order}, repeated, in_dev)


@dataclass(frozen=True)
class Labelled:
    """The `keys` of the labelled sample, in its order, and those of the dev documents.

    `counts` are of the input's documents. `failures` is the file of those that failed, if any did.
    `aimed` has the answers about documents that were not labelled whole.
    """

    store: LabelStore
    keys: list[str]
    dev_keys: list[str]
    counts: dict[str, int]
    failures: Path | None
    aimed: Aimed | None

    def dev_records(self) -> list[Json]:
        return list(self.store.records(self.dev_keys))

    def summary(self) -> str:
        counts, parts = self.counts | (self.aimed.counts if self.aimed else {}), []
        if self.keys or not self.aimed:
            parts.append(
                "Labelled {labelled:,} of {input:,} documents, {earlier:,} of them in earlier runs."
            )
        if self.aimed:
            parts.append(
                "Aimed {questions:,} questions, {new_questions:,} of them new, at {read:,} of "
                "{input:,} documents."
            )
        parts.append("Left out {repeated:,} repeats, and {in_dev:,} that are in dev.")
        return " ".join(parts).format(**counts)


def as_input(reference: Doc, *, raw_text: bool) -> RawDocument:
    """The text, and unless `raw_text` its tokens, sentences and mentions too. Never an answer."""
    record = to_record(reference, tokens=True)
    keys = ("text",) if raw_text else ("text", "tokens", "sentences", "spans")
    return RawDocument("dev", "json", json.dumps({key: record.get(key) for key in keys}))


class Labelling:
    """The teacher labels whole documents if the budget covers them, or answers aimed questions.

    `never_held_out` are texts that a student learns from elsewhere, as `text_key` gives them.
    """

    def __init__(
        self,
        request: Request,
        engine: Engine,
        teacher: TeacherTraits,
        never_held_out: Container[str],
        say: Callable[[str], None],
        warn: Callable[[str], None],
    ) -> None:
        self.request, self.engine, self.teacher = request, engine, teacher
        self.never_held_out, self.say, self.warn = never_held_out, say, warn
        self.store = LabelStore(request.labels, request.job)
        self.budget = Budget.of(request, teacher)
        self.failures: Path | None = None

    def label(self, dev: Sequence[Doc]) -> Labelled:
        request, store, warn = self.request, self.store, self.warn
        if request.max_questions and not self.teacher.asks:
            warn("This teacher asks no questions. Limit it with --max-docs or --max-minutes.")
        sample = self._sample(dev)
        for path in filter(Path.is_file, (folder / ANSWERS for folder in request.verdicts)):
            with self._answers() as verified:
                verified.include(path)
        dev_items = [as_input(doc, raw_text=self.teacher.raw_text) for doc in dev]
        dev_keys = [self._recalled(item).key for item in dev_items]
        # Labels that exist come first, so that a budget never pays for others in their place.
        kept = [key for key in sample.positions if key in store][: request.max_docs]
        others = (key for key in sample.positions if key not in store)
        new = list(islice(others, self.budget.documents_after(len(kept))))
        earlier = {key for key in (*kept, *dev_keys) if key in store}
        earlier -= _to_ask_again(store.records(sorted(earlier)), request, self.teacher, warn)

        distinct_dev = dict(zip(dev_keys, dev_items, strict=True))
        extra = [item for key, item in distinct_dev.items() if key not in earlier]
        again = [sample.positions[key] for key in kept if key not in earlier]
        aimed = None
        if self.teacher.asks:
            # A reply that is asked for again must not come from the kept answers.
            with nullcontext() if request.retry_empty else self._answers() as answers:
                self._extend(replace(request.job, answers=answers), extra, again)
            left = self.budget.questions_after(store.records(kept))
            aimed = self._ask({key: sample.positions[key] for key in new}, left) if new else None
        else:
            self._extend(request.job, extra, again, [sample.positions[key] for key in new])

        wanted = {*kept, *new}
        keys = [key for key in sample.positions if key in wanted and key in store]
        store.keep_aimed(aimed.records if aimed else [])
        self._check_failures(bool(keys or (aimed and aimed.records)), dev_keys)
        counts = {
            "input": len(sample.positions) + sample.repeated + sample.in_dev,
            "repeated": sample.repeated,
            "in_dev": sample.in_dev,
            "labelled": len(keys),
            "earlier": len(earlier.intersection(keys)),
        }
        return Labelled(store, keys, dev_keys, counts, self.failures, aimed)

    def _sample(self, dev: Sequence[Doc]) -> Sample:
        skipped = SkippedFiles()
        documents = map(self._recalled, self.request.job.source.items(skipped))
        with signs_of_life(self.say, "Still listing the input."):
            sample = Sample.draw(documents, {text_key(d.text) for d in dev}, self.request.seed)
        for message in skipped.messages():
            self.warn(message)
        return sample

    def _recalled(self, item: RawDocument) -> Input:
        self.store.recall(document := Input.of(item))
        return document

    def _answers(self, questions: int | None = None, seconds: float = math.inf) -> AnswerStore:
        path = (self.request.labels / "answers.sqlite").absolute()
        limit = None if seconds == math.inf else max(seconds, 0)
        return AnswerStore(path, max_questions=questions, max_seconds=limit, count_kept=True)

    def _ask(self, positions: dict[str, int], questions: int | None) -> Aimed | None:
        """Spend so many more questions on these documents, in whichever way gives more."""
        if self.teacher.aimed and self.request.aim and (aimed := self._aim(positions, questions)):
            return aimed
        job = self.request.job
        if questions is not None:
            # The batch in which the budget ends gives no labels.
            size = FEWEST_IN_A_BATCH if self.teacher.chat_relations else 1
            job = replace(job, batch_size=min(job.batch_size, size))
            questions //= self.request.workers
        with self._answers(questions) as answers:
            self._extend(replace(job, answers=answers), [], [], list(positions.values()))
        return None

    def _aim(self, positions: dict[str, int], questions: int | None) -> Aimed | None:
        """None if the budget covers all the documents that could be chosen from."""
        asker, store, request = self.teacher.aimed, self.store, self.request
        assert asker is not None
        log = PickLog(request.labels / "picks.txt")
        picked = positions.keys() & (log.documents(held_out=True) | log.documents(held_out=False))
        reach = self.budget.reach(questions)
        if reach == math.inf or not (picked or (reach and store.seconds < self.budget.seconds)):
            return None
        if request.job.gpu_id >= 0:
            spacy.require_gpu(request.job.gpu_id)
        keys = sorted(positions, key=lambda key: key not in picked)
        job = replace(request.job, positions=[positions[key] for key in keys])
        pool = Pool(asker, reach)
        with signs_of_life(self.say, lambda: f"Parsed {pool.words:,} words to ask about."):
            asker.check_ready()
            pool.read(job, keys, self.engine, least=len(picked), warn=self.warn)
        if pool.questions <= reach:
            return None
        pool.order_as(positions)
        before = store.seconds
        with self._answers(questions, self.budget.seconds - before) as answers:
            asker.keep_answers(answers)
            aimed = aim(
                pool,
                answers,
                log,
                never_held_out=None if request.dev else self.never_held_out,
                seed=request.seed,
                after_round=lambda: store.set_seconds(before + answers.seconds),
                say=self.say,
            )
        self.failures = store.keep_failures(aimed.failures) or self.failures
        return aimed

    def _extend(
        self,
        job: LabellingJob,
        extra: Sequence[RawDocument],
        again: Sequence[int],
        new: Sequence[int] = (),
    ) -> None:
        """Only the documents at the `new` positions count against the budget of time."""
        store, seconds, free = self.store, self.budget.seconds, len(extra) + len(again)
        new = new if store.seconds < seconds else ()
        if count := free + len(new):
            job = replace(job, positions=[*again, *new], extra=extra)
            progress = Progress(lambda: count, self.warn, lambda: seconds - store.seconds)
            with closing(progress):
                failures = store.extend(job, self.engine, progress, seconds, free)
            progress.explain_empty_result()
            self.failures = failures or self.failures

    def _check_failures(self, has_labels: bool, dev_keys: Sequence[str]) -> None:
        if not (failures := self.failures):
            return
        if not (has_labels and all(key in self.store for key in dev_keys)):
            which = "dev documents" if has_labels else "all the input"
            raise ValueError(f"The teacher failed on {which}. {failures} has the reasons.")
        self.warn(
            f"The teacher failed on some documents, which the next run asks again. See {failures}"
        )


def _to_ask_again(
    records: Iterable[Json], request: Request, teacher: TeacherTraits, warn: Callable[[str], None]
) -> set[str]:
    """With --retry-empty, the keys of those in which nothing was found, or a reply was lost."""
    if not (request.retry_empty or teacher.chat_relations):
        return set()
    empty, lost = set(), set()
    for record in records:
        if not (record["relations"] or record["events"]):
            empty.add(record["key"])
        if teacher.chat_relations and _may_lack_a_reply(record, teacher.chat_relations):
            lost.add(record["key"])
    if request.retry_empty:
        return empty | lost
    if lost:
        warn(
            f"Version 0.2.0 took a reply that was cut off or refused for 'no relations', and "
            f"{len(lost):,} of its labels may hold one. Add --retry-empty to ask again."
        )
    return set()


def _may_lack_a_reply(record: Json, definitions: Collection[Definition]) -> bool:
    """Whether labels of version 1 are empty, or leave unjudged a pair that was asked about."""
    if version(record) > 1:
        return False
    starts = [start for start, _ in record.get("sentences", ())]
    judged = {tuple(s["start"] for s in each["args"]) for each in record[TARGETS]["judged"] or ()}
    sentences = defaultdict(list)
    for span in record["spans"]:
        sentences[bisect_right(starts, span["start"])].append(span)
    return not record["spans"] or any(
        (head["start"], tail["start"]) not in judged
        and any(each.fits(head["label"], tail["label"]) for each in definitions)
        for spans in sentences.values()
        for head, tail in permutations(spans, 2)
    )
