"""Applying verdicts and thresholds to results, which stay on disk as the model gave them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations.schema import EventRecord, Record, RelationRecord, SpanRecord
from ..facts.names import is_anaphoric, without_possessive
from ..facts.status import CONFIRMED, READER_STATUSES, status_of
from ..inputs.keys import digest
from ..inputs.listing import Paths, Skip
from ..inputs.results import read_results
from .entries import Place, Thresholds, Verdict
from .ids import event_id, event_ids, relation_id
from .log import VerdictLog

# The source of the findings that a person has made or corrected.
REVIEW = "review"
# The attribute of a relation that has the right name for its argument of this number.
NAME = "Name{}"

REJECTED = "finding that was judged wrong, left out"
STRUCK = "new finding of a fact that was judged wrong, left out"
TOO_LOW = "finding under the thresholds that were set in review, left out"

Value = RelationRecord | EventRecord


@dataclass(eq=False)
class Mark:
    """What became of a finding. `is_right` is None where nobody has said."""

    value: Value
    is_added: bool = False
    verdict: Verdict | None = None
    is_right: bool | None = None
    left_out: str = ""
    # The finding that a verdict has put in this one's place.
    successor: "Mark | None" = None


class Corrections:
    """`lost` counts the findings that were left out so far."""

    def __init__(self, verdicts: Sequence[Verdict], thresholds: Thresholds) -> None:
        self.thresholds, self.lost = thresholds, Counter[str]()
        self._places: dict[str, list[tuple[Verdict, Place]]] = defaultdict(list)
        self._strikes: dict[tuple[str, str], list[Verdict]] = defaultdict(list)
        last = {place.id: verdict for verdict in verdicts for place in verdict.findings}
        for verdict in verdicts:
            for place in verdict.findings:
                self._places[place.digest].append((verdict, place))
            if verdict.spellings and all(last[p.id].is_right is False for p in verdict.findings):
                for name in verdict.spellings[0]:
                    self._strikes[verdict.label, spelling(name)].append(verdict)
        self._struck_labels = {label for label, _ in self._strikes}

    @classmethod
    def of(cls, log: VerdictLog) -> "Corrections":
        return cls(log.standing(Verdict), log.thresholds())

    def mark(self, record: Record, text: str) -> tuple[Record, list[Mark]]:
        """The record with what verdicts add to it, and a mark for its findings, if any needs one.

        `text` is the digest of the record's text.
        """
        places = self._places.get(text, ())
        if not (places or self.thresholds or self._strikes):
            return record, []
        document = _Document(record, text)
        for verdict, place in places:
            document.judge(verdict, place)
        for mark in document.marks:
            if mark.is_right is None and not mark.left_out:
                self._filter(mark, document)
        document.settle_nesting()
        relations = [m.value for m in document.marks if isinstance(m.value, RelationRecord)]
        if places:
            record = record.model_copy(update={"relations": relations, "events": document.events})
        self.lost.update(m.left_out for m in document.marks if m.left_out and not m.is_added)
        return record, document.marks

    def apply(self, record: Record) -> Record:
        record, marks = self.mark(record, digest(record.text))
        gone = {id(mark.value) for mark in marks if mark.left_out}
        if not gone:
            return record
        kept = [at for at, event in enumerate(record.events) if id(event) not in gone]
        relations = [each for each in record.relations if id(each) not in gone]
        events = renumbered(record.events, kept)
        return record.model_copy(update={"relations": relations, "events": events})

    def _filter(self, mark: Mark, document: "_Document") -> None:
        value = mark.value
        if value.label in self._struck_labels and (verdict := self._strike(value, document)):
            mark.verdict, mark.is_right, mark.left_out = verdict, False, STRUCK
        elif (least := self.thresholds.get(value.label, 0.0)) != 0:
            is_low = least is None or value.score * document.certainty(value) < least
            mark.left_out = TOO_LOW if is_low else ""

    def _strike(self, value: Value, document: "_Document") -> Verdict | None:
        """The verdict against the same relation between the same names, if there is one."""
        if not isinstance(value, RelationRecord):
            return None
        names = [spelling(document.name(span)) for span in value.args]
        for order in (names, names[::-1]) if value.label in document.record.symmetric else [names]:
            for verdict in self._strikes.get((value.label, order[0]), ()):
                pairs = zip(order, verdict.spellings, strict=False)
                fits = all(name in map(spelling, known) for name, known in pairs)
                if fits and len(order) == len(verdict.spellings):
                    return verdict
        return None


class _Document:
    """One record's findings, on which the verdicts act in the order in which they were given."""

    def __init__(self, record: Record, text: str) -> None:
        self.record, self.text, self.events = record, text, list(record.events)
        self.marks = [*map(Mark, record.relations), *map(Mark, record.events)]

    def judge(self, verdict: Verdict, place: Place) -> None:
        found = list(self._by_id.get(place.id, ()))
        copy = self._copy(verdict) if place is verdict.findings[0] else None
        is_given = verdict.verdict in ("right", "missed")
        if copy and is_given and not any(self._makes_row(mark.value) for mark in found):
            for mark in found:
                mark.left_out = mark.left_out or REJECTED
            found = [self._add(copy, verdict)]
        elif not found and verdict.is_right is False and verdict.verdict != "name":
            found = self._overlapping(verdict.label, place.spans)
        for mark in found:
            earlier = mark.successor
            if earlier and earlier.verdict is mark.verdict:
                earlier.verdict, earlier.is_right = None, None
                earlier.left_out = REJECTED if earlier.is_added else ""
            mark.verdict, mark.is_right, mark.successor = verdict, verdict.is_right, None
            mark.left_out = REJECTED if verdict.is_right is False else ""
        wrong = copy or next((mark.value for mark in found), None)
        if wrong and (right := corrected(wrong, verdict)):
            successor = self._add(right, verdict)
            for mark in found:
                mark.successor = successor

    def settle_nesting(self) -> None:
        """An event falls with a wrong one in its roles. One that stays keeps those it needs."""
        if not self.events:
            return
        marks = {id(mark.value): mark for mark in self.marks}
        pairs = [
            (marks[id(event)], marks[id(self.events[each.event])])
            for event in self.events
            for each in event.arguments
            if each.event is not None
        ]
        while falling := [(o, i) for o, i in pairs if o.is_right is None and i.is_right is False]:
            for outer, inner in falling:
                outer.verdict, outer.is_right, outer.left_out = inner.verdict, False, REJECTED
        while needed := [inner for outer, inner in pairs if inner.left_out and not outer.left_out]:
            for inner in needed:
                inner.left_out = ""

    def certainty(self, value: Value) -> float:
        """That of the links from its anaphors to their names, as the tables weigh it."""
        if not self._anaphors:
            return 1.0
        spans = value.args if isinstance(value, RelationRecord) else _entities(value)
        anaphors = (self._anaphors.get((span.start, span.end, span.label)) for span in spans)
        return prod(each.score for each in anaphors if each and each.antecedent)

    def name(self, span: SpanRecord) -> str:
        """The fullest name that the document has for a mention."""
        if anaphor := self._anaphors.get((span.start, span.end, span.label)):
            if anaphor.name:
                return anaphor.name
            span = anaphor.antecedent or span
        return self._fullest.get((span.start, span.end)) or self._words(span)

    @cached_property
    def _by_id(self) -> dict[str, list[Mark]]:
        ids = [relation_id(self.text, r, self.record.symmetric) for r in self.record.relations]
        marks = defaultdict(list)
        for id_, mark in zip(ids + event_ids(self.text, self.events), self.marks, strict=True):
            marks[id_].append(mark)
        return marks

    @cached_property
    def _anaphors(self) -> dict:
        return {(a.span.start, a.span.end, a.span.label): a for a in self.record.anaphors or ()}

    @cached_property
    def _fullest(self) -> dict[tuple[int, int], str]:
        names: dict[tuple[int, int], str] = {}
        for cluster in self.record.clusters or ():
            own = (s for s in cluster.mentions if (s.start, s.end, s.label) not in self._anaphors)
            name = cluster.name or max(map(self._words, own), key=len, default="")
            names |= {(span.start, span.end): name for span in cluster.mentions}
        return names

    def _words(self, span: SpanRecord) -> str:
        return self.record.text[span.start : span.end]

    def _is_unlinked(self, span: SpanRecord) -> bool:
        anaphor = self._anaphors.get((span.start, span.end, span.label))
        return bool(anaphor and not (anaphor.antecedent or anaphor.name))

    def _makes_row(self, value: Value) -> bool:
        spans = value.args if isinstance(value, RelationRecord) else ()
        is_linked = has_names(value) or not any(map(self._is_unlinked, spans))
        return is_linked and status_of(value.attrs) in READER_STATUSES

    def _copy(self, verdict: Verdict) -> Value | None:
        """The finding as it was judged. A pronoun that has lost its link keeps its name."""
        if relation := verdict.relation:
            names = {
                NAME.format(number): name
                for number, (span, name) in enumerate(
                    zip(relation.args, verdict.names, strict=False), 1
                )
                if self._is_unlinked(span)
                or (is_anaphoric(self.name(span)) and not is_anaphoric(name))
            }
            return relation.model_copy(update={"attrs": relation.attrs | names})
        places: list[int] = []
        for event in verdict.events:
            event = _moved(event, places.__getitem__)
            if len(places) == len(verdict.events) - 1:
                return event
            known = self._by_id.get(self._id(event))
            nested = (known[0] if known else self._add(event, verdict)).value
            places.append(next(at for at, each in enumerate(self.events) if each is nested))
        return None

    def _id(self, value: Value) -> str:
        if isinstance(value, RelationRecord):
            return relation_id(self.text, value, self.record.symmetric)
        ids = event_ids(self.text, self.events)
        return event_id(
            self.text, value, ["" if a.event is None else ids[a.event] for a in value.arguments]
        )

    def _add(self, value: Value, verdict: Verdict) -> Mark:
        """A finding that is right. If the model has it too, that one is marked."""
        known = self._by_id[id_ := self._id(value)]
        mark = next((each for each in known if each.value.attrs == value.attrs), None)
        if mark is None:
            for each in known:
                each.left_out = each.left_out or REJECTED
            self._by_id[id_] = [mark := Mark(value, is_added=True)]
            self.marks.append(mark)
            if isinstance(value, EventRecord):
                self.events.append(value)
        mark.verdict, mark.is_right, mark.left_out = verdict, True, ""
        return mark

    def _overlapping(self, label: str, spans: Sequence[SpanRecord]) -> list[Mark]:
        """A new model may make the same mistake with mentions that have other edges."""

        def fits(args: Sequence[SpanRecord]) -> bool:
            pairs = zip(args, spans, strict=True)
            return all(a.start < b.end and b.start < a.end for a, b in pairs)

        return [
            mark
            for mark in self.marks
            if isinstance(value := mark.value, RelationRecord)
            and (value.label, len(value.args), mark.verdict) == (label, len(spans), None)
            and (fits(value.args) or (label in self.record.symmetric and fits(value.args[::-1])))
        ]


def corrected(value: Value, verdict: Verdict) -> Value | None:
    """What a verdict puts in a wrong finding's place, if anything."""
    attrs = {key: each for key, each in value.attrs.items() if key != CONFIRMED}
    update: dict = {"score": 1.0, "source": REVIEW, "attrs": attrs}
    if verdict.verdict == "label":
        return value.model_copy(update=update | {"label": verdict.new_label})
    if not isinstance(value, RelationRecord):
        return None
    if verdict.verdict == "turned":
        swapped = {NAME.format(1): NAME.format(2), NAME.format(2): NAME.format(1)}
        attrs = {swapped.get(key, key): each for key, each in attrs.items()}
        update |= {"args": value.args[::-1], "mentions": value.mentions[::-1], "attrs": attrs}
    elif any(verdict.new_names):
        names = {NAME.format(n): name for n, name in enumerate(verdict.new_names, 1) if name}
        update["attrs"] = attrs | names
    else:
        return None
    return value.model_copy(update=update)


def has_names(value: Value) -> bool:
    """Whether a person has given it names that its mentions do not have."""
    return any(NAME.format(n) in value.attrs for n in range(1, len(getattr(value, "args", ())) + 1))


def renumbered(events: Sequence[EventRecord], kept: Sequence[int]) -> list[EventRecord]:
    """The events at the positions `kept`, which include all that are nested in them."""
    places = {old: new for new, old in enumerate(kept)}
    return [_moved(events[at], places.__getitem__) for at in kept]


def spelling(name: str) -> str:
    return " ".join(without_possessive(name).casefold().split()).removeprefix("the ").rstrip(".")


def read_corrected(
    paths: Paths, vocab: Vocab, skip: Skip, lost: Counter[str]
) -> Iterator[Doc | Record]:
    """As `read_results`, but results with verdicts beside them come corrected."""

    def correct(folder: Path) -> Callable[[Record], Record]:
        corrections = Corrections.of(VerdictLog(folder))
        corrections.lost = lost
        return corrections.apply

    return read_results(paths, vocab, skip, correct)


def _entities(event: EventRecord) -> list[SpanRecord]:
    return [each.span for each in event.arguments if each.event is None]


def _moved(event: EventRecord, place: Callable[[int], int]) -> EventRecord:
    arguments = [
        each if each.event is None else each.model_copy(update={"event": place(each.event)})
        for each in event.arguments
    ]
    return event.model_copy(update={"arguments": arguments})
