"""Joining the keys that are one entity across documents."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from sys import intern
from typing import NamedTuple

from ...facts.merging import DisjointSets
from ...facts.names import kind_of
from ..database import Database, stream
from .claims import Ground, Standing

# A stated alias holds in all documents if one in so many of those with the rarer name gives it.
# Otherwise a single mistake could merge two entities that are each known from thousands.
ALIAS_SUPPORT = 10
# A name takes the type that it has in so many times as many documents.
TYPE_SUPPORT = 2
# So many of the entities that share findings with a name are compared.
MAX_NEIGHBOURS = 50

_CONFUSED_TYPES = ("PERSON", "PER", "PRODUCT", "WORK_OF_ART", "NORP", "FAC", "EVENT", "ORG")

# An alias that no entity has, and that one entity alone claims, can join nothing.
# `variants` has the keys whose names differ only in their types or their spaces.
_CANDIDATES = f"""
    CREATE TABLE claims AS
    WITH counted AS (
        SELECT alias, key, min(ground) AS ground, count(DISTINCT document) AS documents
        FROM aliases GROUP BY alias, key
    )
    FROM counted WHERE alias IN (SELECT key FROM names) OR alias IN (
        SELECT alias FROM counted GROUP BY alias
        HAVING count(*) = 2 AND min(ground) = {Ground.GIVEN:d}
    );
    CREATE TABLE variants AS
    WITH keys AS (
        SELECT key, key AS spelling FROM names
        WHERE standing = {Standing.RESOLVED:d} AND starts_with(key, 'name')
            AND split_part(key, '\t', 4) = ''
        UNION SELECT key, alias FROM aliases WHERE ground = {Ground.SPELLING:d}
    ), forms AS (
        SELECT key, key = spelling AS is_own, split_part(spelling, '\t', 2) AS type,
            regexp_replace(split_part(spelling, '\t', 3), ' (\\pL)', '\\1', 'g') AS form
        FROM keys
    )
    FROM forms WHERE form IN (
        SELECT form FROM forms GROUP BY form
        HAVING count(*) FILTER (is_own) > 1 OR min(type) <> max(type)
    );
    CREATE TABLE candidates AS
    SELECT key FROM claims UNION SELECT alias FROM claims UNION SELECT key FROM variants
"""
_DOCUMENTS = """
    SELECT key, count(DISTINCT document) FROM names SEMI JOIN candidates USING (key) GROUP BY key
"""
_NEIGHBOURS = f"""
    WITH own AS (SELECT finding, key FROM read_arguments SEMI JOIN candidates USING (key)),
    pairs AS (
        SELECT own.key, other.key AS other, count(*) AS findings
        FROM own JOIN read_arguments AS other USING (finding)
        WHERE other.key NOT IN ('', own.key) GROUP BY ALL
    )
    FROM pairs QUALIFY row_number() OVER (
        PARTITION BY key ORDER BY other IN (FROM candidates) DESC, findings DESC, other
    ) <= {MAX_NEIGHBOURS}
"""


class Claim(NamedTuple):
    alias: str
    key: str
    ground: int
    documents: int


class Joiner:
    """`roots` has the keys that give way to another, and `types` those whose type was wrong.

    `unproven` has the pairs of keys that something speaks for, but too little, with the reason.
    """

    def __init__(self, database: Database) -> None:
        database.execute(_CANDIDATES)
        self._sets: DisjointSets[str] = DisjointSets()
        self._documents = Counter[str](dict(database.execute(_DOCUMENTS).fetchall()))
        self._neighbours: dict[str, Counter[str]] = defaultdict(Counter)
        for key, other, findings in stream(database, _NEIGHBOURS):
            self._neighbours[key][intern(other)] = findings
        self._joined: list[str] = []
        self.types: dict[str, str] = {}
        self.unproven: dict[tuple[str, str], str] = {}

        claims: dict[str, list[Claim]] = defaultdict(list)
        for row in stream(database, "FROM claims ORDER BY ALL"):
            claims[row[0]].append(Claim._make(row))
        forms: dict[str, list[tuple[str, bool, str]]] = defaultdict(list)
        for key, is_own, type_, form in stream(database, "FROM variants ORDER BY ALL"):
            forms[form].append((key, is_own, type_))
        database.execute("DROP TABLE claims; DROP TABLE variants; DROP TABLE candidates")

        for variants in forms.values():
            self._join_spacings(variants)
        # Firm grounds and long names go first, since a join can show that two meanings were one.
        order = sorted(claims, key=lambda a: (min(c.ground for c in claims[a]), -len(a), a))
        for alias in order * 2:
            self._join_alias(alias, claims[alias])
        for variants in forms.values():
            self._join_types(variants)
        self.roots = {key: self._sets.root(key) for key in self._joined}

    def _join(self, key: str, other: str) -> None:
        """`other` gives way, unless it has an id or a name from the user's table."""
        key, other = self._sets.root(key), self._sets.root(other)
        if _is_settled(other):
            key, other = other, key
        if key != other and not _is_settled(other):
            self._sets.join(key, other)
            self._joined.append(other)
            self._documents[key] += self._documents[other]
            self._neighbours[key].update(self._neighbours.pop(other, ()))

    def _join_spacings(self, variants: Iterable[tuple[str, bool, str]]) -> None:
        """BlueFjord is Blue Fjord, but Ann Eastman is not Anne Astman."""
        first: dict[str, str] = {}
        for key, is_own, type_ in variants:
            is_thing = is_own and kind_of(type_) not in ("person", "value")
            if is_thing and not self._related(first.setdefault(type_, key), key):
                self._join(first[type_], key)

    def _join_alias(self, alias: str, claims: list[Claim]) -> None:
        given = [claim for claim in claims if claim.ground == Ground.GIVEN]
        own = self._sets.root(alias)
        if len(given) == 1 and not _is_settled(own):
            self._join(given[0].key, alias)
            return
        # "Orvane" is Orvane Ltd, though some texts shorten Orvane Pell to it.
        spelled = [claim for claim in claims if claim.ground <= Ground.SPELLING]
        support: Counter[str] = Counter()
        for claim in spelled or claims:
            support[self._sets.root(claim.key)] += claim.documents
        root, documents = support.most_common(1)[0]
        if documents < ALIAS_SUPPORT * (support.total() - documents):
            self.unproven |= {(each, alias): "given to several entities" for each in support}
        elif root != own and self._related(root, own) * ALIAS_SUPPORT < documents:
            ground = min(claim.ground for claim in claims if self._sets.root(claim.key) == root)
            if self._is_proven(root, own, ground, documents):
                self._join(root, own)
            else:
                self.unproven[root, alias] = "one entity in some documents"

    def _is_proven(self, key: str, alias: str, ground: int, support: int) -> bool:
        if ground <= Ground.SPELLING:
            return True
        if support * ALIAS_SUPPORT < min(self._documents[key], self._documents[alias]):
            return False
        if ground == Ground.STATED:
            return True
        own, theirs = self._around(key), self._around(alias)
        if ground == Ground.SHORTENED and support < self._documents[alias]:
            return False
        if not own.isdisjoint(theirs):
            return True
        # The NRU of Leeds is not that of Nairobi.
        if all(any(map(_is_place, keys)) for keys in (own, theirs)):
            return False
        return ground == Ground.DEFINED or support > 1

    def _join_types(self, variants: list[tuple[str, bool, str]]) -> None:
        roots: dict[str, set[str]] = defaultdict(set)
        for key, is_own, type_ in sorted(variants, key=lambda variant: not variant[1]):
            if is_own or not any(own and other == type_ for _, own, other in variants):
                roots[type_].add(self._sets.root(key))
        single = {type_: keys.pop() for type_, keys in roots.items() if len(keys) == 1}
        usual = max(single, key=lambda type_: self._documents[single[type_]], default="")
        for key, is_own, type_ in variants if usual else ():
            main, own = self._sets.root(single[usual]), self._sets.root(key)
            if is_own and own != main and _are_confused(usual, type_, key):
                if self._related(main, own):
                    continue
                if self._documents[main] >= TYPE_SUPPORT * self._documents[own]:
                    self._join(main, own)
                    self.types[key] = usual
                else:
                    self.unproven[main, key] = "the same name with another type"

    def _around(self, root: str) -> set[str]:
        return set(map(self._sets.root, self._neighbours.get(root, ())))

    def _related(self, key: str, other: str) -> int:
        """The findings between two entities, which show that they are two."""
        key, other = self._sets.root(key), self._sets.root(other)
        key, other = sorted((key, other), key=lambda root: len(self._neighbours.get(root, ())))
        counts = self._neighbours.get(key, Counter[str]())
        return sum(count for each, count in counts.items() if self._sets.root(each) == other)


def _is_settled(key: str) -> bool:
    return key.startswith(("id\t", "name\t\t"))


def _is_place(key: str) -> bool:
    return kind_of(key.split("\t")[1]) == "place"


def _are_confused(usual: str, rare: str, key: str) -> bool:
    """A club has its town's name, and a lone surname may be a product's, so those stay apart."""
    if kind_of(usual) == kind_of(rare) == "place":
        return True
    if usual not in _CONFUSED_TYPES or rare not in _CONFUSED_TYPES:
        return False
    return usual == "ORG" or (kind_of(usual) == "person" and " " in key)
