"""The factories that `nlp.add_pipe` finds by entry point. Their defaults are in `recipes/`.

spaCy imports this module for every pipeline, so each factory imports its component when called.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Config, Model

from . import whitespace
from .config_names import from_config
from .entities import Grouper, make_entity_grouper
from .relation_inventory import AllowedTypes
from .thresholds import DEFAULT, Threshold

Scorer = Callable[..., dict[str, Any]]
Weights = dict[str, float | None]

SENTENCE_FACTORIES = ("dpgcn_relex", "eawgcn_relex", "ceon_lstm_relex")
FACTORIES = (*SENTENCE_FACTORIES, "mrgcn_relex", "dbrnn_events")
SENTENCE_HIDERS = ("hide_sentences", "restore_sentences")
MENTIONS_IN_SENTENCES = ["doc.ents", "token.is_sent_start"]
MENTIONS_IN_TREES = [*MENTIONS_IN_SENTENCES, "token.dep", "token.head"]
RELATION_WEIGHTS: Weights = {
    "rel_micro_p": 0.0,
    "rel_micro_r": 0.0,
    "rel_micro_f": 1.0,
    "rel_macro_f": 0.0,
}
EVENT_WEIGHTS: Weights = {"event_trigger_f": 0.5, "event_argument_f": 0.5, "event_whole_f": 0.0}


def recipe(factory: str) -> Config:
    """A factory's defaults under [component], and under [schedule] how `init-config` trains it.

    [behind_finder], [without_parse] and [on_transformer] change the defaults for such pipelines.
    """
    return Config().from_disk(Path(__file__).parent / "recipes" / f"{factory}.cfg")


@registry.scorers("spacy_depre.relation_scorer.v1")
def make_relation_scorer() -> Scorer:
    from ..scoring.relations import score_relations

    return score_relations


@registry.scorers("spacy_depre.event_scorer.v1")
def make_event_scorer() -> Scorer:
    from ..scoring.events import score_events

    return score_events


@registry.scorers("spacy_depre.mention_scorer.v1")
def make_mention_scorer() -> Scorer:
    from ..scoring.mentions import score_finder

    return score_finder


registry.misc.register("spacy_depre.entities.v1", func=make_entity_grouper)


def make_sentence_relations(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str | None,
    multi_label: bool | None,
    score_prefix: str,
    max_distance: int | None,
    threshold: Threshold,
    symmetric: list[str],
    allowed_types: AllowedTypes,
    scorer: Scorer | None,
    type_map: dict[str, str] | None = None,
    mention_weight: float = 0.0,
    max_candidates: int = 500,
    type_noise: float = 0.0,
    argmax: bool = False,
    detail_threshold: float = DEFAULT,
    screen: float = 0.0,
) -> Pipe:
    from .sentence_relations import SentenceRelationPipe

    return SentenceRelationPipe(
        nlp.vocab,
        model,
        name,
        spans_key=spans_key,
        multi_label=multi_label,
        score_prefix=score_prefix,
        max_distance=max_distance,
        threshold=from_config(threshold),
        detail_threshold=detail_threshold,
        type_noise=type_noise,
        screen=screen,
        max_candidates=max_candidates,
        symmetric=from_config(symmetric),
        allowed_types=from_config(allowed_types),
        scorer=scorer,
        type_map=from_config(type_map or {}),
        mention_weight=mention_weight,
        argmax=argmax,
    )


for factory in SENTENCE_FACTORIES:
    Language.factory(
        factory,
        assigns=["doc._.relations"],
        requires=MENTIONS_IN_SENTENCES if factory == "ceon_lstm_relex" else MENTIONS_IN_TREES,
        default_config=recipe(factory)["component"],
        default_score_weights=RELATION_WEIGHTS,
        func=make_sentence_relations,
    )


@Language.factory(
    "mrgcn_relex",
    assigns=["doc._.relations"],
    requires=MENTIONS_IN_TREES,
    default_config=recipe("mrgcn_relex")["component"],
    default_score_weights=RELATION_WEIGHTS,
)
def make_document_relations(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str | None,
    multi_label: bool | None,
    score_prefix: str,
    max_distance: int | None,
    threshold: Threshold,
    symmetric: list[str],
    allowed_types: AllowedTypes,
    entities: Grouper,
    max_candidates: int,
    scorer: Scorer | None,
    type_map: dict[str, str] | None = None,
    mention_weight: float = 0.0,
    argmax: bool = False,
) -> Pipe:
    from .document_relations import DocumentRelationPipe

    return DocumentRelationPipe(
        nlp.vocab,
        model,
        name,
        spans_key=spans_key,
        multi_label=multi_label,
        score_prefix=score_prefix,
        max_distance=max_distance,
        threshold=from_config(threshold),
        entities=entities,
        symmetric=from_config(symmetric),
        allowed_types=from_config(allowed_types),
        max_candidates=max_candidates,
        scorer=scorer,
        type_map=from_config(type_map or {}),
        mention_weight=mention_weight,
        argmax=argmax,
    )


@Language.factory(
    "dbrnn_events",
    assigns=["doc._.events"],
    requires=MENTIONS_IN_TREES,
    default_config=recipe("dbrnn_events")["component"],
    default_score_weights=EVENT_WEIGHTS,
)
def make_events(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str | None,
    multi_label: bool | None,
    score_prefix: str,
    max_distance: int | None,
    threshold: Threshold,
    argument_threshold: float,
    propose_spans: bool | None,
    scorer: Scorer | None,
    type_map: dict[str, str] | None = None,
    mention_weight: float = 0.0,
    argmax: bool = False,
    bare_triggers: bool = False,
) -> Pipe:
    from .events import EventPipe

    return EventPipe(
        nlp.vocab,
        model,
        name,
        spans_key=spans_key,
        multi_label=multi_label,
        score_prefix=score_prefix,
        max_distance=max_distance,
        threshold=from_config(threshold),
        argument_threshold=argument_threshold,
        propose_spans=propose_spans,
        bare_triggers=bare_triggers,
        scorer=scorer,
        type_map=from_config(type_map or {}),
        mention_weight=mention_weight,
        argmax=argmax,
    )


@Language.factory(
    "relation_ensemble",
    assigns=["doc._.relations"],
    default_config={"members": [], "score_prefix": "rel", "threshold": DEFAULT},
    default_score_weights=RELATION_WEIGHTS,
)
def make_relation_ensemble(
    nlp: Language, name: str, members: list[str], score_prefix: str, threshold: Threshold
) -> Pipe:
    from .ensemble import RelationEnsemble

    return RelationEnsemble(
        nlp, name, members=members, score_prefix=score_prefix, threshold=from_config(threshold)
    )


@Language.factory(
    "mention_finder",
    assigns=["doc.spans", "doc.ents", "token.ent_iob", "token.ent_type"],
    default_config=recipe("mention_finder")["component"],
    default_score_weights={"spans_sc_f": 1.0, "spans_sc_p": 0.0, "spans_sc_r": 0.0},
)
def make_mention_finder(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str | None,
    threshold: float,
    max_mentions: int,
    scorer: Scorer | None,
) -> Pipe:
    from .mention_finder import MentionFinder

    return MentionFinder(
        nlp.vocab,
        model,
        name,
        spans_key=spans_key,
        threshold=threshold,
        max_mentions=max_mentions,
        scorer=scorer,
    )


@Language.factory("hide_whitespace")
def make_hide_whitespace(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    return partial(whitespace.hide_whitespace, nlp=nlp)


@Language.factory("restore_whitespace")
def make_restore_whitespace(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    return whitespace.restore_whitespace


@Language.factory("hide_sentences")
def make_hide_sentences(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    from .hidden_sentences import SentenceHider

    return SentenceHider(nlp, name)


@Language.factory("restore_sentences")
def make_restore_sentences(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    from .hidden_sentences import restore_sentences

    return restore_sentences
