"""Aliases that a text states: "A (B)" for an abbreviation, and "A, also known as B"."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import dropwhile

from .findings import Mention
from .names import kind_of, read_name, words_of
from .short_forms import abbreviates, initials
from .word_lists import word_list

# The most characters between a name and its alias, and the most aliases in one list.
MAX_GAP = 70
MAX_LIST = 20

_OPENING = re.compile(r"\s*[\"”]?\s*[(\[][\s,;]*")
_GLOSS = re.compile(r"\s*[\"”]?\s*\([\s,;]*(?:[A-Z]\w+\s*:|or(?: the)?\s|oder\s)\s*[\"“]?\s*")
_CLOSING = re.compile(r"\s*[\"”'’]?\s*(?:[,.;:)\]—–]|$)")
_QUOTED = re.compile(r"\s*[\"”]?\s*\(\s*(?:the\s+)?[\"“„]\s*", re.IGNORECASE)
_OR = re.compile(r"\s*,?\s*(?:or|oder)\s+")
_SENTENCE_END = re.compile(r"[a-z]{2}[.!?]|[!?]|^\s*\.\s+[A-Z]")
_COLON = re.compile(r"\s*:")
_OWNER = re.compile(r"\s*['’]s\b")


class Definitions:
    """`mentions` are in text order, and may nest."""

    def __init__(self, text: str, mentions: Sequence[Mention]) -> None:
        self.text, self.mentions = text, mentions
        self.starts = [mention.start for mention in mentions]

    def __iter__(self) -> Iterator[tuple[int, int]]:
        """Pairs of positions among the mentions. Of nested ones, the longest that fits counts."""
        defined = set()
        for first, mention in enumerate(self.mentions):
            second = self._next(mention)
            if second is None or second in defined or kind_of(mention.type) == "value":
                continue
            # In "a Dane, known as Brenn", the first is no name.
            if mention.type == "NORP" != self.mentions[second].type:
                continue
            gap = self.text[mention.end : self.mentions[second].start]
            if self._is_definition(mention, gap, self.mentions[second]):
                aliases = [second]
            elif self._is_alias_phrase(first, gap, second):
                aliases = self._listed(second)
                # A list after "short for" is one name, and its items are no aliases.
                if len(aliases) > 1 and "for" in gap.split():
                    continue
            else:
                continue
            defined.add(second)
            yield from ((first, alias) for alias in aliases)

    def _next(self, mention: Mention) -> int | None:
        """The longest of the mentions that start next."""
        at = bisect_left(self.starts, mention.end)
        # In "Kusa (Sanskrit: कुश)", the language is no alias.
        if at < len(self.starts) and _COLON.match(self.text, self.mentions[at].end):
            at = bisect_left(self.starts, self.mentions[at].end)
        if at == len(self.starts) or self.starts[at] - mention.end > MAX_GAP:
            return None
        at = bisect_left(self.starts, self.starts[at] + 1) - 1
        return None if kind_of(self.mentions[at].type) == "value" else at

    def _is_definition(self, first: Mention, gap: str, second: Mention) -> bool:
        if not _CLOSING.match(self.text, second.end):
            return False
        if _QUOTED.fullmatch(gap):
            return True
        same_type, in_brackets = first.type == second.type, bool(_OPENING.fullmatch(gap))
        if same_type and (_GLOSS.fullmatch(gap) or in_brackets and _may_gloss(first, second)):
            return True
        if not in_brackets and not _OR.fullmatch(gap):
            return False
        short, long = sorted((first, second), key=lambda mention: len(mention.text))
        return _is_abbreviation(short.text, long, loosely=same_type and in_brackets)

    def _is_alias_phrase(self, first: int, gap: str, second: int) -> bool:
        words = words_of(gap.casefold())
        if words and words[-1] in word_list("articles"):
            del words[-1]
        name, alias = self.mentions[first], self.mentions[second]
        if not words or words[0] not in _openers():
            return False
        if _SENTENCE_END.search(gap) or _OWNER.match(self.text, alias.end):
            return False
        if " ".join(words) in word_list("weak_alias_phrases"):
            set_off = gap.strip()[0] in ",;()" and _CLOSING.match(self.text, alias.end)
            return name.type == alias.type and bool(set_off)
        fillers = len(words) - len(list(dropwhile(word_list("alias_fillers").__contains__, words)))
        phrases = [" ".join(words[start:]) for start in range(fillers + 1)]
        stated = not word_list("alias_phrases").isdisjoint(phrases)
        aside = gap.strip()[0] in ",;(—–"
        if fillers and (aside or "was" in words or "is" in words):
            closed = _CLOSING.match(self.text, alias.end)
            stated |= bool(closed) and phrases[fillers] in word_list("filled_alias_phrases")
        if not stated or not (aside or len(words) > 1 or words[0] in ("aka", "alias", "dba")):
            return False
        # In "Ida Brenn of Orvane, known as The Closer", the nearest name is not the one meant.
        before = self.mentions[first - 1] if first else name
        near = 0 <= name.start - before.end <= 25 and "." not in self.text[before.end : name.start]
        return name.type == alias.type or not (near and before.type == alias.type)

    def _listed(self, first: int) -> list[int]:
        """The aliases in "B, C and D". In "B, and C bought", the list has only B."""
        items, sure = [first], 1
        while len(items) < MAX_LIST and (at := self._next(self.mentions[items[-1]])) is not None:
            gap = self.text[self.mentions[items[-1]].end : self.mentions[at].start]
            words = [word for word in words_of(gap) if word not in word_list("articles")]
            is_last = len(words) == 1 and words[0] in word_list("list_words")
            if (words and not is_last) or set(gap) & set(".;()"):
                break
            if is_last and "," in gap and len(items) == 1:
                break
            items.append(at)
            closing = _CLOSING.match(self.text, self.mentions[at].end)
            if closing and (is_last or "/" in gap or ")" in closing[0]):
                sure = len(items)
            if is_last:
                break
        return items[:sure]


@cache
def _openers() -> set[str]:
    lists = ("alias_phrases", "weak_alias_phrases", "alias_fillers")
    return {phrase.split()[0] for name in lists for phrase in word_list(name)}


def _is_abbreviation(short: str, long: Mention, *, loosely: bool) -> bool:
    name, abbreviation = read_name(long.text, long.type), read_name(short, "")
    letters = "".join(abbreviation.words)
    if not abbreviation.is_acronym:
        return False
    if letters in word_list("exchanges") and name.kind == "organization":
        return letters in initials(name) or "exchange" in name.words
    if abbreviates(short, long.text, by_words=name.kind != "other" and len(name.words) > 1):
        return True
    # Its other letters may come from a longer name, or from another language.
    shared = sum(word[0] in letters for word in name.words)
    return (
        loosely
        and short[0] == long.text[0]
        and (name.kind == "other" or 2 * shared > len(letters))
        and len(long.text.split()) > 1
    )


def _may_gloss(first: Mention, second: Mention) -> bool:
    """Brackets after a person, firm or place often hold a party, an owner or a region instead."""
    latin = [bool(re.search("[A-Za-z]", mention.text)) for mention in (first, second)]
    return kind_of(first.type) == "other" or latin[0] != latin[1]
