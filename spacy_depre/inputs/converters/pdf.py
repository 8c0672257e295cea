"""PDFs, as lines with their places on the page. pdf_layout.py makes paragraphs of them."""

import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from .part import Converted, damaged, iso_date, one_line
from .pdf_layout import MARKER, Line, page_text, without_running_lines

MAX_PAGES = 5000
# A scanner's stamp or a page number is all the text that a scanned page has.
STAMP_WORDS = 12

_LOCK = threading.Lock()  # PDFium is not safe for threads.
# PDFium gives \x02 for a hyphen at a line's end, and no line break after it.
_WORD = re.compile(r"[^\s\x02]+\x02?|\x02")
_UNMAPPED = re.compile("[\0\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_NOTE_MARK = re.compile(r"(?:(?<=[a-z]{3})|(?<=\D[.,;:”)]))(\d{1,3}|[a-e*†‡])$")
_FILE_NAME = re.compile(r"(?i)untitled( document)?|about:blank|.*\.(docx?|dvi|html?|indd|pdf|tex)")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    y: float
    start: int


class Row(NamedTuple):
    """The words on one baseline."""

    words: list[Word]
    size: float
    is_bold: bool

    @property
    def gaps(self) -> list[float]:
        return [after.left - word.right for word, after in pairwise(self.words)]


def read(data: bytes) -> Converted:
    """`unread` names the scanned pages of a file that mostly has text."""
    with _LOCK, closing(_open(data)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise ValueError(f"It is too large: it has more than {MAX_PAGES:,} pages. Split it.")
        pages, scanned = [], []
        with damaged("PDF"):
            for number in range(len(pdf)):
                with closing(pdf[number]) as page:
                    pages.append(_lines(page, number))
                    if _is_scanned(page, pages[-1]):
                        scanned.append(number + 1)
            title = one_line(pdf.get_metadata_value("Title"))
            date = iso_date(pdf.get_metadata_value("CreationDate"))
    words = "".join(line.text for lines in pages for line in lines)
    if not words or len(scanned) > len(pages) / 2:
        raise ValueError(
            f"It has no text on {len(scanned) if words else len(pages):,} of its {len(pages):,} "
            f"pages, as if it was scanned. Run OCR on it first."
        )
    if len(_UNMAPPED.findall(words)) > len(words) / 5:
        raise ValueError("Its fonts do not say which letters they show. Run OCR on it first.")
    pages = without_running_lines(pages)
    meta = {
        "title": title if title and not _FILE_NAME.fullmatch(title) else _heading(pages[0]),
        "date": date,
        "pages": len(pages),
        "unread": scanned and f"scanned pages {', '.join(map(str, scanned))}",
    }
    return Converted(page_text(pages), meta)


def _open(data: bytes) -> Any:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise ValueError("It is encrypted. Save a copy without the password.") from error
        raise ValueError("It is damaged, or is no PDF. Fetch it again.") from error


def _is_scanned(page: Any, lines: list[Line]) -> bool:
    if sum(len(line.text.split()) for line in lines) > STAMP_WORDS:
        return False
    images = page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])
    area = sum((c - a) * (d - b) for a, b, c, d in (image.get_bounds() for image in images))
    return area > math.prod(page.get_size()) / 2


def _heading(lines: list[Line]) -> str:
    """The first page's largest type, if it has any larger than the rest."""
    largest = max((line.size for line in lines), default=0)
    chosen = [line.text for line in lines if line.size > 0.95 * largest]
    return one_line(" ".join(chosen)) if len(chosen) < min(len(lines), 5) else ""


def _lines(page: Any, number: int) -> list[Line]:
    """In the order of drawing, which is that of reading in nearly all files. A cell is a line."""
    with closing(page.get_textpage()) as characters:
        rows: list[list[Word]] = []
        size = 0.0
        for word in _words(page, characters):
            last = rows[-1][-1] if rows else None
            if last is None or abs(word.y - last.y) > 0.6 * size or word.left < last.left - size:
                rows.append([])
                size = _size(characters, word.start + len(word.text) // 2)
            rows[-1].append(word)
        cells = list(_cells([_row(words, characters) for words in rows]))
    width, height = page.get_size()
    return [
        Line(
            text=" ".join(word.text for word in words),
            page=number,
            page_width=width,
            left=words[0].left,
            right=words[-1].right,
            y=(y := median(word.y for word in words)),
            inset=min(y, height - y) / height,
            size=row.size,
            first_word_width=words[0].right - words[0].left,
            is_bold=row.is_bold,
            is_cell=len(pieces) > 1,
        )
        for row, pieces in cells
        for words in pieces
    ]


def _words(page: Any, characters: Any) -> list[Word]:
    """Places count from the top left corner of the page, as it is shown."""
    handle = characters.raw
    codes = [raw.FPDFText_GetUnicode(handle, at) for at in range(characters.count_chars())]
    text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
    left, bottom, right, top = page.get_bbox()
    turn = page.get_rotation() // 90
    x, y, box = c_double(), c_double(), raw.FS_RECTF()
    words = []
    for match in _WORD.finditer(text):
        raw.FPDFText_GetCharOrigin(handle, match.start(), x, y)
        raw.FPDFText_GetLooseCharBox(handle, match.end() - 1, box)
        start = x.value - left, y.value - bottom, right - x.value, top - y.value
        end = box.right - left, box.top - bottom, right - box.left, top - box.bottom
        letters = (
            _without_note_mark(match, characters)
            .encode("utf-16", "surrogatepass")
            .decode("utf-16", "replace")
        )
        place = start[turn], end[turn], start[turn - 1]
        words.append(Word(letters.replace("\x02", "-"), *place, match.start()))
    return words


def _without_note_mark(word: re.Match[str], characters: Any) -> str:
    """A footnote's mark, in smaller type, would become a part of the word before it."""
    mark = _NOTE_MARK.search(word[0])
    if mark and _size(characters, word.end() - 1) < 0.85 * _size(
        characters, word.start() + mark.start() - 1
    ):
        return word[0][: mark.start()]
    return word[0]


def _size(characters: Any, at: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(characters.raw, at, matrix)
    return abs(raw.FPDFText_GetFontSize(characters.raw, at)) * math.hypot(matrix.c, matrix.d) or 1


def _cells(rows: list[Row]) -> Iterator[tuple[Row, list[list[Word]]]]:
    """Justified lines have wide spaces too, but all of one width, and they end where others do."""
    cuts = [_wide_gaps(row) for row in rows]
    edges = {
        round(row.words[-1].right)
        for row, at in zip(rows, cuts, strict=True)
        if not at and len(row.words) > 2
    }
    for row, places in zip(rows, cuts, strict=True):
        gaps, right = row.gaps, round(row.words[-1].right)
        is_even = places and max(gaps) < min(1.2 * min(gaps), 12 * row.size)
        if is_even and edges & {right - 1, right, right + 1}:
            places = []
        yield row, [row.words[a:b] for a, b in pairwise([0, *places, len(row.words)])]


def _wide_gaps(row: Row) -> list[int]:
    gaps = row.gaps
    widest = min(max(0.9 * row.size, 2.5 * min(gaps, default=0)), 2.5 * row.size)
    after_marker = bool(MARKER.match(f"{row.words[0].text} "))
    return [at for at, gap in enumerate(gaps, 1) if gap > widest and at > after_marker]


def _row(words: list[Word], characters: Any) -> Row:
    samples = [word.start for word in (words[0], words[len(words) // 2], words[-1])]
    is_bold = all(raw.FPDFText_GetFontWeight(characters.raw, at) > 550 for at in samples)
    return Row(words, median(_size(characters, at) for at in samples), is_bold)
