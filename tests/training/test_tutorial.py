import csv
import re
import shlex
import shutil
from pathlib import Path

import spacy
import srsly
from spacy.cli import app
from typer.testing import CliRunner

# The small parser, a few large steps and a package that is not built keep this quick.
SCHEDULE = {
    "batcher.size": 16,
    "max_steps": 100,
    "eval_frequency": 100,
    "dropout": 0.1,
    "optimizer.learn_rate.warmup_steps": 5,
}
QUICKER = {
    "en_core_web_lg": "en_core_web_sm",
    "--output training": "--output training "
    + " ".join(f"--training.{k} {v}" for k, v in SCHEDULE.items()),
    "--build wheel": "--build none",
}


def test_the_tutorial_runs(root, tmp_path, monkeypatch):
    shutil.copytree(root / "assets", tmp_path / "assets", ignore=shutil.ignore_patterns("corpora"))
    (tmp_path / "packages").mkdir()
    monkeypatch.chdir(tmp_path)
    page = (root / "docs" / "tutorial.md").read_text(encoding="utf-8").replace("\\\n", " ")
    for slow, quick in QUICKER.items():
        assert slow in page
        page = page.replace(slow, quick)
    commands = re.findall(r"^python -m spacy (?!download)(.*)", page, re.MULTILINE)
    assert len(commands) >= 6
    for command in commands:
        result = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
        assert result.exit_code == 0, (command, result.output)
    # The test set has only 15 relations.
    unseen = srsly.read_json("metrics.json")
    assert unseen["raw_text"]["rel_mention_f"] > 0.5 and unseen["rel_micro_f"] > 0.3
    with Path("out/facts.csv").open(encoding="utf-8-sig") as table:
        facts = {(row["head"], row["label"], row["tail"]) for row in csv.DictReader(table)}
    assert ("Halvorsen Marine", "ACQUIRED", "Tidewater Robotics") in facts
    (meta,) = tmp_path.glob("packages/*/meta.json")
    assert re.search("spacy[-_]depre", " ".join(srsly.read_json(meta)["requirements"]))


def test_four_commands_in_german(root, depre, trained, tmp_path):
    records, data = tmp_path / "firmen.jsonl", tmp_path / "firmen.spacy"
    srsly.write_jsonl(records, list(srsly.read_jsonl(root / "assets" / "firmen_de.jsonl"))[:6])
    depre("convert", records, data, "--parser", "de_core_news_sm")
    model = trained("--component", "eawgcn_relex", data=data, steps=30)
    depre("evaluate", model, data, "--output", tmp_path / "metrics.json")
    assert spacy.load(model).lang == "de"
    assert srsly.read_json(tmp_path / "metrics.json")["raw_text"]["rel_micro_f"] > 0.5
