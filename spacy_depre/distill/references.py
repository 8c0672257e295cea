"""Annotated Docs as input for a pipeline, and its records scored against them."""

import json
from collections.abc import Iterable, Sequence
from statistics import median
from types import SimpleNamespace
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations import from_record, get_info, to_record
from ..annotations.sources import claim_results
from ..bulk.items import RawDocument
from ..evaluation.extractors import PREFIXES, ExtractorInfo
from ..evaluation.metrics import intervals
from ..evaluation.results import compare, summarize
from ..pipeline.interfaces import Kind
from .store import Json
from .targets import TARGETS


def as_input(reference: Doc, *, raw_text: bool) -> RawDocument:
    """The text, and unless `raw_text` its tokens, sentences and mentions too. Never an answer."""
    record = to_record(reference, tokens=True)
    keys = ("text",) if raw_text else ("text", "tokens", "sentences", "spans")
    return RawDocument("dev", "json", json.dumps({key: record.get(key) for key in keys}))


def decisions(record: Json, vocab: Vocab) -> Doc:
    """What the pipeline wrote at its own thresholds."""
    own = {key: value for key, value in record.items() if key not in (TARGETS, "key", "speed")}
    return from_record(vocab, own)


def score(
    references: Sequence[Doc], records: Sequence[Json], kinds: Iterable[Kind], seed: int = 0
) -> dict[str, Any]:
    """`evaluate`'s scores and `intervals`, for the results of all components together."""
    docs = [decisions(record, references[0].vocab) for record in records]
    labels = SimpleNamespace(symmetric={label for d in docs for label in get_info(d).symmetric})
    scores: dict[str, Any] = {"intervals": {}}
    for kind in kinds:
        together = ExtractorInfo("all", kind, PREFIXES[kind], labels)
        for doc in docs:
            claim_results(doc, kind, together.name, known=())
        results = compare(together, references, docs)
        scores |= summarize(together, results)
        scores["intervals"] |= intervals(together, results, seed)
    return scores


def words_per_second(records: Iterable[Json]) -> dict[str, float]:
    """One worker's median, by the `clock` and by `cpu` time. A first batch is often slow."""
    speeds = [record["speed"] for record in records]
    return {time: median(speed[time] for speed in speeds) for time in ("clock", "cpu")}
