"""Annotated Docs in the tokens and parse that the pipeline itself gives their text.

`convert` splits a token where a gold span ends inside it, so that no offset changes. Raw text is
not split there, and a model that met such tokens would take them for a hint.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations import (
    all_mentions,
    get_events,
    get_info,
    get_judged,
    get_relations,
    set_mentions,
    set_relations,
)
from ..annotations.judged import has_partial_mentions
from ..annotations.phrases import PHRASE
from ..annotations.soft import SOFT_MENTIONS
from ..annotations.storage import Anchor, offsets
from ..annotations.tokens import make_doc, set_sentence_flags, token_offsets
from ..pipeline.instances import project
from .tokenizer import span_edges

PARSE = ["TAG", "POS", "MORPH", "LEMMA", "HEAD", "DEP"]
ENTITIES = ["ENT_IOB", "ENT_TYPE", "ENT_KB_ID"]
BATCH_SIZE = 32


def without_gold(reference: Doc, *, mentions: bool) -> Doc:
    """A copy with the tokens, sentences, parse and perhaps mentions, but no relations or events."""
    words, spaces = [t.text for t in reference], [bool(t.whitespace_) for t in reference]
    doc = Doc(reference.vocab, words=words, spaces=spaces)
    attrs = PARSE if reference.has_annotation("DEP") else [*PARSE[:4], "SENT_START"]
    attrs = attrs + ENTITIES if mentions else attrs
    doc.from_array(attrs, reference.to_array(attrs))  # type: ignore[arg-type]
    if mentions:
        for key, group in reference.spans.items():
            if key != SOFT_MENTIONS:
                doc.spans[key] = [Span(doc, s.start, s.end, s.label, kb_id=s.kb_id) for s in group]
    return doc


def run_pipes(nlp: Language, names: Sequence[str], docs: Iterable[Doc]) -> Iterator[Doc]:
    """Run these components, even if they are disabled, and keep none of their vectors."""
    for name in names:
        pipe = nlp.get_pipe(name)
        docs = pipe.pipe(docs, batch_size=BATCH_SIZE) if hasattr(pipe, "pipe") else map(pipe, docs)
    for doc in docs:
        doc.tensor = np.zeros(0, dtype=np.float32)
        doc.user_data.clear()
        yield doc


def in_own_tokens(
    nlp: Language, pipes: Sequence[str], references: Sequence[Doc], *, mentions: bool
) -> list[Doc]:
    """Each reference, or else a copy in the pipeline's tokens, parsed by `pipes`.

    The copy keeps the sentences, and its spans grow to whole tokens. With `mentions`, the caller
    will give those, so their edges are no hint, and a corpus's own tokens and trees may stay.
    """
    docs = list(references)
    if not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in pipes):
        return docs
    skips = any(nlp.get_pipe_meta(name).factory == "hide_whitespace" for name in pipes)
    bare = {}
    for number, reference in enumerate(docs):
        doc = nlp.make_doc(reference.text)
        if mentions:
            given = set(map(offsets, all_mentions(reference)))
            doc = make_doc(nlp.vocab, reference.text, token_offsets(doc), given)
            differs = bool(span_edges(reference).difference(*token_offsets(doc)))
        else:
            supplied = get_info(reference).parser == "supplied"
            differs = supplied or token_offsets(doc) != token_offsets(reference)
        if (
            differs
            or not reference.has_annotation("DEP", require_complete=True)
            or (skips and _has_inner_whitespace(reference))
        ):
            _copy_sentences(reference, doc)
            bare[number] = doc
    for number, doc in zip(bare, run_pipes(nlp, pipes, bare.values()), strict=True):
        docs[number] = _with_annotations(doc, docs[number])
    return docs


def complete_mentions(nlp: Language, finders: Sequence[str], references: Iterable[Doc]) -> None:
    """Add what the `finders` find to the references that mark only their relations' mentions.

    Without those, a model would see no pair that is unrelated. References that list their judged
    tuples have such pairs, and are left as they are.
    """
    type_map = {k: v for _, pipe in nlp.pipeline for k, v in getattr(pipe, "type_map", {}).items()}
    partial = [
        doc
        for doc in references
        for judged in [get_judged(doc)]
        if has_partial_mentions(doc) and not (judged and judged.tuples) and not get_events(doc)
    ]
    read = run_pipes(nlp, finders, (nlp.make_doc(doc.text) for doc in partial))
    for doc, other in zip(partial, read, strict=True):
        found = [span for entity in other.ents if (span := project(entity, doc))]
        for span in found:
            span.label_ = type_map.get(span.label_, span.label_)
        _join_mentions(doc, found)


def _join_mentions(doc: Doc, found: Sequence[Span]) -> None:
    """A found mention takes the place of a gold one if it has half of its words, so that the model
    learns from the edges and types that it will be given in use."""
    owners = {i: span for span in found for i in range(span.start, span.end)}
    moved: dict[Anchor, Span] = {}
    for span in all_mentions(doc):
        words = [token.i for token in span if not token.is_space]
        shared = Counter(owners[i] for i in words if i in owners).most_common(1)
        is_found = shared and 2 * shared[0][1] >= len(words) and span.label_ != PHRASE
        moved[offsets(span)] = shared[0][0] if is_found else span
    gold = set(moved.values())
    taken = {i for span in gold if span.label_ != PHRASE for i in range(span.start, span.end)}
    others = (span for span in found if taken.isdisjoint(range(span.start, span.end)))
    relations = [each.map_spans(lambda s: moved.get(offsets(s), s)) for each in get_relations(doc)]
    set_mentions(doc, sorted([*gold, *others], key=lambda span: (offsets(span), span.label_)))
    set_relations(doc, filter(None, relations))


def without_ids(reference: Doc) -> Doc:
    """Take the ids off the mentions in place, as those that a finder finds have none."""
    for key, group in list(reference.spans.items()):
        if any(span.kb_id for span in group):
            plain = {(s.start, s.end, s.label): None for s in group}
            reference.spans[key] = [Span(reference, *each) for each in plain]
    no_ids: Any = np.zeros((len(reference), 1), dtype=np.uint64)
    reference.from_array(["ENT_KB_ID"], no_ids)
    return reference


def _has_inner_whitespace(doc: Doc) -> bool:
    spaces = np.flatnonzero(doc.to_array("IS_SPACE")[:-1]).tolist()
    return any(not doc[i + 1].is_sent_start for i in spaces)


def _copy_sentences(reference: Doc, doc: Doc) -> None:
    if reference.has_annotation("SENT_START"):
        flags = np.full(len(doc), -1)
        starts = [sentence.start_char for sentence in reference.sents]
        flags[np.searchsorted(doc.to_array("IDX"), starts, side="right") - 1] = 1
        set_sentence_flags(doc, flags)


def _with_annotations(doc: Doc, reference: Doc) -> Doc:
    def moved(spans: Iterable[Span]) -> list[Span]:
        return [own for span in spans if (own := project(span, doc))]

    for key, group in reference.spans.items():
        doc.spans[key] = moved(group)
        doc.spans[key].attrs = group.attrs
    entities = moved(reference.ents)
    doc.set_ents([*entities[:1], *(b for a, b in pairwise(entities) if a.end <= b.start)])
    doc.user_data.update(reference.user_data)  # Relations and events are stored by character.
    return doc
