"""Keeping one of several annotators' copies of a document, and how far they agree."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from ..annotations.schema import SpanRecord
from ..inputs.file import InputFile
from .draft import Copy, Draft
from .options import Options, fold
from .report import ConversionReport
from .resolve import resolve

KINDS = ("mentions", "relations", "events")

# What one annotator marked in one document: each item's kind, and what makes it the same item.
Marks = frozenset[tuple[str, Hashable]]

UNTOUCHED = "document that no annotator has worked on, which is no negative"
RULE = (
    "kept the curated copy, else a finished one, the latest, the one closest to the others or "
    "the fullest (--annotator chooses)"
)


def marks_of(draft: Draft, options: Options) -> Marks:
    """Mentions count with their types. Arguments and triggers count by their offsets."""

    def at(span: SpanRecord) -> tuple[int, int]:
        return span.start, span.end

    record = resolve(draft, Options(negative=options.negative), ConversionReport())
    symmetric = {fold(label) for label in (*draft.symmetric, *options.symmetric)}
    marks: list[tuple[str, Hashable]] = []
    marks += [("mentions", (at(span), span.label)) for span in record.spans or ()]
    for relation in record.relations:
        args = [at(span) for span in relation.args]
        args = sorted(args) if fold(relation.label) in symmetric else args
        marks.append(("relations", (relation.label, *args)))
    for event in record.events:
        roles = frozenset((argument.role, at(argument.span)) for argument in event.arguments)
        marks.append(("events", (event.label, at(event.trigger), roles)))
    return frozenset(marks)


def closeness(copies: Sequence[Marks]) -> list[float]:
    """For each copy of one document, its F1 against all the others."""
    holders, others = Counter(chain(*copies)), len(copies) - 1
    scores = []
    for marks in copies:
        shared = sum(holders[mark] - 1 for mark in marks)
        compared = others * len(marks) + holders.total() - len(marks)
        scores.append(2 * shared / compared if compared else 0.0)
    return scores


class Agreement:
    """Pools every pair of annotators of every document."""

    def __init__(self) -> None:
        self.documents = 0
        self.compared: Counter[str] = Counter()
        self.shared: Counter[str] = Counter()

    def add(self, copies: Sequence[Marks]) -> None:
        self.documents += len(copies) > 1
        for (kind, _), holders in Counter(chain(*copies)).items():
            self.compared[kind] += holders * (len(copies) - 1)
            self.shared[kind] += holders * (holders - 1)

    def lines(self) -> Iterator[str]:
        scores = [
            f"{kind} {100 * self.shared[kind] / self.compared[kind]:.1f}"
            for kind in KINDS
            if self.compared[kind]
        ]
        if not scores:
            yield "Agreement between annotators: unknown, since no two annotated one document"
        else:
            documents = f"{self.documents:,} document{'s' * (self.documents != 1)}"
            yield f"Agreement between annotators, as F1 on {documents}: {', '.join(scores)}"
            yield "  A model is unlikely to score much higher against one annotator's labels."


class _Entry(NamedTuple):
    draft: Draft
    copy: Copy
    marks: Marks


def copy_by_folder(source: InputFile, text: str) -> Copy:
    """Files of one name and text in several folders are taken as the folders' owners' copies."""
    return Copy((source.path.stem, text), source.path.parent.name)


class CopyChooser:
    """Chooses for one input after another, and then reports on them all."""

    def __init__(self, options: Options, report: ConversionReport) -> None:
        self.options, self.report = options, report
        self.agreement = Agreement()
        self.kept: Counter[str] = Counter()
        self.annotators: dict[str, None] = {}
        self.unmatched = set(options.annotator)

    def choose(self, drafts: Sequence[Draft]) -> list[Draft]:
        groups: dict[object, list[tuple[Draft, Copy]]] = defaultdict(list)
        for draft in drafts:
            if draft.copy:
                groups[draft.copy.document].append((draft, draft.copy))
        copies = [draft.copy for draft in drafts if draft.copy and not draft.copy.initial]
        self.annotators |= dict.fromkeys(copy.annotator for copy in copies if copy.annotator)
        # An input that none of them worked on, such as an older corpus, is read as usual.
        asked = [name for name in self.options.annotator if any(_is(c, name) for c in copies)]
        self.unmatched -= set(asked)
        chosen = {id(draft) for group in groups.values() for draft in self._choose(group, asked)}
        return [draft for draft in drafts if not draft.copy or id(draft) in chosen]

    def finish(self) -> None:
        if self.unmatched:
            known = ", ".join(list(self.annotators)[:20])
            raise ValueError(
                f"--annotator is {min(self.unmatched)!r}, who is not in the input. "
                + (f"Choose from: {known}." if known else "It names no annotators, so drop it.")
            )
        if self.kept:
            counts = ", ".join(f"{name} {count:,}" for name, count in self.kept.most_common())
            self.report.agreement += [f"Copies kept: {counts}", *self.agreement.lines()]

    def _choose(self, group: list[tuple[Draft, Copy]], asked: list[str]) -> list[Draft]:
        place, first = group[0][0].place, group[0][1]
        # A text that one file repeats is a repeated text, as in any format.
        repeated = {(copy.annotator, copy.finished) for _, copy in group} == {
            (first.annotator, None)
        }
        if repeated or (len(group) == 1 and first.finished):
            if not asked or any(_is(first, name) for name in asked):
                return [draft for draft, _ in group]
            self.report.skip("document that --annotator has not worked on", place)
            return []
        entries = _worked_on([_Entry(*each, marks_of(each[0], self.options)) for each in group])
        people = {e.copy.annotator: e for e in sorted(entries, key=lambda e: e.copy.time)}
        self.agreement.add([e.marks for e in people.values() if not e.copy.curated])
        if asked:
            choices = ([e for e in entries if _is(e.copy, name)] for name in asked)
            entries = next(filter(None, choices), [])
        if not entries:
            kind = "document that --annotator has not worked on" if asked else UNTOUCHED
            self.report.skip(kind, place)
            return []
        best = _best(entries)
        if len(group) > 1:
            self.kept[best.copy.annotator] += 1
        if len(entries) > 1:
            kind = f"document that was annotated several times: {RULE}"
            self.report.adjust(kind, best.draft.place, best.copy.annotator)
        return [best.draft]


def _worked_on(entries: list[_Entry]) -> list[_Entry]:
    """A copy that was not handed in is untouched if it is empty, or as it was given out."""
    initial = [entry.marks for entry in entries if entry.copy.initial]
    return [
        entry
        for entry in entries
        if not entry.copy.initial
        and (entry.copy.finished or (entry.marks and entry.marks not in initial))
    ]


def _best(entries: list[_Entry]) -> _Entry:
    scores = closeness([entry.marks for entry in entries])
    ranks = [
        (copy.curated, bool(copy.finished), copy.time, score, len(marks), position)
        for position, ((_, copy, marks), score) in enumerate(zip(entries, scores, strict=True))
    ]
    return entries[max(ranks)[-1]]


def _is(copy: Copy, name: str) -> bool:
    return name.casefold() in (known.casefold() for known in (copy.annotator, *copy.aliases))
