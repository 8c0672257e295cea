"""From a draft to a record: placing spans, following references, and leaving out what fails."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ..annotations.restore import misplacement
from ..annotations.schema import RECORD_VERSION, Record, SpanRecord, validate
from ..annotations.values import MAX_EVENT_DEPTH
from ..inputs.file import located
from .draft import Draft, EventDraft, Key, RelationDraft, SpanDraft
from .options import Options
from .report import ConversionReport

# spaCy's own limit, past which its parser needs gigabytes.
MAX_CHARACTERS = 1_000_000
# The longest span whose quote may be spelt otherwise.
MAX_RESPELT = 100


class References:
    """`spans` has what was placed. A placed event's key gives its trigger."""

    def __init__(self, draft: Draft, report: ConversionReport) -> None:
        self.draft = draft
        self.report = report
        self.declared: set[Key] = set()
        self.spans: dict[Key, SpanRecord] = {}

    def declare(self, key: Key, place: str) -> bool:
        if key in self.declared:
            self.report.lose("id used twice", place, f"The id {key!r} is taken. Give it another.")
            return False
        self.declared.add(key)
        return True

    def placed(self, keys: Iterable[Key]) -> list[SpanRecord]:
        return [self.spans[key] for key in keys if key in self.spans]

    def evidence(self, weights: Iterable[tuple[Key, float]]) -> list[dict[str, Any]]:
        return [{"span": span, "weight": w} for key, w in weights for span in self.placed([key])]

    def follow(self, keys: Sequence[Key], name: str, place: str) -> list[SpanRecord]:
        """The spans of all `keys`, or none after reporting the first that has no span."""
        for key in keys:
            if key not in self.declared:
                detail = f"{name} names the id {key!r}, which does not exist. Correct the id."
                self.report.lose("reference to a missing id", place, detail)
                return []
            if key not in self.spans:
                detail = f"{name} needs an annotation that was left out. Correct that one."
                self.report.lose("annotation that depends on a faulty one", place, detail)
                return []
        return self.placed(keys)

    def place_events(self) -> list[dict[str, Any]]:
        """The records of the events that can be kept, each after those it takes as arguments."""
        events = {
            key: event
            for key, event in self.draft.events
            if self.declare(key, event.place or self.draft.place)
        }
        records: list[dict[str, Any]] = []
        positions: dict[Key, int] = {}
        depths: dict[Key, int] = defaultdict(int)
        for key in self._innermost_first(events):
            event = events[key]
            name, place = f"Event {event.label!r}", event.place or self.draft.place
            keys = [argument.key for argument in event.arguments]
            depths[key] = 1 + max((depths[inner] for inner in keys), default=0)
            if depths[key] > MAX_EVENT_DEPTH:
                detail = f"{name} nests more than {MAX_EVENT_DEPTH} events. Split the chain."
                self.report.lose("event nested too deeply", place, detail)
            elif spans := self.follow([event.trigger, *keys], name, place):
                arguments = [
                    {"role": role, "span": span, "score": score, "event": positions.get(inner)}
                    for (role, inner, score), span in zip(event.arguments, spans[1:], strict=True)
                ]
                positions[key], self.spans[key] = len(records), spans[0]
                record = {"label": event.label, "trigger": spans[0], "arguments": arguments}
                records.append(record | {"evidence": self.evidence(event.evidence)} | event.fields)
        return records

    def _innermost_first(self, events: dict[Key, EventDraft]) -> list[Key]:
        inner = {key: [a.key for a in e.arguments if a.key in events] for key, e in events.items()}
        sorter = TopologicalSorter(inner)
        # After a CycleError, the sorter still gives all that no cycle blocks.
        with suppress(CycleError):
            sorter.prepare()
        order: list[Key] = []
        while ready := sorter.get_ready():
            order.extend(ready)
            sorter.done(*ready)
        reached = set(order)
        for key, event in events.items():
            if key not in reached:
                detail = f"Event {event.label!r} is in a cycle, or leads to one. Break the cycle."
                self.report.lose("cycle of events", event.place or self.draft.place, detail)
        return order


def resolve(draft: Draft, options: Options, report: ConversionReport) -> Record:
    if len(draft.text) > MAX_CHARACTERS:
        raise ValueError(
            f"{draft.place}: the text has {len(draft.text):,} characters, and the limit is "
            f"{MAX_CHARACTERS:,}. Split it into several documents."
        )
    _tidy_labels(draft)
    references = References(draft, report)
    mentions = _mentions(draft, references, report)
    events = references.place_events()
    judged = [
        {"args": spans, "directed": directed, "labels": labels}
        for keys, directed, labels in draft.judged or ()
        if (spans := references.follow(keys, "The judged tuple", draft.place))
    ]
    relations = list(_relations(draft, mentions, references, options, report))
    clusters = [
        {"mentions": spans, **fields}
        for keys, fields in draft.clusters or ()
        if (spans := references.placed(keys))
    ]
    anaphors = [
        {"span": span, "antecedent": references.spans.get(antecedent), **fields}
        for key, antecedent, fields in draft.anaphors
        for span in references.placed([key])
    ]
    with located(draft.place):
        record = {
            "version": RECORD_VERSION,
            "id": draft.id,
            "text": draft.text,
            "meta": draft.meta,
            "spans": [] if options.drop_mentions else mentions,
            "relations": relations,
            "events": events,
            "judged": None if draft.judged is None else judged,
            "judged_regions": draft.judged_regions,
            "judged_passages": None if draft.passages is None else list(_passages(draft)),
            "partial_mentions": draft.partial_mentions,
            "clusters": None if draft.clusters is None else clusters,
            "anaphors": anaphors or None,
        }
        return validate(Record, record)


def _passages(draft: Draft) -> Iterator[dict[str, Any]]:
    """Without their outer white space, at whose edges a token would be split."""
    for start, end, labels in draft.passages or ():
        words = draft.text[start:end]
        if problem := misplacement(start, end, None, draft.text):
            raise ValueError(f"A judged passage does not fit: {problem}")
        if words.strip():
            start, end = end - len(words.lstrip()), start + len(words.rstrip())
            yield {"start": start, "end": end, "labels": labels}


def _tidy_labels(draft: Draft) -> None:
    """Labels that look alike on the screen must be one label."""

    def tidy(label: str) -> str:
        return unicodedata.normalize("NFC", label.strip())

    for _, span in draft.spans:
        span.label = span.label and tidy(span.label)
    for relation in draft.relations:
        relation.label = tidy(relation.label)
        relation.details = [d._replace(role=tidy(d.role)) for d in relation.details]
    if draft.judged:
        draft.judged = [
            j._replace(labels=j.labels and list(map(tidy, j.labels))) for j in draft.judged
        ]
    for _, event in draft.events:
        event.label = tidy(event.label)
        event.arguments = [a._replace(role=tidy(a.role)) for a in event.arguments]
    draft.symmetric = set(map(tidy, draft.symmetric))


def _mentions(draft: Draft, references: References, report: ConversionReport) -> list[SpanRecord]:
    mentions: dict[tuple[Any, ...], SpanRecord] = {}
    for key, span in draft.spans:
        place = span.place or draft.place
        if not references.declare(key, place):
            continue
        placed = _place(span, draft, key, report)
        if placed:
            references.spans[key] = placed[0]
        for record in placed if span.mention else ():
            identity = (record.start, record.end, record.label, record.kb_id)
            if mentions.setdefault(identity, record) is not record:
                words = draft.text[record.start : record.end]
                report.adjust("mention given twice, kept once", place, repr(words))
    return list(mentions.values())


def _place(span: SpanDraft, draft: Draft, key: Key, report: ConversionReport) -> list[SpanRecord]:
    place, words = span.place or draft.place, draft.text[span.start : span.end]
    claimed = None if span.text is None or same_words(words, span.text) else span.text
    problem = draft.faults.get(key) or misplacement(span.start, span.end, claimed, draft.text)
    if problem:
        report.lose("span that does not fit its text", place, problem)
        return []
    start, end = span.start, span.end
    if span.text is not None and span.text.split() != words.split():
        report.adjust("span that its file spells otherwise", place, f"{words!r} as {span.text!r}")
    if words.isspace():
        report.adjust("span of white space alone, kept out of doc.ents", place, f"{start} to {end}")
    elif words != words.strip():
        start, end = end - len(words.lstrip()), start + len(words.rstrip())
        report.adjust("white space trimmed from a span's edge", place, repr(words))
    if len(span.kb_ids) > 1:
        report.adjust("mention of several entities, kept once for each", place, repr(words))
    return [SpanRecord(start=start, end=end, label=span.label, kb_id=id_) for id_ in span.kb_ids]


def same_words(words: str, claimed: str) -> bool:
    """Whether a file's quote of a span fits. Some tools write "a" or "alpha" there for "α"."""
    if words.split() == claimed.split():
        return True
    words, claimed = (
        " ".join(unicodedata.normalize("NFC", each).split()) for each in (words, claimed)
    )
    if words.isascii() or not claimed.replace("\ufffd", "").isascii():
        return words == claimed
    return len(words) <= MAX_RESPELT and bool(
        re.fullmatch("".join(map(_spellings, words)), claimed)
    )


def _spellings(char: str) -> str:
    """A pattern for what may stand in ASCII for a Latin or Greek letter, or for a sign."""
    if not ("\x80" <= char < "\u0400" or "\u1e00" <= char < "\u2300"):
        return re.escape(char)
    name = unicodedata.name(char, "?").split()[-1].replace("LAMDA", "LAMBDA")
    letters = unicodedata.normalize("NFKD", char).encode("ascii", "ignore").decode() or name
    longer = sorted(re.escape(each) for each in {name, letters} if len(each) > 1)
    return f"(?i:{'|'.join([*longer, '[^ ]'])})"


def _relations(
    draft: Draft,
    mentions: list[SpanRecord],
    references: References,
    options: Options,
    report: ConversionReport,
) -> Iterator[dict[str, Any]]:
    entities = defaultdict(list)
    for mention in sorted(mentions, key=lambda span: (span.start, span.end)):
        entities[mention.kb_id].append(mention)
    seen = set()
    for relation in draft.relations:
        if options.is_negative(relation.label):
            report.labels["Negatives"][relation.label] += 1
        elif spans := _spans(relation, entities, references):
            identity = (
                relation.label,
                *((s.start, s.end, s.label, s.kb_id) for s in spans["args"]),
            )
            if identity in seen:
                place = relation.place or draft.place
                report.adjust("relation given twice, kept once", place, relation.label)
            else:
                seen.add(identity)
                yield {"label": relation.label, **relation.fields, **spans}


def _spans(
    relation: RelationDraft, entities: dict[Any, list[SpanRecord]], references: References
) -> dict[str, Any] | None:
    name, place = f"Relation {relation.label!r}", relation.place or references.draft.place
    if relation.by_entity:
        if unknown := [key for key in relation.args if key not in entities]:
            detail = (
                f"{name} names the entity {unknown[0]!r}, which has no mention. Correct the id."
            )
            references.report.lose("reference to a missing id", place, detail)
            return None
        groups = [entities[key] for key in relation.args]
        args = [group[0] for group in groups]
    elif args := references.follow(relation.args, name, place):
        groups = [references.placed(keys) for keys in relation.mentions]
    else:
        return None
    details = {
        role: {**span.model_dump(), "score": score}
        for role, key, score in relation.details
        for span in references.follow([key], f"The detail {role!r}", place)
    }
    evidence = references.evidence(relation.evidence)
    return {"args": args, "mentions": groups, "evidence": evidence, "details": details}
