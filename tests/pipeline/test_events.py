"""The shapes of events that real corpora have."""

import pytest
from spacy.vocab import Vocab
from synthetic import events, examples_of, fit, make_doc, phrase, pipeline, predict, train

from spacy_depre import Argument, Event
from spacy_depre.pipeline.event_decoding import MAX_EVENTS, Filler, Trigger, decode_events
from spacy_depre.pipeline.event_inventory import EventInventory

NAME = "dbrnn_events"


def event(doc, label, trigger, attrs=None, **roles):
    """A role's filler is a phrase or an event. `Theme2` is a second Theme."""
    arguments = [
        Argument(role.rstrip("2"), filler.trigger, event=filler)
        if isinstance(filler, Event)
        else Argument(role.rstrip("2"), phrase(doc, filler))
        for role, filler in roles.items()
    ]
    made = Event(label, phrase(doc, trigger), arguments, attrs=attrs)
    doc._.events = [*doc._.events, made]
    return made


def biology(vocab):
    docs = {}
    doc = docs["several tokens"] = make_doc(vocab, "Cells turn on Abc/GENE")
    event(doc, "Express", "turn on", Theme="Abc")
    doc = docs["adjacent triggers"] = make_doc(vocab, "We saw growth death")
    event(doc, "Grow", "growth")
    event(doc, "Die", "death")
    doc = docs["no arguments"] = make_doc(vocab, "Abc/GENE is idle . Then death came")
    event(doc, "Die", "death")
    doc = docs["split"] = make_doc(vocab, "Abc/GENE and Xyz/GENE are expressed")
    event(doc, "Express", "expressed", Theme="Abc")
    event(doc, "Express", "expressed", Theme="Xyz")
    doc = docs["repeated role"] = make_doc(vocab, "Abc/GENE binds Xyz/GENE")
    event(doc, "Bind", "binds", Theme="Abc", Theme2="Xyz")
    doc = docs["several types"] = make_doc(vocab, "Xyz/GENE is overexpressed")
    event(doc, "Raise", "overexpressed", Theme=event(doc, "Express", "overexpressed", Theme="Xyz"))
    doc = docs["nested"] = make_doc(vocab, "Zol/DRUG blocks induced making of Abc/GENE Xyz/GENE")
    for gene in ("Abc", "Xyz"):
        raised = event(doc, "Raise", "induced", Theme=event(doc, "Express", "making", Theme=gene))
        event(doc, "Lower", "blocks", Cause="Zol", Theme=raised)
    doc = docs["two roles"] = make_doc(vocab, "Abc/GENE represses itself")
    event(doc, "Lower", "represses", Cause="Abc", Theme="Abc")
    doc = docs["attrs"] = make_doc(vocab, "Abc/GENE never binds")
    event(doc, "Bind", "binds", {"negated": True, "certainty": "high"}, Theme="Abc")
    doc = docs["other attrs"] = make_doc(vocab, "Abc/GENE perhaps binds")
    event(doc, "Bind", "binds", {"certainty": "low"}, Theme="Abc")
    return docs


def case_reports(vocab):
    docs = [
        make_doc(vocab, "An old man developed a red rash"),
        make_doc(vocab, "Fever hit two girls"),
    ]
    event(docs[0], "Harm", "developed", Subject="An old man", Age="old", Effect="red rash")
    event(docs[1], "Harm", "hit", Subject="two girls", Effect="Fever")
    return docs


def ceiling(nlp, docs):
    pipe = nlp.get_pipe(NAME)
    copies = [doc.copy() for doc in docs]
    pipe.set_annotations(copies, pipe.predict_gold(copies))
    return [events(doc, NAME) for doc in copies]


@pytest.fixture(scope="module", params=[True, False], ids=["joint", "triggers first"])
def biologist(request):
    nlp = pipeline(NAME, model={"joint": request.param})
    return fit(nlp, biology(nlp.vocab).values())


@pytest.mark.parametrize("shape", biology(Vocab()))
def test_each_shape_is_learned(biologist, shape):
    gold = biology(biologist.vocab)[shape]
    [found] = predict(biologist, [gold])
    assert events(found) == events(gold)
    assert [e.attrs for e in found._.events] == [e.attrs for e in gold._.events]


def test_gold_decisions_give_the_gold_events(biologist):
    docs = list(biology(biologist.vocab).values())
    assert ceiling(biologist, docs) == list(map(events, docs))


def test_an_argument_in_another_sentence_is_counted_and_out_of_reach(caplog):
    nlp = pipeline(NAME)
    doc = make_doc(nlp.vocab, "We took Abc/GENE . It binds Xyz/GENE")
    event(doc, "Bind", "binds", Theme="Abc", Theme2="Xyz")
    fit(nlp, [doc], steps=1)
    assert "1 of 2 training arguments lie outside" in caplog.text
    assert ceiling(nlp, [doc]) == [["Bind:binds(Theme=Xyz)"]]


def test_roles_keep_to_the_labels_and_types_that_they_were_seen_with(biologist):
    doc = make_doc(biologist.vocab, "Zol/DRUG binds Abc/GENE")
    event(doc, "Bind", "binds", Cause="Zol", Theme="Zol", Theme2="Abc")
    assert ceiling(biologist, [doc]) == [["Bind:binds(Theme=Abc)"]]


def test_spans_are_proposed_where_the_data_has_no_mentions():
    nlp = pipeline(NAME)
    docs = case_reports(nlp.vocab)
    expected = list(map(events, docs))
    assert list(map(events, predict(fit(nlp, docs), docs))) == expected
    assert ceiling(nlp, docs) == expected


def test_proposing_can_be_switched_off():
    nlp = pipeline(NAME, propose_spans=False)
    doc = make_doc(nlp.vocab, "Fever/ILL hit two girls")
    event(doc, "Harm", "hit", Subject="two girls", Effect="Fever")
    assert ceiling(fit(nlp, [doc], steps=0), [doc]) == [["Harm:hit(Effect=Fever)"]]


def test_a_trigger_stands_alone_only_if_its_label_did_in_training(biologist):
    doc = make_doc(biologist.vocab, "It binds until death")
    event(doc, "Bind", "binds")
    event(doc, "Die", "death")
    assert ceiling(biologist, [doc]) == [["Die:death()"]]


def test_any_trigger_can_be_let_stand_alone():
    nlp = pipeline(NAME, bare_triggers=True)
    fit(nlp, biology(nlp.vocab).values(), steps=0)
    doc = make_doc(nlp.vocab, "It binds")
    event(doc, "Bind", "binds")
    assert ceiling(nlp, [doc]) == [["Bind:binds()"]]


def test_data_with_triggers_alone_is_learned():
    nlp = pipeline(NAME)
    docs = [biology(nlp.vocab)[shape] for shape in ("no arguments", "adjacent triggers")]
    assert list(map(events, predict(fit(nlp, docs), docs))) == list(map(events, docs))


def test_each_loss_is_its_own_and_falls_in_training():
    at_first = set()
    for loss in ("cross_entropy", "max_margin", "max_margin_probabilities"):
        nlp = pipeline(NAME, model={"loss": loss})
        docs = [biology(nlp.vocab)["repeated role"]]
        before = train(fit(nlp, docs, steps=0), examples_of(docs), steps=1)
        after = train(nlp, examples_of(docs), steps=10)
        assert after[NAME] < before[NAME]
        at_first |= {before[f"{NAME}_triggers"], before[f"{NAME}_roles"]}
    assert len(at_first) == 6


def test_scaling_a_margin_changes_the_probabilities_and_not_the_loss():
    """The role's score is just past its margin, where the loss is content to leave it."""
    found = {}
    for scaled in (False, True):
        model = {"joint": False, "loss": "max_margin"}
        nlp = pipeline(NAME, model=model | {"scale_margins": scaled})
        doc = make_doc(nlp.vocab, "death Abc/GENE")
        event(doc, "Die", "death", Theme="Abc")
        network = fit(nlp, [doc], steps=0).get_pipe(NAME).model.predict([doc]).network
        for layer, score in {
            network.labels: 0.5,
            network.joins: -9,
            network.roles[-1]: -0.26,
        }.items():
            layer.weight.data.zero_()
            layer.bias.data.fill_(score)
        arguments = [a for each in predict(nlp, [doc])[0]._.events for a in each.arguments]
        found[scaled] = len(arguments), train(nlp, examples_of([doc]), steps=1)[NAME]
    assert found[False][0] > 0 and found[True] == (0, pytest.approx(found[False][1]))


@pytest.mark.parametrize(("alone", "with_arguments", "count"), [(-1.5, 6.0, 3), (1.5, -6.0, 0)])
def test_arguments_can_overturn_a_trigger(alone, with_arguments, count):
    """Each of the three tokens is a trigger with the logit `alone`, and none continues another."""
    nlp = pipeline(NAME)
    doc = make_doc(nlp.vocab, "then death")
    event(doc, "Die", "death")
    network = fit(nlp, [doc], steps=0).get_pipe(NAME).model.predict([doc]).network
    logits = {network.labels: alone, network.joins: -9.0, network.judge.score[-1]: with_arguments}
    for layer, logit in logits.items():
        layer.weight.data.zero_()
        layer.bias.data.fill_(logit)
    assert len(predict(nlp, [doc])[0]._.events) == count


def test_a_joint_model_learns_new_roles():
    nlp = pipeline(NAME)
    docs = list(biology(nlp.vocab).values())
    fit(nlp, docs[:1], steps=0).get_pipe(NAME).extend(examples_of(docs))
    assert nlp.get_pipe(NAME).inventory.roles == ["Theme", "Cause"]
    assert train(nlp, examples_of(docs), steps=1)[f"{NAME}_joint"] > 0


def test_the_weakest_link_of_a_cycle_is_left_out():
    doc = make_doc(Vocab(), "a b c")
    a, b, c = triggers = [Trigger(i, i + 1, "Raise", 0.9, {}) for i in range(3)]
    for outer, inner, score in ((a, b, 0.9), (b, c, 0.5), (c, a, 0.7)):
        outer.fillers.append(Filler("Theme", score, None, inner))
    doc._.events = decode_events(doc, triggers, EventInventory(), NAME)
    assert events(doc) == [
        "Raise:a(Theme=Raise:b())",
        "Raise:b()",
        "Raise:c(Theme=Raise:a(Theme=Raise:b()))",
    ]


@pytest.mark.parametrize(("count", "expected"), [(MAX_EVENTS, MAX_EVENTS), (MAX_EVENTS + 1, 1)])
def test_splitting_stops_at_a_limit(count, expected):
    doc = make_doc(Vocab(), "made" + " Abc/GENE" * count)
    fillers = [Filler("Theme", 0.9, span, None) for span in doc.ents]
    inventory = EventInventory(splits={"Express": ["Theme"]})
    found = decode_events(doc, [Trigger(0, 1, "Express", 0.9, {}, fillers)], inventory, NAME)
    assert (len(found), sum(len(e.arguments) for e in found)) == (expected, count)
