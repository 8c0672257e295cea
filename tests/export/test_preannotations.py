import json
import re
import tempfile
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_depre import Argument, Event, Relation, set_events, set_relations
from spacy_depre.annotations import DocInfo, set_info, set_mentions, to_record
from spacy_depre.export import export
from spacy_depre.formats.corpus import read_corpus
from spacy_depre.formats.options import Options
from spacy_depre.formats.report import ConversionReport
from spacy_depre.inputs.results import read_documents

NEWS = Path(__file__).parents[2] / "assets" / "company_news.jsonl"
CASES = Path(__file__).parents[1] / "formats" / "cases" / "out"
TOOLS = ("label-studio", "prodigy", "doccano", "brat")
AWKWARD = ["=SUM(A1)", "<script>", '"a",b', "x\x00\x1by", "🚀", "北京", "a\nb", "'", "é"]


def pair(head, tail, score=0.9, kb_ids=("", "")):
    doc = Doc(Vocab(), [head, "bought", tail])
    spans = [doc[:1], doc[2:]]
    for span, kb_id in zip(spans, kb_ids, strict=True):
        span.label_, span.kb_id_ = "ORG", kb_id
    set_mentions(doc, spans)
    set_relations(doc, [Relation("BUYS", spans, score)])
    return doc


def essence(record, events):
    def at(span):
        return span["start"], span["end"]

    def event(e):
        arguments = [
            (a["role"], at(a["span"]), a["event"] is not None and event(found[a["event"]]))
            for a in e["arguments"]
        ]
        return e["label"], at(e["trigger"]), arguments, e["attrs"]

    found = record["events"]
    return (
        record["text"],
        {(*at(s), s["label"]) for s in record["spans"]},
        {(r["label"], *map(at, r["args"])) for r in record["relations"]},
        sorted(map(event, found)) if events else None,
    )


def read_back(docs, folder, format):
    path = folder / ("brat" if format == "brat" else "out.json")
    report = export(docs, path, format)
    if format == "label-studio":  # As when someone submits each task unchanged.
        tasks = json.loads(path.read_text())
        path.write_text(json.dumps([{**t, "annotations": t["predictions"]} for t in tasks]))
    back = [
        record.model_dump() for _, record in read_corpus(path, Options(format), ConversionReport())
    ]
    return report, back


def assert_round_trip(docs, folder, format):
    report, back = read_back(docs, folder, format)
    events = format == "brat"
    records = [to_record(doc) for doc in docs]
    if format == "brat":
        records = json.loads(json.dumps(records).replace("\\u0000", "\\ufffd"))
    assert [essence(r, events) for r in back] == [essence(r, events) for r in records]
    return report


@pytest.fixture(scope="module")
def news():
    return list(islice(read_documents(NEWS, Vocab()), 120))


@pytest.mark.parametrize("format", TOOLS)
def test_news_reads_back_and_lost_events_are_counted(news, tmp_path, format):
    report = assert_round_trip(news, tmp_path, format)
    lost = sum(count for kind, count in report.lost.items() if kind.startswith("event, left out"))
    assert lost == (0 if format == "brat" else sum(len(doc._.events) for doc in news))


@pytest.mark.parametrize("format", TOOLS)
@settings(max_examples=15)
@given(st.lists(st.tuples(*[st.sampled_from(AWKWARD)] * 2), min_size=1, max_size=3))
def test_awkward_text_reads_back(format, names):
    with tempfile.TemporaryDirectory() as folder:
        assert_round_trip([pair(*each) for each in names], Path(folder), format)


def case(name):
    return list(read_documents(CASES / name, Vocab()))


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("format", TOOLS)
def test_a_document_keeps_its_id_and_metadata(tmp_path, format):
    infos = [DocInfo("news/a b.txt:12", {"year": 2020, "id": 4}), DocInfo(7), DocInfo("plain")]
    docs = [pair("A", name) for name in "BCD"]
    for doc, info in zip(docs, infos, strict=True):
        set_info(doc, info)
    back = {r["text"]: (r["id"], r["meta"]) for r in read_back(docs, tmp_path, format)[1]}
    assert [back[doc.text] for doc in docs] == [(info.id, info.meta) for info in infos]


def test_label_studios_config_lists_every_label(tmp_path):
    doc = pair("A", "B")
    set_relations(doc, [Relation(name, doc.ents) for name in ('"a" <&> b', "BUYS")])
    export(doc, tmp_path / "tasks.json", "label-studio")
    view = ElementTree.parse(tmp_path / "tasks.config.xml")
    assert [each.get("value") for each in view.iterfind("Relations/Relation")] == [
        '"a" <&> b',
        "BUYS",
    ]
    assert [each.get("value") for each in view.iterfind("Labels[@name='label']/Label")] == ["ORG"]


def brat_terms(folder):
    """The types and roles of a config, after the checks of brat's `projectconfig.py`."""
    terms = []
    for line in (folder / "annotation.conf").read_text().splitlines():
        if line and line[0] not in "[<":
            term, _, arguments = line.partition("\t")
            assert re.fullmatch("[a-zA-Z0-9_-]+", term) and not re.search(r"\d[*+]:", arguments)
            terms += [term, *re.findall(r"([\w-]+)[?*]:", arguments)]
    return terms


def test_brat_gets_names_that_it_accepts_and_we_restore(tmp_path):
    doc = pair("A", "B")
    set_relations(doc, [Relation(name, doc.ents) for name in ("买", "卖", "Kaufer", "Equiv")])
    roles = ["ARG0", "ARG0", "ARG0", "Theme", "Theme", "Theme2"]
    set_events(doc, [Event("ORG", doc[1:2], [Argument(role, doc.ents[0]) for role in roles])])
    docs = [*case("brat_labels.jsonl"), doc]
    set_info(doc, DocInfo("d2"))
    report = assert_round_trip(docs, tmp_path, "brat")
    terms = brat_terms(tmp_path / "brat")
    assert len(set(terms)) == len(terms) == 13
    assert "Kaufer | Käufer" in (tmp_path / "brat/visual.conf").read_text(encoding="utf-8")
    assert any("brat forbids" in kind for kind in report.lost)


def test_brat_roles_that_end_in_a_digit_do_not_repeat(tmp_path):
    assert not assert_round_trip(case("brat_roles.jsonl"), tmp_path, "brat").lost
    assert brat_terms(tmp_path / "brat") == ["ORG", "Buy", "ARG0", "ARG1"]


def test_doccano_gets_no_overlap_unless_the_project_allows_it(tmp_path):
    report = export(case("overlap.jsonl"), tmp_path / "out.jsonl", "doccano")
    (flat,), (full,) = records(tmp_path / "out.jsonl"), records(tmp_path / "out.overlapping.jsonl")
    assert ([e["label"] for e in flat["entities"]], flat["relations"]) == (["ORG", "PER"], [])
    assert (len(full["entities"]), len(full["relations"]), report.lost.total()) == (3, 1, 2)


def test_doccanos_table_of_records_has_no_gaps(tmp_path):
    export([*case("mixed_meta.jsonl"), Doc(Vocab())], tmp_path / "out.jsonl", "doccano")
    first, second = records(tmp_path / "out.jsonl")
    assert first.keys() == second.keys() and None not in [*first.values(), *second.values()]
    assert (first["doc_id"], first["meta"], second["meta"]) == ("a", {"year": 2020}, {})
