"""The command on real components, trained for a moment."""

from pathlib import Path

import pytest
import spacy
from evaluation.toy import VOCAB, corpus, news
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import fix_random_seed

from spacy_depre import Argument, Event, Relation, get_events, set_events, set_relations
from spacy_depre.annotations import set_mentions
from spacy_depre.evaluation.saving import save_thresholds
from spacy_depre.facts import factories as fact_factories  # noqa: F401
from spacy_depre.pipeline import factories  # noqa: F401
from spacy_depre.pipeline.ensemble import make_ensemble
from spacy_depre.training.inputs import without_gold

PARSED = []


@Language.component("toy_parser", assigns=["token.dep", "token.head", "token.is_sent_start"])
def toy_parser(doc):
    PARSED.append(doc.text)
    for token, dep in zip(doc, ["nsubj", "ROOT", "dobj", "punct"], strict=True):
        token.head, token.dep_ = doc[1], dep
    return doc


def examples(docs):
    return [Example(without_gold(doc, mentions=True), doc) for doc in docs]


@pytest.fixture(scope="module")
def trained():
    """The relation component listens to a shared encoder."""
    fix_random_seed(0)
    nlp = spacy.blank("en", vocab=VOCAB)
    nlp.add_pipe("tok2vec")
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 96, "upstream": "tok2vec"}
    nlp.add_pipe("dpgcn_relex", config={"model": {"tok2vec": listener}})
    nlp.add_pipe("dbrnn_events", config={"model": {"joint": False}})
    data = examples(corpus()[:12])
    optimizer = nlp.initialize(lambda: data)
    optimizer.learn_rate = 0.004
    for _ in range(25):
        nlp.update(data, sgd=optimizer)
    nlp.add_pipe("toy_parser", first=True)
    return nlp


def test_scores_are_those_of_training_and_the_parser_is_left_alone(evaluate, trained):
    docs = corpus()
    with trained.select_pipes(disable=["toy_parser"]):
        expected = trained.evaluate(examples(docs))
    PARSED.clear()
    metrics = evaluate(trained, docs)
    assert not PARSED
    for key in ("rel_micro_f", "rel_macro_f", "event_trigger_f", "event_argument_f"):
        assert metrics[key] == expected[key] > 0.5


@Language.component("toy_boundaries")
def toy_boundaries(doc):
    doc[1].is_sent_start = False  # An error on a parsed Doc.
    return doc


def test_a_function_that_prepares_the_parse_is_skipped_with_the_parser(evaluate, trained, tmp_path):
    trained.to_disk(tmp_path / "first")
    nlp = spacy.load(tmp_path / "first")
    nlp.add_pipe("toy_boundaries", first=True)
    assert evaluate(nlp, corpus())["rel_micro_f"] > 0.5


def test_only_docs_without_a_parse_are_parsed(evaluate, trained):
    PARSED.clear()
    metrics = evaluate(trained, [news("Avo sued Bex"), news("Avo bought Bex", parsed=False)])
    assert PARSED == ["Avo bought Bex . "]
    assert metrics["ceiling"]["event_argument_f"] == 1


def test_the_ceiling_misses_arguments_in_other_sentences(evaluate, trained):
    doc = news("Avo sued Bex", "Cuna met Elk")
    (event,) = get_events(doc)
    set_events(doc, [Event("SUED", event.trigger, [event.arguments[0], Argument("B", doc[6:7])])])
    metrics = evaluate(trained, [doc])
    assert (metrics["ceiling"]["event_trigger_r"], metrics["ceiling"]["event_argument_r"]) == (
        1,
        0.5,
    )
    assert metrics["event_argument_by_sentence"]["cross"]["gold"] == 1


def test_tuned_thresholds_give_the_same_scores_after_loading(evaluate, trained, tmp_path):
    trained.to_disk(tmp_path / "first")
    strict = {
        "dpgcn_relex": {"threshold": 1.0},
        "dbrnn_events": {"threshold": 1.0, "argument_threshold": 1.0},
    }
    nlp = spacy.load(tmp_path / "first", config={"components": strict})
    tuned = evaluate(nlp, corpus(), "--tune", "label", "--save", "--plot", "plot.svg")
    again = evaluate(None, corpus())
    before = {k: v for each in tuned["tuned"].values() for k, v in each["before"].items()}
    assert len(before) == 3
    for key, score in before.items():
        assert again[key] == tuned[key] >= score
    assert any(tuned[key] > score for key, score in before.items())


def test_an_ensemble_is_scored_once(evaluate, trained, tmp_path):
    trained.to_disk(tmp_path / "first")
    alone = evaluate(trained, corpus())
    nlp = make_ensemble(spacy.load(tmp_path / "first") for _ in range(2))
    assert evaluate(nlp, corpus())["rel_counts"] == alone["rel_counts"]


def test_an_ensemble_keeps_its_members_thresholds_and_place(trained, tmp_path):
    trained.to_disk(tmp_path)
    members = [spacy.load(tmp_path) for _ in range(2)]
    for member, threshold in zip(members, (0.2, {"*": 0.4, "SUED": 0.7}), strict=True):
        member.get_pipe("dpgcn_relex").threshold = threshold
    make_ensemble(members).to_disk(tmp_path / "both")
    nlp = spacy.load(tmp_path / "both")
    assert nlp.get_pipe("relation_ensemble").threshold == {"*": 0.3, "SUED": 0.45}
    assert nlp.pipe_names[-2:] == ["relation_ensemble", "dbrnn_events"]


def test_an_ensemble_keeps_the_grouper_and_refuses_two():
    stored = Path(__file__).parents[1] / "stored" / "0.1.0" / "mrgcn_relex"
    coref = {"components": {"mrgcn_relex": {"entities": {"clusters_prefix": "coref"}}}}
    nlp = make_ensemble(spacy.load(stored, config=coref) for _ in range(2))
    for name in nlp.disabled:
        assert nlp.config["components"][name]["entities"]["clusters_prefix"] == "coref"
    with pytest.raises(ValueError, match="entities = .*coref"):
        make_ensemble([spacy.load(stored), spacy.load(stored, config=coref)])


@pytest.mark.filterwarnings("ignore:fact_qualifier marks nothing")
def test_an_ensemble_behind_a_mention_finder_is_tuned_from_wrapped_text(evaluate, tmp_path):
    fix_random_seed(0)
    nlp = spacy.blank("en", vocab=VOCAB)
    nlp.add_pipe("mention_finder", config={"threshold": 1.0})
    nlp.add_pipe("dpgcn_relex", config={"spans_key": "sc"})
    data = examples(corpus()[::5])
    optimizer = nlp.initialize(lambda: data)
    optimizer.learn_rate = 0.004
    for _ in range(20):
        nlp.update(data, sgd=optimizer)
    for name in ("restore_whitespace", "toy_parser", "hide_whitespace"):
        nlp.add_pipe(name, first=True)
    nlp.add_pipe("alias_resolver", after="mention_finder")
    nlp.add_pipe("fact_qualifier")
    nlp.to_disk(tmp_path / "first")
    docs = corpus()
    wrapped = Doc(
        VOCAB, words=["Avo", "\n", "sued", "Bex", "."], spaces=[False, False, *[True] * 3]
    )
    set_mentions(wrapped, [Span(wrapped, 0, 1, "ORG"), Span(wrapped, 3, 4, "ORG")])
    set_relations(wrapped, [Relation("SUED", wrapped.ents)])

    ensemble = make_ensemble(spacy.load(tmp_path / "first") for _ in range(2))
    PARSED.clear()
    metrics = evaluate(ensemble, [*docs, wrapped], "--tune", "overall", "--save")
    assert len(PARSED) == len(docs) + 2  # The last Doc has no parse of its own.
    assert metrics["tuned"]["mention_finder"]["threshold"] < 1
    assert metrics["raw_text"]["rel_micro_f"] > 0.8
    again = evaluate(None, [wrapped])
    assert again["raw_text"]["rel_micro_f"] == again["rel_micro_f"] == 1


def test_a_threshold_is_saved_for_any_label_of_our_own_components(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("dpgcn_relex")
    nlp.config.to_disk(tmp_path / "config.cfg")
    threshold = {"*": 0.2, "a=b": 0.3, "@c": 0.4, "%41": 0.5}
    save_thresholds(tmp_path / "config.cfg", {"dpgcn_relex": {"threshold": threshold}})
    config = spacy.util.load_config(tmp_path / "config.cfg")
    assert spacy.util.load_model_from_config(config).get_pipe("dpgcn_relex").threshold == threshold
