"""`relation_ruler`: relations from dependency patterns and marked examples."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, product, starmap
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from ..annotations import Evidence, Relation
from ..annotations.storage import offsets
from ..pipeline.interfaces import extracted_kinds
from ..pipeline.probabilities import Candidate, Candidates, Probabilities
from .arguments import Arguments
from .base import Teacher, check_at_least
from .details import value_at
from .matching import MAX_COMBINATIONS, Match, Rule, RuleMatcher
from .paths import APPOSITIONS, CONJUNCTS, SHARING, SUBJECTS, Pattern, compile_example
from .schema import ROLES, Definition, Schema, unmark
from .suggester import sentence_mentions

OPENING, CLOSING = ("(", "[", "{", "-LRB-", "-LSB-"), (")", "]", "}", "-RRB-", "-RSB-")

# The words that rules lead to, for a label, a detail's name, a role and the argument in that role.
Clues = dict[tuple[str, str, str, Span], list[Token]]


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
        return {
            name: self._patterns(name, example, definition)
            for _, definition, name, example in self._examples()
        }

    def _probabilities(self, docs: Sequence[Doc], named: Candidates | None) -> list[Probabilities]:
        """Only matches are judged. A rule that does not match says nothing of a pair."""
        found = []
        for number, arguments in enumerate(self._arguments(docs, named=named is not None)):
            if named is None:
                relations = self._find(arguments, arguments.spans)
            else:
                asked = {
                    self._relation(label, each.spans[0], each.spans[1])
                    for each in named[number]
                    for label in self._asked_labels(each)
                }
                spans = sorted({span for each in asked for span in each.args}, key=offsets)
                keys = {(each.label, *each.args) for each in asked}
                relations = [r for r in self._find(arguments, spans) if (r.label, *r.args) in keys]
            judged = self._judged((each.label, each.head, each.tail) for each in relations)
            found.append(Probabilities(relations, judged=judged))
        return found

    def _find(self, arguments: Arguments, mentions: Sequence[Span]) -> list[Relation]:
        matcher, fit = self.matcher, cache(self._fit)
        groups = sentence_mentions(arguments.doc, mentions) if len(mentions) > 1 else []
        sentences = [
            sentence
            for sentence, spans in groups
            for types in [{span.label_ for span in spans}]
            if len(spans) > 1 and ("" in types or any(starmap(fit, product(types, repeat=2))))
        ]
        clues: Clues = defaultdict(list)
        relations = self._relations(matcher(sentences), arguments, mentions, clues)
        return [self._with_details(each, arguments, clues) for each in relations]

    def _relations(
        self,
        matches: Iterator[tuple[Rule, Match | None]],
        arguments: Arguments,
        mentions: Sequence[Span],
        clues: Clues,
    ) -> list[Relation]:
        """The relations that the matches give. Those of details' rules are noted in `clues`."""
        covering: dict[int, list[Span]] = defaultdict(list)
        for span in mentions:
            for i in range(span.start, span.end):
                covering[i].append(span)
        brackets = cache(_brackets)
        found: dict[Any, Relation] = {}
        tried: dict[int, int] = defaultdict(int)
        for rule, match in matches:
            if match is None:
                self._notices.say(
                    "combinations",
                    f"skips {rule.name} in sentences whose tokens fit its nodes in over "
                    f"{MAX_COMBINATIONS:,} ways. Split such sentences, or narrow the pattern.",
                )
                continue
            if SHARING in match and any(t.dep_ in SUBJECTS for t in match[SHARING].children):
                continue
            sentence = match["head"].sent
            inside = brackets(sentence)
            if rule.detail:
                name, role = rule.detail
                for span, _ in islice(_arguments(match, "head", covering, inside), self.max_pairs):
                    clues[rule.label, name, role, span].append(match["tail"])
                continue
            if not rule.in_brackets and any(_is_aside(match[role], inside) for role in ROLES):
                continue
            # One more than the budget is enough to tell that it is spent.
            most = max(self.max_pairs - tried[sentence.start], 0) + 1
            ends = (islice(_arguments(match, role, covering, inside), most) for role in ROLES)
            for (head, to_head), (tail, to_tail) in product(*ends):
                tried[sentence.start] += 1
                if tried[sentence.start] > self.max_pairs:
                    self._notices.say(
                        "budget",
                        f"keeps only the first {self.max_pairs} matched pairs of a sentence. "
                        f"Split such sentences, or raise max_pairs.",
                    )
                    break
                path = [*match.values(), *to_head, *to_tail]
                if self._asked_labels(Candidate((head, tail), [rule.label])) and (
                    arguments.may_pair(head, tail)
                ):
                    relation = self._matched(rule, head, tail, path)
                    found.setdefault((rule.label, *map(offsets, relation.args)), relation)
                    for name in match.keys() & self.schema.relations[rule.label].details.keys():
                        for role, span in zip(ROLES, (head, tail), strict=True):
                            clues[rule.label, name, role, span].append(match[name])
        return list(found.values())

    def _matched(self, rule: Rule, head: Span, tail: Span, path: list[Token]) -> Relation:
        places = sorted({token.i for token in path if not token.is_space})
        evidence = [Evidence(head.doc[i : i + 1], 1.0) for i in places]
        return self._relation(
            rule.label, head, tail, evidence=evidence, attrs={"pattern": rule.name}
        )

    def _with_details(self, relation: Relation, arguments: Arguments, clues: Clues) -> Relation:
        """A value is reached from the head or the tail. One with no type needs both."""
        definition, details = self.schema.relations[relation.label], dict[str, Span]()
        orders = (relation.args, relation.args[::-1])[: 1 + definition.symmetric]
        for (name, detail), args in product(definition.details.items(), orders):
            one, other = (
                set(clues.get((relation.label, name, role, span), ()))
                for role, span in zip(ROLES, args, strict=True)
            )
            words = [*sorted(one & other), *sorted(one ^ other if detail.types else ())]
            for word in words:
                if value := value_at(arguments, relation, detail, word):
                    details.setdefault(name, value)
        return replace(relation, details=details) if details else relation

    def _examples(self) -> Iterator[tuple[str, Definition, str, str]]:
        """Each example, after its relation's label and definition, and its own name."""
        for label, definition in self.schema.relations.items():
            for number, example in enumerate(definition.examples):
                yield label, definition, f"{label}.examples[{number}]", example

    def _rules(self) -> Iterator[Rule]:
        for label, definition in self.schema.relations.items():
            for number, pattern in enumerate(definition.patterns):
                yield Rule(label, f"{label}.patterns[{number}]", pattern, in_brackets=True)
        for label, definition, name, example in self._examples():
            marked = unmark(example, definition.details)
            in_brackets = any(bracket in marked.text for bracket in OPENING)
            for detail in (None, *product(marked.details, ROLES)):
                patterns = self._patterns(name, example, definition, detail)
                yield from (Rule(label, name, each, in_brackets, detail) for each in patterns)

    def _patterns(
        self, name: str, example: str, definition: Definition, detail: tuple[str, str] | None = None
    ) -> list[Pattern]:
        """Those from the head to the tail, or else those of a Rule with this `detail`."""
        key = " ".join([example, *(detail or ())])
        if key not in self._compiled:
            marked = unmark(example, definition.details)
            places = marked.head, marked.tail
            if detail:
                places = getattr(marked, detail[1]), marked.details[detail[0]]
            doc = self._parsed(marked.text)
            one, other = (doc.char_span(*place, alignment_mode="expand") for place in places)
            assert one is not None and other is not None
            try:
                if one.root == other.root:
                    raise ValueError("its head and tail are in one word")
                self._compiled[key] = compile_example(one, other)
            except ValueError as error:
                raise ValueError(f"relations.{name} is {example!r}: {error}. Reword it.") from None
        return self._compiled[key]

    def _parsed(self, text: str) -> Doc:
        doc, names = self.nlp.make_doc(text), self.nlp.component_names
        earlier = names[: names.index(self.name)] if self.name in names else names
        for name, pipe in self.nlp.pipeline:
            if name in earlier and not extracted_kinds(self.nlp, name):
                doc = pipe(doc)
        if not doc.has_annotation("DEP"):
            raise ValueError(f"{self.name} cannot parse its examples. Put a parser before it.")
        return doc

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
