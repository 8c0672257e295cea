"""Which figures the data can support. The others are None, and are never printed.

A person who judges a sample of a pipeline's own output sees nothing that it missed. Such data
measures precision, but would give a recall near 100% for any pipeline.
"""

from collections.abc import Sequence
from typing import Any

from spacy.tokens import Doc

from ..annotations import Relation, get_info, get_judged
from ..annotations.judged import has_partial_mentions
from ..scoring.matching import ArgumentIndex
from ..scoring.tally import Tally
from .extractors import MENTIONS, RELATIONS, ExtractorInfo
from .results import DocResult, outcomes_of

# Data that does not say so is taken for such a sample if the pipeline proposes this share of its
# true tuples, and of its rejected ones too.
NEARLY_ALL = 0.9

ONLY_PRECISION = (
    "The data judges only what the pipeline itself proposed, so it measures precision and nothing "
    "else. To measure recall, annotate some whole documents."
)


def is_judged_sample(reference: Doc) -> bool:
    """Whether `convert` made this Doc from a table of results with a column of verdicts."""
    return get_info(reference).meta.get("judged_sample") is True


def judges_only_proposals(extractor: ExtractorInfo, results: Sequence[DocResult]) -> bool:
    if extractor.events:
        return False
    if any(is_judged_sample(result.reference) for result in results):
        return True
    rejected = proposed = 0
    for result in results:
        judged, outcomes = get_judged(result.reference), result.outcomes[RELATIONS]
        if judged is None or judged.passages:
            return False
        index = ArgumentIndex([outcome.item for outcome in outcomes])
        for spans, directed in judged.tuples:
            own = index.find(Relation("judged", spans), unordered=not directed)
            if not any(outcomes[number].gold for number in own):
                rejected += 1
                proposed += bool(own)
    tally = Tally.of(outcomes_of(results, RELATIONS))
    if not rejected:
        return tally.found == tally.gold > 0
    return proposed >= NEARLY_ALL * rejected and tally.found >= NEARLY_ALL * tally.gold


def supported(
    scores: dict[str, Any], prefix: str, results: Sequence[DocResult], *, only_precision: bool
) -> dict[str, Any]:
    """One extractor's `scores`, whose keys start with `prefix`, and perhaps their `intervals`."""
    mentions = f"{prefix}_{MENTIONS}_"
    if only_precision:
        scores = _without(scores, mentions, "p")
        return _without(scores, prefix, "r", "f", "accuracy", "misses")
    if 2 * sum(has_partial_mentions(result.reference) for result in results) > len(results):
        # Where only some mentions are marked, a false one cannot be told from an unmarked one.
        return _without(scores, mentions, "p", "f")
    return scores


def _without(scores: dict[str, Any], start: str, *measures: str) -> dict[str, Any]:
    """Blank these measures under the keys with that `start`, and in the rows of their tables."""
    blanked = dict(scores)
    for key, value in scores.items():
        if key == "intervals":
            blanked[key] = _without(value, start, *measures)
        elif key.startswith(start) and key.rpartition("_")[2] in measures:
            blanked[key] = None
        elif key.startswith(start) and key.endswith(("_per_type", "_by_sentence", "_by_length")):
            blanks = dict.fromkeys(name for name in measures if name in ("p", "r", "f"))
            blanked[key] = {name: row | blanks for name, row in value.items()}
    return blanked
