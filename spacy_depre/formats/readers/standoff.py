"""The syntax of the lines in brat's annotation files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...inputs.file import InputFile
from ..draft import ArgumentDraft, Key

_LINK = r"[^\s:]\S*:[^\s:]+"
# For each kind of line, what follows the id, and an example for the error message.
SYNTAX = {
    "T": (r"\S+ +-?\d+ +-?\d+( *; *\d+ +\d+)*", "T1<tab>Person 0 3<tab>Ada"),
    "R": (rf"\S+( +{_LINK}){{2,}}", "R1<tab>Founded Arg1:T1 Arg2:T2"),
    "E": (rf"{_LINK}( +{_LINK})*", "E1<tab>Merger:T3 Buyer:T1"),
    "A": (r"\S+( +\S+)+", "A1<tab>Negation E1"),
    "M": (r"\S+( +\S+)+", "M1<tab>Negation E1"),
    "N": (r"\S+ +\S+ +\S+", "N1<tab>Reference T1 Wikidata:Q7259"),
    "*": (r"\S+( +\S+){2,}", "*<tab>Equiv T1 T2"),
    "#": (r".*", ""),
}


@dataclass
class BratLine:
    """`values` follow the `label`. `fields` collects what later lines say about this one."""

    place: str
    suffix: str
    id: str
    label: str
    values: list[str]
    text: str
    fields: dict[str, Any] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        return self.id[0]

    @property
    def pieces(self) -> list[tuple[int, int]]:
        numbers = [int(number) for number in re.findall(r"-?\d+", " ".join(self.values))]
        return list(zip(numbers[::2], numbers[1::2], strict=True))

    @property
    def links(self) -> list[tuple[str, str]]:
        """Each role with its id. An event's first is its type with its trigger."""
        items = [self.label, *self.values] if self.kind == "E" else self.values
        return [(role, key) for role, _, key in (item.rpartition(":") for item in items)]

    @property
    def reference(self) -> list[str]:
        """A normalisation's target and entity, which BioNLP 2013 names, in either order."""
        named = dict(value.partition(":")[::2] for value in self.values)
        if named.keys() == {"Annotation", "Referent"}:
            return [named["Annotation"], named["Referent"]]
        return self.values


class BratRoles:
    """Tells a repeated role, such as `Theme2`, from one of its own, such as `ARG2`."""

    def __init__(self, used: Iterable[str], configs: Iterable[InputFile] = ()) -> None:
        self.used = set(used)
        self.declared = {
            role
            for config in configs
            for events in re.findall(r"(?s)\[events\](.*?)(?:\n\s*\[|\Z)", config.opening)
            for role in re.findall(r"[\s,]([\w-]+)(?:[?*+]|\{\S+\})?:", events)
        }

    def arguments(self, links: Sequence[tuple[str, Key]]) -> list[ArgumentDraft]:
        own = {role for role, _ in links}
        split = {role: (base := role.rstrip("0123456789"), role[len(base) :]) for role in own}
        repeats = {role for role, parts in split.items() if self._repeats(*parts, own)}
        # `Site2` goes with `Theme2`, even in a corpus that has no plain `Site`.
        numbers = {split[role][1] for role in repeats}
        repeats |= {
            role
            for role, (base, number) in split.items()
            if base and number in numbers and not self._is_own(base, number, self.used)
        }
        return [ArgumentDraft(split[r][0] if r in repeats else r, key) for r, key in links]

    def _repeats(self, base: str, number: str, own: set[str]) -> bool:
        if not (base and number) or self._is_own(base, number, own):
            return False
        if base in own or base in self.declared:
            return True
        return base in self.used and not self._is_own(base, number, self.used)

    def _is_own(self, base: str, number: str, roles: set[str]) -> bool:
        """brat numbers repeats from 2, so a role with 0 or 1 shows that all are numbered."""
        return base + number in self.declared or not roles.isdisjoint((f"{base}0", f"{base}1"))


def parse_lines(source: InputFile) -> Iterator[BratLine]:
    for place, line in source.lines():
        key, body, text, *_ = *line.strip().split("\t", 2), "", ""
        key, body = key.strip(), body.strip()
        pattern, example = SYNTAX.get(key[0], ("(?!)", SYNTAX["T"][1]))
        if not re.fullmatch(pattern, body):
            raise ValueError(
                f"{place}: expected a line like `{example}`, not {line[:80]!r}. Correct the line."
            )
        label, *values = body.split() or [""]
        yield BratLine(place, source.suffix, key, label, values, text)
