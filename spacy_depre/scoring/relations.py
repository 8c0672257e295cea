"""Scoring relations. Every gold relation counts, whether or not a model could have reached it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import product
from statistics import fmean
from typing import Any

from spacy.tokens import Doc, Span
from spacy.training import Example

from ..annotations import Judged, Relation, all_mentions, get_info, get_judged, get_relations
from ..annotations.storage import Anchor, offsets
from .judged import count_judged, summarize_judged
from .matching import (
    ArgumentIndex,
    Status,
    Verdict,
    argument_orders,
    mentions_of,
    unmarked_anaphors,
)
from .tally import Outcome, Tally, by_label

EntityIds = Mapping[Anchor, set[str]]


def match_relations(
    reference: Doc, predicted: Sequence[Relation], symmetric: Collection[str] = ()
) -> tuple[list[Verdict], list[Verdict]]:
    """A verdict on each of the reference's relations, and one on each of `predicted`."""
    return _match(reference, get_relations(reference), predicted, symmetric)


def compare_relations(
    reference: Doc, predicted: Iterable[Relation], symmetric: Collection[str] = ()
) -> list[Outcome]:
    """The relations that count, the gold ones first: none that is a repeat, or was not judged."""
    gold = get_relations(reference)
    guesses = sorted(predicted, key=lambda relation: -relation.score)
    on_gold, on_guesses = _match(reference, gold, guesses, symmetric)
    return [
        Outcome(relation.label, is_gold, verdict.status == "right", relation, verdict.score or 0.0)
        for is_gold, relations, verdicts in ((True, gold, on_gold), (False, guesses, on_guesses))
        for relation, verdict in zip(relations, verdicts, strict=True)
        if not verdict.repeat and verdict.status != "unjudged"
    ]


def compare_details(
    outcomes: Sequence[Outcome], reference: Doc, symmetric: Collection[str] = ()
) -> list[Outcome]:
    """The details of the relations in `outcomes`, each labelled by its name.

    An item is a relation with the name. It is matched if the other side has that relation with
    the same span for it.
    """
    symmetric = {*symmetric, *get_info(reference).symmetric}
    compared = []
    for is_gold in (True, False):
        others = [each.item for each in outcomes if each.gold != is_gold and each.item.details]
        index = ArgumentIndex(others)
        for relation in (each.item for each in outcomes if each.gold == is_gold):
            for name, span in relation.details.items():
                same = (others[n] for n in index.find(relation, relation.label in symmetric))
                matches = [
                    other
                    for other in same
                    if other.label == relation.label and name in other.details
                    if offsets(other.details[name]) == offsets(span)
                ]
                guesses = matches if is_gold else [relation]
                score = max((guess.detail_scores[name] for guess in guesses), default=0.0)
                compared.append(Outcome(name, is_gold, bool(matches), (relation, name), score))
    return compared


def summarize_details(outcomes: Sequence[Outcome], prefix: str) -> dict[str, Any]:
    """Nothing, unless the gold data has details."""
    if not any(outcome.gold for outcome in outcomes):
        return {}
    scores = Tally.of(outcomes).scores(f"{prefix}_detail_")
    return {**scores, f"{prefix}_detail_per_type": by_label(outcomes)}


def summarize_relations(outcomes: Sequence[Outcome], prefix: str) -> dict[str, Any]:
    """Micro scores, and the macro mean over the gold labels, as SemEval's scorer takes it."""
    per_type = by_label(outcomes)
    rows = [row for row in per_type.values() if row["gold"]]
    macro = {f"{prefix}_macro_{m}": fmean([row[m] for row in rows] or [0.0]) for m in "prf"}
    micro = Tally.of(outcomes).scores(f"{prefix}_micro_")
    return {**micro, **macro, f"{prefix}_per_type": per_type}


def score_relations(
    examples: Iterable[Example],
    *,
    prefix: str = "rel",
    source: str | None = None,
    symmetric: Collection[str] = (),
    **_: Any,
) -> dict[str, Any]:
    """Score the relations that the component `source` predicted, or all if it is None."""
    outcomes: list[Outcome] = []
    details: list[Outcome] = []
    judged: Counter[str] = Counter()
    for example in examples:
        own = (r for r in get_relations(example.predicted) if source in (None, r.source))
        found = compare_relations(example.reference, own, symmetric)
        judged.update(count_judged(example.reference, found, symmetric))
        outcomes += found
        details += compare_details(found, example.reference, symmetric)
    scores = summarize_relations(outcomes, prefix) | summarize_details(details, prefix)
    return scores | summarize_judged(judged, prefix)


def _match(
    reference: Doc,
    gold: Sequence[Relation],
    predicted: Sequence[Relation],
    symmetric: Collection[str],
) -> tuple[list[Verdict], list[Verdict]]:
    """Predictions are taken from the likeliest down, and each fact counts once, true or false."""
    symmetric = {*symmetric, *get_info(reference).symmetric}
    index, judged = ArgumentIndex(gold), get_judged(reference)
    between_entities = any(relation.mentions for relation in gold)
    uses_ids = between_entities or any(relation.mentions for relation in predicted)
    ids = _entity_ids(reference) if uses_ids else {}

    unmarked = unmarked_anaphors(reference, predicted[0].head.doc) if predicted else set()

    found: dict[int, float] = {}
    false_facts: set[Hashable] = set()
    on_guesses: dict[int, Verdict] = {}
    for position, guess in sorted(enumerate(predicted), key=lambda item: -item[1].score):
        unordered = guess.label in symmetric
        matches = [n for n in index.find(guess, unordered) if gold[n].label == guess.label]
        if matches:
            new = {number: guess.score for number in matches if number not in found}
            found |= new
            on_guesses[position] = Verdict("right", not new, guess.score)
        elif _was_judged(guess, judged, unordered) and not _rests_on(guess, unmarked):
            fact = _fact(guess, unordered, ids if between_entities or guess.mentions else None)
            on_guesses[position] = Verdict("false", fact in false_facts, guess.score)
            false_facts.add(fact)
        else:
            on_guesses[position] = Verdict("unjudged", False, guess.score)

    on_gold, gold_facts = [], set()
    for number, relation in enumerate(gold):
        fact = _fact(relation, relation.label in symmetric, {} if relation.mentions else None)
        status: Status = "right" if number in found else "missed"
        on_gold.append(Verdict(status, fact in gold_facts, found.get(number)))
        gold_facts.add(fact)
    return on_gold, [on_guesses[position] for position in range(len(predicted))]


def _was_judged(relation: Relation, judged: Judged | None, unordered: bool) -> bool:
    if judged is None:
        return True
    places = [set(map(offsets, spans)) for spans in mentions_of(relation)]
    orders = argument_orders(places, unordered)
    return any(judged.covers(args, relation.label) for order in orders for args in product(*order))


def _rests_on(relation: Relation, places: set[Anchor]) -> bool:
    """Whether some argument has all its mentions in these `places`."""
    return any(places.issuperset(map(offsets, spans)) for spans in mentions_of(relation))


def _entity_ids(reference: Doc) -> EntityIds:
    ids = defaultdict(set)
    for span in all_mentions(reference):
        if span.kb_id:
            ids[offsets(span)].add(span.kb_id_)
    return ids


def _fact(relation: Relation, unordered: bool, ids: EntityIds | None) -> Hashable:
    """What two statements of one fact share.

    With `ids`, an argument stands for an entity: its own id, or else that of the gold mentions
    that it shares. Failing those, it is the places of its mentions.
    """

    def argument(spans: Sequence[Span]) -> frozenset[Hashable]:
        places = frozenset(map(offsets, spans))
        if ids is None:
            return places
        if spans[0].kb_id:
            return frozenset([spans[0].kb_id_])
        return frozenset(name for place in places for name in ids.get(place, ())) or places

    args = [argument(spans) for spans in mentions_of(relation)]
    return relation.label, frozenset(Counter(args).items()) if unordered else tuple(args)
