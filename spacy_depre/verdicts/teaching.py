"""Verdicts as training data, in which only what was judged counts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..annotations.schema import JudgedRecord, Record, RelationRecord, SpanRecord
from ..inputs.file import InputFile
from ..inputs.keys import digest
from ..inputs.results import RESULTS, VERDICTS, read_records
from .corrections import REVIEW, corrected, has_names
from .entries import Place, Verdict
from .log import VerdictLog

UNSURE = "verdict of `unsure` or `wrong name`, which says nothing of the relation"
EVENT = "verdict on an event, which does not say what part of it is right or wrong"
GONE = "verdict on a document that the results no longer have"

Pair = tuple[str, tuple[tuple[int, int], ...]]


def judged_records(folder: Path, lost: Counter[str] | None = None) -> Iterator[Record]:
    """A record for each document with verdicts, judged for just their pairs and labels.

    A right fact teaches its best sentence, and a wrong one all its sentences. `lost` counts the
    verdicts that teach nothing.
    """
    if not (folder / VERDICTS).is_file():
        raise FileNotFoundError(f"{folder} has no {VERDICTS}. Give some with `spacy depre review`.")
    lost = Counter() if lost is None else lost
    places: dict[str, list[tuple[Verdict, Place]]] = defaultdict(list)
    for verdict in VerdictLog(folder).standing(Verdict):
        if verdict.events or verdict.verdict in ("unsure", "name"):
            lost[EVENT if verdict.events else UNSURE] += 1
        for place in () if verdict.events else verdict.findings:
            places[place.digest].append((verdict, place))
    for record in read_records(InputFile.at(folder / RESULTS)):
        own = places.pop(digest(record.text), None)
        if own and (judged := _judged(record, own)).judged:
            yield judged
    lost.update(GONE for own in places.values() for v, place in own if place is v.findings[0])


def overrule(record: Record, verdicts: Record) -> None:
    """Put one of the `judged_records` in the place of what `record` says of the same pairs."""
    symmetric = [*record.symmetric, *verdicts.symmetric]
    judged = verdicts.judged or []
    pairs = {_pair(label, each.args, symmetric) for each in judged for label in each.labels or ()}
    kept = [r for r in record.relations if _pair(r.label, r.args, symmetric) not in pairs]
    record.relations = [*kept, *verdicts.relations]
    if record.judged is not None or record.judged_passages is not None:
        record.judged = [*(record.judged or ()), *judged]
    if record.spans is not None:
        record.spans = _with_arguments(record, judged)


def _judged(record: Record, places: list[tuple[Verdict, Place]]) -> Record:
    # A later verdict on a pair replaces an earlier one. A pair without a relation is a negative.
    answers: dict[Pair, tuple[list[SpanRecord], RelationRecord | None]] = {}
    for verdict, place in places:
        best = verdict.relation if place is verdict.findings[0] else None
        pair = _pair(verdict.label, place.spans, record.symmetric)
        answers.pop(pair, None)
        if verdict.verdict in ("wrong", "turned", "label"):
            answers[pair] = place.spans, None
            right = best and corrected(best, verdict)
        else:
            right = best if verdict.is_right else None
        if isinstance(right, RelationRecord) and not has_names(right):
            right = right.model_copy(update={"score": 1.0, "source": REVIEW, "evidence": []})
            answers[_pair(right.label, right.args, record.symmetric)] = right.args, right
    judged = [
        JudgedRecord(args=spans, directed=label not in record.symmetric, labels=[label])
        for (label, _), (spans, _) in answers.items()
    ]
    return record.model_copy(
        update={
            "spans": _with_arguments(record, judged),
            "relations": [relation for _, relation in answers.values() if relation],
            "events": [],
            "judged": judged,
            "judged_passages": [],
            "partial_mentions": True,
        }
    )


def _pair(label: str, spans: list[SpanRecord], symmetric: list[str]) -> Pair:
    places = [(span.start, span.end) for span in spans]
    return label, tuple(sorted(places) if label in symmetric else places)


def _with_arguments(record: Record, judged: list[JudgedRecord]) -> list[SpanRecord]:
    """The record's mentions, and those that were judged before a new model lost them."""
    known = [*(record.spans or ()), *(each.span for each in record.anaphors or ())]
    places = {(span.start, span.end) for span in known}
    new = {(s.start, s.end): s for each in judged for s in each.args}
    return [*(record.spans or ()), *(span for place, span in new.items() if place not in places)]
