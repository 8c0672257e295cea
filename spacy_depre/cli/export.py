"""`spacy depre export`."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .group import command

if TYPE_CHECKING:
    from ..tables import Aliases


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
    from ..verdicts.corrections import read_corrected

    format = choose_format(format, output)
    check_output(output, [*input, aliases])
    if likely_aliases:
        check_output(likely_aliases, [*input, aliases])
    skipped, corrected = SkippedFiles(), Counter[str]()
    docs = read_corrected(input, Vocab(), skipped, corrected)
    report = exporting.export(
        tqdm(docs, unit=" docs", disable=None, leave=False),
        output,
        format,
        uncertain_first=uncertain_first,
        merge=merge,
        distinct=distinct,
        doubtful=doubtful,
        min_score=min_score,
        labels=label or (),
        aliases=own_aliases(input, aliases) if format in FACT_FORMATS else aliases,
        likely_aliases=likely_aliases,
    )
    facts = "" if report.facts is None else f"{report.facts:,} distinct facts from "
    typer.secho(f"✔ Exported {facts}{report.documents:,} documents to {output}", fg="green")
    if format == "label-studio":
        typer.secho(f"✔ Wrote the project's labelling config to {config_path(output)}", fg="green")
    for kind, count in (report.lost + corrected).most_common():
        typer.secho(f"⚠ {count:,} × {kind}", fg="yellow")
    for note in (*report.notes, *skipped.messages()):
        typer.secho(f"⚠ {note}", fg="yellow")


def own_aliases(inputs: list[Path], given: Path | None) -> "Aliases":
    """The aliases that `extract` and `review` use for their folder, so that the names agree."""
    from ..inputs.results import RESULTS
    from ..tables.folder import Origin, folder_aliases
    from ..verdicts.log import VerdictLog

    folder = inputs[0].parent if inputs[0].name == RESULTS else inputs[0]
    if len(inputs) > 1 or not (folder / RESULTS).is_file():
        return given
    if given is None and (given := Origin.of(folder).alias_file(folder)):
        typer.echo(f"Using the names in {given}.", err=True)
    return folder_aliases(given, VerdictLog(folder))


def check_output(output: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse to replace a file that is read, or results inside a folder that is."""
    from ..inputs.results import ALIASES

    for path in filter(None, inputs):
        is_inside = output.resolve().is_relative_to(path.resolve()) and output.exists()
        is_read = output.suffix.lower() in (".spacy", ".jsonl", ".ndjson") or output.name == ALIASES
        if is_inside and (is_read or not path.is_dir()):
            raise ValueError(f"{output} is the input. Give another name for the output.")
