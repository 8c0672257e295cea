"""A whole run: label, prepare, train and compare."""

import json
import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import spacy
from spacy.cli.train import train
from spacy.vocab import Vocab
from thinc.api import Config

from ..annotations.docbin import read_docs, write_docs
from ..bulk.run import Engine
from ..evaluation.curves import LEAST_TO_TUNE, Goal
from ..evaluation.predict import count_labels, read_references
from ..evaluation.report import PipelineEvaluation
from ..evaluation.saving import save_thresholds
from ..files import replacing
from ..pipeline.factories import recipe
from ..training.choices import Choices
from ..training.estimate import machine_factor
from .census import FEW_EXAMPLES, Census
from .labelling import Labelled, label
from .references import decisions, score, words_per_second
from .report import VERSION, student_records
from .request import Request, check_gold
from .sample import comparable
from .student import Student
from .teacher import Heritage

# Without gold dev data, this share of the documents is held out, up to so many words.
HELD_OUT_SHARE, HELD_OUT_WORDS = 0.1, 30_000


class Distillation:
    """Call `label`, `prepare`, `train` and `compare` in turn, with the request `locked`.

    `references` are the gold dev Docs, or else the teacher's decisions on held-out text.
    """

    labelled: Labelled
    census: Census

    def __init__(
        self, request: Request, say: Callable[[str], None], warn: Callable[[str], None]
    ) -> None:
        request.check()
        self.request, self.say, self.warn = request, say, warn
        self.config, self.model = request.folder / "config.cfg", request.folder / "model-best"
        self.dev = request.dev or request.folder / "held_out.spacy"
        self.heritage = Heritage.of(request.job.model, request.parser)
        self.raw_text, self.blank = self.heritage.raw_text, type(self.heritage.base)()
        self.references = read_references(request.dev, self.blank) if request.dev else []
        self.gold_labels = count_labels(read_docs(request.gold, Vocab()) if request.gold else ())
        if request.gold:
            check_gold(request.gold, self.gold_labels, self.heritage.labels)
        if request.dev:
            check_gold(request.dev, count_labels(self.references), self.heritage.labels)

    @property
    def components(self) -> list[str]:
        return list(self.request.components or self.census.components())

    @property
    def has_negatives(self) -> bool:
        return self.census.negatives or self.request.unjudged_negative

    @property
    def tunes(self) -> bool:
        """A student with gold data, or one of mere rules, should not aim at agreement."""
        fits = self.request.dev or (self.has_negatives and not self.request.gold)
        return bool(fits) and count_labels(self.references).total() >= LEAST_TO_TUNE

    def label(self, engine: Engine) -> None:
        request, dev = self.request, self.references
        self.labelled = label(request, engine, dev, raw_text=self.raw_text, warn=self.warn)
        self.say(self.labelled.summary())

    def prepare(self) -> None:
        """Write the shards and the config."""
        request, store = self.request, self.labelled.store
        split = (doc for doc in self.references if doc.has_annotation("SENT_START"))
        dev_sentences = {comparable(sentence.text) for doc in split for sentence in doc.sents}
        keys = self.labelled.keys if request.dev else self._hold_out()
        self.census = Census.of(store.records(keys))
        self._check_census()
        choices = Choices(
            self.components,
            parser=self.heritage.parser,
            mentions=self.heritage.mentions,
            facts=True,
            epochs=request.epochs,
            seed=request.seed,
        )
        student = Student(
            request.folder, self.heritage, choices, request.gold, request.unjudged_negative
        )
        left_out: Counter[str] = Counter()
        plan = student.prepare(store.records(keys), dev_sentences, left_out)
        if not request.dev:
            write_docs(self.dev, student.parsed(self.references))
        del self.heritage  # Training loads the parser and its vectors anew.
        self._write_config(plan.config)
        if left_out:
            self.say(f"Left out {left_out.total():,} sentences that are in dev.")
        for note in plan.notes:
            self.warn(note)
        minutes = max(round(plan.seconds * machine_factor() / 60), 1)
        self.say(f"Wrote {self.config}. Training takes roughly {minutes} min here.")

    def train(self) -> None:
        (self.request.folder / "report.json").unlink(missing_ok=True)
        train(self.config, self.request.folder, use_gpu=self.request.job.gpu_id)
        if self.tunes:
            nlp = spacy.load(self.model)
            tuned = PipelineEvaluation(nlp, read_references(self.dev, nlp), goal=Goal()).tuned
            save_thresholds(self.model / "config.cfg", tuned)

    def compare(self) -> dict[str, Any]:
        """Write the report, and give it."""
        labelled, references = self.labelled, self.references
        kinds = sorted({recipe(name)["schedule"]["learns"] for name in self.components})
        found = student_records(self.model, references, raw_text=self.raw_text)
        teacher = score(references, labelled.dev_records(), kinds) if self.request.dev else {}
        teacher["words_per_second"] = words_per_second(labelled.store.records(labelled.keys))
        student = score(references, found, kinds) | {"words_per_second": words_per_second(found)}
        report = {
            "version": VERSION,
            "against": "gold" if self.request.dev else "teacher",
            "raw_text": self.raw_text,
            "tuned": self.tunes,
            "documents": labelled.counts | {"compared": len(references)},
            "words": self.census.words,
            "examples": {kind: dict(counts) for kind, counts in self.census.labels.items()},
            "teacher": teacher,
            "student": student,
        }
        with replacing(self.request.folder / "report.json") as scratch:
            scratch.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
        return report

    def _hold_out(self) -> list[str]:
        """Make the teacher's decisions on the first documents the references. Gives the rest."""
        keys = self.labelled.keys
        if len(keys) < 2:
            raise ValueError(
                f"The teacher labelled {len(keys)} documents, and a student needs hundreds. If "
                f"each line of a text file is a document, add --lines."
            )
        held, words = set(), 0
        for record in self.labelled.store.records(keys[: math.ceil(HELD_OUT_SHARE * len(keys))]):
            held.add(record["key"])
            if len(doc := decisions(record, self.blank.vocab)):
                self.references.append(doc)
            if (words := words + len(doc)) >= HELD_OUT_WORDS:
                break
        if not self.references:
            raise ValueError("The held-out documents are empty. Give more text, or another --seed.")
        return [key for key in keys if key not in held]

    def _check_census(self) -> None:
        if not any(self.census.labels.values()):
            raise ValueError(
                f"The teacher found no relations or events in {self.census.words:,} words, so "
                f"there is nothing to learn. Label more text, or see what it finds in a few "
                f"documents with `spacy depre render`."
            )
        if rare := self.census.rare_labels(self.heritage.labels, self.gold_labels):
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

    def _write_config(self, config: Config) -> None:
        config["paths"]["dev"] = str(self.dev.absolute())
        if not self.tunes:
            # Of checkpoints with equal scores, spaCy keeps the last.
            weights = config["training"]["score_weights"]
            weights |= {key: 0.0 for key, weight in weights.items() if weight}
        with replacing(self.config) as scratch:
            config.to_disk(scratch, interpolate=False)
