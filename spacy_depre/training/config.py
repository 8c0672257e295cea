"""Fitting a plan of training to a corpus: for a new pipeline, or to go on with a trained one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.language import Language
from thinc.api import Config

from ..annotations import SPANS_KEY
from ..annotations.finders import entity_finders
from ..facts.factories import RESOLVERS, has_stock_ner, resolver_configs
from ..pipeline.base import ExtractionPipe
from ..pipeline.config_names import to_config
from ..pipeline.factories import SENTENCE_HIDERS, recipe
from ..ready import NAME_FINDER, has_ready_vectors
from ..ready.factories import with_name_states
from .choices import FINDERS, Choices, MentionSource
from .plan import Block, Plan, SpacyFinder, Transformer
from .profile import Profile
from .schedule import Schedule, training_seconds
from .tokenizer import Rules

# The finder's share in the score that picks the best checkpoint, beside 1 for each extractor.
FINDER_WEIGHT = 0.25
# A new pipeline's `screen`. The factories have none, so that a saved one keeps its results.
SCREEN = 0.1
LEMMATIZERS = ("lemmatizer", "trainable_lemmatizer")


def make_config(
    choices: Choices, profile: Profile, parser: Language, rules: Rules | None = None
) -> Plan:
    """`rules` are added to the parser's tokenizer."""
    choices.check(profile)
    source = MentionSource.choose(choices.mentions, profile, parser)
    stock_finders = entity_finders(parser) if source.stock else []
    if source.stock and not stock_finders:
        raise ValueError(f"{choices.parser} finds no entities. Use --mentions learn.")
    components = _borrowed(choices, parser, stock_finders)
    frozen, disabled = list(components), _unread(choices, profile, parser, components)
    parsing = [name for name in components if name not in (*disabled, *SENTENCE_HIDERS)]
    trained = [*filter(None, [source.finder]), *choices.components]
    fine_tuned = bool(choices.transformer) and not choices.freeze_transformer
    schedule = Schedule.fit(profile, trained, choices.epochs, fine_tuned=fine_tuned)
    schedule = replace(schedule, dropout=round(choices.dropout_share * schedule.dropout, 2))

    transformer, finder, annotating = None, None, []
    if choices.transformer:
        name = "transformer_2" if "transformer" in components else "transformer"
        transformer = Transformer(name, choices.transformer, choices.bfloat16)
        # In prediction, every window of a batch is padded to the longest, at its full cost.
        components[name] = {"factory": "transformer", "max_batch_items": 256}
        annotating = [] if fine_tuned else [name]
    frozen += annotating
    if source.finder == "mention_finder":
        components[source.finder] = _from_recipe(source.finder, choices, transformer)
        if has_ready_vectors(parser.vocab) and not transformer:
            model = components[source.finder]["model"]
            model["tok2vec"] = with_name_states(model["tok2vec"])
    elif source.finder:
        lengths = list(profile.mention_lengths.elements())
        longest = int(np.percentile(lengths, 99, method="higher"))
        finder = SpacyFinder(source.finder, choices.keep_parser, longest)
        settings = {"spans_key": SPANS_KEY, "threshold": 0.4} if finder.name == "spancat" else {}
        components[finder.name] = {"factory": finder.name, **settings}
        # The finder's mistakes become negative examples, as they will be met in use.
        annotating = annotating if transformer else [finder.name]
    resolvers: dict[str, Block] = {}
    qualifier: dict[str, Block] = {}
    if choices.facts:
        resolvers = resolver_configs(source.spans_key, stock=source.stock and has_stock_ner(parser))
        qualifier = {"fact_qualifier": {"factory": "fact_qualifier"}}
    extractors = _extractors(choices, profile, source, transformer)
    if NAME_FINDER in stock_finders and not transformer:
        for factory, block in extractors.items():
            extractors[factory] = dict(Config(block).merge(recipe(factory).get("behind_names", {})))
    components |= resolvers | extractors | qualifier

    transformer_share = 1.0 if fine_tuned else 1 / 3 if transformer else 0.0
    return Plan(
        lang=str(parser.lang),
        tokenizer=parser.config["nlp"]["tokenizer"],
        components=components,
        parsing=parsing,
        stock_finders=stock_finders,
        frozen=[*frozen, *resolvers, *qualifier],
        disabled=disabled,
        annotating=annotating,
        learns_mentions=bool(source.finder),
        score_weights=_score_weights(parser, components, source.finder),
        vectors=choices.parser if parser.vocab.vectors.size else None,
        tokenizer_source=choices.parser if _rules(parser) != _rules(type(parser)()) else None,
        rules=to_config(rules or {}),
        transformer=transformer,
        finder=finder,
        schedule=schedule,
        seed=choices.seed,
        seconds=training_seconds(trained, profile, schedule, transformer_share),
        notes=[*filter(None, [source.note]), *choices.advice(profile, parser)],
    )


def continue_config(path: str, trained: Language, choices: Choices, profile: Profile) -> Plan:
    """Go on training the pipeline at `path`, with any new labels and types."""
    names = [name for name, pipe in trained.pipeline if isinstance(pipe, ExtractionPipe)]
    if not names:
        raise ValueError(f"{path} has no relation or event component. Name a trained pipeline.")
    factories = {name: trained.get_pipe_meta(name).factory for name in trained.pipe_names}
    Choices(sorted({factories[name] for name in names})).check(profile)
    earlier = trained.config["training"]
    frozen = [name for name in earlier["frozen_components"] if name in trained.pipe_names]
    annotating = earlier["annotating_components"]
    finders = [n for n in factories if factories[n] in FINDERS.values() and n not in frozen]
    learning = [factories[name] for name in (*finders, *names)]
    fine_tuned = "transformer_scale" in earlier["optimizer"]
    schedule = Schedule.fit(profile, learning, choices.epochs, fine_tuned=fine_tuned)

    first = min(map(trained.pipe_names.index, (*finders, *names)))
    apart = (*RESOLVERS, *SENTENCE_HIDERS)
    before = [name for name in trained.pipe_names[:first] if factories[name] not in apart]
    parsing = [name for name in before if name in frozen and name not in annotating]
    return Plan(
        lang=str(trained.lang),
        tokenizer=trained.config["nlp"]["tokenizer"],
        components={name: {"source": path} for name in trained.component_names},
        parsing=parsing,
        stock_finders=[name for name in entity_finders(trained) if name in parsing],
        frozen=[*frozen, *trained.disabled],
        disabled=trained.disabled,
        annotating=annotating,
        learns_mentions=bool(finders),
        score_weights=earlier["score_weights"],
        vectors=path if trained.vocab.vectors.size else None,
        tokenizer_source=path,
        continues=True,
        schedule=schedule,
        seed=choices.seed,
        seconds=training_seconds(learning, profile, schedule, float(fine_tuned)),
    )


def _borrowed(choices: Choices, parser: Language, finders: Sequence[str]) -> dict[str, Block]:
    """The parser's components that the pipeline carries, frozen, with these of its `finders`."""
    order = parser.pipe_names
    if not any("token.dep" in parser.get_pipe_meta(name).assigns for name in order):
        raise ValueError(f"{choices.parser} has no parser. Name a pipeline with one in --parser.")
    names = [name for name in order if name not in (*entity_finders(parser), *SENTENCE_HIDERS)]
    components: dict[str, Block] = {"hide_whitespace": {"factory": "hide_whitespace"}}
    if not choices.keep_parser:
        names = [
            name
            for name in names
            if set(finders) & set(getattr(parser.get_pipe(name), "listening_components", ()))
        ]
        if "senter" in parser.component_names:
            names.append("senter")
        else:
            components["sentencizer"] = {"factory": "sentencizer"}
    names = [name for name in names if not name.endswith("_whitespace")]
    names = [*names, *finders]
    own = [*SENTENCE_HIDERS, "restore_whitespace"]
    if choices.keep_parser and finders and {*finders} <= {*order[: order.index(names[0])]}:
        # The mentions are known before the parse, so they can say which sentences need one.
        hide, restore = SENTENCE_HIDERS
        names = [*finders, hide, *names[: -len(finders)], restore]
    if choices.parser == Choices.parser:
        own.append(NAME_FINDER)  # It comes with this package, and not with that one.
    return components | {
        name: {"factory": name} if name in own else {"source": choices.parser}
        for name in (*names, "restore_whitespace")
    }


def _unread(
    choices: Choices, profile: Profile, parser: Language, borrowed: dict[str, Block]
) -> list[str]:
    """The borrowed components that are carried disabled, for the user to turn on.

    No model reads lemmas, and where a tagger gives tags, only noun phrases need parts of speech.
    """
    factories = {name: parser.get_pipe_meta(name).factory for name in parser.pipe_names}
    if choices.lemmas or "tagger" not in factories.values():
        return []
    unread = LEMMATIZERS if profile.phrases else ("attribute_ruler", *LEMMATIZERS)
    return [name for name in borrowed if factories.get(name) in unread]


def _rules(nlp: Any) -> bytes:
    return nlp.tokenizer.to_bytes(exclude=["vocab"])


def _extractors(
    choices: Choices, profile: Profile, source: MentionSource, transformer: Transformer | None
) -> dict[str, Block]:
    blocks: dict[str, Block] = {}
    for factory in choices.components:
        block = _from_recipe(factory, choices, transformer)
        block.update(spans_key=source.spans_key, type_map=to_config(source.type_map))
        if any(other["score_prefix"] == block["score_prefix"] for other in blocks.values()):
            block["score_prefix"] = factory
        if source.finder == "mention_finder":
            block |= recipe(factory)["behind_finder"]
        if "joint" in block["model"] and not profile.types:
            # Where the model must propose its arguments, judging triggers by them loses accuracy.
            block["model"]["joint"] = False
        if "entities" in block and (choices.facts or source.stock):
            block["entities"] = recipe(factory)["behind_finder"]["entities"]
        if block["max_distance"] is not None:
            block["max_distance"] = max(block["max_distance"], profile.widest)
        if "screen" in block:
            block["screen"] = SCREEN
        if "symmetric" in block:
            block["symmetric"] = to_config(choices.symmetric)
            block["allowed_types"] = to_config(choices.allowed_types)
        blocks[factory] = block
    return blocks


def _from_recipe(factory: str, choices: Choices, transformer: Transformer | None) -> Block:
    """The defaults, changed as the recipe's own sections say for these choices."""
    sections = recipe(factory)
    block = Config({"factory": factory, **sections["component"]})
    if not choices.keep_parser:
        block = block.merge(sections.get("without_parse", {}))
    if transformer and not choices.freeze_transformer:
        block = block.merge(sections.get("on_transformer", {}))
    tokens = block["model"]["tokens"]
    if transformer:
        block["model"]["tok2vec"] = transformer.listener()
        tokens["standardize"] = True
    if factory in choices.components:
        tokens["word_dropout"] = round(choices.dropout_share * tokens["word_dropout"], 2)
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
