"""The teacher labels a seeded sample, and no document twice."""

import errno
import os
import shutil
from pathlib import Path

import pytest
import srsly
from distill.toy import TEXTS
from hypothesis import given
from hypothesis import strategies as st
from spacy.vocab import Vocab

from spacy_depre.annotations.docbin import read_docs
from spacy_depre.distill.labeller import Input, in_order
from spacy_depre.distill.labelling import Sample
from spacy_depre.inputs.raw import RawDocument


def taught():
    return [doc.text.strip() for doc in read_docs(Path("student/taught"), Vocab())]


def test_a_larger_budget_extends_a_smaller_one(distill, founders):
    distill("--no-train", "--max-docs", 20)
    first = list(founders.read)
    assert "Labelled 35 of 90 documents, 20 of them in" in distill("--no-train", "--max-docs", 35)
    assert len(founders.read) == len(set(founders.read)) == 35
    distill("--no-train", "--max-docs", 20)
    assert len(founders.read) == 35
    held_out = {doc.text for doc in read_docs(Path("student/held_out.spacy"), Vocab())}
    assert len(held_out) == 2
    assert sorted([*taught(), *held_out]) == sorted(first)


def test_labels_outlast_a_change_of_input_but_not_of_teacher(distill, toy, founders):
    lines = Path("texts.jsonl").read_text().splitlines()
    Path("few.jsonl").write_text("\n".join(lines[29::-1] + lines[:5]))
    assert "Left out 5 repeats" in distill("--no-train", texts="few.jsonl")
    distill("--no-train")
    assert len(founders.read) == 90
    toy("sentencizer", "founders").to_disk("teacher")
    distill("--no-train", "--max-docs", 20)
    assert len(founders.read) == 110


def test_a_kill_loses_no_whole_line(distill, founders):
    def stop(_):
        if len(founders.read) == 40:
            raise KeyboardInterrupt

    founders.trouble = stop
    distill("--no-train", "--batch-size", 4, status=130)
    (labels,) = Path("student/labels").glob("*/0001.jsonl")
    labels.write_bytes(labels.read_bytes()[:-10])
    founders.trouble = None
    assert "90 of 90 documents, 39 of them in earlier runs" in distill("--no-train")
    assert len(founders.read) == 91


def test_the_budget_of_minutes_counts_earlier_runs(distill, founders, monkeypatch):
    monkeypatch.setattr("spacy_depre.distill.store.monotonic", lambda: 10 * len(founders.read))
    for minutes, labelled in ((3, 18), (3, 18), (6, 36)):
        distill("--no-train", "--max-minutes", minutes, "--batch-size", 2)
        # Each run's first batch is free, since it waits for the teacher to load.
        assert labelled <= len(founders.read) <= labelled + 3


def test_a_failed_document_stays_out_and_is_tried_again(distill, founders):
    founders.trouble = lambda text: text.startswith("Ann founded Vex") and 1 / 0
    assert "0001.errors.jsonl" in distill("--no-train", status=3)
    founders.trouble = None
    founders.read.clear()
    distill("--no-train")
    assert founders.read == ["Ann founded Vex today."]


def test_what_is_in_dev_stays_out(distill, founders):
    texts = ["ANN  founded Acme today.", "Ann sued Acme today. Bob founded Nova today."]
    srsly.write_jsonl("texts.jsonl", [{"text": text} for text in texts])
    output = distill("--no-train", "--dev", "gold.spacy")
    assert "1 that are in dev" in output and "Left out 1 sentences" in output
    assert texts[0] not in founders.read
    assert taught() == ["Bob founded Nova today."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("teacher texts.jsonl teacher", "is no student's folder"),
        ("teacher texts.jsonl teacher/student", "lies inside the teacher"),
        ("teacher . student", "lies inside the input"),
        ("teacher missing.jsonl student", "no file or folder"),
        ("missing texts.jsonl student", "Found no pipeline"),
        ("teacher texts.jsonl student --component bert", "Choose from"),
        ("teacher texts.jsonl student --dev missing.spacy", "no file or folder"),
        ("teacher texts.jsonl student --data texts.jsonl", "--data has no relations"),
        ("teacher texts.jsonl student --dev student/held_out.spacy", "each run rewrites"),
        ("teacher texts.jsonl student --parser missing", "is not installed"),
    ],
)
def test_bad_input_is_refused_before_the_teacher_is_paid(depre, work, founders, arguments, message):
    assert message in depre("distill", *arguments.split(), status=1)
    assert not founders.read


def held_out():
    return [doc.text for doc in read_docs(Path("student/held_out.spacy"), Vocab())]


def test_a_table_that_gains_a_column_or_changes_its_form_is_not_labelled_again(distill, founders):
    Path("a.csv").write_text("id,text\n" + "".join(f"{n},{t}\n" for n, t in enumerate(TEXTS[:9])))
    Path("b.csv").write_text("year,text\n" + "".join(f"1999,{t}\n" for t in TEXTS[:6]))
    Path("c.txt").write_text("\n".join(TEXTS[6:9]))
    distill("--no-train", texts="a.csv")
    assert "9 of 9 documents, 9 of them in" in distill("--no-train", "--lines", texts="b.csv c.txt")
    assert len(founders.read) == 9


def test_the_same_text_with_other_given_mentions_is_another_document(distill, founders):
    spans = [{"start": 0, "end": 3, "label": "PER"}]
    lines = [{"text": text, "spans": own} for text in TEXTS[:9:3] for own in (spans, None)]
    srsly.write_jsonl("texts.jsonl", lines)
    assert "Labelled 6 of 6" in distill("--no-train")


def test_no_held_out_text_or_sentence_is_taught(distill):
    copies = [
        text for own in TEXTS for text in (own, own.replace(" today", "  Today"), f"{own} Hi.")
    ]
    srsly.write_jsonl("texts.jsonl", [{"id": n, "text": t} for n, t in enumerate(copies * 2)])
    assert "Left out 270 repeats" in distill("--no-train", "--data", "gold.spacy")
    held = {tuple(text.split()[:3]) for text in held_out()}
    assert len(held) > 20 and held.isdisjoint(tuple(text.split()[:3]) for text in taught())
    assert set(held_out()).isdisjoint(TEXTS[:9])


def as_first_version():
    """Rewrite the labels as 0.2.0 kept them, with a key that depended on the metadata."""
    (labels,) = Path("student/labels").glob("*/0001.jsonl")
    records = list(srsly.read_jsonl(labels))
    for number, record in enumerate(records):
        record["key"] = f"{number:024}"
        del record["targets"]["version"]
    srsly.write_jsonl(labels, records)


def test_labels_of_the_first_version_are_found_by_their_text(distill, founders):
    distill("--no-train", "--max-docs", 20, "--dev", "gold.spacy")
    before = taught()
    as_first_version()
    distill("--no-train", "--max-docs", 20, "--dev", "gold.spacy")
    assert len(founders.read) == 29 and taught() == before


def test_empty_answers_are_asked_again_on_request(distill, founders):
    distill("--no-train", "--max-docs", 20)
    empty = [text for text in founders.read if "founded" not in text]
    founders.read.clear()
    distill("--no-train", "--max-docs", 20, "--retry-empty", "--max-minutes", 0)
    assert founders.read == empty


def test_labels_export_without_their_internal_keys(distill, depre):
    distill("--no-train", "--max-docs", 20)
    depre("export", "student/labels", "found.csv")
    header, *rows = Path("found.csv").read_text(encoding="utf-8-sig").splitlines()
    assert rows and not any(key in header for key in ("targets", "speed", "key"))


def test_a_full_disk_brings_advice_that_distill_can_take(distill, founders, monkeypatch):
    def full(_):
        if len(founders.read) > 8:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        said = distill("--no-train", status=1)
    assert "No space left" in said and "run the same command again" in said and "--" not in said
    distill("--no-train")
    assert len(founders.read) == 90


def test_a_users_own_folder_with_labels_is_no_students(distill):
    Path("student/labels").mkdir(parents=True)
    Path("student/labels/mine.csv").touch()
    assert "is no student's folder" in distill(status=1)


def test_a_student_cannot_replace_its_teacher(distill):
    Path("student/labels").mkdir(parents=True)
    shutil.copytree("teacher", "student/model-best")
    assert "would replace the teacher" in distill(teacher="student/model-best", status=1)


def test_an_empty_result_has_a_reason(distill):
    Path("idle.txt").write_text("Ann sued Acme.\nBob sued Vex.\nCy sued Nova.\n")
    assert "add --lines" in distill(texts="idle.txt", status=1)
    assert "found no relations or events" in distill("--lines", texts="idle.txt", status=1)


class Texts(list):
    def items(self):
        return (RawDocument(str(number), "text", text) for number, text in enumerate(self))


@given(st.lists(st.text(max_size=3)), st.integers(0, 9), st.randoms())
def test_the_order_depends_on_the_seed_and_the_content_alone(texts, seed, random):
    source, shuffled = Texts(texts), Texts(random.sample(texts, len(texts)))
    sample = Sample.draw(map(Input.of, source.items()), (), seed)
    assert list(sample.positions) == list(
        Sample.draw(map(Input.of, shuffled.items()), (), seed).positions
    )
    assert len(sample.positions) == len(set(texts)) == len(texts) - sample.repeated
    items = in_order(source, list(sample.positions.values()))
    assert [Input.of(item).key for item in items] == list(sample.positions)


def test_seeds_draw_different_samples():
    source = Texts(map(str, range(50)))
    first, second = (
        list(Sample.draw(map(Input.of, source.items()), (), seed).positions.values())
        for seed in (0, 1)
    )
    assert len({(*first[:10],), (*second[:10],), (*range(10),)}) == 3
