"""The entities of one document, and the rows by which they are joined to those of others."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...annotations.clean_text import clean_text
from ...annotations.schema import Record, SpanRecord
from ...facts.alias_table import AliasRow, AliasTable
from ...facts.definitions import Definitions
from ...facts.findings import Mention, real_id
from ...facts.merging import entity_key, normalized_name
from ...facts.names import is_anaphoric, kind_of, read_name, without_possessive
from ...facts.short_names import name_in
from .claims import (
    MAX_LONG_NAMES,
    Entity,
    Ground,
    Standing,
    is_generic,
    lone_entity,
    name_key,
    resolved_entity,
    unresolved_entity,
)
from .namesakes import Doubt, age_of, region_of

# Each table also gets the column `document`. The copies of a document give no rows.
EVIDENCE = {
    "names": {"key": "VARCHAR", "name": "VARCHAR", "type": "VARCHAR"}
    | {"standing": "TINYINT", "fullness": "INTEGER", "uses": "INTEGER"},
    "aliases": {"alias": "VARCHAR", "key": "VARCHAR", "ground": "TINYINT"},
    "doubts": {"key": "VARCHAR", "usual": "VARCHAR", "doubt": "VARCHAR", "value": "VARCHAR"},
}


class Referent(NamedTuple):
    """What a mention stands for. `key` is equal wherever the entity is the same.

    A pronoun that found no entity is not `linked`. One that did has the `certainty` of that link,
    and the words of its `antecedent`.
    """

    key: str
    linked: bool = True
    certainty: float = 1.0
    antecedent: str = ""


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
        self._uses: Counter[Entity] = Counter()
        self._doubts: dict[str, tuple[str, Doubt, str]] = {}
        self._at: dict[tuple[int, int], list[tuple[str, Entity]]] = defaultdict(list)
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
            self._uses[entity] += 1
            return Referent(entity.key, True, anaphor.score, without_possessive(antecedent.text))
        if anaphor and anaphor.name:
            entity = self._entity([mention._replace(text=anaphor.name)], "", "")
        else:
            entity = self._find(mention)
        self._uses[entity] += 1
        return Referent(entity.key, linked=not anaphor or bool(anaphor.name))

    def evidence(self) -> dict[str, list[tuple[Any, ...]]]:
        """Call this after the last `of`."""
        names = [
            (*each[:3], int(each.standing), each.fullness, uses)
            for each, uses in self._uses.items()
        ]
        others = {(entity.key, name) for entity in self._uses for name in entity.spellings}
        aliases = {
            (alias, self._usual_key(entity), int(ground))
            for entity in self._uses
            for alias, ground in entity.aliases
        }
        return {
            "names": names + [(key, name, "", int(Standing.OTHER), 0, 0) for key, name in others],
            "aliases": list(aliases),
            "doubts": [(key, *row) for key, row in self._doubts.items()],
        }

    def _find(self, mention: Mention) -> Entity:
        kb_id = real_id(mention.kb_id)
        for own_id, entity in self._at.get(mention[:2], ()):
            if not kb_id or own_id in ("", kb_id):
                return self._as_mentioned(entity, mention)
        is_plain = self.resolved and not kb_id and not self.table
        lone = lone_entity(mention.text, mention.type) if is_plain else None
        return lone or self._entity([mention], kb_id, "")

    def _as_mentioned(self, entity: Entity, mention: Mention) -> Entity:
        """One mention of a cluster may have a doubt that the others lack."""
        if entity.standing != Standing.RESOLVED or entity.key.startswith("id"):
            return entity
        name = read_name(mention.text, mention.type)
        if name.kind == "place" and (region := region_of(self.text, [mention])):
            return self._doubted(entity._replace(key=self._usual_key(entity)), Doubt.REGION, region)
        if name.kind == "organization" and entity.spellings:
            key = name_key(name, mention.type)
            if (key, Ground.SHORTENED) in entity.aliases:
                short = Entity(key, name.shown, "", Standing.OTHER)
                return self._doubted(short, Doubt.SHORTENED, entity.key)
        return entity

    def _entity(self, mentions: Sequence[Mention], id_: str, given_name: str) -> Entity:
        if self.table and (row := _row_of(self.table, mentions)):
            id_, given_name = row.id or id_, row.name
        id_, first = id_ if self.by_id else "", mentions[0]
        named = [m for m in mentions if given_name or not is_anaphoric(m.text)]
        if not named:
            return self._local(mentions, id_)
        if not self.resolved and not given_name:
            return unresolved_entity(first.text, first.type, id_)
        kind = kind_of(named[0].type)
        if kind == "person":
            texts = _without_accidents(
                Counter((name_in(self.text, m).shown, m.type) for m in named)
            )
        else:
            texts = tuple(dict.fromkeys((m.text, m.type) for m in named))
        pairs = Definitions(self.text, named) if len(texts) > 1 else ()
        defined = tuple({clean_text(named[at].text): None for pair in pairs for at in pair})
        entity = resolved_entity(texts, id_, given_name, defined)
        if id_ or given_name:
            return entity
        if kind == "place" and (region := region_of(self.text, named)):
            return self._doubted(entity, Doubt.REGION, region)
        if kind == "person" and len(core := read_name(entity.name, entity.type).core) == 1:
            return self._doubted(entity, Doubt.SURNAME, core[0], self.digest)
        if kind == "person" and (age := age_of(self.text, named)):
            return self._doubted(entity, Doubt.AGE, age)
        if kind == "organization" and is_generic(read_name(entity.name, entity.type)):
            return self._local(named[:1], "")
        return entity

    def _local(self, mentions: Sequence[Mention], id_: str) -> Entity:
        first, name = mentions[0], clean_text(max((m.text for m in mentions), key=len))
        place = f"{self.digest} {first.start}" if len(mentions) > 1 else self.digest
        key = entity_key(id_, f"{first.type} in {place}", name, normalized_name)
        return Entity(key, name, first.type, Standing.ANAPHORIC)

    def _doubted(self, entity: Entity, doubt: Doubt, value: str, mark: str = "") -> Entity:
        key = f"{entity.key}\t{doubt} {mark or value}"
        self._doubts[key] = entity.key, doubt, value
        return entity._replace(key=key)

    def _usual_key(self, entity: Entity) -> str:
        return self._doubts[entity.key][0] if entity.key in self._doubts else entity.key


def _without_accidents(uses: Counter[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    """Leave out "Tom Vale Ida Brenn", which a caption has once, where "Ida Brenn" is usual."""
    common = [text for (text, _), count in uses.most_common(MAX_LONG_NAMES) if count > 1]
    endings = tuple(f" {text}" for text in common if " " in text)
    return tuple(key for key, count in uses.items() if count > 1 or not key[0].endswith(endings))


def _row_of(table: AliasTable, mentions: Sequence[Mention]) -> AliasRow | None:
    """A row for "Brenn" says nothing about a text's "Tom Brenn"."""
    if kind_of(mentions[0].type) == "person":
        full = [m for m in mentions if len(read_name(m.text, m.type).core) > 1]
        mentions = full or mentions
    return next(filter(None, (table.find(mention.text) for mention in mentions)), None)
