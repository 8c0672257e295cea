"""Scoring mentions, which need both edges and the type right."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc, Span
from spacy.training import Example

from ..annotations import all_mentions, get_mentions
from ..annotations.judged import has_partial_mentions
from ..annotations.storage import offsets
from .tally import Outcome, Tally, by_label


def compare_mentions(
    gold: Iterable[Span], predicted: Iterable[Span], *, only_arguments: bool = False
) -> list[Outcome]:
    """With `only_arguments`, the data says nothing about a span that overlaps no gold one."""
    wanted = {(offsets(span), span.label_): span for span in gold}
    if only_arguments:
        marked = {char for place, _ in wanted for char in range(*place)}
        predicted = (span for span in predicted if not marked.isdisjoint(range(*offsets(span))))
    found = {(offsets(span), span.label_): span for span in predicted}
    return [
        Outcome(span.label_, own is wanted, key in other, span)
        for own, other in ((wanted, found), (found, wanted))
        for key, span in own.items()
    ]


def compare_doc_mentions(
    reference: Doc, predicted: Iterable[Span], spans_key: str | None
) -> list[Outcome]:
    """The gold mentions are those under `spans_key`, if the reference has that group."""
    has_key = spans_key in reference.spans
    gold = get_mentions(reference, spans_key) if has_key else all_mentions(reference)
    return compare_mentions(gold, predicted, only_arguments=has_partial_mentions(reference))


def score_finder(examples: Iterable[Example], *, spans_key: str, **_: Any) -> dict[str, Any]:
    """Where only a pair is marked, a mention that lies outside it is neither right nor wrong."""
    outcomes = [
        outcome
        for example in examples
        for outcome in compare_doc_mentions(
            example.reference, get_mentions(example.predicted, spans_key), spans_key
        )
    ]
    prefix = f"spans_{spans_key}_"
    return {**Tally.of(outcomes).scores(prefix), f"{prefix}per_type": by_label(outcomes)}
