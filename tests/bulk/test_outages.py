"""A teacher that fails costs no earlier results, and no document for good."""

from pathlib import Path

import pytest

from spacy_depre.bulk import journal


@pytest.fixture
def run(run, teacher, server, monkeypatch):
    monkeypatch.setattr(journal, "SECONDS_BETWEEN_SAVES", 0)
    run.model = teacher
    run.give_many(30)
    return run


@pytest.fixture
def whole(run):
    run(status=3)
    return run.written()


def test_a_teacher_that_is_not_ready_stops_the_run_before_any_document(run, server, whole):
    server.set(unready="key")
    assert "refuses the key" in run("--overwrite", status=1)
    assert (server.asked(), run.written()) == ([], whole)


def test_a_lasting_refusal_stops_the_run_at_once_and_keeps_earlier_results(run, server, whole):
    server.set(refuse="item9 ")
    assert "knows no such model" in run("--overwrite", status=1)
    assert server.asked()[-1] == "Acme sold item9 to Globex."
    assert len(set(server.asked())) == len(server.asked())
    assert run.written() == whole
    server.set()
    run("--resume", status=3)
    assert server.asked()[0] == "Acme sold item8 to Globex."
    assert run.written() == whole
    assert not list(run.output.parent.glob(".next*"))


def test_a_refusal_in_a_worker_stops_the_run(run, server):
    server.set(refuse="Acme")
    run.give({"text": "Acme"})
    assert "knows no such model" in run("-n", 2, status=1)
    assert not run.output.exists()


def test_resuming_asks_again_what_an_outage_failed_and_nothing_else(run, server, whole):
    server.set(down="item1")
    assert "10 of them got no answer" in run("--overwrite", status=3)
    assert len(set(server.asked())) == len(server.asked()) == 26
    server.set(down="item15")
    run("--resume", status=3)
    assert len(server.asked()) == 10
    assert "The server is down" in run.errors.read_text()
    server.set()
    run("--resume", status=3)
    assert (server.asked(), run.written()) == (["Acme sold item15 to Globex."], whole)


def test_a_run_that_stops_while_it_asks_again_goes_on_from_there(run, server, whole):
    server.set(down="item1")
    run("--overwrite", status=3)
    before = run.written()
    server.set(refuse="item17")
    run("--resume", "-b", 1, status=1)
    assert run.written() == before
    server.set()
    run("--resume", status=3)
    assert (len(server.asked()), run.written()) == (3, whole)


def test_one_resume_mends_both_an_outage_and_a_stop(run, server, whole):
    server.set(down="item2 ", refuse="item22")
    run("--overwrite", status=1)
    server.set()
    run("--resume", status=3)
    assert run.written() == whole


@pytest.mark.parametrize("moved", ["out.errors.jsonl", "out.jsonl.state"])
def test_a_kill_while_the_files_change_places_loses_nothing(run, server, whole, moved, monkeypatch):
    server.set(down="item1")
    run("--overwrite", status=3)
    server.set()
    replace = Path.replace

    def killed(source, target):
        if target.name == moved:
            raise OSError("Killed")
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", killed)
        run("--resume", status=1)
    server.set()
    run("--resume", status=3)
    assert (server.asked(), run.written()) == ([], whole)
