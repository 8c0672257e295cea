"""What a student takes over from its teacher: the parser, and the way to get mentions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import is_package

from ..evaluation.components import (
    encoders,
    load_pipeline,
    mention_sources,
    reads_raw_text,
    syntax_components,
)
from ..evaluation.extractors import describe_extractors, no_extractor
from ..formats.parser import assigning
from ..formats.parser import load_pipeline as load_parser
from ..pipeline.base import NetworkPipe
from ..pipeline.ensemble import RelationEnsemble
from ..pipeline.events import EventPipe
from ..pipeline.interfaces import undeclared_names
from ..pipeline.sentence_relations import SentenceRelationPipe
from ..training.choices import Choices
from ..training.mention_source import stock_finders, stock_types


@dataclass(frozen=True)
class Heritage:
    """`parser` names the pipeline that `base` is loaded from, whose components the student borrows.

    mentions: learn, parser or given, as in `init-config`. labels: all that the teacher knows.
    raw_text: the teacher needs nothing but text. by_sentence: it links nothing across sentences.
    event_rules: how the teacher splits a trigger's arguments into events.
    """

    parser: str
    base: Language
    mentions: str
    labels: frozenset[str]
    raw_text: bool
    by_sentence: bool
    event_rules: dict[str, Any]

    @classmethod
    def of(cls, model: str, parser: str | None) -> "Heritage":
        """Without a `parser`, the teacher's own serves, unless that needs a transformer."""
        nlp = load_pipeline(model)
        extractors = describe_extractors(nlp)
        if not extractors and not undeclared_names(nlp):
            raise ValueError(no_extractor(nlp))
        finders = {name for each in extractors for name in mention_sources(nlp, each)}
        finders = finders if extractors else set(stock_finders(nlp))
        pipes = [_first_member(each.pipe) for each in extractors]
        labels = frozenset(label for each in extractors for label in each.labels or ())
        raw_text = all(reads_raw_text(nlp, each) for each in extractors) if pipes else bool(finders)
        rules = {
            key: getattr(pipe.inventory, key)
            for pipe in pipes
            if isinstance(pipe, EventPipe)
            for key in ("splits", "with_arguments")
        }
        by_sentence = any(isinstance(pipe, SentenceRelationPipe) for pipe in pipes)

        stock, types = bool(finders) and _are_stock(nlp, finders), stock_types(nlp)
        own = [*syntax_components(nlp), *(finders if stock else ())]
        own = [name for name in own if not _is_transformer(nlp, name)]
        if parser is None and _can_lend(nlp, own):
            parser, base = model if is_package(model) else str(Path(model).absolute()), nlp
            _keep_only(base, own)
        else:
            parser = parser or Choices.parser
            base = load_parser(parser)
            stock = stock and bool(types) and types <= stock_types(base)
        mentions = "parser" if stock else "learn" if finders else "given"
        return cls(parser, base, mentions, labels, raw_text, by_sentence, rules)


def _first_member(pipe: Any) -> Any:
    return pipe.members[0] if isinstance(pipe, RelationEnsemble) else pipe


def _are_stock(nlp: Language, finders: set[str]) -> bool:
    """Whether the finders came ready made, write `doc.ents`, and are fast."""
    trained = any(isinstance(pipe, NetworkPipe) for _, pipe in nlp.components)
    frozen = {*nlp.config["training"]["frozen_components"]}
    for name in finders:
        pipe = nlp.get_pipe(name)
        learned = trained and getattr(pipe, "is_trainable", False) and name not in frozen
        if learned or isinstance(pipe, NetworkPipe) or name not in stock_finders(nlp):
            return False
    return not any(_is_transformer(nlp, name) for name in encoders(nlp, finders))


def _can_lend(nlp: Language, names: list[str]) -> bool:
    return bool(assigning(nlp, "token.dep")) and set(encoders(nlp, names)) <= set(names)


def _is_transformer(nlp: Language, name: str) -> bool:
    return "transformer" in nlp.get_pipe_meta(name).factory


def _keep_only(nlp: Language, names: list[str]) -> None:
    """An encoder that none of the others listens to goes too."""
    listeners = [name for name in names if not hasattr(nlp.get_pipe(name), "listening_components")]
    kept = {*listeners, *encoders(nlp, listeners)}
    # From the end, since an ensemble must go before its members.
    for name in reversed(nlp.component_names):
        if name not in kept:
            nlp.remove_pipe(name)
