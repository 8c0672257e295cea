"""An encoder that joins what the name finder makes of each word to another encoder's output.

The name finder has read far more text than a few hundred documents hold. It is not trained
further, and its weights are saved with the model that reads it.
"""

from collections.abc import Callable
from typing import Any

import torch
from spacy.tokens import Doc
from thinc.api import Model, concatenate, torch2xp

from ..ml.adapter import Adapter, Tok2Vec
from ..ml.doc_arrays import DocArrays, Symbols
from ..ml.spans import sentence_segments
from .name_finder import load_weights


def build_name_states(embed: Tok2Vec, finder: Adapter) -> Tok2Vec:
    states: Tok2Vec = Model("name_states", _forward, init=_init, layers=[finder], dims={"nO": None})
    joined: Any = concatenate(embed, states)
    return joined


def _init(model: Tok2Vec, X: list[Doc], Y: Any = None) -> None:
    load_weights(model.layers[0], X[0].vocab, "spacy_depre.NameStates.v1")
    model.set_dim("nO", model.predict(X)[0].shape[1], force=True)


def _forward(model: Tok2Vec, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    """For each token, the BiLSTM's state, and how likely it is to start and to end a name."""
    arrays = DocArrays.of(docs, [()] * len(docs), Symbols(), "chain", guess_starts=True)
    with torch.no_grad():
        network, vectors = model.layers[0].predict(docs)
        width = network.tokens.width
        found = vectors.new_zeros(len(vectors), width + 2)
        for batch in sentence_segments(arrays, vectors):
            states, edges = network.encode(batch.text)
            rows = batch.tensor(arrays.tokens[batch.words])
            found[rows] = torch.cat([states[:, -width:], edges.sigmoid()], 1)
    return model.ops.xp.split(torch2xp(found), arrays.doc_edges[1:-1].tolist()), lambda _: []
