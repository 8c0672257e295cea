"""Stored results and annotations: DocBins, records, and the folders that commands leave."""

import re
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..annotations import register_extensions
from .archives import is_archive
from .file import InputFile
from .json_values import DECODER
from .listing import Paths, Skip, as_paths, walk_files

if TYPE_CHECKING:
    from ..annotations.schema import Record

# What `extract` calls the results in its folder, and its record of what it has read.
RESULTS, CACHE = "results.jsonl", ".extract.sqlite"
# What `--verify` adds: the teacher's rulings as training data, and its answers.
VERIFIED, ANSWERS = "results.verified.jsonl", ".answers.sqlite"
TABLE, PAGE, LIKELY_ALIASES = "facts.csv", "facts.html", "likely_aliases.csv"
PRECISION = "precision.json"
EXTRACTED = (RESULTS, VERIFIED, "results.errors.jsonl", TABLE, PAGE, LIKELY_ALIASES, PRECISION)
# The user's own work in that folder, which `extract` reads and never writes.
ALIASES, VERDICTS = "aliases.csv", "verdicts.jsonl"

RECORDS = (".jsonl", ".ndjson")
# What `distill` adds to a record of its teacher's decisions.
LABEL_KEYS = frozenset({"key", "targets", "speed"})

_LABEL_FILE = re.compile(r"\d{4}\.jsonl")


def _warn(kind: str, name: str) -> None:
    warnings.warn(f"{name} was not read: it is a {kind}.", stacklevel=2)


def read_documents(paths: Paths, vocab: Vocab, skip: Skip = _warn) -> Iterator[Doc]:
    """Yield the Docs of DocBins, of files in the `jsonl` format, and of folders of either."""
    from ..annotations.restore import restore

    register_extensions()
    for each in read_results(paths, vocab, skip):
        yield each if isinstance(each, Doc) else restore(vocab, each)


def read_results(
    paths: Paths,
    vocab: Vocab,
    skip: Skip = _warn,
    correct: "Callable[[Path], Callable[[Record], Record]] | None" = None,
) -> Iterator["Doc | Record"]:
    """As `read_documents`, but JSON stays a record, whose every field was checked.

    `correct` is given each folder of results that has verdicts, and says what becomes of a record.
    """
    for path in dict.fromkeys(as_paths(paths)):
        path = path / RESULTS if (path / RESULTS).is_file() else path
        for file in _files(path, skip):
            if file.suffix == ".spacy":
                yield from open_docbin(file).get_docs(vocab)
                continue
            records = read_records(file)
            folder = file.on_disk.parent if file.on_disk and file.path.name == RESULTS else None
            if correct and folder and (folder / VERDICTS).is_file():
                records = map(correct(folder), records)
            yield from records


def read_records(file: InputFile) -> Iterator["Record"]:
    return (_record(place, value) for place, value in _values(file))


def holds_verdicts(file: InputFile) -> bool:
    return file.path.name == VERDICTS and file.has_keys("version", "type", "time")


def open_docbin(file: InputFile) -> DocBin:
    data = file.data()
    try:
        return DocBin(store_user_data=True).from_bytes(data)
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise ValueError(
            f"{file.name} is not a DocBin. Make one from it with `spacy depre convert`."
        ) from error


def _files(path: Path, skip: Skip) -> Iterator[InputFile]:
    if path.is_file() and not is_archive(path.name):
        if (file := InputFile.at(path)).suffix not in (".spacy", ".json", *RECORDS):
            raise ValueError(
                f"{path} is neither .spacy nor .jsonl. Pass annotations through `spacy depre "
                f"convert`, and raw text through `spacy depre extract`."
            )
        yield file
        return
    # Records beside DocBins are more often what those were made from than more documents.
    has_docbin = any(file.suffix == ".spacy" for file in walk_files(path))
    found = False
    for file in walk_files(path, skip):
        if is_archive(file.name):
            file.data()  # An archive comes as a file only if it is damaged, and this says how.
        is_side_file = file.path.stem.endswith(".errors") or file.path.name == VERIFIED
        if file.suffix not in (".spacy", *RECORDS) or is_side_file or holds_verdicts(file):
            continue
        if has_docbin and file.suffix != ".spacy":
            skip("file of records beside DocBins", file.name)
        else:
            found = True
            yield file
    if not found:
        raise FileNotFoundError(
            f"No .spacy or .jsonl file at {path}. Make one with `spacy depre convert` from "
            f"annotations, or with `spacy depre extract` from raw text."
        )


def _values(file: InputFile) -> Iterator[tuple[str, Any]]:
    # A run that was killed at its first line has left no whole record to tell it by.
    if not (
        _LABEL_FILE.fullmatch(file.path.name) and (file.has_keys(*LABEL_KEYS) or _is_cut(file))
    ):
        yield from file.values()
        return
    # Each run of `distill` adds a file, and a later answer replaces an earlier one.
    later = {value["key"] for other in _later_runs(file) for _, value in _labels(other)}
    yield from ((place, value) for place, value in _labels(file) if value["key"] not in later)


def _is_cut(file: InputFile) -> bool:
    return not file.samples and b"\n" not in file.data()


def _later_runs(file: InputFile) -> Sequence[InputFile]:
    beside = file.on_disk.parent.iterdir() if file.on_disk else ()
    runs = (path for path in beside if _LABEL_FILE.fullmatch(path.name))
    return [InputFile.at(path) for path in runs if path.name > file.path.name]


def _labels(file: InputFile) -> Iterator[tuple[str, Any]]:
    with file.stream() as lines:
        for number, line in enumerate(lines, 1):
            # A kill may have cut the last line short.
            if line.endswith("\n") and line.strip():
                value = None
                with suppress(ValueError, RecursionError):
                    value = DECODER.decode(line)
                if not (isinstance(value, dict) and isinstance(value.get("key"), str)):
                    raise ValueError(f"{file.place(number)} is damaged. Remove that line.")
                yield file.place(number), value


def _record(place: str, value: Any) -> "Record":
    from ..annotations.restore import check_record, restore
    from ..annotations.schema import Record, validate

    if isinstance(value, dict) and value.keys() >= LABEL_KEYS:
        value = {key: each for key, each in value.items() if key not in LABEL_KEYS}
    try:
        check_record(record := validate(Record, value))
        # What offsets alone cannot show, such as a cycle of events, is found by making the Doc.
        nested = any(a.event is not None for event in record.events for a in event.arguments)
        uneven = any({len(r.roles), len(r.mentions)} - {0, len(r.args)} for r in record.relations)
        if nested or uneven:
            restore(Vocab(), record)
    except ValueError as error:
        raise ValueError(
            f"{place}: {error} (Expected a record as `spacy depre apply` writes it. "
            f"Pass other formats through `spacy depre convert`.)"
        ) from error
    return record
