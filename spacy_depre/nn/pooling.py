"""Reductions over masked, listed and grouped rows."""

import torch
from torch import Tensor

from .batches import Bags

NEVER = -1e4  # A logit that rules its option out, yet stays finite in every precision.


def pool(states: Tensor, mask: Tensor) -> Tensor:
    """The maximum of `states` [P, T, d] over the tokens in `mask` [P, T]."""
    counts = mask.sum(1)
    bags = Bags(mask.flatten().nonzero()[:, 0], counts.cumsum(0) - counts)
    return pool_bags(states.flatten(0, 1), bags)


def pool_shared(states: Tensor, sentence: Tensor, mask: Tensor) -> Tensor:
    """`pool(states[sentence], mask)` for `states` [S, T, d], without the copy."""
    pair, token = mask.nonzero(as_tuple=True)
    counts = mask.sum(1)
    bags = Bags(sentence[pair] * mask.shape[1] + token, counts.cumsum(0) - counts)
    return pool_bags(states.flatten(0, 1), bags)


def pool_bags(states: Tensor, bags: Bags) -> Tensor:
    """The maximum of `states` [N, d] over each bag, and zeros for an empty one."""
    if not states.requires_grad or not len(bags.items):
        sizes = bags.offsets.diff(append=bags.offsets.new_tensor([len(bags.items)]))
        owners = torch.repeat_interleave(sizes)
        return group_max(states.index_select(0, bags.items), owners, len(sizes))
    # Gathering the winners has a backward pass several times as fast as embedding_bag's own.
    _, _, sizes, winners = torch.embedding_bag(states.detach(), *bags, mode=2)
    return states.gather(0, winners.clamp(0, len(states) - 1)) * (sizes > 0)[:, None]


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(-1)


def strongest(weights: Tensor, count: int = 5) -> Tensor:
    """`weights` [P, T] with all but the largest few of each row set to zero."""
    order = weights.argsort(dim=-1, descending=True, stable=True)[:, :count]
    return torch.zeros_like(weights).scatter(1, order, weights.gather(1, order))


def group_max(values: Tensor, group: Tensor, count: int) -> Tensor:
    """[count, d], the maximum of the rows of `values` [Z, d] in each `group` [Z]."""
    empty = values.new_zeros(count, values.shape[1])
    return empty.scatter_reduce(
        0, group[:, None].expand_as(values), values, "amax", include_self=False
    )


def group_sum(values: Tensor, group: Tensor, count: int) -> Tensor:
    return values.new_zeros(count, values.shape[1]).index_add(0, group, values)


def group_logsumexp(values: Tensor, group: Tensor, count: int) -> Tensor:
    peak = group_max(values.detach(), group, count)
    return group_sum((values - peak[group]).exp(), group, count).log() + peak
