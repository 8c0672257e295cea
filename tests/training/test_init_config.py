import pytest
import spacy
import srsly
from spacy.tokens import Doc, Span
from thinc.api import Config

from spacy_depre import Argument, Event, Relation, set_events, set_relations
from spacy_depre.annotations import set_mentions
from spacy_depre.annotations.docbin import read_docs, write_docs
from spacy_depre.training import choices
from spacy_depre.training.inputs import without_gold
from spacy_depre.training.profile import Profile
from spacy_depre.training.schedule import Schedule

TEXT = "Sahelia Solar was set up in 2011 by Ibrahim Keita, an engineer from Bamako."
EAWGCN = ("--component", "eawgcn_relex")


@pytest.fixture(scope="module")
def learned(trained):
    return trained(*EAWGCN, steps=30, docs=4)


@pytest.fixture(scope="module")
def given(trained):
    return trained(*EAWGCN, "--mentions", "given")


def test_learned_mentions_give_relations_from_raw_text(learned):
    nlp = spacy.load(learned)
    assert nlp.pipe_names[-2:] == ["mention_finder", "eawgcn_relex"]
    found = [(r.head.text, r.label, r.tail.text) for r in nlp(TEXT)._.relations]
    assert ("Ibrahim Keita", "FOUNDED", "Sahelia Solar") in found


def test_given_mentions_are_kept_and_the_doc_is_parsed_as_by_the_parser(given, parser):
    nlp = spacy.load(given)
    doc = nlp.make_doc(TEXT)
    doc.ents = [Span(doc, 0, 2, "ORG")]
    doc = nlp(doc)
    assert [span.text for span in doc.ents] == ["Sahelia Solar"]
    assert [(t.dep_, t.head.i) for t in doc] == [(t.dep_, t.head.i) for t in parser(TEXT)]


def test_the_parsers_mentions_are_left_out_of_dev_but_not_of_the_pipeline(trained, parser):
    nlp = spacy.load(trained(*EAWGCN, "--mentions", "parser"))
    assert [span.text for span in nlp(TEXT).ents] == [span.text for span in parser(TEXT).ents]
    assert not nlp.meta["performance"].get("ents_f")


def test_ceon_lstm_runs_without_the_parser(trained):
    nlp = spacy.load(
        trained("--component", "ceon_lstm_relex", "--no-parse", "--mentions", "parser")
    )
    assert nlp.pipe_names == [
        "hide_whitespace",
        "senter",
        "ner",
        "restore_whitespace",
        "ceon_lstm_relex",
    ]
    nlp.get_pipe("ceon_lstm_relex").threshold = 0.0
    doc = nlp(TEXT)
    assert not doc.has_annotation("DEP") and doc._.relations


def test_a_span_categorizer_can_find_the_mentions(trained, news, parser, tmp_path):
    docs = list(read_docs(news, parser.vocab))[:2]
    for doc in docs:
        outer, inner = Span(doc, 0, 3, "OUTER"), Span(doc, 0, 1, "INNER")
        set_mentions(doc, [outer, inner])
        set_relations(doc, [Relation("WITHIN", (inner, outer))])
    write_docs(tmp_path / "nested.spacy", docs)
    nlp = spacy.load(
        trained(*EAWGCN, "--mentions", "spancat", data=tmp_path / "nested.spacy", steps=30)
    )
    assert nlp.pipe_names[-2:] == ["spancat", "eawgcn_relex"]
    assert [(len(r.head), len(r.tail)) for r in nlp(docs[0].text)._.relations] == [(1, 3)]


def test_training_goes_on_with_new_labels_and_types(trained, learned, news, parser, tmp_path):
    docs = list(read_docs(news, parser.vocab))[:2]
    for doc in docs:
        spans = [Span(doc, 0, 1, "START"), Span(doc, 2, 3, "ORG")]
        set_mentions(doc, spans)
        set_relations(doc, [Relation("NEW", spans)])
    write_docs(tmp_path / "new.spacy", docs)
    nlp = spacy.load(trained("--continue-from", learned, data=tmp_path / "new.spacy", steps=25))
    earlier = srsly.read_json(learned / "meta.json")["labels"]["eawgcn_relex"]
    assert nlp.get_pipe("eawgcn_relex").labels == (*earlier, "NEW")
    assert [relation.label for relation in nlp(docs[0].text)._.relations] == ["NEW"]


def test_an_ensemble_averages_its_members_and_reloads(trained, given, depre, news, tmp_path):
    paths = [given, trained("--component", "dpgcn_relex", "--mentions", "given")]
    depre("ensemble", tmp_path / "both", *paths)
    nlp = spacy.load(tmp_path / "both", config={"components.relation_ensemble.threshold": 0.0})
    doc = without_gold(next(read_docs(news, nlp.vocab)), mentions=True)
    one, other = (
        spacy.load(path).pipeline[-1][1].predict([doc])[0].probabilities for path in paths
    )
    (scores,) = nlp.get_pipe("relation_ensemble").predict([doc])
    assert scores.probabilities == pytest.approx((one + other) / 2) and (one != other).any()
    assert {relation.source for relation in nlp(doc)._.relations} == {"relation_ensemble"}
    assert "two pipelines or more" in depre("ensemble", tmp_path / "one", paths[0], status=1)


def test_flags_reach_the_config(depre, news, tmp_path):
    flags = ["--symmetric", "ACQUIRED", "--allow", "FOUNDED=PERSON,*", "--seed", 7]
    depre(
        "init-config",
        tmp_path / "c.cfg",
        "--data",
        news,
        *EAWGCN,
        "--component",
        "mrgcn_relex",
        *flags,
    )
    config = Config().from_disk(tmp_path / "c.cfg")
    block = config["components"]["eawgcn_relex"]
    assert (block["symmetric"], block["allowed_types"]) == (
        ["ACQUIRED"],
        {"FOUNDED": [["PERSON", "*"]]},
    )
    assert config["training"]["seed"] == 7
    assert config["training"]["score_weights"]["mrgcn_relex_micro_f"] == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "Choose a --component"),
        (["--component", "gcn"], "--component is 'gcn'"),
        ([*EAWGCN, "--mentions", "gold"], "--mentions is 'gold'"),
        ([*EAWGCN, "--symmetric", "KNOWS"], "no label 'KNOWS'"),
        ([*EAWGCN, "--allow", "FOUNDED"], "WORKS_FOR=PERSON,ORG"),
        ([*EAWGCN, "--allow", "FOUNDED=PER,ORG"], "no mention type 'PER'"),
        ([*EAWGCN, "--no-parse", "--lemmas"], "Leave out --no-parse"),
        ([*EAWGCN, "--parser", "xx_none"], "spacy download xx_none"),
        ([*EAWGCN, "--transformer", "any"], 'pip install "spacy_depre[transformers]"'),
    ],
)
def test_a_bad_choice_names_its_remedy(depre, news, tmp_path, monkeypatch, flags, message):
    monkeypatch.setattr(choices, "find_spec", lambda name: None)
    assert message in depre("init-config", tmp_path / "c.cfg", "--data", news, *flags, status=1)
    assert not (tmp_path / "c.cfg").exists()


def test_only_an_earlier_config_is_replaced(depre, news, tmp_path):
    data, config = tmp_path / "train.spacy", tmp_path / "config.cfg"
    data.write_bytes(news.read_bytes())
    assert "is no config" in depre("init-config", data, "--data", data, *EAWGCN, status=1)
    spacy.blank("en").to_disk(tmp_path)
    assert "saved pipeline" in depre("init-config", config, "--data", data, *EAWGCN, status=1)
    (tmp_path / "meta.json").unlink()
    depre("init-config", config, "--data", data, "--data", news, *EAWGCN)
    block = Config().from_disk(config)["corpora"]["train"] | {"pipes": [], "sentences": False}
    assert len(list(spacy.registry.resolve({"read": block})["read"](spacy.blank("en")))) == 120


def test_relations_across_sentences_bring_advice(depre, parser, tmp_path):
    doc = Doc(parser.vocab, ["A", ".", "B", "."], heads=[0, 0, 2, 2], deps=["ROOT", "punct"] * 2)
    set_mentions(doc, [Span(doc, 0, 1, "X"), Span(doc, 2, 3, "X")])
    set_relations(doc, [Relation("FAR", doc.ents)])
    write_docs(tmp_path / "d.spacy", [doc])
    flags = ["--data", tmp_path / "d.spacy", "--parser", "en_core_web_sm"]
    assert "100% of the relations cross" in depre(
        "init-config", tmp_path / "c.cfg", *flags, *EAWGCN
    )
    assert "relations cross" not in depre(
        "init-config", tmp_path / "c.cfg", *flags, "--component", "mrgcn_relex"
    )


@pytest.mark.parametrize("docs", [50, 500, 50_000])
def test_the_schedule_fits_the_size(docs):
    profile = Profile(docs=docs, words=200 * docs, sentences=8 * docs)
    schedule = Schedule.fit(profile, ["dpgcn_relex"])
    assert 500 <= schedule.steps <= 50_000 and schedule.epochs >= 2
    assert schedule.steps % schedule.eval_frequency == 0


@pytest.mark.parametrize(("types", "epochs"), [(2, 12), (10, 18), (40, 18)])
def test_more_event_types_get_more_epochs(types, epochs):
    profile = Profile(docs=400, words=80_000, sentences=3200, event_types={*map(str, range(types))})
    assert Schedule.fit(profile, ["dbrnn_events"]).epochs == epochs
    assert Schedule.fit(profile, ["mrgcn_relex"]) == Schedule.fit(
        Profile(docs=400, words=80_000, sentences=3200), ["mrgcn_relex"]
    )


def test_a_new_config_and_add_pipe_have_joint_events(depre, news, tmp_path):
    path = tmp_path / "config.cfg"
    options = ["--component", "dbrnn_events", "--parser", "en_core_web_sm"]
    depre("init-config", path, "--data", news, *options)
    model = spacy.util.load_config(path)["components"]["dbrnn_events"]["model"]
    assert (model["@architectures"], model["joint"]) == ("spacy_depre.DBRNN.v2", True)
    nlp = spacy.blank("en")
    nlp.add_pipe("dbrnn_events")
    assert nlp.config["components"]["dbrnn_events"]["model"]["joint"]


def test_events_are_not_joint_in_data_without_mentions(depre, parser, tmp_path):
    doc = parser("The rash followed two doses.", disable=["ner"])
    set_events(doc, [Event("Harm", doc[2:3], [Argument("Effect", doc[0:2])])])
    write_docs(tmp_path / "train.spacy", [doc])
    options = ["--component", "dbrnn_events", "--parser", "en_core_web_sm"]
    depre("init-config", tmp_path / "c.cfg", "--data", tmp_path / "train.spacy", *options)
    config = spacy.util.load_config(tmp_path / "c.cfg")
    assert config["components"]["dbrnn_events"]["model"]["joint"] is False
