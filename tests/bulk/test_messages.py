"""A run says how far it is, and why it found nothing, and never passes a failure off as empty."""

import json
from types import SimpleNamespace

import pytest
import spacy
from spacy.util import ignore_error

from spacy_depre.annotations import set_mentions
from spacy_depre.annotations.docbin import write_docs
from spacy_depre.bulk import Annotator, annotator, job, progress
from spacy_depre.bulk.items import success
from spacy_depre.bulk.progress import Progress


def test_an_empty_result_has_a_reason(run, tmp_path):
    run.give({"text": "No one."}, {"text": "Acme"})
    assert "⚠" not in run()
    run.give({"text": "No one."})
    assert "No document had a mention" in run("--overwrite")
    spacy.load(run.model, exclude=["test_linker"]).to_disk(tmp_path / "bare")
    run.model = tmp_path / "bare"
    run.give_many(5)
    assert run("--overwrite").count("no component that finds relations") == 1


def test_a_components_warning_is_said_once(run):
    run.give(*[{"text": "WARN Acme"}] * 5)
    assert run().count("⚠ A sentence was cut.") == 1
    with pytest.warns(UserWarning, match="was cut"):
        Annotator(run.model)({"text": ["WARN"]})


@pytest.mark.parametrize("given", [[], ["Bo"]])
def test_found_mentions_are_written_beside_given_ones(run, tmp_path, given):
    doc = spacy.blank("en")("Bo saw Acme and Globex")
    set_mentions(doc, [doc.char_span(0, 2, "PER") for _ in given])
    run.input = tmp_path / "in.spacy"
    write_docs(run.input, [doc])
    run()
    (record,) = run.records()
    assert [doc.text[s["start"] : s["end"]] for s in record["spans"]] == [*given, "Acme", "Globex"]


def test_a_document_that_an_error_handler_drops_is_an_error(model):
    annotate = Annotator(model)
    annotate._nlp.set_error_handler(ignore_error)
    result = annotate({"id": [0, 1, 2], "text": ["Acme", "RAISE", "Globex"]})
    assert [line and json.loads(line)["id"] for line in result["record"]] == [0, "", 2]
    assert json.loads(result["error"][1])["reason"] == annotator.DROPPED


@pytest.mark.parametrize(("allowed", "left"), [(90, "01:30"), (-5, "00:00"), (9999, "12:40")])
def test_the_time_left_is_no_more_than_the_run_is_allowed(allowed, left, monkeypatch, capsys):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(
        "spacy_depre.bulk.progress.time", SimpleNamespace(monotonic=lambda: clock.now)
    )
    progress = Progress(lambda: 40, print, lambda: allowed)
    progress.start(0)
    for clock.now in (20.0, 40.0):
        progress.update([success({"spans": [1]})])
    assert capsys.readouterr().err == f"2 of 40 documents in 00:40, about {left} left\n"


def test_a_slow_run_shows_the_time_left_and_keeps_its_batches_small(run, monkeypatch):
    clock, sizes, annotate = [0.0], [], Annotator.annotate

    def slowly(self, items):
        clock[0] += 10 * len(items)
        sizes.append(len(items))
        return annotate(self, items)

    monkeypatch.setattr(Annotator, "annotate", slowly)
    for module in (job, progress):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    run.give(*[{"text": "Acme"}] * 40)
    output = run()
    assert sizes == [1, 1, 2, 4, 8, 8, 8, 8]
    assert "2 of 40 documents in 00:20, about 06:20 left" in output
    assert "32 of 40 documents in 05:20, about 01:20 left" in output
    assert json.loads(run.state.read_text())["batch_limit"] == 8


def test_facts_adds_its_components_and_is_part_of_the_job(run):
    run.model = "en_core_web_sm"
    run.give({"text": "Ida Brenn joined the board. Brenn then left."})
    run("--facts")
    (cluster,) = run.records()[0]["clusters"]
    assert [mention["start"] for mention in cluster["mentions"]] == [0, 28]
    assert "another --facts" in run("--resume", status=1)
