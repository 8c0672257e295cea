"""Which of a document's names are short for others, such as "Brenn" for "Ida Brenn"."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from .findings import Mention
from .names import CACHED_NAMES, Name, gender, read_name
from .short_forms import definite_forms, initials, later_forms, short_forms
from .word_lists import word_list, word_union

# A short name that more names than this could have is not weighed against each.
MAX_OWNERS = 20
# A headline and a caption may have a surname before the text gives the name in full.
MAX_EARLY_USES = 2

_WORD_BEFORE = re.compile(r"\b(\w{2,5})\.?\s+$")
# What stands between two parties to one statement: "acquired", or ", a unit of".
_STATEMENT = re.compile(
    r"(?:,(?=\s(?:an?|the|which)\s))?(?:\s(?!(?:and|or|but|that|said|says|as)\s)[a-z]+){1,6}\s"
)
_ONE_SENTENCE = re.compile(r"[^.!?\n]{1,60}")


def name_in(text: str, mention: Mention) -> Name:
    """A mention's name, with the "Mrs" that a recogniser has left out of "Mrs Brenn"."""
    name = read_name(mention.text, mention.type)
    if name.kind == "person" and len(name.words) == 1:
        word = _word_before(text, mention)
        if word.istitle() and word.lower() in word_union("male_titles", "female_titles"):
            return read_name(f"{word} {mention.text}", mention.type)
    return name


class ShortNames:
    """`namesakes` has, under the first mention of each name, all of its mentions."""

    def __init__(
        self,
        text: str,
        mentions: Sequence[Mention],
        names: Mapping[int, Name],
        namesakes: Mapping[int, Sequence[int]],
    ) -> None:
        self.text, self.mentions, self.names, self.namesakes = text, mentions, names, namesakes
        self.shorts = [n for n in namesakes if names[n].is_proper or names[n].is_acronym]
        self.owners: dict[Hashable, list[int]] = defaultdict(list)
        for number in namesakes:
            for form in _forms(names[number]):
                self.owners[mentions[number].type, form].append(number)

    def __iter__(self) -> Iterator[tuple[int, list[int]]]:
        """Each short name, with the names that it fits.

        Longer names go first, so that "Ida M. Brenn" and "Ida Brenn" are one before "Brenn".
        """
        for short in sorted(self.shorts, key=lambda number: -self.names[number].fullness):
            is_person = self.names[short].kind == "person"
            longer = self._people(short) if is_person else self._things(short)
            if 0 < len(longer) <= MAX_OWNERS:
                yield short, longer

    def _owners(self, short: int, form: Hashable) -> list[int]:
        owners = self.owners.get((self.mentions[short].type, form), [])
        return [number for number in owners[: 2 * MAX_OWNERS] if number != short]

    def _people(self, short: int) -> list[int]:
        name = self.names[short]
        owners = self._owners(short, name.core)
        if name.is_acronym:
            owners += self._owners(short, "".join(name.words))
        # "Mr Brenn" is no fuller than "Brenn", and may itself be in doubt.
        titled = [number for number in owners if self.names[number].core == name.core]
        full = [number for number in owners if number not in titled]
        full = [number for number in full if not self._is_accident(number, short)]
        told, others = gender(name), {gender(self.names[number]) for number in titled} - {None}
        if name.core == name.words:
            genders = others | {gender(self.names[number]) for number in full} - {None}
            return [] if "male" in others and len(genders) > 1 else full or titled
        if told is None:
            return full or titled
        # Where there are both a Mr and a Mrs, only a given name tells who is who.
        fitting = (told,) if others - {told} else (told, None)
        full = [number for number in full if gender(self.names[number]) in fitting]
        if told == "female" and any(self._meet(short, number, _ONE_SENTENCE) for number in full):
            return []
        return full or [number for number in titled if gender(self.names[number]) == told]

    def _is_accident(self, full: int, short: int) -> bool:
        """A writer gives a full name early. A late one, once, is mostly words run together."""
        uses = self.namesakes[short]
        is_late = len(uses) > MAX_EARLY_USES and uses[MAX_EARLY_USES] < full
        return is_late and len(self.namesakes[full]) == 1 and len(self.names[short].words) == 1

    def _things(self, short: int) -> list[int]:
        words = self.names[short].words
        sure, possible = self._owners(short, words), self._owners(short, (words, "later"))
        if self.names[short].is_acronym:
            sure += self._owners(short, "".join(words))
        if (definite := self._owners(short, (words, "the"))) and self._is_definite(short):
            possible += definite
        if not sure and not any(number < short for number in possible):
            return []
        owners = [*sure, *possible]
        return [] if any(self._meet(short, number, _STATEMENT) for number in owners) else owners

    def _is_definite(self, number: int) -> bool:
        mention = self.mentions[number]
        words = _word_before(self.text, mention).lower(), mention.text.split()[0].lower()
        return not word_list("articles").isdisjoint(words)

    def _meet(self, first: int, second: int, gap: re.Pattern[str]) -> bool:
        """Whether two names stand so near that a writer would have used a pronoun for one."""
        own = set(self.namesakes[first])
        for before, after in pairwise(sorted([*own, *self.namesakes[second]])):
            start, end = self.mentions[before].end, self.mentions[after].start
            if (before in own) != (after in own) and gap.fullmatch(self.text, start, end):
                return True
        return False


@lru_cache(CACHED_NAMES)
def _forms(name: Name) -> set[Hashable]:
    forms: set[Hashable] = {
        *short_forms(name),
        *initials(name),
        *((form, "later") for form in later_forms(name)),
        *((form, "the") for form in definite_forms(name)),
    }
    return forms - {name.words}


def _word_before(text: str, mention: Mention) -> str:
    match = _WORD_BEFORE.search(text, max(mention.start - 10, 0), mention.start)
    return match[1] if match else ""
