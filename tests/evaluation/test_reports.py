import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
import spacy
import srsly
from evaluation.toy import FIRMS, corpus, news, scripted
from thinc.api import Config

from spacy_depre import Relation, get_relations, set_judged, set_relations, to_record
from spacy_depre.annotations.docbin import write_docs
from spacy_depre.evaluation.saving import save_thresholds


@pytest.fixture
def mixed():
    """One right answer, and one mistake of each kind. The missed relation crosses sentences."""
    long = news("Avo met Elk", *["Bex met Elk"] * 14)
    set_relations(long, [Relation("SUED", (long[:1], long[58:59]))])
    cases = [
        (news("Avo bought Bex"), [("BOUGHT", 0, 2, 0.9)]),
        (news("Avo bought Cuna"), [("BOUGHT", 2, 0, 0.8)]),
        (news("Avo sued Bex"), [("BOUGHT", 0, 2, 0.7)]),
        (news("Avo met Bex"), [("SUED", 0, 2, 0.6)]),
        (long, []),
    ]
    return scripted(cases), [doc for doc, _ in cases]


def test_scores_and_breakdowns(evaluate, mixed):
    metrics = evaluate(*mixed)
    assert (metrics["rel_micro_f"], metrics["rel_macro_f"]) == pytest.approx((0.25, 0.2))
    assert metrics["rel_counts"] == {"micro": {"gold": 4, "found": 1, "predicted": 4, "right": 1}}
    assert {k: row["gold"] for k, row in metrics["rel_by_sentence"].items()} == {
        "same": 3,
        "cross": 1,
    }
    assert {k: row["gold"] for k, row in metrics["rel_by_length"].items()} == {
        "1-49": 3,
        "50-99": 1,
    }
    assert [tuple(row.values()) for row in metrics["rel_confusions"]] == [
        ("wrong_direction", "BOUGHT", "BOUGHT", 1),
        ("wrong_label", "SUED", "BOUGHT", 1),
        ("spurious", None, "SUED", 1),
        ("missed", "SUED", None, 1),
    ]
    assert metrics["raw_text"] is metrics["ceiling"] is metrics["unseen"] is None


def test_a_score_with_nothing_to_divide_by_is_not_printed(evaluate):
    doc = news("Avo sued Bex")
    evaluate(scripted([(doc, [("SUED", 0, 2, 0.1)])]), [doc])
    assert "rel_micro - 0.00 0.00 rel_macro" in " ".join(evaluate.output.split())


def test_errors_are_shown_in_context(evaluate, mixed):
    evaluate(*mixed, "--errors", "errors.jsonl")
    turned, _, spurious, missed = map(json.loads, Path("errors.jsonl").read_text().splitlines())
    assert (turned["context"], turned["document"]) == ("[Avo] bought [Cuna] .", 2)
    assert [span["text"] for span in turned["predicted"]["spans"]] == ["Cuna", "Avo"]
    assert (spurious["gold"], spurious["predicted"]["score"]) == (None, 0.6)
    assert missed["context"].startswith("[Avo] met") and missed["context"].endswith("[Elk] .")


def test_details_are_scored_and_their_mistakes_shown(evaluate):
    docs = [news(f"Avo bought {firm}", "Fen met Gar") for firm in FIRMS[1:]]
    for doc in docs:
        set_relations(doc, [Relation("BOUGHT", doc.ents[:2], details={"price": doc[4:5]})])
    rows = [
        ("BOUGHT", 0, 2, 1, 4),
        ("BOUGHT", 0, 2, 1, 6),
        ("BOUGHT", 0, 2, 1),
        ("SUED", 0, 2, 1, 4),
    ]
    nlp = scripted([(doc, [row]) for doc, row in zip(docs, rows, strict=True)])
    metrics = evaluate(nlp, docs, "--errors", "errors.jsonl")
    assert metrics["rel_counts"]["detail"] == {"gold": 4, "found": 1, "predicted": 3, "right": 1}
    assert metrics["rel_detail_per_type"]["price"]["r"] == 0.25
    assert "rel_detail 33.33 25.00 28.57 0.00 to" in " ".join(evaluate.output.split())
    errors = list(srsly.read_jsonl("errors.jsonl"))
    assert [(each["of"], each["kind"]) for each in errors] == [
        ("detail", "wrong_span"),
        ("detail", "missed"),
        ("relation", "wrong_label"),
    ]
    assert errors[0]["context"] == "[Avo] bought [Cuna] . [Fen] met Gar ."
    assert errors[0]["predicted"]["relation"] == "BOUGHT"
    assert "rel_detail_f" not in evaluate(None, [news("Avo bought Bex", "Fen met Gar")])


def test_the_plot_has_a_point_for_each_threshold_that_keeps_something(evaluate, mixed):
    mixed[0].rename_pipe("scripted_relations", "a<b&c")
    metrics = evaluate(*mixed, "--plot", "plot.svg")
    picture = ElementTree.parse("plot.svg")
    titles = [title.text for title in picture.iterfind(".//{*}circle/{*}title")]
    assert titles[0] == "Threshold 0.05: P 25.0, R 25.0"
    assert titles[-1] == "Threshold 0.90: P 100.0, R 25.0"
    assert metrics["rel_micro_f"] == 0.25


def test_intervals_are_seeded_and_as_wide_as_theory_says(evaluate):
    docs = corpus(["bought"], [f"Firm{i}" for i in range(11)])[:100]
    nlp = scripted(
        [(doc, [("BOUGHT", 2 * (i % 2), 2 - 2 * (i % 2), 1)]) for i, doc in enumerate(docs)]
    )
    first = evaluate(nlp, docs)["intervals"]
    assert first["rel_micro_f"] == pytest.approx([0.402, 0.598], abs=0.02)
    assert evaluate(None, docs)["intervals"] == first
    assert any(evaluate(None, docs, "--seed", seed)["intervals"] != first for seed in "1234")


def test_unseen_texts_are_scored_apart_with_counts(evaluate, mixed):
    nlp, docs = mixed
    for doc in docs:
        set_judged(doc, [r.args for r in get_relations(doc)] or [(doc[:1], doc[2:3])])
    write_docs(Path("train/a.spacy"), docs[3:])
    write_docs(Path("b.spacy"), docs[:3])
    metrics = evaluate(nlp, docs, "--unseen-in", "train")
    assert (metrics["rel_judged_accuracy"], metrics["unseen"]["rel_judged_accuracy"]) == (0.6, 1)
    counts = metrics["unseen"]["rel_counts"]["judged"]
    assert counts == {"tuples": 3, "right": 3, "right_with_labels": 1}
    metrics = evaluate(None, docs, "--unseen-in", "train", "--unseen-in", "b.spacy")
    assert metrics["unseen"]["documents"] == 0


def test_raw_text_uses_the_pipelines_own_mentions(evaluate, mixed):
    nlp, docs = mixed
    nlp.add_pipe("sentencizer", first=True)
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "ORG", "pattern": firm} for firm in FIRMS[:1]])
    raw = evaluate(nlp, docs[:4])["raw_text"]
    assert (raw["rel_mention_p"], raw["rel_mention_r"]) == (1, 0.5)
    assert evaluate(None, docs, "--no-raw-text")["raw_text"] is None


def two_labels(verb="sued"):
    """BOUGHT is right from 0.72 up, and the other label from 0.22 up."""
    other = verb.upper()
    cases = [(doc, [("BOUGHT", 0, 2, 0.72)]) for doc in corpus(["bought"])]
    cases += [(doc, [(other, 0, 2, 0.22)]) for doc in corpus([verb])]
    cases += [(doc, [("BOUGHT", 0, 2, 0.62), (other, 2, 0, 0.12)]) for doc in corpus(["met"])]
    return scripted(cases), [doc for doc, _ in cases]


def test_tuning_changes_the_pipeline_only_with_save(evaluate):
    nlp, docs = two_labels()
    metrics = evaluate(nlp, docs, "--tune", "overall")
    tuned = metrics["tuned"]["scripted_relations"]
    assert tuned == {"threshold": 0.2, "before": {"rel_micro_f": 0.5}}
    assert metrics["rel_micro_f"] == pytest.approx(0.8)
    assert evaluate(None, docs)["rel_micro_f"] == 0.5


def test_tuning_on_few_facts_is_warned_of(evaluate):
    nlp, docs = two_labels()
    evaluate(nlp, docs, "--tune", "overall")
    assert "follow chance" in evaluate.output
    evaluate(None, docs * 10, "--tune", "overall")
    assert "follow chance" not in evaluate.output


@pytest.mark.parametrize("verb", ["sued", "a:b"])
def test_thresholds_for_each_label_are_saved_and_nothing_else_changes(evaluate, verb):
    nlp, docs = two_labels(verb)
    assert evaluate(nlp, docs, "--tune", "label", "--save")["rel_micro_f"] == 1
    assert evaluate(None, docs)["rel_micro_f"] == 1
    saved = Config().from_disk("model/config.cfg", interpolate=False)
    assert saved["components"]["scripted_relations"]["threshold"] == {"*": 0.2, "BOUGHT": 0.65}
    saved["components"]["scripted_relations"]["threshold"] = 0.4
    assert saved == nlp.config


@pytest.mark.parametrize("label", ["a.b", "per:title", "a b", "a=b", "#a", "$a", "[a]", "@a", "Ä"])
def test_any_label_is_saved_exactly_or_refused(tmp_path, label):
    scripted([]).to_disk(tmp_path)
    path, threshold = tmp_path / "config.cfg", {"*": 0.2, label: 0.3, f"{label}2": 0.5}
    before = path.read_text()
    try:
        save_thresholds(path, {"scripted_relations": {"threshold": threshold}})
    except ValueError as error:
        assert label not in ("a.b", "a b", "Ä")
        assert "--tune overall" in str(error) and path.read_text() == before
    else:
        assert spacy.load(tmp_path).get_pipe("scripted_relations").threshold == threshold


@pytest.mark.parametrize(
    "flags",
    [
        "-o data.spacy",
        "--errors model/config.cfg",
        "-o model/vocab/strings.json",
        "--errors metrics.json",
        "more --errors more/dev.jsonl",
    ],
)
def test_a_report_replaces_no_input_and_no_other_report(evaluate, mixed, flags):
    assert "Give another name" in evaluate(*mixed, *flags.split(), fails=True)


def test_several_inputs_are_scored_together(evaluate, mixed):
    nlp, docs = mixed
    srsly.write_jsonl("more.jsonl", [to_record(doc, tokens=True) for doc in docs[2:]])
    assert evaluate(nlp, docs[:2], "more.jsonl")["rel_counts"] == evaluate(None, docs)["rel_counts"]


def test_a_prediction_counts_only_for_the_labels_that_its_pair_was_judged_for(evaluate):
    docs = [news("Avo sued Bex"), news("Avo met Bex"), news("Avo met Elk")]
    for doc in docs:
        set_judged(doc, [doc.ents], labels=["SUED"])
    rows = [("SUED", 0, 2, 0.9), ("BOUGHT", 0, 2, 0.9)]
    metrics = evaluate(scripted([(docs[0], rows), (docs[1], rows), (docs[2], rows[1:])]), docs)
    assert metrics["rel_counts"] == {
        "micro": {"gold": 1, "found": 1, "predicted": 2, "right": 1},
        "judged": {"tuples": 3, "right": 2, "right_with_labels": 2},
    }
    assert metrics["rel_micro_r"] == 1


def test_bad_input_names_the_remedy(evaluate, mixed):
    nlp, docs = mixed
    assert "no pipeline at" in evaluate(None, docs, fails=True)
    assert "init-config" in evaluate(spacy.blank("en"), docs, fails=True)
    assert "--tune" in evaluate(nlp, docs, "--save", fails=True)
    assert ".svg" in evaluate(None, docs, "--plot", "plot.png", fails=True)
    assert "no document" in evaluate(None, [], fails=True)
    assert "no relations to compare" in evaluate(None, docs[3:4], fails=True)
    for share in ("90", "1", "0", "nan"):
        assert "such as 0.9" in evaluate(None, docs, "--precision", share, fails=True)
