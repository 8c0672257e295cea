"""Findings or facts as a graph whose entities are merged across documents."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

import networkx
from spacy.tokens import Doc

from ..tables import Fact, FactTables, Finding, Member
from .columns import Columns
from .selection import Selection


def to_graph(
    docs: Doc | Iterable[Doc],
    *,
    merge: str = "id",
    distinct: bool = False,
    doubtful: bool = False,
    min_score: float = 0.0,
    labels: Iterable[str] = (),
    source_attr: str = "source",
    aliases: str | Path | None = None,
) -> networkx.MultiDiGraph:
    """A node for each entity, and an edge for each time that a relation was found.

    An event, or a relation of more than two arguments, is a node with an edge for each role.
    With `merge="id"`, mentions with one `kb_id_` are one entity. The others, and all with
    `merge="name"`, are merged by their type and their text, and by their Doc's clusters.
    `source_attr` names the attribute that holds the component. The rest is as for `export`.
    """
    selection = Selection(
        merge=merge,
        aliases=aliases,
        distinct=distinct,
        doubtful=doubtful,
        min_score=min_score,
        labels=labels,
    )
    with selection.tables(docs) as tables:
        graph = build_graph(tables, selection)
    if source_attr != "source":
        for *_, data in (*graph.nodes(data=True), *graph.edges(data=True)):
            if "source" in data:
                data[source_attr] = data.pop("source")
    return graph


def build_graph(tables: FactTables, selection: Selection) -> networkx.MultiDiGraph:
    builder = _GraphBuilder(Columns(tables.contents, in_graph=True))
    if selection.distinct:
        for fact in selection.facts(tables):
            builder.add_fact(fact)
    else:
        for finding in tables.findings():
            builder.add_finding(finding)
    return builder.graph


class _GraphBuilder:
    def __init__(self, columns: Columns) -> None:
        self.graph, self.columns = networkx.MultiDiGraph(), columns
        self.nodes: dict[int | None, str] = {}
        self.edge_keys = (f"e{number}" for number in count(1))

    def add_finding(self, finding: Finding) -> None:
        shared, members = self._attributes(finding), finding.members
        if finding.fact:
            shared["fact_id"] = finding.fact
        if finding.is_pair:
            shared |= _offsets("head_", members[0]) | _offsets("tail_", members[1])
            head, tail = map(self._member, members)
            self._link(head, tail, finding.label, finding.symmetric, shared)
            return
        node, label = f"f{finding.number}", finding.label
        self.graph.add_node(node, kind=finding.kind, name=label, type=label, **shared)
        if finding.kind == "event":
            trigger, *members = members
            self.graph.nodes[node].update(name=trigger.text, **_offsets("", trigger))
        for member in members:
            data = shared | _offsets("tail_", member)
            if member.score is not None:
                data["score"] = member.score
            self._link(node, self._member(member), member.role, False, data)

    def add_fact(self, fact: Fact) -> None:
        shared = {"fact": fact.id, **self._attributes(fact)}
        if not fact.is_pair:
            name = fact.trigger or fact.label
            self.graph.add_node(fact.id, kind=fact.kind, name=name, type=fact.label, **shared)
        ends = [
            self._event(each.fact, each.name, each.type)
            if each.fact
            else self._entity(each.entity, each.name, each.type, each.id, names=each.names)
            for each in fact.arguments
        ]
        if fact.is_pair:
            self._link(ends[0], ends[1], fact.label, fact.symmetric, shared)
        else:
            for end, argument in zip(ends, fact.arguments, strict=True):
                self._link(fact.id, end, argument.role, False, shared)

    def _attributes(self, row: Fact | Finding) -> dict[str, Any]:
        cells = {name: value for name, value in row.cells.items() if value is not None}
        return cells | self.columns.cells(row.details, row.meta)

    def _member(self, member: Member) -> str:
        if member.event is not None:
            return self._event(f"f{member.event}", member.text, member.entity_type)
        return self._entity(member.entity, member.entity_name, member.entity_type, member.entity_id)

    def _event(self, node: str, name: str, label: str) -> str:
        """An argument needs a node, even if it is an event that is itself left out."""
        if node not in self.graph:
            self.graph.add_node(node, kind="event", name=name, type=label)
        return node

    def _entity(self, entity: int | None, name: str, type_: str, id_: str, **more: str) -> str:
        if entity not in self.nodes:
            node = self.nodes[entity] = f"n{len(self.nodes) + 1}"
            self.graph.add_node(node, kind="entity", type=type_, kb_id=id_, name=name, **more)
        return self.nodes[entity]

    def _link(self, head: str, tail: str, label: str, symmetric: bool, data: dict) -> None:
        key = next(self.edge_keys)
        self.graph.add_edge(head, tail, key, label=label, symmetric=symmetric, **data)


def _offsets(prefix: str, member: Member) -> dict[str, Any]:
    return {f"{prefix}start": member.start, f"{prefix}end": member.end}
