"""What is known of each text: KnowledgeNet's facts, our fictional news, and verdicts on proposals.

assets/general/README.md describes the files.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import NamedTuple

from spacy_depre.annotations.schema import Record
from spacy_depre.annotations.storage import Anchor

from .labels import DETAILS, IMPLIED, LABELS

ASSETS = Path(__file__).parents[2] / "assets" / "general"
_MARK = re.compile(r"\{([a-z]) ([^{}]+)\}")


class Verdict(NamedTuple):
    """`holds` is None where readers could differ."""

    label: str
    head: Anchor
    tail: Anchor
    holds: bool | None = True
    detail: Anchor | None = None


class Passage(NamedTuple):
    """Within it, `labels` are false of every pair that no verdict names."""

    place: Anchor
    labels: list[str]


@dataclass
class JudgedText:
    """`facts` are marked in the text, and hold of any mentions that overlap their spans.

    `verdicts` are on the pipeline's own mentions.
    """

    text: str
    facts: list[Verdict] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    is_own: bool = False


def from_knowledgenet(record: Record) -> JudgedText:
    facts = [
        Verdict(each.label, (head.start, head.end), (tail.start, tail.end))
        for each in record.relations
        for head, tail in [each.args]
    ]
    passages = [
        Passage((each.start, each.end), list(each.labels or ()))
        for each in record.judged_passages or ()
    ]
    return JudgedText(record.text, facts, passages)


def read_verdicts(source: str) -> dict[str, list[Verdict]]:
    """By the id of their text."""
    verdicts = defaultdict(list)
    if (path := ASSETS / "verdicts" / f"{source}.tsv").exists():
        with path.open(encoding="utf-8", newline="") as file:
            for name, label, *edges, holds in csv.reader(file, delimiter="\t"):
                a, b, c, d = map(int, edges)
                answer = {"yes": True, "no": False, "unsure": None}[holds]
                verdicts[name].append(Verdict(label, (a, b), (c, d), answer))
    return verdicts


def read_news() -> Iterator[JudgedText]:
    for path in sorted((ASSETS / "news").glob("*.txt")):
        for article in path.read_text("utf-8").strip().split("\n\n"):
            judged = JudgedText("", is_own=True)
            for line in article.splitlines():
                try:
                    _add_sentence(judged, line)
                except (KeyError, ValueError) as error:
                    raise ValueError(f"{path}: cannot read {error} in {line!r}.") from error
            yield judged


def _add_sentence(judged: JudgedText, line: str) -> None:
    marked, _, listed = line.partition(" || ")
    text = f"{judged.text} " if judged.text else ""
    start, places = len(text), defaultdict(list)
    pieces = _MARK.split(marked)
    for plain, letter, words in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        text += plain
        places[letter].append((len(text), len(text) + len(words)))
        text += words
    judged.text = text + pieces[-1]
    if {"{", "}", "|"} & set(judged.text):
        raise ValueError("a mark")
    judged.passages.append(Passage((start, len(judged.text)), LABELS))
    for fact in filter(None, listed.split("; ")):
        name, *letters = fact.split()
        label, holds = name.rstrip("?"), None if name.endswith("?") else True
        if label not in LABELS or set(letters) - set(places):
            raise ValueError(repr(fact))
        heads, tails, *details = (places[letter] for letter in letters)
        labels = [label, IMPLIED[label]] if holds and label in IMPLIED else [label]
        for each, head, tail in product(labels, heads, tails):
            detail = details[0][0] if details and each in DETAILS else None
            judged.facts.append(Verdict(each, head, tail, holds, detail))
