"""KnowledgeNet's HTML table: a row is a fact, or says that a sentence has none of a property."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...inputs.file import InputFile
from ..draft import UNTYPED, Draft, JudgedPassage, RelationDraft, SpanDraft
from ..options import ReaderContext

# The other properties keep their names.
LABELS = {
    "EMPLOYEE_OR_MEMBER_OF": "WORKS_FOR",
    "CEO": "CEO_OF",
    "FOUNDED_BY": "FOUNDED",
    "EDUCATED_AT": "STUDIED_AT",
    "POLITICAL_AFFILIATION": "PARTY_MEMBER_OF",
    "NATIONALITY": "NATIONAL_OF",
    "PLACE_OF_RESIDENCE": "LIVES_IN",
    "PLACE_OF_BIRTH": "BORN_IN",
    "DATE_OF_BIRTH": "BORN_ON",
    "DATE_OF_DEATH": "DIED_ON",
    "SPOUSE": "MARRIED_TO",
    "HEADQUARTERS": "BASED_IN",
    "DATE_FOUNDED": "FOUNDED_ON",
}
# Under our names, these have the person first.
TURNED = ("CEO", "FOUNDED_BY")
SYMMETRIC = "MARRIED_TO"
FOLDS = {1: "train", 2: "train", 3: "dev", 4: "test"}

# The table does not escape its text, so an HTML parser would change it and move the offsets.
_CELL = re.compile(r"<td\b[^>]*>(.*?)</td>", re.DOTALL)
_TAG = re.compile(r"</?(?:p|span|a)\b[^>]*>")
_NUMBERS = re.compile(r"(\d+ ){4}(\d+ \d+ \d+ \d+|- - - -)")


class Row(NamedTuple):
    """`spans` has the subject's and the object's offsets in the sentence, or nothing."""

    place: str
    property: str
    spans: Sequence[tuple[int, int]]
    text: str


def recognizes(source: InputFile) -> bool:
    return "Annotated Property" in source.opening and "Sbj Start" in source.opening


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    sentences = defaultdict(list)
    for place, line in source.lines():
        if "<td" not in line:
            continue
        cells = _CELL.findall(line)
        if len(cells) != 10 or not _NUMBERS.fullmatch(" ".join(cells[:8])):
            raise ValueError(
                f"{place}: expected eight numbers, a property and a sentence, not "
                f"{[cell[:20] for cell in cells]}. Correct the row."
            )
        fold, doc, start, _, *edges = (int(cell) for cell in cells[:8] if cell != "-")
        spans = [(a - start, b - start) for a, b in zip(edges[::2], edges[1::2], strict=True)]
        text = _TAG.sub("", cells[9]).removeprefix(" ")
        sentences[doc, start, fold].append(Row(place, cells[8].strip(), spans, text))
    for (doc, start, fold), rows in sorted(sentences.items()):
        yield _draft(doc, start, fold, rows)


def _draft(doc: int, start: int, fold: int, rows: list[Row]) -> Draft:
    text = rows[0].text
    draft = Draft(rows[0].place, text, f"{doc}:{start}", {"doc": doc, "fold": fold}, group=doc)
    draft.part, draft.symmetric = FOLDS.get(fold, "test"), {SYMMETRIC}
    draft.segmented = draft.partial_mentions = True
    labels = sorted({LABELS.get(row.property, row.property) for row in rows})
    draft.passages = [JudgedPassage(0, len(text), labels)] if text else []
    for span, place in sorted({span: row.place for row in rows for span in row.spans}.items()):
        draft.add(SpanDraft(*span, UNTYPED, place=place), span)
    for place, name, spans, _ in rows:
        if spans:
            args = spans[::-1] if name in TURNED else spans
            draft.relations.append(RelationDraft(LABELS.get(name, name), args, place=place))
    return draft
