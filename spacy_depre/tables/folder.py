"""The tables of a folder that `extract` left, with its aliases and its verdicts."""

import json
import os
import shutil
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from ..annotations.schema import Record, validate
from ..facts.alias_table import AliasRow, AliasTable
from ..files import scratch_folder
from ..inputs.file import InputFile
from ..inputs.json_values import DECODER
from ..inputs.results import ALIASES, RESULTS, read_records
from ..verdicts.corrections import Corrections
from ..verdicts.log import VerdictLog
from .precision import Measure
from .reading import FactTables, open_tables

ORIGIN = ".facts.json"
_REFUSED = """
    DELETE FROM likely_aliases WHERE [name, alias] IN (SELECT unnest($pairs::VARCHAR[][]))
"""


class Origin(BaseModel):
    """What `extract` was told, so that `review` makes the same table. `model` is a digest."""

    version: Literal[1] = 1
    title: str = ""
    model: str = ""
    aliases: str = ""

    @classmethod
    def of(cls, folder: Path) -> "Origin":
        if not (path := folder / ORIGIN).is_file():
            return cls()
        try:
            return cls.model_validate(json.loads(path.read_bytes()))
        except (ValidationError, ValueError) as error:
            raise ValueError(
                f"{path} is damaged, or was written by a later release. Run `extract` again."
            ) from error

    def alias_file(self, folder: Path) -> Path | None:
        own = folder / ALIASES
        return folder / self.aliases if self.aliases else own if own.is_file() else None


def folder_aliases(file: Path | None, log: VerdictLog) -> AliasTable | None:
    """The user's table of aliases, with the merges that were accepted in review."""
    rows = AliasTable.read(file).rows if file else []
    rows += [AliasRow(each.name, each.alias) for each in log.merges() if each.same]
    return AliasTable(rows) if rows else None


class StoredResults:
    """A file of results, whose records are read by their position, from 1."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._starts: array | None = None

    def record(self, position: int) -> Record:
        with self.path.open("rb") as file:
            file.seek(self.index()[position - 1])
            return validate(Record, DECODER.decode(file.readline().decode("utf-8-sig")))

    def index(self) -> array:
        """Where each record starts, in bytes."""
        if self._starts is None:
            self._starts, at = array("q"), 0
            with self.path.open("rb") as file:
                for line in file:
                    if not line.isspace():
                        self._starts.append(at)
                    at += len(line)
        return self._starts


@dataclass
class FolderTables:
    """All is as it was when they were opened, whatever has been written to the folder since."""

    folder: Path
    origin: Origin
    results: StoredResults
    log: VerdictLog
    corrections: Corrections
    tables: FactTables
    unused_sample: str = ""

    @property
    def title(self) -> str:
        return self.origin.title or f"Facts in {self.folder.resolve().name}"

    @cached_property
    def measure(self) -> Measure:
        return Measure(self.tables.database, self.log, self.origin.model, self.unused_sample)

    def corrected(self, position: int) -> Record:
        return self.corrections.apply(self.results.record(position))


@contextmanager
def open_folder(folder: Path, origin: Origin) -> Iterator[FolderTables]:
    log = VerdictLog(folder)
    corrections, aliases = Corrections.of(log), folder_aliases(origin.alias_file(folder), log)
    with scratch_folder(folder) as scratch:
        # `extract` may replace the results meanwhile, and a link holds on to these.
        try:
            os.link(folder / RESULTS, scratch / RESULTS)
        except OSError:
            shutil.copyfile(folder / RESULTS, scratch / RESULTS)
        opener = InputFile.at(scratch / RESULTS).open
        records = read_records(InputFile(str(folder / RESULTS), opener))
        with open_tables(records, aliases=aliases, corrections=corrections, near=scratch) as tables:
            tables.contents.lost += corrections.lost
            if refused := [[each.name, each.alias] for each in log.merges() if not each.same]:
                tables.database.execute(_REFUSED, {"pairs": refused + [p[::-1] for p in refused]})
            results = StoredResults(scratch / RESULTS)
            yield FolderTables(folder, origin, results, log, corrections, tables)
