"""A folder under review: its verdicts, and tables and files that keep up with them."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ..checks.bad_input import is_bad_input
from ..inputs.results import PAGE, RESULTS, TABLE, VERDICTS
from ..render.fact_files import table_lock, write_files
from ..tables.folder import ORIGIN, FolderTables, Origin, open_folder
from ..verdicts.log import VerdictLog
from .rows import Rows
from .search import FactSearch

POLL_SECONDS, RETRY_SECONDS = 0.3, 5
# After an update, the next one waits so many times as long, which leaves the processor to the app.
REST = 2
# With Python's usual 5 ms between threads, a request would wait long for an update's turns.
SWITCH_SECONDS = 0.0005


def check_folder(folder: Path) -> None:
    if not (folder / RESULTS).is_file():
        raise FileNotFoundError(
            f"{folder} is no folder with a {RESULTS}. Give one that `spacy depre extract` wrote."
        )
    if (folder / TABLE).exists() and not any((folder / name).exists() for name in (ORIGIN, PAGE)):
        raise FileExistsError(
            f"`extract` did not write {folder / TABLE}, and review would replace it. Rename it."
        )


class Snapshot:
    """The folder's tables at one time, with all that the app reads from them."""

    def __init__(self, opened: FolderTables, number: int) -> None:
        self.opened, self.number, self.measure = opened, number, opened.measure
        self.rows, self.search = Rows(opened), FactSearch(opened)
        # What is slow only the first time is done here, and not while a person waits.
        self.measure.report(opened.log, self.measure.outcomes(opened.log))
        opened.results.index()


class Session:
    """Hold `lock` while using the `log` or the `snapshot`.

    A verdict counts from when it is in the log. The snapshot and the files follow in a thread.
    `problem` says why they could not, if the last try failed.
    """

    snapshot: Snapshot

    def __init__(self, folder: Path) -> None:
        check_folder(folder)
        self.folder, self.log, self.lock, self.problem = (
            folder,
            VerdictLog(folder),
            threading.Lock(),
            "",
        )
        self._resources, self._stopping = ExitStack(), threading.Event()
        self._sources: list[Any] = []

    @property
    def is_behind(self) -> bool:
        return self._sources != self._stamps()

    @contextmanager
    def running(self) -> Iterator["Session"]:
        """The files are up to date when the block starts, and when it ends."""
        follower = threading.Thread(target=self._follow, daemon=True)
        try:
            self.update()
            follower.start()
            try:
                yield self
            finally:
                self._stopping.set()
                follower.join()
                if self.is_behind:
                    self.update()
        finally:
            self.close()

    def close(self) -> None:
        with self.lock:
            self._resources.close()

    def update(self) -> None:
        earlier = getattr(self, "snapshot", None)
        with ExitStack() as resources:
            with table_lock(self.folder):
                sources = self._stamps()
                opened = resources.enter_context(open_folder(self.folder, Origin.of(self.folder)))
                opened.unused_sample = earlier.measure.sample if earlier else ""
                write_files(opened)
            snapshot = Snapshot(opened, earlier.number + 1 if earlier else 1)
            with self.lock:
                self._resources.close()
                self.snapshot, self._resources = snapshot, resources.pop_all()
                self._sources, self.problem = sources, ""

    def _follow(self) -> None:
        pause = POLL_SECONDS
        while not self._stopping.wait(pause):
            started = time.monotonic()
            try:
                if self.is_behind:
                    self.update()
                pause = max(POLL_SECONDS, REST * (time.monotonic() - started))
            except Exception as error:
                self.problem = str(error) if is_bad_input(error) else repr(error)
                pause = max(RETRY_SECONDS, REST * (time.monotonic() - started))

    def _stamps(self) -> list[Any]:
        origin = Origin.of(self.folder)
        paths = self.folder / RESULTS, self.folder / VERDICTS, origin.alias_file(self.folder)
        stats = (path.stat() for path in paths if path and path.exists())
        return [origin, *((stat.st_size, stat.st_mtime_ns) for stat in stats)]
