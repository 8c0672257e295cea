"""The parts of a pipeline around its extractors: what parses, encodes and finds mentions."""

from collections.abc import Collection
from pathlib import Path

from spacy.language import Language
from spacy.util import is_package
from thinc.api import Model

from ..annotations.finders import mention_finders
from ..pipeline.factories import SENTENCE_HIDERS
from ..pipeline.interfaces import ReadsSyntax, TunableFinder, extracted_kinds
from ..ready import is_ready, load
from .extractors import ExtractorInfo

SYNTAX = ("token.dep", "token.is_sent_start")
# These belong with the parser, though they declare nothing.
AROUND_PARSER = ("attribute_ruler", "hide_whitespace", "restore_whitespace")


def load_pipeline(model: str) -> Language:
    if not (Path(model, "config.cfg").exists() or is_package(model) or is_ready(model)):
        raise OSError(
            f"There is no pipeline at {model!r}. Give general, an installed package, or a folder "
            f"that `spacy train` wrote, such as training/model-best."
        )
    try:
        return load(model)
    except ValueError as error:
        raise ValueError(f"Cannot load the pipeline at {model!r}: {error}") from error


def syntax_components(nlp: Language) -> list[str]:
    """The components that add tags, sentences, trees or vectors to the tokens.

    One that declares nothing counts if a parser follows it, since it may set sentence boundaries,
    which spaCy forbids on a parsed Doc.
    """
    others, found, parser_follows = mention_finders(nlp), [], False
    for name, pipe in reversed(nlp.pipeline):
        meta = nlp.get_pipe_meta(name)
        if (
            name not in others
            and meta.factory not in SENTENCE_HIDERS
            and not extracted_kinds(nlp, name)
            and (
                hasattr(pipe, "listening_components")
                or meta.factory in AROUND_PARSER
                or any(map(_is_token_attribute, meta.assigns))
                or (parser_follows and not meta.assigns)
            )
        ):
            found.append(name)
        parser_follows |= "token.dep" in meta.assigns
    return found


def encoders(nlp: Language, listeners: Collection[str]) -> list[str]:
    """The components that `listeners` listen to, or that an ensemble's disabled members do."""
    models = [
        getattr(pipe, "model", None)
        for name, pipe in nlp.components
        if name in listeners or (name in nlp.disabled and extracted_kinds(nlp, name))
    ]
    upstream = {
        getattr(node, "upstream_name", None)
        for model in models
        if isinstance(model, Model)
        for node in model.walk()
    }
    return [
        name
        for name, pipe in nlp.pipeline
        if hasattr(pipe, "listening_components") and upstream & {name, "*"}
    ]


def reads_raw_text(nlp: Language, extractor: ExtractorInfo) -> bool:
    """Whether the pipeline itself supplies the sentences, parse and mentions that it needs."""
    needed = set(nlp.get_pipe_meta(extractor.name).requires) & set(SYNTAX)
    if isinstance(extractor.pipe, ReadsSyntax):
        needed = {"token.dep" if extractor.pipe.needs_parse else "token.is_sent_start"}
    supplied = {attr for name in nlp.pipe_names for attr in nlp.get_pipe_meta(name).assigns}
    has_mentions = bool(mention_finders(nlp, extractor.name)) or not extractor.needs_mentions
    return needed <= supplied and has_mentions


def tunable_finder(nlp: Language, extractors: Collection[ExtractorInfo]) -> str | None:
    """The last finder before the extractors whose threshold can change without a new prediction."""
    first = min(nlp.pipe_names.index(extractor.name) for extractor in extractors)
    sources = {name for extractor in extractors for name in mention_finders(nlp, extractor.name)}
    for position in reversed(range(first)):
        name, pipe = nlp.pipeline[position]
        # `spancat` fits the protocol, but its saved `cfg` would overrule a threshold that we set.
        has_setting = "threshold" in nlp.get_pipe_config(name)
        settable = has_setting and "threshold" not in getattr(pipe, "cfg", {})
        if name in sources and isinstance(pipe, TunableFinder) and settable:
            later = map(nlp.get_pipe_meta, nlp.pipe_names[position:])
            changes = (meta.retokenizes or meta.factory in AROUND_PARSER for meta in later)
            return None if any(changes) else name
    return None


def _is_token_attribute(attribute: str) -> bool:
    return attribute.startswith("token.") and not attribute.startswith("token._.")
