"""Paragraphs from the lines of a PDF, which has only their places to tell them by."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from ...annotations.clean_text import clean_text
from .part import join_blocks, printable

# Shares of the page's height: where running lines can stand, and where body text does not.
MARGIN, EDGE = 0.2, 0.05

MARKER = re.compile(r"[•◦▪▫■□●○‣⁃∙►▶➢➤✓✔\uf0a7\uf0b7]|([-–*·]|\(?(\d{1,3}|[a-z])[.)])\s")
_PAGE_NUMBER = re.compile(r"(?i)[-–\s]*(page )?(\d{1,4}|[ivx]{1,6})( ?(/|of) ?\d+)?[-–\s]*")
_FULL_STOP = re.compile(r"[.!?:…。][\"'”’»)\]]*$")
_CONTENTS = re.compile(r"(\. ?){6}\s*\w{0,5}$")


class Line(NamedTuple):
    """`y` grows down the page, and `inset` is the share of the page to its nearer end."""

    text: str
    page: int
    left: float
    right: float
    y: float
    inset: float
    size: float
    first_word_width: float
    is_bold: bool
    is_cell: bool
    page_width: float

    @property
    def starts_lower(self) -> bool:
        return self.text[0].islower() and not MARKER.match(self.text)

    @property
    def stops(self) -> bool:
        return bool(_FULL_STOP.search(self.text[-10:]))

    def has_size_of(self, other: "Line") -> bool:
        return abs(self.size - other.size) < 0.07 * self.size

    def is_above(self, other: "Line") -> bool:
        is_lower = self.page == other.page and other.y - self.y > self.size / 2
        return is_lower and other.left < self.right and other.right > self.left - 3 * self.size


class Column(NamedTuple):
    """Where a block's full lines end, and where those begin that go on with a sentence."""

    edge: float
    lefts: set[int]
    is_justified: bool


def without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """A header stands apart in the margin, at a height where other pages repeat themselves."""
    sizes: Counter[int] = Counter()
    for line in (line for lines in pages for line in lines):
        sizes[round(line.size)] += len(line.text)
    body_size = sizes.most_common(1)[0][0]
    heights = defaultdict(list)
    for row in (row for lines in pages for row in _outer_rows(lines)):
        heights[round(row[0].y / 3)].append(row)
    running: set[Line] = set()
    for rows in heights.values():
        patterns = [re.sub(r"\d+", "0", " ".join(line.text for line in row)) for row in rows]
        counts = Counter(patterns)
        shifts = Counter(shift for row in rows for shift in _shifts(row))
        is_usual = sum(count for count in counts.values() if count > 1) > 0.6 * len(rows)
        for row, pattern in zip(rows, patterns, strict=True):
            size = max(line.size for line in row)
            is_number = len(row) == 1 and _PAGE_NUMBER.fullmatch(row[0].text)
            if (
                (counts[pattern] > 1 and (size < 1.3 * body_size or len(rows) > len(pages) / 2))
                or (is_usual and size < body_size + 1 and not row[-1].stops)
                or is_number
                or any(shifts[shift] > 1 for shift in _shifts(row))
                or (row[0].inset < EDGE and size < body_size - 0.5)
            ):
                running.update(row)
    kept = [[line for line in lines if line not in running] for lines in pages]
    return kept if any(kept) else pages


def _shifts(row: list[Line]) -> set[int]:
    """How far a number at either end of a row is from the page's place in the file."""
    ends = [line for line in (row[0], row[-1]) if line.text.isdecimal() and len(line.text) < 5]
    return set() if row[-1].stops else {int(line.text) - line.page for line in ends}


def _outer_rows(lines: list[Line]) -> Iterator[list[Line]]:
    """The rows in the margins that a gap parts from the body, up to three at each end."""
    by_height = groupby(sorted(lines, key=lambda line: round(line.y)), key=lambda x: round(x.y))
    rows = [sorted(row, key=lambda line: line.left) for _, row in by_height]
    if len(rows) == 1 and _PAGE_NUMBER.fullmatch(rows[0][0].text):
        yield rows[0]
    # The rows of a table, and double-spaced lines, all stand far apart.
    steps = [below[0].y - row[0].y for row, below in pairwise(rows)]
    usual = sorted(steps)[len(steps) // 4] if len(steps) > 5 else 0
    for inward in (rows[:4], rows[:-5:-1]):
        for count, (row, inner) in enumerate(pairwise(inward), 1):
            if row[0].inset > MARGIN:
                break
            if abs(inner[0].y - row[0].y) > max(1.8 * row[0].size, 1.2 * usual):
                # A body that is repeated, as in a form letter, has sentences.
                if row[0].inset < 1.5 * EDGE or row[0].size < inner[0].size or not row[-1].stops:
                    yield from inward[:count]
                break


def page_text(pages: list[list[Line]]) -> str:
    """Each paragraph on one line, with a form feed where a page begins."""
    lines = [line for lines in pages for line in lines if not _CONTENTS.search(line.text[-30:])]
    blocks, page = [], 0
    for paragraph in _paragraphs(lines):
        pieces = []
        for number, text in _by_page(paragraph):
            pieces.append("\f" * (number - page) + clean_text(printable(text)))
            page = max(page, number)
        blocks.append(" ".join(pieces))
    return join_blocks(blocks)


def _by_page(paragraph: list[Line]) -> list[tuple[int, str]]:
    """A word that is parted between two pages goes to the first."""
    texts: list[tuple[int, str]] = []
    for page, lines in groupby(paragraph, key=lambda line: line.page):
        text = "\n".join(line.text for line in lines)
        if texts and texts[-1][1].endswith(("-", "\u2010", "\u00ad")):
            word, *rest = text.split(None, 1)
            texts[-1], text = (texts[-1][0], f"{texts[-1][1]}\n{word}"), "".join(rest)
        texts.append((page, text))
    return texts


def _paragraphs(lines: list[Line]) -> list[list[Line]]:
    """Footnotes go before a paragraph that runs on past them, so that it stays whole."""
    paragraphs: list[list[Line]] = []
    wrapped = defaultdict(list)
    for line, after in pairwise(lines):
        if line.is_above(after) and after.starts_lower and not line.stops and len(line.text) > 25:
            wrapped[line.page].append(line)
    for block in _blocks(lines):
        column = _column(block, wrapped)
        at = _unfinished(paragraphs, block[0], wrapped)
        paragraphs.append([block[0]] if at is None else [*paragraphs.pop(at), block[0]])
        for line, after in pairwise(block):
            if _wraps(line, after, column, paragraphs[-1][0]):
                paragraphs[-1].append(after)
            else:
                paragraphs.append([after])
    return paragraphs


def _blocks(lines: list[Line]) -> list[list[Line]]:
    """Runs of lines in one type, each under the last at the usual distance."""
    steps = [(a, b, (b.y - a.y) / a.size) for a, b in pairwise(lines) if a.is_above(b)]
    usual = defaultdict(list)
    for line, after, step in steps:
        if after.starts_lower and not line.stops and step < 3:
            usual[round(line.size)].append(step)
    spacing = {size: max(median(found), 1.2) for size, found in usual.items()}
    joined = {
        after
        for line, after, step in steps
        if step < 1.2 * spacing.get(round(line.size), 1.3)
        and (after.starts_lower or line.has_size_of(after) and line.is_bold == after.is_bold)
    }
    blocks: list[list[Line]] = []
    for line in lines:
        if line not in joined or not blocks:
            blocks.append([])
        blocks[-1].append(line)
    return blocks


def _column(block: list[Line], wrapped: dict[int, list[Line]]) -> Column:
    pairs = [(a, b) for a, b in pairwise(block) if b.starts_lower and len(a.text) > 25]
    if not pairs:
        return Column(_edge(block[-1], wrapped), set(), False)
    edge = median(line.right for line, _ in pairs)
    flush = sum(abs(line.right - edge) < line.size / 10 for line, _ in pairs)
    return Column(edge, {round(after.left) for _, after in pairs}, flush > max(2, 0.8 * len(pairs)))


def _edge(line: Line, wrapped: dict[int, list[Line]]) -> float:
    """Where the full lines of a line's column end. If none shows it, the page has one column."""
    for page in (line.page, line.page - 1, line.page + 1):
        if rights := [x.right for x in wrapped[page][:200] if abs(x.left - line.left) < 5 * x.size]:
            return median(rights)
    return 0.85 * line.page_width


def _wraps(line: Line, after: Line, column: Column, first: Line) -> bool:
    """`first` begins the paragraph so far."""
    needed = 0 if column.is_justified else after.first_word_width
    has_room = line.right + needed + line.size < column.edge
    if marker := MARKER.match(after.text):  # Wrapping brings dashes and numbers there too.
        return not (has_room or not marker[1] or line.stops or MARKER.match(first.text))
    if after.is_cell and after.left <= line.left + line.size:
        return False
    if after.starts_lower:
        is_long = line.right - line.left > (column.edge - line.left) / 2
        return is_long or line.text.endswith("-") or line.is_bold and after.is_bold
    is_indented = after.left > line.left + line.size / 2 and not MARKER.match(line.text)
    if column.lefts and not MARKER.match(first.text):
        return not has_room and any(abs(after.left - x) < line.size / 2 for x in column.lefts)
    return not has_room and not (is_indented and line.stops)


def _unfinished(
    paragraphs: list[list[Line]], line: Line, wrapped: dict[int, list[Line]]
) -> int | None:
    """Which of the last paragraphs a line goes on with, in another column or on another page."""
    for at in range(-1, -min(len(paragraphs), 8) - 1, -1):
        last = paragraphs[at][-1]
        if last.has_size_of(line):
            is_turn = last.page < line.page or last.y - line.y > 5 * line.size
            if last.stops and not line.starts_lower or MARKER.match(line.text):
                return None
            if not is_turn or at < -1 and paragraphs[at][0].page != paragraphs[-1][-1].page:
                return None
            is_full = last.right + line.first_word_width + line.size >= _edge(last, wrapped)
            is_alike = last.is_bold == line.is_bold and not (line.is_cell or last.is_cell)
            return at if is_full and (line.starts_lower or is_alike) else None
        if last.size > line.size:
            break
    return None
