"""Our own records, as `apply` and `to_record` write them."""

from collections.abc import Iterator

from ...annotations.restore import check_layout
from ...annotations.schema import Record, SpanRecord
from ...inputs.file import InputFile, located
from ..draft import (
    ADDED_MENTION,
    UNTYPED,
    ArgumentDraft,
    Draft,
    EventDraft,
    JudgedPassage,
    JudgedTuple,
    Key,
    RelationDraft,
    SpanDraft,
)
from ..options import ReaderContext
from ..report import ConversionReport
from . import doccano, dygie, label_studio, oneie, prodigy, triples


def recognizes(source: InputFile) -> bool:
    # Little is required of a record, so those of several other formats could pass for one.
    others = (doccano, dygie, label_studio, oneie, prodigy, triples)
    keys = ("version", "spans", "relations", "events")
    return source.has_keys("text", "version") or (
        any(source.has_keys("text", key) for key in keys)
        and not any(reader.recognizes(source) for reader in others)
    )


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    for place, record in source.records(Record):
        with located(place):
            check_layout(record)
        if record.model_extra:
            keys = ", ".join(record.model_extra)
            context.report.adjust("unknown key, kept as metadata", place, keys)
        yield record_draft(place, record, context.report)


def record_draft(place: str, record: Record, report: ConversionReport) -> Draft:
    draft = Draft(
        place,
        record.text,
        record.id,
        (record.model_extra or {}) | record.meta,
        tokens=record.tokens and [(start, end) for start, end in record.tokens if start < end],
        starts=[start for start, _ in record.sentences or ()],
        segmented=bool(record.sentences),
        symmetric=set(record.symmetric),
        judged_regions=record.judged_regions,
        partial_mentions=record.partial_mentions,
    )
    mentions = {(span.start, span.end) for span in record.spans or ()}

    def add(span: SpanRecord, *, mention: bool = False) -> Key:
        return draft.add(
            SpanDraft(span.start, span.end, span.label, [span.kb_id], span.text, mention)
        )

    def argument(span: SpanRecord) -> Key:
        """A relation's argument is a mention too, if the record lists none."""
        if record.spans is None and (span.start, span.end) not in mentions:
            mentions.add((span.start, span.end))
            if not span.label:
                report.adjust(ADDED_MENTION, place, repr(record.text[span.start : span.end]))
            return add(span.model_copy(update={"label": span.label or UNTYPED}), mention=True)
        return add(span)

    for span in record.spans or ():
        add(span, mention=True)
    for r in record.relations:
        relation = RelationDraft(r.label, [argument(span) for span in r.args])
        relation.mentions = [[argument(span) for span in spans] for spans in r.mentions]
        relation.evidence = [(add(e.span), e.weight) for e in r.evidence]
        relation.details = [ArgumentDraft(n, add(d), d.score) for n, d in r.details.items()]
        relation.fields = r.model_dump(include={"score", "roles", "attrs", "source"})
        draft.relations.append(relation)
    for position, event in enumerate(record.events):
        arguments = [
            ArgumentDraft(a.role, add(a.span) if a.event is None else a.event, a.score)
            for a in event.arguments
        ]
        fields = event.model_dump(include={"score", "attrs", "source"})
        made = EventDraft(event.label, add(event.trigger), arguments, fields)
        made.evidence = [(add(e.span), e.weight) for e in event.evidence]
        draft.events.append((position, made))
    if record.clusters is not None:
        draft.clusters = [
            ([add(span) for span in cluster.mentions], {"id": cluster.id, "name": cluster.name})
            for cluster in record.clusters
        ]
    if record.judged is not None:
        draft.judged = [
            JudgedTuple([argument(span) for span in j.args], j.directed, j.labels)
            for j in record.judged
        ]
    if record.judged_passages is not None:
        draft.passages = [JudgedPassage(p.start, p.end, p.labels) for p in record.judged_passages]
    for anaphor in record.anaphors or ():
        antecedent = add(anaphor.antecedent) if anaphor.antecedent else None
        fields = anaphor.model_dump(include={"kind", "score", "name"})
        draft.anaphors.append((add(anaphor.span), antecedent, fields))
    return draft
