"""What INCEpTION's formats share: its project archives, and its layers and features."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import Any

from pydantic import BaseModel

from ...inputs.file import InputFile
from ..annotators import copy_by_folder
from ..draft import Copy, Draft, Key, RelationDraft
from ..options import ReaderContext
from ..report import ConversionReport

# The values of an annotation's features, some of which may have several.
Features = dict[str, Any]

# Built-in layers that hold syntax, layout or the tool's own notes.
BUILT_IN = re.compile(
    r"dkpro\.core\.api\.(lexmorph|segmentation|syntax|pdf|transform|xml|metadata)\."
    r"|^uima\.|clarin\.webanno\.api\.type\.|dkpro\.core\.api\.coref\."
)
LABEL_FEATURES = ("value", "label", "type", "category")
ID_FEATURE = "identifier"
OTHER_LAYER = "layer that holds no relations or their mentions"

MANIFEST = re.compile(r"exportedproject\d*\.json")
CURATOR, INITIAL = "CURATION_USER", "INITIAL_CAS"
# As in annotation/one.txt/ann.tsv, or in an archive of its own, annotation/one.txt/ann.zip/ann.xmi.
COPY_PATH = re.compile(r"(|.*/)(annotation|curation)/([^/]+)/(?:[^/]+\.zip/)?[^/]+")


class InceptionState(BaseModel):
    name: str
    user: str = CURATOR
    state: str | None = None


class InceptionManifest(BaseModel):
    source_documents: list[InceptionState] | None = None
    annotation_documents: list[InceptionState] | None = None


def without_project_files(path: Path, sources: list[InputFile]) -> list[InputFile]:
    """Of a project's archive, keep the manifest and the annotated copies.

    Its source documents may be in a format that we read, but are not what was annotated.
    """
    manifests = [source for source in sources if MANIFEST.fullmatch(source.path.name)]
    roots = {manifest.path.parent for manifest in manifests}
    kept = [
        source
        for source in sources
        if roots.isdisjoint(source.path.parents) or COPY_PATH.fullmatch(source.path.as_posix())
    ]
    if manifests and not kept:
        raise ValueError(
            f"{path} is an INCEpTION project whose annotations are only in the tool's own form. "
            f"Export it again with WebAnno TSV 3, UIMA CAS XMI or UIMA CAS JSON as the secondary "
            f"format."
        )
    return [*kept, *manifests]


class InceptionProjects:
    """Tells from a file's path, and the manifest if any, whose copy of which document it is."""

    def __init__(self, context: ReaderContext) -> None:
        self.context = context
        self.states: dict[PurePath, dict[tuple[str, str], str | None]] = {}
        for source in context.sources:
            if MANIFEST.fullmatch(source.path.name):
                context.used.add(source.name)
                self.states[source.path.parent] = {
                    (entry.name, entry.user): entry.state
                    for _, manifest in source.records(InceptionManifest)
                    for entries in (manifest.source_documents, manifest.annotation_documents)
                    for entry in entries or ()
                }

    def identified(self, source: InputFile, draft: Draft) -> Iterable[Draft]:
        """`draft` with its id and whose copy it is, or nothing if it is no one's work."""
        user, match = source.path.stem, COPY_PATH.fullmatch(source.path.as_posix())
        states = self.states.get(PurePath(match[1])) if match else None
        if match and (states is not None or "." in match[3] or user in (CURATOR, INITIAL)):
            draft.id, curated = match[3], match[2] == "curation"
            user = CURATOR if curated else user
            state = (states or {}).get((draft.id, user))
            if state == "IGNORE":
                self.context.report.skip("copy that its annotator gave up", source.name)
                return []
            finished = state != "CURATION_IN_PROGRESS" if curated else state == "FINISHED"
            name = "curated" if curated else user
            document = (match[1], draft.id, draft.text)
            draft.copy = Copy(document, name, [user], curated, finished, user == INITIAL)
        elif user == INITIAL:
            self.context.report.skip("document as it was before annotation", source.name)
            return []
        else:
            draft.id = source.path.parent.name if user == CURATOR else user
            draft.copy = copy_by_folder(source, draft.text)
        return [draft]


def take_labels(
    layer: str, values: Features, place: str, report: ConversionReport, slots: Iterable[str] = ()
) -> list[str]:
    """Remove and give the values of the likeliest feature, or else give the layer's name."""
    features = [
        name
        for name, value in values.items()
        if value not in ("true", "false") and name not in slots
    ]
    if not features:
        name = layer.rpartition(".")[2]
        report.adjust("annotation without a label, named after its layer", place, name)
        return [name]
    value = values.pop(min(features, key=lambda name: name.lower() not in LABEL_FEATURES))
    return [value] if isinstance(value, str) else value


def relations_of(
    labels: Iterable[str], ends: Sequence[Key], values: Features, place: str
) -> list[RelationDraft]:
    """One for each label. The features that are left in `values` become their attributes."""
    attrs = {
        name: {"true": True, "false": False}.get(v, v) if isinstance(v, str) else "|".join(v)
        for name, v in values.items()
    }
    return [RelationDraft(label, ends, fields={"attrs": attrs}, place=place) for label in labels]
