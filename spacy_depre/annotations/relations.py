"""Reading and writing a Doc's relations."""

from collections.abc import Iterable
from itertools import chain

from spacy.tokens import Doc, Span

from .info import note_symmetric
from .lookup import find_rows, forget
from .storage import Anchor, Row, offsets, pack_span, read_rows, unpack_span, write_rows
from .values import Evidence, Relation

# Where a stored row has its source.
SOURCE = 7


def get_relations(doclike: Doc | Span) -> tuple[Relation, ...]:
    """A Doc's relations in text order, or those with an argument or a mention inside a Span."""
    doc = doclike.doc
    found = find_rows(doclike, "relations", _packed_spans)
    relations = (_unpack(row, doc, origin) for (origin, _), _, row in found)
    return tuple(sorted(filter(None, relations), key=_text_order))


def set_relations(doc: Doc, relations: Iterable[Relation]) -> None:
    """Replace all of a Doc's relations."""
    write_rows(doc, "relations", (_pack(relation, doc) for relation in relations))
    forget(doc)


def replace_relations(
    doc: Doc, source: str, relations: Iterable[Relation], symmetric: Iterable[str] = ()
) -> None:
    """Replace the relations of the component `source`, and note its `symmetric` labels."""
    stored = ((anchor, row) for anchor, rows in read_rows(doc, "relations") for row in rows)
    others = [(anchor, row) for anchor, row in stored if row[SOURCE] != source]
    write_rows(doc, "relations", chain(others, (_pack(relation, doc) for relation in relations)))
    note_symmetric(doc, source, symmetric)
    forget(doc)


def _packed_spans(row: Row) -> Iterable[Row]:
    _, args, _, _, mentions, *_ = row
    return chain(args, *mentions)


def _text_order(relation: Relation) -> tuple[list[Anchor], list[Anchor], str]:
    places = [offsets(span) for span in relation.args]
    return sorted(places), places, relation.label


def _pack(relation: Relation, doc: Doc) -> tuple[Anchor, Row]:
    if not isinstance(relation, Relation):
        raise TypeError(f"Expected Relation(label, (head, tail)), not {relation!r}.")
    origin = relation.head.start_char
    return offsets(relation.head), (
        relation.label,
        tuple(pack_span(span, doc, origin) for span in relation.args),
        relation.score,
        relation.roles,
        tuple(tuple(pack_span(span, doc, origin) for span in spans) for spans in relation.mentions),
        tuple((pack_span(e.span, doc, origin), float(e.weight)) for e in relation.evidence),
        dict(relation.attrs),
        relation.source,
        *(
            (name, pack_span(span, doc, origin), relation.detail_scores[name])
            for name, span in relation.details.items()
        ),
    )


def _unpack(row: Row, doc: Doc, origin: int) -> Relation | None:
    label, packed_args, score, roles, mentions, evidence, attrs, source, *details = row

    def spans(rows: Iterable[Row]) -> list[Span]:
        return [span for packed in rows if (span := unpack_span(packed, doc, origin))]

    args = spans(packed_args)
    if len(args) < len(packed_args):
        return None
    return Relation(
        label,
        args,
        score,
        roles=roles,
        mentions=map(spans, mentions),
        evidence=[Evidence(span, weight) for at, weight in evidence for span in spans([at])],
        attrs=attrs,
        source=source,
        details={name: span for name, at, _ in details for span in spans([at])},
        detail_scores={name: likelihood for name, _, likelihood in details},
    )
