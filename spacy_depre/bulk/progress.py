"""What the user hears during a run: how far it is, and why it finds nothing."""

import json
import math
import sys
import time
from collections.abc import Callable, Sequence

from tqdm import tqdm

from .items import OutputLine

# In a log, which has no bar, the first line comes after so many seconds, and then two a minute.
FIRST_LINE_SECONDS = 10
SECONDS_BETWEEN_LINES = 30
# A component may word its warning anew for each document.
MAX_WARNINGS = 50

NO_MENTIONS = (
    "No document had a mention, so there was nothing to relate. Use a pipeline that finds "
    "mentions, or give them in the input as `spans`."
)


class Progress:
    """`count` gives the number of documents, and is called only if that will be shown.

    `allowed` gives the seconds after which the run will stop, done or not.
    """

    def __init__(
        self,
        count: Callable[[], int],
        warn: Callable[[str], None],
        allowed: Callable[[], float] = lambda: math.inf,
    ) -> None:
        self._count, self._warn, self._allowed = count, warn, allowed
        self._total: int | None = None
        self._bar: tqdm | None = None
        self._warned: set[str] = set()
        self._written = 0
        self._found = False
        self._partly_read, self._partly_read_example = 0, ""
        self._after_first_batch: tuple[float, int] | None = None

    def start(self, done: int) -> None:
        self.close()
        self._skipped = self._done = done
        self._after_first_batch = None
        self._started = time.monotonic()
        self._next_line = self._started + FIRST_LINE_SECONDS
        if sys.stderr.isatty():
            self._bar = tqdm(initial=done, total=self._count(), unit=" docs")
            if (allowed := self._allowed()) < math.inf:
                self._bar.set_postfix_str(f"stopping at {tqdm.format_interval(max(allowed, 0))}")

    def update(self, results: Sequence[OutputLine]) -> None:
        self._done += len(results)
        for result in results:
            for message in result.warnings:
                if message not in self._warned and len(self._warned) < MAX_WARNINGS:
                    self._warned.add(message)
                    with tqdm.external_write_mode(sys.stderr):
                        self._warn(message)
            self._note_unread(result)
            if not (result.failed or self._found):
                record = json.loads(result.line)
                self._written += 1
                self._found = any(record[key] for key in ("spans", "relations", "events"))
        if self._bar is not None:
            self._bar.update(len(results))
        elif self._after_first_batch is None:
            # It waited for the pipeline to load, and so says little about the speed.
            self._after_first_batch = time.monotonic(), self._done
        elif time.monotonic() >= self._next_line:
            self._print_line(*self._after_first_batch)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def explain_empty_result(self) -> None:
        """A resumed run has not seen every document, and so says nothing."""
        if self._written and not (self._found or self._skipped):
            self._warn(NO_MENTIONS)

    def explain_unread_parts(self) -> None:
        if self._partly_read:
            self._warn(
                f"Read only in part: {self._partly_read:,} × document, such as "
                f"{self._partly_read_example}. Each has `unread` in its metadata."
            )

    def _note_unread(self, result: OutputLine) -> None:
        """A converter names the scanned pages and the attachments that it passed over."""
        if result.failed or '"unread": "' not in result.line:
            return
        if unread := json.loads(result.line).get("meta", {}).get("unread"):
            self._partly_read += 1
            self._partly_read_example = self._partly_read_example or f"{result.place} ({unread!r})"

    def _print_line(self, since: float, done_then: int) -> None:
        seconds = time.monotonic() - self._started
        seconds_each = (time.monotonic() - since) / (self._done - done_then)
        self._total = self._total or self._count()
        left = max(min(seconds_each * (self._total - self._done), self._allowed()), 0)
        print(
            f"{self._done:,} of {self._total:,} documents in {tqdm.format_interval(seconds)}, "
            f"about {tqdm.format_interval(left)} left",
            file=sys.stderr,
            flush=True,
        )
        self._next_line = time.monotonic() + SECONDS_BETWEEN_LINES
