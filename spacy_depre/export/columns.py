"""The columns of the tables, which are also the attributes in the graphs."""

from collections.abc import Mapping
from typing import Any

from ..tables import Detail
from ..tables.loading import TAIL, Contents

FINDING_COLUMNS = (
    *("doc", "fact", "kind", "head", "label", "tail", "score"),
    *("head_role", "head_type", "head_id", "head_start", "head_end"),
    *("tail_role", "tail_type", "tail_id", "tail_start", "tail_end", "tail_score", "tail_fact"),
    *("sentence", "sentence_start", "attrs", "source", "head_entity", "tail_entity"),
    *("status", "finding_id", "fact_id"),
)
FACT_COLUMNS = (
    *("head", "label", "tail", "score", "documents", "findings", "stated", "denied", "hedged"),
    *("sentence", "doc", "sentence_start", "attrs", "source", "kind", "fact"),
    *("head_type", "head_id", "head_names", "tail_type", "tail_id", "tail_names", "arguments"),
    *("status", "disagreement"),
)
PAGE, VERIFIED = "page_number", "verified"
# The metadata that a reader's table has, and its columns there.
READER_META = {"title": "doc_title", "date": "doc_date", "sender": "doc_sender"}
VALUE_SEPARATOR = " | "

# NetworkX and Neo4j give these a meaning, beside those of our own nodes and edges.
GRAPH_NAMES = (
    *("id", "key", "target", "name", "names", "type", "kb_id", "start", "end", "symmetric"),
    *("u_for_edge", "v_for_edge", "node_for_adding", "self", ""),
)
_NORMAL_FORMS = {"sum": ("amount", "currency"), "date": ("date",)}
_WHOLE_NUMBERS = (
    *("head_start", "head_end", "tail_start", "tail_end", "tail_fact", "sentence_start", PAGE),
    *("documents", "findings", "stated", "denied", "hedged"),
)


class Columns:
    """The columns that depend on the results: details, roles, normal forms and metadata.

    A name that another column has, in any letter case, gets `detail_` or `meta_` in front.
    `types` has the SQL type of each column that is not text.
    """

    def __init__(self, contents: Contents, *, in_graph: bool = False) -> None:
        self.contents = contents
        self.types = dict.fromkeys(_WHOLE_NUMBERS, "BIGINT")
        self.types |= {"score": "DOUBLE", "tail_score": "DOUBLE"}
        self._taken = {*FINDING_COLUMNS, *FACT_COLUMNS, PAGE, *(GRAPH_NAMES if in_graph else ())}
        if contents.details:
            self._taken.update([VERIFIED, *READER_META.values()])
        self.details = {
            name: self._new(name, "detail") for name in contents.details if name != TAIL
        }
        self.normal_forms = {name: self._normal_forms(name) for name in contents.details}
        self._taken.update(GRAPH_NAMES)
        self.meta = {key: self._new(key, "meta") for key in contents.meta}
        self.types |= {self.meta[key]: common_type(types) for key, types in contents.meta.items()}

    def of_details(self, *, roles: bool) -> list[str]:
        """Each detail's column, followed by those of its normal forms."""
        names = sorted(self.contents.details, key=lambda name: name != TAIL)
        groups = (
            [self.details.get(name), *self.normal_forms[name].values()]
            for name in names
            if roles or name not in self.contents.roles
        )
        return [column for group in groups for column in group if column]

    def cells(self, details: Mapping[str, Detail], meta: Mapping[str, Any]) -> dict[str, Any]:
        cells = {self.meta[key]: value for key, value in meta.items()}
        for name, detail in details.items():
            if detail.texts:
                cells[self.details[name]] = VALUE_SEPARATOR.join(detail.texts)
            for part, column in self.normal_forms[name].items():
                if (value := getattr(detail, part)) not in (None, ""):
                    cells[column] = value
        return cells

    def _normal_forms(self, name: str) -> dict[str, str]:
        """A detail `price` has `price_amount` and `price_currency`, and `date` has `date_iso`."""
        columns = {}
        for kind in sorted(self.contents.details[name], reverse=True):
            for part in _NORMAL_FORMS[kind]:
                ending = "iso" if part == "date" else part
                columns[part] = self._new(f"{self.details.get(name, 'tail')}_{ending}", "detail")
        if "amount" in columns:
            self.types[columns["amount"]] = "DOUBLE"
        return columns

    def _new(self, name: str, prefix: str) -> str:
        while name.lower() in self._taken:
            name = f"{prefix}_{name}"
        self._taken.add(name.lower())
        return name


def common_type(types: set[str]) -> str:
    if types == {"BIGINT", "DOUBLE"}:
        return "DOUBLE"
    return next(iter(types)) if len(types) == 1 else "VARCHAR"
