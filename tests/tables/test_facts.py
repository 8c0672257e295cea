"""What a fact gathers from its findings. All names are fictional."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest
from marked import marked

from spacy_depre import Argument, Event, Relation, to_record
from spacy_depre.annotations.anaphors import Anaphor, set_anaphors
from spacy_depre.export import export
from spacy_depre.render import fact_files
from spacy_depre.render.fact_files import write_fact_files
from spacy_depre.tables import open_tables
from spacy_depre.tables.database import NewTable, scratch_database
from spacy_depre.tables.sentences import MAX_FACT_SENTENCE

PLANNED = {"Speculation": True, "Status": "planned"}
DETAILS = {"MONEY": "price", "DATE": "date"}


def deal(text, score=0.9, attrs=None, label="BUYS", **fields):
    """A relation between the first and the last company, with any sum and date as details."""
    doc = marked(text, **fields)
    companies = [each for each in doc.ents if each.label_ == "ORG"]
    details = {DETAILS[each.label_]: each for each in doc.ents if each.label_ in DETAILS}
    ends = companies[0], companies[-1]
    doc._.relations = [Relation(label, ends, score, attrs=attrs, details=details)]
    return doc


def rows(path, *names):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [tuple(row[name] for name in names) for row in csv.DictReader(file)]


def stored(path, docs):
    path.write_text("".join(json.dumps(to_record(doc)) + "\n" for doc in docs))
    return path


@pytest.fixture
def facts(tmp_path):
    def table(docs, *names):
        export(docs, tmp_path / "facts.csv", distinct=True, doubtful=True)
        return rows(tmp_path / "facts.csv", *names)

    return table


def test_a_fact_gathers_details_and_shows_where_they_disagree(facts):
    docs = [
        deal("[Norvik|ORG] bought [Tessel|ORG] for $[40|MONEY]m."),
        deal("[Norvik|ORG] paid [40 mln dlrs|MONEY] for [Tessel|ORG].", 0.8),
        deal("[Norvik|ORG] took [Tessel|ORG] [last May|DATE].", meta={"date": "2024-09-18"}),
        deal("[Orvane|ORG] will buy [Lumo|ORG] for [€7m|MONEY].", 0.99, PLANNED),
        deal("[Orvane|ORG] bought [Lumo|ORG] for [€9m|MONEY].", 0.6),
    ]
    names = ("price", "price_amount", "price_currency", "date", "date_iso", "disagreement")
    assert facts(docs, *names, "status", "score") == [
        ("$40m", "40000000.0", "USD", "last May", "2024-05", "", "stated", "0.9"),
        ("€9m | €7m", "", "", "", "", "1 stated, 1 planned; 2 values of price", "stated", "0.6"),
    ]


def test_a_denied_detail_does_not_pass_for_the_facts_own(facts):
    docs = [
        deal("[Norvik|ORG] bought [Tessel|ORG]."),
        deal("[Norvik|ORG] did not pay [$9m|MONEY] for [Tessel|ORG].", attrs={"Negation": True}),
        deal("[Orvane|ORG] did not pay [$2m|MONEY] for [Lumo|ORG].", attrs={"Negation": True}),
    ]
    assert facts(docs, "status", "price", "price_amount") == [
        ("stated", "$9m (denied)", ""),
        ("denied", "$2m", "2000000.0"),
    ]


def test_each_role_of_an_event_is_a_column(facts):
    doc = marked("[Norvik|ORG] bought [Tessel|ORG] and [Lumo|ORG] for [£2m|MONEY]")
    roles = ("Buyer", "Target", "Target", "Price")
    doc._.events = [Event("Deal", doc[1:2], list(map(Argument, roles, doc.ents)))]
    assert facts(doc, "Buyer", "Target", "Price", "Price_amount") == [
        ("Norvik", "Tessel; Lumo", "£2m", "2000000.0")
    ]


def test_a_pronoun_counts_for_its_entity_as_far_as_its_link_is_sure(tmp_path):
    doc = marked(
        "[Norvik|ORG] grew. [It|ORG] bought [Tessel|ORG]. [They|ORG] bought [Lumo|ORG].",
        sentences=[[0, 12], [13, 30], [31, 48]],
    )
    norvik, it, tessel, they, lumo = doc.ents
    set_anaphors(doc, [Anaphor(it, "pronoun", norvik, 0.5), Anaphor(they, "pronoun")])
    doc._.relations = [Relation("BUYS", (it, tessel), 0.8), Relation("BUYS", (they, lumo), 0.9)]
    report = export(doc, tmp_path / "facts.csv", distinct=True)
    assert rows(tmp_path / "facts.csv", "head", "tail", "score", "sentence") == [
        ("Norvik", "Tessel", "0.4", "It [Norvik] bought Tessel.")
    ]
    assert ["pronoun" in kind for kind in report.lost.elements()] == [True]
    export(doc, tmp_path / "findings.csv")
    (own, other) = rows(tmp_path / "findings.csv", "head", "head_entity", "fact_id")
    assert own[:2] == ("It", "Norvik") and (other[0], other[2]) == ("They", "")


def test_an_exact_copy_adds_no_support(facts):
    texts = ["[Norvik|ORG] bought [Tessel|ORG]."] * 3 + ["[Norvik|ORG] took [Tessel|ORG]."]
    docs = [deal(text, id=number) for number, text in enumerate(texts)]
    assert facts(docs, "documents", "findings", "stated", "doc") == [("2", "2", "2", "0")]


def test_a_findings_id_depends_only_on_its_text_label_and_places():
    text = "[Norvik|ORG] bought [Tessel|ORG]."
    retyped = marked(text.replace("ORG", "FIRM"), id="moved")
    retyped._.relations = [Relation("BUYS", retyped.ents, 0.6, attrs=PLANNED, source="new")]
    others = [deal(text, label="SUES"), deal(text.replace("bought", "bougth"))]
    with open_tables([deal(text), retyped, *others]) as tables:
        ids = [finding.cells["finding_id"] for finding in tables.findings()]
    assert ids[0] == ids[1] and len(set(ids)) == 3
    assert ids[0] == "f7986997113ebad4a6da38ef", "Verdicts are kept under this id"


def test_export_takes_several_inputs_and_a_table_of_aliases(depre, tmp_path):
    one = stored(tmp_path / "one.jsonl", [deal("[Norvik|ORG] bought [Tessel|ORG].")])
    (tmp_path / "labels").mkdir()
    taught = to_record(deal("[Big N|ORG] took [Tessel|ORG].")) | {"key": "k", "targets": {}}
    (tmp_path / "labels/0001.jsonl").write_text(json.dumps(taught | {"speed": 1}) + "\n")
    (aliases := tmp_path / "aliases.csv").write_text(
        "name,alias\nNorvik Bank,Norvik\nNorvik Bank,Big N"
    )
    table = tmp_path / "facts.csv"
    depre("export", one, tmp_path / "labels", table, "--distinct", "--aliases", aliases)
    assert rows(table, "head", "documents") == [("Norvik Bank", "2")]
    header = table.read_text("utf-8").splitlines()[0]
    assert not any(name in header for name in ("key", "targets", "speed"))
    depre("render", one, tmp_path / "labels", tmp_path / "page.html")
    assert "is the input" in depre("export", one, aliases, "--aliases", aliases, status=1)


def test_a_folders_own_aliases_name_its_entities_as_in_extract(depre, tmp_path):
    stored(tmp_path / "results.jsonl", [deal("[Big N|ORG] bought [Tessel|ORG].")])
    (tmp_path / "aliases.csv").write_text("name,alias\nNorvik Bank,Big N")
    for command, name in (("export", "graph.graphml"), ("render", "page.html")):
        assert "aliases.csv" in depre(command, tmp_path, tmp_path / name)
        assert "Norvik Bank" in (tmp_path / name).read_text("utf-8")


def test_likely_aliases_can_be_given_back_as_a_table(depre, tmp_path):
    names = ("Norvik Marine", "Norvik")
    docs = [deal(f"[{name}|ORG] bought [Tessel|ORG].", version=3, clusters=[]) for name in names]
    command = "export", stored(tmp_path / "r.jsonl", docs), tmp_path / "facts.csv", "--distinct"
    assert "2 distinct facts" in depre(*command, "--likely-aliases", tmp_path / "likely.csv")
    assert rows(tmp_path / "likely.csv", "name", "alias") == [names]
    assert "1 distinct facts" in depre(*command, "--aliases", tmp_path / "likely.csv")


def test_a_symmetric_label_gives_one_fact_after_apply(depre, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wed = {"symmetric": True, "examples": ["[head Ida Brenn] married [tail Tom Ostrey]."]}
    Path("schema.yml").write_text(json.dumps({"relations": {"WED": wed}}))
    Path("in.txt").write_text("Tom Smith married Mary Jones.\nMary Jones married Tom Smith.")
    options = ("--component", "relation_ruler", "--parser", "en_core_web_sm")
    depre("init-pipeline", "rules", "--schema", "schema.yml", *options)
    depre("apply", "rules", "in.txt", "out.jsonl", "--lines")
    depre("export", "out.jsonl", "facts.csv", "--distinct")
    assert rows(Path("facts.csv"), "label", "documents") == [("WED", "2")]


def test_a_workbook_has_a_sheet_for_each_label_and_text_stays_text(tmp_path):
    labels = ("BUYS", "buys", "A/B")
    docs = [deal(f"[=Norvik|ORG] {label} [Tessel\x00|ORG]", label=label) for label in labels]
    export(docs, tmp_path / "facts.xlsx", distinct=True)
    book = openpyxl.load_workbook(tmp_path / "facts.xlsx")
    assert book.sheetnames == ["BUYS", "buys 2", "A_B"]
    sheet = book["BUYS"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", sheet.dimensions)
    assert [cell.value for cell in sheet[2][:4]] == ["=Norvik", "BUYS", "Tessel␀", 0.9]
    assert sheet["A2"].data_type == "s"


def test_the_readers_table_is_short_and_says_where_a_fact_comes_from(tmp_path, monkeypatch):
    meta = {"title": "A\nweek", "date": "2024-09-18", "sender": "ida@example.org", "size": 3}
    docs = [
        deal("Cover\f[Norvik|ORG] bought\n[Tessel|ORG].", 0.87654321, id="a.pdf", meta=meta),
        deal(f"[Orvane|ORG] will {'very ' * 500}soon buy [Lumo|ORG].", 0.7, PLANNED),
        deal("[Orvane|ORG] never bought [Zelmar|ORG].", attrs={"Negation": True}),
    ]
    monkeypatch.setattr(fact_files, "PAGE_CHARACTERS", 40)
    summary = write_fact_files(stored(tmp_path / "results.jsonl", docs).parent)
    first, second = summary.leading
    assert first == {
        **{"head": "Norvik", "label": "BUYS", "tail": "Tessel", "status": "stated", "score": 0.88},
        **{"documents": 1, "disagreement": "", "sentence": "Cover Norvik bought Tessel."},
        **{"doc": "a.pdf", "doc_title": "A week", "doc_date": "2024-09-18"},
        **{"doc_sender": "ida@example.org", "page_number": 2},
    }
    assert rows(tmp_path / "facts.csv", "status") == [("stated",), ("planned",)]
    sentence = second["sentence"]
    assert sentence.startswith("Orvane will") and sentence.endswith("buy Lumo.")
    assert len(sentence) <= MAX_FACT_SENTENCE and summary.report.lost.total() == 1
    page = (tmp_path / "facts.html").read_text("utf-8")
    assert page.count('class="document"') == 1
    assert all(name in page for name in ("Tessel", "Lumo", "Zelmar"))


def test_a_table_holds_any_text(tmp_path):
    texts = ["", '"a",\r\n\\', "x\x00", "long" * 200_000, "long" * 200_001, "🚀"]
    with scratch_database(tmp_path) as (database, folder):
        table = NewTable(folder, "t", {"text": "VARCHAR", "number": "BIGINT"})
        table.add([*((text, 1) for text in texts), (None, None), ("half \udc80", 2), (7, 3)])
        table.create(database)
        found = database.execute("FROM t").fetchall()
    assert found == [*((text, 1) for text in texts), ("", None), ("half ?", 2), ("7", 3)]
