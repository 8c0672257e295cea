"""Reading all documents of the inputs, ready to be parsed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from ..annotations.schema import Record
from ..inputs.keys import text_key
from ..verdicts.teaching import overrule
from .annotators import CopyChooser
from .build import Document
from .details import TOOLS, attach_details
from .detect import detect, list_sources, other_format
from .draft import Draft
from .options import Options, ReaderContext, fold
from .readers import READERS
from .relabel import relabel
from .report import ConversionReport
from .resolve import resolve

REPLACED = "document replaced by one with the same text in a later input"
OVERRULED = "document corrected by verdicts"

COPIED_ARGUMENTS = (
    "corpus whose mentions are all of one type and are exactly the events' arguments, which "
    "gives answers away: --drop-mentions leaves them out"
)
NO_NEGATIVES = (
    "corpus in which every judged pair is related, so that a model will relate all pairs: add "
    "some labelled no_relation, or name their label with --negative"
)


def read_corpus(
    paths: Path | Sequence[Path], options: Options, report: ConversionReport
) -> list[Document]:
    """A document of a later path replaces those of earlier paths that have its text."""
    paths = [paths] if isinstance(paths, Path) else paths
    names = ", ".join(map(str, paths))
    chooser = CopyChooser(options, report)
    inputs = [_read_input(path, chooser, options, report) for path in paths]
    chooser.finish()
    if options.mask_entities and "tacred" not in report.formats:
        found = ", ".join(report.formats)
        raise ValueError(f"--mask-entities is for tacred, and {names} is {found}. Drop it.")
    by_format = list(zip(inputs, report.formats[-len(inputs) :], strict=True))
    judged = [draft for own, name in by_format if name == "verdicts" for draft in own]
    drafts = _merge_inputs([own for own, name in by_format if name != "verdicts"], report) + judged
    relabel(drafts, options, report)
    documents = []
    for draft in drafts:
        if options.retokenize:
            draft.tokens = None
        if options.reparse or options.retokenize:
            draft.parse = None
        documents.append((draft, resolve(draft, options, report)))
    documents = _overruled(documents, len(drafts) - len(judged), report)
    for _, record in documents:
        _count_kept(record, report)
    _settle_labels(documents, options, report)
    _warn_of_mistakes(names, documents, report)
    return documents


def _read_input(
    path: Path, chooser: CopyChooser, options: Options, report: ConversionReport
) -> list[Draft]:
    sources = list_sources(path, options.include, report)
    context = ReaderContext(options, report, sources)
    drafts = tqdm(_drafts(path, context), "Reading", unit=" docs", disable=None, leave=False)
    found = _in_part(list(drafts), path, options.part)
    if report.formats[-1] in TOOLS:
        attach_details(found, report)
    chosen = chooser.choose(found)
    if not chosen:
        skipped = [f"{len(places)} × {kind}" for kind, places in report.skipped.items()]
        notes = "; ".join([*skipped, *(places[0] for places in report.lost.values())])
        raise ValueError(
            f"{path} has no {report.formats[-1]} document to convert{notes and f' ({notes})'}. "
            f"Check that it is the annotated export."
        )
    for draft in chosen:
        _count_read(draft, report)
    return chosen


def _in_part(drafts: list[Draft], path: Path, part: str | None) -> list[Draft]:
    if part and not all(draft.part for draft in drafts):
        raise ValueError(f"{path} has no fixed split for --part to choose from. Use --split.")
    return [draft for draft in drafts if part in (None, draft.part)]


def _drafts(path: Path, context: ReaderContext) -> Iterator[Draft]:
    report = context.report
    name, sources = detect(path, context.sources, context.options.format)
    report.formats.append(name)
    report.files += [source.name for source in sources]
    for source in sources:
        if source.name not in context.used:
            context.used.add(source.name)
            yield from READERS[name].read(source, context)
    for source in context.sources:
        if source.name in context.used:
            continue
        if other := other_format(source):
            kind = "file in another format, which is read only as an input of its own"
            report.skip(kind, source.name, other)
        else:
            report.skip(f"file with no {name} annotations", source.name)


def _count_read(draft: Draft, report: ConversionReport) -> None:
    report.read.update(
        documents=1,
        sentences=max(len(draft.starts), 1) if draft.segmented else 0,
        mentions=sum(span.mention for _, span in draft.spans),
        relations=len(draft.relations),
        details=sum(len(relation.details) for relation in draft.relations),
        events=len(draft.events),
        arguments=sum(len(event.arguments) for _, event in draft.events),
    )


def _count_kept(record: Record, report: ConversionReport) -> None:
    arguments = [argument for event in record.events for argument in event.arguments]
    report.kept["documents"] += 1
    for unit, title, labels in (
        ("mentions", "Mention types", [span.label or "(none)" for span in record.spans or ()]),
        ("relations", "Relation labels", [relation.label for relation in record.relations]),
        (
            "details",
            "Details",
            [name for relation in record.relations for name in relation.details],
        ),
        ("events", "Event types", [event.label for event in record.events]),
        ("arguments", "Roles", [argument.role for argument in arguments]),
    ):
        if labels:
            report.kept[unit] += len(labels)
            report.labels[title].update(labels)


def _settle_labels(documents: list[Document], options: Options, report: ConversionReport) -> None:
    """Give every document the corpus's symmetric labels, as the data spells them."""
    labels: dict[str, int] = report.labels.get("Relation labels", {})
    seen = {fold(label) for label in (*labels, *report.labels.get("Negatives", ()))}
    for flag in ("negative", "positive", "symmetric"):
        for label in getattr(options, flag):
            if fold(label) not in seen:
                report.warn("option that names no label in the data", f"--{flag} {label}")
    asked = {fold(label) for label in options.symmetric}
    symmetric = {label for draft, _ in documents for label in draft.symmetric}
    symmetric = {label for label in symmetric if not options.is_negative(label)}
    symmetric |= {label for label in labels if fold(label) in asked}
    for label in symmetric:
        report.labels["Symmetric"][label] = labels.get(label, 0)
    for _, record in documents:
        record.symmetric = sorted(symmetric)


def _merge_inputs(inputs: Sequence[Sequence[Draft]], report: ConversionReport) -> list[Draft]:
    """A replacement stands where the document that it replaces stood."""
    merged = list(inputs[0] if inputs else ())
    for drafts in inputs[1:]:
        later: dict[str, list[Draft]] = {}
        for draft in drafts:
            later.setdefault(text_key(draft.text), []).append(draft)
        earlier, merged, unplaced = merged, [], dict(later)
        for draft in earlier:
            if replacements := later.get(key := text_key(draft.text)):
                _note_replacement(draft, replacements[0], report)
                merged += unplaced.pop(key, [])
            else:
                merged.append(draft)
        merged += [draft for draft in drafts if text_key(draft.text) in unplaced]
    return merged


def _overruled(documents: list[Document], first: int, report: ConversionReport) -> list[Document]:
    """Those from `first` on hold verdicts, which correct the earlier documents with their text."""
    earlier = defaultdict(list)
    for draft, record in documents[:first]:
        earlier[record.text].append((draft, record))
    for draft, verdicts in documents[first:]:
        for other, record in earlier.get(verdicts.text, ()):
            overrule(record, verdicts)
            report.adjust(OVERRULED, other.place, f"by {draft.place}")
    return documents[:first] + [each for each in documents[first:] if each[1].text not in earlier]


def _note_replacement(old: Draft, new: Draft, report: ConversionReport) -> None:
    report.adjust(REPLACED, old.place, f"by {new.place}")
    if old.events and not new.events:
        report.warn("replaced document that had events, where the new one has none", old.place)
    if any(r.details for r in old.relations) and not any(r.details for r in new.relations):
        report.warn("replaced document that had details, where the new one has none", old.place)
    if new.id is None:
        new.id = old.id


def _warn_of_mistakes(inputs: str, documents: list[Document], report: ConversionReport) -> None:
    records = [record for _, record in documents]
    if not any(record.relations or record.events for record in records):
        report.warn("corpus with no relation and no event to learn from", inputs)
    elif _mentions_copy_arguments(records):
        report.warn(COPIED_ARGUMENTS, inputs)
    if report.kept["relations"] and not report.labels.get("Negatives") and _only_pairs(records):
        report.warn(NO_NEGATIVES, inputs)
    for title in ("Mention types", "Relation labels", "Event types", "Roles"):
        labels = report.labels.get(title, ())
        spellings: dict[str, str] = {}
        for label in labels:
            if (first := spellings.setdefault(fold(label), label)) != label:
                report.warn("label spelt in two ways", inputs, f"{first!r} and {label!r}")
    places: dict[str, str] = {}
    for draft, record in documents:
        # Where only marked tuples are judged, a text is rightly repeated for each.
        if record.judged is not None or record.judged_passages is not None:
            continue
        if not (record.spans or record.relations or record.events):
            report.warn("document with no annotations, which counts as negative", draft.place)
        if record.text in places:
            report.warn("text given again", draft.place, f"first in {places[record.text]}")
        places.setdefault(record.text, draft.place)


def _only_pairs(records: list[Record]) -> bool:
    return all(
        record.judged is not None
        and not record.judged_passages
        and len(record.judged) <= len(record.relations)
        for record in records
    )


def _mentions_copy_arguments(records: list[Record]) -> bool:
    types = {span.label for record in records for span in record.spans or ()}
    return len(types) == 1 and all(
        {(span.start, span.end) for span in record.spans or ()}
        == {(a.span.start, a.span.end) for event in record.events for a in event.arguments}
        for record in records
    )
