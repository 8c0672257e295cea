"""The input as a stream of documents, in an order that is the same in every run."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from . import converters, parquet
from .archives import is_archive
from .file import InputFile
from .json_values import json_values
from .listing import Skip, SkippedFiles, as_paths, ignore, walk_files
from .raw import Json, RawDocument, find_column, parse_object
from .results import CACHE, EXTRACTED, RESULTS, open_docbin
from .sheets import WORKBOOKS, Worksheet, find_header, read_sheets, row_fault

MAX_RECORD_LENGTH = 50_000_000

TEXTS = ("", ".txt", ".text", ".md")
JSON_LINES = (".jsonl", ".ndjson")
SHEETS = (".csv", ".tsv", *WORKBOOKS)
WITH_COLUMNS = (*JSON_LINES, ".json", *SHEETS, ".parquet")
SUFFIXES = frozenset({*TEXTS, *WITH_COLUMNS, ".spacy", *converters.SUFFIXES})

OTHER_KIND = "file of another kind"
OWN_OUTPUT = "file that `extract` wrote"


class MissingColumn(ValueError):
    """A table that holds no documents, such as the index of a folder."""

    def __init__(self, name: str, column: str, flag: str, header: Iterable[str]) -> None:
        super().__init__(
            f"Found nothing to read in {name}: it has no column {column!r}, but "
            f"{', '.join(header).strip()[:300]!r}. Name the column with {flag}."
        )
        self.kind = f"table without a column {column!r} (name its column with {flag})"
        self.name = name


@dataclass(frozen=True)
class DocumentSource:
    """Files, folders and archives, but not the files and folders `without`.

    With `lines`, each line of a text file is a document. The columns are those of a table, or
    the keys of JSON objects, that hold the text and the id. All others become metadata.
    """

    paths: Sequence[Path]
    lines: bool = False
    text_column: str | None = None
    id_column: str | None = None
    without: Sequence[Path] = ()

    def check(self) -> None:
        """Refuse an input in which nothing can be read as asked."""
        has_table = has_other = False
        missing: list[MissingColumn] = []
        named = self.text_column or self.id_column
        for file in self.files():
            if file.suffix not in WITH_COLUMNS:
                has_other = True
            else:
                before = len(missing)
                if next(self._read(file, missing.append), None) or len(missing) == before:
                    has_table = True
                elif file.on_disk in as_paths(self.paths):
                    raise missing[before]
            if len(self.paths) == 1 and (has_table or (has_other and not named)):
                return
        if has_table:
            return
        if missing and (named or not has_other):
            raise missing[0]
        if not has_other:
            raise ValueError(
                f"Found nothing to read at {self.name}. Give files that end in "
                f"{', '.join(sorted(filter(None, SUFFIXES)))}, or a folder or archive of them."
            )
        if named:
            raise ValueError(f"{self.name} has no table, so drop --text-column and --id-column.")

    @property
    def name(self) -> str:
        more = len(self.paths) - 3
        return ", ".join(map(str, self.paths[:3])) + (f" and {more:,} more" if more > 0 else "")

    def files(self, skip: Skip = ignore) -> Iterator[InputFile]:
        for file in walk_files(self.paths, skip, without=self.without):
            # Spark marks a finished folder of tables with an empty file.
            if file.path.name == "_SUCCESS":
                continue
            if self._is_output(file):
                skip(OWN_OUTPUT, file.name)
            # An archive comes as a file only if it is damaged.
            elif file.suffix in SUFFIXES or is_archive(file.name):
                yield file
            else:
                skip(OTHER_KIND, file.name)

    def items(self, skip: Skip = ignore) -> Iterator[RawDocument]:
        for file in self.files(skip):
            yield from self._read(file, lambda missing: skip(missing.kind, missing.name))

    def count(self, skip: Skip = ignore) -> int:
        return sum(1 for _ in self.items(skip))

    def skipped(self) -> list[str]:
        """A warning for each kind of thing that is not read. Few documents are read to tell."""
        skip = SkippedFiles()
        for file in self.files(skip):
            if file.suffix in WITH_COLUMNS:
                items = self._read(file, lambda missing: skip(missing.kind, missing.name))
                for _ in items if file.suffix in WORKBOOKS else islice(items, 1):
                    pass
        return skip.messages()

    def may_hold_pdf(self) -> bool:
        return any(file.suffix in (".pdf", ".eml", ".mbox") for file in self.files())

    def _is_output(self, file: InputFile) -> bool:
        """The results of `extract` count as documents only if they or their folder are named."""
        path = file.on_disk
        if path is None or path.name not in EXTRACTED or not path.with_name(CACHE).exists():
            return False
        named = {path, path.parent} if path.name == RESULTS else {path}
        return named.isdisjoint(as_paths(self.paths))

    def _read(
        self, file: InputFile, missing: Callable[[MissingColumn], None]
    ) -> Iterator[RawDocument]:
        # A name need not be valid UTF-8, but an id must be.
        name = os.fsencode(file.id).decode(errors="backslashreplace")
        try:
            if file.suffix in SHEETS:
                for number, sheet in enumerate(read_sheets(file, self._is_header)):
                    try:
                        yield from self._rows(sheet, f"{name}:{sheet.title}" if number else name)
                    except MissingColumn as error:
                        missing(error)
            elif file.suffix == ".parquet":
                text, id_ = self._choose(file.name, parquet.column_names(file))
                for number, row in enumerate(parquet.read_rows(file), 1):
                    yield _row(f"{name}:{number}", row, text, id_)
            elif file.suffix == ".json" or (file.suffix in JSON_LINES and _is_array(file)):
                yield from self._array(file, name)
            elif file.suffix in JSON_LINES:
                for number, line in file.numbered_lines(MAX_RECORD_LENGTH):
                    yield self._object(f"{name}:{number}", line)
            elif file.suffix == ".spacy":
                yield from _docs(file, name)
            elif file.suffix in converters.SUFFIXES:
                for part in converters.parts(file):
                    yield RawDocument(name + part.name, "file", part)
            elif self.lines:
                for number, line in file.numbered_lines(MAX_RECORD_LENGTH):
                    yield _limited(RawDocument(f"{name}:{number}", "text", line))
            else:
                with file.stream() as stream:
                    yield _limited(RawDocument(name, "text", stream.read(MAX_RECORD_LENGTH)))
        except MissingColumn as error:
            missing(error)
        except (OSError, ValueError) as error:
            yield RawDocument(name, "unreadable", str(error))

    def _rows(self, sheet: Worksheet, name: str) -> Iterator[RawDocument]:
        """Each row's place has the line on which it starts."""
        if (first := next(sheet.rows, None)) is None:
            return
        header = find_header(chain([first], sheet.rows), self._is_header) or first.cells
        text, id_ = self._choose(sheet.name, header)
        for row in sheet.rows:
            place = f"{name}:{row.number}"
            if fault := row_fault(row, header):
                yield RawDocument(place, "unreadable", fault)
                continue
            # A workbook's row ends with its last value.
            cells = row.cells + [""] * len(header) if sheet.title else row.cells
            cells = [cell.replace("\r\n", "\n").replace("\r", "\n") for cell in cells]
            yield _row(place, {k: v for k, v in zip(header, cells, strict=False) if k}, text, id_)

    def _array(self, file: InputFile, name: str) -> Iterator[RawDocument]:
        """Each object's place has its number, counted from 1."""
        with file.stream() as stream:
            found = (each.value for each in json_values(stream, file.place, MAX_RECORD_LENGTH))
            values = chain.from_iterable(map(self._unwrapped, found))
            for number, value in enumerate(values, 1):
                value = {self.text_column or "text": value} if isinstance(value, str) else value
                if number == 1 and not self._has_text(value):
                    self._choose(file.name, list(value) if isinstance(value, dict) else [])
                yield self._object(f"{name}:{number}", json.dumps(value, ensure_ascii=False))

    def _unwrapped(self, value: Any) -> list[Any]:
        """Web services answer with an object around the list, such as {"articles": [...]}."""
        if not isinstance(value, dict) or self._has_text(value):
            return [value]
        lists = [v for v in value.values() if isinstance(v, list) and v and self._has_text(v[0])]
        return list(chain.from_iterable(lists)) or [value]

    def _has_text(self, value: Any) -> bool:
        return isinstance(value, dict) and self._is_header(list(value))

    def _object(self, place: str, text: str) -> RawDocument:
        """An object without the named keys keeps its own `text` and `id`."""
        named = {"text": self.text_column, "id": self.id_column}
        if any(named.values()) and len(text) < MAX_RECORD_LENGTH:
            with suppress(ValueError):  # The worker will report it.
                found = parse_object(text)
                for own, name in named.items():
                    if name and (key := find_column(name, found)) not in (None, own):
                        found = _renamed(found, key or own, own)
                text = json.dumps(found, ensure_ascii=False)
        return _limited(RawDocument(place, "json", text))

    def _is_header(self, cells: Sequence[str]) -> bool:
        return find_column(self.text_column or "text", cells) is not None

    def _choose(self, name: str, header: Sequence[str]) -> tuple[str, str | None]:
        text = find_column(self.text_column or "text", header)
        id_ = find_column(self.id_column or "id", header)
        if text is None:
            raise MissingColumn(name, self.text_column or "text", "--text-column", header)
        if self.id_column and id_ is None:
            raise MissingColumn(name, self.id_column, "--id-column", header)
        return text, id_


def _is_array(file: InputFile) -> bool:
    """Some programs give an array of objects the suffix of JSON lines."""
    return bool(re.match(r"\s*\[\s*\{", file.opening))


def _renamed(found: Json, key: str, own: str) -> Json:
    """`key` becomes `own`, whose earlier value is kept as metadata."""
    renamed = {name: value for name, value in found.items() if name != key} | {own: found[key]}
    if own in found:
        meta = found.get("meta")
        meta = meta if isinstance(meta, dict) else {} if meta is None else {"meta": meta}
        renamed["meta"] = {own: found[own]} | meta
    return renamed


def _row(place: str, row: Json, text: str, id_: str | None) -> RawDocument:
    own_id = row.get(id_ or "")
    meta = {column: value for column, value in row.items() if column not in (text, id_)}
    record = {"id": None if own_id == "" else own_id, "text": row.get(text), "meta": meta}
    return RawDocument(place, "json", json.dumps(record, ensure_ascii=False))


def _docs(file: InputFile, name: str) -> Iterator[RawDocument]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    for number, doc in enumerate(open_docbin(file).get_docs(Vocab()), 1):
        single = DocBin(store_user_data=True, docs=[doc])
        yield RawDocument(f"{name}:{number}", "docbin", single.to_bytes())


def _limited(item: RawDocument) -> RawDocument:
    if item.size < MAX_RECORD_LENGTH:
        return item
    reason = f"It has {MAX_RECORD_LENGTH:,} characters or more. Split it into several."
    return RawDocument(item.place, "unreadable", reason)
