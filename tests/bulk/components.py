"""Components for `--code`: one finds relations, and misbehaves when a text tells it to."""

import os
import signal
import time
import warnings
from itertools import pairwise
from pathlib import Path

import torch
from spacy.language import Language
from spacy.util import raise_error

from spacy_depre import Relation, get_relations, set_relations


def link(doc):
    order, _, path = doc.text.partition(" ")
    if order == "RAISE":
        raise KeyError("told to")
    if order == "WARN":
        warnings.warn("A sentence was cut.", stacklevel=1)
    if order == "DIE_ONCE" and not Path(path).exists():
        Path(path).touch()
        order = "DIE"
    if order == "DIE":
        os.kill(os.getpid(), signal.SIGKILL)
    if order == "WAIT" and not Path(path).exists():
        Path(path).touch()
        time.sleep(600)
    attrs = {"threads": torch.get_num_threads()}
    found = [
        Relation("NEXT", pair, 0.5, attrs=attrs, source="linker") for pair in pairwise(doc.ents)
    ]
    set_relations(doc, [*get_relations(doc), *found])
    return doc


class Refused(ValueError):
    stops_run = True


class Teacher:
    """Its "server" is a folder: it logs each text in `asked`, and obeys the files beside that.

    `down` and `refuse` hold a word of the texts that fail, for an outage or for good.
    """

    def __init__(self, name, server):
        self.name, self.server, self.handler = name, Path(server), raise_error

    def set_error_handler(self, handler):
        self.handler = handler

    def check_ready(self):
        if self.says("unready", "key"):
            raise ValueError("The server refuses the key.")

    def says(self, order, text):
        path = self.server / order
        return path.exists() and path.read_text() in text

    def __call__(self, doc):
        return next(self.pipe([doc]))

    def pipe(self, docs, batch_size=1):
        for doc in docs:
            with (self.server / "asked").open("a") as log:
                print(doc.text, file=log)
            if self.says("refuse", doc.text):
                raise Refused("The server knows no such model.")
            try:
                if self.says("down", doc.text):
                    raise ConnectionRefusedError("The server is down.")
            except ConnectionError as error:
                self.handler(self.name, self, [doc], error)
            else:
                yield doc


if not Language.has_factory("test_linker"):
    Language.factory("test_teacher", func=lambda nlp, name, server: Teacher(name, server))
    Language.component("test_linker", func=link)


class Proposer:
    """Links each sentence's two mentions. Its second word is the label, and its last the score."""

    def __init__(self, name):
        self.name, self.threshold = name, 0.5

    def __call__(self, doc):
        found = [
            Relation(
                sentence[1].text.upper(),
                sentence.ents,
                int(sentence[-2].text) / 100,
                attrs={"Negation": True} if "not" in sentence.text else {},
                source=self.name,
            )
            for sentence in doc.sents
        ]
        set_relations(doc, [each for each in found if each.score >= self.threshold])
        return doc


@Language.factory("test_proposer", assigns=["doc._.relations"])
def make_proposer(nlp, name):
    return Proposer(name)
