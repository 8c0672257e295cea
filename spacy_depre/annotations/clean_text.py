"""Text as a reader would type it, without the marks that typesetting left in it.

The stored text never changes, since offsets refer to it. This is for what models and people read.
"""

import unicodedata
from collections.abc import Container, Iterator
from functools import cache
from typing import NamedTuple

import regex

SOFT_HYPHEN = "\u00ad"
INVISIBLE = SOFT_HYPHEN + "\u200b\u2060\ufeff"
SPELLINGS = {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
SPELLINGS |= {"\u2010": "-", "\u2011": "-"} | dict.fromkeys(INVISIBLE, "")

# These begin or end a hyphenated word more often than not, in English.
FIRST_PARTS = frozenset(["anti", "cross", "multi", "non", "pseudo", "quasi", "self", "semi"])
LAST_PARTS = frozenset(
    """backed based born controlled dependent derived driven focused free funded held independent
    induced led level like linked listed made mediated old oriented owned related run specific
    sized style type up wide""".split()  # noqa: SIM905
)
ENDINGS = frozenset(["al", "ed", "er", "ing", "ion", "ions", "ness", "tic"])
CONJUNCTIONS = frozenset(["and", "or", "und", "oder"])

_LINE_END = r"[^\S\n\r\f]*+[\n\r\f]\s*+"
_MARKS = regex.compile(
    rf"(?=[-\u2010{SOFT_HYPHEN}])(?<=(?<before>[\w-]{{0,40}}\w))(?<hyphen>.)(?<gap>{_LINE_END})"
    r"(?=(?<after>[^\W_][\w-]{0,40}))"
    rf"|[{''.join(SPELLINGS)}]"
    r"|[^\p{M}\s]\p{M}++|[\u1100-\u11ff]{2,3}"  # Accents, and Korean syllables, in their parts.
)
_ODD_CHARACTER = regex.compile(rf"[{''.join(SPELLINGS)}\p{{M}}\u1100-\u11ff]")
_BROKEN_WORD = regex.compile(f"-{_LINE_END}")


class Edit(NamedTuple):
    """Read `text` in place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


def clean_text(text: str) -> str:
    """The words on one line: whole again, without ligatures or invisible characters, in NFC."""
    pieces, reached = [], 0
    for start, end, replacement in spelling_edits(text):
        pieces += [text[reached:start], replacement]
        reached = end
    return " ".join("".join([*pieces, text[reached:]]).split())


def spelling_edits(text: str) -> Iterator[Edit]:
    """All that `clean_text` changes inside words, in text order."""
    is_plain = text.isascii() or not _ODD_CHARACTER.search("".join(set(text)))
    if is_plain and not _BROKEN_WORD.search(text):
        return
    for match in _MARKS.finditer(text):
        if match["hyphen"]:
            yield from _line_end_edits(match)
        elif (spelled := _spelled(match[0])) != match[0]:
            yield Edit(match.start(), match.end(), spelled)


def keeps_hyphen(before: str, after: str) -> bool:
    """Whether a word that a line break parts at a hyphen has that hyphen wherever it stands."""
    left, right = before.rsplit("-", 1)[-1], after.split("-", 1)[0]
    if not (left[-1:].isalpha() and right[:1].isalpha()) or left == "Mc":
        return left != "Mc"
    if right[0].isupper() != left.isupper():
        return True
    first, last, words = left.lower(), right.lower(), _english_words()
    if (
        last in words
        and len(last) > 4
        and (first == "co" or first in ("re", "pre") and last[0] == "e")
    ):
        return True
    if first + last in words:
        return False
    if first in FIRST_PARTS or last in LAST_PARTS or len(first) == 1:
        return True
    if last not in words or last in ENDINGS:
        return False
    if len(last) > 5 and last.endswith(("ed", "ing")):
        return True
    if (left, right) != (before, after):  # As in "state-of-the-art".
        return first in words
    return first in words and len(last) > 2 and not left.istitle()


def _line_end_edits(match: regex.Match) -> Iterator[Edit]:
    start, end = match.span()
    before, after = _spelled(match["before"]), _spelled(match["after"])
    if match["hyphen"] == SOFT_HYPHEN:
        yield Edit(start, end, "")
    elif match["gap"].count("\n") > 1 and not after[0].islower():
        return  # A new paragraph.
    elif after in CONJUNCTIONS and before.lower() + after not in _english_words():
        return  # As in "pre- and post-war".
    elif keeps_hyphen(before, after):
        if match["hyphen"] != "-":
            yield Edit(start, start + 1, "-")
        yield Edit(start + 1, end, "")
    else:
        yield Edit(start, end, "")


def _spelled(text: str) -> str:
    return unicodedata.normalize("NFC", "".join(SPELLINGS.get(char, char) for char in text))


@cache
def _english_words() -> Container[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker(language="en").word_frequency.dictionary)
