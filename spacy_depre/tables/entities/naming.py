"""The table of entities, and that of the pairs of them that may be one."""

from pathlib import Path

from ...facts.word_lists import word_list
from ..database import Database, NewTable
from .claims import Standing
from .joining import Joiner
from .namesakes import settle_doubts

MAX_NAMES = 10
# The most pairs that a user is asked about, and the most names that one alias is offered to.
MAX_LIKELY = 10_000
MAX_MEANINGS = 3

# The name is the one by which most documents call the entity, and of those the fullest.
_ENTITIES = f"""
    CREATE TABLE merged AS SELECT key, root FROM joined;
    CREATE TABLE entities AS
    WITH spellings AS (
        SELECT coalesce(root, key) AS entity, name,
            max(coalesce(nullif(new_type, ''), type)) AS type, max(standing) AS standing,
            count(*) FILTER (standing > {Standing.OTHER:d}) AS documents,
            max(fullness) AS fullness, sum(uses) AS uses
        FROM names LEFT JOIN joined USING (key) GROUP BY entity, name
    )
    SELECT entity AS key, name, type,
        CASE WHEN starts_with(entity, 'id\t') THEN entity[4:] ELSE '' END AS id,
        string_agg(name, ' | ') OVER best_first AS names
    FROM spellings
    WINDOW best_first AS (
        PARTITION BY entity ORDER BY standing DESC, documents DESC, fullness DESC, uses DESC, name
        ROWS BETWEEN CURRENT ROW AND {MAX_NAMES - 1} FOLLOWING
    )
    QUALIFY row_number() OVER best_first = 1
"""
# Beside what the joiner left unproven, these are the pairs whose spelling alone suggests it. Only
# entities with findings are worth a user's time, and a finding between two shows them to be two.
_LIKELY = f"""
    CREATE TABLE likely_aliases AS
    WITH used AS (
        SELECT coalesce(root, key) AS key, sum(uses)::BIGINT AS findings
        FROM names LEFT JOIN merged USING (key)
        WHERE standing >= {Standing.RESOLVED:d} GROUP BY ALL HAVING sum(uses) > 0
    ), named AS (
        SELECT key, type, string_split(split_part(key, '\t', 3), ' ') AS words
        FROM entities SEMI JOIN used USING (key)
        WHERE upper(type) IN $people OR upper(type) IN $firms
    ), forms AS (
        SELECT key, type, words[if(upper(type) IN $people, -1, 1)] AS form,
            'a word of the name' AS reason
        FROM named WHERE len(words) BETWEEN 2 AND 4
        UNION ALL
        SELECT key, type, array_to_string([w[1] FOR w IN words IF len(w) > 3 OR w = 'new'], ''),
            'the initials'
        FROM named WHERE len(words) > 2 AND upper(type) IN $firms
    ), pairs AS (
        SELECT forms.key, named.key AS alias, reason FROM forms
        JOIN named ON named.type = forms.type AND len(words) = 1 AND words[1] = form
        SEMI JOIN (FROM forms SELECT type, form GROUP BY ALL HAVING count(*) <= {MAX_MEANINGS})
            AS rare ON rare.type = forms.type AND rare.form = forms.form
        UNION ALL
        SELECT coalesce(own.root, unproven.key), coalesce(other.root, alias), reason FROM unproven
        LEFT JOIN merged AS own USING (key) LEFT JOIN merged AS other ON other.key = alias
    ), leading_pairs AS (
        SELECT pairs.key, alias, min(reason) AS reason,
            any_value(own.findings) AS name_findings, any_value(other.findings) AS alias_findings
        FROM pairs JOIN used AS own USING (key) JOIN used AS other ON other.key = alias
        WHERE pairs.key <> alias GROUP BY ALL
        ORDER BY name_findings + alias_findings DESC, 1, 2 LIMIT {MAX_LIKELY}
    ), arguments AS (
        SELECT finding, coalesce(root, key) AS key FROM read_arguments LEFT JOIN merged USING (key)
    ), related AS (
        SELECT own.key, other.key AS alias
        FROM (FROM arguments WHERE key IN (SELECT key FROM leading_pairs)) AS own
        JOIN (FROM arguments WHERE key IN (SELECT alias FROM leading_pairs)) AS other
        USING (finding)
    )
    SELECT own.name, other.name AS alias, min(reason) AS reason,
        max(name_findings) AS name_findings, sum(alias_findings)::BIGINT AS alias_findings
    FROM leading_pairs ANTI JOIN related USING (key, alias)
    JOIN entities AS own USING (key) JOIN entities AS other ON other.key = leading_pairs.alias
    GROUP BY 1, 2 ORDER BY max(name_findings) + sum(alias_findings) DESC, 1, 2
"""


def join_entities(database: Database, folder: Path) -> None:
    """Make three tables from those of `EVIDENCE`. `folder` is for scratch files.

    merged(key, root): the keys that give way to another.
    entities(key, name, type, id, names): a row for every other key.
    likely_aliases(name, alias, ...): pairs that may be one entity, for the user to decide.
    """
    settle_doubts(database)
    joiner = Joiner(database)
    joined = NewTable(folder, "joined", dict.fromkeys(("key", "root", "new_type"), "VARCHAR"))
    joined.add((key, root, joiner.types.get(key, "")) for key, root in joiner.roots.items())
    joined.create(database)
    unproven = NewTable(folder, "unproven", dict.fromkeys(("key", "alias", "reason"), "VARCHAR"))
    unproven.add((*pair, reason) for pair, reason in joiner.unproven.items())
    unproven.create(database)
    database.execute(_ENTITIES)
    people, firms = (sorted(word_list(f"{kind}_types")) for kind in ("person", "organization"))
    database.execute(_LIKELY, {"people": people, "firms": firms})
    database.execute("DROP TABLE joined; DROP TABLE unproven")
