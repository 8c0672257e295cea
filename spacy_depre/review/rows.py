"""A fact as a person judges it, whether or not it is still in the table."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..annotations.clean_text import clean_text
from ..annotations.schema import EventRecord, Record, RelationRecord, SpanRecord
from ..facts.status import STATUSES
from ..inputs.keys import digest
from ..tables.database import among
from ..tables.folder import FolderTables
from ..tables.precision import fact_id
from ..tables.sentences import Sentences
from ..verdicts.corrections import REVIEW, Value, renumbered
from ..verdicts.entries import Answer, Place, Verdict
from ..verdicts.ids import findings_by_id, relation_id

GONE = "That fact is no longer in the table, which has changed."

_FINDINGS = f"""
    SELECT finding, id, document, kind, label, status, trigger,
        coalesce(nullif(quote, ''), sentence)
    FROM findings WHERE {{}} AND linked
    ORDER BY chosen DESC, list_position({list(STATUSES)}, status), denied, score DESC, finding
"""
_ARGUMENTS = """
    SELECT finding, role, start, stop, text, type, entity, event FROM arguments
    WHERE {} ORDER BY finding, place
"""
# A name that several entities have does not tell which of them a new finding is about.
_SHARED_NAMES = """
    CREATE OR REPLACE TABLE shared_names AS SELECT name FROM (
        SELECT entity, lower(unnest(string_split(names, ' | '))) AS name FROM entities
    ) GROUP BY name HAVING count(DISTINCT entity) > 1
"""


class Support(NamedTuple):
    """One of a fact's findings."""

    number: int
    id: str
    document: int
    kind: str
    label: str
    status: str
    trigger: str
    sentence: str


class Filler(NamedTuple):
    """An entity in a role, or in words an event. `names` are the entity's spellings."""

    role: str
    name: str
    type: str
    names: str


class Row(NamedTuple):
    """`findings` has the best one first, and `spans` their arguments by their numbers."""

    fact: int
    findings: list[Support]
    fillers: list[Filler]
    spans: dict[int, list[SpanRecord]]

    @property
    def best(self) -> Support:
        return self.findings[0]

    @property
    def is_pair(self) -> bool:
        return self.best.kind == "relation" and len(self.fillers) == 2


class Rows:
    """`labels` has those of the relations and of the events. `pairs` are the likely aliases."""

    def __init__(self, opened: FolderTables) -> None:
        self.opened, self.contents = opened, opened.tables.contents
        self.select(_SHARED_NAMES)
        kinds = self.select(
            "SELECT DISTINCT kind, label FROM findings ORDER BY lower(label), label"
        )
        self.labels = {kind: [b for a, b in kinds if a == kind] for kind in ("relation", "event")}
        self.pairs = self.select("SELECT name, alias, reason FROM likely_aliases")

    def select(self, query: str, *values: Any) -> list[Any]:
        return self.opened.tables.database.execute(query, values).fetchall()

    def of_fact(self, fact: int) -> Row | None:
        numbers = self.select("SELECT finding FROM statements WHERE fact = ?::UBIGINT", fact)
        wanted = among("finding", (number for (number,) in numbers))
        findings = list(map(Support._make, self.select(_FINDINGS.format(wanted))))
        if not findings:
            return None
        spans: dict[int, list[SpanRecord]] = defaultdict(list)
        fillers = []
        for number, role, start, end, text, type_, entity, event in self.select(
            _ARGUMENTS.format(wanted)
        ):
            spans[number].append(SpanRecord(start=start, end=end, label=type_, text=text))
            if number == findings[0].number and (entity or event):
                fillers.append(self._filler(role, entity, event))
        return Row(fact, findings, fillers, spans)

    def of_finding(self, id_: str) -> Row | None:
        """A finding keeps its id when its entities get other names, and its fact another id."""
        found = self.select("SELECT finding FROM findings WHERE id = ? ORDER BY chosen DESC", id_)
        facts = found and self.select("SELECT fact FROM statements WHERE finding = ?", found[0][0])
        return self.of_fact(facts[0][0]) if facts else None

    def value(self, finding: Support) -> tuple[Record, Value]:
        """A finding's document, with all that verdicts have added to it, and the finding there."""
        record = self.opened.results.record(finding.document)
        record, _ = self.opened.corrections.mark(record, text := digest(record.text))
        return record, findings_by_id(text, record)[finding.id]

    def verdict(
        self, row: Row, answer: Answer, *, label: str = "", names: Sequence[str] = ()
    ) -> Verdict:
        """`label` and `names` are the right ones, for the answers of those names."""
        best, shown = row.best, [filler.name for filler in row.fillers]
        if answer == "turned" and not (row.is_pair and best.label not in self.contents.symmetric):
            raise ValueError(f"This {best.label} has no direction to turn round.")
        if answer == "label" and label.strip() in ("", best.label):
            raise ValueError(f"Give another label than {best.label}.")
        new = [clean_text(name) for name in names] if answer == "name" else []
        new = ["" if name == old else name for name, old in zip(new, shown, strict=False)]
        wanted = among("document", (finding.document for finding in row.findings))
        query = f"SELECT document, name, digest FROM documents WHERE {wanted}"
        documents = {number: {"doc": a, "digest": b} for number, a, b in self.select(query)}
        is_relation = best.kind == "relation"
        places = {
            f.id: Place(
                id=f.id, spans=row.spans[f.number] if is_relation else [], **documents[f.document]
            )
            for f in row.findings
        }
        record, value = self.value(best)
        is_struck = is_relation and answer in ("wrong", "turned", "label")
        return Verdict(
            verdict=answer,
            label=best.label,
            names=shown,
            new_label=label.strip() if answer == "label" else "",
            new_names=new if is_relation and any(new) else [],
            sentence=clean_text(best.sentence),
            fact=fact_id(row.fact),
            findings=list(places.values()),
            relation=_typed(value, row.spans[best.number]) if is_relation else None,
            events=_with_nested(value, record) if isinstance(value, EventRecord) else [],
            spellings=self._spellings(row.fillers) if is_struck else [],
        )

    def missed(self, text: str, label: str, places: Sequence[tuple[int, int]]) -> Verdict:
        """A relation between two mentions, in the document that has the digest `text`."""
        found = self.select("SELECT document, name FROM documents WHERE digest = ? LIMIT 1", text)
        if not found:
            raise ValueError("That document is no longer among the results.")
        record = self.opened.results.record(found[0][0])
        known = mentions_of(record)
        if not (label.strip() and len(set(places)) == 2 and known.keys() >= set(places)):
            raise ValueError("Choose two different mentions and a label.")
        args = [known[place] for place in places]
        relation = RelationRecord(label=label.strip(), args=args, source=REVIEW)
        id_ = relation_id(text, relation, record.symmetric)
        return Verdict(
            verdict="missed",
            label=relation.label,
            names=[clean_text(record.text[start:end]) for start, end in places],
            sentence=clean_text(Sentences(record.text, record.sentences).quote(places, {})[1]),
            findings=[Place(id=id_, doc=found[0][1], digest=text, spans=args)],
            relation=relation,
        )

    def _filler(self, role: str, entity: int | None, event: int | None) -> Filler:
        query = "SELECT name, type, names FROM entities WHERE entity = ?::UBIGINT"
        if entity is None:
            query = "SELECT words, label, words FROM nested_events WHERE event = ?"
        return Filler(role, *self.select(query, entity or event)[0])

    def _spellings(self, fillers: Sequence[Filler]) -> list[list[str]]:
        query = """
            SELECT spelling FROM unnest(string_split(?, ' | ')) AS own(spelling)
            WHERE lower(spelling) NOT IN (FROM shared_names) ORDER BY spelling
        """
        spellings = [[name for (name,) in self.select(query, each.names)] for each in fillers]
        return spellings if all(spellings) else []


def mentions_of(record: Record) -> dict[tuple[int, int], SpanRecord]:
    """All that can be a relation's argument, by its offsets."""
    spans = [span for relation in record.relations for span in relation.args]
    spans += [each.span for each in record.anaphors or () if each.antecedent or each.name]
    return {
        (span.start, span.end): SpanRecord(start=span.start, end=span.end, label=span.label)
        for span in (*spans, *(record.spans or ()))
    }


def _typed(relation: Any, spans: Sequence[SpanRecord]) -> RelationRecord:
    """A record may leave its arguments' types to its mentions, which a new model replaces."""
    pairs = zip(relation.args, spans, strict=True)
    args = [own.model_copy(update={"label": span.label}) for own, span in pairs]
    return relation.model_copy(update={"args": args})


def _with_nested(event: EventRecord, record: Record) -> list[EventRecord]:
    order: dict[int, None] = {}

    def visit(at: int) -> None:
        for each in record.events[at].arguments:
            if each.event is not None and each.event not in order:
                visit(each.event)
        order[at] = None

    visit(next(at for at, each in enumerate(record.events) if each is event))
    return renumbered(record.events, list(order))
