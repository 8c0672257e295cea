"""What every converter is given, and the form of what it gives back."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from typing import Any, NamedTuple

MAX_BYTES = 200 * 2**20
# A parsed tree takes many times the memory of its markup.
MAX_MARKUP_BYTES = 50 * 2**20

MODULES = {".pdf": "pdf", ".docx": "word", ".eml": "mail"}
MODULES |= dict.fromkeys([".html", ".htm", ".xhtml"], "web")

_DATE = re.compile(r"(?:D:)?\s*(\d{4})[-/]?(\d\d)[-/]?(\d\d)")
_NO_TEXT = re.compile("[\0-\x08\x0e-\x1f\x7f\ud800-\udfff]")


class Part(NamedTuple):
    """One document's bytes. `name` is added to its file's id, and `problem` says why it fails."""

    name: str
    suffix: str
    data: bytes
    meta: dict[str, Any]
    problem: str = ""

    @classmethod
    def of(cls, name: str, suffix: str, data: bytes, **meta: Any) -> "Part":
        if len(data) > MAX_BYTES:
            return cls(name, suffix, b"", meta, too_large(MAX_BYTES))
        return cls(name, suffix, data, meta, "" if data else "It is empty. Fetch it again.")


class Converted(NamedTuple):
    text: str
    meta: dict[str, Any]


def too_large(limit: int) -> str:
    return f"It is too large: it holds more than {limit >> 20} MiB. Split it."


def join_blocks(blocks: Iterable[str]) -> str:
    """Paragraphs, headings, items and cells, parted so that no sentence runs from one to the next.

    Prose may run on in lower case after one blank line, so such a block gets two.
    """
    pieces: list[str] = []
    for block in filter(None, map(printable, blocks)):
        is_lower = block.lstrip("\f\"'“‘([")[:1].islower()
        pieces += ["\n\n\n" if is_lower else "\n\n", block]
    return "".join(pieces[1:])


def printable(text: str) -> str:
    return _NO_TEXT.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def tidy_lines(text: str) -> str:
    return "\n".join(map(one_line, text.splitlines())).strip()


def iso_date(text: str) -> str:
    """The day with which a time stamp begins, or nothing."""
    with suppress(ValueError):
        if found := _DATE.match(text):
            return date(*map(int, found.groups())).isoformat()
    return ""


@contextmanager
def damaged(kind: str) -> Iterator[None]:
    """Around a library's parser, whose errors are of any class."""
    try:
        yield
    except Exception as error:
        raise ValueError(
            f"It is damaged, or is no {kind} ({str(error)[:200].rstrip('.')}). Fetch it again."
        ) from error
