"""Having the teacher label dev and a sample of the input, but nothing that it labelled before."""

import json
import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice, permutations
from pathlib import Path

from spacy.tokens import Doc

from ..annotations import to_record
from ..bulk.progress import Progress
from ..bulk.run import Engine
from ..inputs.keys import digest, text_key
from ..inputs.listing import SkippedFiles
from ..inputs.raw import Json, RawDocument
from ..teachers.schema import Definition
from .labeller import TARGETS, Input
from .request import Request
from .store import LabelStore, version
from .teacher import TeacherTraits


@dataclass(frozen=True)
class Sample:
    """The input's position of each distinct document, by its key, in the order of labelling.

    That order depends on the seed and the content alone, so a larger budget extends a smaller one.
    """

    positions: dict[str, int]
    repeated: int
    in_dev: int

    @classmethod
    def draw(cls, documents: Iterable[Input], dev_texts: Container[str], seed: int) -> "Sample":
        """`dev_texts` are as `text_key` gives them."""
        positions: dict[str, int] = {}
        repeated = in_dev = 0
        for position, document in enumerate(documents):
            if dev_texts and document.text and text_key(document.text) in dev_texts:
                in_dev += 1
            else:
                repeated += positions.setdefault(document.key, position) != position
        order = sorted(positions, key=lambda key: digest(f"{seed} {key}"))
        return cls({key: positions[key] for key in order}, repeated, in_dev)


@dataclass(frozen=True)
class Labelled:
    """The `keys` of the labelled sample, in its order, and those of the dev documents.

    `counts` are of the input's documents. `failures` is the file of those that failed, if any did.
    """

    store: LabelStore
    keys: list[str]
    dev_keys: list[str]
    counts: dict[str, int]
    failures: Path | None

    def dev_records(self) -> list[Json]:
        return list(self.store.records(self.dev_keys))

    def summary(self) -> str:
        return (
            "Labelled {labelled:,} of {input:,} documents, {earlier:,} of them in earlier runs. "
            "Left out {repeated:,} repeats, and {in_dev:,} that are in dev."
        ).format(**self.counts)


def as_input(reference: Doc, *, raw_text: bool) -> RawDocument:
    """The text, and unless `raw_text` its tokens, sentences and mentions too. Never an answer."""
    record = to_record(reference, tokens=True)
    keys = ("text",) if raw_text else ("text", "tokens", "sentences", "spans")
    return RawDocument("dev", "json", json.dumps({key: record.get(key) for key in keys}))


def label(
    request: Request,
    engine: Engine,
    teacher: TeacherTraits,
    dev: Sequence[Doc],
    warn: Callable[[str], None],
) -> Labelled:
    store, skipped = LabelStore(request.labels, request.job), SkippedFiles()

    def recalled(item: RawDocument) -> Input:
        store.recall(document := Input.of(item))
        return document

    documents = map(recalled, request.job.source.items(skipped))
    sample = Sample.draw(documents, {text_key(doc.text) for doc in dev}, request.seed)
    for message in skipped.messages():
        warn(message)
    dev_items = [as_input(doc, raw_text=teacher.raw_text) for doc in dev]
    dev_keys = [recalled(item).key for item in dev_items]
    # Labels that exist come first, so that a budget never pays for others in their place.
    order = sorted(sample.positions, key=lambda key: key not in store)
    wanted = list(islice(order, request.max_docs))
    earlier = {key for key in (*wanted, *dev_keys) if key in store}
    earlier -= _to_ask_again(store.records(sorted(earlier)), request, teacher, warn)

    seconds = math.inf if request.max_minutes is None else 60 * request.max_minutes
    new = [key for key in wanted if key not in store and store.seconds < seconds]
    again = [key for key in wanted if key in store and key not in earlier]
    distinct_dev = dict(zip(dev_keys, dev_items, strict=True))
    extra = [item for key, item in distinct_dev.items() if key not in earlier]
    failures = None
    if extra or again or new:
        positions = [sample.positions[key] for key in (*again, *new)]
        job = replace(request.job, positions=positions, extra=extra)
        count = len(extra) + len(positions)
        with closing(Progress(lambda: count, warn, lambda: seconds - store.seconds)) as progress:
            failures = store.extend(job, engine, progress, seconds, len(extra) + len(again))
        progress.explain_empty_result()

    done = {key for key in wanted if key in store}
    keys = [key for key in sample.positions if key in done]
    if failures and not (keys and all(key in store for key in dev_keys)):
        which = "dev documents" if keys else "all the input"
        raise ValueError(f"The teacher failed on {which}. {failures} has the reasons.")
    if failures:
        warn(f"The teacher failed on some documents, which the next run asks again. See {failures}")
    counts = {
        "input": len(sample.positions) + sample.repeated + sample.in_dev,
        "repeated": sample.repeated,
        "in_dev": sample.in_dev,
        "labelled": len(keys),
        "earlier": len(earlier.intersection(keys)),
    }
    return Labelled(store, keys, dev_keys, counts, failures)


def _to_ask_again(
    records: Iterable[Json], request: Request, teacher: TeacherTraits, warn: Callable[[str], None]
) -> set[str]:
    """With --retry-empty, the keys of those in which nothing was found, or a reply was lost."""
    if not (request.retry_empty or teacher.chat_relations):
        return set()
    empty, lost = set(), set()
    for record in records:
        if not (record["relations"] or record["events"]):
            empty.add(record["key"])
        if teacher.chat_relations and _may_lack_a_reply(record, teacher.chat_relations):
            lost.add(record["key"])
    if request.retry_empty:
        return empty | lost
    if lost:
        warn(
            f"Version 0.2.0 took a reply that was cut off or refused for 'no relations', and "
            f"{len(lost):,} of its labels may hold one. Add --retry-empty to ask again."
        )
    return set()


def _may_lack_a_reply(record: Json, definitions: Collection[Definition]) -> bool:
    """Whether labels of version 1 are empty, or leave unjudged a pair that was asked about."""
    if version(record) > 1:
        return False
    starts = [start for start, _ in record.get("sentences", ())]
    judged = {tuple(s["start"] for s in each["args"]) for each in record[TARGETS]["judged"] or ()}
    sentences = defaultdict(list)
    for span in record["spans"]:
        sentences[bisect_right(starts, span["start"])].append(span)
    return not record["spans"] or any(
        (head["start"], tail["start"]) not in judged
        and any(each.fits(head["label"], tail["label"]) for each in definitions)
        for spans in sentences.values()
        for head, tail in permutations(spans, 2)
    )
