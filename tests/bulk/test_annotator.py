import json
from concurrent.futures import ThreadPoolExecutor
from threading import get_ident

import numpy
import pytest
import spacy

from spacy_depre.bulk import Annotator, annotator


@pytest.mark.filterwarnings("ignore:.*no component that finds")
def test_forgetting_words_changes_no_result_and_leaves_nothing_behind(parser, monkeypatch):
    monkeypatch.setattr(annotator, "KEPT_STRINGS", 0)
    annotate = Annotator("en_core_web_sm")
    nlp, sizes = annotate._nlp, []
    for i in range(3):
        text = f"Zorblax{i} Corp bought three quux{i}ers in Paris. It paid {i} dollars."
        (line,) = annotate({"text": [text]})["record"]
        spans = [(s["start"], s["end"], s["label"]) for s in json.loads(line)["spans"]]
        assert spans == [(e.start_char, e.end_char, e.label_) for e in parser(text).ents] != []
        sizes.append((len(nlp.vocab.strings), len(nlp.get_pipe("lemmatizer").cache)))
        assert f"Zorblax{i}" not in nlp.vocab.strings
    assert sizes[1] == sizes[2]


def test_columns_of_arrays_become_ids_and_metadata(model):
    batch = {
        "id": numpy.array([7, 8]),
        "text": numpy.array(["Acme", "RAISE"], dtype=object),
        "vector": numpy.array([[0.5], [1.5]]),
    }
    result = Annotator(model)(batch)
    record, error = json.loads(result["record"][0]), json.loads(result["error"][1])
    assert (record["id"], record["meta"], error["id"]) == (7, {"vector": [0.5]}, 8)
    assert result["record"][1] == result["error"][0] == ""


def test_the_gpu_is_chosen_in_the_thread_that_annotates(model, monkeypatch):
    chosen = []
    monkeypatch.setattr(spacy, "require_gpu", lambda gpu: chosen.append((gpu, get_ident())))
    annotate = Annotator(model, gpu_id=1)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(annotate, {"text": ["Acme"]}).result()
        other = pool.submit(get_ident).result()
    assert chosen == [(1, get_ident()), (1, other)]
