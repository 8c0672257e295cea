"""The facts about a training corpus that a config is fitted to."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import comb

import numpy as np
from spacy.tokens import Doc, Span
from spacy.util import is_package

from ..annotations import all_mentions, get_events, get_info, get_judged, get_relations
from ..annotations.judged import has_partial_mentions
from ..annotations.phrases import PHRASE
from ..annotations.storage import offsets
from ..pipeline.entities import by_id_or_text
from ..scoring.relations import mentions_of


@dataclass
class Profile:
    """`arguments` counts those that are mentions, and `hidden` those of them not in `doc.ents`.

    `widest` is the largest gap, in tokens, between arguments that share a sentence. `pairs` of
    mentions share a sentence, and `entity_pairs` a document. `pairs_only` counts the documents that
    mark no mention outside the tuples that they judge. `phrases` counts the arguments of the type
    PHRASE, which come from the parse, and so are not among the `types`.
    `later_details` come after their relation's sentence.
    """

    docs: int = 0
    sentences: int = 0
    words: int = 0
    unparsed: int = 0
    relations: Counter[str] = field(default_factory=Counter)
    events: int = 0
    event_types: set[str] = field(default_factory=set)
    crossing: int = 0
    later_details: int = 0
    nary: int = 0
    arguments: int = 0
    hidden: int = 0
    widest: int = 0
    pairs: int = 0
    entity_pairs: int = 0
    pairs_only: int = 0
    phrases: int = 0
    types: Counter[str] = field(default_factory=Counter)
    mention_lengths: Counter[int] = field(default_factory=Counter)
    parsers: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, docs: Iterable[Doc]) -> "Profile":
        profile = cls()
        for doc in filter(len, docs):
            profile._add(doc)
        return profile

    def installed_parser(self) -> str | None:
        """The package that parsed all the data, if there is one and it is installed."""
        names = {name.rpartition("-")[0] for name in self.parsers}
        return names.pop() if len(names) == 1 and all(names) and is_package(min(names)) else None

    def _add(self, doc: Doc) -> None:
        self.docs += 1
        self.words += len(doc)
        self.unparsed += not doc.has_annotation("DEP")
        self.parsers.update(filter(None, [get_info(doc).parser]))
        mentions = [span for span in all_mentions(doc) if span.label_ != PHRASE]
        self.types.update(span.label_ for span in mentions)
        self.mention_lengths.update(map(len, mentions))

        sentences = np.cumsum(doc.to_array("SENT_START") == 1).tolist()
        self.sentences += max(sentences[-1], 1)
        judged = get_judged(doc)
        counts = Counter(sentences[start] for start, _ in {(s.start, s.end) for s in mentions})
        pairs = sum(comb(count, 2) for count in counts.values())
        self.pairs += min(pairs, len(judged.tuples)) if judged and not judged.passages else pairs
        self.entity_pairs += comb(len(by_id_or_text(doc, mentions)), 2)
        self.pairs_only += has_partial_mentions(doc)
        arguments: list[Span] = []
        for relation in get_relations(doc):
            self.relations[relation.label] += 1
            self.nary += len(relation.args) > 2
            places = [{sentences[span.start] for span in spans} for spans in mentions_of(relation)]
            self.crossing += not set.intersection(*places)
            if sentences[relation.head.start] == sentences[relation.tail.start]:
                self.widest = max(self.widest, abs(relation.head.start - relation.tail.start))
            last = max(sentences[span.start] for span in relation.args)
            self.later_details += sum(sentences[s.start] > last for s in relation.details.values())
            arguments += relation.args
            self.phrases += sum(span.label_ == PHRASE for span in relation.args)
        for event in get_events(doc):
            self.events += 1
            self.event_types.add(event.label)
            arguments += [argument.span for argument in event.arguments if not argument.event]

        listed = {(offsets(span), span.kb_id) for span in mentions}
        entities = {(offsets(span), span.kb_id) for span in doc.ents}
        keys = [key for span in arguments if (key := (offsets(span), span.kb_id)) in listed]
        self.arguments += len(keys)
        self.hidden += sum(key not in entities for key in keys)
