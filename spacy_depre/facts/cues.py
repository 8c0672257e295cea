"""The words that deny, hedge or date a finding, from a language's file and a user's settings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import srsly

from .word_lists import WORDS_FOLDER

# These govern a clause or a noun, and come in many forms.
GOVERNORS = (
    *("denials", "exclusions", "failures", "suppositions", "plans", "agreements", "doubts"),
    *("proofs", "reports", "givens", "inquiries", "effects"),
)
KINDS = (
    *("negators", "negative_determiners", "negative_prepositions", "negative_predicates"),
    *("negative_triggers", "modals", "firm_modals", "hedges", "conditions", *GOVERNORS, "pseudo"),
    *("near_misses", "intentions", "formers", "departures", "states"),
)
_INFLECTED = frozenset({*GOVERNORS, "intentions", "departures"})
# The most words before "to" in a headline such as "Norvik Group to buy Tessel".
HEADLINE_SUBJECT = 4
# Without a cue of another kind in the sentence, these change nothing.
_IDLE = frozenset({"proofs", "reports", "givens", "effects", "pseudo"})


class Cue(NamedTuple):
    """`start` and `end` count a sentence's words."""

    start: int
    end: int
    kinds: frozenset[str]

    @property
    def is_firm(self) -> bool:
        """Whether it says that something is going to happen, and not just that it may."""
        return not self.kinds.isdisjoint(("intentions", "agreements"))


class Lexicon:
    """The cues that ship for a language, if any do, and those in `extra`."""

    def __init__(self, lang: str | None, extra: Mapping[str, Sequence[str]]) -> None:
        shipped = _shipped(lang)
        self.grammar: dict[str, frozenset[str]] = defaultdict(frozenset)
        self.grammar |= {name: frozenset(words) for name, words in shipped["grammar"].items()}
        kinds: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for kind, phrases in (*shipped["cues"].items(), *extra.items()):
            for first, *rest in filter(None, (phrase.lower().split() for phrase in phrases)):
                for form in _forms(first, shipped["endings"] if kind in _INFLECTED else {}):
                    kinds[form, *rest].add(kind)
        self.phrases = {words: frozenset(own) for words, own in kinds.items()}
        self.longest: dict[str, int] = {}
        for words in self.phrases:
            self.longest[words[0]] = max(len(words), self.longest.get(words[0], 0))
        # These may be a verb and its particle, with other words between them.
        self._particles: dict[str, set[str]] = defaultdict(set)
        for words, own in self.phrases.items():
            if len(words) == 2 and own.intersection(_INFLECTED) - _IDLE:
                self._particles[words[0]].add(words[1])
        self._alarms = {"?", *self.grammar["falsities"], *self.grammar["under_way"]}
        self._roles = self.grammar["posts"] | self.grammar["parts"]
        self._futures = self.grammar["futures"] | self.grammar["hearsay"]

    def may_qualify(self, words: Sequence[str]) -> bool:
        """A quick test, by which most sentences need no tree."""
        if not self._alarms.isdisjoint(words) or words[0] in self.grammar["inversions"]:
            return True
        if not self.grammar["pasts"].isdisjoint(words) and not self._roles.isdisjoint(words):
            return True
        if "to" in words:
            before = (words[i - 1] for i, word in enumerate(words) if word == "to")
            if "to" in words[: HEADLINE_SUBJECT + 1] or not self._futures.isdisjoint(before):
                return True
        if any(self._particles[w].intersection(words) for w in self._particles.keys() & words):
            return True
        return any(cue.kinds - _IDLE for cue in self.find(words))

    def find(self, words: Sequence[str]) -> Iterator[Cue]:
        """The longest phrase at each place, without overlaps."""
        reached = 0
        for start, word in enumerate(words):
            if start < reached or word not in self.longest:
                continue
            for end in range(min(start + self.longest[word], len(words)), start, -1):
                if kinds := self.phrases.get(tuple(words[start:end])):
                    reached = end
                    if "pseudo" not in kinds:
                        yield Cue(start, end, kinds)
                    break


@cache
def _shipped(lang: str | None) -> Any:
    path = WORDS_FOLDER / f"cues_{lang}.yml"
    return srsly.read_yaml(path) if path.exists() else {"endings": {}, "cues": {}, "grammar": {}}


def _forms(word: str, endings: Mapping[str, Sequence[str]]) -> Iterator[str]:
    yield word
    for old, others in endings.items():
        if word.endswith(old):
            yield from (word.removesuffix(old) + new for new in others)
