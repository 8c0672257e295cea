"""spaCy's `parser`, run on all sentences of a batch at once. The trees are the same.

The parser starts afresh at each sentence, but only it knows where those begin. So a text is cut
into pieces at its full stops, and a piece that the parser runs past takes in the next one.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.pipeline import DependencyParser
from spacy.pipeline._parser_internals.nonproj import DELIMITER, deprojectivize
from spacy.tokens import Doc

from ..annotations.sentences import likely_starts
from ..graph.ragged import Bools, Floats, Ints

MOVES = "SDLRB"
SHIFT, REDUCE, LEFT, RIGHT, BREAK = range(len(MOVES))
# As an index, it reaches the spare last row of each array.
NO_WORD = -1
# A step costs as much as this many of spaCy's, so a batch needs that many pieces of the longest.
LEAST_PIECES = 4


class Arcs(NamedTuple):
    """[N, 2], the HEAD and DEP of all the Docs' tokens, and [N], the arcs that must be moved."""

    columns: Any
    lifted: Bools


class ParallelParser(DependencyParser):
    """It leaves to spaCy small batches, Docs that have a parse, and any other kind of network."""

    @classmethod
    def of(cls, pipe: DependencyParser) -> "ParallelParser":
        own = cls(pipe.vocab, pipe.model, pipe.name, pipe.moves, scorer=pipe.scorer)
        own.cfg = pipe.cfg
        return own

    def predict(self, docs: Doc | Sequence[Doc]) -> Any:
        docs = [docs] if isinstance(docs, Doc) else docs
        filled = [doc for doc in docs if len(doc)]
        if not filled or any(doc.has_annotation("DEP") for doc in filled) or not self._is_plain():
            return super().predict(docs)
        cuts = np.flatnonzero(np.concatenate([*map(likely_starts, filled), [True]]))
        if cuts[-1] < LEAST_PIECES * np.diff(cuts).max():
            return super().predict(docs)
        moves, labels = zip(*self._classes(), strict=True)
        forest = _Forest(filled, cuts)
        forest.grow(_Decider(self.model, filled, np.array([MOVES.index(m) for m in moves])))
        heads, words = forest.heads[:-1], np.arange(cuts[-1])
        classes = np.where(heads == NO_WORD, len(labels), forest.classes[:-1])
        ids = np.array([self.vocab.strings.add(label) for label in (*labels, "ROOT")], np.uint64)
        steps = np.where(heads == NO_WORD, 0, heads - words).astype(np.uint64)
        lifted = np.array([DELIMITER in label for label in (*labels, "ROOT")])
        return Arcs(np.column_stack([steps, ids[classes]]), lifted[classes])

    def set_annotations(self, docs: Sequence[Doc], found: Any) -> None:
        if not isinstance(found, Arcs):
            super().set_annotations(docs, found)
            return
        ends = np.cumsum([len(doc) for doc in docs]).tolist()
        for doc, end in zip(docs, ends, strict=True):
            doc.from_array(["HEAD", "DEP"], found.columns[end - len(doc) : end])
            if found.lifted[end - len(doc) : end].any():
                deprojectivize(doc)

    def _classes(self) -> list[tuple[str, str]]:
        names = map(self.moves.get_class_name, range(self.moves.n_moves))
        return [name.partition("-")[::2] for name in names]

    def _is_plain(self) -> bool:
        attrs, lower = self.model.attrs, self.model.get_ref("lower")
        is_greedy = self.cfg["beam_width"] == 1 and not attrs["unseen_classes"]
        is_maxout = attrs["has_upper"] and lower.get_dim("nP") > 1
        merges = self.cfg["learn_tokens"] or "subtok" in self.labels
        return is_greedy and is_maxout and lower.get_dim("nF") == 8 and not merges


class _Decider:
    """Multiplying the eight words of each state anew is faster than a table of every word's."""

    def __init__(self, model: Any, docs: Sequence[Doc], moves: Ints) -> None:
        lower, upper = model.get_ref("lower"), model.get_ref("upper")
        words = model.get_ref("tok2vec").predict(docs)
        # A last column marks the row of no word, whose weights are the model's padding.
        self.words = np.pad(words, (0, 1))
        self.words[NO_WORD, -1] = 1
        weight = np.concatenate([lower.get_param("W"), lower.get_param("pad")[0, ..., None]], -1)
        _, self.width, _, _ = weight.shape
        by_piece = torch.tensor(weight).permute(2, 1, 0, 3)
        self.lower = by_piece.flatten(2).flatten(0, 1).T.contiguous()
        self.bias = torch.tensor(lower.get_param("b")).T.flatten()
        self.upper = torch.tensor(upper.get_param("W")).T.contiguous()
        # The bias of each class for each set of valid moves, whose bits make the row's number.
        is_valid = np.arange(2 ** len(MOVES))[:, None] >> moves & 1
        self.biases, self.moves = np.where(is_valid, upper.get_param("b"), -np.inf), moves

    def __call__(self, features: Ints, valid: Ints) -> Ints:
        inputs = self.words.take(features, axis=0).reshape(len(features), -1)
        pieces = torch.addmm(self.bias, torch.from_numpy(inputs), self.lower)
        hidden = pieces.view(len(features), -1, self.width).amax(1)
        biases: Floats = self.biases.take(valid, axis=0)
        return torch.from_numpy(biases).addmm_(hidden, self.upper).numpy().argmax(1)


class _Forest:
    """The states of spaCy's arc-eager parser for all pieces, kept as links between the words.

    `below` leads down a stack, and `after` along a buffer. `left` and `right` are each word's last
    dependents, and `sibling` is the right one before it. `stops` has a piece's end at its start.
    """

    def __init__(self, docs: Sequence[Doc], cuts: Ints) -> None:
        size, self.cuts = cuts[-1] + 1, cuts
        given = np.concatenate([doc.to_array("SENT_START").view(np.int64) for doc in docs])
        self.given, self.never = np.append(given == 1, True), np.append(given == -1, False)
        self.next_words = np.arange(1, size + 1)
        self.next_words[np.cumsum([*map(len, docs), 1]) - 1] = NO_WORD
        self.after, self.opens = self.next_words.copy(), self.given.copy()
        self.was_shifted = np.zeros(size, dtype=bool)
        self.heads, self.left, self.right, self.sibling, self.below, self.classes, self.stops = (
            np.full((7, size), NO_WORD)
        )
        self.stops[cuts[:-1]] = cuts[1:]

    def grow(self, decide: _Decider) -> None:
        firsts = self.cuts[:-1]
        tops, fronts = np.full(len(firsts), NO_WORD), firsts.copy()
        while len(firsts):
            seconds, unders = self.after[fronts], self.below[tops]
            stack = tops, unders, self.below[unders]
            dependents = self.left[fronts], self.left[tops], self.right[tops]
            at_end = fronts == self.stops[firsts]
            features = np.array([fronts, seconds, *stack, *dependents]).T
            classes = decide(features, self._valid(tops, unders, fronts, seconds, at_end))
            moves = decide.moves[classes]
            if (crossing := at_end & (moves != REDUCE)).any():
                kept = ~np.isin(firsts, [self._extend(first) for first in firsts[crossing][::-1]])
                firsts, tops, fronts = firsts[kept], tops[kept], fronts[kept]
                classes, moves = classes[kept], moves[kept]
            self._move(moves, classes, tops, fronts)
            going = (tops != NO_WORD) | ((fronts != NO_WORD) & (fronts != self.stops[firsts]))
            firsts, tops, fronts = firsts[going], tops[going], fronts[going]

    def _valid(self, tops: Ints, unders: Ints, fronts: Ints, seconds: Ints, at_end: Bools) -> Ints:
        has_stack = tops != NO_WORD
        arc = has_stack & ~self.opens[fronts]
        shift = ~has_stack | (arc & (seconds != NO_WORD) & ~self.was_shifted[fronts])
        reduce = has_stack & ~((unders == NO_WORD) & self.never[fronts])
        # Past a piece's end, a start that the next piece chose is not yet known.
        is_open = np.where(at_end, self.given[seconds], self.opens[seconds])
        cut = (seconds == fronts + 1) & ~(is_open | self.never[seconds])
        return shift << SHIFT | reduce << REDUCE | arc * (1 << LEFT | 1 << RIGHT) | cut << BREAK

    def _extend(self, first: int) -> int:
        """Add the next piece to the one at `first`, undo its moves, and give its start."""
        start = self.stops[first]
        stop = self.stops[first] = self.stops[start]
        for links in (self.heads, self.left, self.right):
            links[start:stop] = NO_WORD
        self.was_shifted[start:stop] = False
        self.after[start:stop] = self.next_words[start:stop]
        self.opens[start + 1 : stop + 1] = self.given[start + 1 : stop + 1]
        return start

    def _move(self, moves: Ints, classes: Ints, tops: Ints, fronts: Ints) -> None:
        """Change the links, and `tops` and `fronts` in place."""
        if len(rows := (moves == LEFT).nonzero()[0]):
            head, child = fronts[rows], tops[rows]
            earlier = self.heads[child]
            self.right[earlier] = self.sibling[child]
            self.right[NO_WORD] = NO_WORD
            self.heads[child], self.classes[child], self.left[head] = head, classes[rows], child
            self.was_shifted[head], tops[rows] = False, self.below[child]
        if len(rows := (moves == RIGHT).nonzero()[0]):
            head, child = tops[rows], fronts[rows]
            self.heads[child], self.classes[child] = head, classes[rows]
            self.sibling[child], self.right[head] = self.right[head], child
        if len(rows := ((moves == SHIFT) | (moves == RIGHT)).nonzero()[0]):
            word = fronts[rows]
            self.below[word], tops[rows], fronts[rows] = tops[rows], word, self.after[word]
        if len(rows := (moves == REDUCE).nonzero()[0]):
            word = tops[rows]
            tops[rows] = under = self.below[word]
            returns = (self.heads[word] == NO_WORD) & (under != NO_WORD)
            rows, word = rows[returns], word[returns]
            self.was_shifted[word], self.after[word], fronts[rows] = True, fronts[rows], word
        self.opens[fronts[moves == BREAK] + 1] = True
