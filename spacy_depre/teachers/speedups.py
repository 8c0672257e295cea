"""What makes an entailment model faster: 8-bit linear layers, and two savings in DeBERTa."""

from typing import Any

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn

LARGEST = 127
BLOCK = 32


class Int8Linear(nn.Module):
    """Multiplies 8-bit integers, which CPUs with VNNI do fastest.

    Each token and each row of weights has its own scale, so no text affects another.
    A layer that narrows follows an activation, whose few large values would take up the integers'
    whole range. There, inputs and weights are both rotated in blocks, which spreads those values
    and leaves the product as it was (as in QuaRot, arXiv:2404.00456).
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        narrows = layer.in_features > layer.out_features and layer.in_features % BLOCK == 0
        self.rotation = torch.tensor(hadamard(BLOCK) / BLOCK**0.5).float() if narrows else None
        weight, scale = self._rounded(layer.weight.detach())
        self.weight, self.scale = weight.T.contiguous(), scale.T
        self.bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows, scale = self._rounded(inputs.reshape(-1, inputs.shape[-1]))
        outputs = torch._int_mm(rows, self.weight).float().mul_(scale)
        torch.addcmul(self.bias, outputs, self.scale, out=outputs)
        return outputs.view(*inputs.shape[:-1], -1)

    def _rounded(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        if self.rotation is not None:
            rows = (rows.reshape(-1, BLOCK) @ self.rotation).view(rows.shape)
        largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
        scale = largest.clamp_(min=1e-8) / LARGEST
        return (rows * scale.reciprocal()).round_().to(torch.int8), scale


def quantize(module: nn.Module, inside: bool = False) -> None:
    """Replace the linear layers in a transformer's stack. Its classifier stays as it is."""
    for name, child in module.named_children():
        if inside and type(child) is nn.Linear:
            setattr(module, name, Int8Linear(child))
        else:
            quantize(child, inside or isinstance(child, nn.ModuleList))


def skip_unused_work(model: Any) -> None:
    """Change a `DebertaV2ForSequenceClassification` in place, but not its answers."""
    if model.config.model_type != "deberta-v2":
        return
    encoder = model.base_model.encoder
    encoder.layer[-1].attention.output.register_forward_pre_hook(_first_token)
    if encoder.relative_attention:
        for layer in encoder.layer:
            layer.attention.self.register_forward_pre_hook(_near_positions, with_kwargs=True)


def _first_token(_: nn.Module, states: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    """The classifier reads only the first token of the last layer."""
    return tuple(each[:, :1] for each in states)


def _near_positions(
    attention: Any, args: tuple[Tensor, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Tensor, ...], dict[str, Any]]:
    """Attention scores all 512 relative positions, of which a short text has only a few."""
    positions = kwargs["rel_embeddings"]
    middle = len(positions) // 2
    attention.pos_ebd_size = reach = min(args[0].shape[1], middle)
    return args, kwargs | {"rel_embeddings": positions[middle - reach : middle + reach]}
