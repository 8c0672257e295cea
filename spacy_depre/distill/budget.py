"""How much a teacher is asked: what the user allows, or else a default that ends."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ..inputs.raw import Json
from .labeller import TARGETS
from .request import Request
from .teacher import TeacherTraits

# With no budget given: statements to an entailment model, requests to a chat model, or documents.
STATEMENTS, REQUESTS, DOCUMENTS = 5000, 1000, 10_000
# Roughly what a laptop gets through in a second, to tell whether some minutes cover the input.
STATEMENTS_A_SECOND, REQUESTS_A_SECOND = 10.0, 0.5
# Without gold dev data, this share of the documents or of the aimed questions is held out, in
# documents of up to so many words.
HELD_OUT_SHARE, HELD_OUT_WORDS = 0.1, 30_000


@dataclass(frozen=True)
class Budget:
    """For all runs together. None is no limit, and `pace` is in questions a second."""

    documents: int | None
    questions: int | None
    seconds: float
    pace: float

    @classmethod
    def of(cls, request: Request, teacher: TeacherTraits) -> "Budget":
        documents, minutes, chats = request.max_docs, request.max_minutes, teacher.chat_relations
        questions = request.max_questions if teacher.asks else None
        if documents is None and questions is None and minutes is None:
            if teacher.asks:
                questions = REQUESTS if chats else STATEMENTS
            else:
                documents = DOCUMENTS
        seconds = math.inf if minutes is None else 60 * minutes
        pace = REQUESTS_A_SECOND if chats else STATEMENTS_A_SECOND
        return cls(documents, questions, seconds, pace)

    def documents_after(self, labelled: int) -> int | None:
        return None if self.documents is None else max(self.documents - labelled, 0)

    def questions_after(self, records: Iterable[Json]) -> int | None:
        """What is left after these labels. Those of version 1 did not count their questions."""
        if self.questions is None:
            return None
        spent = sum(record[TARGETS].get("questions", 0) for record in records)
        return max(self.questions - round(spent), 0)

    def reach(self, questions: int | None) -> float:
        """How many of those questions the time will roughly allow."""
        return min(math.inf if questions is None else questions, self.pace * self.seconds)
