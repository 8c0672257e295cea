"""dbRNN: Sha et al. 2018, "Jointly Extracting Event Triggers and Arguments by Dependency-Bridge
RNN and Tensor-Based Argument Interaction", AAAI."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from .batches import TokenInputs
from .pooling import group_logsumexp, group_max, group_sum
from .tokens import pad, reversal, unpad


class BridgedLSTM(nn.Module):
    """A BiLSTM in which each token also hears the earlier tokens that it shares an arc with.

    h_t = o_t ∘ tanh(c_t) + d_t ∘ mean_{(i, p) ∈ S_t} a_p h_i        d_t = σ(W_d [h_{t-1}; x_t] + b)

    a_p is learned for each arc label and direction if `typed`, and is 1 if not. Both directions
    run in one loop: [N, input_width] to [N, 2 width].
    """

    def __init__(self, input_width: int, width: int, *, arcs: int, typed: bool) -> None:
        super().__init__()
        self.width = width
        self.inputs = nn.Linear(input_width, 2 * 5 * width)
        self.recurrent = nn.Parameter(torch.empty(2, width, 5 * width).uniform_(-1, 1) / width**0.5)
        self.bridges = nn.Parameter(torch.ones(arcs, 2)) if typed else None

    def forward(self, states: Tensor, text: TokenInputs) -> Tensor:
        order = reversal(text)
        inputs = self._gate_inputs(states, text, order)
        hidden = cell = inputs.new_zeros(2, len(text.grid), self.width)
        # Autograd needs a history that grows. Without it, one buffer is filled in place.
        growing = torch.is_grad_enabled()
        history = inputs.new_empty(0 if growing else inputs.shape[1], *hidden.shape)
        steps = zip(inputs.unbind(1), self._bridges(text, order), strict=True)
        for t, (step, (rows, sources, weights)) in enumerate(steps):
            gates, new = torch.baddbmm(step, hidden, self.recurrent).split(4 * self.width, -1)
            forget, write, show, listen = gates.sigmoid().chunk(4, -1)
            cell = torch.addcmul(forget * cell, write, new.tanh())
            earlier = history.flatten(0, 2).index_select(0, sources)
            heard = group_sum(weights.to(earlier) * earlier, rows, 2 * len(text.grid))
            hidden = torch.addcmul(show * cell.tanh(), listen, heard.view_as(hidden))
            if growing:
                history = torch.cat([history, hidden[None]])
            else:
                history[t] = hidden
        ahead, behind = history.permute(1, 2, 0, 3)
        return torch.cat([unpad(ahead, text), unpad(behind, text).index_select(0, order)], -1)

    def _gate_inputs(self, states: Tensor, text: TokenInputs, order: Tensor) -> Tensor:
        """[2, T, S, 5 width]. The states are padded first, while they are narrow to copy."""
        directions = (states, states.index_select(0, order))
        padded = torch.stack([pad(each, text).transpose(0, 1) for each in directions])
        weights, biases = self.inputs.weight.unflatten(0, (2, -1)), self.inputs.bias.view(2, 1, -1)
        inputs = torch.baddbmm(biases, padded.flatten(1, 2), weights.mT)
        return inputs.unflatten(1, padded.shape[1:3])

    def _bridges(self, text: TokenInputs, order: Tensor) -> Iterator[tuple[Tensor, ...]]:
        """For each step, the rows, sources and weights of the bridges that end there.

        A row is one of the 2 S segments of both directions. A source is one of the history's
        T × 2 S states.
        """
        (count, length), (segment, step) = text.mask.shape, text.mask.nonzero(as_tuple=True)
        dependents = (text.heads != torch.arange(len(step), device=step.device)).nonzero()[:, 0]
        steps = torch.stack([step, step[order]])
        own, head = steps[:, dependents].flatten(), steps[:, text.heads[dependents]].flatten()
        rows = torch.cat([segment[dependents], segment[dependents] + count])
        starts, ends = torch.minimum(own, head), torch.maximum(own, head)
        places = ends * 2 * count + rows
        weights = 1 / places.bincount()[places].to(self.recurrent.dtype)
        if self.bridges is not None:
            weights = weights * self.bridges[text.arcs[dependents].repeat(2), (own < head).long()]
        by_end, sizes = ends.argsort(stable=True), ends.bincount(minlength=length).tolist()
        columns = (rows, starts * 2 * count + rows, weights[:, None])
        return zip(*(column[by_end].split(sizes) for column in columns), strict=True)


class ArgumentInteraction(nn.Module):
    """The tensor layer, over all pairs of a sentence's candidates: [C, d] to [C, width + d].

    T_ij = tanh(W [h_i; h_j] + b)      F_max(i) = max_j T_ij
    A_ij = softmax_j(tanh(W_a T_ij + b_a))      F_A = A H

    Either of F_max and F_A can be left out.
    """

    def __init__(self, input_width: int, width: int, *, pooled: bool, attention: bool) -> None:
        super().__init__()
        self.pooled = pooled
        self.project = nn.Linear(input_width, 2 * width)
        self.attention = nn.Linear(width, 1) if attention else None
        self.width = width * pooled + input_width * attention

    def forward(self, states: Tensor, neighbours: Tensor) -> Tensor:
        """`neighbours` [2, Z] lists the pairs (i, j), each candidate with itself included."""
        (i, j), (left, right) = neighbours, self.project(states).chunk(2, -1)
        tensor = (left.index_select(0, i) + right.index_select(0, j)).tanh()
        parts = [group_max(tensor, i, len(states))] if self.pooled else []
        if self.attention is not None:
            scores = self.attention(tensor).tanh()
            weights = (scores - group_logsumexp(scores, i, len(states))[i]).exp()
            parts.append(group_sum(weights * states.index_select(0, j), i, len(states)))
        return torch.cat(parts, -1)
