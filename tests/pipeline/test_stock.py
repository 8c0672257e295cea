"""spaCy's own networks give the same results after `speed_up`. The texts are fictional."""

import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_depre.ml import dependency_parser, entity_recognizer, stock

TEXTS = [
    "",
    "We can't can it, and we won't.",
    "It can. it can",
    " ".join(f"Ida Brenn of Orvane sold {n} boats in Oslo on Monday." for n in range(200)),
]


WORDS = ["Ida", "Brenn", "New", "York", "Bank", "of", "the", "May", "5", "$", ".", "\n", "said"]
TOKENS = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([None] * 4 + [True])))


@pytest.fixture(scope="module")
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


def entities(nlp, rows, preset=False):
    docs = [Doc(nlp.vocab, [w for w, _ in own], sent_starts=[s for _, s in own]) for own in rows]
    if preset:
        docs[0].set_ents([Span(docs[0], 0, 1, "LAW")], default="unmodified")
    found = nlp.get_pipe("ner").pipe(docs)
    return [[(token.ent_iob_, token.ent_type_) for token in doc] for doc in found]


@given(st.lists(TOKENS, max_size=4))
def test_the_entities_are_the_same_for_any_words_and_sentences(parser, quick, rows):
    assert entities(quick, rows) == entities(parser, rows)


PROSE = ["Ida", "said", "that", "the", "boats", "sank", "Then", "and", ",", ".", ".", "?", '"']
STARTS = st.sampled_from([None] * 8 + [True, False])


@given(st.lists(st.lists(st.tuples(st.sampled_from(PROSE), STARTS), max_size=30), max_size=4))
def test_the_trees_are_the_same_for_any_words_and_sentences(parser, quick, rows):
    def encoded(nlp):
        docs = [Doc(nlp.vocab, [w for w, _ in r], sent_starts=[s for _, s in r]) for r in rows]
        docs += map(nlp.make_doc, 12 * [TEXTS[1]])
        return list(nlp.get_pipe("tok2vec").pipe(docs))

    def trees(nlp):
        found = nlp.get_pipe("parser").pipe(encoded(nlp))
        return [doc.to_array(["HEAD", "DEP", "SENT_START"]).tolist() for doc in found]

    assert isinstance(quick.get_pipe("parser").predict(encoded(quick)), dependency_parser.Arcs)
    assert trees(quick) == trees(parser)


def test_given_and_very_long_entities_are_left_to_spacy(parser, quick, monkeypatch):
    rows = [[(word, None) for word in ("Ida", "joined", "the", "Bank", "of", "New", "York")]]
    assert entities(quick, rows, preset=True) == entities(parser, rows, preset=True)
    ner, doc = quick.get_pipe("ner"), quick.make_doc("Ida joined the Bank of New York")
    assert isinstance(ner.predict(doc), entity_recognizer.Found)
    monkeypatch.setattr(entity_recognizer, "LONGEST", 1)
    assert not isinstance(ner.predict(doc), entity_recognizer.Found)
    assert entities(quick, rows) == entities(parser, rows)


def test_it_can_be_sent_to_another_process(quick):
    assert pickle.loads(pickle.dumps(quick))(TEXTS[3]).to_json() == quick(TEXTS[3]).to_json()


def test_it_still_learns_and_predicts_with_the_new_weights():
    quick = stock.speed_up(spacy.load("en_core_web_sm"))
    example = Example.from_dict(quick.make_doc("We saw boats."), {"entities": [(7, 12, "ORG")]})
    with quick.select_pipes(enable="ner"):
        assert not quick("We saw boats.").ents
        optimizer = quick.resume_training()
        for _ in range(30):
            quick.update([example], sgd=optimizer)
        assert [each.label_ for each in quick("We saw boats.").ents] == ["ORG"]
