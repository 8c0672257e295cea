"""Running spaCy's own networks faster on a CPU, with the same weights and the same results.

Their embedding reads no context, so each distinct word of a batch needs it once. Their matrix
products go through BLIS, which on some CPUs has a third of torch's speed. And their convolutions
run fastest on pieces of text that fit the cache.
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
from thinc.api import Model, NumpyOps
from torch import Tensor
from torch.nn import functional as F

from .adapter import keep_forks_to_one_thread
from .dependency_parser import ParallelParser
from .embed import distinct_rows
from .entity_recognizer import ParallelRecognizer

FACTORIES = ("tok2vec", "tagger", "morphologizer", "senter", "parser", "ner")
PARALLEL: dict[type, Any] = {DependencyParser: ParallelParser, EntityRecognizer: ParallelRecognizer}
# All but NORM and SPACY follow from a word's text.
WORD_ATTRS = {"ORTH", "LOWER", "NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"}
KEY: Any = ["ORTH", "NORM", "SPACY"]
WORDS_PER_PIECE = 512
# As in Thinc's LayerNorm.
EPSILON = 1e-8


class TorchProducts(NumpyOps):
    def gemm(
        self, x: Any, y: Any, out: Any = None, trans1: bool = False, trans2: bool = False
    ) -> Any:
        left, right = _tensor(x.T if trans1 else x), _tensor(y.T if trans2 else y)
        return torch.mm(left, right, out=None if out is None else torch.from_numpy(out)).numpy()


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
        if type(model.ops) is NumpyOps:
            for node in model.walk():
                node.ops = TorchProducts()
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
    if is_window and isinstance(model.ops, TorchProducts):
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
    words = Doc(vocab, [vocab.strings[key] for key in keys[:, 0].tolist()])
    rest: Any = keys[:, 1:].copy()
    [table], _ = forward(model, [words.from_array(KEY[1:], rest)], False)
    ends = np.cumsum([len(doc) for doc in docs])[:-1].tolist()
    return model.ops.xp.split(table[model.ops.xp.asarray(places)], ends)


def _convolve(_: Any, model: Model, words: np.ndarray) -> np.ndarray:
    """Residual layers of a window, a maxout and a layer norm. Pieces overlap by their reach."""
    nodes = list(model.walk(order="dfs_pre"))
    maxouts, norms = ([n for n in nodes if n.name == name] for name in ("maxout", "layernorm"))
    width = words.shape[1]
    layers = [
        (
            _tensor(maxout.get_param("W")).transpose(0, 1).flatten(0, 1),
            _tensor(maxout.get_param("b")).T.flatten(),
            *(_tensor(norm.get_param(name)) for name in "Gb"),
        )
        for maxout, norm in zip(maxouts, norms, strict=True)
    ]
    side = maxouts[0].get_dim("nI") // width // 2
    reach, result = side * len(layers), np.empty_like(words)
    for start in range(0, len(words), WORDS_PER_PIECE):
        first, end = max(start - reach, 0), start + WORDS_PER_PIECE
        states = _tensor(words[first : end + reach])
        for weight, bias, scale, shift in layers:
            padded = F.pad(states, (0, 0, side, side))
            windows = padded.flatten().unfold(0, weight.shape[1], width)
            best = F.linear(windows, weight, bias).unflatten(1, (-1, width)).amax(1)
            states = states + F.layer_norm(best, (width,), scale, shift, EPSILON)
        result[start:end] = states[start - first : end - first].numpy()
    return result


def _tensor(array: Any) -> Tensor:
    """torch warns of an array that cannot be written, as those that were loaded from bytes."""
    return torch.from_numpy(np.require(array, np.float32, "W"))
