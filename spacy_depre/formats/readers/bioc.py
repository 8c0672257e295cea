"""BioC, as XML or JSON: passages with annotations, and relations between those or their ids.

The `bioc` library parses the XML. Its JSON parser needs keys that real files such as BioRED's
leave out, so both forms are checked against the shapes below.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from pydantic import BaseModel, ConfigDict

from ...annotations.schema import validate
from ...inputs.file import InputFile, located, parsing
from ..draft import UNNAMED, UNTYPED, Draft, EventDraft, RelationDraft, SpanDraft
from ..offsets import best_converter
from ..options import ReaderContext, fold, import_extra
from ..report import ConversionReport
from ..resolve import MAX_CHARACTERS
from .inception import ID_FEATURE, take_labels
from .pubtator import link_entities
from .standoff import BratRoles

LABELS = ("type", "relation", "relationtype", "eventtype", "label", "value")
# INCEpTION gives the layer as the type, and its features as further infons.
LAYER = re.compile(r"(webanno\.custom|custom|de\.tudarmstadt|org\.dkpro)\.[\w.]+")
IDS = ("identifier", "mesh", "conceptid", "ncbigene")
# The infons that name a relation's two entities in BioRED, PubTator3 and CDR.
ENTITIES = (("entity1", "entity2"), ("role1", "role2"), ("Chemical", "Disease"))


class BiocPart(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = None
    infons: dict[str, Any] = {}

    def infon(self, names: tuple[str, ...]) -> str:
        values = {fold(name): value for name, value in self.infons.items()}
        return str(next(filter(None, map(values.get, names)), ""))

    def label(self, place: str, report: ConversionReport) -> str:
        label = self.infon(LABELS)
        if not LAYER.fullmatch(label):
            return label
        features = {name: str(value) for name, value in self.infons.items() if value}
        features = {k: v for k, v in features.items() if v != label and k != ID_FEATURE}
        label = take_labels(label, features, place, report)[0]
        for feature in features:
            report.skip("further feature of an annotation", place, feature)
        return label


class BiocLocation(BaseModel):
    offset: int
    length: int


class BiocAnnotation(BiocPart):
    text: str | None = None
    locations: list[BiocLocation] = []


class BiocNode(BiocPart):
    refid: str
    role: str | None = None


class BiocRelation(BiocPart):
    nodes: list[BiocNode] = []


class BiocPassage(BiocPart):
    """Also a sentence, and a whole document."""

    offset: int = 0
    text: str | None = None
    passages: list["BiocPassage"] = []
    sentences: list["BiocPassage"] = []
    annotations: list[BiocAnnotation] = []
    relations: list[BiocRelation] = []


def recognizes(source: InputFile) -> bool:
    if source.is_json:
        return '"passages"' in source.opening and '"offset"' in source.opening
    return source.opening.lstrip().startswith("<") and all(
        tag in source.opening for tag in ("<collection", "<document")
    )


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    for position, value in enumerate(_documents(source), 1):
        name = value.get("id") if isinstance(value, dict) else None
        place = f"{source.name}, document {name or position}"
        with located(place):
            document = validate(BiocPassage, value)
        draft = Draft(place, "", document.id, document.infons)
        parts = [part for passage in document.passages for part in (passage, *passage.sentences)]
        _spans(draft, document, parts, context.report)
        _relations(draft, [*parts, document], context.report)
        yield draft


def _documents(source: InputFile) -> Iterator[Any]:
    if not source.is_json:
        bioc = import_extra("bioc", "bioc", source)
        with parsing(source, "BioC"):
            collection = bioc.biocxml.load(BytesIO(source.data().lstrip()))
        yield from map(import_extra("bioc.biocjson", "bioc", source).toJSON, collection.documents)
        return
    for _, value in source.values():
        listed = isinstance(value, dict) and value.get("documents", value.get("PubTator3"))
        yield from listed if isinstance(listed, list) else [value]


def _spans(
    draft: Draft, document: BiocPassage, parts: list[BiocPassage], report: ConversionReport
) -> None:
    """Each annotation is placed within its passage, in the unit that its words show."""
    texts = sorted((part.offset, part.text) for part in parts if part.text)
    texts = texts or ([(0, document.text)] if document.text else [])
    offsets, starts = [offset for offset, _ in texts], []
    for offset, text in texts:
        gap = offset - len(draft.text) if 0 <= offset - len(draft.text) <= MAX_CHARACTERS else 1
        starts.append(len(draft.text) + gap)
        draft.text += " " * gap + text
    draft.starts = starts
    draft.segmented = bool(parts) and all(passage.sentences for passage in document.passages)
    found: dict[int, list[SpanDraft]] = {}
    for scope, part in enumerate((*parts, document)):
        origin = _origin(part)
        for each in part.annotations:
            if each.infons.get("CompositeRole") == "IndividualMention" or not each.locations:
                report.skip("annotation with no place, or part of a composite mention", draft.place)
                continue
            start = min(location.offset for location in each.locations)
            end = max(location.offset + location.length for location in each.locations)
            words = each.text if len(each.locations) == 1 else None
            if len(each.locations) > 1:
                report.adjust("discontinuous span, kept as the span that covers it", draft.place)
            label = each.label(draft.place, report) or UNTYPED
            span = SpanDraft(start + origin, end + origin, label, [each.infon(IDS)], words)
            draft.add(span, None if each.id is None else (scope, each.id))
            found.setdefault(bisect_right(offsets, span.start) - 1, []).append(span)
    for at, spans in found.items():
        offset, text, first = (*texts[at], starts[at]) if at >= 0 else (0, "", 0)
        quotes = [(s.start - offset, s.end - offset, s.text) for s in spans if s.text]
        convert, _ = best_converter(text, quotes)
        for span in spans:
            span.start, span.end = (first + convert(e - offset) for e in (span.start, span.end))


def _origin(part: BiocPassage) -> int:
    """Where its offsets count from. INCEpTION counts from the passage or sentence itself."""
    text = part.text or ""
    quotes = [
        (at.offset, at.offset + at.length, each.text)
        for each in part.annotations
        for at in each.locations[:1]
        if each.text
    ]
    moved = [(start - part.offset, end - part.offset, words) for start, end, words in quotes]
    fitting = best_converter(text, [quote for quote in moved if quote[0] >= 0])[1]
    return part.offset if fitting < len(quotes) and best_converter(text, quotes)[1] > fitting else 0


def _relations(draft: Draft, parts: list[BiocPassage], report: ConversionReport) -> None:
    """An id means the annotation or event of the relation's own passage, if that has one."""
    spans, by_entity = dict(draft.spans), []
    relations = [(scope, each) for scope, part in enumerate(parts) for each in part.relations]
    known = [*spans, *((scope, each.id) for scope, each in relations)]
    anywhere = {key[1]: key for key in reversed(known) if isinstance(key, tuple)}
    numbered = BratRoles(node.role or "" for _, each in relations for node in each.nodes)
    for scope, each in relations:
        label = each.label(draft.place, report) or UNNAMED
        roles = [node.role or "" for node in each.nodes]
        refs = [(scope, node.refid) for node in each.nodes]
        keys = [ref if ref in spans else anywhere.get(ref[1], ref[1]) for ref in refs]
        novelty = each.infon(("novel",))
        fields: dict[str, Any] = {"attrs": {"novelty": novelty}} if novelty else {}
        infons = next((names for names in ENTITIES if each.infons.keys() >= set(names)), ())
        triggers = [i for i, role in enumerate(roles) if fold(role) in ("trigger", fold(label))]
        if infons:
            ends = [each.infons[name] for name in infons]
            ends = [end.get("identifier") if isinstance(end, dict) else end for end in ends]
            by_entity.append(RelationDraft(label, ends, fields=fields))
        elif len(refs) == 2 and all(ref not in anywhere for _, ref in refs):
            # The nodes name entities, and not annotations.
            ends = [keys[i] for i in _argument_order(roles)[0]]
            by_entity.append(RelationDraft(label, ends, fields=fields))
        elif triggers and (trigger := spans.get(keys[triggers[0]])):
            trigger.mention, trigger.label = False, ""
            links = [
                link for i, link in enumerate(zip(roles, keys, strict=True)) if i != triggers[0]
            ]
            arguments = numbered.arguments([(role or "Argument", key) for role, key in links])
            event = EventDraft(label, keys[triggers[0]], arguments)
            draft.events.append(((scope, each.id or f"#{len(draft.events)}"), event))
        elif len(keys) < 2 or label == "Equiv":
            report.skip("equivalence, or relation with fewer than two arguments", draft.place)
        else:
            order, names = _argument_order(roles)
            fields |= {"roles": names}
            draft.relations.append(RelationDraft(label, [keys[i] for i in order], fields=fields))
    link_entities(draft, by_entity)


def _argument_order(roles: list[str]) -> tuple[list[int], list[str]]:
    """The nodes' positions from head to tail, and their roles if those say more than that."""
    positions = range(len(roles))
    if all(re.fullmatch(r"(?i)((arg|role|entity|annotation|e)\W?\d)?", role) for role in roles):
        return sorted(positions, key=roles.__getitem__), []
    order = sorted(positions, key=lambda i: fold(roles[i]) in ("tail", "object", "target"))
    return order, [roles[i] for i in order] if len(set(roles) - {""}) == len(roles) else []
