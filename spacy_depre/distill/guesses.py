"""The quick student's probabilities for claims that the teacher was not asked about.

Rounds ask about hard claims, so their answers alone lack the easy cases on either side.
"""

import random
from collections.abc import Iterable

from spacy.tokens import Span

from ..annotations import Relation
from ..annotations.soft import CONFIDENT
from ..pipeline.probabilities import calibrated_score
from ..teachers.statements import Claim
from .rounds import Label, Rounds, sentence_of

# For each yes of the teacher's, so many sentences are added with a likely claim, and at random.
LIKELY, RANDOM = 4, 3


def guesses(rounds: Rounds, seed: int) -> dict[Claim, Relation]:
    """For the sentences that were asked about, and for some more."""
    sentences, draw = set(map(sentence_of, rounds.found)), random.Random(seed)
    guessed: dict[Claim, float] = {}
    for name, label in rounds.labels.items():
        midpoint = rounds.asker.midpoints.get(name, 0.5)
        if not (found := sum(score >= midpoint for score in label.answers.values())):
            continue
        own = _unasked(label, midpoint)
        if rounds.asker.schema.relations[name].details:
            # A relation without a detail would teach that it has none.
            own = {claim: score for claim, score in own.items() if score < CONFIDENT}
        likely = _new_sentences((c for c, score in own.items() if score >= CONFIDENT), sentences)
        for choice, share in ((likely, LIKELY), (_new_sentences(own, sentences), RANDOM)):
            sentences.update(draw.sample(choice, min(len(choice), share * found)))
        guessed |= own
    return {
        claim: Relation(claim.label, (claim.head, claim.tail), score)
        for claim, score in guessed.items()
        if sentence_of(claim) in sentences
    }


def _unasked(label: Label, midpoint: float) -> dict[Claim, float]:
    answers = {row: calibrated_score(score, midpoint) for row, score in label.answers.items()}
    scores = label.student.predict(answers)
    every = zip(label.claims, scores.tolist(), strict=True)
    return {claim: score for claim, score in every if claim not in label.tried}


def _new_sentences(claims: Iterable[Claim], taken: set[Span]) -> list[Span]:
    return [each for each in dict.fromkeys(map(sentence_of, claims)) if each not in taken]
