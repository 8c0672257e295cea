"""The spans that a relation component reads in one pass over a Doc, and which it may relate."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..annotations.anaphors import VAGUE_REACH, Anaphor
from ..annotations.clusters import Cluster
from ..annotations.phrases import PHRASE, noun_phrases
from ..annotations.storage import offsets
from ..annotations.tokens import words_before
from ..graph.ragged import Bools, Ints
from .entities import Entities

TupleTest = Callable[[Ints], Bools]


class Reading(NamedTuple):
    """A tuple [R, k] of the `entities` is a candidate if it passes all the `tests`."""

    entities: Entities
    tests: tuple[TupleTest, ...] = ()

    def only(self, tuples: Iterable[tuple[int, ...]]) -> "Reading":
        return self._replace(tests=(*self.tests, partial(_is_among, set(tuples))))

    def between_entities(self, clusters: Sequence[Cluster]) -> "Reading":
        """Without the pairs of mentions that share one of the `clusters`."""
        referents = _cluster_numbers(clusters, (spans[0] for spans in self.entities))
        return self._replace(tests=(*self.tests, partial(_differ, referents)))


def with_phrases(doc: Doc, mentions: Iterable[Span], anaphors: Iterable[Anaphor]) -> list[Span]:
    """The phrases come from the parse alone: those marked in gold data would give answers away."""
    names = [span for span in mentions if span.label_ != PHRASE]
    phrases = noun_phrases(doc, [*names, *(each.span for each in anaphors)])
    return sorted([*names, *phrases], key=offsets)


def new_spans(known: Iterable[Span], spans: Iterable[Span]) -> list[Span]:
    """Those of `spans` that are not `known`. One without a type is known by its place alone."""
    seen = {(span.start, span.end, label) for span in known for label in (span.label, 0)}
    return list({key: span for span in spans if (key := _key(span)) not in seen}.values())


def mention_reading(
    names: Sequence[Span],
    added: Sequence[Span],
    anaphors: Iterable[Anaphor],
    clusters: Sequence[Cluster],
    *,
    only_added: bool = False,
) -> Reading:
    """Each of `names` and `added` is its own entity. With `only_added`, no two names are paired.

    An anaphor or a phrase is not paired with a span that it overlaps, nor an anaphor with a
    mention of its own entity. A title that stands for an employer goes with the next name alone,
    and a vague pronoun only with what is near.
    """
    spans = sorted([*names, *added], key=offsets) if added else list(names)
    links = {_key(each.span): each for each in anaphors} if added else {}
    loose = np.array([_key(span) in links or span.label_ == PHRASE for span in spans], dtype=bool)
    tests: list[TupleTest] = []
    if loose.any():
        own = [links.get(_key(span)) for span in spans]
        places = np.array([(span.start, span.end) for span in spans])
        employers = np.array([bool(link and link.kind == "employer") for link in own])
        tests.append(partial(_may_pair, places, loose, _referents(clusters, spans, own), employers))
        if (vague := np.array([bool(link and link.is_vague) for link in own])).any():
            tests.append(partial(_in_reach, np.take(words_before(spans[0].doc), places), vague))
    if only_added:
        keys = set(map(_key, added))
        tests.append(partial(_has_any, np.array([_key(span) in keys for span in spans])))
    return Reading([[span] for span in spans], tuple(tests))


def _referents(
    clusters: Sequence[Cluster], spans: Sequence[Span], links: Sequence[Anaphor | None]
) -> Ints:
    """A number for each span, which those that stand for one entity share."""
    named = (
        link.antecedent if link and link.antecedent else span
        for span, link in zip(spans, links, strict=True)
    )
    return _cluster_numbers(clusters if any(links) else (), named)


def _cluster_numbers(clusters: Sequence[Cluster], spans: Iterable[Span]) -> Ints:
    """A span in none of the `clusters` gets a number of its own."""
    numbers = {offsets(span): n for n, each in enumerate(clusters) for span in each.mentions}
    return np.array([numbers.setdefault(offsets(span), -len(numbers) - 1) for span in spans])


def _differ(referents: Ints, pairs: Ints) -> Bools:
    return referents[pairs[:, 0]] != referents[pairs[:, 1]]


def _may_pair(places: Ints, loose: Bools, referents: Ints, employers: Bools, pairs: Ints) -> Bools:
    first, second = pairs.min(1), pairs.max(1)
    apart = (places[first, 1] <= places[second, 0]) & (referents[first] != referents[second])
    names = np.append(np.flatnonzero(~loose), -1)
    next_names = names[np.searchsorted(places[~loose, 0], places[first, 1])]
    fits_employer = ~employers[second] & (~employers[first] | (second == next_names))
    return (apart | ~(loose[first] | loose[second])) & fits_employer


def _in_reach(places: Ints, vague: Bools, pairs: Ints) -> Bools:
    gaps = places[pairs.max(1), 0] - places[pairs.min(1), 1]
    return (gaps <= VAGUE_REACH) | ~_has_any(vague, pairs)


def _has_any(marked: Bools, pairs: Ints) -> Bools:
    return np.asarray(marked[pairs].any(1))


def _is_among(wanted: set[tuple[int, ...]], tuples: Ints) -> Bools:
    rows = (tuple(n for n in row if n >= 0) for row in tuples.tolist())
    return np.array([row in wanted for row in rows], dtype=bool)


def _key(span: Span) -> tuple[int, int, int]:
    return span.start, span.end, span.label
