"""An item as the Doc that a pipeline reads: tokens and mentions, but no answers."""

from collections.abc import Iterable
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span

from ..annotations import SPANS_KEY, from_record, get_info, set_events, set_info, set_relations
from ..annotations.judged import Judged, store_judged
from ..annotations.restore import annotate
from ..annotations.schema import Record, validate
from ..annotations.tokens import text_of, token_offsets
from ..inputs.raw import Json, RawDocument

UNANNOTATED = {"text", "id", "meta"}


def make_doc(nlp: Language, item: RawDocument) -> Doc:
    doc = (
        _from_docbin(nlp, item.data) if item.kind == "docbin" else _from_record(nlp, item.record())
    )
    info = get_info(doc)
    doc_id = (item.place or None) if info.id is None else info.id
    set_info(doc, replace(info, id=doc_id, symmetric=()))
    return doc


class GivenMentions:
    """The mentions that a Doc had before the pipeline ran."""

    def __init__(self, doc: Doc) -> None:
        self._group = _places(doc.spans[SPANS_KEY]) if SPANS_KEY in doc.spans else None
        self._ents = _places(doc.ents)

    def joined_with_found(self, doc: Doc) -> Doc:
        """A record's `spans` are the span group, to which a `ner` adds none of its entities."""
        if SPANS_KEY in doc.spans and _places(group := doc.spans[SPANS_KEY]) == self._group:
            known = self._ents | _places(group)
            group.extend([ent for ent in doc.ents if known.isdisjoint(_places([ent]))])
        return doc


def _places(spans: Iterable[Span]) -> set[tuple[int, int, int]]:
    return {(span.start_char, span.end_char, span.label) for span in spans}


def _from_docbin(nlp: Language, data: bytes) -> Doc:
    (doc,) = DocBin(store_user_data=True).from_bytes(data).get_docs(nlp.vocab)
    _check_length(nlp, doc.text)
    # `convert` gives an empty group to a document that no one has annotated.
    if SPANS_KEY in doc.spans and not doc.spans[SPANS_KEY]:
        del doc.spans[SPANS_KEY]
    set_relations(doc, ())
    set_events(doc, ())
    store_judged(doc, Judged((), ()))
    return doc


def _from_record(nlp: Language, record: Json) -> Doc:
    if isinstance(text := record.get("text"), str):
        _check_length(nlp, text)
        if record.get("tokens") is None:
            doc = nlp.make_doc(text)
            if record.keys() <= UNANNOTATED and text_of(doc) == text:
                annotate(doc, validate(Record, record))
                return doc
            # Left to itself, `from_record` would use a stock tokenizer, whose vocabulary grows.
            record["tokens"] = token_offsets(doc)
    return from_record(nlp.vocab, record)


def _check_length(nlp: Language, text: str) -> None:
    if len(text) > nlp.max_length:
        raise ValueError(
            f"The text has {len(text):,} characters, and the limit is {nlp.max_length:,}. "
            f"Split it into several documents."
        )
