"""Tables, triples, DocBins, BioC and UIMA."""

import csv
import json
import sys
from io import BytesIO, StringIO

import openpyxl
import pytest
import spacy
from formats.samples import (
    BIOC,
    OPENNRE,
    SAMPLES,
    TEXT,
    TYPE_SYSTEM,
    XMI,
    array,
    frames,
    lines,
    mentions,
    triples,
)
from spacy.tokens import DocBin

from spacy_depre import to_record
from spacy_depre.annotations import get_info, get_judged

BUYS = [("Norvik", "buys", "Zelda Labs")]
DEAL = 'Norvik, "the" firm; bought Tessel from Orlund.'
TABLE = [
    ["Deals, as of May"],
    [],
    ["Relation Type", "OBJECT", "Notes", "Subject", "Sentence ", "Subject type"],
    ["buys", "Tessel", "", "Norvik", DEAL, "ORG"],
    ["", "", "", "", "", ""],
    ["None", "orlund", "", "Norvik", "", ""],
    ["", "Orlund", "unsure", "Tessel", DEAL, ""],
]


def saved(rows, separator):
    if separator == "xlsx":
        book = openpyxl.Workbook()
        book.active.append(["Read me"])
        sheet = book.create_sheet("Pairs")
        for row in rows:
            sheet.append(row)
        book.save(data := BytesIO())
        return {"a.xlsx": data.getvalue()}
    csv.writer(text := StringIO(), delimiter=separator).writerows(rows)
    return {"a.csv": text.getvalue()}


def offsets(doc):
    return [(r.head.start_char, r.tail.start_char) for r in doc._.relations]


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", "xlsx"])
def test_a_table_as_people_save_it_judges_only_its_pairs(convert, separator):
    doc = convert(saved(TABLE, separator), "--strict").doc
    assert (doc.text, triples(doc)) == (DEAL, [("Norvik", "buys", "Tessel")])
    assert mentions(doc) == [("Norvik", "ORG"), ("Orlund", "ENTITY"), ("Tessel", "ENTITY")]
    judged = [[span.text for span in spans] for spans, _ in get_judged(doc).tuples]
    assert judged == [["Norvik", "Tessel"], ["Norvik", "Orlund"]]


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("e1,e2,relation,Correct?", "Norvik,Zelda Labs,buys,Yes", BUYS),
        ("e1,e2,relation,label", "Norvik,Zelda Labs,buys,0", []),
        ("entity 1,entity 2,label", "Norvik,Oslo,1", [("Norvik", "RELATED", "Oslo")]),
        ("head_start,head_end,tail_start,tail_end,label", "0,6,14.0,24,buys", BUYS),
        ("source,head,tail,label", 'wire,Zelda Labs,Norvik,"buys(e2,e1)"', BUYS),
    ],
)
def test_other_columns(convert, header, row, expected):
    doc = convert({"a.csv": f"text,{header}\n{TEXT},{row}\n"}, "--strict").doc
    assert (triples(doc), len(get_judged(doc).tuples)) == (expected, 1)


def test_our_own_table_of_findings_reads_back(convert):
    table = (
        "sentence,sentence_start,head,head_start,tail,label\n'=A or =A buys B,100,'=A,100,B,buys\n"
    )
    doc = convert({"a.csv": table}, "--strict").doc
    assert (doc.text, offsets(doc)) == ("=A or =A buys B", [(0, 14)])


def test_a_table_may_mark_its_pairs_with_tags(convert):
    table = "id\tsentence\tlabel\n7\t[E1] Norvik [/E1] bought <e2>Zelda Labs</e2>.\tbuys\n"
    doc = convert({"a.tsv": table}, "--strict").doc
    assert (doc.text, triples(doc), get_info(doc).id) == ("Norvik bought Zelda Labs.", BUYS, "7")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("a,b\n1,2\n", "Name them text, head, tail and relation"),
        ("text,head,tail,label\nA, B,A,B,x\n", "line 2: The row has 5 cells"),
        ("text,head,tail,label\nAnnual B,Ann,B,x\n", "line 2: 'Ann' is not in the text"),
        ("text,head,tail,label\nA B,A,A,x\n", "line 2: The head and the tail are both 'A'"),
    ],
)
def test_a_faulty_table_is_explained(convert, table, message):
    assert message in convert({"a.csv": table}, "--strict").error


@pytest.mark.parametrize(
    "head",
    [
        {"name": "Abc", "pos": [0, 3]},
        {"name": "Abc", "pos": [0, 1]},
        {"name": "abc", "pos": [0, 0]},
        {"name": "Abc", "pos": [1, 4]},
    ],
)
def test_the_name_confirms_what_an_offset_counts(convert, head):
    text = "Abc said that Abc bought Def"
    for given_text in ({"text": text}, {"token": text.split()}):
        record = given_text | {"h": head, "t": {"name": "Def", "id": "Q1"}, "relation": "buys"}
        doc = convert({"a.jsonl": lines(record)}, "--strict").doc
        assert (offsets(doc), doc._.relations[0].tail.kb_id_) == ([(0, 25)], "Q1")


def test_opennre_joins_a_sentences_pairs_and_judges_one_direction(convert):
    other = OPENNRE | {"t": {"pos": [5, 6]}, "relation": "NA"}
    doc = convert({"a.txt": lines(OPENNRE, other)}, "--strict").doc
    assert triples(doc) == BUYS
    assert [(b.text, one) for (_, b), one in get_judged(doc).tuples] == [
        ("Zelda Labs", True),
        ("Oslo", True),
    ]


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "relations": [["Norvik", "Zelda_Labs", "buys"]], "entities": ["Norvik"]},
        {"sentence": TEXT, "triplets": [{"head": "Norvik", "type": "buys", "tail": "Zelda Labs"}]},
        {
            "sentText": TEXT,
            "relationMentions": [{"em1Text": "Norvik", "em2Text": "Zelda Labs", "label": "buys"}],
        },
        {
            "text": TEXT,
            "spo_list": [
                {"subject": "Norvik", "predicate": "buys", "object": {"@value": "Zelda Labs"}}
            ],
        },
    ],
)
def test_shapes_of_triples(convert, record):
    doc = convert({"a.json": array(record)}, "--strict").doc
    assert (triples(doc), get_judged(doc)) == (BUYS, None)


@pytest.mark.parametrize(
    ("text", "listed", "expected", "repeats"),
    [
        ("Abc rose. Later, Abc bought Def.", [["Abc", "r", "Def"]], [(17, 28)], 1),
        (
            "York is no New York, Bo",
            [["York", "r", "Bo"], ["New York", "r", "Bo"]],
            [(0, 21), (11, 21)],
            0,
        ),
        ("Abc sued Abc", [["Abc", "r", "Abc"]], [(0, 9)], 1),
        ("甲乙收购了丙丁", [["甲乙", "r", "丙丁"]], [(0, 5)], 0),
        ("Cafe\u0301 St. Ives", [["café", "r", "St . Ives"]], [(0, 6)], 0),
    ],
)
def test_where_a_name_is_put(convert, text, listed, expected, repeats):
    outcome = convert({"a.jsonl": lines({"text": text, "triples": listed})}, "--strict")
    assert offsets(outcome.doc) == expected
    assert ("1 × pair with a name that occurs more than once" in outcome.output) == repeats


def tutorial_docbin(rel, **settings):
    doc = spacy.blank("en")(TEXT)
    doc.ents = [doc.char_span(0, 6, "ORG"), doc.char_span(14, 24, "ORG")]
    doc.user_data["._.", "rel", None, None] = rel
    return {"a.spacy": DocBin(docs=[doc], **settings).to_bytes()}


def test_the_relation_tutorials_docbin(convert):
    rel = {(0, 2): {"buys": 1.0, "sells": 0.0}, (2, 0): {"buys": 0.0}, (0, 0): {"buys": 0.0}}
    doc = convert(tutorial_docbin(rel, store_user_data=True), "--strict").doc
    assert (triples(doc), get_judged(doc)) == (BUYS, None)
    assert "it has no doc._.rel" in convert(tutorial_docbin(rel)).output
    assert "doc._.rel is (1," in convert(tutorial_docbin([1], store_user_data=True)).error
    assert "a.spacy: this cannot be read as a DocBin" in convert({"a.spacy": "junk"}).error


@pytest.mark.parametrize("name", ["tacred", "docred", "semeval"])
def test_our_own_docbin_converts_to_itself(convert, name):
    first = convert(SAMPLES[name])
    again = convert({}, "--strict", path=str(first.path)).doc
    assert to_record(again, tokens=True) == to_record(first.doc, tokens=True)
    assert [token.head.i for token in again] == [token.head.i for token in first.doc]


def test_results_beside_a_corpus_are_listed_and_not_read(convert):
    outcome = convert(SAMPLES["brat"] | SAMPLES["pairs"] | tutorial_docbin({}))
    assert "Format: brat" in outcome.output and "2 × file in another format" in outcome.output


def mention(name, offset, words, kind, identifier=None):
    place = {"offset": offset, "length": len(words.encode())}
    infons = {"type": kind, "identifier": identifier}
    return {"id": name, "infons": infons, "text": words, "locations": [place]}


@pytest.mark.parametrize(
    "infons",
    [
        {"type": "CID", "entity1": "C1", "entity2": "D2"},
        {"relation": "CID", "Disease": "D2", "Chemical": "C1"},
        {"type": "CID", "role1": {"identifier": "C1"}, "role2": "Disease|D2"},
    ],
)
def test_bioc_json_links_entities_and_may_count_bytes(convert, infons):
    passages = [
        {"offset": 0, "text": "Abç rose", "annotations": [mention(0, 0, "Abç", "Chemical", "C1")]},
        {
            "offset": 10,
            "text": "ß pain",
            "annotations": [mention(0, 13, "pain", "Disease", "D1|D2")],
        },
    ]
    document = {"id": 5, "passages": passages, "relations": [{"infons": infons}]}
    for wrapped in ({"documents": [document]}, {"PubTator3": [document]}, document):
        doc = convert({"a.JSON": json.dumps(wrapped)}, "--strict").doc
        assert (triples(doc), get_info(doc).id) == ([("Abç", "CID", "pain")], "5")
        assert len(list(doc.sents)) == 2


def test_bioc_nodes_may_name_entities(convert):
    xml = BIOC.replace('<annotation id="a">', '<annotation id="1"><infon key="MESH">a</infon>')
    xml = xml.replace('<annotation id="b">', '<annotation id="2"><infon key="MESH">b</infon>')
    (relation,) = convert({"a.xml": xml}, "--strict").doc._.relations
    assert [span.kb_id_ for span in relation.args] == ["a", "b"]


def test_bioc_events(convert):
    more = """<annotation id="t"><infon key="type">Buy</infon><location offset="7" length="6"/>
<text>bought</text></annotation><relation id="e"><infon key="type">Buy</infon>
<node refid="t" role="Trigger"/><node refid="a" role="Buyer"/>
<node refid="b" role="Buyer2"/></relation></document>"""
    doc = convert({"a.xml": BIOC.replace("</document>", more)}, "--strict").doc
    assert (frames(doc), len(mentions(doc))) == (
        [("Buy", "bought", [("Buyer", "Norvik"), ("Buyer", "Zelda Labs")])],
        2,
    )


def test_xml_reads_no_other_file(convert, tmp_path):
    (tmp_path / "other").write_text("SECRET")
    entity = f'[<!ENTITY x SYSTEM "{(tmp_path / "other").as_uri()}">]'
    bioc = BIOC.replace('SYSTEM "BioC.dtd"', entity).replace(">buys<", ">&x;<")
    types = f"<!DOCTYPE t {entity}>" + TYPE_SYSTEM.replace("<name>kind<", "<name>&x;<")
    for files in ({"a.xml": bioc}, {"a.xmi": XMI, "TypeSystem.xml": types}):
        assert "Entity 'x' not defined" in convert(files).error


def test_uima_json_equals_xmi_and_counts_utf16(convert):
    import cassis

    xmi = XMI.replace("Norvik", "😀rvik")
    cas = cassis.load_cas_from_xmi(xmi, cassis.load_typesystem(TYPE_SYSTEM))
    outcome = convert({"a.xmi": xmi, "TypeSystem.xml": TYPE_SYSTEM}, "--strict", path="a.xmi")
    assert mentions(outcome.doc) == [("Zelda Labs", "ORG"), ("😀rvik", "ORG")]
    assert "a.xmi: webanno.custom.Mood" in outcome.output
    assert to_record(convert({"a.json": cas.to_json()}, "--strict").doc) == to_record(outcome.doc)
    assert "needs its TypeSystem.xml" in convert({"a.xmi": xmi}).error


@pytest.mark.parametrize(("name", "module"), [("bioc", "bioc"), ("uima", "cassis")])
def test_a_missing_extra_is_named(convert, monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    assert f'pip install ".[{name}]"' in convert(SAMPLES[name]).error
