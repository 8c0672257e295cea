"""Many dependency patterns at once, quickly and in bounded time.

spaCy's DependencyMatcher tries every combination of the tokens that fit each node of a pattern.
So it runs only the patterns whose words are in a sentence, once those tokens have been counted.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import (
    DEP,
    ENT_ID,
    ENT_IOB,
    ENT_KB_ID,
    ENT_TYPE,
    HEAD,
    LEMMA,
    MORPH,
    NORM,
    POS,
    TAG,
)
from spacy.matcher import DependencyMatcher, Matcher
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from .paths import Pattern

MAX_COMBINATIONS = 200_000
WORD_FORMS: Any = ["ORTH", "LOWER", "LEMMA", "NORM"]
COLUMNS: Any = [TAG, POS, MORPH, LEMMA, NORM, HEAD, DEP, ENT_IOB, ENT_TYPE, ENT_KB_ID, ENT_ID]

Match = dict[str, Token]


class Rule(NamedTuple):
    """A `pattern` for a relation `label`. `name` is its place in the schema.

    `in_brackets` says whether an argument may stand in brackets that its head is outside of.
    A rule with a `detail` (its name and a role) leads from the argument in that role, which is its
    node `head`, to the detail's value, which is its node `tail`.
    """

    label: str
    name: str
    pattern: Pattern
    in_brackets: bool
    detail: tuple[str, str] | None = None


class RuleMatcher:
    def __init__(self, vocab: Vocab, rules: Sequence[Rule]) -> None:
        self.rules = rules
        self._compiled = [_CompiledRule(vocab, rule) for rule in rules]

    def __call__(self, sentences: Sequence[Span]) -> Iterator[tuple[Rule, Match | None]]:
        """The matches in sentences of one Doc. None stands for a rule that would take too long."""
        if not sentences:
            return
        doc = sentences[0].doc
        forms, array = doc.to_array(WORD_FORMS), doc.to_array(COLUMNS)
        for sentence in sentences:
            words = set(forms[sentence.start : sentence.end].ravel().tolist())
            possible = [
                each for each in self._compiled if not any(map(words.isdisjoint, each.words))
            ]
            if possible:
                alone = _alone(sentence, array)
                for each in possible:
                    yield from ((each.rule, match) for match in each.matches(sentence, alone))


class _CompiledRule:
    """A sentence can match only if it has a word of each set in `words`."""

    def __init__(self, vocab: Vocab, rule: Rule) -> None:
        self.rule = rule
        self.names = [node["RIGHT_ID"] for node in rule.pattern]
        self.tree, self.nodes = DependencyMatcher(vocab), Matcher(vocab, validate=False)
        self.tree.add("rule", [rule.pattern])
        self.words = []
        for number, node in enumerate(rule.pattern):
            self.nodes.add(f"node {number}", [[node["RIGHT_ATTRS"]]])
            for attribute, value in node["RIGHT_ATTRS"].items():
                choices = value.get("IN") if isinstance(value, dict) else [value]
                if attribute.upper() in (*WORD_FORMS, "TEXT") and choices:
                    self.words.append({vocab.strings.add(str(word)) for word in choices})

    def matches(self, sentence: Span, alone: Doc) -> Iterator[Match | None]:
        counts = Counter(key for key, *_ in self.nodes(alone))
        if len(counts) < len(self.names):
            return
        if prod(counts.values()) > MAX_COMBINATIONS:
            yield None
            return
        for _, places in self.tree(alone):
            yield {name: sentence[i] for name, i in zip(self.names, places, strict=True)}


def _alone(sentence: Span, array: Any) -> Doc:
    """A Doc of the sentence. `Span.as_doc` would go through the whole document for each one."""
    words, spaces = [t.text for t in sentence], [bool(t.whitespace_) for t in sentence]
    rows = array[sentence.start : sentence.end].copy()
    heads = rows[:, COLUMNS.index(HEAD)]
    targets = heads.astype(np.int64) + np.arange(len(rows))
    heads[(targets < 0) | (targets >= len(rows))] = 0
    return Doc(sentence.vocab, words=words, spaces=spaces).from_array(COLUMNS, rows)
