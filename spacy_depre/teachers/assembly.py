"""A whole pipeline around teachers, which works with no training."""

from collections.abc import Mapping
from typing import Any

from spacy.language import Language

from ..annotations import SPANS_KEY
from ..annotations.clean_text import clean_text
from ..annotations.finders import entity_finders, found_types
from ..facts.factories import add_fact_pipes, resolver_configs
from ..pipeline.interfaces import extractor_names
from ..pipeline.whitespace import add_layout_pipes
from .base import Teacher
from .schema import Schema

NAMES = "listed_names"


def add_teachers(
    nlp: Language, schema: Schema, configs: Mapping[str, dict[str, Any]], *, mentions: str
) -> list[Teacher]:
    """Add a component for each factory in `configs`, and those that every pipeline has."""
    _add_names(nlp, schema)
    if mentions == "parser":
        _check_finder(nlp, schema)
    if not any("token.is_sent_start" in nlp.get_pipe_meta(n).assigns for n in nlp.pipe_names):
        nlp.add_pipe("sentencizer", before=_first_of_ours(nlp))
    add_layout_pipes(nlp)
    # A pipeline that was trained has its qualifier already, which has to stay last.
    qualifier = "fact_qualifier" if "fact_qualifier" in nlp.component_names else None
    teachers = []
    for factory, config in configs.items():
        if factory in nlp.component_names:
            raise ValueError(f"The parser has a {factory} already. Name another with --parser.")
        shared = {"spans_key": SPANS_KEY if mentions == "given" else None}
        if extractor_names(nlp):
            shared["score_prefix"] = factory
        teacher = nlp.add_pipe(factory, before=qualifier, config=shared | config)
        assert isinstance(teacher, Teacher)
        teacher.use(schema)
        teachers.append(teacher)
        if config.get("find_mentions"):
            for name, block in resolver_configs(SPANS_KEY, stock=False).items():
                if name not in nlp.component_names:
                    nlp.add_pipe(block.pop("factory"), before=qualifier, config=block)
    given = set(nlp.component_names)
    add_fact_pipes(nlp)
    if "anaphora_resolver" not in given:
        # A teacher asks about "who" by its name, at no cost, and a rule can match it.
        config = nlp.get_pipe_config("anaphora_resolver") | {"relatives": True}
        nlp.replace_pipe("anaphora_resolver", config.pop("factory"), config=config)
    return teachers


def _add_names(nlp: Language, schema: Schema) -> None:
    """An entity ruler for the names that the schema lists. They overrule the recogniser."""
    patterns = [
        {"label": label, "pattern": form}
        for label, each in schema.mentions.items()
        for name in map(clean_text, each.names)
        for form in dict.fromkeys([name, name[:1].upper() + name[1:], name.title(), name.upper()])
    ]
    if not patterns:
        return
    if NAMES in nlp.component_names:
        raise ValueError(f"The parser has a {NAMES} already. Name another with --parser.")
    config = {"overwrite_ents": True}
    place: dict[str, Any] = {"before": _first_of_ours(nlp)}
    if place["before"] == "name_finder":
        place = {"after": "name_finder"}
    ruler: Any = nlp.add_pipe("entity_ruler", NAMES, config=config, **place)
    with nlp.select_pipes(enable=[]):
        ruler.add_patterns(patterns)


def _first_of_ours(nlp: Language) -> str | None:
    """The component before which spaCy's own have to run."""
    modules = ((name, getattr(pipe, "__module__", "")) for name, pipe in nlp.components)
    ours = (name for name, module in modules if module.startswith("spacy_depre."))
    return next((name for name in ours if name != "hide_whitespace"), None)


def _check_finder(nlp: Language, schema: Schema) -> None:
    if not (finders := entity_finders(nlp)):
        raise ValueError(
            f"The parser has no component that finds mentions, only {nlp.pipe_names}. Name "
            f"another with --parser, or use --mentions given."
        )
    if known := found_types(nlp, finders):
        try:
            schema.check_types(known, "the parser's NER")
        except ValueError as error:
            raise ValueError(f"{error} Or use --mentions given, or --mentions llm.") from None
