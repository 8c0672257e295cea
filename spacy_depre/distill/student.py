"""The student: which models suit the teacher's labels, and their training data and config."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.docbin import read_docs
from ..annotations.finders import entity_finders
from ..inputs.raw import Json
from ..inputs.results import read_documents
from ..pipeline.factories import recipe
from ..pipeline.interfaces import KINDS, Kind
from ..training.choices import OUT_OF_REACH, Choices
from ..training.config import make_config
from ..training.corpus import Corpus
from ..training.inputs import run_pipes
from ..training.plan import Plan, Stream
from ..training.profile import Profile
from ..training.tokenizer import add_rules, derive_rules
from .labeller import TARGETS
from .shards import ExampleMaker, has_pairs, write_shards
from .teacher import TeacherTraits

SENTENCE_MODEL, DOCUMENT_MODEL, EVENT_MODEL = "eawgcn_relex", "mrgcn_relex", "dbrnn_events"
# A student seldom learns a label from fewer examples.
FEW_EXAMPLES = 30
# A student reads about so many words in all, but its text at least twice.
WORDS_TO_READ, LEAST_EPOCHS = 1_200_000, 2
# Much text is read too seldom to be learned by heart, and dropout only slows the learning.
# Between these numbers of words, the recipe's rates shrink to this share.
DROPOUT_WORDS, LEAST_DROPOUT_SHARE = (50_000, 300_000), 0.375
# Gold's share in the stream, and that of the end, which is gold alone. A small corpus gets less,
# so that it is read no more than so many times in each.
GOLD_SHARE, GOLD_EPOCHS = 0.25, 14
GOLD_FINISH, FINISH_EPOCHS = 0.12, 2


@dataclass
class LabelCounts:
    """`far` counts the relations beyond a sentence model, and `later_details` the details that come
    after their relation's sentence.

    `negatives` says whether the teacher judged any pair to be unrelated.
    """

    words: int = 0
    labels: dict[Kind, Counter[str]] = field(default_factory=lambda: {k: Counter() for k in KINDS})
    far: int = 0
    details: int = 0
    later_details: int = 0
    negatives: bool = False

    @classmethod
    def of(cls, records: Iterable[Json]) -> "LabelCounts":
        counts = cls()
        for record in records:
            targets = record[TARGETS]
            counts.words += targets["words"]
            for kind in KINDS:
                counts.labels[kind].update(each["label"] for each in record[kind])
            starts = [start for start, _ in record.get("sentences", ())]
            for relation in record["relations"]:
                sentences = {bisect_right(starts, span["start"]) for span in relation["args"]}
                counts.far += len(sentences) > 1 or len(relation["args"]) > 2
                for detail in relation.get("details", {}).values():
                    counts.details += 1
                    counts.later_details += bisect_right(starts, detail["start"]) > max(sentences)
            related = {_pair(each) for each in targets["relations"] if each["score"] >= 0.5}
            judged = targets["judged"]
            counts.negatives |= judged is None or not related.issuperset(map(_pair, judged))
        return counts

    @property
    def needs_whole_documents(self) -> bool:
        """Training by sentence is faster, but would lose these details."""
        return self.later_details > OUT_OF_REACH * self.details

    def components(self) -> Iterator[str]:
        """The fastest models that can learn what the teacher found."""
        if relations := self.labels["relations"].total():
            yield DOCUMENT_MODEL if self.far > OUT_OF_REACH * relations else SENTENCE_MODEL
        if self.labels["events"]:
            yield EVENT_MODEL

    def rare_labels(self, known: Iterable[str], gold: Counter[str]) -> dict[str, int]:
        """`known` are the teacher's labels, some of which it may never have given."""
        counts = sum(self.labels.values(), gold)
        return {
            name: counts[name] for name in sorted({*known, *counts}) if counts[name] < FEW_EXAMPLES
        }


def _named(paths: Sequence[Path]) -> str | list[str]:
    names = [str(path.absolute()) for path in paths]
    return names[0] if len(names) == 1 else names


def _pair(relation: Json) -> frozenset[tuple[int, int]]:
    return frozenset((span["start"], span["end"]) for span in relation["args"])


@dataclass(frozen=True)
class Student:
    """Its config reads the shards in `taught` and `labels.json` in `folder`, and `dev`."""

    folder: Path
    teacher: TeacherTraits
    choices: Choices
    gold: Sequence[Path]
    dev: Sequence[Path]
    unjudged_negative: bool = False
    gold_labels: frozenset[str] = frozenset()
    whole_documents: bool = False
    aimed: bool = False

    def prepare(
        self,
        scratch: Path,
        records: Iterable[Json],
        dev_texts: Container[str],
        left_out: Counter[str],
    ) -> Plan:
        """Write the shards and the labels in `scratch`, from where they will move to `folder`."""
        nlp, rules = self.teacher.base, None
        if self.gold and isinstance(nlp.tokenizer, Tokenizer):
            rules = derive_rules(read_documents(self.gold, nlp.vocab), nlp.tokenizer)
        # Planning compares the parser's tokenizer with a blank one, so the rules go again.
        tokenizer: Any = nlp.tokenizer
        unchanged = tokenizer.to_bytes(exclude=["vocab"])
        if rules:
            add_rules(nlp.tokenizer, **rules)
        maker = self._example_maker(dev_texts)
        write_shards(scratch / "taught", maker.examples(records, left_out))
        gold = self._gold_examples(maker)
        tokenizer.from_bytes(unchanged, exclude=["vocab"])

        def examples() -> Iterator[Doc]:
            return chain(gold, read_docs(scratch / "taught", nlp.vocab))

        profile = Profile.of(examples())
        profile.parsers.clear()
        share = float(np.interp(profile.words, DROPOUT_WORDS, (1, LEAST_DROPOUT_SHARE)))
        choices = replace(self.choices, dropout_share=share)
        plan = make_config(choices, profile, nlp, rules)
        most = max(round(WORDS_TO_READ / profile.words), LEAST_EPOCHS)
        if choices.epochs is None and plan.schedule.epochs > most:
            plan = make_config(replace(choices, epochs=most), profile, nlp, rules)
        srsly.write_json(scratch / "labels.json", self._labels(plan, examples))
        once = len(gold) / (plan.schedule.steps * plan.schedule.batch_size)
        stream = Stream(
            taught=str(self.folder.absolute() / "taught"),
            labels=str(self.folder.absolute() / "labels.json"),
            gold_share=ceil(1000 * min(GOLD_SHARE, GOLD_EPOCHS * once)) / 1000,
            gold_finish=round(min(GOLD_FINISH, FINISH_EPOCHS * once), 3),
            pairs_only=maker.pairs_only,
        )
        return replace(
            plan, stream=stream, train=_named(self.gold) if gold else None, dev=_named(self.dev)
        )

    def parsed(self, references: Iterable[Doc]) -> Iterator[Doc]:
        """Copies with the student's parse, which dev data needs where mentions are given."""
        nlp, pipes = self.teacher.base, self._example_maker(()).pipes
        references = list(references)
        copies = (Doc(nlp.vocab).from_bytes(doc.to_bytes()) for doc in references)
        for doc, reference in zip(run_pipes(nlp, pipes, copies), references, strict=True):
            doc.user_data.update(reference.user_data)
            yield doc

    def _example_maker(self, dev_texts: Container[str]) -> ExampleMaker:
        nlp, mentions = self.teacher.base, self.teacher.mentions
        if "hide_whitespace" not in nlp.pipe_names:
            nlp.add_pipe("hide_whitespace", first=True)
            nlp.add_pipe("restore_whitespace")
        schedules = [recipe(name)["schedule"] for name in self.choices.components]
        by_sentence = all(own["by_sentence"] for own in schedules) and not self.whole_documents
        unjudged = "within sentences" if self.teacher.by_sentence and not by_sentence else "unknown"
        known = self.teacher.labels
        return ExampleMaker(
            nlp,
            [name for name in nlp.pipe_names if name not in entity_finders(nlp)],
            given=mentions == "given",
            by_sentence=by_sentence,
            pairs_only=mentions != "learn" and all(s["learns"] == "relations" for s in schedules),
            unjudged="negative" if self.unjudged_negative else unjudged,
            dev_texts=dev_texts,
            labels=sorted(known) if known and self.gold_labels - known else None,
        )

    def _gold_examples(self, how: ExampleMaker) -> list[Doc]:
        learns = self.teacher.mentions == "learn"
        corpus = Corpus(
            tuple(self.gold),
            tuple(how.pipes),
            mentions=not learns,
            ids=how.given,
            sentences=how.by_sentence,
            finders=tuple(how.nlp.pipe_names) if self.teacher.mentions == "parser" else (),
        )
        references = (example.reference for example in corpus.examples(how.nlp))
        return [doc for doc in references if not how.pairs_only or has_pairs(doc)]

    def _labels(self, plan: Plan, examples: Callable[[], Iterator[Doc]]) -> dict[str, Any]:
        """The labels and rules of each component that trains, fitted to all the data."""
        base, labels = self.teacher.base, {}
        blank = type(base)(base.vocab)
        for name, block in plan.components.items():
            if name not in plan.frozen:
                settings = {key: value for key, value in block.items() if key != "factory"}
                pipe: Any = blank.add_pipe(block["factory"], name, config=settings)
                pipe.initialize(lambda: (Example(doc, doc) for doc in examples()))
                labels[name] = pipe.label_data
                inventory = labels[name]["inventory"]
                if self.aimed and "multi_label" in inventory:
                    # A pair was mostly asked about one label, so nothing says that it has no other.
                    inventory["multi_label"] = True
                if "splits" in inventory:
                    # The targets keep all of a trigger's arguments in one event.
                    rules = self.teacher.event_rules
                    inventory["splits"] |= rules.get("splits", {})
                    inventory["with_arguments"] = rules.get(
                        "with_arguments", inventory["with_arguments"]
                    )
        return labels
