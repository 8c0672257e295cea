"""A sentence's parse in one shape, whether its labels are ClearNLP's, TIGER's or UD's.

As in Universal Dependencies, content words are the heads: auxiliaries, copulas and prepositions
hang from them, and every conjunct hangs from the first. White space is left out.
"""

from bisect import bisect_left
from collections.abc import Iterator

from spacy.tokens import Span

_LABELS = {
    "subject": "nsubj csubj sb",
    "patient": "nsubjpass csubjpass nsubj:pass csubj:pass",
    "object": "dobj obj oa oa2 og",
    "predicate": "attr acomp oprd pd",
    "complement": "ccomp xcomp oc re",
    "relative": "relcl acl acl:relcl rc",
    "adverbial": "advcl",
    "oblique": "prep agent dative obl iobj mnr op pg sbp da cvc",
    "conjunct": "conj cj",
    "conjunction": "cc cd",
    "apposition": "appos app",
    "auxiliary": "aux auxpass aux:pass cop",
    "marker": "mark case cp pm",
    "particle": "prt compound:prt svp",
    "possessor": "poss nmod:poss",
}
_ROLES = {label: role for role, labels in _LABELS.items() for label in labels.split()}
_COPULAS = {
    *("be", "is", "are", "was", "were", "been", "being", "'s", "’s", "'re"),
    *("remain", "remains", "remained", "prove", "proves", "proved"),
    *("ist", "sind", "war", "waren", "sei", "seien", "sein", "gewesen", "bleibt"),
}
FINITE_TAGS = ("VBD", "VBZ", "VBP", "MD", "VVFIN", "VAFIN", "VMFIN")


class ClauseTree:
    """Words are numbered from 0. A root's head is None."""

    def __init__(self, sentence: Span) -> None:
        self.tokens = [token for token in sentence if not token.is_space]
        self.places = [token.i for token in self.tokens]
        numbers = {place: number for number, place in enumerate(self.places)}
        self.words = [token.lower_ for token in self.tokens]
        self.tags = [token.tag_ or token.pos_ for token in self.tokens]
        self.labels = [token.dep_ for token in self.tokens]
        self.roles = [_ROLES.get(label, "modifier") for label in self.labels]
        self.heads: list[int | None] = []
        self.children: list[list[int]] = [[] for _ in self.tokens]
        for number, token in enumerate(self.tokens):
            head = numbers.get(token.head.i)
            if head is None:
                head = next((numbers[t.i] for t in token.ancestors if t.i in numbers), None)
            self.heads.append(None if head == number else head)
            if head is not None and head != number:
                self.children[head].append(number)
        # From the right, so that "according" finds the noun that has taken the place of "to".
        for word in reversed(range(len(self.words))):
            self._normalize(word)
        for word in range(len(self.words)):
            self._flatten(word)

    def root_of(self, span: Span) -> int | None:
        """The word of `span` that is nearest to the root, and of several such the last."""
        inside = range(bisect_left(self.places, span.start), bisect_left(self.places, span.end))
        tops = [word for word in reversed(inside) if self.heads[word] not in inside]
        if len(tops) > 1:
            tops.sort(key=lambda word: len(self.ancestry(word)))
        return tops[0] if tops else None

    def ancestry(self, word: int) -> list[int]:
        """From `word` up to its root."""
        chain = [word]
        while (head := self.heads[chain[-1]]) is not None and len(chain) <= len(self.words):
            chain.append(head)
        return chain

    def with_role(self, word: int, *roles: str) -> list[int]:
        return [child for child in self.children[word] if self.roles[child] in roles]

    def first_word(self, word: int) -> int:
        """Where the phrase that `word` heads starts, not counting a conjunction or punctuation."""
        while earlier := [c for c in self.children[word] if c < word and self._is_content(c)]:
            word = min(earlier)
        return word

    def is_verb(self, word: int) -> bool:
        return self.tags[word].startswith(("V", "MD", "AUX"))

    def is_adjective(self, word: int) -> bool:
        return self.tags[word].startswith(("JJ", "ADJ"))

    def is_adverb(self, word: int) -> bool:
        return self.tags[word].startswith(("RB", "ADV"))

    def is_nominal(self, word: int) -> bool:
        """A noun, a name or an adjective."""
        return self.tags[word].startswith(("N", "PROPN")) or self.is_adjective(word)

    def is_possessive(self, word: int) -> bool:
        """Whether it is a pronoun such as "its"."""
        return self.tags[word] in ("PRP$", "PPOSAT")

    def is_clause(self, word: int) -> bool:
        """A verb, or a word with a copula. "Based" in "Oslo-based firm" heads no clause."""
        if self.is_verb(word):
            return self.labels[word] not in ("amod", "compound")
        return bool(self.with_role(word, "auxiliary", "subject", "patient"))

    def is_definite(self, word: int) -> bool:
        """Whether a noun has a determiner or an owner."""
        return any(self.labels[child] in ("det", "poss") for child in self.children[word])

    def is_finite(self, word: int) -> bool:
        return any(self.tags[w] in FINITE_TAGS for w in (word, *self.with_role(word, "auxiliary")))

    def is_passive(self, word: int) -> bool:
        auxiliaries = [self.words[w] for w in self.with_role(word, "auxiliary")]
        is_german = any(w.startswith(("wurde", "wird", "werde", "worden")) for w in auxiliaries)
        return bool(self.with_role(word, "patient")) or (is_german and self.tags[word] == "VVPP")

    def _is_content(self, word: int) -> bool:
        return self.roles[word] != "conjunction" and self.labels[word] != "punct"

    def _normalize(self, word: int) -> None:
        tag = self.tags[word]
        if tag == "TO" and self.roles[word] == "auxiliary":
            self.roles[word] = "marker"
        elif tag == "PPOSAT":
            self.roles[word] = "possessor"
        elif self.children[word]:
            for child, role in self._content_words(word):
                self._promote(child, word, role)
                break

    def _content_words(self, word: int) -> Iterator[tuple[int, str]]:
        """If `word` is a function word, the child to take its place, and its own new role."""
        tag = self.tags[word]
        for child in reversed(self.children[word]) if tag[:2] == "AP" else self.children[word]:
            label = self.labels[child]
            is_object = label in ("pobj", "pcomp") or (label == "nk" and tag.startswith("AP"))
            is_according = tag == "VBG" and label == self.labels[word] == "prep"
            if is_object or is_according:
                yield child, "marker"
            elif (
                self.roles[child] == "predicate"
                and self.words[word] in _COPULAS
                or label == "oc"
                and tag.startswith(("VA", "VM"))
                and self._is_bare(child)
            ):
                yield child, "auxiliary"

    def _is_bare(self, word: int) -> bool:
        return self.tags[word].endswith(("INF", "PP")) and not self.with_role(word, "marker")

    def _promote(self, child: int, word: int, role: str) -> None:
        for other in list(self.children[word]):
            self._attach(other, self.heads[word] if other == child else child)
        self._attach(word, child)
        self.labels[child], self.roles[child] = self.labels[word], self.roles[word]
        if role == "marker" and self.roles[child] == "modifier" and self.labels[child] == "mo":
            self.roles[child] = "oblique"
        self.labels[word], self.roles[word] = role, role

    def _flatten(self, word: int) -> None:
        head = self.heads[word]
        if self.roles[word] == "conjunct":
            while head is not None and self.roles[head] in ("conjunct", "conjunction"):
                head = self.heads[head]
            if head is not None and head != self.heads[word]:
                self._attach(word, head)

    def _attach(self, word: int, head: int | None) -> None:
        if (old := self.heads[word]) is not None:
            self.children[old].remove(word)
        self.heads[word] = head
        if head is not None:
            self.children[head].append(word)
