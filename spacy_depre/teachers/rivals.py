"""Claims that exclude each other, and which of them wins.

An entailment model judges each claim alone, and so takes "A sold B to C" to say that C bought A
as well. Of two claims that exclude each other, the weaker keeps what the stronger leaves of 1.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from spacy.tokens import Span, Token

from .paths import APPOSITIONS, CONJUNCTS
from .schema import Definition
from .statements import Claim

# Only a claim that is likelier than not can beat one about other entities.
LIKELY = 0.5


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
    for claims in _by_sentence(verdicts).values() if roles else ():
        winners: list[Claim] = []
        for claim in sorted(claims, key=lambda each: (each.has_phrase, -scores[each])):
            rivals = (each for each in winners if _excludes(each, claim, definitions[claim.label]))
            if winner := next(rivals, None):
                scores[claim] = min(scores[claim], 1 - scores[winner])
            elif scores[claim] >= LIKELY:
                winners.append(claim)
    return scores


def outdone(phrases: Iterable[Claim], verdicts: Verdicts) -> list[Claim]:
    """The claims about phrases that need not be asked, as a name has their role."""
    likely = _by_sentence(c for c, verdict in verdicts.items() if verdict.score >= LIKELY)
    return [
        claim
        for claim in phrases
        if (winners := likely.get((claim.label, claim.context)))
        and not any(_are_alike(each, claim) for each in winners)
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
