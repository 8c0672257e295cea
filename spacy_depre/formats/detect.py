"""Finding an input's files, and telling their format by their content."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path

from ..inputs.file import InputFile
from ..inputs.listing import list_files
from ..inputs.results import RESULTS, VERDICTS
from .readers import READERS
from .readers.inception import without_project_files
from .report import ConversionReport

# A file that passes for one of these and for another format is in the other. Such files also lie
# beside a corpus as copies or results, so in a folder they give way too, the last one first.
GIVING_WAY = ("bioc", "uima", "triples", "opennre", "pairs", "docbin")

TEXT_SUFFIXES = (".txt", ".tsv", ".csv", ".xml", ".xmi")

STANDOFF = (".txt", ".ann", ".a1", ".a2")
# What a single file may need from its folder: UIMA's types, brat's roles, and our brat index.
SHARED_FILES = {".xmi": ("typesystem.xml",), ".ann": ("annotation.conf", "spacy_depre.json")}

WAY_IN = (
    "For any other format, write our jsonl, with one line for each document (docs/jsonl.md):\n"
    '{"text": "A buys B", "relations": [{"label": "buys", "args": '
    '[{"start": 0, "end": 1}, {"start": 7, "end": 8}]}]}'
)


def list_sources(path: Path, include: Sequence[str], report: ConversionReport) -> list[InputFile]:
    # Of a folder that was reviewed, only what a person has judged is annotation.
    if not include and all((path / name).is_file() for name in (RESULTS, VERDICTS)):
        path /= VERDICTS
    return without_project_files(path, list_files(path, report.skip, include, _partners))


def _partners(file: Path) -> list[Path]:
    """The files beside `file` without which it cannot be read, in any letter case."""
    suffix = file.suffix.lower()
    names = {f"{file.stem}{other}".lower() for other in STANDOFF if suffix in STANDOFF}
    if not names and suffix not in SHARED_FILES:
        return []
    beside = list(file.parent.iterdir())
    partners = [other for other in beside if other.name.lower() in names]
    partners = [other for other in partners if other.stem == file.stem and other != file] or [
        other for other in partners if other.suffix.lower() != suffix
    ]
    shared = {n for each in (file, *partners) for n in SHARED_FILES.get(each.suffix.lower(), ())}
    partners += [other for other in beside if other.name.lower() in shared]
    return list(filter(Path.is_file, partners))


def detect(path: Path, sources: list[InputFile], name: str | None) -> tuple[str, list[InputFile]]:
    """The format's name, which the user may have given, and the files that are in it."""
    if name is None:
        name = _guess(path, sources)
    elif (name := name.lower().replace("_", "-")) not in READERS:
        raise ValueError(f"There is no format {name!r}. Choose from: {', '.join(READERS)}.")
    claimed = [source for source in sources if READERS[name].recognizes(source)]
    if not claimed and len(sources) > 1:
        _check_readable(sources)
        raise ValueError(f"No file in {path} is in the format {name}. Check --format and the path.")
    suffixes, names = {s.suffix for s in claimed}, {s.name for s in claimed}
    _check_readable([s for s in sources if s.suffix in suffixes and s.name not in names])
    return name, claimed or sources


def other_format(source: InputFile) -> str | None:
    """The format of a file that was not read, if it has one."""
    try:
        return next((name for name, reader in READERS.items() if reader.recognizes(source)), None)
    except ValueError:
        return None


def _guess(path: Path, sources: list[InputFile]) -> str:
    found = {
        name: first
        for name, reader in READERS.items()
        if name not in GIVING_WAY and (first := next(filter(reader.recognizes, sources), None))
    }
    if "spouse" in found:
        # Its texts come with brat files, which hold none of its labels.
        found.pop("brat", None)
    if len(found) > 1:
        choices = ", ".join(f"{name} ({source.name})" for name, source in found.items())
        raise ValueError(
            f"{path} could be: {choices}. Choose with --format or --include, or give each as an "
            f"input of its own."
        )
    for name in found or GIVING_WAY:
        if found or any(map(READERS[name].recognizes, sources)):
            return name
    _check_readable(sources)
    if not any(source.opening.strip() for source in sources):
        raise ValueError(f"{path} is empty. Export the annotations again.")
    if len(sources) == 1 and sources[0].suffix in (".csv", ".xls", ".ods"):
        return "pairs"  # Its reader says what the table lacks.
    raise ValueError(
        f"Cannot tell the format of {path}. Name it with --format: {', '.join(READERS)}. {WAY_IN}"
    )


def _check_readable(sources: list[InputFile]) -> None:
    """Raise for a file that seems meant as data, so that a broken one never passes as a stray."""
    for source in sources:
        if source.suffix in (".json", ".jsonl") or (len(sources) == 1 and source.is_json):
            deque(source.values(), maxlen=0)
        elif source.suffix in TEXT_SUFFIXES and "readme" not in source.path.name.lower():
            source.text()
