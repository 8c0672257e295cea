"""The decisions about one batch: the network's, or an oracle's that knows the gold events."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit
from torch import Tensor

from ..graph.ragged import Floats, Ints
from ..ml.events import LIKELY_TRIGGER, ArgumentCandidates
from ..ml.segments import SegmentBatch
from ..nn.event_extractor import EventExtractor
from ..nn.losses import probabilities
from .event_targets import Targets

# The part in a joint trigger's logit of the one that reads its arguments.
JOINT_SHARE = 0.5


class Structures(NamedTuple):
    """Probabilities of `triggers` [U], of their `roles` [Q, R] and of their `attrs` [U, A]."""

    triggers: Floats
    roles: Floats
    attrs: Floats


class NetworkPredictions:
    """Probabilities of `labels` [N, L], `joins` [N] and `spans` [N, K]. -1 rules an option out,
    but not in `label_scores`.

    A trigger that reaches `floor` has its arguments scored, even below its threshold.
    """

    def __init__(
        self,
        network: EventExtractor,
        batch: SegmentBatch,
        *,
        multi_label: bool,
        multi_role: bool,
        argmax: bool,
    ) -> None:
        self.network, self.batch, self.multi_role, self.argmax = network, batch, multi_role, argmax
        self.floor = 1.0 if network.judge is None else LIKELY_TRIGGER
        self.tokens = network.encode(batch.text)
        self.labels = best_options(self.tokens.labels, None, multi_label, argmax)
        every = probabilities(self.tokens.labels, None, multi_label=multi_label, argmax=argmax)
        self.label_scores = every.cpu().numpy()
        self.joins = best_options(self.tokens.joins, None, True)[:, 0]
        self.spans = self.tokens.spans.float().sigmoid().cpu().numpy()

    def structures(
        self, candidates: ArgumentCandidates, triggers: Ints, scores: Floats
    ) -> Structures:
        """`scores` are those of the `triggers`, from their words alone."""
        *inputs, allowed = candidates.tensors(self.batch)
        logits = self.network(self.tokens, self.batch.text, *inputs, allowed)
        if logits.triggers is not None:
            judged = logits.triggers[: len(scores)].float().cpu().numpy()
            alone = logit(scores.clip(1e-6, 1 - 1e-6))
            scores = expit((1 - JOINT_SHARE) * alone + JOINT_SHARE * judged)
        roles = best_options(logits.roles, allowed, self.multi_role, self.argmax)
        return Structures(scores, roles, logits.attrs.float().sigmoid().cpu().numpy())


class OraclePredictions:
    """Always right, so that what is lost is lost to candidates and grouping alone."""

    floor = 1.0

    def __init__(self, targets: Targets) -> None:
        self.targets = targets
        self.labels, self.label_scores = 2 * targets.labels - 1, targets.labels
        self.joins = targets.joins[:, 0].astype(np.float32)
        self.spans = targets.spans

    def structures(
        self, candidates: ArgumentCandidates, triggers: Ints, scores: Floats
    ) -> Structures:
        roles = 2 * self.targets.roles(candidates) - 1
        return Structures(scores, roles, self.targets.attrs(triggers).astype(np.float32))


def best_options(
    logits: Tensor, allowed: Tensor | None, multi_label: bool, argmax: bool = False
) -> Floats:
    """Probabilities, with -1 for each that another label of its row rules out."""
    probs = probabilities(logits.detach(), allowed, multi_label=multi_label, argmax=argmax)
    found = probs.cpu().numpy()
    if not multi_label:
        found[np.arange(found.shape[1]) != found.argmax(1)[:, None]] = -1
    return found
