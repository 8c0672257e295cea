"""Scores and tuning from raw text, behind a scripted mention finder."""

import json
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest
import spacy
from evaluation.toy import corpus, news, scripted
from spacy.language import Language
from spacy.tokens import Span

from spacy_depre import Relation, set_judged, set_relations
from spacy_depre.annotations import DocInfo, set_info, set_mentions

CALLS = Counter()


@Language.component("counted_splitter", assigns=["token.is_sent_start"])
def counted_splitter(doc):
    CALLS["split", doc.text] += 1
    return doc


@Language.factory(
    "toy_finder", assigns=["doc.spans", "doc.ents"], default_config={"threshold": 0.5}
)
class ToyFinder:
    """Every firm but Avo scores 0.37, and a verb is a false mention that scores 0.32."""

    def __init__(self, nlp, name, threshold: float):
        self.threshold = threshold

    def predict(self, docs):
        CALLS.update(("find", doc.text) for doc in docs)
        return [
            [0.9 if t.text == "Avo" else 0.37 if t.is_title else 0.32 for t in d[:3]] for d in docs
        ]

    def set_annotations(self, docs, scores):
        for doc, own in zip(docs, scores, strict=True):
            kept = [i for i, score in enumerate(own) if score >= self.threshold]
            set_mentions(doc, [Span(doc, i, i + 1, "ORG") for i in kept])

    def __call__(self, doc):
        self.set_annotations([doc], self.predict([doc]))
        return doc


@Language.factory("toy_linker", assigns=["doc._.relations"], default_config={"threshold": 0.4})
class ToyLinker:
    """Links all mentions, with less confidence in a text about meeting."""

    def __init__(self, nlp, name, threshold: float):
        self.threshold = threshold

    def __call__(self, doc):
        score = 0.62 if doc[1].text == "met" else 0.8
        pairs = combinations(doc.ents, 2) if score >= self.threshold else ()
        set_relations(doc, [Relation("SUED", pair, score) for pair in pairs])
        return doc


@pytest.fixture
def nlp():
    CALLS.clear()
    nlp = spacy.blank("xx")
    for name in ("counted_splitter", "toy_finder", "toy_linker"):
        nlp.add_pipe(name)
    return nlp


def test_all_thresholds_are_tuned_from_one_parse_of_the_raw_text(evaluate, nlp):
    docs = corpus(["sued", "met"])
    metrics = evaluate(nlp, docs, "--tune", "overall", "--save", "--plot", "plot.svg")
    assert {(step, doc.text): 1 for doc in docs for step in ("split", "find")} == CALLS
    assert metrics["tuned"] == {
        "toy_finder": {"threshold": 0.35, "before": {}},
        "toy_linker": {"threshold": 0.65, "before": {"rel_micro_f": 0}},
    }
    raw = evaluate(None, docs)["raw_text"]
    assert raw == metrics["raw_text"]
    assert raw["rel_micro_f"] == raw["rel_mention_f"] == metrics["rel_micro_f"] == 1
    assert "from raw text" in Path("plot.svg").read_text()


def test_the_finder_stays_where_it_is_for_a_gain_within_the_noise(evaluate, nlp):
    """Only the last text needs a lower threshold."""
    docs = [news("Avo sued Avo") for _ in range(60)] + [news("Avo sued Bex")]
    metrics = evaluate(nlp, docs, "--tune", "overall")
    assert metrics["tuned"]["toy_finder"]["threshold"] == 0.5
    assert metrics["raw_text"]["rel_micro_r"] == 60 / 61


def test_raw_text_has_the_intervals_confusions_and_errors(evaluate, nlp):
    docs = corpus(["sued"])
    metrics = evaluate(nlp, docs, "--errors", "errors.jsonl")
    raw = metrics["raw_text"]
    assert (metrics["rel_micro_f"], metrics["rel_confusions"]) == (1, [])
    assert [(row["kind"], row["count"]) for row in raw["rel_confusions"]] == [("missed", 20)]
    assert raw["rel_misses"] == {"missed": 20, "mention_missed": 20}
    low, high = raw["intervals"]["rel_mention_f"]
    assert low < raw["rel_mention_f"] == pytest.approx(1 / 3) and high > 1 / 3
    errors = [json.loads(line) for line in Path("errors.jsonl").read_text().splitlines()]
    assert [(error["raw_text"], error["mention_missed"]) for error in errors] == [(True, True)] * 20
    assert evaluate.output.index("From raw text") < evaluate.output.index("With the data's")


def test_marked_pairs_neither_blame_other_mentions_nor_tune_the_finder(evaluate, nlp):
    docs = corpus(["sued", "met"])
    for doc in docs:
        set_judged(doc, [doc.ents])
    nlp.get_pipe_config("toy_finder")["threshold"] = 0.1
    nlp.get_pipe_config("toy_linker")["threshold"] = 0.7
    metrics = evaluate(nlp, docs, "--tune", "overall")
    raw = metrics["raw_text"]
    assert raw["rel_micro_f"] == raw["rel_mention_r"] == 1
    assert raw["rel_mention_p"] is raw["rel_mention_f"] is None
    assert "toy_finder" not in metrics["tuned"] and "only marked" in evaluate.output


def judged_sample(docs, **meta):
    for doc in docs:
        set_judged(doc, [doc.ents], directed=True)
        set_info(doc, DocInfo(meta=meta))
    return docs


@pytest.mark.parametrize(
    ("verbs", "threshold", "meta", "precision"),
    [
        (["sued", "met"], 0.4, {}, 0.5),
        (["sued"], 0.4, {}, 1),
        (["sued", "met"], 0.7, {"judged_sample": True}, 1),
    ],
)
def test_a_judged_sample_of_the_pipelines_output_gives_only_precision(
    evaluate, nlp, verbs, threshold, meta, precision
):
    nlp.get_pipe_config("toy_finder")["threshold"] = 0.35
    nlp.get_pipe_config("toy_linker")["threshold"] = threshold
    metrics = evaluate(nlp, judged_sample(corpus(verbs), **meta), "--unseen-in", "data.spacy")
    for scores in (metrics, metrics["raw_text"]):
        shown = {key for key, value in scores.items() if isinstance(value, float)}
        assert shown == {"rel_micro_p", "rel_macro_p"} and scores["rel_micro_p"] == precision
        assert {key for key, value in scores["intervals"].items() if value} == {"rel_micro_p"}
        assert scores["rel_per_type"]["SUED"]["r"] is None
    assert f"rel_micro {100 * precision:.2f} - -" in " ".join(evaluate.output.split())
    assert "rel_mention" not in evaluate.output and "precision and nothing else" in evaluate.output


def test_a_judged_sample_can_raise_a_threshold_for_precision_but_not_tune_for_f1(evaluate):
    nlp, docs = graded((0.9, 30, 0), (0.6, 5, 20), (0.2, 1, 0))
    judged_sample(docs, judged_sample=True)
    assert "Cannot tune for F1" in evaluate(nlp, docs, "--tune", "overall", fails=True)
    assert "Cannot plot recall" in evaluate(None, docs, "--plot", "plot.svg", fails=True)
    for precision, threshold in (("0.9", 0.65), ("0.5", 0.4)):
        metrics = evaluate(None, docs, "--precision", precision)
        assert metrics["tuned"]["scripted_relations"]["threshold"] == threshold
        assert (
            metrics["precision"]["rel_micro"]["r"] is None and "at a recall" not in evaluate.output
        )


def graded(*bands):
    """A band is a score, with how many right and wrong predictions have it."""
    rows = [(score, n < right) for score, right, wrong in bands for n in range(right + wrong)]
    docs = [news(f"Firm{n} {'sued' if right else 'met'} Bex") for n, (_, right) in enumerate(rows)]
    return scripted([(d, [("SUED", 0, 2, s)]) for d, (s, _) in zip(docs, rows, strict=True)]), docs


def test_the_most_recall_at_a_precision_is_saved(evaluate):
    nlp, docs = graded((0.975, 30, 0), (0.82, 16, 4), (0.52, 10, 10))
    metrics = evaluate(nlp, docs, "--precision", "0.9", "--save")
    assert metrics["precision"]["rel_micro"]["status"] == "reached"
    assert "92.0% of 50 predictions (95% interval 81.2% to 96.8%)" in evaluate.output
    again = evaluate(None, docs)
    assert (again["rel_micro_p"], again["rel_micro_r"]) == (0.92, 46 / 56)


@pytest.mark.parametrize(
    ("bands", "status", "message"),
    [
        ([(0.9, 30, 10), (0.5, 5, 10)], "unreachable", "cannot be reached. The best is 75.0%"),
        ([(0.9, 5, 0), (0.5, 20, 20)], "too_few", "fewer are too few to tell"),
        ([(0.9, 8, 0), (0.5, 2, 4)], "too_few", "too small to tell"),
    ],
)
def test_a_precision_out_of_reach_changes_nothing(evaluate, bands, status, message):
    nlp, docs = graded(*bands)
    assert message in evaluate(nlp, docs, "--precision", "0.9", "--save", fails=True)
    metrics = json.loads(Path("metrics.json").read_text())
    assert (metrics["precision"]["rel_micro"]["status"], metrics["tuned"]) == (status, None)
    assert metrics["rel_micro_r"] == 1
    assert spacy.load("model").get_pipe("scripted_relations").threshold == 0.4
