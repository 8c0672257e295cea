"""How a sentence model learns the details of its relations, and finds them."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from spacy.tokens import Doc, Span
from torch import Tensor

from ..graph.ragged import Bools, Floats, Ints
from ..ml.adapter import Encoded
from ..ml.details import DetailCandidates, detail_candidates
from ..ml.doc_arrays import DocArrays
from ..nn.losses import cross_entropy, probabilities
from .relation_decoding import FoundDetail
from .relation_inventory import RelationInventory


class DetailFinder:
    """Chooses at most one span for each of the D details, for ordered `pairs` [Q, 2] of mentions.

    A pair's spans and having none are one choice, so they compete.
    """

    def __init__(self, inventory: RelationInventory, type_ids: Mapping[str, int]) -> None:
        self.details = inventory.details
        self.labels = [inventory.labels.index(each["label"]) for each in self.details]
        self.max_length = max((each["max_length"] for each in self.details), default=0)
        self.lengths = np.array([each["max_length"] for each in self.details])
        self.reaches = np.array([each["later_sentences"] for each in self.details])
        self.by_type = np.zeros((len(type_ids) + 1, len(self.details)), dtype=bool)
        for column, each in enumerate(self.details):
            self.by_type[[type_ids[name] for name in each["types"]], column] = True

    def loss(
        self, encoded: Encoded, arrays: DocArrays, pairs: Ints, gold: Ints, scores: Floats
    ) -> Iterator[Tensor]:
        """Each batch's loss. `gold` [Q, D, 2] has the right spans, and `scores` [Q, D] how likely
        each is: 0 where there is none, and -1 where nothing is known.

        A span out of the pair's reach counts as none. One within reach that is no candidate, as it
        is too long or no mention, teaches nothing.
        """
        for found, logits, allowed in self._run(encoded, arrays, pairs):
            own, (starts, ends) = gold[found.chosen], found.segments.T[..., None]
            right = (found.spans[found.grid][:, None] == own[:, :, None]).all(-1) & allowed
            likelihood = scores[found.chosen]
            within = (likelihood > 0) & (starts <= own[..., 0]) & (own[..., 0] < ends)
            taught = (likelihood >= 0) & (right.any(-1) | ~within)
            targets = (right * likelihood[..., None])[taught]
            mask, rows, wanted = (
                torch.as_tensor(each, device=logits.device)
                for each in (allowed[taught], taught, targets)
            )
            yield cross_entropy(logits[rows], wanted, mask, multi_label=False)

    def find(
        self,
        encoded: Encoded,
        docs: Sequence[Doc],
        mentions: Sequence[Span],
        arrays: DocArrays,
        pairs: Ints,
    ) -> list[list[FoundDetail]]:
        """Each pair's likeliest span for each detail, however unlikely.

        Doubt about a span's edges is no reason to drop it, so it gets the probability of all the
        spans that overlap it.
        """
        details: list[list[FoundDetail]] = [[] for _ in pairs]
        for found, logits, allowed in self._run(encoded, arrays, pairs):
            mask = torch.as_tensor(allowed, device=logits.device)
            probs = probabilities(logits, mask, multi_label=False).cpu().numpy()
            best = np.take_along_axis(found.grid, probs.argmax(-1), 1)
            spans, rivals = found.spans[best][:, :, None], found.spans[found.grid][:, None]
            overlap = (rivals[..., 0] < spans[..., 1]) & (spans[..., 0] < rivals[..., 1])
            scores = (probs * overlap).sum(-1).clip(max=1)
            for row, column in np.argwhere(allowed.any(-1)).tolist():
                detail, number = self.details[column], best[row, column]
                doc, start, end = arrays.to_tokens(found.spans[number, None])[0].tolist()
                span = Span(docs[doc], start, end, detail["span_type"])
                mention = found.mentions[number]
                if mention >= 0 and self.by_type[arrays.types[mention], column]:
                    span = mentions[mention]
                details[found.chosen[row]].append(
                    FoundDetail(detail["label"], detail["name"], span, float(scores[row, column]))
                )
        return details

    def _run(
        self, encoded: Encoded, arrays: DocArrays, pairs: Ints
    ) -> Iterator[tuple[DetailCandidates, Tensor, Bools]]:
        """Each batch with its logits [Q, D, W], and which of those spans may be the detail."""
        for found in detail_candidates(
            arrays,
            pairs,
            encoded.vectors,
            max_length=self.max_length,
            later_sentences=self.reaches.max(),
        ):
            logits = encoded.network.score_details(found.batch)
            short = np.diff(found.spans)[:, :1] <= self.lengths
            typed = self.by_type[np.append(arrays.types, 0)[found.mentions]]
            mentions = found.mentions[found.grid]
            is_argument = (mentions[..., None] == pairs[found.chosen, None]).any(-1)
            allowed = short[found.grid] | (typed[found.grid] & ~is_argument[..., None])
            allowed &= (found.grid >= 0)[..., None]
            allowed &= found.sentences[found.grid][..., None] <= self.reaches
            grid = torch.as_tensor(found.grid, device=logits.device)
            yield found, logits[grid].mT, allowed.transpose(0, 2, 1)
