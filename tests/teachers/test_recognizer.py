"""A transformer's names overrule the stock NER's. The texts are fictional."""

import pytest
import torch
from spacy.tokens import Span

from spacy_depre.teachers.answers import AnswerStore
from spacy_depre.teachers.recognizer import TransformerRecognizer, overrule

TAGS = ["O", "B-PER", "I-PER"]


@pytest.fixture(scope="module")
def tagger(tiny, tmp_path_factory):
    """The folder of a model that takes every word for the start of a person's name."""
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("tagger")
    transformers.AutoTokenizer.from_pretrained(tiny).save_pretrained(folder)
    config = transformers.AutoConfig.from_pretrained(tiny, id2label=dict(enumerate(TAGS)))
    model = transformers.AutoModelForTokenClassification.from_config(config)
    model.classifier.bias.data = torch.tensor([0.0, 99.0, 0.0])
    model.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("Orvane/PERSON sank", (0, 1, "ORG"), ["Orvane ORG"]),
        ("the Rhine/LOC", (1, 2, "LOC"), ["Rhine LOC"]),
        ("the Rhine", (1, 2, "LOC"), ["Rhine GPE"]),
        ("Irish/NORP Rain/PERSON", (0, 1, "MISC"), ["Irish NORP"]),
        ("Monday/DATE Ida Brenn/ORG", (1, 3, "PER"), ["Monday DATE", "Ida Brenn PERSON"]),
    ],
)
def test_names_are_overruled_and_dates_and_finer_types_stay(make, text, name, expected):
    doc = make(text)
    doc.set_ents(overrule(doc.ents, [Span(doc, *name)]))
    assert [f"{each.text} {each.label_}" for each in doc.ents] == expected


def test_every_word_of_a_long_sentence_is_read(blank, tagger):
    blank.add_pipe("transformer_ner", config={"model": tagger})
    docs = list(blank.pipe(["", "Halvorsen " * 300, "Ida-Lena Brenn"]))
    assert [len(doc.ents) for doc in docs] == [0, 300, 2]


def test_its_answers_are_kept(blank, tagger, tmp_path, monkeypatch):
    pipe = blank.add_pipe("transformer_ner", config={"model": tagger})
    with AnswerStore(tmp_path / "answers.sqlite") as store:
        pipe.keep_answers(store)
        blank("Ida")
        monkeypatch.setattr(TransformerRecognizer, "_tag", lambda _, new: [["O"] for _ in new])
        assert [len(blank(text).ents) for text in ("Ida", "Tom")] == [1, 0]


def test_another_kind_of_model_is_refused(blank, tiny):
    blank.add_pipe("transformer_ner", config={"model": str(tiny)})
    with pytest.raises(ValueError, match="Name an NER model"):
        blank("Ida")
