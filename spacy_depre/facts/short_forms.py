"""How writers shorten a name: by leaving words out, or to its letters."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from .merging import normalized_name
from .names import CACHED_NAMES, PLURAL_ACRONYM, Name, demonyms, regions, words_of
from .word_lists import word_list

# A longer mention is a description, and nobody shortens it.
MAX_NAME_WORDS = 12
MAX_LETTERS = 12

_SECOND_HALF = re.compile(r"\w{3}-(\w+)")

Form = tuple[str, ...]


def short_forms(name: Name) -> Iterator[Form]:
    """The names that a writer may use for `name` anywhere in a document that also has it."""
    core = name.core
    if name.kind == "value" or len(core) > MAX_NAME_WORDS:
        return
    if name.kind == "person":
        if len(core) == 1 or core == name.words:
            # Mr Lie is not Ida Moe-Lie, but Assad is al-Assad.
            halves = {(half.lower(),) for half in _SECOND_HALF.findall(name.shown)}
            yield from (form for form in (core, *_person_forms(core)) if form not in halves)
        if len(core) > 2 and core[1] in word_list("byname_words"):
            yield core[:1]
        return
    if core != name.words:
        yield core
    if name.kind == "place":
        for cut in range(1, len(core)):
            for kept, dropped in ((core[:cut], core[cut:]), (core[cut:], core[:cut])):
                if " ".join(dropped) in word_list("place_designators"):
                    yield kept
    elif len(core) > 1 and name.kind == "organization" and core[-1] in word_list("designators"):
        yield core[:-1]


def later_forms(name: Name) -> Iterator[Form]:
    """The first of a firm's two words, which stands for it once it has been given in full.

    "Orvane-Pell" and "Orvane China" are not Orvane. A first name is no such form either: alone,
    it is often that of a relative.
    """
    core = name.core
    if name.kind != "organization" or not name.is_proper or len(core) != 2:
        return
    is_venture = core[1] in _places() or any(mark in name.shown for mark in "-–/(")
    if not (is_venture or core[0] in word_list("small_words") or core[1].isdigit()):
        yield core[:1]


def definite_forms(name: Name) -> Iterator[Form]:
    """The last word of a name, which stands for it later after an article: "the Spurs"."""
    is_thing = name.kind in ("organization", "other") and name.is_proper
    if is_thing and len(name.core) > 1 and word_list("small_words").isdisjoint(name.core):
        yield name.core[-1:]


def initials(name: Name) -> set[str]:
    """With and without a name's small words and its legal form."""
    if name.kind == "value" or name.is_acronym or not 1 < len(name.words) <= MAX_NAME_WORDS:
        return set()
    skipped = (word_list("small_words"), frozenset[str]())
    found = {
        "".join(word if word.isdigit() else word[0] for word in words if word not in small)
        for words in (name.words, name.core)
        for small in skipped
    }
    return {letters for letters in found if len(letters) > 1}


@lru_cache(CACHED_NAMES)
def abbreviates(short: str, long: str, *, by_words: bool = False) -> bool:
    """Whether the letters of `short` occur in order in `long`, from the start of a word.

    With `by_words`, a word gives its other letters only after its first, as in a firm's name.
    """
    singular = short[:-1] if PLURAL_ACRONYM.fullmatch(short) else short
    letters, words = "".join(words_of(normalized_name(singular))), words_of(normalized_name(long))
    if not 2 <= len(letters) <= MAX_LETTERS or len(letters) >= sum(map(len, words)):
        return False
    if by_words:
        return _spells(letters, words)
    start = next((i for i, word in enumerate(words) if word[0] == letters[0]), len(words))
    rest = iter("".join(words[start:]))
    return all(letter in rest for letter in letters)


def _spells(letters: str, words: Sequence[str]) -> bool:
    reached = {0}
    for word in words:
        for at in [at for at in reached if letters[at : at + 1] == word[0]]:
            rest = iter(word)
            while at < len(letters) and letters[at] in rest:
                reached.add(at := at + 1)
    return len(letters) in reached


def _person_forms(words: Form) -> Iterator[Form]:
    if len(words) > 1 and words[-1] in word_list("generations"):
        # Without his number, a king may be any of that name, and a son may be his father.
        if len(rest := words[:-1]) > 1:
            yield from ((*form, words[-1]) for form in _person_forms(rest))
            yield rest[-1:]
        return
    for cut in range(1, len(words)):
        given, family = words[:cut], words[cut:]
        letters = [word[0] for word in given]
        yield from (family, (*letters, *family), ("".join(letters), *family))
        yield from ((word, *family) for word in (*given, letters[0]))
        yield (given[0], *letters[1:], *family)


@cache
def _places() -> set[str]:
    return {*(region.lower() for region in regions()), *demonyms(), *word_list("world_regions")}
