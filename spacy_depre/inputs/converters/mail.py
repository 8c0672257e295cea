"""E-mail: a message's subject and body, and the documents that are attached to it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from itertools import groupby
from pathlib import PurePosixPath
from typing import IO, Any

from .part import MAX_BYTES, MODULES, Converted, Part, damaged, join_blocks, one_line, printable

MAX_DEPTH = 10
ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")

# The sender is only shown, and the parser of addresses fails on some.
_HEADERS = HeaderRegistry()
_HEADERS.map_to_type("from", UnstructuredHeader)  # type: ignore[arg-type]
_POLICY = policy.default.clone(header_factory=_HEADERS, refold_source="none")
_SEPARATOR = re.compile(rb"(\xef\xbb\xbf)?From \S*.* \d\d?:\d\d.* \d{4}|From (- |\S+)?\s*$")
_ESCAPED = re.compile(rb">+From ")
_MAY_HAVE_ATTACHMENTS = re.compile(rb"(?i)name[*\d]*\s*=|message/rfc822|multipart/digest")
_QUOTES = re.compile(r"(?:> ?)*")


def mbox_messages(stream: IO[bytes]) -> Iterator[bytes]:
    """`mailbox` reads only from the disk. A message past the limit is cut just after it."""
    message = bytearray()
    while line := stream.readline(MAX_BYTES):
        if _SEPARATOR.match(line[:200]) and b"\r" not in line.rstrip():
            if message.strip():
                yield bytes(message).rstrip()
            message.clear()
        elif len(message) <= MAX_BYTES + 100 and (message or line.strip()):
            message += line[1:] if _ESCAPED.match(line) else line
    if message.strip():
        yield bytes(message).rstrip()


def with_attachments(part: Part, depth: int = 0) -> Iterator[Part]:
    """An attachment has its message's sender and date, unless it tells its own."""
    if depth > MAX_DEPTH:
        problem = f"It lies more than {MAX_DEPTH} messages deep. Save it as a file."
        yield part._replace(data=b"", problem=problem)
        return
    yield part
    if part.suffix != ".eml" or not _MAY_HAVE_ATTACHMENTS.search(part.data):
        return
    names: set[str] = set()
    with suppress(ValueError):  # The message's own conversion reports it.
        message = _parse(part.data)
        with damaged("e-mail"):
            meta = {key: value for key, value in _meta(message).items() if value}
            found = [(_name(leaf), leaf) for leaf in _leaves(message) if not _is_body(leaf)]
            files = [(name, _content(leaf)) for name, leaf in found if _suffix(name) in MODULES]
        for number, (name, data) in enumerate(files, 1):
            name = f"{number}/{name}" if name in names else name
            names.add(name)
            attached = Part.of(f"{part.name}/{name}", _suffix(name), data, **meta)
            yield from with_attachments(attached, depth + 1)


def read(data: bytes) -> Converted:
    """`unread` names the attachments that are no documents."""
    message = _parse(data)
    with damaged("e-mail"):
        meta, leaves = _meta(message), list(_leaves(message))
        bodies = [_body(leaf) for leaf in leaves if _is_body(leaf)]
        files = [_name(leaf) for leaf in leaves if not _is_body(leaf)]
        is_cut = any("Boundary" in type(d).__name__ for m in message.walk() for d in m.defects)
    if any(leaf.get_content_type() in ENCRYPTED for leaf in leaves) or any(
        body.startswith("-----BEGIN PGP MESSAGE") for body in bodies
    ):
        raise ValueError("It is encrypted. Save it from your mail program, decrypted.")
    if is_cut:
        raise ValueError("It is damaged: a part of it is cut off or missing. Fetch it again.")
    unread = ", ".join(name for name in files if name and _suffix(name) not in MODULES)
    return Converted(join_blocks([meta["title"], *bodies]), meta | {"unread": unread})


def _parse(data: bytes) -> Any:
    with damaged("e-mail"):
        data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
        message = message_from_bytes(data, policy=_POLICY)
        if not message:
            raise ValueError("it has no headers")
    return message


def _meta(message: Any) -> dict[str, str]:
    sent = getattr(message.get("date", ""), "datetime", None)
    return {
        "title": one_line(message.get("subject", "")),
        "date": str(sent.date()) if sent else "",
        "sender": one_line(message.get("from", "")),
    }


def _leaves(message: Any) -> Iterator[Any]:
    """Of alternatives, only the richest: the plain one may be a note to look at the other."""
    if message.get_content_maintype() != "multipart" or message.get_content_type() in ENCRYPTED:
        yield message
        return
    choices = [list(_leaves(child)) for child in message.iter_parts()]
    if message.get_content_subtype() == "alternative":
        choices = [leaves for leaves in choices if any(map(_has_words, leaves))][-1:] or choices
    for leaves in choices:
        yield from leaves


def _is_body(leaf: Any) -> bool:
    """An attached text file is read with its message."""
    kind = leaf.get_content_type()
    return kind == "text/plain" or kind == "text/html" and _suffix(_name(leaf)) not in MODULES


def _has_words(leaf: Any) -> bool:
    return _is_body(leaf) and bool(_content(leaf).strip())


def _name(leaf: Any) -> str:
    name = one_line(leaf.get_filename(""))
    is_message = leaf.get_content_type() == "message/rfc822"
    return f"{name or 'message'}.eml" if is_message and _suffix(name) != ".eml" else name


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _content(leaf: Any) -> bytes:
    if leaf.is_multipart():
        return leaf.get_payload(0).as_bytes(policy=_POLICY)
    return leaf.get_payload(decode=True) or b""


def _body(leaf: Any) -> str:
    from . import web

    text = web.decode(_content(leaf), leaf.get_content_charset(""))
    if leaf.get_content_subtype() == "html":
        return web.all_text(text)
    is_flowed = str(leaf.get_param("format")).lower() == "flowed"
    soft_break = "" if str(leaf.get_param("delsp")).lower() == "yes" else " "
    passages = []
    for _, quoted in groupby(map(_unquoted, text.splitlines()), key=lambda each: each[0]):
        passage = "\n".join(line for _, line in quoted)
        if is_flowed:
            passage = re.sub(r"(?<!\n--) \n(?!\n) ?", soft_break, passage)
        passages.append(printable(passage).strip("\n").rstrip())
    return join_blocks(passages)


def _unquoted(line: str) -> tuple[int, str]:
    """How deeply a line is quoted, and its words."""
    marks = _QUOTES.match(line)[0]  # type: ignore[index]
    return marks.count(">"), line[len(marks) :]
