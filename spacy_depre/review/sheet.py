"""Verdicts through a spreadsheet: drawing its rows, and reading it back as people save it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..export.report import Report
from ..export.table import Table, reader_table
from ..export.table_files import write_csv, write_xlsx
from ..files import replacing
from ..formats.verdicts import ANSWERS
from ..inputs.file import InputFile
from ..inputs.sheets import column_key, find_header, read_sheets, row_fault
from ..tables.database import among
from ..tables.folder import FolderTables
from ..tables.precision import fact_number
from ..verdicts.entries import Answer, Sheet, Verdict
from .rows import Row, Rows

CORRECT, ID = "correct", "review_id"
# A letter in front keeps a spreadsheet from reading an id such as 12e5 as a number.
ID_PREFIX = "r"
SUFFIXES = (".csv", ".xlsx")
WORDS: dict[str, Answer] = {
    **{word: "right" if holds else "wrong" for word, holds in ANSWERS.items()},
    **dict.fromkeys(("?", "unsure", "not sure", "maybe"), "unsure"),
    **dict.fromkeys(("turned", "turned round", "reversed", "swapped"), "turned"),
    **dict.fromkeys(("name", "wrong name"), "name"),
}
HOW = "Write yes, no, turned, wrong name, unsure or the right label, or leave it empty."


class Reading(NamedTuple):
    """`answers` counts the new verdicts. `unmatched` has the places of rows that fit no fact, and
    `edited` those of right rows whose names or label are not the table's."""

    answers: Counter[str]
    repeated: int
    unmatched: list[str]
    edited: list[str]


def check_sheet(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(f"Cannot write {path}. Give a name that ends in .csv or .xlsx.")
    if path.exists():
        raise FileExistsError(f"{path} exists, and may hold verdicts. Give another name.")


def write_sheet(opened: FolderTables, path: Path, size: int) -> int:
    """Write the sample's next rows that have no verdict, in their turn, and give their number."""
    measure, tables = opened.measure, opened.tables
    facts = list(islice(measure.kept(opened.log).waiting(measure.outcomes(opened.log)), size))
    if not facts:
        raise ValueError(f"{opened.folder} has no row left to judge.")
    table = reader_table(tables, Report(), among("fact", facts))
    query = f"SELECT fact, id FROM facts JOIN findings USING (finding) WHERE {among('fact', facts)}"
    ids = dict(tables.database.execute(query).fetchall())
    rows = {fact_number(row["fact"]): row for row in table.rows}
    lines = [rows[fact] | {ID: ID_PREFIX + ids[fact]} for fact in facts if fact in ids]
    # A detail may have one of the two names, and then stays in facts.csv alone.
    columns = [name for name in table.columns if column_key(name) not in (CORRECT, column_key(ID))]
    sheet = Table(
        [*columns[:3], CORRECT, *columns[3:], ID], {}, (r | {CORRECT: None} for r in lines)
    )
    with replacing(path) as scratch:
        if path.suffix.lower() == ".xlsx":
            write_xlsx(sheet, scratch, Report(), one_sheet="Review")
        else:
            write_csv(sheet, scratch, Report())
        drawn = Sheet(sample=measure.sample, table=measure.table, findings=list(ids.values()))
        opened.log.add([drawn])
    return len(lines)


def read_sheet(opened: FolderTables, path: Path) -> Reading:
    """Add the sheet's verdicts to the log. If a cell is not understood, none is added."""
    reader, unmatched = _Reader(opened), []
    verdicts: dict[int, tuple[str, Verdict]] = {}
    for place, cells in _answered(path):
        if (row := reader.row(cells)) is None:
            unmatched.append(place)
            continue
        try:
            verdict = reader.verdict(row, cells, place)
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from error
        first, earlier = verdicts.setdefault(row.fact, (place, verdict))
        if _gist(earlier) != _gist(verdict):
            raise ValueError(
                f"{place} is the same fact as {first}, with another verdict. Keep one of the two."
            )
    latest = {each.findings[0].id: each for each in opened.log.standing(Verdict)}
    new = [
        verdict
        for _, verdict in verdicts.values()
        if not (old := latest.get(verdict.findings[0].id))
        or _gist(old) != _gist(verdict)
        or verdict.sample not in ("", old.sample)
    ]
    if new:
        opened.log.add(new)
    answers = Counter[str](each.verdict for each in new)
    return Reading(answers, len(verdicts) - len(new), unmatched, reader.edited)


class _Reader:
    def __init__(self, opened: FolderTables) -> None:
        self.opened, self.rows, self.measure = opened, Rows(opened), opened.measure
        sheets = [s for s in opened.log.standing(Sheet) if s.sample == self.measure.sample]
        self._drawn = {id_: sheet.table for sheet in sheets for id_ in sheet.findings}
        self.edited: list[str] = []
        self._judged = {each.findings[0].id: each for each in opened.log.standing(Verdict)}

    def row(self, cells: dict[str, str]) -> Row | None:
        """By its id, or else by its names, and among namesakes by its document and sentence."""
        if id_ := cells.get(column_key(ID), "").lower().removeprefix(ID_PREFIX):
            # A renamed row has the id of the row that it replaced.
            earlier = self._judged.get(id_)
            if earlier and earlier.new_names:
                return self.rows.of_fact(fact_number(earlier.fact)) or self.rows.of_finding(id_)
            return self.rows.of_finding(id_)
        rows = self._by_names.get(_keys(cells, "head", "label", "tail"), [])
        for column in ("doc", "sentence"):
            if len(rows) > 1:
                rows = [each for each in rows if _keys(each[1], column) == _keys(cells, column)]
        return self.rows.of_fact(fact_number(rows[0][0])) if len(rows) == 1 else None

    def verdict(self, row: Row, cells: dict[str, str], place: str) -> Verdict:
        labels = {column_key(each): each for each in self.rows.labels[row.best.kind]}
        word, label = " ".join(cells[CORRECT].casefold().split()).removesuffix(".0"), ""
        if (answer := WORDS.get(word.rstrip(".!\ufe0f"))) is None:
            if not (label := labels.get(column_key(word), "")):
                raise ValueError(f"`{CORRECT}` is {cells[CORRECT]!r}. {HOW}")
            answer = "right" if label == row.best.label else "label"
        # A row that was mended and then ticked is right only as it is now.
        if answer == "right" and (given := labels.get(column_key(cells.get("label", "")))):
            answer, label = "right" if given == row.best.label else "label", given
        names = [cells.get(side, "").removeprefix("'") for side in ("head", "tail")]
        if answer == "right" and not _has_names(row, names) and _has_names(row, names[::-1]):
            answer = "right" if row.best.label in self.rows.contents.symmetric else "turned"
        elif answer == "right" and not (_has_names(row, names) and (given or "label" not in cells)):
            self.edited.append(place)
        is_renamed = answer == "name" and not _has_names(row, names)
        verdict = self.rows.verdict(row, answer, label=label, names=names if is_renamed else ())
        if table := next(filter(None, (self._drawn.get(f.id) for f in row.findings)), None):
            verdict.sample, verdict.table = self.measure.sample, table
        return verdict

    @cached_property
    def _by_names(self) -> dict[tuple[str, ...], list[tuple[str, dict[str, str]]]]:
        rows = defaultdict(list)
        for cells in reader_table(self.opened.tables, Report()).rows:
            own = {name: str(cells[name]) for name in ("doc", "sentence")}
            rows[_keys(cells, "head", "label", "tail")].append((cells["fact"], own))
        # A sheet that is read again still has the rows that it took out.
        for each in self._judged.values():
            if each.is_right is False and each.relation:
                key = tuple(map(column_key, (each.names[0], each.label, "".join(each.names[1:]))))
                if each.fact not in dict(rows[key]):
                    own = {"doc": each.findings[0].doc, "sentence": each.sentence}
                    rows[key].append((each.fact, own))
        return rows


def _has_names(row: Row, names: Sequence[str]) -> bool:
    """Whether a pair's entities go by these names. An empty cell says nothing against it."""
    return not row.is_pair or all(
        not name or column_key(name) in map(column_key, [each.name, *each.names.split(" | ")])
        for name, each in zip(names, row.fillers, strict=True)
    )


def _gist(verdict: Verdict) -> tuple[str, ...]:
    return verdict.verdict, verdict.new_label, *verdict.new_names


def _keys(cells: dict, *columns: str) -> tuple[str, ...]:
    return tuple(column_key(cells.get(column) or "") for column in columns)


def _is_header(cells: Sequence[str]) -> bool:
    names = set(map(column_key, cells))
    return CORRECT in names and (column_key(ID) in names or names >= {"head", "label", "tail"})


def _answered(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row that has a verdict, after its place. Its cells go by their columns' keys."""
    has_header = False
    for sheet in read_sheets(InputFile.at(path), _is_header):
        if not (header := find_header(sheet.rows, _is_header)):
            continue
        has_header, columns = True, list(map(column_key, header))
        if columns.count(CORRECT) > 1:
            raise ValueError(f"{sheet.name} has two columns `{CORRECT}`. Rename one.")
        for row in sheet.rows:
            if fault := row_fault(row, header):
                raise ValueError(f"{sheet.place(row)}: {fault}")
            pairs = [*zip(columns, map(str.strip, row.cells), strict=False)]
            if (cells := dict(reversed(pairs))).get(CORRECT) and not _is_header(row.cells):
                yield sheet.place(row), cells
    if not has_header:
        raise ValueError(
            f"{path} has no header with the column `{CORRECT}`, and either `{ID}` or `head`, "
            f"`label` and `tail`. Give a sheet that --sheet wrote."
        )
