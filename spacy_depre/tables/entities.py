"""Which names are one entity, in a document and across documents, and what the entity is called.

`DocEntities` reads one document, and gives rows for the tables of `EVIDENCE`. Once those hold
every document's rows, `join_entities` decides.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from ..annotations.clean_text import clean_text
from ..annotations.schema import Record, SpanRecord
from ..facts.alias_table import AliasTable
from ..facts.findings import Mention, real_id
from ..facts.merging import DisjointSets, entity_key, id_of, normalized_name
from ..facts.names import (
    CACHED_NAMES,
    Name,
    is_anaphoric,
    read_name,
    without_possessive,
)
from ..facts.short_forms import abbreviates, later_forms, short_forms
from .database import Database, NewTable

# Each table also gets the column `document`. The copies of a document give no rows.
EVIDENCE = {
    "names": {"key": "VARCHAR", "name": "VARCHAR", "type": "VARCHAR"}
    | {"rank": "BIGINT", "uses": "INTEGER"},
    "aliases": {"alias": "VARCHAR", "key": "VARCHAR"},
}
MAX_NAMES = 10
# An alias holds in all documents if one in so many of those with the rarer name gives it.
# Otherwise a single mistake could merge two entities that are each known from thousands.
ALIAS_SUPPORT = 10
# A name is compared with so many of its entity's fullest, to see if it is short for one.
MAX_LONG_NAMES = 10
# Ranks of names. Those of spellings lie between the last two.
_GIVEN_NAME, _RESOLVED_NAME, _ANAPHORIC_NAME, _OTHER_NAME = 10**9, 10**8, -1, -2


class Referent(NamedTuple):
    """What a mention stands for. `key` is equal wherever the entity is the same.

    A pronoun that found no entity is not `linked`. One that did has the `certainty` of that link,
    and the words of its `antecedent`.
    """

    key: str
    linked: bool = True
    certainty: float = 1.0
    antecedent: str = ""


class _Entity(NamedTuple):
    """Of an entity's names, the one with the best `rank` is shown. `aliases` are keys."""

    key: str
    name: str
    type: str
    rank: int
    aliases: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()


class DocEntities:
    """The entities of one document, as far as that document tells.

    `digest` is that of the text. It goes into the keys of entities that mean something only here.
    """

    def __init__(
        self, record: Record, digest: str, *, by_id: bool, aliases: AliasTable | None = None
    ) -> None:
        self.text, self.digest, self.by_id, self.table = record.text, digest, by_id, aliases
        self.resolved = record.clusters is not None
        self._listed = {(span.start, span.end): span for span in reversed(record.spans or ())}
        self._anaphors = {
            (each.span.start, each.span.end, each.span.label): each
            for each in record.anaphors or ()
        }
        self._uses: Counter[_Entity] = Counter()
        self._at: dict[tuple[int, int], list[tuple[str, _Entity]]] = defaultdict(list)
        for cluster in record.clusters or ():
            mentions = sorted(map(self.mention, cluster.mentions))
            names = [m for m in mentions if (m.start, m.end, m.type) not in self._anaphors]
            id_ = cluster.id or next(filter(None, (real_id(m.kb_id) for m in mentions)), "")
            entity = self._entity(names or mentions, id_, cluster.name)
            self._uses[entity] = 0
            for mention in mentions:
                self._at[mention[:2]].append((real_id(mention.kb_id), entity))

    def mention(self, span: SpanRecord) -> Mention:
        """A span with its words, and with the label and the id that the record may leave out."""
        start, end, label, kb_id = span.start, span.end, span.label, span.kb_id
        if label is None or kb_id is None:
            label, kb_id = span.completed(self._listed.get((start, end), span))
        return Mention(start, end, self.text[start:end], label, kb_id)

    def of(self, mention: Mention) -> Referent:
        """Call this once for each argument of each finding."""
        anaphor = self._anaphors.get((mention.start, mention.end, mention.type))
        if anaphor and anaphor.antecedent:
            antecedent = self.mention(anaphor.antecedent)
            entity = self._find(antecedent)
            self._uses[entity] += 0
            return Referent(entity.key, True, anaphor.score, without_possessive(antecedent.text))
        if anaphor and anaphor.name:
            entity = self._entity([mention._replace(text=anaphor.name)], "", "")
        else:
            entity = self._find(mention)
        self._uses[entity] += 1
        return Referent(entity.key, linked=not anaphor or bool(anaphor.name))

    def evidence(self) -> dict[str, list[tuple[Any, ...]]]:
        """Call this after the last `of`."""
        names = [(*entity[:4], uses) for entity, uses in self._uses.items()]
        others = {(entity.key, name) for entity in self._uses for name in entity.spellings}
        aliases = {(alias, entity.key) for entity in self._uses for alias in entity.aliases}
        return {
            "names": names + [(key, name, "", _OTHER_NAME, 1) for key, name in others],
            "aliases": list(aliases),
        }

    def _find(self, mention: Mention) -> _Entity:
        kb_id = real_id(mention.kb_id)
        for own_id, entity in self._at.get(mention[:2], ()):
            if not kb_id or own_id in ("", kb_id):
                return entity
        return self._entity([mention], kb_id, "")

    def _entity(self, mentions: Sequence[Mention], id_: str, given_name: str) -> _Entity:
        if self.table and (
            row := next(filter(None, (self.table.find(m.text) for m in mentions)), None)
        ):
            id_, given_name = row.id or id_, row.name
        id_, first = id_ if self.by_id else "", mentions[0]
        named = [(m.text, m.type) for m in mentions if given_name or not is_anaphoric(m.text)]
        if not named:
            name = clean_text(max((m.text for m in mentions), key=len))
            place = f"{self.digest} {first.start}" if len(mentions) > 1 else self.digest
            key = entity_key(id_, f"{first.type} in {place}", name, normalized_name)
            return _Entity(key, name, first.type, _ANAPHORIC_NAME)
        if not self.resolved and not given_name:
            return _unresolved(first.text, first.type, id_)
        return _resolved(tuple(dict.fromkeys(named)), id_, given_name)


@lru_cache(CACHED_NAMES)
def _unresolved(text: str, type_: str, id_: str) -> _Entity:
    name = clean_text(text)
    rank = read_name(name, type_).fullness if id_ else 0
    return _Entity(entity_key(id_, type_, name, normalized_name), name, type_, rank)


@lru_cache(CACHED_NAMES)
def _resolved(named: tuple[tuple[str, str], ...], id_: str, given_name: str) -> _Entity:
    """From the text and type of each mention. The first name that is not short gives the key."""
    # A span without a type is a description that coreference added: "the Dutch shipbuilder".
    typed = [each for each in named if each[1]] or named
    names = {read_name(clean_text(text), type_): type_ for text, type_ in typed}
    fullest, *others = sorted(names, key=attrgetter("fullness"), reverse=True)
    short = {name for name in others if _is_short(name, [fullest, *others[:MAX_LONG_NAMES]])}
    shown = [name.shown for name in names]
    if given_name:
        key = entity_key(id_, "", given_name, normalized_name)
        best, type_, rank = given_name, names[fullest], _GIVEN_NAME
    else:
        main = next(name for name in names if name not in short)
        key = entity_key(id_, names[main], main.plain, str)
        # "Orvane's" stands for Orvane, but "McDonald's" may be a name.
        owner = without_possessive(fullest.shown)
        best = owner if owner in shown else fullest.shown
        type_, rank = names[main], _RESOLVED_NAME + fullest.fullness
    aliases = {
        entity_key("", own_type, form, str)
        for name, own_type in names.items()
        # Alone in another document, "Brenn" may be anybody.
        if not (name.kind == "person" and len(name.core) == 1 and name in short)
        and not (given_name and is_anaphoric(name.shown))
        for form in {normalized_name(name.shown), name.plain, " ".join(name.core)}
    }
    spellings = [
        text
        for text in shown
        if text != best and text == without_possessive(text) and not is_anaphoric(text)
    ]
    return _Entity(key, best, type_, rank, tuple(aliases - {key}), tuple(spellings))


def _is_short(name: Name, names: Iterable[Name]) -> bool:
    for other in names:
        if other.fullness > name.fullness and other.words != name.words:
            forms = (*short_forms(other), *later_forms(other))
            if name.core in forms or abbreviates(name.shown, other.shown):
                return True
    return False


# An alias that no entity has, and that one entity alone claims, can join nothing.
_CLAIMS = """
    CREATE TABLE claims AS
    WITH counted AS (SELECT alias, key, count(*) AS count FROM aliases GROUP BY alias, key)
    FROM counted WHERE alias IN (SELECT key FROM names UNION SELECT key FROM counted)
"""
_DOCUMENTS = """
    SELECT key, count(DISTINCT document) FROM names
    WHERE key IN (SELECT key FROM claims UNION SELECT alias FROM claims) GROUP BY key
"""
_ENTITIES = f"""
    CREATE TABLE entities AS
    WITH spellings AS (
        SELECT coalesce(root, key) AS entity, name, max(type) AS type,
            max(rank) AS rank, sum(uses) AS uses
        FROM names LEFT JOIN merged USING (key) GROUP BY entity, name
    )
    SELECT entity AS key, name, type,
        CASE WHEN starts_with(entity, 'id\t') THEN entity[4:] ELSE '' END AS id,
        string_agg(name, ' | ') OVER best_first AS names
    FROM spellings
    WINDOW best_first AS (
        PARTITION BY entity ORDER BY rank DESC, uses DESC, name
        ROWS BETWEEN CURRENT ROW AND {MAX_NAMES - 1} FOLLOWING
    )
    QUALIFY row_number() OVER best_first = 1;
    CREATE TABLE likely_aliases (name VARCHAR, alias VARCHAR)
"""


def join_entities(database: Database, folder: Path) -> None:
    """Make three tables from those of `EVIDENCE`. `folder` is for scratch files.

    merged(key, root): the keys that give way to another.
    entities(key, name, type, id, names): a row for every other key.
    likely_aliases(name, alias, ...): pairs that may be one entity, for the user to decide.
    """
    database.execute(_CLAIMS)
    documents = dict(database.execute(_DOCUMENTS).fetchall())
    merged = NewTable(folder, "merged", {"key": "VARCHAR", "root": "VARCHAR"})
    merged.add(_join_aliases(database.execute("FROM claims").fetchall(), documents).items())
    merged.create(database)
    database.execute(_ENTITIES)
    database.execute("DROP TABLE claims")


def _join_aliases(
    aliases: Iterable[tuple[str, str, int]], documents: Mapping[str, int]
) -> dict[str, str]:
    """Map the keys of entities that are one across documents to a single key.

    `aliases` has the keys of an alias and of its entity, and how many documents say so.
    `documents` counts those that have each entity. An alias of two entities joins neither.
    """
    meanings: dict[str, dict[str, int]] = defaultdict(dict)
    for alias, key, count in aliases:
        meanings[alias][key] = count
    sets: DisjointSets[str] = DisjointSets()
    # Longer names first, and twice, since a join can show that two meanings were one.
    for alias in sorted(meanings, key=lambda alias: (-len(alias), alias)) * 2:
        own = sets.root(alias)
        others = {key: count for key, count in meanings[alias].items() if sets.root(key) != own}
        roots = set(map(sets.root, others))
        if len(roots) == 1 and not id_of(own):
            rarer = min(documents.get(alias, 0), sum(documents.get(key, 0) for key in others))
            if sum(others.values()) * ALIAS_SUPPORT >= rarer:
                sets.join(roots.pop(), alias)
    keys = {*meanings, *(key for keys in meanings.values() for key in keys)}
    return {key: root for key in keys if (root := sets.root(key)) != key}
