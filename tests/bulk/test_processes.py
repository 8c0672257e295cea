"""These start real processes, since a kill cannot be imitated."""

import subprocess
import time

import pytest


def test_workers_equal_one_process_though_one_is_killed(run, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setenv("MKL_NUM_THREADS", "2")
    run.give_many(40, {21: f"DIE_ONCE {tmp_path / 'died'}"})
    run("-n", 2, "-b", 8, status=3)
    assert (tmp_path / "died").exists()
    assert {r["attrs"]["threads"] for record in run.records() for r in record["relations"]} == {1}
    in_workers = run.written()
    run("--overwrite", status=3)
    assert in_workers == run.written()


def test_a_document_that_always_kills_its_worker_costs_only_itself(run):
    run.give_many(3, {2: "DIE"})
    run("-n", 2, status=3)
    assert [record["id"] for record in run.records()] == [0, 1]
    assert [(f["id"], "worker died" in f["reason"]) for f in run.failures()] == [(2, True)]


def test_a_killed_run_leaves_no_worker_and_no_lock_and_resumes(run, tmp_path):
    waiting = tmp_path / "waiting"
    run.give_many(200, {100: f"WAIT {waiting}"})
    process = subprocess.Popen(run.command("-n", "2", "-b", "8"), stderr=subprocess.PIPE)
    try:
        while not (waiting.exists() and run.output.exists() and run.output.stat().st_size):
            if process.poll() is not None:
                pytest.fail(process.stderr.read().decode())
            time.sleep(0.05)
        assert "Another run" in run("--overwrite", status=1)
    finally:
        process.kill()
    # The pipe ends only when every worker has let go of it, the busy one included.
    process.communicate(timeout=120)
    run("--resume", status=3)
    resumed = run.written()
    run("--overwrite", status=3)
    assert resumed == run.written()
