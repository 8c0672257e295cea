import json
import shutil
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_depre.bulk import journal
from spacy_depre.bulk.items import OutputLine
from spacy_depre.bulk.journal import Journal, State


@pytest.fixture(autouse=True, scope="module")
def save_after_every_batch():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(journal, "SECONDS_BETWEEN_SAVES", 0)
        yield


@given(st.lists(st.booleans(), max_size=8), st.lists(st.tuples(st.integers(0, 3), st.binary())))
def test_any_stops_and_torn_tails_leave_each_line_once(tmp_path_factory, failed, stops):
    files = Journal(tmp_path_factory.mktemp("journal") / "out.jsonl")
    results = [OutputLine(f"é{i}", flag) for i, flag in enumerate(failed)]

    def attempt(limit):
        def batches():
            yield from ([result] for result in results[state.done :][:limit])
            if limit is not None:
                raise KeyboardInterrupt

        state = files.earlier_state(resume=True) or State(identity={})
        files.check(state, {})
        with suppress(KeyboardInterrupt):
            files.write(state, batches())

    for limit, tail in stops[:3]:
        attempt(limit)
        for path in (files.output, files.errors):
            path.write_bytes(path.read_bytes() + tail)
    attempt(None)
    for path, flag in ((files.output, False), (files.errors, True)):
        lines = path.read_text("utf-8").splitlines() if path.exists() else []
        assert lines == [result.line for result in results if result.failed == flag]


def test_a_full_disk_leaves_whole_lines_and_can_be_resumed(run, tmp_path):
    resource = pytest.importorskip("resource")
    run.give_many(100)
    run("-b", 4, status=3)
    whole = run.written()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(whole[0]) // 2, limits[1]))
    try:
        assert "--resume" in run("-b", 4, "--overwrite", status=1)
        assert run.written() == whole
        for path in tmp_path.glob("out.*"):
            path.unlink()
        Journal(run.output).successor.remove()
        assert "--resume" in run("-b", 4, status=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    part = run.output.read_bytes()
    assert part.endswith(b"\n") and whole[0].startswith(part) and part != whole[0]
    run("-b", 4, "--resume", status=3)
    assert run.written() == whole


def test_earlier_output_is_never_lost_unasked(run, tmp_path):
    run.give({"text": "Acme"})
    run.output.write_text("mine\n")
    assert "--overwrite" in run(status=1)
    assert "Cannot resume" in run("--resume", status=1)
    assert "Give one" in run("--resume", "--overwrite", status=1)
    run.model = shutil.copytree(run.model, tmp_path / "broken")
    (run.model / "config.cfg").unlink()
    assert "config.cfg" in run("--overwrite", status=1)
    assert run.output.read_text() == "mine\n"


def test_overwrite_removes_the_earlier_error_file(run):
    run.give("{")
    run(status=3)
    run.give()
    run("--overwrite")
    assert (run.records(), run.errors.exists()) == ([], False)


def test_output_may_not_be_the_input_or_in_its_folder(run, tmp_path):
    run.give({"text": "Acme"})
    run.output = run.input
    assert "would change the input" in run("--overwrite", status=1)
    run.input = tmp_path
    assert "would change the input" in run("--overwrite", status=1)
    assert run.records() == [{"text": "Acme"}]


def test_resuming_a_finished_run_changes_nothing_and_repeats_its_status(run, tmp_path):
    run.give_many(10)
    run("--resume", status=3)
    run.output.write_bytes(run.output.read_bytes() + b"my note\n")
    before = run.written()
    run.model = shutil.copytree(run.model, tmp_path / "moved")
    run("--resume", status=3)
    assert run.written() == before


def test_resume_refuses_what_has_changed(run, tmp_path):
    run.model = shutil.copytree(run.model, tmp_path / "model")
    run.give_many(10)
    run(status=3)
    assert "another --lines" in run("--resume", "--lines", status=1)
    for path, old, new, message in [
        (run.model / "entity_ruler" / "patterns.jsonl", b"Acme", b"Apex", "another model"),
        (run.input, b"item9", b"item0", "another input"),
        (run.output, b"item1", b"item0", "was changed"),
        (run.errors, b"Not", b"Now", "was changed"),
        (run.state, b'"version": 1', b'"version": 2', "later release"),
    ]:
        original = path.read_bytes()
        path.write_bytes(original.replace(old, new))
        assert message in run("--resume", status=1)
        path.write_bytes(original)
    assert json.loads(run.state.read_text())["finished"]
