"""Adding the findings up to facts. This is the only place that does so.

These tables come of it, beside `findings`, `details` and those that `join_entities` makes:

documents(document, name, digest, length, meta, original, is_copy)
arguments(finding, place, role, start, stop, text, type, kb_id, score, event, entity)
statements(finding, fact, denied): the fact of every finding, whether or not it counts
nested_events(event, label, chosen, fact, denied, words): the events that fill a role
facts(place, fact, finding, status, documents, findings, ...): `finding` is the best one
fact_details(fact, name, nth, text, amount, currency, date, of_argument)
"""

from collections.abc import Collection
from pathlib import Path

from ..facts.status import CONFIRMED, STATUSES
from .database import Database, NewTable, quoted
from .entities import EVIDENCE, join_entities

# The most values that a fact shows for one detail.
MAX_VALUES = 5
# What the `attrs` of a confirmed finding contain.
CONFIRMED_ATTR = f'"{CONFIRMED}": true'

_DOCUMENTS = """
    CREATE TABLE documents AS
    SELECT *, document <> original AS is_copy FROM read_documents
    JOIN (SELECT digest, min(document) AS original FROM read_documents GROUP BY digest)
    USING (digest);
    DROP TABLE read_documents
"""
# A copy that another model has read may have entities that its original lacks.
_DROP_COPIES = """
    CREATE TABLE repeated AS
    SELECT {table}.rowid AS row FROM {table} JOIN documents USING (document)
    WHERE original IN (SELECT original FROM documents WHERE is_copy)
    QUALIFY document > min(document) OVER (PARTITION BY original, {columns});
    DELETE FROM {table} WHERE rowid IN (FROM repeated);
    DROP TABLE repeated
"""
# Joins and groups then need only numbers.
_ARGUMENTS = """
    ALTER TABLE entities ADD COLUMN entity UBIGINT;
    UPDATE entities SET entity = md5_number_lower(key);
    CREATE TABLE arguments AS
    SELECT read_arguments.* EXCLUDE (key),
        CASE WHEN key <> '' THEN md5_number_lower(coalesce(root, key)) END AS entity
    FROM read_arguments LEFT JOIN merged USING (key);
    DROP TABLE read_arguments;
    CREATE TABLE statements (finding BIGINT, fact UBIGINT, denied BOOLEAN)
"""
# A fact is a label with a set of entities, each in its role or its place. An event's trigger
# counts only if it has no arguments, since "bought" says what "acquired" does. Summing the parts
# keeps the aggregate small enough to wait on disk.
_STATEMENTS = """
    INSERT INTO statements
    WITH level AS (
        SELECT finding, denied, kind = 'event' AS is_event,
            label IN (FROM symmetric_labels) AS is_symmetric,
            name, if(is_event, md5_number_lower(lower(trigger)), 0) AS trigger
        FROM findings JOIN (
            SELECT kind, label, md5_number_lower(kind || ' ' || label) AS name
            FROM (SELECT DISTINCT kind, label FROM findings)
        ) USING (kind, label) WHERE depth = {depth}
    ), parts AS (
        SELECT DISTINCT level.finding, level.denied, name, trigger, md5_number_lower(
            CASE WHEN is_event THEN role WHEN is_symmetric THEN '' ELSE place::VARCHAR END
            || ' ' || coalesce(entity::VARCHAR, nested.fact || ' ' || nested.denied)
        ) AS part
        FROM level JOIN arguments USING (finding)
        LEFT JOIN statements AS nested ON nested.finding = event
    )
    SELECT finding, md5_number_lower(name || ' ' || coalesce(sum(part), trigger)), denied
    FROM parts GROUP BY finding, denied, name, trigger
"""
# An event in a role reads as "takeover (Buyer: Norvik; Target: Tessel)".
_NESTED_EVENTS = """
    CREATE TABLE nested_events AS
    SELECT finding AS event, label, chosen, fact, findings.denied,
        concat(if(findings.denied, 'not ', ''), trigger) AS words
    FROM findings JOIN statements USING (finding) WHERE finding IN (SELECT event FROM arguments);
    UPDATE nested_events SET words = words || ' (' || roles || ')' FROM (
        SELECT finding,
            string_agg(role || ': ' || coalesce(name, text), '; ' ORDER BY place) AS roles
        FROM arguments LEFT JOIN entities USING (entity)
        WHERE place > 0 AND finding IN (SELECT event FROM nested_events) GROUP BY finding
    ) WHERE finding = event
"""
# A finding that repeats one of an earlier copy of its document adds nothing to the counts.
_SUPPORT = """
    CREATE TABLE repeats AS
    SELECT finding FROM findings JOIN documents USING (document) JOIN statements USING (finding)
    WHERE chosen AND original IN (SELECT original FROM documents WHERE is_copy)
    QUALIFY document > min(document) OVER (PARTITION BY original, fact, status);
    CREATE TABLE support AS
    SELECT finding, fact, original, score, findings.denied, hedged,
        list_position({statuses}, status)::TINYINT AS status,
        contains(attrs, {confirmed}) AS confirmed,
        finding NOT IN (FROM repeats) AS counts
    FROM findings JOIN documents USING (document) JOIN statements USING (finding)
    WHERE chosen AND linked;
    DROP TABLE repeats
"""
# The best finding has the first status in `STATUSES`, and of those the highest score. One that a
# teacher has confirmed comes before any score.
_FACTS = """
    CREATE TABLE counts AS
    SELECT fact, count(DISTINCT original)::INTEGER AS documents,
        count(*)::INTEGER AS findings,
        count(*) FILTER (NOT denied AND NOT hedged)::INTEGER AS stated,
        count(*) FILTER (denied)::INTEGER AS denied,
        count(*) FILTER (hedged)::INTEGER AS hedged, {counts}
    FROM support WHERE counts GROUP BY fact;
    CREATE TABLE best AS
    SELECT fact, finding, score, status FROM support
    QUALIFY 1 = rank()
    OVER (PARTITION BY fact ORDER BY status, denied, confirmed DESC, score DESC, finding);
    CREATE TABLE facts AS
    SELECT row_number() OVER (ORDER BY documents DESC, score DESC, finding) AS place,
        finding, list_extract({statuses}, status) AS status, counts.*
    FROM counts JOIN best USING (fact);
    DROP TABLE counts; DROP TABLE best
"""
# Two values are one if they are the same entity, sum, date or words. The likeliest comes first.
# One that only a former or a denied finding gives says so, where the fact itself holds.
_DETAILS = f"""
    CREATE TABLE fact_details AS
    WITH given AS (
        SELECT fact, details.name, amount, currency, date, of_argument, finding, status, counts,
            coalesce(entities.name, text) AS text, details.score * support.score AS score,
            coalesce(entity::VARCHAR, amount || currency, nullif(date, ''), lower(text)) AS value
        FROM details JOIN support USING (finding) LEFT JOIN merged USING (key)
        LEFT JOIN entities ON entities.key = coalesce(root, details.key)
    ), weighed AS (
        SELECT *, sum(score) FILTER (counts) OVER (PARTITION BY fact, name, value) AS weight
        FROM given
        QUALIFY 1 = row_number()
        OVER (PARTITION BY fact, name, value ORDER BY status, score DESC, finding, text)
    ), marked AS (
        SELECT weighed.*, {list(STATUSES)}[weighed.status] AS own,
            own IN ('former', 'denied') AND own <> facts.status AS is_apart
        FROM weighed JOIN facts USING (fact)
    )
    SELECT fact, name, if(is_apart, text || ' (' || own || ')', text) AS text,
        if(is_apart, NULL, amount) AS amount, if(is_apart, '', currency) AS currency,
        if(is_apart, '', date) AS date, of_argument, row_number()
        OVER (PARTITION BY fact, name ORDER BY status, weight DESC, finding, marked.text) AS nth
    FROM marked QUALIFY nth <= {MAX_VALUES};
    DROP TABLE support
"""


def count_facts(database: Database, folder: Path, symmetric: Collection[str]) -> None:
    labels = NewTable(folder, "symmetric_labels", {"label": "VARCHAR"})
    labels.add((label,) for label in symmetric)
    labels.create(database)
    database.execute(_DOCUMENTS)
    for table, columns in EVIDENCE.items():
        names = ", ".join(f'{table}."{name}"' for name in columns)
        database.execute(_DROP_COPIES.format(table=table, columns=names))
    join_entities(database, folder)
    database.execute("; ".join(f"DROP TABLE IF EXISTS {table}" for table in EVIDENCE))
    database.execute(_ARGUMENTS)
    (deepest,) = database.execute("SELECT coalesce(max(depth), -1) FROM findings").fetchone()
    for depth in range(deepest + 1):
        database.execute(_STATEMENTS.format(depth=depth))
    database.execute(_NESTED_EVENTS)
    database.execute(_SUPPORT.format(statuses=list(STATUSES), confirmed=quoted(CONFIRMED_ATTR)))
    counts = (
        f"count(*) FILTER (status = {number})::INTEGER AS as_{status}"
        for number, status in enumerate(STATUSES, 1)
    )
    database.execute(_FACTS.format(statuses=list(STATUSES), counts=", ".join(counts)))
    database.execute(_DETAILS)
