"""Distinct facts, filters and metadata. All names are fictional."""

import csv
import gzip
import json
from collections import Counter
from pathlib import Path

import networkx
import pytest
import spacy
from marked import NLP, marked
from typer.testing import CliRunner

from spacy_depre import Argument, Event, Relation, to_record
from spacy_depre.cli import app
from spacy_depre.export import export, to_dataframe, to_graph
from spacy_depre.inputs.results import read_documents, read_results

NEWS = Path(__file__).parents[2] / "assets" / "company_news.jsonl"
RESOLVE = spacy.blank("en").add_pipe("alias_resolver")


def stating(text, label="BUYS", score=0.9, attrs=None, **fields):
    """A Doc with a relation between its last two mentions."""
    doc = marked(text, **fields)
    doc._.relations = [Relation(label, doc.ents[-2:], score, attrs=attrs)]
    return doc


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def cells(table, *names):
    return [tuple(row[name] for name in names) for row in table]


@pytest.fixture
def facts(tmp_path):
    def table(docs, **options):
        export(docs, tmp_path / "facts.csv", distinct=True, **options)
        return rows(tmp_path / "facts.csv")

    return table


def test_a_fact_has_its_counts_and_its_best_stated_sentence(tmp_path):
    docs = [
        stating("[Norvik|ORG] bought [Tessel|ORG].", score=0.7),
        stating("[NORVIK|ORG] took [Tessel|ORG].", score=0.8, id="b", meta={"url": "b.html"}),
        stating("[Norvik|ORG] never got [Tessel|ORG].", score=1, attrs={"Negation": True}),
        stating("[Norvik|ORG] may buy [Orvane|ORG].", attrs={"Speculation": True}),
    ]
    docs[0]._.relations *= 2
    source = tmp_path / "results.ndjson"
    source.write_text("".join(json.dumps(to_record(doc)) + "\n" for doc in docs))
    command = ["export", str(source), str(tmp_path / "facts.csv"), "--distinct"]
    output = CliRunner().invoke(app, command).output
    assert "1 distinct facts from 4" in output and "1 × fact that is only denied" in output
    table = rows(tmp_path / "facts.csv")
    assert cells(table, "head", "tail", "score", "head_names", "sentence", "doc", "url") == [
        ("Norvik", "Tessel", "0.8", "Norvik | NORVIK", "NORVIK took Tessel.", "b", "b.html")
    ]
    counts = ("documents", "findings", "stated", "denied", "hedged")
    CliRunner().invoke(app, [*command, "--doubtful"])
    assert cells(rows(tmp_path / "facts.csv"), *counts) == [tuple("34310"), tuple("11001")]


def test_aliases_join_across_documents_but_surnames_and_pronouns_do_not(facts):
    texts = [
        "[HSB|ORG] fined [Tessel Ltd.|ORG]",
        "[Harbour Safety Board|ORG] ([HSB|ORG]): [HSB|ORG] fined [Tessel|ORG]",
        "[Ida Brenn|PERSON]: [Brenn|PERSON] fined [Orvane|ORG]",
        "[Brenn|PERSON] fined [Orvane|ORG]",
        "[The company|ORG] fined [Orvane|ORG]",
        "[The company|ORG] has fined [Orvane|ORG]",
    ]
    docs = [RESOLVE(stating(text)) for text in texts]
    assert cells(facts(docs), "head", "tail", "documents") == [
        ("Harbour Safety Board", "Tessel Ltd.", "2"),
        *((head, "Orvane", "1") for head in ("Ida Brenn", "Brenn", "The company", "The company")),
    ]
    assert len(to_graph(docs)) == len(to_graph(docs, distinct=True)) == 7


def test_an_alias_of_two_or_with_little_support_joins_nothing(facts):
    def heads(*texts):
        docs = [RESOLVE(stating(f"{n}: {text} fined [Tessel|ORG]")) for n, text in enumerate(texts)]
        return sorted(int(row["documents"]) for row in facts(docs))

    assert heads("[North Rail|ORG] ([NR|ORG])", "[New Radio|ORG] ([NR|ORG])", "[NR|ORG]") == [1] * 3
    mistake = "[Norvik|ORG], aka [Orvane|ORG],"
    assert heads(mistake, "[Norvik|ORG]", "[Orvane|ORG]") == [3]
    assert heads(mistake, *["[Norvik|ORG]", "[Orvane|ORG]"] * 11) == [11, 12]


def test_events_and_longer_tuples(facts):
    def approval(verb, target, reverse=False):
        doc = marked(f"[Norvik|ORG] {verb} [{target}|ORG], as [Orvane|ORG] allowed")
        arguments = [Argument("Buyer", doc.ents[0]), Argument("Target", doc.ents[1])]
        deal = Event("Deal", doc[1:2], arguments[:: -1 if reverse else 1])
        doc._.events = [Event("Approval", doc[-1:], [Argument("Theme", doc[1:2], event=deal)])]
        doc._.relations = [Relation("TRIO", doc.ents)]
        return doc

    docs = [approval("bought", "Tessel"), approval("took", "Tessel", True), approval("got", "Lumo")]
    table = facts(docs)
    assert cells(table[:3], "head", "label", "tail", "documents") == [
        ("Norvik", "TRIO", "Orvane", "2"),
        ("bought", "Deal", "Buyer: Norvik; Target: Tessel", "2"),
        ("allowed", "Approval", "Theme: bought (Buyer: Norvik; Target: Tessel)", "2"),
    ]
    assert len(table) == 6 and json.loads(table[0]["arguments"])[1]["name"] == "Tessel"
    assert json.loads(table[2]["arguments"])[0]["fact"] == table[1]["fact"]
    graph = to_graph(docs, distinct=True, labels=["Approval"])
    assert graph.has_edge(table[2]["fact"], table[1]["fact"])


def test_only_symmetric_labels_merge_both_orders(facts):
    texts = ("[Norvik|ORG] and [Tessel|ORG]", "[Tessel|ORG] and [Norvik|ORG]")
    docs = [stating(t, label, symmetric=["MEETS"]) for t in texts for label in ("MEETS", "BUYS")]
    assert Counter(row["label"] for row in facts(docs)) == {"MEETS": 1, "BUYS": 2}


def test_records_give_what_their_docs_give(tmp_path):
    export(read_results(NEWS, NLP.vocab), tmp_path / "a.csv")
    export(read_documents(NEWS, NLP.vocab), tmp_path / "b.csv")
    assert rows(tmp_path / "a.csv") == rows(tmp_path / "b.csv") != []


@pytest.mark.parametrize("format", ["csv", "graphml", "prodigy"])
def test_every_kind_of_export_filters(tmp_path, format):
    kinds = [("KEPT", 0.8), ("WEAK", 0.79), ("OTHER", 0.9)]
    docs = [stating("[A|ORG] and [B|ORG]", *kind) for kind in kinds]
    report = export(docs, tmp_path / "out", format, min_score=0.8, labels=["KEPT", "WEAK", "kept"])
    text = (tmp_path / "out").read_text(encoding="utf-8")
    assert [label for label, _ in kinds if label in text] == ["KEPT"]
    assert report.notes == ["Nothing has the label 'kept'. The labels are: KEPT, OTHER, WEAK."]
    assert all(doc._.relations for doc in docs)


@pytest.mark.parametrize("distinct", [False, True])
def test_metadata_has_a_column_for_each_key(tmp_path, distinct):
    parquet = pytest.importorskip("pyarrow.parquet")
    metas = [{"year": 2020, "source": "wire", "mixed": 1}, {"=a:'b": ["x"], "mixed": "one"}]
    docs = [stating(f"[A{i}|ORG] and [B|ORG]", meta=meta) for i, meta in enumerate(metas)]
    folder = tmp_path / "it's [odd]"
    for name, format in (("t.csv", None), ("t.parquet", None), ("g.graphml", None), ("n", "neo4j")):
        export(docs, folder / name, format, distinct=distinct)
    names = ("year", "meta_source", "mixed", "=a:'b")
    assert cells(parquet.read_table(folder / "t.parquet").to_pylist(), *names) == [
        (2020, "wire", "1", None),
        (None, None, "one", '["x"]'),
    ]
    assert cells(rows(folder / "t.csv"), "year", "'=a:'b") == [("2020", ""), ("", '["x"]')]
    assert cells(rows(folder / "n/relationships.csv"), "year:long", "_a_'b")[0] == ("2020", "")
    (_, _, edge), _ = networkx.read_graphml(folder / "g.graphml").edges(data=True)
    assert (edge["year"], edge["meta_source"], edge["source"]) == (2020, "wire", "")
    assert list(to_dataframe(docs, distinct=distinct).columns[-4:]) == list(names)


def test_a_graph_becomes_an_edge_list():
    pytest.importorskip("pandas")
    doc = stating("[A|ORG] and [B|ORG]", meta={"target": "x", "head": "y"})
    assert len(networkx.to_pandas_edgelist(to_graph(doc, source_attr="component"))) == 1
    assert len(networkx.to_pandas_edgelist(to_graph(doc), source="head", target="tail")) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--distinct", "-f", "brat"], "the format brat is for documents"),
        (["--doubtful"], "Add --distinct"),
        (["--min-score", "90"], "from 0 to 1"),
        (["--distinct"], "is damaged"),
    ],
)
def test_bad_options_and_a_corrupt_file_leave_the_earlier_table(tmp_path, options, message):
    data = gzip.compress(NEWS.read_bytes())
    source, output = tmp_path / "in.jsonl.gz", tmp_path / "facts.csv"
    source.write_bytes(data[:10] + b"\xff" * 20 + data[30:])
    output.write_text("earlier")
    result = CliRunner().invoke(app, ["export", str(source), str(output), *options])
    assert result.exit_code == 1 and message in result.output
    assert output.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2
