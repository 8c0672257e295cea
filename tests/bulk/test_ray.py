import ipaddress
import json
import sys
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path

import pytest

from spacy_depre.bulk import Annotator
from spacy_depre.bulk.cluster import connected
from spacy_depre.bulk.items import success
from spacy_depre.bulk.job import Job
from spacy_depre.inputs.documents import DocumentSource
from spacy_depre.inputs.raw import RawDocument


@pytest.fixture(scope="module")
def ray():
    """One local Ray for all these tests, which `--ray` joins in place of starting its own."""
    if not find_spec("ray"):
        pytest.skip("Ray is not installed")
    with pytest.MonkeyPatch.context() as patch:
        # At Ray's own low priority, its workers take minutes to start beside other tests.
        patch.setenv("RAY_worker_niceness", "0")
        with connected(None, cpus=2, gpu_id=-1):
            patch.setattr("spacy_depre.bulk.run.connected", lambda *args, **kwargs: nullcontext())
            yield sys.modules["ray"]


def test_without_ray_the_error_gives_the_install_command(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    run.give({"text": "Acme"})
    assert 'pip install "spacy_depre[ray]"' in run("--ray", status=1)


def test_output_equals_one_process_though_a_worker_is_killed(ray, run, tmp_path):
    run.give_many(40, {21: f"DIE_ONCE {tmp_path / 'died'}"})
    run("--ray", "-n", 2, "-b", 8, status=3)
    assert (tmp_path / "died").exists()
    on_ray = run.written()
    run("--overwrite", status=3)
    assert on_ray == run.written()


def test_a_document_that_always_kills_its_worker_costs_only_itself(ray, model, monkeypatch):
    """Ray repeats the batch of a dead worker. Here an exception stands for the death."""
    from spacy_depre.bulk import ray_data

    def annotate(self, items):
        if any(item.data == "DIE" for item in items):
            raise SystemExit
        return [success({"text": item.data}) for item in items]

    monkeypatch.setattr(Annotator, "annotate", annotate)
    worker = ray_data._Worker(Job(str(model), DocumentSource([]), 3), ray_data._ledger())
    batch = [RawDocument(text, "text", text) for text in ("One", "DIE", "Two")]
    for _ in range(3):
        with pytest.raises(SystemExit):
            worker._annotate(batch)
    assert [result.failed for result in worker._annotate(batch)] == [False, True, False]


def test_local_ray_is_private_and_runs_the_public_callable(ray, model):
    import psutil  # Ray brings its own copy.

    spans = [{"start": 0, "end": 3, "label": "PER"}, {"start": 8, "end": 10, "label": "PER"}]
    rows = [
        {"id": 0, "text": "Ann met Bo", "spans": spans, "year": 1999},
        {"id": 1, "text": None, "spans": [], "year": 2000},
    ]
    dataset = ray.data.from_items(rows, override_num_blocks=1).map_batches(
        Annotator,
        fn_constructor_args=[model],
        fn_constructor_kwargs={"code": Path(__file__).with_name("components.py")},
        compute=ray.data.ActorPoolStrategy(size=1),
        batch_size=2,
    )
    good, bad = dataset.take_all()
    processes = psutil.Process().children(recursive=True)
    commands, hosts = [], set()
    for process in [psutil.Process(), *processes]:
        try:
            commands += process.cmdline()
            for c in process.net_connections():
                hosts |= {ipaddress.ip_address(end.ip) for end in (c.laddr, c.raddr) if end}
        except psutil.NoSuchProcess:
            continue

    record = json.loads(good["record"])
    assert (record["id"], record["meta"], good["error"]) == (0, {"year": 1999}, "")
    assert [relation["label"] for relation in record["relations"]] == ["NEXT"]
    assert (bad["record"], json.loads(bad["error"])["id"]) == ("", 1)
    assert hosts
    assert [h for h in hosts if not (getattr(h, "ipv4_mapped", None) or h).is_loopback] == []
    assert not any(part.endswith("dashboard.py") for part in commands)
