"""From logits to probabilities and losses.

A row of logits [R, L] scores each label against a fixed zero for no label. With `multi_label`
each label is its own two-way choice; without, the labels and no label are one choice.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.nn import functional as F

from .pooling import NEVER


def _masked(logits: Tensor, allowed: Tensor | None) -> Tensor:
    return logits.float() if allowed is None else logits.float().masked_fill(~allowed, NEVER)


def _choices(logits: Tensor, allowed: Tensor | None, multi_label: bool) -> Tensor:
    """[R, choices, options], where option 0 is no label."""
    return F.pad(_masked(logits, allowed).unsqueeze(-1 if multi_label else -2), (1, 0))


def _right_options(targets: Tensor, multi_label: bool) -> Tensor:
    targets = targets.unsqueeze(-1 if multi_label else -2)
    return torch.cat([~targets.any(-1, keepdim=True), targets], -1)


def probabilities(
    logits: Tensor, allowed: Tensor | None, *, multi_label: bool, argmax: bool = False
) -> Tensor:
    """With `argmax`, a label that is not the best option of its choice gets 0."""
    if multi_label and not argmax:
        # A softmax over two options gives the same, many times more slowly.
        return _masked(logits, allowed).sigmoid()
    probs = _choices(logits, allowed, multi_label).softmax(-1)
    if argmax:
        probs = probs * (probs == probs.amax(-1, keepdim=True))
    return probs[..., 1:].flatten(-2)


def cross_entropy(
    logits: Tensor, targets: Tensor, allowed: Tensor | None = None, *, multi_label: bool
) -> Tensor:
    """Summed over rows. Where one choice has several right answers, any of them will do.

    `targets` are booleans, or else a teacher's probabilities.
    """
    scores = _choices(logits, allowed, multi_label)
    targets = _hardened(targets)
    if targets.is_floating_point():
        targets = targets.unsqueeze(-1 if multi_label else -2)
        total = targets.sum(-1, keepdim=True)
        wanted = torch.cat([(1 - total).clamp(min=0), targets / total.clamp(min=1)], -1)
        return -(wanted * scores.log_softmax(-1)).sum()
    right = scores.masked_fill(~_right_options(targets, multi_label), -torch.inf)
    return (scores.logsumexp(-1) - right.logsumexp(-1)).sum()


def max_margin(
    logits: Tensor,
    targets: Tensor,
    allowed: Tensor | None = None,
    *,
    multi_label: bool,
    weight: float,
    cost: float,
    on_probabilities: bool,
) -> Tensor:
    """max_y (weight · s(y) + cost · [y is wrong]) − weight · s(gold), summed over rows."""
    scores = _choices(logits, allowed, multi_label)
    possible = scores > NEVER
    scores = weight * (scores.softmax(-1) if on_probabilities else scores)
    right = _right_options(targets >= 0.5, multi_label)
    rivals = (scores + cost * (~right & possible)).amax(-1)
    return (rivals - scores.masked_fill(~right, -torch.inf).amax(-1)).sum()


def _hardened(targets: Tensor) -> Tensor:
    """Targets that are all 0 or 1, as booleans."""
    return targets.bool() if ((targets == 0) | (targets == 1)).all() else targets


@contextmanager
def deferred_backward(tensors: Sequence[Tensor]) -> Iterator[list[Tensor]]:
    """Let many backward passes use `tensors`, and pass their summed gradient on at the end."""
    leaves = [tensor.detach().requires_grad_(tensor.requires_grad) for tensor in tensors]
    yield leaves
    used = [
        (t, leaf.grad) for t, leaf in zip(tensors, leaves, strict=True) if leaf.grad is not None
    ]
    torch.autograd.backward([tensor for tensor, _ in used], [grad for _, grad in used])
