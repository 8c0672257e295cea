"""UIMA CAS as XMI or JSON, as INCEpTION exports it, read through dkpro-cassis."""

import warnings
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from typing import Any, NamedTuple

from ...inputs.file import InputFile, parsing
from ..draft import Draft, SpanDraft
from ..options import ReaderContext, import_extra
from ..report import ConversionReport
from .inception import (
    BUILT_IN,
    ID_FEATURE,
    OTHER_LAYER,
    Features,
    InceptionProjects,
    relations_of,
    take_labels,
)

# The features that hold a relation's head and tail. INCEpTION's are the first.
ENDS = (("Governor", "Dependent"), ("source", "target"), ("arg1", "arg2"))
SENTENCE = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Sentence"


class CasAnnotation(NamedTuple):
    """`ends` has a relation's two annotations, and `others` the features that hold no word."""

    id: int
    layer: str
    start: int
    end: int
    values: Features
    ends: list["CasAnnotation | None"]
    others: list[str]


def recognizes(source: InputFile) -> bool:
    if source.is_json:
        return any(f'"{key}"' in source.opening for key in ("%TYPES", "%FEATURE_STRUCTURES"))
    return source.opening.lstrip().startswith("<") and "uima/cas.ecore" in source.opening


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    """Read all files at once, since it takes them all to tell which layers relations link."""
    cassis = import_extra("cassis", "uima", source)
    load_types = cache(lambda data: cassis.load_typesystem(BytesIO(data)))
    documents = []
    for file in [file for file in context.sources if recognizes(file)] or [source]:
        context.used.add(file.name)
        types = context.above(file, "TypeSystem.xml")
        if not (types or file.is_json):
            raise ValueError(f"{file.name} needs its TypeSystem.xml. Put that in the same folder.")
        with parsing(types or file, "a UIMA type system"):
            typesystem = types and load_types(types.data())
        with parsing(file, "UIMA CAS"), warnings.catch_warnings(action="ignore"):
            if file.is_json:
                text = file.text()
                cas = cassis.load_cas_from_json(text, typesystem, False, '"%TYPES"' in text)
            else:
                cas = cassis.load_cas_from_xmi(BytesIO(file.data().lstrip()), typesystem)
        found = cas.select_all_annotations()
        starts = sorted(each.begin for each in found if each.type.name == SENTENCE)
        draft = Draft(file.name, cas.sofa_string or "", starts=starts, segmented=bool(starts))
        annotations = [_annotation(each) for each in found if not BUILT_IN.search(each.type.name)]
        documents.append((file, draft, annotations))
    linked = {end.layer for *_, found in documents for each in found for end in each.ends if end}
    projects = InceptionProjects(context)
    for file, draft, annotations in documents:
        _fill(draft, annotations, linked, context.report)
        yield from projects.identified(file, draft)


def _annotation(structure: Any, *, follow: bool = True) -> CasAnnotation:
    # cassis adds an underscore to the names `type` and `self`.
    features = {f.name.removesuffix("_"): structure[f.name] for f in structure.type.all_features}
    start, end, _ = (features.pop(name, 0) for name in ("begin", "end", "sofa"))
    ends: list[CasAnnotation | None] = []
    for names in ENDS if follow else ():
        targets = [features.get(name) for name in names]
        if not ends and any(hasattr(target, "begin") for target in targets):
            ends = [_annotation(t, follow=False) if hasattr(t, "begin") else None for t in targets]
            features = {name: value for name, value in features.items() if name not in names}
    values: Features = {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in features.items()
        if isinstance(value, str | bool) and value != "" and not name.startswith("inception_")
    }
    arrays = {name: getattr(value, "elements", None) or () for name, value in features.items()}
    words = {name: [e for e in each if e and isinstance(e, str)] for name, each in arrays.items()}
    values |= {name: each for name, each in words.items() if each}
    others = [name for name, each in arrays.items() if len(each) and name not in values]
    return CasAnnotation(structure.xmiID, structure.type.name, start, end, values, ends, others)


def _fill(
    draft: Draft, annotations: list[CasAnnotation], linked: set[str], report: ConversionReport
) -> None:
    relations = [each for each in annotations if each.ends]
    spans = {each.id: each for each in annotations if not each.ends}
    for layer in sorted({span.layer for span in spans.values()} - linked) if linked else ():
        report.skip(OTHER_LAYER, draft.place, layer)
    # A relation may also link tokens.
    spans |= {end.id: end for each in relations for end in each.ends if end}
    for span in (span for span in spans.values() if span.layer in linked or not linked):
        ids = span.values.pop(ID_FEATURE, "")
        ids = [ids] if isinstance(ids, str) else ids
        for i, label in enumerate(take_labels(span.layer, span.values, draft.place, report)):
            draft.add(SpanDraft(span.start, span.end, label, ids), None if i else span.id)
        for feature in (*span.values, *span.others):
            report.skip("further feature of a mention", draft.place, feature)
    for each in relations:
        labels = take_labels(each.layer, each.values, draft.place, report)
        keys = [end and end.id for end in each.ends]
        draft.relations += relations_of(labels, keys, each.values, draft.place)
        for feature in each.others:
            report.skip("feature of a relation that holds no words", draft.place, feature)
