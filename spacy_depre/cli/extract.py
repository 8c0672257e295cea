"""`spacy depre extract`: from documents to a table of facts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from ..ready import GENERAL, is_ready
from .group import (
    SOME_FAILED,
    BatchSize,
    Code,
    GpuId,
    IdColumn,
    Lines,
    Ray,
    RayAddress,
    TextColumn,
    command,
    typed,
    warn,
)

if TYPE_CHECKING:
    from ..bulk.folder import Outcome
    from ..bulk.verification import Tally

NAME_WIDTH = 32
VERIFYING_MINUTES = 10
FILES = {
    "facts.csv": "a row for each fact",
    "facts.html": "the facts in their sentences, for a browser",
    "precision.json": "how right the table is",
    "likely_aliases.csv": "names that may mean the same",
    "results.jsonl": "every finding, for `export` and `render`",
}


@command("extract")
def extract(
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT...", help="Files, folders or archives of documents.")
    ],
    folder: Annotated[Path, Argument(help="The folder to write, or to bring up to date.")],
    model: Annotated[
        str, Option("--model", "-m", help="A pipeline's folder or package name.")
    ] = GENERAL,
    aliases: Annotated[
        Path | None,
        Option(
            exists=True,
            dir_okay=False,
            help="A table of the names that mean one entity. By default, the folder's aliases.csv.",
        ),
    ] = None,
    verify: Annotated[
        str | None,
        Option(metavar="TEACHER", help="A slow pipeline, which judges the doubtful facts."),
    ] = None,
    max_minutes: Annotated[
        float | None,
        Option(min=0, help=f"The time for --verify in this run. By default, {VERIFYING_MINUTES}."),
    ] = None,
    max_questions: Annotated[
        int | None, Option(min=0, help="The most new questions that --verify asks in this run.")
    ] = None,
    lines: Lines = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Read every document again, changed or not.")
    ] = False,
    n_process: Annotated[
        int | None,
        Option("--n-process", "-n", min=1, help="Workers. By default, as many as pay."),
    ] = None,
    gpu_id: GpuId = -1,
    batch_size: BatchSize = 128,
    ray: Ray = False,
    ray_address: RayAddress = None,
    code: Code = None,
) -> None:
    """Read documents, and leave a table and a page of their facts in a folder.

    Run it again, and it reads only what is new or changed. The exit status is 3 if any failed.
    """
    from ..bulk.cache import Plan
    from ..bulk.folder import ResultsFolder, counted, workers_that_pay
    from ..bulk.job import Job
    from ..bulk.judge import Judge
    from ..bulk.processes import in_this_process, in_workers
    from ..bulk.run import Engine, ray_engine
    from ..bulk.verification import Budget, Verification
    from ..facts.alias_table import AliasTable
    from ..inputs.documents import DocumentSource
    from ..inputs.results import ALIASES
    from ..render.fact_files import write_fact_files
    from ..tables.precision import describe

    if verify is None and (max_minutes, max_questions) != (None, None):
        raise ValueError("--max-minutes and --max-questions limit a teacher. Add --verify TEACHER.")
    if aliases is None and (folder / ALIASES).is_file():
        aliases = folder / ALIASES
        typer.echo(f"Using the names in {aliases}.", err=True)
    without = [path for path in (folder, None if is_ready(model) else Path(model), aliases) if path]
    without += [Path(verify)] if verify and Path(verify, "config.cfg").exists() else []
    source = DocumentSource(inputs, lines, text_column, id_column, without)
    job = Job(model, source, batch_size, gpu_id, code, facts=True, proposes=verify is not None)
    output, tell = ResultsFolder(folder), partial(typer.echo, err=True)
    if aliases:
        AliasTable.read(aliases)  # A fault in it should not wait for the documents to be read.

    def engine_for(plan: Plan) -> Engine:
        workers = n_process or workers_that_pay(job, plan)
        if ray or ray_address:
            return ray_engine(workers, ray_address)
        is_apart = workers > 1 or plan.has_pdf
        return partial(in_workers, n_process=workers) if is_apart else in_this_process

    with output.opened(job, overwrite=overwrite) as cache:
        verification = None
        if verify is not None:
            budget = Budget(
                VERIFYING_MINUTES if max_minutes is None else max_minutes, max_questions
            )
            judge = Judge(replace(job, model=verify))
            verification = Verification(judge, folder, budget, aliases, tell)
        outcome = output.update(job, cache, engine_for, tell, warn, verification)
        summary = write_fact_files(folder, aliases=aliases, title=source.name, model=cache.model)

    _print_facts(summary.leading)
    for kind, count in summary.report.lost.most_common():
        warn(f"{count:,} × {kind}")
    for note in summary.report.notes:
        warn(note)
    if verification:
        _print_tally(verification.tally)
    facts = counted(summary.report.facts or 0, "fact")
    typer.secho(f"✔ {facts} from {counted(outcome.written, 'document')}", fg="green", bold=True)
    paths = [*summary.files, output.results]
    width = max(len(str(path)) for path in paths)
    for path in paths:
        typer.echo(f"  {path!s:{width}}  {typer.style(FILES.get(path.name, ''), dim=True)}")
    if summary.precision:
        typer.echo(describe(summary.precision))
    elif summary.report.facts:
        typer.echo(f"To measure and correct it: python -m spacy depre review {typed(folder)}")
    if outcome.failed:
        _print_failures(outcome, output.errors)
    if outcome.failed or (verification and verification.tally.failed):
        raise typer.Exit(SOME_FAILED)


def _print_facts(rows: Sequence[Mapping[str, Any]]) -> None:
    from wasabi import table

    if not rows:
        return
    columns = ["head", "label", "tail", "status", "score", "documents"]
    if all(row["status"] == "stated" for row in rows):
        columns.remove("status")
    cells = [[_cell(row[column]) for column in columns] for row in rows]
    aligns: list[Literal["r", "l"]] = [
        "r" if column in ("score", "documents") else "l" for column in columns
    ]
    header = [column.capitalize() for column in columns]
    typer.echo(table(cells, header=header, divider=True, aligns=aligns, max_col=NAME_WIDTH))


def _cell(value: Any) -> str:
    text = f"{value:.2f}" if isinstance(value, float) else _printable(str(value or ""))
    return text if len(text) <= NAME_WIDTH else f"{text[: NAME_WIDTH - 1]}…"


def _print_tally(tally: "Tally") -> None:
    from ..bulk.folder import counted

    typer.echo(
        f"The teacher has confirmed {counted(tally.confirmed, 'fact')}, of which the model alone "
        f"lacks {tally.added:,}, and removed {tally.removed:,}. This run asked "
        f"{counted(tally.questions, 'question')}."
    )
    if tally.unknown:
        kinds = ", ".join(f"{count:,} × {kind}" for kind, count in tally.unknown.most_common(8))
        warn(_printable(f"Not verified, as the teacher lacks their label or types: {kinds}."))
    if tally.failed:
        warn(_printable(f"No answer for {counted(tally.failed, 'fact')}. {tally.failure}"))
    if left := tally.waiting + tally.failed:
        warn(f"{counted(left, 'fact')} still to judge. Run the command again to go on.")


def _print_failures(outcome: "Outcome", errors: Path) -> None:
    from ..bulk.folder import counted

    typer.secho(f"✘ {counted(outcome.failed, 'document')} failed. See {errors}", fg="red", err=True)
    for failure in outcome.failures:
        typer.echo(_printable("  {place}: {reason}".format(**failure)), err=True)
    if more := outcome.failed - len(outcome.failures):
        typer.echo(f"  and {more:,} more", err=True)
    if outcome.outages:
        typer.echo(
            f"  {outcome.outages:,} got no answer, and the next run will ask again.", err=True
        )


def _printable(text: str) -> str:
    """A document's text must not move the cursor or recolour the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)
