"""What the spelling of a name tells: its plain form, a gender, and whether it is a name."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple
from unicodedata import normalize

from .merging import normalized_name
from .word_lists import word_list, word_table, word_union

CACHED_NAMES = 50_000
# The types that recognisers give to "Irish" and the like.
DEMONYM_TYPES = ("NORP", "MISC")

# A number keeps its punctuation, and a minus that joins no words is a symbol: "1.2", "CD4-".
_WORD = re.compile(
    r"[^\W_]+(?:(?<=\d)[.:/\-–]\d[^\W_]*)*"
    r"|[^\w\s.,;:'’‘\"“”„()\-–/]"
    r"|(?<=[\w/(])[-–](?=$|[/)])|(?<=[A-Z\d])[-–](?= )"
)
_POSSESSIVE = re.compile(r"(?<=\S) ?['’][sS]$|(?<=s) ?['’]$")
_INITIAL_STOP = re.compile(r"(?<=\b[^\W\d])\.")
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u0307]")
PLURAL_ACRONYM = re.compile(r"[A-Z\d]{2,}s")


class Name(NamedTuple):
    """`words` are in lower case, without articles, punctuation, a possessive or a plural.

    A country has the same `words` under each of its names.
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
def demonyms() -> dict[str, str]:
    """Each demonym in lower case, with its country."""
    table = word_table("demonyms")
    return {word.lower(): country for country, words in table.items() for word in words}


def country_of(name: Name) -> str | None:
    """The country that a name means, under one name for "US" and "the United States"."""
    return _countries().get(name.plain)


@cache
def _countries() -> dict[str, str]:
    others = word_table("other_names")
    return {
        spelling.lower(): country
        for country in word_table("demonyms")
        for spelling in (country, *others.get(country, ()))
    }


@cache
def regions() -> dict[str, str]:
    """Each name of a country or of a part of one, with the region that it tells from others.

    That is the country, but for the United States, whose towns often share a name, the state.
    """
    parts, others = word_table("country_parts"), word_table("other_names")
    countries = {
        name: own for own in word_table("demonyms") for name in (own, *others.get(own, ()))
    }
    countries |= {part: country for country, own in parts.items() for part in own}
    return countries | {state: state for state in parts["United States"]}


@cache
def _legal_forms() -> dict[str, str]:
    forms = word_table("legal_forms")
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
        # "Mrs Tom Brenn" is his wife.
        is_wife = words[0] in word_list("female_titles") and core[0] in word_list("male_names")
        words = core if len(core) > 1 and not is_wife else words
    else:
        core = _without_legal_form(words)
        if kind == "other" and not (is_acronym and spelled[-1].isupper() and len(words[-1]) <= 5):
            core = [*core[:-1], _singular(core[-1], spelled[len(core) - 1])]
        words = core + [_legal_forms().get(word, word) for word in words[len(core) :]]
    is_proper = not spelled[0].islower() and not spelled[-1].islower()
    size = min(len(core), 99) * 1_000 + min(len("".join(core)), 999)
    fullness = size * 4 + 2 * (kind != "person" and words != core) + (not has_article)
    if kind == "place" and (country := _countries().get(" ".join(words))):
        words = core = words_of(country.lower())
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


def _without_titles(words: Sequence[str]) -> list[str]:
    titles = word_union("titles", "male_titles", "female_titles")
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
    if PLURAL_ACRONYM.fullmatch(spelled):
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
