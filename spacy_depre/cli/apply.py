"""`spacy depre apply`: stream a collection through a pipeline."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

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
    warn,
)


@command("apply")
def apply(
    model: Annotated[str, Argument(help="A pipeline's folder or package name, or general.")],
    input_path: Annotated[
        list[Path], Argument(metavar="INPUT...", help="Files, folders or archives of documents.")
    ],
    output: Annotated[Path, Argument(help="The JSONL file to write.")],
    lines: Lines = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    facts: Annotated[
        bool, Option("--facts", help="Also resolve names and pronouns, and qualify facts.")
    ] = False,
    resume: Annotated[
        bool, Option("--resume", help="Finish a run that was stopped, or that an outage hit.")
    ] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace earlier output.")] = False,
    n_process: Annotated[
        int, Option("--n-process", "-n", min=1, help="Workers, each with its own pipeline.")
    ] = 1,
    gpu_id: GpuId = -1,
    batch_size: BatchSize = 128,
    ray: Ray = False,
    ray_address: RayAddress = None,
    code: Code = None,
) -> None:
    """Stream documents through a pipeline, and write one JSON line for each.

    Documents that fail are listed in an error file beside the output, and the exit status is 3.
    """
    from ..bulk.job import Job
    from ..bulk.journal import Journal
    from ..bulk.progress import Progress
    from ..bulk.run import local_engine, ray_engine, run
    from ..inputs.documents import DocumentSource

    if resume and overwrite:
        raise ValueError("--resume keeps earlier output and --overwrite replaces it. Give one.")
    engine = ray_engine(n_process, ray_address) if ray or ray_address else local_engine(n_process)
    source = DocumentSource(input_path, lines, text_column, id_column)
    job, journal = Job(model, source, batch_size, gpu_id, code, facts), Journal(output)
    with closing(Progress(source.count, warn)) as progress:
        try:
            state = run(job, journal, engine, resume=resume, overwrite=overwrite, progress=progress)
        except ChildProcessError as error:
            raise ChildProcessError(f"{error} Add --resume to keep what is done.") from error

    progress.explain_empty_result()
    progress.explain_unread_parts()
    for message in source.skipped():
        warn(message)
    typer.secho(f"✔ Documents in {output}: {state.output.lines:,}", fg="green")
    if failed := state.errors.lines:
        message = f"✘ Documents that failed: {failed:,}. See {journal.errors}"
        if outages := sum(line.is_outage for line in journal.read(state, failed=True)):
            message += f"\n  {outages:,} of them got no answer, and --resume will ask again."
        typer.secho(message, fg="red", err=True)
        raise typer.Exit(SOME_FAILED)
