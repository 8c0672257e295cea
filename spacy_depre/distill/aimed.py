"""Labelling with aimed questions: from the pool, through the rounds, to records for a student."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from spacy.tokens import Doc, Span

from ..annotations import Relation, get_relations, set_judged, set_relations, to_record
from ..annotations.info import note_symmetric
from ..annotations.storage import offsets
from ..inputs.keys import text_key
from ..inputs.raw import Json
from ..pipeline.probabilities import Candidate, Probabilities
from ..teachers.answers import AnswerStore
from ..teachers.statements import Claim
from .budget import HELD_OUT_SHARE, HELD_OUT_WORDS
from .guesses import guesses
from .labeller import LABELS_VERSION, TARGETS
from .life import signs_of_life
from .picks import PickLog
from .pool import Pool
from .rounds import Rounds, sentence_of
from .teacher import Asker


@dataclass(frozen=True)
class Aimed:
    """`records` are as in a `LabelStore`, but judged in part.

    Their targets have the quick student's guesses too. `held_out` are the teacher's decisions on
    random sentences of other documents. `foreseen` has, for each label, the teacher's answers
    with the probability that the quick student gives them unseen.
    """

    records: list[Json]
    held_out: list[Json]
    foreseen: dict[str, list[tuple[Relation, float]]]
    failures: list[Json]
    counts: dict[str, int]


def aim(
    pool: Pool,
    store: AnswerStore,
    log: PickLog,
    *,
    never_held_out: Container[str] | None,
    seed: int,
    after_round: Callable[[], None],
    say: Callable[[str], None],
) -> Aimed:
    """`never_held_out` are texts as `text_key` gives them. With None, nothing is held out."""
    held_out = [] if never_held_out is None else _held_out(pool, log, never_held_out)
    rounds = Rounds(pool, dict.fromkeys(held_out), log, seed)
    budget = store.max_questions
    with signs_of_life(say, lambda: _progress(rounds, store.asked + store.recalled, budget)):
        rounds.run(store, after_round)
        return _gathered(rounds, held_out, store, seed)


def _gathered(rounds: Rounds, held_out: list[str], store: AnswerStore, seed: int) -> Aimed:
    pool, asker = rounds.pool, rounds.asker
    answers = _by_document(rounds, rounds.found)
    guessed = _by_document(rounds, guesses(rounds, seed))
    taught = [key for key in pool.docs if key in answers or key in guessed]
    unasked = ({"place": key, "reason": reason} for key, reason in rounds.failures.items())
    return Aimed(
        [
            _record(pool.docs[key], asker, answers[key], guessed[key]) | {"key": key}
            for key in taught
            if key not in held_out
        ],
        [_reference(pool.docs[key], asker, answers[key]) for key in held_out if answers[key]],
        dict(_foreseen(rounds)),
        [*pool.failures, *unasked],
        {
            "read": len(pool.docs),
            "questions": store.asked + store.recalled,
            "new_questions": store.asked,
        },
    )


def _held_out(pool: Pool, log: PickLog, never: Container[str]) -> list[str]:
    """Those of earlier runs, and then others about which nothing was asked yet."""
    earlier, taught = log.documents(held_out=True), log.documents(held_out=False)
    keys, words = list[str](), 0
    usable = [key for key, claims in pool.claims.items() if claims]
    if len(usable) < 2:
        raise ValueError(
            "Only one document has anything to ask about, so none can be held out. Give more, or "
            "--dev. If each line of a text file is a document, add --lines."
        )
    for key in sorted(usable, key=lambda key: key not in earlier):
        is_full = words >= HELD_OUT_WORDS or len(keys) >= HELD_OUT_SHARE * len(usable)
        if key in taught or text_key(pool.docs[key].text) in never:
            continue
        if key in earlier or not is_full:
            keys.append(key)
            words += len(pool.docs[key])
    return keys


def _progress(rounds: Rounds, questions: int, budget: int | None) -> str:
    midpoints = rounds.asker.midpoints
    found = ", ".join(
        f"{name} {sum(score >= midpoints.get(name, 0.5) for score in scores):,}"
        for name, label in rounds.labels.items()
        # A copy, since the rounds go on in another thread.
        for scores in [list(label.answers.values())]
    )
    return f"{questions:,}{f' of {budget:,}' if budget else ''} questions have found {found}"


def _by_document(
    rounds: Rounds, found: Mapping[Claim, Relation]
) -> defaultdict[str, dict[Claim, Relation]]:
    documents = defaultdict[str, dict[Claim, Relation]](dict)
    for claim, relation in found.items():
        documents[rounds.key(claim)][claim] = relation
    return documents


def _decided(doc: Doc, asker: Asker, answers: Mapping[Claim, Relation]) -> list[Relation]:
    """With what rules beside the asker found in the same sentences."""
    midpoints, asked = asker.midpoints, set(map(sentence_of, answers))
    likely = (each for each in answers.values() if each.score >= midpoints.get(each.label, 0.5))
    ruled = (each for each in get_relations(doc) if each.args[0].sent in asked)
    return list({_identity(each): each for each in (*ruled, *likely)}.values())


def _identity(relation: Relation) -> tuple[object, ...]:
    return relation.label, *map(offsets, relation.args)


def _candidates(relations: Iterable[Relation], asker: Asker) -> list[Candidate]:
    symmetric = asker.symmetric
    return [
        Candidate(args, [each.label])
        for each in relations
        for args in (each.args, each.args[::-1])[: 1 + (each.label in symmetric)]
    ]


def _record(
    doc: Doc, asker: Asker, answers: Mapping[Claim, Relation], guessed: Mapping[Claim, Relation]
) -> Json:
    ruled = get_relations(doc)
    parts = [
        Probabilities(list(own), judged=_candidates(own, asker), midpoints=midpoints)
        for own, midpoints in ((answers.values(), asker.midpoints), (guessed.values(), {}))
    ]
    parts.append(Probabilities(list(ruled), judged=_candidates(ruled, asker)))
    targets = Probabilities.join(parts).to_record()
    targets["relations"] = [each for each in targets["relations"] if each["score"] >= 0.02]
    decided = _decided(doc, asker, answers)
    own = Probabilities(decided, judged=_candidates([*answers.values(), *decided], asker))
    decisions = {key: own.to_record()[key] for key in ("relations", "judged")}
    note_symmetric(doc, asker.name, asker.symmetric)
    words = {"words": len(doc), "version": LABELS_VERSION}
    return to_record(doc) | decisions | {TARGETS: targets | words}


def _reference(doc: Doc, asker: Asker, answers: Mapping[Claim, Relation]) -> Json:
    set_relations(doc, (replace(each, source=None) for each in _decided(doc, asker, answers)))
    sentences: Iterable[Span] = dict.fromkeys(map(sentence_of, answers))
    set_judged(doc, passages=sentences)
    note_symmetric(doc, asker.name, asker.symmetric)
    return to_record(doc)


def _foreseen(rounds: Rounds) -> Iterator[tuple[str, list[tuple[Relation, float]]]]:
    for name, label in rounds.labels.items():
        claims = [label.claims[row] for row in label.answers]
        documents = {key: n for n, key in enumerate(dict.fromkeys(map(rounds.key, claims)))}
        groups = [documents[rounds.key(claim)] for claim in claims]
        answers = Probabilities([rounds.found[c] for c in claims], midpoints=rounds.asker.midpoints)
        unseen = label.student.foresee(label.answers, groups).tolist()
        yield name, list(zip(answers.calibrated().relations, unseen, strict=True))
