"""A whole run: label, prepare, train and compare."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from spacy.cli.train import train
from spacy.vocab import Vocab

from ..annotations.docbin import write_docs
from ..bulk.run import Engine
from ..evaluation.curves import LEAST_TO_TUNE, Goal
from ..evaluation.predict import count_labels, read_references
from ..evaluation.report import PipelineEvaluation
from ..evaluation.saving import save_thresholds
from ..files import replacing_folder
from ..inputs.keys import text_key
from ..inputs.results import read_documents
from ..pipeline.factories import recipe
from ..training.choices import Choices
from ..training.schedule import minutes_here
from .labelling import Labelled, label
from .report import VERSION, decisions, judges_only_these, score, student_records, words_per_second
from .request import Request, check_gold
from .store import writing
from .student import FEW_EXAMPLES, LabelCounts, Student
from .teacher import TeacherTraits

# Without gold dev data, this share of the documents is held out, up to so many words.
HELD_OUT_SHARE, HELD_OUT_WORDS = 0.1, 30_000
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
        self.labelled = label(request, engine, self.teacher, dev, self.warn)
        self.say(self.labelled.summary())
        self.only_precision = bool(dev) and judges_only_these(dev, self.labelled.dev_records())

    def prepare(self) -> None:
        """Write the shards and the config."""
        request, store = self.request, self.labelled.store
        if not request.dev:
            self._hold_out()
        dev_texts = {text_key(doc.text) for doc in self.references}
        split = (doc for doc in self.references if doc.has_annotation("SENT_START"))
        dev_sentences = {text_key(sentence.text) for doc in split for sentence in doc.sents}
        records = store.records(self.labelled.keys)
        keys = [record["key"] for record in records if text_key(record["text"]) not in dev_texts]
        self.counts = LabelCounts.of(store.records(keys))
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
        )
        left_out: Counter[str] = Counter()
        with replacing_folder(request.folder) as scratch:
            plan = student.prepare(scratch, store.records(keys), dev_sentences, left_out)
            if not request.dev:
                write_docs(scratch / HELD_OUT, student.parsed(self.references))
            if not self.tunes:
                # Of checkpoints with equal scores, spaCy keeps the last.
                weights = {key: weight and 0.0 for key, weight in plan.score_weights.items()}
                plan = replace(plan, score_weights=weights)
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
        if self.tunes:
            nlp = spacy.load(model)
            tuned = PipelineEvaluation(nlp, read_references(self.dev, nlp), goal=Goal()).tuned
            save_thresholds(model / "config.cfg", tuned)
        report = self._compare(model)
        with replacing_folder(self.request.folder) as scratch:
            (scratch / "report.json").write_text(json.dumps(report, indent=2) + "\n", "utf-8")
            for name in ("model-best", "model-last"):
                (unfinished / name).rename(scratch / name)
        with suppress(OSError):  # It stays if the user has put something there.
            unfinished.rmdir()
        return report

    def _compare(self, model: Path) -> dict[str, Any]:
        labelled, references = self.labelled, self.references
        kinds = sorted({recipe(name)["schedule"]["learns"] for name in self.components})
        found = student_records(model, references, raw_text=self.raw_text)
        scores = partial(score, references, kinds=kinds, only_precision=self.only_precision)
        teacher = scores(labelled.dev_records()) if self.request.dev else {}
        teacher["words_per_second"] = words_per_second(labelled.store.records(labelled.keys))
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
            "student": scores(found) | {"words_per_second": words_per_second(found)},
        }

    def _hold_out(self) -> None:
        """Make the teacher's decisions on the first texts that gold lacks the references."""
        keys = self.labelled.keys
        if len(keys) < 2:
            raise ValueError(
                f"The teacher labelled {len(keys)} documents, and a student needs hundreds. If "
                f"each line of a text file is a document, add --lines."
            )
        seen, words = set(self.gold_texts), 0
        for record in self.labelled.store.records(keys):
            if record["text"].strip() and (key := text_key(record["text"])) not in seen:
                seen.add(key)
                self.references.append(decisions(record, self.blank.vocab))
                words += len(self.references[-1])
            if words >= HELD_OUT_WORDS or len(self.references) >= HELD_OUT_SHARE * len(keys):
                break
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
                f"{counts}. Label more text, or text in which they are commoner."
            )
        if not (self.has_negatives or self.request.gold):
            self.warn(
                "The teacher says only what is related, as rules do, so the student will relate "
                "nearly every pair. Add --unjudged-negative to count all other pairs as unrelated, "
                "or give gold --data."
            )
