"""The table, the page and the precision that `extract` and `review` leave beside the results."""

import json
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock
from spacy.vocab import Vocab

from ..annotations.restore import restore
from ..export.report import Report
from ..export.table import likely_aliases_table, reader_table
from ..export.table_files import write_csv
from ..files import replacing_folder
from ..inputs.results import ALIASES, LIKELY_ALIASES, PAGE, PRECISION, TABLE
from ..tables.folder import ORIGIN, FolderTables, Origin, open_folder
from .index import Side
from .page import LEADING, draw_page
from .scene import MAX_ARCS, Scene

# What the page draws, so that it is quick to write and to open however many results there are.
PAGE_DOCUMENTS, PAGE_CHARACTERS, DOCUMENT_CHARACTERS = 200, 300_000, 30_000

# The documents of the leading facts' best findings come first, and then any with a finding.
_DRAWN = f"""
    SELECT document, length FROM (
        SELECT document, min(facts.place) AS first, count(*) AS arcs
        FROM findings JOIN arguments USING (finding) LEFT JOIN facts USING (finding)
        WHERE chosen GROUP BY document
    ) JOIN documents USING (document)
    WHERE NOT is_copy AND length <= {DOCUMENT_CHARACTERS} AND arcs <= {MAX_ARCS}
    ORDER BY first NULLS LAST, document LIMIT {PAGE_DOCUMENTS}
"""


class Summary(NamedTuple):
    """`leading` has the first rows of the table, and `files` all that was written.

    `precision` is what precision.json holds, if the folder has verdicts.
    """

    leading: list[dict[str, Any]]
    report: Report
    files: list[Path]
    precision: dict[str, Any] | None


def table_lock(folder: Path) -> FileLock:
    """Hold it from opening a folder's tables until its files are written, so the latest win."""
    return FileLock(folder / ".facts.lock")


def write_fact_files(
    folder: Path, *, aliases: Path | None = None, title: str = "", model: str = ""
) -> Summary:
    """Make them from the folder's results. `model` is the digest of their pipeline."""
    # A table inside the folder is remembered by its place there, so the folder can be moved.
    home, table = folder.resolve(), (aliases or folder / ALIASES).resolve()
    name = str(table.relative_to(home) if table.is_relative_to(home) else table)
    origin = Origin(title=title, model=model, aliases="" if name == ALIASES else name)
    with table_lock(folder), open_folder(folder, origin) as opened:
        return write_files(opened)


def write_files(opened: FolderTables, leading: int = 10) -> Summary:
    """Either all the files are replaced, or none."""
    folder, tables, report = opened.folder, opened.tables, Report()
    # The user may have made the earlier likely aliases into the table that is given now.
    is_table = opened.origin.aliases == LIKELY_ALIASES
    outdated = [PRECISION] if is_table else [PRECISION, LIKELY_ALIASES]
    with replacing_folder(folder, outdated=outdated) as scratch:
        report.documents = tables.count("documents")
        report.lost += tables.contents.lost
        table = reader_table(tables, report)
        first = list(islice(table.rows, leading))
        write_csv(table._replace(rows=chain(first, table.rows)), scratch / TABLE, report)
        precision = None
        if opened.log.entries:
            precision = opened.measure.report(opened.log, opened.measure.outcomes(opened.log))
            (scratch / PRECISION).write_text(json.dumps(precision, indent=2) + "\n")
        (scratch / PAGE).write_text(_page(opened, precision), encoding="utf-8")
        if tables.count("likely_aliases") and not is_table:
            write_csv(likely_aliases_table(tables), scratch / LIKELY_ALIASES, report)
        (scratch / ORIGIN).write_text(json.dumps(opened.origin.model_dump()))
        names = [n for n in (TABLE, PAGE, PRECISION, LIKELY_ALIASES) if (scratch / n).exists()]
    first = [{name: row[name] for name in table.columns} for row in first]
    return Summary(first, report, [folder / name for name in names], precision)


def _page(opened: FolderTables, precision: dict[str, Any] | None) -> str:
    wanted, characters, vocab = [], PAGE_CHARACTERS, Vocab()
    for position, length in opened.tables.database.execute(_DRAWN).fetchall():
        if length <= characters:
            wanted.append(position)
            characters -= length
    positions = {restore(vocab, opened.corrected(at)): at for at in sorted(wanted)}
    side = Side(opened.tables, positions, LEADING)
    scenes = [[Scene(doc[:])] for doc in positions]
    return draw_page(scenes, [side], opened.title, precision=precision)
