"""The corporate acquisitions corpus: `docs/N` is an article, and `anskeys/N.key` its main deal.

A key gives names and no offsets. The deal is marked in the first paragraph that names both sides.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from zlib import crc32

from ...annotations.storage import Anchor
from ...inputs.file import InputFile
from ..draft import ArgumentDraft, Draft, JudgedPassage, RelationDraft, SpanDraft
from ..options import ReaderContext
from ..report import ConversionReport

# Each slot's fillers, and each filler's alternative wordings.
Template = dict[str, list[list[str]]]

LABEL = "ACQUIRED"
TYPES = {"PURCHASER": "ORG", "ACQUIRED": "ORG", "SELLER": "ORG", "DLRAMT": "MONEY", "ACQLOC": "GPE"}
DETAILS = {"DLRAMT": "price", "SELLER": "seller", "ACQLOC": "location"}
# An article's part follows from its id alone: 13 in 20 are train, 2 are dev and 5 are test.
PARTS = ("train",) * 13 + ("dev",) * 2 + ("test",) * 5

_AMOUNT = re.compile(r"\d|\b(mln|million|billion)\b", re.IGNORECASE)
_PARAGRAPH = re.compile(r"\n(?=[ \t]+\S)")


def recognizes(source: InputFile) -> bool:
    opening = source.opening
    return opening.lstrip().startswith("TEXT:") and "\nPURCHASER:" in opening


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    name = source.path.stem
    article = context.take(source.path.parent.parent / "docs" / name) or context.beside(source, "")
    if article is None or article is source:
        raise ValueError(
            f"{source.name} has no article docs/{name}. Give the folder that holds both docs and "
            f"anskeys."
        )
    template = _template(source)
    draft = Draft(source.name, article.text().replace("\r\n", "\n"), name, {"template": template})
    draft.part, draft.partial_mentions = PARTS[crc32(name.encode()) % len(PARTS)], True
    _mark_deals(draft, template, context.report)
    yield draft


def is_amount(price: str) -> bool:
    """A key's price may also be a phrase such as "not disclosed"."""
    return bool(_AMOUNT.search(price))


def _template(source: InputFile) -> Template:
    template: Template = {}
    for place, line in source.lines():
        slot, colon, value = (part.strip() for part in line.partition(":"))
        if not colon:
            raise ValueError(f'{place}: expected SLOT: "words", not {line[:80]!r}. Correct it.')
        if slot != "TEXT" and value.strip("-"):
            wordings = re.split(r'"\s*/\s*"', value.removeprefix('"').removesuffix('"'))
            template.setdefault(slot, []).append(wordings)
    return template


def _mark_deals(draft: Draft, template: Template, report: ConversionReport) -> None:
    found = {slot: _fillers(draft, slot, template.get(slot, []), report) for slot in TYPES}
    types = {at: TYPES[slot] for slot in found for places in found[slot] for at in places}
    for at, label in sorted(types.items()):
        draft.add(SpanDraft(*at, label), at)
    edges = [0, *(match.end() for match in _PARAGRAPH.finditer(draft.text)), len(draft.text)]
    paragraphs, unjudged = list(pairwise(edges)), set()
    for buyers, targets in product(found["PURCHASER"], found["ACQUIRED"]):
        shared = [each for each in paragraphs if _within(buyers, each) and _within(targets, each)]
        # A later paragraph that names both sides may or may not state the deal again.
        unjudged.update(shared[1:])
        if shared:
            pairs = list(product(_within(buyers, shared[0]), _within(targets, shared[0])))
        else:
            pairs = [min(product(buyers, targets), key=lambda pair: _distance(*pair))]
        for pair in pairs:
            if pair[0] != pair[1]:
                draft.relations.append(RelationDraft(LABEL, pair, details=_details(found, pair)))
    draft.passages = [
        JudgedPassage(*each, [LABEL])
        for each in paragraphs
        if draft.relations and each not in unjudged
    ]


def _fillers(
    draft: Draft, slot: str, fillers: list[list[str]], report: ConversionReport
) -> list[list[Anchor]]:
    """The places of each filler that the text has."""
    found = []
    for wordings in fillers:
        if slot == "DLRAMT" and not any(map(is_amount, wordings)):
            continue
        patterns = [r"\s+".join(map(re.escape, each.split())) for each in wordings if each.strip()]
        longest_first = "|".join(sorted(patterns, key=len, reverse=True))
        matches = re.finditer(rf"(?<!\w)(?:{longest_first})(?!\w)", draft.text, re.IGNORECASE)
        if places := [match.span() for match in matches if match[0]]:
            found.append(places)
        else:
            detail = f"{slot} is {wordings[0]!r}. Give it as the article has it."
            report.lose("name that is not in its text", draft.place, detail)
    return found


def _details(found: dict[str, list[list[Anchor]]], pair: Sequence[Anchor]) -> list[ArgumentDraft]:
    details = []
    for slot, name in DETAILS.items():
        if places := [at for each in found[slot] for at in each if at not in pair]:
            details.append(ArgumentDraft(name, min(places, key=lambda at: _distance(at, pair[1]))))
    return details


def _within(places: list[Anchor], paragraph: Anchor) -> list[Anchor]:
    return [at for at in places if paragraph[0] <= at[0] < paragraph[1]]


def _distance(first: Anchor, second: Anchor) -> int:
    return abs(first[0] - second[0])
