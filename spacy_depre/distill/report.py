"""How the student compares with its teacher, as data and as a table."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from statistics import median
from types import SimpleNamespace
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab
from wasabi import table

from ..annotations import from_record, get_info
from ..annotations.sources import claim_results
from ..bulk.processes import in_this_process
from ..evaluation.extractors import PREFIXES, ExtractorInfo
from ..evaluation.metrics import intervals
from ..evaluation.results import DocResult, compare, summarize
from ..evaluation.support import ONLY_PRECISION, judges_only_proposals, supported
from ..inputs.documents import DocumentSource
from ..inputs.raw import Json
from ..inputs.results import LABEL_KEYS
from ..pipeline.interfaces import Kind
from .diagnosis import advice
from .labeller import LabellingJob
from .labelling import as_input

VERSION = 1
BATCH_SIZE = 128
MEASURES = {
    "rel_micro": "Relations",
    "rel_detail": "Details",
    "event_trigger": "Triggers",
    "event_argument": "Arguments",
}


def decisions(record: Json, vocab: Vocab) -> Doc:
    """What the pipeline wrote at its own thresholds."""
    own = {key: value for key, value in record.items() if key not in LABEL_KEYS}
    return from_record(vocab, own)


def score(
    references: Sequence[Doc],
    records: Sequence[Json],
    kinds: Iterable[Kind],
    *,
    only_precision: bool = False,
) -> dict[str, Any]:
    """`evaluate`'s scores and `intervals`, for the results of all components together."""
    scores: dict[str, Any] = {"intervals": {}}
    for kind in kinds:
        together, results = _compare(references, records, kind)
        own = summarize(together, results) | {"intervals": intervals(together, results, seed=0)}
        own = supported(own, together.prefix, results, only_precision=only_precision)
        scores |= own | {"intervals": scores["intervals"] | own["intervals"]}
    return scores


def judges_only_these(references: Sequence[Doc], records: Sequence[Json]) -> bool:
    """Whether the references are a judged sample of a pipeline's output, such as `records`."""
    return judges_only_proposals(*_compare(references, records, "relations"))


def _compare(
    references: Sequence[Doc], records: Sequence[Json], kind: Kind
) -> tuple[ExtractorInfo, list[DocResult]]:
    docs = [decisions(record, references[0].vocab) for record in records]
    labels = SimpleNamespace(symmetric={label for d in docs for label in get_info(d).symmetric})
    together = ExtractorInfo("all", kind, PREFIXES[kind], labels)
    for doc in docs:
        claim_results(doc, kind, together.name, known=())
    return together, compare(together, references, docs)


def words_per_second(records: Iterable[Json]) -> dict[str, float]:
    """One worker's median, by the `clock` and by `cpu` time. A first batch is often slow."""
    speeds = [record["speed"] for record in records]
    return {time: median(speed[time] for speed in speeds) for time in ("clock", "cpu")}


def student_records(model: Path, references: Sequence[Doc], *, raw_text: bool) -> list[Json]:
    """What the student finds, through the same machinery as the teacher, and so timed alike."""
    items = [as_input(doc, raw_text=raw_text) for doc in references]
    job = LabellingJob(str(model), DocumentSource([]), BATCH_SIZE, extra=items)
    records = []
    for result in chain.from_iterable(in_this_process(job, 0)):
        records.append(json.loads(result.line))
        if result.failed:
            raise ValueError(f"{model} fails on a dev document: {records[-1]['reason']}")
    return records


def describe(report: Mapping[str, Any]) -> Iterator[str]:
    teacher, student = report["teacher"], report["student"]
    start = "from raw text" if report["raw_text"] else "with mentions given"
    count = f"{report['documents']['compared']:,}"
    if report["against"] == "gold":
        yield f"Scores on {count} gold dev documents, {start}:"
        rows = [*_rows("Teacher", teacher), *_rows("Student", student)]
    else:
        where = f"{'random sentences of ' if report['aimed'] else ''}{count} held-out documents"
        yield f"The student's agreement with its teacher on {where}, {start}:"
        rows = [*_rows("Student", student)]
    yield table(rows, header=("", "", "P", "R", "F1", "95% interval"), aligns=[*"llrrrr"])
    header = ("Label", "Examples", "Compared", "P", "R", "F1")
    by_label = [
        (label, f"{row['examples']:,}", f"{row['compared']:,}", *(_percent(row[m]) for m in "prf"))
        for label, row in report["labels"].items()
    ]
    yield table(by_label, header=header, aligns=[*"lrrrrr"])
    yield from advice(report["labels"])
    fast = student["words_per_second"]["clock"]
    if "words_per_second" in teacher:
        slow = teacher["words_per_second"]["clock"]
        yield (
            f"Words a second, on one core: teacher {slow:,.0f}, student {fast:,.0f} "
            f"({fast / max(slow, 1e-6):,.1f} times as many)."
        )
    else:
        yield f"The student reads {fast:,.0f} words a second on one core."
    if report["against"] != "gold":
        yield (
            "Agreement is no accuracy: a student repeats its teacher's mistakes. To measure "
            "accuracy, annotate some documents and give them as --dev."
        )
    if report["only_precision"]:
        yield ONLY_PRECISION
    if report["tuned"]:
        yield (
            "These documents also chose the student's checkpoint and thresholds, so it will score "
            "a little lower on others."
        )


def _percent(figure: float | None) -> str:
    return "-" if figure is None else f"{100 * figure:.1f}"


def _rows(who: str, scores: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    for key, name in MEASURES.items():
        if f"{key}_f" in scores:
            shown = [_percent(scores[f"{key}_{measure}"]) for measure in "prf"]
            low, high = scores["intervals"][f"{key}_f"] or scores["intervals"].get(
                f"{key}_p", (0, 0)
            )
            yield who, name, *shown, f"{100 * low:.1f} to {100 * high:.1f}" if low < high else ""
