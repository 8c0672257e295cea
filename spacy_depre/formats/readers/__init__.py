"""One module for each format."""

from collections.abc import Iterator
from typing import Protocol

from ...inputs.file import InputFile
from ..draft import Draft
from ..options import ReaderContext
from . import (
    acquisitions,
    bioc,
    brat,
    docbin,
    doccano,
    docred,
    dygie,
    jsonl,
    knowledgenet,
    label_studio,
    nary,
    oneie,
    opennre,
    pairs,
    prodigy,
    pubtator,
    review,
    semeval,
    spert,
    spouse,
    tacred,
    triples,
    ubiai,
    uima,
    webanno,
)


class Reader(Protocol):
    def recognizes(self, source: InputFile) -> bool:
        """Whether the file looks like this format."""

    def read(self, source: InputFile, context: ReaderContext) -> Iterator[Draft]:
        """The file's documents. A ValueError names the line that cannot be parsed."""


READERS: dict[str, Reader] = {
    "semeval": semeval,
    "tacred": tacred,
    "spouse": spouse,
    "dygie": dygie,
    "spert": spert,
    "oneie": oneie,
    "pubtator": pubtator,
    "docred": docred,
    "nary": nary,
    "knowledgenet": knowledgenet,
    "acquisitions": acquisitions,
    "brat": brat,
    "prodigy": prodigy,
    "label-studio": label_studio,
    "doccano": doccano,
    "webanno": webanno,
    "jsonl": jsonl,
    "ubiai": ubiai,
    "uima": uima,
    "bioc": bioc,
    "opennre": opennre,
    "triples": triples,
    "pairs": pairs,
    "docbin": docbin,
    "verdicts": review,
}
