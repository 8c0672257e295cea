import math
import os
import shutil

import pytest
import srsly
import torch

from spacy_depre.teachers.deberta import Deberta
from spacy_depre.teachers.entailment import Entailment

# The last is long enough to reach the wide buckets of distance.
QUESTIONS = [("Ida left " * n, f"Ida is {n}.") for n in (1, 9, 2, 50)]


def stock_answers(folder):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    with torch.no_grad():
        logits = [model(**tokenizer(*each, return_tensors="pt")).logits[0] for each in QUESTIONS]
    return [each.softmax(0)[1].item() for each in logits]


def changed(tiny, folder, **settings):
    shutil.copytree(tiny, folder, dirs_exist_ok=True)
    srsly.write_json(folder / "config.json", srsly.read_json(folder / "config.json") | settings)
    return str(folder)


@pytest.mark.parametrize(("precision", "error"), [("float32", 1e-5), ("auto", 0.02)])
def test_the_graph_answers_as_the_stock_model_does(tiny, precision, error):
    entailment, wanted = Entailment(str(tiny), precision), stock_answers(tiny)
    assert isinstance(entailment.model, Deberta)
    assert max(wanted) - min(wanted) > 2 * error
    assert entailment(QUESTIONS) == pytest.approx(wanted, abs=error)


def test_another_layout_runs_in_torch(tiny, tmp_path):
    folder = changed(tiny, tmp_path, hidden_act="relu")
    with pytest.warns(UserWarning, match="uses float32"):
        entailment = Entailment(folder, "int8")
    assert entailment(QUESTIONS) == pytest.approx(stock_answers(folder), abs=1e-5)


def test_no_question_affects_another_and_none_is_cut_short(tiny):
    entailment = Entailment(str(tiny))
    too_long, *others = entailment([("x " * 600, "y"), *QUESTIONS])
    assert math.isnan(too_long)
    assert others == [entailment([each])[0] for each in QUESTIONS]


def test_the_runtime_is_told_to_report_nothing(tiny, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    Entailment(str(tiny))
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_models_own_code_is_not_run(tiny, tmp_path):
    classes = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Model"}
    folder = changed(tiny, tmp_path, model_type="own", auto_map=classes)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(OSError, match="no usable entailment model"):
        Entailment(folder)
    assert not (tmp_path / "ran").exists()
