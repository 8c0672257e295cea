"""What the spelling of a name tells: its plain form, its short forms, and whether it is a name."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import srsly

from .merging import normalized_name

WORDS_FOLDER = Path(__file__).parent / "words"
# A longer mention is a description, and nobody shortens it.
MAX_NAME_WORDS = 12
CACHED_NAMES = 50_000

_WORD = re.compile(r"[^\W_]+|[^\w\s.,;:'’‘\"“”„()\-–/]")
_POSSESSIVE = re.compile(r"(?<=\S) ?['’][sS]$|(?<=s) ?['’]$")
_INITIAL_STOP = re.compile(r"(?<=\b[^\W\d])\.")
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u0307]")
_PLURAL_ACRONYM = re.compile(r"[A-Z\d]{2,}s")


class Name(NamedTuple):
    """`words` are in lower case, without articles, punctuation, a possessive or a plural.

    `core` is `words` without a legal form or a person's title. `shown` is the text for a table.
    For `fullness`, words count most, then letters, then a legal form, then having no article.
    """

    shown: str
    words: tuple[str, ...]
    core: tuple[str, ...]
    kind: str
    is_proper: bool
    is_acronym: bool
    fullness: int

    @property
    def plain(self) -> str:
        return " ".join(self.words)


@cache
def word_list(name: str) -> frozenset[str]:
    """A list that is written as one string has a word between each two spaces."""
    words = _lists()[name]
    return frozenset(words.split() if isinstance(words, str) else words)


@cache
def word_union(*names: str) -> frozenset[str]:
    return frozenset[str]().union(*map(word_list, names))


@cache
def _lists() -> dict:
    files = ("names.yml", "given_names.yml", "countries.yml", "anaphora_en.yml", "types_en.yml")
    return {
        key: value for file in files for key, value in srsly.read_yaml(WORDS_FOLDER / file).items()
    }


@cache
def demonyms() -> dict[str, str]:
    """Each demonym in lower case, with its country."""
    table = _lists()["demonyms"]
    return {word.lower(): country for country, words in table.items() for word in words}


def country_of(name: Name) -> str | None:
    """The country that a name means, under one name for "US" and "the United States"."""
    return _countries().get(name.plain)


@cache
def _countries() -> dict[str, str]:
    others = _lists()["other_names"]
    return {
        spelling.lower(): country
        for country in _lists()["demonyms"]
        for spelling in (country, *others.get(country, ()))
    }


@cache
def _legal_forms() -> dict[str, str]:
    forms = _lists()["legal_forms"]
    return {spelling: form for form, others in forms.items() for spelling in (form, *others)}


@lru_cache(1_000)
def kind_of(type_: str) -> str:
    kinds = ("person", "organization", "place", "value")
    return next((kind for kind in kinds if type_.upper() in word_list(f"{kind}_types")), "other")


def words_of(text: str) -> list[str]:
    """Words and symbols such as +, without punctuation. "U.S." is one word."""
    return _WORD.findall(_INITIAL_STOP.sub("", text) if "." in text else text)


@lru_cache(CACHED_NAMES)
def read_name(text: str, type_: str) -> Name:
    kind, shown = kind_of(type_), " ".join(text.split())
    spelled = words_of(normalize("NFC", without_possessive(shown)))
    if kind == "value" or not any(map(str.isalpha, "".join(spelled))):
        return Name(
            shown,
            (normalized_name(shown),),
            (normalized_name(shown),),
            "value",
            False,
            False,
            len(shown),
        )
    has_article = len(spelled) > 1 and _starts_with(shown, "articles")
    if has_article:
        del spelled[0]
    words = [word.lower() if word.isascii() else _unaccented(word) for word in spelled]
    is_acronym = len(spelled) <= 2 and _is_acronym("".join(spelled))
    if kind == "person":
        core = _without_titles(words)
        words = core if len(core) > 1 else words
    else:
        core = _without_legal_form(words)
        if kind == "other" and not (is_acronym and spelled[-1].isupper() and len(words[-1]) <= 5):
            core = [*core[:-1], _singular(core[-1], spelled[len(core) - 1])]
        words = core + [_legal_forms().get(word, word) for word in words[len(core) :]]
    is_proper = not spelled[0].islower() and not spelled[-1].islower()
    size = min(len(core), 99) * 1_000 + min(len("".join(core)), 999)
    fullness = size * 4 + 2 * (kind != "person" and words != core) + (not has_article)
    return Name(shown, tuple(words), tuple(core), kind, is_proper, is_acronym, fullness)


def without_possessive(text: str) -> str:
    return _POSSESSIVE.sub("", text) if "'" in text or "’" in text else text


@lru_cache(CACHED_NAMES)
def is_anaphoric(text: str) -> bool:
    """Whether a mention means something only in its document, like "she" or "the company"."""
    words = without_possessive(text.strip()).split()
    if not words or (len(words[0]) > 1 and words[0].isupper() and len(words) == 1):
        return False
    last = words[-1].casefold()
    is_common = not word_list("common_nouns").isdisjoint((last, _singular(last, last)))
    if len(words) == 1:
        return is_common or last in word_list("pronouns")
    if not _starts_with(text, "articles") and not _starts_with(text, "determiners"):
        return False
    return words[-1].islower() or (is_common and all(map(str.islower, words[1:-1])))


def short_forms(name: Name) -> Iterator[tuple[str, ...]]:
    """The names that a writer may use for `name` anywhere in a document that also has it."""
    core = name.core
    if name.kind == "value" or len(core) > MAX_NAME_WORDS:
        return
    if core != name.words:
        yield core
    if name.kind == "person":
        yield from _person_forms(core)
    elif name.kind == "place":
        for cut in range(1, len(core)):
            for kept, dropped in ((core[:cut], core[cut:]), (core[cut:], core[:cut])):
                if " ".join(dropped) in word_list("place_designators"):
                    yield kept
    elif len(core) > 1 and name.kind == "organization" and core[-1] in word_list("designators"):
        yield core[:-1]


def later_forms(name: Name) -> Iterator[tuple[str, ...]]:
    """The first of a firm's two words, which stands for it once it has been given in full.

    A first name is no such form: alone, it is often that of a relative.
    """
    core = name.core
    is_firm = name.kind == "organization" and name.is_proper and len(core) == 2
    if is_firm and core[0] not in word_list("small_words") and not core[1].isdigit():
        yield core[:1]


def definite_forms(name: Name) -> Iterator[tuple[str, ...]]:
    """The last word of a name, which stands for it later after an article: "the Spurs"."""
    is_thing = name.kind in ("organization", "other") and name.is_proper
    if is_thing and len(name.core) > 1 and word_list("small_words").isdisjoint(name.core):
        yield name.core[-1:]


def acronyms(name: Name) -> set[str]:
    """A name's initials, with and without its small words and its legal form."""
    if name.kind == "value" or name.is_acronym or len(name.words) > MAX_NAME_WORDS:
        return set()
    skipped = (word_list("small_words"), frozenset[str]())
    found = {
        "".join(word if word.isdigit() else word[0] for word in words if word not in small)
        for words in (name.words, name.core)
        for small in skipped
    }
    return {letters for letters in found if len(letters) > 1}


def abbreviates(short: str, long: str) -> bool:
    """Whether the letters of `short` occur in order in `long`, from the start of a word."""
    letters = "".join(
        words_of(normalized_name(short[:-1] if _PLURAL_ACRONYM.fullmatch(short) else short))
    )
    words = words_of(normalized_name(long))
    if not 2 <= len(letters) <= 12 or len(letters) >= sum(map(len, words)):
        return False
    start = next((i for i, word in enumerate(words) if word[0] == letters[0]), len(words))
    rest = iter("".join(words[start:]))
    return all(letter in rest for letter in letters)


def gender(name: Name) -> str | None:
    """What a title such as "Mrs" tells, or else a common given name."""
    if name.kind != "person":
        return None
    titles = name.words[: len(name.words) - len(name.core)]
    for each in ("male", "female"):
        if not word_list(f"{each}_titles").isdisjoint(titles):
            return each
    given = name.core[0] if len(name.core) > 1 or not titles else ""
    return next((each for each in ("male", "female") if given in word_list(f"{each}_names")), None)


def _person_forms(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if len(words) > 1 and words[-1] in word_list("generations"):
        *rest, generation = words
        if len(rest) == 1:  # Without his number, a king may be any of that name.
            return
        yield from ((*form, generation) for form in _person_forms(tuple(rest)))
        yield (words := tuple(rest))
    for cut in range(1, len(words)):
        given, family = words[:cut], words[cut:]
        initials = [word[0] for word in given]
        yield from (family, (*initials, *family), ("".join(initials), *family))
        yield from ((word, *family) for word in (*given, initials[0]))
        yield (given[0], *initials[1:], *family)


def _without_titles(words: Sequence[str]) -> list[str]:
    titles = word_list("titles") | word_list("male_titles") | word_list("female_titles")
    start = next((i for i, word in enumerate(words) if word not in titles), 0)
    return list(words[start:])


def _without_legal_form(words: Sequence[str]) -> list[str]:
    end = len(words)
    while end > 1 and (
        words[end - 1] in _legal_forms() or (end < len(words) and words[end - 1] in ("&", "and"))
    ):
        end -= 1
    return list(words[:end])


def _unaccented(word: str) -> str:
    return _ACCENT.sub("", normalize("NFD", normalized_name(word))) or word


def _singular(word: str, spelled: str) -> str:
    if not word.endswith("s"):
        return word
    if _PLURAL_ACRONYM.fullmatch(spelled):
        return word[:-1]
    if len(word) <= 3 or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "shes", "uses")) else word[:-1]


def _is_acronym(text: str) -> bool:
    capitals = sum(map(str.isupper, text))
    return capitals >= 2 and capitals > sum(map(str.islower, text)) and len(text) <= 12


def _starts_with(text: str, list_name: str) -> bool:
    """A word in capitals, such as DES, is an acronym and no article."""
    first = text.split(maxsplit=1)[0] if text.strip() else ""
    return first.casefold() in word_list(list_name) and (not first.isupper() or text.isupper())
