"""Config blocks for the components that stand beside ours: mention finders and a transformer."""

from typing import Any

import numpy as np

from ..annotations import SPANS_KEY
from .profile import Profile

Block = dict[str, Any]


def transformer(model_name: str, *, by_sentence: bool) -> Block:
    """Reads each sentence or document once, in windows that overlap if it is long."""
    windows = (
        {"@misc": "spacy_depre.sentence_windows.v1"}
        if by_sentence
        else {"@span_getters": "spacy-transformers.strided_spans.v1"}
    )
    return {
        "factory": "transformer",
        # In prediction, every window of a batch is padded to the longest, at its full cost.
        "max_batch_items": 256,
        "model": {
            "@architectures": "spacy-transformers.TransformerModel.v3",
            "name": model_name,
            "tokenizer_config": {"use_fast": True},
            "get_spans": windows | {"window": 128, "stride": 112},
        },
    }


def transformer_listener(upstream: str) -> Block:
    return {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "upstream": upstream,
        "grad_factor": 1.0,
        "pooling": {"@layers": "reduce_mean.v1"},
    }


def window_encoder(static_vectors: bool, parsed: bool) -> Block:
    """Tags and arc labels, where the pipeline has them, show where a phrase starts and ends."""
    rows = {"NORM": 3000, "SUFFIX": 1000, "SHAPE": 500} | (
        {"TAG": 200, "DEP": 200} if parsed else {}
    )
    return {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {
            "@architectures": "spacy.MultiHashEmbed.v2",
            "width": 96,
            "attrs": list(rows),
            "rows": list(rows.values()),
            "include_static_vectors": static_vectors,
        },
        "encode": {
            "@architectures": "spacy.MaxoutWindowEncoder.v2",
            "width": 96,
            "depth": 3,
            "window_size": 1,
            "maxout_pieces": 2,
        },
    }


def joined_encoder(words: Block, listener: Block) -> Block:
    """A finder sums its loss, where our components average theirs, and would drown their
    gradient in the transformer that they share."""
    return {
        "@architectures": "spacy_depre.JoinedEncoder.v1",
        "tok2vec": words,
        "transformer": listener | {"grad_factor": 0.01},
    }


def ner(encoder: Block) -> Block:
    return {
        "factory": "ner",
        "model": {
            "@architectures": "spacy.TransitionBasedParser.v2",
            "state_type": "ner",
            "extra_state_tokens": False,
            "hidden_width": 128,
            "maxout_pieces": 2,
            "use_upper": True,
            "nO": None,
            "tok2vec": encoder,
        },
    }


def spancat(encoder: Block, profile: Profile) -> Block:
    """Tries every span up to the length that covers 99% of the mentions."""
    longest = int(np.percentile(list(profile.mention_lengths.elements()), 99, method="higher"))
    return {
        "factory": "spancat",
        "spans_key": SPANS_KEY,
        "threshold": 0.4,
        "suggester": {
            "@misc": "spacy.ngram_range_suggester.v1",
            "min_size": 1,
            "max_size": longest,
        },
        "model": {
            "@architectures": "spacy.SpanCategorizer.v1",
            "reducer": {"@layers": "spacy.mean_max_reducer.v1", "hidden_size": 128},
            "scorer": {"@layers": "spacy.LinearLogistic.v1", "nO": None, "nI": None},
            "tok2vec": encoder,
        },
    }
