"""The teachers' factories, which `nlp.add_pipe` finds by entry point.

spaCy imports this module for every pipeline, so each factory imports its component when called.
"""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe

from ..pipeline.factories import RELATION_WEIGHTS
from ..pipeline.thresholds import Threshold

TEACHERS = ("zeroshot_relex", "relation_ruler", "llm_relex")
ENTAILMENT_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
NER_MODEL = "dslim/bert-base-NER"

SchemaSource = str | dict[str, Any] | None

_SHARED = {"schema": None, "spans_key": None}
_RELATIONS = ["doc._.relations"]


@Language.factory(
    "zeroshot_relex",
    assigns=_RELATIONS,
    default_config={
        **_SHARED,
        "score_prefix": "rel",
        "model": ENTAILMENT_MODEL,
        "revision": None,
        "precision": "auto",
        "threshold": 0.5,
        "multi_label": True,
        "screen": 0.01,
        "window": 0,
        "max_distance": 100,
        "max_pairs": 300,
        "suggester": None,
        "compete": True,
    },
    default_score_weights=RELATION_WEIGHTS,
)
def make_zeroshot(
    nlp: Language,
    name: str,
    *,
    schema: SchemaSource,
    spans_key: str | None,
    score_prefix: str,
    model: str,
    precision: str,
    threshold: Threshold,
    multi_label: bool,
    screen: float,
    window: int,
    max_distance: int,
    max_pairs: int,
    revision: str | None = None,
    suggester: Callable[..., Any] | None = None,
    compete: bool = True,
) -> Pipe:
    from .suggester import NearbyPairs
    from .zeroshot import ZeroShotRelations

    nearby = NearbyPairs(name, window=window, max_distance=max_distance, max_pairs=max_pairs)
    return ZeroShotRelations(
        nlp,
        name,
        schema=schema,
        spans_key=spans_key,
        score_prefix=score_prefix,
        model=model,
        revision=revision,
        precision=precision,
        threshold=threshold,
        multi_label=multi_label,
        screen=screen,
        suggester=suggester or nearby,
        compete=compete,
    )


@Language.factory(
    "relation_ruler",
    assigns=_RELATIONS,
    default_config={**_SHARED, "score_prefix": "rel", "max_pairs": 300},
    default_score_weights=RELATION_WEIGHTS,
)
def make_ruler(
    nlp: Language,
    name: str,
    *,
    schema: SchemaSource,
    spans_key: str | None,
    score_prefix: str,
    max_pairs: int,
) -> Pipe:
    from .ruler import RelationRuler

    return RelationRuler(
        nlp,
        name,
        schema=schema,
        spans_key=spans_key,
        score_prefix=score_prefix,
        max_pairs=max_pairs,
    )


@Language.factory(
    "llm_relex",
    assigns=_RELATIONS,
    default_config={
        **_SHARED,
        "score_prefix": "rel",
        "model": "",
        "find_mentions": False,
        "max_words": 200,
        "max_mentions": 40,
        "concurrency": 4,
        "timeout": 120.0,
        "retries": 2,
        "options": {"temperature": 0, "max_tokens": 8000},
    },
    default_score_weights=RELATION_WEIGHTS,
)
def make_llm(
    nlp: Language,
    name: str,
    *,
    schema: SchemaSource,
    spans_key: str | None,
    score_prefix: str,
    model: str,
    find_mentions: bool,
    max_words: int,
    max_mentions: int,
    concurrency: int,
    timeout: float,
    retries: int,
    options: dict[str, Any],
) -> Pipe:
    from .chat import Chat
    from .llm import LLMRelations

    return LLMRelations(
        nlp,
        name,
        Chat(model, concurrency=concurrency, timeout=timeout, retries=retries, options=options),
        schema=schema,
        spans_key=spans_key,
        score_prefix=score_prefix,
        find_mentions=find_mentions,
        max_words=max_words,
        max_mentions=max_mentions,
    )


@Language.factory(
    "transformer_ner",
    assigns=["doc.ents"],
    default_config={"model": NER_MODEL, "revision": None, "bfloat16": False},
)
def make_transformer_ner(
    nlp: Language, name: str, model: str, revision: str | None, bfloat16: bool
) -> Pipe:
    from .recognizer import TransformerRecognizer

    return TransformerRecognizer(name, model=model, revision=revision, bfloat16=bfloat16)
