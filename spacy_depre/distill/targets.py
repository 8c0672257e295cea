"""A teacher's probabilities for a batch of Docs, those below its thresholds too.

A last component asks each finder and extractor again, which costs little: an encoder has left its
vectors on the Doc, and an entailment or chat model remembers its answers.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any
from unittest.mock import patch

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations import (
    DocInfo,
    Event,
    Relation,
    get_events,
    get_info,
    get_relations,
    set_events,
    set_info,
    set_judged,
    set_relations,
    to_record,
)
from ..annotations.storage import offsets
from ..evaluation.extractors import describe_extractors
from ..pipeline.base import batches
from ..pipeline.ensemble import RelationEnsemble
from ..pipeline.event_decoding import decode_events
from ..pipeline.events import EventPipe
from ..pipeline.mention_finder import MentionFinder
from ..pipeline.relations import RelationPipe
from ..pipeline.thresholds import OTHERS
from ..teachers.base import Teacher

FACTORY = "spacy_depre_soft_targets"
# The key of a record that holds the targets.
TARGETS = "targets"
# Less likely answers count as 0. Each trigger that is kept makes candidates of all its mentions.
LEAST_RELATION, LEAST_ARGUMENT, LEAST_TRIGGER = 0.02, 0.05, 0.1


@dataclass
class DocTargets:
    """`judged` has the ordered pairs that a teacher ruled on, and is None if that was all."""

    relations: list[Relation] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    mentions: list[tuple[int, int, str, float]] | None = None
    judged: list[tuple[Span, Span]] | None = None

    def to_json(self, doc: Doc) -> dict[str, Any]:
        """The fields of a record, and the finder's `mentions`. The Doc stays as it is."""
        likeliest = {
            (each.label, *map(offsets, each.args)): each
            for each in sorted(self.relations, key=lambda each: each.score)
        }
        with patch.dict(doc.user_data):
            set_relations(doc, map(_bare, likeliest.values()))
            set_events(doc, self.events)
            if self.judged is not None:
                set_judged(doc, dict.fromkeys(self.judged), directed=True)
            record = to_record(doc)
        fields = {key: record.get(key) for key in ("relations", "events", "judged")}
        return fields | {"mentions": self.mentions, "words": len(doc)}


@Language.factory(FACTORY, assigns=["doc.user_data"])
class SoftTargets:
    """Puts each Doc's targets in its metadata. `clock` and `cpu` are the seconds that this took."""

    def __init__(self, nlp: Language, name: str) -> None:
        self.nlp = nlp
        self.clock = self.cpu = 0.0

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        symmetric = {label for each in describe_extractors(self.nlp) for label in each.symmetric}
        for docs in batches(stream, batch_size):
            clock, cpu = time.perf_counter(), time.process_time()
            for doc, targets in zip(docs, self._targets(docs), strict=True):
                meta = {TARGETS: targets.to_json(doc)}
                set_info(doc, DocInfo(get_info(doc).id, meta, tuple(sorted(symmetric))))
            self.clock += time.perf_counter() - clock
            self.cpu += time.process_time() - cpu
            yield from docs

    def _targets(self, docs: list[Doc]) -> list[DocTargets]:
        targets, asked, judges_all = [DocTargets() for _ in docs], set(), False
        for name, pipe in self.nlp.pipeline:
            if isinstance(pipe, MentionFinder):
                _add_mentions(pipe, docs, targets)
            elif isinstance(pipe, Teacher):
                _add_judgements(pipe, docs, targets)
            elif isinstance(pipe, RelationPipe | RelationEnsemble):
                _add_relations(pipe, docs, targets)
                judges_all = True
            elif isinstance(pipe, EventPipe):
                _add_events(pipe, docs, targets)
            else:
                continue
            asked.add(name)
        # Of any other component, nothing is known but what it wrote.
        for doc, own in zip(docs, targets, strict=True):
            written = [each for each in get_relations(doc) if each.source not in asked]
            own.relations += written
            own.events += [each for each in get_events(doc) if each.source not in asked]
            own.judged = None if judges_all else own.judged
        return targets


def _add_mentions(finder: MentionFinder, docs: list[Doc], targets: Sequence[DocTargets]) -> None:
    for doc, own, found in zip(docs, targets, finder.predict(docs), strict=True):
        scores = {(m.start, m.end, m.label): round(m.score, 4) for m in found}
        # A mention that the caller or another component gave is certain.
        linked = doc.spans[finder.key]
        for span, source in zip(linked, linked.attrs.get("sources", ()), strict=False):
            if source != finder.name:
                scores[span.start, span.end, span.label_] = 1.0
        own.mentions = [(*offsets(doc[a:b]), label, p) for (a, b, label), p in scores.items()]


def _add_judgements(teacher: Teacher, docs: list[Doc], targets: Sequence[DocTargets]) -> None:
    """These probabilities are not calibrated, so each label's threshold is moved to 0.5."""
    threshold = getattr(teacher, "threshold", 0.5)
    named: Any = threshold if isinstance(threshold, dict) else {OTHERS: threshold}
    symmetric = teacher.symmetric
    for own, judgements in zip(targets, teacher.judge(docs), strict=True):
        own.judged = [*(own.judged or ()), *((head, tail) for head, tail, _ in judgements)]
        for head, tail, probabilities in judgements:
            for label, probability in probabilities.items():
                middle = named.get(label, named.get(OTHERS, 0.5))
                score = float(np.interp(probability, (0, middle, 1), (0, 0.5, 1)))
                args = sorted((head, tail), key=offsets) if label in symmetric else (head, tail)
                if score >= LEAST_RELATION:
                    own.relations.append(Relation(label, args, score))


def _add_relations(
    pipe: RelationPipe | RelationEnsemble, docs: list[Doc], targets: Sequence[DocTargets]
) -> None:
    floors = np.full(len(pipe.labels), LEAST_RELATION, dtype=np.float32)
    decode = replace(pipe.decoder, multi_label=True, thresholds=floors)
    with ExitStack() as changes:
        # The student will weigh its own finder's doubts.
        for member in pipe.members if isinstance(pipe, RelationEnsemble) else [pipe]:
            changes.enter_context(patch.object(member, "mention_weight", 0.0))
        scores = pipe.predict(docs, floor=LEAST_RELATION)
    for own, found in zip(targets, decode(scores), strict=True):
        own.relations += found


def _add_events(pipe: EventPipe, docs: list[Doc], targets: Sequence[DocTargets]) -> None:
    """One event for each trigger, as unlikely arguments would split it into very many."""
    settings: dict[str, Any] = {"threshold": LEAST_TRIGGER, "argument_threshold": LEAST_ARGUMENT}
    with patch.multiple(pipe, mention_weight=0.0, **settings):
        found = pipe.predict(docs)
    whole = replace(pipe.inventory, splits={}, with_arguments=[])
    for doc, own, triggers in zip(docs, targets, found, strict=True):
        own.events += decode_events(doc, triggers, whole, pipe.name)


def _bare(relation: Relation) -> Relation:
    score = round(relation.score, 4)
    return Relation(
        relation.label, relation.args, score, roles=relation.roles, mentions=relation.mentions
    )
