"""Telling apart the entities that share a name.

Where a mention may not mean what its name means elsewhere, it gets a key of its own, and a row in
`doubts` that has the name's usual key. Once all documents are read, each such key is replaced.
"""

import re
from collections.abc import Iterable
from enum import StrEnum
from functools import cache

from ...facts.findings import Mention
from ...facts.names import regions
from ..database import Database

# Two people of one name are two if their ages are further apart, and no age lies between.
MAX_AGE_GAP = 15
# A name without an age or a region goes to a bearer who is so many times commoner than the rest.
DOMINANCE = 3

_AGE = re.compile(r"(?:,\s+(?:aged?\s+)?|\s+\()(\d\d?)(?:,\s|\))")


class Doubt(StrEnum):
    """Each has a value: an age, a region, the surname, or the key of the longer name."""

    AGE = "age"
    REGION = "region"
    SURNAME = "surname"
    SHORTENED = "shortened"


def age_of(text: str, mentions: Iterable[Mention]) -> str:
    """As in "Jon Aas, 71, was"."""
    return _only({match[1] for m in mentions if (match := _AGE.match(text, m.end))})


def region_of(text: str, mentions: Iterable[Mention]) -> str:
    """As in "Portland, Maine" and "Portland in Maine", but not in a list of places."""
    matches = (_region().match(text, m.end) for m in mentions if m.text not in regions())
    return _only({regions()[" ".join(match[1].split())] for match in matches if match})


def _only(values: set[str]) -> str:
    return values.pop() if len(values) == 1 else ""


@cache
def _region() -> re.Pattern[str]:
    names = [name for name, region in regions().items() if region != "United States"]
    choice = "|".join(re.escape(name).replace(r"\ ", r"\s") for name in sorted(names, reverse=True))
    return re.compile(rf"(?:,\s+|\s+in\s+|\s+\()({choice})\b(?!['’]s|,?\s+(?:(?:and|or)\s+)?[A-Z])")


# `bearer` tells a name's bearers apart: a region, or the least of a run of ages.
_BEARERS = f"""
    CREATE TABLE homes AS
    WITH counted AS (
        SELECT key, usual, doubt, value, try_cast(value AS INTEGER) AS age,
            count(DISTINCT document) AS documents
        FROM doubts WHERE doubt IN ('{Doubt.AGE}', '{Doubt.REGION}') GROUP BY ALL
    ), steps AS (
        SELECT *, coalesce(age - lag(age) OVER by_age > {MAX_AGE_GAP}, true) AS is_first
        FROM counted WINDOW by_age AS (PARTITION BY usual ORDER BY age)
    ), bearers AS (
        SELECT *, coalesce(
            'aged ' || max(age) FILTER (is_first) OVER (PARTITION BY usual ORDER BY age), value
        ) AS bearer FROM steps
    ), weighed AS (
        SELECT *, sum(documents) OVER (PARTITION BY usual, bearer) AS own,
            sum(documents) OVER (PARTITION BY usual) AS total FROM bearers
    )
    SELECT key, if(own >= {DOMINANCE} * (total - own), '', bearer) AS bearer,
        if(own >= {DOMINANCE} * (total - own), usual, usual || '\t' || bearer) AS home
    FROM weighed
"""
# A lone surname or given name stays in its document if several people of the collection have it.
_SURNAMES = f"""
    INSERT INTO homes
    WITH people AS (
        SELECT DISTINCT string_split(split_part(key, '\t', 3), ' ') AS words FROM names
        WHERE split_part(key, '\t', 2) IN (
            SELECT split_part(usual, '\t', 2) FROM doubts WHERE doubt = '{Doubt.SURNAME}'
        ) AND starts_with(key, 'name') AND key NOT IN (
            SELECT key FROM doubts WHERE doubt = '{Doubt.SURNAME}'
        )
    ), shared AS (
        SELECT word FROM people, unnest([words[1], words[-1]]) AS ends(word) WHERE len(words) > 1
        GROUP BY word HAVING count(*) > 1
    )
    SELECT DISTINCT key, '', usual FROM doubts
    WHERE doubt = '{Doubt.SURNAME}' AND value NOT IN (FROM shared)
"""
# "Orvane" after "Orvane Pell" is Orvane after all, if more documents are about that.
_SHORTENED = f"""
    INSERT INTO homes
    WITH own AS (SELECT DISTINCT key, usual, value FROM doubts WHERE doubt = '{Doubt.SHORTENED}'),
    counts AS (
        SELECT key, count(DISTINCT document) AS documents FROM names
        WHERE key IN (SELECT usual FROM own UNION SELECT value FROM own) GROUP BY key
    )
    SELECT own.key, '', if(short.documents > long.documents, usual, value) FROM own
    LEFT JOIN counts AS short ON short.key = usual LEFT JOIN counts AS long ON long.key = value
"""
_MOVE = """
    UPDATE names SET key = home, name = if(bearer = '', name, name || ' (' || bearer || ')')
    FROM homes WHERE names.key = homes.key;
    UPDATE read_arguments SET key = home FROM homes WHERE read_arguments.key = homes.key;
    UPDATE details SET key = home FROM homes WHERE details.key = homes.key;
    DROP TABLE homes
"""


def settle_doubts(database: Database) -> None:
    if database.execute("FROM doubts LIMIT 1").fetchone():
        for statement in (_BEARERS, _SURNAMES, _SHORTENED, _MOVE):
            database.execute(statement)
