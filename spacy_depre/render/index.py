"""The data behind a page: the facts as their table has them, and where each is drawn."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..annotations import Event
from ..annotations.anaphors import get_anaphors
from ..annotations.storage import Anchor, offsets
from ..export.xml import printable
from ..facts.status import STATUSES
from ..tables import Argument, Fact, FactTables, Finding
from .scene import Annotation, Scene

Json = dict[str, Any]


class Side(NamedTuple):
    """The predictions, or the gold data. `positions` has each drawn Doc's row in the `tables`.

    The page also lists so many `leading` facts, whether or not it draws their documents.
    """

    tables: FactTables
    positions: Mapping[Doc, int]
    leading: int = 0


class FactIndex:
    """Lists of records that refer to each other by position. Facts are in their table's order.

    Each of the `documents` is a name with a scene for each of the `sides`, gold first. A finding
    is one relation or event in one scene, and `numbers` has its position by the value's `id`.
    """

    def __init__(self, documents: Sequence[tuple[str, Sequence[Scene]]], sides: Sequence[Side]):
        self.documents: list[Json] = []
        self.entities: list[Json] = []
        self.findings: list[Json] = []
        self.numbers: dict[int, int] = {}
        self._entities: dict[int | str | None, int] = {}
        self._drawn: set[int] = set()
        # A fact that both sides have shows the figures of the predictions.
        facts: dict[str, tuple[Fact, bool]] = {}
        for side in reversed(sides):
            for fact in side.tables.facts(_listed(side)):
                facts.setdefault(fact.id, (fact, side is not sides[-1]))
        self._facts = {id_: number for number, id_ in enumerate(facts)}
        self.facts = [self._fact(*each) for each in facts.values()]
        rows = [_rows_by_doc(side) for side in sides]
        for name, scenes in documents:
            region = max((scene.region for scene in scenes), key=lambda region: len(region.text))
            for scene, own in zip(scenes, rows, strict=True):
                self._add_findings(scene, region, own[scene.region.doc])
            text, starts = _plain(region.text), _sentence_starts(region)
            self.documents.append({"name": printable(name), "text": text, "sentences": starts})
        if sides[-1].leading:
            undrawn = (fact for fact, _ in facts.values() if fact.finding not in self._drawn)
            self.findings += map(self._quotation, undrawn)

    def data(self) -> Json:
        names = ("documents", "entities", "facts", "findings")
        return {name: getattr(self, name) for name in names}

    def _fact(self, fact: Fact, gold: bool) -> Json:
        record = {
            "label": printable(fact.label),
            "symmetric": fact.symmetric,
            "members": [self._member(argument, fact) for argument in fact.arguments],
            "details": [
                (printable(name), [*map(_plain, detail.texts)])
                for name, detail in fact.details.items()
                if detail.texts
            ],
            "score": None if gold else round(fact.cells["score"], 2),
            "statuses": dict(zip(STATUSES, fact.statuses, strict=True)),
        }
        record |= {name: fact.cells[name] for name in ("status", "documents", "findings")}
        return record | ({"trigger": _plain(fact.trigger)} if fact.kind == "event" else {})

    def _member(self, argument: Argument, fact: Fact) -> Json:
        """A nested event that the page does not list stands in words, as an entity does."""
        has_role = fact.kind == "event" or not re.fullmatch(r"arg\d+", argument.role)
        member = {"role": printable(argument.role) if has_role else ""}
        if argument.fact in self._facts:
            return member | {"fact": self._facts[argument.fact], "denied": argument.denied}
        number = self._entities.setdefault(argument.fact or argument.entity, len(self.entities))
        if number == len(self.entities):
            name, names = _plain(argument.name), _plain(argument.names or argument.name)
            self.entities.append({"type": printable(argument.type), "name": name, "names": names})
        return member | {"entity": number}

    def _add_findings(self, scene: Scene, region: Span, rows: Sequence[Finding]) -> None:
        annotations = [each for each in scene.annotations if each.kind != "role"]
        self.numbers |= {id(a.value): n for n, a in enumerate(annotations, len(self.findings))}
        row_of = dict(zip(map(id, scene.values), rows, strict=True))
        antecedents = _antecedents(scene.region.doc)
        for annotation in annotations:
            value, row = annotation.value, row_of[id(annotation.value)]
            nested = [a.event for a in value.arguments] if isinstance(value, Event) else []
            finding = {
                "fact": self._facts[row.fact] if row.fact else None,
                "label": printable(row.label),
                "document": len(self.documents),
                "score": round(row.cells["score"], 2),
                "status": row.cells["status"],
                "highlights": _highlights(annotation, region, antecedents),
                "nested": [self.numbers[id(each)] for each in nested if id(each) in self.numbers],
            }
            if annotation.verdict and scene.comparison:
                verdict, repeat, score = scene.comparison.wholes.get(id(value), annotation.verdict)
                found = None if score is None else round(score, 2)
                finding |= {
                    "gold": scene.gold,
                    "verdict": verdict,
                    "repeat": repeat,
                    "found": found,
                }
            self.findings.append(finding)
            self._drawn.add(row.number)

    def _quotation(self, fact: Fact) -> Json:
        """A fact's best finding, in a document that is not drawn."""
        return {
            "fact": self._facts[fact.id],
            "label": printable(fact.label),
            "score": round(fact.cells["score"], 2),
            "status": fact.cells["status"],
            "quote": _plain(fact.cells["sentence"]),
            "source": printable(fact.cells["doc"]),
            "nested": [],
        }


def _in_documents(side: Side) -> str:
    return f"document IN (SELECT unnest({sorted(side.positions.values())}::BIGINT[]))"


def _listed(side: Side) -> str:
    drawn = f"SELECT fact FROM statements JOIN findings USING (finding) WHERE {_in_documents(side)}"
    return f"place <= {side.leading} OR fact IN ({drawn})"


def _rows_by_doc(side: Side) -> dict[Doc, list[Finding]]:
    rows = defaultdict(list)
    for finding in side.tables.findings(_in_documents(side)):
        rows[finding.document].append(finding)
    return {doc: rows[position] for doc, position in side.positions.items()}


def _sentence_starts(region: Span) -> list[int]:
    """In characters from the region's start. A text without sentences counts as one."""
    segmented = region.doc.has_annotation("SENT_START")
    starts = [token.idx for token in region[1:] if segmented and token.is_sent_start]
    return [0, *(start - region.start_char for start in starts)]


def _antecedents(doc: Doc) -> dict[Anchor, str]:
    return {offsets(a.span): _plain(a.antecedent.text) for a in get_anaphors(doc) if a.antecedent}


def _highlights(
    annotation: Annotation, region: Span, antecedents: Mapping[Anchor, str]
) -> list[tuple[int, int, str, str]]:
    """The stretches to mark in a finding's sentences, in characters from the region's start.

    Each has its kind, and the name that it stands for if it is an anaphor.
    """
    value = annotation.value
    if isinstance(value, Event):
        places = [(offsets(a.span), "argument") for a in value.arguments]
        places.append((offsets(value.trigger), "trigger"))
    else:
        places = [(offsets(span), "argument") for span in value.args]
        places += [(offsets(span), "detail") for span in value.details.values()]
    places += [(place, "evidence") for place, _ in annotation.lights]
    first, last = region.start_char, region.end_char
    return [
        (a - first, b - first, kind, antecedents.get((a, b), "") if kind == "argument" else "")
        for (a, b), kind in places
        if first <= a and b <= last
    ]


def _plain(text: str) -> str:
    """`text` on one line, character for character."""
    return printable(re.sub(r"\s", " ", text))
