"""Putting a validated record's annotations on a Doc."""

from collections.abc import Iterator

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from .anaphors import Anaphor, set_anaphors
from .clusters import Cluster, set_clusters
from .events import set_events
from .info import DocInfo, set_info
from .judged import Judged, label_set, set_partial_mentions, store_judged
from .mentions import set_mentions
from .relations import set_relations
from .schema import AnaphorRecord, EventRecord, Record, RelationRecord, SpanRecord
from .storage import whole
from .tokens import default_tokens, make_doc, set_sentences
from .values import MAX_EVENT_DEPTH, Argument, Event, Evidence, Relation


def restore(vocab: Vocab, record: Record) -> Doc:
    text = record.text
    check_record(record)
    spans = {(span.start, span.end) for _, span in spans_of(record)}
    tokens = default_tokens(vocab.lang, text) if record.tokens is None else record.tokens
    doc = make_doc(vocab, text, tokens, spans)
    if record.sentences is not None:
        set_sentences(doc, [start for start, _ in record.sentences])
    annotate(doc, record)
    return doc


def check_record(record: Record) -> None:
    """Raise a ValueError if any offsets do not fit the text."""
    for field, span in spans_of(record):
        if problem := misplacement(span.start, span.end, span.text, record.text):
            raise ValueError(f"{field}: {problem}")
    check_layout(record)


def spans_of(record: Record) -> Iterator[tuple[str, SpanRecord]]:
    """Every span in a record, with the field that holds it."""
    for i, span in enumerate(record.spans or ()):
        yield f"spans[{i}]", span
    for i, relation in enumerate(record.relations):
        for spans in (relation.args, *relation.mentions, [e.span for e in relation.evidence]):
            yield from ((f"relations[{i}]", span) for span in spans)
        for name, detail in relation.details.items():
            yield f"relations[{i}].details.{name}", detail
    for i, event in enumerate(record.events):
        spans = [event.trigger, *(argument.span for argument in event.arguments)]
        spans += [evidence.span for evidence in event.evidence]
        yield from ((f"events[{i}]", span) for span in spans)
    for i, judged in enumerate(record.judged or ()):
        yield from ((f"judged[{i}]", span) for span in judged.args)
    for i, passage in enumerate(record.judged_passages or ()):
        yield f"judged_passages[{i}]", SpanRecord(start=passage.start, end=passage.end)
    for i, cluster in enumerate(record.clusters or ()):
        yield from ((f"clusters[{i}]", span) for span in cluster.mentions)
    for i, anaphor in enumerate(record.anaphors or ()):
        yield from ((f"anaphors[{i}]", s) for s in (anaphor.span, anaphor.antecedent) if s)


def misplacement(start: int, end: int, words: str | None, text: str) -> str | None:
    """Why a span that should hold `words` cannot be placed in `text`, if it cannot."""
    if not 0 <= start < end <= len(text):
        return (
            f"{start} to {end} is no span of a text of {len(text)} characters. Correct its offsets."
        )
    if words is not None and words != text[start:end]:
        return f"{start} to {end} is {text[start:end]!r}, not {words!r}. Correct its offsets."
    return None


def check_layout(record: Record) -> None:
    for field in ("tokens", "sentences", "judged_regions"):
        reached = 0
        for i, (start, end) in enumerate(getattr(record, field) or ()):
            if not reached <= start <= end <= len(record.text):
                raise ValueError(
                    f"{field}[{i}] is [{start}, {end}]. Give {field} in order, without overlap, "
                    f"and within the text's {len(record.text)} characters."
                )
            reached = end


def annotate(doc: Doc, record: Record, parser: str | None = None) -> None:
    """Store `record` on a Doc of its text, in which every span begins and ends with a token."""
    maker = _Maker(doc, record)
    relations = [maker.relation(relation) for relation in record.relations]
    tuples = [(tuple(map(maker.span, j.args)), j.directed) for j in record.judged or ()]
    if record.spans is not None:
        set_mentions(doc, map(maker.span, record.spans))
    elif relations or tuples:
        groups = [group for r in relations for group in (r.args, *r.mentions)]
        groups += [spans for spans, _ in tuples]
        set_mentions(doc, dict.fromkeys(span for group in groups for span in group))
    set_relations(doc, relations)
    set_events(doc, [maker.event(position) for position in range(len(record.events))])
    if record.judged is not None or record.judged_passages is not None:
        passages = tuple(
            (span, label_set(each.labels))
            for each in record.judged_passages or ()
            if (span := doc.char_span(each.start, each.end))
        )
        regions = tuple(record.judged_regions or [whole(doc)])
        labels = tuple(label_set(each.labels) for each in record.judged or ())
        by_passage = record.judged_passages is not None
        store_judged(doc, Judged(regions, tuple(tuples), labels, passages, by_passage))
    set_partial_mentions(doc, record.partial_mentions)
    set_anaphors(doc, map(maker.anaphor, record.anaphors or ()))
    if record.clusters is not None:
        clusters = record.clusters
        set_clusters(
            doc, [Cluster(tuple(map(maker.span, c.mentions)), c.id, c.name) for c in clusters]
        )
    meta = {**(record.model_extra or {}), **record.meta}
    set_info(doc, DocInfo(record.id, meta, tuple(record.symmetric), parser))


class _Maker:
    def __init__(self, doc: Doc, record: Record) -> None:
        self.doc = doc
        self.mentions = {(span.start, span.end): span for span in reversed(record.spans or ())}
        self.events: list[EventRecord] = record.events
        self.built: dict[int, Event] = {}

    def span(self, span: SpanRecord) -> Span:
        label, kb_id = span.completed(self.mentions.get((span.start, span.end), span))
        made = self.doc.char_span(span.start, span.end, label=label, kb_id=kb_id)
        assert made is not None
        return made

    def relation(self, relation: RelationRecord) -> Relation:
        return Relation(
            relation.label,
            map(self.span, relation.args),
            relation.score,
            roles=relation.roles,
            mentions=[map(self.span, spans) for spans in relation.mentions],
            evidence=[Evidence(self.span(e.span), e.weight) for e in relation.evidence],
            attrs=relation.attrs,
            source=relation.source,
            details={name: self.span(detail) for name, detail in relation.details.items()},
            detail_scores={name: detail.score for name, detail in relation.details.items()},
        )

    def anaphor(self, anaphor: AnaphorRecord) -> Anaphor:
        antecedent = self.span(anaphor.antecedent) if anaphor.antecedent else None
        span = self.span(anaphor.span)
        return Anaphor(span, anaphor.kind, antecedent, anaphor.score, anaphor.name)

    def event(self, position: int, above: tuple[int, ...] = ()) -> Event:
        if position in above or len(above) >= MAX_EVENT_DEPTH:
            raise ValueError(
                f"events[{position}] is part of a cycle, or nests more than {MAX_EVENT_DEPTH} "
                f"events deep. Remove one of the arguments that link them."
            )
        if position >= len(self.events):
            raise ValueError(
                f"events[{above[-1]}] has the argument event {position}, but there are only "
                f"{len(self.events)} events. Give a position in `events`, counted from 0."
            )
        if position not in self.built:
            event = self.events[position]
            arguments = []
            for a in event.arguments:
                nested = None if a.event is None else self.event(a.event, (*above, position))
                arguments.append(Argument(a.role, self.span(a.span), a.score, event=nested))
            self.built[position] = Event(
                event.label,
                self.span(event.trigger),
                arguments,
                event.score,
                attrs=event.attrs,
                source=event.source,
                evidence=[Evidence(self.span(e.span), e.weight) for e in event.evidence],
            )
        return self.built[position]
