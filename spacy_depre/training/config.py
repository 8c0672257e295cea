"""A training config fitted to a corpus."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from spacy.language import Language
from thinc.api import Config

from ..pipeline.config_names import to_config
from ..pipeline.factories import recipe
from . import blocks
from .blocks import Block
from .borrowed import Borrowed
from .choices import Choices
from .estimate import training_seconds
from .mention_source import MentionSource
from .profile import Profile
from .schedule import Schedule, training_recipe
from .skeleton import corpora, skeleton, two_rates
from .tokenizer import Rules

# The finder's share in the score that picks the best checkpoint, beside 1 for each extractor.
FINDER_WEIGHT = 0.25


class Plan(NamedTuple):
    """A config, roughly how long it trains on one core, and what the user should know of it."""

    config: Config
    seconds: float
    notes: list[str]


def make_config(
    choices: Choices, profile: Profile, parser: Language, rules: Rules | None = None
) -> Plan:
    """`rules` are added to the parser's tokenizer."""
    choices.check(profile)
    source = MentionSource.choose(choices.mentions, profile, parser)
    borrowed = Borrowed.of(choices, parser, stock=source.stock)
    trained = [*filter(None, [source.finder]), *choices.components]
    fine_tuned = bool(choices.transformer) and not choices.freeze_transformer
    tuned = training_recipe(trained, fine_tuned=fine_tuned)
    schedule = Schedule.fit(profile, tuned, choices.epochs)

    components, encoder = dict(borrowed.components), None
    if choices.transformer:
        name = "transformer_2" if "transformer" in components else "transformer"
        components[name] = blocks.transformer(choices.transformer, by_sentence=schedule.by_sentence)
        encoder = blocks.transformer_listener(name)
    if source.finder:
        components[source.finder] = _finder(source.finder, choices, profile, parser, encoder)
    if choices.facts:
        components["alias_resolver"] = {"factory": "alias_resolver", "spans_key": source.spans_key}
    prefixes = set()
    for name in choices.components:
        block = components[name] = _extractor(name, choices, profile, source, encoder)
        if block["score_prefix"] in prefixes:
            block["score_prefix"] = name
        prefixes.add(block["score_prefix"])
    if choices.facts:
        components["fact_qualifier"] = {"factory": "fact_qualifier"}

    rule_based = ["alias_resolver", "fact_qualifier"] if choices.facts else []
    config = skeleton(
        parser, components, [*borrowed.enabled, *rule_based], schedule, tuned, choices.seed
    )
    config["nlp"]["disabled"] = borrowed.disabled
    config["corpora"] = corpora(
        borrowed.enabled,
        borrowed.finders,
        by_sentence=schedule.by_sentence,
        learns_mentions=bool(source.finder),
    )
    config["training"]["frozen_components"] = [*borrowed.components, *rule_based]
    config["training"]["score_weights"] = _score_weights(parser, components, source.finder)
    config["initialize"]["vectors"] = choices.parser if parser.vocab.vectors.size else None
    config["initialize"]["before_init"].update(
        tokenizer=choices.parser if _rules(parser) != _rules(type(parser)()) else None,
        **to_config(rules or {}),
    )
    if source.finder in ("ner", "spancat") and not encoder:
        # The finder's mistakes become negative examples, as they will be met in use.
        config["training"]["annotating_components"] = [source.finder]
    if encoder:
        _add_transformer(config, encoder["upstream"], choices)

    share = 1.0 if fine_tuned else 1 / 3 if encoder else 0.0
    notes = [*filter(None, [source.note]), *choices.advice(profile, parser)]
    return Plan(config, training_seconds(trained, profile, schedule, share), notes)


def _rules(nlp: Any) -> bytes:
    return nlp.tokenizer.to_bytes(exclude=["vocab"])


def _finder(
    factory: str, choices: Choices, profile: Profile, parser: Language, encoder: Block | None
) -> Block:
    if factory == "mention_finder":
        return _from_recipe(factory, choices, encoder)
    words = blocks.window_encoder(bool(parser.vocab.vectors.size), choices.keep_parser)
    words = blocks.joined_encoder(words, encoder) if encoder else words
    return blocks.ner(words) if factory == "ner" else blocks.spancat(words, profile)


def _extractor(
    factory: str, choices: Choices, profile: Profile, source: MentionSource, encoder: Block | None
) -> Block:
    block = _from_recipe(factory, choices, encoder)
    block.update(spans_key=source.spans_key, type_map=to_config(source.type_map))
    if source.finder == "mention_finder":
        block |= recipe(factory)["behind_finder"]
    if "joint" in block["model"] and not profile.types:
        # Where the model must propose its own arguments, judging triggers by them loses accuracy.
        block["model"]["joint"] = False
    if "entities" in block and (choices.facts or source.stock):
        block["entities"] = recipe(factory)["behind_finder"]["entities"]
    if block["max_distance"] is not None:
        block["max_distance"] = max(block["max_distance"], profile.widest)
    if "symmetric" in block:
        block["symmetric"] = to_config(choices.symmetric)
        block["allowed_types"] = to_config(choices.allowed_types)
    return block


def _from_recipe(factory: str, choices: Choices, encoder: Block | None) -> Block:
    """The defaults, changed as the recipe's own sections say for these choices."""
    sections = recipe(factory)
    block = Config({"factory": factory, **sections["component"]})
    block["model"] |= sections.get("latest_model", {})
    if not choices.keep_parser:
        block = block.merge(sections.get("without_parse", {}))
    if encoder and not choices.freeze_transformer:
        block = block.merge(sections.get("on_transformer", {}))
    if encoder:
        block["model"]["tok2vec"] = encoder
        block["model"]["tokens"]["standardize"] = True
    return dict(block)


def _score_weights(
    parser: Language, components: dict[str, Block], finder: str | None
) -> dict[str, float | None]:
    """Only the scores of what is trained choose the best checkpoint. Null hides a column."""
    weights: dict[str, float | None] = {}
    for name, block in components.items():
        factory = block.get("factory") or parser.get_pipe_meta(name).factory
        defaults = parser.get_factory_meta(factory).default_score_weights or {}
        if "score_prefix" in block:
            prefix = block["score_prefix"]
            weights |= {f"{prefix}_{key.split('_', 1)[1]}": own for key, own in defaults.items()}
        else:
            shown: Sequence[str] = [key for key in defaults if name == finder and defaults[key]]
            weights |= {key: FINDER_WEIGHT if key in shown else None for key in defaults}
    return weights


def _add_transformer(config: Config, name: str, choices: Choices) -> None:
    config["system"]["gpu_allocator"] = "pytorch"
    config["nlp"]["batch_size"] = 64
    config["initialize"]["before_init"]["then"] = {
        "@callbacks": "spacy_depre.prepare_transformer.v1",
        "name": name,
        "bfloat16": choices.bfloat16,
    }
    if choices.freeze_transformer:
        config["training"]["frozen_components"].append(name)
        config["training"]["annotating_components"] = [name]
    else:
        two_rates(config["training"]["optimizer"])
