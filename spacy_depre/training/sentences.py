"""Cutting an annotated Doc into one Doc for each sentence."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, product, repeat
from typing import Any

import numpy as np
from spacy.attrs import DEP, ENT_IOB, ENT_KB_ID, ENT_TYPE, HEAD, LEMMA, MORPH, POS, TAG
from spacy.tokens import Doc, Span

from ..annotations import (
    Argument,
    DocInfo,
    Event,
    Relation,
    get_events,
    get_info,
    get_judged,
    get_relations,
    set_events,
    set_info,
    set_relations,
)
from ..annotations.anaphors import Anaphor, get_anaphors, set_anaphors
from ..annotations.judged import has_partial_mentions, set_partial_mentions, store_judged
from ..annotations.soft import is_soft, set_soft
from ..scoring.relations import mentions_of

INSIDE, BEGIN = 1, 3
# A Doc may have thousands of clusters, which no sentence model reads.
CLUSTER_KEY = re.compile(r"(aliases|coref\w*)_\d+")
COLUMNS: list[Any] = [TAG, POS, MORPH, LEMMA, HEAD, DEP, ENT_IOB, ENT_TYPE, ENT_KB_ID]


def split_sentences(doc: Doc) -> Iterator[Doc]:
    """A relation between entities holds between all their mentions that share a sentence."""
    sentences = list(doc.sents) if doc.has_annotation("SENT_START") else []
    if len(sentences) < 2:
        yield doc
        return
    starts = [sentence.start for sentence in sentences]

    def home(spans: Iterable[Span]) -> int:
        homes = {bisect_right(starts, span.start) - 1 for span in spans}
        return homes.pop() if len(homes) == 1 else -1

    mentions, relations, events, anaphors = (defaultdict(list) for _ in range(4))
    groups = {key: group for key, group in doc.spans.items() if not CLUSTER_KEY.fullmatch(key)}
    for key, group in groups.items():
        scores = chain(group.attrs.get("scores", ()), repeat(1.0))
        for span, score in zip(group, scores, strict=False):
            mentions[home([span]), key].append((span, score))
    for relation in get_relations(doc):
        for args in product(*map(dict.fromkeys, mentions_of(relation))):
            relations[home(args)].append((relation, args))
    for event in get_events(doc):
        events[home([event.trigger])].append(event)
    for anaphor in get_anaphors(doc):
        anaphors[home([anaphor.span])].append(anaphor)

    array, info = doc.to_array(COLUMNS), DocInfo(symmetric=get_info(doc).symmetric)
    soft, judged, partial = is_soft(doc), get_judged(doc), has_partial_mentions(doc)
    for n, sentence in enumerate(sentences):
        cut = _Cut(sentence, array)
        for key, group in groups.items():
            cut.doc.spans[key] = [cut.span(span) for span, _ in mentions[n, key]]
            if "scores" in group.attrs:
                cut.doc.spans[key].attrs["scores"] = [score for _, score in mentions[n, key]]
        set_relations(cut.doc, (cut.relation(*each) for each in relations[n]))
        if soft:
            set_soft(cut.doc)
        set_events(cut.doc, map(cut.event, events[n]))
        set_info(cut.doc, info)
        set_anaphors(cut.doc, map(cut.anaphor, anaphors[n]))
        if judged:
            store_judged(cut.doc, judged.cut(sentence, cut.doc))
        if judged or partial:
            set_partial_mentions(cut.doc, partial)
        yield cut.doc


class _Cut:
    """Moves spans and events from a `sentence` to its own `doc`."""

    def __init__(self, sentence: Span, array: np.ndarray) -> None:
        """`Span.as_doc` would look through all the Doc's entities for each sentence."""
        self.start, self.end = sentence.start, sentence.end
        words, spaces = [t.text for t in sentence], [bool(t.whitespace_) for t in sentence]
        rows: Any = array[self.start : self.end].copy()
        offsets, iob = rows[:, COLUMNS.index(HEAD)], rows[:, COLUMNS.index(ENT_IOB)]
        heads = np.arange(len(rows)) + offsets.astype(np.int64)
        offsets[(heads < 0) | (heads >= len(rows))] = 0
        iob[0] = BEGIN if iob[0] == INSIDE else iob[0]
        self.doc = Doc(sentence.doc.vocab, words, spaces).from_array(COLUMNS, rows)
        self.events: dict[int, Event] = {}

    def has(self, span: Span) -> bool:
        return self.start <= span.start < self.end

    def span(self, span: Span) -> Span:
        end = min(span.end, self.end) - self.start
        return Span(self.doc, span.start - self.start, end, span.label, kb_id=span.kb_id)

    def relation(self, relation: Relation, args: Iterable[Span]) -> Relation:
        details = {name: self.span(s) for name, s in relation.details.items() if self.has(s)}
        own = tuple(map(self.span, args))
        return replace(relation, args=own, mentions=(), evidence=(), source=None, details=details)

    def anaphor(self, anaphor: Anaphor) -> Anaphor:
        """An antecedent in another sentence leaves its name, so that the anaphor stays linked."""
        span, before = self.span(anaphor.span), anaphor.antecedent
        if before is not None and not self.has(before):
            return anaphor._replace(span=span, antecedent=None, name=before.text)
        return anaphor._replace(span=span, antecedent=before and self.span(before))

    def event(self, event: Event) -> Event:
        if id(event) not in self.events:
            arguments = [
                Argument(a.role, self.span(a.span), a.score, event=a.event and self.event(a.event))
                for a in event.arguments
                if self.has(a.span)
            ]
            trigger = self.span(event.trigger)
            self.events[id(event)] = Event(
                event.label, trigger, arguments, event.score, attrs=event.attrs
            )
        return self.events[id(event)]
