"""Claims that exclude each other, and which of them wins.

An entailment model judges each claim alone, and so takes "A sold B to C" to say that C bought A
as well. Of two claims that exclude each other, the weaker keeps what the stronger leaves of 1.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from spacy.tokens import Span, Token

from ..annotations.phrases import PHRASE
from .paths import APPOSITIONS, CONJUNCTS
from .schema import Definition
from .statements import Claim

# Only a claim that is likelier than not can beat one about other entities.
LIKELY = 0.5
# The labels of the words that describe a noun. "nk" is German, and has articles too.
DESCRIBING = ("compound", "amod", "nmod", "nk")


@dataclass
class Verdict:
    """How likely a claim is by itself, and the likeliest value of each of its details."""

    score: float
    details: dict[str, Span] = field(default_factory=dict)
    detail_scores: dict[str, float] = field(default_factory=dict)


Verdicts = Mapping[Claim, Verdict]


def has_rival_roles(definition: Definition) -> bool:
    """Whether one mention could be either the head or the tail."""
    shared = not definition.head or not definition.tail or {*definition.head} & {*definition.tail}
    return bool(shared)


def compete(
    verdicts: Verdicts, definitions: Mapping[str, Definition], *, roles: bool, labels: bool
) -> dict[Claim, float]:
    """Each claim's score after its rivals'.

    The two directions of a label always compete. With `labels`, so do the labels of a pair, and
    with `roles` the pairs of a sentence.
    """
    pairs: dict[frozenset[Span], list[Claim]] = defaultdict(list)
    for claim in verdicts:
        pairs[frozenset((claim.head, claim.tail))].append(claim)
    scores = {claim: verdict.score for claim, verdict in verdicts.items()}
    for claims in pairs.values():
        for claim in claims:
            best = max(verdicts[c].score for c in claims if labels or c.label == claim.label)
            if best > scores[claim]:
                scores[claim] = min(scores[claim], 1 - best)

    def strength(claim: Claim) -> float:
        """A detail that could have been an argument, such as the seller, speaks for its claim."""
        definition, verdict = definitions[claim.label], verdicts[claim]
        types = {*definition.head, *definition.tail}
        parts = (verdict.detail_scores[n] for n, s in verdict.details.items() if s.label_ in types)
        return max([scores[claim], *parts]) if scores[claim] >= LIKELY else scores[claim]

    for claims in _by_sentence(verdicts).values() if roles else ():
        winners: list[Claim] = []
        for claim in sorted(claims, key=lambda each: (each.has_phrase, -strength(each))):
            rivals = (each for each in winners if _excludes(each, claim, definitions[claim.label]))
            if winner := next(rivals, None):
                scores[claim] = min(scores[claim], 1 - scores[winner])
            elif scores[claim] >= LIKELY:
                winners.append(claim)
    return scores


def outdone(
    phrases: Iterable[Claim], verdicts: Verdicts, definitions: Mapping[str, Definition]
) -> list[Claim]:
    """The claims that need not be asked, as their phrase only stands in for a name.

    Where a role takes names too, its phrase has to describe something, which "the deal" does not.
    Once a text has named what an entity is related to, a further phrase mostly means that again,
    unless it is indefinite and in another sentence, or "and" joins it to the name.
    """
    named: dict[tuple[Hashable, ...], list[Claim]] = defaultdict(list)
    for claim, verdict in verdicts.items():
        for span in (claim.head, claim.tail) if verdict.score >= LIKELY else ():
            named[claim.arguments, claim.label, claim.arguments.entity(span)].append(claim)

    def is_outdone(claim: Claim, phrase: Span, other: Span, types: Sequence[str]) -> bool:
        if phrase.label_ != PHRASE or types == [PHRASE]:
            return False
        winners = named.get((claim.arguments, claim.label, claim.arguments.entity(other)), [])
        if not any(word.dep_ in DESCRIBING for word in phrase):
            return True
        if near := [each for each in winners if each.context == claim.context]:
            return not any(_are_alike(each, claim) for each in near)
        return bool(winners) and "Ind" not in phrase[0].morph.get("Definite", [])

    return [
        claim
        for claim in phrases
        if is_outdone(claim, claim.head, claim.tail, definitions[claim.label].head)
        or is_outdone(claim, claim.tail, claim.head, definitions[claim.label].tail)
    ]


def _by_sentence(claims: Iterable[Claim]) -> dict[tuple[str, Span], list[Claim]]:
    groups = defaultdict(list)
    for claim in claims:
        groups[claim.label, claim.context].append(claim)
    return groups


def _excludes(winner: Claim, claim: Claim, definition: Definition) -> bool:
    if not (has_rival_roles(definition) or claim.has_phrase) or _are_alike(winner, claim):
        return False
    entity = claim.arguments.entity
    return not {entity(winner.head), entity(winner.tail)}.isdisjoint(
        (entity(claim.head), entity(claim.tail))
    )


def _are_alike(one: Claim, other: Claim) -> bool:
    """Whether they have the same entities in each role, or ones that "and" joins."""
    entity = one.arguments.entity
    return all(
        entity(a) == entity(b) or _first_conjunct(a.root) == _first_conjunct(b.root)
        for a, b in ((one.head, other.head), (one.tail, other.tail))
    )


def _first_conjunct(word: Token) -> Token:
    while word.dep_ in (*CONJUNCTS, *APPOSITIONS) and word.head != word:
        word = word.head
    return word
