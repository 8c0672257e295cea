"""The component `fact_qualifier`."""

import warnings
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import TypeVar

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span

from ..annotations import (
    Event,
    Evidence,
    Relation,
    get_events,
    get_relations,
    register_extensions,
    set_events,
    set_relations,
)
from .clauses import ClauseTree
from .cues import KINDS, Cue, Lexicon
from .scope import Reading, Scopes
from .status import FORMER, NEGATION, PLANNED, SPECULATION, STATUS

# Of the ways to choose a mention of each entity in one sentence, so many are tried.
MAX_MENTION_TUPLES = 16

Value = TypeVar("Value", Relation, Event)
# An attribute's name, with its value and the cue for it.
Qualifiers = dict[str, tuple[bool | str, Span]]


class FactQualifier(Pipe):
    """Sets `Negation`, `Speculation` and `Status` in the `attrs` of relations and events."""

    def __init__(
        self, nlp: Language, name: str, *, cues: Mapping[str, Sequence[str]], exempt: Iterable[str]
    ) -> None:
        register_extensions()
        if unknown := sorted(cues.keys() - set(KINDS)):
            raise ValueError(
                f"{name}: `cues` has the list {unknown[0]!r}. Choose from {', '.join(KINDS)}."
            )
        self.nlp, self.name, self.exempt = nlp, name, frozenset(exempt)
        tokenized = {kind: [_spaced(nlp, phrase) for phrase in own] for kind, own in cues.items()}
        self.lexicon = Lexicon(nlp.lang, tokenized)
        self._warned = False
        if not self.lexicon.phrases:
            warnings.warn(
                f"{name} has no cues for the language {nlp.lang!r}, so it marks nothing. It has "
                f"them for English and German. Give your own in `cues`.",
                stacklevel=2,
            )

    def __call__(self, doc: Doc) -> Doc:
        relations, events = get_relations(doc), get_events(doc)
        if not (relations or events) or not self.lexicon.phrases or not self._is_parsed(doc):
            return doc
        reader = _SentenceReader(doc, self.lexicon, relations, events)
        qualified = [self._qualified(relation, reader.relation(relation)) for relation in relations]
        if any(new is not old for new, old in zip(qualified, relations, strict=True)):
            set_relations(doc, qualified)
        done: dict[int, Event] = {}
        nested = [self._event(event, reader, done) for event in events]
        if any(new is not old for new, old in zip(nested, events, strict=True)):
            set_events(doc, nested)
        return doc

    def _event(self, event: Event, reader: "_SentenceReader", done: dict[int, Event]) -> Event:
        """An event is immutable, so one that is an argument is replaced in those above it too."""
        if id(event) not in done:
            new = self._qualified(event, reader.event(event))
            inner = [a.event and self._event(a.event, reader, done) for a in event.arguments]
            pairs = list(zip(event.arguments, inner, strict=True))
            if any(argument.event is not other for argument, other in pairs):
                arguments = tuple(replace(argument, event=other) for argument, other in pairs)
                new = replace(new, arguments=arguments)
            done[id(event)] = new
        return done[id(event)]

    def _qualified(self, value: Value, found: Qualifiers) -> Value:
        if not found:
            return value
        settled = {*value.attrs, *self._learned(value.source)}
        if value.label in self.exempt:
            settled.add(NEGATION)
        if _overrules(value.attrs, found):
            settled.add(STATUS)
        cues: Qualifiers = {name: found[name] for name in found if name not in settled}
        if not cues:
            return value
        evidence = (*value.evidence, *(Evidence(span, 1.0) for _, span in cues.values()))
        attrs = {name: attr for name, (attr, _) in cues.items()}
        return replace(value, attrs={**value.attrs, **attrs}, evidence=evidence)

    def _learned(self, source: str | None) -> Iterable[str]:
        pipe = self.nlp.get_pipe(source) if source in self.nlp.component_names else None
        return getattr(pipe, "learned_attrs", ())

    def _is_parsed(self, doc: Doc) -> bool:
        parsed = doc.has_annotation("DEP") and (
            doc.has_annotation("TAG") or doc.has_annotation("POS")
        )
        if not parsed and not self._warned:
            self._warned = True
            warnings.warn(
                f"{self.name} marks nothing in a Doc without tags and a parse. Put a tagger and a "
                f"parser before it.",
                stacklevel=3,
            )
        return parsed


class _SentenceReader:
    """Builds a sentence's tree when a finding needs it, and only if it has a cue."""

    def __init__(
        self, doc: Doc, lexicon: Lexicon, relations: Sequence[Relation], events: Sequence[Event]
    ) -> None:
        self.doc, self.lexicon = doc, lexicon
        self.sentences = list(doc.sents)
        self.starts = [sentence.start for sentence in self.sentences]
        self.scopes: dict[int, Scopes | None] = {}
        self.triggers: dict[int, list[Span]] = defaultdict(list)
        names = [*doc.ents, *(span for relation in relations for span in relation.args)]
        self.names = {i for span in names if len(span) > 1 for i in range(span.start, span.end)}
        for event in events:
            if any(argument.event for argument in event.arguments):
                self.triggers[self._number(event.trigger)].append(event.trigger)

    def relation(self, relation: Relation) -> Qualifiers:
        """Between entities, it is qualified only if every sentence that has them all says so."""
        if not relation.mentions and self._scopes(self._number(relation.head)) is None:
            return {}
        places: list[dict[int, list[Span]]] = []
        for number, argument in enumerate(relation.args):
            places.append(defaultdict(list))
            for span in (relation.mentions and relation.mentions[number]) or [argument]:
                places[-1][self._number(span)].append(span)
        found: Qualifiers = {}
        for number in sorted(set(places[0]).intersection(*places[1:])):
            if (scopes := self._scopes(number)) is None:
                return {}
            tuples = islice(product(*(own[number] for own in places)), MAX_MENTION_TUPLES)
            nearest = min(tuples, key=_width)
            words = [word for word in map(scopes.tree.root_of, nearest) if word is not None]
            if len(set(words)) < 2:
                return {}
            if not (own := self._named(scopes.of_relation(relation.label, words), scopes)):
                return {}
            found = found or own
        return found

    def event(self, event: Event) -> Qualifiers:
        number = self._number(event.trigger)
        scopes = self._scopes(number)
        if scopes is None or (trigger := scopes.tree.root_of(event.trigger)) is None:
            return {}
        roots = (scopes.tree.root_of(argument.span) for argument in event.arguments)
        arguments = [word for word in roots if word is not None]
        return self._named(scopes.of_event(event.label, trigger, arguments), scopes)

    def _number(self, span: Span) -> int:
        return bisect_right(self.starts, span.end - 1) - 1

    def _scopes(self, number: int) -> Scopes | None:
        if number not in self.scopes:
            sentence, self.scopes[number] = self.sentences[number], None
            words = [token.lower_ for token in sentence if not token.is_space]
            if words and self.lexicon.may_qualify(words):
                tree = ClauseTree(sentence)
                triggers = {tree.root_of(span) for span in self.triggers[number]}
                names = {word for word, place in enumerate(tree.places) if place in self.names}
                self.scopes[number] = Scopes(tree, self.lexicon, triggers, names)
        return self.scopes[number]

    def _named(self, reading: Reading, scopes: Scopes) -> Qualifiers:
        negation, speculation = reading.factuality
        cues: dict[str, tuple[bool | str, Cue]] = {}
        if negation:
            cues[NEGATION] = (True, negation)
        # An agreement is stated, though what was agreed is still to come.
        if speculation and "agreements" not in speculation.kinds:
            cues[SPECULATION] = (True, speculation)
        if reading.ending:
            cues[STATUS] = (FORMER, reading.ending)
        elif speculation and speculation.is_firm and not negation:
            cues[STATUS] = (PLANNED, speculation)
        places = scopes.tree.places
        return {
            name: (attr, Span(self.doc, places[cue.start], places[cue.end - 1] + 1, label=name))
            for name, (attr, cue) in cues.items()
        }


def _overrules(attrs: Mapping[str, object], found: Qualifiers) -> bool:
    """Whether a model or a person has denied or hedged what the cues do not."""
    return any(attrs.get(name) and name not in found for name in (NEGATION, SPECULATION))


def _width(spans: Sequence[Span]) -> int:
    return max(span.end for span in spans) - min(span.start for span in spans)


def _spaced(nlp: Language, phrase: str) -> str:
    return " ".join(token.text for token in nlp.make_doc(phrase))
