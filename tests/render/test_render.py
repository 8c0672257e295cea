import io
import sys
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from typer.testing import CliRunner

import spacy_depre.cli.render as command
from spacy_depre import Relation, set_relations
from spacy_depre.annotations import all_mentions, get_info
from spacy_depre.cli import app
from spacy_depre.inputs.results import read_documents
from spacy_depre.render import render
from spacy_depre.render.figure import lay_out
from spacy_depre.render.scene import Scene

NEWS = Path(__file__).parents[2] / "assets" / "company_news.jsonl"
WORDS = ["Acme", "شركة", "北京", "<script>", "x\x00", '"&', "\n", "w" * 90, "🚀", "."]


@given(st.data(), st.lists(st.sampled_from(WORDS), min_size=1, max_size=25))
def test_any_text_is_drawn_whole_and_captions_do_not_collide(data, words):
    doc = Doc(Vocab(), words)
    edges = st.lists(st.integers(0, len(doc)), min_size=2, max_size=2, unique=True)
    spans = edges.map(lambda pair: Span(doc, *sorted(pair), "T"))
    tuples = data.draw(st.lists(st.lists(spans, min_size=2, max_size=3), max_size=6))
    set_relations(doc, [Relation("R", args) for args in tuples])
    root = ElementTree.fromstring(render(doc, svg=True, width=400))
    drawn = "".join(word.text for word in root.iterfind(".//*[@class='words']/*"))
    assert drawn == " ".join(doc.text.split()).replace("\x00", "␀")
    assert len(root.findall(".//*[@class='arc']")) == sum(len(args) - 1 for args in tuples)
    routes = lay_out([Scene(doc[:])], 400)[0].routes.values()
    for a, b in combinations([run for group in routes for r in group for run in r.runs], 2):
        assert a.y != b.y or a.high < b.low or b.high < a.low


def test_any_text_stays_text_on_a_page():
    doc = Doc(Vocab(), WORDS)
    set_relations(doc, [Relation("R", [doc[at : at + 1], doc[at + 1 :]]) for at in range(9)])
    assert render(doc).count("<script>") == 1


@given(
    st.lists(
        st.lists(
            st.sampled_from([(0, 1), (0, 2), (1, 2), (0, 4), (2, 4), (3, 4), (5, 6)]),
            min_size=2,
            max_size=2,
        ),
        max_size=12,
    )
)
def test_no_arc_ends_behind_a_nested_mention_or_on_another_arc(pairs):
    doc = Doc(Vocab(), list("abcdef"))
    set_relations(doc, [Relation("R", [Span(doc, *at, "T") for at in pair]) for pair in pairs])
    (figure,) = lay_out([Scene(doc[:])], 2000)
    boxes = [box for group in figure.boxes.values() for box in group]
    routes = [route for group in figure.routes.values() for route in group]
    ends = [end for route in routes for end in zip(route.ports, route.ends, strict=True)]
    for x, own in ends:
        assert [box for box in boxes if box.left < x < box.right and box.y <= own.y] == [own]
    assert all(abs(a - b) > 8 for (a, _), (b, _) in combinations(ends, 2))


def test_command_writes_pages_and_pictures(tmp_path):
    def run(name, *options, source=NEWS):
        return CliRunner().invoke(app, ["render", str(source), str(tmp_path / name), *options])

    assert "first 5" in run("a.html", "--gold", str(NEWS), "--limit", "5").output
    assert (tmp_path / "a.html").read_text("utf-8").count('class="document"') == 5
    assert "<title>assets/company_news.jsonl, against its own" in (tmp_path / "a.html").read_text(
        "utf-8"
    )
    assert run("a.svg", "--doc", "news-002", "--sentence", "1").exit_code == 0
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")
    assert "--doc" in run("b.svg", "--limit", "2").output
    raw = NEWS.with_name("unseen.txt")
    assert "raw text" in run("b.html", source=raw).output
    assert run("b.html", "--model", "blank:en", source=raw).exit_code == 0
    assert "Halvorsen" in (tmp_path / "b.html").read_text("utf-8")


def test_a_pipeline_that_finds_mentions_is_not_given_the_gold_ones():
    def mentions(nlp):
        (doc,) = command._predict(nlp, [next(read_documents(NEWS, nlp.vocab))])
        assert get_info(doc).id == "news-001"
        return [span.text for span in all_mentions(doc)]

    nlp = spacy.blank("en")
    assert mentions(nlp) == ["Sahelia Solar", "2011", "Ibrahim Keita", "Bamako"]
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "JOB", "pattern": "engineer"}])
    assert mentions(nlp) == ["engineer"]


def test_a_slow_pipeline_shows_progress_with_the_time_left(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    nlp = spacy.blank("en")
    command._predict(nlp, [nlp("One"), nlp("Two")])
    assert "Predicting" not in terminal.getvalue()
    monkeypatch.setattr(command, "PROGRESS_DELAY", 0)
    command._predict(nlp, [nlp("One"), nlp("Two")])
    assert "Predicting" in terminal.getvalue() and "0/2 [00:00<" in terminal.getvalue()


def test_gold_of_another_text_is_refused():
    with pytest.raises(ValueError, match="No gold document"):
        render(Doc(Vocab(), ["one"]), gold=Doc(Vocab(), ["other"]))
