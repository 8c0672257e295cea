"""The ready pipeline `general`: spaCy's English parser, the resolvers, and a model that we trained.

The model's folder has its settings in `config.cfg`, its labels in `labels.json`, and its weights.
spaCy imports this module for every pipeline, so each function imports what it needs when called.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

GENERAL = "general"
FOLDER = Path(__file__).parent / GENERAL
PARSER = "en_core_web_lg"
VECTORS = (342_918, 300)
EXTRACTOR = "general_relex"
NAME_FINDER = "name_finder"
# Ours, spaCy's, and spaCy's with a transformer that overrules it.
FINDERS = (NAME_FINDER, "ner", "transformer_ner")
# They give parts of speech and lemmas, which nothing here reads.
UNREAD = ["attribute_ruler", "lemmatizer"]


def load(name: str | Path = GENERAL, *, finder: str = NAME_FINDER) -> Language:
    """The ready pipeline for "general", unless a pipeline's folder has that name.

    Any other name goes to `spacy.load`. `finder` is one of `FINDERS`.
    """
    if is_ready(name):
        return load_ready(FOLDER, load_base(finder))
    if finder != NAME_FINDER:
        raise ValueError(f"`finder` is for {GENERAL!r}, and {str(name)!r} has its own.")
    return spacy.load(name)


def is_ready(name: str | Path) -> bool:
    """Whether `name` means the ready pipeline. Only a pipeline's folder hides it."""
    return name == GENERAL and not Path(name, "config.cfg").exists()


def has_ready_vectors(vocab: Vocab) -> bool:
    """Whether these are the vectors that the package's weights were trained on."""
    return vocab.lang == "en" and vocab.vectors.shape == VECTORS


def require_parser() -> None:
    if not spacy.util.is_package(PARSER):
        raise OSError(
            f"The ready pipeline needs spaCy's {PARSER}, which is not installed. Run "
            f"`python -m spacy download {PARSER}`, or `conda install -c conda-forge "
            f"spacy-model-{PARSER}`."
        )


def use_finder(nlp: Language, finder: str) -> None:
    """Change how one of spaCy's own pipelines finds names."""
    if finder not in FINDERS:
        raise ValueError(f"The finder is {finder!r}. Give one of {', '.join(FINDERS)}.")
    if finder == NAME_FINDER:
        if "ner" in nlp.component_names:
            nlp.remove_pipe("ner")
        nlp.add_pipe(finder, first=True)
    elif "ner" not in nlp.pipe_names:
        raise ValueError(f"The finder {finder} needs a parser with `ner`, not {nlp.pipe_names}.")
    elif finder != "ner":
        nlp.add_pipe(finder, after="ner")


def load_base(finder: str = NAME_FINDER) -> Language:
    """All of the ready pipeline but its extractor."""
    from ..facts.factories import add_fact_pipes
    from ..ml.stock import speed_up
    from ..pipeline.whitespace import add_layout_pipes

    require_parser()
    unused = ["senter", "ner"] if finder == NAME_FINDER else ["senter"]
    nlp = speed_up(spacy.load(PARSER, exclude=unused, disable=UNREAD))
    use_finder(nlp, finder)
    add_layout_pipes(nlp)
    if finder == NAME_FINDER:
        nlp.add_pipe("hide_sentences", after=NAME_FINDER)
        nlp.add_pipe("restore_sentences", before="restore_whitespace")
    nlp.add_pipe("anaphora_resolver", config={"relatives": True})
    add_fact_pipes(nlp)
    # `--continue-from` leaves these alone, and `distill` lends them to a student.
    nlp.config["training"].update(frozen_components=nlp.pipe_names, annotating_components=[])
    return nlp


def add_extractor(nlp: Language, block: Mapping[str, Any]) -> Any:
    """Add an untrained component from its `block` of a config."""
    config = {key: value for key, value in block.items() if key != "factory"}
    return nlp.add_pipe(block["factory"], EXTRACTOR, before="fact_qualifier", config=config)


def load_ready(folder: Path, base: Language | None = None) -> Language:
    from safetensors.numpy import load_file

    from ..ml.adapter import set_weights

    nlp = base or load_base()
    config = spacy.util.load_config(folder / "config.cfg")
    pipe = add_extractor(nlp, config["components"][EXTRACTOR])
    sample = Doc(nlp.vocab, words=["sample"])
    labels = srsly.read_json(folder / "labels.json")
    pipe.initialize(lambda: [Example(sample, sample)], nlp=nlp, labels=labels)
    set_weights(pipe.model, load_file(folder / "weights.safetensors"))
    nlp.config["training"]["score_weights"] = nlp.get_pipe_meta(EXTRACTOR).default_score_weights
    nlp.meta.update(srsly.read_json(folder / "meta.json"))
    return nlp
