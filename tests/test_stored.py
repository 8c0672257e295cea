"""What each release stored still opens. The texts are fictional and model-labelled."""

import shutil
from importlib.metadata import version
from pathlib import Path

import pytest
import spacy
import srsly
from synthetic import FACTORIES, answers, blank_copy, corpus, relations, scores

from spacy_depre import from_record, to_record
from spacy_depre.annotations.docbin import read_docs
from spacy_depre.teachers.answers import AnswerStore

RELEASES = sorted((Path(__file__).parent / "stored").iterdir())
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
# The first release had no finder, teachers or students.
each_later_release = pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name)
# The second had no details, tables or name finder.
each_table_release = pytest.mark.parametrize("release", RELEASES[2:], ids=lambda path: path.name)


def test_this_version_has_stored_its_files():
    assert version("spacy_depre") in [release.name for release in RELEASES]


@each_release
def test_a_docbin_and_its_jsonl_hold_the_same(release):
    vocab = spacy.blank("xx").vocab
    docs = list(read_docs(release / "docs.spacy", vocab))
    lines = [from_record(vocab, record) for record in srsly.read_jsonl(release / "docs.jsonl")]
    assert list(map(to_record, lines)) == list(map(to_record, docs))
    for factory in ("dpgcn_relex", "dbrnn_events"):
        assert answers(factory, docs[:6]) == answers(factory, corpus(vocab))
    nested = docs[-1]._.events[-1]
    assert nested.attrs == {"negated": True} and nested.arguments[0].event.label == "BUY"
    assert docs[-1]._.relations[0].evidence[0].weight == 0.5


@each_release
@pytest.mark.parametrize("factory", FACTORIES)
def test_a_pipeline_predicts_what_it_did(release, factory):
    nlp = spacy.load(release / factory)
    gold = corpus(nlp.vocab)
    found = list(nlp.pipe(map(blank_copy, gold)))
    assert answers(factory, found) == answers(factory, gold)
    stored = srsly.read_json(release / "scores.json")[factory]
    # Each relation's score is followed by its evidence's weight. A sentence model's evidence is
    # chosen by a rule that may be corrected, so only its scores are held fixed.
    step = 1 if factory in ("mrgcn_relex", "dbrnn_events") else 2
    assert scores(found)[::step] == pytest.approx(stored[::step], abs=1e-4)


@each_later_release
def test_teachers_keep_their_schema(release):
    nlp = spacy.load(release / "teachers", disable=["zeroshot_relex", "llm_relex"])
    for name in ("relation_ruler", "zeroshot_relex", "llm_relex"):
        assert list(nlp.get_pipe(name).labels) == ["BUY"]
    found = nlp.pipe(map(blank_copy, corpus(nlp.vocab)))
    assert [fact for doc in found for fact in relations(doc)] == [("BUY", "Zenith", "Acme")]


@each_later_release
def test_an_ensemble_reads_raw_text_as_it_did(release):
    nlp = spacy.load(release / "raw_text")
    records = list(srsly.read_jsonl(release / "results.jsonl"))
    stored = [from_record(nlp.vocab, record) for record in records]
    found = list(nlp.pipe(doc.text for doc in stored))
    assert list(map(relations, found)) == list(map(relations, stored))
    assert list(map(relations, found)) == list(map(relations, corpus(nlp.vocab)))
    assert scores(found)[::2] == pytest.approx(scores(stored)[::2], abs=1e-3)
    assert [to_record(doc)["clusters"] for doc in stored] == [r["clusters"] for r in records]


@each_later_release
def test_apply_knows_its_finished_run(release, depre, tmp_path):
    for file in release.glob("results.*"):
        shutil.copy(file, tmp_path)
    output = tmp_path / "results.jsonl"
    depre("apply", release / "raw_text", release / "texts.txt", output, "--lines", "--resume")
    assert output.read_bytes() == (release / "results.jsonl").read_bytes()


@each_later_release
def test_distill_uses_the_labels_that_it_kept(release, depre, tmp_path):
    shutil.copytree(release / "labels", tmp_path / "labels")
    kept = sorted(tmp_path.glob("labels/*/*.jsonl"))
    options = ["--lines", "--no-train", "--parser", "en_core_web_sm"]
    depre("distill", release / "raw_text", release / "texts.txt", tmp_path, *options)
    assert sorted(tmp_path.glob("labels/*/*.jsonl")) == kept
    assert any((tmp_path / "taught").iterdir())


@each_table_release
def test_details_anaphors_and_judged_labels_open(release):
    nlp = spacy.load(release / "details")
    [doc] = read_docs(release / "details.spacy", nlp.vocab)
    [record] = srsly.read_jsonl(release / "details.jsonl")
    read = to_record(doc)
    assert read == to_record(from_record(nlp.vocab, record))
    assert read["anaphors"][0]["score"] == 0.75 and read["judged"][0]["labels"] == ["BUY"]
    for each in (doc, nlp(blank_copy(doc))):
        assert [own.details["price"].text for own in each._.relations] == ["millions"]


@each_table_release
def test_a_finder_with_name_states_predicts_what_it_did(release):
    stored = srsly.read_json(release / "name_states.json")
    nlp = spacy.blank("en", vocab=spacy.load("en_core_web_lg", enable=["tok2vec"]).vocab)
    pipe = nlp.add_pipe("mention_finder", config=stored["config"])
    found = pipe.from_disk(release / "name_states", exclude=["vocab"]).predict(corpus(nlp.vocab))
    values = [
        [v for doc in docs for span in doc for v in span] for docs in (found, stored["found"])
    ]
    assert values[0] and values[0] == pytest.approx(values[1], abs=1e-3)


@each_table_release
def test_extract_keeps_its_results_verdicts_and_answers(release, depre, tmp_path):
    table = shutil.copytree(release / "table", tmp_path / "table")
    model = release / "raw_text"
    output = depre("extract", release / "texts.txt", table, "--lines", "--model", model)
    assert "Nothing is new or changed" in output
    assert "Zenith" in (table / "results.jsonl").read_text("utf-8")
    facts = (table / "facts.csv").read_text("utf-8")
    assert "Orbit" in facts and "Zenith" not in facts
    old, new = (srsly.read_json(each / "precision.json") for each in (release / "table", table))
    assert (new["precision"], new["interval"]) == (old["precision"], old["interval"])
    with AnswerStore(table / ".answers.sqlite") as answers:
        assert answers.get(["model"], ["A premise.", "A statement."]) == 0.75
