"""One input file, as bytes, text, lines or JSON records, however it was compressed or encoded."""

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from io import BytesIO, TextIOWrapper
from itertools import count, islice
from pathlib import Path, PurePath
from typing import IO, TYPE_CHECKING, Any

from .json_values import json_values

if TYPE_CHECKING:
    from ..annotations.schema import Shape

MAX_BYTES = 2**31
OPENING_BYTES = 2**16
SAMPLES = 100

ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1251", "cp1252", "cp1254", "cp1255", "cp1256", "koi8-r"),
    *("cp932", "cp949", "gb18030", "big5"),
)
# A name or two in Windows-1252 can pass for these, so they need so many bytes beyond ASCII.
LOOKALIKES, LOOKALIKE_BYTES = ("cp1250", "cp1253"), 10

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P\x90)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_BEYOND_ASCII = re.compile(rb"[\0\x80-\xff]")
# What decoding leaves of the bytes that are no text.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


@dataclass
class InputFile:
    """`name` is the file's path, which for a member of an archive runs through the archive's.

    `open` gives the bytes as they are stored. `id` is the name within the input that was given.
    """

    name: str
    open: Callable[[], IO[bytes]]
    id: str = ""
    on_disk: Path | None = None

    @classmethod
    def at(cls, path: Path, id: str = "") -> "InputFile":
        return cls(str(path), partial(path.open, "rb"), id or path.name, path)  # type: ignore[arg-type]

    @cached_property
    def path(self) -> PurePath:
        """The name without the suffix of its compression."""
        return PurePath(re.sub(r"(?i)\.(gz|bz2|xz)$", "", self.name))

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """The bytes, decompressed."""
        with self.open() as stored:
            magic = stored.read(10)
            stored.seek(0)
            unpack = next((f for sign, f in _COMPRESSIONS.items() if re.match(sign, magic)), None)
            if unpack is None:
                yield stored
                return
            try:
                with unpack(stored) as stream:
                    yield stream
            except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
                raise ValueError(f"{self.name} is damaged ({error}). Fetch it again.") from error

    @contextmanager
    def stream(self, newline: str | None = None) -> Iterator[IO[str]]:
        """The text. Bytes that are no text stay in it, for `check_text` to find."""
        encoding = self.encoding
        with self.binary() as binary:
            try:
                yield TextIOWrapper(binary, encoding, "surrogateescape", newline)
            except UnicodeError as error:
                raise ValueError(f"{self.name} is damaged ({error}). Save it as UTF-8.") from error

    @cached_property
    def encoding(self) -> str:
        import chardet

        sample = self._sample()
        more = LOOKALIKES if len(_BEYOND_ASCII.findall(sample)) >= LOOKALIKE_BYTES else ()
        return chardet.detect(sample, include_encodings=ENCODINGS + more)["encoding"] or "utf-8"

    def data(self) -> bytes:
        with self.binary() as stream:
            data = read_up_to(stream, MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError(f"{self.name} holds more than {MAX_BYTES >> 30} GiB. Split it.")
        return data

    def text(self, *, keep_bom: bool = False) -> str:
        """The whole text, with its line ends as they are."""
        data = self.data()
        with InputFile(self.name, partial(BytesIO, data)).stream(newline="") as stream:
            text = stream.read()
        if bad := _NOT_TEXT.search(text):
            with located(self.place(text.count("\n", 0, bad.start()) + 1)):
                check_text(text[text.rfind("\n", 0, bad.start()) + 1 : bad.end()])
        return f"\ufeff{text}" if keep_bom and data.startswith(codecs.BOM_UTF8) else text

    def lines(self) -> Iterator[tuple[str, str]]:
        """Each line that is not blank, after its place."""
        for number, line in self.numbered_lines(MAX_BYTES):
            with located(self.place(number)):
                check_text(line)
                if len(line) == MAX_BYTES:
                    raise ValueError(f"The line has more than {MAX_BYTES >> 30} GiB. Split it.")
            yield self.place(number), line

    def numbered_lines(self, limit: int) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, unchecked. A long one is cut to `limit` characters."""
        with self.stream() as stream:
            for number in count(1):
                line = rest = stream.readline(limit)
                if not line:
                    return
                while len(rest) == limit and not rest.endswith("\n"):
                    rest = stream.readline(limit)
                # Files that were joined with `cat` can have a byte order mark on any line.
                if len(line) == limit or (line := line.lstrip("\ufeff")).strip():
                    yield number, line.removesuffix("\n")

    def records(self, shape: "type[Shape]") -> Iterator[tuple[str, "Shape"]]:
        """Each record of a JSON array or of JSON lines, after its place."""
        from ..annotations.schema import validate

        for place, value in self.values():
            with located(place):
                record = validate(shape, value)
            yield place, record

    def values(self) -> Iterator[tuple[str, Any]]:
        """A record that does not begin its line is also placed by its id, or its position."""
        with self.stream() as stream:
            for position, each in enumerate(json_values(stream, self.place, MAX_BYTES), 1):
                which = "" if each.begins_line else f", {_record_name(each.value, position)}"
                with located(place := self.place(each.line) + which):
                    check_text(each.text)
                yield place, each.value

    @property
    def is_json(self) -> bool:
        return self.opening.lstrip().startswith(("{", "["))

    @cached_property
    def opening(self) -> str:
        """Enough of the start to tell the format by. The file may be a stray of any kind."""
        with self.binary() as stream:
            start = stream.read(OPENING_BYTES)
        encoding = InputFile(self.name, partial(BytesIO, start)).encoding
        return start.decode(encoding, "replace").replace("\r", "\n")

    @cached_property
    def samples(self) -> list[dict[str, Any]]:
        """The first JSON objects, up to any that is broken."""
        found = []
        if self.is_json:
            with suppress(ValueError):
                for _, value in islice(self.values(), SAMPLES):
                    found.append(value)
        return [value for value in found if isinstance(value, dict)]

    def has_keys(self, *keys: str) -> bool:
        return any(all(key in sample for key in keys) for sample in self.samples)

    def _sample(self) -> bytes:
        """The first line beyond ASCII, and more unless it is UTF-8. A damaged line further on then
        costs only itself."""
        # Damage to the compression is reported by the reader, after the text that precedes it.
        with suppress(ValueError), self.binary() as stream:
            while line := stream.readline(OPENING_BYTES):
                if (not line.isascii() or b"\0" in line) and (found := _BEYOND_ASCII.search(line)):
                    is_other = _NOT_TEXT.search(line.decode(errors="surrogateescape"))
                    if is_other or not line.endswith(b"\n"):
                        line += stream.read(2048)
                    return line[: found.start() // 4 * 4 + 2048]
        return b""


def check_text(text: str) -> None:
    if (not text.isascii() or "\0" in text) and (bad := _NOT_TEXT.search(text)):
        raise ValueError(
            f"Character {bad.start() + 1} is the byte {ord(bad[0]) & 0xFF:#04x}, which is not "
            f"text in the file's encoding. Save the file as UTF-8."
        )


def read_up_to(stream: IO[bytes], limit: int) -> bytes:
    """As `stream.read(limit)`, which would first ask the system for all of `limit`."""
    data = BytesIO()
    while chunk := stream.read(min(limit - data.tell(), 2**20)):
        data.write(chunk)
    return data.getvalue()


@contextmanager
def located(place: str) -> Iterator[None]:
    """Start the message of any ValueError with `place`."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from error


@contextmanager
def parsing(file: InputFile, kind: str) -> Iterator[None]:
    """Around a library's parser, whose errors are of any class and do not name the file."""
    try:
        yield
    except Exception as error:
        line = getattr(error, "lineno", None)
        reason = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:300]
        raise ValueError(
            f"{file.place(line) if line else file.name}: this cannot be read as {kind} "
            f"({reason}). Correct it, or export the file again."
        ) from error


def _record_name(value: Any, position: int) -> str:
    name = value.get("id") if isinstance(value, dict) else None
    return f"id {name}" if isinstance(name, str | int) else f"record {position}"
