"""Pairing what was missed with what was predicted in its place, and the file of such mistakes."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..annotations import Event, Relation, get_info
from ..annotations.storage import Anchor, offsets
from ..files import replacing
from ..scoring.matching import ArgumentIndex
from ..scoring.tally import Outcome
from .evaluation import Evaluation
from .extractors import DETAILS, MENTIONS, RELATIONS, ExtractorInfo
from .results import DocResult, side_measures, spans_of

VERSION = 1
MARGIN = 80


class Mistake(NamedTuple):
    gold: Outcome | None
    predicted: Outcome | None

    @property
    def kind(self) -> str:
        if self.gold is None or self.predicted is None:
            return "missed" if self.gold else "spurious"
        if self.gold.label != self.predicted.label:
            return "wrong_label"
        return "wrong_direction" if isinstance(self.gold.item, Relation) else "wrong_span"

    @property
    def labels(self) -> tuple[str | None, str | None]:
        return (
            self.gold.label if self.gold else None,
            self.predicted.label if self.predicted else None,
        )


def mistakes(result: DocResult, measure: str) -> Iterator[Mistake]:
    """No outcome is in two mistakes."""
    wrong = [outcome for outcome in result.outcomes[measure] if not outcome.matched]
    if measure == DETAILS:
        # A relation that is itself missed or spurious is one mistake, whatever its details.
        right = {id(each.item) for each in result.outcomes[RELATIONS] if each.matched}
        wrong = [outcome for outcome in wrong if id(outcome.item[0]) in right]
    missed, spurious = [o for o in wrong if o.gold], [o for o in wrong if not o.gold]
    finders = {RELATIONS: _relations_in_place, DETAILS: _details_in_place}
    in_place_of = finders.get(measure, _events_in_place)(spurious)
    links = [(number, guess) for number, gold in enumerate(missed) for guess in in_place_of(gold)]
    # A relation that is merely turned round has the first claim.
    links.sort(key=lambda link: missed[link[0]].label != spurious[link[1]].label)
    partners: dict[int, Outcome] = {}
    free = dict(enumerate(spurious))
    for number, guess in links:
        if number not in partners and guess in free:
            partners[number] = free.pop(guess)
    yield from (Mistake(gold, partners.get(number)) for number, gold in enumerate(missed))
    yield from (Mistake(None, guess) for guess in free.values())


def confusions(results: Sequence[DocResult], measure: str) -> list[dict[str, Any]]:
    """The commonest first."""
    counts = Counter((m.kind, *m.labels) for result in results for m in mistakes(result, measure))
    return [
        {"kind": kind, "gold": gold, "predicted": predicted, "count": count}
        for (kind, gold, predicted), count in counts.most_common()
    ]


def lost_mentions(result: DocResult) -> set[Anchor]:
    """The places of the gold mentions at which the pipeline found none, of any type."""
    outcomes = result.outcomes.get(MENTIONS, ())
    found = {offsets(outcome.item) for outcome in outcomes if not outcome.gold}
    return {offsets(outcome.item) for outcome in outcomes if outcome.gold} - found


def lacks_mention(gold: Outcome, lost: set[Anchor]) -> bool:
    """Whether every mention of one of its arguments is `lost`."""
    arguments = spans_of(gold) if isinstance(gold.item, Relation) else spans_of(gold)[1:]
    return any(all(offsets(span) in lost for span in spans) for spans in arguments)


def missed_for_mentions(results: Sequence[DocResult], measure: str) -> dict[str, int]:
    """How many gold items were `missed`, and how many of them had a `mention_missed`."""
    missed = blamed = 0
    for result in results:
        lost = lost_mentions(result)
        for outcome in result.outcomes[measure]:
            if outcome.gold and not outcome.matched:
                missed += 1
                blamed += lacks_mention(outcome, lost)
    return {"missed": missed, "mention_missed": blamed}


def _relations_in_place(spurious: list[Outcome]) -> Callable[[Outcome], list[int]]:
    index = ArgumentIndex([outcome.item for outcome in spurious])
    return lambda gold: index.find(gold.item, unordered=True)


def _details_in_place(spurious: list[Outcome]) -> Callable[[Outcome], list[int]]:
    def names(outcome: Outcome) -> tuple[str, str]:
        return outcome.item[0].label, outcome.label

    index = ArgumentIndex([outcome.item[0] for outcome in spurious])
    return lambda gold: [
        n for n in index.find(gold.item[0], unordered=True) if names(spurious[n]) == names(gold)
    ]


def _events_in_place(spurious: list[Outcome]) -> Callable[[Outcome], list[int]]:
    index = defaultdict(list)
    for number, outcome in enumerate(spurious):
        index[_place(outcome)].append(number)
    return lambda gold: index[_place(gold)]


def _place(outcome: Outcome) -> Hashable:
    if isinstance(outcome.item, Event):
        return offsets(outcome.item.trigger)
    event, argument = outcome.item
    return offsets(event.trigger), event.label, offsets(argument.span)


def write_mistakes(path: Path, evaluations: Mapping[ExtractorInfo, Evaluation]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        for extractor, evaluation in evaluations.items():
            for record in _records(extractor, evaluation):
                file.write(json.dumps(record, ensure_ascii=False) + "\n")


def _records(extractor: ExtractorInfo, evaluation: Evaluation) -> Iterator[dict[str, Any]]:
    results = evaluation.results[extractor]
    details = [measure for measure in side_measures(results) if measure == DETAILS]
    for number, result in enumerate(results, 1):
        lost = lost_mentions(result)
        text, name = result.reference.text, get_info(result.reference).id
        for measure in (*extractor.measures, *details):
            for mistake in mistakes(result, measure):
                shown = next(filter(None, mistake))
                yield {
                    "kind": mistake.kind,
                    "context": context(text, shown),
                    "gold": mistake.gold and _describe(mistake.gold),
                    "predicted": mistake.predicted and _describe(mistake.predicted),
                    "of": extractor.noun(measure),
                    "raw_text": evaluation.raw_text,
                    "mention_missed": bool(mistake.gold and lacks_mention(mistake.gold, lost)),
                    "component": extractor.name,
                    "document": number,
                    "id": name,
                    "version": VERSION,
                }


def context(text: str, outcome: Outcome) -> str:
    """The text round the outcome's spans, which are in brackets. Long gaps are cut."""
    places = [offsets(spans[0]) for spans in spans_of(outcome)]
    marks = sorted([(end, 0, "]") for _, end in places] + [(start, 1, "[") for start, _ in places])
    at = marks[0][0]
    pieces = ["…" * (at > MARGIN), text[max(at - MARGIN, 0) : at]]
    for place, _, mark in marks:
        gap = text[at:place]
        pieces += [gap if len(gap) <= 3 * MARGIN else f"{gap[:MARGIN]} … {gap[-MARGIN:]}", mark]
        at = place
    pieces += [text[at : at + MARGIN], "…" * (at + MARGIN < len(text))]
    return " ".join("".join(pieces).split())


def _describe(outcome: Outcome) -> dict[str, Any]:
    spans = [spans[0] for spans in spans_of(outcome)]
    record: dict[str, Any] = {"label": outcome.label}
    if isinstance(outcome.item, tuple):
        whole = outcome.item[0]
        record["event" if isinstance(whole, Event) else "relation"] = whole.label
    if not outcome.gold:
        record["score"] = round(outcome.score, 4)
    record["spans"] = [{"text": s.text, "start": s.start_char, "end": s.end_char} for s in spans]
    return record
