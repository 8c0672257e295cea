"""The part of the facts that the page's filters ask for, in the shape of the page's own data."""

from collections.abc import Collection
from typing import Annotated, Any

from pydantic import BaseModel, Field
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations.restore import restore
from ..annotations.schema import Record
from ..render.index import Side, rank_findings
from ..render.page import WIDTH, page_data
from ..render.scene import MAX_ARCS, Scene
from ..tables.database import among
from ..tables.folder import FolderTables
from ..tables.precision import fact_id

MAX_FACTS, MAX_DOCUMENTS, MAX_TERMS = 5_000, 50, 12
# The documents that are drawn unasked, and the longest that is drawn at all.
CHARACTERS, MAX_CHARACTERS = 40_000, 300_000
# The most documents that a search takes by their ids.
MAX_NAMED = 200

_PREPARE = """
    CREATE MACRO plain(words) AS lower(strip_accents(words));
    CREATE TABLE fact_entities AS
    WITH RECURSIVE own(place, entity, event) AS (
        SELECT facts.place, entity, event FROM facts JOIN arguments USING (finding)
        UNION SELECT own.place, inner_.entity, inner_.event
        FROM own JOIN arguments AS inner_ ON inner_.finding = own.event
    )
    SELECT DISTINCT place, entity FROM own WHERE entity IS NOT NULL ORDER BY entity;
    CREATE TABLE searched AS
    WITH parts AS (
        SELECT place, words FROM fact_entities
        JOIN (SELECT entity, plain(names) AS words FROM entities) USING (entity)
        UNION ALL SELECT place, plain(text) FROM fact_details JOIN facts USING (fact)
        UNION ALL SELECT place, plain(words) FROM triggers JOIN facts USING (fact)
    )
    SELECT place, fact, document, label, facts.status, score, coalesce(words, '') AS words
    FROM facts JOIN findings USING (finding)
    LEFT JOIN (SELECT place, string_agg(words, '\n') AS words FROM parts GROUP BY place)
    USING (place) ORDER BY place;
    CREATE TABLE document_names AS SELECT document, plain(name) AS words FROM documents
"""
_OF_DOCUMENTS = (
    "SELECT fact FROM statements WHERE finding IN (SELECT finding FROM findings WHERE {})"
)


class Query(BaseModel):
    """`labels` and `statuses` are those to leave out, and `opened` the documents to draw first."""

    search: Annotated[str, Field(max_length=1_000)] = ""
    least: Annotated[float, Field(ge=0, le=1)] = 0
    labels: list[str] = []
    statuses: list[str] = []
    entity: Annotated[int, Field(ge=0, lt=2**64)] | None = None
    facts: Annotated[int, Field(ge=1, le=MAX_FACTS)] = 60
    documents: Annotated[int, Field(ge=0, le=MAX_DOCUMENTS)] = 0
    opened: Annotated[list[int], Field(max_length=MAX_DOCUMENTS)] = []


class FactSearch:
    def __init__(self, opened: FolderTables) -> None:
        self.opened, self.database = opened, opened.tables.database
        rank_findings(opened.tables, "true")
        self.database.execute(_PREPARE)

    def view(self, query: Query, rejected: Collection[int]) -> dict[str, Any]:
        """`rejected` are facts that verdicts have taken out since the tables were made."""
        named = self._named("words = plain($id)", query.search)
        matches = self._matches(query, named, rejected)
        if not matches and not named:
            named = self._named("contains(words, plain($id))", query.search)
            matches = self._matches(query, named, rejected) if named else 0
        listed = self._select(
            f"SELECT place, document FROM matching ORDER BY 1 LIMIT {query.facts}"
        )
        offered = [*dict.fromkeys([*named, *(document for _, document in listed)])]
        positions = self._documents(query.opened, offered[: query.documents])
        side = Side(self.opened.tables, positions, among("place", (place for place, _ in listed)))
        data = page_data([[Scene(doc[:])] for doc in positions], [side], WIDTH)
        places = among("place", (fact["place"] for fact in data["facts"]))
        matching = {
            fact_id(f) for (f,) in self._select(f"SELECT fact FROM matching WHERE {places}")
        }
        last = listed[-1][0] if listed else 0
        for fact in data["facts"]:
            fact["matches"] = fact["key"] in matching
            fact["unlisted"] = fact["place"] > last
        for document in data["documents"]:
            document["matches"] = document["position"] in (*named, *query.opened)
        more = {"facts": query.facts < min(matches, MAX_FACTS)}
        more["documents"] = query.documents < min(len(offered), MAX_DOCUMENTS)
        return data | {"matches": matches, "more": more}

    def _select(self, query: str, values: Any = None) -> list[Any]:
        return self.database.execute(query, values).fetchall()

    def _named(self, condition: str, search: str) -> list[int]:
        query = (
            f"SELECT document FROM document_names WHERE {condition} ORDER BY 1 LIMIT {MAX_NAMED}"
        )
        return (
            [at for (at,) in self._select(query, {"id": search.strip()})] if search.strip() else []
        )

    def _matches(self, query: Query, named: list[int], rejected: Collection[int]) -> int:
        """Leave the facts that pass in the table `matching`, and count them."""
        terms = query.search.split()[:MAX_TERMS]
        found = " AND ".join(["true", *["contains(words, plain(?))"] * len(terms)])
        if named:
            found += f" OR fact IN ({_OF_DOCUMENTS.format(among('document', named))})"
        conditions, values = [f"({found})", "score >= ?"], [*terms, query.least - 0.005]
        for column, hidden in (("label", query.labels), ("status", query.statuses)):
            if hidden:
                conditions.append(f"{column} NOT IN ({', '.join('?' * len(hidden))})")
                values += hidden
        if query.entity is not None:
            own = f"SELECT place FROM fact_entities WHERE {among('entity', [query.entity])}"
            conditions.append(f"place IN ({own})")
        if rejected:
            conditions.append(f"NOT {among('fact', rejected)}")
        return self._select(
            "CREATE OR REPLACE TABLE matching AS SELECT place, fact, document FROM searched "
            f"WHERE {' AND '.join(conditions)}",
            values,
        )[0][0]

    def _documents(self, asked: list[int], offered: list[int]) -> dict[Doc, int]:
        wanted = among("document", [*asked, *offered])
        lengths = dict(self._select(f"SELECT document, length FROM documents WHERE {wanted}"))
        limits = dict.fromkeys(offered, CHARACTERS) | dict.fromkeys(asked, MAX_CHARACTERS)
        drawn = [at for at, limit in limits.items() if lengths.get(at, limit + 1) <= limit]
        records, vocab = {at: self.opened.corrected(at) for at in drawn}, Vocab()
        return {restore(vocab, own): at for at, own in records.items() if _arcs(own) <= MAX_ARCS}


def _arcs(record: Record) -> int:
    roles = sum(len(event.arguments) for event in record.events)
    return roles + sum(len(relation.args) - 1 for relation in record.relations)
