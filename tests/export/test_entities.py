"""Which names are one entity in the table of facts. All names are fictional."""

import csv

import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from marked import marked

from spacy_depre import Relation
from spacy_depre.tables import open_tables

RESOLVE = spacy.blank("en").add_pipe("alias_resolver")


def docs_of(*texts):
    """In each text, the last two mentions are related."""
    docs = [RESOLVE(marked(f"{text} ({number})")) for number, text in enumerate(texts)]
    for doc in docs:
        doc._.relations = [Relation("WITH", doc.ents[-2:])]
    return docs


def heads(*texts, **options):
    """The name of each text's head. A second entity of one name has a * after it."""
    with open_tables(docs_of(*texts), **options) as tables:
        members = [finding.members[0] for finding in tables.findings()]
    seen = {}
    for member in members:
        seen.setdefault(member.entity_name, {}).setdefault(member.entity)
    return [m.entity_name + "*" * list(seen[m.entity_name]).index(m.entity) for m in members]


def about(*subjects):
    """Texts in which no two subjects have the same neighbour."""
    return [f"{subject} sued [Firm{number}|ORG]" for number, subject in enumerate(subjects)]


ORVANE, UNION, NRU = "[Orvane|ORG]", "[Northern Rail Union|ORG]", "[NRU|ORG]"
# Each has the subjects of some documents, and the entities that they are.
CASES = {
    "[Tom Brenn|PERSON] is married. [Mrs Brenn|PERSON]": "Mrs Brenn",
    "[Kjell Aas|PERSON] is married to Mrs [Aas|PERSON]. Mrs [Aas|PERSON]": "Mrs Aas",
    "[Tom Vale|PERSON] and [Ida Vale|PERSON] left. [Mrs Vale|PERSON]": "Ida Vale",
    "[Paul Ostrey Jr.|PERSON] left. [Paul Ostrey|PERSON]": "Paul Ostrey",
    "[Norvik Systems Inc.|ORG] ([NYSE|ORG]) fell. The [NYSE|ORG]": "NYSE",
    "[Tarnow Institute|ORG]. [The Institute|ORG] ‖ [the Institute|ORG] ‖ [the Institute|ORG]": (
        "Tarnow Institute, the Institute, the Institute*"
    ),
    f"{UNION} grew. {NRU} ‖ {NRU}": "Northern Rail Union, NRU",
    "[Harbour Safety Board|ORG] ([HSB|ORG]) met. [HSB|ORG] ‖ [HSB|ORG]": (
        "Harbour Safety Board, Harbour Safety Board"
    ),
    "[North Port|ORG] ([NP|ORG]) ‖ [New Press|ORG] ([NP|ORG]) ‖ [NP|ORG]": (
        "North Port, New Press, NP"
    ),
    f"{ORVANE} ‖ {ORVANE} ‖ [Orvane Ltd|ORG] ‖ [Orvane-Pell|ORG] rose. {ORVANE}": (
        "Orvane, Orvane, Orvane, Orvane"
    ),
    f"{ORVANE} fell. [Orvane China|ORG] ‖ [Orvane Pell|ORG] rose. {ORVANE}": "Orvane China, Orvane",
    f"[Orvane Tern|ORG] and {ORVANE} fell. [Orvane Tern|ORG]": "Orvane Tern",
    "[Halvorsen Marine|ORG] grew. [Halvorsen|ORG]": "Halvorsen Marine",
    "[AIDS|X] ‖ [Aid|X] ‖ [(-)-ketamine|X] ‖ [ketamine|X]": "AIDS, Aid, (-)-ketamine, ketamine",
    "[Well 1.2|X] ‖ [Well 1-2|X] ‖ [Well 12|X]": "Well 1.2, Well 1-2, Well 12",
    "[CD4|X] ‖ [CD4-|X] ‖ [p53|X] ‖ [p53-/-|X]": "CD4, CD4-, p53, p53-/-",
    "[Ida M. Brenn|PERSON] ‖ [Ida Brenn|PERSON]": "Ida M. Brenn, Ida M. Brenn",
    "[Eva M. Lie|PERSON] ‖ [Eva K. Lie|PERSON] ‖ [Eva Lie|PERSON]": (
        "Eva M. Lie, Eva K. Lie, Eva Lie"
    ),
    "[Tom Vale Una Dahl|PERSON]. [Una Dahl|PERSON] won. [Una Dahl|PERSON]": "Una Dahl",
    "[Lie|PERSON] ‖ [Lie|PERSON]": "Lie, Lie*",
    "[BlueFjord|ORG] ‖ [Blue Fjord|ORG]": "Blue Fjord, Blue Fjord",
    "[Zelmar|PERSON] ‖ [Zelmar Inc|ORG] ‖ [Zelmar Inc|ORG]": "Zelmar Inc, Zelmar Inc, Zelmar Inc",
    "[Bergen|GPE] ‖ [Bergen|GPE] ‖ [Bergen|ORG]": "Bergen, Bergen, Bergen*",
    "[the U.S.|GPE] ‖ [United States|GPE]": "United States, United States",
    "[Jon Aas|PERSON], 71, ‖ [Jon Aas|PERSON], 72, ‖ [Jon Aas|PERSON], 19,": (
        "Jon Aas (aged 71), Jon Aas (aged 71), Jon Aas (aged 19)"
    ),
    "[Liv Moe|PERSON], 40, ‖ [Liv Moe|PERSON]": "Liv Moe, Liv Moe",
    "[Portland|GPE] in Oregon ‖ [Portland|GPE], Oregon, left. [Portland|GPE], Maine,": (
        "Portland (Oregon), Portland (Maine)"
    ),
    "[York|GPE], England, ‖ [York|GPE], UK, ‖ [York|GPE], France and Spain": "York, York, York",
}


def test_names_are_merged_only_on_evidence():
    subjects = [case.split(" ‖ ") for case in CASES]
    found = iter(heads(*about(*(subject for own in subjects for subject in own))))
    assert {
        case: ", ".join(next(found) for _ in own) for case, own in zip(CASES, subjects, strict=True)
    } == CASES


def test_neighbours_prove_or_refute_an_abbreviation():
    leeds, nairobi = "is in [York|GPE]", "is in [Nairobi|GPE]"
    assert len(set(heads(f"{UNION} grew. {NRU} {leeds}", f"{NRU} {leeds}"))) == 1
    assert len(set(heads(f"{UNION} ({NRU}) {leeds}", f"{NRU} {nairobi}"))) == 2


def test_the_two_sides_of_a_finding_are_two_entities():
    marine, short = "[Halvorsen Marine|ORG]", "[Halvorsen|ORG]"
    texts = [f"{marine} grew. {marine} acquired {short}"]
    texts += about(*[f"{marine} grew. {short}"] * 3)
    with open_tables(docs_of(*texts)) as tables:
        head, tail = next(tables.findings()).members
        assert (head.entity_name, tail.entity_name) == ("Halvorsen Marine", "Halvorsen")
        assert tables.count("likely_aliases") == 0


def test_likely_aliases_can_be_given_back_as_a_table(tmp_path):
    subjects = [UNION, NRU, "[Ida Brenn|PERSON]", "[Brenn|PERSON]", "[Tessel|ORG]"]
    subjects += ["[Tessel Marine|ORG]", "[Tessel Marine Ltd|ORG]", "[Lumo|ORG]", "[Lumo|PERSON]"]
    texts = about(*subjects)
    with open_tables(docs_of(*texts)) as tables:
        rows = tables.database.execute("FROM likely_aliases").fetchall()
    assert sorted(row[:2] for row in rows) == [
        ("Ida Brenn", "Brenn"),
        ("Lumo", "Lumo"),
        ("Northern Rail Union", "NRU"),
        ("Tessel Marine Ltd", "Tessel"),
    ]
    with (tmp_path / "aliases.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["name", "alias", "reason", "", ""], *rows])
    texts.append("[Tom Brenn|PERSON] left. [Brenn|PERSON] sued [Orvane|ORG]")
    assert heads(*texts, aliases=tmp_path / "aliases.csv") == [
        *["Northern Rail Union"] * 2,
        *["Ida Brenn"] * 2,
        *["Tessel Marine Ltd"] * 3,
        *["Lumo"] * 2,
        "Tom Brenn",
    ]


SUBJECTS = [subject for case in CASES for subject in case.split(" ‖ ")]


@settings(max_examples=2)
@given(st.lists(st.sampled_from(SUBJECTS), min_size=15, max_size=30))
def test_the_order_of_the_documents_changes_nothing(subjects):
    texts = about(*subjects)
    forwards, backwards = heads(*texts), heads(*texts[::-1])[::-1]
    assert [name.rstrip("*") for name in forwards] == [name.rstrip("*") for name in backwards]
