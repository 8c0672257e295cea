"""The batches that travel to a worker, and the lines that come back."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from ..inputs.raw import RawDocument

# Bounds a batch's memory where documents are long.
MAX_BATCH_SIZE = 500_000

KILLS_WORKER = "The worker died on this document, perhaps for want of memory. Try it in parts."
# Begins the reason of a document that failed for want of an answer, and is tried again.
OUTAGE = "ConnectionError: "

_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class RunStopped(ValueError):
    """No document can succeed, as when a server refuses the key."""


class OutputLine(NamedTuple):
    """A line for the output or, if the document `failed`, for the error file.

    `warnings` are about the whole run, and are shown once. `key` and `place` are the document's.
    A failure `is_final` if it lies in the document, so that another attempt would be in vain.
    """

    line: str
    failed: bool = False
    warnings: tuple[str, ...] = ()
    key: str = ""
    place: str = ""
    is_final: bool = False

    @property
    def is_outage(self) -> bool:
        return self.failed and json.loads(self.line)["reason"].startswith(OUTAGE)


def success(record: dict[str, Any]) -> OutputLine:
    line = json.dumps(record, ensure_ascii=False, allow_nan=False)
    # Many readers would break the line at these.
    for code, escape in _LINE_BREAKS.items():
        line = line.replace(chr(code), escape)
    line.encode()  # Half a surrogate pair must fail here, where it costs one document.
    return OutputLine(line)


def failure(item: RawDocument, reason: str, *, is_final: bool = False) -> OutputLine:
    error = {"version": 1, "place": item.place, "id": item.own_id, "reason": reason}
    return OutputLine(
        json.dumps(error), failed=True, key=item.key, place=item.place, is_final=is_final
    )


def batches(
    items: Iterable[RawDocument], size: Callable[[int], int]
) -> Iterator[list[RawDocument]]:
    """`size` gives the most documents in the batch that starts after so many."""
    batch: list[RawDocument] = []
    length = 0
    for count, item in enumerate(items, 1):
        batch.append(item)
        length += item.size
        if len(batch) >= size(count - len(batch)) or length >= MAX_BATCH_SIZE:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch
