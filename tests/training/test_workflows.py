"""`project.yml`, as someone with only a clone runs it."""

import json
import re
import shlex
import threading
from functools import partial
from hashlib import md5
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import srsly
from spacy.cli import app
from typer.testing import CliRunner
from weasel.cli.assets import convert_asset_url, project_assets
from weasel.cli.run import project_run
from weasel.util import load_project_config

from spacy_depre.workflow import commands

WRAPPER = ["python", "-m", "spacy_depre.workflow"]
PARTS = ("train", "dev", "test")


@pytest.fixture(scope="module")
def project(root):
    variables = {"vars.corpora": "my corpora", "vars.gpu": 3, "vars.flags": " --no-parse"}
    return load_project_config(root, overrides=variables)


def as_run(line, posix=True):
    """Weasel splits a command so, with `posix` false on Windows."""
    words = shlex.split(line, posix=posix)
    return commands(words[3:]) if words[:3] == WRAPPER else [words[1:]]


def run_in_this_process(words, capture):
    """Each new process would spend seconds on importing spaCy."""
    for command in as_run(shlex.join(["python", *words[1:]])):
        assert command[:2] == ["-m", "spacy"]
        result = CliRunner().invoke(app, command[2:], catch_exceptions=False)
        assert result.exit_code == 0, result.output


def test_every_workflow_is_made_of_commands(project):
    steps = {step for workflow in project["workflows"].values() for step in workflow}
    assert steps == {command["name"] for command in project["commands"]}


def test_no_address_is_rewritten(project):
    urls = [asset["url"] for asset in project["assets"]]
    assert list(map(convert_asset_url, urls)) == urls


def test_windows_runs_the_same_commands(project):
    for command in project["commands"]:
        for line in command["script"]:
            assert as_run(line, posix=False) == as_run(line)


def test_all_training_gets_the_gpu(project):
    for command in project["commands"]:
        if command["name"].startswith(("train-", "distill-")):
            steps = [" ".join(step) for line in command["script"] for step in as_run(line)]
            trains = [s for s in steps if not re.search(r"init-config|general\.(package|score)", s)]
            assert all("--gpu-id 3" in step for step in trains)


def test_assets_are_fetched_and_a_workflow_runs_on_them(root, tmp_path, monkeypatch):
    """The records are fictional, and in TACRED's format."""
    record = {
        "token": ["Ada", "joined", "Brill", "."],
        "stanford_pos": ["NNP", "VBD", "NNP", "."],
        "stanford_ner": ["PERSON", "O", "ORGANIZATION", "O"],
        "stanford_head": [2, 0, 2, 2],
        "stanford_deprel": ["nsubj", "ROOT", "dobj", "punct"],
        **{"subj_start": 0, "subj_end": 0, "subj_type": "PERSON"},
        **{"obj_start": 2, "obj_end": 2, "obj_type": "ORGANIZATION"},
    }
    records = [
        record | {"id": "1", "relation": "per:employee_of"},
        record | {"id": "2", "relation": "no_relation", "token": ["Ada", "sued", "Brill", "."]},
    ]
    data = json.dumps(records).encode()
    (tmp_path / "served.json").write_bytes(data)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        source = {
            "url": f"http://127.0.0.1:{server.server_port}/served.json",
            "checksum": md5(data).hexdigest(),
        }
        assets = [source | {"dest": f"my corpora/tacred/{part}.json"} for part in PARTS]
        own = srsly.read_yaml(root / "project.yml") | {"assets": assets}
        (tmp_path / "project.yml").write_text(json.dumps(own))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        project_assets(tmp_path)
        server.shutdown()
    monkeypatch.setattr("weasel.cli.run.run_command", run_in_this_process)
    overrides = {"vars.corpora": "my corpora", "vars.parser": "en_core_web_sm", "vars.epochs": 60}
    project_run(tmp_path, "tacred", overrides=overrides)
    assert srsly.read_json(tmp_path / "metrics" / "tacred-dpgcn_relex.json")["rel_micro_f"] == 1
