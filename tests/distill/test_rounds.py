"""A budget of questions, spent in rounds."""

from collections import Counter
from itertools import product
from pathlib import Path

import pytest
import srsly
from distill.toy import FIRMS, PEOPLE
from hypothesis import given
from hypothesis import strategies as st
from spacy.vocab import Vocab

from spacy_depre import Relation, get_relations
from spacy_depre.annotations import get_judged
from spacy_depre.annotations.docbin import read_docs
from spacy_depre.distill.diagnosis import Diagnosis, advice
from spacy_depre.distill.excerpts import excerpts
from spacy_depre.distill.picks import PickLog
from spacy_depre.inputs.results import read_documents
from spacy_depre.teachers.zeroshot import ZeroShotRelations

pytestmark = pytest.mark.filterwarnings("ignore:fact_qualifier has no cues")

IDLE = ["saw", "met", "called", "left", "liked", "paid"]
# One sentence in eight says each relation. "Started" is not among the schema's words.
TEXTS = [
    f"{person} {verb} {firm} today. Then it rained."
    for person, firm in product(PEOPLE[:4], FIRMS[:4])
    for verb in [*IDLE, "sued", "started" if firm == "Vex" else "founded"]
]
PAIR = {"head": ["PER"], "tail": ["ORG"]}
FOUNDED = {"FOUNDED": PAIR | {"statements": ["{head} founded {tail}."]}}
SUED = {"SUED": PAIR | {"statements": ["{head} sued {tail}."]}}


@pytest.fixture
def asked(toy, work, monkeypatch):
    """Run `distill` with an entailment model. Gives what it said, and the new questions."""
    questions = []

    def model(new):
        questions.extend(new)
        said = ((text.replace("started", "founded").split(), own.split()) for text, own in new)
        return [0.95 if text[1] == own[1] else 0.01 for text, own in said]

    monkeypatch.setattr(ZeroShotRelations, "entailment", staticmethod(model))
    srsly.write_jsonl("texts.jsonl", [{"text": text} for text in TEXTS])

    def run(distill, *options, relations=FOUNDED, **settings):
        nlp = toy()
        nlp.add_pipe("zeroshot_relex", config={"schema": {"relations": relations}, **settings})
        nlp.to_disk("teacher")
        questions.clear()
        return distill(*options), list(questions)

    return run


def taught():
    return list(read_docs(Path("student/taught"), Vocab()))


def test_aimed_questions_find_more_than_random_documents(asked, distill):
    _, at_random = asked(distill, "--no-train", "--max-questions", 30, "--no-aim")
    Path("student").rename("random")
    said, aimed = asked(distill, "--no-train", "--max-questions", 30)
    assert len(at_random) == len(aimed) == 30 and "Aimed 30 questions" in said
    few, many = (sum("founded" in text for text, _ in own) for own in (at_random, aimed))
    assert many >= 9 > 2 * few
    assert {doc[1].text for doc in taught()}.intersection(IDLE)
    # The quick student adds sentences that nobody asked about, with the right answers.
    answered = {text for text, _ in aimed}
    guessed = [doc for doc in taught() if doc.text.strip() not in answered]
    likely = {(d[1].text, any(each.score >= 0.5 for each in get_relations(d))) for d in guessed}
    assert likely and all(holds == (verb == "founded") for verb, holds in likely)
    kept = list(read_documents(Path("student/labels"), Vocab()))
    assert {doc[1].text for doc in kept if get_relations(doc)} <= {"founded", "started"}


def test_the_student_agrees_on_random_sentences_that_it_never_saw(asked, distill, monkeypatch):
    for module in ("aimed", "rounds"):
        monkeypatch.setattr(f"spacy_depre.distill.{module}.HELD_OUT_SHARE", 0.3)
    said, _ = asked(distill, "--max-questions", 150, "--epochs", 12, relations=FOUNDED | SUED)
    report = srsly.read_json("student/report.json")
    held_out = list(read_docs(Path("student/held_out.spacy"), Vocab()))
    assert [[span.text for span, _ in get_judged(doc).passages] for doc in held_out] == [
        [next(doc.sents).text] for doc in held_out
    ]
    assert {next(doc.sents).text for doc in held_out}.isdisjoint(d.text.strip() for d in taught())
    assert report["student"]["rel_micro_f"] == 1.0 and report["aimed"]["questions"] == 150
    assert "on random sentences of" in said and "Label Examples Compared" in said
    assert all(8 <= row["examples"] <= 16 for row in report["labels"].values())


def test_only_new_questions_are_paid_for(asked, distill):
    options = (distill, "--no-train", "--max-questions")
    _, first = asked(*options, 60)
    before = [doc.text for doc in taught()]
    assert not asked(*options, 60, threshold=0.8)[1] and [d.text for d in taught()] == before
    _, more = asked(*options, 80)
    assert len(more) == 20 and set(first).isdisjoint(more)

    # The first label's share shrinks, but all that was asked about it still teaches.
    def founded():
        return {d.text for d in taught() for r in get_relations(d) if r.label == "FOUNDED"}

    known = founded()
    _, added = asked(*options, 80, relations=FOUNDED | SUED)
    assert {own.split()[1] for _, own in added} == {"sued"} and known <= founded()
    reworded = {"SUED": PAIR | {"statements": ["{head} sued {tail} in court."]}}
    _, again = asked(*options, 80, relations=FOUNDED | reworded)
    assert again and all(own.endswith("court.") for _, own in again)


def test_whole_documents_of_earlier_runs_count_and_teach(asked, distill):
    asked(distill, "--no-train", "--max-docs", 40)
    whole = {doc.text for doc in taught()}
    said, new = asked(distill, "--no-train", "--max-questions", 100)
    assert len(new) == 60 and "Labelled 40 of 128" in said
    assert whole <= {doc.text for doc in taught()}


def test_the_bare_command_has_a_budget(asked, distill, monkeypatch):
    monkeypatch.setattr("spacy_depre.distill.budget.STATEMENTS", 50)
    assert len(asked(distill, "--no-train")[1]) == 50


def test_a_teacher_that_asks_nothing_has_a_budget_of_documents(distill, founders, monkeypatch):
    monkeypatch.setattr("spacy_depre.distill.budget.DOCUMENTS", 30)
    assert "asks no questions" in distill("--no-train", "--max-questions", 5)
    assert len(founders.read) == 30


def test_minutes_are_aimed_too_and_count_earlier_runs(asked, distill, monkeypatch):
    clock = iter(range(0, 10**6, 3))
    monkeypatch.setattr("spacy_depre.teachers.answers.monotonic", lambda: next(clock))
    said, first = asked(distill, "--no-train", "--max-minutes", 0.2)
    assert "Aimed" in said and 16 < len(first) <= 4 * 16
    before = [doc.text for doc in taught()]
    assert not asked(distill, "--no-train", "--max-minutes", 0.2)[1]
    assert [doc.text for doc in taught()] == before


def test_a_log_of_picks_that_a_kill_cut_short_is_read(tmp_path):
    log = tmp_path / "picks.txt"
    PickLog(log).add("SUED", [("a", 0, 9)])
    log.write_text(log.read_text() + log.read_text()[:-5])
    PickLog(log).add(None, [("b", 1, 5)])
    assert (PickLog(log).rounds("SUED"), PickLog(log).documents(held_out=True)) == (
        [[("a", 0, 9)]],
        {"b"},
    )
    log.write_text(log.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(ValueError, match="later release"):
        PickLog(log)


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=4))
def test_excerpts_keep_each_judged_pair_once_with_its_words(pairs):
    text = "a b c. d e f. g h i. j k l."
    spans = [{"start": n, "end": n + 1} for n, letter in enumerate(text) if letter.isalpha()]
    judged = [{"args": [spans[head], spans[tail]]} for head, tail in pairs]
    record = {"text": text, "spans": spans, "relations": [], "sentences": [[0, 6], [7, 13]]}
    record |= {"targets": {"relations": [], "judged": judged}}

    def words(record):
        own = record["targets"]["judged"]
        return ["".join(record["text"][s["start"] : s["end"]] for s in j["args"]) for j in own]

    assert sorted(w for each in excerpts(record) for w in words(each)) == sorted(words(record))


def test_the_report_names_doubtful_and_unlearned_labels_with_sentences(toy):
    doc, diagnosis = toy()("Ann saw Acme today."), Diagnosis()
    args = [{"start": span.start_char, "end": span.end_char} for span in doc.ents]
    findings = [("FINE", 0.99)] * 40 + [("VAGUE", 0.6)] * 40 + [("HARD", 0.9)] * 40 + [("RARE", 1)]
    relations = [{"label": label, "score": score, "args": args} for label, score in findings]
    diagnosis.add_findings({"text": doc.text, "relations": relations, "events": []})
    for label, unseen in (("FINE", 0.9), ("HARD", 0.1)):
        diagnosis.add_foreseen(label, [(Relation(label, doc.ents, 0.9), unseen)])
    rows = diagnosis.labels(["NONE"], Counter(), {}, soft=True)
    assert {label: list(row["faults"]) for label, row in rows.items()} == {
        "FINE": [],
        "HARD": ["unlearned"],
        "NONE": ["few"],
        "RARE": ["few"],
        "VAGUE": ["unsure"],
    }
    assert next(advice(rows)).endswith("differs.\n    [head Ann] saw [tail Acme] today.")
