"""Word files, with tracked changes accepted, and without headers, footers and comments."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import docx
from docx.oxml.ns import nsmap, qn
from docx.oxml.parser import parse_xml
from lxml import etree

from .part import (
    MAX_BYTES,
    MAX_MARKUP_BYTES,
    Converted,
    damaged,
    join_blocks,
    one_line,
    tidy_lines,
    too_large,
)

# Word keeps an encrypted file in the container of its old format.
OLD_CONTAINER = b"\xd0\xcf\x11\xe0"

_NAMESPACES = nsmap | {"mc": "http://schemas.openxmlformats.org/markup-compatibility/2006"}
_SIGNS = {qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:tab"): " ", qn("w:noBreakHyphen"): "-"}
_NOT_SHOWN = [
    etree.XPath(path, namespaces=_NAMESPACES)
    for path in (
        ".//mc:Fallback",  # A text box's second copy.
        ".//w:moveFrom",
        ".//w:del",
        ".//w:r[w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]]",
        ".//w:p[starts-with(w:pPr/w:pStyle/@w:val, 'TOC')]",
    )
]
_HEADINGS = etree.XPath(
    ".//w:p[w:pPr/w:pStyle[@w:val='Title' or @w:val='Heading1']]", namespaces=_NAMESPACES
)


def read(data: bytes) -> Converted:
    _check(data)
    with damaged("Word file"):
        document = docx.Document(BytesIO(data))
        links = document.part.rels.values()
        notes = [k for k in links if k.reltype.endswith(("/footnotes", "/endnotes"))]
        roots = [document.element, *(parse_xml(link.target_part.blob) for link in notes)]
        # python-docx makes up the properties that a file lacks.
        is_described = any(
            link.reltype.endswith("/core-properties")
            for link in document.part.package.rels.values()
        )
        title = document.core_properties.title if is_described else ""
        created = document.core_properties.created if is_described else None
    text = join_blocks(paragraph for root in roots for paragraph in _paragraphs(root))
    if not text and any("image" in link.reltype for link in links):
        raise ValueError("It has pictures but no text, as if it was scanned. Run OCR on it first.")
    title = title or next(map(_text, _HEADINGS(roots[0])), "")
    return Converted(text, {"title": one_line(title), "date": created and str(created.date())})


def _check(data: bytes) -> None:
    if data.startswith(OLD_CONTAINER):
        raise ValueError(
            "It is encrypted, or in Word's old format. Save it as .docx, without a password."
        )
    with damaged("Word file"):
        members = ZipFile(BytesIO(data)).infolist()
    if sum(each.file_size for each in members if each.filename.endswith(".xml")) > MAX_MARKUP_BYTES:
        raise ValueError(too_large(MAX_MARKUP_BYTES))
    if sum(each.file_size for each in members) > 2 * MAX_BYTES:
        raise ValueError(too_large(MAX_BYTES))


def _paragraphs(root: Any) -> Iterator[str]:
    """python-docx's own `paragraphs` leaves out tables, text boxes, forms and insertions."""
    for find in _NOT_SHOWN:
        for element in find(root):
            element.clear()
    return map(_text, root.iter(qn("w:p")))


def _text(paragraph: Any) -> str:
    """Without the paragraphs of a text box that is anchored in it."""
    return tidy_lines(
        "".join(
            _SIGNS.get(element.tag) or (element.text or "").replace("\n", " ")
            for element in paragraph.iter(qn("w:t"), *_SIGNS)
            if next(element.iterancestors(paragraph.tag)) is paragraph
        )
    )
