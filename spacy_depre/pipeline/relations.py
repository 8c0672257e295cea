"""The component that writes `doc._.relations`, whatever finds and scores its candidates."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, partial, reduce
from itertools import pairwise, repeat, zip_longest
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from spacy.tokens import Doc, Span
from spacy.training import Example
from torch import Tensor

from ..annotations import get_info, get_judged, get_relations, replace_relations
from ..annotations.anaphors import get_anaphors
from ..annotations.soft import CONFIDENT, is_soft
from ..graph.ragged import Bools, Floats, Ints, shifted, start_indices
from ..ml.adapter import Encoded
from ..ml.doc_arrays import DocArrays
from ..nn.losses import cross_entropy, probabilities
from .base import ExtractionPipe, likely_attrs
from .entities import Entities, gold_relations, judged_labels
from .instances import GoldDoc
from .probabilities import FLOOR, Candidate, Candidates, Probabilities, check_candidates
from .readings import Reading
from .relation_decoding import RelationDecoder, Scores, Support, row_numbers
from .relation_inventory import (
    ANY,
    AllowedTypes,
    DocRelations,
    GoldRelation,
    RelationInventory,
    TypeConstraints,
)
from .thresholds import label_thresholds


@dataclass(frozen=True)
class RelationCandidates:
    """The candidates of one Doc, or of several end to end.

    The arrays' mentions are those of each entity in turn.
    sizes: [E], each entity's number of mentions. tuples: [R, k] of entities, padded with -1.
    allowed, targets: [R, L]. In training, only what was judged is allowed. attrs: [R, A].
    graph, details: the subclass's own.
    """

    arrays: DocArrays
    sizes: Ints
    tuples: Ints
    allowed: Bools
    graph: Any = None
    targets: Floats | None = None
    attrs: Bools | None = None
    details: Any = None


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
    """A subclass says what it reads in a Doc (`_readings`, `_gold_reading`), lists the candidates
    (`_tuples`), and runs the network on them (`_run`)."""

    by_sentence: bool
    detail_threshold = 1.0
    # Where only some of the training Docs mark details, this says which. The others teach none.
    marks_details: Callable[[Doc], bool] | None = None

    def __init__(
        self,
        *args: Any,
        symmetric: Sequence[str],
        allowed_types: AllowedTypes,
        max_candidates: int,
        **settings: Any,
    ) -> None:
        self._stated_symmetric, self.allowed_types = symmetric, allowed_types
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

    def predict(
        self,
        docs: Iterable[Doc],
        *,
        floor: float | None = None,
        candidates: Candidates | None = None,
        weigh_mentions: bool = True,
    ) -> list[Scores]:
        """Score all candidates, or at least those that are named.

        Evidence is kept from `floor` up: by default, the threshold.
        """
        self._require_trained()
        docs = list(docs)
        if not docs:
            return []
        mentions = [self._mentions(doc) for doc in docs]
        self._check_types(mentions)
        readings = map(self._readings, docs, mentions, candidates or repeat(None))
        floors = self.decoder.thresholds if floor is None else np.full(len(self.labels), floor)
        encode = cache(partial(self.model.predict, docs))
        with torch.inference_mode():
            passes = [
                self._score_pass(docs, each, encode, floors, weigh_mentions)
                for each in zip_longest(*readings, fillvalue=Reading([]))
            ]
        return [reduce(Scores.joined, own) for own in zip(*passes, strict=True)]

    def probabilities(
        self, docs: Iterable[Doc], candidates: Candidates | None = None, *, floor: float = FLOOR
    ) -> list[Probabilities]:
        return relation_probabilities(self, list(docs), candidates, floor)

    def predict_gold(self, references: Iterable[Doc]) -> list[Scores]:
        """What `predict` would give if the network made every decision as the gold relations do."""
        scores = []
        for doc in references:
            annotated = GoldDoc(doc, self._mentions(doc), doc, get_anaphors(doc))
            instance = self._instance(annotated)
            assert instance.targets is not None
            arities = (instance.tuples >= 0).sum(1)
            rows = np.flatnonzero(instance.targets.any(1)).tolist()
            support = {row: Support([], [0] * arities[row]) for row in rows}
            probs = 2 * instance.targets - 1
            entities = self._gold_reading(annotated).entities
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
            not self.by_sentence,
            self.detail_threshold,
        )

    def _restore(self) -> None:
        super()._restore()
        learned = RelationInventory(**self.cfg["inventory"])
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
            judged, soft = get_judged(annotated.reference), is_soft(annotated.reference)
            relations = [
                relation
                for relation in self._learnable(annotated, self._gold_reading(annotated).entities)
                if relation.score >= CONFIDENT
            ]
            docs.append(
                DocRelations(
                    relations,
                    get_info(annotated.reference).symmetric,
                    directed=bool(judged and not soft and any(one for _, one in judged.tuples)),
                    by_label=bool(judged and not soft and judged.by_label),
                    anaphors=bool(annotated.anaphors),
                )
            )
            stored = get_relations(annotated.reference)
            gold = {each.label for each in stored if not soft or each.score >= CONFIDENT}
            stranded += bool(gold) and not relations
            labels |= gold
        learned = RelationInventory(**self.cfg["inventory"])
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

    def _score_pass(
        self,
        docs: list[Doc],
        readings: Sequence[Reading],
        encode: Callable[[], Encoded],
        floors: Floats,
        weigh_mentions: bool,
    ) -> list[Scores]:
        grouped = [reading.entities for reading in readings]
        parts = self._candidates_in_parts(docs, readings)
        shifts = start_indices(np.array([len(part.sizes) for part in parts]))
        tuples = np.concatenate(
            [shifted(p.tuples, at) for p, at in zip(parts, shifts, strict=True)]
        )
        allowed = np.concatenate([part.allowed for part in parts])
        probs = np.zeros(allowed.shape, dtype=np.float32)

        support: dict[int, Support] = {}
        if len(allowed):
            multi_label, floors = self.decoder.multi_label, floors - 1e-6
            confidence = self._entity_confidence(docs, grouped, weigh_mentions)
            for rows, logits, attrs, _, explain in self._run(encode(), parts, floors):
                mask = torch.as_tensor(allowed[rows], device=logits.device)
                found = probabilities(
                    logits.mean(0), mask, multi_label=multi_label, argmax=self.argmax
                )
                probs[rows] = found.cpu().numpy() * confidence[tuples[rows]].prod(1, keepdims=True)
                for index in np.flatnonzero((probs[rows] >= floors).any(1)).tolist():
                    own = explain(index)
                    if self.inventory.attrs:
                        values = likely_attrs(self.inventory.attrs, attrs[index].sigmoid().tolist())
                        own = own._replace(attrs=values)
                    support[int(rows[index])] = own
            support = self._with_details(encode(), docs, grouped, parts, support, probs >= floors)

        owners, edges, local = _by_doc(tuples, grouped)
        scores = [
            Scores(entities, local[start:end], allowed[start:end], probs[start:end])
            for entities, (start, end) in zip(grouped, pairwise(edges), strict=True)
        ]
        for row, own in support.items():
            scores[owners[row]].support[row - edges[owners[row]]] = own
        return scores

    def _entity_confidence(self, docs: list[Doc], grouped: list[Entities], weigh: bool) -> Floats:
        """That of each entity's likeliest mention, and last a 1 for the padding of tuples."""
        sizes = np.array([len(spans) for entities in grouped for spans in entities])
        if not (weigh and self.mention_weight):
            return np.ones(len(sizes) + 1, dtype=np.float32)
        each = np.concatenate(list(map(self._confidence, docs, map(_all_spans, grouped))))
        return np.append(np.maximum.reduceat(each, start_indices(sizes)), np.float32(1))

    def _candidates_in_parts(
        self, docs: list[Doc], readings: Sequence[Reading]
    ) -> list[RelationCandidates]:
        return [self._candidates(docs, readings)]

    def _candidates(
        self, docs: list[Doc], readings: Sequence[Reading], *, training: bool = False
    ) -> RelationCandidates:
        grouped = [reading.entities for reading in readings]
        arrays = self._arrays(docs, list(map(_all_spans, grouped)), training=training)
        sizes = np.array([len(spans) for each in grouped for spans in each], dtype=np.int64)
        tuples, graph = self._tuples(arrays, sizes)
        if any(reading.tests for reading in readings):
            _, edges, local = _by_doc(tuples, grouped)
            passed = np.ones(len(tuples), dtype=bool)
            for reading, (start, end) in zip(readings, pairwise(edges), strict=True):
                for test in reading.tests:
                    passed[start:end] &= test(local[start:end])
            tuples = tuples[self._rows_needed(passed)]
        types = np.append(arrays.types[start_indices(sizes)], -1)
        return RelationCandidates(
            arrays, sizes, tuples, self.constraints.allowed(types[tuples]), graph
        )

    def _instance(self, annotated: GoldDoc) -> RelationCandidates:
        reading = self._gold_reading(annotated)
        candidates = self._candidates([annotated.doc], [reading], training=True)
        rows, related = row_numbers(candidates.tuples), []
        targets = np.zeros(candidates.allowed.shape, dtype=np.float32)
        attrs = np.zeros((len(targets), len(self.inventory.attrs)), dtype=bool)
        for relation in gold_relations(annotated, reading.entities):
            if relation.label not in self.labels:
                if relation.score < CONFIDENT:
                    continue
                raise self._unknown_label(relation.label)
            both = relation.label in self.inventory.symmetric and len(relation.entities) == 2
            for order in {relation.entities, relation.entities[:: -1 if both else 1]} & rows.keys():
                place = rows[order], self.labels.index(relation.label)
                targets[place] = max(targets[place], relation.score)
                related.append((order, relation))
                if self.inventory.attrs:
                    attrs[rows[order]] |= [
                        (*pair,) in relation.attrs for pair in self.inventory.attrs
                    ]
        targets *= candidates.allowed
        judged = judged_labels(annotated, reading.entities, candidates.tuples, self.labels)
        allowed = candidates.allowed & (judged | (targets > 0))
        keep = self._rows_needed(np.asarray(allowed.any(1)))
        if self.marks_details and not self.marks_details(annotated.reference):
            related = []
        return replace(
            candidates,
            tuples=candidates.tuples[keep],
            allowed=allowed[keep],
            targets=targets[keep],
            attrs=attrs[keep],
            details=self._gold_details(candidates.arrays, related),
        )

    def _train(self, encoded: Encoded, instances: list[RelationCandidates]) -> dict[str, float]:
        allowed, targets, attrs = (
            torch.as_tensor(
                np.concatenate([getattr(p, name) for p in instances]), device=encoded.vectors.device
            )
            for name in ("allowed", "targets", "attrs")
        )
        known = allowed.any(1)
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

    def _readings(
        self, doc: Doc, mentions: list[Span], named: Sequence[Candidate] | None
    ) -> list[Reading]:
        """One for each pass over the Doc. Together they must reach the `named` candidates."""
        raise NotImplementedError

    def _gold_reading(self, annotated: GoldDoc) -> Reading:
        raise NotImplementedError

    def _learnable(self, annotated: GoldDoc, entities: Entities) -> list[GoldRelation]:
        """The gold relations, without what this kind of model cannot learn."""
        raise NotImplementedError

    def _gold_details(
        self, arrays: DocArrays, related: Sequence[tuple[tuple[int, ...], GoldRelation]]
    ) -> Any:
        """What `_train` needs to know of the details of the `related` tuples."""

    def _with_details(
        self,
        encoded: Encoded,
        docs: list[Doc],
        grouped: list[Entities],
        parts: Sequence[RelationCandidates],
        support: dict[int, Support],
        likely: Bools,
    ) -> dict[int, Support]:
        """`likely` [R, L] says which labels reach the floor in each row."""
        return support

    def _tuples(self, arrays: DocArrays, sizes: Ints) -> tuple[Ints, Any]:
        """The ordered tuples of entities, and anything else that `_run` needs of this Doc."""
        raise NotImplementedError

    def _rows_needed(self, known: Bools) -> Bools:
        return known

    def _run(
        self, encoded: Encoded, parts: Sequence[RelationCandidates], floors: Floats | None = None
    ) -> Iterator[BatchLogits]:
        """It may leave out rows that can reach none of the labels' `floors` [L]."""
        raise NotImplementedError


def _all_spans(entities: Entities) -> list[Span]:
    return [span for spans in entities for span in spans]


def _by_doc(tuples: Ints, grouped: Sequence[Entities]) -> tuple[Ints, list[int], Ints]:
    """Each Doc's tuples lie together. Gives each row's Doc, each Doc's first row and then the
    number of rows, and the tuples in the numbers of their own Doc's entities."""
    origins = start_indices(np.array([len(entities) for entities in grouped]))
    owners = np.searchsorted(origins, tuples[:, 0], side="right") - 1
    edges = np.searchsorted(owners, np.arange(len(grouped) + 1)).tolist()
    return owners, edges, shifted(tuples, -origins[owners, None])


class ScoresRelations(Protocol):
    """A relation component or an ensemble."""

    @property
    def decoder(self) -> RelationDecoder: ...

    def predict(
        self,
        docs: Iterable[Doc],
        *,
        floor: float,
        candidates: Candidates | None,
        weigh_mentions: bool,
    ) -> list[Scores]: ...


def relation_probabilities(
    pipe: ScoresRelations, docs: list[Doc], candidates: Candidates | None, floor: float
) -> list[Probabilities]:
    labels = pipe.decoder.inventory.labels
    floors = np.full(len(labels), floor, dtype=np.float32)
    decode = replace(pipe.decoder, multi_label=True, thresholds=floors, detail_threshold=floor)
    if candidates is not None:
        check_candidates(decode.source, docs, candidates, labels)
    scores = pipe.predict(docs, floor=floor, candidates=candidates, weigh_mentions=False)
    if candidates is None:
        return [Probabilities(relations) for relations in decode(scores)]
    named = [
        own.only(doc, asked, labels)
        for own, doc, asked in zip(scores, docs, candidates, strict=True)
    ]
    found = decode([own for own, _ in named])
    return [
        Probabilities(own, judged=judged) for own, (_, judged) in zip(found, named, strict=True)
    ]


def write_relations(
    docs: Iterable[Doc], scores: Sequence[Scores], decoder: RelationDecoder
) -> None:
    """Replace the relations of the decoder's `source`, and no others."""
    for doc, found in zip(docs, decoder(scores), strict=True):
        replace_relations(doc, decoder.source, found, decoder.inventory.symmetric)
