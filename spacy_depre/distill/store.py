"""The labels that a teacher has given so far, which no later run asks for again.

Each teacher has a folder, and each run adds a file to it. A later answer replaces an earlier one.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from itertools import groupby
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import srsly

from ..bulk.items import OutputLine, RunStopped
from ..bulk.progress import Progress
from ..bulk.run import Engine, watched
from ..files import replacing
from ..inputs.raw import Json
from ..inputs.results import LABEL_KEYS
from .labeller import LABELS_VERSION, SPENT, TARGETS, Input, LabellingJob

TEACHER_FOLDER = re.compile("[0-9a-f]{12}")

Batches = Generator[list[OutputLine], None, None]


class Place(NamedTuple):
    file: Path
    offset: int


class LabelStore:
    """Finds a document's labels by the key of its `Input`."""

    def __init__(self, root: Path, job: LabellingJob) -> None:
        teacher = json.dumps({"model": job.model_digest(), "--code": job.code_digest()})
        self.folder = root / blake2b(teacher.encode(), digest_size=6).hexdigest()
        self._seconds = self.folder / "seconds.txt"
        self._places: dict[str, Place] = {}
        # The key of version 1 depended on a document's id and metadata, so its text must serve.
        self._first_version: dict[str, list[Place]] = defaultdict(list)
        for file in self._files():
            self._index(file)

    @property
    def seconds(self) -> float:
        """How long all runs have spent on the input."""
        return float(self._seconds.read_text()) if self._seconds.exists() else 0.0

    def set_seconds(self, seconds: float) -> None:
        with replacing(self._seconds) as scratch:
            scratch.write_text(f"{seconds:.3f}\n")

    def __contains__(self, key: str) -> bool:
        return key in self._places

    def recall(self, document: Input) -> None:
        """Give the document any labels of version 1 that have its text and its mentions."""
        if document.key in self or document.text is None:
            return
        fitting = []
        for place in self._first_version.get(Input.plain_key(document.text), ()):
            mentions = Input.mentions_in(next(_read([place])))
            if document.mentions <= mentions:
                fitting.append((len(mentions), place))
        if fitting:
            self._places[document.key] = min(fitting)[1]

    def records(self, keys: Sequence[str]) -> Iterator[Json]:
        """One for each key, in that order."""
        found = _read(self._places[key] for key in keys)
        return (record | {"key": key} for key, record in zip(keys, found, strict=True))

    def extend(
        self, job: LabellingJob, engine: Engine, progress: Progress, seconds: float, free: int
    ) -> Path | None:
        """Label the job's documents, until all runs together have spent `seconds` on the input.

        The first `free` documents take none of that time. Gives the file of the documents that
        failed, if any did. The next run tries them again.
        """
        runs = max((int(file.stem) for file in self._files()), default=0)
        labels = self.folder / f"{runs + 1:04}.jsonl"
        errors = labels.with_suffix(".errors.jsonl")
        errors.unlink(missing_ok=True)
        spent, done, last = self.seconds, 0, monotonic()
        progress.start(0)
        with closing(_within_budget(watched(job, engine, 0, progress))) as batches:
            for results in batches:
                # The first batch waits for the teacher to load.
                if done and done + len(results) > free:
                    spent += monotonic() - last
                done, last = done + len(results), monotonic()
                _append(labels, [each.line for each in results if not each.failed])
                _append(errors, [each.line for each in results if each.failed])
                self.set_seconds(spent)
                if spent >= seconds and done >= free:
                    break
        if labels.exists():
            self._index(labels)
        return errors if errors.exists() else None

    def keep_aimed(self, records: Sequence[Json]) -> None:
        """The teacher's decisions in the latest rounds, for the user to look at."""
        plain = ({k: v for k, v in each.items() if k not in LABEL_KEYS} for each in records)
        self._rewrite("aimed.jsonl", [each for each in plain if each["judged"]])

    def keep_failures(self, failures: Sequence[Json]) -> Path | None:
        return self._rewrite("aimed.errors.jsonl", failures)

    def _rewrite(self, name: str, records: Sequence[Json]) -> Path | None:
        if not records:
            (self.folder / name).unlink(missing_ok=True)
            return None
        with writing(self.folder), replacing(self.folder / name) as scratch:
            srsly.write_jsonl(scratch, records)
        return self.folder / name

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9][0-9][0-9][0-9].jsonl"))

    def _index(self, file: Path) -> None:
        offset = 0
        with file.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                # A kill may have cut the last line short.
                if line.endswith(b"\n") and line.strip():
                    record, place = _parse(line, f"{file}:{number}"), Place(file, offset)
                    self._places[record["key"]] = place
                    if version(record) == 1:
                        self._first_version[Input.plain_key(record["text"])].append(place)
                offset += len(line)


def _within_budget(batches: Batches) -> Batches:
    """They end with the last one that the budget of questions covered."""
    try:
        yield from batches
    except RunStopped as error:
        if str(error) != SPENT:
            raise


def version(record: Json) -> int:
    return record[TARGETS].get("version", 1)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Say what to do if a write to `path`, or below it, fails."""
    try:
        yield
    except OSError as error:
        if error.errno is None or not Path(error.filename or path).is_relative_to(path):
            raise
        raise OSError(
            f"Cannot write {path}: {error.strerror}. The labels so far are kept, and so is any "
            f"earlier student. Make room, then run the same command again."
        ) from error


def _append(file: Path, lines: Sequence[str]) -> None:
    if lines:
        file.parent.mkdir(exist_ok=True)
        with writing(file), file.open("ab") as stream:
            stream.write("".join(f"{line}\n" for line in lines).encode())
            stream.flush()
            os.fsync(stream.fileno())


def _read(places: Iterable[Place]) -> Iterator[Json]:
    for file, own in groupby(places, lambda place: place.file):
        with file.open("rb") as lines:
            for place in own:
                lines.seek(place.offset)
                yield json.loads(lines.readline())


def _parse(line: bytes, place: str) -> Json:
    try:
        record = json.loads(line)
        record["key"], record["text"], version(record)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise ValueError(
            f"{place} is damaged. Remove that line, and its document will be labelled again."
        ) from error
    if version(record) > LABELS_VERSION:
        raise ValueError(f"{place} was written by a later release. Upgrade spacy_depre.")
    return record
