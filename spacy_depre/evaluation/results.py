"""What one component got right and wrong in each document."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..annotations import (
    Event,
    Relation,
    get_events,
    get_relations,
    set_relations,
)
from ..scoring.events import MEASURES, compare_events, summarize_events
from ..scoring.judged import count_judged, summarize_judged
from ..scoring.matching import mentions_of
from ..scoring.mentions import compare_doc_mentions
from ..scoring.relations import (
    compare_details,
    compare_relations,
    summarize_details,
    summarize_relations,
)
from ..scoring.tally import Outcome, Tally, by_label
from ..training.inputs import without_gold
from .extractors import DETAILS, MENTIONS, RELATIONS, ExtractorInfo


class DocResult(NamedTuple):
    """The outcomes of each measure, under the name that it has in the scores' keys."""

    reference: Doc
    predicted: Doc
    outcomes: dict[str, list[Outcome]]
    judged: Counter[str]


def compare(
    extractor: ExtractorInfo,
    references: Sequence[Doc],
    docs: Sequence[Doc],
    *,
    mentions: bool = False,
) -> list[DocResult]:
    """With `mentions`, those that the extractor read are compared too."""
    results = []
    for reference, doc in zip(references, docs, strict=True):
        judged: Counter[str] = Counter()
        if extractor.events:
            events = [event for event in get_events(doc) if event.source == extractor.name]
            outcomes = compare_events(reference, events)
        else:
            own = [found for found in get_relations(doc) if found.source == extractor.name]
            outcomes = {RELATIONS: compare_relations(reference, own, extractor.symmetric)}
            outcomes[DETAILS] = compare_details(outcomes[RELATIONS], reference, extractor.symmetric)
            judged = count_judged(reference, outcomes[RELATIONS], extractor.symmetric)
        if mentions:
            read = extractor.mentions(doc)
            outcomes[MENTIONS] = compare_doc_mentions(reference, read, extractor.spans_key)
        results.append(DocResult(reference, doc, outcomes, judged))
    return results


def compare_ceiling(
    extractor: ExtractorInfo, references: Sequence[Doc], parsed: Sequence[Doc]
) -> list[DocResult]:
    """The results of a component that is always right, with the syntax and mentions of `parsed`."""
    docs, pipe = [], extractor.pipe
    for reference, source in zip(references, parsed, strict=True):
        doc = without_gold(source, mentions=True)
        doc.user_data = dict(reference.user_data)
        set_relations(doc, [found for found in get_relations(doc) if found.label in pipe.labels])
        pipe.set_annotations([doc], pipe.predict_gold([doc]))
        docs.append(doc)
    return compare(extractor, references, docs)


def outcomes_of(results: Iterable[DocResult], measure: str) -> list[Outcome]:
    return [outcome for result in results for outcome in result.outcomes[measure]]


def side_measures(results: Sequence[DocResult]) -> list[str]:
    """Those beside the main ones: details where the data has any, and mentions from raw text."""
    details = any(each.gold for result in results for each in result.outcomes.get(DETAILS, ()))
    mentions = bool(results) and MENTIONS in results[0].outcomes
    return [DETAILS] * details + [MENTIONS] * mentions


def summarize(extractor: ExtractorInfo, results: Sequence[DocResult]) -> dict[str, Any]:
    """The scores that the component gives in training, with the counts behind them."""
    prefix = extractor.prefix
    measures = [*(MEASURES if extractor.events else [RELATIONS]), *side_measures(results)]
    outcomes = {measure: outcomes_of(results, measure) for measure in measures}
    counts = {measure: asdict(Tally.of(found)) for measure, found in outcomes.items()}
    if extractor.events:
        scores = summarize_events(outcomes, prefix)
    else:
        judged: Counter[str] = Counter()
        for result in results:
            judged.update(result.judged)
        scores = summarize_relations(outcomes[RELATIONS], prefix) | summarize_judged(judged, prefix)
        scores |= summarize_details(outcomes.get(DETAILS, ()), prefix)
        if judged:
            counts["judged"] = dict(judged)
    if MENTIONS in outcomes:
        scores |= Tally.of(outcomes[MENTIONS]).scores(f"{prefix}_mention_")
        scores[f"{prefix}_mention_per_type"] = by_label(outcomes[MENTIONS])
    return {**scores, f"{prefix}_counts": counts}


def spans_of(outcome: Outcome) -> list[tuple[Span, ...]]:
    """The mentions of a relation's arguments and of any detail, or a trigger and any argument."""
    match outcome.item:
        case Relation() as relation:
            return mentions_of(relation)
        case Event() as event:
            return [(event.trigger,)]
        case (Relation() as relation, name):
            return [*mentions_of(relation), (relation.details[name],)]
    event, argument = outcome.item
    return [(event.trigger,), (argument.span,)]
