"""The default encoder: static vectors beside hashed word features, with no context."""

from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.vectors import Vectors
from spacy.vocab import Vocab
from thinc.api import HashEmbed, Linear, Model, concatenate, normal_init
from thinc.types import Floats2d

from ..annotations.clean_text import clean_text
from ..nn.tokens import VECTOR_SCALE
from .adapter import Tok2Vec
from .products import use_torch_products


def build_word_embed(
    attrs: list[str],
    rows: list[int],
    width: int,
    static_vectors: bool,
    fallback_attrs: list[str],
    output_width: int = 0,
) -> Tok2Vec:
    """Each of `attrs` is hashed into its number of `rows`, of `width` values.

    The vocabulary's vectors are joined on unchanged, if it has any when training starts.
    `fallback_attrs` are hashed only for words without one. A trainable row for every word
    lets a network learn a small corpus by heart. With an `output_width`, all that is projected,
    which costs less here, once for each distinct word, than later for each token.
    """
    if not attrs or len(attrs) != len(rows):
        raise ValueError(f"WordEmbed got the attrs {attrs} and rows {rows}. Give a size for each.")
    if unknown := set(fallback_attrs) - set(attrs):
        raise ValueError(f"WordEmbed's fallback_attrs name {sorted(unknown)}. Choose from {attrs}.")
    tables: list[Model] = [
        HashEmbed(width, count, column=column, seed=column + 1, initializer=_small)
        for column, count in enumerate(rows)
    ]
    projection = [use_torch_products(Linear(output_width))] if output_width else []
    return Model(
        "word_embed",
        _forward,
        init=_init,
        layers=[concatenate(*tables), *projection],
        dims={"nO": None, "nV": None},
        attrs={
            "columns": attrs,
            "static_vectors": static_vectors,
            "hashed": width * len(attrs),
            "fallback": [attr in fallback_attrs for attr in attrs],
        },
    )


def _small(ops: Any, shape: Any) -> Any:
    return normal_init(ops, shape) * 0.1


def _init(model: Tok2Vec, X: list[Doc] | None = None, Y: Any = None) -> None:
    has_vectors = X and model.attrs["static_vectors"] and X[0].vocab.vectors.size
    width = X[0].vocab.vectors_length if X and has_vectors else 0
    model.set_dim("nV", width, force=True)
    model.layers[0].initialize()
    width += model.attrs["hashed"]
    for projection in model.layers[1:]:
        projection.set_dim("nI", width, force=True)
        width = projection.initialize().get_dim("nO")
    model.set_dim("nO", width, force=True)


def _forward(model: Tok2Vec, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    ops: Any = model.ops
    width, vectors = model.get_dim("nV"), docs[0].vocab.vectors
    columns = [*model.attrs["columns"], getattr(vectors, "attr", "ORTH"), "LOWER"]
    keys = np.concatenate([doc.to_array(columns).reshape(-1, len(columns)) for doc in docs])
    # Each distinct word is embedded once.
    words, places = distinct_rows(keys)
    if width:
        if docs[0].vocab.vectors_length != width:
            raise ValueError(
                f"This model was trained with word vectors of width {width}, but the pipeline's "
                f"have width {docs[0].vocab.vectors_length}. Use it in a pipeline with the "
                f"vectors that it was trained with."
            )
        static = _static(docs[0].vocab, words[:, -2:], ops)
        words[np.ix_(ops.to_numpy(static.any(1)), model.attrs["fallback"])] = 0
    table, backprop_hashed = model.layers[0](ops.asarray(words), is_train)
    table = ops.xp.hstack([static, table]) if width else table
    backprop_projection = None
    for projection in model.layers[1:]:
        table, backprop_projection = projection(table, is_train)
    places = ops.asarray(places, dtype="i")

    def backprop(gradients: list[Floats2d]) -> list[Doc]:
        fixed = 0 if backprop_projection else width
        learned = ops.xp.concatenate([gradient[:, fixed:] for gradient in gradients])
        summed = ops.alloc2f(len(words), learned.shape[1])
        ops.scatter_add(summed, places, ops.as_contig(learned))
        if backprop_projection:
            summed = ops.as_contig(backprop_projection(summed)[:, width:])
        backprop_hashed(summed)
        return []

    ends = np.cumsum([len(doc) for doc in docs])[:-1].tolist()
    return ops.xp.split(table.take(places, axis=0), ends), backprop


def distinct_rows(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of hashes, and where each row is among those."""
    mixed = keys @ (2 * np.arange(keys.shape[1], dtype=np.uint64) + 1)
    _, first, places = np.unique(mixed, return_index=True, return_inverse=True)
    return keys[first], places


def _static(vocab: Vocab, keys: np.ndarray, ops: Any) -> Any:
    """Each word's vector, else that of its clean text, its lower case or its parts, else zeros."""
    vectors = vocab.vectors
    if isinstance(vectors, Vectors) and vectors.mode == "default":
        find = vectors.key2row.get
        data, rows = ops.asarray(vectors.data), [find(k, -1) for k in keys[:, 0].tolist()]
        for i in np.flatnonzero(np.array(rows) < 0).tolist():
            word, low = keys[i].tolist()
            rows[i] = find(get_string_id(clean_text(vocab.strings[word]) or word), find(low, -1))
        found = data[ops.asarray1i(rows)]
        for i in np.flatnonzero(np.array(rows) < 0).tolist():
            parts = map(get_string_id, vocab.strings[int(keys[i, 1])].replace("/", "-").split("-"))
            found[i] = sum(data[row] for part in parts if (row := find(part)) is not None)
    else:
        found = ops.asarray(vectors.get_batch(keys[:, 0].tolist()))
    size = ops.xp.sqrt((found * found).mean(1, keepdims=True))
    return found * (VECTOR_SCALE / ops.xp.maximum(size, 1e-8))
