import functools

import catalogue
import hypothesis
import pytest
import spacy
import srsly
import torch
from spacy.cli import app
from typer.testing import CliRunner

import spacy_depre
import spacy_depre.cli  # Adds `depre` to spaCy's commands, as `python -m spacy` does.

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")
torch.set_num_threads(1)
spacy_depre.register_extensions()


def scan_once(registry):
    """srsly scans every registry at each call of msgpack. Scan again only if they have grown."""
    scan = registry.get_all
    known = functools.cache(lambda size: scan())
    registry.get_all = lambda: known(len(catalogue.REGISTRY))


scan_once(srsly.msgpack_encoders)
scan_once(srsly.msgpack_decoders)


@pytest.fixture(scope="session")
def parser():
    """A small English pipeline. Do not change it: all tests share it."""
    return spacy.load("en_core_web_sm")


@pytest.fixture(scope="session")
def depre():
    """Run a command, check its exit status, and give its output on one line."""

    def run(*args, status=0):
        result = CliRunner().invoke(app, ["depre", *map(str, args)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return " ".join(result.output.split())

    return run
