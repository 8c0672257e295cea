"""Writing each document exactly once, whenever the run is killed.

Lines reach the disk before the state file that counts them. A resumed run cuts both files back
to what the state counts, and skips that many documents. A run that replaces earlier output
writes a hidden successor, which takes its place once it is whole.
"""

import os
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, NonNegativeInt, PositiveInt, ValidationError

from .items import OutputLine

SECONDS_BETWEEN_SAVES = 1.0


class Extent(BaseModel):
    """The finished lines at the start of a file."""

    lines: NonNegativeInt = 0
    size: NonNegativeInt = 0
    crc32: NonNegativeInt = 0

    def begins(self, path: Path) -> bool:
        """Whether the file still starts with these very bytes."""
        crc32, left = 0, self.size
        if path.exists():
            with path.open("rb") as stream:
                while data := stream.read(min(left, 1 << 20)):
                    crc32, left = zlib.crc32(data, crc32), left - len(data)
        return (crc32, left) == (self.crc32, 0)


class State(BaseModel):
    """The state file: how far a run had surely come."""

    version: Literal[1] = 1
    identity: dict[str, str]
    output: Extent = Extent()
    errors: Extent = Extent()
    finished: bool = False
    # So that a slow run resumes with batches as small as it had.
    batch_limit: PositiveInt | None = None
    # Whether this is a successor that copies the earlier lines, but for those of an outage.
    retrying: bool = False

    @property
    def done(self) -> int:
        return self.output.lines + self.errors.lines

    @classmethod
    def load(cls, path: Path) -> "State":
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise ValueError(
                f"{path} is damaged, or was written by a later release. Upgrade spacy_depre, or "
                f"start again with --overwrite."
            ) from error

    def save(self, path: Path) -> None:
        # The scratch file has a fixed name, so that kills leave no heap of them.
        scratch = path.with_name(f".{path.name}.new")
        with scratch.open("w", encoding="utf-8") as stream:
            stream.write(self.model_dump_json(indent=2))
            stream.flush()
            os.fsync(stream.fileno())
        scratch.replace(path)


class Journal:
    """An output file, with the error file and the state file beside it."""

    def __init__(self, output: Path) -> None:
        self.output = output.resolve()
        folder, stem = self.output.parent, self.output.name.removesuffix(".jsonl")
        self.errors = folder / f"{stem}.errors.jsonl"
        self.state = folder / f"{self.output.name}.state"
        self._lock = folder / f".{stem}.lock"

    @property
    def successor(self) -> "Journal":
        return Journal(self.output.with_name(f".next.{self.output.name}"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock if this process is killed."""
        self.output.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._lock).acquire(timeout=0)
        except Timeout as error:
            raise ValueError(
                f"Another run is writing {self.output}. Wait for it, or give another output."
            ) from error
        with lock:
            yield

    def exists(self) -> bool:
        return self.output.exists() or self.errors.exists()

    def earlier_state(self, *, resume: bool) -> State | None:
        """What there is to resume, if anything. Output that would be lost is an error."""
        if resume and self.state.exists():
            return State.load(self.state)
        for path in (self.output, self.errors):
            if path.exists() and resume:
                raise FileExistsError(
                    f"Cannot resume: {path} exists, but {self.state.name} does not. Start again "
                    f"with --overwrite, or give another output."
                )
            if path.exists():
                raise FileExistsError(
                    f"{path} exists. Add --resume to finish that run, or --overwrite to replace it."
                )
        return None

    def check(self, state: State, identity: dict[str, str]) -> None:
        """Refuse to go on from `state` unless the job and the files are as it left them."""
        for name in identity | state.identity:
            if state.identity.get(name) != identity.get(name):
                raise ValueError(
                    f"Cannot resume: {self.output} was begun with another {name}. Give the same "
                    f"as then, or start again with --overwrite."
                )
        for path, extent in ((self.output, state.output), (self.errors, state.errors)):
            if not extent.begins(path):
                raise ValueError(
                    f"Cannot resume: {path} was changed or removed after it was written. Put it "
                    f"back, or start again with --overwrite."
                )

    def read(self, state: State, *, failed: bool) -> Iterator[OutputLine]:
        """The lines of the output, or of the error file, that `state` counts."""
        path, extent = (self.errors, state.errors) if failed else (self.output, state.output)
        if extent.lines:
            with path.open("rb") as lines:
                for _, line in zip(range(extent.lines), lines, strict=False):
                    yield OutputLine(line[:-1].decode(), failed)

    def write(self, state: State, batches: Iterable[Sequence[OutputLine]]) -> None:
        """Append all results, and keep `state` up to date."""
        # Saved before the files are cut, so that an abandoned run's state never outlives them.
        with self._advising():
            state.save(self.state)
        with (
            closing(_LineFile(self.output, state.output)) as output,
            closing(_LineFile(self.errors, state.errors)) as errors,
        ):

            def save() -> float:
                with self._advising():
                    output.sync()
                    errors.sync()
                    state.output, state.errors = output.extent, errors.extent
                    state.save(self.state)
                return time.monotonic()

            saved = time.monotonic()
            for results in batches:
                with self._advising():
                    output.append([result.line for result in results if not result.failed])
                    errors.append([result.line for result in results if result.failed])
                if time.monotonic() - saved >= SECONDS_BETWEEN_SAVES:
                    saved = save()
            save()
        if not state.errors.lines:
            self.errors.unlink()
        state.finished, state.retrying = True, False
        with self._advising():
            state.save(self.state)

    def adopt_successor(self) -> None:
        """Move its files here if it is finished. After a kill, another call does the rest."""
        successor = self.successor
        state = None
        with suppress(FileNotFoundError, ValueError):
            state = State.load(successor.state)
        if state is None or not state.finished:
            return
        if not state.errors.lines:
            self.errors.unlink(missing_ok=True)
        for new, old in zip(successor._files, self._files, strict=True):
            if new.exists():
                new.replace(old)

    def remove(self) -> None:
        for path in reversed(self._files):
            path.unlink(missing_ok=True)

    @property
    def _files(self) -> tuple[Path, ...]:
        return self.output, self.errors, self.state

    @contextmanager
    def _advising(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OSError(
                f"Cannot write {self.output}: {error.strerror}. The lines so far are whole. Make "
                f"room, then run the command again with --resume."
            ) from error


class _LineFile:
    """A file that grows by whole lines. Opening it drops whatever lies beyond `extent`."""

    def __init__(self, path: Path, extent: Extent) -> None:
        self.extent = extent
        self._stream = path.open("ab", buffering=0)
        self._stream.truncate(extent.size)

    def append(self, lines: Sequence[str]) -> None:
        data = "".join(f"{line}\n" for line in lines).encode()
        try:
            written = 0
            while written < len(data):
                written += self._stream.write(data[written:])
        except BaseException:
            self._stream.truncate(self.extent.size)
            raise
        self.extent = Extent(
            lines=self.extent.lines + len(lines),
            size=self.extent.size + len(data),
            crc32=zlib.crc32(data, self.extent.crc32),
        )

    def sync(self) -> None:
        os.fsync(self._stream.fileno())

    def close(self) -> None:
        self._stream.close()
