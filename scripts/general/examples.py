"""From judged texts to training sentences, on the mentions that the pipeline itself finds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations, product

from spacy.tokens import Doc, Span

from spacy_depre import Relation, set_relations
from spacy_depre.annotations.anaphors import get_anaphors, with_anaphors
from spacy_depre.annotations.judged import Judged, store_judged
from spacy_depre.annotations.storage import Anchor, offsets
from spacy_depre.training.sentences import split_sentences

from .judgements import JudgedText, Verdict
from .labels import DETAILS, DOUBTFUL, IMPLIED, SYMMETRIC, TYPES

Pair = tuple[Span, Span]
Answers = dict[Pair, dict[str, Verdict]]


def sentences(judged: JudgedText, doc: Doc) -> Iterator[Doc]:
    """Those of `doc` in which something was judged, with their relations."""
    answers = _answers(judged, doc)
    known = {
        pair: frozenset(label for label, each in own.items() if each.holds is not None)
        for pair, own in answers.items()
    }
    if not (known := {pair: labels for pair, labels in known.items() if labels}):
        return
    set_relations(doc, _relations(answers, doc))
    tuples = tuple((pair, True) for pair in known)
    store_judged(doc, Judged(((0, len(doc.text)),), tuples, tuple(known.values())))
    starts = {pair[0].sent.start for pair in known}
    for sentence, own in zip(doc.sents, split_sentences(doc), strict=True):
        if sentence.start in starts:
            yield own


def _answers(judged: JudgedText, doc: Doc) -> Answers:
    """A later statement about a pair and a label replaces an earlier one."""
    mentions = with_anaphors(doc, doc.ents)
    answers: Answers = defaultdict(dict)

    def note(pair: Pair, verdict: Verdict) -> None:
        head, tail = pair
        if [head.label_, tail.label_] in TYPES[verdict.label] and _may_pair(head, tail):
            answers[pair][verdict.label] = verdict
            if verdict.label == SYMMETRIC:
                answers[tail, head][verdict.label] = verdict

    for place, labels in judged.passages:
        for head, tail in permutations(_overlapping(mentions, place), 2):
            for label in labels:
                note((head, tail), Verdict(label, offsets(head), offsets(tail), False))
    employers = [each.span for each in get_anaphors(doc) if each.kind == "employer"]
    stated = list(judged.facts)
    if judged.is_own:
        stated += [own for fact in judged.facts for own in _relatives(fact, doc)]
    facts = [(pair, fact) for fact in stated for pair in _pairs(fact, mentions, employers)]
    for fact in judged.facts:
        for pair in product(_overlapping(mentions, fact.head), _overlapping(mentions, fact.tail)):
            note(pair, fact._replace(holds=None))
    if judged.is_own:
        for pair, verdict in _doubts(judged, doc, mentions):
            note(pair, verdict)
    for pair, fact in facts:
        if fact.holds and fact.label in IMPLIED and not judged.is_own:
            note(pair, fact._replace(label=IMPLIED[fact.label]))
    for verdict in judged.verdicts:
        for pair in _pairs(verdict, mentions, ()):
            note(pair, verdict)
    for pair, fact in facts:
        note(pair, fact)
    return answers


def _relatives(fact: Verdict, doc: Doc) -> Iterator[Verdict]:
    """A fact about a name is also one about the "who" or "which" that follows it."""
    for each in get_anaphors(doc):
        if each.span[0].tag_.startswith("W"):
            for side in ("head", "tail"):
                if 0 < each.span.start_char - getattr(fact, side)[1] <= len(", "):
                    yield fact._replace(**{side: offsets(each.span)})


def _doubts(judged: JudgedText, doc: Doc, mentions: list[Span]) -> Iterator[tuple[Pair, Verdict]]:
    """In our own news: labels that a fact leaves open, and anaphors that could be its arguments."""
    marked = [place for fact in judged.facts for place in (fact.head, fact.tail)]
    loose = [each for each in get_anaphors(doc) if not _overlapping([each.span], *marked)]
    unmarked = [each.span for each in loose if each.kind != "demonym"]
    for fact in judged.facts:
        heads, tails = (_overlapping(mentions, place) for place in (fact.head, fact.tail))
        for pair in (*product(heads, unmarked), *product(unmarked, tails)):
            for label in (fact.label, *DOUBTFUL.get(fact.label, ())):
                yield pair, fact._replace(label=label, holds=None)
        for (head, tail), label in product(product(heads, tails), DOUBTFUL.get(fact.label, ())):
            pair = (tail, head) if label == "SUBSIDIARY_OF" else (head, tail)
            yield pair, fact._replace(label=label, holds=None)
    employers = [each.span for each in loose if each.kind == "employer"]
    for pair, label in product(product(mentions, employers), ("WORKS_FOR", "CEO_OF")):
        yield pair, Verdict(label, offsets(pair[0]), offsets(pair[1]), None)


def _pairs(verdict: Verdict, mentions: list[Span], employers: Sequence[Span]) -> Iterator[Pair]:
    """A bare title stands for the employer that it implies."""
    tails = _closest(mentions, verdict.tail)
    if verdict.detail and verdict.label == "WORKS_FOR":
        tails += _overlapping(employers, verdict.detail)
    return product(_closest(mentions, verdict.head), tails)


def _closest(spans: Sequence[Span], place: Anchor) -> list[Span]:
    """Those that share the most with a place. A pronoun is there once for each of its types."""
    shares = [min(span.end_char, place[1]) - max(span.start_char, place[0]) for span in spans]
    most = max([1, *shares])
    return [span for span, share in zip(spans, shares, strict=True) if share == most]


def _overlapping(spans: Sequence[Span], *places: Anchor) -> list[Span]:
    return [s for s in spans if any(s.start_char < b and a < s.end_char for a, b in places)]


def _may_pair(head: Span, tail: Span) -> bool:
    is_apart = head.end <= tail.start or tail.end <= head.start
    return is_apart and head[0].sent.start == tail[0].sent.start


def _relations(answers: Answers, doc: Doc) -> Iterator[Relation]:
    for pair, own in answers.items():
        for label, verdict in own.items():
            if verdict.holds:
                detail = verdict.detail and _detail(doc, label, verdict.detail)
                yield Relation(label, pair, details={DETAILS[label]: detail} if detail else None)


def _detail(doc: Doc, label: str, place: Anchor) -> Span | None:
    """A date is the recogniser's own. A title has no article."""
    if DETAILS[label] == "date":
        return next((s for s in _overlapping(doc.ents, place) if s.label_ == "DATE"), None)
    span = doc.char_span(*place, alignment_mode="expand")
    assert span is not None
    return Span(doc, span.start + (span[0].lower_ in ("a", "an", "the")), span.end, "TITLE")
