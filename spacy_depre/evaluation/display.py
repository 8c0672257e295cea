"""The metrics as tables of text, in percent, and as a plot of precision against recall."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
from wasabi import table

from ..files import replacing
from .curves import GRID, precision_recall
from .evaluation import Evaluation
from .extractors import ExtractorInfo

CONFUSIONS = 10
UNKNOWN = "-"
BREAKDOWNS = {"_per_type": "label", "_by_sentence": "sentence", "_by_length": "tokens"}

Metrics = Mapping[str, Any]
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def tables(metrics: Metrics) -> Iterator[str]:
    """The details first, so that the main scores stay on the screen. Raw text goes before the
    data's own mentions, and supplies the details where it has them."""
    raw = metrics["raw_text"] or {}
    yield from _details(raw, ", from raw text")
    yield from _details({key: value for key, value in metrics.items() if key not in raw}, "")
    if raw:
        yield _scores(f"From raw text, on {_documents(raw)}", raw)
        yield from _misses(raw)
        yield from _unseen("From unseen raw text only", raw["unseen"])
    yield _scores(f"With the data's mentions, on {_documents(metrics)}", metrics)
    yield from _unseen("With unseen text only", metrics["unseen"])
    if metrics["ceiling"]:
        yield _scores("The ceiling, with every decision right", metrics["ceiling"])
    for name, settings in (metrics["tuned"] or {}).items():
        values = [f"{key} = {value}" for key, value in settings.items() if key != "before"]
        before = [f"{key} was {percent(score)}" for key, score in settings["before"].items()]
        if values:
            yield f"Tuned {name}: {', '.join(values)}" + (
                f" ({', '.join(before)})" if before else ""
            )


def _details(metrics: Metrics, origin: str) -> Iterator[str]:
    for key, value in metrics.items():
        for suffix, column in BREAKDOWNS.items():
            if key.endswith(suffix) and _has_several_groups(value, column):
                yield _breakdown(key + origin, column, value)
        if key.endswith("_confusions") and value:
            rows = [[row[name] or "-" for name in row] for row in value[:CONFUSIONS]]
            yield _table(key + origin, ["mistake", "gold", "predicted", "count"], rows, left=3)


def _misses(metrics: Metrics) -> Iterator[str]:
    for key, value in metrics.items():
        if key.endswith("_misses") and value and value["mention_missed"]:
            yield (
                f"{key}: {value['mention_missed']:,} of {value['missed']:,} lack a mention that "
                f"the pipeline did not find.\n"
            )


def _unseen(title: str, scores: Metrics | None) -> Iterator[str]:
    if scores and scores["documents"]:
        yield _scores(f"{title}, on {_documents(scores)}", scores)
    elif scores:
        yield "No document has unseen text.\n"


def _scores(title: str, scores: Metrics) -> str:
    spread = scores.get("intervals", {})
    counts = {
        key.removesuffix("counts") + measure: own
        for key in scores
        if key.endswith("_counts")
        for measure, own in scores[key].items()
    }
    rows = []
    for key, value in scores.items():
        name = key.rpartition("_")[0]
        if key.endswith("_f"):
            cells = _cells({m: scores[f"{name}_{m}"] for m in "prf"} | counts.get(name, {}))
            interval = spread.get(f"{name}_p" if value is None else key)
            if set(cells) != {UNKNOWN}:
                rows.append([name, *cells, interval_text(interval)])
        elif key.endswith("_accuracy") and value is not None:
            rows.append([key, "", "", percent(value), interval_text(spread.get(key))])
    header = ["", "P", "R", "F1", "95% interval"] if spread else ["", "P", "R", "F1"]
    return _table(title, header, [row[: len(header)] for row in rows])


def _cells(row: Metrics) -> list[str]:
    """There is no precision without predictions, and no recall without gold items."""
    divisors = {"p": "predicted", "r": "gold", "f": "gold"}
    return [percent(None if row.get(count) == 0 else row[m]) for m, count in divisors.items()]


def _has_several_groups(groups: Metrics, column: str) -> bool:
    """A breakdown with everything in one group only repeats the total."""
    filled = sum(set(_cells(row)) != {UNKNOWN} for row in groups.values())
    return filled > 0 if column == "label" else filled > 1


def _breakdown(title: str, column: str, groups: Metrics) -> str:
    rows = [[name, *_cells(row), row["gold"], row["predicted"]] for name, row in groups.items()]
    return _table(title, [column, "P", "R", "F1", "gold", "predicted"], rows)


def _table(title: str, header: Sequence[str], rows: Sequence[Sequence[Any]], left: int = 1) -> str:
    aligns: Any = ["l"] * left + ["r"] * (len(header) - left)
    return title + table(rows, header=header, divider=True, aligns=aligns, max_col=60)


def _documents(scores: Metrics) -> str:
    return f"{scores['documents']:,} document{'s' * (scores['documents'] != 1)}"


def percent(score: float | None) -> str:
    return UNKNOWN if score is None else f"{100 * score:.2f}"


def interval_text(interval: Sequence[float] | None) -> str:
    """Documents that all score alike, or a single one, say nothing of how a score varies."""
    return " to ".join(map(percent, interval)) if interval and interval[0] < interval[1] else ""


def write_plot(path: Path, evaluations: Mapping[ExtractorInfo, Evaluation]) -> None:
    lines = []
    for extractor, evaluation in evaluations.items():
        origin = " from raw text" if evaluation.raw_text else ""
        for measure in extractor.measures:
            counts = evaluation.curve(extractor, measure).counts.sum(1)
            points = zip(GRID, *precision_recall(counts), counts[:, 2], strict=True)
            lines.append(
                {
                    "name": f"{extractor.name}, {extractor.noun(measure)}s{origin}",
                    # With nothing predicted there is no precision.
                    "points": [point for *point, predicted in points if predicted],
                    "present": evaluation.tally(extractor, measure).scores(),
                }
            )
    source = Path(__file__).with_name("plot.svg.jinja").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    with replacing(path) as scratch:
        scratch.write_text(template.render(lines=lines, colours=COLOURS), encoding="utf-8")
