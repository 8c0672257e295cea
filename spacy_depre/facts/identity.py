"""What a finding is about: its entities, and the distinct fact that it states."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from operator import attrgetter
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..annotations import Event, Relation
from .findings import (
    Mention,
    PlainDoc,
    PlainFinding,
    is_denied,
    plain_doc,
    plain_findings,
    real_id,
)
from .merging import DisjointSets, entity_key, id_of, normalized_name
from .names import (
    CACHED_NAMES,
    Name,
    abbreviates,
    is_anaphoric,
    later_forms,
    read_name,
    short_forms,
    without_possessive,
)

MERGES = ("id", "name")
# An alias holds in all documents if one in so many of those with the rarer name gives it.
# Otherwise a single mistake could merge two entities that are each known from thousands.
ALIAS_SUPPORT = 10
# A name is compared with so many of its entity's fullest, to see if it is short for one.
MAX_LONG_NAMES = 10
# Ranks of names, above that of any spelling.
_GIVEN_NAME = 10**9
_RESOLVED_NAME = 10**8


class Entity(NamedTuple):
    """`key` is equal wherever the entity is the same. Of its names, the best `rank` is shown."""

    key: str
    name: str
    type: str
    rank: int

    @property
    def id(self) -> str:
        return id_of(self.key)


def check_merge(merge: str) -> None:
    if merge not in MERGES:
        raise ValueError(f"Cannot merge entities by {merge!r}. Choose {' or '.join(MERGES)}.")


class _KnownEntity(NamedTuple):
    """An entity, with the keys of its aliases and the other spellings of its name."""

    entity: Entity
    aliases: Sequence[str] = ()
    spellings: Sequence[str] = ()


class DocEntities:
    """The entities of one document, as far as that document tells.

    arguments: for each finding, the entity of each argument, or None where that is an event.
    clustered: the entities of the clusters, which no finding need name.
    aliases: pairs of the key of another name, and that of the entity which it names here.
    other_names: an entity's key with each spelling but the one that it is shown by.
    """

    def __init__(self, doc: PlainDoc, *, by_id: bool) -> None:
        self.position, self.by_id = doc.position, by_id
        self.resolved = doc.clusters is not None
        self.aliases: set[tuple[str, str]] = set()
        self.other_names: set[tuple[str, str]] = set()
        self.clustered: list[Entity] = []
        self._at: dict[tuple[int, int], list[tuple[str, Entity]]] = defaultdict(list)
        for mentions, id_, name in doc.clusters or ():
            id_ = id_ or next(filter(None, (real_id(m.kb_id) for m in mentions)), "")
            self.clustered.append(self._entity(mentions, id_, name))
            for mention in mentions:
                self._at[mention[:2]].append((real_id(mention.kb_id), self.clustered[-1]))
        self.arguments = [self.of_arguments(finding) for finding in doc.findings]

    def of(self, mention: Mention) -> Entity:
        kb_id = real_id(mention.kb_id)
        for own_id, entity in self._at.get(mention[:2], ()):
            if not kb_id or own_id in ("", kb_id):
                return entity
        return self._entity([mention], kb_id, "")

    def of_arguments(self, finding: PlainFinding) -> list[Entity | None]:
        return [self.of(m.mention) if m.event is None else None for m in finding.arguments]

    def used(self) -> list[Entity]:
        return [entity for entities in self.arguments for entity in entities if entity]

    def _entity(self, mentions: Sequence[Mention], id_: str, given_name: str) -> Entity:
        id_, first = id_ if self.by_id else "", mentions[0]
        named = [(m.text, m.type) for m in mentions if given_name or not is_anaphoric(m.text)]
        if not named:
            name = " ".join(max((m.text for m in mentions), key=len).split())
            place = f"{self.position} {first.start}" if len(mentions) > 1 else self.position
            key = entity_key(id_, f"{first.type} in {place}", name, normalized_name)
            return Entity(key, name, first.type, -1)
        if not self.resolved:
            return _unresolved(first.text, first.type, id_)
        entity, aliases, spellings = _read_entity(tuple(dict.fromkeys(named)), id_, given_name)
        for alias in aliases:
            self.aliases.add((alias, entity.key))
        for spelling in spellings:
            self.other_names.add((entity.key, spelling))
        return entity


@lru_cache(CACHED_NAMES)
def _unresolved(text: str, type_: str, id_: str) -> Entity:
    name = " ".join(text.split())
    rank = read_name(name, type_).fullness if id_ else 0
    return Entity(entity_key(id_, type_, name, normalized_name), name, type_, rank)


@lru_cache(CACHED_NAMES)
def _read_entity(named: tuple[tuple[str, str], ...], id_: str, given_name: str) -> _KnownEntity:
    """From the text and type of each mention. The first name that is not short gives the key."""
    # A span without a type is a description that coreference added: "the Dutch shipbuilder".
    typed = [each for each in named if each[1]] or named
    names = {read_name(text, type_): type_ for text, type_ in typed}
    fullest, *others = sorted(names, key=attrgetter("fullness"), reverse=True)
    short = {name for name in others if _is_short(name, [fullest, *others[:MAX_LONG_NAMES]])}
    shown = [name.shown for name in names]
    if given_name:
        key = entity_key(id_, "", given_name, normalized_name)
        entity = Entity(key, given_name, names[fullest], _GIVEN_NAME)
    else:
        main = next(name for name in names if name not in short)
        key = entity_key(id_, names[main], main.plain, str)
        # "Orvane's" stands for Orvane, but "McDonald's" may be a name.
        owner = without_possessive(fullest.shown)
        best = owner if owner in shown else fullest.shown
        entity = Entity(key, best, names[main], _RESOLVED_NAME + fullest.fullness)
    aliases = {
        entity_key("", type_, form, str)
        for name, type_ in names.items()
        # Alone in another document, "Brenn" may be anybody.
        if not (name.kind == "person" and len(name.core) == 1 and name in short)
        and not (given_name and is_anaphoric(name.shown))
        for form in {normalized_name(name.shown), name.plain, " ".join(name.core)}
    }
    spellings = [
        text
        for text in shown
        if text != entity.name and text == without_possessive(text) and not is_anaphoric(text)
    ]
    return _KnownEntity(entity, list(aliases - {key}), spellings)


def _is_short(name: Name, names: Iterable[Name]) -> bool:
    for other in names:
        if other.fullness > name.fullness and other.words != name.words:
            forms = (*short_forms(other), *later_forms(other))
            if name.core in forms or abbreviates(name.shown, other.shown):
                return True
    return False


def join_aliases(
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


# What decides which fact a finding states: its label, its arguments, whether their order counts,
# and whether it is denied. An argument is a role with an entity's key, or with the position of
# another statement. It is a plain tuple, so that it can wait on disk.
Statement = tuple[str, Sequence[tuple[str, Any]], bool, bool]


def statement(finding: PlainFinding, doc: PlainDoc, entities: Sequence[Entity | None]) -> Statement:
    """An event's trigger counts only if it has no arguments: "bought" says what "acquired" does."""
    is_event = finding.kind == "event"
    arguments = [
        (member.role if is_event else "", entity.key if entity else member.event)
        for member, entity in zip(finding.arguments, entities, strict=True)
    ] or [("trigger", normalized_name(finding.members[0].mention.text))]
    ordered = not is_event and finding.label not in doc.symmetric
    return f"{finding.kind} {finding.label}", arguments, ordered, is_denied(finding.attrs)


def fact_keys(statements: Sequence[Statement], merged: Mapping[str, str]) -> list[int]:
    """For each of a document's statements, a 63-bit number that is the same for the same fact."""
    keys: dict[int, int] = {}

    def key(position: int) -> int:
        if position not in keys:
            label, arguments, ordered, _ = statements[position]
            parts = [
                (role, merged.get(filler, filler) if isinstance(filler, str) else nested(filler))
                for role, filler in arguments
            ]
            text = repr((label, parts if ordered else sorted(set(parts))))
            keys[position] = int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 1
        return keys[position]

    def nested(position: int) -> str:
        return f"{key(position)} {statements[position][3]}"

    return [key(position) for position in range(len(statements))]


class MergedEntities:
    """The entities of all the documents that were added, in memory."""

    def __init__(self, merge: str) -> None:
        check_merge(merge)
        self.by_id = merge == "id"
        self.merged: dict[str, str] = {}
        self._aliases: Counter[tuple[str, str]] = Counter()
        self._documents: Counter[str] = Counter()
        self._spellings: Counter[Entity] = Counter()
        self._best: dict[str, Entity] = {}

    def add(self, doc: PlainDoc) -> DocEntities:
        entities = DocEntities(doc, by_id=self.by_id)
        used = entities.used()
        self._spellings.update(used)
        self._spellings.update(dict.fromkeys(entities.clustered, 0))
        self._documents.update({entity.key for entity in (*used, *entities.clustered)})
        self._aliases.update(entities.aliases)
        return entities

    def join(self, *, commonest: bool = False) -> None:
        """Call this after the last document.

        With `commonest`, an entity that no cluster names keeps its commonest spelling.
        """
        aliases = ((*pair, count) for pair, count in self._aliases.items())
        self.merged = join_aliases(aliases, self._documents)

        def merit(entity: Entity) -> tuple[int, int]:
            by_count = commonest and 0 < entity.rank < _RESOLVED_NAME
            return 0 if by_count else entity.rank, self._spellings[entity]

        for entity in sorted(self._spellings, key=merit, reverse=True):
            key = self.merged.get(entity.key, entity.key)
            self._best.setdefault(key, entity._replace(key=key))

    def best(self, entity: Entity) -> Entity:
        """The entity under its key for all documents, with its fullest or commonest name."""
        key = self.merged.get(entity.key, entity.key)
        return self._best.get(key) or entity._replace(key=key)


class Identities:
    """The entities and distinct facts of some Docs, as `export` has them."""

    def __init__(self, docs: Doc | Iterable[Doc], *, merge: str = "id") -> None:
        self._entities = MergedEntities(merge)
        self._docs: dict[Doc, tuple[PlainDoc, DocEntities]] = {}
        for position, doc in enumerate([docs] if isinstance(docs, Doc) else docs, 1):
            plain = plain_doc(doc, position)
            self._docs[doc] = plain, self._entities.add(plain)
        self._entities.join()

    def entity(self, span: Span) -> Entity:
        plain, entities = self._docs[span.doc]
        return self._entities.best(entities.of(Mention.of(span, plain.text)))

    def fact(self, value: Relation | Event) -> int:
        span = value.head if isinstance(value, Relation) else value.trigger
        plain, entities = self._docs[span.doc]
        findings = plain_findings([value], plain.text)
        statements = [statement(f, plain, entities.of_arguments(f)) for f in findings]
        return fact_keys(statements, self._entities.merged)[0]
