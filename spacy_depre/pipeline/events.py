"""The component that writes `doc._.events`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import logger
from torch import Tensor

from ..annotations import get_events, set_events
from ..annotations.anaphors import Anaphor, get_anaphors
from ..annotations.storage import offsets
from ..graph.ragged import Floats
from ..ml.adapter import Encoded
from ..ml.doc_arrays import DocArrays
from ..ml.events import (
    MAX_SENTENCE,
    ArgumentCandidates,
    find_triggers,
    possible_spans,
    propose_spans,
    segment_batches,
    with_likely_triggers,
)
from ..ml.segments import SegmentBatch
from ..nn.losses import cross_entropy
from .base import ExtractionPipe, likely_attrs, named_words
from .entities import distinct_mentions
from .event_decoding import Filler, Trigger, decode_events, fill_open_roles
from .event_inventory import EventInventory, EventStatistics, confident_events
from .event_predictions import NetworkPredictions, OraclePredictions, best_options
from .event_targets import GoldEvents, Targets
from .instances import GoldDoc
from .probabilities import FLOOR, Candidates, Probabilities, check_candidates
from .thresholds import check_threshold, label_thresholds

Predictions = NetworkPredictions | OraclePredictions
# The lowest floors of `probabilities`, as each trigger makes candidates of all its mentions.
LEAST_TRIGGER, LEAST_ARGUMENT = 0.1, 0.05


class Limits(NamedTuple):
    """What one prediction keeps: the least score of each label's `triggers`, and of `arguments`.

    With `named`, those are the only triggers.
    """

    triggers: Floats
    arguments: float
    weigh_mentions: bool = True
    named: Candidates | None = None


class EventPipe(ExtractionPipe[GoldEvents]):
    """Finds triggers, then each one's arguments in its sentence, then splits them into events."""

    def __init__(
        self,
        *args: Any,
        argument_threshold: float,
        propose_spans: bool | None,
        bare_triggers: bool,
        **settings: Any,
    ) -> None:
        self.argument_threshold, self.propose_spans = argument_threshold, propose_spans
        self.bare_triggers = bare_triggers
        super().__init__(*args, **settings)
        check_threshold(argument_threshold, self.name)

    def predict(self, docs: Iterable[Doc]) -> list[list[Trigger]]:
        thresholds = label_thresholds(self.threshold, self.labels, self.name)
        return self._predict(list(docs), Limits(thresholds, self.argument_threshold))

    def probabilities(
        self, docs: Iterable[Doc], candidates: Candidates | None = None, *, floor: float = FLOOR
    ) -> list[Probabilities]:
        """One event for each trigger, as unlikely arguments would split it into very many."""
        docs = list(docs)
        if candidates is not None:
            check_candidates(self.name, docs, candidates, self.labels, spans=1)
        least = floor if candidates is not None else max(floor, LEAST_TRIGGER)
        thresholds = np.full(len(self.labels), least, dtype=np.float32)
        found = self._predict(
            docs, Limits(thresholds, max(floor, LEAST_ARGUMENT), False, candidates)
        )
        whole = replace(self.inventory, splits={}, with_arguments=[])
        return [
            Probabilities(
                events=decode_events(doc, found[number], whole, self.name),
                judged=None if candidates is None else list(candidates[number]),
            )
            for number, doc in enumerate(docs)
        ]

    def _predict(self, docs: list[Doc], limits: Limits) -> list[list[Trigger]]:
        """A model that was trained without anaphors reads the names alone, as it was taught to,
        and then once more with the anaphors, which may fill the roles that are still open."""
        self._require_trained()
        if not any(map(len, docs)):
            return [[] for _ in docs]
        names = [distinct_mentions(self._mentions(doc)) for doc in docs]
        self._check_types(names)
        learned = self.inventory.anaphors
        anaphors = [self._useful_anaphors(doc, learned=learned) for doc in docs]
        mentions = list(map(_with_anaphors, names, anaphors))
        with torch.inference_mode():
            network, vectors = self.model.predict(docs)
            predict_batch = partial(
                NetworkPredictions,
                network,
                multi_label=self._multi_label,
                multi_role=self.inventory.multi_role,
                argmax=self.argmax,
            )

            def extract(spans: list[list[Span]]) -> list[list[Trigger]]:
                arrays = self._arrays(docs, spans)
                return self._extract(docs, spans, arrays, vectors, predict_batch, limits)

            if learned or not any(anaphors):
                return extract(mentions)
            return list(map(fill_open_roles, extract(names), extract(mentions), anaphors))

    def predict_gold(self, references: Iterable[Doc]) -> list[list[Trigger]]:
        """What `predict` would give if the network made every decision as the gold events do."""
        docs = list(references)
        mentions = [_with_anaphors(self._mentions(doc), get_anaphors(doc)) for doc in docs]
        gold_docs = map(GoldDoc, docs, mentions, docs)
        thresholds = label_thresholds(self.threshold, self.labels, self.name)
        gold = GoldEvents.join(
            [self._instance(annotated, skip_unknown=True) for annotated in gold_docs]
        )
        unused = torch.zeros(sum(map(len, docs)), 0)
        return self._extract(
            docs,
            mentions,
            gold.arrays,
            unused,
            lambda part: OraclePredictions(Targets(gold, part, self.inventory)),
            Limits(thresholds, self.argument_threshold),
        )

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[list[Trigger]]) -> None:
        inventory = (
            replace(self.inventory, with_arguments=[]) if self.bare_triggers else self.inventory
        )
        for doc, triggers in zip(docs, scores, strict=True):
            others = [event for event in get_events(doc) if event.source != self.name]
            set_events(doc, [*others, *decode_events(doc, triggers, inventory, self.name)])

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return super().score(
            examples, **kwargs | {"prefix": self.score_prefix, "source": self.name}
        )

    @property
    def argument_types(self) -> set[str]:
        return {name for names in self.inventory.role_types.values() for name in names}

    @property
    def needs_mentions(self) -> bool:
        """A component that was trained without mentions proposes its own spans."""
        return bool(self.symbols.types) or not self.cfg["inventory"]

    @property
    def learned_attrs(self) -> set[str]:
        return {name for name, _ in self.inventory.attrs}

    @property
    def _multi_label(self) -> bool:
        return self.inventory.multi_label if self.multi_label is None else self.multi_label

    def _extract(
        self,
        docs: list[Doc],
        mentions: list[list[Span]],
        arrays: DocArrays,
        vectors: Tensor,
        predict_batch: Callable[[SegmentBatch], Predictions],
        limits: Limits,
    ) -> list[list[Trigger]]:
        if np.diff(arrays.sentence_edges).max(initial=0) > MAX_SENTENCE:
            self._warn_once(
                f"{self.name} reads a sentence of over {MAX_SENTENCE} tokens in pieces, and finds "
                f"a trigger's arguments only in its own piece. Split it to choose the cuts."
            )
        thresholds = limits.triggers
        confidence = np.concatenate([*map(self._confidence, docs, mentions), [1.0]])
        confidence = confidence if limits.weigh_mentions else np.ones_like(confidence)
        given = [span for spans in mentions for span in spans]
        found: list[list[Trigger]] = [[] for _ in docs]
        named = named_words(arrays, limits.named or (), self.labels)
        for batch in segment_batches(arrays, vectors):
            predictions = predict_batch(batch)
            if limits.named is None:
                joins = predictions.joins > 0.5
                typed, scores = find_triggers(
                    batch, predictions.labels, joins, thresholds, predictions.floor
                )
            else:
                rows, places = batch.locate(named[:, :2])
                typed = np.column_stack([places, named[rows, 2]])
                scores = predictions.label_scores[typed[:, 0], typed[:, 2]]
            if not len(typed):
                continue
            spans = propose_spans(batch, predictions.spans)
            nodes = ArgumentCandidates.of(
                batch, arrays, typed, spans, self.roles, self.max_distance
            )
            scores, roles, attrs = predictions.structures(nodes, typed, scores)
            roles = roles * confidence[nodes.mentions[nodes.pairs[1]], None]
            kept = np.ones(len(nodes.starts), dtype=bool)
            kept[: len(typed)] = scores >= thresholds[typed[:, 2]]
            possible = nodes.allowed & kept[nodes.pairs.T].all(1, keepdims=True)
            chosen = (roles >= limits.arguments) & possible

            first_words = batch.words[nodes.starts]
            words = np.column_stack([first_words, first_words + nodes.ends - nodes.starts])
            located = arrays.to_tokens(words)
            owners, places = located[:, 0], located[:, 1:].tolist()
            triggers = []
            for node, (label, score) in enumerate(zip(typed[:, 2], scores.tolist(), strict=True)):
                start, end = places[node]
                triggers.append(
                    Trigger(
                        start,
                        end,
                        self.labels[label],
                        score,
                        likely_attrs(self.inventory.attrs, attrs[node].tolist()),
                    )
                )
                if kept[node]:
                    found[owners[node]].append(triggers[-1])
            for pair, role in np.argwhere(chosen).tolist():
                trigger, node = nodes.pairs[:, pair].tolist()
                span, nested = None, triggers[node] if node < len(triggers) else None
                if nested is None:
                    mention = nodes.mentions[node]
                    span = (
                        given[mention] if mention >= 0 else Span(docs[owners[node]], *places[node])
                    )
                filler = Filler(self.inventory.roles[role], float(roles[pair, role]), span, nested)
                triggers[trigger].fillers.append(filler)
        return found

    def _restore(self) -> None:
        super()._restore()
        self.inventory = EventInventory(**self.cfg["inventory"])
        self.roles = self.inventory.role_table(self.symbols.type_ids)
        if self.inventory.labels:
            label_thresholds(self.threshold, self.labels, self.name)

    def _fit_inventory(self, gold_docs: Iterable[GoldDoc]) -> dict[str, Any]:
        statistics = EventStatistics(self.inventory)
        for annotated in gold_docs:
            statistics.add(annotated)
        inventory = statistics.inventory(self._added, self.propose_spans)
        if not inventory.labels:
            raise ValueError(
                f"{self.name} found no events in the training data. Assign `doc._.events` and save "
                f"with `DocBin(store_user_data=True)`, or use `spacy depre convert`. Read the data "
                f'with @readers = "spacy_depre.Corpus.v1".'
            )
        if statistics.outside:
            logger.warning(
                "%s: %d of %d training arguments lie outside their trigger's sentence, and cannot "
                "be found.", self.name, statistics.outside, statistics.arguments,
            )  # fmt: skip
        return asdict(inventory)

    def _sizes(self) -> dict[str, Any]:
        counts = {name: len(getattr(self.inventory, name)) for name in ("labels", "roles", "attrs")}
        return {**counts, "span_length": self.inventory.span_length}

    def _instance(self, annotated: GoldDoc, *, skip_unknown: bool = False) -> GoldEvents:
        arrays = self._arrays(
            [annotated.doc], [_with_anaphors(annotated.mentions, annotated.anaphors)], training=True
        )
        for event in () if skip_unknown else confident_events(annotated.reference):
            roles = {argument.role for argument in event.arguments}
            if unknown := ({event.label} - {*self.labels}) | (roles - {*self.inventory.roles}):
                raise self._unknown_label(min(unknown))
        return GoldEvents.of(annotated, arrays, self.inventory)

    def _train(self, encoded: Encoded, instances: list[GoldEvents]) -> dict[str, float]:
        gold = GoldEvents.join(instances)
        sentences = max(len(gold.arrays.sentence_edges) - 1, 1)
        totals: dict[str, float] = defaultdict(float)
        for batch in segment_batches(gold.arrays, encoded.vectors):
            losses = self._losses(encoded.network, batch, gold)
            (torch.stack(list(losses.values())).sum() / sentences).backward()
            totals[""] += sum(loss.item() for loss in losses.values()) / sentences
            for name, loss in losses.items():
                totals[name] += loss.item() / sentences
        return totals

    def _losses(self, network: Any, batch: SegmentBatch, gold: GoldEvents) -> dict[str, Tensor]:
        """A joint model also learns that the likeliest wrong triggers have no arguments."""
        tensor, targets = batch.tensor, Targets(gold, batch, self.inventory)
        trigger_loss, role_loss = self.model.attrs["losses"]
        tokens = network.encode(batch.text)
        inside = tensor(targets.labels.any(1))
        losses = {
            "triggers": trigger_loss(
                tokens.labels,
                tensor(targets.labels),
                tensor(targets.judged),
                multi_label=self._multi_label,
            )
            + cross_entropy(tokens.joins[inside], tensor(targets.joins)[inside], multi_label=True)
        }
        if self.inventory.span_length:
            possible = possible_spans(batch, self.inventory.span_length)
            possible &= targets.judged.any(1, keepdims=True) | (targets.spans > 0)
            losses["spans"] = cross_entropy(
                tokens.spans, tensor(targets.spans * possible), tensor(possible), multi_label=True
            )
        triggers = targets.triggers
        if network.judge is not None:
            labels = np.where(
                targets.judged, best_options(tokens.labels, None, self._multi_label), -1
            )
            joins = best_options(tokens.joins, None, True)[:, 0] > 0.5
            triggers = with_likely_triggers(batch, triggers, labels, joins)
        if len(triggers):
            probs = tokens.spans.detach().float().sigmoid().cpu().numpy()
            spans = propose_spans(batch, probs + targets.spans)
            nodes = ArgumentCandidates.of(
                batch, gold.arrays, triggers, spans, self.roles, self.max_distance
            )
            roles, attrs, judged = network(tokens, batch.text, *nodes.tensors(batch))
            losses["roles"] = role_loss(
                roles,
                tensor(targets.roles(nodes)),
                tensor(nodes.allowed),
                multi_label=self.inventory.multi_role,
            )
            if judged is not None:
                right = np.pad(targets.trigger_scores, (0, len(triggers) - len(targets.triggers)))
                losses["joint"] = trigger_loss(
                    judged[: len(triggers), None], tensor(right[:, None]), multi_label=True
                )
            if self.inventory.attrs:
                marked = tensor(targets.attrs(targets.triggers))
                losses["attrs"] = cross_entropy(attrs[: len(marked)], marked, multi_label=True)
        return losses


def _with_anaphors(mentions: Iterable[Span], anaphors: Iterable[Anaphor]) -> list[Span]:
    return sorted(distinct_mentions([*mentions, *(each.span for each in anaphors)]), key=offsets)
