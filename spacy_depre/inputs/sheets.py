"""Tables as people save them: any separator, with a title above the header and blank rows."""

import csv
import re
import unicodedata
import warnings
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, time
from io import BytesIO, StringIO
from typing import Any, NamedTuple

from .file import MAX_BYTES, InputFile, check_text, parsing

SEPARATORS = "\t,;|"
WORKBOOKS = (".xlsx", ".xlsm")
# How far down the header is looked for.
MAX_TITLE_ROWS = 30
MAX_CELL_LENGTH = 50_000_000

IsHeader = Callable[[Sequence[str]], bool]


class Row(NamedTuple):
    """`number` is the line on which the row starts. `fault` says why it could not be read."""

    number: int
    cells: list[str]
    fault: str = ""


class Worksheet(NamedTuple):
    """A table in the file called `file`. Only a workbook's sheets have a `title`."""

    file: str
    title: str
    rows: Iterator[Row]

    @property
    def name(self) -> str:
        return f"{self.file}, sheet {self.title}" if self.title else self.file

    def place(self, row: Row) -> str:
        return f"{self.name}, {'row' if self.title else 'line'} {row.number}"


def column_key(name: str) -> str:
    """A column's name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).casefold()


def cell_text(value: Any) -> str:
    """A cell as the spreadsheet shows it, where 2014.0 is 2014 and a day has no midnight."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(value).strip()


def read_sheets(file: InputFile, is_header: IsHeader) -> Iterator[Worksheet]:
    """The sheets of a workbook, or the one of a CSV or TSV file. Read each before the next."""
    if file.suffix in (".xls", ".ods"):
        raise ValueError(f"{file.name} is a spreadsheet of another kind. Save it as .xlsx or CSV.")
    if file.suffix in WORKBOOKS:
        yield from _workbook_sheets(file)
        return
    # A header of one column fits any separator, so the file's suffix has the first say.
    usual = "\t" if file.suffix == ".tsv" else ","
    separator = find_separator(file.opening, is_header, usual + SEPARATORS) or usual
    with file.stream(newline="") as stream:
        yield Worksheet(file.name, "", map(_checked, split_rows(stream, separator)))


def find_separator(opening: str, is_header: IsHeader, separators: str = SEPARATORS) -> str | None:
    """The separator under which the start of a file has the widest header, if any has one."""

    def width(separator: str) -> int:
        rows = split_rows(StringIO(opening, newline=""), separator)
        return len(find_header(rows, is_header) or ())

    best = max(separators, key=width)
    return best if width(best) else None


def find_header(rows: Iterator[Row], is_header: IsHeader) -> list[str] | None:
    """Take rows up to and including the header, and give its names."""
    for _, row in zip(range(MAX_TITLE_ROWS), rows, strict=False):
        if is_header(row.cells):
            return [name.strip() for name in row.cells]
    return None


def split_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The rows that are not blank. A faulty row costs only its first line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    unread = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def take() -> Iterator[str]:
        while (line := again.popleft() if again else next(unread, None)) is not None:
            taken.append(line)
            yield line

    number, width = 1, 0
    while True:
        reader = csv.reader(take(), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            row = Row(number, next(reader))
            if separator == "\t" and _swallows_rows(row, taken, width):
                raise csv.Error
        except StopIteration:
            return
        except csv.Error as error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            # Many programs write tabs between cells and take a quotation mark as plain text.
            fault = f'The quotes do not pair up ({error}). Write a " inside a cell as "".'
            cells = taken[0].rstrip("\r\n").split(separator)
            row = Row(number, cells, "" if separator == "\t" else fault)
        number, width = number + len(taken), max(width, len(row.cells))
        taken.clear()
        if any(cell.strip() for cell in row.cells):
            yield row


def row_fault(row: Row, header: Sequence[str]) -> str:
    """Why the row's cells cannot be matched with the header's names, if they cannot."""
    named = max((i for i, name in enumerate(header, 1) if name), default=0)
    if not row.fault and len(row.cells) > len(header) and "".join(row.cells[named:]).strip():
        return (
            f"The row has {len(row.cells)} cells, and the header {len(header)}. Put quotes around "
            f"a cell that holds the separator."
        )
    return row.fault


def _swallows_rows(row: Row, lines: Sequence[str], width: int) -> bool:
    """Whether two stray quotation marks, lines apart, have made one cell of several rows."""
    if not any("\t" in cell and re.search("[\r\n]", cell) for cell in row.cells):
        return False
    lines = [line for line in lines if line.strip()]
    are_rows = all(0 < line.count("\t") < max(width, len(row.cells)) for line in lines)
    are_indented_paragraphs = all(line.startswith("\t") for line in lines[1:])
    return are_rows and not are_indented_paragraphs


def _checked(row: Row) -> Row:
    try:
        check_text(",".join(row.cells))
    except ValueError as error:
        return row._replace(fault=str(error))
    return row


def _workbook_sheets(file: InputFile) -> Iterator[Worksheet]:
    from openpyxl import load_workbook

    with parsing(file, "xlsx"), warnings.catch_warnings(action="ignore"):
        data = BytesIO(file.data())
        if sum(member.file_size for member in zipfile.ZipFile(data).infolist()) > MAX_BYTES:
            raise ValueError(f"it holds more than {MAX_BYTES >> 30} GiB")
        sheets = load_workbook(data, read_only=True, data_only=True).worksheets
    for sheet in sheets:
        yield Worksheet(file.name, sheet.title, _workbook_rows(file, sheet))


def _workbook_rows(file: InputFile, sheet: Any) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    # Some programs state a sheet's size wrongly.
    sheet.reset_dimensions()
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    while True:
        with parsing(file, "xlsx"), warnings.catch_warnings(action="ignore"):
            number, values = next(rows, (0, ()))
        if not number:
            return
        cells = [unescape(each) if isinstance(each, str) else cell_text(each) for each in values]
        if any(cell.strip() for cell in cells):
            yield Row(number, cells)
