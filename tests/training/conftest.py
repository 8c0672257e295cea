from pathlib import Path

import pytest
from spacy.cli.train import train

from spacy_depre.annotations.docbin import read_docs, write_docs

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def news(depre, parser, tmp_path_factory):
    """The first 60 sentences of the fictional news, parsed."""
    path = tmp_path_factory.mktemp("news") / "news.spacy"
    depre("convert", ROOT / "assets/company_news.jsonl", path, "--parser", "en_core_web_sm")
    write_docs(path, list(read_docs(path, parser.vocab))[:60])
    return path


@pytest.fixture(scope="session")
def trained(depre, news, tmp_path_factory):
    """Train with the config that init-config writes, and give the last checkpoint's folder."""

    def run(*options, data=news, epochs=1, overrides=None):
        folder = tmp_path_factory.mktemp("run")
        depre("init-config", folder / "config.cfg", "--data", data, "--epochs", epochs, *options)
        paths = {"paths.train": str(data), "paths.dev": str(data), "corpora.dev.limit": 5}
        once = {"training.eval_frequency": 10_000}
        train(folder / "config.cfg", folder, overrides=paths | once | (overrides or {}))
        return folder / "model-last"

    return run
