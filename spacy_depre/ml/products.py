"""Thinc's matrix products in torch. Its own BLIS has a third of that speed on some CPUs."""

from typing import Any

import numpy as np
import torch
from thinc.api import Model, NumpyOps
from torch import Tensor


class TorchProducts(NumpyOps):
    def gemm(
        self, x: Any, y: Any, out: Any = None, trans1: bool = False, trans2: bool = False
    ) -> Any:
        left, right = as_tensor(x.T if trans1 else x), as_tensor(y.T if trans2 else y)
        return torch.mm(left, right, out=None if out is None else torch.from_numpy(out)).numpy()


def use_torch_products(model: Model) -> Model:
    if type(model.ops) is NumpyOps:
        for node in model.walk():
            node.ops = TorchProducts()
    return model


def as_tensor(array: Any) -> Tensor:
    """torch warns of an array that cannot be written, as those that were loaded from bytes."""
    return torch.from_numpy(np.require(array, np.float32, "W"))
