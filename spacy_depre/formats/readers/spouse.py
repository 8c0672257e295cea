"""SPOUSE: a table of judged pairs, and a `.txt` for each document that it names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...inputs.file import InputFile
from ..draft import Draft, JudgedTuple, RelationDraft, SpanDraft
from ..options import ReaderContext
from ..report import ConversionReport

SPAN = re.compile(r"(.+)::span:(\d+):(\d+)")
LABELS = {"1": "spouse", "+1": "spouse", "-1": "no_relation", "0": "no_relation"}
# The archive's ten samples of held-out documents, which must not join the training texts.
TEST_SAMPLE = "test-subset"


class SpousePair(NamedTuple):
    place: str
    spans: list[tuple[int, int]]
    label: str


def recognizes(source: InputFile) -> bool:
    return bool(re.search(r"^[^{\n]*::span:\d+:\d+.*::span:\d", source.opening, re.MULTILINE))


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    texts = {text.path.stem: text for text in context.sources if text.suffix == ".txt"}
    documents = _pairs(source)
    if not texts.keys() & documents.keys():
        raise ValueError(
            f"{source.name} has labels, but none of the texts that it names is beside it. Convert "
            f"the folder that holds both the labels and the .txt files, or their archive."
        )
    for name, pairs in documents.items():
        text = texts.get(name)
        if text and text.path.parent.name != TEST_SAMPLE:
            context.used.add(text.name)
            context.beside(text, ".ann")
            yield _draft(text, pairs, context.report)
            continue
        for place, *_ in pairs:
            if text:
                context.report.skip(f"label of a held-out text in {TEST_SAMPLE}/", place)
            else:
                context.report.lose("label that has no text", place, f"There is no {name}.txt.")


def _pairs(source: InputFile) -> dict[str, list[SpousePair]]:
    documents: dict[str, list[SpousePair]] = defaultdict(list)
    for place, line in source.lines():
        cells = [cell for raw in re.split("[\t,;]", line) if (cell := raw.strip('" '))]
        ends = [match for cell in cells if (match := SPAN.fullmatch(cell))]
        labels = [cell.removesuffix(".0") for cell in cells if "::" not in cell]
        if (len(cells), len(ends), len(labels)) == (3, 2, 1) and ends[0][1] == ends[1][1]:
            spans = [(int(end[2]), int(end[3]) + 1) for end in ends]
            documents[ends[0][1]].append(SpousePair(place, spans, LABELS.get(labels[0], labels[0])))
        elif "::" in line or (documents and cells):
            raise ValueError(
                f"{place}: expected two `id::span:start:end` of one document and a label, not "
                f"{line[:120]!r}. Correct the line."
            )
    return documents


def _draft(text: InputFile, pairs: list[SpousePair], report: ConversionReport) -> Draft:
    draft = Draft(text.name, text.text().replace("\r\n", "\n"), text.path.stem)
    draft.partial_mentions = True
    places = {span: pair.place for pair in pairs for span in pair.spans}
    for span, place in sorted(places.items()):
        start, end = span
        # The texts lost their final spaces after they were labelled.
        if start < len(draft.text) < end and draft.text[-1].isspace():
            end = len(draft.text)
            report.adjust("span cut at the end of its text", place, repr(draft.text[start:]))
        draft.add(SpanDraft(start, end, "PERSON", place=place), span)
    draft.judged = [JudgedTuple(pair.spans) for pair in pairs]
    for place, spans, label in pairs:
        draft.relations.append(RelationDraft(label, sorted(spans), place=place))
        draft.symmetric.add(label)
        # The corpus drew each pair, whatever its label, from one sentence.
        draft.unbroken.append((min(spans)[0], max(spans)[1]))
    return draft
