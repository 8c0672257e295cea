"""The stretches of text that a transformer reads, and an encoder that joins it to the words."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, cast

import torch
from spacy.tokens import Doc, Span
from spacy.util import registry
from thinc.api import Model, chain, concatenate, torch2xp, with_array, xp2torch

from ..nn.tokens import standardized
from .adapter import Tok2Vec


@registry.misc("spacy_depre.sentence_windows.v1")
def make_sentence_windows(window: int, stride: int) -> Callable[[Iterable[Doc]], list[list[Span]]]:
    """Each sentence by itself. One longer than `window` tokens is read in overlapping parts."""
    if not 0 < stride <= window:
        raise ValueError(f"The stride is {stride}. Give one from 1 to the window, {window}.")
    return partial(_sentence_windows, window, stride)


def _sentence_windows(window: int, stride: int, docs: Iterable[Doc]) -> list[list[Span]]:
    return [
        [
            sentence[start : start + window]
            for sentence in (doc.sents if doc.has_annotation("SENT_START") else [doc[:]])
            for start in range(0, max(len(sentence) - window + stride, 1), stride)
        ]
        for doc in docs
    ]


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
    """`nn.tokens.standardized` as a Thinc layer, which learns its width from the data."""
    params = dict.fromkeys(("mean", "variance"))
    return Model("standardize", _forward, init=_init, params=params)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    model.set_param("mean", model.ops.alloc1f(X.shape[1]))
    model.set_param("variance", model.ops.alloc1f(X.shape[1]) + 1)


def _forward(model: Model, words: Any, is_train: bool) -> tuple[Any, Callable[[Any], Any]]:
    inputs = xp2torch(words, requires_grad=is_train)
    moments = [xp2torch(model.get_param(name)).clone() for name in ("mean", "variance")]
    standard = standardized(inputs, moments[0], moments[1], is_train)
    for name, values in zip(("mean", "variance"), moments, strict=True):
        model.set_param(name, cast(Any, torch2xp(values)))

    def backprop(gradient: Any) -> Any:
        return torch2xp(torch.autograd.grad(standard, inputs, xp2torch(gradient))[0])

    return torch2xp(standard), backprop
