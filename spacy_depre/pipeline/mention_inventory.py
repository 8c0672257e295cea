"""What the mention finder learns about types, lengths and overlaps."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from ..ml.doc_arrays import extend

MAX_LENGTH = 100
# Two types overlap as a rule when this share of the rarer one's mentions do.
USUAL_SHARE = 0.1
# Overlapping spans are mostly rival guesses at one mention, so a rare overlap must be this sure.
RARE_OVERLAP = 0.8


class TypedSpan(NamedTuple):
    """Token offsets, a type and a probability."""

    start: int
    end: int
    label: str
    score: float = 1.0


def likeliest_types(candidates: Iterable[TypedSpan]) -> Iterator[TypedSpan]:
    """Each span once, with its likeliest type and the probability that it is a mention at all.

    A relation needs its arguments' edges more than their types, so doubt between types is no
    reason to drop a span. The candidates must be sorted.
    """
    for _, group in groupby(candidates, lambda mention: mention[:2]):
        rivals = list(group)
        start, end, label, _ = max(rivals, key=lambda mention: mention.score)
        yield TypedSpan(start, end, label, min(sum(mention.score for mention in rivals), 1.0))


def overlap(one: TypedSpan, other: TypedSpan) -> tuple[str, str, str]:
    """How two mentions that share a token lie, then the outer or first type, then the other."""
    outer, inner = sorted((one, other), key=lambda m: (m.start, -m.end, m.label))
    same = (outer.start, outer.end) == (inner.start, inner.end)
    kind = "same" if same else "nested" if inner.end <= outer.end else "crossing"
    return kind, outer.label, inner.label


def overlapping_pairs(mentions: Iterable[TypedSpan]) -> Iterator[tuple[TypedSpan, TypedSpan]]:
    opened: list[TypedSpan] = []
    for mention in sorted(mentions):
        opened = [other for other in opened if other.end > mention.start]
        yield from ((other, mention) for other in opened)
        opened.append(mention)


@dataclass(frozen=True)
class MentionInventory:
    """max_length: in tokens. multi_label: some span had several types.

    usual, rare: the overlaps that were seen, as `overlap` gives them.
    """

    labels: list[str] = field(default_factory=list)
    max_length: int = 0
    multi_label: bool = False
    usual: list[list[str]] = field(default_factory=list)
    rare: list[list[str]] = field(default_factory=list)

    def extended(
        self, docs: Iterable[Sequence[TypedSpan]], labels: Iterable[str]
    ) -> "MentionInventory":
        types: Counter[str] = Counter()
        overlaps: Counter[tuple[str, str, str]] = Counter()
        longest = 5
        for mentions in docs:
            types.update(mention.label for mention in mentions)
            overlaps.update(overlap(*pair) for pair in overlapping_pairs(set(mentions)))
            longest = max([longest, *(mention.end - mention.start for mention in mentions)])
        usual = {tuple(kind) for kind in self.usual} | {
            kind
            for kind, count in overlaps.items()
            if count >= USUAL_SHARE * min(types[kind[1]], types[kind[2]])
        }
        return MentionInventory(
            extend(self.labels, [*labels, *types]),
            max(self.max_length, min(2 * longest, MAX_LENGTH)),
            self.multi_label or any(kind == "same" for kind, *_ in usual),
            sorted(map(list, usual)),
            sorted(map(list, {*map(tuple, self.rare), *overlaps} - usual)),
        )

    def decode(
        self, candidates: Iterable[TypedSpan], given: Sequence[TypedSpan]
    ) -> list[TypedSpan]:
        """Take the candidates from the likeliest down, where they fit beside those taken."""
        covering: dict[int, list[TypedSpan]] = {}

        def take(mention: TypedSpan) -> None:
            for token in range(mention.start, mention.end):
                covering.setdefault(token, []).append(mention)

        for mention in given:
            take(mention)
        found = []
        for mention in sorted(candidates, key=lambda m: -m.score):
            tokens = range(mention.start, mention.end)
            others = {other for token in tokens for other in covering.get(token, ())}
            if all(mention.score >= self._least.get(overlap(mention, o), 2.0) for o in others):
                take(mention)
                found.append(mention)
        return found

    @cached_property
    def _least(self) -> dict[tuple[str, ...], float]:
        """The least score of a mention that overlaps another in each way."""
        rare = dict.fromkeys(map(tuple, self.rare), RARE_OVERLAP)
        return rare | dict.fromkeys(map(tuple, self.usual), 0.0)
