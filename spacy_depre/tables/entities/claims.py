"""What one document's names for an entity say about the same names in other documents."""

from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from ...annotations.clean_text import clean_text
from ...facts.merging import entity_key, normalized_name
from ...facts.names import (
    CACHED_NAMES,
    Name,
    is_anaphoric,
    read_name,
    without_possessive,
)
from ...facts.short_forms import definite_forms, initials, later_forms, short_forms
from ...facts.word_lists import word_union

# A name is compared with so many of its entity's fullest, to see if it is short for one.
MAX_LONG_NAMES = 10


class Ground(IntEnum):
    """Why a document takes an alias for an entity's, from the firmest ground to the weakest."""

    GIVEN = 0  # The user's table says so.
    SPELLING = 1  # It lacks only a legal form or a middle initial.
    STATED = 2  # The text or a linker says so.
    DEFINED = 3  # The text defines it as an abbreviation.
    INITIALS = 4
    SHORTENED = 5  # "Halvorsen" after "Halvorsen Marine"


class Standing(IntEnum):
    """An entity is shown by a name of the highest standing that it has."""

    OTHER = 0
    ANAPHORIC = 1
    PLAIN = 2
    RESOLVED = 3
    GIVEN = 4


class Entity(NamedTuple):
    """`name` is what the document calls it, and `spellings` are its other names there.

    `aliases` has keys, each with its ground.
    """

    key: str
    name: str
    type: str
    standing: Standing
    fullness: int = 0
    aliases: tuple[tuple[str, Ground], ...] = ()
    spellings: tuple[str, ...] = ()


def name_key(name: Name, type_: str) -> str:
    return entity_key("", type_, name.plain, str)


def is_generic(name: Name) -> bool:
    """As "the Institute" is, which every document means another by."""
    is_word = name.kind == "organization" and len(name.words) == 1 and not name.is_acronym
    return is_word and name.words[0] in word_union("body_nouns", "trade_nouns", "firm_endings")


@lru_cache(CACHED_NAMES)
def unresolved_entity(text: str, type_: str, id_: str) -> Entity:
    name = clean_text(text)
    fullness = read_name(name, type_).fullness if id_ else 0
    key = entity_key(id_, type_, name, normalized_name)
    return Entity(key, name, type_, Standing.PLAIN, fullness)


@lru_cache(CACHED_NAMES)
def resolved_entity(
    named: tuple[tuple[str, str], ...], id_: str, given_name: str, defined: tuple[str, ...] = ()
) -> Entity:
    """From the text and type of each mention. `defined` has the texts that stand in definitions."""
    # A span without a type is a description that coreference added: "the Dutch shipbuilder".
    typed = [each for each in named if each[1]] or named
    types = {read_name(clean_text(text), type_): type_ for text, type_ in typed}
    return _entity_of(types, id_, given_name, defined)


def _entity_of(
    types: dict[Name, str], id_: str, given_name: str, defined: Collection[str]
) -> Entity:
    longest = sorted(types, key=lambda name: -name.fullness)[:MAX_LONG_NAMES]
    main = _main_name(types, longest)
    same = (name for name in types if name.words == main.words)
    # "Orvane's" stands for Orvane, but "McDonald's" may be a name.
    best = max(same, key=lambda name: (not name.shown.isupper(), name.fullness, -len(name.shown)))
    shown, standing = best.shown.removeprefix("the "), Standing.RESOLVED
    if main.kind in ("person", "place") or (
        main.kind == "organization" and main.core != main.words
    ):
        shown = without_possessive(shown)
    key = entity_key(id_, types[main], main.plain, str)
    if given_name:
        key = entity_key(id_, "", given_name, normalized_name)
        shown, standing = given_name, Standing.GIVEN
    grounds: dict[str, Ground] = {}
    for name, type_ in types.items():
        ground = _ground(name, main, longest, defined)
        if ground is None or (given_name and is_anaphoric(name.shown)):
            continue
        if given_name or id_:
            ground = Ground.GIVEN if given_name and name.words == main.words else Ground.STATED
        for form in {normalized_name(name.shown), name.plain, *_lesser_spellings(name)}:
            own = max(ground, Ground.SPELLING) if form != name.plain else ground
            alias = entity_key("", type_, form, str)
            grounds[alias] = min(own, grounds.get(alias, own))
    grounds.pop(key, None)
    others = {name.shown.removeprefix("the ") for name in types} - {shown}
    spellings = (s for s in others if s == without_possessive(s) and not is_anaphoric(s))
    aliases = tuple(grounds.items())
    return Entity(key, shown, types[main], standing, best.fullness, aliases, tuple(spellings))


@lru_cache(CACHED_NAMES)
def lone_entity(text: str, type_: str) -> Entity | None:
    """That of a name outside any cluster, unless the text around it has a say."""
    name = read_name(clean_text(text), type_)
    if name.kind in ("person", "place") or is_anaphoric(text) or is_generic(name):
        return None
    if name.core != name.words or name.plain != name.shown.lower():
        return _entity_of({name: type_}, "", "", ())
    return Entity(name_key(name, type_), name.shown, type_, Standing.RESOLVED, name.fullness)


def _main_name(names: Collection[Name], longest: Sequence[Name]) -> Name:
    """The first that is not short for another."""
    main = next((name for name in names if not _is_short(name, longest)), longest[0])
    if main.kind == "person":
        # A recogniser often takes the word before a name in: "Treasurer Ida Brenn".
        ends = (n for n in longest if 1 < len(n.words) < len(main.words))
        if main.words[0] not in word_union("male_names", "female_names"):
            return next((n for n in ends if main.words[-len(n.words) :] == n.words), main)
    return main


def _is_short(name: Name, names: Sequence[Name]) -> bool:
    for other in names:
        if other.fullness > name.fullness and other.words != name.words:
            forms = (*short_forms(other), *later_forms(other), *definite_forms(other))
            if name.core in forms or name.is_acronym or is_generic(name):
                return True
    return False


def _ground(
    name: Name, main: Name, longest: Sequence[Name], defined: Collection[str]
) -> Ground | None:
    """None for a name that means the entity only here: in another text, "Brenn" may be anybody."""
    if name.words == main.words or (name.kind != "person" and name.core == main.core):
        return Ground.SPELLING
    is_part = any(name.core in short_forms(other) for other in longest if other is not name)
    if name.kind == "person" and is_part:
        is_whole = len(name.core) > 1 and name.core == (main.core[0], main.core[-1])
        return Ground.SPELLING if is_whole else Ground.SHORTENED if len(name.core) > 1 else None
    if is_generic(name) or name.core in definite_forms(main):
        return None
    if name.shown in defined:
        return Ground.DEFINED if name.is_acronym else Ground.STATED
    if name.is_acronym and any("".join(name.words) in initials(other) for other in longest):
        return Ground.INITIALS
    if is_part and name.words != main.core[:-1] or main.core in short_forms(name):
        return Ground.STATED if main.kind != "person" else Ground.SHORTENED
    return Ground.SHORTENED if is_part or name.core in later_forms(main) else Ground.STATED


def _lesser_spellings(name: Name) -> Iterator[str]:
    """A firm's name without its legal form, and a person's without a middle initial."""
    core = name.core
    if name.kind != "person":
        if not is_generic(name._replace(words=core)):
            yield " ".join(core)
    elif len(core) > 2 and core == name.words and min(len(core[0]), len(core[-1])) > 1:
        yield " ".join(word for word in core if len(word) > 1)
