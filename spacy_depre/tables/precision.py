"""A folder's rows as a sample, their verdicts, and the figures of precision.json."""

import json
import secrets
from collections.abc import Container, Mapping
from contextlib import suppress
from itertools import takewhile
from typing import Any

import numpy as np

from ..facts.status import READER_STATUSES
from ..inputs.keys import digest
from ..inputs.results import PRECISION
from ..verdicts.entries import Keep, Sheet, Verdict
from ..verdicts.estimate import estimate, tally
from ..verdicts.log import VerdictLog
from ..verdicts.sample import Outcome, Sample
from ..verdicts.thresholds import choose_thresholds
from .database import Database

VERSION = 1
NEW_MODEL = "It was measured on an earlier model's table. Judge a new sample."
NEW_ROWS = "The table has changed since it was measured. Judge a few more rows."
# So many verdicts after thresholds were set replace the figure that was expected of them.
FRESH = 20
NEW_THRESHOLDS = f"It comes from the verdicts that chose the thresholds. Judge {FRESH} new rows."

# The findings that make the rows of facts.csv, or did before a verdict or a threshold.
_FINDINGS = f"""
    FROM findings JOIN statements USING (finding) LEFT JOIN marks USING (finding)
    WHERE linked AND status IN {READER_STATUSES}
"""
_DIGEST = f"SELECT sum(md5_number_lower(id))::VARCHAR {_FINDINGS} AND is_added IS NOT true"
_LABELS = "SELECT DISTINCT label FROM findings ORDER BY label"
# A row's lot goes by one of its findings, and so outlasts a change of its names.
_ROWS = f"""
    SELECT fact, list_position($labels::VARCHAR[], label) - 1 AS label, score, lot FROM (
        SELECT fact, label, max(score) AS score, md5_number_lower($seed || min(id)) AS lot
        {_FINDINGS} AND is_added IS NOT true GROUP BY fact, label
    )
"""
# A row is right if one of its findings is, and wrong once all the model's findings are.
_OUTCOMES = f"""
    SELECT fact, label, bool_or(is_right),
        bool_and(is_right IS false OR is_added IS true), bool_or(is_right IS NULL AND verdict > ''),
        list(DISTINCT verdict)
    {_FINDINGS} AND fact IN (SELECT fact FROM statements SEMI JOIN marks USING (finding))
    GROUP BY fact, label
"""


class Measure:
    """`whole` has all the model's rows, in their random order.

    `sample` names that order. Each model gets its own, since one that was taught by the verdicts
    would pass the old sample. `table` is a digest of the model's findings.
    """

    def __init__(self, database: Database, log: VerdictLog, model: str, unused: str = "") -> None:
        """`unused` is the name for a sample that the log does not have yet."""
        self.table = digest(str(database.execute(_DIGEST).fetchone()))
        prefix = f"{model[:12]}-"
        used = [e for e in log.entries if isinstance(e, Verdict | Sheet) and e.sample]
        samples = [e.sample for e in used if e.sample.startswith(prefix)]
        samples += [e.sample for e in used if e.table == self.table]
        samples += [unused if unused.startswith(prefix) else prefix + secrets.token_hex(6)]
        self.sample = samples[0]
        names = [label for (label,) in database.execute(_LABELS).fetchall()]
        rows = database.execute(_ROWS, {"labels": names, "seed": self.sample}).fetchnumpy()
        facts, labels, scores, lots = map(np.asarray, rows.values())
        self.whole = Sample(facts, labels.astype(int), scores, names).shuffled(lots, self.sample)
        self._marked = database.execute(_OUTCOMES).fetchall()
        self._applied = {verdict.id for verdict in log.standing(Verdict)}
        self._kept: tuple[Keep | None, Sample] = None, self.whole

    def kept(self, log: VerdictLog) -> Sample:
        """The rows over the thresholds, but for those that were judged before these were set.

        Thresholds fit the luck of the verdicts that chose them, so only later ones can measure.
        """
        if (keep := log.keep()) != self._kept[0]:
            earlier = {each.id for each in takewhile(lambda each: each is not keep, log.entries)}
            outcomes = self.outcomes(log, earlier) if keep else {}
            known = (fact for fact, each in outcomes.items() if each.is_right is not None)
            self._kept = keep, self.whole.above(log.thresholds()).apart_from(known)
        return self._kept[1]

    def keeping(self, log: VerdictLog, target: float) -> Keep:
        """The entry for thresholds that reach `target`. For 0 there are none."""
        outcomes = self.outcomes(log)
        try:
            thresholds = choose_thresholds(self.whole, outcomes, target) if target else {}
        except ValueError as error:
            first = " Lift the present thresholds first, so that all rows are drawn."
            raise ValueError(f"{error}{first if log.keep() else ''}") from error
        expected = tally(self.whole.above(thresholds), outcomes).of_table()
        return Keep(target=target, thresholds=thresholds, expected=expected)

    def outcomes(self, log: VerdictLog, only: Container[str] | None = None) -> dict[int, Outcome]:
        """Each judged fact's verdict, also where the log has gone on since the tables were made."""
        standing = {v.id: v for v in log.standing(Verdict) if only is None or v.id in only}
        drawn = {id_ for id_, verdict in standing.items() if verdict.sample == self.sample}
        outcomes = {}
        for fact, label, is_right, is_wrong, is_unsure, ids in self._marked:
            if (is_right or is_wrong or is_unsure) and not standing.keys().isdisjoint(ids):
                answer = True if is_right else False if is_wrong else None
                outcomes[fact] = Outcome(label, answer, not drawn.isdisjoint(ids))
        for id_, verdict in standing.items():
            if verdict.fact and id_ not in self._applied:
                earlier = outcomes.get(fact := fact_number(verdict.fact))
                is_drawn = id_ in drawn or bool(earlier and earlier.is_drawn)
                outcomes[fact] = Outcome(verdict.label, verdict.is_right, is_drawn)
        return outcomes

    def report(self, log: VerdictLog, outcomes: Mapping[int, Outcome]) -> dict[str, Any]:
        """What precision.json holds."""
        figures = estimate(self.kept(log), outcomes)
        drawn = [verdict for verdict in log.standing(Verdict) if verdict.sample]
        tables = [verdict.table for verdict in drawn if verdict.sample == self.sample]
        keep, note = log.keep(), ""
        if tables and keep and keep.expected and figures["next"] and figures["sample"] < FRESH:
            share, *interval = (round(each, 4) for each in keep.expected)
            note = NEW_THRESHOLDS
            figures |= {"precision": share, "interval": interval, "next": None}
        elif drawn and figures["precision"] is None:
            note = NEW_ROWS if tables else NEW_MODEL
            figures |= _earlier_figure(log)
        elif tables and figures["next"]:
            is_behind = tables[-1] != self.table or (figures["skipped"] and len(set(tables)) > 1)
            note = NEW_ROWS if is_behind else ""
        is_shown = figures["precision"] is not None
        return {
            "version": VERSION,
            "out_of_date": bool(note) and is_shown,
            "note": f"This figure is out of date. {note}" if note and is_shown else "",
            **figures,
            "thresholds": log.thresholds(),
        }


def fact_number(fact: str) -> int:
    """The number in the tables of the fact with this id."""
    return int(fact[1:], 16)


def fact_id(number: int) -> str:
    return f"f{number:016x}"


def describe(report: Mapping[str, Any]) -> str:
    """The figure as a sentence to quote."""
    if report["precision"] is None:
        return "The table's precision is not measured yet."
    low, high = report["interval"]
    figure = f"{report['precision']:.0%} of the table's rows are right"
    interval = f" (95% interval: {low:.0%} to {high:.0%})" if low < high else ""
    return f"{figure}{interval}. {report['note']}".strip()


def _earlier_figure(log: VerdictLog) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError, KeyError):
        earlier = json.loads(log.path.with_name(PRECISION).read_bytes())
        low, high = map(float, earlier["interval"])
        return {"precision": float(earlier["precision"]), "interval": [low, high], "next": None}
    return {}
