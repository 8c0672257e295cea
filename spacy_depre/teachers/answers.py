"""Questions to a slow model, and its recent answers, so that nothing is asked twice."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Generic, TypeVar

Answer = TypeVar("Answer")
# A premise and a hypothesis. A Model gives the probability that the first entails the second.
Question = tuple[str, str]
Model = Callable[[Sequence[Question]], list[float]]


class Memo(Generic[Answer]):
    """Holds the last `size` answers under digests of their questions, whatever their length."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._answers: OrderedDict[bytes, Answer] = OrderedDict()

    def get(self, question: Sequence[str]) -> Answer | None:
        return self._answers.get(_digest(question))

    def put(self, question: Sequence[str], answer: Answer) -> None:
        self._answers[_digest(question)] = answer
        if len(self._answers) > self.size:
            self._answers.popitem(last=False)


def _digest(question: Sequence[str]) -> bytes:
    return blake2b(ascii(tuple(question)).encode(), digest_size=16).digest()
