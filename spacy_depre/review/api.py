"""What the app's scripts can ask of a session. Each method takes and gives JSON's values."""

from typing import Annotated, Any, Literal

from pydantic import Field

from ..facts.status import STATUSES
from ..tables.precision import fact_number
from ..verdicts.entries import AnyEntry, Merge, Sheet, Undo, Verdict
from ..verdicts.sample import Outcome
from .cards import Json, fact_card, names_card, passage
from .rows import GONE, Row
from .search import Query
from .session import Session

HISTORY = 200
Words = Annotated[str, Field(max_length=1_000)]
FactId = Annotated[str, Field(pattern="^f[0-9a-f]{16}$")]
Given = Literal["right", "wrong", "turned", "label", "name", "unsure"]

ACTIONS = (
    *("state", "next", "card", "judge", "missed", "undo", "history", "keep", "names", "merge"),
    *("explore", "document"),
)


class Api:
    """It serves one request, for which the session's lock is held."""

    def __init__(self, session: Session) -> None:
        session.log.refresh()
        self.session, self.log, self.snapshot = session, session.log, session.snapshot
        self.rows, self.measure = self.snapshot.rows, self.snapshot.measure

    def controls(self) -> Json:
        """What the page's filters offer."""
        labels = sorted({*self.rows.labels["relation"], *self.rows.labels["event"]}, key=str.lower)
        found = {status for (status,) in self.rows.select("SELECT DISTINCT status FROM facts")}
        return {"labels": labels, "statuses": [each for each in STATUSES if each in found]}

    def precision(self) -> Json:
        return self.measure.report(self.log, self._outcomes())

    def state(self) -> Json:
        return {
            "snapshot": self.snapshot.number,
            "precision": self.precision(),
            "labels": self.rows.labels,
            "isBehind": self.session.is_behind,
            "problem": self.session.problem,
            "verdicts": len(self._done()),
            "pairs": len(self._pairs()),
        }

    def next(self, label: str = "") -> Json:
        """The first row of the random sample that has no verdict."""
        sample = self.measure.kept(self.log)
        sample = sample.of(label) if label else sample
        fact = next(sample.waiting(self._outcomes()), None)
        row = None if fact is None else self.rows.of_fact(fact)
        card = row and fact_card(self.rows, row) | {"sample": self.measure.sample}
        return {"card": card, "state": self.state()}

    def card(self, fact: FactId, finding: Words = "") -> Json:
        return fact_card(self.rows, self._row(fact, finding))

    def judge(
        self,
        fact: FactId,
        verdict: Given,
        finding: Words = "",
        sample: Words = "",
        label: Words = "",
        names: tuple[Words, ...] = (),
    ) -> Json:
        entry = self.rows.verdict(self._row(fact, finding), verdict, label=label, names=names)
        if sample == self.measure.sample:
            entry.sample, entry.table = sample, self.measure.table
        return self._add(entry)

    def missed(self, digest: Words, label: Words, places: tuple[tuple[int, int], ...]) -> Json:
        return self._add(self.rows.missed(digest, label, places))

    def undo(self, id: Words = "") -> Json:
        """Take back one entry, or else the latest."""
        entry = next((each for each in reversed(self._done()) if id in ("", each.id)), None)
        if entry is None:
            raise ValueError("There is nothing to undo.")
        self.log.add([Undo(of=entry.id)])
        return _summary(entry)

    def history(self, search: Words = "") -> Json:
        terms = search.casefold().split()

        def matches(summary: Json) -> bool:
            words = [summary.get("label", ""), *summary.get("names", ())]
            return all(term in " ".join(words).casefold() for term in terms)

        entries = list(filter(matches, map(_summary, reversed(self._done()))))
        return {"entries": entries[:HISTORY], "matches": len(entries)}

    def keep(self, target: Annotated[float, Field(ge=0, le=1)]) -> Json:
        """Set the thresholds. With a `target` of 0 there are none."""
        keep = self.measure.keeping(self.log, target)
        if not (keep.thresholds or self.log.keep()):
            raise ValueError(f"The table is {target:.0%} right as it is, so no row has to go.")
        return self._add(keep)

    def names(self, skipped: Annotated[int, Field(ge=0)] = 0) -> Json:
        pairs = self._pairs()
        card = names_card(self.rows, *pairs[skipped % len(pairs)]) if pairs else None
        return {"card": card, "state": self.state()}

    def merge(self, name: Words, alias: Words, same: bool) -> Json:
        return self._add(Merge(name=name, alias=alias, same=same))

    def explore(self, /, **query: Any) -> Json:
        outcomes = self._outcomes()
        rejected = [fact for fact, each in outcomes.items() if each.is_right is False]
        view = self.snapshot.search.view(Query(**query), rejected)
        for fact in view["facts"]:
            outcome = outcomes.get(fact_number(fact["key"]))
            fact["accepted"] = bool(outcome and outcome.is_right)
        return view | {"snapshot": self.snapshot.number}

    def document(self, position: Annotated[int, Field(ge=1, lt=2**63)]) -> Json:
        names = self.rows.select("SELECT name FROM documents WHERE document = ?", position)
        if not names:
            raise ValueError("That document is no longer among the results.")
        return passage(self.snapshot.opened.results.record(position), names[0][0])

    def _outcomes(self) -> dict[int, Outcome]:
        return self.measure.outcomes(self.log)

    def _row(self, fact: str, finding: str) -> Row:
        if row := self.rows.of_fact(fact_number(fact)) or self.rows.of_finding(finding):
            return row
        raise ValueError(GONE)

    def _add(self, entry: AnyEntry) -> Json:
        self.log.add([entry])
        return _summary(entry)

    def _done(self) -> list[AnyEntry]:
        undone = {each.of for each in self.log.entries if isinstance(each, Undo)}
        return [
            e for e in self.log.entries if not isinstance(e, Sheet | Undo) and e.id not in undone
        ]

    def _pairs(self) -> list[tuple[str, str, str]]:
        settled = {frozenset((each.name, each.alias)) for each in self.log.merges()}
        return [pair for pair in self.rows.pairs if frozenset(pair[:2]) not in settled]


def _summary(entry: AnyEntry) -> Json:
    summary = entry.model_dump(exclude={"findings", "relation", "events", "spellings"})
    if isinstance(entry, Verdict):
        summary |= {"finding": entry.findings[0].id, "doc": entry.findings[0].doc}
    return summary | ({"names": [entry.name, entry.alias]} if isinstance(entry, Merge) else {})
