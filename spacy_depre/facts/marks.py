"""Which word of a sentence each cue bears on directly."""

from collections.abc import Collection

from .clauses import ClauseTree
from .cues import GOVERNORS, Cue, Lexicon

_QUOTES = frozenset("\"'”’“)»«")


class Marks:
    """Each of `negated`, `hedged` and `cues` maps a word to its cue.

    `excluded` has the phrases that are denied by themselves, as in "Oslo, not Bergen".
    `names` are the words of the sentence's mentions.
    """

    def __init__(self, tree: ClauseTree, lexicon: Lexicon, names: Collection[int]) -> None:
        self.tree, self.grammar, self.names = tree, lexicon.grammar, names
        self.negated: dict[int, Cue] = {}
        self.excluded: dict[int, Cue] = {}
        self.hedged: dict[int, Cue] = {}
        self.conditional: dict[int, Cue] = {}
        self.cues: dict[int, Cue] = {}
        found = [cue for cue in lexicon.find(tree.words) if not self._is_name(cue)]
        for cue in found:
            self.cues.update(dict.fromkeys(range(cue.start, cue.end), cue))
        self._add_separable_verbs(lexicon)
        for cue in found:
            self._place(cue)
        self._place_question()

    def governor(self, word: int) -> Cue | None:
        cue = self.cues.get(word)
        return cue if cue and not cue.kinds.isdisjoint(GOVERNORS) else None

    def has(self, word: int, *kinds: str) -> bool:
        return word in self.cues and not self.cues[word].kinds.isdisjoint(kinds)

    def follows(self, word: int, list_name: str) -> bool:
        """Whether the phrase of `word` comes right after a small word of that list."""
        before = self.tree.first_word(word) - 1
        while before > 0 and self.tree.is_adverb(before) and not self.is_in(before, list_name):
            before -= 1
        return before >= 0 and self.is_in(before, list_name)

    def is_in(self, word: int, list_name: str) -> bool:
        return self.tree.words[word] in self.grammar[list_name]

    def marked_by(self, word: int, list_name: str) -> bool:
        return any(self.is_in(marker, list_name) for marker in self.tree.with_role(word, "marker"))

    def _is_name(self, cue: Cue) -> bool:
        """The month of May, Will Hope, No Limit Inc., or NO the gas."""
        tree, word = self.tree, cue.start
        token = tree.tokens[word]
        if token.is_lower or self._is_stressed(cue):
            return False
        if self.is_in(word, "neithers") and not self.grammar["nors"].isdisjoint(tree.words):
            return False
        if word in self.names and cue.end in self.names and (word or "formers" not in cue.kinds):
            return True
        if tree.roles[word] == "auxiliary" and (head := tree.heads[word]) is not None:
            inverted = "?" in tree.words or self.is_in(word, "inversions")
            return not inverted and tree.tokens[head].is_lower and tree.tags[word] == "MD"
        shouted = token.is_upper and not all(t.is_upper for t in tree.tokens if t.is_alpha)
        opens_sentence = word == 0 and tree.tokens[min(1, len(tree.tokens) - 1)].is_lower
        return shouted or (tree.tags[word] in ("NNP", "NNPS", "NE") and not opens_sentence)

    def _is_stressed(self, cue: Cue) -> bool:
        """Capitals in "has NOT bought", "NEVER" and "has NO stake" only add stress."""
        word = cue.start
        if not self.tree.tokens[word].is_upper:
            return False
        follows_verb = word > 0 and self.is_in(word - 1, "light_verbs")
        return "negators" in cue.kinds or (follows_verb and "negative_determiners" in cue.kinds)

    def _add_separable_verbs(self, lexicon: Lexicon) -> None:
        tree = self.tree
        for word, head in enumerate(tree.heads):
            if tree.roles[word] != "particle" or head is None:
                continue
            if kinds := lexicon.phrases.get((tree.words[head], tree.words[word])):
                self.cues[head] = Cue(head, head + 1 + (word == head + 1), kinds)

    def _place(self, cue: Cue) -> None:
        tree, kinds = self.tree, cue.kinds
        top = self.head_of(cue)
        head = tree.heads[top]
        if "negators" in kinds:
            self._place_negator(cue, top)
        elif "negative_determiners" in kinds:
            is_pronoun = tree.roles[top] in ("subject", "patient", "object", "oblique")
            noun = top if is_pronoun or head is None else head
            self.negated[noun] = cue
            is_contrasted = cue.start > 0 and self.is_in(cue.start - 1, "contrasts")
            if (is_contrasted or tree.roles[noun] == "conjunct") and not tree.is_clause(noun):
                self.excluded[noun] = cue
            if self.is_in(cue.start, "neithers") and (first := self._phrase_after(cue)) is not None:
                (self.negated if tree.is_clause(first) else self.excluded)[first] = cue
        elif "near_misses" in kinds:
            # "Nearly bought", but not "nearly all" or "has nearly completed".
            verb = cue.end
            if verb < len(tree.words) and tree.is_verb(verb) and not self.is_in(verb, "degrees"):
                self.negated[verb] = cue
        elif "negative_prepositions" in kinds:
            if (phrase := self._phrase_after(cue)) is not None:
                (self.negated if tree.is_clause(phrase) else self.excluded)[phrase] = cue
        elif "negative_predicates" in kinds:
            self.negated[cue.start] = cue
        elif "conditions" in kinds:
            if (clause := self._clause_after(cue)) is not None:
                self.hedged[clause] = self.conditional[clause] = cue
        elif head is None:
            return
        elif not kinds.isdisjoint(("modals", "firm_modals")) and tree.roles[top] == "auxiliary":
            is_passive = self.is_in(top, "passives") and tree.tags[head] == "VVPP"
            if not is_passive:
                self.hedged.setdefault(head, cue)
        elif "hedges" in kinds and tree.roles[top] in ("modifier", "oblique"):
            if tree.labels[top] != "compound":
                self.hedged[head] = cue
        elif "denials" in kinds and tree.labels[top] in ("amod", "nk"):
            # "The failed takeover", but not "blocking antibodies".
            is_attribute = top < head and not tree.words[top].endswith("ing")
            if is_attribute:
                self.negated[head] = cue

    def _place_negator(self, cue: Cue, top: int) -> None:
        tree = self.tree
        after = cue.end
        while after < len(tree.words) - 1 and (
            tree.is_adverb(after) or tree.roles[after] == "auxiliary" or tree.words[after] == "to"
        ):
            after += 1
        before = max(cue.start - 1, 0)
        set_off = tree.words[before] in (",", "(", "-", "—") or tree.roles[before] == "conjunction"
        is_nor, phrase = tree.roles[top] == "conjunction", self._phrase_after(cue)
        if after < len(tree.words) and tree.is_verb(after) and tree.is_clause(after):
            self.negated[after] = cue
        elif (set_off or is_nor or not cue.start) and phrase is not None:
            inverted = tree.roles[cue.end] == "auxiliary"
            denies_clause = tree.is_clause(phrase) and (inverted or is_nor or tree.is_verb(phrase))
            (self.negated if denies_clause else self.excluded)[phrase] = cue
        else:
            if cue.end < len(tree.words) and tree.is_adjective(cue.end):
                self.negated[cue.end] = cue
            above = tree.ancestry(top)[1:]
            clauses = (w for w in above if tree.is_clause(w) or tree.is_verb(w))
            if (target := next(clauses, None)) is not None:
                self.negated[target] = cue

    def _place_question(self) -> None:
        """A question with "why" takes its clause for granted. "Had X bought Y," is a condition."""
        tree = self.tree
        words = [word for word, text in enumerate(tree.words) if text not in _QUOTES]
        if not words:
            return
        first, head = words[0], tree.heads[words[0]]
        is_inverted = self.is_in(first, "inversions") and tree.roles[first] == "auxiliary"
        if is_inverted and head is not None:
            self.hedged[head] = self.conditional[head] = Cue(first, first + 1, frozenset())
        for mark in words:
            if tree.words[mark] != "?" or self.is_in(first, "question_words"):
                continue
            cue, above = Cue(mark, mark + 1, frozenset({"question"})), tree.ancestry(mark)
            if mark == words[-1]:
                self.hedged[above[-1]] = cue
                # In "Is X the owner of Y?", parsers often hang the predicate on the subject.
                for subject in tree.with_role(first, "subject") if above[-1] == first else ():
                    for word in (subject, *tree.with_role(subject, "relative", "apposition")):
                        self.hedged[word] = cue
            elif tree.words[mark + 1] in _QUOTES:
                self.hedged[above[:2][-1]] = cue

    def head_of(self, cue: Cue) -> int:
        inside = range(cue.start, cue.end)
        tops = (word for word in inside if self.tree.heads[word] not in inside)
        return min(tops, key=lambda word: len(self.tree.ancestry(word)), default=cue.start)

    def _phrase_after(self, cue: Cue) -> int | None:
        """The head of the largest phrase that starts right after the cue."""
        tree = self.tree
        if cue.end == len(tree.words):
            return None
        phrase = cue.end
        for word in tree.ancestry(cue.end)[1:]:
            is_subject = tree.roles[phrase] in ("subject", "patient")
            if word < cue.end or (is_subject and "conditions" not in cue.kinds):
                break
            if tree.roles[phrase] in ("oblique", "adverbial") and tree.is_clause(word):
                break
            phrase = word
        return phrase

    def _clause_after(self, cue: Cue) -> int | None:
        tree = self.tree
        start = cue.end - 1 if tree.roles[cue.end - 1] == "marker" else cue.end
        for word in tree.ancestry(start) if start < len(tree.words) else ():
            if word >= cue.end and tree.is_clause(word):
                return word
        return None
