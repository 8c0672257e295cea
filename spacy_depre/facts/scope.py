"""Whether a relation or an event lies in the scope of a cue."""

import re
from collections.abc import Collection, Sequence
from functools import partial

from .clauses import ClauseTree
from .cues import Lexicon
from .factuality import STATED, Factualities, Factuality
from .marks import Marks


class Scopes:
    """One sentence. `triggers` are those of its events that have an event as an argument."""

    def __init__(
        self, tree: ClauseTree, lexicon: Lexicon, triggers: Collection[int | None]
    ) -> None:
        self.tree, self.marks = tree, Marks(tree, lexicon)
        self.lexicon = lexicon
        self._factualities = partial(Factualities, tree, self.marks, triggers)

    def of_event(self, label: str, trigger: int, arguments: Sequence[int]) -> Factuality:
        """The trigger "lack" denies an event, unless its label is one such as Lack or Negative."""
        factuality = self._factualities().of(trigger)
        if self.marks.has(trigger, "negative_triggers") and not self._is_negative(label):
            factuality = factuality._replace(
                negation=factuality.negation or self.marks.cues[trigger]
            )
        for word in (trigger, *arguments):
            factuality = self._with_argument(factuality, [word, self._phrase(word, None)])
        return factuality

    def of_relation(self, arguments: Sequence[int]) -> Factuality:
        """A relation is stated by the innermost clause on the path between its arguments."""
        tree = self.tree
        chains = [tree.ancestry(word) for word in arguments]
        shared = set(chains[0]).intersection(*chains[1:])
        top = next((word for word in chains[0] if word in shared), None)
        if top is None or any(map(self._is_relative, arguments)):
            return STATED
        branches = [chain[: chain.index(top)] for chain in chains]
        below = {word for branch in branches for word in branch}
        if all(tree.roles[word] == "conjunct" and not tree.is_verb(word) for word in below):
            return self._of_conjuncts(top, below)
        # In "the merger of X with Y", parsers often hang "with Y" on X.
        if top in arguments and all(tree.roles[word] == "oblique" for word in (top, *below)):
            noun = tree.heads[top]
            if noun is not None and not tree.is_clause(noun):
                return self._of_conjuncts(top, below)
        phrases = [self._phrase(word, top) for word in arguments]
        path = below if self._is_apposition(min(arguments), max(arguments), top) else {top, *below}
        clauses = [sum(map(tree.is_clause, branch[1:])) for branch in branches]
        inner = [max(zip(clauses, phrases, strict=True))[1]] if max(clauses) else phrases
        starts = {tree.heads[word] for word in inner if word != top} - {top} or path & {top}
        if not starts or (verb := self._final_verb(top, arguments)) is None:
            factualities = self._factualities(path, {*arguments, *phrases}, top)
        else:
            factualities, starts = self._factualities({verb, *path}, arguments, verb), {verb}
        factuality = STATED
        for start in sorted(word for word in starts if word is not None):
            factuality |= factualities.of(start)
        for branch in branches:
            factuality = self._with_argument(factuality, branch)
        return factuality

    def _is_negative(self, label: str) -> bool:
        words = re.findall(r"[^\W_]+", label.lower())
        return any("negative_triggers" in self.lexicon.phrases.get((word,), ()) for word in words)

    def _of_conjuncts(self, first: int, others: Collection[int]) -> Factuality:
        """In "X and Y deny that they merged", the words that relate them lie off the path."""
        tree = self.tree
        word = first if tree.is_clause(first) else tree.heads[first]
        if word is None:
            return STATED
        factualities = self._factualities({word, first, *others}, {first, *others})
        while tree.roles[first] in ("subject", "patient") and (inner := self._complements(word)):
            word = inner[0]
        return factualities.of(word)

    def _complements(self, word: int) -> list[int]:
        tree, governor = self.tree, self.marks.governor
        others = tree.with_role(word, "object", "oblique", "relative")
        return tree.with_role(word, "complement") or [
            w for w in others if governor(word) or governor(w)
        ]

    def _with_argument(self, factuality: Factuality, upwards: Collection[int]) -> Factuality:
        """The cue of "Z, not Y" denies it of Y, and that of "not Z but Y" does not.

        `upwards` has an argument and the words above it.
        """
        tree, marks = self.tree, self.marks
        for word in upwards:
            if tree.is_clause(word):
                break
            cue = marks.excluded.get(word)
            if tree.roles[word] == "oblique":
                cue = cue or marks.negated.get(word)
            if cue:
                return factuality._replace(negation=factuality.negation or cue)
            if tree.roles[word] == "conjunct" and marks.follows(word, "contrasts"):
                is_earlier = factuality.negation and factuality.negation.end < tree.first_word(word)
                return factuality._replace(negation=None) if is_earlier else factuality
        return factuality

    def _phrase(self, word: int, top: int | None) -> int:
        """The word that stands for an argument in its clause: "rival" in "its rival, Tessel"."""
        tree = self.tree
        while word != top and tree.roles[word] in ("conjunct", "apposition"):
            head = tree.heads[word]
            if head is None or tree.is_verb(head):
                break
            word = head
        return word

    def _is_relative(self, word: int) -> bool:
        """A sentence with "her husband, Y" states the marriage, whatever else it says."""
        tree = self.tree
        before = tree.first_word(word) - 1
        near = [child for child in tree.children[word] if tree.roles[child] != "conjunct"]
        near += [before, before - (tree.words[before] == ",")]
        return any(other >= 0 and self.marks.is_in(other, "relatives") for other in near)

    def _is_apposition(self, first: int, last: int, top: int) -> bool:
        """Parsers often hang both halves of "Norvik, the owner of Tessel, ..." on the verb."""
        tree = self.tree
        opens = tree.words[first + 1] == "," and tree.tags[first + 2 :][:1] in (["DT"], ["ART"])
        return opens and last < top and not any(map(tree.is_verb, range(first, last)))

    def _final_verb(self, top: int, arguments: Sequence[int]) -> int | None:
        """In German's "dass X für Y arbeitet", parsers often hang "für Y" on the subject."""
        tree, last = self.tree, max(arguments)
        hangs_on_subject = top in arguments and (tree.labels[top], tree.labels[last]) == (
            "sb",
            "mnr",
        )
        is_final = hangs_on_subject and tree.heads[top] == last + 1
        return last + 1 if is_final and tree.with_role(last + 1, "marker") else None
