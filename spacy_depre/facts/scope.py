"""Whether a relation or an event lies in the scope of a cue."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from .clauses import ClauseTree
from .cues import Cue, Lexicon
from .factuality import STATED, Factualities, Factuality
from .former import Endings
from .marks import Marks


class Reading(NamedTuple):
    """What a sentence says of a finding. `ending` is the cue that it has ceased to hold."""

    factuality: Factuality = STATED
    ending: Cue | None = None


class Scopes:
    """One sentence. `triggers` are those of its events that have an event as an argument."""

    def __init__(
        self,
        tree: ClauseTree,
        lexicon: Lexicon,
        triggers: Collection[int | None],
        names: Collection[int],
    ) -> None:
        self.tree, self.marks = tree, Marks(tree, lexicon, names)
        self.lexicon = lexicon
        self._factualities = partial(Factualities, tree, self.marks, triggers)

    def of_event(self, label: str, trigger: int, arguments: Sequence[int]) -> Reading:
        """The trigger "lack" denies an event, unless its label is one such as Lack or Negative."""
        factuality = self._factualities().of(trigger)
        if self.marks.has(trigger, "negative_triggers") and not self._is_negative(label):
            factuality = factuality._replace(
                negation=factuality.negation or self.marks.cues[trigger]
            )
        for word in (trigger, *arguments):
            factuality = self._with_argument(factuality, [word, self._phrase(word, None)])
        return Reading(factuality, _no_longer(factuality))

    def of_relation(self, label: str, arguments: Sequence[int]) -> Reading:
        """A relation is stated by a noun phrase, or else by a clause, on its arguments' path."""
        tree = self.tree
        chains = [tree.ancestry(word) for word in arguments]
        shared = set(chains[0]).intersection(*chains[1:])
        top = next((word for word in chains[0] if word in shared), None)
        if top is None:
            return Reading()
        branches = [chain[: chain.index(top)] for chain in chains]
        path = {top}.union(*branches)
        named = {word for word in path if self._is_in_label(word, label)}
        noun = self._tying_noun(arguments, top, branches)
        if not any(map(tree.is_clause, named)) and self._is_presupposed(arguments, noun, named):
            factuality = Factuality(None, None if noun is None else self.marks.hedged.get(noun))
        else:
            factuality = self._of_path(arguments, top, branches)
        inner = (word for branch in branches for word in branch[1:] if tree.is_verb(word))
        verb, endings = next(inner, top), Endings(tree, self.marks, path)
        is_departure = endings.is_departure(verb)
        if self._has_part(label, "lasting") or (is_departure and verb in named):
            return Reading(factuality)
        if factuality == STATED:
            ending = endings.of_verb(verb) if noun is None else endings.of_noun(noun)
            return Reading(STATED, ending)
        if is_departure and (noun is not None or self._has_part(label, "standing")):
            return Reading()  # Whoever "will leave" or "has not left" is still there.
        return Reading(factuality, _no_longer(factuality))

    def _has_part(self, label: str, list_name: str) -> bool:
        return any(
            part.startswith(tuple(self.lexicon.grammar[list_name])) for part in _parts(label)
        )

    def _is_in_label(self, word: int, label: str) -> bool:
        """Whether the label is made from this word, as SUED is from "sue"."""
        text = self.tree.words[word]
        stem = text[:4] if len(text) > 4 else text[:3]
        return len(stem) > 2 and any(part.startswith(stem) for part in _parts(label))

    def _tying_noun(
        self, arguments: Sequence[int], top: int, branches: Sequence[Sequence[int]]
    ) -> int | None:
        """The noun that describes one argument by another: "chairman" in "X, chairman of Y"."""
        tree, marks = self.tree, self.marks
        for argument in arguments:
            # Parsers hang the words of "Orvane chairman Ida Brenn" in any order.
            before = tree.first_word(argument) - 1
            near = [w for w in tree.children[argument] if tree.roles[w] != "conjunct"]
            near += [before, before - (tree.words[before] == ",")]
            for word in near:
                is_between = min(arguments) < word < argument and tree.labels[word] == "compound"
                if word >= 0 and marks.is_in(word, "relatives"):
                    return word
                if is_between and argument == top and marks.is_in(word, "posts"):
                    return word
        for branch in branches:
            for word, head in zip(branch, [*branch[1:], top], strict=False):
                if tree.is_verb(head) or tree.roles[word] in ("subject", "patient", "relative"):
                    break
                is_role = any(marks.is_in(head, kind) for kind in ("posts", "parts", "relatives"))
                if is_role and tree.roles[word] not in ("conjunct", "apposition"):
                    return head
        for argument, branch in zip(arguments, branches, strict=True):
            # In "its chairman, Ida Brenn", the pronoun stands for the other argument.
            for word in (*branch[:2], *tree.with_role(argument, "apposition")):
                is_same = word == argument or "apposition" in (
                    tree.roles[argument],
                    tree.roles[word],
                )
                if is_same and any(map(tree.is_possessive, tree.with_role(word, "possessor"))):
                    return word
        return None

    def _is_presupposed(
        self, arguments: Sequence[int], noun: int | None, named: Collection[int]
    ) -> bool:
        """What "its chairman, X" or "the Oslo-based firm" says survives its clause's denial.

        "Did not buy its rival, X" is about the purchase, unless the label has the noun.
        """
        tree, marks = self.tree, self.marks
        if noun is not None and not tree.is_clause(noun):
            if marks.is_in(noun, "relatives"):
                return True
            if tree.is_definite(noun) or not marks.marked_by(noun, "capacities"):
                is_description = marks.is_in(noun, "posts") or noun in named
                is_predicate = tree.roles[noun] == "predicate"
                return is_description and not is_predicate and noun not in marks.negated
        for word in arguments:
            head = tree.heads[word]
            if head == word + 2 and tree.words[word + 1] == "-" and tree.tags[head] == "VBN":
                described = tree.heads[head]
                if described is not None and tree.labels[head] == "amod":
                    return described not in marks.negated and described not in marks.hedged
        return False

    def _of_path(
        self, arguments: Sequence[int], top: int, branches: Sequence[Sequence[int]]
    ) -> Factuality:
        """The factuality of the innermost clause on the path."""
        tree = self.tree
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
        phrases = self.lexicon.phrases
        return any("negative_triggers" in phrases.get((word,), ()) for word in _parts(label))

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


def _parts(label: str) -> list[str]:
    return re.findall(r"[^\W_]+", label.lower())


def _no_longer(factuality: Factuality) -> Cue | None:
    """ "No longer" and "quit" deny that something holds, and say that it once did."""
    cue = factuality.negation
    has_ended = cue and not factuality.speculation and cue.kinds & {"formers", "departures"}
    return cue if has_ended else None
