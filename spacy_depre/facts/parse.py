"""A parsed Doc as plain lists, which rules read many times faster than Tokens."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from spacy.tokens import Doc, Span

from ..annotations.tokens import strings_of

SUBJECTS = ("nsubj", "nsubjpass")
# No rule looks further up a tree.
MAX_DEPTH = 12


def has_english_parse(doc: Doc) -> bool:
    return doc.lang_ == "en" and doc.has_annotation("DEP") and doc.has_annotation("TAG")


class Parse:
    """Words are numbered without white space, so that a line break changes nothing.

    `words` are in lower case. `words`, `tags` and `deps` end in a few "", so that a rule can
    look past either end.
    """

    def __init__(self, doc: Doc) -> None:
        self.doc = doc
        array = doc.to_array(["LOWER", "TAG", "DEP", "HEAD", "SENT_START", "IS_SPACE", "IS_LOWER"])
        lowers, tags, deps, heads, starts, is_space, is_lower = array.T
        kept = np.flatnonzero(is_space == 0)
        before = np.concatenate([[0], np.cumsum(is_space == 0)])
        self.tokens: list[int] = kept.tolist()
        self._words_before: list[int] = before.tolist()
        self.words, self.tags, self.deps = (
            [*strings_of(doc, ids[kept]), "", "", ""] for ids in (lowers, tags, deps)
        )
        self.heads: list[int] = (before[kept + heads[kept].view(np.int64) + 1] - 1).clip(0).tolist()
        self.sentences: list[int] = np.cumsum(starts == 1)[kept].tolist()
        self.is_lower: list[int] = is_lower[kept].tolist()
        self._children: dict[int, list[int]] | None = None

    def __len__(self) -> int:
        return len(self.tokens)

    def place(self, span: Span) -> tuple[int, int]:
        return self._words_before[span.start], self._words_before[span.end]

    def span(self, start: int, end: int, label: str) -> Span:
        return Span(self.doc, self.tokens[start], self.tokens[end - 1] + 1, label)

    def text(self, word: int) -> str:
        return self.doc[self.tokens[word]].text

    def root(self, start: int, end: int) -> int:
        """The last word of a phrase that depends on none of its others."""
        for word in range(end - 1, start, -1):
            head = self.heads[word]
            if (head == word or not start <= head < end) and self.deps[word] != "punct":
                return word
        return start

    def children(self, word: int) -> list[int]:
        if self._children is None:
            self._children = defaultdict(list)
            for child, head in enumerate(self.heads):
                if child != head:
                    self._children[head].append(child)
        return self._children[word]

    def child(self, word: int, *deps: str) -> int | None:
        for child in self.children(word):
            if self.deps[child] in deps:
                return child
        return None

    def ancestors(self, word: int) -> Iterator[int]:
        for _ in range(MAX_DEPTH):
            if self.heads[word] == word:
                return
            yield (word := self.heads[word])

    def phrase_head(self, word: int) -> int:
        """The word that has a noun's place in the clause: "lawyer" in "his lawyer, Brenn, said"."""
        return self.heads[word] if self.deps[word] == "appos" else word


def describing_nouns(parse: Parse, start: int, root: int) -> list[int]:
    """The nouns in "singer Brenn", "Brenn, a singer", "a singer, Brenn" and "Brenn is a singer"."""
    head, dep = parse.heads[root], parse.deps[root]
    nouns = [word for word in parse.children(root) if parse.deps[word] == "appos"]
    if parse.deps[start - 1] in ("compound", "nmod") and parse.heads[start - 1] >= start:
        nouns.append(start - 1)
    if dep == "appos":
        nouns.append(head)
    elif dep in SUBJECTS and (predicate := parse.child(head, "attr", "oprd")) is not None:
        nouns.append(predicate)
    for noun in nouns[:]:
        if (other := parse.child(noun, "conj")) is not None and parse.tags[other] == "NN":
            nouns.append(other)
    return [noun for noun in nouns if parse.tags[noun] in ("NN", "NNP")]


def owner(parse: Parse, noun: int) -> int | None:
    """The head of X in "X's chairman", "X chairman" and "chairman of X"."""
    if (word := parse.child(noun, "poss")) is not None:
        return word
    for word in parse.children(noun):
        if parse.deps[word] == "prep" and parse.words[word] in ("of", "at", "for"):
            return parse.child(word, "pobj")
    return None
