"""The Thinc model that joins any spaCy encoder to any of the torch networks."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache, partial
from typing import Any, Literal, NamedTuple, cast

import numpy as np
import safetensors.torch
import srsly
import torch
from spacy.tokens import Doc
from thinc.api import Model, Optimizer, PyTorchShim, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector

from ..nn.batches import Sizes

Tok2Vec = Model[list[Doc], list[Floats2d]]
Tree = Literal["parse", "mentions", "chain"]

NETWORK = "network"
# The logit that a label added to a trained network starts from.
NEW_LABEL = -7.0


@dataclass(frozen=True)
class Syntax:
    """What a network reads of the parse.

    tree: the "parse" as it is, the parse hung on the "mentions", or a word "chain" in its place.
    to_predict: false if the tree is needed only in training.
    """

    tree: Tree
    to_predict: bool = True


class Encoded(NamedTuple):
    """The `network`, and its input: the vectors [N, d] of all the Docs' tokens.

    In training, run the network on any number of batches and call `backward` on their losses.
    The Thinc callback then passes what reached `vectors` on to the encoder.
    """

    network: Any
    vectors: Tensor


Adapter = Model[list[Doc], Encoded]
MakeNetwork = Callable[[Sizes], nn.Module]


class NetworkShim(PyTorchShim):
    """Shows the optimiser all the weights as one vector: one call, clipped by the whole norm."""

    def finish_update(self, optimizer: Optimizer) -> None:
        weights = list(self._model.parameters())
        if all(weight.grad is None for weight in weights):
            return
        gradient = parameters_to_vector(
            torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights
        )
        vector, _ = optimizer((self.id, NETWORK), self._vector(), cast(Any, torch2xp(gradient)))
        self._assign(vector)
        for weight in weights:
            weight.grad = None

    @contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        if (self.id, NETWORK) not in params:
            yield
            return
        own = self._vector()
        self._assign(params[self.id, NETWORK])
        try:
            yield
        finally:
            self._assign(own)

    def _vector(self) -> Any:
        return torch2xp(parameters_to_vector(weight.data for weight in self._model.parameters()))

    def _assign(self, vector: Any) -> None:
        weights = list(self._model.parameters())
        parts = xp2torch(vector, device=self.device).split([weight.numel() for weight in weights])
        for weight, part in zip(weights, parts, strict=True):
            weight.data.copy_(part.view_as(weight))


class _Holder(nn.ModuleDict):
    """Empty until the sizes are known, from the training data or from a saved pipeline."""

    def __init__(self, make_network: MakeNetwork, sizes: Sizes | None = None) -> None:
        super().__init__({NETWORK: make_network(sizes)} if sizes else {})
        self.sizes = sizes
        self.mode: tuple[bool, float] | None = None
        keep_forks_to_one_thread()

    def set_mode(self, training: bool, dropout: float) -> None:
        if self.mode != (training, dropout):
            self.mode = (training, dropout)
            for module in self.train(training).modules():
                if isinstance(module, nn.Dropout):
                    module.p = dropout


@cache
def keep_forks_to_one_thread() -> None:
    """torch's pool of threads does not survive a fork, so `n_process=2` would hang on it."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


def build_adapter(
    name: str, tok2vec: Tok2Vec, make_network: MakeNetwork, syntax: Syntax
) -> Adapter:
    return Model(
        name,
        _forward,
        init=_init,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        shims=[_shim(make_network, None)],
        attrs={"make_network": make_network, "syntax": syntax, "dropout_rate": 0.0},
    )


def is_built(model: Adapter) -> bool:
    return model.shims[0]._model.sizes is not None


def build_network(model: Adapter, *, keep_weights: bool, **sizes: Any) -> None:
    """Make the network anew. With `keep_weights` it grows: new labels and symbols come last."""
    encoder = model.get_ref("tok2vec")
    width = next(node.get_dim("nO") for node in encoder.walk() if node.has_dim("nO"))
    shim = _shim(model.attrs["make_network"], Sizes(vector=width, **sizes))
    if keep_weights:
        _inherit(shim._model, model.shims[0]._model)
    model.shims[0] = shim


def get_weights(model: Adapter) -> dict[str, Any]:
    """Copies of the network's and its encoder's weights, as NumPy arrays by name."""
    network = model.shims[0]._model.state_dict()
    return {name: weight.cpu().numpy().copy() for name, weight in network.items()} | {
        key: np.array(model.ops.to_numpy(node.get_param(name)))
        for key, node, name in _encoder_params(model)
    }


def set_weights(model: Adapter, weights: dict[str, Any]) -> None:
    """The reverse of `get_weights`, for a model that is built to the same sizes."""
    rest = {name: weight.astype(np.float32) for name, weight in weights.items()}
    for key, node, name in _encoder_params(model):
        node.set_param(name, model.ops.asarray_f(rest.pop(key)))
    model.shims[0]._model.load_state_dict({name: torch.tensor(w) for name, w in rest.items()})


def _encoder_params(model: Adapter) -> Iterator[tuple[str, Model, str]]:
    params = ((node, name) for node in model.get_ref("tok2vec").walk() for name in node.param_names)
    return ((f"tok2vec.{n}.{name}", node, name) for n, (node, name) in enumerate(params))


def _inherit(grown: nn.Module, old: nn.Module) -> None:
    """Until they are trained, new labels are unlikely and new symbols read as unknown ones."""
    weights = grown.state_dict()
    for name, weight in old.state_dict().items():
        weights[name][: len(weight)] = weight
        owner, _, kind = name.rpartition(".")
        if isinstance(grown.get_submodule(owner), nn.Linear):
            weights[name][len(weight) :] = NEW_LABEL if kind == "bias" else 0
        else:
            weights[name][len(weight) :] = weight[:1]


def _shim(make_network: MakeNetwork, sizes: Sizes | None) -> NetworkShim:
    return NetworkShim(
        _Holder(make_network, sizes),
        serialize_model=_serialize,
        deserialize_model=partial(_deserialize, make_network),
    )


def _serialize(holder: _Holder) -> bytes:
    weights = {name: weight.cpu().clone() for name, weight in holder.state_dict().items()}
    sizes = holder.sizes and asdict(holder.sizes)
    return srsly.msgpack_dumps({"sizes": sizes, "weights": safetensors.torch.save(weights)})


def _deserialize(
    make_network: MakeNetwork, _: _Holder, data: bytes, device: torch.device
) -> _Holder:
    saved = srsly.msgpack_loads(data, use_list=False)
    holder = _Holder(make_network, saved["sizes"] and Sizes(**saved["sizes"]))
    try:
        holder.load_state_dict(safetensors.torch.load(saved["weights"]))
    except RuntimeError as error:
        raise ValueError(
            "The saved weights do not fit the config's [model] block. Load the pipeline with the "
            f"model settings that it was trained with. {error}"
        ) from error
    return holder.to(device)


def _init(model: Adapter, X: list[Doc] | None = None, Y: Any = None) -> None:
    model.get_ref("tok2vec").initialize(X=X)


def _forward(model: Adapter, docs: list[Doc], is_train: bool) -> tuple[Encoded, Callable[..., Any]]:
    shim = cast(NetworkShim, model.shims[0])
    network = shim._model[NETWORK]
    shim._model.set_mode(is_train, model.attrs["dropout_rate"])
    arrays, backprop_encoder = model.get_ref("tok2vec")(docs, is_train)
    filled = [array for array in arrays if len(array)]
    vectors = xp2torch(model.ops.xp.concatenate(filled), is_train, device=shim.device)

    def backprop(_: Any = None) -> list[Doc]:
        # A listener's encoder waits for this call, even if no batch had a candidate.
        gradient = torch2xp(torch.zeros_like(vectors) if vectors.grad is None else vectors.grad)
        ends = np.cumsum([len(array) for array in arrays])[:-1].tolist()
        return backprop_encoder(model.ops.xp.split(gradient, ends))

    return Encoded(network, vectors), backprop
