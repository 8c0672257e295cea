from pathlib import Path

import pytest
from spacy.cli.train import train

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def news(depre, tmp_path_factory):
    """The first 60 sentences of the fictional news, parsed."""
    path = tmp_path_factory.mktemp("news") / "news.spacy"
    lines = (ROOT / "assets/company_news.jsonl").read_bytes().splitlines(keepends=True)
    path.with_suffix(".jsonl").write_bytes(b"".join(lines[:60]))
    depre("convert", path.with_suffix(".jsonl"), path, "--parser", "en_core_web_sm")
    return path


@pytest.fixture(scope="session")
def trained(depre, news, tmp_path_factory):
    """Train with the config that init-config writes, and give the last checkpoint's folder.

    A step costs much the same whatever its size, so a few steps each read the first `docs` whole.
    """

    def run(*options, data=news, steps=2, docs=10):
        folder = tmp_path_factory.mktemp("run")
        depre("init-config", folder / "config.cfg", "--data", data, *options)
        overrides = {
            "paths.train": str(data),
            "paths.dev": str(data),
            "corpora.train.limit": docs,
            "corpora.dev.limit": 2,
            "training.batcher.size": docs,
            "training.max_steps": steps,
            "training.dropout": 0.0,
            "training.eval_frequency": 10_000,
            "training.optimizer.learn_rate.warmup_steps": 0,
        }
        train(folder / "config.cfg", folder, overrides=overrides)
        return folder / "model-last"

    return run


@pytest.fixture(autouse=True)
def untimed(monkeypatch):
    monkeypatch.setattr("spacy_depre.training.schedule.machine_factor", lambda: 1.0)
