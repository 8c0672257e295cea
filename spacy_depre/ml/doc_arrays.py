"""A Doc and its mentions as arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from spacy.attrs import DEP, HEAD, IS_SPACE, SENT_START, TAG
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span

from ..annotations.sentences import likely_starts
from ..graph.ragged import Ints, ranges, start_indices
from ..graph.trees import break_cycles, hang_on_spans, keep_tokens
from .adapter import Tree

TAGS, ARCS, TYPES, BOUNDARIES, OPENS = range(5)
STARTS, ENDS, INSIDE = 1, 2, 4


@dataclass(frozen=True)
class Symbols:
    """The tags, arc labels and mention types seen in training. Ids start at 1: 0 is any other."""

    tags: list[str] = field(default_factory=list)
    arcs: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)

    def extended(self, tags: Iterable[str], arcs: Iterable[str], types: Iterable[str]) -> "Symbols":
        return Symbols(extend(self.tags, tags), extend(self.arcs, arcs), extend(self.types, types))

    def sizes(self) -> dict[str, int]:
        return {name: len(getattr(self, name)) + 1 for name in ("tags", "arcs", "types")}

    @cached_property
    def type_ids(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.types, 1)}

    @cached_property
    def _hashes(self) -> list[dict[int, int]]:
        return [
            {get_string_id(name): i for i, name in enumerate(names, 1)}
            for names in (self.tags, self.arcs)
        ]

    def ids(self, column: int, hashes: np.ndarray) -> Ints:
        find, (distinct, places) = self._hashes[column].get, np.unique(hashes, return_inverse=True)
        return np.array([find(key, 0) for key in distinct.tolist()], dtype=np.int64)[places]


def extend(known: Sequence[str], seen: Iterable[str]) -> list[str]:
    """`known`, then the new names in order, so that no id changes."""
    return [*known, *sorted(set(seen) - set(known))]


@dataclass(frozen=True)
class DocArrays:
    """N words and M mentions, of one Doc or of several end to end. White space is no word.

    features: [N, 5], in the columns TAGS, ARCS, TYPES, BOUNDARIES and OPENS (a sentence).
    heads: [N]. starts, ends, types: [M], in the order in which the mentions were given.
    tokens: [N], each word's index among all the Docs' tokens, which is its row of the encoder's
    output. doc_edges: each Doc's first token, then the number of tokens.
    """

    features: Ints
    heads: Ints
    starts: Ints
    ends: Ints
    types: Ints
    tokens: Ints
    doc_edges: Ints

    @classmethod
    def of(
        cls,
        docs: Sequence[Doc],
        mentions: Sequence[Sequence[Span]],
        symbols: Symbols,
        tree: Tree,
        *,
        type_map: Mapping[str, str] | None = None,
        keep_whitespace: bool = False,
        guess_starts: bool = False,
    ) -> "DocArrays":
        attrs = [TAG, DEP, HEAD, SENT_START, IS_SPACE]
        columns = np.concatenate([doc.to_array(attrs).reshape(-1, len(attrs)) for doc in docs])
        doc_edges = np.cumsum([0, *map(len, docs)])
        type_ids = symbols.type_ids
        type_id = (type_ids | {k: type_ids.get(v, 0) for k, v in (type_map or {}).items()}).get
        spans = [
            (span.start + origin, span.end + origin, type_id(span.label_, 0))
            for origin, own in zip(doc_edges.tolist(), mentions, strict=False)
            for span in own
        ]
        starts, ends, types = np.array(spans, dtype=np.int64).reshape(-1, 3).T
        marked = np.concatenate(list(map(likely_starts, docs))) if guess_starts else columns[:, 3]
        opens = np.append(marked == 1, True)
        opens[doc_edges] = True

        is_word = (columns[:, 4] == 0) | keep_whitespace
        words_before = np.append(0, np.cumsum(is_word))
        is_word[starts[words_before[starts] == words_before[ends]]] = True  # A blank mention.
        tokens = np.flatnonzero(is_word)
        starts, ends = np.searchsorted(tokens, starts), np.searchsorted(tokens, ends)
        features = np.zeros((len(tokens), 5), dtype=np.int64)
        features[:, OPENS] = np.diff(np.cumsum(opens)[tokens], prepend=0) > 0
        features[:, TAGS] = symbols.ids(TAGS, columns[tokens, 0])
        _mark_mentions(features, starts, ends, types)

        if tree == "chain":
            heads = np.arange(len(tokens)) - 1 + features[:, OPENS]
        else:
            features[:, ARCS] = symbols.ids(ARCS, columns[tokens, 1])
            heads = break_cycles(np.arange(len(columns)) + columns[:, 2].astype(np.int64))
            heads = heads if is_word.all() else keep_tokens(heads, is_word)
        if tree == "mentions":
            order = np.lexsort((-ends, starts))
            heads = hang_on_spans(heads, starts[order], ends[order])
        return cls(features, heads, starts, ends, types, tokens, doc_edges)

    @classmethod
    def join(cls, parts: Sequence["DocArrays"]) -> "DocArrays":
        words = start_indices(np.array([len(part) for part in parts]))
        tokens = start_indices(np.array([part.doc_edges[-1] for part in parts]))
        shifted = list(zip(parts, words, tokens, strict=True))
        return cls(
            np.concatenate([part.features for part in parts]),
            np.concatenate([part.heads + shift for part, shift, _ in shifted]),
            np.concatenate([part.starts + shift for part, shift, _ in shifted]),
            np.concatenate([part.ends + shift for part, shift, _ in shifted]),
            np.concatenate([part.types for part in parts]),
            np.concatenate([part.tokens + shift for part, _, shift in shifted]),
            np.concatenate([[0], *(part.doc_edges[1:] + shift for part, _, shift in shifted)]),
        )

    def with_types(self, types: Ints) -> "DocArrays":
        features = self.features.copy()
        _mark_mentions(features, self.starts, self.ends, types)
        return replace(self, features=features, types=types)

    def to_words(self, spans: Sequence[tuple[int, int]] | Ints) -> Ints:
        """[n, 2], the words in each range of tokens."""
        return np.searchsorted(self.tokens, np.asarray(spans, dtype=np.int64).reshape(-1, 2))

    def to_tokens(self, spans: Ints) -> Ints:
        """[n, 3] for ranges of words [n, 2]: the number of the Doc, and the start and end in it."""
        starts, ends = self.tokens[spans[:, 0]], self.tokens[spans[:, 1] - 1] + 1
        docs = np.searchsorted(self.doc_edges, starts, side="right") - 1
        return np.column_stack([docs, starts - self.doc_edges[docs], ends - self.doc_edges[docs]])

    def __len__(self) -> int:
        return len(self.heads)

    @cached_property
    def sentence_edges(self) -> Ints:
        """The first token of each sentence, then N."""
        return np.append(np.flatnonzero(self.features[:, OPENS]), len(self))

    def sentences_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.sentence_edges, tokens, side="right") - 1

    def pieces(self, limit: int) -> tuple[Ints, Ints]:
        """The starts and ends of the sentences, with longer ones cut every `limit` tokens."""
        edges = self.sentence_edges
        sentence, piece = ranges(np.zeros_like(edges[1:]), -(-np.diff(edges) // limit))
        starts = edges[sentence] + piece * limit
        return starts, np.minimum(starts + limit, edges[sentence + 1])


def _mark_mentions(features: Ints, starts: Ints, ends: Ints, types: Ints) -> None:
    """Of nested mentions, the shortest gives a word its type."""
    order = np.argsort(starts - ends, kind="stable")
    owners, inside = ranges(starts[order], ends[order])
    features[inside, TYPES] = types[order][owners]
    features[inside, BOUNDARIES] = INSIDE
    features[starts, BOUNDARIES] |= STARTS
    features[ends - 1, BOUNDARIES] |= ENDS
