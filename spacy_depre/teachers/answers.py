"""Questions to a slow model, their answers, and a budget. Nothing is asked twice.

A question is one statement put to an entailment model, or one request to a chat model.
"""

import json
import sqlite3
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path
from time import monotonic
from typing import Any, Self, TypeVar

from spacy.language import Language
from tqdm import tqdm

VERSION = 1

Asked = TypeVar("Asked")
Answer = TypeVar("Answer")
# A premise and a hypothesis. A Model gives the probability that the first entails the second.
Question = tuple[str, str]
Model = Callable[[Sequence[Question]], list[float]]


class BudgetSpent(Exception):
    """A question is left that the budget does not allow. The answers so far are kept."""

    stops_run = True


class AnswerMemory:
    """A teacher's last `size` answers. `asked` counts the questions that reached the model."""

    def __init__(self, size: int) -> None:
        self.size, self.asked, self.seconds = size, 0, 0.0
        self._recent: OrderedDict[bytes, Any] = OrderedDict()

    def ask(
        self,
        model: Sequence[str],
        questions: Sequence[Asked],
        answer: Callable[[list[Asked]], Iterable[Answer]],
        at_a_time: int,
    ) -> list[Answer]:
        """Call `answer` with the questions that are new to the `model`, which the strings name.

        An answer that is an exception stands for a failure. It is passed on, and never kept.
        """
        keys = [_key(model, question) for question in questions]
        distinct = dict(zip(keys, questions, strict=True))
        found, new = self._recall(distinct)
        # Questions of similar length need the least padding.
        new.sort(key=lambda key: len(str(distinct[key])))
        with tqdm(desc="Asking", total=len(new), disable=None, leave=False, delay=2) as progress:
            for start in range(0, len(new), at_a_time):
                self._check_time()
                turn, started = new[start : start + at_a_time], monotonic()
                for key, given in zip(turn, answer([distinct[key] for key in turn]), strict=True):
                    found[key] = given
                    self.asked += 1
                    if not isinstance(given, Exception):
                        self._put(key, given)
                    progress.update()
                self.seconds += monotonic() - started
        if len(found) < len(distinct):
            raise BudgetSpent("The budget of questions is spent.")
        return [found[key] for key in keys]

    def _recall(self, keys: Iterable[bytes]) -> tuple[dict[bytes, Any], list[bytes]]:
        """The answers that are kept, and the keys of the questions that may be asked."""
        kept = {key: self._get(key) for key in keys}
        new = [key for key, answer in kept.items() if answer is None]
        return {key: answer for key, answer in kept.items() if answer is not None}, new

    def _check_time(self) -> None:
        pass

    def _get(self, key: bytes) -> Any:
        return self._recent.get(key)

    def _put(self, key: bytes, answer: Any) -> None:
        self._recent[key] = answer
        if len(self._recent) > self.size:
            self._recent.popitem(last=False)


class AnswerStore(AnswerMemory):
    """Answers in a SQLite file, under digests of their models and questions.

    `recalled` counts the distinct questions that an earlier run had answered. They are free, unless
    `count_kept` makes a second run choose as the first did. `seconds` is the time spent waiting for
    the model. The limits may change between calls. Processes may share a file, but not a budget.
    """

    def __init__(
        self,
        path: Path,
        *,
        max_questions: int | None = None,
        max_seconds: float | None = None,
        count_kept: bool = False,
    ) -> None:
        super().__init__(0)
        self.path, self.recalled = path, 0
        self.max_questions, self.max_seconds = max_questions, max_seconds
        self.count_kept = count_kept
        self._met: set[bytes] = set()
        self._connection: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        with self._database():
            return self

    def __exit__(self, *_: object) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_connection": None}

    def serve(self, nlp: Language) -> int:
        """Have the pipeline's slow teachers ask through this store, and count them."""
        teachers: list[Any] = [pipe for _, pipe in nlp.pipeline if hasattr(pipe, "keep_answers")]
        for teacher in teachers:
            teacher.keep_answers(self)
        return len(teachers)

    def include(self, other: Path) -> None:
        """Copy in the answers that another store has and this one lacks."""
        address = f"{other.resolve().as_uri()}?mode=rw"
        with _explained(other), closing(sqlite3.connect(address, uri=True)) as source:
            rows = (
                source.execute("SELECT * FROM answers").fetchall()
                if _version(source, other)
                else []
            )
        with self._database() as database, database:
            database.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", rows)

    def get(self, model: Sequence[str], question: Any) -> Any:
        """What was `put` for a question that no budget counts, or None."""
        return self._get(_key(model, question))

    def put(self, model: Sequence[str], question: Any, answer: Any) -> None:
        self._put(_key(model, question), answer)

    def _recall(self, keys: Iterable[bytes]) -> tuple[dict[bytes, Any], list[bytes]]:
        found: dict[bytes, Any] = {}
        new: list[bytes] = []
        for key in keys:
            answer = self._get(key)
            spent = self.asked + len(new) + self.count_kept * self.recalled
            is_free = answer is not None and (key in self._met or not self.count_kept)
            if not is_free and self.max_questions is not None and spent >= self.max_questions:
                continue
            if answer is None:
                new.append(key)
            else:
                found[key] = answer
                self.recalled += key not in self._met
                self._met.add(key)
        return found, new

    def _check_time(self) -> None:
        if self.max_seconds is not None and self.seconds >= self.max_seconds:
            raise BudgetSpent("The budget of time is spent.")

    def _get(self, key: bytes) -> Any:
        with self._database() as database:
            row = database.execute("SELECT answer FROM answers WHERE key = ?", [key]).fetchone()
            return row and json.loads(row[0])

    def _put(self, key: bytes, answer: Any) -> None:
        with self._database() as database, database:
            database.execute("REPLACE INTO answers VALUES (?, ?)", [key, json.dumps(answer)])
        self._met.add(key)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with _explained(self.path):
            self._connection = self._connection or _open(self.path)
            yield self._connection


def _key(model: Sequence[str], question: Any) -> bytes:
    """Stored answers are found by this, so it must stay the same from release to release."""
    return blake2b(json.dumps([model, question]).encode(), digest_size=16).digest()


def _open(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, timeout=60)
    try:
        if not _version(database, path):
            database.executescript(f"""
                PRAGMA journal_mode = WAL;
                CREATE TABLE IF NOT EXISTS answers (key PRIMARY KEY, answer) WITHOUT ROWID;
                PRAGMA user_version = {VERSION};
            """)
        database.execute("PRAGMA synchronous = NORMAL")
    except BaseException:
        database.close()
        raise
    return database


def _version(database: sqlite3.Connection, path: Path) -> int:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise ValueError(f"{path} was written by a later release. Upgrade spacy_depre.")
    return version


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise OSError(
            f"Cannot use {path}: {error}. The answers so far are kept. Check the file and the room "
            f"on its disk, then run the command again."
        ) from error
    except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
        raise ValueError(
            f"{path} is damaged ({error}). Remove it, and the teacher will be asked again."
        ) from error
