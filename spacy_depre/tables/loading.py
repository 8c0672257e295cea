"""Each document's rows in the tables of documents, findings, arguments and details."""

import json
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from math import isfinite
from pathlib import Path
from typing import Any

from ..annotations.clean_text import clean_text
from ..annotations.schema import EventRecord, Record, RelationRecord
from ..annotations.storage import Anchor
from ..facts.alias_table import AliasTable
from ..facts.findings import Mention
from ..facts.names import kind_of
from ..facts.status import NEGATION, SPECULATION, status_of
from ..inputs.keys import digest
from ..verdicts.corrections import NAME, Corrections, Mark
from ..verdicts.ids import event_id, relation_id
from .database import Database, NewTable
from .entities import EVIDENCE, DocEntities
from .sentences import MAX_FACT_SENTENCE, Sentences
from .values import read_date, read_sum, whole_sum

MAX_META_KEYS = 1_000
MAX_DETAIL_NAMES = 500
# The name under which a tail that is a sum or a date has its normal form among the details.
TAIL = ""
_TOO_MANY_KEYS = f"metadata value past the first {MAX_META_KEYS:,} keys, left out"
# Whether a finding of this label and score is chosen.
Takes = Callable[[str, float], bool]

_TEXT, _ROW, _OFFSET, _FLAG = "VARCHAR", "BIGINT", "INTEGER", "BOOLEAN"
# `document` and `finding` are row numbers. `depth` counts the levels of events within an event.
# An event's first argument is its trigger, which has neither an entity's `key` nor an `event`.
# `marks` has the findings that a verdict has judged or added.
TABLES = {
    "read_documents": {"document": _ROW, "name": _TEXT, "digest": _TEXT}
    | {"length": _OFFSET, "meta": _TEXT},
    "findings": {"finding": _ROW, "id": _TEXT, "document": _ROW, "kind": _TEXT, "label": _TEXT}
    | {"score": "DOUBLE", "status": _TEXT, "denied": _FLAG, "hedged": _FLAG, "chosen": _FLAG}
    | {"linked": _FLAG, "depth": _OFFSET, "trigger": _TEXT, "attrs": _TEXT, "source": _TEXT}
    | {"page_number": _OFFSET, "sentence_start": _OFFSET, "sentence": _TEXT}
    | {"quote_start": _OFFSET, "quote": _TEXT},
    "read_arguments": {"finding": _ROW, "place": _OFFSET, "role": _TEXT, "start": _OFFSET}
    | {"stop": _OFFSET, "text": _TEXT, "type": _TEXT, "kb_id": _TEXT, "score": "DOUBLE"}
    | {"event": _ROW, "key": _TEXT},
    "details": {"finding": _ROW, "name": _TEXT, "text": _TEXT, "key": _TEXT, "score": "DOUBLE"}
    | {"amount": "DOUBLE", "currency": _TEXT, "date": _TEXT, "of_argument": _FLAG},
    "marks": {"finding": _ROW, "verdict": _TEXT, "is_right": _FLAG, "is_added": _FLAG},
}

as_json = json.JSONEncoder(ensure_ascii=False).encode


@dataclass
class Contents:
    """What the chosen findings and their documents hold, each in the order of its appearance.

    details: for each detail and each role of an event, its normal forms: "sum", "date" or neither.
    roles: those of the `details` that are only roles.
    meta: for each key of the metadata, the SQL types of its values.
    lost: what the tables could not hold.
    """

    details: dict[str, set[str]] = field(default_factory=dict)
    roles: set[str] = field(default_factory=set)
    meta: dict[str, set[str]] = field(default_factory=dict)
    symmetric: set[str] = field(default_factory=set)
    has_pages: bool = False
    lost: Counter[str] = field(default_factory=Counter)


def column_type(value: Any) -> str:
    if isinstance(value, bool):
        return "BOOLEAN"
    if isinstance(value, int) and abs(value) < 2**63:
        return "BIGINT"
    return "DOUBLE" if isinstance(value, float) and isfinite(value) else "VARCHAR"


class Loader:
    def __init__(
        self,
        takes: Takes | None,
        *,
        by_id: bool,
        aliases: AliasTable | None,
        corrections: Corrections | None = None,
    ) -> None:
        self.takes, self.by_id, self.aliases, self.corrections = takes, by_id, aliases, corrections
        self.contents = Contents()
        self.findings = 0

    def load(self, records: Iterable[Record], database: Database, folder: Path) -> None:
        shapes = TABLES | {name: {"document": _ROW} | own for name, own in EVIDENCE.items()}
        with ExitStack() as stack:
            tables = {
                name: stack.enter_context(closing(NewTable(folder, name, columns)))
                for name, columns in shapes.items()
            }
            for position, record in enumerate(records, 1):
                for name, rows in _Document(self, record, position).rows().items():
                    tables[name].add(rows)
            for table in tables.values():
                table.create(database)

    def meta_cells(self, meta: Mapping[str, Any]) -> dict[str, Any]:
        """A list or an object is written as JSON, and null is left out."""
        cells, known = {}, self.contents.meta
        for key, value in meta.items():
            if key not in known and len(known) == MAX_META_KEYS:
                self.contents.lost[_TOO_MANY_KEYS] += 1
                continue
            types = known.setdefault(key, set())
            if value is not None:
                cells[key] = as_json(value) if isinstance(value, list | dict) else value
                types.add(column_type(cells[key]))
        return cells

    def note_detail(self, name: str) -> set[str]:
        if name not in self.contents.details and len(self.contents.details) == MAX_DETAIL_NAMES:
            raise ValueError(
                f"The findings have more than {MAX_DETAIL_NAMES} names of details and roles, such "
                f"as {name!r}, and each would be a column. Choose some labels with --label."
            )
        return self.contents.details.setdefault(name, set())


class _Document:
    """Its findings are numbered as a Doc lists them: relations, then events, in text order."""

    def __init__(self, loader: Loader, record: Record, position: int) -> None:
        self.digest = digest(record.text)
        self._marks: dict[int, Mark] = {}
        if loader.corrections:
            record, marks = loader.corrections.mark(record, self.digest)
            self._marks = {id(mark.value): mark for mark in marks}
        self.loader, self.record, self.position = loader, record, position
        self.meta = {**(record.model_extra or {}), **record.meta}
        self.entities = DocEntities(record, self.digest, by_id=loader.by_id, aliases=loader.aliases)
        self.sentences = Sentences(record.text, record.sentences)
        self.page_breaks = [match.start() for match in re.finditer("\f", record.text)]
        self.has_pages = bool(self.page_breaks) or isinstance(self.meta.get("pages"), int)
        self.has_chosen = False
        self._rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self._event_numbers: dict[int, int] = {}
        self._events: dict[int, tuple[str, bool, int]] = {}

    def rows(self) -> dict[str, list[tuple[Any, ...]]]:
        loader, record = self.loader, self.record
        loader.contents.symmetric.update(record.symmetric)
        placed = [([(s.start, s.end) for s in each.args], each) for each in record.relations]
        placed.sort(key=lambda each: (sorted(each[0]), each[0], each[1].label))
        for places, relation in placed:
            loader.findings += 1
            self._relation(relation, places, loader.findings)
        triggers = [(event.trigger.start, event.trigger.end) for event in record.events]
        order = sorted(range(len(triggers)), key=triggers.__getitem__)
        self._event_numbers = {at: number for number, at in enumerate(order, loader.findings + 1)}
        loader.findings += len(order)
        for at in order:
            self._event(at)
        meta = json.dumps(loader.meta_cells(self.meta)) if self.has_chosen and self.meta else ""
        name = self.position if record.id is None else record.id
        self._rows["read_documents"] = [(self.position, name, self.digest, len(record.text), meta)]
        for table, rows in self.entities.evidence().items():
            self._rows[table] = [(self.position, *row) for row in rows]
        return self._rows

    def _relation(self, relation: RelationRecord, places: list[Anchor], number: int) -> None:
        mentions = [self.entities.mention(span) for span in relation.args]
        id_ = relation_id(self.digest, relation, self.record.symmetric)
        draft = _Draft(number, id_, "relation", relation, places)
        for place, mention in enumerate(mentions):
            role = relation.roles[place] if relation.roles else f"arg{place + 1}"
            self._argument(draft, place, role, mention, None)
        if self._choose(draft):
            if kind_of(mentions[-1].type) == "value":
                self._value(draft, TAIL, mentions[-1], 1.0, of_argument=True)
            for name, span in relation.details.items():
                self._detail(draft, name, self.entities.mention(span), span.score)
        self._finish(draft)

    def _event(self, at: int) -> tuple[str, bool, int]:
        """Adds an event once, and gives its id, whether it is linked, and its depth."""
        if at in self._events:
            return self._events[at]
        event: EventRecord = self.record.events[at]
        number, trigger = self._event_numbers[at], self.entities.mention(event.trigger)
        draft = _Draft(number, "", "event", event, [trigger[:2]], clean_text(trigger.text))
        self._rows["read_arguments"].append((number, 0, "trigger", *trigger, None, None, ""))
        mentions, fillers = [self.entities.mention(each.span) for each in event.arguments], []
        for place, (argument, mention) in enumerate(zip(event.arguments, mentions, strict=True), 1):
            draft.places.append(mention[:2])
            nested_id = ""
            if argument.event is None:
                self._argument(draft, place, argument.role, mention, argument.score)
            else:
                nested_id, linked, depth = self._event(argument.event)
                draft.linked, draft.depth = draft.linked and linked, max(draft.depth, depth + 1)
                own = argument.score, self._event_numbers[argument.event], ""
                self._rows["read_arguments"].append((number, place, argument.role, *mention, *own))
            fillers.append(nested_id)
        draft.id = event_id(self.digest, event, fillers)
        if self._choose(draft):
            for argument, mention in zip(event.arguments, mentions, strict=True):
                if argument.role not in self.loader.contents.details:
                    self.loader.note_detail(argument.role)
                    self.loader.contents.roles.add(argument.role)
                if kind_of(mention.type) == "value":
                    self._value(draft, argument.role, mention, argument.score, of_argument=True)
        self._finish(draft)
        self._events[at] = draft.id, draft.linked, draft.depth
        return self._events[at]

    def _argument(
        self, draft: "_Draft", place: int, role: str, mention: Mention, score: float | None
    ) -> None:
        if name := draft.value.attrs and draft.value.attrs.get(NAME.format(place + 1)):
            # A name that a person gave stands nowhere in the text, and so in no cluster.
            key = self.entities.of(Mention(0, 0, str(name), mention.type, "")).key
            linked, certainty, antecedent = True, 1.0, str(name)
        else:
            key, linked, certainty, antecedent = self.entities.of(mention)
        draft.score *= certainty
        draft.linked = draft.linked and linked
        if antecedent:
            draft.antecedents[mention[:2]] = antecedent
        self._rows["read_arguments"].append((draft.number, place, role, *mention, score, None, key))

    def _choose(self, draft: "_Draft") -> bool:
        takes = self.loader.takes
        draft.chosen = takes is None or takes(draft.value.label, draft.score)
        if mark := self._marks.get(id(draft.value)):
            draft.chosen &= not mark.left_out
            if mark.verdict or mark.is_added:
                verdict = mark.verdict and mark.verdict.id
                self._rows["marks"].append((draft.number, verdict, mark.is_right, mark.is_added))
        self.has_chosen |= draft.chosen
        self.loader.contents.has_pages |= draft.chosen and self.has_pages
        return draft.chosen

    def _detail(self, draft: "_Draft", name: str, mention: Mention, score: float) -> None:
        self.loader.note_detail(name)
        self.loader.contents.roles.discard(name)
        draft.details.append(mention[:2])
        if not mention.type or kind_of(mention.type) == "value":
            self._value(draft, name, mention, score, of_argument=False)
        elif (referent := self.entities.of(mention)).linked:
            row = draft.number, name, clean_text(mention.text), referent.key, score
            self._rows["details"].append((*row, None, "", "", False))

    def _value(
        self, draft: "_Draft", name: str, mention: Mention, score: float, *, of_argument: bool
    ) -> None:
        """A detail that is no entity. An argument gets such a row only for its normal form."""
        words, date = clean_text(mention.text), ""
        start, end = whole_sum(self.record.text, mention.start, mention.end)
        whole = clean_text(self.record.text[start:end])
        type_ = mention.type.upper()
        money = None if type_ == "DATE" else read_sum(whole)
        if money or type_ == "MONEY":
            words = whole
        elif type_ in ("DATE", ""):
            date = read_date(words, self.meta.get("date"), draft.status)
        if money or date:
            self.loader.note_detail(name).add("sum" if money else "date")
        if money or date or not of_argument:
            row = draft.number, name, words, "", score
            self._rows["details"].append((*row, *(money or (None, "")), date, of_argument))

    def _finish(self, draft: "_Draft") -> None:
        value, attrs = draft.value, draft.value.attrs
        start, sentence = self.sentences.cover(draft.places)
        quote: tuple[int | None, str] = None, ""
        if draft.antecedents or draft.details or len(sentence) > MAX_FACT_SENTENCE // 2:
            quote = self.sentences.quote(draft.places + draft.details, draft.antecedents)
            quote = (None, "") if quote == (start, sentence) else quote
        page = bisect_right(self.page_breaks, min(draft.places)[0]) + 1 if self.has_pages else None
        self._rows["findings"].append(
            (draft.number, draft.id, self.position, draft.kind, value.label, draft.score)
            + (draft.status, bool(attrs.get(NEGATION)), bool(attrs.get(SPECULATION)), draft.chosen)
            + (draft.linked, draft.depth, draft.trigger, as_json(attrs) if attrs else "")
            + (value.source, page, start, sentence, *quote)
        )


class _Draft:
    """A finding while its arguments and details are read."""

    def __init__(
        self,
        number: int,
        id_: str,
        kind: str,
        value: RelationRecord | EventRecord,
        places: list[Anchor],
        trigger: str = "",
    ) -> None:
        self.number, self.id, self.kind, self.value = number, id_, kind, value
        self.places, self.trigger = places, trigger
        self.score, self.status = value.score, status_of(value.attrs)
        self.linked, self.chosen, self.depth = True, False, 0
        self.details: list[Anchor] = []
        self.antecedents: dict[Anchor, str] = {}
