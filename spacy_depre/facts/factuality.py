"""Whether a word of a sentence is denied or only supposed.

A word's factuality is what its own cues say, combined with what it inherits from the word that
governs it. Most links pass nothing down: a relative clause, an apposition or "after ..." stays
true inside a sentence that is denied.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from .clauses import FINITE_TAGS, ClauseTree
from .cues import HEADLINE_SUBJECT, Cue
from .marks import Marks

# No sentence that a person wrote has so many governors above a word.
MAX_DEPTH = 30

# What a governor makes of its complement, when it is itself affirmed and when it is denied.
_DENIED, _HEDGED, _STATED = "denied", "hedged", "stated"
_EFFECTS = {
    "exclusions": (_DENIED, _HEDGED),
    "denials": (_DENIED, _STATED),
    "failures": (_DENIED, _STATED),
    "doubts": (_HEDGED, _STATED),
    "suppositions": (_HEDGED, _HEDGED),
    "plans": (_HEDGED, _DENIED),
    "agreements": (_HEDGED, _DENIED),
    "proofs": (_STATED, _DENIED),
    "reports": (_STATED, _HEDGED),
    "givens": (_STATED, _STATED),
}


class Factuality(NamedTuple):
    """The cue that denies, and the cue that hedges."""

    negation: Cue | None = None
    speculation: Cue | None = None

    def __or__(self, other: "Factuality") -> "Factuality":
        return Factuality(
            self.negation or other.negation, _weaker(self.speculation, other.speculation)
        )


def _weaker(first: Cue | None, second: Cue | None) -> Cue | None:
    """ "Is rumoured to be planning" and "will consider" are no plans, but only possibilities."""
    return second if second and (not first or (first.is_firm and not second.is_firm)) else first


STATED = Factuality()


@dataclass
class Factualities:
    """The factualities of a sentence's words, as they bear on one finding.

    triggers: those of events that say for themselves what they do to the events below them.
    path: the words that link a relation's `arguments`, of which `top` is the highest.
    """

    tree: ClauseTree
    marks: Marks
    triggers: Collection[int | None]
    path: Collection[int] = ()
    arguments: Collection[int] = ()
    top: int | None = None

    def of(self, word: int, depth: int = 0) -> Factuality:
        own, outer = self._own(word), self._inherited(word, depth + 1)
        twice = own.negation and outer.negation and own.negation != outer.negation
        if twice and self.tree.is_clause(word) and self.tree.roles[word] != "conjunct":
            return Factuality(None, own.speculation or outer.speculation)
        return own | outer

    def _own(self, word: int) -> Factuality:
        tree, marks = self.tree, self.marks
        negation, speculation = marks.negated.get(word), marks.hedged.get(word)
        for child in tree.children[word]:
            role = tree.roles[child]
            if role in ("subject", "patient", "object") and not tree.is_clause(child):
                cue = marks.negated.get(child)
                if cue and "negative_determiners" in cue.kinds:
                    negation = negation or cue
            elif child in marks.conditional and role in ("adverbial", "modifier"):
                cue = marks.conditional[child]
                is_unreal = speculation and marks.is_in(speculation.start, "unreals")
                if not marks.is_in(cue.start, "whethers"):
                    speculation = cue if is_unreal else speculation or cue
            elif self._is_hedge(child):
                speculation = _weaker(speculation, marks.cues[child])
        if marks.is_in(word, "under_way") and tree.with_role(word, "auxiliary"):
            speculation = speculation or Cue(word, word + 1, frozenset({"agreements"}))
        head = tree.heads[word]
        if head is not None and marks.is_in(head, "completions") and not tree.is_clause(word):
            speculation = None  # "Completed its planned takeover"
        if negation and speculation and "firm_modals" in speculation.kinds:
            speculation = None
        elif (
            speculation
            and "question" in speculation.kinds
            or negation
            and (self._happened_later(word) or self._denies_only_the_motive(word))
        ):
            negation = None
        return Factuality(negation, speculation)

    def _is_hedge(self, word: int) -> bool:
        """ "Probably", or "according to rumours"."""
        marks = self.marks
        if marks.has(word, "hedges"):
            return self.tree.is_adverb(word)
        return marks.has(word, "suppositions") and marks.marked_by(word, "sources")

    def _happened_later(self, word: int) -> bool:
        """ "X did not buy Y until May" says that it did."""
        tree = self.tree
        past = any(tree.tags[w] == "VBD" for w in (word, *tree.with_role(word, "auxiliary")))
        return past and any(self.marks.marked_by(c, "untils") for c in tree.children[word])

    def _denies_only_the_motive(self, word: int) -> bool:
        """ "X did not marry Y for his money" says that X married Y."""
        tree, marks = self.tree, self.marks
        if not any(marks.is_in(w, "dids") for w in tree.with_role(word, "auxiliary")):
            return False
        objects = tree.with_role(word, "object")
        if not objects or marks.is_in(word, "verbs_with_for"):
            return False
        for child in (*tree.children[word], *tree.children[objects[0]]):
            if child > objects[0] and child not in self.path:
                owners = tree.with_role(child, "possessor")
                is_motive = marks.is_in(child, "motives") or any(map(tree.is_possessive, owners))
                if is_motive and marks.marked_by(child, "motive_prepositions"):
                    return True
        return False

    def _inherited(self, word: int, depth: int) -> Factuality:
        tree, marks = self.tree, self.marks
        head, role = tree.heads[word], tree.roles[word]
        is_clause = tree.is_clause(word)
        if depth > MAX_DEPTH or (word == self.top and word in self.arguments and not is_clause):
            return STATED
        if is_clause and (factuality := self._from_word_before(word, depth)) is not None:
            return factuality
        if head is None:
            return STATED
        if role == "conjunct":
            return self._from_first_conjunct(word, head, depth)
        if is_clause:
            return self._of_clause(word, head, depth)
        if self._governs_noun(head, word):
            factuality = self._through(head, self.of(head, depth), of_noun=True)
            if factuality != STATED or marks.has(head, "denials", "doubts", "failures"):
                return factuality
        if marks.has(head, "inquiries") and role in ("object", "patient"):
            # "The attack" is taken for granted, but there may be no "fraud", or no "effect".
            is_bare = tree.tags[word] == "NN" and not tree.is_definite(word)
            if marks.has(word, "effects") or is_bare:
                return Factuality(None, marks.cues[head])
        if tree.labels[word] == "amod" and marks.has(word, "proofs"):  # "no detectable change"
            return self.of(head, depth)
        return self._along_path(word, head, depth)

    def _along_path(self, word: int, head: int, depth: int) -> Factuality:
        """ "X did not buy a stake in Y" denies the stake, but "did not sell its stake" does not."""
        tree = self.tree
        owners = tree.with_role(word, "possessor")
        # In "Z will sell its stake in Y to X", the owner is no argument.
        is_owner = any(tree.roles[w] in ("subject", "patient") for w in self.path)
        if is_owner and any(map(tree.is_possessive, owners)):
            return STATED
        return self.of(head, depth) if word in self.path and head in self.path else STATED

    def _from_word_before(self, word: int, depth: int) -> Factuality | None:
        """A cue right before "to", "that" or a gerund governs it, whatever the parser has made."""
        tree, marks = self.tree, self.marks
        markers = [m for m in tree.with_role(word, "marker") if marks.is_in(m, "complementizers")]
        is_gerund = tree.tags[word] == "VBG" and not tree.is_finite(word)
        start = markers[0] if markers else word
        if not (markers or is_gerund) or not start or tree.roles[word] == "conjunct":
            return None
        cue = (markers and marks.governor(start)) or marks.governor(start - 1)
        if cue and not cue.kinds.isdisjoint(_EFFECTS):
            head = marks.head_of(cue)
            if marks.is_in(head, "hearsay") and tree.tags[start] == "TO":  # "is said to own"
                return Factuality(None, cue)
            if "agreements" in cue.kinds and tree.tags[start] != "TO":
                return None
            if word not in tree.ancestry(head) and (markers or tree.is_verb(head)):
                return self._through(head, self.of(head, depth))
        if tree.tags[start] != "TO":
            return None
        # "Norvik to buy Tessel" and "Norvik is to buy Tessel".
        is_headline = start <= HEADLINE_SUBJECT and not set(tree.tags) & set(FINITE_TAGS)
        if is_headline or marks.is_in(start - 1, "futures"):
            return Factuality(None, Cue(start, start + 1, frozenset({"intentions"})))
        # In "signed a deal with Z to buy Y", parsers often hang "to buy" on "signed" or on Z.
        for above in tree.ancestry(word)[1:4]:
            for noun in (above, *tree.with_role(above, "object", "oblique")):
                is_near = noun < start and not any(map(tree.is_verb, range(noun + 1, start)))
                if is_near and marks.has(noun, "agreements"):
                    return self._through(noun, self.of(noun, depth))
        return None

    def _from_first_conjunct(self, word: int, first: int, depth: int) -> Factuality:
        tree = self.tree
        contrasted = self.marks.follows(word, "contrasts")
        if not tree.is_clause(word) and not tree.is_verb(word):
            return STATED if contrasted else self.of(first, depth)
        has_subject = bool(tree.with_role(word, "subject", "patient"))
        if tree.is_finite(word) and (not tree.is_finite(first) or (contrasted and has_subject)):
            return STATED
        outer = self._inherited(first, depth + 1)
        if has_subject or tree.is_finite(word):
            negation = self._own(first).negation
            shared = not has_subject and negation and "negative_determiners" in negation.kinds
            shared = shared and negation and negation.start < first and not contrasted
            return (
                Factuality(negation if shared else None, self.marks.conditional.get(first)) | outer
            )
        own = self._own(first)
        return (own._replace(negation=None) if contrasted else own) | outer

    def _of_clause(self, word: int, head: int, depth: int) -> Factuality:
        tree, marks = self.tree, self.marks
        role, first = tree.roles[word], tree.first_word(word)
        if role == "complement" and tree.words[first] in ("that", "who") and head in self.arguments:
            role = "relative"
        if role == "relative" and (tree.labels[word] != "acl" or not marks.governor(head)):
            # "X is not the firm that bought Y", and "It was not X that bought Y".
            is_cleft = any(tree.words[w] == "it" for w in tree.with_role(head, "subject"))
            if head in self.path and (is_cleft or head not in self.arguments):
                return self.of(head, depth)
            if not marks.governor(head) or not marks.is_in(first, "complementizers"):
                return STATED
        if role == "oblique" and not marks.marked_by(word, "complement_prepositions"):
            return STATED
        if role in ("adverbial", "modifier", "apposition") and not self._completes(word, head):
            return STATED
        if marks.is_in(first, "question_words"):
            return STATED
        if role == "complement" and word < head and not tree.with_role(word, "marker"):
            return self._of_quotation(word, head)
        if marks.is_in(head, "correlates"):
            above = tree.heads[head]
            head = head if above is None else above
        if marks.has(head, "agreements") and tree.is_finite(word):
            return STATED
        if marks.governor(head):
            return self._through(head, self.of(head, depth))
        if role == "complement" and not tree.is_finite(word):
            return self.of(head, depth)
        # Parsers often hang "that ..." on the verb, where it belongs to the verb's object.
        for noun in tree.with_role(head, "object") if role == "complement" else ():
            if marks.governor(noun) and not marks.has(noun, "agreements"):
                return self._through(noun, self.of(noun, depth))
        return Factuality(None, self._rumour(head) if role == "complement" else None)

    def _rumour(self, verb: int) -> Cue | None:
        """The cue in a subject such as "rumours" or "unconfirmed reports"."""
        marks = self.marks
        for subject in self.tree.with_role(verb, "subject"):
            if marks.has(subject, "suppositions"):
                return marks.cues[subject]
            if marks.has(subject, "reports"):
                return marks.hedged.get(subject)
        return None

    def _completes(self, word: int, head: int) -> bool:
        """Whether an adverbial clause is really its head's complement, as "dass ..." is."""
        marks = self.marks
        has_that = marks.marked_by(word, "complementizers") and self.tree.is_finite(word)
        return has_that and marks.governor(head) is not None

    def _of_quotation(self, word: int, head: int) -> Factuality:
        """A clause before its verb is a quotation, or just the first of two sentences."""
        tree, marks = self.tree, self.marks
        if ";" in tree.words[word:head] or tree.with_role(head, "object", "complement")[1:]:
            return STATED
        is_guess = marks.has(head, "suppositions", "plans")
        return Factuality(None, marks.cues[head] if is_guess else self._rumour(head))

    def _governs_noun(self, head: int, word: int) -> bool:
        tree, marks = self.tree, self.marks
        role = tree.roles[word]
        if not marks.governor(head):
            return False
        if marks.has(head, "agreements"):
            # "Agreed to the sale" and "an agreement for the sale", but not "a deal with".
            is_matter = role == "object" or marks.marked_by(word, "matter_prepositions")
            return is_matter and word not in self.arguments
        if role == "object":
            return not marks.cues[head].kinds <= {"failures", "reports"}
        if role == "oblique" or tree.labels[word] == "ag":
            is_light = tree.is_verb(head) and marks.has(head, "proofs", "reports")
            marked = marks.marked_by(word, "complement_prepositions") or role != "oblique"
            return marked and not is_light
        objects = tree.with_role(head, "object", "complement")
        if role in ("subject", "patient") and all(
            other < marks.cues[head].end for other in objects
        ):
            is_active = tree.is_verb(head) and not tree.is_passive(head)
            return not is_active or marks.has(head, "failures", "proofs")
        return False

    def _through(self, head: int, factuality: Factuality, *, of_noun: bool = False) -> Factuality:
        """What the complement of `head` inherits, where `head` itself has `factuality`."""
        marks = self.marks
        cue = marks.cues[head]
        kind = next((kind for kind in _EFFECTS if kind in cue.kinds), None)
        if kind is None or (of_noun and head in self.triggers):
            return STATED
        for child in self.tree.children[head]:
            if marks.is_in(child, "falsities"):
                return Factuality(Cue(child, child + 1, frozenset()))
        subjects = self.tree.with_role(head, "subject")
        if marks.is_in(head, "conclusions") and any(marks.is_in(w, "results") for w in subjects):
            kind = "proofs"
        effect = _EFFECTS[kind][factuality.negation is not None]
        if (
            factuality.negation
            and not self.tree.is_verb(head)
            and kind in ("suppositions", "reports")
        ):
            # A rumour that is denied is false, but "X is not sure that" only hedges.
            effect = effect if self.tree.is_adjective(head) else _DENIED
        decisive = factuality.negation or cue
        if effect == _DENIED:
            return Factuality(decisive, None if factuality.negation else factuality.speculation)
        if effect == _HEDGED:
            return Factuality(None, _weaker(factuality.speculation, decisive))
        return (
            STATED
            if kind == "givens"
            else Factuality(None, factuality.speculation or self._rumour(head))
        )
