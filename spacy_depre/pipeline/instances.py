"""What a component reads from a training Example, and doing that once for all epochs."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..annotations import get_mentions
from ..annotations.anaphors import Anaphor, get_anaphors
from ..annotations.storage import offsets, stored_rows
from ..graph.ragged import Ints
from .mentions import likeliest_mentions

PARSE: Any = ["IDX", "TAG", "DEP", "HEAD", "SENT_START"]

TrainingInstance = TypeVar("TrainingInstance")


class GoldDoc(NamedTuple):
    """The `doc` whose tokens and parse are read, the `mentions` and `anaphors` on it, and the
    answers."""

    doc: Doc
    mentions: list[Span]
    reference: Doc
    anaphors: Sequence[Anaphor] = ()


def gold_doc(example: Example, spans_key: str | None) -> GoldDoc:
    """The gold mentions, and the likeliest others that an annotating component has found."""
    doc = parsed_doc(example)
    gold = get_mentions(example.reference, spans_key)
    taken = set(map(offsets, gold))
    found = [s for s in get_mentions(example.predicted, spans_key) if offsets(s) not in taken]
    found = likeliest_mentions(example.predicted, spans_key, found, least=8, per_token=0.25)
    mentions = filter(None, (project(span, doc) for span in (*gold, *found)))
    anaphors = [
        each._replace(span=span, antecedent=each.antecedent and project(each.antecedent, doc))
        for each in get_anaphors(example.reference)
        if (span := project(each.span, doc))
    ]
    return GoldDoc(doc, sorted(mentions, key=offsets), example.reference, anaphors)


def project(span: Span, doc: Doc) -> Span | None:
    """The tokens of `doc` that cover the characters of `span`."""
    if span.doc is doc:
        return span
    return doc.char_span(*offsets(span), span.label_, span.kb_id_, alignment_mode="expand")


def vector_rows(examples: Sequence[Example]) -> Ints | None:
    """For each token read, the encoder's token that holds its start. None if they are the same."""
    read = [parsed_doc(example).to_array("IDX") for example in examples]
    encoded = [example.predicted.to_array("IDX") for example in examples]
    if all(map(np.array_equal, read, encoded)):
        return None
    rows, shift = [], 0
    for ours, theirs in zip(read, encoded, strict=True):
        rows.append(np.searchsorted(theirs, ours, side="right") - 1 + shift)
        shift += len(theirs)
    return np.concatenate(rows)


def parsed_doc(example: Example) -> Doc:
    """The predicted Doc has the parse that will be seen in use, if it has one."""
    return example.predicted if example.predicted.has_annotation("DEP") else example.reference


class InstanceCache(Generic[TrainingInstance]):
    """Keeps an instance while its reference Doc lives, and remakes it if the Example changes."""

    def __init__(self, spans_key: str | None) -> None:
        self.spans_key = spans_key
        self.instances: WeakKeyDictionary[Doc, tuple[Any, TrainingInstance]] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.spans_key,)

    def get(
        self, example: Example, make: Callable[[Example], TrainingInstance]
    ) -> TrainingInstance:
        docs = (example.predicted, example.reference)
        state = (
            hash(parsed_doc(example).to_array(PARSE).tobytes()),
            [[(s.start, s.end, s.label, s.kb_id) for s in self._mentions(d)] for d in docs],
            stored_rows(example.reference),
        )
        cached = self.instances.get(example.reference)
        if cached is None or cached[0] != state:
            cached = self.instances[example.reference] = (state, make(example))
        return cached[1]

    def _mentions(self, doc: Doc) -> Iterable[Span]:
        return doc.spans.get(self.spans_key or "") or doc.ents
