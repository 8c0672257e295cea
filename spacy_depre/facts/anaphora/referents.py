"""The people, organisations and things that a text is about, and what it says that they are."""

from dataclasses import dataclass, field
from math import log

from spacy.tokens import Span

from ..names import Name, gender
from ..parse import SUBJECTS, Parse
from ..word_lists import word_list

# A mention adds to its referent's salience by its place in the clause. Each sentence lessens that.
SALIENCE = {"nsubj": 3.0, "nsubjpass": 3.0, "ROOT": 1.5, "poss": 1.2, "dobj": 1.0, "compound": 0.4}
OTHER_SALIENCE = 0.7
DECAY = 0.6
NEVER = -1_000


@dataclass(eq=False, slots=True)
class Referent:
    """`name` is its latest name in the text, and None for one such as "a lawyer".

    `nouns` are those that have described it, and the words of an organisation's name.
    `holders` has the word that says whose it is, for a noun such as "chairman" or "rival".
    `word` and `sentence` are where it was last mentioned, and `topic` is the last sentence in
    which it was a subject. `certainty` is the score of its last mention's link, or 1 for a name.
    """

    kind: str
    name: Span | None = None
    gender: str | None = None
    nouns: set[str] = field(default_factory=set)
    holders: dict[str, int] = field(default_factory=dict)
    is_country: bool = False
    has_spoken: bool = False
    mentions: int = 0
    word: int = NEVER
    sentence: int = NEVER
    topic: int = NEVER
    by_anaphor: bool = False
    certainty: float = 1.0
    _salience: float = 0.0

    def salience(self, sentence: int) -> float:
        return log(0.1 + self._salience * DECAY ** max(sentence - self.sentence, 0))

    def mention(self, parse: Parse, word: int, *, by_anaphor: bool = False) -> None:
        head, sentence = parse.phrase_head(word), parse.sentences[word]
        dep = parse.deps[head]
        self._salience *= DECAY ** max(sentence - self.sentence, 0)
        self._salience += SALIENCE.get(dep, OTHER_SALIENCE)
        self.mentions += 1
        self.word, self.sentence, self.by_anaphor = word, sentence, by_anaphor
        if dep in SUBJECTS:
            self.topic = sentence
            self.has_spoken |= parse.words[parse.heads[head]] in word_list("speech_verbs")

    def learn_name(self, name: Name) -> None:
        if self.kind == "person":
            self.gender = self.gender or gender(name)
        elif name.core:
            self.nouns.update(name.core if name.core == name.words else (*name.core, "company"))

    def may_be(self, noun: str) -> bool:
        return self.gender is None or noun_gender(noun) in (None, self.gender)

    def learn_noun(self, noun: str) -> None:
        self.nouns.add(noun)
        if self.kind == "person":
            self.gender = self.gender or noun_gender(noun)


def noun_gender(noun: str) -> str | None:
    """What "wife" or "Mrs" tells."""
    noun = noun.rstrip(".")
    if noun in word_list("male_nouns") or noun in word_list("male_titles"):
        return "male"
    if noun in word_list("female_nouns") or noun in word_list("female_titles"):
        return "female"
    return None
