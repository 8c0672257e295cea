"""Only the sentences that can hold a fact are parsed. The texts are fictional."""

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from synthetic import corpus, examples_of, small

from spacy_depre import Relation

NAMES = {"Orvane": "ORG", "Tessel": "ORG", "Ida": "PERSON", "Oslo": "GPE", "millions": "MONEY"}
DEAL, RAIN = "Orvane bought Tessel.", "The rain fell on Oslo."


@Language.component("reads_every_word")
def reads_every_word(doc):
    return doc


@pytest.fixture(scope="module")
def nlp():
    """Its model relates two organisations, and looks for a price in the next sentence."""
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "senter"])
    nlp.select_pipes(disable=["attribute_ruler", "lemmatizer"])
    patterns = [{"label": label, "pattern": name} for name, label in NAMES.items()]
    ruler = nlp.add_pipe("entity_ruler", first=True)
    with nlp.select_pipes(enable=[]):
        ruler.add_patterns(patterns)
    nlp.add_pipe("hide_sentences", after="entity_ruler")
    nlp.add_pipe("restore_sentences")
    [doc] = corpus(nlp.vocab, [("A/ORG bought B/ORG . C/PERSON paid much/MONEY in D/GPE", [])])
    buyer, target, _, price, _ = doc.spans["sc"]
    doc._.relations = [Relation("BUY", (buyer, target), details={"price": price})]
    model = nlp.add_pipe("eawgcn_relex", config=small("eawgcn_relex"))
    model.initialize(lambda: examples_of([doc]))
    return nlp


def parsed(doc):
    return [sentence.text for sentence in doc.sents if all(t.dep_ and t.tag_ for t in sentence)]


@pytest.mark.parametrize(
    ("sentence", "is_needed"),
    [
        (RAIN, False),
        ("Ida went home.", False),
        ("Tessel was quiet.", True),
        ("The firm was quiet.", True),
        ("It was quiet.", False),
        ("It bought Tessel.", True),
        ("It told us.", False),
        ("Prices ran into millions.", False),
    ],
)
def test_candidates_and_what_pronouns_may_mean_are_parsed(nlp, sentence, is_needed):
    doc = nlp(f"{DEAL} {RAIN} {sentence}")
    assert parsed(doc) == [DEAL] + is_needed * [sentence]


def test_so_is_a_sentence_that_may_have_a_detail(nlp):
    price = "Prices ran into millions."
    assert parsed(nlp(f"{DEAL} {price} {price}")) == [DEAL, price]


def test_another_sentence_has_its_entities_and_no_tags_or_arcs(nlp):
    stored = DocBin(docs=[nlp(f"{DEAL} {RAIN}")]).to_bytes()
    [doc] = DocBin().from_bytes(stored).get_docs(nlp.vocab)
    _, rain = doc.sents
    assert [(t.tag_, t.dep_) for t in rain] == [("", "ROOT")] + 5 * [("", "")]
    assert [each.text for each in rain.ents] == ["Oslo"]
    with nlp.select_pipes(disable="hide_sentences"):
        assert parsed(nlp(doc)) == [DEAL, RAIN]


@pytest.mark.parametrize("tags", [["A", "B", "C"], None])
def test_a_doc_that_comes_parsed_keeps_its_tree(nlp, tags):
    words = ["Orvane", "bought", "Tessel"]
    doc = nlp(Doc(nlp.vocab, words, heads=[0, 0, 1], deps=["ROOT", "x", "y"], tags=tags))
    assert [(t.head.i, t.dep_) for t in doc] == [(0, "ROOT"), (0, "x"), (1, "y")]
    assert doc[1].tag_ == ("B" if tags else "VBD")


def test_all_is_parsed_for_a_component_that_may_read_it(nlp):
    text = f"{DEAL} {RAIN}"
    nlp.add_pipe("reads_every_word")
    assert parsed(nlp(text)) == [DEAL, RAIN]
    nlp.remove_pipe("reads_every_word")
    for name in ("eawgcn_relex", "restore_sentences"):
        with nlp.select_pipes(disable=name):
            assert parsed(nlp(text)) == [DEAL, RAIN]
    nlp.enable_pipe("attribute_ruler")
    assert all(token.pos_ for token in nlp(text))
    nlp.disable_pipe("attribute_ruler")


@given(st.lists(st.sampled_from([*NAMES, "bought", "The", "rain", "it", ".", ".", "\n", '"'])))
def test_any_doc_comes_back_whole_and_no_arc_leaves_what_was_parsed(nlp, words):
    doc = Doc(nlp.vocab, words)
    assert nlp(doc) is doc and [token.text for token in doc] == words
    for sentence in doc.sents if words else ():
        assert len({bool(token.tag_) for token in sentence}) == 1
        assert all(sentence.start <= token.head.i < sentence.end for token in sentence)
        assert sentence[0].tag_ or all(token.ent_type_ != "ORG" for token in sentence)
