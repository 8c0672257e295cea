"""A corpus reader that keeps the answers on the reference Doc, and off the predicted one."""

import random
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch, registry

from ..annotations.judged import has_partial_mentions
from ..inputs.listing import as_paths
from ..inputs.results import read_documents
from .inputs import complete_mentions, in_own_tokens, run_pipes, without_gold, without_ids
from .sentences import split_sentences

# Each component's `initialize` reads the corpus anew, and so does every evaluation.
_prepared: WeakKeyDictionary[Language, dict[Hashable, list[Example]]] = WeakKeyDictionary()


@registry.readers("spacy_depre.Corpus.v1")
def make_corpus(
    path: Path | list[Path] | None, mentions: bool = True, sentences: bool = False, limit: int = 0
) -> Callable[[Language], Iterator[Example]]:
    """Read DocBins, or folders of them. Switch `mentions` off if the pipeline learns its own.

    With `sentences`, each sentence is an Example, without what links it to others. Batches then
    mix many documents and need little padding. That suits training, but not scoring.
    """
    return Corpus(_required(path), mentions=mentions, sentences=sentences, limit=limit).examples


@registry.readers("spacy_depre.Corpus.v2")
def make_corpus_in_own_tokens(
    path: Path | list[Path] | None,
    pipes: Sequence[str],
    mentions: bool = True,
    ids: bool = True,
    raw_text: bool = False,
    sentences: bool = False,
    limit: int = 0,
    finders: Sequence[str] = (),
) -> Callable[[Language], Iterator[Example]]:
    """As version 1, but the model gets the tokens and parse that it will get in use.

    `pipes` name the frozen components that parse, which run once, and only where they must.
    With `raw_text`, the model gets nothing but what they make of the text. That suits dev.
    `finders` name all that it takes to find mentions in raw text. They supply those that the data
    does not mark.
    """
    settings = mentions, ids, raw_text, sentences, limit
    return Corpus(_required(path), tuple(pipes), *settings, tuple(finders)).cached


def _required(path: Path | list[Path] | None) -> tuple[Path, ...]:
    if not path:
        raise ValueError("A corpus has no path. Pass --paths.train and --paths.dev.")
    return tuple(as_paths(path))


@dataclass(frozen=True)
class Corpus:
    paths: tuple[Path, ...]
    pipes: tuple[str, ...] = ()
    mentions: bool = True
    ids: bool = True
    raw_text: bool = False
    sentences: bool = False
    limit: int = 0
    finders: tuple[str, ...] = ()

    def cached(self, nlp: Language) -> Iterator[Example]:
        prepared = _prepared.setdefault(nlp, {})
        if self not in prepared:
            prepared[self] = list(self.examples(nlp))
        return iter(prepared[self])

    def examples(self, nlp: Language) -> Iterator[Example]:
        docs = islice(filter(len, read_documents(self.paths, nlp.vocab)), self.limit or None)
        for references in minibatch(docs, 256):
            if self.raw_text:
                bare = (nlp.make_doc(reference.text) for reference in references)
                yield from map(Example, run_pipes(nlp, self.pipes, bare), references)
                continue
            own = in_own_tokens(nlp, self.pipes, references, mentions=self.mentions)
            if self.finders:
                complete_mentions(nlp, self.finders, own)
            for reference, doc in zip(references, own, strict=True):
                if not self.ids:
                    reference = doc = without_ids(doc)
                if not self.mentions and has_partial_mentions(doc):
                    # Otherwise `ner` would learn that the unmarked words are no mentions.
                    doc.set_ents(list(doc.ents), default="missing")
                if self.sentences:
                    for sentence in split_sentences(doc):
                        yield Example(without_gold(sentence, mentions=self.mentions), sentence)
                else:
                    yield Example(without_gold(doc, mentions=self.mentions), reference)


@registry.batchers("spacy_depre.batch_by_length.v1")
def make_batcher(
    size: int, buffer: int = 2000
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Batches of `size` Docs of similar length, in random order, which wastes little on padding."""
    return partial(_batches, size, buffer)


def _batches(size: int, buffer: int, examples: Iterable[Example]) -> Iterator[list[Example]]:
    for pool in minibatch(examples, buffer):
        # The noise changes each Doc's batch-mates from one epoch to the next.
        pool.sort(key=lambda example: len(example) * random.uniform(0.8, 1.2))
        batches = list(minibatch(pool, size))
        random.shuffle(batches)
        yield from batches
