"""`extract --verify`: a teacher rules on the most doubtful facts, for as long as a budget lasts."""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from operator import itemgetter
from pathlib import Path
from time import monotonic
from typing import Any, BinaryIO, NamedTuple

from spacy.tokens import Doc
from spacy.vocab import Vocab
from tqdm import tqdm

from ..facts.status import CONFIRMED
from ..inputs.raw import Json
from ..inputs.results import ANSWERS, VERIFIED, read_results
from ..tables import open_tables
from ..tables.database import Database, NewTable, stream
from ..teachers.answers import AnswerStore, BudgetSpent
from .items import success
from .judge import Claimed, Judge
from .progress import SECONDS_BETWEEN_LINES
from .proposals import PROPOSED

# A fact falls once the teacher has rejected so many of its sentences.
MAX_SENTENCES = 3
FACTS_A_BATCH = 16
# A yes is weighed against its rivals, so a fact takes about so many questions.
QUESTIONS_A_FACT = 4
MAX_FAILURES_IN_A_ROW = 8
YES = 0.5
# What is kept for a finding on which the teacher gives no ruling, as where its text is too long.
NO_RULING = -1.0

# A teacher would say no to a denial or a mere possibility, and be right, so it gets neither.
_CLAIMS = f"""
    CREATE TABLE claims AS
    SELECT finding, fact, id, document, label, score, status <> 'stated' AS is_qualified,
        hash(sentence) AS sentence, contains(attrs, '"{PROPOSED}": true') AS is_proposed
    FROM findings JOIN statements USING (finding)
    WHERE kind = 'relation' AND linked AND status NOT IN ('possible', 'denied')
    AND finding NOT IN (SELECT finding FROM arguments WHERE place > 1)
"""
_WITH_ARGUMENTS = """
    JOIN (SELECT finding, start, stop, type FROM arguments WHERE place = 0) AS head USING (finding)
    JOIN (SELECT finding, start, stop, type FROM arguments WHERE place = 1) AS tail USING (finding)
"""
_BEST_FIRST = "ORDER BY is_proposed, is_qualified, score DESC, finding"
# A fact's doubt is the chance, by the model's own scores, that the table is wrong about it.
# To add a proposal, the teacher must be as sure of its yes as the model was of its no.
_QUEUE = f"""
    CREATE TABLE queue AS
    WITH sentences AS (
        FROM claims QUALIFY row_number() OVER (PARTITION BY fact, sentence {_BEST_FIRST}) = 1
    ), best AS (
        SELECT *, row_number() OVER (PARTITION BY fact {_BEST_FIRST}) AS nth
        FROM sentences QUALIFY nth <= {MAX_SENTENCES}
    ), doubts AS (
        SELECT fact, min(finding) AS first,
            round(coalesce(product(1 - score) FILTER (NOT is_proposed), max(score)), 9) AS doubt
        FROM best GROUP BY fact
    )
    SELECT fact, is_proposed, finding, if(is_proposed, greatest(1 - score, {YES}), {YES}),
        id, document, label,
        head.start, head.stop, head.type, tail.start, tail.stop, tail.type
    FROM best JOIN doubts USING (fact) {_WITH_ARGUMENTS} ORDER BY doubt DESC, first, nth
"""
# A rejection holds for the fact's other findings in the same sentence, wherever that is repeated.
_DROPPED = f"""
    WITH refused AS (SELECT fact, sentence FROM claims SEMI JOIN rejected USING (finding))
    SELECT document, label, head.start, head.stop, tail.start, tail.stop
    FROM claims {_WITH_ARGUMENTS}
    WHERE (fact, sentence) IN (SELECT (fact, sentence) FROM refused)
    OR fact IN (SELECT fact FROM refused GROUP BY fact HAVING count(*) >= {MAX_SENTENCES})
"""

# A relation's label and the places of its arguments.
Key = tuple[str, tuple[tuple[int, int], ...]]


class Budget(NamedTuple):
    minutes: float
    questions: int | None = None


@dataclass
class Tally:
    """Facts, by what became of them. `unknown` counts those that the teacher cannot judge.

    `added` are the `confirmed` ones that the model alone leaves out, and `removed` ones it has.
    """

    confirmed: int = 0
    added: int = 0
    removed: int = 0
    waiting: int = 0
    failed: int = 0
    failure: str = ""
    questions: int = 0
    unknown: Counter[str] = field(default_factory=Counter)


class _Sentence(NamedTuple):
    """A `finding`'s number, and the `least` score from the teacher that confirms it."""

    finding: int
    least: float
    claimed: Claimed


@dataclass
class _Fact:
    """`sentences` are its best ones that the teacher has yet to see."""

    sentences: list[_Sentence]
    is_proposed: bool
    has_ruling: bool = False


class Verification:
    """Called with a file of results that has proposals, it rewrites that as the teacher rules.

    A ruling is kept under its finding too, so a later run applies it at no cost in time.
    """

    def __init__(
        self,
        judge: Judge,
        folder: Path,
        budget: Budget,
        aliases: Path | None,
        tell: Callable[[str], None],
    ) -> None:
        self.tally, self._judge, self._aliases, self._tell = Tally(), judge, aliases, tell
        self._seconds = 60 * budget.minutes
        self._store = AnswerStore(
            folder / ANSWERS, max_questions=budget.questions, max_seconds=self._seconds
        )
        self._scores: dict[int, dict[Key, float]] = defaultdict(dict)
        self._rejected: list[int] = []
        self._spent, self._failures, self._is_asking = 0.0, 0, True

    def __call__(self, results: Path) -> None:
        records = read_results(results, Vocab())
        with (
            self._store,
            results.open("rb") as lines,
            open_tables(records, aliases=self._aliases, near=results.parent) as tables,
        ):
            self._teacher = self._judge.keep_answers(self._store)
            self._doc_at = self._judge.reader(_by_number(lines))
            tables.database.execute(f"{_CLAIMS}; {_QUEUE}")
            self._rule_on(self._facts(tables.database))
            dropped = self._dropped(tables.database, results.parent)
        self.tally.questions = self._store.asked
        _rewrite(results, self._scores, dropped)

    def _facts(self, database: Database) -> Iterator[_Fact]:
        """The most doubtful first."""
        for _, group in groupby(stream(database, "FROM queue"), itemgetter(0)):
            rows = list(group)
            every = [_Sentence(row[2], row[3], _claimed(*row[4:])) for row in rows]
            is_proposed = rows[0][1]
            if known := [each for each in every if self._judge.knows(each.claimed)]:
                yield _Fact(known, is_proposed)
            elif not is_proposed:
                claimed = every[0].claimed
                types = ", ".join(type_ for *_, type_ in claimed.args)
                self.tally.unknown[f"{claimed.label}({types})"] += 1

    def _rule_on(self, facts: Iterator[_Fact]) -> None:
        self._tell(f"{self._judge.name} is verifying the facts, the most doubtful first.")
        batch: list[_Fact] = []
        next_line = monotonic() + SECONDS_BETWEEN_LINES
        with tqdm(desc="Verifying", unit=" facts", disable=None, leave=False) as progress:
            for fact in facts:
                batch += self._unsettled([fact])
                while len(batch) >= self._batch_size():
                    batch = self._unsettled(self._ask(batch))
                progress.update(self._is_asking)
                if monotonic() > next_line and self._is_asking and not sys.stderr.isatty():
                    next_line = monotonic() + SECONDS_BETWEEN_LINES
                    self._tell(f"Confirmed {self.tally.confirmed:,} facts so far.")
            while batch:
                batch = self._unsettled(self._ask(batch))

    def _batch_size(self) -> int:
        """The last questions go to few facts, so that they are enough to settle them."""
        if self._store.max_questions is None:
            return FACTS_A_BATCH
        left = self._store.max_questions - self._store.asked
        return min(max(left // QUESTIONS_A_FACT, 1), FACTS_A_BATCH)

    def _unsettled(self, facts: Sequence[_Fact]) -> list[_Fact]:
        """Apply the rulings that are kept, and give the facts that need another."""
        unsettled = [fact for fact in facts if not self._settle(fact)]
        self._is_asking &= self._spent < self._seconds and self._failures < MAX_FAILURES_IN_A_ROW
        self.tally.waiting += 0 if self._is_asking else len(unsettled)
        return unsettled if self._is_asking else []

    def _settle(self, fact: _Fact) -> bool:
        while fact.sentences:
            finding, least, claimed = fact.sentences[0]
            if (score := self._store.get(*self._question(claimed))) is None:
                return False
            del fact.sentences[0]
            if score == NO_RULING or YES <= score < least:
                continue
            fact.has_ruling = True
            self._scores[claimed.document][claimed.label, claimed.places] = score
            if score >= YES:
                self.tally.confirmed += 1
                self.tally.added += fact.is_proposed
                return True
            self._rejected.append(finding)
        self.tally.removed += fact.has_ruling and not fact.is_proposed
        return True

    def _ask(self, facts: list[_Fact]) -> list[_Fact]:
        """Ask about each one's next sentence, and give those for which no request failed."""
        claims, started = [fact.sentences[0].claimed for fact in facts], monotonic()
        try:
            docs: list[Doc] = [self._doc_at(claimed.document) for claimed in claims]
            for claimed, score in zip(claims, self._judge(claims, docs), strict=True):
                self._store.put(*self._question(claimed), NO_RULING if score is None else score)
            self._failures = 0
            return facts
        except (BudgetSpent, ConnectionError) as error:
            if isinstance(error, ConnectionError) and getattr(error, "stops_run", False):
                raise
            cause = error
        finally:
            self._spent += monotonic() - started
        if len(facts) > 1:
            # What was answered is kept, and may be all that some of them need.
            return [kept for fact in facts for kept in self._ask([fact])]
        if isinstance(cause, BudgetSpent):
            self._is_asking = False
            return facts
        self._failures += 1
        self.tally.failed += 1
        self.tally.failure = self.tally.failure or str(cause)
        return []

    def _question(self, claimed: Claimed) -> tuple[Sequence[str], Sequence[object]]:
        return self._teacher, [claimed.id, claimed.args]

    def _dropped(self, database: Database, folder: Path) -> dict[int, set[Key]]:
        with closing(NewTable(folder, "rejected", {"finding": "BIGINT"})) as table:
            table.add(zip(self._rejected))
            table.create(database)
        dropped: dict[int, set[tuple[str, tuple[tuple[int, int], ...]]]] = defaultdict(set)
        for document, label, *edges in stream(database, _DROPPED):
            dropped[document].add((label, ((edges[0], edges[1]), (edges[2], edges[3]))))
        return dropped


def _claimed(id_: str, document: int, label: str, *args: Any) -> Claimed:
    return Claimed(id_, document, label, (args[:3], args[3:]))


def _by_number(lines: BinaryIO) -> Callable[[int], Json]:
    starts = [0, *accumulate(map(len, lines))]

    def record_at(number: int) -> Json:
        lines.seek(starts[number - 1])
        return json.loads(lines.readline())

    return record_at


def _rewrite(
    results: Path, scores: dict[int, dict[Key, float]], dropped: dict[int, set[Key]]
) -> None:
    """Leave in the results only what stands, and beside them the rulings as training data."""
    proposed = results.rename(results.with_name("proposed"))
    with (
        proposed.open(encoding="utf-8", newline="\n") as lines,
        results.open("w", encoding="utf-8", newline="\n") as output,
        results.with_name(VERIFIED).open("w", encoding="utf-8", newline="\n") as lessons,
    ):
        for number, line in enumerate(lines, 1):
            record, own = json.loads(line), scores.get(number, {})
            if own:
                print(success(_lesson(record, own)).line, file=lessons)
            relations = _standing(record["relations"], own, dropped.get(number, set()))
            print(success(record | {"relations": list(relations)}).line, file=output)
    proposed.unlink()


def _standing(relations: list[Json], scores: dict[Key, float], dropped: set[Key]) -> Iterator[Json]:
    for relation in relations:
        if (score := scores.get(_key(relation), 0.0)) >= YES:
            yield _confirmed(relation, score, **{CONFIRMED: True})
        elif _key(relation) not in dropped and PROPOSED not in relation.get("attrs", ()):
            yield relation


def _lesson(record: Json, scores: dict[Key, float]) -> Json:
    judged = [each for each in record["relations"] if _key(each) in scores]
    right = [_confirmed(each, scores[_key(each)]) for each in judged if scores[_key(each)] >= YES]
    symmetric = record.get("symmetric", ())
    pairs = [
        {
            "args": each["args"],
            "directed": each["label"] not in symmetric,
            "labels": [each["label"]],
        }
        for each in judged
    ]
    return record | {"relations": right, "events": [], "judged": pairs}


def _confirmed(relation: Json, score: float, **marks: bool) -> Json:
    attrs = {name: value for name, value in relation.get("attrs", {}).items() if name != PROPOSED}
    return relation | {"score": score, "attrs": attrs | marks}


def _key(relation: Json) -> Key:
    return relation["label"], tuple((span["start"], span["end"]) for span in relation["args"])
