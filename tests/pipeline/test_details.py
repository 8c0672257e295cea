"""The texts are fictional."""

import pickle
from dataclasses import replace
from functools import cache

import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example
from synthetic import (
    SENTENCE_FACTORIES,
    blank_copy,
    examples_of,
    fit,
    make_doc,
    phrase,
    pipeline,
    predict,
    relations,
    small,
)

from spacy_depre import Relation, get_relations, set_relations
from spacy_depre.annotations import set_mentions
from spacy_depre.annotations.phrases import noun_phrases
from spacy_depre.annotations.soft import set_soft
from spacy_depre.scoring.relations import score_relations

# Each text, with the mentions that are related, and the words of the details.
DEALS = [
    ("Zenith/ORG bought Acme/ORG for 9_mln/MONEY", "BUY", {"price": "9 mln"}),
    ("Orbit/ORG bought Acme/ORG despite 4_mln/MONEY", "BUY", {}),
    ("Orbit/ORG bought Bolt/ORG . It paid 7_mln/MONEY", "BUY", {"price": "7 mln"}),
    ("Cog/ORG bought Bolt/ORG . It rose . It paid 2_mln/MONEY", "BUY", {"price": "2 mln"}),
    ("Acme/ORG bought Bolt/ORG from Cog/ORG", "BUY", {"seller": "Cog"}),
    ("Ann/PER is chief executive of Acme/ORG", "WORK", {"title": "chief executive"}),
    ("Bob/PER joined Bolt/ORG as clerk", "WORK", {"title": "clerk"}),
    ("Bob/PER joined Cog/ORG", "WORK", {}),
]


def deals(vocab, rows=DEALS):
    docs = []
    for text, label, details in rows:
        docs.append(doc := make_doc(vocab, text))
        spans = {name: phrase(doc, words) for name, words in details.items()}
        set_relations(doc, [Relation(label, doc.ents[:2], details=spans)])
    return docs


def details_of(docs):
    return [
        {n: span.text for r in get_relations(doc) for n, span in r.details.items()} for doc in docs
    ]


@cache
def trained_on_deals(factory):
    nlp = pipeline(factory)
    return fit(nlp, deals(nlp.vocab))


@pytest.fixture
def dealer():
    return trained_on_deals("eawgcn_relex")


@pytest.mark.parametrize("factory", SENTENCE_FACTORIES)
def test_details_are_learned_and_saved(factory, tmp_path):
    dealer = trained_on_deals(factory)
    gold = deals(dealer.vocab)
    dealer.to_disk(tmp_path)
    for nlp in (dealer, spacy.load(tmp_path)):
        found = predict(nlp, deals(nlp.vocab))
        assert details_of(found) == [details for *_, details in DEALS]
    assert get_relations(found[0])[0].details["price"].label_ == "MONEY"
    assert details_of(predict(dealer, gold, batch_size=1)) == details_of(found)
    scores = dealer.evaluate(examples_of(gold))
    assert scores["rel_detail_f"] == 1.0 and scores["rel_detail_per_type"]["title"]["gold"] == 2


def test_a_detail_is_never_taken_from_the_next_doc(dealer):
    docs = [make_doc(dealer.vocab, t) for t in ("Orbit/ORG bought Bolt/ORG", "It paid 7_mln/MONEY")]
    found = predict(dealer, docs)
    assert relations(found[0]) == [("BUY", "Orbit", "Bolt")] and details_of(found) == [{}, {}]


def test_each_detail_is_sought_only_as_far_as_it_lay_in_training(dealer):
    def offered(text):
        doc = make_doc(dealer.vocab, text)
        [found] = dealer.pipeline[0][1].probabilities([doc], floor=0.0)
        return {name for relation in found.relations for name in relation.details}

    assert offered("Cog/ORG bought Bolt/ORG . So . Acme/ORG got 2_mln/MONEY") == {"price"}
    assert offered("Cog/ORG bought Bolt/ORG . So . So . It paid 2_mln/MONEY") == set()


def test_probabilities_have_the_details_below_the_threshold(dealer):
    nlp = pickle.loads(pickle.dumps(dealer))
    [(_, pipe)], doc = nlp.pipeline, blank_copy(deals(nlp.vocab)[1])
    [found] = pipe.probabilities([doc], floor=0.0)
    best = max(found.relations, key=lambda each: each.score)
    assert best.details["price"].text == "4 mln" and best.detail_scores["price"] < 0.4
    pipe.detail_threshold = 0.0
    assert details_of([nlp(doc)]) == [{"price": "4 mln"}]


def test_a_teacher_s_doubt_about_a_detail_is_learned():
    nlp = pipeline("eawgcn_relex")
    docs = deals(nlp.vocab, DEALS[:1])
    [relation] = get_relations(docs[0])
    set_relations(docs[0], [replace(relation, detail_scores={"price": 0.7})])
    set_soft(docs[0])
    [found] = get_relations(predict(fit(nlp, docs, steps=60), docs)[0])
    assert found.detail_scores["price"] == pytest.approx(0.7, abs=0.1)


def test_a_trained_component_can_be_extended_with_details():
    nlp = pipeline("eawgcn_relex")
    fit(nlp, deals(nlp.vocab, DEALS[:1]), steps=30)
    nlp.get_pipe("eawgcn_relex").extend(examples_of(deals(nlp.vocab)))
    assert details_of(predict(nlp, deals(nlp.vocab)[:1])) == [{"price": "9 mln"}]
    assert "eawgcn_relex_details" in nlp.update(examples_of(deals(nlp.vocab)))


def test_the_document_model_says_that_it_learns_no_details():
    nlp = pipeline("mrgcn_relex")
    with pytest.warns(UserWarning, match="without their details"):
        nlp.initialize(lambda: examples_of(deals(nlp.vocab)))


def sale(vocab, verb, noun):
    doc = Doc(
        vocab,
        words=["Norvik", verb, "its", "packaging", noun],
        pos=["PROPN", "VERB", "PRON", "NOUN", "NOUN"],
        heads=[1, 1, 4, 4, 1],
        deps=["nsubj", "ROOT", "poss", "compound", "dobj"],
    )
    set_mentions(doc, [Span(doc, 0, 1, "ORG")])
    return doc


def test_an_argument_may_be_a_noun_phrase():
    nlp = spacy.blank("en")
    nlp.add_pipe("eawgcn_relex", config=small("eawgcn_relex"))
    vocab = nlp.vocab
    sold, painted = sale(vocab, "sold", "division"), sale(vocab, "painted", "hall")
    assert [span.text for span in noun_phrases(sold, sold.ents)] == ["its packaging division"]
    # Its edges are not those of the chunk, and it is among the gold mentions.
    tail = Span(sold, 3, 5, "PHRASE")
    set_relations(sold, [Relation("SOLD", (sold.ents[0], tail), details={"kind": tail})])
    set_mentions(sold, [*sold.ents, tail])
    fit(nlp, [sold, painted])
    found = list(nlp.pipe([sale(vocab, "sold", "division"), sale(vocab, "painted", "hall")]))
    assert details_of(found) == [{"kind": "packaging division"}, {}]
    assert list(map(relations, found)) == [[("SOLD", "Norvik", "its packaging division")], []]
    with pytest.raises(ValueError, match="PHRASE needs a parse and parts of speech"):
        nlp(make_doc(nlp.vocab, "Norvik/ORG sold it"))


def test_a_detail_counts_only_with_its_relation_and_its_edges():
    gold = deals(spacy.blank("xx").vocab, [DEALS[5]] * 3)
    examples = [Example(blank_copy(doc), doc) for doc in gold]
    for example, label, start in zip(examples, ("WORK", "OWN", "WORK"), (2, 2, 3), strict=True):
        doc = example.predicted
        set_relations(doc, [Relation(label, doc.ents, details={"title": doc[start:4]})])
    scores = score_relations(examples)
    assert (scores["rel_detail_p"], scores["rel_detail_r"]) == pytest.approx((1 / 3, 1 / 3))
