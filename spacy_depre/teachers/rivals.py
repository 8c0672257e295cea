"""Claims that exclude each other, and which of them wins.

An entailment model judges each claim alone, and so takes "A sold B to C" to say that C bought A
as well. Of two claims that exclude each other, the weaker keeps what the stronger leaves of 1.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from spacy.tokens import Span, Token

from ..annotations.phrases import PHRASE
from .arguments import Arguments
from .details import path_between
from .paths import APPOSITIONS, CONJUNCTS
from .schema import Definition
from .statements import Claim

# Only claims that are likelier than not compete for roles.
LIKELY, DOUBTFUL, SURE = 0.5, 0.9, 0.98
# Two claims for one role may both be true, unless one's log odds are higher by this much.
CLEAR_LEAD = 2.0
PARTITIVES = ("of", "in")
PLURAL = ("they", "them", "their")
# A claim is compared with so many stronger ones about each of its entities.
MAX_WINNERS = 50
# The labels of the words that describe a noun. "nk" is German, and has articles too.
DESCRIBING = ("compound", "amod", "nmod", "nk")


@dataclass
class Verdict:
    """How likely a claim is by itself, and the likeliest value of each of its details."""

    score: float
    details: dict[str, Span] = field(default_factory=dict)
    detail_scores: dict[str, float] = field(default_factory=dict)


Verdicts = Mapping[Claim, Verdict]
Odds = Mapping[Claim, float]


def has_rival_roles(definition: Definition) -> bool:
    """Whether one mention could be either the head or the tail."""
    shared = not definition.head or not definition.tail or {*definition.head} & {*definition.tail}
    return bool(shared)


def compete(
    verdicts: Verdicts, definitions: Mapping[str, Definition], *, roles: bool, labels: bool
) -> dict[Claim, float]:
    """Each claim's score after its rivals'.

    The two directions of a label always compete. With `labels`, so do the labels of a pair, and
    with `roles` the pairs that share an entity.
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

    for claims in _by_label(c for c in verdicts if scores[c] >= LIKELY) if roles else ():
        definition = definitions[claims[0].label]
        odds = {claim: _strength(scores[claim], verdicts[claim], definition) for claim in claims}
        for claim, rival in _losers(odds, verdicts, definition).items():
            scores[claim] = min(scores[claim], 1 - verdicts[rival].score)
    return scores


def _losers(odds: Odds, verdicts: Verdicts, definition: Definition) -> dict[Claim, Claim]:
    """Of one label's claims in a Doc, those that fall, each with the claim that it falls to."""
    ranked = sorted(odds, key=lambda claim: -odds[claim])
    # For a head and a sentence, the strongest claim that has an entity as a detail.
    detailed = {
        (claim.context, _entities(claim)[0], claim.arguments.entity(value)): claim
        for claim in reversed(ranked)
        for value in verdicts[claim].details.values()
    }
    losers, winners = {}, defaultdict[Hashable, list[Claim]](list)
    for claim in sorted(ranked, key=_is_vague):
        entities = _entities(claim)
        stronger = (each for entity in entities for each in winners[entity][:MAX_WINNERS])
        better = detailed.get((claim.context, *entities), claim)
        if odds[better] > odds[claim] and not _are_alike(better, claim):
            losers[claim] = better
        elif rival := next((c for c in stronger if _excludes(c, claim, definition, odds)), None):
            losers[claim] = rival
        elif _is_fallback(claim, definition) and odds[claim] < _log_odds(DOUBTFUL):
            losers[claim] = claim
        else:
            for entity in entities:
                winners[entity].append(claim)
    return losers


def _is_fallback(claim: Claim, definition: Definition) -> bool:
    """Whether it has a phrase in a role that takes names too."""
    roles = ((claim.head, definition.head), (claim.tail, definition.tail))
    return any(span.label_ == PHRASE and types != [PHRASE] for span, types in roles)


def _strength(score: float, verdict: Verdict, definition: Definition) -> float:
    """In log odds. A detail that could have been an argument, such as the seller, counts too."""
    types = {*definition.head, *definition.tail}
    parts = (verdict.detail_scores[n] for n, s in verdict.details.items() if s.label_ in types)
    return _log_odds(max([score, *parts]))


def _log_odds(probability: float) -> float:
    return math.log(probability / max(1 - probability, 1e-6))


def _is_vague(claim: Claim) -> bool:
    return claim.has_phrase or any(map(claim.arguments.is_unlinked, (claim.head, claim.tail)))


def _entities(claim: Claim) -> tuple[Hashable, Hashable]:
    return claim.arguments.entity(claim.head), claim.arguments.entity(claim.tail)


def outdone(
    phrases: Iterable[Claim], verdicts: Verdicts, definitions: Mapping[str, Definition]
) -> list[Claim]:
    """The claims that need not be asked, as their phrase only stands in for a name.

    Where a role takes names too, its phrase has to describe something, which "the deal" does not.
    Once a text has named what an entity is related to, a further phrase mostly means that again,
    unless it is indefinite and in another sentence, "and" joins it to the name, or the name could
    be a detail, as in "bought a paper mill from Norvik".
    """
    named: dict[tuple[Hashable, ...], list[Claim]] = defaultdict(list)
    for claim, verdict in verdicts.items():
        for span in (claim.head, claim.tail) if verdict.score >= LIKELY else ():
            named[claim.arguments, claim.label, claim.arguments.entity(span)].append(claim)

    def is_outdone(claim: Claim, phrase: Span, other: Span, types: Sequence[str]) -> bool:
        if phrase.label_ != PHRASE or types == [PHRASE]:
            return False
        winners = named.get((claim.arguments, claim.label, claim.arguments.entity(other)), [])
        if claim.arguments.is_unlinked(other) or not _tells_more(claim.arguments, phrase, types):
            return True
        if near := [each for each in winners if each.context == claim.context]:
            definition = definitions[claim.label]
            return not any(
                _are_alike(each, claim) or _may_be_detail(each, phrase, definition) for each in near
            )
        return bool(winners) and "Ind" not in phrase[0].morph.get("Definite", [])

    return [
        claim
        for claim in phrases
        if is_outdone(claim, claim.head, claim.tail, definitions[claim.label].head)
        or is_outdone(claim, claim.tail, claim.head, definitions[claim.label].tail)
    ]


def _may_be_detail(claim: Claim, phrase: Span, definition: Definition) -> bool:
    """Whether its tail owns the phrase, or follows a word as a detail does in its statement."""
    arguments, tail = claim.arguments, claim.tail
    details = {n: each for n, each in definition.details.items() if tail.label_ in each.types}
    owners = (span for span in arguments.within(phrase) if span.root.dep_ == "poss")
    if details and arguments.entity(tail) in map(arguments.entity, owners):
        return True
    link = tail.root.head
    return link.i > phrase.root.i and any(
        f"{link.lower_} {{{name}}}".lower() in statement.lower()
        for name, detail in details.items()
        for statement in detail.statements
    )


def _tells_more(arguments: Arguments, phrase: Span, types: Sequence[str]) -> bool:
    """Not so "the deal" or "5 million shares", nor a phrase beside a name that could have its role.

    Such are "Tessel, a robot maker", "Tessel's common stock" and "a large stake in Tessel".
    """
    root = phrase.root
    beside = [*phrase, *(word for word in root.children if word.dep_ in APPOSITIONS)]
    beside += [root.head] if root.dep_ in APPOSITIONS else []
    beside += (word for link in root.rights if link.lower_ in PARTITIVES for word in link.rights)
    mentions = arguments.within(arguments.sentences(root.i, root.i + 1))
    names = (span for span in mentions if span.label_ in types and arguments.is_name(span))
    if any(name.start <= word.i < name.end for name in names for word in beside):
        return False
    return any(w.dep_ in DESCRIBING for w in phrase) and not any(w.like_num for w in phrase)


def _by_label(claims: Iterable[Claim]) -> Iterable[list[Claim]]:
    groups = defaultdict(list)
    for claim in claims:
        groups[claim.arguments, claim.label].append(claim)
    return groups.values()


def _excludes(winner: Claim, claim: Claim, definition: Definition, odds: Odds) -> bool:
    """Whether a claim falls to a stronger one, with which it shares an entity."""
    if _are_alike(winner, claim):
        return False
    is_clear = odds[winner] - odds[claim] >= CLEAR_LEAD
    if winner.context != claim.context:
        # A later sentence about a deal often leaves the model to guess who is who.
        is_doubtful = odds[claim] < _log_odds(DOUBTFUL)
        return has_rival_roles(definition) and is_doubtful and odds[winner] >= _log_odds(DOUBTFUL)
    pairs = ((claim.head, winner.head), (claim.tail, winner.tail))
    arguments = claim.arguments
    if _is_fallback(claim, definition) or any(
        _stands_in(arguments, own) and not _stands_in(arguments, other) for own, other in pairs
    ):
        return True
    (head, tail), (own_head, own_tail) = _entities(winner), _entities(claim)
    is_swapped = (head == own_tail or tail == own_head) and not definition.symmetric
    # In "Bergen, a city in Vestland, Norway", one place rightly has both roles.
    is_chain = odds[claim] >= _log_odds(SURE) and not _has_verb(claim)
    return is_clear or (is_swapped and not is_chain)


def _stands_in(arguments: Arguments, span: Span) -> bool:
    """Whether it is a phrase, a demonym or an unlinked "they", which yield to any other mention."""
    if (anaphor := arguments.anaphor(span)) is None:
        return span.label_ == PHRASE
    return anaphor.kind == "demonym" or (not anaphor.is_linked and span.text.lower() in PLURAL)


def _has_verb(claim: Claim) -> bool:
    return any(word.pos_ == "VERB" for word in path_between(claim.head.root, claim.tail.root))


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
