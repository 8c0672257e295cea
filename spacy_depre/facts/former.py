"""Whether a relation once held and has ended: "former chairman", "left", or just "worked for"."""

from collections.abc import Collection

from .clauses import ClauseTree
from .cues import Cue
from .marks import Marks


class Endings:
    """The cues of one relation. `path` has the words that link its arguments."""

    def __init__(self, tree: ClauseTree, marks: Marks, path: Collection[int]) -> None:
        self.tree, self.marks, self.path = tree, marks, path

    def is_departure(self, verb: int) -> bool:
        """ "Left Orvane for Tessel" is one from Orvane, but not from Tessel."""
        others = [word for word in self.tree.with_role(verb, "oblique") if word in self.path]
        is_arrival = any(self.marks.marked_by(word, "destinations") for word in others)
        return self.marks.has(verb, "departures") and not is_arrival

    def of_noun(self, noun: int) -> Cue | None:
        """For a relation that a noun states, as "chairman" does in "Orvane's former chairman"."""
        tree, marks = self.tree, self.marks
        for word, cue in marks.cues.items():
            if word == cue.start and "formers" in cue.kinds and self._modifies(cue, noun):
                return cue
        while tree.roles[noun] == "conjunct" and not tree.is_clause(noun):
            if (first := tree.heads[noun]) is None or tree.is_verb(first):
                break
            noun = first
        for copula in tree.with_role(noun, "auxiliary"):
            is_role = marks.is_in(noun, "posts") or marks.is_in(noun, "parts")
            if is_role and marks.is_in(copula, "pasts") and self._is_over(noun):
                return Cue(copula, copula + 1, frozenset())
        verb = tree.heads[noun]
        if verb is not None and marks.marked_by(noun, "capacities"):  # "resigned as chairman"
            # Parsers often hang "as chairman" on the date or the firm before it.
            verb = next(filter(tree.is_verb, tree.ancestry(verb)), verb)
            return self.of_verb(verb)
        return None

    def of_verb(self, verb: int) -> Cue | None:
        """For a relation that a verb states."""
        tree, marks = self.tree, self.marks
        for child in tree.children[verb]:
            if marks.has(child, "formers") and not marks.is_in(child, "only_before_nouns"):
                return marks.cues[child]
        start = min(tree.with_role(verb, "marker"), default=None)
        if start is not None and marks.has(start, "formers"):  # "used to own"
            return marks.cues[start]
        if self.is_departure(verb) and tree.tags[verb] in ("VBD", "VBN", "VBZ"):
            return marks.cues[verb]
        if marks.has(verb, "states") and self._is_over(verb):
            return marks.cues[verb]
        return None

    def _modifies(self, cue: Cue, noun: int) -> bool:
        """Parsers hang "former" on any word of "former Orvane chief executive Ida Brenn"."""
        tree = self.tree
        head = tree.heads[self.marks.head_of(cue)]
        if head == noun or (head is not None and tree.heads[noun] == head and self._shares(noun)):
            return cue.start < noun
        between = range(cue.end, noun)
        is_one_phrase = all(tree.is_nominal(w) or tree.words[w] == "-" for w in between)
        return cue.end <= noun and is_one_phrase and not self._is_adverb_of_time(cue)

    def _shares(self, noun: int) -> bool:
        """In "former chairman and president of X", but not "... and now president of X"."""
        tree = self.tree
        first = tree.heads[noun]
        if first is None or tree.roles[noun] != "conjunct" or tree.is_definite(noun):
            return False
        is_present = any(self.marks.is_in(word, "presents") for word in range(first, noun))
        return not is_present and not any(w < noun for w in tree.with_role(first, "oblique"))

    def _is_adverb_of_time(self, cue: Cue) -> bool:
        """ "Then Orvane chief Ida Brenn spoke", as against "the then chief"."""
        head = self.tree.heads[cue.start]
        return head is not None and self.tree.is_verb(head)

    def _is_over(self, word: int) -> bool:
        """A state in the past tense has ended, unless the tense only follows that of "said"."""
        tree, marks = self.tree, self.marks
        helpers = tree.with_role(word, "auxiliary")
        finite = [w for w in (*helpers, word) if tree.tags[w] in ("VBD", "VBZ", "VBP", "MD")]
        if not finite or tree.tags[finite[0]] != "VBD" or not tree.is_clause(word):
            return False
        head = tree.heads[word]
        is_reported = tree.roles[word] == "complement" and head is not None and head < word
        return not is_reported or marks.is_in(finite[0], "perfects")
