"""Training from shards, and the report."""

import re
import shlex
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.cli import app
from spacy.training import Example
from typer.testing import CliRunner

from spacy_depre.annotations.docbin import read_docs, write_docs
from spacy_depre.distill import corpus

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.filterwarnings("ignore:fact_qualifier has no cues")


def test_a_student_agrees_with_its_teacher_and_outlasts_a_killed_run(
    distill, founders, monkeypatch
):
    output = distill("--epochs", 3)
    assert "agreement with its teacher on 9 held-out documents" in output
    assert "no accuracy" in output
    report = srsly.read_json("student/report.json")
    assert report["against"] == "teacher" and "rel_micro_f" not in report["teacher"]
    assert report["student"]["rel_micro_f"] == 1.0
    student = spacy.load("student/model-best")
    doc = student("Flo sued Acme today. Ed founded Vex today.")
    assert [(r.head.text, r.label, r.tail.text) for r in doc._.relations] == [
        ("Ed", "FOUND", "Vex")
    ]
    assert doc._.relations[0].details["when"].text == "today"
    assert report["student"]["rel_detail_f"] == 1.0 and "Student Details 100.0" in output
    assert len(founders.read) == 90

    def finished():
        files = [Path("student/report.json"), *Path("student/model-best").rglob("*")]
        return {file: file.read_bytes() for file in files if file.is_file()}

    def killed(*args, **kwargs):
        raise KeyboardInterrupt

    # The finished student stays until another is whole, and the user's files stay for good.
    before = finished()
    Path("student/notes.txt").touch()
    with monkeypatch.context() as patch:
        patch.setattr("spacy_depre.pipeline.relations.RelationPipe.update", killed)
        distill("--max-docs", 12, status=130)
    assert finished() == before
    assert "-o NEW_FOLDER" in distill("--no-train", "--max-docs", 12)
    distill("--epochs", 1, "--max-docs", 12)
    assert finished() != before and Path("student/notes.txt").exists()
    assert not Path("student/unfinished").exists()


def test_with_gold_the_report_gives_both_scores(distill, toy, founders, monkeypatch):
    monkeypatch.setattr("spacy_depre.distill.run.LEAST_TO_TUNE", 1)
    gold = list(read_docs(Path("gold.spacy"), toy().vocab))
    gold[0]._.relations = []
    write_docs(Path("dev.spacy"), gold)
    output = distill("--epochs", 1, "--max-docs", 20, "--dev", "dev.spacy", "--data", "gold.spacy")
    assert "Teacher Relations 66.7 100.0 80.0" in output and "Student Relations" in output
    assert "also chose the student's checkpoint and thresholds" in output
    assert "no accuracy" not in output
    report = srsly.read_json("student/report.json")
    assert report["documents"]["in_dev"] == 9
    assert len(founders.read) == 9 + 20


def test_the_stream_mixes_gold_in_and_reads_one_shard_at_a_time(toy, tmp_path, monkeypatch):
    nlp, opened = toy(), []
    for shard in range(4):
        write_docs(tmp_path / f"{shard}.spacy", nlp.pipe(f"taught {shard} {n}" for n in range(50)))
    monkeypatch.setattr(corpus, "read_docs", lambda *a: opened.append(a) or read_docs(*a))
    gold = [Example(doc, doc) for doc in nlp.pipe(["gold one", "gold two"])]
    read = corpus.make_taught_corpus(tmp_path, 99, 10, gold=lambda _: gold, gold_finish=0.2)
    stream = (example.reference.text for example in read(nlp))
    texts = [next(stream) for _ in range(40)]
    assert len(opened) == 1
    texts += stream
    assert len(texts) == 1000 and set(texts[800:]) == {"gold one", "gold two"}
    taught = [text for text in texts if text.startswith("taught")]
    assert 540 < len(taught) < 660 and len(set(taught[:200])) == 200


def test_a_stream_without_shards_says_so(toy, tmp_path):
    with pytest.raises(FileNotFoundError, match="No shards"):
        next(iter(corpus.make_taught_corpus(tmp_path, 1, 1)(toy())))


# Rules, the small parser and a short schedule keep this quick.
QUICKER = {
    "--component zeroshot_relex": "--component relation_ruler --parser en_core_web_sm",
    "--max-minutes 30": "--max-minutes 30 --unjudged-negative --epochs 2",
}


def test_the_manual_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "distill.md").read_text(encoding="utf-8").partition("\n## The ")[0]
    Path("schema.yml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    Path("articles").mkdir()
    names = ["Maria Lopez", "John Smith", "Anna Miller", "David Brown"]
    for number, name in enumerate(names * 3):
        firm = ["Microsoft", "Boeing", "Siemens"][number % 3]
        text = f"{name} works for {firm}. {names[number % 4 - 1]} sued {firm}."
        Path(f"articles/{number}.txt").write_text(text)
    for slow, quick in QUICKER.items():
        assert slow in page
        page = page.replace(slow, quick)
    commands = re.findall(r"^python -m spacy (?!download)(.*)", page, re.MULTILINE)
    assert len(commands) == 3
    for command in commands:
        result = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
        assert result.exit_code == 0, (command, result.output)
    facts = Path("out/facts.csv").read_text(encoding="utf-8-sig")
    assert re.search("Maria Lopez.*WORKS_FOR.*Microsoft", facts)
    assert "relation_ruler" not in spacy.load("student/model-best").pipe_names


@pytest.mark.parametrize(
    ("words", "rates"), [((10**4, 10**5), (0.4, 0.15)), ((1, 9), (0.15, 0.06))]
)
def test_much_text_lessens_the_dropout(distill, monkeypatch, words, rates):
    monkeypatch.setattr("spacy_depre.distill.student.DROPOUT_WORDS", words)
    distill("--no-train")
    config = spacy.util.load_config("student/config.cfg")
    tokens = config["components"]["eawgcn_relex"]["model"]["tokens"]
    assert (config["training"]["dropout"], tokens["word_dropout"]) == rates
