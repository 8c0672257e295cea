"""Two components that go around a tagger and a parser, which then read only what can hold a fact.

`hide_sentences` passes on a copy of the Doc with just those sentences, and `restore_sentences`
gives back the Doc itself. In its other sentences, the first word is the root, and the rest have no
arc.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..annotations.sentences import likely_starts
from ..facts.anaphora.linking import anaphor_kinds
from ..facts.factories import RESOLVERS
from ..facts.names import DEMONYM_TYPES, kind_of
from ..facts.word_lists import word_union
from ..graph.ragged import Bools, Ints
from .relation_inventory import TypeNeeds
from .whitespace import BEGINS

PARSING = {"tok2vec", "tagger", "parser"}
# These need no parse of a sentence that has no candidate, and no name that the resolvers follow.
UNDEMANDING = {*RESOLVERS, "fact_qualifier", "restore_whitespace"}
# What the resolver has to meet everywhere, to know who is being talked about.
FOLLOWED_KINDS = ("person", "organization")
FOLLOWED_WORDS = ("male_pronouns", "female_pronouns", "company_nouns")
_COPIED: Any = ["NORM", "TAG", "SENT_START"]
_READ: Any = ["LOWER", "ENT_IOB", "ENT_TYPE"]
_PARSE: Any = ["TAG", "HEAD", "DEP"]


class Hidden(NamedTuple):
    """`starts` marks the first token of each sentence of `doc`, and `shown` those of the copy."""

    doc: Doc
    starts: Bools
    shown: Bools


_originals: WeakKeyDictionary[Doc, Hidden] = WeakKeyDictionary()


class SentenceHider:
    """It looks at the pipeline for each Doc, and hides nothing that a component might read."""

    def __init__(self, nlp: Language, name: str) -> None:
        self.name, self._nlp = name, nlp

    def __call__(self, doc: Doc) -> Doc:
        later = self._after_parsing()
        if later is None or not len(doc):
            return doc
        starts = likely_starts(doc)
        if _is_parsed(doc):
            shown = np.full(len(doc), not doc.has_annotation("TAG"))
        elif (needs := self._needs(later)) and doc.lang_ == "en":
            sentences = np.cumsum(starts) - 1
            shown = np.logical_or.reduce([_needed(doc, sentences, own) for own in needs])[sentences]
        else:
            return doc
        copy = _copy(doc, shown)
        _originals[copy] = Hidden(doc, starts, shown)
        return copy

    def _after_parsing(self) -> list[str] | None:
        """The components after `restore_sentences`, or None if a copy would not do until there."""
        nlp, names = self._nlp, self._nlp.pipe_names
        names = names[names.index(self.name) + 1 :] if self.name in names else []
        factories = [nlp.get_pipe_meta(name).factory for name in names]
        if "restore_sentences" not in factories:
            return None
        end = factories.index("restore_sentences")
        pipes = map(nlp.get_pipe, names[:end])
        listeners = {name for pipe in pipes for name in getattr(pipe, "listening_components", ())}
        is_plain = "parser" in factories[:end] and PARSING.issuperset(factories[:end])
        return names[end + 1 :] if is_plain and listeners.isdisjoint(names[end:]) else None

    def _needs(self, names: Sequence[str]) -> list[TypeNeeds]:
        """Those of the extractors, or none if any component may read every sentence."""
        nlp = self._nlp
        readers = [name for name in names if nlp.get_pipe_meta(name).factory not in UNDEMANDING]
        needs: list[Any] = [getattr(nlp.get_pipe(name), "type_needs", None) for name in readers]
        return needs if all(needs) else []


def restore_sentences(copy: Doc) -> Doc:
    if copy not in _originals:
        return copy
    doc, starts, shown = _originals.pop(copy)
    table: Any = np.zeros((len(doc), len(_PARSE)), dtype=np.uint64)
    table[:, 0] = doc.to_array("TAG")
    table[starts, 2] = doc.vocab.strings.add("ROOT")
    table[shown] = copy.to_array(_PARSE)
    width = 1 if _is_parsed(doc) else len(_PARSE)
    return doc.from_array(_PARSE[:width], table[:, :width].copy())


def _is_parsed(doc: Doc) -> bool:
    return doc.has_annotation("DEP", require_complete=True)


def _copy(doc: Doc, shown: Bools) -> Doc:
    """A sentence starts wherever some are left out, so that no arc crosses the gap."""
    orths, spaces = doc.to_array(["ORTH", "SPACY"])[shown].T
    columns: Any = doc.to_array(_COPIED)
    columns[1:, -1][~shown[:-1]] = 1
    copy = Doc(doc.vocab, orths.tolist(), (spaces == 1).tolist())
    return copy.from_array(_COPIED, columns[shown])


def _needed(doc: Doc, sentences: Ints, needs: TypeNeeds) -> Bools:
    """The sentences with a candidate or a detail, and those that a later pronoun may point to."""
    lowers, edges, labels = doc.to_array(_READ).T
    ids, followed = _reading(tuple(needs.type_ids.items()))
    keys = np.where(labels == 0, lowers, labels * (edges == BEGINS)).tolist()
    words = [word for word, key in enumerate(keys) if key in ids]
    counts = np.zeros((sentences[-1] + 1, len(needs.pairs)), dtype=np.int64)
    found = [(word, type_) for word in words for type_ in ids[keys[word]]]
    tokens, types = np.array(found, dtype=np.int64).reshape(-1, 2).T
    np.add.at(counts, (sentences[tokens], types), 1)
    # Two anaphors alone, as in "I told my friend", hardly ever make a fact.
    entities, is_entity = np.zeros_like(counts), labels[tokens] != 0
    np.add.at(entities, (sentences[tokens[is_entity]], types[is_entity]), 1)
    has_pair = (entities @ needs.pairs * counts).sum(1) > entities @ needs.pairs.diagonal()

    numbers = np.arange(len(counts))
    since_pair = numbers - np.maximum.accumulate(np.where(has_pair, numbers, -np.inf))
    needed = since_pair <= np.maximum(((counts > 0) * needs.reaches).max(1), needs.span_reach)
    is_argument = needs.pairs.max(1).tolist()
    names = [word for word, type_ in found if keys[word] in followed and is_argument[type_]]
    needed[sentences[names]] = True
    return needed


@lru_cache(16)
def _reading(type_ids: tuple[tuple[str, int], ...]) -> tuple[dict[int, list[int]], set[int]]:
    """The types that each label and each anaphor's word may get, and those that are followed."""
    # As in the resolver, GPE goes before LOC.
    kinds = {kind_of(label): number for label, number in sorted(type_ids, reverse=True)}
    ids = {word: [kinds[kind]] for word, kind in anaphor_kinds().items() if kind in kinds}
    ids |= {label: [number] for label, number in type_ids}
    for label in DEMONYM_TYPES if "place" in kinds else ():
        ids[label] = [*ids.get(label, ()), kinds["place"]]
    followed = {label for label, _ in type_ids if kind_of(label) in FOLLOWED_KINDS}
    followed |= word_union(*FOLLOWED_WORDS)
    return {get_string_id(key): own for key, own in ids.items()}, set(map(get_string_id, followed))
