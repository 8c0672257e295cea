"""Which findings an export takes, and in which order."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from spacy.tokens import Doc

from ..annotations import get_events, get_relations, set_events, set_relations
from ..annotations.schema import Record
from ..tables import Aliases, Fact, FactTables, check_merge, open_tables
from .report import Report

DOUBTFUL = "fact that is only denied or hedged, left out: --doubtful keeps them"


class Selection:
    """The options of `export` that say what it takes. `report` counts what they leave out."""

    def __init__(
        self,
        *,
        merge: str = "id",
        aliases: Aliases = None,
        distinct: bool = False,
        doubtful: bool = False,
        min_score: float = 0.0,
        labels: Iterable[str] = (),
    ) -> None:
        check_merge(merge)
        if not 0 <= min_score <= 1:
            raise ValueError(f"The least score is {min_score}. Give a probability from 0 to 1.")
        if doubtful and not distinct:
            raise ValueError(
                "Only distinct facts are left out for being denied or hedged. Add --distinct, or "
                "drop --doubtful."
            )
        self.merge, self.aliases = merge, aliases
        self.min_score, self.distinct, self.doubtful = min_score, distinct, doubtful
        self.labels = {labels} if isinstance(labels, str) else set(labels)
        self.report = Report()
        self._seen: set[str] = set()

    @contextmanager
    def tables(
        self, docs: Doc | Iterable[Doc | Record], near: Path | None = None
    ) -> Iterator[FactTables]:
        with open_tables(
            docs, merge=self.merge, aliases=self.aliases, takes=self._takes, near=near
        ) as tables:
            self.report.lost += tables.contents.lost
            yield tables

    def facts(self, tables: FactTables) -> Iterator[Fact]:
        condition = "true" if self.doubtful else "stated > 0"
        return counted_facts(tables, condition, DOUBTFUL, self.report)

    def narrowed(self, doc: Doc) -> Doc:
        """A Doc with only the chosen findings, and the events that are their arguments."""
        if not self.labels and not self.min_score:
            return doc
        doc = doc.copy()
        set_relations(doc, [r for r in get_relations(doc) if self._takes(r.label, r.score)])
        set_events(doc, [e for e in get_events(doc) if self._takes(e.label, e.score)])
        return doc

    def note_missing_labels(self) -> None:
        known = ", ".join(sorted(self._seen)) or "none"
        for label in sorted(self.labels - self._seen):
            self.report.notes.append(f"Nothing has the label {label!r}. The labels are: {known}.")

    def _takes(self, label: str, score: float) -> bool:
        self._seen.add(label)
        if self.labels and label not in self.labels:
            self.report.lose("finding with another label, left out")
            return False
        if score < self.min_score:
            self.report.lose(f"finding with a score below {self.min_score:g}, left out")
            return False
        return True


def counted_facts(
    tables: FactTables, condition: str, others: str, report: Report
) -> Iterator[Fact]:
    """The facts that meet `condition`. The report counts them, and the rest as `others`."""
    report.facts = tables.count("facts", condition)
    report.lose(others, tables.count("facts") - report.facts)
    report.lost += Counter(tables.uncounted())
    return tables.facts(condition)


def certainty(doc: Doc) -> float:
    """How far from 0.5 the most doubtful score is. Gold and empty documents come out highest."""
    scores = [relation.score for relation in get_relations(doc)]
    for event in get_events(doc):
        scores += [event.score, *(argument.score for argument in event.arguments)]
    return min((abs(score - 0.5) for score in scores), default=1.0)
