"""Checks of the config alone: its corpus readers, and the pipelines that it borrows from."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy import util
from spacy.language import Language
from thinc.api import Config, Model

from .diagnosis import Diagnosis, listed

READER = "spacy_depre.Corpus.v1"
ERASING = ("gold_preproc", "max_length", "augmenter")


def pipeline_meta(name: str) -> dict[str, Any] | None:
    """The meta.json of a package or folder, or None if there is no such pipeline."""
    path = (util.get_package_path(name) if util.is_package(name) else Path(name)) / "meta.json"
    return util.load_meta(path) if path.exists() else None


def corpus_block(config: Config, part: str) -> dict[str, Any]:
    return util.dot_to_object(config, config["training"][f"{part}_corpus"])


def check_installed(config: Config) -> Iterator[Diagnosis]:
    sources = {block.get("source") for block in config.get("components", {}).values()}
    for name in sorted(filter(None, {*sources, config.get("initialize", {}).get("vectors")})):
        if not name.startswith("blank:") and pipeline_meta(name) is None:
            yield Diagnosis(
                "error",
                f"The config takes components or vectors from {name!r}, which is not here.",
                f"Run `python -m spacy download {name}`, or correct the name or path.",
            )


def check_readers(config: Config) -> Iterator[Diagnosis]:
    for part in ("train", "dev"):
        block = corpus_block(config, part)
        if block.get("@readers") != "spacy.Corpus.v1":
            continue
        remedy = f'Set @readers = "{READER}", with only `path` and `mentions`.'
        if erasing := [key for key in ERASING if block.get(key)]:
            message = (
                f"The {part} corpus sets {listed(erasing)}, which erases relations and events."
            )
            yield Diagnosis("error", message, remedy)
        else:
            message = (
                f"spacy.Corpus.v1 gives the model none of the {part} data's parse or mentions."
            )
            yield Diagnosis("warning", message, remedy)


def check_vectors(nlp: Language, written: Config) -> Iterator[Diagnosis]:
    """`written` is the config before the sourced components were copied into it."""
    name = nlp.config.interpolate()["initialize"]["vectors"]
    vectors = _vectors(name) if name else None
    for component, pipe in nlp.pipeline:
        source = written["components"][component].get("source")
        model = getattr(pipe, "model", None)
        nodes = list(model.walk()) if isinstance(model, Model) else []
        required = any(node.name == "static_vectors" for node in nodes)
        if not required and not any(node.attrs.get("static_vectors") for node in nodes):
            continue
        if source and (trained_with := _vectors(source)) and trained_with != vectors:
            yield Diagnosis(
                "error",
                f"{component} was trained with the vectors of {source}, and gives garbage "
                f"without them.",
                f'Set [initialize] vectors = "{source}".',
            )
        elif not vectors:
            yield Diagnosis(
                "error" if required else "warning",
                f"{component} reads word vectors, but "
                + (f"{name} has none." if name else "the config names none."),
                "Accuracy depends on them. Convert the data, and run `init-config`, with a "
                "--parser that has vectors, such as en_core_web_lg.",
            )


def _vectors(name: str) -> dict[str, Any] | None:
    described = (pipeline_meta(name) or {}).get("vectors", {})
    shape = {key: described.get(key) for key in ("width", "vectors", "keys")}
    return shape if shape["vectors"] else None
