"""The page in Chromium. All the names are fictional."""

import json
import re
from itertools import combinations, islice
from pathlib import Path

import pytest
import spacy
from browser import chromium
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from synthetic import blank_copy, fit, make_doc, phrase, small
from thinc.api import fix_random_seed

from spacy_depre import (
    Argument,
    Event,
    Evidence,
    Relation,
    set_events,
    set_judged,
    set_relations,
    to_record,
)
from spacy_depre.annotations import DocInfo, set_info, set_mentions
from spacy_depre.inputs.results import read_documents
from spacy_depre.render import fact_files, render
from spacy_depre.scoring.events import compare_events
from spacy_depre.scoring.relations import compare_relations

NEWS = Path(__file__).parents[2] / "assets" / "company_news.jsonl"


def make(*relations, text="Acme/ORG bought Bolt/ORG and Cog/ORG", name=None, **attrs):
    """Each relation is a label, the numbers of two mentions, and a score."""
    doc = make_doc(Vocab(), text)
    spans, evidence = doc.spans["sc"], [Evidence(doc[1:2], 0.75)]
    found = [
        Relation(label, (spans[head], spans[tail]), score, evidence=evidence, attrs=attrs)
        for label, head, tail, score in relations
    ]
    set_relations(doc, found)
    set_info(doc, DocInfo(name))
    return doc


def reports():
    return [
        make(("BUYS", 0, 1, 0.9), ("OWNS", 0, 2, 0.6), name="a"),
        make(("SUES", 0, 1, 0.8), text="Dyno/ORG sued Émile_Works/ORG", name="b"),
        make(("BUYS", 0, 1, 0.7), text="It rained . ACME/ORG 🚀 took Bolt/ORG", name="c"),
        make(name="d"),
    ]


def shared_trigger():
    """Three rises on one word, each of another expression on one word."""
    doc = make_doc(Vocab(), "Zol/Drug raises the expression of Aa/Gene , Bb/Gene and Cc/Gene")
    drug, *genes = doc.spans["sc"]
    raises, expression = phrase(doc, "raises"), phrase(doc, "expression")
    inner = [Event("Expression", expression, [Argument("Theme", gene)], 0.5) for gene in genes]
    themes = [Argument("Theme", expression, event=event) for event in inner]
    set_events(doc, [Event("Rise", raises, [Argument("Cause", drug), each]) for each in themes])
    return doc


@pytest.fixture(scope="module")
def predictions(parser):
    """What two briefly trained components find in news that they have not seen, and its gold."""
    docs = list(parser.pipe(islice(read_documents(NEWS, parser.vocab), 200, 320), disable=["ner"]))
    fix_random_seed(0)
    nlp = spacy.blank("en", vocab=parser.vocab)
    for factory in ("eawgcn_relex", "dbrnn_events"):
        nlp.add_pipe(factory, config=small(factory, threshold=0.2))
    fit(nlp, docs[::2], steps=25)
    return list(nlp.pipe(map(blank_copy, docs[1::2]))), docs[1::2]


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser:
        tab = browser.new_page(viewport={"width": 1366, "height": 768})
        tab.faults = []
        tab.on("pageerror", lambda error: tab.faults.append(error))
        tab.on("request", lambda asked: asked.is_navigation_request() or tab.faults.append(asked))
        yield tab


@pytest.fixture
def show(tab, tmp_path):
    def show(docs, **options):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        path.write_text(docs if isinstance(docs, str) else render(docs, **options), "utf-8")
        tab.goto(path.as_uri())
        return tab

    tab.mouse.move(0, 0)
    tab.faults.clear()
    yield show
    assert not tab.faults


def shown(page, selector, value="element.textContent.trim()"):
    """A value for each element that is displayed, on the screen or off it."""
    displayed = "each => each.checkVisibility() && each.getClientRects().length"
    script = f"all => all.filter({displayed}).map(element => {value})"
    return page.eval_on_selector_all(selector, script)


def boxes(page, selector):
    return shown(page, selector, "element.getBoundingClientRect().toJSON()")


def downwards(page, selector):
    placed = shown(page, selector, "[element.getBoundingClientRect().top, element.textContent]")
    return [text for _, text in sorted(placed)]


def overlap(a, b):
    across = min(a["right"], b["right"]) - max(a["left"], b["left"])
    return across > 1.5 and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 1.5


def only(page, label):
    page.uncheck("#all")
    page.check(f"[name=label][value={label}]")


def focused(page):
    return page.evaluate(
        "(document.activeElement.querySelector('title') ?? document.activeElement).textContent"
    )


def test_it_opens_on_the_distinct_facts_and_the_graph(show):
    page = show(reports())
    assert shown(page, ".statement") == [
        "Acme BUYS → Bolt",
        "Dyno SUES → Émile Works",
        "Acme OWNS → Cog",
    ]
    assert shown(page, ".fact .support") == ["2 docs", "1 doc", "1 doc"]
    assert shown(page, ".fact .score") == ["0.90", "0.80", "0.60"]
    assert sorted(shown(page, ".edge .caption")) == ["BUYS ×2", "OWNS", "SUES"]
    assert all(box["bottom"] < 768 for box in boxes(page, ".fact, .node"))
    assert shown(page, ".document h3") == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    ("target", "count"),
    [(".fact summary", 2), (".edge .caption:has-text('BUYS')", 2), (".node:has-text('Acme')", 3)],
)
def test_a_fact_an_edge_and_a_node_lead_to_all_their_sentences(show, target, count):
    page = show(reports())
    page.click(target)
    sentences = shown(page, ".sentence .text")
    assert sentences[:2] == ["Acme bought Bolt and Cog .", "ACME 🚀 took Bolt ."]
    assert len(sentences) == count
    assert shown(page, ".sentence mark.argument")[:4] == ["Acme", "Bolt", "ACME", "Bolt"]
    page.click(".sentence .source >> nth=1")
    assert page.inner_text("#details").startswith("BUYS(ACME, Bolt) · score 0.70")
    (box,) = boxes(page, ".document .active .caption")
    assert boxes(page, "header")[0]["bottom"] < box["top"] < boxes(page, "footer")[0]["top"]


def test_aliases_are_one_entity_as_in_the_export_and_any_of_them_finds_it(show):
    text = "Orvane_Marine_Group/ORG grew . OMG/ORG bought Bolt/ORG"
    short = make(("BUYS", 1, 2, 0.9), text=text)
    short.spans["aliases_1"] = list(short.spans["sc"])[:2]
    page = show([short, make(("BUYS", 0, 1, 0.8), text="Orvane_Marine_Group/ORG took Bolt/ORG")])
    page.fill("#search", "omg")
    assert shown(page, ".statement") == ["Orvane Marine Group BUYS → Bolt"]
    assert shown(page, ".fact .support") == ["2 docs"]


def test_a_search_narrows_everything_and_folds_the_other_documents_away(show):
    page = show(reports())
    page.fill("#search", " WORKS emile")
    assert shown(page, ".statement") == ["Dyno SUES → Émile Works"]
    assert sorted(shown(page, ".node .name")) == ["Dyno", "Émile Works"]
    assert shown(page, ".document h3") == ["b"]
    page.click("#unmatched")
    assert shown(page, ".document h3") == ["a", "b", "c", "d"]
    page.fill("#search", "nobody")
    assert page.inner_text("#facts-note") == "No fact matches the filters."
    assert boxes(page, "#overview")[0]["height"] < 60
    page.click("#clear")
    assert len(shown(page, ".fact")) == 3


def test_filters_apply_before_the_graph_chooses_its_nodes(show):
    common = [make(("BUYS", 0, 1, 1), text=f"Acme/ORG bought Firm{n}/ORG") for n in range(120)]
    page = show([*common, make(("SUES", 0, 1, 0.5), text="Dyno/ORG sued Echo/ORG")])
    nodes = shown(page, ".node .name")
    assert "Dyno" not in nodes and "of 121 facts" in page.inner_text("#graph-note")
    page.click("#more-nodes")
    assert len(shown(page, ".node")) > len(nodes)
    while len(rows := shown(page, ".fact")) < 121:
        page.locator(".fact").last.scroll_into_view_if_needed()
        page.locator(".fact").nth(len(rows)).wait_for()
    only(page, "SUES")
    assert sorted(shown(page, ".node .name")) == ["Dyno", "Echo"]
    assert page.evaluate("document.documentElement.scrollHeight") == 768


def test_denied_and_hedged_facts_look_different_and_can_be_left_out(show):
    page = show(
        [
            make(("BUYS", 0, 1, 0.6), text="Acme/ORG took Bolt/ORG"),
            make(("BUYS", 0, 1, 0.9), ("BUYS", 0, 2, 0.8), Negation=True),
            make(("BUYS", 1, 2, 0.7), Speculation=True, Negation=False),
        ]
    )
    assert shown(page, ".statement .label") == ["BUYS →", "not BUYS →", "maybe BUYS →"]
    assert shown(page, ".figures .badge") == ["1 denied", "denied", "possible"]
    for part in (".edge .caption", ".relation .caption", ".stroke .arc"):
        assert len(set(shown(page, part, "getComputedStyle(element).color"))) == 3
    page.uncheck("[value=denied]")
    assert shown(page, ".relation .caption") == ["BUYS", "maybe BUYS"]
    assert shown(page, ".fact .support") == ["2 docs", "1 doc"]
    assert shown(page, ".fact .score") == ["0.60", "0.70"]


def test_a_folders_page_shows_details_and_quotes_what_it_does_not_draw(show, tmp_path, monkeypatch):
    docs = []
    for price, attrs in (("$4m", {}), ("$5m", {"Speculation": True, "Status": "planned"})):
        docs.append(doc := make(text=f"Acme/ORG paid {price}/MONEY for Bolt/ORG"))
        acme, money, bolt = doc.spans["sc"]
        set_relations(doc, [Relation("BUYS", (acme, bolt), attrs=attrs, details={"price": money})])
    docs.append(
        make(("RUNS", 0, 1, 0.7), text=f"Dyno/ORG ran Echo/ORG {'on ' * 20}", Status="former")
    )
    results = tmp_path / "results.jsonl"
    results.write_text("".join(json.dumps(to_record(doc)) + "\n" for doc in docs))
    monkeypatch.setattr(fact_files, "PAGE_CHARACTERS", 60)
    fact_files.write_fact_files(tmp_path)
    page = show((tmp_path / "facts.html").read_text("utf-8"))
    assert shown(page, ".statement .label") == ["BUYS →", "former RUNS →"]
    assert shown(page, ".disputed bdi, .figures .badge") == ["$4m | $5m", "1 planned", "former"]
    page.click(".edge .caption:has-text('RUNS')")
    assert shown(page, ".sentence .text")[0].startswith("Dyno ran Echo")
    assert shown(page, ".document h3") == ["1", "2"]


def test_a_denied_event_shows_its_cue(show):
    doc = make_doc(Vocab(), "Zol/Drug never raises Aa/Gene")
    cue, theme = Evidence(doc[1:2], 1), Argument("Theme", doc.ents[1])
    set_events(doc, [Event("Rise", doc[2:3], [theme], attrs={"Negation": True}, evidence=[cue])])
    page = show(doc)
    page.click(".fact summary")
    assert shown(page, "mark.evidence") == ["never"]
    page.click(".source")
    assert shown(page, ".side .active .caption") == ["not Rise"]
    assert page.inner_text("#details").endswith("Evidence: never")


def test_the_slider_hides_arcs_and_nodes_and_focus_shows_evidence(show):
    page = show(reports()[0])
    assert not shown(page, ".evidence")
    page.focus(".relation[data-label=BUYS]")
    assert len(shown(page, ".evidence")) == 1
    assert page.inner_text("#details") == "BUYS(Acme, Bolt) · score 0.90\nEvidence: bought"
    page.fill("#threshold", "0.7")
    assert [len(shown(page, each)) for each in (".relation", ".stroke", ".node")] == [1, 1, 2]


def test_gold_marks_follow_the_slider_in_the_text_and_the_graph(show):
    gold = make(("BUYS", 0, 1, 1), ("BUYS", 0, 2, 1))
    acme, bolt, cog = gold.spans["sc"]
    set_judged(gold, [(acme, bolt), (acme, cog)])
    page = show(make(("BUYS", 0, 1, 0.6), ("OWNS", 0, 2, 0.9), ("OWNS", 1, 2, 0.9)), gold=gold)
    assert page.inner_text("#counts") == "Right: 1 · Missed: 1 · False: 1 · Not judged: 1"
    assert shown(page, ".found .relation .caption") == ["BUYS", "✗ OWNS", "? OWNS"]
    assert sorted(shown(page, ".edge .caption")) == ["? OWNS", "○ BUYS", "✓ BUYS", "✗ OWNS"]
    assert len(set(shown(page, ".edge .arc", "getComputedStyle(element).stroke"))) == 4
    page.fill("#threshold", "0.7")
    assert page.inner_text("#counts").startswith("Right: 0 · Missed: 2 · False: 1")
    assert len(shown(page, ".miss")) == len(shown(page, ".edge.missed")) == 2


def test_documents_are_counted_ordered_and_filtered_by_mistakes(show):
    found, gold = reports()[:3], reports()[:3]
    set_relations(gold[1], [])
    set_relations(found[2], [Relation("OWNS", found[2].spans["sc"])])
    page = show(found, gold=gold)
    assert shown(page, ".counts") == [
        "Right: 2 · Missed: 0 · False: 0",
        "Right: 0 · Missed: 0 · False: 1",
        "Right: 0 · Missed: 1 · False: 1",
    ]
    page.check("#worst-first")
    assert downwards(page, ".document h3") == ["c", "b", "a"]
    page.press("#fold", "Tab")
    assert focused(page).startswith("c")
    page.check("#mistakes")
    assert downwards(page, ".document h3") == ["c", "b"]
    assert sorted(shown(page, ".figures .badge")) == ["○ 1", "✗ 1", "✗ 1"]


def test_an_arc_between_lines_has_one_mark_and_both_sides_one_scale(show):
    text = f"Acme/ORG {'long ' * 40} Bolt/ORG Cog/A_very_long_type"
    found = make(text=text)
    set_mentions(found, [])
    page = show(found, gold=make(("BUYS", 0, 1, 1), ("OWNS", 0, 2, 1), text=text))
    assert len(shown(page, ".gold .relation .caption")) == 4
    assert len(shown(page, ".sign")) == 2
    left, right = boxes(page, ".gold .words"), boxes(page, ".found .words")
    for name in ("top", "width", "height"):
        assert left[0][name] == pytest.approx(right[0][name], abs=0.1)


def test_the_text_is_found_and_copied_with_its_spaces(show):
    words = ["Speech", "recognition", "(", "ASR", ")", *["goes", "on"] * 20]
    doc = Doc(Vocab(), words, spaces=[word not in ("(", "ASR") for word in words])
    set_mentions(doc, [Span(doc, 0, 2, "Task"), Span(doc, 3, 4, "Task")])
    page = show(doc, width=300)
    assert page.evaluate("find('Speech recognition (ASR) ' + 'goes on '.repeat(19))")
    page.evaluate("getSelection().selectAllChildren(document.querySelector('.side svg'))")
    assert page.evaluate("getSelection().toString().trim()") == doc.text.strip()


def test_events_on_one_trigger_have_their_own_arcs_and_mark_their_nested_chips(show):
    page = show(shared_trigger())
    heads, chips = boxes(page, ".stroke .head"), boxes(page, ".side .chip")
    assert len(heads) == 9 and not any(overlap(*pair) for pair in combinations(heads + chips, 2))
    starts = sorted(shown(page, ".stroke .arc", "element.getPointAtLength(0).x"))
    assert min(b - a for a, b in combinations(starts, 2)) > 6
    page.hover(".side .event[data-label=Rise] >> nth=1")
    (ring,) = boxes(page, ".ring")
    nested = boxes(page, ".side .event[data-label=Expression] .chip")
    assert [overlap(ring, chip) for chip in nested] == [False, True, False]
    assert len(shown(page, ".stroke.related")) == 3
    assert "Theme: Expression “expression”(Theme: Bb)" in page.inner_text("#details")


def test_one_event_type_keeps_all_its_arguments_unless_they_score_too_low(show):
    page = show(shared_trigger())
    only(page, "Rise")
    assert [len(shown(page, each)) for each in (".fact", ".side .event", ".role")] == [3, 6, 9]
    assert page.inner_text("#counts") == "Relations: 0 · Events: 3"
    page.click(".node:has(.name:has-text('Expression'))")
    assert shown(page, ".sentence mark.trigger") == ["expression"]
    page.fill("#threshold", "0.6")
    assert [len(shown(page, each)) for each in (".heading", ".side .event", ".role")] == [1, 3, 3]


def test_events_nested_as_deep_as_they_may_be_are_listed_in_short(show):
    doc = Doc(Vocab(), ["word"] * 100)
    event = Event("Rise", doc[:1])
    for i in range(1, 100):
        twice = [Argument(role, event.trigger, event=event) for role in ("Cause", "Theme")]
        event = Event("Rise", doc[i : i + 1], twice)
    set_events(doc, [event])
    page = show(doc)
    assert page.inner_text("#facts-note") == "100 distinct facts"
    assert max(text.count("Rise") for text in shown(page, ".statement")) == 15


def test_after_back_the_controls_and_the_picture_agree(show):
    page = show(reports())
    page.uncheck("[value=SUES]")
    page.fill("#threshold", "0.65")
    show(make())
    page.go_back()
    page.wait_for_function("() => document.getElementById('least').value === '0.65'")
    assert page.input_value("#threshold") == "0.65" and not page.is_checked("[value=SUES]")
    assert shown(page, ".relation .caption") == ["BUYS", "BUYS"]


def test_the_footer_describes_what_is_highlighted(show):
    page = show(reports()[0])
    hint = page.inner_text("#details")
    page.click(".relation[data-label=BUYS] .caption")
    page.hover(".relation[data-label=OWNS] .caption")
    assert shown(page, ".active .caption") == ["BUYS"]
    assert page.inner_text("#details").startswith("BUYS(")
    page.uncheck("[value=OWNS]")
    assert page.inner_text("#details").startswith("BUYS(")
    page.uncheck("[value=BUYS]")
    assert page.inner_text("#details") == hint and not page.locator(".active").count()


def test_tab_follows_the_text_a_document_can_be_skipped_and_escape_clears(show):
    text = "Acme/ORG sued Bolt/ORG . Cog/ORG owns Dyno/ORG and Echo/ORG"
    doc = make(("C", 2, 4, 1), ("A", 1, 0, 1), ("B", 2, 3, 1), text=text, name="first")
    set_events(doc, [Event("Suit", doc[1:2], [Argument("Target", doc.ents[1])])])
    page = show([doc, make(name="second")])
    page.focus(".document summary")
    stops = []
    for _ in range(6):
        page.keyboard.press("Tab")
        stops.append(focused(page)[:6])
    assert stops == ["Skip t", "A(Bolt", "Suit “", "Target", "B(Cog,", "C(Cog,"]
    page.keyboard.press("Escape")
    assert not page.locator(".active").count() and "Cog" not in page.inner_text("#details")
    page.press(".document .skip", "Enter")
    assert focused(page).startswith("second")
    page.press(".node:has-text('Cog')", "Enter")
    assert len(shown(page, ".fact")) == 2
    page.keyboard.press("Escape")
    assert len(shown(page, ".fact")) == 4


def many():
    text = "Acme/ORG bought Firm{}/ORG " + "and so on . " * 30
    labels = ("BUYS", "OWNS")
    return [make((labels[n % 2], 0, 1, 1), text=text.format(n), name=f"d{n}") for n in range(40)]


def test_the_reader_never_loses_the_place(show):
    page = show(many())
    page.click("#fold")
    page.locator(".fact").last.scroll_into_view_if_needed()
    row = page.locator(".fact:has-text('Firm30')")
    row.locator("summary").click()
    row.locator(".source").click()
    page.wait_for_timeout(200)
    (arc,), (row_box,) = boxes(page, ".document .active .caption"), boxes(page, ".fact[open]")
    assert boxes(page, "header")[0]["bottom"] < arc["top"] < boxes(page, "footer")[0]["top"]
    page.go_back()
    page.wait_for_selector(".source:focus")
    top = row.bounding_box()["y"]
    page.fill("#threshold", "0.5")
    assert row.bounding_box()["y"] == pytest.approx(top, abs=2) and row_box["top"] < top

    row.locator(".source").press("Enter")
    page.wait_for_timeout(200)
    page.fill("#search", "nobody")
    page.fill("#search", "")
    assert 0 < page.locator(".document[open] .relation").bounding_box()["y"] < 768
    page.locator(".document[open] .mention").last.click()
    assert shown(page, ".statement") == ["Acme BUYS → Firm30"]


def test_the_search_finds_every_trigger_and_a_document_and_all_about_forgets_it(show):
    docs = reports()
    for doc, trigger in ((docs[0], "bought"), (docs[2], "took")):
        set_events(doc, [Event("Deal", phrase(doc, trigger), [Argument("Buyer", doc.ents[0])])])
    set_info(docs[1], DocInfo("news/17.txt"))
    page = show(docs)
    page.fill("#search", "17.txt")
    assert shown(page, ".statement") == ["Dyno SUES → Émile Works"]
    page.fill("#search", "took")
    assert shown(page, ".statement .label") == ["Deal"]
    page.click(".node[data-entity]")
    assert len(shown(page, ".fact")) == 3 and page.input_value("#search") == ""


def test_small_screens_shrink_no_text(show, predictions):
    page = show(predictions[0][:20], gold=predictions[1][:20])
    scale = "element.getBoundingClientRect().width / element.width.baseVal.value"
    try:
        page.set_viewport_size({"width": 1024, "height": 700})
        page.wait_for_timeout(200)
        assert min(shown(page, "#graph, .side svg", scale)) > 0.9
        assert boxes(page, "#graph")[0]["width"] <= boxes(page, "#network")[0]["width"]
        page.set_viewport_size({"width": 390, "height": 700})
        page.wait_for_selector(".prose .found .badge")
        assert not shown(page, ".side svg")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    finally:
        page.set_viewport_size({"width": 1366, "height": 768})


def test_two_pages_have_their_own_titles(show):
    assert show(reports()).title() == "a and 3 more"
    assert show(make()).title() == "“Acme bought Bolt and Cog .”"


@pytest.mark.parametrize(
    "markup",
    ['"></svg></script><img src=x onerror=alert(1)>', "<!--<script>", "__proto__", "(.*\\"],
)
def test_users_text_stays_text_in_a_notebook(show, markup):
    doc = Doc(Vocab(), [markup, "x", "y"])
    head, tail = Span(doc, 0, 1, markup), Span(doc, 2, 3, markup)
    set_relations(
        doc, [Relation(markup, (head, tail), roles=(markup, "b"), attrs={markup: markup})]
    )
    set_events(doc, [Event(markup, head, [Argument(markup, tail)])])
    set_info(doc, DocInfo(markup))
    frame = show(render(doc, title=markup)._repr_html_()).frames[1]
    frame.fill("#search", markup)
    assert shown(frame, ".statement .name") == [markup, "y", "y"]
    frame.press(".node[data-entity='0']", "Enter")
    assert shown(frame, "h1, h3, .sentence mark:first-child") == [markup] * 3
    assert frame.text_content(".node[data-entity='0'] title") == f"{markup} ({markup})"
    assert (frame.locator("script").count(), frame.locator("img").count()) == (1, 0)


def test_a_models_mistakes_are_marked_and_counted_as_they_are_scored(show, predictions):
    outcomes = []
    for example in map(Example, *predictions):
        events = compare_events(example.y, example.x._.events)
        outcomes += compare_relations(example.y, example.x._.relations)
        outcomes += events["trigger"] + events["argument"]
    right, missed, false = (
        sum((each.gold, each.matched) == kind for each in outcomes)
        for kind in ((False, True), (True, False), (False, False))
    )
    assert min(right, missed, false) > 0
    page = show(predictions[0], gold=predictions[1])
    assert page.inner_text("#counts") == f"Right: {right} · Missed: {missed} · False: {false}"
    page.check("#mistakes")
    page.check("#worst-first")
    signs = shown(page, ".sign")
    assert (signs.count("○"), signs.count("✗")) == (missed, false)
    mistakes = [sum(map(int, re.findall(r"\d+", text)[1:])) for text in downwards(page, ".counts")]
    assert mistakes == sorted(mistakes, reverse=True) and mistakes[0] > mistakes[-1] > 0
    assert shown(page, "#graph .false, #graph .missed") and not shown(
        page, ".found .relation.right"
    )


def test_a_models_graph_is_legible_and_each_edge_leads_to_its_sentences(show, predictions):
    page = show(predictions[0])
    texts = boxes(page, ".node .chip, .edge .backdrop")
    assert len(texts) > 20 and not any(overlap(*pair) for pair in combinations(texts, 2))
    sentences = {sentence.text for doc in predictions[0] for sentence in doc.sents}
    for edge in page.locator(".edge").all()[:3]:
        edge.press("Enter")
        assert shown(page, ".fact[open]", "element.dataset.fact") == [
            edge.get_attribute("data-fact")
        ]
        assert set() < set(shown(page, ".sentence .text")) <= sentences
    only(page, "ACQUIRED")
    expected = [[r.label for r in doc._.relations].count("ACQUIRED") for doc in predictions[0]]
    assert len(shown(page, ".relation")) == sum(expected) > 0
    assert len(shown(page, ".document h3")) == sum(map(bool, expected))
