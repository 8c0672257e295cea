"""All the checks of one config, each as soon as what it needs is known to be sound."""

from collections.abc import Iterator, Sequence
from typing import Any

from spacy import util
from spacy.language import Language
from spacy.training import Example
from spacy.training.initialize import load_vectors_into_model
from spacy.vectors import Vectors
from thinc.api import Config

from ..annotations.finders import mention_finders
from ..evaluation.extractors import ExtractorInfo, describe_extractors, no_extractor
from ..ml.adapter import is_built
from ..pipeline.base import ExtractionPipe
from ..pipeline.interfaces import Initializable, undeclared_names
from ..training import callbacks  # noqa: F401 (registers what generated configs name)
from .bad_input import is_bad_input
from .ceiling import check_ceiling
from .config import READER, check_installed, check_readers, check_vectors, corpus_block
from .data import (
    check_details,
    check_labels,
    check_mention_types,
    check_negatives,
    check_overlap,
    check_samples,
    missing_types,
)
from .diagnosis import Diagnosis, counted, listed
from .syntax import check_parse, check_parser, has_syntax

PARTS = ("train", "dev")


def check_config(written: Config) -> Iterator[Diagnosis]:
    """Give `written` as it was loaded, without interpolation."""
    resolved = written.interpolate()
    if missing := list(check_installed(resolved)):
        yield from missing
        return
    nlp = util.load_model_from_config(written, auto_fill=True)
    config, extractors = nlp.config.interpolate(), describe_extractors(nlp)
    frozen = config["training"]["frozen_components"]
    yield from _check_extractors(nlp, extractors, frozen)
    for part in PARTS:
        if corpus_block(config, part).get("path", "") is None:
            raise ValueError(f"The {part} corpus has no path. Pass --paths.{part}.")
    yield from check_readers(config)
    yield from check_vectors(nlp, resolved)

    # Sourcing a component leaves the keys of its pipeline's vectors behind, without their rows.
    nlp.vocab.vectors = Vectors()
    if vectors := config["initialize"]["vectors"]:
        load_vectors_into_model(nlp, vectors)
    data = {part: [eg.reference for eg in _read(nlp, config, part, whole=True)] for part in PARTS}
    if empty := [part for part in PARTS if not data[part]]:
        yield Diagnosis("error", f"The {empty[0]} data has no text.", f"Check --paths.{empty[0]}.")
        return
    sizes = [counted(len(docs), f"{part} document") for part, docs in data.items()]
    yield Diagnosis("good", f"Read {' and '.join(sizes)}.")
    yield from check_overlap(data["train"], data["dev"])
    yield from check_samples(data["dev"])
    yield from check_parser(nlp, resolved, data)
    for extractor in extractors:
        if extractor.name in frozen:
            continue
        yield from check_parse(nlp, extractor, data)
        try:
            _initialize(nlp, config, extractor)
            yield from _check_mentions(nlp, config, extractor)
            yield from check_labels(extractor, data["train"], data["dev"])
            yield from check_details(extractor, data["train"], data["dev"])
            yield from check_negatives(extractor, data["train"])
            missing_here = missing_types(nlp, extractor, data["train"])
            yield from check_mention_types(nlp, extractor, missing_here)
            for part, docs in data.items():
                parsed = [doc for doc in docs if has_syntax(extractor, doc)]
                yield from check_ceiling(extractor, part, parsed, missing_here)
        except ValueError as error:  # A component's own errors give their remedy.
            if not is_bad_input(error):
                raise
            yield Diagnosis("error", str(error))


def _check_extractors(
    nlp: Language, extractors: Sequence[ExtractorInfo], frozen: Sequence[str]
) -> Iterator[Diagnosis]:
    if not extractors and not undeclared_names(nlp):
        raise ValueError(no_extractor(nlp))
    if not extractors:
        yield Diagnosis(
            "warning",
            f"No component declares relations or events, so the labels go unchecked. Does "
            f"{listed(undeclared_names(nlp))} write them?",
            'Register it with assigns=["doc._.relations"] or assigns=["doc._.events"].',
        )
    elif all(extractor.name in frozen for extractor in extractors):
        message = "Every relation and event component is frozen, so none will learn."
        remedy = "Take one out of [training] frozen_components."
        others_learn = any(
            getattr(pipe, "is_trainable", False) and name not in frozen
            for name, pipe in nlp.pipeline
        )
        yield Diagnosis("warning" if others_learn else "error", message, remedy)


def _read(nlp: Language, config: Config, part: str, *, whole: bool = False) -> list[Example]:
    """With `whole`, documents are not cut into sentences, which would hide what links them."""
    block = dict(corpus_block(config, part))
    if block["@readers"] == "spacy_depre.Corpus.v2":
        # It has the same answers as version 1, which parses nothing again.
        kept: dict[str, Any] = {
            key: block[key] for key in ("path", "mentions", "sentences", "limit") if key in block
        }
        block = {"@readers": READER, **kept}
    if whole and block.get("sentences"):
        block["sentences"] = False
    return list(util.registry.resolve({"corpus": block})["corpus"](nlp))


def _initialize(nlp: Language, config: Config, extractor: ExtractorInfo) -> None:
    """Have the component learn its labels and types, as training would."""
    pipe = extractor.pipe
    if isinstance(pipe, ExtractionPipe) and is_built(pipe.model):
        pipe.extend(_read(nlp, config, "train"))
    elif isinstance(pipe, Initializable):
        train = _read(nlp, config, "train")
        settings = config["initialize"]["components"].get(extractor.name, {})
        pipe.initialize(lambda: train, nlp=nlp, **util.registry.resolve(settings))


def _check_mentions(nlp: Language, config: Config, extractor: ExtractorInfo) -> Iterator[Diagnosis]:
    dev = corpus_block(config, "dev")
    stock_reader = dev.get("@readers") == "spacy.Corpus.v1"
    withheld = stock_reader or dev.get("mentions") is False or dev.get("raw_text")
    if withheld and extractor.needs_mentions and not mention_finders(nlp, extractor.name):
        key = extractor.spans_key
        place = "doc.ents" if key is None else f"doc.spans[{key!r}]"
        yield Diagnosis(
            "error",
            f"{extractor.name} will get no mentions in dev: the reader withholds them, and no "
            f"component before it writes {place}.",
            "Set mentions = true in [corpora], or run `init-config` with --mentions learn.",
        )
