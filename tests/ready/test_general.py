"""The ready pipeline, with its real weights. All names are fictional."""

import csv
from pathlib import Path

import pytest
import spacy

import spacy_depre
from spacy_depre import get_relations, ready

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
    assert sum(file.stat().st_size for file in ready.FOLDER.iterdir()) < 8_000_000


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


def test_extract_uses_it_by_default(general, depre, tmp_path, monkeypatch):
    monkeypatch.setattr(ready, "load_ready", lambda folder: general)
    depre("extract", DEMO, tmp_path, "-n", 1)
    with (tmp_path / "facts.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {(row["head"], row["label"], row["tail"]) for row in csv.DictReader(file)}
    assert {("Ida Brenn", "CEO_OF", "Orvane Marine"), ("Ida Brenn", "BORN_IN", "Stavanger")} <= rows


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
