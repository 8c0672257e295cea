"""`spacy depre distill`: teach a fast pipeline with a slow one."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .group import (
    SOME_FAILED,
    BatchSize,
    Code,
    GpuId,
    Lines,
    Ray,
    RayAddress,
    TextColumn,
    command,
    import_code,
    warn,
)


@command("distill")
def distill(
    teacher: Annotated[str, Argument(help="Any pipeline that writes relations or events.")],
    input_path: Annotated[
        list[Path],
        Argument(metavar="INPUT...", help="Text without annotations, as `apply` reads it."),
    ],
    output: Annotated[Path, Argument(help="The folder for the labels, the config and model-best.")],
    component: Annotated[
        list[str] | None,
        Option(help="The student's model, as in init-config. By default, the fastest that fits."),
    ] = None,
    data: Annotated[
        list[Path] | None, Option(help="Gold training data to mix in. May be repeated.")
    ] = None,
    dev: Annotated[
        list[Path] | None, Option(help="Gold data to tune and compare on. May be repeated.")
    ] = None,
    verdicts: Annotated[
        list[Path] | None,
        Option(help="A folder of `extract`, whose verdicts override the teacher. May be repeated."),
    ] = None,
    max_questions: Annotated[
        int | None,
        Option(
            min=1,
            help="Put so many statements to an entailment model, or requests to a chat model, "
            "counting earlier runs. With no other budget: 5,000 statements or 1,000 requests.",
        ),
    ] = None,
    aim: Annotated[
        bool, Option(help="Choose the questions in rounds, if the budget cannot cover the input.")
    ] = True,
    max_docs: Annotated[
        int | None, Option(min=1, help="Label a random sample of so many documents.")
    ] = None,
    max_minutes: Annotated[
        float | None, Option(min=0, help="Label for so long, counting earlier runs.")
    ] = None,
    unjudged_negative: Annotated[
        bool,
        Option("--unjudged-negative", help="Count pairs that no rule matched as unrelated."),
    ] = False,
    retry_empty: Annotated[
        bool,
        Option("--retry-empty", help="Ask again about the documents in which nothing was found."),
    ] = False,
    parser: Annotated[
        str | None, Option(help="The student's parser and vectors. By default, the teacher's.")
    ] = None,
    epochs: Annotated[int, Option(min=0, help="With 0, they are fitted to the data's size.")] = 0,
    seed: Annotated[int, Option(min=0, help="The random seed of the sample and of training.")] = 0,
    train: Annotated[bool, Option(help="Without this, stop once the config is written.")] = True,
    bfloat16: Annotated[
        bool, Option("--bfloat16", help="Run the teacher's transformer in bfloat16, on a CPU.")
    ] = False,
    lines: Lines = False,
    text_column: TextColumn = None,
    n_process: Annotated[
        int, Option("--n-process", "-n", min=1, help="Workers, each with its own teacher.")
    ] = 1,
    gpu_id: GpuId = -1,
    batch_size: BatchSize = 128,
    ray: Ray = False,
    ray_address: RayAddress = None,
    code: Code = None,
) -> None:
    """Label text with a slow pipeline, and train a fast one on its labels.

    Run it again to resume, or with other options: the teacher is asked nothing twice.
    """
    from ..bulk.run import local_engine, ray_engine
    from ..distill.labeller import LabellingJob
    from ..distill.report import describe
    from ..distill.request import Request
    from ..distill.run import Distillation
    from ..inputs.documents import DocumentSource

    import_code(code)
    engine = ray_engine(n_process, ray_address) if ray or ray_address else local_engine(n_process)
    source = DocumentSource(input_path, lines, text_column)
    request = Request(
        LabellingJob(teacher, source, batch_size, gpu_id, code, bfloat16=bfloat16),
        output,
        components=[name.lower() for name in component or ()],
        gold=data or (),
        dev=dev or (),
        parser=parser,
        max_docs=max_docs,
        max_minutes=max_minutes,
        max_questions=max_questions,
        aim=aim,
        verdicts=verdicts or (),
        workers=n_process,
        unjudged_negative=unjudged_negative,
        retry_empty=retry_empty,
        epochs=epochs or None,
        seed=seed,
    )
    run = Distillation(request, typer.echo, warn)
    with request.locked():
        run.label(engine)
        run.prepare()
        if train:
            typer.echo("\n".join(describe(run.train())))
            typer.secho(f"✔ The student is {run.model}", fg="green")
        else:
            # `spacy train` starts by deleting the models in its output.
            folder = "NEW_FOLDER" if run.model.exists() else output
            typer.echo(f"python -m spacy train {run.config} -o {folder}")
    if run.labelled.failures:
        raise typer.Exit(SOME_FAILED)
