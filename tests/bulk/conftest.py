import json
import sys
from pathlib import Path

import pytest
import spacy
from typer.testing import CliRunner

from spacy_depre.cli import app

CODE = Path(__file__).with_name("components.py")


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    spacy.util.import_file("python_code", CODE)
    nlp = spacy.blank("xx")  # Its tokenizer loads ten times as fast as that of English.
    nlp.add_pipe("sentencizer")
    patterns = [{"label": "ORG", "pattern": name} for name in ("Acme", "Globex")]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("test_linker")
    path = tmp_path_factory.mktemp("model")
    nlp.to_disk(path)
    return path


@pytest.fixture(scope="session")
def teacher(model, tmp_path_factory):
    nlp = spacy.load(model)
    path = tmp_path_factory.mktemp("teacher") / "pipeline"
    path.with_name("server").mkdir()
    nlp.add_pipe("test_teacher", config={"server": str(path.with_name("server"))})
    nlp.to_disk(path)
    return path


class Server:
    """The folder that `components.Teacher` obeys."""

    def __init__(self, folder):
        self.folder = folder

    def set(self, **orders):
        """Replace all orders, and forget what was asked."""
        for path in self.folder.iterdir():
            path.unlink()
        for name, word in ({"asked": ""} | orders).items():
            (self.folder / name).write_text(word)

    def asked(self):
        return (self.folder / "asked").read_text().splitlines()


@pytest.fixture
def server(teacher):
    (server := Server(teacher.with_name("server"))).set()
    return server


class Run:
    """`apply` from one input to one output."""

    def __init__(self, model, folder):
        self.model = model
        self.input = folder / "in.jsonl"
        self.output = folder / "out.jsonl"
        self.errors = folder / "out.errors.jsonl"
        self.state = folder / "out.jsonl.state"

    def give(self, *records):
        lines = (r if isinstance(r, str) else json.dumps(r) for r in records)
        self.input.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    def give_many(self, count, special=None):
        """Every seventh record is malformed. `special` has other texts, by position."""
        texts = {i: f"Acme sold item{i} to Globex." for i in range(count)} | (special or {})
        self.give(*({"id": i, "text": text} if i % 7 != 6 else "{" for i, text in texts.items()))

    def arguments(self, *options):
        return ["apply", *map(str, (self.model, self.input, self.output, "--code", CODE, *options))]

    def command(self, *options):
        return [sys.executable, "-m", "spacy", "depre", *self.arguments(*options)]

    def __call__(self, *options, status=0):
        # Through spaCy's own app, as users call it.
        result = CliRunner().invoke(spacy.cli.app, [app.info.name, *self.arguments(*options)])
        assert result.exit_code == status, (result.output, result.exception)
        return result.output

    def records(self):
        return [json.loads(line) for line in self.output.read_text("utf-8").splitlines()]

    def failures(self):
        return [json.loads(line) for line in self.errors.read_text("utf-8").splitlines()]

    def written(self):
        return self.output.read_bytes(), self.errors.read_bytes()


@pytest.fixture
def run(model, tmp_path):
    return Run(model, tmp_path)
