"""Spending a budget of questions in rounds, on the claims that a quick student proposes."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

import numpy as np
from spacy.tokens import Span

from ..annotations import Relation
from ..teachers.answers import AnswerStore, BudgetSpent
from ..teachers.rivals import has_rival_roles
from ..teachers.statements import Claim
from .budget import HELD_OUT_SHARE
from .features import see
from .picks import Pick, PickLog
from .pool import Pool
from .quick import QuickStudent
from .teacher import Asker

# A round asks about so many claims of one label, and of those about so many at random.
ROUND, AT_RANDOM = 16, 2
# Claims with this probability teach most: they are in doubt, and more often true than not.
AIM = 0.6
# What a claim loses for each earlier one with its wording or its names, up to three.
REPEAT = 0.1
# Where a yes makes the teacher judge all the label's claims in that sentence, a claim loses so much
# for each of them. One with more than a crowd is not drawn at random.
RIVAL, CROWD = 0.015, 20
# A sentence with more claims is not held out, as it could take all the questions for those.
LONG_LIST = 100
# Only so many of the claims that are nearest the aim are compared for that.
SHORTLIST = 400


class Topic:
    """Claims that have one share of the budget. `earlier` are the rounds of earlier runs."""

    label: str | None = None

    def __init__(self, claims: list[Claim], share: float, seed: int) -> None:
        self.claims, self.share, self.spent = claims, share, 0
        self.earlier: list[list[Claim]] = []
        self.tried: set[Claim] = set()
        shuffled = random.Random(f"{seed} {self.label}").sample(claims, len(claims))
        self._at_random = (claim for claim in shuffled if claim not in self.tried)

    def propose(self) -> list[Claim]:
        """The next round, which is empty when nothing is left."""
        raise NotImplementedError

    def group(self, claim: Claim) -> list[Claim]:
        """All that is asked when this claim is picked."""
        return [claim]

    def learn(self, claim: Claim, score: float) -> None:
        self.tried.add(claim)


class HeldOut(Topic):
    """Random sentences, with all their claims. Each is picked by its first claim."""

    def __init__(self, claims: Iterable[Claim], share: float, seed: int) -> None:
        self.sentences: dict[Span, list[Claim]] = defaultdict(list)
        for claim in claims:
            self.sentences[sentence_of(claim)].append(claim)
        firsts = [own[0] for own in self.sentences.values() if len(own) <= LONG_LIST]
        super().__init__(firsts, share, seed)

    def propose(self) -> list[Claim]:
        return list(islice(self._at_random, ROUND // 4))

    def group(self, claim: Claim) -> list[Claim]:
        return self.sentences[sentence_of(claim)]


class Label(Topic):
    """`answers` has the teacher's scores, by each claim's place in `claims`."""

    label: str

    def __init__(self, label: str, claims: list[Claim], share: float, seed: int, asker: Asker):
        self.label, self._asker = label, asker
        super().__init__(claims, share, seed)
        self.answers: dict[int, float] = {}
        self._rows = {claim: row for row, claim in enumerate(claims)}
        self._wordings: list[str] = []
        self._repeats: Counter[object] = Counter()
        self._rivals = np.zeros(len(claims))
        if getattr(asker, "compete", False) and has_rival_roles(asker.schema.relations[label]):
            crowds = Counter(map(sentence_of, claims))
            self._rivals += [crowds[sentence_of(claim)] for claim in claims]

    @cached_property
    def student(self) -> QuickStudent:
        sights = list(map(see, self.claims))
        self._wordings = [sight.wording for sight in sights]
        return QuickStudent(sights, self._asker.schema.relations[self.label], self._asker.nlp.vocab)

    def propose(self) -> list[Claim]:
        distance = np.abs(self.student.predict(self.answers) - AIM) + RIVAL * self._rivals
        order = (int(row) for row in np.argsort(distance, kind="stable"))
        shortlist = list(islice((r for r in order if self.claims[r] not in self.tried), SHORTLIST))
        traits = {row: self._traits(row) for row in shortlist}
        picked: dict[Span, Claim] = {}

        def cost(row: int) -> float:
            return distance[row] + REPEAT * sum(min(self._repeats[t], 3) for t in traits[row])

        while shortlist and len(picked) < ROUND - AT_RANDOM:
            shortlist.remove(row := min(shortlist, key=cost))
            if picked.setdefault(sentence_of(claim := self.claims[row]), claim) is claim:
                self._repeats.update(traits[row])
        self.tried.update(picked.values())
        cheap = (claim for claim in self._at_random if self._rivals[self._rows[claim]] <= CROWD)
        return [*picked.values(), *islice(cheap, AT_RANDOM)]

    def learn(self, claim: Claim, score: float) -> None:
        super().learn(claim, score)
        if claim in self._rows:
            self.answers[self._rows[claim]] = score

    def _traits(self, row: int) -> tuple[object, object]:
        claim = self.claims[row]
        names = frozenset(span.text.casefold() for span in (claim.head, claim.tail))
        return self._wordings[row], names


class Rounds:
    """Each round goes to the topic that has had least of its share.

    `found` has the teacher's answer for each claim that it judged, and `failures` the documents
    on which it failed.
    """

    def __init__(self, pool: Pool, held_out: Collection[str], log: PickLog, seed: int) -> None:
        self.pool, self.asker, self.log = pool, (asker := pool.asker), log
        self._keys = {id(doc): key for key, doc in pool.docs.items()}
        kept_apart = [claim for key in held_out for claim in pool.claims[key]]
        self.held_out = HeldOut(kept_apart, HELD_OUT_SHARE, seed)
        # A copy of a sentence would teach nothing new, and one that is held out may teach nothing.
        seen = {(claim.label, *_quoted(claim)) for claim in kept_apart}
        by_label: dict[str, list[Claim]] = defaultdict(list)
        for claim in (c for key, own in pool.claims.items() if key not in held_out for c in own):
            if (mark := (claim.label, *_quoted(claim))) not in seen:
                seen.add(mark)
                by_label[claim.label].append(claim)
        share = (1 - HELD_OUT_SHARE) / max(len(by_label), 1)
        self.labels = {n: Label(n, own, share, seed, asker) for n, own in sorted(by_label.items())}
        self.topics: list[Topic] = [*self.labels.values(), self.held_out]
        self.found: dict[Claim, Relation] = {}
        self.failures: dict[str, str] = {}
        for topic in self.topics:
            if rounds := log.rounds(topic.label):
                own = kept_apart if topic is self.held_out else topic.claims
                claims = {self._pick(claim): claim for claim in own}
                topic.earlier = [[claims[p] for p in picks if p in claims] for picks in rounds]

    def run(self, store: AnswerStore, after_round: Callable[[], None]) -> None:
        """Until the store's budget is spent. Earlier rounds come first, and are free if kept."""
        topics = list(self.topics)
        while topics:
            topic = min(topics, key=lambda each: each.spent / each.share)
            if topic.earlier:
                claims = topic.earlier.pop(0)
            elif claims := topic.propose():
                self.log.add(topic.label, list(map(self._pick, claims)))
            else:
                topics.remove(topic)
            before = store.asked + store.recalled
            try:
                self._ask(topic, claims)
            except BudgetSpent:
                topic.earlier.insert(0, claims)
                break
            finally:
                after_round()
            topic.spent += store.asked + store.recalled - before
        self._recall(store)

    def _recall(self, store: AnswerStore) -> None:
        """Use what has been paid for of the rounds that this budget does not reach."""
        store.count_kept, store.max_questions = False, store.asked
        for topic in self.topics:
            for claim in (claim for claims in topic.earlier for claim in claims):
                with suppress(BudgetSpent):
                    self._ask(topic, [claim])

    def _ask(self, topic: Topic, claims: Sequence[Claim]) -> None:
        topic.tried.update(claims)
        asked = [each for claim in claims for each in topic.group(claim) if each not in self.found]
        for claim, answer in self.asker.weigh(asked).items():
            if isinstance(answer, ConnectionError):
                self.failures[self.key(claim)] = str(answer)
            else:
                self.found[claim] = answer
                if claim.label in self.labels:
                    self.labels[claim.label].learn(claim, answer.score)

    def key(self, claim: Claim) -> str:
        """That of the claim's document."""
        return self._keys[id(claim.head.doc)]

    def _pick(self, claim: Claim) -> Pick:
        return self.key(claim), claim.head.start_char, claim.tail.start_char


def sentence_of(claim: Claim) -> Span:
    """Or its sentences, if it crosses them."""
    spans = (claim.head, claim.tail)
    return claim.arguments.sentences(min(s.start for s in spans), max(s.end for s in spans))


def _quoted(claim: Claim) -> tuple[object, ...]:
    """What the same claim in a copy of its sentence has too."""
    sentence, head, tail = sentence_of(claim), claim.head, claim.tail
    words = hash(tuple(token.orth for token in sentence))
    return words, head.start - sentence.start, tail.start - sentence.start, head.label, tail.label
