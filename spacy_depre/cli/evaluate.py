"""`spacy depre evaluate`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..files import replacing
from .group import Code, GpuId, command, import_code, warn

PIPELINE_FILES = ("meta.json", "config.cfg", "tokenizer")


class Tuning(StrEnum):
    overall = "overall"
    label = "label"


@command("evaluate")
def evaluate(
    model: Annotated[str, Argument(help="A trained pipeline: a folder or an installed package.")],
    data: Annotated[
        list[Path], Argument(help=".spacy or .jsonl files with the answers, or folders.")
    ],
    output: Annotated[Path | None, Option("--output", "-o", help="A JSON file to write.")] = None,
    errors: Annotated[
        Path | None, Option(help="A JSONL file for the mistakes, in their context.")
    ] = None,
    plot: Annotated[Path | None, Option(help="An SVG file for precision against recall.")] = None,
    unseen_in: Annotated[
        list[Path] | None,
        Option(help="Also score only the texts that are not in this data. May be repeated."),
    ] = None,
    tune: Annotated[
        Tuning | None, Option(help="Find the best thresholds. Use dev data, never test data.")
    ] = None,
    save: Annotated[
        bool, Option("--save", help="Write the tuned thresholds into the pipeline.")
    ] = False,
    raw_text: Annotated[bool, Option(help="Score the whole pipeline on raw text too.")] = True,
    seed: Annotated[int, Option(min=0, help="The seed of the bootstrap intervals.")] = 0,
    gpu_id: GpuId = -1,
    precision: Annotated[
        float | None,
        Option(help="Tune for the most recall at this precision, such as 0.9. Use dev data."),
    ] = None,
    code: Code = None,
) -> None:
    """Score a pipeline's relations and events, show its mistakes, and tune its thresholds."""
    import spacy
    from spacy.vocab import Vocab

    from ..annotations import get_judged, get_relations
    from ..evaluation.components import load_pipeline
    from ..evaluation.curves import LEAST_TO_TUNE, Goal
    from ..evaluation.display import tables, write_plot
    from ..evaluation.mistakes import write_mistakes
    from ..evaluation.predict import count_labels, read_references
    from ..evaluation.report import PipelineEvaluation
    from ..evaluation.saving import config_path, save_thresholds
    from ..evaluation.support import ONLY_PRECISION
    from ..evaluation.tuning import precision_messages
    from ..inputs.keys import text_key
    from ..inputs.results import read_documents

    if precision is not None and not 0 < precision < 1:
        raise ValueError(
            f"--precision is {precision:g}. Give a share between 0 and 1, such as 0.9."
        )
    goal = Goal(precision) if tune or precision else None
    if save and not goal:
        raise ValueError(
            "--save has nothing to save. Add --tune overall, --tune label or --precision."
        )
    if plot and plot.suffix.lower() != ".svg":
        raise ValueError(f"--plot writes SVG, and cannot write {plot}. End the name with .svg.")
    config = config_path(model) if save else None
    _check_outputs([output, errors, plot], [*data, *(unseen_in or ()), code], Path(model))
    seen = {text_key(doc.text) for doc in read_documents(unseen_in or [], Vocab())}
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    import_code(code)
    nlp = load_pipeline(model)
    references, by_label = read_references(data, nlp), tune is Tuning.label
    result = PipelineEvaluation(nlp, references, raw_text=raw_text, goal=goal, by_label=by_label)
    if plot and result.only_precision:
        raise ValueError(f"Cannot plot recall. {ONLY_PRECISION}")
    metrics = result.metrics(seed, seen if unseen_in else None)
    typer.echo("\n".join([*tables(metrics), *precision_messages(result.precision)]))
    if result.only_precision:
        typer.echo(ONLY_PRECISION)
    elif raw_text and not result.raw:
        typer.echo(
            "No scores from raw text: the pipeline leaves mentions or parsing to its caller."
        )
    elif result.raw and any(map(get_judged, references)):
        typer.echo(
            "The data judges only marked tuples, so predictions about other mentions are not "
            "counted. On new text, precision will be lower."
        )
    if not result.only_precision and any(r.source for d in references for r in get_relations(d)):
        typer.echo("A component wrote some of the data's relations. Agreement is no accuracy.")
    if tune and not precision and (facts := count_labels(references).total()) < LEAST_TO_TUNE:
        warn(
            f"The data has only {facts} relations and events. With fewer than {LEAST_TO_TUNE}, "
            f"tuned thresholds follow chance, and often do worse on new text than the defaults."
        )
    if output:
        with replacing(output) as scratch:
            scratch.write_text(json.dumps(metrics, indent=2) + "\n", encoding="utf-8")
    if errors:
        write_mistakes(errors, result.main)
    if plot:
        write_plot(plot, result.main)
    saved = config if result.reached else None
    if saved:
        save_thresholds(saved, result.tuned)
    for path in filter(None, (output, errors, plot, saved)):
        typer.secho(f"✔ Wrote {path}", fg="green")
    if not result.reached:
        typer.secho(
            "✘ The thresholds are unchanged, and the scores are theirs.", fg="red", err=True
        )
        raise typer.Exit(1)


def _check_outputs(outputs: list[Path | None], inputs: list[Path | None], model: Path) -> None:
    """No report may replace an input, a part of the pipeline, or another report."""
    from ..inputs.results import RECORDS

    taken = [path.resolve() for path in inputs if path]
    model = model.resolve()
    for output in filter(None, outputs):
        path = output.resolve()
        is_report = path.parent == model and path.name not in PIPELINE_FILES
        in_model = path.is_relative_to(model) and path.exists() and not is_report
        in_data = path.suffix.lower() in RECORDS and any(map(path.is_relative_to, taken))
        if path in taken or in_model or in_data or path.suffix.lower() == ".spacy":
            raise ValueError(
                f"Writing {output} would change the data, the pipeline, or another of this run's "
                f"files. Give another name."
            )
        taken.append(path)
