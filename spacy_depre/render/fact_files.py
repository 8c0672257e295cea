"""The table and the page that `extract` leaves beside its results."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations import from_record
from ..export.report import Report
from ..export.table import likely_aliases_table, reader_table
from ..export.table_files import write_csv
from ..files import replacing_folder
from ..inputs.file import MAX_BYTES, InputFile
from ..inputs.json_values import DECODER
from ..inputs.results import read_results
from ..tables import FactTables, open_tables
from .index import Side
from .page import draw_page
from .scene import MAX_ARCS, Scene

TABLE, PAGE, LIKELY_ALIASES = "facts.csv", "facts.html", "likely_aliases.csv"
# What the page holds, so that it is quick to write and to open however many results there are.
PAGE_FACTS, PAGE_DOCUMENTS, PAGE_CHARACTERS, DOCUMENT_CHARACTERS = 2_000, 200, 300_000, 30_000

# The documents of the leading facts' best findings come first, and then any with a finding.
_DRAWN = f"""
    SELECT document, length FROM (
        SELECT document, min(facts.place) AS first, count(*) AS arcs
        FROM findings JOIN arguments USING (finding) LEFT JOIN facts USING (finding)
        GROUP BY document
    ) JOIN documents USING (document)
    WHERE NOT is_copy AND length <= {DOCUMENT_CHARACTERS} AND arcs <= {MAX_ARCS}
    ORDER BY first NULLS LAST, document LIMIT {PAGE_DOCUMENTS}
"""


class Summary(NamedTuple):
    """`leading` has the first rows of the table, and `files` all that was written."""

    leading: list[dict[str, Any]]
    report: Report
    files: list[Path]


def write_fact_files(
    results: Path,
    folder: Path,
    *,
    aliases: Path | None = None,
    title: str | None = None,
    leading: int = 10,
) -> Summary:
    """`results` has a record on each line. Either all the files are replaced, or none."""
    report = Report()
    # The user may have made the earlier likely aliases into the table that is given now.
    is_table = aliases is not None and aliases.resolve() == (folder / LIKELY_ALIASES).resolve()
    with (
        replacing_folder(folder, outdated=() if is_table else [LIKELY_ALIASES]) as scratch,
        open_tables(read_results(results, Vocab()), aliases=aliases, near=scratch.parent) as tables,
    ):
        report.documents = tables.count("documents")
        report.lost += tables.contents.lost
        table = reader_table(tables, report)
        first = list(islice(table.rows, leading))
        write_csv(table._replace(rows=chain(first, table.rows)), scratch / TABLE, report)
        page = _page(tables, results, title or f"Facts in {folder.resolve().name}")
        (scratch / PAGE).write_text(page, encoding="utf-8")
        if tables.count("likely_aliases") and not is_table:
            write_csv(likely_aliases_table(tables), scratch / LIKELY_ALIASES, report)
        names = [name for name in (TABLE, PAGE, LIKELY_ALIASES) if (scratch / name).exists()]
    return Summary(first, report, [folder / name for name in names])


def _page(tables: FactTables, results: Path, title: str) -> str:
    wanted, characters = set(), PAGE_CHARACTERS
    for position, length in tables.database.execute(_DRAWN).fetchall():
        if length <= characters:
            wanted.add(position)
            characters -= length
    positions = dict(_docs_at(results, wanted))
    side = Side(tables, positions, PAGE_FACTS)
    return draw_page([[Scene(doc[:])] for doc in positions], [side], title)


def _docs_at(results: Path, positions: set[int]) -> Iterator[tuple[Doc, int]]:
    """Only the lines that are wanted are parsed again."""
    vocab = Vocab()
    lines = islice(InputFile.at(results).numbered_lines(MAX_BYTES), max(positions, default=0))
    for position, (_, line) in enumerate(lines, 1):
        if position in positions:
            yield from_record(vocab, DECODER.decode(line)), position
