"""What was judged, in data where not annotated does not mean negative."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from spacy.tokens import Doc, Span

from .mentions import all_mentions
from .relations import get_relations
from .soft import is_soft
from .storage import Anchor, Row, offsets, pack_span, read_rows, unpack_span, whole, write_rows

# The labels that something was judged for. None stands for all.
Labels = frozenset[str] | None


@dataclass(frozen=True)
class Judged:
    """Inside `regions`, only `tuples` were judged, and every tuple within one of `passages`.

    A tuple comes with whether it is directed, and `labels` has what each was judged for.
    There is one region, the whole text, unless Docs were joined. `by_passage` says that the data
    is judged in passages, which stays true of a piece that has none.
    """

    regions: tuple[Anchor, ...]
    tuples: tuple[tuple[tuple[Span, ...], bool], ...]
    labels: tuple[Labels, ...] = ()
    passages: tuple[tuple[Span, Labels], ...] = ()
    by_passage: bool = False

    def __post_init__(self) -> None:
        vars(self)["labels"] = self.labels or (None,) * len(self.tuples)
        vars(self)["by_passage"] = self.by_passage or bool(self.passages)

    @property
    def by_label(self) -> bool:
        """Whether anything was judged for some labels only."""
        every = [*self.labels, *(labels for _, labels in self.passages)]
        return any(labels is not None for labels in every)

    def covers(self, args: Sequence[Anchor], label: str | None = None) -> bool:
        """Whether arguments at these offsets were judged in this order, for `label` or for any."""
        labels = self.labels_of(args)
        return labels is None or (bool(labels) if label is None else label in labels)

    def labels_of(self, args: Sequence[Anchor]) -> Labels:
        """What arguments at these character offsets were judged for, in this order."""
        if not any(low <= start < high for low, high in self.regions for start, _ in args):
            return None
        found = [
            *self._listed.get((tuple(args), True), ()),
            *self._listed.get((tuple(sorted(args)), False), ()),
        ]
        for labels, (starts, reaches) in self._passages.items():
            before = bisect_right(starts, min(args)[0])
            if before and reaches[before - 1] >= max(end for _, end in args):
                found.append(labels)
        return joined_labels(found)

    def trigger_labels(self, place: Anchor) -> Labels:
        """The event labels that the words at these offsets were judged for.

        Tuples say nothing of events, so those count as judged unless the data has passages.
        """
        return self.labels_of([place]) if self.by_passage else None

    def cut(self, piece: Span, doc: Doc) -> "Judged":
        """What was judged inside `piece`, on `doc`, which is that piece as a Doc of its own."""

        def moved(span: Span) -> Span:
            start, end = max(span.start, piece.start), min(span.end, piece.end)
            return Span(doc, start - piece.start, end - piece.start, span.label, kb_id=span.kb_id)

        first, last = (bisect_left(self._by_start, (edge,)) for edge in (piece.start, piece.end))
        inside = [
            number
            for _, number in self._by_start[first:last]
            if all(span.start < piece.end for span in self.tuples[number][0])
        ]
        origin, end = offsets(piece)
        return Judged(
            tuple(
                (max(low - origin, 0), min(high, end) - origin)
                for low, high in self.regions
                if low < end and origin < high
            ),
            tuple((tuple(map(moved, self.tuples[n][0])), self.tuples[n][1]) for n in inside),
            tuple(self.labels[n] for n in inside),
            tuple(
                (moved(span), labels)
                for span, labels in self.passages
                if span.start < piece.end and piece.start < span.end
            ),
            self.by_passage,
        )

    @cached_property
    def _listed(self) -> dict[tuple[tuple[Anchor, ...], bool], list[Labels]]:
        listed = defaultdict(list)
        for (spans, directed), labels in zip(self.tuples, self.labels, strict=True):
            places = list(map(offsets, spans))
            listed[tuple(places if directed else sorted(places)), directed].append(labels)
        return listed

    @cached_property
    def _passages(self) -> dict[Labels, tuple[list[int], list[int]]]:
        """The starts of each kind of passage, and the farthest end of any up to each."""
        places = defaultdict(list)
        for span, labels in sorted(self.passages, key=lambda passage: offsets(passage[0])):
            places[labels].append(offsets(span))
        return {
            labels: ([start for start, _ in own], list(accumulate((end for _, end in own), max)))
            for labels, own in places.items()
        }

    @cached_property
    def _by_start(self) -> list[tuple[int, int]]:
        starts = (min(span.start for span in spans) for spans, _ in self.tuples)
        return sorted((start, number) for number, start in enumerate(starts))


def joined_labels(each: Iterable[Labels]) -> Labels:
    joined = frozenset[str]()
    for labels in each:
        if labels is None:
            return None
        joined |= labels
    return joined


def set_judged(
    doc: Doc,
    tuples: Iterable[Sequence[Span]] = (),
    *,
    directed: bool = False,
    labels: Iterable[str] | None = None,
    passages: Iterable[Span] = (),
) -> None:
    """Say that only these argument tuples were judged. Those with no relation are negatives.

    With `directed`, each was judged only in the order given. Every tuple within one of `passages`
    was judged too. With `labels`, all of this holds for those labels only.
    """
    store_judged(doc, _judged(doc, tuples, directed, labels, passages))


def add_judged(
    doc: Doc,
    tuples: Iterable[Sequence[Span]] = (),
    *,
    directed: bool = False,
    labels: Iterable[str] | None = None,
    passages: Iterable[Span] = (),
) -> None:
    """As `set_judged`, but keep what was said before."""
    new = _judged(doc, tuples, directed, labels, passages)
    if old := get_judged(doc):
        new = Judged(
            old.regions,
            old.tuples + new.tuples,
            old.labels + new.labels,
            old.passages + new.passages,
            old.by_passage,
        )
    store_judged(doc, new)


def store_judged(doc: Doc, judged: Judged) -> None:
    """The reverse of `get_judged`."""
    rows = []
    for (spans, directed), labels in zip(judged.tuples, judged.labels, strict=True):
        if len(spans) < 2 or not all(isinstance(span, Span) for span in spans):
            raise ValueError(f"Cannot judge {spans!r}. Give tuples of two or more Spans.")
        # The order in which an undirected tuple was marked could give its answer away.
        ordered = spans if directed else sorted(spans, key=offsets)
        packed = tuple(pack_span(span, doc, ordered[0].start_char) for span in ordered)
        rows.append((offsets(ordered[0]), (packed, directed, _packed(labels))))
    passages = []
    for span, labels in judged.passages:
        if not isinstance(span, Span):
            raise ValueError(f"Cannot judge the passage {span!r}. Give a list of Spans.")
        plain = Span(span.doc, span.start, span.end)
        passages.append((offsets(span), (pack_span(plain, doc, span.start_char), _packed(labels))))
    write_rows(doc, "judged", rows)
    write_rows(doc, "judged_passages", passages)
    write_rows(doc, "judged_regions", [(region, (judged.by_passage,)) for region in judged.regions])


def get_judged(doc: Doc) -> Judged | None:
    """What `set_judged` stored, or None if every tuple counts as judged."""
    regions = _regions(doc)
    if not regions:
        return None
    tuples, labels = [], []
    for (origin, _), rows in read_rows(doc, "judged"):
        # A row of version 1 has no labels.
        for packed, directed, *names in rows:
            spans = tuple(span for row in packed if (span := unpack_span(row, doc, origin)))
            if len(spans) == len(packed):
                tuples.append((spans, directed))
                labels.append(label_set(names[0]) if names else None)
    passages = [
        (span, label_set(names))
        for (origin, _), rows in read_rows(doc, "judged_passages")
        for packed, names in rows
        if (span := unpack_span(packed, doc, origin))
    ]
    by_passage = any(any(row) for _, rows in _region_rows(doc) for row in rows)
    return Judged(regions, tuple(tuples), tuple(labels), tuple(passages), by_passage)


def set_partial_mentions(doc: Doc, partial: bool | None) -> None:
    """Say whether the text may have mentions that are not marked. None leaves it unsaid."""
    write_rows(doc, "partial_mentions", [] if partial is None else [(whole(doc), (partial,))])


def stated_partial_mentions(doc: Doc) -> bool | None:
    """What `set_partial_mentions` stored. Joined Docs are partial if one of them was."""
    stated = [partial for _, rows in read_rows(doc, "partial_mentions") for (partial,) in rows]
    return any(stated) if stated else None


def has_partial_mentions(doc: Doc) -> bool:
    """Whether the data says nothing about the mentions that it does not mark.

    Unless the Doc says, that is so where only some tuples were judged and all its mentions are
    arguments, as in SemEval and TACRED.
    """
    if (stated := stated_partial_mentions(doc)) is not None:
        return stated
    judged = get_judged(doc)
    if judged is None or is_soft(doc):
        return False
    arguments = {offsets(span) for spans, _ in judged.tuples for span in spans}
    arguments.update(offsets(span) for relation in get_relations(doc) for span in relation.spans)
    return all(offsets(span) in arguments for span in all_mentions(doc))


def label_set(names: Iterable[str] | None) -> Labels:
    if names is None:
        return None
    labels = frozenset(names)
    if isinstance(names, str) or not labels or not all(isinstance(n, str) and n for n in labels):
        raise ValueError(f"labels is {names!r}. Give a list of one label or more, or None for all.")
    return labels


def _judged(
    doc: Doc,
    tuples: Iterable[Sequence[Span]],
    directed: bool,
    names: Iterable[str] | None,
    passages: Iterable[Span],
) -> Judged:
    labels = label_set(names)
    listed = tuple((tuple(spans), bool(directed)) for spans in tuples)
    whole_passages = tuple((span, labels) for span in passages)
    return Judged((whole(doc),), listed, (labels,) * len(listed), whole_passages)


def _packed(labels: Labels) -> tuple[str, ...] | None:
    return None if labels is None else tuple(sorted(labels))


def _regions(doc: Doc) -> tuple[Anchor, ...]:
    """With those that overlap joined."""
    regions: list[Anchor] = []
    for (low, high), _ in _region_rows(doc):
        if regions and low < regions[-1][1]:
            regions[-1] = (regions[-1][0], max(high, regions[-1][1]))
        else:
            regions.append((low, high))
    return tuple(regions)


def _region_rows(doc: Doc) -> Iterator[tuple[Anchor, Sequence[Row]]]:
    """`Span.as_doc` copies regions that reach past the cut, so clip them."""
    for (start, end), rows in read_rows(doc, "judged_regions"):
        low, high = max(start, 0), min(end, whole(doc)[1])
        if low < high or not len(doc):
            yield (low, high), rows
