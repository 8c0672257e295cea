"""From a teacher's records to small DocBins of training examples, parsed as the student parses."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import minibatch

from ..annotations import (
    all_mentions,
    from_record,
    get_judged,
    get_relations,
    set_judged,
    set_mentions,
)
from ..annotations.anaphors import with_anaphors
from ..annotations.docbin import write_docs
from ..annotations.soft import SOFT_MENTIONS, set_soft
from ..annotations.tokens import make_doc, set_sentences, token_offsets
from ..inputs.keys import text_key
from ..inputs.raw import Json
from ..pipeline.base import batches
from ..training.inputs import run_pipes, without_ids
from ..training.sentences import split_sentences
from .labeller import TARGETS

# A shard ends after so many examples, or after the 20,000 words of a batch.
SHARD_SIZE = 1000
# Shorter sentences are alike by chance.
LEAST_LEAK = 5


@dataclass(frozen=True)
class ExampleMaker:
    """`pipes` of `nlp` parse. `given` mentions are set by the student's caller.

    pairs_only: the student learns nothing from text without a pair to judge.
    unjudged: "unknown", "negative", or "within sentences" where just those pairs were judged.
    dev_texts: documents and sentences that stay out, as `text_key` gives them.
    labels: the teacher's, where the student has others too, of which the teacher says nothing.
    """

    nlp: Language
    pipes: Sequence[str]
    given: bool
    by_sentence: bool
    pairs_only: bool
    unjudged: str = "unknown"
    dev_texts: Container[str] = ()
    labels: list[str] | None = None

    def examples(self, records: Iterable[Json], left_out: Counter[str]) -> Iterator[Doc]:
        for doc in self._docs(records):
            for example in split_sentences(doc) if self.by_sentence else [doc]:
                if len(example) >= LEAST_LEAK and text_key(example.text) in self.dev_texts:
                    left_out["sentences"] += 1
                elif not self.pairs_only or has_pairs(example):
                    yield example

    def _docs(self, records: Iterable[Json]) -> Iterator[Doc]:
        for part in minibatch((record for record in records if record["text"].strip()), 32):
            docs = run_pipes(self.nlp, self.pipes, [self._tokenized(record) for record in part])
            for doc, record in zip(docs, part, strict=True):
                self._annotate(doc, record)
                yield doc if self.given else without_ids(doc)

    def _tokenized(self, record: Json) -> Doc:
        """In the teacher's sentences, so that its pairs stay together."""
        doc = self.nlp.make_doc(record["text"])
        if self.given:
            edges = [(span["start"], span["end"]) for span in record["spans"]]
            doc = make_doc(doc.vocab, doc.text, token_offsets(doc), edges)
        if "sentences" in record:
            set_sentences(doc, [start for start, _ in record["sentences"]])
        return doc

    def _annotate(self, doc: Doc, record: Json) -> None:
        targets = record[TARGETS]
        fields = {key: targets[key] for key in ("relations", "events", "judged")}
        if self.unjudged == "negative":
            fields["judged"] = None
        elif fields["judged"]:
            # Labels of version 1 do not say what a pair was judged for.
            fields["judged"] = [
                each | {"labels": each.get("labels") or self.labels} for each in fields["judged"]
            ]
        kept = ("version", "text", "spans", "symmetric", "anaphors")
        fields |= {key: record[key] for key in kept if key in record}
        # This Doc's tokens are cut to fit. Relations and events are stored by character.
        fitted = from_record(doc.vocab, fields | {"tokens": token_offsets(doc)})
        doc.user_data.update(fitted.user_data)
        set_soft(doc)
        linked = (
            _span(doc, s["start"], s["end"], s["label"] or "", s["kb_id"] or "")
            for s in record["spans"]
        )
        set_mentions(doc, dict.fromkeys(linked))
        if targets["mentions"] is not None:
            ranked = sorted(targets["mentions"], key=lambda mention: mention[-1])
            scores = {_span(doc, *place): score for *place, score in ranked}
            attrs = {"scores": list(scores.values())}
            doc.spans[SOFT_MENTIONS] = SpanGroup(doc, attrs=attrs, spans=list(scores))
        if self.unjudged == "within sentences":
            set_judged(doc, passages=doc.sents, labels=self.labels)
        elif self.labels and fields["judged"] is None:
            set_judged(doc, passages=[doc[:]], labels=self.labels)


def has_pairs(doc: Doc) -> bool:
    judged, mentions = get_judged(doc), with_anaphors(doc, all_mentions(doc))
    candidates = judged.tuples if judged and not judged.passages else mentions[1:]
    return bool(candidates or get_relations(doc))


def write_shards(folder: Path, examples: Iterable[Doc]) -> None:
    for number, docs in enumerate(batches(examples, SHARD_SIZE)):
        write_docs(folder / f"{number:05}.spacy", docs)


def _span(doc: Doc, start: int, end: int, label: str, kb_id: str = "") -> Span:
    """The tokens that cover these characters. A lone space belongs to the word before it."""
    span = doc.char_span(start, end, label, kb_id, alignment_mode="expand")
    return span or _span(doc, start - 1, end, label, kb_id)
