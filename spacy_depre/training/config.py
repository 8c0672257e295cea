"""A training config fitted to a corpus."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from thinc.api import Config

from ..annotations import SPANS_KEY
from ..pipeline.factories import SENTENCE_FACTORIES, recipe
from . import blocks
from .blocks import Block
from .choices import Choices
from .profile import Profile
from .schedule import Schedule
from .skeleton import (
    FINDER_SECONDS,
    TRANSFORMER_RECIPE,
    TRANSFORMER_SECONDS,
    by_sentence,
    copy_tokenizer,
    skeleton,
    two_rates,
)

# A span categorizer finds the mentions when `doc.ents` would hide this share of the arguments.
OVERLAP_SHARE = 0.05


def make_config(choices: Choices, profile: Profile, parser: Language) -> tuple[Config, float]:
    """The config, and roughly how many seconds it takes to train."""
    choices.check(profile)
    components = _borrowed(choices, parser)
    frozen, sentences = list(components), by_sentence(choices.components)
    encoder, annotating = None, []
    if choices.transformer:
        name = "transformer_2" if "transformer" in components else "transformer"
        components[name] = blocks.transformer(choices.transformer, by_sentence=sentences)
        encoder = blocks.transformer_listener(name)
        annotating = [name] if choices.freeze_transformer else []

    finder, spans_key = None, None
    if choices.mentions == "given":
        spans_key = SPANS_KEY if profile.hidden else None
    elif choices.mentions == "learn" and profile.types:
        finder_encoder = blocks.window_encoder(bool(parser.vocab.vectors.size), choices.keep_parser)
        if encoder:
            finder_encoder = blocks.joined_encoder(finder_encoder, encoder)
        if profile.hidden > OVERLAP_SHARE * profile.arguments:
            finder, spans_key = "spancat", SPANS_KEY
            components[finder] = blocks.spancat(finder_encoder, profile)
        else:
            finder = "ner"
            components[finder] = blocks.ner(finder_encoder)
    relation_names = [name for name in choices.components if name != "dbrnn_events"]
    for name in choices.components:
        block = components[name] = _component(name, choices, profile, spans_key, encoder)
        if name in relation_names[1:]:
            block["score_prefix"] = name

    recipes = [recipe(name)["schedule"] for name in choices.components]
    tuned = (
        TRANSFORMER_RECIPE
        if encoder and not annotating
        else max(recipes, key=lambda r: r["epochs"])
    )
    schedule = Schedule.fit(profile, tuned, choices.epochs, by_sentence=sentences)
    config = skeleton(parser, components, frozen, schedule, tuned, choices.seed, given=not finder)
    config["initialize"]["vectors"] = choices.parser if parser.vocab.vectors.size else None
    config["training"]["score_weights"] = _score_weights(parser, frozen, components, finder)
    if _rules(parser) != _rules(type(parser)()):
        config["initialize"]["after_init"] = copy_tokenizer(choices.parser)
    if finder and not encoder:
        # The finder's mistakes become negative examples, as they will be met in use.
        config["training"]["annotating_components"] = [finder]
    if encoder:
        _add_transformer(config, encoder["upstream"], choices)

    rate = sum(each["seconds"] for each in recipes) + FINDER_SECONDS * bool(finder)
    rate += TRANSFORMER_SECONDS * bool(encoder) / (3 if annotating else 1)
    return config, rate * schedule.epochs * profile.words / 1000


def _rules(nlp: Any) -> bytes:
    return nlp.tokenizer.to_bytes(exclude=["vocab"])


def _borrowed(choices: Choices, parser: Language) -> dict[str, Block]:
    """The parser's components that the trained pipeline carries, frozen."""
    finders = [
        name for name in parser.pipe_names if "doc.ents" in parser.get_pipe_meta(name).assigns
    ]
    if choices.mentions == "parser" and not finders:
        raise ValueError(f"{choices.parser} finds no entities. Use --mentions learn.")
    if not any("token.dep" in parser.get_pipe_meta(name).assigns for name in parser.pipe_names):
        raise ValueError(f"{choices.parser} has no parser. Name a pipeline with one in --parser.")
    names = [name for name in parser.pipe_names if name not in finders]
    components: dict[str, Block] = {}
    if not choices.keep_parser:
        listened = {
            up
            for up, pipe in parser.pipeline
            for name in finders
            if name in getattr(pipe, "listening_components", ())
        }
        names = [name for name in names if name in listened and choices.mentions == "parser"]
        if "senter" in parser.component_names:
            names.append("senter")
        else:
            components["sentencizer"] = {"factory": "sentencizer"}
    names += finders if choices.mentions == "parser" else []
    return components | {name: {"source": choices.parser} for name in names}


def _component(
    name: str, choices: Choices, profile: Profile, spans_key: str | None, encoder: Block | None
) -> Block:
    block = {"factory": name, **recipe(name)["component"], "spans_key": spans_key}
    if block["max_distance"] is not None:
        block["max_distance"] = max(block["max_distance"], profile.widest)
    if "symmetric" in block:
        block.update(symmetric=list(choices.symmetric), allowed_types=choices.allowed_types)
    if encoder:
        block["model"]["tok2vec"] = encoder
        block["model"]["tokens"]["standardize"] = True
    if encoder and name in SENTENCE_FACTORIES and not choices.freeze_transformer:
        # The transformer learns the context, and learns it sooner with no BiLSTM above it.
        block["model"]["tokens"].update(lstm_depth=0, input_width=256, word_dropout=0.0)
        block["model"]["head"]["width"] = 256
    return block


def _score_weights(
    parser: Language, frozen: Sequence[str], components: dict[str, Block], finder: str | None
) -> dict[str, float | None]:
    """Only our components' scores choose the best checkpoint. Null hides a column."""
    weights: dict[str, float | None] = {}
    for name in frozen:
        factory = components[name].get("factory") or parser.get_pipe_meta(name).factory
        weights |= dict.fromkeys(parser.get_factory_meta(factory).default_score_weights or ())
    if finder:
        prefix = "ents" if finder == "ner" else f"spans_{SPANS_KEY}"
        weights |= {f"{prefix}_f": 0.0, f"{prefix}_p": None, f"{prefix}_r": None}
    for block in components.values():
        if "score_prefix" in block:
            defaults = parser.get_factory_meta(block["factory"]).default_score_weights or {}
            for key, weight in defaults.items():
                weights[f"{block['score_prefix']}_{key.split('_', 1)[1]}"] = weight
    return weights


def _add_transformer(config: Config, name: str, choices: Choices) -> None:
    config["system"]["gpu_allocator"] = "pytorch"
    config["nlp"]["batch_size"] = 64
    config["initialize"]["before_init"] = {
        "@callbacks": "spacy_depre.prepare_transformer.v1",
        "name": name,
        "bfloat16": choices.bfloat16,
    }
    if choices.freeze_transformer:
        config["training"]["frozen_components"].append(name)
        config["training"]["annotating_components"] = [name]
    else:
        two_rates(config["training"]["optimizer"])
