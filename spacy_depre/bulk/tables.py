"""The names of a table's columns."""

from typing import NamedTuple


class TableColumns(NamedTuple):
    text: str | None = None
    id: str | None = None
