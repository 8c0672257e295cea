"""The component of the three sentence models: pairs of mentions within a sentence."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example
from torch import Tensor

from ..annotations import get_relations
from ..annotations.clusters import get_clusters
from ..annotations.phrases import PHRASE
from ..annotations.soft import CONFIDENT
from ..facts.grouping import group_aliases
from ..graph.ragged import Bools, Floats, Ints, start_indices
from ..ml.adapter import Encoded
from ..ml.doc_arrays import DocArrays
from ..ml.sentences import MAX_SENTENCE, WINDOW, nearest_pairs, sentence_batches, sentence_pairs
from .details import DetailFinder
from .entities import Entities, EntityIndex, distinct_mentions, gold_relations
from .instances import GoldDoc
from .probabilities import Candidate
from .readings import Reading, mention_reading, new_spans, with_phrases
from .relation_decoding import Support
from .relation_inventory import GoldRelation, TypeNeeds
from .relations import BatchLogits, RelationCandidates, RelationPipe
from .thresholds import check_threshold


class GoldDetails(NamedTuple):
    """Related `pairs` of mentions, with `spans` and `scores` as `DetailFinder.loss` takes them."""

    pairs: Ints
    spans: Ints
    scores: Floats


class SentenceRelationPipe(RelationPipe):
    """Rows come in twos: a pair from left to right, then from right to left."""

    by_sentence = True

    def __init__(
        self, *args: Any, type_noise: float, detail_threshold: float, screen: float, **settings: Any
    ) -> None:
        self.type_noise, self.detail_threshold, self.screen = type_noise, detail_threshold, screen
        super().__init__(*args, **settings)
        check_threshold(detail_threshold, self.name)
        if not 0 <= screen <= 1:
            raise ValueError(f"{self.name}: screen is {screen}. Give a share from 0 to 1.")

    @property
    def needs_parse(self) -> bool:
        return self.inventory.phrases or super().needs_parse

    def _restore(self) -> None:
        super()._restore()
        self.details = DetailFinder(self.inventory, self.symbols.type_ids)
        self.type_needs = self._type_needs()

    def _type_needs(self) -> TypeNeeds | None:
        """None if it may find something in any sentence, or reads other mentions than entities."""
        pairs, ids = self.constraints.pairs.max(-1, initial=False), self.symbols.type_ids
        pairs = pairs | pairs.T
        if self.inventory.phrases or self.spans_key is not None or pairs[0].any() or not ids:
            return None
        reaches = self.details.reaches
        return TypeNeeds(
            ids | {label: ids[other] for label, other in self.type_map.items()},
            pairs,
            (self.details.by_type * reaches).max(1, initial=0),
            int(reaches[self.details.lengths > 0].max(initial=0)),
        )

    def _sizes(self) -> dict[str, Any]:
        return {**super()._sizes(), "details": len(self.inventory.details)}

    def _readings(
        self, doc: Doc, mentions: list[Span], named: Sequence[Candidate] | None
    ) -> list[Reading]:
        """A model that was trained without anaphors reads the names alone, as it was taught to,
        and then once more with the anaphors, for the pairs that have one."""
        learned = self.inventory.anaphors
        anaphors = self._useful_anaphors(doc, learned=learned)
        if self.inventory.phrases:
            mentions = with_phrases(doc, mentions, anaphors if learned else ())
        names = distinct_mentions(mentions)
        added = new_spans(names, (each.span for each in anaphors))
        if named:
            added += new_spans([*names, *added], (span for each in named for span in each.spans))
        clusters = get_clusters(doc) or ()
        if learned or not added:
            readings = [mention_reading(names, added, anaphors, clusters)]
        else:
            again = mention_reading(names, added, anaphors, clusters, only_added=True)
            readings = [mention_reading(names, (), (), ()), again]
        if clusters and not self.inventory.links_aliases:
            readings = [each.between_entities(clusters) for each in readings]
        return readings if named is None else [_only(doc, each, named) for each in readings]

    def _gold_doc(self, example: Example) -> GoldDoc:
        annotated = super()._gold_doc(example)
        arguments = (span for each in get_relations(annotated.reference) for span in each.args)
        if self.inventory.phrases or any(span.label_ == PHRASE for span in arguments):
            mentions = with_phrases(annotated.doc, annotated.mentions, annotated.anaphors)
            return annotated._replace(mentions=mentions)
        return annotated

    def _gold_reading(self, annotated: GoldDoc) -> Reading:
        names = distinct_mentions(annotated.mentions)
        added = new_spans(names, (each.span for each in annotated.anaphors))
        clusters = (get_clusters(annotated.reference) or ()) if annotated.anaphors else ()
        return mention_reading(names, added, annotated.anaphors, clusters)

    def _learnable(self, annotated: GoldDoc, entities: Entities) -> list[GoldRelation]:
        relations = [each for each in gold_relations(annotated, entities) if len(each.types) == 2]
        spans = [span for [span] in entities]
        groups = group_aliases(annotated.doc, spans) if relations else []
        owners = {span: number for number, group in enumerate(groups) for span in group}
        referents = [owners.get(span, span) for span in spans]
        return [
            each._replace(
                details=tuple(own for own in each.details if own.score >= CONFIDENT),
                links_aliases=len({referents[number] for number in each.entities}) == 1,
            )
            for each in relations
        ]

    def _tuples(self, arrays: DocArrays, sizes: Ints) -> tuple[Ints, None]:
        if len(arrays) > MAX_SENTENCE and np.diff(arrays.sentence_edges).max() > MAX_SENTENCE:
            self._warn_once(
                f"{self.name} reads a sentence of over {MAX_SENTENCE} tokens in windows, and may "
                f"not pair mentions more than {WINDOW // 2} tokens apart in it. Split it to "
                f"reach those."
            )
        pairs = sentence_pairs(arrays, self.max_distance)
        possible = self.constraints.pairs.max(-1)
        first, second = arrays.types[pairs.T]
        pairs = pairs[possible[first, second] | possible[second, first]]
        if len(kept := nearest_pairs(arrays, pairs, self.max_candidates)) < len(pairs):
            self._warn_once(
                f"{self.name} found over {self.max_candidates:,} pairs of mentions in a sentence, "
                f"and scores only the nearest. Split the sentence, or raise `max_candidates`."
            )
            pairs = kept
        return np.hstack([pairs, pairs[:, ::-1]]).reshape(-1, 2), None

    def _rows_needed(self, known: Bools) -> Bools:
        return np.repeat(known[::2] | known[1::2], 2)

    def _gold_details(
        self, arrays: DocArrays, related: Sequence[tuple[tuple[int, ...], GoldRelation]]
    ) -> GoldDetails:
        """A relation that lacks a detail teaches that it has none, unless it is itself unlikely."""
        kinds = [(each["label"], each["name"]) for each in self.inventory.details]
        labels = {label for label, _ in kinds}
        related = [
            (p, each) for p, each in related if each.label in labels and each.score >= CONFIDENT
        ]
        spans = np.zeros((len(related), len(kinds), 2), dtype=np.int64)
        scores = np.full(spans.shape[:2], -1, dtype=np.float32)
        for row, (_, relation) in enumerate(related):
            scores[row, [label == relation.label for label, _ in kinds]] = 0
            for detail in relation.details:
                if (relation.label, detail.name) in kinds:
                    place = row, kinds.index((relation.label, detail.name))
                    spans[place] = arrays.to_words([(detail.start, detail.end)])[0]
                    scores[place] = detail.score
        pairs = np.array([pair for pair, _ in related], dtype=np.int64).reshape(-1, 2)
        return GoldDetails(pairs, spans, scores)

    def _train(self, encoded: Encoded, instances: list[RelationCandidates]) -> dict[str, float]:
        totals = super()._train(encoded, instances)
        if any(len(each.details.pairs) for each in instances):
            mentions = start_indices(np.array([len(each.sizes) for each in instances]))
            words = start_indices(np.array([len(each.arrays) for each in instances]))
            shifted = list(zip((each.details for each in instances), mentions, words, strict=True))
            count = max(sum(len(each.tuples) for each in instances), 1)
            totals["details"] = 0.0
            for loss in self.details.loss(
                encoded,
                DocArrays.join([each.arrays for each in instances]),
                np.concatenate([own.pairs + shift for own, shift, _ in shifted]),
                np.concatenate([own.spans + shift for own, _, shift in shifted]),
                np.concatenate([own.scores for own, _, _ in shifted]),
            ):
                (loss / count).backward()
                totals["details"] += loss.item() / count
        return totals

    def _with_details(
        self,
        encoded: Encoded,
        docs: list[Doc],
        grouped: list[Entities],
        parts: Sequence[RelationCandidates],
        support: dict[int, Support],
        likely: Bools,
    ) -> dict[int, Support]:
        [part] = parts
        may_have = np.asarray((likely & part.allowed)[:, self.details.labels].any(1))
        if not (rows := [row for row in support if may_have[row]]):
            return support
        mentions = [span for entities in grouped for [span] in entities]
        found = self.details.find(encoded, docs, mentions, part.arrays, part.tuples[rows])
        return support | {
            row: support[row]._replace(details=own) for row, own in zip(rows, found, strict=True)
        }

    def _run(
        self, encoded: Encoded, parts: Sequence[RelationCandidates], floors: Floats | None = None
    ) -> Iterator[BatchLogits]:
        arrays = DocArrays.join([part.arrays for part in parts])
        if self.type_noise and encoded.network.training:
            # A finder gets some types wrong, so the network should not lean on them.
            noisy = np.random.random(len(arrays.types)) < self.type_noise
            others = np.random.permutation(arrays.types)
            arrays = arrays.with_types(np.where(noisy, others, arrays.types))
        shifts = start_indices(np.array([len(part.sizes) for part in parts]))
        pairs = np.concatenate([p.tuples[::2] + at for p, at in zip(parts, shifts, strict=True)])
        words = np.arange(len(arrays))
        tokens = arrays.to_tokens(np.column_stack([words, words + 1]))[:, 1]
        cheap = encoded.network.model.shares_states and not encoded.network.training
        passed, screened = np.arange(len(pairs)), None
        if self.screen and floors is not None and floors.max() > 0 and encoded.network.local:
            allowed = np.concatenate([part.allowed for part in parts])
            passed, screened = self._screen(encoded, arrays, pairs, allowed, self.screen * floors)
        batches = sentence_batches(arrays, pairs[passed], encoded.vectors, cheap_pairs=cheap)
        for chosen, starts, batch in batches:
            rows = _rows(passed[chosen])
            known = None if screened is None else screened[rows]
            logits, attrs, states = encoded.network(batch, known)
            weights = None if states.evidence is None else states.evidence.detach().cpu().numpy()
            explain = partial(_support, weights, starts, tokens)
            yield BatchLogits(rows, logits, attrs.repeat_interleave(2, 0), states.losses, explain)

    def _screen(
        self, encoded: Encoded, arrays: DocArrays, pairs: Ints, allowed: Bools, least: Floats
    ) -> tuple[Ints, Tensor]:
        """The pairs that the cheap classifier does not rule out, and its logits for all rows."""
        logits = encoded.vectors.new_empty(allowed.shape)
        for chosen, _, batch in sentence_batches(arrays, pairs, encoded.vectors, graphs=False):
            logits[_rows(chosen)] = encoded.network.screen(batch)
        likely = (logits.sigmoid().cpu().numpy() >= least) & allowed
        return np.flatnonzero(likely.reshape(len(pairs), -1).any(1)), logits


def _rows(pairs: Ints) -> Ints:
    return (2 * pairs[:, None] + (0, 1)).ravel()


def _only(doc: Doc, reading: Reading, named: Sequence[Candidate]) -> Reading:
    index = EntityIndex(doc, reading.entities)
    return reading.only(pair for each in named for pair in index.tuples([s] for s in each.spans))


def _support(weights: Floats | None, starts: Ints, tokens: Ints, row: int) -> Support:
    """`starts` has each pair's first word, and `tokens` each word's index in its Doc."""
    if weights is None:
        return Support([], [0, 0])
    own = weights[row // 2]
    words = np.flatnonzero(own)
    found = zip(tokens[starts[row // 2] + words].tolist(), own[words].tolist(), strict=True)
    return Support([(token, token + 1, weight) for token, weight in found], [0, 0])
