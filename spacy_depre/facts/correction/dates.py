"""The two dates of a lifespan, which the recogniser joins or cuts in the wrong place."""

import re

from ..parse import Parse
from ..word_lists import word_list
from .edges import Mention

DASHES = ("-", "–", "—", "--")
# In the shapes of words: D is a day, M a month and Y a year.
_DATE = "DMY|MD,?Y|MY|Y"
_LONGEST = 4


def split_lifespans(parse: Parse, mentions: list[Mention]) -> list[Mention]:
    """Make two dates of "(4 May 1901 – 2 June 1980)". Only a range that ends a bracket counts."""
    words = parse.words
    for dash in [word for word, text in enumerate(words) if text in DASHES]:
        before = "".join(map(_shape, words[max(dash - _LONGEST, 0) : dash]))
        after = "".join(map(_shape, words[dash + 1 : dash + _LONGEST + 2]))
        first, last = re.search(f"({_DATE})$", before), re.match(rf"({_DATE})\)", after)
        if first and last:
            start, end = dash - len(first[1]), dash + 1 + len(last[1])
            pieces = [each for each in mentions if each.start < end and start < each.end]
            if not any(each.is_fixed or each.label not in ("DATE", "CARDINAL") for each in pieces):
                mentions = [each for each in mentions if each not in pieces]
                mentions += [Mention(start, dash, "DATE"), Mention(dash + 1, end, "DATE")]
    return mentions


def _shape(word: str) -> str:
    if word.isdecimal():
        return "D" if len(word) <= 2 else "Y" if len(word) <= 4 else "_"
    return "M" if word.rstrip(".") in word_list("months") else word if word in (",", ")") else "_"
