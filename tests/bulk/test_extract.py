"""`extract` keeps a folder up to date, and reads no more than it must."""

import csv
import json
import multiprocessing
import os
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from email.message import EmailMessage
from pathlib import Path
from unittest.mock import patch

import pytest

from spacy_depre.bulk import cache, folder
from spacy_depre.bulk.cache import Plan, ResultCache
from spacy_depre.bulk.job import Job
from spacy_depre.inputs import raw
from spacy_depre.inputs.documents import DocumentSource
from spacy_depre.inputs.results import CACHE
from spacy_depre.render import fact_files

pytestmark = pytest.mark.filterwarnings("ignore:fact_qualifier has no cues")

CODE = Path(__file__).with_name("components.py")
SOLD, SUED, MET = "Acme sold to Globex.", "Globex sued Acme.", "Acme met Globex."


class Extract:
    """The command, from the folder `in` to the folder `out`."""

    def __init__(self, depre, model, server, root):
        self.depre, self.model, self.server = depre, model, server
        self.input, self.out = root / "in", root / "out"
        self.input.mkdir()

    def give(self, files):
        for name, text in files.items():
            (self.input / name).write_text(text, encoding="utf-8")

    def __call__(self, *options, status=0, **orders):
        self.server.set(**orders)
        arguments = self.input, self.out, "--model", self.model, "--code", CODE, *options
        return self.depre("extract", *arguments, status=status)

    def lines(self, name="results.jsonl"):
        return [json.loads(line) for line in (self.out / name).read_text("utf-8").splitlines()]

    def texts(self):
        return {record["id"]: record["text"] for record in self.lines()}

    def facts(self):
        with (self.out / "facts.csv").open(encoding="utf-8-sig", newline="") as file:
            return {(row["head"], row["tail"]): row["documents"] for row in csv.DictReader(file)}

    def files(self):
        return {path.name: path.read_bytes() for path in self.out.glob("[!.]*")}

    def change_model(self):
        self.model = shutil.copytree(self.model, self.input.with_name("new"))
        patterns = self.model / "entity_ruler" / "patterns.jsonl"
        patterns.write_text(patterns.read_text().replace("Globex", "Initech"))


@pytest.fixture
def extract(depre, teacher, server, tmp_path):
    extract = Extract(depre, teacher, server, tmp_path)
    extract.give({"a.txt": SOLD, "b.txt": SUED})
    return extract


def test_one_command_gives_the_table_and_says_what_failed(extract):
    extract.give({"c.jsonl": "{\n", "logo.png": ""})
    said = extract(status=3)
    assert extract.facts() == {("Acme", "Globex"): "1", ("Globex", "Acme"): "1"}
    assert "Globex" in (extract.out / "facts.html").read_text("utf-8")
    for words in ("Acme NEXT Globex 0.50 1", "2 facts from 2 documents", "c.jsonl:1: Not JSON"):
        assert words in said
    assert "logo.png" in said
    (extract.input / "c.jsonl").unlink()
    extract()
    assert not (extract.out / "results.errors.jsonl").exists()


def test_another_run_reads_only_what_is_new_or_changed(extract, server, tmp_path):
    extract.give({"c.txt": "A secret.", "rows.csv": "text\nOne\nTwo\n"})
    extract()
    assert "Nothing is new" in extract() and server.asked() == []
    (extract.input / "c.txt").unlink()
    (extract.input / "a.txt").rename(extract.input / "z.txt")
    extract.give({"b.txt": MET, "copy.txt": SOLD, "rows.csv": "text\nZero\nOne\nTwo\n"})
    assert "Leaving out 1 " in extract()
    assert server.asked() == [MET, "Zero"]
    assert extract.facts() == {("Acme", "Globex"): "2"}
    with closing(sqlite3.connect(extract.out / CACHE)) as database:
        assert database.execute("SELECT count(*) FROM results").fetchone() == (5,)
    updated, extract.out = extract.files(), tmp_path / "fresh"
    extract()
    assert updated == extract.files()
    assert len(server.asked()) == 5


def test_a_stopped_run_loses_neither_the_table_nor_what_it_read(extract, server):
    extract()
    before = extract.files()
    extract.give({"c.txt": MET, "d.txt": "Last"})
    assert "no such model" in extract(status=1, refuse="Last")
    assert extract.files() == before
    extract()
    assert server.asked() == ["Last"] and len(extract.texts()) == 4


@pytest.mark.skipif(sys.platform != "linux", reason="Forking is safe only on Linux")
def test_a_kill_at_any_stage_loses_nothing(extract, server, tmp_path):
    def run_until(owner, name):
        setattr(owner, name, lambda *args, **kwargs: os.kill(os.getpid(), signal.SIGKILL))
        extract()

    extract()
    extract.give({"c.txt": MET})
    asked = []
    for stage in [
        (Plan, "note_new"),
        (folder.Progress, "update"),
        (cache, "_moved"),
        (ResultCache, "note_published"),
        (fact_files, "write_csv"),
        (Path, "rename"),
    ]:
        process = multiprocessing.get_context("fork").Process(target=run_until, args=stage)
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        assert len(extract.texts()) >= 2 and len(extract.facts()) == 2
        asked += server.asked()
    extract()
    assert asked + server.asked() == [MET]
    assert not list(extract.out.glob(".depre-*"))
    resumed, extract.out = extract.files(), tmp_path / "fresh"
    extract()
    assert resumed == extract.files()


def test_only_failures_that_may_pass_are_tried_again(extract, server):
    extract.give({"c.jsonl": '{"id": 1}'})
    assert "1 got no answer" in extract(status=3, down="sued")
    assert "Reading 1 of 3" in extract(status=3)
    assert server.asked() == [SUED]
    assert [failure["place"] for failure in extract.lines("results.errors.jsonl")] == ["c.jsonl:1"]


def test_a_new_model_replaces_the_results_only_when_its_own_are_whole(extract, server):
    extract()
    before = extract.files()
    extract.change_model()
    said = extract(status=1, down="sued")
    assert "The model has changed" in said and "b.txt failed: ConnectionError" in said
    assert extract.files() == before
    extract()
    assert (server.asked(), extract.facts()) == ([SUED], {})
    assert "model has changed" not in extract()


def test_a_document_that_never_gets_an_answer_holds_a_new_model_back_only_once(extract):
    extract()
    extract.change_model()
    extract(status=1, down="sued")
    extract(status=3, down="sued")
    assert extract.texts() == {"a.txt": SOLD}


def test_an_alias_table_needs_no_reading(extract, server):
    extract()
    (table := extract.input / "aliases.csv").write_text("name,alias\nAcme Holdings,Acme\n")
    assert "Not read" not in extract("--aliases", table)
    assert server.asked() == []
    assert set(extract.facts()) == {("Acme Holdings", "Globex"), ("Globex", "Acme Holdings")}
    named = extract.files()
    table.rename(extract.out / "aliases.csv")
    assert "Using the names in" in extract()
    assert extract.files()["facts.csv"] == named["facts.csv"]


def test_a_slip_in_the_command_costs_no_reading(extract, server, tmp_path):
    extract()
    before, given = extract.files(), (extract.input, extract.model)
    extract.input = tmp_path / "next week"
    extract.input.mkdir()
    extract.give({"c.txt": MET})
    extract.change_model()
    assert "Leaving out 2 " in extract()
    extract.input, extract.model = given
    assert "changed back" in extract()
    assert (server.asked(), extract.files()) == ([], before)


def test_a_forgotten_option_or_a_failed_export_costs_no_reading(extract, server, tmp_path):
    extract.input = tmp_path / "news.jsonl"
    extract.input.write_text(content := json.dumps({"body": SOLD}))
    extract("--text-column", "body")
    before = extract.files()
    assert "--text-column" in extract(status=1)
    extract.input.write_text("")
    assert "no documents" in extract(status=1)
    assert extract.files() == before
    extract.input.write_text(content)
    assert "Nothing is new" in extract("--text-column", "body")


def test_an_earlier_output_among_the_documents_is_not_read_as_some(extract, tmp_path):
    extract.out = extract.input / "out"
    extract()
    assert [file.id for file in DocumentSource([extract.input]).files()] == ["a.txt", "b.txt"]
    assert [file.id for file in DocumentSource([extract.out]).files()] == ["results.jsonl"]


def test_a_message_is_converted_once_and_what_it_leaves_unread_is_said(extract, tmp_path):
    message = EmailMessage()
    message["Subject"] = "Deal"
    message.set_content(MET)
    message.add_attachment(b"x", maintype="application", subtype="vnd.ms-excel", filename="a.xls")
    (extract.input / "c.eml").write_bytes(message.as_bytes())
    with patch.object(raw, "convert", wraps=raw.convert) as convert:
        assert "Read only in part: 1 × document, such as c.eml" in extract()
        extract()
    assert convert.call_count == 1
    assert extract.facts()["Acme", "Globex"] == "2"


def test_the_users_own_files_stay(extract, server):
    extract.out = extract.input / "out"
    extract.out.mkdir()
    for name in ("facts.csv", "notes.txt"):
        (extract.out / name).write_text("Mine")
    assert "--overwrite" in extract(status=1)
    assert extract.files() == {"facts.csv": b"Mine", "notes.txt": b"Mine"}
    for _ in range(2):
        extract("--overwrite")
        assert server.asked() == [SOLD, SUED]
    assert extract.files()["notes.txt"] == b"Mine"
    extract.out = extract.input
    assert "would change the input" in extract(status=1)


def test_a_damaged_or_later_cache_is_named(extract):
    extract()
    with closing(sqlite3.connect(path := extract.out / CACHE)) as database:
        database.execute("PRAGMA user_version = 2")
    assert "later release" in extract(status=1)
    path.write_text("junk " * 100)
    assert "--overwrite" in extract(status=1)
    extract("--overwrite")


def test_a_document_that_changes_during_the_run_gets_no_other_ones_result(extract, monkeypatch):
    plan = ResultCache.plan

    def changing(self, items):
        planned = plan(self, items)
        extract.give({"a.txt": MET})
        return planned

    monkeypatch.setattr(ResultCache, "plan", changing)
    monkeypatch.setattr(cache, "MAX_HELD", 0)
    assert "a.txt: The input changed" in extract(status=3)
    assert extract.texts() == {"b.txt": SUED}


@pytest.mark.parametrize(
    ("characters", "gibibytes", "workers"),
    [(10**5, 64, 1), (3 * 10**6, 64, 3), (10**9, 64, 4), (10**9, 5, 2)],
)
def test_workers_are_started_where_they_pay(model, monkeypatch, characters, gibibytes, workers):
    monkeypatch.setattr(folder, "_cores", lambda: 4)
    monkeypatch.setattr(folder, "_memory", lambda: gibibytes * 2**30)
    job, plan = Job(str(model), DocumentSource([]), 1), Plan(bytearray([1] * 99), characters)
    assert folder.workers_that_pay(job, plan) == workers
