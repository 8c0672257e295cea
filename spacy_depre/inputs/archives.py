"""The members of zip and tar files."""

import lzma
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from .file import read_up_to

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
MAX_LINK_LENGTH = 4096

# Gives up to so many bytes of a member, or None for a link that leads to no file of the archive.
ReadMember = Callable[[int], bytes | None]


def is_archive(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def archive_members(name: str, archive: IO[bytes]) -> Iterator[tuple[str, ReadMember]]:
    """Each member that is no folder. Links are followed within the archive, never onto the disk."""
    with _unpacking(name):
        if name.lower().endswith(".zip"):
            with zipfile.ZipFile(archive) as zipped:
                for info in zipped.infolist():
                    # Some Windows programs write their own separator.
                    if not (member := info.filename.replace("\\", "/")).endswith("/"):
                        yield member, partial(_read_zipped, name, zipped, info)
        else:
            with tarfile.open(fileobj=archive) as tar:
                for entry in tar:
                    if not entry.isdir():
                        yield entry.name, partial(_read_tarred, name, tar, entry)


def _read_zipped(
    name: str, zipped: zipfile.ZipFile, info: zipfile.ZipInfo, limit: int
) -> bytes | None:
    with _unpacking(name):
        if _is_link(info):
            target = zipped.open(info).read(MAX_LINK_LENGTH).decode(errors="replace")
            target = posixpath.normpath(posixpath.join(posixpath.dirname(info.filename), target))
            try:
                info = zipped.getinfo(target)
            except KeyError:
                return None
        return None if _is_link(info) else read_up_to(zipped.open(info), limit)


def _is_link(info: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(info.external_attr >> 16)


def _read_tarred(
    name: str, tar: tarfile.TarFile, entry: tarfile.TarInfo, limit: int
) -> bytes | None:
    with _unpacking(name):
        try:
            stream = tar.extractfile(entry)
        except (KeyError, RecursionError):
            return None
        return read_up_to(stream, limit) if stream else None


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (
        tarfile.TarError,
        zipfile.BadZipFile,
        lzma.LZMAError,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
    ) as error:
        reason = str(error).partition("\n")[0].rstrip(":")
        raise ValueError(f"{name} cannot be unpacked ({reason}). Fetch it again.") from error
