"""Verdicts on a table override the teacher."""

import csv
from pathlib import Path

import pytest
import srsly
from distill.toy import TEXTS
from spacy.vocab import Vocab

from spacy_depre import get_relations
from spacy_depre.annotations.docbin import read_docs
from spacy_depre.inputs.results import VERIFIED

pytestmark = pytest.mark.filterwarnings("ignore:fact_qualifier has no cues")


def verified(text, *, true):
    starts = (0, text.index("Acme"))
    args = [{"start": n, "end": text.index(" ", n), "label": "ORG" if n else "PER"} for n in starts]
    relations = [{"label": "FOUND", "args": args, "score": 0.9}] * true
    judged = [{"args": args, "directed": True, "labels": ["FOUND"]}]
    return {"text": text, "spans": args, "relations": relations, "judged": judged}


def test_a_person_overrides_a_verifier_who_overrides_the_teacher(depre, distill):
    srsly.write_jsonl("texts.jsonl", [{"text": text} for text in TEXTS[:12]])
    depre("extract", "texts.jsonl", "out", "--model", "teacher")
    assert "has no verdicts" in distill("--verdicts", "out", status=1)
    depre("review", "out", "--sheet", "sheet.csv", "--size", 4)
    rows = list(csv.DictReader(Path("sheet.csv").read_text("utf-8-sig").splitlines()))
    with Path("sheet.csv").open("w", newline="") as file:
        sheet = csv.DictWriter(file, list(rows[0]))
        sheet.writeheader()
        sheet.writerows(row | {"correct": "no"} for row in rows if row["tail"] == "Acme")
    depre("review", "out", "--read", "sheet.csv")
    rulings = ["Ann founded Acme today.", "Ann sued Acme today.", "Zed runs Acme now."]
    srsly.write_jsonl(Path("out", VERIFIED), [verified(text, true=True) for text in rulings])

    assert "4 verdicts override" in distill("--no-train", "--verdicts", "out")
    taught = [(d.text, bool(get_relations(d))) for d in read_docs(Path("student/taught"), Vocab())]
    assert [{said for text, said in taught if text == own} for own in rulings] == [
        {False},
        {True},
        {True},
    ]
    assert ("Ann founded Orbit today.", True) in taught or (
        "Ann founded Vex today.",
        True,
    ) in taught
