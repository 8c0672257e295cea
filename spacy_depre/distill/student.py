"""The student's training data and config, in the folder of a run."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Config

from ..annotations.docbin import read_docs
from ..files import replacing
from ..pipeline.factories import recipe
from ..training.choices import Choices
from ..training.config import Plan, make_config
from ..training.corpus import Corpus
from ..training.inputs import run_pipes
from ..training.mention_source import stock_finders
from ..training.profile import Profile
from ..training.tokenizer import add_rules, derive_rules
from .shards import Preparation, has_pairs, write_shards
from .store import Json
from .teacher import Heritage

# A student reads about so many words in all, but its text at least twice.
WORDS_TO_READ, LEAST_EPOCHS = 1_200_000, 2
# Much text is read too seldom to be learned by heart, and dropout only slows the learning.
# Between these numbers of words, the recipe's rates shrink to this share.
DROPOUT_WORDS, LEAST_DROPOUT_SHARE = (50_000, 300_000), 0.375
# Gold's share in the stream, and that of the end, which is gold alone. A small corpus gets less,
# so that it is read no more than so many times in each.
GOLD_SHARE, GOLD_EPOCHS = 0.25, 14
GOLD_FINISH, FINISH_EPOCHS = 0.12, 2


@dataclass(frozen=True)
class Student:
    """`folder` gets the shards in `taught`, `labels.json` and `config.cfg`."""

    folder: Path
    heritage: Heritage
    choices: Choices
    gold: Path | None
    unjudged_negative: bool = False

    def prepare(
        self, records: Iterable[Json], dev_texts: Container[str], left_out: Counter[str]
    ) -> Plan:
        """Write the shards and the labels, and give the config, which lacks only the dev path."""
        nlp, rules = self.heritage.base, None
        if self.gold and isinstance(nlp.tokenizer, Tokenizer):
            rules = derive_rules(read_docs(self.gold, nlp.vocab), nlp.tokenizer)
        # Planning compares the parser's tokenizer with a blank one, so the rules go again.
        tokenizer: Any = nlp.tokenizer
        unchanged = tokenizer.to_bytes(exclude=["vocab"])
        if rules:
            add_rules(nlp.tokenizer, **rules)
        preparation = self._preparation(dev_texts)
        write_shards(self.folder / "taught", preparation.examples(records, left_out))
        gold = self._gold_examples(preparation)
        tokenizer.from_bytes(unchanged, exclude=["vocab"])

        profile = Profile.of(chain(gold, self._taught(nlp)))
        profile.parsers.clear()
        plan = make_config(self.choices, profile, nlp, rules)
        if self.choices.epochs is None:
            most = max(round(WORDS_TO_READ / profile.words), LEAST_EPOCHS)
            training = plan.config["training"]
            read = training["max_steps"] * training["batcher"]["size"]
            if read > most * (profile.sentences if preparation.by_sentence else profile.docs):
                plan = make_config(replace(self.choices, epochs=most), profile, nlp, rules)
        self._lessen_dropout(plan.config, profile.words)
        trained = self._write_labels(plan.config, gold)
        self._stream(plan.config, trained, len(gold), preparation.pairs_only)
        return plan

    def parsed(self, references: Iterable[Doc]) -> Iterator[Doc]:
        """Copies with the student's parse, which dev data needs where mentions are given."""
        nlp, pipes = self.heritage.base, self._preparation(()).pipes
        references = list(references)
        copies = (Doc(nlp.vocab).from_bytes(doc.to_bytes()) for doc in references)
        for doc, reference in zip(run_pipes(nlp, pipes, copies), references, strict=True):
            doc.user_data.update(reference.user_data)
            yield doc

    def _preparation(self, dev_texts: Container[str]) -> Preparation:
        nlp, mentions = self.heritage.base, self.heritage.mentions
        if "hide_whitespace" not in nlp.pipe_names:
            nlp.add_pipe("hide_whitespace", first=True)
            nlp.add_pipe("restore_whitespace")
        schedules = [recipe(name)["schedule"] for name in self.choices.components]
        by_sentence = all(own["by_sentence"] for own in schedules)
        unjudged = (
            "within sentences" if self.heritage.by_sentence and not by_sentence else "unknown"
        )
        return Preparation(
            nlp,
            [name for name in nlp.pipe_names if name not in stock_finders(nlp)],
            given=mentions == "given",
            by_sentence=by_sentence,
            pairs_only=mentions != "learn" and all(s["learns"] == "relations" for s in schedules),
            unjudged="negative" if self.unjudged_negative else unjudged,
            dev_texts=dev_texts,
        )

    def _gold_examples(self, how: Preparation) -> list[Doc]:
        if self.gold is None:
            return []
        learns = self.heritage.mentions == "learn"
        corpus = Corpus(self.gold, tuple(how.pipes), not learns, how.given, False, how.by_sentence)
        references = (example.reference for example in corpus.examples(how.nlp))
        return [doc for doc in references if not how.pairs_only or has_pairs(doc)]

    def _taught(self, nlp: Language) -> Iterator[Doc]:
        return read_docs(self.folder / "taught", nlp.vocab)

    def _lessen_dropout(self, config: Config, words: int) -> None:
        share = float(np.interp(words, DROPOUT_WORDS, (1, LEAST_DROPOUT_SHARE)))
        config["training"]["dropout"] = round(share * config["training"]["dropout"], 2)
        for name in self.choices.components:
            tokens = config["components"][name]["model"]["tokens"]
            tokens["word_dropout"] = round(share * tokens["word_dropout"], 2)

    def _write_labels(self, config: Config, gold: list[Doc]) -> list[str]:
        """Fit the labels and rules of each component that trains to all the data. Gives those."""
        base, labels = self.heritage.base, {}
        blank = type(base)(base.vocab)
        for name, block in config["components"].items():
            if name not in config["training"]["frozen_components"]:
                settings = {key: value for key, value in block.items() if key != "factory"}
                pipe: Any = blank.add_pipe(block["factory"], name, config=settings)
                pipe.initialize(lambda: (Example(d, d) for d in chain(gold, self._taught(base))))
                labels[name] = pipe.label_data
                if "splits" in (inventory := labels[name]["scheme"]):
                    # The targets keep all of a trigger's arguments in one event.
                    rules = self.heritage.event_rules
                    inventory["splits"] |= rules.get("splits", {})
                    inventory["with_arguments"] = rules.get(
                        "with_arguments", inventory["with_arguments"]
                    )
        with replacing(self.folder / "labels.json") as scratch:
            srsly.write_json(scratch, labels)
        return list(labels)

    def _stream(self, config: Config, trained: list[str], gold: int, pairs_only: bool) -> None:
        """Have the config read the shards, with the `gold` examples mixed in."""
        training, initialize = config["training"], config["initialize"]
        config["paths"].update(
            train=self.gold and str(self.gold.absolute()),
            taught=str(self.folder.absolute() / "taught"),
            labels=str(self.folder.absolute() / "labels.json"),
        )
        reader = {
            "@readers": "spacy_depre.TaughtCorpus.v1",
            "path": "${paths.taught}",
            "steps": "${training.max_steps}",
            "batch_size": "${training.batcher.size}",
            "mentions": config["corpora"]["train"]["mentions"],
        }
        if gold:
            once = gold / (training["max_steps"] * training["batcher"]["size"])
            reader |= {
                "gold": config["corpora"]["train"],
                "gold_share": ceil(1000 * min(GOLD_SHARE, GOLD_EPOCHS * once)) / 1000,
                "gold_finish": round(min(GOLD_FINISH, FINISH_EPOCHS * once), 3),
                "pairs_only": pairs_only,
            }
        config["corpora"]["train"] = reader
        training["max_epochs"] = -1
        initialize["before_init"]["names"] = [*initialize["before_init"]["names"], *trained]
        initialize["after_init"] = {
            "@callbacks": "spacy_depre.initialize_from_labels.v1",
            "path": "${paths.labels}",
            "then": initialize["after_init"],
        }
