"""Relations and events, and their storage on a Doc."""

from .events import get_events, set_events
from .extensions import register_extensions
from .info import DocInfo, get_info, set_info
from .judged import Judged, add_judged, get_judged, set_judged
from .mentions import SPANS_KEY, all_mentions, get_mentions, set_mentions
from .records import from_record, to_record
from .relations import get_relations, replace_relations, set_relations
from .values import Argument, Event, Evidence, Relation

__all__ = [
    "SPANS_KEY",
    "Argument",
    "DocInfo",
    "Event",
    "Evidence",
    "Judged",
    "Relation",
    "add_judged",
    "all_mentions",
    "from_record",
    "get_events",
    "get_info",
    "get_judged",
    "get_mentions",
    "get_relations",
    "register_extensions",
    "replace_relations",
    "set_events",
    "set_info",
    "set_judged",
    "set_mentions",
    "set_relations",
    "to_record",
]
