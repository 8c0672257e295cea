"""Dependency-based relation and event extraction for spaCy."""

from .annotations import (
    Argument,
    Event,
    Evidence,
    Relation,
    add_judged,
    from_record,
    get_events,
    get_relations,
    register_extensions,
    set_events,
    set_judged,
    set_relations,
    to_record,
)
from .ready import load

__all__ = [
    "Argument",
    "Event",
    "Evidence",
    "Relation",
    "add_judged",
    "from_record",
    "get_events",
    "get_relations",
    "load",
    "register_extensions",
    "set_events",
    "set_judged",
    "set_relations",
    "to_record",
]
