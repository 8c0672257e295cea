"""When two relations have the same arguments."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import permutations
from typing import Literal, NamedTuple, TypeVar

from spacy.tokens import Doc, Span

from ..annotations import Relation, all_mentions
from ..annotations.anaphors import get_anaphors
from ..annotations.storage import Anchor, offsets

Status = Literal["right", "missed", "false", "unjudged"]
T = TypeVar("T")

# Trying every order of more arguments would take too long, so they must come in the same order.
MAX_UNORDERED = 6


class Verdict(NamedTuple):
    """How one gold or predicted relation fared. A `repeat` states a fact that is counted already.

    `score` is the prediction's, or for a gold relation that of the best one that matches it.
    """

    status: Status
    repeat: bool
    score: float | None


def unmarked_anaphors(reference: Doc, predicted: Doc) -> set[Anchor]:
    """Where `predicted` has anaphors that gold data, which marks names alone, cannot judge."""
    places = {offsets(each.span) for each in get_anaphors(predicted)}
    if not places or get_anaphors(reference):
        return set()
    return places - set(map(offsets, all_mentions(reference)))


def argument_orders(args: Sequence[T], unordered: bool) -> Iterable[Sequence[T]]:
    return permutations(args) if unordered and len(args) <= MAX_UNORDERED else [args]


def mentions_of(relation: Relation) -> list[tuple[Span, ...]]:
    """Each argument's Spans: all the entity's mentions, or the one that is the argument."""
    listed = relation.mentions or [()] * len(relation.args)
    return [(arg, *spans) for arg, spans in zip(relation.args, listed, strict=True)]


def same_arguments(one: Relation, other: Relation, unordered: bool) -> bool:
    """Entities match by id where both have one, else by a shared mention."""
    entities = bool(one.mentions or other.mentions)

    def same(ours: Sequence[Span], theirs: Sequence[Span]) -> bool:
        if entities and ours[0].kb_id and theirs[0].kb_id:
            return ours[0].kb_id == theirs[0].kb_id
        return not set(map(offsets, ours)).isdisjoint(map(offsets, theirs))

    ours, theirs = mentions_of(one), mentions_of(other)
    orders = argument_orders(theirs, unordered)
    return len(ours) == len(theirs) and any(all(map(same, ours, order)) for order in orders)


class ArgumentIndex:
    """Finds relations by their arguments, whatever their labels."""

    def __init__(self, relations: Sequence[Relation]) -> None:
        self.relations = relations
        self.numbers: dict[Hashable, set[int]] = defaultdict(set)
        for number, relation in enumerate(relations):
            for spans in mentions_of(relation):
                for key in _keys(spans):
                    self.numbers[key].add(number)

    def find(self, wanted: Relation, unordered: bool) -> list[int]:
        """The positions of the relations with the arguments of `wanted`."""
        near = [
            set().union(*(self.numbers.get(key, ()) for key in _keys(spans)))
            for spans in mentions_of(wanted)
        ]
        numbers = sorted(set.intersection(*near))
        return [n for n in numbers if same_arguments(wanted, self.relations[n], unordered)]


def _keys(spans: Sequence[Span]) -> set[Hashable]:
    return {*map(offsets, spans), spans[0].kb_id} - {0}
