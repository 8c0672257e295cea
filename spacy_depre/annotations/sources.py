"""Which component each of a Doc's relations or events came from."""

from collections.abc import Collection

from spacy.tokens import Doc

from . import relations
from .storage import Row, read_rows, write_rows

# Where a stored row has its source.
SOURCE_CELL = {"relations": relations.SOURCE, "events": 5}


def claim_results(doc: Doc, kind: str, source: str, known: Collection[str]) -> None:
    """Credit to `source` the "relations" or "events" that name none of the `known` components."""
    cell = SOURCE_CELL[kind]

    def claimed(row: Row) -> Row:
        return row if row[cell] in known else (*row[:cell], source, *row[cell + 1 :])

    rows = [(anchor, row) for anchor, group in read_rows(doc, kind) for row in group]
    if any(row[cell] not in known for _, row in rows):
        write_rows(doc, kind, [(anchor, claimed(row)) for anchor, row in rows])
