"""The values of a JSON array, or of JSON objects one after another, without holding them all."""

import json
import re
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple

CHUNK_LENGTH = 2**16

# Python writes a missing value as NaN, which is not JSON.
DECODER = json.JSONDecoder(parse_constant=lambda _: None)

# Files that were joined with `cat` can have a byte order mark on any line.
_NOT_SPACE = re.compile(r"[^\s\ufeff]")


class JsonValue(NamedTuple):
    value: Any
    text: str
    line: int
    begins_line: bool


def json_values(stream: IO[str], place: Callable[[int], str], limit: int) -> Iterator[JsonValue]:
    """`place` names a line in an error. No value may have more than `limit` characters."""
    reader, in_array = _Reader(stream), False
    while sign := reader.next_sign():
        if sign == ("]" if in_array else "["):
            in_array = not in_array
            reader.take(1)
            continue
        try:
            yield reader.value(limit)
        except (ValueError, RecursionError) as error:
            reason = error.msg if isinstance(error, json.JSONDecodeError) else error
            raise ValueError(
                f"{place(reader.line)}: the record that starts here is not valid JSON "
                f"({reason}). Correct it, or export the file again."
            ) from error
        if in_array and reader.next_sign() == ",":
            reader.take(1)
    if in_array:
        raise ValueError(
            f"{place(reader.last_line)}: the JSON array is cut off. Export the file again."
        )


class _Reader:
    """`line` is the one that reading has reached, and `last_line` the last that had anything."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream, self._buffer, self._at = stream, "", 0
        self.line, self.last_line = 1, 0

    def next_sign(self) -> str:
        """Pass white space, and give the character after it, or nothing at the end."""
        while True:
            found = _NOT_SPACE.search(self._buffer, self._at)
            self._advance(found.start() if found else len(self._buffer))
            if found or not self._read_more():
                return found[0] if found else ""

    def take(self, length: int) -> str:
        text = self._buffer[self._at : self._at + length]
        self._advance(self._at + length)
        self.last_line = self.line
        return text

    def value(self, limit: int) -> JsonValue:
        line, begins_line = self.line, self.line > self.last_line
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                # A value that is only cut short has no line break after its fault.
                if "\n" in self._buffer[error.pos :] or not self._read_more():
                    raise
                if len(self._buffer) > 2 * limit:
                    raise ValueError(f"it has more than {limit:,} characters") from error
            else:
                length = end - self._at
                # A number near the end of the buffer may go on.
                if end + 2 < len(self._buffer) or not self._read_more():
                    return JsonValue(value, self.take(length), line, begins_line)

    def _advance(self, to: int) -> None:
        self.line += self._buffer.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        """Double what is unread, so that a long value is parsed only a few times."""
        rest = self._buffer[self._at :]
        more = self._stream.read(max(CHUNK_LENGTH, len(rest)))
        self._buffer, self._at = rest + more, 0
        return bool(more)
