"""A document as a reader finds it: annotations that name each other by keys of any kind."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain
from typing import Any, NamedTuple

from ..annotations.storage import Anchor

Key = Hashable

# The labels of a mention and of a relation to which the corpus gives none.
UNTYPED = "ENTITY"
UNNAMED = "RELATED"

ADDED_MENTION = f"relation's argument that is no mention, added as one of type {UNTYPED}"
UNLABELLED = "document without its answers, kept as not judged"

BRACKETS = {"LRB": "(", "RRB": ")", "LSB": "[", "RSB": "]", "LCB": "{", "RCB": "}"}
QUOTES = {"``": '"', "''": '"'}

_BRACKET = re.compile(f"-({'|'.join(BRACKETS)})-", re.IGNORECASE)


@dataclass
class SpanDraft:
    """Offsets are in code points. `text` is what the file says the span holds.

    A span with several `kb_ids` becomes a mention for each.
    """

    start: int
    end: int
    label: str | None = ""
    kb_ids: Sequence[str | None] = ("",)
    text: str | None = None
    mention: bool = True
    place: str = ""


class ArgumentDraft(NamedTuple):
    """An event's argument, or a relation's detail, whose name is then the `role`."""

    role: str
    key: Key
    score: float = 1.0


@dataclass
class RelationDraft:
    """With `by_entity`, `args` are entities' ids. `fields` go into the record unchanged."""

    label: str
    args: Sequence[Key]
    by_entity: bool = False
    mentions: Sequence[Sequence[Key]] = ()
    evidence: Sequence[tuple[Key, float]] = ()
    fields: dict[str, Any] = field(default_factory=dict)
    place: str = ""
    details: Sequence[ArgumentDraft] = ()


class JudgedTuple(NamedTuple):
    """Without `labels`, it was judged for all."""

    keys: Sequence[Key]
    directed: bool = False
    labels: Sequence[str] | None = None


class JudgedPassage(NamedTuple):
    """Every tuple within it was judged."""

    start: int
    end: int
    labels: Sequence[str] | None = None


@dataclass
class EventDraft:
    """An argument's key is that of a span or of another event."""

    label: str
    trigger: Key
    arguments: Sequence[ArgumentDraft] = ()
    fields: dict[str, Any] = field(default_factory=dict)
    place: str = ""
    evidence: Sequence[tuple[Key, float]] = ()


@dataclass
class SuppliedParse:
    """A corpus's own tags and tree. A root is its own head, and None marks a loose token."""

    tags: Sequence[str] | None
    heads: Sequence[int | None]
    deps: Sequence[str]


@dataclass
class Copy:
    """Says that a draft is one annotator's work on a document that others may have worked on.

    document: what the copies of one document share.
    aliases: other names by which `--annotator` finds the annotator.
    finished: whether the annotator handed it in, or None where the tool does not say.
    initial: whether it is the document as it was given to the annotators.
    time: when it was last changed, in any form that sorts.
    """

    document: Hashable
    annotator: str
    aliases: Sequence[str] = ()
    curated: bool = False
    finished: bool | None = None
    initial: bool = False
    time: str = ""


@dataclass
class Draft:
    """One document.

    starts: the offsets at which a sentence is known to start.
    segmented: whether sentences start nowhere else.
    unbroken: stretches that are known to lie within one sentence.
    judged, passages: what was judged. If both are None, everything was.
    partial_mentions: whether the text has mentions that are not marked, if the format says.
    part: train, dev or test, where the corpus is split in a fixed way.
    group: what it is part of, if a split must keep the parts together.
    clusters: each entity's mentions, with its other fields.
    anaphors: each with its antecedent, or None, and its other fields.
    faults: why the span of a key could not be placed, where only the reader can tell.
    """

    place: str
    text: str
    id: str | int | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    group: str | int | None = None
    tokens: list[Anchor] | None = None
    parse: SuppliedParse | None = None
    starts: Sequence[int] = ()
    segmented: bool = False
    unbroken: list[Anchor] = field(default_factory=list)
    symmetric: set[str] = field(default_factory=set)
    spans: list[tuple[Key, SpanDraft]] = field(default_factory=list)
    relations: list[RelationDraft] = field(default_factory=list)
    events: list[tuple[Key, EventDraft]] = field(default_factory=list)
    judged: list[JudgedTuple] | None = None
    passages: list[JudgedPassage] | None = None
    partial_mentions: bool | None = None
    part: str | None = None
    judged_regions: list[Anchor] | None = None
    faults: dict[Key, str] = field(default_factory=dict)
    clusters: list[tuple[Sequence[Key], dict[str, Any]]] | None = None
    anaphors: list[tuple[Key, Key, dict[str, Any]]] = field(default_factory=list)
    copy: Copy | None = None

    def add(self, span: SpanDraft, key: Key = None) -> Key:
        """Add a span under `key`, or under a new one, and give that key."""
        key = ("span", len(self.spans)) if key is None else key
        self.spans.append((key, span))
        return key

    def add_tokens(
        self, start: int, end: int, label: str | None = "", key: Key = None, **fields: Any
    ) -> Key:
        """Add the span from token `start` up to, and not including, token `end`."""
        tokens = self.tokens or []
        if 0 <= start < end <= len(tokens):
            return self.add(SpanDraft(tokens[start][0], tokens[end - 1][1], label, **fields), key)
        key = self.add(SpanDraft(0, 0, label, **fields), key)
        self.faults[key] = (
            f"tokens {start} to {end - 1} are no span of a text of {len(tokens)} tokens. "
            f"Correct its offsets."
        )
        return key


def take_id(meta: dict[str, Any], tools_id: str | int | None) -> str | int | None:
    """Tools number documents themselves, so `export` keeps a document's own id as `doc_id`."""
    return meta.pop("doc_id") if isinstance(meta.get("doc_id"), str | int) else tools_id


def token_draft(place: str, sentences: Sequence[Sequence[str]], **fields: Any) -> Draft:
    """Join the tokens with spaces, undoing the Penn Treebank's escapes."""
    words = [_BRACKET.sub(lambda m: BRACKETS[m[1].upper()], word) for word in chain(*sentences)]
    if "``" in words:
        words = [QUOTES.get(word, word) for word in words]
    # spaCy has no empty tokens, and the corpus's positions count them.
    words = [word.strip() or " " for word in words]
    starts = list(accumulate((len(word) + 1 for word in words), initial=0))
    tokens = [(start, start + len(word)) for start, word in zip(starts, words, strict=False)]
    firsts = [starts[first] for first in first_tokens(sentences)]
    fields = {"starts": firsts, "segmented": True, **fields}
    return Draft(place, " ".join(words), tokens=tokens, **fields)


def first_tokens(sentences: Sequence[Sequence[str]]) -> list[int]:
    return list(accumulate(map(len, sentences), initial=0))[:-1]
