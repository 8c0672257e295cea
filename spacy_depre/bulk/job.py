"""What a run is asked to do, and how to tell that another is asked the same."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress, islice
from pathlib import Path

from spacy.util import get_package_path, is_package

from .. import ready
from ..inputs.documents import DocumentSource
from ..inputs.file import InputFile
from ..inputs.listing import walk_folder
from ..inputs.raw import RawDocument
from .annotator import Annotator
from .items import batches

SECONDS_A_BATCH = 20
# Fewer documents would starve a component that sends its requests side by side.
FEWEST_IN_A_BATCH = 8


@dataclass
class Pace:
    """Batch sizes that let a run with a slow component show its progress, and save it, early.

    `limit` is how many documents were seen to take `SECONDS_A_BATCH`, once that is known.
    """

    limit: int | None = None
    _started: float | None = None
    _documents: int = 0

    def batch_size(self, position: int, most: int) -> int:
        """Sizes double from 1. At normal speed they depend only on the position in the input."""
        return min(most, max(position, 1), self.limit or most)

    def finished(self, documents: int) -> None:
        """Hear of a batch. The first is not timed, since it waited for the pipeline to load."""
        if self._started is None:
            self._started = time.monotonic()
            return
        self._documents += documents
        if (seconds := time.monotonic() - self._started) >= SECONDS_A_BATCH / 4:
            self.limit = max(FEWEST_IN_A_BATCH, int(SECONDS_A_BATCH * self._documents / seconds))


@dataclass(frozen=True)
class Job:
    """`wanted` has a byte for each document of the source, which is 0 for one to pass over.

    If those documents are `held` in memory, the source is not read. A job that `proposes` also
    gives the relations that a teacher could confirm.
    """

    model: str
    source: DocumentSource
    batch_size: int
    gpu_id: int = -1
    code: Path | None = None
    facts: bool = False
    pace: Pace = field(default_factory=Pace)
    wanted: bytes | None = None
    held: Sequence[RawDocument] | None = None
    proposes: bool = False

    def annotator(self) -> Annotator:
        annotator = Annotator(self.model, gpu_id=self.gpu_id, code=self.code, facts=self.facts)
        if self.proposes:
            annotator.propose()
        return annotator

    def batches(self, skip: int) -> Iterator[list[RawDocument]]:
        items: Iterable[RawDocument] = self.source.items()
        if self.held is not None:
            items = self.held
        elif self.wanted is not None:
            items = compress(items, self.wanted.rstrip(b"\0"))
        return batches(
            islice(items, skip, None),
            lambda done: self.pace.batch_size(skip + done, self.batch_size),
        )

    def model_folder(self) -> Path:
        if ready.is_ready(self.model):
            ready.require_parser()
            return ready.FOLDER
        folder = get_package_path(self.model) if is_package(self.model) else Path(self.model)
        if not (folder / "meta.json").is_file():
            raise FileNotFoundError(
                f"Found no pipeline at {self.model}. Give a folder with a meta.json, such as "
                f"training/model-best, the name of an installed pipeline, or general."
            )
        return folder

    def model_size(self) -> int:
        """In bytes, with the parser that the ready pipeline loads."""
        folders = [self.model_folder()]
        folders += [get_package_path(ready.PARSER)] if ready.is_ready(self.model) else []
        return sum(file.stat().st_size for folder in folders for file in walk_folder(folder))

    def model_digest(self) -> str:
        folder = self.model_folder()
        files = (file for file in walk_folder(folder) if "__pycache__" not in file.parts)
        return _digest(InputFile.at(file, str(file.relative_to(folder))) for file in files)

    def code_digest(self) -> str:
        return _digest([InputFile.at(self.code)]) if self.code else ""

    def identity(self) -> dict[str, str]:
        """All that decides the output. It goes by content, so files may move between runs."""
        # These are listed only if given, as the states of earlier releases lack them.
        options = {
            "--facts": "True" if self.facts else None,
            "--text-column": self.source.text_column,
            "--id-column": self.source.id_column,
        }
        return {flag: value for flag, value in options.items() if value} | {
            "model": self.model_digest(),
            "input": _digest(self.source.files()),
            "--code": self.code_digest(),
            "--lines": str(self.source.lines),
        }


def _digest(files: Iterable[InputFile]) -> str:
    digest = hashlib.sha256()
    for file in files:
        # Names count, since they become ids.
        digest.update(os.fsencode(file.id) + b"\0")
        # A file that cannot be opened is reported when it is read.
        with suppress(OSError, ValueError), file.open() as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())  # type: ignore[call-overload]
    return digest.hexdigest()
