"""Toy teachers, which need no trained parser and so keep a whole run to a second or two."""

import itertools
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.language import Language

from spacy_depre import Relation
from spacy_depre.annotations.docbin import write_docs

PEOPLE = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo"]
FIRMS = ["Acme", "Orbit", "Zenith", "Vex", "Nova"]
VERBS = ["founded", "visited", "sued"]
TEXTS = [f"{p} {verb} {firm} today." for p, firm, verb in itertools.product(PEOPLE, FIRMS, VERBS)]


@Language.component(
    "toy_tagger_and_parser", assigns=["token.dep", "token.is_sent_start", "token.tag"]
)
def toy_tagger_and_parser(doc):
    """Each word hangs on its sentence's second."""
    stops = [token.i + 1 for token in doc if token.text == "." and token.i + 1 < len(doc)]
    for start, end in itertools.pairwise([0, *stops, len(doc)]):
        for token in doc[start:end]:
            token.head = doc[min(start + 1, end - 1)]
            token.dep_, token.tag_ = "ROOT" if token.head == token else "dep", "X"
    return doc


class Founders:
    """`read` lists every text that it was given, and `trouble` may raise an error for one."""

    read: list[str] = []
    trouble = None

    def __call__(self, doc):
        if Founders.trouble:
            Founders.trouble(doc.text)
        Founders.read.append(doc.text)
        doc._.relations = [
            Relation("FOUND", sentence.ents, source="founders")
            for sentence in doc.sents
            if "founded" in sentence.text and len(sentence.ents) == 2
        ]
        return doc


@Language.factory("founders", assigns=["doc._.relations"])
def make_founders(nlp, name):
    return Founders()


@pytest.fixture
def founders(monkeypatch):
    monkeypatch.setattr(Founders, "read", [])
    monkeypatch.setattr(Founders, "trouble", None)
    return Founders


@pytest.fixture(scope="session")
def toy():
    """Make a pipeline that parses and finds mentions, and ends with the components named."""

    def make(*factories, finds=True):
        nlp = spacy.blank("xx")
        nlp.add_pipe("toy_tagger_and_parser")
        if finds:
            patterns = [("PER", name) for name in PEOPLE] + [("ORG", name) for name in FIRMS]
            ruler = nlp.add_pipe("entity_ruler")
            ruler.add_patterns([{"label": label, "pattern": name} for label, name in patterns])
        for factory in factories:
            nlp.add_pipe(factory)
        return nlp

    return make


@pytest.fixture
def work(toy, founders, tmp_path, monkeypatch):
    """A working folder with a `teacher`, 90 `texts.jsonl`, and the first 9 as `gold.spacy`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("spacy_depre.distill.run.machine_factor", lambda: 1.0)
    nlp = toy("founders")
    nlp.to_disk("teacher")
    srsly.write_jsonl("texts.jsonl", [{"text": text} for text in TEXTS])
    write_docs(Path("gold.spacy"), nlp.pipe(TEXTS[:9]))
    founders.read.clear()
    return tmp_path


@pytest.fixture
def distill(depre, work):
    def run(*options, teacher="teacher", texts="texts.jsonl", status=0):
        return depre("distill", teacher, texts, "student", *options, status=status)

    return run
