"""The rule by which mentions are one entity: the same id, or else the same type and name."""

import unicodedata
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Element = TypeVar("Element", bound=Hashable)


def entity_key(kb_id: str, type_: str, name: str, normalize: Callable[[str], str]) -> str:
    return f"id\t{kb_id}" if kb_id else f"name\t{type_}\t{normalize(name)}"


def id_of(key: str) -> str:
    return key[3:] if key.startswith("id\t") else ""


def normalized_name(name: str) -> str:
    """A name in any letter case, Unicode form or width of spacing."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def name_without_spaces(name: str) -> str:
    """A name in any letter case, with or without spaces, as `spacy_depre.entities.v1` has it."""
    return "".join(name.casefold().split())


class DisjointSets(Generic[Element]):
    """Union-find. Those of SciPy and NetworkX are slow to import for every spaCy pipeline."""

    def __init__(self) -> None:
        self._parents: dict[Element, Element] = {}

    def root(self, element: Element) -> Element:
        parents = self._parents
        while element in parents:
            parent = parents[element]
            parents[element] = parents.get(parent, parent)
            element = parent
        return element

    def join(self, first: Element, second: Element) -> None:
        """The root of `first` becomes that of both."""
        first, second = self.root(first), self.root(second)
        if first != second:
            self._parents[second] = first
