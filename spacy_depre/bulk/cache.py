"""What `extract` has read so far, kept by each document's content in a SQLite file.

A batch is committed as soon as it is done, so a kill costs only the batches under way.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ..inputs.raw import RawDocument
from .items import OutputLine, failure, success

VERSION = 1
# New documents of up to this size in all wait in memory, which saves a second pass over the input.
MAX_HELD = 8 * 2**20
CHANGED = "The input changed while it was being read. Run the command again."

# `outages` counts the runs in a row in which a document got no answer.
# `published` has the documents of the results file, and `listed` those of the input as it is now.
# `inputs` has the paths that were given for the results file.
_TABLES = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE results (
    model TEXT, key TEXT, place TEXT, failed INTEGER, is_final INTEGER, outages INTEGER,
    line BLOB, PRIMARY KEY (model, key)
);
CREATE TABLE published (model TEXT, key TEXT, place TEXT);
CREATE TABLE inputs (path TEXT);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_LISTED_RESULTS = "listed LEFT JOIN results ON results.model = ? AND results.key = listed.key"
_FORGET = """
    DELETE FROM results WHERE rowid IN (
        SELECT rowid FROM results WHERE (model != ? OR key NOT IN (SELECT key FROM listed))
        AND model || key NOT IN (SELECT model || key FROM published)
    )
"""


@dataclass
class Plan:
    """`wanted` has a byte for each document, which is 1 if it is to be read.

    `characters` is about how much text those hold. `known` counts what earlier runs have read.
    The documents to read are `held` here while they are few.
    """

    wanted: bytearray
    characters: int = 0
    known: int = 0
    has_pdf: bool = False
    has_damage: bool = False
    held: list[RawDocument] | None = field(default_factory=list)
    _size: int = 0

    def note_new(self, item: RawDocument) -> None:
        # Most of a PDF, Word file or web page is no text.
        self.characters += item.size // 20 if item.kind == "file" else item.size
        self.has_pdf |= item.kind == "file" and item.data.suffix == ".pdf"
        self._size += item.size + len(item.place)
        if self.held is not None and self._size <= MAX_HELD:
            self.held.append(item)
        else:
            self.held = None

    @property
    def to_read(self) -> int:
        return self.wanted.count(1)


class ResultCache:
    """The results of the pipeline whose digest is `model`, beside those of any before it."""

    def __init__(self, database: sqlite3.Connection, model: str) -> None:
        self._database, self.model = database, model

    @classmethod
    @contextmanager
    def at(cls, path: Path, model: str) -> Iterator["ResultCache"]:
        try:
            with closing(sqlite3.connect(path)) as database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > VERSION:
                    raise ValueError(f"{path} was written by a later release. Upgrade spacy_depre.")
                if not version:
                    database.executescript(_TABLES)
                # A document that the user has removed must not linger in the file.
                database.execute("PRAGMA secure_delete = ON")
                yield cls(database, model)
        except sqlite3.OperationalError as error:
            raise OSError(
                f"Cannot write {path}: {error}. What was read so far is kept. Make room, then run "
                f"the command again."
            ) from error
        except sqlite3.DatabaseError as error:
            raise ValueError(
                f"{path} is damaged ({error}). Add --overwrite to read everything again."
            ) from error

    def plan(self, items: Iterable[RawDocument]) -> Plan:
        """List the input. Of several documents with the same content, one is read."""
        plan, execute = Plan(bytearray()), self._database.execute
        execute("CREATE TEMP TABLE listed (key TEXT, place TEXT)")
        execute("CREATE INDEX listed_keys ON listed (key)")
        query = """
            SELECT EXISTS (SELECT 1 FROM results WHERE model = ?1 AND key = ?2 AND is_final),
                EXISTS (SELECT 1 FROM listed WHERE key = ?2)
        """
        with self._database:
            for item in items:
                key = item.key
                is_known, is_copy = execute(query, (self.model, key)).fetchone()
                plan.known += is_known
                is_new = not (is_known or is_copy or item.kind == "unreadable")
                if item.kind == "unreadable":
                    self._store(failure(item, item.data, is_final=True))
                    plan.has_damage = True
                execute("INSERT INTO listed VALUES (?, ?)", (key, item.place))
                plan.wanted.append(is_new)
                if is_new:
                    plan.note_new(item)
        return plan

    def add(self, results: Iterable[OutputLine]) -> None:
        with self._database:
            for result in results:
                self._store(result)

    def lines(self) -> Iterator[OutputLine]:
        """A line for each listed document, in order."""
        query = f"""
            SELECT listed.place, results.place, failed, line
            FROM {_LISTED_RESULTS} ORDER BY listed.rowid
        """
        for place, read_at, failed, line in self._database.execute(query, (self.model,)):
            if line is None:
                yield failure(RawDocument(place, "unreadable", ""), CHANGED)
            else:
                yield _moved(OutputLine(zlib.decompress(line).decode(), failed), read_at, place)

    def note_published(self, inputs: Sequence[str], *, has_damage: bool) -> None:
        """The results file now has the listed documents, so forget all others.

        Another model, an input that is no longer named, or a file that cannot be read may be a
        slip. What it has cost is kept until the next run, since that may be hours of work.
        """
        execute, model = self._database.execute, (self.model,)
        with self._database:
            earlier = {path for (path,) in execute("SELECT path FROM inputs")}
            if earlier <= set(inputs) and not has_damage:
                execute("DELETE FROM published WHERE key NOT IN (SELECT key FROM listed)")
            execute(_FORGET, model)
            execute("DELETE FROM published")
            execute("INSERT INTO published SELECT ?, key, place FROM listed", model)
            execute("DELETE FROM inputs")
            self._database.executemany("INSERT INTO inputs VALUES (?)", zip(inputs))

    def has_another_model(self) -> bool:
        """Whether the results file was written with another pipeline."""
        return bool(self._count("published WHERE model != ?", self.model))

    def count_removed(self) -> int:
        """The documents of the results file whose content and place have both left the input."""
        return self._count(
            "published WHERE key NOT IN (SELECT key FROM listed) "
            "AND place NOT IN (SELECT place FROM listed)"
        )

    def is_whole(self) -> bool:
        """Whether these results may replace earlier ones.

        Some document must have succeeded. Unless the earlier results are this model's own, all
        that an outage failed must also have had a second chance.
        """
        succeeded, missed = (
            self._count(f"{_LISTED_RESULTS} WHERE {condition}", self.model)
            for condition in ("NOT failed", "outages = 1")
        )
        is_same_model = self._count("published WHERE model = ?", self.model)
        return bool(succeeded and (is_same_model or not missed))

    def _count(self, rows: str, *values: str) -> int:
        return self._database.execute(f"SELECT count(*) FROM {rows}", values).fetchone()[0]

    def _store(self, result: OutputLine) -> None:
        is_final = result.is_final or not result.failed
        line = zlib.compress(result.line.encode(), 1)
        self._database.execute(
            """
            INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (model, key) DO UPDATE SET
                place = excluded.place, failed = excluded.failed, line = excluded.line,
                is_final = excluded.is_final, outages = excluded.outages * (outages + 1)
            """,
            (
                self.model,
                result.key,
                result.place,
                result.failed,
                is_final,
                result.is_outage,
                line,
            ),
        )


def _moved(result: OutputLine, read_at: str, place: str) -> OutputLine:
    """A document that has no id of its own is named by where it now stands."""
    if place == read_at:
        return result
    found = json.loads(result.line)
    if result.failed:
        return result._replace(line=json.dumps(found | {"place": place}))
    return success(found | {"id": place}) if found["id"] == read_at else result
