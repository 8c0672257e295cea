"""The component `name_corrector`, which mends the entities of spaCy's stock English recogniser."""

from collections import defaultdict

from spacy.language import Language
from spacy.pipeline import EntityRuler, Pipe, SpanRuler
from spacy.tokens import Doc

from ..annotations import SPANS_KEY
from .correction.dates import split_lifespans
from .correction.edges import (
    Mention,
    is_no_name,
    is_sum,
    join_companies,
    mend_edges,
    missed_names,
    signed_sums,
    trim,
    whole_sums,
)
from .correction.types import NAME_TYPES, Key, key_of, settle_types
from .names import demonyms
from .parse import Parse, has_english_parse


class NameCorrector(Pipe):
    """Gives each name in `doc.ents` one type, mends its edges, and adds names that were missed."""

    def __init__(self, nlp: Language, name: str) -> None:
        self.name, self._nlp = name, nlp

    def __call__(self, doc: Doc) -> Doc:
        if SPANS_KEY in doc.spans or not has_english_parse(doc):
            return doc
        parse, ruled = Parse(doc), self._ruled(doc)
        before = {}
        mentions = []
        for span in doc.ents:
            start, end = parse.place(span)
            is_given = bool(span.kb_id or span.id) or (span.start, span.end) in ruled
            if start < end:
                before[start, end, span.label_] = span
                mentions.append(Mention(start, end, span.label_, is_given))
        mentions = correct(parse, mentions)
        after = [(m.start, m.end, m.label) for m in mentions if m.label]
        added = [parse.span(*place) for place in after if before.pop(place, None) is None]
        if added or before:
            covered = {token for span in added for token in range(span.start, span.end)}
            left = {token for s in before.values() for token in range(s.start, s.end)} - covered
            doc.set_ents(added, outside=[doc[i : i + 1] for i in left], default="unmodified")
        return doc

    def _ruled(self, doc: Doc) -> set[tuple[int, int]]:
        """The places of the user's own names."""
        places = set()
        for _, pipe in self._nlp.pipeline:
            if isinstance(pipe, EntityRuler) and len(pipe):
                places |= {(start, end) for _, start, end in pipe.match(doc)}
            elif isinstance(pipe, SpanRuler) and len(pipe):
                places |= {(span.start, span.end) for span in pipe.match(doc)}
        return places


def correct(parse: Parse, mentions: list[Mention]) -> list[Mention]:
    """The mentions with their edges and types settled. One without a label is no name."""
    mentions = split_lifespans(parse, signed_sums(parse, whole_sums(parse, mentions)))
    names = join_companies(parse, [m for m in mentions if m.label in NAME_TYPES])
    mentions = [*names, *(m for m in mentions if m.label not in NAME_TYPES)]
    trim(parse, names)
    taken = {word for mention in mentions for word in range(mention.start, mention.end)}
    for mention in names:
        if not mention.is_fixed:
            mend_edges(parse, mention, taken)
    missed = list(missed_names(parse, taken))
    for mention in missed:
        mend_edges(parse, mention, taken)
    families: dict[Key, list[Mention]] = defaultdict(list)
    for mention in (*names, *missed):
        words = parse.words[mention.start : mention.end]
        if mention.is_fixed:
            families[key_of(words)].append(mention)
        elif is_sum(words):
            mention.label = "MONEY"
        elif is_no_name(words):
            mention.label = ""
        elif " ".join(words) not in demonyms() or mention.label != "NORP":
            families[key_of(words)].append(mention)
    settle_types(parse, families)
    return [*mentions, *missed]
