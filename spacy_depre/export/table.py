"""Findings and distinct facts as rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from spacy.tokens import Doc

from ..annotations.clean_text import clean_text
from ..facts.status import READER_STATUSES
from ..tables import Argument, Fact, FactTables, Finding, Member
from ..tables.counting import CONFIRMED_ATTR
from ..tables.database import quoted, stream
from ..tables.loading import as_json
from .columns import FACT_COLUMNS, FINDING_COLUMNS, PAGE, READER_META, VERIFIED, Columns
from .report import Report
from .selection import Selection, counted_facts

if TYPE_CHECKING:
    import pandas

Row = dict[str, Any]
READER_FACTS = f"status IN {READER_STATUSES}"
_IS_CONFIRMED = f"contains(attrs, {quoted(CONFIRMED_ATTR)})"
NOT_FOR_READERS = "fact that is only possible or denied, left out: the page lists them"


class Table(NamedTuple):
    """Rows that can be read once. `types` has the SQL type of each column that is not text."""

    columns: Sequence[str]
    types: Mapping[str, str]
    rows: Iterator[Row]


def to_dataframe(
    docs: Doc | Iterable[Doc],
    *,
    merge: str = "id",
    distinct: bool = False,
    doubtful: bool = False,
    min_score: float = 0.0,
    labels: Iterable[str] = (),
    aliases: str | Path | None = None,
) -> "pandas.DataFrame":
    """The table that `export` writes, as a DataFrame. It needs the extra `pandas`."""
    try:
        import pandas
    except ImportError as error:
        raise ImportError("A DataFrame needs pandas: pip install 'spacy_depre[pandas]'") from error
    selection = Selection(
        merge=merge,
        aliases=aliases,
        distinct=distinct,
        doubtful=doubtful,
        min_score=min_score,
        labels=labels,
    )
    with selection.tables(docs) as tables:
        table = full_table(tables, selection)
        frame = pandas.DataFrame(list(table.rows), columns=table.columns)
    types = dict.fromkeys(("tail_start", "tail_end", "tail_fact", PAGE), "Int64")
    types |= {"score": "float", "tail_score": "float"}
    return frame.astype({name: type_ for name, type_ in types.items() if name in table.columns})


def full_table(tables: FactTables, selection: Selection) -> Table:
    columns = Columns(tables.contents)
    fixed: Sequence[str]
    if selection.distinct:
        fixed, types = FACT_COLUMNS, columns.types
        rows = (_fact_row(fact, columns) for fact in selection.facts(tables))
    else:
        fixed, types = FINDING_COLUMNS, columns.types | {"fact": "BIGINT"}
        rows = (row for finding in tables.findings() for row in _finding_rows(finding, columns))
    details = columns.of_details(roles=selection.distinct)
    pages = [PAGE] if tables.contents.has_pages else []
    return Table([*fixed, *details, *pages, *columns.meta.values()], types, rows)


def reader_table(tables: FactTables, report: Report, condition: str = READER_FACTS) -> Table:
    """The facts that hold, held or are planned, in the few columns that a person reads.

    A row also has its fact's id, under `fact`, which is no column.
    """
    columns = Columns(tables.contents)
    meta = {key: name for key, name in READER_META.items() if key in tables.contents.meta}
    names = ["head", "label", "tail", *columns.of_details(roles=True), "status", "score"]
    names += [VERIFIED] if tables.count("findings", _IS_CONFIRMED) else []
    names += ["documents", "disagreement", "sentence", "doc", *meta.values()]
    names += [PAGE] if tables.contents.has_pages else []

    def row(fact: Fact) -> Row:
        cells = _fact_row(fact, columns)
        cells |= {name: clean_text(str(fact.meta.get(key, ""))) for key, name in meta.items()}
        if fact.kind == "relation":
            cells["tail"] = "; ".join(argument.name for argument in fact.arguments[1:])
        cells[VERIFIED] = "yes" if CONFIRMED_ATTR in cells["attrs"] else "no"
        cells |= {"score": round(cells["score"], 2), "sentence": clean_text(cells["sentence"])}
        return {name: cells.get(name) for name in (*names, "fact")}

    facts = counted_facts(tables, condition, NOT_FOR_READERS, report)
    return Table(names, columns.types, map(row, facts))


def likely_aliases_table(tables: FactTables) -> Table:
    """Pairs of names that may be one entity. The rows that are right make an alias table."""
    columns = [name for name, *_ in tables.database.execute("DESCRIBE likely_aliases").fetchall()]
    rows = stream(tables.database, "FROM likely_aliases")
    return Table(columns, {}, (dict(zip(columns, row, strict=True)) for row in rows))


def _finding_rows(finding: Finding, columns: Columns) -> Iterator[Row]:
    """One for each link from a relation's head, or from an event's trigger."""
    head, *tails = finding.members
    row = {"fact": finding.number, "fact_id": finding.fact, "kind": finding.kind, **finding.cells}
    row |= {"label": finding.label, **columns.cells(finding.details, finding.meta)}
    row |= _member_cells("head", head)
    if not tails:
        yield row
    for tail in tails:
        own = {"tail_score": tail.score, "tail_fact": tail.event if tail.event_is_chosen else None}
        yield row | _member_cells("tail", tail) | own


def _member_cells(side: str, member: Member) -> Row:
    return {
        side: member.text,
        f"{side}_role": member.role,
        f"{side}_type": member.type,
        f"{side}_id": member.kb_id or member.entity_id,
        f"{side}_start": member.start,
        f"{side}_end": member.end,
        f"{side}_entity": member.entity_name,
    }


def _fact_row(fact: Fact, columns: Columns) -> Row:
    row = {"fact": fact.id, "kind": fact.kind, "label": fact.label, **fact.cells}
    if fact.details or fact.meta:
        row |= columns.cells(fact.details, fact.meta)
    if fact.kind == "event":
        row["head"] = fact.trigger
        row["tail"] = "; ".join(f"{each.role}: {each.name}" for each in fact.arguments)
        fillers = defaultdict(list)
        for each in fact.arguments:
            fillers[columns.details[each.role]].append(each.name)
        row |= {column: "; ".join(dict.fromkeys(names)) for column, names in fillers.items()}
    else:
        head, tail = fact.arguments[0], fact.arguments[-1]
        row.update(head=head.name, head_names=head.names, head_type=head.type, head_id=head.id)
        row.update(tail=tail.name, tail_names=tail.names, tail_type=tail.type, tail_id=tail.id)
    if not fact.is_pair:
        row["arguments"] = as_json([_argument_record(argument) for argument in fact.arguments])
    return row


def _argument_record(argument: Argument) -> dict[str, str]:
    record = {"role": argument.role, "name": argument.name, "type": argument.type}
    if argument.fact:
        return record | {"fact": argument.fact}
    return record | {"id": argument.id, "names": argument.names}
