import pytest
import spacy
from spacy.cli.train import train

from spacy_depre.pipeline.factories import FACTORIES


@pytest.mark.parametrize("name", FACTORIES)
def test_a_paper_config_trains(root, news, tmp_path, name):
    paths = {"paths.train": str(news), "paths.dev": str(news), "paths.parser": "en_core_web_sm"}
    short = {"training.max_steps": 2, "corpora.train.limit": 12, "corpora.dev.limit": 1}
    train(root / "configs" / "paper" / f"{name}.cfg", tmp_path, overrides=paths | short)
    nlp = spacy.load(tmp_path / "model-last")
    assert nlp.meta["performance"][f"{name}_loss"] > 0
    assert nlp("It is parsed.").has_annotation("DEP")
