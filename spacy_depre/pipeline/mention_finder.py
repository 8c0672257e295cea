"""The component that finds mentions, nested ones too, and writes them with their scores."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from torch import Tensor
from torch.nn import functional as F

from ..annotations import SPANS_KEY, all_mentions
from ..annotations.judged import has_partial_mentions
from ..annotations.phrases import PHRASE
from ..annotations.soft import SOFT_MENTIONS, is_soft
from ..graph.ragged import Bools, Floats, Ints, best_in_groups, ranges
from ..ml.adapter import Adapter, Encoded
from ..ml.doc_arrays import DocArrays
from ..ml.segments import SegmentBatch
from ..ml.spans import likely_spans, sentence_segments, span_tensors
from ..nn.losses import cross_entropy, probabilities
from .base import NetworkPipe, named_words
from .instances import GoldDoc, parsed_doc, project
from .mention_inventory import MentionInventory, TypedSpan, likeliest_types
from .mentions import given_mentions, write_mentions
from .probabilities import FLOOR, Candidates, Probabilities, check_candidates, named_labels
from .thresholds import check_threshold


@dataclass(frozen=True)
class GoldMentions:
    """spans: [G, 2] in the arrays' words. labels, scores: [G]. judged: [N], the words known to
    be in no other mention. Data that marks only some mentions says nothing about the rest."""

    arrays: DocArrays
    spans: Ints
    labels: Ints
    scores: Floats
    judged: Bools


class MentionFinder(NetworkPipe[GoldMentions]):
    def __init__(
        self,
        vocab: Vocab,
        model: Adapter,
        name: str,
        *,
        spans_key: str | None,
        threshold: float,
        max_mentions: int,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        if max_mentions < 1:
            raise ValueError(f"{name}: max_mentions is {max_mentions}. Give 1 or more.")
        check_threshold(threshold, name)
        self.threshold, self.max_mentions = threshold, max_mentions
        super().__init__(vocab, model, name, spans_key=spans_key, scorer=scorer)

    def predict(self, docs: Iterable[Doc]) -> list[list[TypedSpan]]:
        """Each Doc's likely mentions, which may be rivals. `set_annotations` chooses among them."""
        return self._predict(list(docs), None, FLOOR)

    def probabilities(
        self, docs: Iterable[Doc], candidates: Candidates | None = None, *, floor: float = FLOOR
    ) -> list[Probabilities]:
        """Unless candidates are named, a mention that the Doc was given is certain."""
        docs = list(docs)
        if candidates is not None:
            check_candidates(self.name, docs, candidates, self.labels, spans=1)
        answers = []
        for number, found in enumerate(self._predict(docs, candidates, floor)):
            doc, scores = docs[number], {each[:3]: each.score for each in found}
            judged = None if candidates is None else list(candidates[number])
            if judged is None:
                given = (each.span for each in given_mentions(doc, self.spans_key, self.name))
                scores |= {(span.start, span.end, span.label_): 1.0 for span in given}
            else:
                asked = named_labels(judged, self.labels)
                scores = {key: score for key, score in scores.items() if key in asked}
            mentions = [(Span(doc, *key), score) for key, score in scores.items()]
            answers.append(Probabilities(mentions=mentions, judged=judged))
        return answers

    def _predict(
        self, docs: list[Doc], named: Candidates | None, floor: float
    ) -> list[list[TypedSpan]]:
        self._require_trained()
        found: list[list[TypedSpan]] = [[] for _ in docs]
        if not any(map(len, docs)):
            return found
        arrays, labels = self._arrays(docs), self.labels
        asked = (
            None if named is None else np.unique(named_words(arrays, named, labels)[:, :2], axis=0)
        )
        with torch.inference_mode():
            network, vectors = self.model.predict(docs)
            for batch in sentence_segments(arrays, vectors):
                parts = network.encode(batch.text)
                if asked is None:
                    spans = self._candidates(batch, parts.edges)
                else:
                    spans = batch.locate(asked)[1]
                logits = network(parts, batch.text, span_tensors(batch, spans))
                probs = probabilities(logits, None, multi_label=self.inventory.multi_label)
                rows, types = np.nonzero(probs.cpu().numpy() >= floor)
                scores = probs.cpu().numpy()[rows, types]
                kept = self._likeliest(batch, spans[rows], scores) if asked is None else slice(None)
                places = arrays.to_tokens(batch.words[spans[rows[kept]] - (0, 1)] + (0, 1))
                for (doc, start, end), label, score in zip(
                    places.tolist(), types[kept].tolist(), scores[kept].tolist(), strict=True
                ):
                    found[doc].append(TypedSpan(start, end, labels[label], score))
        return [sorted(mentions) for mentions in found]

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[list[TypedSpan]]) -> None:
        for doc, candidates in zip(docs, scores, strict=True):
            given = given_mentions(doc, self.spans_key, self.name)
            typed = candidates if self.inventory.multi_label else likeliest_types(candidates)
            found = self.inventory.decode(
                (mention for mention in typed if mention.score >= self._least(mention.label)),
                [TypedSpan(each.span.start, each.span.end, each.span.label_) for each in given],
            )
            write_mentions(doc, self.spans_key, self.name, given, found)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return super().score(examples, **kwargs | {"spans_key": self.spans_key})

    def _least(self, label: str) -> float:
        return self.threshold

    def _arrays(self, docs: Sequence[Doc]) -> DocArrays:
        tree = self.model.attrs["syntax"].tree
        return DocArrays.of(docs, [()] * len(docs), self.symbols, tree, guess_starts=True)

    def _candidates(self, batch: SegmentBatch, edges: Tensor) -> Ints:
        probs = edges.detach().float().sigmoid().cpu().numpy()
        return likely_spans(batch, probs, self.inventory.max_length)

    def _likeliest(self, batch: SegmentBatch, spans: Ints, scores: Floats) -> Ints:
        kept = best_in_groups(batch.segments[spans[:, 0]], scores, self.max_mentions)
        if (np.delete(scores, kept) >= max(self.threshold, 0.5)).any():
            self._warn_once(
                f"{self.name} found over {self.max_mentions} mentions in a sentence, and keeps the "
                f"likeliest. Split the sentence, or raise `max_mentions`."
            )
        return kept

    def _restore(self) -> None:
        super()._restore()
        self.inventory = MentionInventory(**self.cfg["inventory"])

    def _gold_doc(self, example: Example) -> GoldDoc:
        doc, reference = parsed_doc(example), example.reference
        key = self.spans_key
        gold = reference.spans[key] if key and key in reference.spans else all_mentions(reference)
        mentions = (
            project(span, doc) for span in gold if span.text.strip() and span.label_ != PHRASE
        )
        return GoldDoc(doc, list(filter(None, mentions)), reference)

    def _fit_inventory(self, gold_docs: Iterable[GoldDoc]) -> dict[str, Any]:
        docs = ([TypedSpan(s.start, s.end, s.label_) for s in each.mentions] for each in gold_docs)
        inventory = self.inventory.extended(docs, self._added)
        if not inventory.labels:
            raise ValueError(
                f"{self.name} found no mentions in the training data. Put them in "
                f"doc.spans[{self.spans_key or SPANS_KEY!r}] or doc.ents, or use "
                f"`spacy depre convert`."
            )
        return asdict(inventory)

    def _sizes(self) -> dict[str, Any]:
        return {"labels": len(self.labels)}

    def _instance(self, annotated: GoldDoc) -> GoldMentions:
        arrays, mentions = self._arrays([annotated.doc]), annotated.mentions
        scores = [1.0] * len(mentions)
        if is_soft(annotated.reference) and SOFT_MENTIONS in annotated.reference.spans:
            mentions, scores = self._soft_mentions(annotated)
        if unknown := {span.label_ for span in mentions} - set(self.labels):
            raise self._unknown_label(min(unknown))
        spans = arrays.to_words([(span.start, span.end) for span in mentions])
        labels = np.array([self.labels.index(span.label_) for span in mentions], dtype=np.int64)
        judged = np.full(len(arrays), not has_partial_mentions(annotated.reference))
        if not (self.inventory.usual or self.inventory.rare):
            # Where mentions never overlap, a marked one rules out all others on its words.
            judged[ranges(*spans.T)[1]] = True
        return GoldMentions(arrays, spans, labels, np.array(scores, dtype=np.float32), judged)

    def _soft_mentions(self, annotated: GoldDoc) -> tuple[list[Span], list[float]]:
        group = annotated.reference.spans[SOFT_MENTIONS]
        found = [
            (own, score)
            for span, score in zip(group, group.attrs["scores"], strict=True)
            if span.label_ in self.labels and (own := project(span, annotated.doc))
        ]
        return [span for span, _ in found], [score for _, score in found]

    def _train(self, encoded: Encoded, instances: list[GoldMentions]) -> dict[str, float]:
        shifts = np.cumsum([0, *(len(each.arrays) for each in instances)])
        gold = GoldMentions(
            DocArrays.join([each.arrays for each in instances]),
            np.concatenate([each.spans + at for each, at in zip(instances, shifts, strict=False)]),
            np.concatenate([each.labels for each in instances]),
            np.concatenate([each.scores for each in instances]),
            np.concatenate([each.judged for each in instances]),
        )
        total = 0.0
        for batch in sentence_segments(gold.arrays, encoded.vectors):
            loss = self._loss(encoded.network, batch, gold) / len(gold.arrays)
            loss.backward()
            total += loss.item()
        return {"": total}

    def _loss(self, network: Any, batch: SegmentBatch, gold: GoldMentions) -> Tensor:
        """Types are learned for the gold spans, and for those that the edges make likely."""
        text = network.hide_syntax(batch.text)
        parts = network.encode(text)
        rows, places = batch.locate(gold.spans)
        judged = gold.judged[batch.words]
        edges = np.zeros((len(judged), 2), dtype=np.float32)
        np.add.at(edges[:, 0], places[:, 0], gold.scores[rows])
        np.add.at(edges[:, 1], places[:, 1] - 1, gold.scores[rows])
        edge_loss = F.binary_cross_entropy_with_logits(
            parts.edges,
            batch.tensor(edges.clip(max=1)),
            batch.tensor(judged[:, None] | (edges > 0)),
            reduction="sum",
        )

        likely = self._candidates(batch, parts.edges)
        likely = likely[judged[likely[:, 0]] & judged[likely[:, 1] - 1]]
        spans, where = np.unique(np.concatenate([places, likely]), axis=0, return_inverse=True)
        targets = np.zeros((len(spans), len(self.labels)), dtype=np.float32)
        targets[where.ravel()[: len(places)], gold.labels[rows]] = gold.scores[rows]
        logits = network(parts, text, span_tensors(batch, spans))
        multi_label = self.inventory.multi_label
        known = judged[spans[:, :1]] | (targets > 0) | (not multi_label)
        type_loss = cross_entropy(
            logits, batch.tensor(targets), batch.tensor(known), multi_label=multi_label
        )
        return edge_loss + type_loss
