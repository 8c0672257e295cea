"""A Doc as what every annotation tool can hold: labelled spans, and links between two."""

from collections import defaultdict
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..annotations import Relation, all_mentions, get_events, get_info, get_judged, get_relations
from ..annotations.anaphors import get_anaphors
from .report import Report

UNTYPED = "ENTITY"
# `convert` knows details by these two: see formats/details.py.
DETAIL = "DETAIL"
SEPARATOR = "__"
NO_EVENTS = "event, left out: of the annotation tools, only brat holds events"
NO_IDS = "mention's entity id, left out"


class Link(NamedTuple):
    """`head` and `tail` are positions among the markup's spans."""

    label: str
    head: int
    tail: int
    score: float


class Markup:
    """`kb_ids` has, for each span, the entities that it names."""

    def __init__(self, doc: Doc, report: Report) -> None:
        self.doc, self.report, self.info = doc, report, get_info(doc)
        self.spans: list[Span] = []
        self.kb_ids: list[set[str]] = []
        self.links: list[Link] = []
        self._positions: dict[tuple[int, int, str], int] = {}
        for mention in all_mentions(doc):
            self._add(mention)
        written = []
        for relation in get_relations(doc):
            if len(relation.args) > 2:
                report.lose("relation of more than two arguments, left out")
                continue
            head, tail = map(self.position, relation.args)
            self.links.append(Link(relation.label, head, tail, relation.score))
            written.append((relation, self.links[-1]))
            for kind, present in (
                ("relation between entities, written between two mentions", relation.mentions),
                ("relation's role names, left out", relation.roles),
                ("relation's attributes, left out", relation.attrs),
                ("relation's evidence, left out", relation.evidence),
                (
                    "symmetric relation, written one way: give `convert` --symmetric",
                    relation.label in self.info.symmetric,
                ),
            ):
                report.lose(kind, bool(present))
        self._link_details(written)
        report.lose(
            "link from a pronoun or the like to its name, left out",
            sum(a.is_linked for a in get_anaphors(doc)),
        )
        report.lose("document's list of judged tuples, left out", get_judged(doc) is not None)

    def position(self, argument: Span) -> int:
        """An argument's position. One without a label is any mention of the same words."""
        key = (argument.start, argument.end, argument.label_)
        if key not in self._positions:
            self.report.lose("argument that is no mention, written as one")
            self._add(argument)
        return self._positions[key]

    def lose_events_and_ids(self) -> None:
        self.report.lose(NO_EVENTS, len(get_events(self.doc)))
        self.report.lose(NO_IDS, sum(map(len, self.kb_ids)))

    def _link_details(self, written: list[tuple[Relation, Link]]) -> None:
        """A detail's link starts from an argument whose relations all have that same detail."""
        by_tail, by_head = defaultdict(list), defaultdict(list)
        for relation, link in written:
            by_tail[link.label, link.tail].append(relation)
            by_head[link.label, link.head].append(relation)
        links = {}
        for relation, link in written:
            ends = {link.tail: by_tail[link.label, link.tail]}
            if (link.label, link.head) not in by_tail:
                ends[link.head] = by_head[link.label, link.head]
            for name, span in relation.details.items():
                fitting = (
                    end
                    for end, relations in ends.items()
                    if all(other.details.get(name) == span for other in relations)
                )
                if (start := next(fitting, None)) is None:
                    self.report.lose(
                        "detail that no link could tell from another relation's, left out"
                    )
                    continue
                key = (f"{link.label}{SEPARATOR}{name}", start, self._detail_position(span))
                links[key] = Link(*key, relation.detail_scores[name])
        self.links += links.values()

    def _detail_position(self, span: Span) -> int:
        """A detail that is no mention is marked as such, so that it does not come back as one."""
        if (key := (span.start, span.end, span.label_)) not in self._positions:
            self.report.lose("type of a detail that is no mention, left out", bool(span.label_))
            self._add(Span(self.doc, *(key := (span.start, span.end, DETAIL))))
        return self._positions[key]

    def _add(self, span: Span) -> None:
        key = (span.start, span.end, span.label_ or UNTYPED)
        if key not in self._positions:
            self.report.lose(f"mention without a type, written as {UNTYPED}", not span.label_)
            self._positions[key] = len(self.spans)
            self._positions.setdefault((span.start, span.end, ""), len(self.spans))
            self.spans.append(Span(self.doc, *key))
            self.kb_ids.append(set())
        if span.kb_id_:
            self.kb_ids[self._positions[key]].add(span.kb_id_)
