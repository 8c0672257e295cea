"""spaCy's own networks give the same results after `speed_up`. The texts are fictional."""

import pytest
import spacy
from spacy.training import Example

from spacy_depre.ml import stock

TEXTS = [
    "",
    "We can't can it, and we won't.",
    "It can. it can",
    " ".join(f"Ida Brenn of Orvane sold {n} boats in Oslo on Monday." for n in range(120)),
]


@pytest.fixture
def quick():
    return stock.speed_up(stock.speed_up(spacy.load("en_core_web_sm")))


def test_the_parse_and_the_entities_stay_the_same(parser, quick):
    columns = ["TAG", "HEAD", "DEP", "ENT_IOB", "ENT_TYPE"]
    for ours, theirs in zip(quick.pipe(TEXTS), parser.pipe(TEXTS), strict=True):
        assert ours.tensor == pytest.approx(theirs.tensor, abs=1e-3)
        assert ours.to_array(columns).tolist() == theirs.to_array(columns).tolist()
    assert len(ours) > 2 * stock.WORDS_PER_PIECE and len(quick("")) == 0


def test_both_encoders_take_the_fast_way_after_saving(monkeypatch, quick, tmp_path):
    calls = []
    for name in ("_embed_once", "_convolve"):
        fast = getattr(stock, name)
        monkeypatch.setattr(stock, name, lambda *a, f=fast: calls.append(f.__name__) or f(*a))
    quick.to_disk(tmp_path)
    spacy.load(tmp_path)(TEXTS[1])
    assert calls == 2 * ["_embed_once", "_convolve"]


def test_it_still_learns_and_predicts_with_the_new_weights(quick):
    example = Example.from_dict(quick.make_doc("We saw boats."), {"entities": [(7, 12, "ORG")]})
    with quick.select_pipes(enable="ner"):
        assert not quick("We saw boats.").ents
        optimizer = quick.resume_training()
        for _ in range(30):
            quick.update([example], sgd=optimizer)
        assert [each.label_ for each in quick("We saw boats.").ents] == ["ORG"]
