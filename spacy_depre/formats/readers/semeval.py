"""SemEval-2010 Task 8: a sentence with two tagged mentions, its label, and a comment."""

import re
from collections.abc import Iterator

from ...inputs.file import InputFile, located
from ..columns import untag
from ..draft import UNLABELLED, UNTYPED, Draft, JudgedTuple, RelationDraft, SpanDraft
from ..options import ReaderContext
from . import pairs

SENTENCE = re.compile(r"\s*(\S+)[ \t]+(.*</?e[12]>.*)", re.IGNORECASE)
OPENING = re.compile(r'^(\d+[ \t]+"|[\w.-]+\t).*<e[12]>', re.IGNORECASE | re.MULTILINE)
LABEL = re.compile(r"([^\t]+?)(?:\(\s*(e[12])\s*,\s*(e[12])\s*\))?", re.IGNORECASE)


def recognizes(source: InputFile) -> bool:
    return bool(OPENING.search(source.opening)) and not pairs.recognizes(source)


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    draft, drafts = None, []
    for place, line in source.lines():
        if draft and line.strip().lower().startswith("comment:"):
            if comment := line.partition(":")[2].strip():
                draft.meta["comment"] = comment
        elif match := SENTENCE.fullmatch(line):
            drafts.append(draft := _sentence(place, match[1], match[2].strip()))
        elif draft and not draft.relations and (match := LABEL.fullmatch(line.strip())):
            _label(draft, place, match)
        else:
            raise ValueError(
                f"{place}: expected an id and a sentence with <e1> and <e2> tags, or one label "
                f"after it, not {line[:80]!r}. Correct the line."
            )
    for draft in drafts:
        if not draft.relations:
            context.report.adjust(UNLABELLED, draft.place)
        yield draft


def _sentence(place: str, number: str, tagged: str) -> Draft:
    if tagged.startswith('"') and tagged.endswith('"'):
        tagged = tagged[1:-1]
    with located(place):
        text, *spans = untag(tagged)
    draft = Draft(place, text, number, segmented=True, judged=[])
    draft.partial_mentions = True
    for key, (start, end) in zip(("e1", "e2"), spans, strict=True):
        draft.add(SpanDraft(start, end, UNTYPED), key)
    return draft


def _label(draft: Draft, place: str, match: re.Match[str]) -> None:
    label = match[1].strip()
    args = (match[2].lower(), match[3].lower()) if match[2] else ("e1", "e2")
    if args[0] == args[1] or re.search(r"\(\s*e\d", label, re.IGNORECASE):
        raise ValueError(f"{place}: the label is {match[0]!r}. End it in (e1,e2) or (e2,e1).")
    if not match[2]:
        draft.symmetric.add(label)
    draft.relations.append(RelationDraft(label, args, place=place))
    draft.judged = [JudgedTuple(("e1", "e2"))]
