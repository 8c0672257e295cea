"""What the four relation components share."""

import pytest
from synthetic import (
    NEWS,
    RELATION_FACTORIES,
    SENTENCE_FACTORIES,
    blank_copy,
    corpus,
    examples_of,
    fit,
    make_doc,
    pipeline,
    predict,
    relations,
    scores,
    trained_pipeline,
    with_settings,
)

from spacy_depre import set_judged

# The three sentence models have one component class, so one of them stands for all.
each_class = pytest.mark.parametrize("kind", ["eawgcn_relex", "mrgcn_relex"])


def learned(kind, rows, **settings):
    nlp = pipeline(kind, **settings)
    docs = corpus(nlp.vocab, rows)
    return fit(nlp, docs).get_pipe(kind), [relations(doc) for doc in predict(nlp, docs)]


def offered(nlp, doc):
    """Every relation that the component could give."""
    pipe = nlp.get_pipe(nlp.pipe_names[0])
    [found] = pipe.predict([doc])
    return {
        (pipe.labels[label], *(found.entities[n][0].text for n in found.tuples[row]))
        for row, label in zip(*found.allowed.nonzero(), strict=True)
    }


@each_class
@pytest.mark.parametrize("directed", [False, True])
def test_what_was_not_judged_is_no_negative(kind, directed):
    """One copy of the text is judged in full, and four have only its first pair judged."""
    nlp, text = pipeline(kind), "Acme/ORG merged with Zenith/ORG and Orbit/ORG"
    facts = [("BUY", "merged", *pair) for pair in ((0, 1), (1, 0), (0, 2))]
    whole, *partial = corpus(nlp.vocab, [(text, facts), *[(text, facts[:1])] * 4])
    for doc in partial:
        set_judged(doc, [doc.ents[:2]], directed=directed)
    [found] = predict(fit(nlp, [whole, *partial], steps=60), [whole])
    expected = [("BUY", "Acme", "Orbit"), ("BUY", "Acme", "Zenith"), ("BUY", "Zenith", "Acme")]
    assert relations(found) == expected[: 2 + directed]


@each_class
def test_a_doc_with_nothing_judged_teaches_nothing(kind):
    nlp = pipeline(kind)
    fit(nlp, corpus(nlp.vocab), steps=0)
    [doc] = corpus(nlp.vocab, [NEWS[1]])
    assert nlp.update(examples_of([doc]))[kind] > 0
    set_judged(doc, [])
    assert nlp.update(examples_of([doc]))[kind] == 0


@each_class
@pytest.mark.parametrize("stated", [True, False])
def test_a_symmetric_label_is_given_once_in_text_order(kind, stated):
    facts = [("MEET", "met", 1, 0)] + [("MEET", "met", 0, 1)] * (not stated)
    rows = [("Ann/PER met Acme/ORG", facts), ("Acme/ORG met Bob/PER", facts), *NEWS[:2]]
    pipe, found = learned(kind, rows, symmetric=["MEET"] * stated)
    assert pipe.inventory.symmetric == ["MEET"]
    assert found[:2] == [[("MEET", "Ann", "Acme")], [("MEET", "Acme", "Bob")]]
    assert found[2:] == [[("FOUND", "Ann", "Acme Labs")], []]


@each_class
@pytest.mark.parametrize(("multi_label", "count"), [(None, 2), (False, 1)])
def test_several_labels_on_a_pair_are_learned_from_the_data(kind, multi_label, count):
    facts = [("FOUND", "founded", 0, 1), ("RUN", "runs", 0, 1)]
    rows = [("Ann/PER founded and runs Acme/ORG", facts), NEWS[1]]
    _, found = learned(kind, rows, multi_label=multi_label)
    assert list(map(len, found)) == [count, 0]


@each_class
def test_a_pair_may_have_a_relation_in_each_direction(kind):
    facts = [("BUY", "bought", 0, 1), ("SUE", "sued", 1, 0)]
    _, found = learned(kind, [("Acme/ORG bought and was sued by Orbit/ORG", facts)])
    assert found == [[("BUY", "Acme", "Orbit"), ("SUE", "Orbit", "Acme")]]


@each_class
def test_a_pair_keeps_one_direction_where_the_data_never_has_both(kind):
    nlp = pipeline(kind, threshold=0.0)
    docs = corpus(nlp.vocab, NEWS[2:5])
    assert [len(doc._.relations) for doc in predict(fit(nlp, docs, steps=0), docs)] == [1, 1, 1]


@each_class
@pytest.mark.parametrize(
    ("allowed_types", "founded"),
    [
        ({}, ["Ann Acme", "Ann Orbit"]),
        ({"FOUND": [["ORG", "PER"]]}, ["Acme Ann", "Orbit Ann"]),
        ({"FOUND": [["*", "PER"]]}, ["Acme Ann", "Orbit Ann", "Mars Ann"]),
    ],
    ids=str,
)
def test_types_are_learned_and_can_be_overridden(kind, allowed_types, founded):
    nlp = pipeline(kind, allowed_types=allowed_types)
    fit(nlp, corpus(nlp.vocab), steps=0)
    expected = {("FOUND", *pair.split()) for pair in founded}
    expected |= {("BUY", "Acme", "Orbit"), ("BUY", "Orbit", "Acme")}
    assert offered(nlp, make_doc(nlp.vocab, "Ann/PER saw Acme/ORG Orbit/ORG Mars/LOC")) == expected


@each_class
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"symmetric": ["MEET"]}, r"`symmetric` names \['MEET'\]"),
        ({"allowed_types": {"MEET": []}}, r"`allowed_types` names \['MEET'\]"),
        ({"allowed_types": {"BUY": [["ORG", "FIRM"]]}}, "Give one type for each argument"),
        ({"spans_key": "elsewhere"}, "can learn none of the training relations.*`spans_key`"),
    ],
    ids=str,
)
def test_settings_that_do_not_fit_the_data_are_refused(kind, settings, message):
    with pytest.raises(ValueError, match=message):
        learned(kind, NEWS, **settings)


@pytest.mark.parametrize("factory", RELATION_FACTORIES)
def test_evidence_lies_in_the_relations_own_sentence(trained, gold):
    [relation] = predict(trained, gold)[-1]._.relations
    assert relation.evidence
    assert all(e.span.sent == relation.head.sent and 0 < e.weight <= 1 for e in relation.evidence)
    assert [span.label_ for span in relation.args] == ["PER", "ORG"]


@pytest.mark.parametrize("factory", SENTENCE_FACTORIES)
def test_sentence_models_pair_mentions_within_a_sentence(trained):
    doc = make_doc(trained.vocab, "Bob/PER slept . Ann/PER founded Acme/ORG . Orbit/ORG fell")
    assert offered(trained, doc) == {("FOUND", "Ann", "Acme")}


@pytest.mark.parametrize("factory", ["ceon_lstm_relex"])
def test_auxiliary_losses_are_logged(factory, nlp):
    losses = nlp.update(examples_of(corpus(nlp.vocab)))
    assert losses[f"{factory}_importance"] > 0
    assert losses[f"{factory}_path"] > 0


def test_the_screen_spares_the_network_unlikely_pairs_and_changes_no_score():
    trained = trained_pipeline("eawgcn_relex")
    gold, counts = corpus(trained.vocab), []
    screened = with_settings(trained, "eawgcn_relex", screen=0.5)
    pipe = screened.get_pipe("eawgcn_relex")
    network = pipe.model.predict(gold).network
    network.classify.register_forward_hook(lambda _, given, __: counts.append(len(given[0])))
    assert scores(predict(screened, gold)) == pytest.approx(scores(predict(trained, gold)), 1e-4)
    assert sum(counts) == sum(len(doc._.relations) for doc in gold)
    everything = pipe.probabilities(map(blank_copy, gold), floor=0)
    assert all(each.relations for each in everything)
