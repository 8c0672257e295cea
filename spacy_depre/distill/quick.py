"""The quick student: a logistic regression for one label, which learns in milliseconds.

Before it has any answer, it prefers short paths with a word that is like one of the schema's.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from spacy.vocab import Vocab

from ..graph.ragged import Floats, Ints
from ..teachers.schema import SLOT, Definition, unmark
from .features import LONGEST_PATH, Sight

# The first guess, as weights of: a constant, the best likeness to the schema's words on the path
# and between the spans, and the path's length.
FIRST_GUESS = (-2.0, 3.0, 1.0, -1.5)
# How firmly the weights are held at that guess, and the others at zero.
PENALTY = 0.5
# Words are alike, with or without vectors, if so many letters begin both.
STEM = 5
FOLDS = 4


class QuickStudent:
    """It knows the label's claims by their numbers in `sights`."""

    def __init__(self, sights: Sequence[Sight], definition: Definition, vocab: Vocab) -> None:
        self._features = _indicators((each.features for each in sights), {})
        words: dict[str, int] = {}
        sides = [sight.on_path for sight in sights] + [sight.between for sight in sights]
        both = _indicators(sides, words)
        self._bags = both[: len(sights)], both[len(sights) :]
        self._vectors = _unit_vectors(words, vocab)
        cues = schema_words(definition, vocab)
        alike = (self._vectors @ _unit_vectors(cues, vocab).T).max(1, initial=0)
        stems = {cue[:STEM] for cue in cues}
        alike[[word[:STEM] in stems for word in words]] = 1
        steps = np.minimum([sight.steps for sight in sights], LONGEST_PATH) / LONGEST_PATH
        best = (_row_maxima(bag, alike) for bag in self._bags)
        self._outline = np.column_stack([np.ones(len(sights)), *best, steps]) * FIRST_GUESS

    def predict(self, answers: Mapping[int, float]) -> Floats:
        """Each claim's probability, from the teacher's `answers` for some."""
        rows = np.array(list(answers), dtype=np.int64)
        return self._predict(rows, np.array(list(answers.values())))

    def foresee(self, answers: Mapping[int, float], groups: Sequence[int]) -> Floats:
        """The probability of each answered claim, from the answers of the other `groups`."""
        rows, targets = np.array(list(answers), dtype=np.int64), np.array(list(answers.values()))
        folds, found = np.array(groups) % FOLDS, np.zeros(len(rows), dtype=np.float32)
        for own in (folds == fold for fold in range(FOLDS)):
            found[own] = self._predict(rows[~own], targets[~own])[rows[own]]
        return found

    def _predict(self, rows: Ints, targets: Floats) -> Floats:
        guess = self._outline.sum(1)
        if not len(rows):
            return expit(guess)
        seen = self._features[rows]
        used = np.unique(seen.indices)
        seen = seen[:, used]
        dense = np.hstack([self._outline[rows], *(b[rows] @ self._vectors for b in self._bags)])

        def loss(weights: Floats) -> tuple[float, Floats]:
            logits = guess[rows] + seen @ weights[: len(used)] + dense @ weights[len(used) :]
            errors = expit(logits) - targets
            total = (np.logaddexp(0, logits) - targets * logits).sum()
            slope = np.concatenate([errors @ seen, errors @ dense]) + PENALTY * weights
            return total + PENALTY * (weights @ weights) / 2, slope

        start = np.zeros(len(used) + dense.shape[1])
        fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x
        own, outline, meanings = np.split(fitted, [len(used), len(used) + len(FIRST_GUESS)])
        weights = np.zeros(self._features.shape[1])
        weights[used] = own
        logits = guess + self._features @ weights + self._outline @ outline
        for bag, meaning in zip(self._bags, np.split(meanings, 2), strict=True):
            logits += bag @ (self._vectors @ meaning.astype(np.float32))
        return expit(logits)


def schema_words(definition: Definition, vocab: Vocab) -> list[str]:
    """Those that say the relation: of its statements, and between the marks of its examples."""
    texts = [SLOT.sub(" ", statement) for statement in definition.statements]
    for text, head, tail, _ in (unmark(each, definition.details) for each in definition.examples):
        texts.append(text[min(head[1], tail[1]) : max(head[0], tail[0])])
    words = re.findall(r"[^\W\d]{2,}", " ".join(texts or [definition.description]).lower())
    return sorted({word for word in words if not vocab[word].is_stop})


def _indicators(rows: Iterable[Iterable[str]], columns: dict[str, int]) -> sparse.csr_matrix:
    indices, ends = list[int](), [0]
    for row in rows:
        indices += {columns.setdefault(name, len(columns)) for name in row}
        ends.append(len(indices))
    ones = np.ones(len(indices), dtype=np.float32)
    return sparse.csr_matrix((ones, indices, ends), shape=(len(ends) - 1, len(columns)))


def _row_maxima(bag: sparse.csr_matrix, values: Floats) -> Floats:
    best = np.zeros(bag.shape[0])
    np.maximum.at(best, bag.tocoo().row, values[bag.indices])
    return best


def _unit_vectors(words: Iterable[str], vocab: Vocab) -> Floats:
    """Zeros for a word that has none."""
    listed = list(words)
    vectors = np.zeros((len(listed), vocab.vectors_length), dtype=np.float32)
    for row, word in enumerate(listed if vocab.vectors_length else ()):
        vectors[row] = vocab.get_vector(word).tolist()
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
