"""Which names are one entity, in a document and across documents, and what the entity is called.

`DocEntities` reads one document, and gives rows for the tables of `EVIDENCE`. Once those hold
every document's rows, `join_entities` decides.
"""

from .evidence import EVIDENCE, DocEntities
from .naming import join_entities

__all__ = ["EVIDENCE", "DocEntities", "join_entities"]
