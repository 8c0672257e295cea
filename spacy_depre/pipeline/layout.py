"""Which line breaks end a headline, a list item or a row, and which only wrap prose.

Prose is wrapped where the next word does not fit, so a line that stops short was ended on purpose.
The width comes from the lines that plainly run on, such as those before a word in lower case.
Where the shape of the text cannot tell, the parser is asked whether each line is a clause.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise, takewhile
from statistics import median
from typing import NamedTuple

# A line is short if the next word would leave it under this share of the width.
SHORT = 0.85
# Text is not wrapped at more columns than this, unless its lines plainly run on.
WIDEST = 130
# Full lines of this length are more often prose than a list.
LONGEST_ITEM = 55
# No English headline, item or sentence ends with one of these.
OPEN_WORDS = frozenset(
    "a an the and or but nor of to for with from by at into than that which whose its their "  # noqa: SIM905
    "his our your is are was were has have had been as & mr mrs ms dr mr. mrs. ms. dr.".split()
)
# These mostly leave a sentence open too, but can end a headline.
PARTICLES = frozenset(["in", "on", "over", "under", "about", "after", "like"])
CLAUSE_OPENERS = frozenset(
    "after although and as because before but if said say says since that though told until "  # noqa: SIM905
    "when where whether why which while who".split()
)
NAME_PARTICLES = frozenset(["al", "bin", "de", "van", "von"])
LEGAL_FORMS = frozenset(["Co", "Corp", "Corporation", "Inc", "Ltd", "Plc", "PLC", "AG", "SA", "NV"])

# A form feed after a space is a page that begins in the middle of a line, as our PDF text has it.
_LINE = re.compile(r"(?:[^\n\r\v\f\x85\u2028\u2029]++|(?<= )\f)*+")
_BREAK = re.compile(r"\r\n|[\n\r\v\x85\u2028\u2029]")
_MARKER = re.compile(
    r"\s*(?:(?P<bullet>[•◦▪▫■□●○‣⁃∙►▶➢➤✓✔\uf0a7\uf0b7])\s*"
    r"|(?:(?P<dash>[-–—*+·])|(?P<heading>#{1,6})|(?P<number>\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]))\s+)"
    r"(?=\S)"
)
_CREDIT = re.compile(r", says?( [A-Z]\S*){1,3}$")
_PAUSE = re.compile(r"[,;:—]|\. ")
# Headlines have no articles, no pronouns and no past tense.
_NARRATION = re.compile(r"(?i)\b(the|a|he|she|his|her|i|we|you|they|was|were|had|\w{3,}ed)\b")
# Only a new sentence gives these a capital.
_OPENING = re.compile(r"\s*(The|A|An|It|This|There|He|She|We|They|My|In|On|At|After|As),? [a-z]")
_SPEAKER = re.compile(r"[A-Z].{0,50} (said|told|announced)\b")
_RULE = re.compile(r"[-=_*~#+|:\s]{3,}")
_CELL_EDGE = re.compile(r"\s*[\t|]\s*| {3,}")
_FULL_STOP = re.compile(r"[.!?…。！？؟।][\"'”’»)\]\s]*(?:\[\d+\])*$")

AreClauses = Callable[[Sequence[str]], list[bool]]


class Layout(NamedTuple):
    """The offsets at which a sentence must start, and the ranges of bullets and item numbers."""

    starts: list[int]
    markers: list[tuple[int, int]]


class Break(Enum):
    WRAPS = auto()
    ENDS = auto()
    ENDS_BEFORE_CLAUSE = auto()
    ENDS_BETWEEN_CLAUSES = auto()
    ENDS_UNLESS_COMPLETING = auto()  # It wraps if a clause is followed by less than a clause.

    def ends(self, is_clause: bool, next_is_clause: bool) -> bool:
        if self is Break.ENDS_UNLESS_COMPLETING:
            return next_is_clause or not is_clause
        return next_is_clause and (is_clause or self is Break.ENDS_BEFORE_CLAUSE)


@dataclass
class Line:
    """A line with words. `gap` is the white space before it, less its own indent."""

    start: int
    text: str
    gap: str
    is_item: bool = False

    def __post_init__(self) -> None:
        self.marker = _MARKER.match(self.text)
        self.first, self.last = self.text.split(None, 1)[0], self.text.rsplit(None, 1)[-1]
        self.stops = bool(_FULL_STOP.search(self.text[-20:]))
        self.cells = len(_CELL_EDGE.split(self.text.strip()))

    @property
    def kind(self) -> str | None:
        """The kind of marker that the line seems to start with."""
        return self.marker and (self.marker["dash"] or self.marker.lastgroup)

    @property
    def starts_lower(self) -> bool:
        if self.first in NAME_PARTICLES:
            return False
        return self.first.islower() and self.first.lstrip("\"'“‘([")[:1].islower()

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    @property
    def is_open(self) -> bool:
        word = self.last.lower() if self.text.isupper() or self.last != "A" else self.last
        return word in OPEN_WORDS or word[-1] in "-\u00ad" and word[-2:-1].isalnum()

    def runs_on(self, following: "Line") -> bool:
        goes_on = following.starts_lower and not following.marker or following.first[0] in ",;"
        return self.is_open or goes_on

    def has_room(self, following: "Line", width: float) -> bool:
        return len(self.text) + 1 + len(following.first) <= width


def read_layout(text: str, are_clauses: AreClauses) -> Layout:
    blocks = _blocks(text)
    lines = [line for block in blocks for line in block]
    if len(lines) < 2:
        return Layout([], [])
    widths = _widths(blocks)
    kinds = Counter(line.kind for line in lines)
    is_wide = any(len(line.text) > WIDEST for line in lines)
    starts, doubts = [], []
    for block, width in zip(blocks, widths, strict=True):
        _find_items(block, width, kinds)
        for (line, following), kind in zip(
            pairwise(block), _breaks(block, width, is_wide), strict=True
        ):
            if kind is Break.ENDS:
                starts.append(following.start)
            elif kind is not Break.WRAPS:
                doubts.append((line, following, kind))
    for before, block in pairwise(blocks):
        if _starts_paragraph(before[-1], block[0]):
            starts.append(block[0].start)
    clauses = are_clauses([line.text for doubt in doubts for line in doubt[:2]]) if doubts else []
    for (_, line, kind), first, second in zip(doubts, clauses[::2], clauses[1::2], strict=True):
        if kind.ends(first, second):
            starts.append(line.start)
    return Layout(sorted(starts), [place for line in lines if (place := _marker(line))])


def _blocks(text: str) -> list[list[Line]]:
    """The runs of lines between blank lines. A page break is no blank line."""
    blocks: list[list[Line]] = []
    reached = 0
    for match in _LINE.finditer(text):
        if words := match[0].rstrip():
            line = Line(match.start(), words, text[reached : match.start()])
            if not blocks or len(_BREAK.findall(line.gap)) > 1 or "\u2029" in line.gap:
                blocks.append([])
            blocks[-1].append(line)
            reached = match.start() + len(words)
    return blocks


def _widths(blocks: list[list[Line]]) -> list[float | None]:
    """The usual length of each block's wrapped lines, or None where nothing shows wrapping."""
    own = [[len(a.text) for a, b in pairwise(block) if a.runs_on(b)] for block in blocks]
    running = [length for lengths in own for length in lengths]
    breaks = sum(not line.marker for block in blocks for line in block[1:])
    if not running or len(running) < min(breaks / 5, 5):
        return [None] * len(blocks)
    usual = median(running)
    return [median(lengths) if lengths else usual for lengths in own]


def _find_items(block: list[Line], width: float | None, kinds: Counter[str | None]) -> None:
    """Wrapping can bring a dash or a number to the start of a line too."""
    seen = {"bullet"}
    for before, line, after in zip([None, *block], block, [*block[1:], None], strict=False):
        if line.kind is None or line.kind == "number" and kinds["number"] < 2:
            continue
        line.is_item = (
            before is None
            or line.kind in seen
            or (before.has_room(line, SHORT * width) if width else not before.is_open)
            or (before.last.endswith(":") and kinds[line.kind] > 1)
            or (after is not None and after.kind == line.kind)
        )
        if line.is_item:
            seen.add(line.kind)


def _breaks(block: list[Line], width: float | None, is_wide: bool) -> Iterator[Break]:
    longest = max(len(line.text) for line in block)
    is_prose = block[-1].stops or block[-1].last.endswith(":")
    is_list = len(block) > (3 if is_prose else 2) and not all(x.text.isupper() for x in block)
    is_full = not any(line.has_room(following, longest) for line, following in pairwise(block[1:]))
    is_full = is_full and (len(block) > 3 or not block[0].has_room(block[-1], SHORT * longest))
    may_be_list = is_list or len(block) == 3 and not is_wide
    if is_prose and is_full and longest > LONGEST_ITEM:
        is_list, is_wide = False, is_wide and longest <= WIDEST
    is_lower_list = not is_prose and all(line.starts_lower and not line.stops for line in block)
    for line, following in pairwise(block):
        if _is_set_apart(line, following):
            yield Break.ENDS
        elif line.is_item and line.marker and following.indent == line.marker.end():
            yield Break.WRAPS
        elif line.runs_on(following):
            yield Break.ENDS_BETWEEN_CLAUSES if is_lower_list and not line.is_open else Break.WRAPS
        elif width and (len(line.text) < 2 * width or line.first == line.last):
            if line.has_room(following, SHORT * width):
                yield _after_short_line(line, following)
            elif line is block[0] or line.is_item and line.has_room(following, longest):
                yield _after_full_line(line, following)
            else:
                yield Break.WRAPS
        elif is_wide or is_list or line.is_item:
            yield Break.ENDS
        elif line.has_room(following, SHORT * longest) or not is_prose:
            kind = _after_short_line(line, following)
            yield Break.ENDS_UNLESS_COMPLETING if kind is Break.ENDS and not line.stops else kind
        elif may_be_list and not _PAUSE.search(line.text):
            yield Break.ENDS_BETWEEN_CLAUSES
        else:
            yield _after_full_line(line, following)


def _after_short_line(line: Line, following: Line) -> Break:
    """A first line is short too where a dateline was cut off, and so is one of rewrapped text."""
    if line.stops or line.last.endswith(":"):
        return Break.ENDS
    if " said " in line.text + " " or following.first.rstrip(".,") in LEGAL_FORMS:
        return Break.WRAPS
    name = takewhile(str.istitle, following.text.split()[:3])
    splits_name = line.last.istitle() and any(word.rstrip(".,") in LEGAL_FORMS for word in name)
    is_title = " " in line.text.strip() and (
        line.text.istitle() or len(line.text) < len(following.text) / 3
    )
    is_subject = line.last[0].isupper() and len(following.text) / 2.5 < len(line.text)
    if is_subject and _SPEAKER.match(following.text) and line.first != "By":
        return Break.ENDS_BETWEEN_CLAUSES
    if splits_name and not is_title or line.last in PARTICLES or line.last.endswith(","):
        return Break.ENDS_BETWEEN_CLAUSES
    return Break.ENDS_BEFORE_CLAUSE if line.starts_lower or splits_name else Break.ENDS


def _after_full_line(line: Line, following: Line) -> Break:
    """It may be a headline or an item all the same, if it is as terse as they are."""
    if _OPENING.match(following.text) and line.last[-1].isalnum() and line.last not in PARTICLES:
        return Break.ENDS
    text = _CREDIT.sub("", line.text[:WIDEST])
    is_plain = not _PAUSE.search(text) and line.last not in PARTICLES
    ending = text.split()[-2 if line.last.islower() else -4 :]
    is_terse = not _NARRATION.search(text) and CLAUSE_OPENERS.isdisjoint(ending)
    starts_upper = following.first[0].isupper()
    return Break.ENDS_BETWEEN_CLAUSES if is_plain and is_terse and starts_upper else Break.WRAPS


def _is_set_apart(line: Line, following: Line) -> bool:
    """Whether a marker, a ruled line or a table's columns part two lines."""
    if following.is_item or line.is_item and line.kind == "heading":
        return True
    if _RULE.fullmatch(line.text) or _RULE.fullmatch(following.text):
        return True
    # Justified prose has runs of spaces too.
    has_edges = "|" in line.text or "\t" in line.text.strip() or not line.runs_on(following)
    return line.cells == following.cells > 1 and has_edges


def _starts_paragraph(before: Line, line: Line) -> bool:
    """Prose can run on past one blank line, or past the margins of a page, but no further."""
    is_far = len(_BREAK.findall(line.gap)) > 2 and "\f" not in line.gap or "\u2029" in line.gap
    return is_far or line.is_item or before.is_item or not line.starts_lower


def _marker(line: Line) -> tuple[int, int] | None:
    """A marker with the space after it. A bullet that touches its word stays a token."""
    if not (line.is_item and line.marker and line.marker[0][-1].isspace()):
        return None
    return line.start + line.indent, line.start + line.marker.end()
