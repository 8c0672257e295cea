"""What the app shows of a fact or of two names, for a person to judge."""

import re
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

from ..annotations.schema import EventRecord, Record
from ..inputs.keys import digest
from ..render.index import plain
from ..tables.precision import fact_id
from ..verdicts.corrections import Value
from .rows import Row, Rows, Support, mentions_of

Json = dict[str, Any]

SENTENCES = 3
# Among so many of a fact's best findings, those with different sentences are sought.
CANDIDATES = 30
# How much of a long document is sent, on each side of a finding.
REACH = 15_000

_DETAILS = """
    SELECT name, text FROM fact_details WHERE fact = ?::UBIGINT AND NOT of_argument
    ORDER BY name, nth
"""
_EXAMPLES = """
    SELECT finding, text FROM arguments
    WHERE entity = (SELECT min(entity) FROM entities WHERE name = ?) ORDER BY finding LIMIT 2
"""


def fact_card(rows: Rows, row: Row) -> Json:
    """The fact has the shape that the page gives its own."""
    best, has_roles = row.best, row.best.kind == "event"
    members = [
        {
            "role": role if has_roles or not re.fullmatch(r"arg\d+", role) else "",
            "entity": {"name": plain(name), "type": type_, "names": plain(names)},
        }
        for role, name, type_, names in row.fillers
    ]
    details = groupby(rows.select(_DETAILS, row.fact), itemgetter(0))
    fact = {
        "key": fact_id(row.fact),
        "label": best.label,
        "status": best.status,
        "symmetric": best.label in rows.contents.symmetric,
        "members": members,
        "details": [(name, [plain(text) for _, text in own]) for name, own in details],
        "findings": len(row.findings),
    }
    different: dict[str, Support] = {}
    for finding in row.findings[:CANDIDATES]:
        different.setdefault(finding.sentence, finding)
    return {
        "fact": fact | ({"trigger": plain(best.trigger)} if has_roles else {}),
        "finding": best.id,
        "findings": [_finding(rows, each) for each in islice(different.values(), SENTENCES)],
    }


def names_card(rows: Rows, name: str, alias: str, reason: str) -> Json:
    def side(words: str) -> Json:
        examples = []
        for number, text in rows.select(_EXAMPLES, words):
            query = "SELECT coalesce(nullif(quote, ''), sentence) FROM findings WHERE finding = ?"
            examples.append((plain(rows.select(query, number)[0][0]), plain(text)))
        return {"name": words, "examples": list(dict(examples).items())}

    return {"sides": [side(name), side(alias)], "reason": reason}


def passage(record: Record, name: str, start: int = 0, end: int = 2 * REACH) -> Json:
    """A stretch of a document, in the page's shape. Its offsets count from its `origin`."""
    starts = [at - start for at, _ in record.sentences or () if start < at < end]
    mentions = [
        (first - start, last - start, span.label or "")
        for (first, last), span in sorted(mentions_of(record).items())
        if start <= first and last <= end
    ]
    return {
        "name": name,
        "digest": digest(record.text),
        "origin": start,
        "text": plain(record.text[start:end]),
        "sentences": [0, *starts],
        "mentions": mentions,
    }


def _finding(rows: Rows, finding: Support) -> Json:
    record, value = rows.value(finding)
    marks = _highlights(record, value)
    start = max(min(mark[0] for mark in marks) - REACH, 0)
    end = max(mark[1] for mark in marks) + REACH
    ((name,),) = rows.select("SELECT name FROM documents WHERE document = ?", finding.document)
    return {
        "document": passage(record, name, start, end),
        "highlights": [(a - start, b - start, *rest) for a, b, *rest in marks],
        "status": finding.status,
    }


def _highlights(record: Record, value: Value) -> list[tuple[int, int, str, str]]:
    names = {
        (each.span.start, each.span.end): record.text[each.antecedent.start : each.antecedent.end]
        for each in record.anaphors or ()
        if each.antecedent
    }
    if isinstance(value, EventRecord):
        spans = [(each.span, "argument") for each in value.arguments] + [(value.trigger, "trigger")]
    else:
        spans = [(span, "argument") for span in value.args]
        spans += [(span, "detail") for span in value.details.values()]
    return [(s.start, s.end, kind, plain(names.get((s.start, s.end), ""))) for s, kind in spans]
