"""KnowledgeNet and the acquisitions corpus, in fictional samples, with their measures."""

import pytest
import spacy
from formats.samples import lines, triples

from benchmarks import acquisitions, knowledgenet
from spacy_depre import Relation, set_relations, to_record
from spacy_depre.annotations import get_info, get_judged
from spacy_depre.annotations.anaphors import Anaphor, set_anaphors

SENTENCE = 'Ida Brenn, wife of <a href="x">Tom</a>, runs <span id="subject">A&T Ltd</span>.'
ARTICLE = """
Norvik Inc said it agreed to buy Tessel
Corp from Orlund for 8.5 mln dlrs.
    Pavik also bid.
    Tessel Corp is smaller than Norvik Inc.
"""
KEY = """TEXT: 1
ACQUIRED: "Tessel Corp"
ACQLOC: ---
DLRAMT: "8.5 mln dlrs"
PURCHASER: "NORVIK" / "Norvik Inc"
SELLER: "Orlund"
STATUS: "agreed"
"""


def row(fold, name, *edges):
    cells = [fold, fold, 100, 137, *(edges or "----"), name, f"<p> {SENTENCE}</p>"]
    return "".join(["<tr>", *(f'<td style="">{cell}</td>' for cell in cells), "</tr>\n"])


TABLE = {
    "a.html": "<th> Sbj Start </th><th> Annotated Property </th>\n"
    + row(3, "CEO", 129, 136, 100, 109)
    + row(3, "SPOUSE", 119, 122, 100, 109)
    + row(3, "CHILD_OF")
    + row(1, "CHILD_OF")
}
DEALS = {"docs/1": ARTICLE, "anskeys/1.key": KEY}


def predicted(text, *relations):
    doc = spacy.blank("en")(text)

    def span(words):
        return doc.char_span(start := text.index(words), start + len(words), label="ORG")

    set_relations(
        doc,
        [
            Relation(
                label,
                [span(head), span(tail)],
                details=dict(zip(["price"], map(span, price), strict=False)),
            )
            for head, label, tail, *price in relations
        ],
    )
    return doc


def test_knowledgenet_judges_each_sentence_for_its_own_labels(convert):
    doc = convert(TABLE, "--strict", "--part", "dev").doc
    assert triples(doc) == [("Tom", "MARRIED_TO", "Ida Brenn"), ("Ida Brenn", "CEO_OF", "A&T Ltd")]
    assert get_judged(doc).labels_of([(0, 3), (19, 22)]) == {"CEO_OF", "CHILD_OF", "MARRIED_TO"}
    assert (get_info(doc).id, get_info(doc).symmetric) == ("3:100", ("MARRIED_TO",))


def test_knowledgenets_measure(convert):
    (gold,) = knowledgenet.read(convert(TABLE).path.with_name("in"), "dev")
    doc = predicted(
        gold.text,
        ("Brenn", "CEO_OF", "A&T"),
        ("Ida", "CHILD_OF", "Tom"),
        ("Ida", "WORKS_FOR", "A&T"),
        ("Ida", "MARRIED_TO", "Tom"),
    )
    scores = knowledgenet.score([gold], [doc])
    assert (scores["p"], scores["r"]) == (2 / 4, 1.0)


def test_a_deal_is_marked_where_it_is_first_stated(convert):
    doc = convert(DEALS, "--strict").doc
    assert triples(doc) == [("Norvik Inc", "ACQUIRED", "Tessel\nCorp")]
    details = {name: span.text for name, span in doc._.relations[0].details.items()}
    assert details == {"price": "8.5 mln dlrs", "seller": "Orlund"}
    passages = [span.text.split()[0] for span, _ in get_judged(doc).passages]
    assert passages == ["Norvik", "Pavik"]


@pytest.mark.parametrize(("price", "right"), [("8.5", 1.0), ("mln", 0.0)])
def test_the_measure_of_deals(convert, price, right):
    (gold,) = acquisitions.read(convert(DEALS).path.with_name("in"), "train")
    doc = predicted(
        gold.text,
        ("it", "ACQUIRED", "Tessel", price),
        ("Norvik Inc", "ACQUIRED", "Tessel Corp"),
        ("Pavik", "ACQUIRED", "Tessel"),
    )
    set_anaphors(doc, [Anaphor(doc[4:5], "pronoun", doc[1:3])])
    scores = acquisitions.score([gold], [doc])
    assert (scores["deal_p"], scores["deal_r"], scores["price_f"]) == (0.5, 1.0, right)


@pytest.mark.parametrize("files", [TABLE, DEALS])
def test_each_survives_windows_and_our_own_format(convert, files):
    def records(files):
        return [to_record(doc) | {"sentences": None} for doc in convert(files, "--strict").read()]

    clean = records(files)
    windows = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in files.items()}
    assert records(windows) == records({"a.jsonl": lines(*clean)}) == clean


def test_faults_are_explained(convert):
    assert (
        "line 2: expected eight" in convert({"a.html": TABLE["a.html"].replace("129", "x")}).error
    )
    assert "has no article docs/1" in convert({"1.key": KEY}).error
    assert (
        "no fixed split"
        in convert({"a.jsonl": lines({"version": 1, "text": "a"})}, "--part", "dev").error
    )
