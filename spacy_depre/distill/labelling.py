"""Having the teacher label dev and a sample of the input, but nothing that it labelled before."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from spacy.tokens import Doc

from ..bulk.progress import Progress
from ..bulk.run import Engine
from .references import as_input
from .request import Request
from .sample import Sample, comparable, item_key
from .store import Json, LabelStore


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
        records = {record["key"]: record for record in self.store.records(self.dev_keys)}
        return [records[key] for key in self.dev_keys]

    def summary(self) -> str:
        return (
            "Labelled {labelled:,} of {input:,} documents, {earlier:,} of them in earlier runs. "
            "Left out {repeated:,} repeats, and {in_dev:,} that are in dev."
        ).format(**self.counts)


def label(
    request: Request,
    engine: Engine,
    dev: Sequence[Doc],
    *,
    raw_text: bool,
    warn: Callable[[str], None],
) -> Labelled:
    store, source = LabelStore(request.labels, request.job), request.job.source
    sample = Sample.draw(source, {comparable(doc.text) for doc in dev}, request.seed)
    wanted, earlier = list(islice(sample.positions, request.max_docs)), store.keys()
    seconds = math.inf if request.max_minutes is None else 60 * request.max_minutes
    positions = [sample.positions[key] for key in wanted if key not in earlier]
    positions = positions if store.seconds < seconds else []
    dev_items = [as_input(doc, raw_text=raw_text) for doc in dev]
    extra = [item for item in dict.fromkeys(dev_items) if item_key(item) not in earlier]

    failures = None
    if positions or extra:
        job = replace(request.job, positions=positions, extra=extra)
        count = len(positions) + len(extra)
        with closing(Progress(lambda: count, warn, lambda: seconds - store.seconds)) as progress:
            failures = store.extend(job, engine, progress, seconds)
        progress.explain_empty_result()
    if ignored := list(source.ignored()):
        warn(f"Files of other kinds, not read: {len(ignored):,}, such as {ignored[0]}")

    done = store.keys()
    keys, dev_keys = [key for key in wanted if key in done], list(map(item_key, dev_items))
    if failures and not (keys and done.issuperset(dev_keys)):
        which = "dev documents" if keys else "all the input"
        raise ValueError(f"The teacher failed on {which}. {failures} has the reasons.")
    if failures:
        warn(f"The teacher failed on some documents, which stay out. See {failures}")
    counts = {
        "input": len(sample.positions) + sample.repeated + sample.in_dev,
        "repeated": sample.repeated,
        "in_dev": sample.in_dev,
        "labelled": len(keys),
        "earlier": len(earlier.intersection(keys)),
    }
    return Labelled(store, keys, dev_keys, counts, failures)
