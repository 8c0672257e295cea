"""`extract --verify`, with a teacher that agrees with a sentence if that says "truly"."""

import csv
import json
from pathlib import Path

import pytest
import spacy

from spacy_depre import get_relations
from spacy_depre.annotations import get_judged
from spacy_depre.inputs.results import VERIFIED, read_documents
from spacy_depre.teachers.zeroshot import ZeroShotRelations

pytestmark = pytest.mark.filterwarnings("ignore:fact_qualifier has no cues")

CODE = Path(__file__).with_name("components.py")
JOINED = {"head": "P", "tail": "O", "statements": "{head} works for {tail}"}


@pytest.fixture(scope="module")
def pipelines(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipelines")
    (folder / "weights").mkdir()
    configs = {
        "test_proposer": {},
        "zeroshot_relex": {
            "schema": {"relations": {"JOINED": JOINED}},
            "model": f"{folder}/weights",
        },
    }
    names = {"P": "Ida Tom Una Max", "O": "Acme Globex", "X": "Oslo"}
    for factory, config in configs.items():
        nlp = spacy.blank("xx")
        nlp.add_pipe("sentencizer")
        patterns = [{"label": t, "pattern": n} for t, own in names.items() for n in own.split()]
        nlp.add_pipe("entity_ruler").add_patterns(patterns)
        nlp.add_pipe(factory, config=config)
        nlp.to_disk(folder / factory)
    return folder


class Verify:
    def __init__(self, depre, pipelines, root):
        self.depre, self.pipelines, self.input, self.out = (
            depre,
            pipelines,
            root / "in.txt",
            root / "out",
        )
        self.asked, self.is_down = [], lambda premise: False

    def answer(self, questions):
        if any(self.is_down(premise) for premise, _ in questions):
            raise ConnectionError("It cannot be reached.")
        self.asked += [premise for premise, _ in questions]
        return [0.8 if "truly" in premise else 0.01 for premise, _ in questions]

    def give(self, *texts):
        self.input.write_text("\n".join(texts), encoding="utf-8")

    def __call__(self, *options, teacher="zeroshot_relex", status=0):
        self.asked.clear()
        options += ("--verify", self.pipelines / teacher) if teacher else ()
        options += ("--model", self.pipelines / "test_proposer", "--code", CODE, "--lines")
        return self.depre("extract", self.input, self.out, *options, status=status)

    def rows(self, *columns):
        with (self.out / "facts.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        return {row["head"]: " ".join(row.get(c, "-") for c in columns) for row in rows}


@pytest.fixture
def verify(depre, pipelines, tmp_path, monkeypatch):
    verify = Verify(depre, pipelines, tmp_path)
    monkeypatch.setattr(ZeroShotRelations, "entailment", staticmethod(verify.answer))
    verify.give(
        "Ida joined Acme truly 25 . Tom joined Acme 55 .",
        "Una joined Globex 10 . Max joined Globex truly 99 .",
    )
    return verify


def test_the_teacher_adds_removes_and_confirms_the_most_doubtful_first(verify):
    said = verify()
    assert verify.rows("verified", "score") == {"Ida": "yes 0.8", "Max": "yes 0.8"}
    assert "confirmed 2 facts, of which the model alone lacks 1, and removed 1." in said
    assert "Proposed" not in (verify.out / "results.jsonl").read_text("utf-8")
    assert "asked 0 questions" in verify() and len(verify.rows()) == 2
    verify(teacher=None)
    assert verify.rows("verified") == {"Tom": "-", "Max": "-"}
    assert not (verify.out / VERIFIED).exists()


def test_a_budget_holds_and_the_next_run_goes_on(verify):
    verify("--max-minutes", 0)
    assert (verify.asked, set(verify.rows())) == ([], {"Tom", "Max"})
    assert "2 facts still to judge" in verify("--max-questions", 2)
    assert [premise[:3] for premise in verify.asked] == ["Tom", "Ida"]
    assert verify.rows("verified") == {"Ida": "yes", "Max": "no"}
    verify.give(verify.input.read_text(), "Una joined Acme 50 .")
    verify("--max-questions", 0)
    assert verify.rows("verified") == {"Ida": "yes", "Max": "no", "Una": "no"}
    assert "still to judge" not in verify() and len(verify.asked) == 3


def test_a_fact_gets_its_three_best_sentences_until_one_is_confirmed(verify):
    ida = [f"Ida joined Acme {words} ." for words in ("90", "truly 80", "95", "70")]
    tom = [f"Tom joined Acme {words} ." for words in ("90", "80", "70", "truly 60")]
    verify.give(*ida, *tom, f"{ida[0]} {tom[0]}", "Una joined Acme 90 .", "Max joined Acme 1 .")
    verify()
    assert sorted(verify.asked) == sorted([*ida[:3], *tom[:3], "Una joined Acme 90 ."])
    assert verify.rows("documents", "sentence") == {"Ida": f"2 {ida[1]}"}


def test_the_less_likely_a_proposal_the_surer_the_teacher_must_be(verify):
    verify.give("Ida joined Acme truly 21 . Tom joined Acme truly 19 .")
    verify()
    assert (len(verify.asked), set(verify.rows())) == (2, {"Ida"})
    assert len(json.loads((verify.out / VERIFIED).read_text("utf-8"))["judged"]) == 1


def test_what_the_teacher_cannot_judge_stays_as_the_model_has_it(verify):
    verify.give("Ida met Acme 90 . Tom joined Oslo 90 . Una met Acme 20 . Max joined not Acme 90 .")
    said = verify()
    assert (verify.asked, set(verify.rows())) == ([], {"Ida", "Tom"})
    assert "1 × MET(P, O), 1 × JOINED(P, X)" in said
    assert len(json.loads((verify.out / "results.jsonl").read_text("utf-8"))["relations"]) == 3


def test_a_failure_is_no_rejection_and_is_asked_again(verify):
    verify.is_down = lambda premise: "Tom" in premise
    assert "No answer for 1 fact. It cannot be reached." in verify(status=3)
    assert verify.rows("verified") == {"Ida": "yes", "Max": "yes", "Tom": "no"}
    verify.is_down = lambda premise: False
    verify()
    assert verify.asked == ["Tom joined Acme 55 ."]


def test_a_persons_verdict_beats_the_teachers(verify, depre, tmp_path):
    verify.give(verify.input.read_text(), "Una joined Acme 60 .", "Una joined Acme truly 30 .")
    verify(teacher=None)
    depre("review", verify.out, "--sheet", sheet := tmp_path / "sheet.csv", "--size", 10)
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with sheet.open("w", encoding="utf-8", newline="") as file:
        (writer := csv.DictWriter(file, rows[0])).writeheader()
        writer.writerows(row | {"correct": "yes" if row["head"] == "Tom" else "no"} for row in rows)
    depre("review", verify.out, "--read", sheet)
    verify()
    assert verify.rows("verified") == {"Ida": "yes", "Tom": "no"}


def test_the_rulings_are_training_data(verify):
    verify("--max-questions", 2)
    [doc] = read_documents(verify.out / VERIFIED, spacy.blank("xx").vocab)
    assert [(each.head.text, each.attrs) for each in get_relations(doc)] == [("Ida", {})]
    judged = get_judged(doc)
    assert [spans[0].text for spans, _ in judged.tuples] == ["Ida", "Tom"]
    assert set(judged.labels) == {frozenset({"JOINED"})}


def test_a_slip_is_named_before_anything_is_read(verify):
    assert "no component that can judge" in verify(teacher="test_proposer", status=1)
    assert "Found no pipeline" in verify(teacher="missing", status=1)
    assert "Add --verify" in verify("--max-questions", 5, teacher=None, status=1)
    assert not (verify.out / "results.jsonl").exists()
