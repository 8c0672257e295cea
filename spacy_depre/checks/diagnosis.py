"""What a check reports."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

SHOWN = 8


class Diagnosis(NamedTuple):
    """An "error" will ruin the run, and a "warning" will cost accuracy or mislead."""

    level: Literal["good", "warning", "error"]
    message: str
    remedy: str = ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(items: Iterable[str]) -> str:
    items = list(items)
    more = f" and {len(items) - SHOWN} more" if len(items) > SHOWN else ""
    return ", ".join(items[:SHOWN]) + more
