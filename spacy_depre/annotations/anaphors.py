"""Mentions that stand for a name without being one: "she", "the firm", or "German" for Germany."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from spacy.tokens import Doc, Span

from .storage import offsets, pack_span, read_rows, unpack_span, write_rows

AnaphorKind = Literal["pronoun", "description", "title", "employer", "demonym"]
# A vague pronoun is paired only with mentions that have at most so many words between them.
VAGUE_REACH = 5
_VAGUE = frozenset(["it", "they", "them", "their", "we", "us", "our"])


class Anaphor(NamedTuple):
    """`span` has the type of the entity, and `score` is how likely the link is to be right.

    `antecedent` is a name of the entity in the text. A demonym has its country's `name` instead.
    An "employer" is a bare title before a name, which stands for the organisation that it implies.
    A pronoun with neither is unlinked, and has one Anaphor for each type that it could stand for.
    """

    span: Span
    kind: AnaphorKind
    antecedent: Span | None = None
    score: float = 1.0
    name: str = ""

    @property
    def is_linked(self) -> bool:
        return self.antecedent is not None or bool(self.name)

    @property
    def is_vague(self) -> bool:
        """An unlinked "it", "they" or "we" that is not its sentence's subject.

        It could mean anything, so a model gives it the credit for what is said of other mentions.
        """
        word = self.span[0]
        if self.is_linked or self.kind != "pronoun" or word.lower_ not in _VAGUE:
            return False
        return not (word.dep_.startswith("nsubj") and word.head.dep_ == "ROOT")


def set_anaphors(doc: Doc, anaphors: Iterable[Anaphor]) -> None:
    """Replace all of a Doc's anaphors."""
    rows = []
    for span, kind, antecedent, score, name in anaphors:
        origin = span.start_char
        packed = None if antecedent is None else pack_span(antecedent, doc, origin)
        rows.append((offsets(span), (pack_span(span, doc, origin), kind, packed, score, name)))
    write_rows(doc, "anaphors", rows)


def get_anaphors(doc: Doc) -> list[Anaphor]:
    """A Doc's anaphors in text order. One whose antecedent was cut off the Doc is unlinked."""
    anaphors = []
    for (origin, _), rows in read_rows(doc, "anaphors"):
        for packed, kind, packed_antecedent, score, name in rows:
            if span := unpack_span(packed, doc, origin):
                antecedent = packed_antecedent and unpack_span(packed_antecedent, doc, origin)
                anaphors.append(Anaphor(span, kind, antecedent, score, name))
    return anaphors


def with_anaphors(doc: Doc, mentions: Iterable[Span], *, unlinked: bool = True) -> list[Span]:
    """`mentions` and the Doc's anaphors, in text order: all that an extractor may relate."""
    mentions = list(mentions)
    known = {(span.start, span.end, span.label) for span in mentions}
    added = [
        each.span
        for each in get_anaphors(doc)
        if (unlinked or each.is_linked)
        and (each.span.start, each.span.end, each.span.label) not in known
    ]
    return sorted([*mentions, *added], key=offsets) if added else mentions
