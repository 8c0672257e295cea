"""spaCy's `ner`, with its decisions made for all words at once. The entities are the same.

Outside an entity, a decision reads only the current word, so it does not wait for those before it.
Each entity that could begin is then followed to its end, and those that overlap an earlier one go.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.pipeline import EntityRecognizer
from spacy.tokens import Doc, Span

from ..graph.ragged import Bools, Ints

# Following every start costs the square of an entity's length, so spaCy does longer ones.
LONGEST = 100
NO_WORD = -1


class Found(list[list[Span]]):
    """Each Doc's entities."""


class ParallelRecognizer(EntityRecognizer):
    """It leaves to spaCy the Docs that have entities already, and any other kind of network."""

    @classmethod
    def of(cls, pipe: EntityRecognizer) -> "ParallelRecognizer":
        own = cls(pipe.vocab, pipe.model, pipe.name, pipe.moves, scorer=pipe.scorer)
        own.cfg = pipe.cfg
        return own

    def predict(self, docs: Doc | Sequence[Doc]) -> Any:
        docs = [docs] if isinstance(docs, Doc) else docs
        is_fresh = any(map(len, docs)) and not any(doc.to_array("ENT_IOB").any() for doc in docs)
        found = self._find(docs) if is_fresh and self._is_plain() else None
        return super().predict(docs) if found is None else found

    def set_annotations(self, docs: Sequence[Doc], found: Any) -> None:
        if isinstance(found, Found):
            for doc, spans in zip(docs, found, strict=True):
                doc.set_ents(spans, default="outside")
        else:
            super().set_annotations(docs, found)

    def _is_plain(self) -> bool:
        attrs, lower = self.model.attrs, self.model.get_ref("lower")
        is_greedy = self.cfg["beam_width"] == 1 and not attrs["unseen_classes"]
        is_maxout = attrs["has_upper"] and lower.get_dim("nP") > 1
        return is_greedy and is_maxout and lower.get_dim("nF") == 3

    def _find(self, docs: Sequence[Doc]) -> Found | None:
        names = map(self.moves.get_class_name, range(self.moves.n_moves))
        moves, _, labels = np.array([name.partition("-") for name in names]).T
        moves[(labels == "") & (moves != "O")] = ""
        columns = np.concatenate([doc.to_array(["SENT_START", "IS_SPACE"]) for doc in docs])
        edges = np.cumsum([0, *map(len, docs)])
        opens = np.append(columns[:, 0] == 1, True)
        opens[edges] = True
        may_go_on, is_word = ~opens[1:, None], columns[:, 1:] == 0
        decide = _Decider(self.model, docs)

        may_begin = is_word & ((moves == "U") | (may_go_on & (moves == "B")))
        firsts = decide(np.arange(len(columns)), None, may_begin | (moves == "O"))
        starts = np.flatnonzero(moves[firsts] != "O")
        firsts, ends = firsts[starts], starts + 1
        same_label = labels[:, None] == labels
        going = np.flatnonzero(moves[firsts] == "B")
        while len(going):
            words = ends[going]
            if words[0] - starts[going[0]] > LONGEST:
                return None
            valid = (moves == "L") | (may_go_on[words] & (moves == "I"))
            taken = decide(words, starts[going], valid & same_label[firsts[going]])
            ends[going] += 1
            going = going[moves[taken] == "I"]
        return _without_overlaps(docs, edges, starts, ends, labels[firsts].tolist())


class _Decider:
    def __init__(self, model: Any, docs: Sequence[Doc]) -> None:
        lower, self.upper = model.get_ref("lower"), model.get_ref("upper")
        # [1 + N, 3, width, pieces]: no word, then each word in each of its three roles.
        self.table = lower.predict(model.get_ref("tok2vec").predict(docs))
        self.bias, self.ops = lower.get_param("b"), model.ops

    def __call__(self, words: Ints, starts: Ints | None, valid: Bools) -> Ints:
        """The best valid move at each word, in the entity that is open since its start, if any."""
        firsts, lasts = (NO_WORD, NO_WORD) if starts is None else (starts, words - 1)
        hidden = self.table[words + 1, 0] + self.table[firsts + 1, 1] + self.table[lasts + 1, 2]
        scores = self.upper.predict(self.ops.maxout(hidden + self.bias)[0])
        return np.where(valid, scores, -np.inf).argmax(1)


def _without_overlaps(
    docs: Sequence[Doc], edges: Ints, starts: Ints, ends: Ints, labels: list[str]
) -> Found:
    owners = np.searchsorted(edges, starts, side="right") - 1
    found, reached = Found([] for _ in docs), 0
    rows = np.column_stack([owners, edges[owners], starts, ends]).tolist()
    for (owner, origin, start, end), label in zip(rows, labels, strict=True):
        if start >= reached:
            found[owner].append(Span(docs[owner], start - origin, end - origin, label))
            reached = end
    return found
