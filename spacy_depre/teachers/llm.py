"""`llm_relex`: relations, and mentions if asked, from a chat model."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..annotations import Relation, get_mentions
from ..annotations.storage import offsets
from ..pipeline.base import batches
from ..pipeline.probabilities import Candidate, Candidates, Probabilities
from .answers import AnswerMemory
from .arguments import Arguments
from .base import Teacher, check_at_least, one_of_each
from .chat import Chat, Items, Prompt
from .prompts import (
    Listed,
    Passage,
    mentions_prompt,
    passages,
    possible_labels,
    read_mentions,
    read_relations,
    relations_prompt,
    trial_prompt,
)
from .schema import Schema
from .statements import Claim, context


@dataclass
class Answers:
    """What the model said of one Doc, passage by passage."""

    read: list[tuple[Passage, list[Listed]]] = field(default_factory=list)
    error: ConnectionError | None = None


class LLMRelations(Teacher):
    """`left_out` counts, by kind, the parts of replies that could not be used."""

    extra = "llm"

    def __init__(
        self,
        nlp: Language,
        name: str,
        chat: Chat,
        *,
        find_mentions: bool,
        max_words: int,
        max_mentions: int,
        **settings: Any,
    ) -> None:
        super().__init__(nlp, name, **settings)
        if not chat.model:
            raise ValueError(f"{name} has no default model. Set `model` to one on your server.")
        check_at_least(name, 2, max_words=max_words, max_mentions=max_mentions)
        check_at_least(name, 1, concurrency=chat.concurrency)
        check_at_least(name, 0, retries=chat.retries, timeout=chat.timeout)
        self.chat, self.find_mentions = chat, find_mentions
        self.max_words, self.max_mentions = max_words, max_mentions
        self.left_out: Counter[str] = Counter()

    @property
    def needs_mentions(self) -> bool:
        return not self.find_mentions

    @property
    def annotate_ents(self) -> bool:
        """Whether it writes `doc.ents`, under the name that spaCy's span ruler has for that."""
        return self.find_mentions

    def connect(self, url: str) -> None:
        """Name the server for this process. It is never saved with the pipeline."""
        self.chat.url = url
        self.chat.server()

    def keep_answers(self, store: AnswerMemory) -> None:
        self.chat.answers = store

    def check_ready(self) -> None:
        self.chat.check(trial_prompt(self.schema))

    def use(self, schema: Schema) -> None:
        if self.find_mentions and not schema.descriptions:
            raise ValueError(
                f"{self.name} is to find mentions, and its schema describes none. Add them, as in "
                f'mentions: {{PERSON: "A named person."}}'
            )
        super().use(schema)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """A failed request is an error of its own Doc alone, for the pipeline's error handler."""
        for docs in batches(stream, batch_size):
            for doc, answers in zip(docs, self._ask(docs), strict=True):
                if answers.error is None:
                    self.set_annotations([doc], [self._relations(answers)])
                    yield doc
                else:
                    self._fail(doc, answers.error)

    def _fail(self, doc: Doc, error: ConnectionError) -> None:
        # spaCy's default handler is a bare `raise`.
        try:
            raise error
        except ConnectionError:
            self.get_error_handler()(self.name, self, [doc], error)

    def claims(self, doc: Doc) -> list[Claim]:
        """All that it would ask about within a Doc's sentences. Nothing is asked."""
        [arguments] = self._arguments([doc], named=True)
        return [claim for each in doc.sents for claim in self._claims_in(arguments, each)]

    def weigh(self, claims: Sequence[Claim]) -> Mapping[Claim, Relation | ConnectionError]:
        """Every claim in the sentences of these, with 1 or 0. Each sentence is one request."""
        sentences = dict.fromkeys((claim.arguments, claim.head.sent) for claim in claims)
        offers = [self._claims_in(*each) for each in sentences]
        passages = [
            Passage(context(arguments, *spans, size=self.max_words), spans, arguments)
            for (arguments, _), own in zip(sentences, offers, strict=True)
            for spans in [sorted({s: 0 for c in own for s in (c.head, c.tail)}, key=offsets)]
        ]
        asked = [(Answers(), passage) for passage in passages]
        self._read(asked, Counter())
        weighed: dict[Claim, Relation | ConnectionError] = {}
        for own, (answers, _) in zip(offers, asked, strict=True):
            listed = {(r.label, *map(offsets, r.args)): r for r in self._relations(answers)}
            for claim in own:
                denied = self._relation(claim.label, claim.head, claim.tail, 0.0)
                found = listed.get((claim.label, *map(offsets, denied.args)), denied)
                weighed[claim] = answers.error or found
        return weighed

    def _claims_in(self, arguments: Arguments, sentence: Span) -> list[Claim]:
        spans = arguments.within(sentence)
        useful = [one for one in spans if any(self._fit(one.label_, s.label_) for s in spans)]
        return [
            Claim(label, head, tail, arguments)
            for head, tail in permutations(useful[: self.max_mentions], 2)
            for label, definition in self.definitions.items()
            if definition.fits(head.label_, tail.label_) and arguments.may_pair(head, tail)
            if self._relation(label, head, tail).args == (head, tail)
        ]

    def _probabilities(self, docs: Sequence[Doc], named: Candidates | None) -> list[Probabilities]:
        """1 for what a reply lists. The other pairs of its passage are judged, and so have 0."""
        found = []
        for number, answers in enumerate(self._ask(docs, named)):
            if answers.error is not None:
                raise answers.error
            relations, pairs = self._relations(answers), self._offered(answers)
            if named is not None:
                pairs = [
                    (n, each.spans[0], each.spans[1])
                    for each in named[number]
                    for n in self._asked_labels(each)
                ]
                asked = {(*map(offsets, self._relation(*pair).args), pair[0]) for pair in pairs}
                relations = [r for r in relations if (*map(offsets, r.args), r.label) in asked]
            found.append(Probabilities(relations, judged=self._judged(pairs)))
        return found

    def _offered(self, answers: Answers) -> list[tuple[str, Span, Span]]:
        return [
            (label, head, tail)
            for passage, _ in answers.read
            for head, tail in permutations(passage.mentions, 2)
            for label, definition in self.schema.relations.items()
            if passage.may_link(definition, head, tail)
        ]

    def _relations(self, answers: Answers) -> list[Relation]:
        return one_of_each(
            self._relation(label, head, tail, details=details)
            for _, listed in answers.read
            for label, head, tail, details in listed
        )

    def _ask(self, docs: Sequence[Doc], named: Candidates | None = None) -> list[Answers]:
        self.chat.server()
        found, left_out = [Answers() for _ in docs], Counter[str]()
        if self.find_mentions and named is None:
            self._add_mentions(docs, found, left_out)
        asked = [
            (found[number], passage)
            for number, each in enumerate(self._arguments(docs, named=named is not None))
            if found[number].error is None
            for passage in (
                self._passages(each) if named is None else self._named_passages(each, named[number])
            )
            if possible_labels(self.schema, passage)
        ]
        self._read(asked, left_out)
        return found

    def _read(self, asked: Sequence[tuple[Answers, Passage]], left_out: Counter[str]) -> None:
        """Ask about each passage, and add the reply to its `Answers`."""
        prompts = [relations_prompt(self.schema, passage) for _, passage in asked]
        for answers, passage, reply in self._replies(asked, prompts):
            answers.read.append((passage, read_relations(reply, self.schema, passage, left_out)))
        if left_out:
            self.left_out += left_out
            counts = "; ".join(f"{kind}: {count:,}" for kind, count in self.left_out.items())
            warnings.warn(f"{self.name} has so far left out {counts}.", stacklevel=2)

    def _replies(
        self, asked: Sequence[tuple[Answers, Passage]], prompts: Sequence[Prompt]
    ) -> Iterator[tuple[Answers, Passage, Items]]:
        replies = self.chat(prompts, trial_prompt(self.schema))
        for (answers, passage), reply in zip(asked, replies, strict=True):
            if isinstance(reply, list):
                yield answers, passage, reply
            else:
                opening = passage.span.doc[:8].text
                answers.error = ConnectionError(f"{self.name}, on the Doc {opening!r}: {reply}")

    def _named_passages(self, arguments: Arguments, named: Iterable[Candidate]) -> list[Passage]:
        """One for each run of sentences that has candidates, with only their spans."""
        offered: dict[Span, dict[Span, None]] = defaultdict(dict)
        for candidate in named:
            for label in self._asked_labels(candidate):
                spans = self._typed(label, *candidate.spans)
                offered[context(arguments, *spans, size=self.max_words)] |= dict.fromkeys(spans)
        return [Passage(span, sorted(own, key=offsets), arguments) for span, own in offered.items()]

    def _passages(self, arguments: Arguments) -> list[Passage]:
        types = {span.label_ for span in arguments.spans}
        useful = {one for one in types if any(self._fit(one, other) for other in types)}
        mentions = [span for span in arguments.spans if span.label_ in useful]
        found, cut = passages(arguments, mentions, self.max_words, self.max_mentions)
        if cut:
            self._notices.say(
                "budget",
                f"offers only the first {self.max_mentions} mentions of a sentence. Split such "
                f"sentences, or raise max_mentions.",
            )
        return found

    def _add_mentions(
        self, docs: Sequence[Doc], found: Sequence[Answers], left_out: Counter[str]
    ) -> None:
        for doc in docs:
            self._check_syntax(doc)
        types, pairs = self.schema.descriptions, zip(docs, found, strict=True)
        asked = [
            (answers, passage)
            for doc, answers in pairs
            for passage in passages(Arguments(doc, []), [], self.max_words, self.max_mentions)[0]
        ]
        prompts = [mentions_prompt(types, passage) for _, passage in asked]
        spans: dict[int, list[Span]] = {id(answers): [] for answers in found}
        for answers, passage, reply in self._replies(asked, prompts):
            spans[id(answers)] += read_mentions(reply, types, passage, left_out)
        for doc, answers in zip(docs, found, strict=True):
            if answers.error is None:
                self._set_mentions(doc, spans[id(answers)])

    def _set_mentions(self, doc: Doc, spans: list[Span]) -> None:
        """Add those that overlap no other mention. Its own are noted, to be replaced next time."""
        earlier = {(*offsets(span), span.label) for span in get_mentions(doc, self.name)}

        def others(key: str | None) -> list[Span]:
            return [s for s in get_mentions(doc, key) if (*offsets(s), s.label) not in earlier]

        key = self.spans_key if self.spans_key in doc.spans else None
        taken = {i for span in others(None) + others(key) for i in range(span.start, span.end)}
        own = filter_spans(s for s in spans if taken.isdisjoint(range(s.start, s.end)))
        if key is not None:
            doc.spans[key] = others(key) + own
        doc.set_ents(others(None) + own)
        doc.spans[self.name] = own

    def _check_types(self, seen: set[str]) -> None:
        if not self.find_mentions:
            super()._check_types(seen)
