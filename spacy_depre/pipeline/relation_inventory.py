"""What a relation component learns about its labels, and the candidates that this allows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple, TypedDict

import numpy as np

from ..annotations.phrases import PHRASE
from ..graph.ragged import Bools, Ints
from ..ml.doc_arrays import extend

ANY = "*"
MAX_ATTR_VALUES = 20
# A detail is sought among the mentions alone when this share of its values were mentions.
MENTION_SHARE = 0.95
MAX_DETAIL_LENGTH = 16
# A detail is sought as far after its relation's sentence as this share of its values lay.
REACHED_SHARE = 0.95
MAX_LATER_SENTENCES = 4
# A label may relate two names of one entity when this share of its relations did.
ALIAS_SHARE = 0.1
AllowedTypes = dict[str, list[list[str]]]


class GoldDetail(NamedTuple):
    """A detail's tokens and their `type`. `sentence` counts from that of the last argument."""

    name: str
    start: int
    end: int
    type: str
    is_mention: bool
    sentence: int
    score: float


class DetailKind(TypedDict):
    """One detail of one label. It is a mention of one of `types`, or else any span of up to
    `max_length` words, which gets the type `span_type`. It lies in its relation's sentence, or in
    one of the `later_sentences`."""

    label: str
    name: str
    types: list[str]
    max_length: int
    span_type: str
    later_sentences: int


class GoldRelation(NamedTuple):
    """A gold relation between numbered entities. `score` is 1, or a teacher's probability."""

    label: str
    entities: tuple[int, ...]
    types: tuple[str, ...]
    roles: tuple[str, ...]
    score: float = 1.0
    attrs: tuple[tuple[str, Any], ...] = ()
    details: tuple[GoldDetail, ...] = ()
    links_aliases: bool = False


class DocRelations(NamedTuple):
    """One Doc's relations and symmetric labels, and whether it judges single directions, judges
    some labels only, and has anaphors."""

    relations: list[GoldRelation]
    symmetric: tuple[str, ...]
    directed: bool
    by_label: bool
    anaphors: bool


class TypeNeeds(NamedTuple):
    """What a sentence must hold for a component to find anything in it.

    pairs: [T, T], the types that may be related. reaches: [T], how many sentences after a pair a
    detail of each type may lie. span_reach: the same for a detail that is no mention.
    """

    type_ids: dict[str, int]
    pairs: Bools
    reaches: Ints
    span_reach: int


@dataclass(frozen=True)
class RelationInventory:
    """signatures: for each label, the types of the arguments that it was seen with.

    multi_label: some ordered tuple had several labels.
    both_ways: some pair had a relation in each direction, so one does not rule the other out.
    attrs: pairs of a name and a value.
    anaphors, phrases: the data had those among its mentions.
    links_aliases: some label relates two names of one entity, as "also known as" does.
    """

    labels: list[str] = field(default_factory=list)
    signatures: AllowedTypes = field(default_factory=dict)
    roles: dict[str, list[str]] = field(default_factory=dict)
    symmetric: list[str] = field(default_factory=list)
    multi_label: bool = False
    both_ways: bool = False
    attrs: list[list[Any]] = field(default_factory=list)
    anaphors: bool = False
    phrases: bool = False
    links_aliases: bool = True
    details: list[DetailKind] = field(default_factory=list)

    def extended(
        self, docs: Iterable[DocRelations], labels: Iterable[str], symmetric: Iterable[str]
    ) -> "RelationInventory":
        docs = list(docs)
        relations = [relation for doc in docs for relation in doc.relations]
        signatures = defaultdict(set, {k: set(map(tuple, v)) for k, v in self.signatures.items()})
        for relation in relations:
            signatures[relation.label].add(relation.types)
        roles = {relation.label: list(relation.roles) for relation in relations if relation.roles}
        names = extend(self.labels, [*labels, *signatures])
        stated = {*self.symmetric, *symmetric, *(label for doc in docs for label in doc.symmetric)}
        unordered = (stated | _always_mutual(docs)) & set(names)
        inventory = replace(
            self,
            labels=names,
            signatures={label: sorted(map(list, seen)) for label, seen in signatures.items()},
            roles=roles | self.roles,
            symmetric=sorted(unordered),
            attrs=[
                *self.attrs,
                *(pair for pair in _shared_attrs(relations) if pair not in self.attrs),
            ],
            anaphors=self.anaphors or any(doc.anaphors for doc in docs),
            phrases=self.phrases or any(PHRASE in relation.types for relation in relations),
            links_aliases=(self.links_aliases and bool(self.signatures))
            or _links_aliases(relations),
            details=_detail_kinds(self.details, relations),
        )
        multi_label, both_ways = self.multi_label, self.both_ways
        for doc in docs:
            ordered = {(f.entities, f.label) for f in doc.relations}
            directed = {entities for entities, label in ordered if label not in unordered}
            ordered |= {
                (entities[::-1], label) for entities, label in ordered if label in unordered
            }
            # Where a tuple was judged for one label, nothing says that it has no other.
            multi_label |= doc.by_label or len({entities for entities, _ in ordered}) < len(ordered)
            both_ways |= doc.directed or any(entities[::-1] in directed for entities in directed)
        return replace(inventory, multi_label=multi_label, both_ways=both_ways)

    def arities(self) -> tuple[int, ...]:
        seen = (self.signatures.get(label, [[ANY, ANY]]) for label in self.labels)
        return tuple(sorted({len(types) for signatures in seen for types in signatures}))


def _shared_attrs(relations: Sequence[GoldRelation]) -> list[list[Any]]:
    """The values of each attribute that has few of them. A note or an id is nothing to learn."""
    values: dict[str, Counter[Any]] = defaultdict(Counter)
    for relation in relations:
        for name, value in relation.attrs:
            values[name][value] += 1
    return [
        [name, value]
        for name, counts in sorted(values.items())
        if len(counts) <= min(MAX_ATTR_VALUES, max(counts.total() // 2, 2))
        for value in counts
    ]


def _links_aliases(relations: Sequence[GoldRelation]) -> bool:
    counts = Counter(relation.label for relation in relations)
    linking = Counter(relation.label for relation in relations if relation.links_aliases)
    return any(count >= ALIAS_SHARE * counts[label] for label, count in linking.items())


def _detail_kinds(
    known: Sequence[DetailKind], relations: Iterable[GoldRelation]
) -> list[DetailKind]:
    """The `known` ones, widened to fit the `relations`, and then the new ones."""
    values = defaultdict(list)
    for relation in relations:
        for detail in relation.details:
            values[relation.label, detail.name].append(detail)
    kinds = {(kind["label"], kind["name"]): kind for kind in known}
    for (label, name), own in sorted(values.items()):
        [(span_type, _)] = Counter(each.type for each in own).most_common(1)
        empty = DetailKind(
            label=label, name=name, types=[], max_length=0, span_type=span_type, later_sentences=0
        )
        kind = kinds.get((label, name), empty)
        types = [each.type for each in own if each.is_mention]
        longest = min(max(each.end - each.start for each in own) + 1, MAX_DETAIL_LENGTH)
        length = longest if len(types) < MENTION_SHARE * len(own) else 0
        reach = int(np.quantile([each.sentence for each in own], REACHED_SHARE, method="higher"))
        kinds[label, name] = {
            **kind,
            "types": extend(kind["types"], types),
            "max_length": max(kind["max_length"], length),
            "later_sentences": max(kind["later_sentences"], min(reach, MAX_LATER_SENTENCES)),
        }
    return list(kinds.values())


def _always_mutual(docs: Sequence[DocRelations]) -> set[str]:
    """The labels that the data gives in both directions every time."""
    mutual: Counter[str] = Counter()
    one_way = set()
    for doc in docs:
        pairs = {(relation.label, relation.entities) for relation in doc.relations}
        for label, entities in pairs:
            if len(entities) == 2 and (label, entities[::-1]) in pairs:
                mutual[label] += 1
            else:
                one_way.add(label)
    return mutual.keys() - one_way


class TypeConstraints:
    """Which labels each tuple of type ids may take.

    A binary label may link any head type that it was seen with to any such tail type, since a
    small corpus shows few of the combinations. `overrides` replace a label's signatures exactly.
    """

    def __init__(
        self, inventory: RelationInventory, type_ids: Mapping[str, int], overrides: AllowedTypes
    ) -> None:
        self.count = len(inventory.labels)
        self.table: dict[tuple[int, ...], Bools] = {}
        every = range(len(type_ids) + 1)
        for index, label in enumerate(inventory.labels):
            signatures = list(inventory.signatures.get(label, [[ANY, ANY]]))
            if label in overrides:
                signatures = list(overrides[label])
            elif pairs := [types for types in signatures if len(types) == 2]:
                pairs += [pair[::-1] for pair in pairs if label in inventory.symmetric]
                signatures += map(list, product(*map(set, zip(*pairs, strict=True))))
            if label in inventory.symmetric:
                signatures += [types[::-1] for types in signatures if len(types) == 2]
            for types in signatures:
                for ids in product(*(every if t == ANY else [type_ids.get(t, 0)] for t in types)):
                    self.table.setdefault(ids, np.zeros(self.count, dtype=bool))[index] = True
        self.pairs = np.zeros((len(every), len(every), self.count), dtype=bool)
        for ids, labels in self.table.items():
            if len(ids) == 2:
                self.pairs[ids] = labels

    def allowed(self, types: Ints) -> Bools:
        """[R, L] for the `types` [R, k] of tuples, which are padded with -1."""
        if types.shape[1] == 2:
            return self.pairs[types[:, 0], types[:, 1]]
        distinct, index = np.unique(types, axis=0, return_inverse=True)
        none = np.zeros(self.count, dtype=bool)
        rows = [self.table.get(tuple(row[row >= 0].tolist()), none) for row in distinct]
        return np.array(rows, dtype=bool).reshape(-1, self.count)[index.ravel()]
