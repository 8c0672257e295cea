"""Checks of the annotations, and of how they are split between train and dev."""

from collections import Counter
from collections.abc import Iterator, Sequence

from spacy.tokens import Doc

from ..annotations import get_events, get_relations
from ..evaluation.extractors import ExtractorInfo
from ..pipeline.events import EventPipe
from .finding import Finding, counted, listed

RARE = 10
# With this share of its texts in train, dev only measures memory.
HOPELESS_OVERLAP = 0.9


def check_overlap(train: Sequence[Doc], dev: Sequence[Doc]) -> Iterator[Finding]:
    seen = {_words(doc) for doc in train}
    shared = [doc for doc in dev if _words(doc) in seen]
    if not shared:
        yield Finding("good", "No dev text is in the training data.")
        return
    yield Finding(
        "error" if len(shared) >= HOPELESS_OVERLAP * len(dev) else "warning",
        f"Train has the text of {len(shared):,} of {counted(len(dev), 'dev document')}, "
        f"such as {shared[0][:10].text!r}. Dev scores will be too high.",
        "Split by document, as `spacy depre convert --split` does, after removing repeats. "
        "`spacy depre evaluate --unseen-in` scores the other texts.",
    )


def check_labels(
    extractor: ExtractorInfo, train: Sequence[Doc], dev: Sequence[Doc]
) -> Iterator[Finding]:
    """Call this after the component has learned its labels."""
    if not _count(extractor, dev, "label"):
        yield Finding(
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
            yield Finding(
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
) -> Iterator[Finding]:
    taught, tested = _count(extractor, train, noun), _count(extractor, dev, noun)
    where = f"{extractor.name}: {noun}s"
    if untested := sorted(name for name in taught if name not in tested):
        yield Finding(
            "warning",
            f"{where} that are not in dev, and so go unmeasured: {listed(untested)}.",
            "Make dev larger, or try another --seed for `spacy depre convert --split`.",
        )
    seen = {*known, *taught}
    if unknown := [f"{name} ({n})" for name, n in tested.most_common() if name not in seen]:
        yield Finding(
            "warning",
            f"{where} that are only in dev, and so cannot be learned: {listed(unknown)}.",
            "Correct their spelling, or move some of their examples into train.",
        )
    if rare := [f"{name} ({n})" for name, n in reversed(taught.most_common()) if n < RARE]:
        yield Finding(
            "warning",
            f"{where} with under {RARE} training examples: {listed(rare)}.",
            f"Annotate more of them, or merge them into a commoner {noun}.",
        )


def _count(extractor: ExtractorInfo, docs: Sequence[Doc], noun: str) -> Counter[str]:
    if not extractor.events:
        return Counter(relation.label for doc in docs for relation in get_relations(doc))
    events = (event for doc in docs for event in get_events(doc))
    if noun == "label":
        return Counter(event.label for event in events)
    return Counter(argument.role for event in events for argument in event.arguments)


def _words(doc: Doc) -> str:
    return "".join(doc.text.casefold().split())
