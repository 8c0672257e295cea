"""`zeroshot_relex`: relations from statements, judged by an entailment model."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations import Relation
from ..pipeline.thresholds import OTHERS, Threshold, check_threshold, label_thresholds
from .base import Judgement, Teacher, check_at_least
from .candidates import Suggester
from .schema import Definition, Schema
from .statements import Claim, Model, claims, entailed

PRECISIONS = ("auto", "float32", "bfloat16", "int8")
DEFAULT_THRESHOLD = 0.5
# A symmetric claim under this is not asked the other way round, which could only lower it.
UNLIKELY = 0.05

Pairs = dict[tuple[Span, Span], dict[str, float]]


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
        window: int,
        max_distance: int,
        max_pairs: int,
        **settings: Any,
    ) -> None:
        super().__init__(nlp, name, **settings)
        if precision not in PRECISIONS:
            raise ValueError(f"{name}: precision is {precision!r}. Give one of {PRECISIONS}.")
        if not 0 <= screen <= 1:
            raise ValueError(f"{name}: screen is {screen}. Give a probability from 0 to 1.")
        check_at_least(name, 0, window=window, max_distance=max_distance)
        check_at_least(name, 1, max_pairs=max_pairs)
        self.model_name, self.revision, self.precision = model, revision, precision
        self._commit: str | None = None
        self.threshold = check_threshold(threshold, name)
        self.multi_label, self.screen = multi_label, screen
        self.window, self.max_distance, self.max_pairs = window, max_distance, max_pairs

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

    def check_ready(self) -> None:
        self.entailment([])

    def _state(self) -> dict[str, Any]:
        from .entailment import downloaded_revision

        commit = self._commit or downloaded_revision(self.model_name, self.revision)
        model = {"version": 1, "name": self.model_name, "revision": self.revision, "commit": commit}
        return super()._state() | {"model": model}

    def _restore(self, state: dict[str, Any]) -> None:
        """The commit holds for as long as the config names the same model and revision."""
        super()._restore(state)
        model = state.get("model", {})
        if (model.get("name"), model.get("revision")) == (self.model_name, self.revision):
            self._commit = model["commit"]

    def __getstate__(self) -> dict[str, Any]:
        """A spawned process loads the model for itself."""
        return {key: value for key, value in vars(self).items() if key != "entailment"}

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        thresholds = self._thresholds()
        return [
            [
                Relation(label, (head, tail), probability, source=self.name)
                for head, tail, probabilities in judgements
                for label, probability in probabilities.items()
                if probability >= thresholds[label] and self._is_written(label, head, tail)
            ]
            for judgements in self._judge(docs)
        ]

    def _is_written(self, label: str, head: Span, tail: Span) -> bool:
        """A symmetric relation is given once, in text order if its types fit that."""
        definition = self.schema.relations[label]
        if not definition.fits(head.label_, tail.label_):
            return False
        both_fit = definition.symmetric and definition.fits(tail.label_, head.label_)
        return head.start < tail.start or not both_fit

    def _judge(self, docs: Sequence[Doc]) -> list[list[Judgement]]:
        definitions, lowest = self.definitions, min(self._thresholds().values())
        owners, stated = self._claims(docs)
        if not stated:
            return [[] for _ in docs]
        scores = entailed(stated, definitions, self.entailment, min(self.screen, lowest))
        doubted = [
            number
            for number, claim in enumerate(stated)
            if definitions[claim.label].symmetric and scores[number] >= min(UNLIKELY, lowest)
        ]
        turned = entailed([stated[n].turned() for n in doubted], definitions, self.entailment, 0)
        for number, score in zip(doubted, turned, strict=True):
            scores[number] = min(scores[number], score)

        found: list[Pairs] = [defaultdict(dict) for _ in docs]
        for owner, (label, head, tail, _), score in zip(owners, stated, scores, strict=True):
            if math.isnan(score):
                self._say(
                    "length",
                    f"does not judge pairs whose text is too long for its model, such as the one "
                    f"at {head.text[:40]!r}. Split the text, or lower max_distance.",
                )
                continue
            found[owner][head, tail][label] = score
            if definitions[label].symmetric:
                found[owner][tail, head][label] = score
        return [self._compete(pairs) for pairs in found]

    def _claims(self, docs: Sequence[Doc]) -> tuple[list[int], list[Claim]]:
        """The claims about all the Docs, each with its Doc's number."""
        suggest = Suggester(
            cache(self._fit),
            window=self.window,
            max_distance=self.max_distance,
            max_pairs=self.max_pairs,
        )
        definitions, owners, stated = self.definitions, list[int](), list[Claim]()
        for number, mentions in enumerate(self._mentions(docs)):
            candidates, cut = suggest(docs[number], mentions)
            if cut:
                self._say(
                    "budget",
                    f"judges only the {self.max_pairs} closest pairs of a sentence that has more. "
                    f"Split such sentences, or raise max_pairs.",
                )
            stated += (claim for each in candidates for claim in claims(each, definitions))
            owners += [number] * (len(stated) - len(owners))
        return owners, stated

    def _compete(self, pairs: Pairs) -> list[Judgement]:
        """Of two claims that exclude each other, the weaker keeps what the stronger leaves of 1.

        The two directions of a label exclude each other, and without `multi_label` so do labels.
        """
        symmetric, judgements = self.symmetric, []
        for (head, tail), own in pairs.items():
            back = {n: p for n, p in pairs.get((tail, head), {}).items() if n not in symmetric}
            kept = {}
            for label, score in own.items():
                rivals = [back.get(label, 0.0)]
                if not self.multi_label:
                    rivals += [*own.values(), *back.values()]
                kept[label] = min(score, 1 - max(rivals)) if max(rivals) > score else score
            judgements.append(Judgement(head, tail, kept))
        return judgements

    def _thresholds(self) -> dict[str, float]:
        named = self.threshold if isinstance(self.threshold, dict) else {OTHERS: self.threshold}
        labels = list(self.definitions)
        values = label_thresholds({OTHERS: DEFAULT_THRESHOLD} | named, labels, self.name)
        return dict(zip(labels, values.tolist(), strict=True))
