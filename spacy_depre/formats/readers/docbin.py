"""DocBins: those of spaCy's relation tutorial, with `doc._.rel`, and our own."""

from collections.abc import Iterator
from typing import Any

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ...annotations import get_info, to_record
from ...annotations.schema import Record, validate
from ...inputs.file import InputFile, located, parsing
from ..draft import UNLABELLED, Draft, RelationDraft, SuppliedParse
from ..options import ReaderContext
from .jsonl import record_draft

REL: Any = ("._.", "rel", None, None)


def recognizes(source: InputFile) -> bool:
    return source.suffix == ".spacy"


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    with parsing(source, "a DocBin"):
        docs = list(DocBin(store_user_data=True).from_bytes(source.data()).get_docs(Vocab()))
    for number, doc in enumerate(docs, 1):
        place = f"{source.name}, document {number}"
        with located(place):
            draft = record_draft(
                place, validate(Record, to_record(doc, tokens=True)), context.report
            )
        if REL in doc.user_data:
            _add_tutorial_relations(draft, doc)
        elif not any(isinstance(key, tuple) and "depre" in str(key[1]) for key in doc.user_data):
            # Unless it was saved with `store_user_data=True`, a DocBin has lost its relations.
            draft.judged = []
            context.report.adjust(UNLABELLED, place, "it has no doc._.rel and no doc._.relations")
        if get_info(doc).parser == "supplied":
            tags = [token.tag_ for token in doc] if doc.has_annotation("TAG") else None
            draft.parse = SuppliedParse(tags, [t.head.i for t in doc], [t.dep_ for t in doc])
        yield draft


def _add_tutorial_relations(draft: Draft, doc: Doc) -> None:
    """`doc._.rel` gives each pair of first tokens a score for each label."""
    first_tokens = {token.idx: token.i for token in doc}
    starts = {(ent.start_char, ent.end_char) for ent in doc.ents}
    mentions = sorted(draft.spans, key=lambda each: (each[1].start, each[1].end) in starts)
    keys = {first_tokens[span.start]: key for key, span in mentions if span.mention}
    try:
        for pair, scores in doc.user_data[REL].items():
            head, tail = (keys.get(first, f"token {first}") for first in pair)
            labels = [str(label) for label, score in scores.items() if score >= 0.5]
            draft.relations += [RelationDraft(label, (head, tail)) for label in labels]
    except (AttributeError, TypeError, ValueError) as error:
        raise ValueError(
            f"{draft.place}: doc._.rel is {str(doc.user_data[REL])[:80]}. Give it as the tutorial "
            f"does, as in {{(0, 2): {{'BUYS': 1.0}}}}."
        ) from error
