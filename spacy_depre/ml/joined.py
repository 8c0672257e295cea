"""A mention finder's encoder, which reads a transformer beside the words."""

from collections.abc import Callable
from typing import Any

from spacy.util import registry
from thinc.api import Model, chain, concatenate, with_array

from .adapter import Tok2Vec

MOMENTUM = 0.1
# Bounds the gradient that a column of little variance sends back.
EPSILON = 0.01


@registry.architectures("spacy_depre.JoinedEncoder.v1")
def build_joined_encoder(tok2vec: Tok2Vec, transformer: Tok2Vec) -> Tok2Vec:
    """The output of `tok2vec`, then the transformer's, with each of its columns standardized."""
    docs: Model = Model("docs", _without_gradient)
    joined: Any = concatenate(tok2vec, chain(docs, transformer, with_array(standardize())))
    return joined


def _without_gradient(_: Model, docs: Any, is_train: bool) -> tuple[Any, Callable[[Any], Any]]:
    """All listeners but the last give None for the Docs' gradient, which cannot be summed."""
    return docs, lambda _: []


def standardize() -> Model[Any, Any]:
    """The Thinc twin of `nn.tokens.Standardize`, which learns its width from the data."""
    params = dict.fromkeys(("mean", "variance"))
    return Model("standardize", _forward, init=_init, params=params)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    model.set_param("mean", model.ops.alloc1f(X.shape[1]))
    model.set_param("variance", model.ops.alloc1f(X.shape[1]) + 1)


def _forward(model: Model, words: Any, is_train: bool) -> tuple[Any, Callable[[Any], Any]]:
    moments: dict[str, Any] = {name: model.get_param(name) for name in model.param_names}
    learn = is_train and len(words) > 1
    if learn:
        for name, own in (("mean", words.mean(0)), ("variance", words.var(0))):
            model.set_param(name, moments[name] + MOMENTUM * (own - moments[name]))
            moments[name] = own
    scale = (moments["variance"] + EPSILON) ** -0.5
    standard = (words - moments["mean"]) * scale

    def backprop(gradient: Any) -> Any:
        if learn:
            gradient = gradient - gradient.mean(0) - standard * (gradient * standard).mean(0)
        return gradient * scale

    return standard, backprop
