"""A Doc as one line of the `jsonl` format, and back."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from .anaphors import Anaphor, get_anaphors
from .clusters import get_clusters
from .events import get_events
from .extensions import register_extensions
from .info import get_info
from .judged import Labels, get_judged, stated_partial_mentions
from .mentions import all_mentions
from .relations import get_relations
from .storage import offsets, whole
from .tokens import text_of, token_offsets
from .values import Event, Evidence, Relation

Json = dict[str, Any]


def to_record(doc: Doc, *, tokens: bool = False) -> Json:
    """A Doc's text and annotations as JSON data, with offsets in code points.

    With `tokens`, the record also says where each token is.
    """
    from .schema import RECORD_VERSION

    info = get_info(doc)
    record: Json = {
        "version": RECORD_VERSION,
        "id": info.id,
        "text": text_of(doc),
        "meta": info.meta,
        "spans": _spans(all_mentions(doc)),
        "relations": relation_records(get_relations(doc)),
        "events": event_records(get_events(doc)),
    }
    if judged := get_judged(doc):
        record["judged"] = [
            judged_record(args, directed, labels)
            for (args, directed), labels in zip(judged.tuples, judged.labels, strict=True)
        ]
        if judged.by_passage:
            record["judged_passages"] = [
                {"start": span.start_char, "end": span.end_char, **_labels(labels)}
                for span, labels in judged.passages
            ]
        if judged.regions != (whole(doc),):
            record["judged_regions"] = [list(region) for region in judged.regions]
    if (partial := stated_partial_mentions(doc)) is not None:
        record["partial_mentions"] = partial
    if (clusters := get_clusters(doc)) is not None:
        record["clusters"] = [{**c._asdict(), "mentions": _spans(c.mentions)} for c in clusters]
    if anaphors := get_anaphors(doc):
        record["anaphors"] = list(map(_anaphor, anaphors))
    if info.symmetric:
        record["symmetric"] = list(info.symmetric)
    if len(doc) and doc.has_annotation("SENT_START"):
        record["sentences"] = [list(offsets(sentence)) for sentence in doc.sents]
    if tokens:
        record["tokens"] = [list(token) for token in token_offsets(doc)]
    return record


def from_record(vocab: Vocab, record: Mapping[str, Any]) -> Doc:
    """The Doc that a record describes. A ValueError names a bad field and its value.

    Without `tokens`, the text is split by the rules of the vocab's language. Either way, a token
    is split where a span begins or ends inside it.
    """
    # Imported here, since building pydantic's models would slow every import of the package.
    from .restore import restore
    from .schema import Record, validate

    register_extensions()
    return restore(vocab, validate(Record, record))


def relation_records(relations: Iterable[Relation]) -> list[Json]:
    return list(map(_relation, relations))


def event_records(events: Sequence[Event]) -> list[Json]:
    """The events that are arguments must be among `events`."""
    positions = {id(event): position for position, event in enumerate(events)}
    return [_event(event, positions) for event in events]


def judged_record(args: Iterable[Span], directed: bool, labels: Labels) -> Json:
    return {"args": _spans(args), "directed": directed, **_labels(labels)}


def _labels(labels: Labels) -> Json:
    return {} if labels is None else {"labels": sorted(labels)}


def _anaphor(anaphor: Anaphor) -> Json:
    antecedent = None if anaphor.antecedent is None else _span(anaphor.antecedent)
    return {**anaphor._asdict(), "span": _span(anaphor.span), "antecedent": antecedent}


def _span(span: Span) -> Json:
    start, end = offsets(span)
    return {"start": start, "end": end, "label": span.label_, "kb_id": span.kb_id_}


def _spans(spans: Iterable[Span]) -> list[Json]:
    return [_span(span) for span in spans]


def _evidence(evidence: Iterable[Evidence]) -> list[Json]:
    return [{"span": _span(each.span), "weight": each.weight} for each in evidence]


def _relation(relation: Relation) -> Json:
    details = {
        name: {**_span(span), "score": relation.detail_scores[name]}
        for name, span in relation.details.items()
    }
    return {
        "label": relation.label,
        "args": _spans(relation.args),
        "score": relation.score,
        "roles": list(relation.roles),
        "mentions": [_spans(spans) for spans in relation.mentions],
        "evidence": _evidence(relation.evidence),
        "attrs": dict(relation.attrs),
        "source": relation.source,
    } | ({"details": details} if details else {})


def _event(event: Event, positions: Mapping[int, int]) -> Json:
    return {
        "label": event.label,
        "trigger": _span(event.trigger),
        "arguments": [
            {
                "role": argument.role,
                "span": _span(argument.span),
                "score": argument.score,
                "event": argument.event and positions[id(argument.event)],
            }
            for argument in event.arguments
        ],
        "score": event.score,
        "attrs": dict(event.attrs),
        "source": event.source,
    } | ({"evidence": _evidence(event.evidence)} if event.evidence else {})
