"""A whole run: label, prepare, train and compare."""

import json
import shutil
from collections import Counter
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import spacy
from spacy.cli.train import train
from spacy.vocab import Vocab

from ..annotations import get_relations
from ..annotations.docbin import write_docs
from ..bulk.run import Engine
from ..evaluation.curves import LEAST_TO_TUNE, Goal
from ..evaluation.predict import count_labels, read_references
from ..evaluation.report import PipelineEvaluation
from ..evaluation.saving import save_thresholds
from ..files import replacing_folder
from ..inputs.keys import text_key
from ..inputs.raw import Json
from ..inputs.results import read_documents
from ..pipeline.factories import recipe
from ..training.choices import Choices
from ..training.schedule import minutes_here
from .budget import HELD_OUT_SHARE, HELD_OUT_WORDS
from .diagnosis import Diagnosis
from .excerpts import excerpts
from .labelling import Labelled, Labelling
from .life import signs_of_life
from .report import VERSION, decisions, judges_only_these, score, student_records, words_per_second
from .request import Request, check_gold
from .store import writing
from .student import FEW_EXAMPLES, LabelCounts, Student
from .teacher import TeacherTraits
from .verdicts import Verdicts

# The folder in which a student trains.
UNFINISHED = "unfinished"
HELD_OUT = "held_out.spacy"


class Distillation:
    """Call `label`, `prepare` and `train` in turn, with the request `locked`.

    `references` are the gold dev Docs, or else the teacher's decisions on held-out text.
    """

    labelled: Labelled
    counts: LabelCounts

    def __init__(
        self, request: Request, say: Callable[[str], None], warn: Callable[[str], None]
    ) -> None:
        request.check()
        self.request, self.say, self.warn = request, say, warn
        self.config, self.model = request.folder / "config.cfg", request.folder / "model-best"
        self.dev = request.dev or [request.folder / HELD_OUT]
        self.teacher = TeacherTraits.of(request.job.model, request.parser)
        self.raw_text, self.blank = self.teacher.raw_text, type(self.teacher.base)()
        self.references = read_references(request.dev, self.blank) if request.dev else []
        gold = list(read_documents(request.gold, Vocab()))
        self.gold_labels, self.gold_texts = count_labels(gold), {text_key(d.text) for d in gold}
        known = self.teacher.labels and self.teacher.labels.union(self.gold_labels)
        self.verdicts, self.diagnosis = Verdicts(request.verdicts, known, warn), Diagnosis()
        self.gold_texts.update(map(text_key, self.verdicts.records))
        self.known_labels, self.asks = self.teacher.labels, self.teacher.asks
        self.only_precision = False
        if request.gold:
            check_gold("--data", self.gold_labels, self.teacher.labels)
        if request.dev:
            check_gold("--dev", count_labels(self.references), self.teacher.labels)

    @property
    def components(self) -> list[str]:
        return list(self.request.components or self.counts.components())

    @property
    def has_negatives(self) -> bool:
        return self.counts.negatives or self.request.unjudged_negative

    @property
    def tunes(self) -> bool:
        """A student with gold data, or one of mere rules, should not aim at agreement."""
        fits = self.request.dev or (self.has_negatives and not self.request.gold)
        fits = fits and not self.only_precision
        return bool(fits) and count_labels(self.references).total() >= LEAST_TO_TUNE

    def label(self, engine: Engine) -> None:
        request, dev = self.request, self.references
        labelling = Labelling(request, engine, self.teacher, self.gold_texts, self.say, self.warn)
        self.labelled = labelling.label(dev)
        self.say(self.labelled.summary())
        if request.verdicts:
            self.say(f"{self.verdicts.count:,} verdicts override the teacher.")
        self.only_precision = bool(dev) and judges_only_these(dev, self.labelled.dev_records())

    def prepare(self) -> None:
        """Write the shards and the config."""
        with signs_of_life(self.say, "Still preparing the examples."):
            self._prepare()

    def _prepare(self) -> None:
        request = self.request
        if not request.dev:
            self._hold_out()
        dev_texts = {text_key(doc.text) for doc in self.references}
        split = (doc for doc in self.references if doc.has_annotation("SENT_START"))
        dev_sentences = {text_key(sentence.text) for doc in split for sentence in doc.sents}
        self.counts = LabelCounts.of(self._lessons(dev_texts, self.diagnosis.add_findings))
        for name, foreseen in self.labelled.aimed.foreseen.items() if self.labelled.aimed else ():
            self.diagnosis.add_foreseen(name, foreseen)
        self._check_counts()
        choices = Choices(
            self.components,
            parser=self.teacher.parser,
            mentions=self.teacher.mentions,
            facts=True,
            epochs=request.epochs,
            seed=request.seed,
        )
        student = Student(
            request.folder,
            self.teacher,
            choices,
            request.gold,
            self.dev,
            request.unjudged_negative,
            frozenset(self.gold_labels),
            self.counts.needs_whole_documents,
            aimed=bool(self.labelled.aimed),
        )
        left_out: Counter[str] = Counter()
        with replacing_folder(request.folder) as scratch:
            plan = student.prepare(scratch, self._lessons(dev_texts), dev_sentences, left_out)
            if not request.dev:
                write_docs(scratch / HELD_OUT, student.parsed(self.references))
            plan.config.to_disk(scratch / self.config.name, interpolate=False)
        del self.teacher  # Training loads the parser and its vectors anew.
        if left_out:
            self.say(f"Left out {left_out.total():,} sentences that are in dev.")
        for note in plan.notes:
            self.warn(note)
        minutes = minutes_here(plan.seconds)
        self.say(f"Wrote {self.config}. Training takes roughly {minutes} min here.")

    def train(self) -> dict[str, Any]:
        """Train, tune and score the student, which only then replaces any earlier one.

        Gives the report.
        """
        unfinished = self.request.folder / UNFINISHED
        model = unfinished / self.model.name
        with writing(unfinished):
            train(self.config, unfinished, use_gpu=self.request.job.gpu_id)
        with signs_of_life(self.say, "Still comparing the student with its teacher."):
            self._choose(model)
            report = self._compare(model)
        with replacing_folder(self.request.folder) as scratch:
            (scratch / "report.json").write_text(json.dumps(report, indent=2) + "\n", "utf-8")
            for name in ("model-best", "model-last"):
                (unfinished / name).rename(scratch / name)
        with suppress(OSError):  # It stays if the user has put something there.
            unfinished.rmdir()
        return report

    def _choose(self, model: Path) -> None:
        """Tune the best checkpoint, or else put the last in its place."""
        if self.tunes:
            nlp = spacy.load(model)
            tuned = PipelineEvaluation(nlp, read_references(self.dev, nlp), goal=Goal()).tuned
            save_thresholds(model / "config.cfg", tuned)
        else:
            # The score that training shows rests on too little to choose a checkpoint.
            with writing(model.parent):
                shutil.rmtree(model)
                shutil.copytree(model.with_name("model-last"), model)

    def _lessons(
        self, dev_texts: Container[str], note: Callable[[Json], None] = lambda _: None
    ) -> Iterator[Json]:
        """The records that the student learns from. `note` sees each of the teacher's."""
        labelled, finds_mentions = self.labelled, self.teacher.mentions == "learn"
        whole = ((record, False) for record in labelled.store.records(labelled.keys))
        aimed = labelled.aimed.records if labelled.aimed else []
        for record, is_cut in chain(whole, ((record, not finds_mentions) for record in aimed)):
            if text_key(record["text"]) not in dev_texts:
                note(record)
                record = self.verdicts.overrule(record)
                yield from excerpts(record) if is_cut else [record]
        yield from self.verdicts.lessons(dev_texts)

    def _compare(self, model: Path) -> dict[str, Any]:
        labelled, references = self.labelled, self.references
        kinds = sorted({recipe(name)["schedule"]["learns"] for name in self.components})
        found = student_records(model, references, raw_text=self.raw_text)
        scores = partial(score, references, kinds=kinds, only_precision=self.only_precision)
        teacher = scores(labelled.dev_records()) if self.request.dev else {}
        if timed := labelled.keys or labelled.dev_keys:
            teacher["words_per_second"] = words_per_second(labelled.store.records(timed))
        student = scores(found) | {"words_per_second": words_per_second(found)}
        for reference, record in zip(references, found, strict=True):
            self.diagnosis.add_misses(reference, get_relations(reference), record)
        labels = self.diagnosis.labels(self.known_labels, self.gold_labels, student, soft=self.asks)
        return {
            "version": VERSION,
            "against": "gold" if self.request.dev else "teacher",
            "raw_text": self.raw_text,
            "only_precision": self.only_precision,
            "tuned": self.tunes,
            "documents": labelled.counts | {"compared": len(references)},
            "words": self.counts.words,
            "examples": {kind: dict(counts) for kind, counts in self.counts.labels.items()},
            "teacher": teacher,
            "student": student,
            "labels": labels,
            "aimed": labelled.aimed and labelled.aimed.counts,
            "verdicts": self.verdicts.count,
        }

    def _hold_out(self) -> None:
        """Make the teacher's decisions on the first texts that gold lacks the references."""
        keys, aimed = self.labelled.keys, self.labelled.aimed
        if len(keys) < 2 and not (aimed and aimed.held_out):
            raise ValueError(
                f"The teacher labelled {len(keys)} documents whole, and a student needs hundreds. "
                f"Raise the budget or, if each line of a text file is a document, add --lines."
            )
        seen, words = set(self.gold_texts), 0
        for record in self.labelled.store.records(keys):
            if record["text"].strip() and (key := text_key(record["text"])) not in seen:
                seen.add(key)
                self.references.append(decisions(record, self.blank.vocab))
                words += len(self.references[-1])
            if words >= HELD_OUT_WORDS or len(self.references) >= HELD_OUT_SHARE * len(keys):
                break
        if aimed:
            self.references += (decisions(record, self.blank.vocab) for record in aimed.held_out)
        if not self.references:
            raise ValueError(
                "No document can be held out, as each is empty or is in --data. Give more text, "
                "or --dev."
            )

    def _check_counts(self) -> None:
        if not any(self.counts.labels.values()):
            raise ValueError(
                f"The teacher found no relations or events in {self.counts.words:,} words, so "
                f"there is nothing to learn. Label more text, or see what it finds in a few "
                f"documents with `spacy depre render`."
            )
        if rare := self.counts.rare_labels(self.teacher.labels, self.gold_labels):
            counts = ", ".join(f"{name} ({count})" for name, count in rare.items())
            self.warn(
                f"These labels have fewer than {FEW_EXAMPLES} examples, too few to learn well: "
                f"{counts}. Raise the budget, or give text in which they are commoner."
            )
        if not (self.has_negatives or self.request.gold):
            self.warn(
                "The teacher says only what is related, as rules do, so the student will relate "
                "nearly every pair. Add --unjudged-negative to count all other pairs as unrelated, "
                "or give gold --data."
            )
