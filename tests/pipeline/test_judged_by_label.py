"""What was not judged teaches nothing, and is not scored. The texts are fictional."""

import pytest
from spacy.training import Example
from synthetic import (
    annotate,
    answers,
    blank_copy,
    each_network,
    examples_of,
    fit,
    make_doc,
    pipeline,
    predict,
)

from spacy_depre import add_judged, set_judged

TEXT = "Ann/PER founded Acme/ORG"
FOUND, WORK = ("FOUND", "founded", 0, 1), ("WORK", "founded", 0, 1)


def judged_for(vocab, label, facts, text=TEXT):
    doc = annotate(make_doc(vocab, text), facts)
    set_judged(doc, passages=[doc[:]], labels=[label])
    return doc


def test_rejecting_one_label_denies_no_other(factory):
    nlp = pipeline(factory)
    rejected = [judged_for(nlp.vocab, "FOUND", []) for _ in range(4)]
    other = judged_for(nlp.vocab, "FOUND", [("FOUND", "began", 0, 1)], "Bob/PER began Bolt/ORG")
    accepted = judged_for(nlp.vocab, "WORK", [WORK])
    fit(nlp, [*rejected, other, accepted])
    found = answers(factory, predict(nlp, [accepted]))
    assert found == answers(factory, [accepted])


@pytest.mark.parametrize("factory", ["dpgcn_relex", "mrgcn_relex"])
def test_a_pair_keeps_the_labels_that_were_accepted_one_by_one(factory):
    nlp = pipeline(factory)
    docs = [annotate(make_doc(nlp.vocab, TEXT), [fact]) for fact in (FOUND, WORK)]
    for doc, fact in zip(docs, (FOUND, WORK), strict=True):
        set_judged(doc, [doc.ents], labels=[fact[0]], directed=True)
    [found] = answers(factory, predict(fit(nlp, docs), docs[:1]))
    assert [label for label, *_ in found] == ["FOUND", "WORK"]


@each_network
def test_text_outside_the_passages_has_no_loss(factory, nlp):
    doc = make_doc(nlp.vocab, "It rained . Ann/PER founded Acme_Labs/ORG")
    assert nlp.update(examples_of([doc]), sgd=False)[factory] > 0.1
    set_judged(doc, passages=[doc[:3]])
    assert nlp.update(examples_of([doc]), sgd=False)[factory] < 0.05


def test_a_finding_is_wrong_only_for_a_label_that_was_judged(factory, trained):
    gold = judged_for(trained.vocab, "WORK", [WORK])
    doc = annotate(blank_copy(gold), [FOUND, WORK])
    scorer, key = (
        trained.get_pipe(factory).scorer,
        "event_trigger_p" if factory == "dbrnn_events" else "rel_micro_p",
    )
    assert scorer([Example(doc, gold)])[key] == 1.0
    add_judged(gold, passages=[gold[:]], labels=["FOUND"])
    assert scorer([Example(doc, gold)])[key] == 0.5


@pytest.mark.parametrize("factory", ["dpgcn_relex"])
def test_accuracy_on_a_judged_tuple_looks_at_its_own_labels(factory, trained):
    gold = annotate(make_doc(trained.vocab, TEXT), [WORK])
    set_judged(gold, [gold.ents], labels=["FOUND"])
    scores = trained.get_pipe(factory).scorer([Example(blank_copy(gold), gold)])
    assert scores["rel_judged_accuracy"] == 1.0 and scores["rel_micro_r"] == 0.0
