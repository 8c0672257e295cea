"""Checks that the data has the parse that a component will meet in use."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Config

from ..annotations import get_info
from ..evaluation.extractors import ExtractorInfo
from ..pipeline.base import ExtractionPipe
from ..pipeline.interfaces import ReadsSyntax
from .config import pipeline_meta
from .diagnosis import Diagnosis, counted

Data = Mapping[str, Sequence[Doc]]


def has_syntax(extractor: ExtractorInfo, doc: Doc) -> bool:
    """Whether the Doc has the syntax that training reads."""
    if not isinstance(extractor.pipe, ReadsSyntax):
        return True
    return len(doc) < 2 or doc.has_annotation("DEP" if _reads_trees(extractor) else "SENT_START")


def check_parse(nlp: Language, extractor: ExtractorInfo, data: Data) -> Iterator[Diagnosis]:
    needed = "token.dep" if _reads_trees(extractor) else "token.is_sent_start"
    live = set(_assigning(nlp, needed)) & set(nlp.config["training"]["annotating_components"])
    for part, docs in data.items():
        if missing := sum(not has_syntax(extractor, doc) for doc in docs):
            lacking = "a parse" if _reads_trees(extractor) else "sentence boundaries"
            cost = " They will be parsed again in every epoch." if live else ""
            yield Diagnosis(
                "warning" if live else "error",
                f"{extractor.name} needs {lacking}, missing in {missing:,} of "
                f"{counted(len(docs), f'{part} document')}.{cost}",
                "Make the data with `spacy depre convert`, which parses it once.",
            )
    needs_parse = isinstance(extractor.pipe, ReadsSyntax) and extractor.pipe.needs_parse
    if needs_parse and not _assigning(nlp, "token.dep"):
        yield Diagnosis(
            "warning",
            f"The pipeline has no parser, so {extractor.name} will fail on raw text.",
            "Write the config with `spacy depre init-config`, which adds one.",
        )


def check_parser(nlp: Language, written: Config, data: Data) -> Iterator[Diagnosis]:
    sources = [written["components"][name].get("source") for name in _assigning(nlp, "token.dep")]
    meta = pipeline_meta(sources[0]) if sources and sources[0] else None
    # A pipeline that carries a frozen parser does not record where it came from.
    if meta is None or meta["name"] == "pipeline":
        return
    own = f"{meta['lang']}_{meta['name']}-{meta['version']}"
    for part, docs in data.items():
        for parser, number in Counter(get_info(doc).parser for doc in docs).items():
            if parser not in (None, own):
                supplied = parser == "supplied"
                origin = "the corpus's own trees" if supplied else f"a parse by {parser}"
                yield Diagnosis(
                    "warning",
                    f"The {part} data has {origin} in {counted(number, 'document')}, but {own} "
                    f"will parse raw text, and the model will do worse there.",
                    f"Convert the data again with --parser {sources[0]}"
                    + (" --reparse." if supplied else ", or give `init-config` the data's parser."),
                )


def _reads_trees(extractor: ExtractorInfo) -> bool:
    """Some networks read trees in training that they do not need afterwards."""
    pipe = extractor.pipe
    if isinstance(pipe, ExtractionPipe):
        return pipe.model.attrs["syntax"].tree != "chain"
    return isinstance(pipe, ReadsSyntax) and pipe.needs_parse


def _assigning(nlp: Language, attribute: str) -> list[str]:
    return [name for name in nlp.pipe_names if attribute in nlp.get_pipe_meta(name).assigns]
