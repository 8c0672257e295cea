"""Signs of life during the steps that have no progress bar."""

from collections.abc import Callable, Iterable, Iterator
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")

SECONDS_BETWEEN_LINES = 20


class Pulse:
    def __init__(self) -> None:
        self._last = monotonic()

    def is_due(self) -> bool:
        """Whether it is time for another line."""
        if is_due := monotonic() - self._last >= SECONDS_BETWEEN_LINES:
            self._last = monotonic()
        return is_due


def with_signs_of_life(
    items: Iterable[Item], done: str, say: Callable[[str], None]
) -> Iterator[Item]:
    pulse = Pulse()
    for count, item in enumerate(items):
        if pulse.is_due():
            say(f"{done} {count:,} texts so far.")
        yield item
