"""A graph as GraphML, and as the CSV files of `neo4j-admin database import`."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import networkx
from networkx.readwrite.graphml import GraphMLWriter

from ..tables.loading import column_type
from .columns import common_type
from .report import Report
from .table_files import is_formula
from .xml import PICTURED, printable

_PROVENANCE = ("score:double", "doc", "sentence", "sentence_start:int", "attrs", "source")
_NODE_COLUMNS = ("id:ID", ":LABEL", "name", "type", "kb_id", "start:int", "end:int", *_PROVENANCE)
_EDGE_COLUMNS = (
    *(":START_ID", ":END_ID", ":TYPE", "symmetric:boolean"),
    *("head_start:int", "head_end:int", "tail_start:int", "tail_end:int", *_PROVENANCE),
)
_GEPHI_PROPERTIES = (
    *("nodelabel", "edgelabel", "weight", "edge weight", "size", "color", "r", "g", "b"),
    *("x", "y", "z", "xpos", "ypos", "zpos"),
)
_NEO4J_TYPES = {"BIGINT": ":long", "DOUBLE": ":double", "BOOLEAN": ":boolean", "VARCHAR": ""}


def write_graphml(graph: networkx.MultiDiGraph, path: Path, report: Report) -> None:
    attributes = [data for *_, data in chain(graph.nodes(data=True), graph.edges(data=True))]
    renamed = _graphml_names({name for data in attributes for name in data})
    for data in attributes:
        for name in data.keys() & renamed.keys():
            data[renamed[name]] = data.pop(name)
        for name, value in data.items():
            if isinstance(value, str) and value != printable(value):
                report.lose(PICTURED)
                data[name] = printable(value)
    for _, data in graph.nodes(data=True):
        data["label"] = data["name"]
    writer = GraphMLWriter(graph)
    labels = {key: label for *_, key, label in graph.edges(keys=True, data="label")}
    # Gephi merges the edges between two nodes, unless the elements themselves differ in `label`.
    for edge in writer.xml.iter("edge"):
        edge.set("label", labels[edge.get("id")])
    booleans = {key for (_, type_, _), key in writer.keys.items() if type_ == "boolean"}
    for element in writer.xml.iter("data"):
        if element.get("key") in booleans:
            element.text = element.text.lower()
    with path.open("wb") as file:
        writer.dump(file)


def _graphml_names(names: set[str]) -> dict[str, str]:
    """New names for the attributes that XML cannot hold, or that Gephi would draw by."""
    renamed: dict[str, str] = {}
    for name in sorted(names):
        if name != printable(name) or name.strip().lower() in _GEPHI_PROPERTIES:
            new = printable(name)
            while new in names or new in renamed.values():
                new = f"meta_{new}"
            renamed[name] = new
    return renamed


def write_neo4j(graph: networkx.MultiDiGraph, folder: Path, report: Report) -> None:
    nodes = [{**data, "id": node} for node, data in graph.nodes.items()]
    for node in nodes:
        node[":LABEL"] = node.pop("kind").title()
    edges = [
        {**data, ":START_ID": head, ":END_ID": tail} for head, tail, data in graph.edges(data=True)
    ]
    for edge in edges:
        edge[":TYPE"] = edge.pop("label")
    _write(folder / "nodes.csv", _NODE_COLUMNS, nodes)
    _write(folder / "relationships.csv", _EDGE_COLUMNS, edges)
    # The importer would keep a ' in front as part of the name.
    if formulas := sum(is_formula(cell) for row in (*nodes, *edges) for cell in row.values()):
        report.notes.append(
            f"A spreadsheet would run {formulas:,} of the cells as formulas. They hold the exact "
            f"text for Neo4j, so do not open these files in one."
        )


def _write(path: Path, columns: Sequence[str], rows: Sequence[dict[str, Any]]) -> None:
    """`columns` are followed by any others that the rows have, each with its type."""
    header = {column.partition(":")[0] or column: column for column in columns}
    types = defaultdict(set)
    for row in rows:
        for key, value in row.items():
            types[key].add(column_type(value))
    for key in [key for key in types if key not in header]:
        # In a header, these characters would start a type or an option.
        header[key] = re.sub(r"[:(){}]|^[\s=+@-]", "_", key) + _NEO4J_TYPES[common_type(types[key])]
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header.values())
        for row in rows:
            cells = map(row.get, header)
            writer.writerow([str(c).lower() if isinstance(c, bool) else c for c in cells])
