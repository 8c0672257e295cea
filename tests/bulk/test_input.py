import gzip

import pytest
import spacy

from spacy_depre import Event, Relation, set_events, set_judged, set_relations
from spacy_depre.annotations import DocInfo, set_info, set_mentions
from spacy_depre.annotations.docbin import write_docs
from spacy_depre.bulk.items import batches
from spacy_depre.inputs.raw import RawDocument

ANN, BO = {"start": 0, "end": 3, "label": "PER"}, {"start": 8, "end": 10, "label": "PER"}


def links(record):
    return [
        (r["label"], *(record["text"][arg["start"] : arg["end"]] for arg in r["args"]))
        for r in record["relations"]
    ]


def test_id_and_metadata_are_kept(run):
    run.give(
        {"id": 0, "text": "Acme\u2028bought Globex.", "meta": {"tags": ["a"]}, "year": 2014},
        {"text": "", "price": float("nan")},
    )
    run()
    first, second = run.records()
    assert (first["id"], first["meta"]) == (0, {"tags": ["a"], "year": 2014})
    assert links(first) == [("NEXT", "Acme", "Globex")]
    assert (second["id"], second["meta"]) == ("in.jsonl:2", {"price": None})
    assert not run.errors.exists()


def test_given_spans_are_mentions_and_given_answers_are_dropped(run):
    answers = {
        "relations": [{"label": "GOLD", "args": [BO, ANN]}],
        "events": [{"label": "GOLD", "trigger": {"start": 4, "end": 7}}],
        "judged": [{"args": [ANN, BO]}],
    }
    run.give({"text": "Ann met Bo", "spans": [ANN, BO]} | answers, {"text": "Ann met Bo"} | answers)
    run()
    marked, unmarked = run.records()
    assert (links(marked), marked["events"]) == ([("NEXT", "Ann", "Bo")], [])
    assert "judged" not in marked
    assert (unmarked["spans"], unmarked["relations"]) == ([], [])


def test_docbin_keeps_mentions_and_id_but_not_answers(run, tmp_path):
    nlp = spacy.blank("en")
    doc = nlp("Ann met Bo")
    ann, bo = doc.char_span(0, 3, "PER", "Q1"), doc.char_span(8, 10, "PER")
    set_mentions(doc, [ann, bo])
    set_relations(doc, [Relation("GOLD", (bo, ann))])
    set_events(doc, [Event("GOLD", doc[1:2])])
    set_judged(doc, [(ann, bo)])
    set_info(doc, DocInfo("d1", {"year": 1}))
    run.input = tmp_path / "in.spacy"
    write_docs(run.input, [doc, nlp("Acme and Globex"), nlp("")])
    run()
    first, second, third = run.records()
    assert (first["id"], first["meta"], first["events"]) == ("d1", {"year": 1}, [])
    assert (links(first), first["spans"][0]["kb_id"]) == ([("NEXT", "Ann", "Bo")], "Q1")
    assert "judged" not in first
    assert (second["id"], links(second)) == ("in.spacy:2", [("NEXT", "Acme", "Globex")])
    assert third["text"] == ""


def test_folder_is_read_by_name_and_other_files_are_reported(run, tmp_path):
    run.input = tmp_path / "texts"
    (run.input / "sub").mkdir(parents=True)
    (run.input / "b.TXT").write_bytes(b"\xef\xbb\xbfone\r\n\r\ntwo\r\n")
    (run.input / "a.jsonl.gz").write_bytes(gzip.compress(b'\n{"text": "zipped"}\r\n'))
    (run.input / "sub" / "c.txt").write_text("three")
    (run.input / "scan.png").write_text("x")
    (run.input / ".DS_Store").write_text("x")
    assert "Not read: 1 × file of another kind, such as" in run()
    assert [(r["id"], r["text"]) for r in run.records()] == [
        ("a.jsonl.gz:2", "zipped"),
        ("b.TXT", "one\n\ntwo\n"),
        ("sub/c.txt", "three"),
    ]
    run("--lines", "--overwrite")
    assert [(r["id"], r["text"]) for r in run.records()][1:3] == [
        ("b.TXT:1", "one"),
        ("b.TXT:3", "two"),
    ]


def test_each_bad_record_costs_only_itself(run):
    bad = [
        ('{"text": ', "Not JSON"),
        ("[1]", "not a JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ({"id": "x"}, "text is missing"),
        ({"text": 5}, "text is 5"),
        ({"text": "Ann", "spans": [BO]}, "spans[0]"),
        ({"text": "a" * 1_000_001}, "limit is 1,000,000"),
        ({"text": "\ud800"}, "surrogate"),
        ({"text": "RAISE"}, "KeyError: 'told to'"),
    ]
    run.give(*(line for record, _ in bad for line in ({"text": "Acme, Globex"}, record)))
    assert "out.errors.jsonl" in run(status=3)
    assert [links(r) for r in run.records()] == [[("NEXT", "Acme", "Globex")]] * len(bad)
    for i, (failure, (_, reason)) in enumerate(zip(run.failures(), bad, strict=True), 1):
        assert failure["place"] == f"in.jsonl:{2 * i}"
        assert reason in failure["reason"]
    assert run.failures()[3]["id"] == "x"


def test_damaged_files_are_reported_and_the_run_goes_on(run, tmp_path):
    run.input = tmp_path / "texts"
    run.input.mkdir()
    (run.input / "a.jsonl.gz").write_bytes(gzip.compress(b'{"text": "x"}')[:-12])
    (run.input / "b.spacy").write_text("junk")
    (run.input / "c.txt").write_bytes("Zoë\n".encode() + b"caf\xe9")
    (run.input / "d.txt").write_bytes(bytes(range(256)))
    (run.input / "e.txt").write_text("fine")
    run(status=3)
    assert [r["id"] for r in run.records()] == ["e.txt"]
    assert [f["place"] for f in run.failures()] == ["a.jsonl.gz", "b.spacy", "c.txt", "d.txt"]
    assert "Character 8 is the byte 0xe9" in run.failures()[2]["reason"]


@pytest.mark.parametrize("name", ["table.csv", "array.json"])
def test_other_formats_are_not_taken_for_plain_text(run, tmp_path, name):
    run.input = tmp_path / name
    run.input.write_text('[{"name": "x"}]')
    assert "nothing to read" in run(status=1)


def test_several_inputs_and_a_forgotten_output(run, tmp_path, depre):
    files = [tmp_path / name for name in ("a.txt", "b.txt", "c.txt")]
    for file in files:
        file.write_text(f"Acme in {file.name}")
    assert "last of your inputs" in depre("apply", run.model, *files, "--overwrite", status=1)
    depre("apply", run.model, *files, run.output)
    assert [record["text"] for record in run.records()] == [f"Acme in {f.name}" for f in files]


def test_long_documents_make_smaller_batches():
    items = [RawDocument("", "text", "a" * size) for size in (1, 1, 1, 300_000, 300_000, 1)]
    assert [len(batch) for batch in batches(items, lambda _: 3)] == [3, 2, 1]
