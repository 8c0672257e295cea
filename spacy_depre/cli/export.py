"""`spacy depre export`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from .group import command


@command("export")
def export(
    input: Annotated[
        list[Path], typer.Argument(help="Results: .spacy or .jsonl files, or folders of them")
    ],
    output: Annotated[Path, typer.Argument(help="A file, or a new folder for neo4j and brat")],
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            help="csv, xlsx, parquet, graphml, neo4j, label-studio, prodigy, doccano or brat. "
            "Not needed for a name that ends in .csv, .xlsx, .parquet or .graphml.",
        ),
    ] = None,
    uncertain_first: Annotated[
        bool, typer.Option("--uncertain-first", help="Start with the least certain documents")
    ] = False,
    merge: Annotated[str, typer.Option(help="Merge entities by `id` or `name`")] = "id",
    distinct: Annotated[
        bool, typer.Option("--distinct", help="A row or an edge for each fact, with its support")
    ] = False,
    doubtful: Annotated[
        bool,
        typer.Option(
            "--doubtful", help="With --distinct, keep facts that are only denied or hedged"
        ),
    ] = False,
    min_score: Annotated[float, typer.Option(help="Leave out findings that score less")] = 0.0,
    label: Annotated[
        list[str] | None, typer.Option(help="Take only this label. May be repeated.")
    ] = None,
    aliases: Annotated[
        Path | None, typer.Option(help="A table of names that are one entity")
    ] = None,
    likely_aliases: Annotated[
        Path | None, typer.Option(help="Also write a CSV file of names that may be one entity")
    ] = None,
) -> None:
    """Write relations and events as a table, a graph, or pre-annotations to correct."""
    from spacy.vocab import Vocab
    from tqdm import tqdm

    from .. import export as exporting
    from ..export.label_studio import config_path
    from ..export.writers import FACT_FORMATS, choose_format
    from ..inputs.listing import SkippedFiles
    from ..inputs.results import read_results

    format = choose_format(format, output)
    if aliases is None and format in FACT_FORMATS:
        aliases = own_aliases(input)
    check_output(output, [*input, aliases])
    if likely_aliases:
        check_output(likely_aliases, [*input, aliases])
    skipped = SkippedFiles()
    docs = tqdm(read_results(input, Vocab(), skipped), unit=" docs", disable=None, leave=False)
    report = exporting.export(
        docs,
        output,
        format,
        uncertain_first=uncertain_first,
        merge=merge,
        distinct=distinct,
        doubtful=doubtful,
        min_score=min_score,
        labels=label or (),
        aliases=aliases,
        likely_aliases=likely_aliases,
    )
    facts = "" if report.facts is None else f"{report.facts:,} distinct facts from "
    typer.secho(f"✔ Exported {facts}{report.documents:,} documents to {output}", fg="green")
    if format == "label-studio":
        typer.secho(f"✔ Wrote the project's labelling config to {config_path(output)}", fg="green")
    for kind, count in report.lost.most_common():
        typer.secho(f"⚠ {count:,} × {kind}", fg="yellow")
    for note in (*report.notes, *skipped.messages()):
        typer.secho(f"⚠ {note}", fg="yellow")


def own_aliases(inputs: list[Path]) -> Path | None:
    """The alias table that `extract` uses for its folder, so that both give the same names."""
    from ..bulk.folder import ALIASES, RESULTS

    if len(inputs) > 1 or not all((inputs[0] / name).is_file() for name in (ALIASES, RESULTS)):
        return None
    typer.echo(f"Using the names in {inputs[0] / ALIASES}.", err=True)
    return inputs[0] / ALIASES


def check_output(output: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse to replace a file that is read, or results inside a folder that is."""
    for path in filter(None, inputs):
        is_inside = output.resolve().is_relative_to(path.resolve()) and output.exists()
        is_results = output.suffix.lower() in (".spacy", ".jsonl", ".ndjson")
        if is_inside and (is_results or not path.is_dir()):
            raise ValueError(f"{output} is the input. Give another name for the output.")
