"""The component `transformer_ner`: a transformer's names, in the types of spaCy's own NER."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from thinc.api import get_torch_default_device

from ..annotations.finders import STOCK_TYPES
from ..pipeline.base import batches
from .answers import AnswerMemory, AnswerStore
from .hub import (
    downloaded_revision,
    folder_digests,
    load_model,
    logits_in_batches,
    most_pieces,
    require,
)

# A longer sentence is read in parts, so that its pieces fit the model.
WORDS_PER_PART = 120
# The finer types that each of CoNLL's may stand for. The first is taken where nothing says which.
KINDS = {
    "PER": ["PERSON"],
    "ORG": ["ORG"],
    "LOC": ["GPE", "LOC", "FAC"],
}
# It says only that a name is there, so the earlier entity stands.
OTHER = "MISC"
# An entity of these types goes, unless the transformer finds a name there too.
OVERRULED = {"PERSON", "ORG", "GPE"}
# These hold other names, as the "Treaty of Rome" does, and stay whole.
TITLES = {"EVENT", "WORK_OF_ART", "LAW", "FAC"}


class TransformerRecognizer(Pipe):
    """It follows spaCy's `ner`, whose dates and numbers it keeps, and whose names it overrules."""

    labels = tuple(sorted(STOCK_TYPES))

    def __init__(self, name: str, *, model: str, revision: str | None, bfloat16: bool) -> None:
        self.name, self.model_name, self.revision, self.bfloat16 = name, model, revision, bfloat16
        self._store: AnswerStore | None = None

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_loaded"}

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in batches(stream, batch_size):
            parts = [list(_parts(doc)) for doc in docs]
            tags = iter(self._recalled([[t.text for t in part] for own in parts for part in own]))
            for doc, own in zip(docs, parts, strict=True):
                names = [name for part in own for name in _names(part, next(tags))]
                doc.set_ents(overrule(doc.ents, names))
                yield doc

    def keep_answers(self, store: AnswerMemory) -> None:
        """No budget counts them."""
        self._store = store if isinstance(store, AnswerStore) else None

    def check_ready(self) -> None:
        self._loaded  # noqa: B018

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        require("transformer_ner", ["transformers"])
        from transformers import AutoModelForTokenClassification as Loader

        tokenizer, model = load_model(Loader, "NER model", self.model_name, self.revision)
        types = {tag[2:] for tag in model.config.id2label.values() if tag[:2] in ("B-", "I-")}
        if not types or types - {*KINDS, OTHER, *STOCK_TYPES}:
            raise ValueError(
                f"{self.name}: {self.model_name!r} has the labels "
                f"{list(model.config.id2label.values())[:5]}. Name an NER model with tags such as "
                f"B-PER and I-ORG, in the types of CoNLL 2003 or OntoNotes."
            )
        dtype = torch.bfloat16 if self.bfloat16 else torch.float32
        return tokenizer, model.to(get_torch_default_device(), dtype)

    @cached_property
    def _model_key(self) -> list[str]:
        if (folder := Path(self.model_name)).is_dir():
            return folder_digests(folder)
        self.check_ready()
        return [self.model_name, str(downloaded_revision(self.model_name, self.revision))]

    def _recalled(self, sentences: list[list[str]]) -> list[list[str]]:
        if (store := self._store) is None:
            return self._tag(sentences)
        found = [store.get(self._model_key, words) for words in sentences]
        new = [row for row, tags in enumerate(found) if tags is None]
        for row, tags in zip(new, self._tag([sentences[row] for row in new]), strict=True):
            store.put(self._model_key, sentences[row], tags)
            found[row] = tags
        return found

    def _tag(self, sentences: list[list[str]]) -> list[list[str]]:
        """Each word takes the tag of its first piece."""
        tags = [["O"] * len(words) for words in sentences]
        if not sentences:
            return tags
        tokenizer, model = self._loaded
        encoded = tokenizer(
            sentences,
            is_split_into_words=True,
            split_special_tokens=True,
            truncation=True,
            max_length=most_pieces(tokenizer, model.config),
            return_overflowing_tokens=True,
        )
        owners = encoded.pop("overflow_to_sample_mapping")
        lengths = dict(enumerate(map(len, encoded["input_ids"])))
        for rows, logits in logits_in_batches(tokenizer, model, encoded, lengths):
            for row, best in zip(rows, logits.argmax(-1).tolist(), strict=True):
                pieces = list(zip(encoded.word_ids(row), best, strict=False))
                for word, tag in reversed(pieces):
                    if word is not None:
                        tags[owners[row]][word] = model.config.id2label[tag]
        return tags


def overrule(entities: Sequence[Span], names: Sequence[Span]) -> list[Span]:
    """The transformer's `names`, and those of the earlier `entities` that still stand."""
    covering = {token: span for span in entities for token in range(span.start, span.end)}
    found, confirmed = [], set()
    for name in names:
        others = {covering[i] for i in range(name.start, name.end) if i in covering}
        kinds = KINDS.get(name.label_, [name.label_])
        fitting = sorted(other.label_ for other in others if other.label_ in kinds)
        if name.label_ == OTHER:
            confirmed |= others
        elif not any(_holds(other, name) for other in others):
            found.append(Span(name.doc, name.start, name.end, [*fitting, *kinds][0]))
    taken = {token for span in found for token in range(span.start, span.end)}
    return found + [
        span
        for span in entities
        if (span.label_ not in OVERRULED or span in confirmed)
        and taken.isdisjoint(range(span.start, span.end))
    ]


def _holds(entity: Span, name: Span) -> bool:
    is_inside = entity.start <= name.start and name.end <= entity.end
    return entity.label_ in TITLES and is_inside and len(entity) > len(name) + 1


def _parts(doc: Doc) -> Iterator[Span]:
    for sentence in doc.sents if len(doc) and doc.has_annotation("SENT_START") else [doc[:]]:
        for start in range(0, len(sentence), WORDS_PER_PART):
            yield sentence[start : start + WORDS_PER_PART]


def _names(part: Span, tags: Sequence[str]) -> Iterator[Span]:
    start = 0
    for end, tag in enumerate([*tags[1:], "O"], 1):
        label = tags[start][2:]
        # A model tends to begin a name anew after a hyphen, though no space parts the two.
        if tag[2:] != label or (tag[0] == "B" and part[end - 1].whitespace_):
            if label:
                yield Span(part.doc, part.start + start, part.start + end, label)
            start = end
