"""The public texts that verdicts point into, by id.

Only `OPEN` ones are trained on. The news sets thresholds, or is kept for the reported figures.
"""

import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import acquisitions, knowledgenet
from benchmarks.pronouns import read_article
from spacy_depre.formats.corpus import read_corpus
from spacy_depre.formats.options import Options
from spacy_depre.formats.report import ConversionReport
from spacy_depre.inputs.file import InputFile

Texts = Iterator[tuple[str, str]]
FOLDS = "knowledgenet/human_readable-v10-notest.zip"


def _folds(corpora: Path) -> Texts:
    for part in ("train", "dev"):
        yield from ((str(each.id), each.text) for each in knowledgenet.read(corpora / FOLDS, part))


def _unlabelled(corpora: Path) -> Texts:
    [path] = (corpora / "knowledgenet").glob("test-no-facts.json*")
    for _, each in InputFile.at(path).values():
        yield str(each["documentId"]), each["documentText"]


def _redocred(corpora: Path) -> Texts:
    records = read_corpus(corpora / "redocred", Options(format="docred"), ConversionReport())
    return ((str(number), record.text) for number, (_, record) in enumerate(records))


def _gum(corpora: Path) -> Texts:
    """The source's archive has more documents than these, which no verdict names."""
    with tarfile.open(corpora / "gum/gum.tar.gz") as archive:
        for name in sorted(archive.getnames()):
            path = Path(name)
            is_wanted = path.match("dep/GUM_*.conllu") and path.stem.split("_")[1] in GUM_GENRES
            if is_wanted and (file := archive.extractfile(name)):
                yield path.stem[4:], read_article(path.stem, file.read().decode()).text


def _signal(corpora: Path, part: int) -> Texts:
    """One of six parts of SPOUSE's news articles."""
    with zipfile.ZipFile(corpora / "spouse/brat_spouse.zip") as archive:
        for path in sorted(map(Path, archive.namelist())):
            is_text = path.parts[:2] == ("spouse", "train") and path.suffix == ".txt"
            if is_text and zlib.crc32(path.stem.encode()) % 6 == part:
                yield path.stem[:8], archive.read(path.as_posix()).decode()


def _deals(corpora: Path, part: str) -> Texts:
    return ((str(each.id), each.text) for each in acquisitions.read(corpora / "acquisitions", part))


GUM_GENRES = ("bio", "interview", "news")
OPEN: dict[str, Callable[[Path], Texts]] = {
    "folds": _folds,
    "unlabelled": _unlabelled,
    "redocred": _redocred,
    "gum": _gum,
}
NEWS: dict[str, Callable[[Path], Texts]] = {
    "news-dev": lambda corpora: _signal(corpora, 0),
    "deals-dev": lambda corpora: _deals(corpora, "train"),
    "news-test": lambda corpora: _signal(corpora, 1),
    "deals-test": lambda corpora: _deals(corpora, "test"),
}


def read_texts(corpora: Path, source: str) -> dict[str, str]:
    return dict((OPEN | NEWS)[source](corpora))
