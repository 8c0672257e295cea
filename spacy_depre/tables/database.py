"""DuckDB in a scratch folder, for work that may not fit in memory."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

MEMORY_LIMIT = "900MB"
# Each thread has buffers of its own, and the Python that feeds them is the slower part.
THREADS = 2
# A name or a document's metadata can have a million characters.
MAX_ROW_BYTES = 16 * 2**20
ROWS_PER_FETCH = 2_000
ROWS_PER_BATCH, BATCH_BYTES = 200, 2**20

# The columns whose numbers are hashes, and not row numbers.
HASHES = ("fact", "entity")

Database = Any
Columns = Mapping[str, str]


@contextmanager
def scratch_database(near: Path | None) -> Iterator[tuple[Database, Path]]:
    """Yield a connection and its folder. That is made in `near`, since /tmp may be memory."""
    import duckdb

    with tempfile.TemporaryDirectory(dir=near) as folder:
        settings: dict[str, Any] = {
            "memory_limit": MEMORY_LIMIT,
            "threads": THREADS,
            "temp_directory": str(Path(folder, "spilled")),
            "autoinstall_known_extensions": False,
        }
        try:
            with closing(duckdb.connect(config=settings)) as database:
                database.execute("SET enable_progress_bar = false")
                yield database, Path(folder)
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise OSError(
                f"The work in {folder} failed: {str(error).splitlines()[0]}. If the disk is full, "
                f"make room. Otherwise, export fewer documents at a time."
            ) from error


class NewTable:
    """Rows that wait in a file, since DuckDB reads one far faster than it inserts rows.

    Each line has a batch of rows as a list for each column, which is the quickest to write.
    """

    def __init__(self, folder: Path, name: str, columns: Columns) -> None:
        self.name, self.columns, self.path = name, columns, folder / f"{name}.jsonl"
        self._file = self.path.open("wb")
        self._batch: list[Sequence[Any]] = []

    def add(self, rows: Iterable[Sequence[Any]]) -> None:
        self._batch += rows
        if len(self._batch) >= ROWS_PER_BATCH:
            self._write(self._batch)
            self._batch = []

    def close(self) -> None:
        self._file.close()

    def create(self, database: Database) -> None:
        """None becomes NULL, but in a column of text it becomes the empty string."""
        if self._batch:
            self._write(self._batch)
        self.close()
        lists = {name: f"{type_}[]" for name, type_ in self.columns.items()}
        cells = (
            f'coalesce("{name}", \'\') AS "{name}"' if type_ == "VARCHAR" else f'"{name}"'
            for name, type_ in self.columns.items()
        )
        database.execute(
            f"CREATE TABLE {self.name} AS SELECT {', '.join(cells)} "
            f"FROM (SELECT unnest(COLUMNS(*)) FROM {json_table(self.path, lists)})"
        )
        self.path.unlink()

    def _write(self, rows: Sequence[Sequence[Any]]) -> None:
        columns = dict(zip(self.columns, zip(*rows, strict=True), strict=True))
        try:
            line = to_json(columns)
        except PydanticSerializationError:  # A file's name may have half of a surrogate pair.
            line = json.dumps(columns, ensure_ascii=False).encode(errors="replace")
        if len(line) > BATCH_BYTES and len(rows) > 1:
            self._write(rows[: len(rows) // 2])
            self._write(rows[len(rows) // 2 :])
        else:
            self._file.write(line + b"\n")


def stream(database: Database, query: str) -> Iterator[tuple[Any, ...]]:
    """A query's rows, of which few are in memory at a time. Several streams may be open."""
    with closing(database.cursor()) as cursor:
        cursor.execute("SET enable_progress_bar = false").execute(query)
        while rows := cursor.fetchmany(ROWS_PER_FETCH):
            yield from rows


def json_table(path: Path, columns: Columns) -> str:
    """SQL that reads a file of JSON lines, with each column's type."""
    return (
        f"read_json({_pattern(path)}, format = 'newline_delimited', columns = {_types(columns)}, "
        f"maximum_object_size = {MAX_ROW_BYTES}, hive_partitioning = false)"
    )


def among(column: str, numbers: Iterable[int]) -> str:
    """SQL for whether a column has one of these numbers. A join is far quicker than a long list."""
    listed = list(numbers)
    type_ = "UBIGINT" if column in HASHES else "BIGINT"
    if len(listed) < 2:
        return f"{column} = {listed[0]:d}::{type_}" if listed else "false"
    return f"{column} IN (SELECT unnest('[{','.join(f'{n:d}' for n in listed)}]'::{type_}[]))"


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _types(columns: Columns) -> str:
    types = (f"{quoted(name)}: {quoted(type_)}" for name, type_ in columns.items())
    return f"{{{', '.join(types)}}}"


def _pattern(path: Path) -> str:
    """DuckDB reads a path as a pattern, in which a bracket makes a character plain."""
    return quoted("".join(f"[{each}]" if each in "[*?" else each for each in str(path)))
