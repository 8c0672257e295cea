"""What every trained component does."""

import multiprocessing
import pickle

import pytest
import spacy
import torch
from spacy.tokens import Doc
from synthetic import (
    NEWS,
    answers,
    blank_copy,
    corpus,
    each_network,
    examples_of,
    make_doc,
    one_network,
    pipeline,
    predict,
    scores,
    small,
    with_settings,
)

from spacy_depre import get_events, get_relations


def assert_same(factory, found, expected):
    assert answers(factory, found) == answers(factory, expected)
    assert scores(found) == pytest.approx(scores(expected), abs=1e-4)


@each_network
def test_it_learns_a_small_corpus_by_heart(factory, trained, gold):
    assert answers(factory, predict(trained, gold), source=factory) == answers(factory, gold)
    assert trained.get_pipe(factory).labels == ("BUY", "FOUND")
    measure = "event_whole_f" if factory == "dbrnn_events" else "rel_micro_f"
    assert trained.evaluate(examples_of(gold))[measure] == 1


@pytest.mark.parametrize("way", ["disk", "bytes", "pickle"])
def test_a_saved_pipeline_gives_the_same_results(factory, trained, gold, way, tmp_path):
    if way == "disk":
        trained.to_disk(tmp_path)
        loaded = spacy.load(tmp_path)
    elif way == "bytes":
        loaded = pipeline(factory).from_bytes(trained.to_bytes())
    else:
        loaded = pickle.loads(pickle.dumps(trained))
    assert_same(factory, predict(loaded, corpus(loaded.vocab)), predict(trained, gold))


@pytest.mark.parametrize("name", ["cfg", "model"])
@one_network
def test_a_damaged_file_is_named(factory, trained, name, tmp_path):
    trained.to_disk(tmp_path)
    path = tmp_path / factory / name
    data, pointer = path.read_bytes(), b"version https://git-lfs.github.com/spec/v1"
    for content, why in ((data[: len(data) // 2], "damaged"), (b"", "damaged"), (pointer, "a Git")):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=f"{name} is {why}"):
            spacy.load(tmp_path)
    path.unlink()
    with pytest.raises(OSError, match=f"{name} is missing"):
        spacy.load(tmp_path)


@one_network
def test_weights_of_other_sizes_are_refused(factory, trained):
    with pytest.raises(ValueError, match="do not fit the config"):
        with_settings(trained, factory, model={"width": 8})


@one_network
def test_a_later_format_is_refused(factory, nlp):
    nlp.get_pipe(factory).cfg["version"] += 1
    with pytest.raises(ValueError, match="Upgrade spacy_depre"):
        with_settings(nlp, factory)


def test_an_untrained_component_says_so(factory, tmp_path):
    pipeline(factory).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    with pytest.raises(ValueError, match=f"{factory} has not been trained.*spacy train"):
        predict(nlp, corpus(nlp.vocab))


@each_network
def test_only_ceon_lstm_does_without_a_parse(factory, trained, gold):
    def unparsed(doc, sentences):
        starts = [token.is_sent_start for token in doc] if sentences else None
        ents = [f"{token.ent_iob_}-{token.ent_type_}".rstrip("-") for token in doc]
        return Doc(doc.vocab, [t.text for t in doc], sent_starts=starts, ents=ents)

    if factory == "ceon_lstm_relex":
        assert_same(factory, [trained(unparsed(doc, True)) for doc in gold], predict(trained, gold))
        with pytest.raises(ValueError, match="needs sentence boundaries.*sentencizer"):
            trained(unparsed(gold[0], False))
    else:
        with pytest.raises(ValueError, match="needs a dependency parse.*Put a parser before it"):
            trained(unparsed(gold[0], True))


@pytest.mark.parametrize("text", ["", "Hello"])
def test_an_empty_or_one_word_text_gives_nothing(factory, trained, text):
    assert answers(factory, [trained(text)]) == [[]]
    assert list(trained.pipe([])) == []


@pytest.mark.parametrize("text", ["It rained", "Ann/PER founded it"])
def test_under_two_mentions_give_no_relation(trained, text):
    doc = trained(make_doc(trained.vocab, text))
    assert get_relations(doc) == ()
    assert all(a.span.text == "Ann" for event in get_events(doc) for a in event.arguments)


def test_unseen_tags_and_arcs_all_read_as_one(factory, trained):
    found = [predict(trained, corpus(trained.vocab, tag=new, arc=new)) for new in ("new", "newer")]
    assert any(answers(factory, found[0]))
    assert_same(factory, *found)


def test_a_mention_of_an_unseen_type_is_no_argument(factory, trained):
    doc = trained(
        make_doc(trained.vocab, "Zenith/ORG bought Acme/ORG . Ann/ALIEN founded Orbit/ORG")
    )
    [found] = answers(factory, [doc])
    assert "BUY" in str(found)
    assert "Ann" not in str(found)


@each_network
def test_results_depend_on_neither_batch_mates_nor_padding(factory, trained):
    nlp = with_settings(trained, factory, threshold=0.0001)
    texts = ["", *(text for text, _ in NEWS), "", "Zenith/ORG bought" + " more" * 40 + " Acme/ORG"]
    docs = [make_doc(nlp.vocab, text) for text in [*texts, "It rained", ""]]
    alone = [nlp(blank_copy(doc)) for doc in docs]
    assert_same(factory, predict(nlp, docs), alone)
    assert_same(factory, predict(nlp, docs[::-1], batch_size=3)[::-1], alone)


def test_a_second_run_changes_nothing_and_keeps_the_gold(factory, trained, gold):
    expected = answers(factory, gold)
    once = [dict(doc.user_data) for doc in trained.pipe(gold)]
    assert [doc.user_data for doc in trained.pipe(gold)] == once
    assert answers(factory, gold) == [sorted(2 * found) for found in expected]


def test_two_components_keep_their_own_results_and_scores(factory, nlp):
    config = small(factory, score_prefix="strict", threshold={"BUY": 1.0, "FOUND": 0.4})
    nlp.add_pipe(factory, "second", config=config).from_bytes(nlp.get_pipe(factory).to_bytes())
    gold = corpus(nlp.vocab)
    expected = answers(factory, gold)
    found = predict(nlp, gold)
    assert answers(factory, found, factory) == expected
    founded = [[fact for fact in facts if "FOUND" in str(fact)] for facts in expected]
    assert answers(factory, found, "second") == founded
    prefix, measure = ("event", "trigger_r") if factory == "dbrnn_events" else ("rel", "micro_r")
    measured = nlp.evaluate(examples_of(gold))
    assert (measured[f"{prefix}_{measure}"], measured[f"strict_{measure}"]) == (1, 0.5)


def test_the_threshold_can_be_changed_at_load_time(factory, trained, gold, tmp_path):
    def chances(docs):
        return sorted(x.score for doc in docs for x in (*get_relations(doc), *get_events(doc)))

    before = chances(predict(trained, gold))
    trained.to_disk(tmp_path)
    between = (before[0] + before[-1]) / 2
    nlp = spacy.load(tmp_path, config={"components": {factory: {"threshold": between}}})
    after = chances(predict(nlp, corpus(nlp.vocab)))
    assert after == [chance for chance in before if chance >= between] != before


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"threshold": 40}, "40.* is no probability"),
        ({"threshold": {"SELL": 0.5}}, r"names \['SELL'\], but the labels are"),
        ({"max_distance": -1}, "max_distance is -1"),
    ],
)
def test_bad_settings_are_refused(factory, trained, settings, message):
    with pytest.raises(ValueError, match=message):
        with_settings(trained, factory, **settings)


def test_max_distance_counts_the_tokens_between(factory, trained):
    """In "Acme was sold to Orbit", each company is one token from the verb and three apart."""
    gap = 1 if factory == "dbrnn_events" else 3
    for max_distance in (gap, gap - 1):
        nlp = with_settings(trained, factory, max_distance=max_distance)
        found = answers(factory, predict(nlp, corpus(nlp.vocab, NEWS[3:4])))
        assert ("Orbit" in str(found)) == (max_distance == gap)


@each_network
def test_a_sentence_of_thousands_of_tokens_is_read_in_parts(factory, trained):
    nlp = with_settings(trained, factory, threshold=0.0, max_distance=5)
    table = make_doc(nlp.vocab, ("Zenith/ORG bought Acme/ORG" + " ;" * 97 + " ") * 30)
    if factory == "mrgcn_relex":
        assert len(get_relations(nlp(table))[0].mentions[0]) == 30
        return
    with pytest.warns(UserWarning, match=f"{factory} reads a sentence of over"):
        nlp(table)
    starts = [r.head.start for r in get_relations(table)] + [
        e.trigger.start for e in get_events(table)
    ]
    assert min(starts) < 100 and max(starts) > 2700


@one_network
def test_forked_workers_give_the_same_results_when_torch_has_two_threads(factory, trained, gold):
    torch.set_num_threads(2)
    try:
        # A worker with two threads would hang, so look before starting any.
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply(torch.get_num_threads) == 1
        assert torch.get_num_threads() == 2
        found = predict(trained, gold, n_process=2, batch_size=2)
    finally:
        torch.set_num_threads(1)
    assert_same(factory, found, predict(trained, gold))


@each_network
def test_no_tensor_is_made_on_the_default_device(factory, nlp):
    """On a GPU, the default device is not the network's. Here it is one that holds no values."""
    gold = corpus(nlp.vocab)
    with torch.device("meta"):
        found = predict(nlp, gold)
        losses = nlp.update(examples_of(gold), drop=0.1)
    assert answers(factory, found) == answers(factory, gold)
    assert losses[factory] > 0
