"""The choices that a user makes about a conversion, and what a reader is given."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import PurePath
from types import ModuleType

from ..inputs.file import InputFile
from .report import ConversionReport

NEGATIVES = ("Other", "None", "NA", "no_relation", "No-rel", "not_related", "unrelated")
PARTS = ("train", "dev", "test")
UNITS = ("utf-16", "code-points", "graphemes")


@dataclass(frozen=True)
class Options:
    """Each is a flag of `spacy depre convert`, where its help says what it does."""

    format: str | None = None
    include: Sequence[str] = ()
    negative: Sequence[str] = ()
    positive: Sequence[str] = ()
    symmetric: Sequence[str] = ()
    annotator: Sequence[str] = ()
    rename: Sequence[str] = ()
    drop: Sequence[str] = ()
    rename_type: Sequence[str] = ()
    drop_type: Sequence[str] = ()
    offsets: str | None = None
    part: str | None = None
    mask_entities: bool = False
    drop_mentions: bool = False
    reparse: bool = False
    retokenize: bool = False

    def __post_init__(self) -> None:
        if self.offsets not in (None, *UNITS):
            raise ValueError(f"--offsets is {self.offsets!r}. Choose from: {', '.join(UNITS)}.")
        if self.part not in (None, *PARTS):
            raise ValueError(f"--part is {self.part!r}. Choose from: {', '.join(PARTS)}.")
        for flag, renames in (("--rename", self.rename), ("--rename-type", self.rename_type)):
            for rename in renames:
                if not re.search(r"\S\s*=\s*\S", rename):
                    raise ValueError(f"{flag} is {rename!r}. Give it as OLD=NEW.")

    def is_negative(self, label: str) -> bool:
        return fold(label) in self._negatives

    @cached_property
    def _negatives(self) -> set[str]:
        return {*map(fold, (*NEGATIVES, *self.negative))} - {*map(fold, self.positive)}


@dataclass
class ReaderContext:
    """All `sources`, for readers that need more than one, and the names of those `used`."""

    options: Options
    report: ConversionReport
    sources: list[InputFile]
    used: set[str] = field(default_factory=set)

    def beside(self, source: InputFile, suffix: str) -> InputFile | None:
        """Take the file that differs from `source` only in its suffix."""
        return self.take(source.path.with_suffix(suffix))

    def above(self, source: InputFile, name: str) -> InputFile | None:
        """Take the nearest file of this name in the folders that hold `source`."""
        return next(filter(None, (self.take(up / name) for up in source.path.parents)), None)

    def take(self, path: PurePath) -> InputFile | None:
        """The file at `path`, in any letter case, which then counts as used."""
        files = self._by_path.get(str(path).lower())
        if not files:
            return None
        found = max(files, key=lambda file: file.path.with_suffix("") == path.with_suffix(""))
        self.used.add(found.name)
        return found

    @cached_property
    def by_name(self) -> dict[str, InputFile]:
        """The files by their names, without their folders."""
        return {source.path.name: source for source in self.sources}

    @cached_property
    def _by_path(self) -> dict[str, list[InputFile]]:
        files = defaultdict(list)
        for source in self.sources:
            files[str(source.path).lower()].append(source)
        return files


def fold(label: str) -> str:
    """A label without its letter case and the separators between its words."""
    label = unicodedata.normalize("NFKC", label)
    return re.sub(r"(?<=\w)[-_ /](?=\w)", "", label.strip()).casefold()


def import_extra(module: str, extra: str, source: InputFile) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"{source.name} needs the `{extra}` extra. In spacy_depre's folder, run: "
            f'pip install ".[{extra}]"'
        ) from error
