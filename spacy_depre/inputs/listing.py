"""Finding the files in folders and archives. Nothing is unpacked to disk."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO, NoReturn

from .archives import ReadMember, archive_members, is_archive
from .file import MAX_BYTES, InputFile

MAX_ARCHIVE_DEPTH = 4

BROKEN_LINK = "link that leads to no file, or out of its archive"
REPEATED_FOLDER = "link to a folder that is read already, or holds the input"
REPEATED_MEMBER = "earlier member of an archive with the same name"

Paths = Path | str | Sequence[Path | str]
# Hears of what is left out: what kind of thing it is, and its name.
Skip = Callable[[str, str], None]


class BrokenLink(ValueError):
    pass


class SkippedFiles:
    """A `Skip` that counts each kind, and keeps an example of it."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def __call__(self, kind: str, name: str) -> None:
        self._counts[kind] += 1
        self._examples.setdefault(kind, name)

    def messages(self) -> list[str]:
        return [
            f"Not read: {count:,} × {kind}, such as {self._examples[kind]}"
            for kind, count in self._counts.most_common()
        ]


def as_paths(paths: Paths) -> tuple[Path, ...]:
    return tuple(map(Path, [paths] if isinstance(paths, Path | str) else paths))


def ignore(kind: str, name: str) -> None:
    """A `Skip` for a pass over the input that another pass reports on."""


def walk_files(
    paths: Paths, skip: Skip = ignore, *, without: Sequence[Path] = ()
) -> Iterator[InputFile]:
    """The files at `paths`, but for those `without`, in the same order in every run.

    A member of an archive must be read before the next file is taken. A damaged archive is
    given as a file, which raises a ValueError when it is opened.
    """
    inputs = _distinct(as_paths(paths))
    names = [path.resolve().name if path.is_dir() else path.name for path in inputs]
    for path, name in zip(inputs, names, strict=True):
        # An id tells the inputs apart with as little of their paths as will do.
        name = name if names.count(name) == 1 else path.as_posix()
        for file in walk_folder(path, skip, without):
            if file == path:
                id_ = name
            else:
                inner = file.relative_to(path).as_posix()
                id_ = inner if len(inputs) == 1 else f"{name}/{inner}"
            yield from _Unpacker().files(InputFile.at(file, id_))


def list_files(
    path: Path,
    skip: Skip = ignore,
    include: Sequence[str] = (),
    partners: Callable[[Path], Iterable[Path]] = lambda file: (),
) -> list[InputFile]:
    """All the files at `path` in order of name, with the members of archives in memory.

    `include` has patterns for the names. `partners` gives the files without which a single
    file cannot be read.
    """
    _check(path)
    root = path if path.is_dir() else path.parent
    files: dict[str, InputFile] = {}
    for each in walk_folder(path, skip) if path.is_dir() else [path, *partners(path)]:
        bytes_left = MAX_BYTES
        for file in _Unpacker(include).files(InputFile.at(each, each.relative_to(root).as_posix())):
            try:
                bytes_left -= 0 if file.on_disk else file.open().seek(0, os.SEEK_END)
            except BrokenLink:
                skip(BROKEN_LINK, file.name)
                continue
            if bytes_left < 0:
                raise ValueError(
                    f"{each} holds more than {MAX_BYTES >> 30} GiB. Pick files with --include."
                )
            if file.name in files:
                skip(REPEATED_MEMBER, file.name)
            files[file.name] = file
    if not files:
        matching = f" that matches --include {' or '.join(include)}" if include else ""
        raise FileNotFoundError(f"{path} holds no file{matching}. Check the path.")
    return [files[name] for name in sorted(files)]


def walk_folder(root: Path, skip: Skip = ignore, without: Sequence[Path] = ()) -> Iterator[Path]:
    """The files at or under `root` that are not hidden: a folder's own, and then its folders'.

    Links to folders are followed last, and only to folders that were not yet read.
    """
    if not root.is_dir():
        yield root
        return
    folders, seen = [root], set(root.resolve().parents)
    links: list[Path] = []
    unwanted = {path.resolve() for path in without}
    while folders or links:
        folder = (folders or links).pop()
        if (place := folder.resolve()) in seen:
            skip(REPEATED_FOLDER, str(folder))
            continue
        seen.add(place)
        inner: list[Path] = []
        for name in sorted(entry.name for entry in folder.iterdir() if not _hidden(entry.name)):
            if place / name in unwanted:
                continue
            if (entry := folder / name).is_file():
                yield entry
            elif entry.is_dir():
                (links if entry.is_symlink() else inner).append(entry)
            else:
                skip(BROKEN_LINK, str(entry))
        folders += reversed(inner)


def _check(path: Path) -> None:
    if not (path.is_file() or path.is_dir()):
        raise FileNotFoundError(f"There is no file or folder at {path}. Check the path.")


def _distinct(paths: Sequence[Path]) -> list[Path]:
    """An input that is given twice, or lies in another, is read once."""
    places: dict[Path, Path] = {}
    for path in paths:
        _check(path)
        places.setdefault(path.resolve(), path)

    def is_inside(place: Path) -> bool:
        return any(
            folder in places and not _hidden(place.relative_to(folder).as_posix())
            for folder in place.parents
        )

    return [path for place, path in places.items() if not is_inside(place)]


def _hidden(name: str) -> bool:
    """Office programs mark a file that is open with one whose name begins with `~$`."""
    parts = PurePosixPath(name).parts if "/" in name else [name]
    return any((p.startswith((".", "~$")) and p != "..") or p == "__MACOSX" for p in parts)


@dataclass(frozen=True)
class _Unpacker:
    """With patterns to `include`, it gives only what matches, or lies in an archive that does."""

    include: Sequence[str] = ()

    def files(self, file: InputFile, depth: int = 1) -> Iterator[InputFile]:
        if not is_archive(file.name):
            yield from [file] if self._includes(file.id) else []
            return
        unpacker = _Unpacker() if self._includes(file.id) else self
        try:
            if depth > MAX_ARCHIVE_DEPTH:
                raise ValueError(
                    f"{file.name} is more than {MAX_ARCHIVE_DEPTH} archives deep. Unpack it."
                )
            with file.open() as archive:
                for member, read in archive_members(file.name, archive):
                    if not _hidden(member):
                        yield from unpacker.files(_member(file, member, read), depth + 1)
        except (ValueError, OSError) as error:
            yield InputFile(file.name, partial(_raise, error), file.id)

    def _includes(self, name: str) -> bool:
        patterns = (pattern for glob in self.include for pattern in (glob, f"*/{glob}"))
        return not self.include or any(fnmatchcase(f"/{name}", pattern) for pattern in patterns)


def _member(archive: InputFile, member: str, read: ReadMember) -> InputFile:
    name = str(Path(f"{archive.name}/{member}"))

    @cache
    def data() -> bytes:
        found = read(MAX_BYTES + 1)
        if found is None:
            raise BrokenLink(f"{name} is a {BROKEN_LINK}.")
        if len(found) > MAX_BYTES:
            raise ValueError(f"{name} holds more than {MAX_BYTES >> 30} GiB. Unpack it.")
        return found

    def open_member() -> IO[bytes]:
        return BytesIO(data())

    return InputFile(name, open_member, PurePosixPath(f"{archive.id}/{member}").as_posix())


def _raise(error: Exception) -> NoReturn:
    raise error
