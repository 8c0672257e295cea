import numpy as np
import pytest
from review.folders import precision, read_csv, record, reviewing, store

from spacy_depre.render.fact_files import write_fact_files
from spacy_depre.verdicts.estimate import estimate, tally
from spacy_depre.verdicts.sample import Outcome, Sample
from spacy_depre.verdicts.thresholds import choose_thresholds


def population(size=1500):
    """Rows of three labels. One is mostly wrong, and high scores are more often right."""
    chance = np.random.default_rng(0)
    labels, scores = chance.choice(3, size, p=[0.6, 0.3, 0.1]), chance.uniform(0.5, 1, size)
    is_right = chance.random(size) < np.where(labels == 2, 0.2, 2 * scores - 0.85)
    return Sample(np.arange(size, dtype=np.uint64), labels, scores, "ABC"), is_right


ROWS, IS_RIGHT = population()


def drawn(seed, count, sought=()):
    sample = ROWS.shuffled(np.random.default_rng(seed).random(len(ROWS)), str(seed))
    outcomes = {int(f): Outcome("ABC"[ROWS.labels[f]], bool(IS_RIGHT[f]), False) for f in sought}
    for _, fact in zip(range(count), sample.waiting(outcomes), strict=False):
        outcomes[fact] = Outcome("ABC"[ROWS.labels[fact]], bool(IS_RIGHT[fact]), True)
    return sample, outcomes


@pytest.mark.parametrize("sought", [(), np.flatnonzero(~IS_RIGHT)[:100]], ids=["drawn", "sought"])
def test_the_interval_covers_the_precision_of_the_corrected_table(sought):
    covered, errors = [], []
    for seed in range(400):
        sample, outcomes = drawn(seed, 100, sought)
        share, low, high = tally(sample, outcomes).of_table()
        truth = IS_RIGHT.sum() / (len(ROWS) - sum(not o.is_right for o in outcomes.values()))
        covered.append(low <= truth <= high)
        errors.append(share - truth)
        assert high - low <= 0.2
    assert 0.92 < np.mean(covered) < 0.985 and abs(np.mean(errors)) < 0.006


def test_every_start_of_the_order_has_each_stratum_in_its_share():
    sample, _ = drawn(0, 0)
    for size in (20, 100, 700):
        counts = np.bincount(sample.strata[:size], minlength=18)
        assert abs(counts - np.bincount(ROWS.strata) * size / len(ROWS)).max() < 2


def test_sought_rows_give_no_figure_and_skipping_the_wrong_ones_no_false_one():
    assert estimate(*drawn(0, 0, range(200)))["precision"] is None
    sample, outcomes = drawn(0, 200)
    figures = estimate(sample, {fact: each for fact, each in outcomes.items() if each.is_right})
    assert figures["interval"][0] < IS_RIGHT.mean() and figures["skipped"] > 0


def test_the_verdicts_that_it_asks_for_narrow_the_interval_as_promised():
    goal = estimate(*drawn(0, 100))["next"]
    low, high = estimate(*drawn(0, 100 + goal["verdicts"]))["interval"]
    assert high - low == pytest.approx(goal["width"], abs=0.015)


def test_thresholds_reach_the_target_or_say_why_not():
    sample, outcomes = drawn(0, 300)
    kept = sample.above(choose_thresholds(sample, outcomes, 0.9))
    assert len(kept) > 400 and IS_RIGHT[kept.facts].mean() > 0.85
    assert choose_thresholds(sample, outcomes, 0.5) == {}
    with pytest.raises(ValueError, match="at least 20 verdicts"):
        choose_thresholds(*drawn(0, 10), 0.9)
    tossed = {fact: each._replace(is_right=fact % 3 == 0) for fact, each in outcomes.items()}
    with pytest.raises(ValueError, match="No thresholds make the table 90% right"):
        choose_thresholds(sample, tossed, 0.9)


def firms(numbers):
    """The rows with high scores are right."""
    text = "[Norvik] bought [Firm{}]."
    return [record(text.format(n), ("BUYS", 0, 1, 0.99 if n % 2 else 0.55)) for n in numbers]


def by_number(fact):
    return "right" if int(fact["members"][1]["entity"]["name"][4:]) % 2 else "wrong"


def test_the_figure_follows_verdicts_and_thresholds_and_says_when_it_is_out_of_date(tmp_path):
    write_fact_files(store(tmp_path, firms(range(200))), model="first")
    with reviewing(tmp_path) as reviewer:
        for _ in range(44):
            reviewer.draw(by_number)
        at_once = reviewer.precision()
        reviewer.table()
        assert precision(tmp_path) == at_once and not at_once["out_of_date"]
        assert at_once["uncorrected"]["precision"] == 0.5
        assert at_once["precision"] == at_once["labels"]["BUYS"]["precision"] == round(100 / 178, 4)
        assert "56% right" in (tmp_path / "facts.html").read_text("utf-8")
        store(tmp_path, firms(range(220)))
        reviewer.table()
        assert precision(tmp_path)["out_of_date"]
        for _ in range(reviewer.precision()["skipped"] + 1):
            reviewer.draw(by_number)
        assert not reviewer.precision()["out_of_date"] and reviewer.precision()["sample"] > 44

        reviewer.keep(target=0.9)
        assert len(reviewer.table()) == 110 == precision(tmp_path)["rows"]
        assert {row["score"] for row in read_csv(tmp_path / "facts.csv")} == {"0.99"}
        assert "chose the thresholds" in precision(tmp_path)["note"]
        for _ in range(20):
            reviewer.draw(by_number)
        assert (reviewer.precision()["sample"], reviewer.precision()["note"]) == (20, "")
    summary = write_fact_files(store(tmp_path, firms(range(210))), model="second")
    assert (summary.precision["precision"], summary.precision["sample"]) == (1, 0)
    assert "earlier model" in (tmp_path / "facts.html").read_text("utf-8")
