"""The factories of `fact_qualifier` and the resolvers, and MrGCN's grouper of aliases.

spaCy imports this module for every pipeline, so each factory imports its component when called.
"""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.util import registry

from ..annotations.finders import STOCK_TYPES, found_types, mention_finders

RESOLVERS = ("name_corrector", "alias_resolver", "anaphora_resolver")

_FINDINGS = ["doc._.relations", "doc._.events"]


@Language.factory(
    "fact_qualifier",
    requires=["token.tag", "token.dep", *_FINDINGS],
    default_config={"cues": {}, "exempt": []},
)
def make_fact_qualifier(
    nlp: Language, name: str, cues: dict[str, list[str]], exempt: list[str]
) -> Pipe:
    from .qualifier import FactQualifier

    return FactQualifier(nlp, name, cues=cues, exempt=exempt)


@Language.factory("name_corrector", requires=["doc.ents"], assigns=["doc.ents"])
def make_name_corrector(nlp: Language, name: str) -> Pipe:
    from .corrector import NameCorrector

    return NameCorrector(nlp, name)


@Language.factory(
    "alias_resolver",
    requires=["doc.ents"],
    assigns=["doc.spans"],
    default_config={"spans_key": "sc", "aliases": None, "clusters_prefix": "coref"},
)
def make_alias_resolver(
    nlp: Language,
    name: str,
    spans_key: str | None,
    aliases: str | dict[str, list[str] | str] | None,
    clusters_prefix: str | None,
) -> Pipe:
    from .resolver import AliasResolver

    return AliasResolver(
        name, spans_key=spans_key, aliases=aliases, clusters_prefix=clusters_prefix
    )


@Language.factory(
    "anaphora_resolver",
    requires=["doc.ents"],
    assigns=["doc.spans"],
    default_config={"spans_key": "sc", "relatives": False},
)
def make_anaphora_resolver(
    nlp: Language, name: str, spans_key: str | None, relatives: bool
) -> Pipe:
    from .resolver import AnaphoraResolver

    return AnaphoraResolver(nlp, name, spans_key=spans_key, relatives=relatives)


@registry.misc("spacy_depre.entities.v2")
def make_alias_grouper() -> Callable[[Doc, list[Span]], list[list[Span]]]:
    from .grouping import group_aliases

    return group_aliases


def resolver_configs(spans_key: str | None, *, stock: bool) -> dict[str, dict[str, Any]]:
    """The resolvers' blocks of a config, in order. `stock` mentions are the parser's own NER's."""
    corrector, *others = RESOLVERS
    configs: dict[str, dict[str, Any]] = {corrector: {"factory": corrector}} if stock else {}
    return configs | {name: {"factory": name, "spans_key": spans_key} for name in others}


def has_stock_ner(nlp: Language) -> bool:
    """Whether a pipeline's only trained finder is the recogniser of spaCy's English pipelines."""
    factories = {name: nlp.get_pipe_meta(name).factory for name in mention_finders(nlp)}
    learned = [name for name, factory in factories.items() if not factory.endswith("_ruler")]
    return nlp.lang == "en" and [found_types(nlp, [name]) for name in learned] == [STOCK_TYPES]


def add_resolvers(nlp: Language) -> None:
    """Add the resolvers that a pipeline lacks, before its first extractor.

    They come later where a later component still finds mentions.
    """
    metas = {name: nlp.get_pipe_meta(name) for name in nlp.component_names}
    present = {meta.factory: name for name, meta in metas.items()}
    place = None
    for name, meta in metas.items():
        if {"doc.ents", "doc.spans", "token.ent_kb_id"} & set(meta.assigns):
            place = None
        elif place is None and set(_FINDINGS) & set(meta.assigns):
            place = name
    keys = (getattr(pipe, "spans_key", None) for _, pipe in nlp.components)
    configs = resolver_configs(next(filter(None, keys), "sc"), stock=has_stock_ner(nlp))
    for factory, config in reversed(configs.items()):
        if factory not in present:
            del config["factory"]
            nlp.add_pipe(factory, before=place, config=config)
        place = present.get(factory, factory)


def add_fact_pipes(nlp: Language) -> None:
    """Add the resolvers, and `fact_qualifier` last, where a pipeline lacks them."""
    add_resolvers(nlp)
    if all(nlp.get_pipe_meta(name).factory != "fact_qualifier" for name in nlp.component_names):
        nlp.add_pipe("fact_qualifier")
