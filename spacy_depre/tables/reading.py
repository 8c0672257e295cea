"""Opening the tables, and reading their facts and findings."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..annotations import to_record
from ..annotations.schema import Record, validate
from ..facts.alias_table import AliasTable
from ..facts.status import STATUSES
from ..verdicts.corrections import Corrections
from .counting import count_facts
from .database import Database, scratch_database, stream
from .loading import Contents, Loader, Takes
from .rows import Argument, Detail, Fact, Finding, Member

MERGES = ("id", "name")
COPY = "document with the same text as an earlier one, which adds no support to a fact"
UNLINKED = "finding about a pronoun that is linked to no name, which makes no fact"
Row = tuple[Any, ...]
# A user's table of aliases, or its path.
Aliases = str | Path | AliasTable | None
_read_json = json.JSONDecoder().raw_decode

_COUNTS = ("documents", "findings", "stated", "denied", "hedged")
_SHARED = ("score", "status", "attrs", "source", "page_number", "doc", "sentence_start", "sentence")
_FACT_CELLS, _FINDING_CELLS = (*_COUNTS, *_SHARED), ("finding_id", *_SHARED)
_FACT_ID = "printf('f%016x', {})"

_WANTED_FACTS = """
    CREATE OR REPLACE TABLE wanted AS SELECT place, fact, finding FROM facts WHERE {condition};
    CREATE OR REPLACE TABLE wanted_arguments AS
    SELECT wanted.place, arguments.place AS nth, role, entity, event
    FROM wanted JOIN arguments USING (finding) WHERE entity IS NOT NULL OR event IS NOT NULL
"""
_FACTS = f"""
    SELECT place, {_FACT_ID.format("fact")}, kind, label, trigger, meta, finding,
        {", ".join(f"as_{status}" for status in STATUSES)},
        {", ".join(f"facts.{name}" for name in _COUNTS)},
        score, facts.status, attrs, source, page_number, documents.name,
        coalesce(quote_start, sentence_start), coalesce(nullif(quote, ''), sentence)
    FROM facts SEMI JOIN wanted USING (place) JOIN findings USING (finding)
    JOIN documents USING (document) ORDER BY place
"""
_FACT_ARGUMENTS = f"""
    FROM (
        SELECT place, role, entity, name, type, id, names, NULL, NULL, nth
        FROM wanted_arguments JOIN entities USING (entity)
        UNION ALL
        SELECT place, role, NULL, words, label, '', '', {_FACT_ID.format("fact")}, denied, nth
        FROM wanted_arguments JOIN nested_events USING (event)
    ) ORDER BY place, nth
"""
_FACT_DETAILS = """
    SELECT place, name, text, amount, currency, date, of_argument
    FROM wanted JOIN fact_details USING (fact) ORDER BY place, name, nth
"""
_WANTED_FINDINGS = """
    CREATE OR REPLACE TABLE wanted AS SELECT finding FROM findings WHERE chosen AND ({condition})
"""
_FINDINGS = f"""
    SELECT finding, document, kind, label, CASE WHEN linked THEN {_FACT_ID.format("fact")} END,
        meta, id, score, status, attrs, source, page_number, name, sentence_start, sentence
    FROM findings SEMI JOIN wanted USING (finding) JOIN statements USING (finding)
    JOIN documents USING (document) ORDER BY finding
"""
_MEMBERS = """
    SELECT finding, role, text, arguments.type, kb_id, start, stop, score, event, chosen,
        entity, coalesce(name, ''), coalesce(entities.type, label, ''), coalesce(id, '')
    FROM arguments SEMI JOIN wanted USING (finding) LEFT JOIN entities USING (entity)
    LEFT JOIN nested_events USING (event) ORDER BY finding, place
"""
_FINDING_DETAILS = """
    SELECT finding, name, text, amount, currency, date, of_argument
    FROM details SEMI JOIN wanted USING (finding) ORDER BY finding, name, text
"""


class FactTables:
    """The tables of some results. Read one list of facts or of findings at a time.

    A `condition` is SQL, and never holds a user's text.
    """

    def __init__(self, database: Database, contents: Contents) -> None:
        self.database, self.contents = database, contents

    def count(self, table: str, condition: str = "true") -> int:
        query = f"SELECT count(*) FROM {table} WHERE {condition}"
        return self.database.execute(query).fetchone()[0]

    def facts(self, condition: str = "true") -> Iterator[Fact]:
        """Those in the most documents come first. `condition` is on the table `facts`."""
        self.database.execute(_WANTED_FACTS.format(condition=condition))
        rows, *parts = self._streams(_FACTS, _FACT_ARGUMENTS, _FACT_DETAILS)
        arguments, details = map(_Groups, parts)
        for row in rows:
            place, id_, kind, label, trigger, meta, finding = row[:7]
            statuses, rest = row[7 : 7 + len(STATUSES)], row[7 + len(STATUSES) :]
            own = _details(details.take(place)) if self.contents.details else {}
            cells = dict(zip(_FACT_CELLS, rest, strict=True))
            cells["disagreement"] = _disagreement(statuses, own) if cells["findings"] > 1 else ""
            yield Fact(
                id_,
                kind,
                label,
                kind == "relation" and label in self.contents.symmetric,
                trigger,
                [Argument._make(each[1:-1]) for each in arguments.take(place)],
                own,
                statuses,
                finding,
                cells,
                _read_json(meta)[0] if meta else {},
                place,
            )

    def findings(self, condition: str = "true") -> Iterator[Finding]:
        """Those that were chosen, in the order of their documents. `condition` is on `findings`."""
        self.database.execute(_WANTED_FINDINGS.format(condition=condition))
        rows, *parts = self._streams(_FINDINGS, _MEMBERS, _FINDING_DETAILS)
        members, details = map(_Groups, parts)
        for row in rows:
            number, document, kind, label, fact, meta = row[:6]
            yield Finding(
                number,
                document,
                kind,
                label,
                kind == "relation" and label in self.contents.symmetric,
                fact,
                [Member._make(each[1:]) for each in members.take(number)],
                _details(details.take(number)),
                dict(zip(_FINDING_CELLS, row[6:], strict=True)),
                _read_json(meta)[0] if meta else {},
            )

    def uncounted(self) -> dict[str, int]:
        """What the facts leave out, though it was chosen."""
        has_findings = "document IN (SELECT document FROM findings WHERE chosen)"
        return {
            COPY: self.count("documents", f"is_copy AND {has_findings}"),
            UNLINKED: self.count("findings", "chosen AND NOT linked"),
        }

    def _streams(self, *queries: str) -> list[Iterator[Row]]:
        """The queries run one at a time, since sorts that are open at once run out of memory."""
        for number, query in enumerate(queries):
            self.database.execute(f"CREATE OR REPLACE TABLE sorted_{number} AS {query}")
        return [stream(self.database, f"FROM sorted_{number}") for number in range(len(queries))]


class _Groups:
    """Rows in the order of their first cell, to be taken in that order."""

    def __init__(self, rows: Iterator[Row]) -> None:
        self._groups = groupby(rows, itemgetter(0))
        self._next = next(self._groups, None)

    def take(self, key: int) -> list[Row]:
        if self._next is None or self._next[0] != key:
            return []
        rows = list(self._next[1])
        self._next = next(self._groups, None)
        return rows


def _details(rows: Sequence[Row]) -> dict[str, Detail]:
    details = {}
    for name, group in groupby(rows, itemgetter(1)):
        values = [row[2:] for row in group]
        # May 2024 is no rival to the third of that month.
        dates = [date for *_, date, _ in values]
        values = [v for v in values if not (v[3] and any(d.startswith(f"{v[3]}-") for d in dates))]
        texts = [text for text, *_, of_argument in values if not of_argument]
        details[name] = Detail(texts, *(values[0][1:4] if len(values) == 1 else (None, "", "")))
    return details


def _disagreement(statuses: Sequence[int], details: Mapping[str, Detail]) -> str:
    """As in "3 stated, 1 denied; 2 values of price"."""
    counts = [f"{count} {name}" for name, count in zip(STATUSES, statuses, strict=True) if count]
    values = [f"{len(d.texts)} values of {name}" for name, d in details.items() if len(d.texts) > 1]
    return "; ".join([", ".join(counts), *values] if len(counts) > 1 else values)


def check_merge(merge: str) -> None:
    if merge not in MERGES:
        raise ValueError(f"Cannot merge entities by {merge!r}. Choose {' or '.join(MERGES)}.")


@contextmanager
def open_tables(
    docs: Doc | Iterable[Doc | Record],
    *,
    merge: str = "id",
    aliases: Aliases = None,
    takes: Takes | None = None,
    corrections: Corrections | None = None,
    near: Path | None = None,
) -> Iterator[FactTables]:
    """Read `docs` once, and yield their tables. What does not fit in memory waits in `near`.

    With `merge="name"`, entity ids are ignored. `aliases` is the path of a user's table. Findings
    that `takes` refuses, or that `corrections` leave out, still tell which names are one entity.
    """
    check_merge(merge)
    table = AliasTable.read(Path(aliases)) if isinstance(aliases, str | PathLike) else aliases
    loader = Loader(takes, by_id=merge == "id", aliases=table, corrections=corrections)
    with scratch_database(near) as (database, folder):
        loader.load(map(_as_record, [docs] if isinstance(docs, Doc) else docs), database, folder)
        count_facts(database, folder, loader.contents.symmetric)
        yield FactTables(database, loader.contents)


def _as_record(doc: Doc | Record) -> Record:
    if isinstance(doc, Record):
        return doc
    if not isinstance(doc, Doc):
        raise TypeError(f"Expected Docs, not a {type(doc).__name__}. Pass `nlp.pipe(texts)`.")
    return validate(Record, to_record(doc))
