import re
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc

from spacy_depre import from_record, to_record

TEXT = "😀 Norvik's unit bought ExZelda."
BUYER, BOUGHT = {"start": 2, "end": 8}, {"start": 25, "end": 30}
PAST = {"start": 0, "end": 99}


@pytest.fixture(scope="module")
def vocab():
    return spacy.blank("en").vocab


def test_a_short_record_gets_every_default(vocab):
    relation = {"label": "buys", "args": [BUYER, BOUGHT]}
    buyer = BUYER | {"label": "ORG", "kb_id": "Q1"}
    doc = from_record(vocab, {"text": TEXT, "spans": [buyer], "relations": [relation]})
    assert [token.text for token in doc[1:7]] == ["Norvik", "'s", "unit", "bought", "Ex", "Zelda"]
    assert to_record(doc) == {
        "version": 3,
        "id": None,
        "text": TEXT,
        "meta": {},
        "spans": [buyer],
        "relations": [
            {
                "label": "buys",
                "args": [buyer, BOUGHT | {"label": "", "kb_id": ""}],
                "score": 1.0,
                "roles": [],
                "mentions": [],
                "evidence": [],
                "attrs": {},
                "source": None,
            }
        ],
        "events": [],
    }


def test_text_alone_leaves_entities_and_sentences_to_the_pipeline(vocab):
    doc = from_record(vocab, {"text": TEXT})
    assert not doc.has_annotation("ENT_IOB") and not doc.has_annotation("SENT_START")


def test_without_spans_the_arguments_are_the_mentions(vocab):
    args = [BUYER | {"label": "ORG"}, BOUGHT | {"label": "ORG"}]
    doc = from_record(vocab, {"text": TEXT, "relations": [{"label": "buys", "args": args}]})
    assert [ent.text for ent in doc.ents] == ["Norvik", "Zelda"]


def test_the_documented_example_runs_with_no_attribute_registered():
    page = Path(__file__).parents[2].joinpath("docs/jsonl.md").read_text(encoding="utf-8")
    Doc.remove_extension("relations")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})
    assert names["doc"]._.relations[0].label == "buys"


def test_sentences_are_kept(vocab):
    sentences = [[0, 15], [16, 31]]
    record = to_record(from_record(vocab, {"text": TEXT, "sentences": sentences}))
    assert record["sentences"] == sentences


@pytest.mark.parametrize(("key", "version"), [("clusters", 1), ("anaphors", 1), ("anaphors", 2)])
def test_a_key_that_is_newer_than_the_record_is_metadata(vocab, key, version):
    doc = from_record(vocab, {"version": version, "text": TEXT, key: "theirs"})
    assert to_record(doc)["meta"] == {key: "theirs"}


def nesting(position):
    argument = {"role": "Theme", "span": BUYER, "event": position}
    return {"events": [{"label": "e", "trigger": BUYER, "arguments": [argument]}]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "version is 4: this release reads up to 3"),
        ({"text": None}, "text is None"),
        ({"spans": [{"start": 0}]}, "spans[0].end is missing"),
        ({"spans": [BUYER | {"lable": "X"}]}, "spans[0].lable is 'X': there is no such key"),
        ({"spans": [{"start": 0, "end": 99}]}, "spans[0]: 0 to 99 is no span"),
        ({"spans": [BUYER | {"text": "Zelda"}]}, "is 'Norvik', not 'Zelda'"),
        (
            {"relations": [{"label": "r", "args": [BUYER] * 2, "score": 7}]},
            "relations[0].score is 7",
        ),
        ({"tokens": [[0, 5], [3, 8]]}, "tokens[1] is [3, 8]"),
        (
            {"relations": [{"label": "r", "args": [BUYER] * 2, "details": {"price": PAST}}]},
            "relations[0].details.price: 0 to 99 is no span",
        ),
        ({"judged": [{"args": [BUYER] * 2, "labels": []}]}, "judged[0].labels is []"),
        ({"judged_passages": [PAST]}, "judged_passages[0]: 0 to 99 is no span"),
        (nesting(0), "events[0] is part of a cycle"),
        (nesting(4), "events[0] has the argument event 4"),
    ],
)
def test_errors_name_the_field_and_the_value(vocab, change, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        from_record(vocab, {"text": TEXT} | change)
