"""A table with a row for each judged pair, as CSV, TSV or xlsx."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest

from ...inputs.file import InputFile
from ...inputs.sheets import (
    SEPARATORS,
    WORKBOOKS,
    column_key,
    find_header,
    find_separator,
    read_sheets,
    row_fault,
)
from ..columns import IDS, TAG, find_columns, has_ends, pairs_of, untag
from ..draft import Draft
from ..options import ReaderContext
from ..placing import NamedArgument, NamedPair, PairPlacer
from ..report import ConversionReport

# What `export`, like spreadsheets, puts before a cell that would otherwise run as a formula.
FORMULA_GUARD = re.compile(r"^'(?=[-=+@])")

Cells = dict[str, str]


def recognizes(source: InputFile) -> bool:
    if source.suffix in WORKBOOKS:
        return True
    is_header = _is_header if TAG.search(source.opening) else _is_full_header
    return not source.is_json and bool(find_separator(source.opening, is_header))


def _is_header(cells: Sequence[str]) -> bool:
    return find_columns(tuple(cells)).keys() >= {"text", "label"}


def _is_full_header(cells: Sequence[str]) -> bool:
    return _is_header(cells) and has_ends(find_columns(tuple(cells)))


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    texts: dict[str, tuple[Draft, list[NamedPair]]] = {}
    tables = list(_tables(source, context.report))
    if not tables:
        raise ValueError(
            f"{source.name} has no header that names the columns of a table of pairs. Name them "
            f"text, head, tail and relation (docs/formats.md lists other names)."
        )
    for rows in tables:
        for text, name, pair in _pairs(rows, context.report):
            if text not in texts:
                texts[text] = Draft(pair.place, text, name or None, judged=[]), []
            texts[text][1].append(pair)
    for draft, pairs in texts.values():
        PairPlacer(draft, context).add(pairs)
        yield draft


def _tables(source: InputFile, report: ConversionReport) -> Iterator[list[tuple[str, Cells]]]:
    for sheet in read_sheets(source, _is_header):
        header = find_header(sheet.rows, _is_header)
        if not header:
            report.skip("sheet without a table of pairs", sheet.name)
            continue
        table = []
        for row in sheet.rows:
            place = sheet.place(row)
            if fault := row_fault(row, header):
                raise ValueError(f"{place}: {fault}")
            if [cell.strip() for cell in row.cells] != header:
                plain = (FORMULA_GUARD.sub("", cell) for cell in row.cells)
                cells = list(zip_longest(header, plain, fillvalue=""))
                table.append((place, dict(reversed(cells[: len(header)]))))
        tagged = any(TAG.search(cell) for _, cells in table for cell in cells.values())
        if tagged or _is_full_header(header):
            yield table


def _pairs(
    rows: list[tuple[str, Cells]], report: ConversionReport
) -> Iterator[tuple[str, str, NamedPair]]:
    """Each row's text, id and pair."""
    text, pairs = "", pairs_of(rows, report)
    _check_quotes(rows, {pair.label for pair in pairs if pair.label})
    for (place, cells), pair in zip(rows, pairs, strict=True):
        columns = find_columns(tuple(cells))
        by_key = {column_key(name): cell.strip() for name, cell in cells.items()}
        own = cells[columns["text"]]
        if TAG.search(own):
            try:
                own, head, tail = untag(own)
            except ValueError as error:
                report.lose("row whose tags do not mark a pair", place, str(error))
                continue
            pair.head = NamedArgument("", *head, pair.head.type, pair.head.id)
            pair.tail = NamedArgument("", *tail, pair.tail.type, pair.tail.id)
        elif not (pair.label or pair.head.name or pair.tail.name):
            report.skip("row without a pair", place, " ".join(cells.values()).strip()[:60])
            continue
        if not own.strip():
            report.adjust("row without a text, given that of the row above", place)
        text = own if own.strip() else text
        # In the table that `export` writes, offsets count from the start of the document.
        with suppress(ValueError):
            shift = int(by_key.get("sentencestart", "0"))
            for argument in (pair.head, pair.tail):
                argument.start = argument.start and argument.start - shift
                argument.end = argument.end and argument.end - shift
        yield text, next(filter(None, map(by_key.get, IDS)), ""), pair


def _check_quotes(rows: list[tuple[str, Cells]], labels: set[str]) -> None:
    """Two stray quotation marks make one valid cell of all the rows between them."""
    for place, cells in rows:
        for line in (line for cell in cells.values() for line in cell.splitlines()[:-1]):
            pieces = [piece.strip() for piece in re.split(f"[{SEPARATORS}]", line)]
            if len(pieces) > 2 and not labels.isdisjoint(pieces[1:]):
                raise ValueError(
                    f"{place}: a cell holds what looks like another row, {line[:80]!r}. Write a "
                    f'" inside a cell as "", and put quotes around that cell.'
                )
