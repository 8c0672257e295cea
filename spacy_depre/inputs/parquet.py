"""The rows of a Parquet file."""

import glob
import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

from .file import InputFile

BATCH_ROWS = 256


def column_names(file: InputFile) -> list[str]:
    return list(_column_types(file))


def read_rows(file: InputFile) -> Iterator[dict[str, Any]]:
    """Each row as JSON data, in the file's order."""
    # Spark, Hive and Impala may store text as bytes, which JSON would spell out.
    columns = enumerate(_column_types(file).items(), 1)
    binary = {name: f"#{number}" for number, (name, type_) in columns if type_ == "BLOB"}
    with _query(file, ", ".join(["to_json(_rows)", *binary.values()])) as result:
        for row, *cells in chain.from_iterable(iter(lambda: result.fetchmany(BATCH_ROWS), [])):
            yield json.loads(row) | dict(zip(binary, map(_text, cells), strict=True))


def _column_types(file: InputFile) -> dict[str, str]:
    with _query(file, "*", "LIMIT 0") as result:
        return {column[0]: str(column[1]) for column in result.description}


def _text(cell: bytes | None) -> str | None:
    """None for what is no text, such as a picture."""
    try:
        return None if cell is None else InputFile("", partial(BytesIO, cell)).text()
    except ValueError:
        return None


@contextmanager
def _query(file: InputFile, columns: str, limit: str = "") -> Iterator[Any]:
    """A cursor that streams the answer."""
    import duckdb

    query = f"SELECT {columns} FROM read_parquet(?, hive_partitioning = false) _rows {limit}"
    with ExitStack() as stack:
        path = file.on_disk
        if path is None or path.name != file.path.name:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "unpacked.parquet")
            path.write_bytes(file.data())
        try:
            with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as db:
                db.execute("SET enable_progress_bar = false")
                yield db.execute(query, [glob.escape(str(path.absolute()))])
        except duckdb.Error as error:
            reason = str(error).partition("\n")[0]
            raise ValueError(f"{file.name} is damaged ({reason}). Fetch it again.") from error
