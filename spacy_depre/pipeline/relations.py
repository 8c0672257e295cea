"""The component that writes `doc._.relations`, whatever finds and scores its candidates."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc, Span
from spacy.training import Example
from torch import Tensor

from ..annotations import get_info, get_judged, get_relations, replace_relations
from ..annotations.soft import CONFIDENT, is_soft
from ..annotations.storage import offsets
from ..graph.ragged import Bools, Floats, Ints, shifted, start_indices
from ..ml.adapter import Encoded
from ..ml.doc_arrays import DocArrays
from ..nn.losses import cross_entropy, probabilities
from .attrs import likely_attrs
from .base import ExtractionPipe
from .entities import Entities, Grouper, gold_relations, judged_rows
from .instances import GoldDoc
from .relation_decoding import RelationDecoder, Scores, Support
from .relation_inventory import ANY, AllowedTypes, DocRelations, RelationInventory, TypeConstraints
from .thresholds import label_thresholds


@dataclass(frozen=True)
class RelationCandidates:
    """The candidates of one Doc, or of several end to end.

    The arrays' mentions are those of each entity in turn.
    sizes: [E], each entity's number of mentions. tuples: [R, k] of entities, padded with -1.
    allowed, targets: [R, L]. attrs: [R, A]. known: [R], the rows that were judged.
    graph: the subclass's own.
    """

    arrays: DocArrays
    sizes: Ints
    tuples: Ints
    allowed: Bools
    graph: Any = None
    targets: Floats | None = None
    attrs: Bools | None = None
    known: Bools | None = None


class BatchLogits(NamedTuple):
    """The logits [V, n, L] of V classifiers for n `rows`, counted through all the Docs.

    attrs: [n, A], the logits of each attribute's values, if the row is a relation.
    """

    rows: Ints
    logits: Tensor
    attrs: Tensor
    losses: dict[str, Tensor]
    explain: Callable[[int], Support]


class RelationPipe(ExtractionPipe[RelationCandidates]):
    """A subclass lists a Doc's candidates (`_tuples`) and runs the network on them (`_run`)."""

    between_entities: bool

    def __init__(
        self,
        *args: Any,
        entities: Grouper,
        symmetric: Sequence[str],
        allowed_types: AllowedTypes,
        max_candidates: int,
        **settings: Any,
    ) -> None:
        self.entities, self.allowed_types = entities, allowed_types
        self._stated_symmetric = symmetric
        self.max_candidates = max_candidates
        super().__init__(*args, **settings)
        if max_candidates < 1:
            raise ValueError(f"{self.name}: max_candidates is {max_candidates}. Give 1 or more.")

    @property
    def symmetric(self) -> list[str]:
        """The labels that the config or the training data calls symmetric."""
        return self.inventory.symmetric

    @property
    def learned_attrs(self) -> set[str]:
        return {name for name, _ in self.inventory.attrs}

    @property
    def argument_types(self) -> set[str]:
        return {name for rows in self.inventory.signatures.values() for row in rows for name in row}

    def predict(self, docs: Iterable[Doc], *, floor: float | None = None) -> list[Scores]:
        """Score all candidates. Evidence is kept from `floor` up: by default, the threshold."""
        self._require_trained()
        docs = list(docs)
        if not docs:
            return []
        mentions = [self._mentions(doc) for doc in docs]
        self._check_types(mentions)
        grouped = list(map(self._group, docs, mentions))
        parts = self._candidates_in_parts(docs, grouped)
        shifts = start_indices(np.array([len(part.sizes) for part in parts]))
        tuples = np.concatenate(
            [shifted(p.tuples, at) for p, at in zip(parts, shifts, strict=True)]
        )
        allowed = np.concatenate([part.allowed for part in parts])
        probs = np.zeros(allowed.shape, dtype=np.float32)

        # Each Doc's rows lie together, and its Scores look at them.
        origins = start_indices(np.array([len(entities) for entities in grouped]))
        owners = np.searchsorted(origins, tuples[:, 0], side="right") - 1
        edges = np.searchsorted(owners, np.arange(len(docs) + 1)).tolist()
        local = shifted(tuples, -origins[owners, None])
        scores = [
            Scores(entities, local[start:end], allowed[start:end], probs[start:end])
            for entities, (start, end) in zip(grouped, pairwise(edges), strict=True)
        ]
        if not len(allowed):
            return scores
        decoder, confidence = self.decoder, self._entity_confidence(docs, grouped)
        floor = float(decoder.thresholds.min()) if floor is None else floor
        with torch.inference_mode():
            for rows, logits, attrs, _, explain in self._run(self.model.predict(docs), parts):
                mask = torch.as_tensor(allowed[rows], device=logits.device)
                found = probabilities(
                    logits.mean(0), mask, multi_label=decoder.multi_label, argmax=self.argmax
                )
                probs[rows] = found.cpu().numpy() * confidence[tuples[rows]].prod(1, keepdims=True)
                for index in np.flatnonzero(probs[rows].max(1) >= floor - 1e-6).tolist():
                    owner = owners[rows[index]]
                    support = explain(index)
                    if self.inventory.attrs:
                        values = likely_attrs(self.inventory.attrs, attrs[index].sigmoid().tolist())
                        support = support._replace(attrs=values)
                    scores[owner].support[int(rows[index]) - edges[owner]] = support
        return scores

    def predict_gold(self, references: Iterable[Doc]) -> list[Scores]:
        """What `predict` would give if the network made every decision as the gold relations do."""
        scores = []
        for doc in references:
            mentions = self._mentions(doc)
            instance = self._instance(GoldDoc(doc, mentions, doc))
            assert instance.targets is not None
            arities = (instance.tuples >= 0).sum(1)
            rows = np.flatnonzero(instance.targets.any(1)).tolist()
            support = {row: Support([], [0] * arities[row]) for row in rows}
            probs = 2 * instance.targets - 1
            entities = self._group(doc, mentions)
            scores.append(Scores(entities, instance.tuples, instance.allowed, probs, support))
        return scores

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[Scores]) -> None:
        write_relations(docs, scores, self.decoder)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        own = {
            "prefix": self.score_prefix,
            "source": self.name,
            "symmetric": self.inventory.symmetric,
        }
        return super().score(examples, **kwargs | own)

    @property
    def decoder(self) -> RelationDecoder:
        return RelationDecoder(
            self.inventory,
            self.inventory.multi_label if self.multi_label is None else self.multi_label,
            label_thresholds(self.threshold, self.labels, self.name),
            self.name,
            self.between_entities,
        )

    def _restore(self) -> None:
        super()._restore()
        learned = RelationInventory(**self.cfg["scheme"])
        symmetric = sorted({*learned.symmetric, *self._stated_symmetric})
        self.inventory = replace(learned, symmetric=symmetric)
        if learned.labels:
            self._check_settings()
        self.constraints = TypeConstraints(
            self.inventory, self.symbols.type_ids, self.allowed_types
        )

    def _check_settings(self) -> None:
        label_thresholds(self.threshold, self.labels, self.name)
        named = {"symmetric": self._stated_symmetric, "allowed_types": self.allowed_types}
        for setting, labels in named.items():
            if unknown := sorted(set(labels) - set(self.labels)):
                raise ValueError(
                    f"{self.name}: `{setting}` names {unknown}, but the labels are "
                    f"{list(self.labels)}. Use those."
                )
        known = {ANY, *self.symbols.types}
        for label, signatures in self.allowed_types.items():
            for types in signatures:
                if len(types) not in self.inventory.arities() or set(types) - known:
                    raise ValueError(
                        f"{self.name}: `allowed_types` gives {types} for {label!r}. Give one type "
                        f"for each argument, from {sorted(known)}."
                    )

    def _fit_inventory(self, gold_docs: Iterable[GoldDoc]) -> dict[str, Any]:
        docs, labels = [], set(self._added)
        stranded = 0
        for annotated in gold_docs:
            judged = get_judged(annotated.reference)
            relations = gold_relations(annotated, self._group(annotated.doc, annotated.mentions))
            relations = [
                relation
                for relation in relations
                if self.between_entities or len(relation.entities) == 2
                if relation.score >= CONFIDENT
            ]
            soft = is_soft(annotated.reference)
            directed = bool(judged and not soft and any(one_way for _, one_way in judged.tuples))
            docs.append(DocRelations(relations, get_info(annotated.reference).symmetric, directed))
            stored = get_relations(annotated.reference)
            gold = {each.label for each in stored if not soft or each.score >= CONFIDENT}
            stranded += bool(gold) and not relations
            labels |= gold
        learned = RelationInventory(**self.cfg["scheme"])
        inventory = learned.extended(docs, labels, self._stated_symmetric)
        if stranded and not inventory.signatures:
            where = "doc.ents" if self.spans_key is None else f"doc.spans[{self.spans_key!r}]"
            raise ValueError(
                f"{self.name} can learn none of the training relations: their arguments are not "
                f"in {where}, or they have more than two, which takes mrgcn_relex. Set "
                f"`spans_key` to where the mentions are."
            )
        if not inventory.labels:
            raise ValueError(
                f"{self.name} found no relations in the training data. Assign `doc._.relations` "
                f"and save with `DocBin(store_user_data=True)`, or use `spacy depre convert`. "
                f'Read the data with @readers = "spacy_depre.Corpus.v1".'
            )
        return asdict(inventory)

    def _sizes(self) -> dict[str, Any]:
        counts = {"labels": len(self.labels), "attrs": len(self.inventory.attrs)}
        return {**counts, "arities": self.inventory.arities()}

    def _group(self, doc: Doc, mentions: list[Span]) -> Entities:
        """The entities, and each one's mentions, in text order."""
        entities = [sorted(spans, key=offsets) for spans in self.entities(doc, mentions) if spans]
        return sorted(entities, key=lambda spans: offsets(spans[0]))

    def _entity_confidence(self, docs: list[Doc], grouped: list[Entities]) -> Floats:
        """That of each entity's likeliest mention, and last a 1 for the padding of tuples."""
        sizes = np.array([len(spans) for entities in grouped for spans in entities])
        if not self.mention_weight:
            return np.ones(len(sizes) + 1, dtype=np.float32)
        each = np.concatenate(list(map(self._confidence, docs, map(_all_spans, grouped))))
        return np.append(np.maximum.reduceat(each, start_indices(sizes)), np.float32(1))

    def _candidates_in_parts(
        self, docs: list[Doc], grouped: list[Entities]
    ) -> list[RelationCandidates]:
        return [self._candidates(docs, grouped)]

    def _candidates(
        self, docs: list[Doc], grouped: list[Entities], *, training: bool = False
    ) -> RelationCandidates:
        arrays = self._arrays(docs, list(map(_all_spans, grouped)), training=training)
        sizes = np.array([len(spans) for each in grouped for spans in each], dtype=np.int64)
        tuples, graph = self._tuples(arrays, sizes)
        types = np.append(arrays.types[start_indices(sizes)], -1)
        return RelationCandidates(
            arrays, sizes, tuples, self.constraints.allowed(types[tuples]), graph
        )

    def _instance(self, annotated: GoldDoc) -> RelationCandidates:
        entities = self._group(annotated.doc, annotated.mentions)
        candidates = self._candidates([annotated.doc], [entities], training=True)
        rows = {
            tuple(n for n in row if n >= 0): i for i, row in enumerate(candidates.tuples.tolist())
        }
        targets = np.zeros(candidates.allowed.shape, dtype=np.float32)
        attrs = np.zeros((len(targets), len(self.inventory.attrs)), dtype=bool)
        for relation in gold_relations(annotated, entities):
            if relation.label not in self.labels:
                if relation.score < CONFIDENT:
                    continue
                raise self._unknown_label(relation.label)
            both = relation.label in self.inventory.symmetric and len(relation.entities) == 2
            for order in {relation.entities, relation.entities[:: -1 if both else 1]} & rows.keys():
                place = rows[order], self.labels.index(relation.label)
                targets[place] = max(targets[place], relation.score)
                if self.inventory.attrs:
                    attrs[rows[order]] |= [
                        (*pair,) in relation.attrs for pair in self.inventory.attrs
                    ]
        targets *= candidates.allowed
        judged = judged_rows(
            get_judged(annotated.reference), annotated, entities, candidates.tuples
        )
        known = (judged | targets.any(1)) & candidates.allowed.any(1)
        keep = self._rows_needed(known)
        return replace(
            candidates,
            tuples=candidates.tuples[keep],
            allowed=candidates.allowed[keep],
            targets=targets[keep],
            attrs=attrs[keep],
            known=known[keep],
        )

    def _train(self, encoded: Encoded, instances: list[RelationCandidates]) -> dict[str, float]:
        allowed, targets, attrs, known = (
            torch.as_tensor(
                np.concatenate([getattr(p, name) for p in instances]), device=encoded.vectors.device
            )
            for name in ("allowed", "targets", "attrs", "known")
        )
        totals: dict[str, float] = defaultdict(float)
        if not len(known):
            return totals
        multi_label = self.decoder.multi_label
        for rows, logits, attr_logits, extras, _ in self._run(encoded, instances):
            chosen = known[rows]
            loss = cross_entropy(
                logits[:, chosen],
                targets[rows][chosen],
                allowed[rows][chosen],
                multi_label=multi_label,
            )
            losses = {"": loss, **{name: extra.sum() for name, extra in extras.items()}}
            if self.inventory.attrs:
                related = (targets[rows] == 1).any(1)
                losses["attrs"] = cross_entropy(
                    attr_logits[related], attrs[rows][related], multi_label=True
                )
            (torch.stack(list(losses.values())).sum() / len(known)).backward()
            for name, value in losses.items():
                totals[name] += value.item() / len(known)
        return totals

    def _tuples(self, arrays: DocArrays, sizes: Ints) -> tuple[Ints, Any]:
        """The ordered tuples of entities, and anything else that `_run` needs of this Doc."""
        raise NotImplementedError

    def _rows_needed(self, known: Bools) -> Bools:
        return known

    def _run(self, encoded: Encoded, parts: Sequence[RelationCandidates]) -> Iterator[BatchLogits]:
        raise NotImplementedError


def _all_spans(entities: Entities) -> list[Span]:
    return [span for spans in entities for span in spans]


def write_relations(
    docs: Iterable[Doc], scores: Sequence[Scores], decoder: RelationDecoder
) -> None:
    """Replace the relations of the decoder's `source`, and no others."""
    for doc, found in zip(docs, decoder(scores), strict=True):
        replace_relations(doc, decoder.source, found, decoder.inventory.symmetric)
