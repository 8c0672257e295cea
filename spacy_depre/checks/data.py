"""Checks of the annotations: their labels, their mention types, and how they are split."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import get_events, get_judged, get_relations
from ..annotations.finders import found_types, mention_finders
from ..annotations.phrases import PHRASE
from ..annotations.storage import offsets
from ..evaluation.extractors import ExtractorInfo
from ..evaluation.support import is_judged_sample
from ..inputs.keys import text_key
from ..pipeline.events import EventPipe
from .diagnosis import Diagnosis, counted, listed

RARE = 10
# With this share of its texts in train, dev only measures memory.
HOPELESS_OVERLAP = 0.9


def check_overlap(train: Sequence[Doc], dev: Sequence[Doc]) -> Iterator[Diagnosis]:
    seen = {text_key(doc.text) for doc in train}
    shared = [doc for doc in dev if text_key(doc.text) in seen]
    if not shared:
        yield Diagnosis("good", "No dev text is in the training data.")
        return
    yield Diagnosis(
        "error" if len(shared) >= HOPELESS_OVERLAP * len(dev) else "warning",
        f"Train has the text of {len(shared):,} of {counted(len(dev), 'dev document')}, "
        f"such as {shared[0][:10].text!r}. Dev scores will be too high.",
        "Split by document, as `spacy depre convert --split` does, after removing repeats. "
        "`spacy depre evaluate --unseen-in` scores the other texts.",
    )


def check_details(
    extractor: ExtractorInfo, train: Sequence[Doc], dev: Sequence[Doc]
) -> Iterator[Diagnosis]:
    if not extractor.events and getattr(extractor.pipe, "is_trainable", False):
        yield from _check_examples(extractor, "detail", (), train, dev)


def check_negatives(extractor: ExtractorInfo, train: Sequence[Doc]) -> Iterator[Diagnosis]:
    """Where tuples were judged for some labels only, each label needs its own negatives."""
    if extractor.events or not any((own := get_judged(doc)) and own.by_label for doc in train):
        return
    never_denied = set(_count(extractor, train, "label"))
    for doc in train:
        judged = get_judged(doc)
        if judged is None:
            return
        true = {(r.label, frozenset(map(offsets, r.args))) for r in get_relations(doc)}
        for _, labels in judged.passages:
            never_denied -= never_denied if labels is None else labels
        for (spans, _), labels in zip(judged.tuples, judged.labels, strict=True):
            asked, places = labels or never_denied, frozenset(map(offsets, spans))
            never_denied -= {label for label in asked if (label, places) not in true}
    if never_denied:
        yield Diagnosis(
            "warning",
            f"{extractor.name}: labels that the training data never judges to be false, and that "
            f"it may therefore give to any pair: {listed(sorted(never_denied))}.",
            "Add pairs that were rejected for those labels, or annotate some whole documents.",
        )


def check_samples(dev: Sequence[Doc]) -> Iterator[Diagnosis]:
    if sampled := sum(map(is_judged_sample, dev)):
        yield Diagnosis(
            "warning",
            f"{sampled:,} of {counted(len(dev), 'dev document')} judge only what a pipeline "
            f"proposed. Training will print a recall and an F1 that are too high, and choose its "
            f"best model by them.",
            "Move those documents to train, and annotate whole documents for dev.",
        )


def check_labels(
    extractor: ExtractorInfo, train: Sequence[Doc], dev: Sequence[Doc]
) -> Iterator[Diagnosis]:
    """Call this after the component has learned its labels."""
    if not _count(extractor, dev, "label"):
        yield Diagnosis(
            "error",
            f"The dev data has no {extractor.kind}, so {extractor.name} will always score 0, and "
            f"no best model can be chosen.",
            "Give annotated dev data, made with `spacy depre convert`.",
        )
    elif getattr(extractor.pipe, "is_trainable", False):
        yield from _check_examples(extractor, "label", extractor.labels or (), train, dev)
        if isinstance(extractor.pipe, EventPipe):
            yield from _check_examples(
                extractor, "role", extractor.pipe.inventory.roles, train, dev
            )
    elif extractor.labels is not None:
        tested = _count(extractor, dev, "label").most_common()
        if unknown := [f"{name} ({n})" for name, n in tested if name not in extractor.labels]:
            yield Diagnosis(
                "warning",
                f"{extractor.name}: labels in dev that it never writes: {listed(unknown)}.",
                f"Its labels are {listed(extractor.labels)}. Spell them alike, or add the others.",
            )


def _check_examples(
    extractor: ExtractorInfo,
    noun: str,
    known: Sequence[str],
    train: Sequence[Doc],
    dev: Sequence[Doc],
) -> Iterator[Diagnosis]:
    taught, tested = _count(extractor, train, noun), _count(extractor, dev, noun)
    where = f"{extractor.name}: {noun}s"
    if untested := sorted(name for name in taught if name not in tested):
        yield Diagnosis(
            "warning",
            f"{where} that are not in dev, and so go unmeasured: {listed(untested)}.",
            "Make dev larger, or try another --seed for `spacy depre convert --split`.",
        )
    seen = {*known, *taught}
    if unknown := [f"{name} ({n})" for name, n in tested.most_common() if name not in seen]:
        yield Diagnosis(
            "warning",
            f"{where} that are only in dev, and so cannot be learned: {listed(unknown)}.",
            "Correct their spelling, or move some of their examples into train.",
        )
    if rare := [f"{name} ({n})" for name, n in reversed(taught.most_common()) if n < RARE]:
        yield Diagnosis(
            "warning",
            f"{where} with under {RARE} training examples: {listed(rare)}.",
            f"Annotate more of them, or merge them into a commoner {noun}.",
        )


def _count(extractor: ExtractorInfo, docs: Sequence[Doc], noun: str) -> Counter[str]:
    if not extractor.events:
        relations = (relation for doc in docs for relation in get_relations(doc))
        if noun == "label":
            return Counter(relation.label for relation in relations)
        return Counter(f"{each.label}.{name}" for each in relations for name in each.details)
    events = (event for doc in docs for event in get_events(doc))
    if noun == "label":
        return Counter(event.label for event in events)
    return Counter(argument.role for event in events for argument in event.arguments)


def missing_types(nlp: Language, extractor: ExtractorInfo, train: Sequence[Doc]) -> set[str]:
    """The training data's types that no mention from raw text can have, even through `type_map`."""
    found = _found_types(nlp, extractor)
    if found is None or not getattr(extractor.pipe, "is_trainable", False):
        return set()
    type_map = getattr(extractor.pipe, "type_map", {})
    taught = {span.label_ for doc in train for span in extractor.mentions(doc)}
    wanted = {type_map.get(name, name) for name in taught - {PHRASE}}
    return wanted - {type_map.get(name, name) for name in found}


def check_mention_types(
    nlp: Language, extractor: ExtractorInfo, missing: Collection[str]
) -> Iterator[Diagnosis]:
    if missing:
        finders = listed(mention_finders(nlp, extractor.name))
        found = ", ".join(sorted(_found_types(nlp, extractor) or ()))
        yield Diagnosis(
            "warning",
            f"{extractor.name} is taught the mention types {listed(sorted(missing))}, which "
            f"{finders} never gives. It gives {found}.",
            f"Map its types to the data's with `type_map` in [components.{extractor.name}], as in "
            f'{{"PERSON": "PER"}}, or run `init-config` with --mentions learn.',
        )


def _found_types(nlp: Language, extractor: ExtractorInfo) -> set[str] | None:
    """None if that is not known before training: a finder will learn, or has no labels yet."""
    finders = mention_finders(nlp, extractor.name)
    learning = set(finders) - set(nlp.config["training"]["frozen_components"])
    if any(getattr(nlp.get_pipe(name), "is_trainable", False) for name in learning):
        return None
    return found_types(nlp, finders) or None
