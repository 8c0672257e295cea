"""Fit each label's scores and threshold, on KnowledgeNet's third fold and on judged news."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import srsly
import typer
from scipy.optimize import minimize
from scipy.special import expit, logit
from spacy.language import Language
from spacy.tokens import Doc

from benchmarks import knowledgenet
from spacy_depre import get_relations
from spacy_depre.annotations.storage import offsets
from spacy_depre.ready import EXTRACTOR, load_ready
from spacy_depre.scoring.tally import Outcome

from .judgements import read_verdicts
from .labels import LABELS
from .parses import read_docs
from .texts import FOLDS, read_texts

PRECISION = 0.85
FLOOR = 0.03
# A row of the table should be more likely than not.
THRESHOLDS = np.arange(0.5, 0.96, 0.025).round(3).tolist()
# How strongly a label's scale is drawn to that of all labels, which steadies the rare ones.
PRIOR = 3.0
# With fewer findings than this, a sample says nothing about a label's precision.
FEWEST = 8


class Scale(NamedTuple):
    """Platt scaling, which is linear in the logit."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, outcome: Outcome) -> Outcome:
        score = expit(self.slope * _logits([outcome])[0] + self.shift) if outcome.score else 0
        return outcome._replace(score=float(score))


def predict(nlp: Language, texts: Iterable[str], source: str) -> list[Doc]:
    """With every finding from `FLOOR` up."""
    pipe = nlp.get_pipe(EXTRACTOR)
    pipe.threshold = FLOOR  # type: ignore[attr-defined]
    return list(pipe.pipe(read_docs(nlp, texts, source)))  # type: ignore[attr-defined]


def fold_outcomes(nlp: Language, corpora: Path, part: str) -> list[Outcome]:
    gold = knowledgenet.read(corpora / FOLDS, part)
    docs = predict(nlp, (each.text for each in gold), "fourth-fold" if part == "test" else "folds")
    return [each for pair in zip(gold, docs, strict=True) for each in knowledgenet.compare(*pair)]


def news_outcomes(nlp: Language, corpora: Path) -> Iterator[Outcome]:
    """Of the findings that have a verdict."""
    for source in ("news-dev", "deals-dev"):
        verdicts, texts = read_verdicts(source), read_texts(corpora, source)
        docs = predict(nlp, (texts[name] for name in verdicts), source)
        for own, doc in zip(verdicts.values(), docs, strict=True):
            known = {each[:3]: each.holds for each in own}
            for found in get_relations(doc):
                holds = known.get((found.label, offsets(found.head), offsets(found.tail)))
                if holds is not None:
                    yield Outcome(found.label, False, holds, None, found.score)


def with_verdicts(fold: Iterable[Outcome]) -> list[Outcome]:
    """The third fold omits so many true founding dates that no threshold could look precise."""
    true = {
        (name, each[:3])
        for name, own in read_verdicts("folds-dev").items()
        for each in own
        if each.holds
    }
    return [each._replace(matched=each.matched or each.item in true) for each in fold]


def fit_scale(found: Sequence[Outcome], prior: Scale) -> Scale:
    logits, signs = _logits(found), np.array([1 if each.matched else -1 for each in found])

    def loss(scale: np.ndarray) -> float:
        surprise = np.logaddexp(0, -signs * (scale[0] * logits + scale[1])).sum()
        return float(surprise + PRIOR * ((scale - prior) ** 2 * (4, 1)).sum())

    return Scale(*minimize(loss, np.array(prior)).x.round(3).tolist())


def precise_threshold(*samples: Sequence[Outcome]) -> float:
    """The lowest that gives `PRECISION` in each sample of findings, or else the highest."""
    for threshold in THRESHOLDS:
        kept = ([each.matched for each in own if each.score >= threshold] for own in samples)
        if all(len(own) < FEWEST or np.mean(own) >= PRECISION for own in kept):
            break
    return float(threshold)


def best_threshold(outcomes: Sequence[Outcome]) -> float:
    """For all labels, the one with the highest F1."""
    grid = np.arange(0.1, 0.8, 0.05).round(2).tolist()
    return float(max(grid, key=lambda each: knowledgenet.scores_at(outcomes, each)["f"]))


def _logits(outcomes: Sequence[Outcome]) -> np.ndarray:
    return np.asarray(logit(np.clip([each.score for each in outcomes], 1e-6, 1 - 1e-6)))


def main(corpora: Path, model: Path) -> None:
    """Write MODEL/calibration.json. The model must not have been trained on the third fold."""
    nlp = load_ready(model)
    fold, news = fold_outcomes(nlp, corpora, "dev"), list(news_outcomes(nlp, corpora))
    found = [each for each in (*with_verdicts(fold), *news) if not each.gold]
    shared = fit_scale(found, Scale())
    scales = {
        label: fit_scale([each for each in found if each.label == label], shared)
        for label in LABELS
    }
    fold, news = ([scales[each.label](each) for each in own] for own in (fold, news))
    judged, thresholds = (with_verdicts(fold), news), {}
    for label in LABELS:
        samples = [[e for e in own if e.label == label and not e.gold] for own in judged]
        threshold = thresholds[label] = precise_threshold(*samples)
        kept = ([each.matched for each in own if each.score >= threshold] for own in samples)
        print(f"{label:<16} {threshold:.2f}", *(f"{sum(own):5}/{len(own):<4}" for own in kept))
    best = best_threshold(fold)
    for name, threshold in (("best", best), ("precise", thresholds)):
        scores = knowledgenet.scores_at(fold, threshold)
        print(f"Third fold, {name}:", *(f"{key.upper()} {100 * scores[key]:.1f}" for key in "prf"))
    calibration = {"scales": scales, "thresholds": thresholds, "best_threshold": best}
    srsly.write_json(model / "calibration.json", calibration)


if __name__ == "__main__":
    typer.run(main)
