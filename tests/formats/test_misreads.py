"""Inputs that could be read wrongly without a word. Each test covers one kind."""

from pathlib import Path

import pytest
from formats.samples import BIOC, SAMPLES, TYPE_SYSTEM, XMI, lines, mentions, triples

from spacy_depre.annotations import get_info, get_judged
from spacy_depre.annotations.judged import has_partial_mentions
from spacy_depre.formats import output
from spacy_depre.formats.resolve import same_words

CASES = Path(__file__).with_name("cases") / "convert"
BUYS = ("Norvik", "BUYS", "Tessel")
DEAL = "Norvik bought Tessel from Orlund."
NORVIK, TESSEL, ORLUND = (0, 6), (14, 20), (26, 32)


@pytest.fixture
def case(convert):
    return lambda name, *flags: convert({}, *flags, path=str(CASES / name))


def found(outcome):
    return [each for doc in outcome.read() for each in triples(doc)]


def table(column, *cells, label="relation"):
    """A row for Norvik and Tessel, one for Norvik and Orlund, and one for Tessel and Orlund."""
    pairs = zip(["Norvik,Tessel", "Norvik,Orlund", "Tessel,Orlund"], cells, strict=False)
    rows = [f"{DEAL},{pair},BUYS,{cell}\n" for pair, cell in pairs]
    return {"a.csv": "".join([f"text,head,tail,{label},{column}\n", *rows])}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("verdict_typo.csv", [BUYS]),
        ("verdict_wahr.csv", [BUYS]),
        ("verdict_false.jsonl", [BUYS]),
        ("quote.tsv", [BUYS, ("Orlund", "BUYS", "Marwick"), ("Zelmar", "BUYS", "Bexley")]),
        ("triples_htl.jsonl", [("Norvik", "bought", "Tessel"), ("Ida Brenn", "founded", "Orlund")]),
        ("inception_bioc.xml", [("Ida", "RUNS", "Orvane"), ("Tom", "SUED", "Tessel")]),
        ("uima_two_labels", [("Ida", "FOUNDED", "Orvane"), ("Ida", "RUNS", "Orvane")]),
        ("bioc_greek.json", [("Zelvatin-α", "Affects", "TNF-α"), ("Morvanib", "Affects", "IL-1β")]),
    ],
)
def test_each_case_gives_its_relations(case, name, expected):
    assert found(case(name)) == expected


@pytest.mark.parametrize("column", ["correct", "Is correct?", "verdict", "label", "gold"])
def test_an_odd_verdict_costs_only_its_row(convert, column):
    outcome = convert(table(column, "Yes", "no", "maybe"))
    assert triples(outcome.doc) == [BUYS]
    assert not get_judged(outcome.doc).covers([TESSEL, ORLUND])
    assert f"line 4: `{column}` is 'maybe'" in outcome.output


def test_an_odd_cell_among_labels_that_are_verdicts(convert):
    outcome = convert(table("label", "1", "0", "?", label="note"))
    assert triples(outcome.doc) == [("Norvik", "RELATED", "Tessel")]
    assert "line 4: `label` is '?'" in outcome.output


def test_verdicts_that_are_unknown_or_missing_relate_nothing(convert):
    assert "the column `correct` holds 'duff'" in convert(table("correct", "good", "duff")).error
    assert "the column `label` holds 'duff'" in convert(table("label", "good", "duff")).error
    assert found(convert(table("correct", "", ""))) == []
    assert "name it `correct`" in convert(table("stimmt", "ja", "nein")).output


def test_a_column_that_numbers_the_labels_is_no_verdict(convert):
    rows = f"{DEAL},Norvik,Tessel,BUYS,0\n{DEAL},Orlund,Tessel,SELLS,2\n"
    doc = convert({"a.csv": f"text,head,tail,relation,label\n{rows}"}, "--strict").doc
    assert triples(doc) == [BUYS, ("Orlund", "SELLS", "Tessel")]


def test_a_verdict_judges_only_its_label(convert):
    files = table("correct", "yes", "no")
    judged = get_judged(convert(files).doc)
    assert judged.labels_of([NORVIK, TESSEL]) == judged.labels_of([NORVIK, ORLUND]) == {"BUYS"}
    assert not judged.covers([ORLUND, NORVIK])
    renamed = get_judged(convert(files, "--rename", "BUYS=OWNS").doc)
    assert renamed.labels_of([NORVIK, ORLUND]) == {"OWNS"}


def test_denying_one_part_of_a_merged_label_does_not_deny_the_whole(convert):
    files = {"a.csv": table("correct", "yes", "no")["a.csv"] + f"{DEAL},Orlund,Tessel,SELLS,yes\n"}
    doc = convert(files, "--rename", "BUYS=DEAL", "--rename", "SELLS=DEAL").doc
    judged = get_judged(doc)
    assert judged.covers([NORVIK, TESSEL], "DEAL") and not judged.covers([NORVIK, ORLUND], "DEAL")


def test_verdicts_on_scored_results_are_marked_as_a_sample(convert):
    scored = convert(table("score,correct", "0.9,yes", "0.6,no")).doc
    assert get_info(scored).meta == {"judged_sample": True}
    assert get_info(convert(table("correct", "yes", "no")).doc).meta == {}


def test_triples_may_have_verdicts(convert):
    listed = [
        {"head": "Norvik", "label": "BUYS", "tail": tail, "correct": tail == "Tessel"}
        for tail in ("Tessel", "Orlund")
    ]
    doc = convert({"a.jsonl": lines({"text": DEAL, "triples": listed})}, "--strict").doc
    assert triples(doc) == [BUYS] and not get_judged(doc).covers([TESSEL, ORLUND])


def test_stray_quotes_between_commas_swallow_no_rows(convert):
    text = (CASES / "quote.tsv").read_text().replace(",", "").replace("\t", ",")
    assert "line 2: a cell holds what looks like another row" in convert({"a.csv": text}).error


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1), (1, 0, 2)])
@pytest.mark.parametrize("text", ["Norvik buys Tessel.", "NORVIK BUYS TESSEL", "norvik got tessel"])
def test_the_order_of_triples_is_told_from_the_text(convert, order, text):
    record = {"text": text, "triples": [[BUYS[i] for i in order]]}
    (relation,) = convert({"a.jsonl": lines(record)}, "--strict").doc._.relations
    assert (relation.label, relation.head.start) == ("BUYS", 0)


def test_triples_of_no_clear_order_are_refused(convert):
    listed = [
        ["Norvik", "Tessel", "BUYS"],
        ["Orlund", "Tessel", "SELLS"],
        ["Norvik", "X", "Orlund"],
    ]
    error = convert({"a.jsonl": lines({"text": DEAL, "triples": listed})}).error
    assert "could be head, tail, label, or else head, label, tail" in error


def test_a_triple_goes_to_the_sentence_that_states_it(case):
    doc = case("triples_rep.jsonl", "--strict").doc
    assert [(r.label, r.head.sent.text, r.tail.sent.text) for r in doc._.relations] == [
        ("BUYS", "Norvik bought Tessel.", "Norvik bought Tessel."),
        ("SUED", "Tessel later sued Norvik.", "Tessel later sued Norvik."),
    ]


def test_a_triple_that_several_sentences_could_state_is_not_taught(convert):
    text = "Norvik met Tessel. Norvik then took Tessel over. Orlund got Pavik."
    listed = [list(BUYS), ["Orlund", "BUYS", "Pavik"], ["Norvik", "MET", "Orlund"]]
    outcome = convert({"a.jsonl": lines({"text": text, "triples": listed})})
    assert BUYS not in triples(outcome.doc) and "several sentences could state" in outcome.output
    judged = get_judged(outcome.doc)
    assert not judged.covers([(19, 25), (36, 42)]) and judged.covers([(60, 65), (49, 55)])


@pytest.mark.parametrize(
    "more",
    [
        {"entityMentions": [{"text": "Norvik", "label": "A"}, {"text": "Tessel", "label": "B"}]},
        {"entities": {"norvik": "A", "Tessel": "B"}},
        {"entity_list": [["Norvik", "A"], ["Tessel", "B"]]},
        {
            "triples": [
                {"subject": "Norvik", "subject_type": "A", "predicate": "BUYS"}
                | {"object": {"@value": "Tessel"}, "object_type": {"@value": "B"}}
            ]
        },
    ],
)
def test_triples_keep_the_types_that_their_record_gives(convert, more):
    doc = convert({"a.jsonl": lines({"text": DEAL, "triples": [BUYS]} | more)}, "--strict").doc
    assert mentions(doc) == [("Norvik", "A"), ("Tessel", "B")]


def test_types_from_real_shapes(case):
    assert mentions(case("nyt_types.jsonl").doc) == [("Ida", "PERSON"), ("Orvane", "ORGANIZATION")]
    types = dict(mentions(case("inception_bioc.xml", "--strict").doc))
    assert types == {"Ida": "PER", "Tom": "PER", "Orvane": "ORG", "Tessel": "ORG"}


def test_a_layers_name_as_a_label_is_reported(convert):
    uima = {"a.xmi": XMI.replace(' kind="buys"', ""), "TypeSystem.xml": TYPE_SYSTEM}
    for files in (uima, {"a.xml": BIOC.replace(">buys<", ">webanno.custom.Deal<")}):
        outcome = convert(files)
        assert triples(outcome.doc)[0][1] == "Deal" and "named after its layer" in outcome.output


@pytest.mark.parametrize(
    ("words", "claimed", "same"),
    [
        ("TNF-α", "TNF-alpha", True),
        ("Crohn’s", "Crohn's", True),
        ("Café", "Cafe\u0301", True),
        ("5 µg", "5 ug", True),
        ("NF-α.", "TNF-a", False),
        ("😀 Abc", "Abc", False),
        ("甲乙", "ab", False),
        ("TNF-α", "TNF-β", False),
    ],
)
def test_a_quote_may_spell_a_span_in_ascii(words, claimed, same):
    assert same_words(words, claimed) == same


def test_html_tasks_are_refused_by_name(case):
    assert "this task is HTML or a dialogue" in case("label_studio_html.json").error


@pytest.mark.parametrize("name", ["semeval", "tacred", "spouse", "pairs", "opennre", "doccano"])
def test_data_says_whether_it_marks_all_mentions(convert, name):
    assert has_partial_mentions(convert(SAMPLES[name]).doc) == (name != "doccano")


def test_a_folders_own_file_is_not_overwritten(convert):
    first = convert(SAMPLES["jsonl"]).path.read_bytes()
    assert "is both an input and an output" in convert({"a.spacy": first}, out="in/a.spacy").error


def test_a_failed_split_leaves_the_earlier_one_whole(convert, monkeypatch, tmp_path):
    files = {"a.jsonl": lines(*({"version": 1, "text": text} for text in "abcd"))}
    assert convert(files, "--split", "0.5,0.5", out=str(tmp_path)).code == 0
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    fails = iter([False, True])

    def build_docs(*_):
        if next(fails):
            raise ValueError("The parser failed.")
        return []

    monkeypatch.setattr(output, "build_docs", build_docs)
    with pytest.raises(ValueError, match="The parser failed"):
        convert(files, "--split", "0.5,0.5", out=str(tmp_path))
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before
