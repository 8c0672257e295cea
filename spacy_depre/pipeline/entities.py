"""Mentions grouped into entities, and gold relations in terms of those."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import product

import numpy as np
from spacy.tokens import Doc, Span

from ..annotations import Relation, get_judged, get_relations
from ..annotations.judged import joined_labels
from ..annotations.phrases import PHRASE
from ..annotations.soft import is_soft
from ..annotations.storage import offsets
from ..facts.merging import DisjointSets, entity_key, name_without_spaces
from ..graph.ragged import Bools, Ints
from ..scoring.relations import mentions_of
from .instances import GoldDoc, project
from .relation_inventory import GoldDetail, GoldRelation

Entities = list[list[Span]]
Grouper = Callable[[Doc, list[Span]], Entities]


def distinct_mentions(mentions: Iterable[Span]) -> list[Span]:
    """Each place in the text once, under its first label."""
    places: dict[tuple[int, int], Span] = {}
    for span in mentions:
        places.setdefault((span.start, span.end), span)
    return list(places.values())


def by_id_or_text(doc: Doc, mentions: list[Span]) -> Entities:
    """Group by `kb_id_` where there is one, else by type and by text in any case or spacing."""
    return _grouped(mentions, _id_or_text)


def by_clusters(prefix: str, doc: Doc, mentions: list[Span]) -> Entities:
    """Group as `by_id_or_text` does, then join the entities that share a cluster.

    A cluster is a group in `doc.spans` whose key starts with `prefix`.
    """
    keys = {offsets(span): _id_or_text(span) for span in mentions}
    joined = DisjointSets[Hashable]()
    for name, cluster in doc.spans.items():
        if name.startswith(prefix):
            members = [keys[offsets(span)] for span in cluster if offsets(span) in keys]
            for key in members:
                joined.join(members[0], key)
    return _grouped(mentions, lambda span: joined.root(_id_or_text(span)))


def make_entity_grouper(clusters_prefix: str | None = None) -> Grouper:
    return by_id_or_text if clusters_prefix is None else partial(by_clusters, clusters_prefix)


def _id_or_text(span: Span) -> Hashable:
    return entity_key(span.kb_id_, span.label_, span.text, name_without_spaces)


def _grouped(mentions: Iterable[Span], key: Callable[[Span], Hashable]) -> Entities:
    groups: dict[Hashable, dict[Hashable, Span]] = defaultdict(dict)
    for span in mentions:
        groups[key(span)].setdefault(offsets(span), span)
    return [list(spans.values()) for spans in groups.values()]


class EntityIndex:
    """Finds the `entities` of `doc` that Spans of its text stand for."""

    def __init__(self, doc: Doc, entities: Entities) -> None:
        self.doc = doc
        self.mentions: dict[tuple[int, int], list[tuple[int, Span]]] = defaultdict(list)
        self.phrases: dict[int, Span] = {}
        for number, spans in enumerate(entities):
            for span in spans:
                self.mentions[span.start, span.end].append((number, span))
                if span.label_ == PHRASE:
                    self.phrases.update(dict.fromkeys(range(span.start, span.end), span))

    def at(self, span: Span) -> list[tuple[int, Span]]:
        """The mentions in the place of `span`, each after its entity's number.

        Where several are, those with its id and its type are meant. A phrase that was marked with
        other edges is known by its root.
        """
        own = project(span, self.doc)
        if own and own.label_ == PHRASE and (own.start, own.end) not in self.mentions:
            own = self.phrases.get(own.root.i)
        found = self.mentions.get((own.start, own.end), []) if own else []
        found = [each for each in found if each[1].kb_id == span.kb_id] or found
        return [each for each in found if each[1].label == span.label] or found

    def tuples(self, arguments: Iterable[Sequence[Span]]) -> list[tuple[int, ...]]:
        """The tuples of distinct entities for `arguments`, each of which lists its mentions."""
        numbers = (sorted({n for span in spans for n, _ in self.at(span)}) for spans in arguments)
        return [found for found in product(*numbers) if len(set(found)) == len(found)]


def gold_relations(annotated: GoldDoc, entities: Entities) -> list[GoldRelation]:
    """One for each tuple of entities that a gold relation's arguments stand for."""
    index, soft = EntityIndex(annotated.doc, entities), is_soft(annotated.reference)
    sentences = np.cumsum(annotated.doc.to_array("SENT_START") == 1)

    def details(relation: Relation, found: Sequence[int]) -> Iterator[GoldDetail]:
        last = max(entities[number][0].start for number in found)
        for name, span in relation.details.items():
            # A title keeps its own edges, where the noun phrase around it has an article too.
            mentions = [m for _, m in index.at(span) if m.label_ != PHRASE or m.text == span.text]
            if own := mentions[0] if mentions else project(span, annotated.doc):
                apart = int(sentences[own.start] - sentences[last])
                score = relation.detail_scores[name] if soft else 1.0
                yield GoldDetail(name, own.start, own.end, own.label_, bool(mentions), apart, score)

    return [
        GoldRelation(
            relation.label,
            found,
            tuple(entities[n][0].label_ for n in found),
            relation.roles,
            relation.score if soft else 1.0,
            # A teacher's attributes come from rules, or name the pattern that matched.
            () if soft or relation.source else tuple(relation.attrs.items()),
            tuple(details(relation, found)),
        )
        for relation in get_relations(annotated.reference)
        for found in index.tuples(mentions_of(relation))
    ]


def judged_labels(
    annotated: GoldDoc, entities: Entities, tuples: Ints, labels: Sequence[str]
) -> Bools:
    """[R, L], which `labels` each of the `tuples` of entities was judged for, in that order."""
    judged = get_judged(annotated.reference)
    if judged is None:
        return np.ones((len(tuples), len(labels)), dtype=bool)
    # A judged span may have grown to the edges of other tokens.
    index, marked = EntityIndex(annotated.doc, entities), defaultdict(set)
    for span in {span for spans, _ in judged.tuples for span in spans}:
        for number, _ in index.at(span):
            marked[number].add(offsets(span))
    places = [marked[n].union(map(offsets, spans)) for n, spans in enumerate(entities)]

    @cache
    def mask(names: frozenset[str] | None) -> list[bool]:
        return [names is None or label in names for label in labels]

    rows = (product(*(places[n] for n in row if n >= 0)) for row in tuples.tolist())
    masks = [mask(joined_labels(map(judged.labels_of, own))) for own in rows]
    return np.array(masks, dtype=bool).reshape(len(tuples), len(labels))
