"""The tables of documents, findings, entities and facts, from which every export and page is made.

They are derived from the results, in DuckDB. `loading` writes each document's rows, `entities`
says which names are one entity, `counting` adds the findings up to facts, and `reading` hands out
the `rows`. `folder` opens those of a folder that `extract` left, with its verdicts, and
`precision` measures them.
"""

from .reading import Aliases, FactTables, check_merge, open_tables
from .rows import Argument, Detail, Fact, Finding, Member

__all__ = [
    "Aliases",
    "Argument",
    "Detail",
    "Fact",
    "FactTables",
    "Finding",
    "Member",
    "check_merge",
    "open_tables",
]
