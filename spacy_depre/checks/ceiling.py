"""The recall that a component's candidates allow, and why the rest is out of reach."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, product
from math import ceil
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..annotations.storage import Anchor, offsets
from ..evaluation.extractors import ExtractorInfo
from ..evaluation.metrics import in_one_sentence, sentence_starts
from ..evaluation.results import DocResult, compare_ceiling, outcomes_of, spans_of
from ..pipeline.events import EventPipe
from ..pipeline.interfaces import HasCeiling
from ..pipeline.relations import RelationPipe
from ..scoring.tally import Outcome, Tally
from ..training.inputs import without_gold
from .diagnosis import Diagnosis, counted

SAMPLE = 2000
GOOD, HOPELESS = 0.95, 0.5

# A type that no component has learned.
UNKNOWN_TYPE = "(never found)"


class Cause(NamedTuple):
    what: str
    remedy: str


LABEL = Cause("a label or role that train lacks", "Add training examples of it.")
MENTION = Cause(
    "an argument that is no mention",
    'Mark it as one. If mentions overlap, set spans_key = "sc", since `doc.ents` hides some.',
)
SPAN = Cause(
    "an argument that is no mention, and that the model cannot propose",
    'Mark it as a mention, with spans_key = "sc" if they overlap, or set propose_spans = true.',
)
NEVER_FOUND = Cause(
    "an argument of a type that the pipeline's NER never gives",
    "Set `type_map`, or learn the mentions.",
)
ITSELF = Cause("one mention as two arguments", "No component finds those: mark two mentions.")
ARITY = Cause("more than two arguments", "Use --component mrgcn_relex.")
SENTENCES = Cause(
    "arguments in different sentences", "Use --component mrgcn_relex, or mend the boundaries."
)
OUTSIDE = Cause(
    "an argument outside the trigger's sentence",
    "Mend the boundaries, or mark a mention of it in the same sentence.",
)
DISTANCE = Cause(
    "arguments further apart than max_distance", "Raise `max_distance`, or set it to null."
)
TYPES = Cause("argument types that the label does not allow", "Widen `allowed_types`.")
SAME_PAIR = Cause(
    "another label or direction on the same pair",
    "Set multi_label = true, or list a label without direction in `symmetric`.",
)
OVERLAP = Cause(
    "a trigger that overlaps another, or a role and type that train does not combine",
    "Set multi_label = true, or annotate more such cases for training.",
)
NO_CANDIDATE = Cause("no candidate", "Widen the component's schema or settings.")


def check_ceiling(
    extractor: ExtractorInfo, part: str, docs: Sequence[Doc], missing_types: Collection[str] = ()
) -> Iterator[Diagnosis]:
    """No mention from raw text will have one of the `missing_types`."""
    if not isinstance(extractor.pipe, HasCeiling):
        return
    sample = docs[:: max(ceil(len(docs) / SAMPLE), 1)]
    inputs = [_without_types(doc, missing_types) for doc in sample] if missing_types else sample
    results = compare_ceiling(extractor, sample, inputs)
    where = part if len(sample) == len(docs) else f"{len(sample):,} {part} documents"
    for measure in extractor.measures:
        tally = Tally.of(outcomes_of(results, measure))
        if not tally.gold:
            continue
        causes = Counter(c for result in results for c in _causes(extractor, result, measure))
        recall = tally.found / tally.gold
        yield Diagnosis(
            "good" if recall >= GOOD else "warning" if recall >= HOPELESS else "error",
            f"{extractor.name}: the recall ceiling in {where} is {recall:.1%}, {tally.found:,} of "
            f"{counted(tally.gold, extractor.noun(measure))}.",
            "\n".join(f"{n:,} with {what}. {remedy}" for (what, remedy), n in causes.most_common()),
        )


def _without_types(reference: Doc, types: Collection[str]) -> Doc:
    doc = without_gold(reference, mentions=True)

    def retyped(span: Span) -> Span:
        label = UNKNOWN_TYPE if span.label_ in types else span.label_
        return Span(doc, span.start, span.end, label, kb_id=span.kb_id)

    doc.set_ents([retyped(span) for span in doc.ents])
    for key, group in doc.spans.items():
        doc.spans[key] = [retyped(span) for span in group]
    return doc


def _causes(extractor: ExtractorInfo, result: DocResult, measure: str) -> Iterator[Cause]:
    lost = [outcome for outcome in result.outcomes[measure] if outcome.gold and not outcome.matched]
    if not lost:
        return
    pipe, starts = extractor.pipe, sentence_starts(result.reference)
    type_map = getattr(pipe, "type_map", {})
    # A place with several mentions has the type of the first.
    mentions = reversed(extractor.mentions(result.predicted))
    types = {offsets(span): type_map.get(span.label_, span.label_) for span in mentions}
    for outcome in lost:
        if isinstance(pipe, RelationPipe):
            yield _relation_cause(pipe, outcome, types, starts)
        elif isinstance(pipe, EventPipe):
            yield _event_cause(pipe, outcome, types, starts)
        else:
            yield NO_CANDIDATE


def _relation_cause(
    pipe: RelationPipe, outcome: Outcome, types: dict[Anchor, str], starts: list[int]
) -> Cause:
    parts = [[span for span in spans if offsets(span) in types] for spans in spans_of(outcome)]
    # This comes first, because a label that only ever crosses sentences is not learned either.
    if pipe.by_sentence and not in_one_sentence(outcome, starts):
        return ARITY if len(parts) > 2 else SENTENCES
    if outcome.label not in pipe.labels:
        return LABEL
    if not all(parts):
        return MENTION
    if len({offsets(spans[0]) for spans in parts}) < len(parts):
        return ITSELF
    if pipe.by_sentence and len(parts) > 2:
        return ARITY
    names = [types[offsets(spans[0])] for spans in parts]
    ids = np.array([[pipe.symbols.type_ids.get(name, 0) for name in names]])
    if not pipe.constraints.allowed(ids)[0, pipe.labels.index(outcome.label)]:
        return NEVER_FOUND if UNKNOWN_TYPE in names else TYPES
    return DISTANCE if _too_far(parts, pipe.max_distance) else SAME_PAIR


def _event_cause(
    pipe: EventPipe, outcome: Outcome, types: dict[Anchor, str], starts: list[int]
) -> Cause:
    if not isinstance(outcome.item, tuple):
        if outcome.label not in pipe.labels:
            return LABEL
        # An event that loses all its arguments is dropped.
        own = [outcome._replace(item=(outcome.item, each)) for each in outcome.item.arguments]
        causes = [_event_cause(pipe, each, types, starts) for each in own]
        return causes[0] if causes and OVERLAP not in causes else OVERLAP
    event, argument = outcome.item
    if not in_one_sentence(outcome, starts):
        return OUTSIDE
    if event.label not in pipe.labels or argument.role not in pipe.inventory.roles:
        return LABEL
    if types.get(offsets(argument.span)) == UNKNOWN_TYPE:
        return NEVER_FOUND
    given = argument.event or offsets(argument.span) in types
    if not given and len(argument.span) > pipe.inventory.span_length:
        return SPAN
    return DISTANCE if _too_far(spans_of(outcome), pipe.max_distance) else OVERLAP


def _too_far(parts: Sequence[Sequence[Span]], limit: int | None) -> bool:
    return limit is not None and any(
        all(max(a.start - b.end, b.start - a.end) > limit for a, b in product(one, other))
        for one, other in combinations(parts, 2)
    )
