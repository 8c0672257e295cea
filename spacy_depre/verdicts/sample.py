"""The random order in which a table's rows are drawn."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..inputs.keys import digest
from .entries import Thresholds

# A stratum is a label with a band of scores. The edges are fixed, so new rows move no others.
BANDS = (0.6, 0.7, 0.8, 0.9, 0.97)


class Outcome(NamedTuple):
    """A row's verdict, which is None for "unsure". `is_drawn` is false if the row was sought."""

    label: str
    is_right: bool | None
    is_drawn: bool


class Sample:
    """The rows that the model gave, in an order of which every start is a stratified sample.

    The order pays no heed to verdicts. A row that was judged before its turn keeps its turn, so
    what a user seeks out cannot bias the estimate. `labels` are positions in `names`.
    """

    def __init__(
        self, facts: np.ndarray, labels: np.ndarray, scores: np.ndarray, names: Sequence[str]
    ) -> None:
        self.facts, self.labels, self.scores, self.names = facts, labels, scores, names
        self._parts: dict[str, Sample] = {}

    def __len__(self) -> int:
        return len(self.facts)

    def shuffled(self, lots: np.ndarray, seed: str) -> "Sample":
        """Each stratum is ordered by its rows' random `lots`, and spread evenly over the whole.

        Every row then has the same chance to be among the first, and the sample needs no weights.
        """
        order = np.lexsort((lots, self.strata))
        strata = self.strata[order]
        kinds, starts, sizes = np.unique(strata, return_index=True, return_counts=True)
        places = (divmod(int(kind), len(BANDS) + 1) for kind in kinds)
        offsets = [int(digest(f"{seed} {self.names[a]} {b}"), 16) / 2**96 for a, b in places]
        ranks = np.arange(len(self)) + np.repeat(offsets - starts, sizes)
        return self._at(order[np.argsort(ranks / np.repeat(sizes, sizes), kind="stable")])

    @cached_property
    def strata(self) -> np.ndarray:
        return self.labels * (len(BANDS) + 1) + np.searchsorted(BANDS, self.scores, "right")

    def above(self, thresholds: Thresholds) -> "Sample":
        least = [thresholds.get(name, 0.0) for name in self.names]
        limits = np.array([np.inf if each is None else each for each in least])
        return self._at(self.scores >= limits[self.labels]) if thresholds else self

    def apart_from(self, facts: Iterable[int]) -> "Sample":
        places = [place for place, _ in self.find(facts)]
        return self._at(np.delete(np.arange(len(self)), places)) if places else self

    def places_of(self, label: str) -> np.ndarray:
        return self._places.get(label, np.array([], int))

    def of(self, label: str) -> "Sample":
        if label not in self._parts:
            self._parts[label] = self._at(self.places_of(label))
        return self._parts[label]

    def find(self, facts: Iterable[int]) -> list[tuple[int, int]]:
        """Those of `facts` that are here, each after its position, in that order."""
        wanted = np.fromiter(facts, np.uint64)
        if not len(self):
            return []
        order, ordered = self._index
        places = order[np.minimum(np.searchsorted(ordered, wanted), len(self) - 1)]
        places = np.sort(places[self.facts[places] == wanted])
        return list(zip(places.tolist(), self.facts[places].tolist(), strict=True))

    def waiting(self, judged: Iterable[int]) -> Iterator[int]:
        """The facts that are still to be judged, in their turn."""
        done = set(judged)
        return (fact for fact in map(int, self.facts) if fact not in done)

    @cached_property
    def _index(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.facts)
        return order, self.facts[order]

    @cached_property
    def _places(self) -> dict[str, np.ndarray]:
        return {name: np.flatnonzero(self.labels == at) for at, name in enumerate(self.names)}

    def _at(self, places: np.ndarray) -> "Sample":
        return Sample(self.facts[places], self.labels[places], self.scores[places], self.names)
