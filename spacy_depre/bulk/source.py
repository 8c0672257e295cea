"""`distill`'s way to a `DocumentSource`."""

import os
from collections.abc import Iterator
from pathlib import Path

from ..inputs import documents
from .tables import TableColumns


class DocumentSource(documents.DocumentSource):
    def __init__(self, path: Path, lines: bool = False, columns: TableColumns | None = None):
        super().__init__([] if path == Path(os.devnull) else [path], lines, *(columns or ()))

    @property
    def path(self) -> Path:
        return self.paths[0]

    def ignored(self) -> Iterator[str]:
        return iter(self.skipped())
