"""Learning a teacher's probabilities, and the attributes of relations."""

import pytest
from spacy.tokens import Doc
from synthetic import NEWS, corpus, examples_of, fit, pipeline, predict
from thinc.api import Adam

from spacy_depre import Argument, Event, Relation
from spacy_depre.annotations.soft import is_soft, set_soft
from spacy_depre.training.sentences import split_sentences


def with_score(doc, score):
    doc._.relations = [Relation(r.label, r.args, score) for r in doc._.relations]
    doc._.events = [
        Event(e.label, e.trigger, [Argument(a.role, a.span, score) for a in e.arguments], score)
        for e in doc._.events
    ]
    return doc


@pytest.mark.parametrize("soft", [True, False])
def test_scores_are_targets_only_where_the_doc_says_so(factory, soft):
    nlp = pipeline(
        factory, threshold=0.1, **{"argument_threshold": 0.1} if "events" in factory else {}
    )
    sure, unsure = corpus(nlp.vocab, NEWS[2:4])
    docs = [with_score(sure, 0.7), with_score(unsure, 0.3)]
    for doc in docs if soft else ():
        set_soft(doc)
    fit(nlp, docs, steps=50)
    settling = Adam(0.003)
    for _ in range(20 * soft):
        nlp.update(examples_of(docs), sgd=settling)
    found = predict(nlp, docs)
    best = [max(each.score for each in (*doc._.relations, *doc._.events)) for doc in found]
    assert best == pytest.approx([0.7, 0.3] if soft else [1, 1], abs=0.1)


def test_sentences_keep_scores_attrs_and_the_mark():
    vocab = pipeline("eawgcn_relex").vocab
    doc = Doc.from_docs(corpus(vocab, NEWS[2:4]))
    doc._.relations = [Relation(r.label, r.args, 0.3, attrs={"a": 1}) for r in doc._.relations]
    doc.spans["sc"].attrs["scores"] = [0.1, 0.2, 0.3, 0.4]
    set_soft(doc)
    _, second = split_sentences(doc)
    assert is_soft(second) and second.spans["sc"].attrs["scores"] == [0.3, 0.4]
    assert [(r.score, dict(r.attrs)) for r in second._.relations] == [(0.3, {"a": 1})]


@pytest.mark.parametrize("name", ["eawgcn_relex", "mrgcn_relex"])
def test_relations_learn_the_attrs_that_have_few_values(name):
    nlp = pipeline(name)
    docs = corpus(
        nlp.vocab, [*NEWS, ("Zenith/ORG never bought Acme/ORG", [("BUY", "bought", 0, 1)])]
    )
    for number, doc in enumerate(docs):
        attrs = {"note": f"n{number}"} | ({"Negation": True} if "never" in doc.text else {})
        doc._.relations = [Relation(r.label, r.args, attrs=attrs) for r in doc._.relations]
    fit(nlp, docs)
    optimizer = Adam(0.01)
    while nlp.update(examples_of(docs), sgd=optimizer)[f"{name}_attrs"] > 0.01:
        assert max(optimizer.nr_update.values()) < 300
    found = predict(nlp, docs)
    assert nlp.get_pipe(name).learned_attrs == {"Negation"}
    assert [dict(r.attrs) for doc in found for r in doc._.relations] == [
        *[{}] * 4,
        {"Negation": True},
    ]
