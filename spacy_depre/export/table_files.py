"""A table as CSV, as Parquet and as an Excel workbook."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..tables.database import json_table, quoted, scratch_database
from ..tables.loading import as_json
from .report import Report
from .table import Table
from .xml import PICTURED, printable

# Excel's own limits, but for the sheets: each is an open file while the workbook is written.
MAX_SHEET_ROWS, MAX_CELL_LENGTH, MAX_SHEET_NAME, MAX_SHEETS = 1_048_576, 32_767, 31, 200
_FORMULA_STARTS = frozenset("=+-@＝＋－＠")
_WIDTHS = {"head": 32, "tail": 32, "label": 18, "sentence": 80}


def write_csv(table: Table, path: Path, report: Report) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.write("\ufeff")  # Without it, Excel would not read the file as UTF-8.
        writer = csv.writer(file)
        writer.writerow(_as_text(table.columns, report))
        writer.writerows(_as_text(map(row.get, table.columns), report) for row in table.rows)


def is_formula(cell: Any) -> bool:
    return isinstance(cell, str) and cell.lstrip()[:1] in _FORMULA_STARTS


def _as_text(cells: Iterable[Any], report: Report) -> list[Any]:
    return [
        _escaped(cell, report)
        if cell and type(cell) is str and cell.lstrip()[:1] in _FORMULA_STARTS
        else cell
        for cell in cells
    ]


def _escaped(cell: str, report: Report) -> str:
    report.lose("cell that a spreadsheet would run as a formula, written after a '")
    return f"'{cell}"


def write_parquet(table: Table, path: Path, report: Report) -> None:
    """A column of metadata has the type that all its values have, or else is text."""
    with scratch_database(path.parent) as (database, folder):
        with (folder / "rows").open("w", encoding="utf-8", errors="replace") as file:
            file.writelines(as_json(row) + "\n" for row in table.rows)
        types = {name: table.types.get(name, "VARCHAR") for name in table.columns}
        database.execute(
            f"COPY (FROM {json_table(folder / 'rows', types)}) TO {quoted(str(folder / 'table'))} "
            f"(FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 50000)"
        )
        (folder / "table").replace(path)


def write_xlsx(table: Table, path: Path, report: Report, *, one_sheet: str = "") -> None:
    """A sheet for each label, or `one_sheet` for all. Rows past a sheet's limit go on another."""
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheets: dict[str, _Worksheet] = {}
    try:
        for row in table.rows:
            label = one_sheet or row["label"]
            if label not in sheets or sheets[label].rows == MAX_SHEET_ROWS:
                sheets[label] = _Worksheet(book, label, table.columns, report)
            sheets[label].add(map(row.get, table.columns))
        if not sheets:
            _Worksheet(book, "Nothing found", table.columns, report)
    finally:  # Only saving closes and removes the sheets' own temporary files.
        book.save(path)


class _Worksheet:
    def __init__(self, book: Any, label: str, columns: Sequence[str], report: Report) -> None:
        from openpyxl.styles import Font
        from openpyxl.utils import get_column_letter

        if len(book.sheetnames) == MAX_SHEETS:
            raise ValueError(
                f"A workbook has a sheet for each label, and up to {MAX_SHEETS} sheets. Choose "
                f"some labels with --label, or write .csv."
            )
        self.sheet, self.report = book.create_sheet(_sheet_name(label, book.sheetnames)), report
        self.sheet.freeze_panes = "A2"
        letters = [get_column_letter(number) for number in range(1, len(columns) + 1)]
        for letter, name in zip(letters, columns, strict=True):
            self.sheet.column_dimensions[letter].width = _WIDTHS.get(name, min(len(name) + 5, 32))
        header = [self._text(name) for name in columns]
        for cell in header:
            cell.font = Font(bold=True)
        self.sheet.append(header)
        self.rows, self._last_letter = 1, letters[-1]
        self._extend_filter()

    def add(self, cells: Iterable[Any]) -> None:
        self.sheet.append([self._cell(value) for value in cells])
        self.rows += 1
        self._extend_filter()

    def _extend_filter(self) -> None:
        self.sheet.auto_filter.ref = f"A1:{self._last_letter}{self.rows}"

    def _cell(self, value: Any) -> Any:
        # Excel keeps 15 digits of a number, and a longer one is likely to be an id.
        if isinstance(value, str) or (isinstance(value, int) and abs(value) >= 10**15):
            return self._text(str(value)) if value else None
        return value

    def _text(self, text: str) -> Any:
        """A cell that stays text, though it looks like a formula or an error."""
        from openpyxl.cell import WriteOnlyCell

        text = text.replace("\r\n", "\n").replace("\f", "\n")
        shown = printable(text)
        self.report.lose(PICTURED, shown != text)
        self.report.lose(
            f"text cut to {MAX_CELL_LENGTH:,} characters", len(shown) > MAX_CELL_LENGTH
        )
        cell = WriteOnlyCell(self.sheet, shown[:MAX_CELL_LENGTH])
        cell.data_type = "s"
        return cell


def _sheet_name(label: str, taken: Sequence[str]) -> str:
    """Excel refuses some characters, two names that differ only in case, and "History"."""
    stem = re.sub(r"[\\/*?:\[\]'\s]", "_", printable(label))[:MAX_SHEET_NAME]
    name, number = stem, 1
    while name.lower() in ("history", *map(str.lower, taken)):
        number += 1
        name = f"{stem[: MAX_SHEET_NAME - 4]} {number}"
    return name
