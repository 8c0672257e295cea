"""Running spaCy's own networks faster on a CPU, with the same weights and the same results.

Their embedding reads no context, so each distinct word of a batch needs it once. Their matrix
products are faster in torch. And their convolutions run fastest on pieces that fit the cache.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.pipeline import DependencyParser, EntityRecognizer
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from torch import Tensor
from torch.nn import functional as F

from .adapter import keep_forks_to_one_thread
from .dependency_parser import ParallelParser
from .embed import distinct_rows
from .entity_recognizer import ParallelRecognizer
from .products import TorchProducts, as_tensor, use_torch_products

FACTORIES = ("tok2vec", "tagger", "morphologizer", "senter", "parser", "ner")
PARALLEL: dict[type, Any] = {DependencyParser: ParallelParser, EntityRecognizer: ParallelRecognizer}
# All but NORM and SPACY follow from a word's text.
WORD_ATTRS = {"ORTH", "LOWER", "NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"}
KEY: Any = ["ORTH", "NORM", "SPACY"]
WORDS_PER_PIECE = 1016
# As in Thinc's LayerNorm.
EPSILON = 1e-8
# Winograd's F(4, 3) gives four windows of three words for six matrix products, in place of twelve.
_matrix = partial(torch.tensor, dtype=torch.float32, device="cpu")
_INPUT_TRANSFORM = _matrix(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
_FILTER_TRANSFORM = (
    _matrix([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
)
_OUTPUT_TRANSFORM = _matrix(
    [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]]
)


@registry.callbacks("spacy_depre.speed_up.v1")
@registry.callbacks("spacy_depre.embed_once.v1")  # The name in the pipelines of 0.2.0.
def make_speed_up() -> Callable[[Language], Language]:
    """For [nlp.after_pipeline_creation]."""
    return speed_up


def speed_up(nlp: Language) -> Language:
    """Also once it is saved and loaded again, unless its config has another callback."""
    keep_forks_to_one_thread()
    if not nlp.config["nlp"]["after_pipeline_creation"]:
        nlp.config["nlp"]["after_pipeline_creation"] = {"@callbacks": "spacy_depre.speed_up.v1"}
    for place, (name, pipe) in enumerate(nlp.components):
        if nlp.get_pipe_meta(name).factory not in FACTORIES:
            continue
        model, block = pipe.model, nlp.get_pipe_config(name)["model"]  # type: ignore[attr-defined]
        use_torch_products(model)
        if type(pipe) in PARALLEL and isinstance(model.ops, TorchProducts):
            # `replace_pipe` would also replace the factory, and the saved pipeline would need ours.
            nlp._components[place] = name, PARALLEL[type(pipe)].of(pipe)
        for node in model.walk():
            if node.has_ref("embed") and node.has_ref("encode"):
                _speed_up_encoder(node, block.get("tok2vec", block))
    return nlp


def _speed_up_encoder(model: Model, block: dict[str, Any]) -> None:
    embed, encode = block.get("embed", {}), block.get("encode", {})
    is_hashed = embed.get("@architectures") == "spacy.MultiHashEmbed.v2"
    if is_hashed and WORD_ATTRS.issuperset(embed["attrs"]):
        _predict_with(model.get_ref("embed"), _embed_once)
    is_window = encode.get("@architectures") == "spacy.MaxoutWindowEncoder.v2"
    if is_window and encode["window_size"] == 1 and isinstance(model.ops, TorchProducts):
        _predict_with(model.get_ref("encode").layers[0], _convolve)


def _predict_with(layer: Model, predict: Callable[..., Any]) -> None:
    if getattr(layer._func, "func", None) is not _forward:
        layer._func = partial(_forward, layer._func, predict)


def _forward(forward: Any, predict: Any, model: Model, X: Any, is_train: bool) -> tuple[Any, Any]:
    if is_train or not any(map(len, X)):
        return forward(model, X, is_train)
    return predict(forward, model, X), None


def _embed_once(forward: Any, model: Model, docs: list[Doc]) -> Any:
    keys, places = distinct_rows(np.concatenate([doc.to_array(KEY) for doc in docs]))
    vocab = docs[0].vocab
    words = Doc(vocab, keys[:, 0].tolist())
    rest: Any = keys[:, 1:].copy()
    [table], _ = forward(model, [words.from_array(KEY[1:], rest)], False)
    ends = np.cumsum([len(doc) for doc in docs])[:-1].tolist()
    return model.ops.xp.split(table.take(model.ops.xp.asarray(places), axis=0), ends)


def _convolve(_: Any, model: Model, words: np.ndarray) -> np.ndarray:
    """Residual layers of a window, a maxout and a layer norm. Pieces overlap by their reach."""
    nodes = list(model.walk(order="dfs_pre"))
    maxouts, norms = ([n for n in nodes if n.name == name] for name in ("maxout", "layernorm"))
    width = words.shape[1]
    layers = [
        (
            _filters(as_tensor(maxout.get_param("W"))),
            as_tensor(maxout.get_param("b")).T.flatten(),
            *(as_tensor(norm.get_param(name)) for name in "Gb"),
        )
        for maxout, norm in zip(maxouts, norms, strict=True)
    ]
    reach, result = len(layers), np.empty_like(words)
    for start in range(0, len(words), WORDS_PER_PIECE):
        first, end = max(start - reach, 0), start + WORDS_PER_PIECE
        states = as_tensor(words[first : end + reach])
        for filters, bias, scale, shift in layers:
            best = _maxout_windows(states, filters, bias)
            states = states + F.layer_norm(best, (width,), scale, shift, EPSILON)
        result[start:end] = states[start - first : end - first].numpy()
    return result


def _filters(weight: Tensor) -> Tensor:
    """A maxout's weights [d, pieces, 3d] as `_maxout_windows` takes them: [6, d, pieces × d]."""
    by_word = weight.unflatten(2, (3, -1)).permute(2, 3, 1, 0).flatten(2)
    return torch.tensordot(_FILTER_TRANSFORM, by_word, 1)


def _maxout_windows(states: Tensor, filters: Tensor, bias: Tensor) -> Tensor:
    count, width = states.shape
    tiles = F.pad(states, (0, 0, 1, 1 + -count % 4)).unfold(0, 6, 4).permute(2, 0, 1).flatten(1)
    products = (_INPUT_TRANSFORM @ tiles).view(6, -1, width) @ filters
    products[1] += bias  # This one counts once in each of a tile's outputs.
    pieces = (_OUTPUT_TRANSFORM @ products.flatten(1)).view(4, products.shape[1], -1, width)
    return pieces.amax(2).transpose(0, 1).flatten(0, 1)[:count]
