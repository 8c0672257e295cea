"""Signs of life during the steps that have no progress bar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

SECONDS_BETWEEN_LINES = 20


@contextmanager
def signs_of_life(say: Callable[[str], None], line: str | Callable[[], str]) -> Iterator[None]:
    """Say the `line` now and then while the block runs."""
    ended = Event()

    def speak() -> None:
        while not ended.wait(SECONDS_BETWEEN_LINES):
            say(line if isinstance(line, str) else line())

    thread = Thread(target=speak, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
