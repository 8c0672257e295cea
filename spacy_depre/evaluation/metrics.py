"""The figures of metrics.json: scores, their breakdowns, and their intervals."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from spacy.tokens import Doc

from ..inputs.keys import text_key
from ..pipeline.interfaces import HasCeiling
from ..scoring.tally import Outcome, Tally
from .curves import Counts, counts_of, f1, label_numbers, precision_recall
from .evaluation import Evaluation
from .extractors import MENTIONS, RELATIONS, ExtractorInfo
from .mistakes import confusions, missed_for_mentions
from .results import DocResult, compare_ceiling, outcomes_of, side_measures, spans_of, summarize
from .support import supported

VERSION = 1
# Fixed, so that the counts of several runs can be added up.
LENGTHS = (1, 50, 100, 200, 300, 500, 1000)

Rows = dict[str, dict[str, float]]
SAMPLES = 1000


def scores_in_detail(evaluation: Evaluation, seed: int) -> dict[str, Any]:
    """The scores, with their breakdowns, confusions and intervals."""
    metrics: dict[str, Any] = {"documents": len(evaluation.references)}
    spread: dict[str, list[float] | None] = {}
    for extractor, results in evaluation.results.items():
        metrics |= extractor_metrics(
            extractor, results, seed, only_precision=extractor in evaluation.only_precision
        )
        spread |= metrics.pop("intervals")
    return {**metrics, "intervals": spread}


def extractor_metrics(
    extractor: ExtractorInfo, results: Sequence[DocResult], seed: int, *, only_precision: bool
) -> dict[str, Any]:
    metrics = summarize(extractor, results)
    for measure in extractor.measures:
        stem = f"{extractor.prefix}_{measure}" if extractor.events else extractor.prefix
        if measure != "trigger":
            metrics[f"{stem}_by_sentence"] = by_sentence(results, measure)
        metrics[f"{stem}_by_length"] = by_length(results, measure)
        metrics[f"{stem}_confusions"] = confusions(results, measure)
        if measure != "trigger" and MENTIONS in results[0].outcomes:
            metrics[f"{stem}_misses"] = missed_for_mentions(results, measure)
    metrics["intervals"] = intervals(extractor, results, seed)
    return supported(metrics, extractor.prefix, results, only_precision=only_precision)


def given_metrics(evaluation: Evaluation, seed: int) -> dict[str, Any]:
    """The top level of the file, from an evaluation with the data's own parse and mentions."""
    ceiling: dict[str, Any] = {}
    for extractor, results in evaluation.results.items():
        if extractor.events and isinstance(extractor.pipe, HasCeiling):
            parsed = [result.predicted for result in results]
            best = compare_ceiling(extractor, evaluation.references, parsed)
            ceiling |= summarize(extractor, best)
    return {"version": VERSION, **scores_in_detail(evaluation, seed), "ceiling": ceiling or None}


def unseen_metrics(evaluation: Evaluation, seen: Collection[str]) -> dict[str, Any]:
    """The same scores on only the documents whose `text_key` is not among those `seen`."""
    kept = [
        n
        for n, reference in enumerate(evaluation.references)
        if text_key(reference.text) not in seen
    ]
    metrics = {"documents": len(kept)}
    for extractor, results in evaluation.results.items():
        own, only_precision = [results[n] for n in kept], extractor in evaluation.only_precision
        scores = summarize(extractor, own)
        metrics |= supported(scores, extractor.prefix, own, only_precision=only_precision)
    return metrics


def by_sentence(results: Sequence[DocResult], measure: str) -> Rows:
    groups: dict[str, list[Outcome]] = {"same": [], "cross": []}
    for result in results:
        starts = sentence_starts(result.predicted)
        for outcome in result.outcomes[measure]:
            groups["same" if in_one_sentence(outcome, starts) else "cross"].append(outcome)
    return {name: _row(outcomes) for name, outcomes in groups.items()}


def by_length(results: Sequence[DocResult], measure: str) -> Rows:
    """By the document's number of tokens. A range without documents is left out."""
    groups = defaultdict(list)
    for result in results:
        groups[bisect_right(LENGTHS, len(result.reference))].append(result)
    return {
        _range(end): {**_row(outcomes_of(own, measure)), "documents": len(own)}
        for end, own in sorted(groups.items())
    }


def sentence_starts(doc: Doc) -> list[int]:
    """The character at which each sentence starts."""
    offsets, starts = doc.to_array(["IDX", "SENT_START"]).T
    return offsets[starts == 1].tolist()


def in_one_sentence(outcome: Outcome, starts: Sequence[int]) -> bool:
    """Whether some sentence has a mention of every part."""
    sentences = [{bisect_right(starts, s.start_char) for s in spans} for spans in spans_of(outcome)]
    return bool(set.intersection(*sentences))


def _range(end: int) -> str:
    return f"{LENGTHS[end - 1]}-{LENGTHS[end] - 1}" if end < len(LENGTHS) else f"{LENGTHS[-1]}+"


def _row(outcomes: Sequence[Outcome]) -> dict[str, float]:
    tally = Tally.of(outcomes)
    return {**tally.scores(), **asdict(tally)}


def intervals(
    extractor: ExtractorInfo, results: Sequence[DocResult], seed: int
) -> dict[str, list[float]]:
    """The 95% percentile interval of each main score, from documents drawn with replacement."""
    samples = {}
    for measure in (*extractor.measures, *side_measures(results)):
        counts = _resampled(results, measure, seed)
        samples[f"{measure}_f"] = f1(counts.sum(1))
        if measure == RELATIONS:
            samples[f"{measure}_p"] = precision_recall(counts.sum(1))[0]
            gold_labels = np.count_nonzero(counts[..., 0], axis=1)
            samples["macro_f"] = f1(counts).sum(1) / np.maximum(gold_labels, 1)
    if any(result.judged for result in results):
        columns = ("tuples", "right", "right_with_labels")
        table = np.array([[result.judged[column] for column in columns] for result in results])
        tuples, right, labelled = _sums(coo_array(table), seed).T
        samples["judged_accuracy"] = right / np.maximum(tuples, 1)
        samples["judged_label_accuracy"] = labelled / np.maximum(tuples, 1)
    return {
        f"{extractor.prefix}_{name}": np.percentile(scores, [2.5, 97.5]).tolist()
        for name, scores in samples.items()
    }


def _resampled(results: Sequence[DocResult], measure: str, seed: int) -> Counts:
    """[SAMPLES, labels, 4]."""
    labels = label_numbers(outcomes_of(results, measure))
    ones = [
        (row, 4 * labels[outcome.label] + cell)
        for row, result in enumerate(results)
        for outcome in result.outcomes[measure]
        for cell, counted in enumerate(counts_of(outcome))
        if counted
    ]
    rows, columns = np.array(ones, dtype=np.int64).reshape(-1, 2).T
    shape = (len(results), 4 * max(len(labels), 1))
    table = coo_array((np.ones(len(ones)), (rows, columns)), shape=shape)
    return _sums(table, seed).reshape(SAMPLES, -1, 4)


def _sums(table: coo_array, seed: int) -> Counts:
    """The column sums of each sample of the rows."""
    random, size, columns = np.random.default_rng(seed), table.shape[0], table.T.tocsr()
    draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(SAMPLES))
    return np.array([columns @ weights for weights in draws], dtype=np.float64)
