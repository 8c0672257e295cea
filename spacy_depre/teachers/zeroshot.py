"""`zeroshot_relex`: relations from statements, judged by an entailment model."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations import Relation
from ..annotations.storage import offsets
from ..pipeline.probabilities import Candidate, Candidates, Probabilities
from ..pipeline.thresholds import Threshold, check_threshold, label_thresholds
from .answers import AnswerMemory, Model, Question
from .arguments import Arguments
from .base import Teacher, one_of_each
from .details import answers_to, detail_values, worded
from .rivals import Verdict, compete, has_rival_roles, outdone
from .schema import Definition, Schema
from .statements import Claim, detail_question, entailed
from .suggester import Suggester

PRECISIONS = ("auto", "float32", "bfloat16", "int8")
DEFAULT_THRESHOLD = 0.5
# The model grants a true statement almost any addition, so a detail has to be surer.
DETAIL_THRESHOLD = 0.88
# Under this, a claim is not weighed against others, which could only lower it.
UNLIKELY = 0.05
REMEMBERED = 200_000
QUESTIONS_A_CALL = 64


class ZeroShotRelations(Teacher):
    """The entailment model is loaded at first use. A pipeline saves only its name and commit."""

    extra = "zeroshot"

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        model: str,
        revision: str | None,
        precision: str,
        threshold: Threshold,
        multi_label: bool,
        screen: float,
        suggester: Suggester,
        compete: bool,
        **settings: Any,
    ) -> None:
        super().__init__(nlp, name, **settings)
        if precision not in PRECISIONS:
            raise ValueError(f"{name}: precision is {precision!r}. Give one of {PRECISIONS}.")
        if not 0 <= screen <= 1:
            raise ValueError(f"{name}: screen is {screen}. Give a probability from 0 to 1.")
        self.model_name, self.revision, self.precision = model, revision, precision
        self._commit: str | None = None
        self.answers = AnswerMemory(REMEMBERED)
        self.model_key: Sequence[str] = ()
        self.threshold = check_threshold(threshold, name)
        self.multi_label, self.screen = multi_label, screen
        self.suggester, self.compete = suggester, compete

    def use(self, schema: Schema) -> None:
        if not any(map(self._can_find, schema.relations.values())):
            raise ValueError(
                f"{self.name} needs `statements`, and no relation of its schema has any. Add "
                f'some, as in statements: ["{{head}} works for {{tail}}."]'
            )
        super().use(schema)

    def _can_find(self, definition: Definition) -> bool:
        return bool(definition.statements)

    @cached_property
    def entailment(self) -> Model:
        from .entailment import Entailment

        loaded = Entailment(self.model_name, self.precision, self._commit or self.revision)
        self._commit = loaded.revision or self._commit
        return loaded

    def keep_answers(self, store: AnswerMemory) -> None:
        """They belong to the model's commit, or to the content of its folder."""
        from .hub import downloaded_revision, folder_digests

        if (folder := Path(self.model_name)).is_dir():
            self.model_key = folder_digests(folder)
        else:
            self._commit = self._commit or downloaded_revision(self.model_name, self.revision)
            if self._commit is None:
                self.check_ready()
            self.model_key = self.model_name, self._commit or ""
        self.answers = store

    def _entails(self, questions: Sequence[Question]) -> list[float]:
        """The model is not loaded while the answers that are kept will do."""
        return self.answers.ask(
            self.model_key, questions, lambda new: self.entailment(new), QUESTIONS_A_CALL
        )

    def check_ready(self) -> None:
        self.entailment([])

    def _state(self) -> dict[str, Any]:
        from .hub import downloaded_revision

        commit = self._commit or downloaded_revision(self.model_name, self.revision)
        model = {"version": 1, "name": self.model_name, "revision": self.revision, "commit": commit}
        return super()._state() | {"model": model}

    def _restore(self, state: dict[str, Any]) -> None:
        """The commit holds for as long as the config names the same model and revision."""
        super()._restore(state)
        model = state.get("model", {})
        if (model.get("name"), model.get("revision")) == (self.model_name, self.revision):
            self._commit = model["commit"]

    def claims(self, doc: Doc) -> list[Claim]:
        """All that it would ask about a Doc. Nothing is asked."""
        [arguments] = self._arguments([doc], named=True)
        return list(self._suggested(arguments, arguments.spans))

    def weigh(self, claims: Sequence[Claim]) -> Mapping[Claim, Relation | ConnectionError]:
        """These claims with their scores, and the rivals that had to be asked about too."""
        verdicts = self._verdicts(claims, self.screen)
        verdicts = self._verdicts(self._rivals(verdicts), self.screen) | verdicts
        scores = self._settle(verdicts)
        return {claim: self._found(claim, scores[claim], own) for claim, own in verdicts.items()}

    def _settle(self, verdicts: dict[Claim, Verdict]) -> dict[Claim, float]:
        """Give the verdicts their details, and each claim its score after its rivals'."""
        self._add_details(verdicts)
        return compete(verdicts, self.definitions, roles=self.compete, labels=not self.multi_label)

    def _probabilities(self, docs: Sequence[Doc], named: Candidates | None) -> list[Probabilities]:
        every = self._arguments(docs, named=named is not None)
        if named is None:
            wanted = [list(self._suggested(each, each.spans)) for each in every]
            verdicts = self._verdicts([claim for own in wanted for claim in own], self.screen)
        else:
            wanted = [list(self._named(*each)) for each in zip(every, named, strict=True)]
            verdicts = self._verdicts([claim for own in wanted for claim in own], 0.0)
            verdicts = self._verdicts(self._rivals(verdicts), self.screen) | verdicts
        scores = self._settle(verdicts)
        found = []
        for number, own in enumerate(wanted):
            judged = [claim for claim in own if claim in scores]
            relations = [self._found(claim, scores[claim], verdicts[claim]) for claim in judged]
            pairs = self._judged((claim.label, claim.head, claim.tail) for claim in judged)
            if named is not None:
                unread = {(claim.head, claim.tail) for claim in own if claim not in scores}
                pairs = [
                    Candidate(spans, list(self.definitions if labels is None else labels))
                    for spans, labels in named[number]
                    if tuple(spans) not in unread
                ]
            found.append(
                Probabilities(one_of_each(relations), judged=pairs, midpoints=self.midpoints)
            )
        return found

    def _found(self, claim: Claim, score: float, verdict: Verdict) -> Relation:
        parts = {"details": verdict.details, "detail_scores": verdict.detail_scores}
        return self._relation(claim.label, claim.head, claim.tail, score, **parts)

    def _suggested(self, arguments: Arguments, spans: Sequence[Span]) -> Iterator[Claim]:
        """One for each label and order that fits a pair, but one in all for a symmetric label."""
        definitions, fit = self.definitions, cache(self._fit)

        def fits(first: Span, last: Span) -> bool:
            return fit(first.label_, last.label_) and arguments.may_pair(first, last)

        for pair in self.suggester(arguments.doc, spans, fits):
            first, last = sorted(pair, key=offsets)
            for label, definition in definitions.items() if fits(first, last) else ():
                for head, tail in ((first, last), (last, first)):
                    if definition.fits(head.label_, tail.label_):
                        claim = Claim(label, head, tail, arguments)
                        if claim.words["head"].casefold() != claim.words["tail"].casefold():
                            yield claim
                        if definition.symmetric:
                            break

    def _named(self, arguments: Arguments, candidates: Iterable[Candidate]) -> Iterator[Claim]:
        for candidate in candidates:
            one, other = candidate.spans
            for label in self._asked_labels(candidate):
                if arguments.may_pair(one, other):
                    head, tail = self._relation(label, one, other).args
                    yield Claim(label, head, tail, arguments)

    def _rivals(self, verdicts: dict[Claim, Verdict]) -> list[Claim]:
        """The claims that could beat a likely one, so that it scores as it would among all."""
        likely: dict[tuple[Arguments, Span], list[Claim]] = defaultdict(list)
        for claim, verdict in verdicts.items():
            if verdict.score >= self._unlikely():
                likely[claim.arguments, claim.context].append(claim)
        definitions, rivals = self.definitions, list[Claim]()
        for (arguments, context), claims in likely.items():
            rivals += (each.turned() for each in claims if not definitions[each.label].symmetric)
            contested = {
                each.label
                for each in claims
                if self.compete and has_rival_roles(definitions[each.label])
            }
            others = self._suggested(arguments, arguments.within(context))
            pairs = {frozenset((each.head, each.tail)) for each in claims if not self.multi_label}
            rivals += (c for c in others if c.label in contested or {c.head, c.tail} in pairs)
        return [
            claim
            for claim in dict.fromkeys(rivals)
            if claim not in verdicts
            and self._asked_labels(Candidate((claim.head, claim.tail), [claim.label]))
        ]

    def _verdicts(self, claims: Sequence[Claim], screen: float) -> dict[Claim, Verdict]:
        """Phrases are asked about last, and only where no name has taken their role."""
        verdicts = self._ask([claim for claim in claims if not claim.has_phrase], screen)
        phrases = [claim for claim in claims if claim.has_phrase]
        if self.compete and screen:
            verdicts |= {
                claim: Verdict(0.0) for claim in outdone(phrases, verdicts, self.definitions)
            }
        return verdicts | self._ask([claim for claim in phrases if claim not in verdicts], screen)

    def _ask(self, claims: Sequence[Claim], screen: float) -> dict[Claim, Verdict]:
        if not claims:
            return {}
        definitions, unlikely = self.definitions, self._unlikely()
        scores = entailed(claims, definitions, self._entails, min(screen, unlikely))
        doubted = [
            number
            for number, claim in enumerate(claims)
            if definitions[claim.label].symmetric and scores[number] >= unlikely
        ]
        turned = entailed([claims[n].turned() for n in doubted], definitions, self._entails, 0)
        for number, score in zip(doubted, turned, strict=True):
            scores[number] = min(scores[number], score)
        verdicts = {}
        for claim, score in zip(claims, scores, strict=True):
            if math.isnan(score):
                self._notices.say(
                    "length",
                    f"does not judge pairs whose text is too long for its model, such as the one "
                    f"at {claim.head.text[:40]!r}. Split the text, or lower max_distance.",
                )
            else:
                verdicts[claim] = Verdict(score)
        return verdicts

    def _add_details(self, verdicts: dict[Claim, Verdict]) -> None:
        """Give each claim that reaches its threshold the likeliest value of each detail, if any."""
        definitions, thresholds = self.definitions, self.midpoints
        tried = [
            (claim, name, value, detail_question(claim, statement, name, value))
            for claim, verdict in verdicts.items()
            if verdict.score >= thresholds[claim.label]
            for name, detail in definitions[claim.label].details.items()
            for statement in detail.statements
            for value in detail_values(claim.arguments, claim.head, claim.tail, detail)
            if answers_to(value, statement)
        ]
        answers = self._entails([question for *_, question in tried])
        for (claim, name, value, _), score in zip(tried, answers, strict=True):
            verdict = verdicts[claim]
            if score > verdict.detail_scores.get(name, DETAIL_THRESHOLD):
                verdict.details[name] = worded(claim.arguments, value)
                verdict.detail_scores[name] = score

    @property
    def midpoints(self) -> dict[str, float]:
        labels = list(self.definitions)
        values = label_thresholds(self.threshold, labels, self.name, DEFAULT_THRESHOLD)
        return dict(zip(labels, values.tolist(), strict=True))

    def _unlikely(self) -> float:
        return min(UNLIKELY, *self.midpoints.values())
