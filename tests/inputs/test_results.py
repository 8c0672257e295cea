import gzip
import json
from pathlib import Path

import pytest
import spacy

from spacy_depre.annotations import get_info
from spacy_depre.annotations.docbin import write_docs
from spacy_depre.inputs.results import read_documents

NLP = spacy.blank("en")


def texts(paths):
    return [doc.text for doc in read_documents(paths, NLP.vocab)]


def test_several_inputs_of_any_kind(tmp_path):
    write_docs(tmp_path / "corpus" / "a.spacy", [NLP("One")])
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress('{"text": "Twó"}'.encode("utf-16")))
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "results.jsonl").write_text('{"text": "Three"}\n')
    (tmp_path / "out" / "notes.jsonl").write_text('{"mine": 1}\n')
    paths = [tmp_path / name for name in ("corpus", "b.jsonl.gz", "out")]
    assert texts(paths) == ["One", "Twó", "Three"]
    with pytest.warns(UserWarning, match="records beside DocBins"):
        assert texts(tmp_path) == ["One"]


def test_a_teachers_labels_are_read_without_internal_keys(tmp_path):
    def line(key, text):
        return json.dumps({"text": text, "key": key, "targets": {}, "speed": {}}) + "\n"

    (folder := tmp_path / "labels" / "0a1b").mkdir(parents=True)
    (folder / "0001.jsonl").write_text(line("a", "Old") + line("b", "Kept") + line("c", "Cut")[:9])
    (folder / "0001.errors.jsonl").write_text('{"reason": "x"}\n')
    (folder / "0002.jsonl").write_text(line("a", "New"))
    (folder / "0003.jsonl").write_text(line("c", "Cut")[:9])
    (folder / "seconds.txt").write_text("1.0\n")
    docs = list(read_documents(folder.parent, NLP.vocab))
    assert [(doc.text, get_info(doc).meta) for doc in docs] == [("Kept", {}), ("New", {})]


def test_the_stored_labels_of_a_release_open():
    docs = list(read_documents(Path(__file__).parents[1] / "stored/0.2.0/labels", NLP.vocab))
    assert docs and not any("targets" in get_info(doc).meta for doc in docs)
