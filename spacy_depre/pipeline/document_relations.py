"""The component of MrGCN: tuples of entities, anywhere in a document."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc, Span
from torch import Tensor

from ..annotations.anaphors import Anaphor, get_anaphors
from ..annotations.storage import offsets
from ..graph.ragged import Bools, Floats, Ints, budgeted, parts_of, shifted, start_indices
from ..ml.adapter import Encoded
from ..ml.doc_arrays import DocArrays
from ..ml.documents import DocumentGraph, Documents
from ..ml.tuples import nearest_tuples
from ..nn.batches import Tuples
from ..nn.losses import deferred_backward
from ..nn.tuple_classifier import DocumentStates
from .entities import Entities, EntityIndex, Grouper, gold_relations
from .instances import GoldDoc
from .probabilities import Candidate
from .readings import Reading, new_spans
from .relation_decoding import Support
from .relation_inventory import GoldRelation
from .relations import BatchLogits, RelationCandidates, RelationPipe

TOKENS_PER_BATCH = 4_000
MENTIONS_PER_BATCH = 10_000
EVIDENCE_MENTIONS = 6
MAX_ENTITIES = 10_000
# A Doc's pairs grow no faster than its text.
LEAST_PAIRS, PAIRS_PER_WORD = 5_000, 10


class DocumentRelationPipe(RelationPipe):
    by_sentence = False

    def __init__(self, *args: Any, entities: Grouper, **settings: Any) -> None:
        self.entities = entities
        super().__init__(*args, **settings)

    def _readings(
        self, doc: Doc, mentions: list[Span], named: Sequence[Candidate] | None
    ) -> list[Reading]:
        """Tuples compete, so all are scored whichever are `named`. A model that was trained
        without anaphors reads none: it relates entities, and has all of them without."""
        anaphors = get_anaphors(doc) if self.inventory.anaphors else []
        spans = (span for each in named or () for span in each.spans)
        added = new_spans([*mentions, *(each.span for each in anaphors)], spans) if named else []
        return [Reading(self._group(doc, [*mentions, *added], anaphors))]

    def _gold_reading(self, annotated: GoldDoc) -> Reading:
        return Reading(self._group(annotated.doc, annotated.mentions, annotated.anaphors))

    def _learnable(self, annotated: GoldDoc, entities: Entities) -> list[GoldRelation]:
        relations = gold_relations(annotated, entities)
        if any(relation.details for relation in relations):
            self._warn_once(
                f"{self.name} learns the relations without their details. To learn those too, "
                f"train a sentence model, such as eawgcn_relex."
            )
        return [relation._replace(details=()) for relation in relations]

    def _group(self, doc: Doc, mentions: list[Span], anaphors: Sequence[Anaphor]) -> Entities:
        """The entities, and each one's mentions, in text order."""
        entities = [list(spans) for spans in self.entities(doc, mentions) if spans]
        if anaphors:
            entities = _with_anaphors(doc, entities, anaphors)
        entities = sorted(
            (sorted(spans, key=offsets) for spans in entities), key=lambda spans: offsets(spans[0])
        )
        if len(entities) <= MAX_ENTITIES:
            return entities
        self._warn_once(
            f"{self.name} was given over {MAX_ENTITIES:,} entities in a Doc, and keeps those that "
            f"are mentioned most. Split the text."
        )
        most = np.argsort([-len(spans) for spans in entities], kind="stable")[:MAX_ENTITIES]
        return [entities[i] for i in np.sort(most)]

    def _candidates_in_parts(
        self, docs: list[Doc], readings: Sequence[Reading]
    ) -> list[RelationCandidates]:
        return [self._candidates([doc], [own]) for doc, own in zip(docs, readings, strict=True)]

    def _tuples(self, arrays: DocArrays, sizes: Ints) -> tuple[Ints, DocumentGraph | None]:
        width, budget = max(self.inventory.arities()), self.max_candidates
        if width == 2:
            budget = min(budget, LEAST_PAIRS + PAIRS_PER_WORD * len(arrays))
        tuples, whole = nearest_tuples(
            arrays,
            sizes,
            self.constraints.table,
            width=width,
            max_distance=self.max_distance,
            budget=budget,
        )
        if not whole:
            self._warn_once(
                f"{self.name} found too many candidates in a Doc of {len(arrays):,} words and "
                f"{len(sizes):,} entities, and scores only the nearest, {budget:,} at most. "
                f"Narrow them with `max_distance` or `allowed_types`, or split the text."
            )
        if not len(tuples):
            return tuples, None
        return tuples, DocumentGraph.of(arrays, sizes, self.model.attrs["graph"])

    def _rows_needed(self, known: Bools) -> Bools:
        """Tuples that nobody judged are still rivals of the others."""
        return np.full_like(known, known.any())

    def _run(
        self, encoded: Encoded, parts: Sequence[RelationCandidates], floors: Floats | None = None
    ) -> Iterator[BatchLogits]:
        lengths = np.array([p.arrays.doc_edges[-1] for p in parts])
        counts = np.array([len(p.tuples) for p in parts])
        vectors, first_rows = encoded.vectors.split(lengths.tolist()), start_indices(counts)
        active = np.flatnonzero(counts)
        for run in budgeted(lengths[active], TOKENS_PER_BATCH):
            chosen = [parts[i] for i in active[run]]
            documents = Documents(
                [p.arrays for p in chosen],
                [p.sizes for p in chosen],
                [p.graph for p in chosen],
                torch.cat([vectors[i] for i in active[run]]),
                self.model.attrs["graph"],
            )
            rows = np.concatenate([first_rows[i] + np.arange(counts[i]) for i in active[run]])
            tuples = np.concatenate([p.tuples for p in chosen])
            shifts = np.repeat(
                start_indices(np.array([len(p.sizes) for p in chosen])), counts[active[run]]
            )
            tuples = shifted(tuples, shifts[:, None])
            yield from self._score(encoded.network, documents, rows, tuples)

    def _score(
        self, network: Any, documents: Documents, rows: Ints, tuples: Ints
    ) -> Iterator[BatchLogits]:
        arities = (tuples >= 0).sum(1)
        with deferred_backward(network.encode(documents.batch)) as leaves:
            states = DocumentStates(*leaves)
            for arity in np.unique(arities):
                own_rows, own = rows[arities == arity], tuples[arities == arity, :arity]
                for run, rivals in _runs(documents, own):
                    batch = documents.tuples(own[run], max(network.settings.mention_tuples, 1))
                    logits, attrs, each = network(states, batch)
                    logits = network.compete(logits, documents.segments.tensor(rivals))
                    explain = partial(_support, documents, batch, logits, each, states.shares)
                    yield BatchLogits(own_rows[run], logits[None], attrs, {}, explain)


def _with_anaphors(doc: Doc, entities: Entities, anaphors: Sequence[Anaphor]) -> Entities:
    """An anaphor joins its antecedent's entity. A country's demonyms are an entity of their own."""
    index, countries = EntityIndex(doc, entities), defaultdict(list)
    for each in anaphors:
        if each.name:
            countries[each.name].append(each.span)
        elif each.antecedent and not index.at(each.span):
            for number, _ in index.at(each.antecedent)[:1]:
                entities[number].append(each.span)
    return [*entities, *countries.values()]


def _runs(documents: Documents, tuples: Ints) -> Iterator[tuple[slice, Ints]]:
    """Runs of tuples within the budget, with each one's group of rivals, counted from 0.

    A group is a document, or part of a huge one. It never depends on the other documents.
    """
    costs = documents.sizes[tuples].sum(1)
    groups = parts_of(documents.entity_documents[tuples[:, 0]], costs, MENTIONS_PER_BATCH)
    for chosen in budgeted(np.bincount(groups, costs).astype(np.int64), MENTIONS_PER_BATCH):
        run = slice(*np.searchsorted(groups, [chosen.start, chosen.stop]))
        yield run, groups[run] - chosen.start


def _support(
    documents: Documents,
    batch: Tuples,
    logits: Tensor,
    each: Tensor | None,
    shares: Tensor,
    row: int,
) -> Support:
    """Weigh mentions by their tuples' part in the best label's score, or else in their entity."""
    entities = batch.entities[row].tolist()
    first = np.searchsorted(documents.mention_entities, entities).tolist()
    weights: dict[int, float] = defaultdict(float)
    if each is None:
        groups = [range(m, m + documents.sizes[e]) for m, e in zip(first, entities, strict=True)]
        weights.update((m, float(shares[m])) for group in groups for m in group)
        best = [max(group, key=weights.__getitem__) for group in groups]
    else:
        own = batch.owners == row
        parts, mentions = (
            each[own, logits[row].argmax()].softmax(0).tolist(),
            batch.mentions[own].tolist(),
        )
        for part, group in zip(parts, mentions, strict=True):
            for mention in group:
                weights[mention] += part
        best = mentions[parts.index(max(parts))]
    arrays = documents.arrays
    strongest = sorted(weights, key=lambda m: -weights[m])[:EVIDENCE_MENTIONS]
    places = arrays.to_tokens(np.column_stack([arrays.starts[strongest], arrays.ends[strongest]]))
    return Support(
        [
            (start, end, min(weights[m], 1.0))
            for m, (_, start, end) in zip(strongest, places.tolist(), strict=True)
        ],
        [mention - start for mention, start in zip(best, first, strict=True)],
    )
