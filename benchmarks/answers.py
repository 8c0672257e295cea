"""An entailment model's answers on disk, so that a second run of a benchmark asks nothing."""

import json
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from spacy_depre.teachers.answers import Memo


class KeptAnswers(Memo[float]):
    """One file serves one model, and any number of processes."""

    def __init__(self, path: Path) -> None:
        self.database = sqlite3.connect(path, timeout=60, isolation_level=None)
        self.database.execute("PRAGMA journal_mode = WAL")
        self.database.execute("CREATE TABLE IF NOT EXISTS answers (question PRIMARY KEY, answer)")

    def get(self, question: Sequence[str]) -> float | None:
        query = "SELECT answer FROM answers WHERE question = ?"
        row = self.database.execute(query, [json.dumps(question)]).fetchone()
        return row and row[0]

    def put(self, question: Sequence[str], answer: float) -> None:
        self.database.execute("REPLACE INTO answers VALUES (?, ?)", [json.dumps(question), answer])
