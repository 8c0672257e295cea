"""Loading the pipeline that tokenises, tags and parses."""

from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.language import Language

ANSWERS = ("doc.ents", "doc.spans", "doc.cats", "doc._.relations", "doc._.events")


def load_pipeline(name: str, exclude: Sequence[str] = ()) -> Language:
    if not (name.startswith("blank:") or Path(name).exists() or spacy.util.is_package(name)):
        raise OSError(
            f"The parser {name!r} is not installed. Run `python -m spacy download {name}`, or "
            f"name another with --parser."
        )
    nlp = spacy.load(name, exclude=exclude)
    if not any(hasattr(pipe, "model") for _, pipe in nlp.pipeline):
        return nlp
    from ..ml.stock import speed_up

    return speed_up(nlp)


def load_parser(name: str) -> Language:
    """The pipeline `name`, without the components that would annotate mentions or answers."""
    nlp = load_pipeline(name, exclude=["ner"])
    for pipe in nlp.pipe_names:
        assigns = nlp.get_pipe_meta(pipe).assigns
        if any(attr.startswith(ANSWERS) for attr in assigns):
            nlp.disable_pipe(pipe)
    if not assigning(nlp, "token.is_sent_start"):
        nlp.add_pipe("sentencizer")
    return nlp


def assigning(nlp: Language, attribute: str) -> list[str]:
    return [pipe for pipe in nlp.pipe_names if attribute in nlp.get_pipe_meta(pipe).assigns]


def parser_name(nlp: Language) -> str | None:
    """As in "en_core_web_lg-3.8.0", or None for a pipeline that does not parse."""
    if not assigning(nlp, "token.dep"):
        return None
    return f"{nlp.lang}_{nlp.meta['name']}-{nlp.meta['version']}"
