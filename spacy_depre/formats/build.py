"""From records to parsed Docs."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.restore import annotate, spans_of
from ..annotations.schema import Record
from ..annotations.storage import Anchor
from ..annotations.tokens import make_doc, set_sentence_flags, token_offsets
from ..inputs.file import located
from .draft import Draft
from .parser import parser_name
from .report import ConversionReport
from .supplied_trees import with_parse

Document = tuple[Draft, Record]

# Larger batches are no faster, and a batch of long documents needs much memory.
BATCH_SIZE = 32
# These turn tags into parts of speech and lemmas, and leave a supplied tree alone.
RULES = ("attribute_ruler", "lemmatizer")

OWN_TOKENS = "training and evaluation use the pipeline's own tokens"
MENTION_SPLIT = f"token split at a mention's edge, to store the mention: {OWN_TOKENS}"
ANSWER_SPLIT = (
    f"token split at the edge of a trigger or an argument, to store it: {OWN_TOKENS}, so no "
    f"split hints at the answer"
)


def build_docs(
    documents: Sequence[Document], nlp: Language, report: ConversionReport
) -> Iterator[Doc]:
    bare = (_bare_doc(*document, nlp, report) for document in documents if not document[0].parse)
    parsed = nlp.pipe(bare, batch_size=BATCH_SIZE)
    name = parser_name(nlp)
    for draft, record in documents:
        doc = _supplied_doc(draft, record, nlp, report) if draft.parse else next(parsed)
        doc.user_data.clear()
        with located(draft.place):
            annotate(doc, record, "supplied" if draft.parse else name)
        report.kept["sentences"] += sum(1 for _ in doc.sents) if len(doc) else 0
        yield doc


def _bare_doc(draft: Draft, record: Record, nlp: Language, report: ConversionReport) -> Doc:
    """Tokens, and what is known of the sentences before parsing."""
    doc = _tokenize(draft, record, nlp, report)
    flags = np.full(len(doc), -1 if draft.segmented else 0)
    for start, end in _unbroken(draft, record, doc):
        flags[start + 1 : end] = -1
    # White space before a sentence belongs to the one before.
    words = [token for token in doc if not token.is_space]
    offsets = [token.idx for token in words]
    positions = (bisect_left(offsets, start) for start in draft.starts)
    flags[[words[at].i for at in positions if 0 < at < len(words)]] = 1
    set_sentence_flags(doc, flags)
    return doc


def _supplied_doc(draft: Draft, record: Record, nlp: Language, report: ConversionReport) -> Doc:
    assert draft.parse
    doc = _tokenize(draft, record, nlp, report)
    unbroken = [(0, len(doc))] if draft.segmented else _unbroken(draft, record, doc)
    doc, had_cycle = with_parse(doc, draft.parse, unbroken)
    if had_cycle:
        report.adjust("cycle broken in a supplied tree", draft.place)
    if None in draft.parse.heads:
        report.adjust("supplied tree with loose tokens, which were attached", draft.place)
    for name, pipe in nlp.pipeline:
        if name in RULES and draft.parse.tags:
            doc = pipe(doc)
    return doc


def _tokenize(draft: Draft, record: Record, nlp: Language, report: ConversionReport) -> Doc:
    text = record.text
    tokens = token_offsets(nlp.make_doc(text)) if draft.tokens is None else draft.tokens
    spans = {(span.start, span.end) for _, span in spans_of(record)}
    mention_edges = {edge for span in record.spans or () for edge in (span.start, span.end)}
    starts = [start for start, _ in tokens]
    for edge in sorted({edge for span in spans for edge in span}):
        start, end = tokens[bisect_right(starts, edge) - 1] if tokens else (0, 0)
        if start < edge < end:
            kind = MENTION_SPLIT if edge in mention_edges else ANSWER_SPLIT
            report.adjust(kind, draft.place, f"{text[start:edge]!r} + {text[edge:end]!r}")
    return make_doc(nlp.vocab, text, tokens, spans)


def _unbroken(draft: Draft, record: Record, doc: Doc) -> list[Anchor]:
    """The stretches of tokens in which no sentence may start."""
    starts = [token.idx for token in doc]
    stretches = [*draft.unbroken, *((span.start, span.end) for span in record.spans or ())]
    return [(bisect_left(starts, start), bisect_left(starts, end)) for start, end in stretches]
