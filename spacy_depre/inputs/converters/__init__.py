"""The text of PDFs, Word files, web pages and e-mail. Nothing in them is fetched or run.

`parts` only reads bytes, and `convert` does the slow work, so that workers can share it.
"""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from ..file import InputFile, read_up_to
from .mail import mbox_messages, with_attachments
from .part import MAX_BYTES, MODULES, Part

__all__ = ["SUFFIXES", "Part", "convert", "parts"]

SUFFIXES = frozenset({*MODULES, ".mbox"})


def parts(file: InputFile) -> Iterator[Part]:
    """The documents in a file: itself, or each of its messages and their attachments."""
    with file.binary() as stream:
        if file.suffix == ".mbox":
            for number, data in enumerate(mbox_messages(stream), 1):
                yield from with_attachments(Part.of(f":{number}", ".eml", data))
        else:
            yield from with_attachments(Part.of("", file.suffix, read_up_to(stream, MAX_BYTES + 1)))


def convert(part: Part) -> dict[str, Any]:
    """A record with `text` and `meta`. A ValueError says why there is none."""
    if part.problem:
        raise ValueError(part.problem)
    text, meta = import_module(f".{MODULES[part.suffix]}", __name__).read(part.data)
    return {"text": text, "meta": part.meta | {key: value for key, value in meta.items() if value}}
