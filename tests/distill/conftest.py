from pathlib import Path

import pytest
import spacy
import srsly
from distill.toy import FIRMS, PEOPLE, TEXTS, Founders

from spacy_depre.annotations.docbin import write_docs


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
    monkeypatch.setattr("spacy_depre.training.schedule.machine_factor", lambda: 1.0)
    nlp = toy("founders")
    nlp.to_disk("teacher")
    srsly.write_jsonl("texts.jsonl", [{"text": text} for text in TEXTS])
    write_docs(Path("gold.spacy"), nlp.pipe(TEXTS[:9]))
    founders.read.clear()
    return tmp_path


@pytest.fixture
def distill(depre, work):
    def run(*options, teacher="teacher", texts="texts.jsonl", status=0):
        return depre("distill", teacher, *texts.split(), "student", *options, status=status)

    return run
