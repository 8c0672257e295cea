"""Mentions grouped into entities, and gold relations in terms of those."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from itertools import product

import numpy as np
from spacy.tokens import Doc, Span

from ..annotations import Judged, get_relations
from ..annotations.soft import is_soft
from ..annotations.storage import offsets
from ..facts.merging import DisjointSets, entity_key, name_without_spaces
from ..graph.ragged import Bools, Ints
from ..scoring.relations import mentions_of
from .instances import GoldDoc, project
from .relation_inventory import GoldRelation

Entities = list[list[Span]]
Grouper = Callable[[Doc, list[Span]], Entities]


def single_mentions(doc: Doc, mentions: list[Span]) -> Entities:
    """Each place in the text is its own entity, under its first label."""
    places: dict[tuple[int, int], list[Span]] = {}
    for span in mentions:
        places.setdefault((span.start, span.end), [span])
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


def gold_relations(annotated: GoldDoc, entities: Entities) -> list[GoldRelation]:
    """One for each tuple of entities that a gold relation's arguments stand for."""
    index: dict[tuple[tuple[int, int], str | None], set[int]] = defaultdict(set)
    for number, spans in enumerate(entities):
        for span in spans:
            index[offsets(span), span.kb_id_].add(number)
            index[offsets(span), None].add(number)

    def find(spans: Sequence[Span]) -> list[int]:
        places = [offsets(own) for span in spans if (own := project(span, annotated.doc))]
        linked = (index.get((at, spans[0].kb_id_)) or index.get((at, None), ()) for at in places)
        return sorted({number for numbers in linked for number in numbers})

    soft = is_soft(annotated.reference)
    return [
        GoldRelation(
            relation.label,
            found,
            tuple(entities[n][0].label_ for n in found),
            relation.roles,
            relation.score if soft else 1.0,
            # A teacher's attributes come from rules, or name the pattern that matched.
            () if soft or relation.source else tuple(relation.attrs.items()),
        )
        for relation in get_relations(annotated.reference)
        for found in product(*map(find, mentions_of(relation)))
        if len(set(found)) == len(found)
    ]


def judged_rows(
    judged: Judged | None, annotated: GoldDoc, entities: Entities, tuples: Ints
) -> Bools:
    """Which `tuples` of entities have mentions that were judged in that order."""
    if judged is None:
        return np.ones(len(tuples), dtype=bool)
    # A judged span may have grown to the edges of other tokens.
    marked = {
        offsets(own): offsets(span)
        for spans, _ in judged.tuples
        for span in spans
        if (own := project(span, annotated.doc))
    }
    places = [[marked.get(offsets(span), offsets(span)) for span in spans] for spans in entities]
    return np.array(
        [
            any(map(judged.covers, product(*(places[n] for n in row if n >= 0))))
            for row in tuples.tolist()
        ],
        dtype=bool,
    )
