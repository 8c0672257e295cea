"""What a student takes over from its teacher: the parser, and the way to get mentions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import is_package

from ..annotations.finders import entity_finders, found_types, mention_finders
from ..evaluation.components import (
    encoders,
    load_pipeline,
    reads_raw_text,
    syntax_components,
)
from ..evaluation.extractors import describe_extractors, no_extractor
from ..formats.parser import assigning
from ..formats.parser import load_pipeline as load_parser
from ..pipeline.factories import FACTORIES
from ..pipeline.interfaces import undeclared_names
from ..ready import PARSER, is_ready
from ..teachers.base import Teacher
from ..teachers.llm import LLMRelations
from ..teachers.schema import Definition
from ..teachers.zeroshot import ZeroShotRelations
from ..training.choices import Choices

# A component that puts questions to a slow model.
Asker = ZeroShotRelations | LLMRelations


@dataclass(frozen=True)
class TeacherTraits:
    """`parser` names the pipeline that `base` is loaded from, whose components the student borrows.

    mentions: learn, parser or given, as in `init-config`. labels: all that the teacher knows.
    raw_text: the teacher needs nothing but text. by_sentence: it links nothing across sentences.
    event_rules: how the teacher splits a trigger's arguments into events.
    chat_relations: the relations about which it asks a chat model.
    asks: it has an `Asker`. aimed: its only one, if questions can be chosen for that.
    """

    parser: str
    base: Language
    mentions: str
    labels: frozenset[str]
    raw_text: bool
    by_sentence: bool
    event_rules: dict[str, Any]
    chat_relations: list[Definition]
    asks: bool
    aimed: Asker | None

    @classmethod
    def of(cls, model: str, parser: str | None) -> "TeacherTraits":
        """Without a `parser`, the teacher's own serves, unless that needs a transformer."""
        nlp = load_pipeline(model)
        extractors = describe_extractors(nlp)
        if not extractors and not undeclared_names(nlp):
            raise ValueError(no_extractor(nlp))
        finders = {name for each in extractors for name in mention_finders(nlp, each.name)}
        finders = finders if extractors else set(entity_finders(nlp))
        pipes = [each.pipe for each in extractors]
        labels = frozenset(label for each in extractors for label in each.labels or ())
        raw_text = all(reads_raw_text(nlp, each) for each in extractors) if pipes else bool(finders)
        rules = {
            key: getattr(pipe.inventory, key)
            for pipe in _made_by(nlp, "dbrnn_events")
            for key in ("splits", "with_arguments")
        }
        by_sentence = any(getattr(pipe, "by_sentence", False) for pipe in pipes)
        chats = _made_by(nlp, "llm_relex")
        asked = [each for chat in chats for each in chat.schema.relations.values()]
        asking = bool(askers(nlp)), _aimed(nlp, pipes)

        stock, types = bool(finders) and _are_stock(nlp, finders), _stock_types(nlp)
        own = [*syntax_components(nlp), *(finders if stock else ())]
        own = [name for name in own if not _is_transformer(nlp, name)]
        if parser is None and _can_lend(nlp, own):
            parser, base = model if is_package(model) else str(Path(model).absolute()), nlp
            parser = PARSER if is_ready(model) else parser
            _keep_only(base, own)
        else:
            parser = parser or Choices.parser
            base = load_parser(parser)
            stock = stock and bool(types) and types <= _stock_types(base)
        mentions = "parser" if stock else "learn" if finders else "given"
        return cls(parser, base, mentions, labels, raw_text, by_sentence, rules, asked, *asking)


def askers(nlp: Language) -> list[Asker]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Asker)]


def _aimed(nlp: Language, extractors: list[Any]) -> Asker | None:
    """Its claims must be known before it is asked, and no other component may need whole texts."""
    found = askers(nlp)
    if len(found) != 1 or not getattr(found[0], "needs_mentions", True) or undeclared_names(nlp):
        return None
    return found[0] if all(isinstance(pipe, Teacher) for pipe in extractors) else None


def _made_by(nlp: Language, factory: str) -> list[Any]:
    return [pipe for name, pipe in nlp.pipeline if nlp.get_pipe_meta(name).factory == factory]


def _stock_types(nlp: Language) -> set[str]:
    return found_types(nlp, entity_finders(nlp)) or set()


def _are_stock(nlp: Language, finders: set[str]) -> bool:
    """Whether the finders came ready made, write `doc.ents`, and are fast."""
    networks = (*FACTORIES, "mention_finder")
    ours = {name for name in nlp.component_names if nlp.get_pipe_meta(name).factory in networks}
    frozen = {*nlp.config["training"]["frozen_components"]}
    for name in finders:
        learned = ours and getattr(nlp.get_pipe(name), "is_trainable", False) and name not in frozen
        if learned or name in ours or name not in entity_finders(nlp):
            return False
    return not any(_is_transformer(nlp, name) for name in (*finders, *encoders(nlp, finders)))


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
