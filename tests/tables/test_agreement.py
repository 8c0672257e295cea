"""The CSV, the DataFrame, the graph and the page tell the same facts. All names are fictional."""

import csv
import json
import re
from collections import Counter

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from marked import marked

from spacy_depre import Relation
from spacy_depre.export import export, to_dataframe, to_graph
from spacy_depre.facts.status import STATUSES, status_of
from spacy_depre.render import render

RESOLVE = spacy.blank("en").add_pipe("alias_resolver")
NAMES = ["Orvane", "Orvane Marine Ltd", "ORVANE", "Tessel", "Tessel Inc.", "Zoë Bank"]
ATTRS = [
    *[{}] * 3,
    {"Negation": True},
    {"Speculation": True},
    {"Speculation": True, "Status": "planned"},
    {"Status": "former"},
]
FIGURES = ("score", "status", "documents", "findings")


@st.composite
def documents(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=4))
    doc = marked(" and ".join(f"[{name}|ORG]" for name in names), symmetric=["MEETS"])
    pairs = st.lists(st.integers(0, len(names) - 1), min_size=2, max_size=2, unique=True)
    findings = st.tuples(
        st.sampled_from(["BUYS", "MEETS"]), pairs, st.integers(1, 100), st.sampled_from(ATTRS)
    )
    doc._.relations = [
        Relation(label, [doc.ents[at] for at in pair], score / 100, attrs=attrs)
        for label, pair, score, attrs in draw(st.lists(findings, min_size=1, max_size=5))
    ]
    return RESOLVE(doc)


def told(head, tail, cells):
    score, status, documents, findings = (cells[name] for name in FIGURES)
    return head, cells["label"], tail, float(score), status, int(documents), int(findings)


@settings(max_examples=6)
@given(docs=st.lists(documents(), min_size=6, max_size=12))
def test_every_form_has_the_same_names_scores_and_counts(tmp_path_factory, docs):
    pytest.importorskip("pandas")
    path, options = tmp_path_factory.mktemp("agree") / "t.csv", {"distinct": True, "doubtful": True}
    export(docs, path, **options)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    expected = [told(row["head"], row["tail"], row) for row in rows]

    frame = to_dataframe(docs, **options).to_dict("records")
    assert [told(row["head"], row["tail"], row) for row in frame] == expected

    graph = to_graph(docs, **options)
    name = graph.nodes(data="name")
    edges = [told(name[head], name[tail], cells) for head, tail, cells in graph.edges(data=True)]
    assert Counter(edges) == Counter(expected)

    page = json.loads(re.search(r"^let DATA = (.*);$", render(docs), re.MULTILINE)[1])
    ends = [[page["entities"][m["entity"]]["name"] for m in f["members"]] for f in page["facts"]]
    assert [told(*own, fact) for own, fact in zip(ends, page["facts"], strict=True)] == expected

    # They are also right: each fact has the best score of its findings of the firmest status.
    relations = [relation for doc in docs for relation in doc._.relations]
    found = list(zip(relations, page["findings"], strict=True))
    for number, (*_, score, status, _, _) in enumerate(expected):
        own = [(each["status"], each["score"]) for _, each in found if each["fact"] == number]
        assert (status, score) == min(own, key=lambda each: (STATUSES.index(each[0]), -each[1]))
    assert Counter((status_of(each.attrs), each.score) for each in relations) == Counter(
        (each["status"], each["score"]) for _, each in found
    )
    assert set(dict(to_graph(docs).nodes(data="name")).values()) == set(dict(name).values())
