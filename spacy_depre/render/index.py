"""The data behind a page: the facts as their table has them, and where each is drawn."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..annotations import Event
from ..annotations.anaphors import get_anaphors
from ..annotations.storage import Anchor, offsets
from ..export.xml import printable
from ..facts.status import CONFIRMED, STATUSES
from ..tables import Argument, Fact, FactTables, Finding
from ..tables.database import among
from ..tables.precision import fact_id, fact_number
from .scene import Annotation, Scene

Json = dict[str, Any]

# The most sentences that a fact shows from documents that are not drawn.
QUOTATIONS = 3

_RANK = f"""
    CREATE OR REPLACE TEMP VIEW supporting AS
    FROM findings JOIN statements USING (finding) JOIN (SELECT fact, place FROM facts WHERE {{}})
    USING (fact) WHERE chosen AND linked;
    CREATE OR REPLACE TABLE ranked AS
    SELECT place, fact, finding, document, row_number() OVER (
        PARTITION BY fact ORDER BY list_position({list(STATUSES)}, status), score DESC, finding
    ) AS nth
    FROM supporting SEMI JOIN (FROM documents WHERE NOT is_copy) USING (document)
    QUALIFY nth <= {QUOTATIONS} ORDER BY place, nth;
    CREATE OR REPLACE TABLE triggers AS
    SELECT DISTINCT fact, trigger AS words FROM supporting WHERE kind = 'event'
"""
_QUOTED = """
    SELECT finding, label, score, status, coalesce(quote_start, sentence_start),
        coalesce(nullif(quote, ''), sentence), attrs
    FROM findings WHERE {}
"""


class Side(NamedTuple):
    """The predictions, or the gold data. `positions` has each drawn Doc's row in the `tables`.

    `leading` is SQL for the facts that are listed even though their documents are not drawn.
    """

    tables: FactTables
    positions: Mapping[Doc, int]
    leading: str = ""


def rank_findings(tables: FactTables, condition: str) -> None:
    """Make the tables of the best findings and of all the triggers of some facts."""
    tables.database.execute(_RANK.format(condition))


class FactIndex:
    """Lists of records that refer to each other by position. Facts are in their table's order.

    Each of the `documents` is a name with a scene for each of the `sides`, gold first. A finding
    is one relation or event in one scene, and `numbers` has its position by the value's `id`.
    `rank_findings` must have been run for the leading facts.
    """

    def __init__(self, documents: Sequence[tuple[str, Sequence[Scene]]], sides: Sequence[Side]):
        self.documents: list[Json] = []
        self.entities: list[Json] = []
        self.findings: list[Json] = []
        self.numbers: dict[int, int] = {}
        self._entities: dict[int | str | None, int] = {}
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
            origin = region.start_char
            chips = (chip for chip in scenes[-1].chips if not (chip.annotation or chip.heading_of))
            self.documents.append(
                {
                    "name": printable(name),
                    "position": sides[-1].positions[scenes[-1].region.doc],
                    "origin": origin,
                    "text": plain(region.text),
                    "sentences": _sentence_starts(region),
                    "mentions": sorted(
                        (chip.place[0] - origin, chip.place[1] - origin, printable(chip.label))
                        for chip in chips
                    ),
                }
            )
        if sides[-1].leading:
            self._add_quotations(sides[-1])

    def data(self) -> Json:
        names = ("documents", "entities", "facts", "findings")
        return {name: getattr(self, name) for name in names}

    def _fact(self, fact: Fact, gold: bool) -> Json:
        record = {
            "key": fact.id,
            "place": fact.place,
            "label": printable(fact.label),
            "symmetric": fact.symmetric,
            "members": [self._member(argument, fact) for argument in fact.arguments],
            "details": [
                (printable(name), [*map(plain, detail.texts)])
                for name, detail in fact.details.items()
                if detail.texts
            ],
            "score": None if gold else round(fact.cells["score"], 2),
            "statuses": dict(zip(STATUSES, fact.statuses, strict=True)),
        }
        record |= {name: fact.cells[name] for name in ("status", "documents", "findings")}
        return record | ({"trigger": plain(fact.trigger)} if fact.kind == "event" else {})

    def _member(self, argument: Argument, fact: Fact) -> Json:
        """A nested event that the page does not list stands in words, as an entity does."""
        has_role = fact.kind == "event" or not re.fullmatch(r"arg\d+", argument.role)
        member = {"role": printable(argument.role) if has_role else ""}
        if argument.fact in self._facts:
            return member | {"fact": self._facts[argument.fact], "denied": argument.denied}
        number = self._entities.setdefault(argument.fact or argument.entity, len(self.entities))
        if number == len(self.entities):
            name, names = plain(argument.name), plain(argument.names or argument.name)
            key, type_ = str(argument.fact or argument.entity), printable(argument.type)
            self.entities.append({"key": key, "type": type_, "name": name, "names": names})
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
                "members": [
                    (member.start - region.start_char, member.end - region.start_char, number)
                    for member in row.members
                    if member.entity and (number := self._entities.get(member.entity)) is not None
                ],
                "nested": [self.numbers[id(each)] for each in nested if id(each) in self.numbers],
            }
            if isinstance(value, Event):
                finding["trigger"] = plain(value.trigger.text)
            if value.attrs.get(CONFIRMED):
                finding["verified"] = True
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

    def _add_quotations(self, side: Side) -> None:
        """The listed facts' best findings in documents that are not drawn, and their triggers."""

        def select(query: str) -> list[Any]:
            return side.tables.database.execute(query).fetchall()

        places = among("place", (fact["place"] for fact in self.facts))
        ranked = select(
            f"SELECT finding, fact, document FROM ranked WHERE {places} "
            f"AND NOT {_in_documents(side)} ORDER BY place, nth"
        )
        wanted = among("finding", (number for number, _, _ in ranked))
        quoted = {number: rest for number, *rest in select(_QUOTED.format(wanted))}
        words = defaultdict(list)
        for number, *rest in select(f"SELECT finding, start, text FROM arguments WHERE {wanted}"):
            words[number].append(rest)
        documents = among("document", (document for _, _, document in ranked))
        names = dict(select(f"SELECT document, name FROM documents WHERE {documents}"))
        for number, fact, document in ranked:
            label, score, status, origin, sentence, attrs = quoted[number]
            quotation = {
                "fact": self._facts[fact_id(fact)],
                "label": printable(label),
                "score": round(score, 2),
                "status": status,
                "quote": plain(sentence),
                "source": printable(names[document]),
                "position": document,
                "highlights": _found_in(sentence, origin, words[number]),
                "nested": [],
            }
            is_verified = attrs and json.loads(attrs).get(CONFIRMED)
            self.findings.append(quotation | ({"verified": True} if is_verified else {}))
        events = among("fact", (fact_number(f["key"]) for f in self.facts if "trigger" in f))
        for fact, trigger in select(f"SELECT fact, words FROM triggers WHERE {events} ORDER BY 2"):
            self.facts[self._facts[fact_id(fact)]].setdefault("triggers", []).append(plain(trigger))


def _found_in(quote: str, origin: int, words: Sequence[Any]) -> list[tuple[int, int, str, str]]:
    """The arguments in a quotation, where cuts and names in brackets may have moved them."""
    places = ((quote.find(text, max(start - origin, 0)), text) for start, text in words)
    places = ((quote.rfind(text) if at < 0 else at, text) for at, text in places)
    return [(at, at + len(text), "argument", "") for at, text in places if at >= 0]


def _in_documents(side: Side) -> str:
    return among("document", side.positions.values())


def _listed(side: Side) -> str:
    if not side.positions:
        return side.leading or "false"
    drawn = f"SELECT fact FROM statements JOIN findings USING (finding) WHERE {_in_documents(side)}"
    return f"{side.leading or False} OR fact IN ({drawn})"


def _rows_by_doc(side: Side) -> dict[Doc, list[Finding]]:
    rows = defaultdict(list)
    for finding in side.tables.findings(_in_documents(side)) if side.positions else ():
        rows[finding.document].append(finding)
    return {doc: rows[position] for doc, position in side.positions.items()}


def _sentence_starts(region: Span) -> list[int]:
    """In characters from the region's start. A text without sentences counts as one."""
    segmented = region.doc.has_annotation("SENT_START")
    starts = [token.idx for token in region[1:] if segmented and token.is_sent_start]
    return [0, *(start - region.start_char for start in starts)]


def _antecedents(doc: Doc) -> dict[Anchor, str]:
    return {offsets(a.span): plain(a.antecedent.text) for a in get_anaphors(doc) if a.antecedent}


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


def plain(text: str) -> str:
    """`text` on one line, character for character."""
    return printable(re.sub(r"\s", " ", text))
