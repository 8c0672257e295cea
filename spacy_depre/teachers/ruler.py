"""`relation_ruler`: relations from dependency patterns and marked examples."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, product
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from ..annotations import Evidence, Relation
from ..annotations.storage import offsets
from ..pipeline.interfaces import extracted_kinds
from .base import Judgement, Teacher, check_at_least
from .candidates import sentence_mentions
from .matching import MAX_COMBINATIONS, Match, Rule, RuleMatcher
from .paths import APPOSITIONS, CONJUNCTS, SHARING, SUBJECTS, Pattern, compile_example
from .schema import ROLES, Definition, Schema, unmark

OPENING, CLOSING = ("(", "[", "{", "-LRB-", "-LSB-"), (")", "]", "}", "-RRB-", "-RSB-")


class RelationRuler(Teacher):
    """The examples are compiled at first use, with the parser that comes before the ruler."""

    needs_parse = True

    def __init__(self, nlp: Language, name: str, *, max_pairs: int, **settings: Any) -> None:
        super().__init__(nlp, name, **settings)
        check_at_least(name, 1, max_pairs=max_pairs)
        self.max_pairs = max_pairs
        self._compiled: dict[str, list[Pattern]] = {}
        self._matcher: RuleMatcher | None = None

    def use(self, schema: Schema) -> None:
        if not any(map(self._can_find, schema.relations.values())):
            raise ValueError(
                f"{self.name} needs `examples` or `patterns`, and no relation of its schema has "
                f'any. Add some, as in examples: ["[head Ida] joined [tail Orvane]."]'
            )
        super().use(schema)
        self._matcher = None

    def _can_find(self, definition: Definition) -> bool:
        return bool(definition.examples or definition.patterns)

    @property
    def matcher(self) -> RuleMatcher:
        if self._matcher is None:
            self._matcher = RuleMatcher(self.nlp.vocab, list(self._rules()))
        return self._matcher

    def example_patterns(self) -> dict[str, list[Pattern]]:
        """The DependencyMatcher patterns of each example, under its name. The plainest is first."""
        found = {}
        for label, definition in self.schema.relations.items():
            for number, example in enumerate(definition.examples):
                name = f"{label}.examples[{number}]"
                if example not in self._compiled:
                    self._compiled[example] = self._compile(example, name)
                found[name] = self._compiled[example]
        return found

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        matcher, fit = self.matcher, cache(self._fit)
        found = []
        for doc, mentions in zip(docs, self._mentions(docs), strict=True):
            groups = sentence_mentions(doc, mentions) if len(mentions) > 1 else []
            sentences = [
                sentence
                for sentence, spans in groups
                for types in [{span.label_ for span in spans}]
                if len(spans) > 1 and any(fit(*pair) for pair in product(types, repeat=2))
            ]
            found.append(self._relations(matcher(sentences), mentions))
        return found

    def _judge(self, docs: Sequence[Doc]) -> list[list[Judgement]]:
        """Only matches. A rule that does not match says nothing of a pair."""
        judged = []
        for relations in self.predict(docs):
            pairs: dict[tuple[Span, Span], dict[str, float]] = defaultdict(dict)
            for relation in relations:
                pairs[relation.head, relation.tail][relation.label] = 1.0
                if self.schema.relations[relation.label].symmetric:
                    pairs[relation.tail, relation.head][relation.label] = 1.0
            judged.append([Judgement(*pair, labels) for pair, labels in pairs.items()])
        return judged

    def _relations(
        self, matches: Iterator[tuple[Rule, Match | None]], mentions: Sequence[Span]
    ) -> list[Relation]:
        covering: dict[int, list[Span]] = defaultdict(list)
        for span in mentions:
            for i in range(span.start, span.end):
                covering[i].append(span)
        brackets = cache(_brackets)
        found: dict[Any, Relation] = {}
        tried: dict[int, int] = defaultdict(int)
        for rule, match in matches:
            if match is None:
                self._say(
                    "combinations",
                    f"skips {rule.name} in sentences whose tokens fit its nodes in over "
                    f"{MAX_COMBINATIONS:,} ways. Split such sentences, or narrow the pattern.",
                )
                continue
            if SHARING in match and any(t.dep_ in SUBJECTS for t in match[SHARING].children):
                continue
            sentence = match["head"].sent
            inside = brackets(sentence)
            if not rule.in_brackets and any(_is_aside(match[role], inside) for role in ROLES):
                continue
            # One more than the budget is enough to tell that it is spent.
            most = max(self.max_pairs - tried[sentence.start], 0) + 1
            ends = (islice(_arguments(match, role, covering, inside), most) for role in ROLES)
            for (head, to_head), (tail, to_tail) in product(*ends):
                tried[sentence.start] += 1
                if tried[sentence.start] > self.max_pairs:
                    self._say(
                        "budget",
                        f"keeps only the first {self.max_pairs} matched pairs of a sentence. "
                        f"Split such sentences, or raise max_pairs.",
                    )
                    break
                path = [*match.values(), *to_head, *to_tail]
                if relation := self._relation(rule, head, tail, path):
                    found.setdefault((rule.label, *map(offsets, relation.args)), relation)
        return list(found.values())

    def _relation(self, rule: Rule, head: Span, tail: Span, path: list[Token]) -> Relation | None:
        definition = self.schema.relations[rule.label]
        orders = [(head, tail)]
        if definition.symmetric:
            orders = sorted([(head, tail), (tail, head)], key=lambda pair: pair[0].start)
        args = next((o for o in orders if definition.fits(o[0].label_, o[1].label_)), None)
        if args is None or (head.start < tail.end and tail.start < head.end):
            return None
        places = sorted({token.i for token in path if not token.is_space})
        return Relation(
            rule.label,
            args,
            evidence=[Evidence(head.doc[i : i + 1], 1.0) for i in places],
            attrs={"pattern": rule.name},
            source=self.name,
        )

    def _rules(self) -> Iterator[Rule]:
        compiled = self.example_patterns()
        for label, definition in self.schema.relations.items():
            for number, pattern in enumerate(definition.patterns):
                yield Rule(label, f"{label}.patterns[{number}]", pattern, in_brackets=True)
            for number, example in enumerate(definition.examples):
                name = f"{label}.examples[{number}]"
                in_brackets = any(bracket in unmark(example).text for bracket in OPENING)
                yield from (Rule(label, name, each, in_brackets) for each in compiled[name])

    def _compile(self, example: str, name: str) -> list[Pattern]:
        text, *places = unmark(example)
        doc = self.nlp.make_doc(text)
        for earlier, pipe in self._before():
            if not extracted_kinds(self.nlp, earlier):
                doc = pipe(doc)
        if not doc.has_annotation("DEP"):
            raise ValueError(f"{self.name} cannot parse its examples. Put a parser before it.")
        head, tail = (doc.char_span(*place, alignment_mode="expand") for place in places)
        assert head is not None and tail is not None
        try:
            if head.root == tail.root:
                raise ValueError("its head and tail are in one word")
            return compile_example(head, tail)
        except ValueError as error:
            raise ValueError(f"relations.{name} is {example!r}: {error}. Reword it.") from None

    def _state(self) -> dict[str, Any]:
        self.check_ready()
        return super()._state() | {"examples": self._compiled}

    def _restore(self, state: dict[str, Any]) -> None:
        self._compiled = state["examples"]
        super()._restore(state)
        self.check_ready()

    def check_ready(self) -> None:
        """Build the matcher on loading, as strings that are added in a memory zone do not last."""
        _ = self.matcher


def _arguments(
    match: Match, role: str, covering: Mapping[int, list[Span]], inside: Mapping[int, Token]
) -> Iterator[tuple[Span, list[Token]]]:
    """The mentions at a node, in apposition to it, or joined to it, each with the way there.

    The conjuncts of a match's topmost token share nothing that hangs on that token.
    """
    on_path, start = {token.i for token in match.values()}, match[role]
    hangs = start.head.i != start.i and start.head.i in on_path
    links = APPOSITIONS + CONJUNCTS if hangs else APPOSITIONS
    waiting = [[start]]
    while waiting:
        way = waiting.pop()
        yield from ((span, way) for span in covering.get(way[-1].i, ()))
        joined = (t for t in way[-1].children if t.dep_ in links and t.i not in on_path)
        waiting += reversed([[*way, token] for token in joined if not _is_aside(token, inside)])


def _brackets(sentence: Span) -> dict[int, Token]:
    """For each token in brackets, by its index, the innermost one that is open."""
    opened: list[Token] = []
    inside = {}
    for token in sentence:
        if token.text in OPENING:
            opened.append(token)
        elif token.text in CLOSING:
            del opened[-1:]
        elif opened:
            inside[token.i] = opened[-1]
    return inside


def _is_aside(token: Token, inside: Mapping[int, Token]) -> bool:
    """Whether brackets part it from its head, like a citation or a place. "(and B)" is none."""
    bracket = inside.get(token.i)
    if bracket is None or inside.get(token.head.i) == bracket:
        return False
    return bracket.nbor().pos_ != "CCONJ"
