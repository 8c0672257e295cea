"""The ready pipeline, with its real weights. All names are fictional."""

import csv
from pathlib import Path

import pytest
import spacy
from synthetic import corpus, fit, small

import spacy_depre
from spacy_depre import get_relations, ready
from spacy_depre.annotations.finders import STOCK_TYPES
from spacy_depre.ml.adapter import get_weights
from spacy_depre.pipeline.mention_inventory import TypedSpan
from spacy_depre.ready import name_finder
from spacy_depre.ready.factories import with_name_states
from spacy_depre.training.choices import Choices
from spacy_depre.training.config import make_config
from spacy_depre.training.profile import Profile

DEMO = Path(__file__).parents[2] / "assets" / "demo"
LABELS = {
    *("WORKS_FOR", "CEO_OF", "FOUNDED", "STUDIED_AT", "PARTY_MEMBER_OF", "NATIONAL_OF", "LIVES_IN"),
    *("BORN_IN", "BORN_ON", "DIED_ON", "MARRIED_TO", "CHILD_OF", "BASED_IN", "SUBSIDIARY_OF"),
    *("FOUNDED_ON", "ACQUIRED", "LOCATED_IN"),
}


@pytest.fixture(scope="module")
def general():
    return spacy_depre.load("general")


def facts(doc):
    return {(each.head.text, each.label, each.tail.text) for each in get_relations(doc)}


def test_it_has_its_labels_and_is_small(general):
    assert set(general.get_pipe(ready.EXTRACTOR).labels) == LABELS
    files = Path(ready.__file__).parent.glob("*/*.safetensors")
    assert 1_000_000 < sum(file.stat().st_size for file in files) < 12_000_000


def test_it_finds_everyday_facts_and_passes_over_near_misses(general):
    doc = general("Nora Lindqvist, an engineer at Fenmore Systems, was born in Malmo in 1971.")
    assert facts(doc) >= {
        ("Nora Lindqvist", "WORKS_FOR", "Fenmore Systems"),
        ("Nora Lindqvist", "BORN_ON", "1971"),
    }
    [job] = [each for each in get_relations(doc) if each.label == "WORKS_FOR"]
    assert job.details["title"].text == "engineer"
    assert (
        facts(general("Nora Lindqvist told Reuters on Monday that she had met Tom Ostrey."))
        == set()
    )


STORY = (
    "Nora Lindqvist runs Fenmore Systems. The rain did not stop until the evening. "
    "She was born in Malmo."
)


def test_it_parses_only_what_can_hold_a_fact_unless_told_otherwise(general):
    doc = general(STORY)
    assert [all(token.dep_ and token.tag_ for token in own) for own in doc.sents] == [1, 0, 1]
    with general.select_pipes(disable="hide_sentences"):
        whole = general(STORY)
    assert whole.has_annotation("DEP", require_complete=True)
    assert ("She", "BORN_IN", "Malmo") in facts(doc) == facts(whole)


def test_its_finder_has_the_stock_types_and_keeps_given_entities(general):
    assert set(general.get_pipe("name_finder").labels) == STOCK_TYPES
    doc = general.make_doc("Nora Lindqvist paid $4 million for Sandpiper in Oslo on Monday.")
    doc.ents = [doc.char_span(35, 44, "BOAT", kb_id="B1")]
    assert [(each.text, each.label_) for each in general(doc).ents] == [
        ("Nora Lindqvist", "PERSON"),
        ("$4 million", "MONEY"),
        ("Sandpiper", "BOAT"),
        ("Oslo", "GPE"),
        ("Monday", "DATE"),
    ]


def test_an_organisation_must_be_surer_than_other_names(general):
    doc = general.make_doc("Spectre Oslo Orvane")
    found = [TypedSpan(0, 1, "ORG", 0.7), TypedSpan(1, 2, "GPE", 0.6), TypedSpan(2, 3, "ORG", 0.8)]
    general.get_pipe("name_finder").set_annotations([doc], [found])
    assert [each.text for each in doc.ents] == ["Oslo", "Orvane"]


def test_a_saved_finder_does_not_read_the_package_again(general, tmp_path, monkeypatch):
    general.get_pipe("name_finder").to_disk(tmp_path, exclude=["vocab"])
    finder = spacy.blank("en", vocab=general.vocab).add_pipe("name_finder")
    monkeypatch.setattr(name_finder, "FOLDER", tmp_path / "none")
    finder.from_disk(tmp_path, exclude=["vocab"])
    assert finder(general.make_doc(STORY)).ents[0].text == "Nora Lindqvist"


def test_a_new_finder_reads_its_states_and_leaves_them_as_they_are(general, tmp_path, monkeypatch):
    config = small("mention_finder")
    config["model"]["tok2vec"] = with_name_states(config["model"]["tok2vec"])
    nlp, copy = (spacy.blank("en", vocab=general.vocab) for _ in range(2))
    pipe, other = (each.add_pipe("mention_finder", config=config) for each in (nlp, copy))
    gold = corpus(nlp.vocab)
    fit(nlp, gold)
    docs = [nlp.make_doc(text) for text in ("", " \n", "We saw  Nora Lindqvist in the rain.")]
    states = pipe.model.get_ref("tok2vec").layers[1].predict(docs)
    assert [len(each) for each in states] == [len(doc) for doc in docs]
    assert [docs[2][i].text for i in states[2][:, -2:].argmax(0)] == ["Nora", "Lindqvist"]
    trained = get_weights(pipe.model.get_ref("tok2vec").layers[1].layers[0])
    shipped = get_weights(general.get_pipe("name_finder").model)
    assert all((trained[name] == weight).all() for name, weight in shipped.items())
    monkeypatch.setattr(name_finder, "FOLDER", tmp_path / "none")
    other.from_bytes(pipe.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    assert other.predict(gold) == pipe.predict(gold) != [[]] * len(gold)


def test_the_finder_refuses_other_vectors():
    nlp = spacy.blank("en")
    nlp.add_pipe("name_finder")
    with pytest.raises(ValueError, match="word vectors of en_core_web_lg"):
        nlp(STORY)


def test_the_stock_ner_stays_a_choice():
    nlp = spacy_depre.load("general", finder="ner")
    assert "name_finder" not in nlp.pipe_names and "ner" in nlp.pipe_names
    assert ("She", "BORN_IN", "Malmo") in facts(nlp(STORY))
    with pytest.raises(ValueError, match="Give one of name_finder"):
        ready.use_finder(nlp, "spacy")


def test_extract_uses_it_by_default(general, depre, tmp_path, monkeypatch):
    monkeypatch.setattr(ready, "load_base", lambda finder: None)
    monkeypatch.setattr(ready, "load_ready", lambda folder, base: general)
    depre("extract", DEMO, tmp_path, "-n", 1)
    with (tmp_path / "facts.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {(row["head"], row["label"], row["tail"]) for row in csv.DictReader(file)}
    assert {("Ida Brenn", "CEO_OF", "Orvane Marine"), ("Ida Brenn", "BORN_IN", "Stavanger")} <= rows


def test_a_student_borrows_the_finder_and_parses_only_what_it_needs(general):
    profile = Profile.of(corpus(general.vocab))
    base = spacy.blank("en", vocab=general.vocab)
    for name in ("name_finder", "tok2vec", "tagger", "parser"):
        base.add_pipe(name)
    for mentions in ("parser", "learn"):
        blocks = make_config(Choices(["eawgcn_relex"], mentions=mentions), profile, base).components
        if mentions == "parser":
            assert list(blocks)[1:4] == ["name_finder", "hide_sentences", "tok2vec"]
            assert blocks["eawgcn_relex"]["model"]["tok2vec"]["output_width"]
        else:
            assert "hide_sentences" not in blocks
            assert "finder" in blocks["mention_finder"]["model"]["tok2vec"]


def test_only_a_pipelines_folder_hides_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("general").mkdir()
    assert ready.is_ready("general") and not ready.is_ready("./general")
    spacy.blank("de").to_disk("general")
    assert spacy_depre.load("general").lang == "de"


def test_without_the_parser_it_says_how_to_get_it(depre, tmp_path, monkeypatch):
    monkeypatch.setattr(ready, "PARSER", "en_core_web_none")
    output = depre("extract", DEMO, tmp_path / "out", status=1)
    assert "python -m spacy download en_core_web_none" in output
    with pytest.raises(OSError, match="spacy download"):
        spacy_depre.load("general")


def test_its_thresholds_cannot_be_overwritten(depre):
    output = depre("evaluate", "general", DEMO, "--tune", "label", "--save", status=1)
    assert "Make a copy" in output
