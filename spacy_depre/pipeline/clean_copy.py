"""A copy of a Doc in clean words, and the way from an offset in one to the other."""

import re
import struct
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import srsly
from spacy.tokens import Doc, Span, SpanGroup

from ..annotations.clean_text import Edit
from ..annotations.storage import Anchor, stored_rows
from ..annotations.tokens import token_ranges
from ..graph.ragged import Ints

DOC_ATTRIBUTES = ["cats", "sentiment", "user_hooks", "user_span_hooks", "user_token_hooks"]

MoveRange = Callable[[int, int], Anchor]

_SPACES = re.compile(r"\s{2,}|[^\S ]")


class CleanText:
    """The `stored` text after `edits`, with one space for each run of white space.

    For each character of `text`, `starts` and `ends` give the stored range that it stands for.
    """

    def __init__(self, stored: str, edits: Sequence[Edit]) -> None:
        self.text = self.stored = stored
        self.is_edited = bool(edits)
        self.starts = np.arange(len(stored))
        self.ends = self.starts + 1
        self._given: dict[Anchor, Anchor] = {}
        self._apply(sorted(edits))
        self._apply([Edit(*match.span(), " ") for match in _SPACES.finditer(self.text)])
        if self.text.startswith(" "):
            self._apply([Edit(0, 1, "")])

    def clean_starts(self, offsets: Ints | Sequence[int]) -> Ints:
        """For each stored offset, the first character at or after it that is no space."""
        places = np.searchsorted(self.starts, offsets)
        return places + np.array([self.text[at : at + 1] == " " for at in places.tolist()], int)

    def clean_range(self, start: int, end: int) -> Anchor:
        """The words in a stored range. Without any, the range is empty."""
        first, last = int(self.clean_starts([start])[0]), int(np.searchsorted(self.starts, end))
        words = first, max(first, last - (self.text[last - 1 : last] == " "))
        self._given[words] = start, end
        return words

    def stored_range(self, start: int, end: int) -> Anchor:
        """A range that `clean_range` gave gets its white space back."""
        if (start, end) in self._given:
            return self._given[start, end]
        first = int(self.starts[start]) if start < len(self.text) else len(self.stored)
        return first, int(self.ends[end - 1]) if start < end else first

    def _apply(self, edits: Sequence[Edit]) -> None:
        pieces, counts, reached = [], np.ones(len(self.text), dtype=np.int64), 0
        for start, end, replacement in edits:
            if start >= reached:
                pieces += [self.text[reached:start], replacement]
                counts[start], counts[start + 1 : end] = len(replacement), 0
                self.ends[start], reached = self.ends[end - 1], end
        self.text = "".join([*pieces, self.text[reached:]])
        self.starts, self.ends = self.starts.repeat(counts), self.ends.repeat(counts)


def clean_words(
    doc: Doc, clean: CleanText, edited: Sequence[int], tokenize: Callable[[str], Doc]
) -> Doc:
    """A bare Doc of the clean text. It has `doc`'s tokens, but for words that were mended.

    Those, at the stored offsets `edited`, are tokenized again, and cut at the edges of given spans.
    """
    text = clean.text
    cuts = np.zeros(len(text) + 1, dtype=bool)
    cuts[clean.clean_starts(token_ranges(doc)[:, 0])] = True
    reached = 0
    for place in np.searchsorted(clean.starts, edited).tolist():
        if place >= reached:
            start = text.rfind(" ", 0, place) + 1
            reached = end if (end := text.find(" ", place)) >= 0 else len(text)
            cuts[start:reached] = False
            cuts[[start + token.idx for token in tokenize(text[start:reached])]] = True
    if reached:
        spans = [span for group in (doc.ents, *doc.spans.values()) for span in group]
        cuts[clean.clean_starts([at for s in spans for at in (s.start_char, s.end_char)])] = True
    cuts[[0, -1]] = True
    edges = np.flatnonzero(cuts)
    own = doc.to_array(["ORTH", "LENGTH"])[doc.to_array("IS_SPACE") == 0]
    if not clean.is_edited and len(own) == len(edges) - 1:
        # Known words are quicker to give by their ids.
        return Doc(doc.vocab, own[:, 0].tolist(), (np.diff(edges) > own[:, 1]).tolist())
    pieces = [text[start:end] for start, end in pairwise(edges.tolist())]
    return Doc(doc.vocab, [p.removesuffix(" ") for p in pieces], [p[-1] == " " for p in pieces])


def move_spans_and_data(source: Doc, target: Doc, move: MoveRange) -> None:
    """Give `target` the span groups, the extensions' values and all else that is not in tokens.

    Relations and events stay on the original. A transformer's output fits only its own tokens.
    """
    for name in DOC_ATTRIBUTES:
        setattr(target, name, getattr(source, name))
    target.spans.clear()
    for key, group in source.spans.items():
        target.spans[key] = _moved_group(group, target, move)
    own = stored_rows(source)
    for key, value in source.user_data.items():
        match key:
            case ("._.", "trf_data", _, _):
                pass
            case ("._.", name, int(start), None):  # A Token's.
                start, end = move(start, start + 1)
                if start < end:
                    target.user_data["._.", name, start, None] = value
            case ("._.", name, int(start), int(end)):
                if key not in own:
                    target.user_data["._.", name, *move(start, end)] = value
            case _:
                target.user_data[key] = value


def _moved_group(group: SpanGroup, target: Doc, move: MoveRange) -> SpanGroup:
    """After `merge_entities`, only the offsets of a group's Spans are right, and only as bytes."""
    attrs, group.attrs = group.attrs, {}
    packed, group.attrs = srsly.msgpack_loads(group.to_bytes())["spans"], attrs
    spans = []
    for id_, kb_id, label, _, _, *place in (struct.unpack(">QQQllll", each) for each in packed):
        start, end = move(*place)
        span = target.char_span(start, max(end, start + 1), alignment_mode="expand")
        first, last = (len(target), len(target)) if span is None else (span.start, span.end)
        spans.append(
            Span(target, first, last if start < end else first, label, kb_id=kb_id, span_id=id_)
        )
    return SpanGroup(target, name=group.name, attrs=attrs, spans=spans)
