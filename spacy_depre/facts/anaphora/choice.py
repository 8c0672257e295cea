"""Choosing among the referents that an anaphor could mean, by a log-linear model."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import exp, log
from operator import mul
from typing import NamedTuple

import srsly

from ..parse import SUBJECTS, Parse
from ..word_lists import WORDS_FOLDER, word_list
from .quotations import Quotations
from .referents import Referent

# A referent, with whether it surely agrees with the anaphor.
Candidate = tuple[Referent, bool]
# A referent, with the probability that it is the one meant.
Choice = tuple[Referent, float]


class Features(NamedTuple):
    bias: float = 0
    salience: float = 0
    frequency: float = 0  # The log of its mentions so far.
    distance: float = 0  # The log of the sentences since the last.
    rank: float = 0  # The log of its place among the candidates, latest first.
    topic: float = 0  # It was a subject in this sentence or the one before.
    governs: float = 0  # It is the subject of a clause above the anaphor.
    owns: float = 0  # It is the nearest such subject, and the anaphor is a possessive.
    reports: float = 0  # "Orvane said that it ..."
    continues: float = 0  # Its last mention was an anaphor too.
    agrees: float = 0  # Its gender is known, or the noun has described it.
    unnamed: float = 0
    aside: float = 0  # Its last mention was a modifier, or an item of a list.
    quoted: float = 0  # Only one of the two is in a quotation.
    speaker: float = 0  # It has spoken before, and the anaphor speaks.
    ahead: float = 0  # "In her speech, Brenn ..."
    place: float = 0
    possessive: float = 0
    object: float = 0
    copula: float = 0  # "It is a ..."
    acts: float = 0  # It is an organisation, and the anaphor is the subject of a full verb.


@cache
def weights() -> dict[str, Features]:
    models = srsly.read_yaml(WORDS_FOLDER / "weights_en.yml")
    return {model: Features(**values) for model, values in models.items()}


class Context:
    """The clauses around one anaphor. `referents` has what each word is known to mean."""

    def __init__(
        self, parse: Parse, quotations: Quotations, referents: Mapping[int, Referent], word: int
    ) -> None:
        self.parse, self.quotations, self.word = parse, quotations, word
        self.sentence, dep, head = parse.sentences[word], parse.deps[word], parse.heads[word]
        self.is_possessive, self.is_subject = dep == "poss", dep in SUBJECTS
        self.speaks = self.is_subject and parse.words[head] in word_list("speech_verbs")
        self.acts = self.is_subject and parse.child(head, "attr", "acomp") is None
        self.subjects: list[int] = []
        for above in parse.ancestors(word):
            subject = parse.child(above, *SUBJECTS)
            if subject is not None and subject != word:
                self.subjects.append(subject)
        self.governors = [referents.get(subject) for subject in self.subjects]
        self.reporters = [
            referent
            for subject, referent in zip(self.subjects, self.governors, strict=True)
            if parse.words[parse.heads[subject]] in word_list("speech_verbs")
        ]
        # In "Brenn saw him", "he saw Brenn" and "his father", the two cannot be one.
        others = [head] if self.is_possessive else []
        clause = parse.heads[head] if dep == "pobj" else head
        if dep in ("dobj", "dative", "pobj") and self.subjects:
            if parse.heads[self.subjects[0]] == clause or parse.deps[clause] in ("xcomp", "conj"):
                others.append(self.subjects[0])
        elif self.is_subject:
            others += [w for w in parse.children(head) if parse.deps[w] in ("dobj", "dative")]
        if (quotation := quotations.at.get(word)) and quotation.speaker is not None:
            others.append(quotation.speaker)
        self.excluded = [referents.get(other) for other in others]

    def features(self, referent: Referent, rank: int, agrees: bool) -> Features:
        quoted = self.quotations.at
        governs = referent in self.governors
        ahead = governs and (
            not referent.mentions or self.subjects[self.governors.index(referent)] > self.word
        )
        return Features(
            1,
            referent.salience(self.sentence),
            log(referent.mentions or 1),
            0 if ahead else log(1 + self.sentence - referent.sentence),
            0 if ahead else log(1 + rank),
            self.sentence - referent.topic <= 1,
            governs,
            governs and self.is_possessive and referent is self.governors[0],
            self.is_subject and referent in self.reporters,
            referent.by_anaphor,
            agrees,
            referent.name is None,
            not ahead
            and self.parse.deps[referent.word] in ("compound", "conj", "nmod", "npadvmod"),
            not ahead and (self.word in quoted) != (referent.word in quoted),
            self.speaks and referent.has_spoken,
            ahead,
            referent.kind == "place",
            self.is_possessive,
            not (self.is_possessive or self.is_subject),
            self.is_subject and not self.acts,
            self.acts and referent.kind == "organization",
        )


def choose(model: str, context: Context, candidates: Sequence[Candidate]) -> Choice | None:
    """The likeliest. Their probabilities add up to less than 1, as none of them may be meant."""
    if not candidates:
        return None
    own = weights()[model]
    odds = [
        exp(sum(map(mul, own, context.features(referent, rank, agrees))))
        for rank, (referent, agrees) in enumerate(candidates)
    ]
    best = max(odds)
    return candidates[odds.index(best)][0], best / (1 + sum(odds))
