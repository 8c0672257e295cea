"""The attributes that say whether a finding holds, and the status that they add up to."""

from collections.abc import Mapping
from typing import Any

NEGATION, SPECULATION, STATUS = "Negation", "Speculation", "Status"
# True of a finding that a teacher has confirmed.
CONFIRMED = "Verified"
FORMER, PLANNED = "former", "planned"
STATUSES = ("stated", FORMER, PLANNED, "possible", "denied")
# What holds, held or is planned makes a row of facts.csv.
READER_STATUSES = STATUSES[:3]


def status_of(attrs: Mapping[str, Any]) -> str:
    """`Status` comes first: "no longer owns" also has `Negation`, and "will buy" `Speculation`."""
    if attrs.get(STATUS) in STATUSES:
        return attrs[STATUS]
    if attrs.get(NEGATION):
        return "denied"
    return "possible" if attrs.get(SPECULATION) else "stated"
