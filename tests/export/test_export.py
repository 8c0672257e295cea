import csv
import json
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import networkx
import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab
from typer.testing import CliRunner

from spacy_depre import Relation, get_relations, set_relations
from spacy_depre.annotations import DocInfo, set_info, set_mentions
from spacy_depre.cli import app
from spacy_depre.export import FORMATS, export, to_dataframe, to_graph
from spacy_depre.inputs.results import read_documents

NEWS = Path(__file__).parents[2] / "assets" / "company_news.jsonl"


def pair(head, tail, score=0.9, kb_ids=("", "")):
    doc = Doc(Vocab(), [head, "bought", tail])
    spans = [doc[:1], doc[2:]]
    for span, kb_id in zip(spans, kb_ids, strict=True):
        span.label_, span.kb_id_ = "ORG", kb_id
    set_mentions(doc, spans)
    set_relations(doc, [Relation("BUYS", spans, score)])
    return doc


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def news():
    return list(islice(read_documents(NEWS, Vocab()), 120))


def test_csv_has_provenance_and_no_formula(tmp_path):
    report = export(pair("=SUM(A1)", '"a",\nb'), tmp_path / "facts.csv")
    (row,) = rows(tmp_path / "facts.csv")
    assert (row["head"], row["tail"], row["score"]) == ("'=SUM(A1)", '"a",\nb', "0.9")
    assert (row["doc"], row["tail_start"], row["tail_end"]) == ("1", "16", "22")
    assert row["sentence"].startswith("'=SUM(A1) bought")
    assert report.lost.total() == 3


def test_dataframe_links_nested_events(news):
    pytest.importorskip("pandas")
    frame = to_dataframe(news)
    themes = frame[frame.tail_role == "Theme"]
    triggers = dict(zip(frame.fact, frame["head"], strict=True))
    assert len(themes) and [triggers[n] for n in themes.tail_fact] == list(themes["tail"])
    assert list(to_dataframe([]).columns) == list(frame.columns)


def test_entities_merge_by_id_or_name():
    docs = [pair("Acme", "Bolt", kb_ids=("", "Q1")), pair("ACME", "Bolt Inc", kb_ids=("", "Q1"))]
    assert (len(to_graph(docs)), to_graph(docs).number_of_edges()) == (2, 2)
    assert len(to_graph(docs, merge="name")) == 3


def test_graph_files_keep_awkward_text(news, tmp_path):
    docs = [pair("<script>", "x\x00y"), *news]
    export(docs, tmp_path / "g.graphml")
    export(docs, tmp_path / "neo", "neo4j")
    graph, nodes = networkx.read_graphml(tmp_path / "g.graphml"), rows(tmp_path / "neo/nodes.csv")
    edges = rows(tmp_path / "neo/relationships.csv")
    assert [graph.nodes[n]["name"] for n in ("n1", "n2")] == ["<script>", "x␀y"]
    assert [node["name"] for node in nodes[:2]] == ["<script>", "x\x00y"]
    assert {node["id:ID"] for node in nodes} == set(graph)
    assert sorted((e[":START_ID"], e[":END_ID"]) for e in edges) == sorted(graph.edges())


def test_least_certain_come_first(tmp_path):
    docs = [pair("A", "B", 0.99), Doc(Vocab(), ["E"]), pair("C", "D", 0.55)]
    export(docs, tmp_path / "out", "prodigy", uncertain_first=True)
    lines = (tmp_path / "out").read_text().splitlines()
    assert [json.loads(line)["text"][0] for line in lines] == ["C", "A", "E"]


def test_nary_relation_is_reported(tmp_path):
    doc = pair("A", "B")
    set_relations(doc, [Relation("DEAL", [*get_relations(doc)[0].args, doc[1:2]])])
    lost = export(doc, tmp_path / "out", "doccano").lost
    assert lost == {"relation of more than two arguments, left out": 1}


@pytest.mark.parametrize("format", FORMATS)
def test_bad_line_is_named_and_nothing_is_written(tmp_path, format):
    source = tmp_path / "in.jsonl"
    source.write_text('\ufeff{"text": "Fine."}\r\n\r\n{"text": \n', encoding="utf-8")
    result = CliRunner().invoke(app, ["export", str(source), str(tmp_path / "out"), "-f", format])
    assert result.exit_code == 1 and "line 3" in result.output
    assert list(tmp_path.iterdir()) == [source]


def test_corrections_are_not_overwritten(tmp_path):
    (tmp_path / "a.ann").write_text("corrected")
    with pytest.raises(FileExistsError, match="new or empty folder"):
        export(pair("A", "B"), tmp_path, "brat")


def test_a_folder_that_is_empty_takes_the_export(tmp_path):
    export(pair("A", "B"), tmp_path, "neo4j")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["nodes.csv", "relationships.csv"]


@pytest.mark.parametrize("distinct", [False, True])
def test_graphml_is_as_gephi_reads_it(tmp_path, distinct):
    doc = pair("A", "B")
    set_relations(doc, [Relation(label, doc.spans["sc"]) for label in ("BUYS", "SUES")])
    set_info(doc, DocInfo(meta={"Weight": 80, "color": "red", "meta_color": "x", "paid": True}))
    export(doc, tmp_path / "g.graphml", distinct=distinct)
    root = ElementTree.parse(tmp_path / "g.graphml").getroot()
    assert [edge.get("label") for edge in root.iterfind(".//{*}edge")] == ["BUYS", "SUES"]
    values = {data.text for data in root.iterfind(".//{*}data")}
    assert {"true", "false"} <= values and not {"True", "False"} & values
    graph = networkx.read_graphml(tmp_path / "g.graphml")
    assert [label for _, label in graph.nodes(data="label")] == ["A", "B"]
    (*_, edge), _ = graph.edges(data=True)
    assert not {"Weight", "color"} & edge.keys()
    assert (edge["meta_Weight"], edge["meta_meta_color"], edge["meta_color"]) == (80, "red", "x")
