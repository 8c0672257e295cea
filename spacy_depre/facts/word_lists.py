"""The lists of words that the rules about names and anaphors read."""

from functools import cache
from pathlib import Path

import srsly

WORDS_FOLDER = Path(__file__).parent / "words"


@cache
def word_list(name: str) -> frozenset[str]:
    """A list that is written as one string has a word between each two spaces."""
    words = _lists()[name]
    return frozenset(words.split() if isinstance(words, str) else words)


@cache
def word_union(*names: str) -> frozenset[str]:
    return frozenset[str]().union(*map(word_list, names))


def word_table(name: str) -> dict[str, list[str]]:
    return _lists()[name]


@cache
def _lists() -> dict:
    files = ("names.yml", "given_names.yml", "countries.yml", "anaphora_en.yml", "types_en.yml")
    return {
        key: value for file in files for key, value in srsly.read_yaml(WORDS_FOLDER / file).items()
    }
