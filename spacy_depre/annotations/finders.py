"""Which components of a pipeline find the mentions, by what they declare."""

from collections.abc import Iterable

from spacy.language import Language

ENTS, SPANS = "doc.ents", "doc.spans"
FINDINGS = {"doc._.relations", "doc._.events"}
# Those of the NER in spaCy's English pipelines.
STOCK_TYPES = {
    *("PERSON", "ORG", "GPE", "LOC", "FAC", "NORP", "PRODUCT", "EVENT", "WORK_OF_ART", "LAW"),
    *("LANGUAGE", "DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"),
}


def mention_finders(nlp: Language, reader: str | None = None) -> list[str]:
    """The enabled components that find mentions, leaving out extractors.

    With `reader`, they are those before that component that write where it reads. That may be an
    extractor, and is the reader itself if it finds its own mentions.
    """
    if reader is None:
        names = [n for n in nlp.pipe_names if FINDINGS.isdisjoint(nlp.get_pipe_meta(n).assigns)]
        return [name for name in names if _places(nlp, name)]
    pipe, every = nlp.get_pipe(reader), nlp.component_names
    end = every.index(reader) + (not getattr(pipe, "needs_mentions", True))
    read = {ENTS, SPANS}
    if hasattr(pipe, "spans_key") and not getattr(pipe, "falls_back_on_ents", False):
        read = {ENTS if pipe.spans_key is None else SPANS}
    return [name for name in every[:end] if name in nlp.pipe_names and read & _places(nlp, name)]


def entity_finders(nlp: Language) -> list[str]:
    """The finders that write `doc.ents`."""
    return [name for name in mention_finders(nlp) if ENTS in _places(nlp, name)]


def found_types(nlp: Language, finders: Iterable[str]) -> set[str] | None:
    """The types of mention that the `finders` give, or None if one of them does not say."""
    labels = [set(getattr(nlp.get_pipe(name), "labels", None) or ()) for name in finders]
    return set[str]().union(*labels) if all(labels) else None


def _places(nlp: Language, name: str) -> set[str]:
    """A component that requires mentions groups or corrects them, and so finds none."""
    meta = nlp.get_pipe_meta(name)
    if {ENTS, SPANS} & set(meta.requires):
        return set()
    places = {place for place in (ENTS, SPANS) for attr in meta.assigns if attr.startswith(place)}
    # A span ruler can write `doc.ents` too, though it does not declare so.
    return places | {ENTS} if getattr(nlp.get_pipe(name), "annotate_ents", False) else places
