"""How every component learns."""

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example
from synthetic import (
    NEWS,
    annotate,
    answers,
    corpus,
    each_network,
    examples_of,
    fit,
    make_doc,
    one_network,
    pipeline,
    predict,
    scores,
    small,
    train,
)
from thinc.api import Adam, fix_random_seed

HIRING = [("Acme/ORG hired Eve/ROBOT", [("HIRE", "hired", 0, 1)])]


def weights(nlp, factory):
    network = nlp.get_pipe(factory).model.shims[0]._model
    return {name: weight.detach().clone() for name, weight in network.named_parameters()}


@each_network
def test_it_needs_no_config_and_every_weight_learns(factory):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe(factory)
    examples = examples_of(corpus(nlp.vocab))
    nlp.initialize(lambda: examples)
    encoder = nlp.get_pipe(factory).model.get_ref("tok2vec")
    before, embedded = weights(nlp, factory), encoder.predict([examples[0].predicted])[0]
    nlp.update(examples, drop=0.1, sgd=Adam(0.01, L2=0.0))
    after = weights(nlp, factory)
    assert [
        name for name in before if before[name].numel() and before[name].equal(after[name])
    ] == []
    assert not np.allclose(encoder.predict([examples[0].predicted])[0], embedded)


@one_network
def test_a_component_given_no_optimizer_only_gathers_gradients(factory, nlp):
    pipe, before = nlp.get_pipe(factory), weights(nlp, factory)
    pipe.update(examples_of(corpus(nlp.vocab)), sgd=False)
    assert all(before[name].equal(weight) for name, weight in weights(nlp, factory).items())
    pipe.finish_update(Adam(0.01))
    assert not all(before[name].equal(weight) for name, weight in weights(nlp, factory).items())


def test_data_without_answers_is_refused(factory):
    nlp = pipeline(factory)
    with pytest.raises(ValueError, match="found no (relations|events).*store_user_data"):
        fit(nlp, corpus(nlp.vocab, [NEWS[1]]))


@one_network
def test_updating_before_initializing_is_refused(factory):
    nlp = pipeline(factory)
    with pytest.raises(ValueError, match="nlp.initialize"):
        nlp.update(examples_of(corpus(nlp.vocab)))


def test_training_needs_a_parse(nlp):
    doc = nlp.make_doc("Ann founded Acme")
    with pytest.raises(ValueError, match="needs a dependency parse.*spacy depre convert"):
        nlp.update([Example(doc, doc.copy())])


@pytest.mark.parametrize("texts", [[""], ["", "It rained"], ["Ann/PER slept", "", NEWS[4][0]]])
def test_batches_with_empty_docs_or_no_candidates_do_no_harm(factory, nlp, texts):
    examples = examples_of([make_doc(nlp.vocab, text) for text in texts])
    assert np.isfinite(nlp.update(examples, sgd=Adam(1e-5))[factory])
    gold = corpus(nlp.vocab)
    assert answers(factory, predict(nlp, gold)) == answers(factory, gold)


@one_network
def test_a_changed_example_is_read_again(factory, nlp):
    [example] = examples_of(corpus(nlp.vocab, NEWS[:1]))
    before = nlp.update([example], sgd=False)[factory]
    annotate(example.reference, [])
    assert nlp.update([example], sgd=False)[factory] > before + 0.5


def test_spans_key_reads_overlapping_mentions(factory):
    nlp = pipeline(factory, spans_key="sc")
    doc = make_doc(nlp.vocab, "Ann/PER founded Acme_Labs_Europe/ORG")
    doc.spans["sc"].extend([Span(doc, 2, 4, "ORG"), Span(doc, 3, 5, "ORG")])
    doc.set_ents([])
    annotate(doc, [("FOUND", "founded", 0, 2)])
    found = answers(factory, predict(fit(nlp, [doc]), [doc]))
    assert found == answers(factory, [doc])


@one_network
def test_a_listener_trains_the_shared_encoder(factory):
    fix_random_seed(0)
    nlp, config = spacy.blank("xx"), small(factory)
    encoder = {
        "@architectures": "spacy.HashEmbedCNN.v2",
        "width": 16,
        "depth": 1,
        "embed_size": 200,
    }
    shared = nlp.add_pipe("tok2vec", config={"model": encoder})
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 16, "upstream": "tok2vec"}
    config["model"]["tok2vec"] = listener
    nlp.add_pipe(factory, config=config)
    gold = [*corpus(nlp.vocab), make_doc(nlp.vocab, "")]
    examples = examples_of(gold)
    nlp.initialize(lambda: examples)
    before = shared.predict(gold[:1])[0]
    train(nlp, examples_of([make_doc(nlp.vocab, "It rained")]), steps=1)
    train(nlp, examples)
    assert not np.allclose(shared.predict(gold[:1])[0], before, atol=0.1)
    assert answers(factory, predict(nlp, gold)) == answers(factory, gold)


@one_network
def test_examples_may_have_other_tokens_than_their_reference(factory):
    nlp = pipeline(factory)
    gold = corpus(nlp.vocab)
    examples = [Example(Doc(nlp.vocab, [t.text for t in doc]), doc) for doc in gold]
    with examples[0].predicted.retokenize() as retokenizer:
        retokenizer.merge(examples[0].predicted[2:4])
    nlp.initialize(lambda: examples)
    train(nlp, examples)
    assert answers(factory, predict(nlp, gold)) == answers(factory, gold)


def test_gold_spans_are_moved_onto_the_tokens_of_a_parsed_prediction(factory):
    nlp = pipeline(factory)
    examples = examples_of(corpus(nlp.vocab))
    with examples[0].predicted.retokenize() as retokenizer:
        retokenizer.merge(examples[0].predicted[2:4])
    nlp.initialize(lambda: examples)
    train(nlp, examples)
    found = predict(nlp, [example.predicted for example in examples])
    assert answers(factory, found) == answers(factory, corpus(nlp.vocab))


@pytest.mark.parametrize("whole", [False, True])
def test_labels_can_come_from_the_config(factory, trained, whole):
    nlp, known = pipeline(factory), trained.get_pipe(factory)
    labels = known.label_data if whole else list(known.labels)
    nlp.config["initialize"]["components"][factory] = {"labels": labels}
    nlp.initialize()
    assert nlp.get_pipe(factory).labels == known.labels
    if whole:
        assert nlp.get_pipe(factory).label_data == known.label_data


def test_an_unknown_label_names_the_remedy(nlp):
    with pytest.raises(ValueError, match="does not know the label 'HIRE'.*extend"):
        nlp.update(examples_of(corpus(nlp.vocab, HIRING)))


def test_add_label_keeps_the_old_predictions(factory, nlp):
    pipe, gold = nlp.get_pipe(factory), corpus(nlp.vocab)
    assert (pipe.add_label("ADVISE"), pipe.add_label("ADVISE"), pipe.add_label("BUY")) == (1, 0, 0)
    assert pipe.labels == ("BUY", "FOUND", "ADVISE")
    assert answers(factory, predict(nlp, gold)) == answers(factory, gold)


@each_network
def test_extend_keeps_the_old_predictions_and_learns_the_new_data(factory, nlp):
    old, new = corpus(nlp.vocab), corpus(nlp.vocab, HIRING, tag="NEW", arc="new")
    texts = [*old, *corpus(nlp.vocab, NEWS[:1], tag="NEW", arc="new")]
    before = predict(nlp, texts)
    nlp.get_pipe(factory).extend(examples_of(new))
    assert answers(factory, predict(nlp, texts)) == answers(factory, before)
    assert scores(predict(nlp, texts)) == pytest.approx(scores(before), abs=0.01)
    train(nlp, examples_of(old + new))
    assert answers(factory, predict(nlp, old + new)) == answers(factory, old + new)
