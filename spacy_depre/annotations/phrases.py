"""The noun phrases that may be arguments of the type PHRASE, such as "its packaging division"."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span

PHRASE = "PHRASE"


def noun_phrases(doc: Doc, mentions: Iterable[Span]) -> list[Span]:
    """The Doc's noun chunks whose noun is no pronoun and lies in none of `mentions`.

    A ValueError says so if the Doc's language or its annotations give no chunks.
    """
    if len(doc) < 2:
        return []
    if not (doc.has_annotation("DEP") and doc.has_annotation("POS")):
        raise ValueError(
            f"The type {PHRASE} needs a parse and parts of speech, and the Doc {doc[:8].text!r} "
            f"lacks them. Put a tagger, an attribute ruler and a parser before the extractor."
        )
    if doc.noun_chunks_iterator is None:  # type: ignore[attr-defined]
        raise ValueError(
            f"The type {PHRASE} needs noun chunks, and spaCy has none for the language "
            f"{doc.lang_!r}. Mark such arguments as mentions of a type of your own."
        )
    taken = {i for span in mentions for i in range(span.start, span.end)}
    phrases = []
    for chunk in doc.noun_chunks:
        if chunk.root.i not in taken and chunk.root.pos_ != "PRON":
            words = (token.i for token in chunk if not (token.is_space or token.is_punct))
            phrases.append(Span(doc, next(words, chunk.start), chunk.end, PHRASE))
    return phrases
