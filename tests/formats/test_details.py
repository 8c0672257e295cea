"""Details on their way to the annotation tools, and back."""

import json

import pytest
import spacy
from formats.samples import ANN, TEXT, lines, mentions

from spacy_depre import Relation, set_relations, to_record
from spacy_depre.annotations.anaphors import Anaphor, set_anaphors
from spacy_depre.annotations.mentions import set_mentions
from spacy_depre.export import export

WORDS = "Norvik Orlund bought Tessel Pavik for ten twenty as chief buyer"


def deals(*listed):
    doc = spacy.blank("en")(WORDS)
    spans = {token.text: doc[token.i : token.i + 1] for token in doc}
    for name in ("Norvik", "Orlund", "Tessel", "Pavik", "ten", "twenty"):
        spans[name].label_ = "ORG" if name.istitle() else "MONEY"
    set_mentions(doc, [span for span in spans.values() if span.label_])
    relations = [
        Relation("BUYS", [spans[head], spans[tail]], details={k: spans[v] for k, v in more.items()})
        for head, tail, more in listed
    ]
    set_relations(doc, relations)
    return doc


def details(doc):
    return [
        (r.head.text, r.tail.text, {name: span.text for name, span in r.details.items()})
        for r in doc._.relations
    ]


@pytest.mark.parametrize("tool", ["brat", "prodigy", "doccano", "label-studio"])
def test_details_come_back_from_each_tool(convert, tmp_path, tool):
    listed = [
        ("Norvik", "Tessel", {"price": "ten", "job title": "chief"}),
        ("Orlund", "Tessel", {"price": "twenty"}),
        ("Tessel", "Pavik", {"price": "ten"}),
    ]
    doc, path = deals(*listed), tmp_path / "tasks.json"
    report = export(doc, path, tool)
    assert not any("detail" in kind for kind in report.lost)
    if tool == "label-studio":
        (task,) = json.loads(path.read_text())
        path.write_text(json.dumps([task | {"annotations": task["predictions"]}]))
    back = convert({}, "--strict", path=str(path)).doc
    assert (details(back), mentions(back)) == (listed, mentions(doc))


def test_a_detail_that_no_link_can_place_is_counted(convert, tmp_path):
    pairs = [(head, tail) for head in ("Norvik", "Orlund") for tail in ("Tessel", "Pavik")]
    doc = deals((*pairs[0], {"price": "ten"}), *((*pair, {}) for pair in pairs[1:]))
    report = export(doc, tmp_path / "a.jsonl", "prodigy")
    assert [count for kind, count in report.lost.items() if "detail" in kind] == [1]
    assert not any(more for *_, more in details(convert({}, path=str(tmp_path)).doc))


def test_faulty_detail_links_are_reported(convert):
    more = "T3\tGPE 27 31\tOslo\nR2\tbuys__in Arg1:T2 Arg2:T3\nR3\tbuys__in Arg1:T2 Arg2:T1\n"
    outcome = convert({"a.txt": TEXT, "a.ann": f"{ANN}{more}R4\tbuys__in Arg1:T3 Arg2:T1\n"})
    assert details(outcome.doc) == [("Norvik", "Zelda Labs", {"in": "Oslo"})]
    assert "second value of a detail" in outcome.output
    assert "detail without its relation" in outcome.output


def test_our_own_format_keeps_details_and_anaphors_and_renames_them(convert):
    doc = deals(("Norvik", "Tessel", {"price": "ten", "title": "chief"}))
    set_anaphors(doc, [Anaphor(doc[10:], "description", doc[:1], 0.5)])
    record = to_record(doc)
    back = to_record(convert({"a.jsonl": lines(record)}, "--strict").doc)
    assert all(back[key] == record[key] for key in ("relations", "anaphors"))
    shaped = convert({"a.jsonl": lines(record)}, "--rename", "price=sum", "--drop", "title").doc
    assert details(shaped) == [("Norvik", "Tessel", {"sum": "ten"})]
