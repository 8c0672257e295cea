"""The texts are fictional."""

import numpy as np
import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example
from synthetic import (
    answers,
    blank_copy,
    corpus,
    fit,
    make_doc,
    one_network,
    phrase,
    pipeline,
    relations,
    scores,
    train,
    with_settings,
)

from spacy_depre import Argument, Event, Relation, get_relations
from spacy_depre.annotations.anaphors import Anaphor, set_anaphors
from spacy_depre.annotations.clusters import Cluster, set_clusters
from spacy_depre.pipeline.readings import mention_reading
from spacy_depre.teachers.arguments import Arguments

TEXT = "Zenith/ORG bought Acme/ORG . Ann/PER slept . She founded Orbit/ORG"


def typed(doc, text, label):
    span = phrase(doc, text)
    return Span(doc, span.start, span.end, label)


def with_she(doc, *, linked=True):
    ann = typed(doc, "Ann", "PER") if linked else None
    set_anaphors(doc, [Anaphor(typed(doc, "She", "PER"), "pronoun", ann)])
    return doc


def unannotated(vocab, text=TEXT):
    return blank_copy(make_doc(vocab, text))


def test_a_model_that_saw_no_anaphors_keeps_its_findings_and_adds_those_on_linked_ones(
    factory, trained
):
    if factory == "dbrnn_events":
        trained = with_settings(trained, factory, argument_threshold=0.0)
    plain = trained(unannotated(trained.vocab))
    unlinked = trained(with_she(unannotated(trained.vocab), linked=False))
    assert scores([unlinked]) == scores([plain])
    linked = trained(with_she(unannotated(trained.vocab)))
    assert set(scores([plain])) <= set(scores([linked]))
    [found] = answers(factory, [linked])
    if factory == "dbrnn_events":
        assert "FOUND:founded(Agent=She, Theme=Orbit)" in found
    elif factory != "mrgcn_relex":
        assert ("She", "Orbit") in pairs(trained, linked) - pairs(trained, unlinked)


def test_gold_data_without_anaphors_does_not_call_findings_on_them_wrong(factory, trained):
    gold, doc = make_doc(trained.vocab, TEXT), with_she(unannotated(trained.vocab))
    for each, agent in ((gold, []), (doc, [typed(doc, "She", "PER")])):
        orbit = each.ents[-1]
        each._.relations = [
            Relation("BUY", each.ents[:2], source=factory),
            *(Relation("FOUND", (she, orbit), source=factory) for she in agent),
        ]
        arguments = [Argument("Theme", orbit), *(Argument("Agent", she) for she in agent)]
        each._.events = [Event("FOUND", phrase(each, "founded"), arguments, source=factory)]
    key = "event_argument_p" if factory == "dbrnn_events" else "rel_micro_p"
    assert trained.get_pipe(factory).score([Example(doc, gold)])[key] == 1.0
    assert trained.get_pipe(factory).score([Example(doc, with_she(gold))])[key] == 0.5


def test_anaphors_in_the_training_data_are_learned(factory):
    nlp = pipeline(factory)
    gold = with_she(make_doc(nlp.vocab, TEXT))
    she, orbit = typed(gold, "She", "PER"), gold.ents[-1]
    gold._.relations = [Relation("FOUND", (she, orbit))]
    gold._.events = [Event("FOUND", phrase(gold, "founded"), [Argument("Agent", she)])]
    examples = [Example(blank_copy(gold), gold)]
    nlp.initialize(lambda: examples)
    train(nlp, examples)
    doc = nlp(with_she(blank_copy(gold), linked=factory == "mrgcn_relex"))
    if factory == "mrgcn_relex":
        assert [span.text for span in get_relations(doc)[0].mentions[0]] == ["Ann", "She"]
    else:
        assert answers(factory, [doc]) == answers(factory, [gold])


def pairs(nlp, doc):
    """The pairs that are candidates, in text order."""
    [found] = nlp.pipeline[0][1].probabilities([doc], floor=0.0)
    return {tuple(span.text for span in sorted(each.args)) for each in found.relations}


@pytest.mark.parametrize(
    ("word", "linked", "far"), [("it", False, False), ("it", True, True), ("her", False, True)]
)
def test_a_vague_pronoun_is_paired_only_with_what_is_near(word, linked, far):
    text = f"Acme/ORG fell . Bob/PER left Zenith/ORG so as to go on {word} now"
    doc = unannotated(spacy.blank("xx").vocab, text)
    pronoun, names = Span(doc, 11, 12, "ORG"), list(doc.ents)
    set_anaphors(doc, anaphors := [Anaphor(pronoun, "pronoun", names[0] if linked else None)])
    reading = mention_reading(names, [pronoun], anaphors, ())
    with_names = np.array([[1, 3], [2, 3]])
    assert np.all([test(with_names) for test in reading.tests], 0).tolist() == [far, True]
    arguments = Arguments(doc, names)
    assert [arguments.may_pair(name, pronoun) for name in names[1:]] == [far, True]


@one_network
def test_an_anaphor_is_not_paired_with_its_own_entity(trained):
    doc = unannotated(trained.vocab, "Acme_Labs/ORG rose . Acme/ORG said it bought Orbit/ORG")
    full, short, _ = doc.ents
    it = typed(doc, "it", "ORG")
    set_anaphors(doc, [Anaphor(it, "pronoun", full)])
    set_clusters(doc, [Cluster((full, short, it))])
    assert pairs(trained, doc) == {("Acme", "Orbit"), ("it", "Orbit")}


@pytest.mark.parametrize(("second", "paired"), [("Orbit", False), ("Acme", True)])
def test_two_names_of_one_entity_are_paired_only_if_the_training_data_did_so(second, paired):
    nlp = pipeline("eawgcn_relex")
    rows = [(f"Acme_Ltd/ORG or {second}/ORG", [("LINK", "or", 0, 1)])]
    fit(nlp, corpus(nlp.vocab, rows), steps=0)
    doc = unannotated(nlp.vocab, "Bolt_Inc/ORG or Bolt/ORG")
    assert pairs(nlp, doc)
    set_clusters(doc, [Cluster(doc.ents)])
    assert bool(pairs(nlp, doc)) == paired


@one_network
def test_a_title_s_employer_goes_with_the_next_name_alone(trained):
    doc = unannotated(trained.vocab, "Acme/ORG rose . Bob/PER met chairman Ann/PER and Cy/PER")
    set_anaphors(doc, [Anaphor(typed(doc, "chairman", "ORG"), "employer", doc.ents[0])])
    assert pairs(trained, doc) == {("chairman", "Ann")}


def test_a_demonym_stands_for_its_country_where_a_place_is_wanted():
    nlp = pipeline("eawgcn_relex")
    gold = make_doc(nlp.vocab, "the Oslo/GPE bank Norvik/ORG met Danes/NORP")
    gold._.relations = [Relation("BASED_IN", gold.ents[1::-1])]
    examples = [Example(blank_copy(gold), gold)]
    nlp.initialize(lambda: examples)
    train(nlp, examples)
    doc = unannotated(nlp.vocab, "the German/NORP bank Norvik/ORG")
    assert relations(nlp(doc)) == []
    set_anaphors(doc, [Anaphor(typed(doc, "German", "GPE"), "demonym", name="Germany")])
    [found] = get_relations(nlp(doc))
    assert (found.head.text, found.tail.text, found.tail.label_) == ("Norvik", "German", "GPE")
