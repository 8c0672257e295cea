"""`spacy depre review`: how right the table is, and corrections that stick."""

import signal
import sys
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from .group import command, typed, warn

if TYPE_CHECKING:
    from ..tables.folder import FolderTables

SIZE = 100
PLACES_SHOWN = 5
UNMATCHED = "fits no one fact of the folder, so its verdict was not taken."
EDITED = (
    "has other words than the table, whose own row was accepted. To correct a name, write "
    "`wrong name` under `correct`."
)


@command("review")
def review(
    folder: Annotated[Path, Argument(help="A folder that `extract` wrote.")],
    sheet: Annotated[
        Path | None, Option(metavar="FILE", help="Write rows to judge, as .csv or .xlsx.")
    ] = None,
    size: Annotated[
        int | None, Option(min=1, help=f"The rows of --sheet. By default, {SIZE}.")
    ] = None,
    read: Annotated[
        Path | None,
        Option(metavar="FILE", exists=True, dir_okay=False, help="Take the verdicts of a sheet."),
    ] = None,
    keep: Annotated[
        float | None,
        Option(
            metavar="PERCENT",
            min=0,
            max=100,
            help="Set thresholds so that this share of the table is right. 0 lifts them.",
        ),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="By default, any that is free.")] = 0,
    browser: Annotated[bool, Option(help="Open the app in a browser.")] = True,
) -> None:
    """Judge a folder's facts, to measure the table and to correct it.

    It opens a local app, unless --sheet, --read or --keep is given.
    """
    from ..render.fact_files import table_lock, write_files
    from ..review.session import check_folder
    from ..review.sheet import check_sheet, write_sheet
    from ..tables.folder import Origin, open_folder

    check_folder(folder)
    if sheet:
        check_sheet(sheet)
    elif size:
        raise ValueError("--size is the number of rows of a sheet. Add --sheet FILE.csv.")
    if not (sheet or read or keep is not None):
        _serve(folder, port, browser)
        return
    with table_lock(folder):
        origin = Origin.of(folder)
        if read:
            with open_folder(folder, origin) as opened:
                _read(opened, read)
        try:
            if keep is not None:
                with open_folder(folder, origin) as opened:
                    _keep(opened, keep if keep <= 1 else keep / 100)
        finally:
            if read or keep is not None:
                with open_folder(folder, origin) as opened:
                    summary = write_files(opened)
                typer.echo(f"{summary.files[0]} has {summary.report.facts:,} rows.")
                _print_precision(summary.precision)
        if sheet:
            with open_folder(folder, origin) as opened:
                rows = write_sheet(opened, sheet, size or SIZE)
            typer.secho(f"✔ Wrote {rows:,} rows, drawn at random, to {sheet}", fg="green")
            typer.echo(
                "Under `correct`, write yes or no, or else turned, wrong name, unsure or the right "
                "label. Then run:\n"
                f"  python -m spacy depre review {typed(folder)} --read {typed(sheet)}"
            )


def _serve(folder: Path, port: int, browser: bool) -> None:
    from ..review.api import Api
    from ..review.server import make_server
    from ..review.session import SWITCH_SECONDS, Session

    session = Session(folder)
    server, address = make_server(session, port)
    typer.echo(f"Reading the results in {folder}.", err=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.setswitchinterval(SWITCH_SECONDS)
    with session.running():
        typer.secho(f"✔ Review is at {address}", fg="green", bold=True)
        typer.echo("Each verdict is saved at once. Press Ctrl+C to stop.")
        if browser and sys.stdout.isatty():
            webbrowser.open(address)
        with suppress(KeyboardInterrupt):
            server.run()
        if session.is_behind:
            typer.echo("Bringing the table up to date.", err=True)
    _print_precision(Api(session).precision())


def _read(opened: "FolderTables", path: Path) -> None:
    from ..review.sheet import read_sheet

    answers, repeated, unmatched, edited = read_sheet(opened, path)
    for places, problem in ((unmatched, UNMATCHED), (edited, EDITED)):
        for place in places[:PLACES_SHOWN]:
            warn(f"{place} {problem}")
        if places[PLACES_SHOWN:]:
            warn(f"The same holds for {len(places) - PLACES_SHOWN:,} more rows.")
    if not (answers or repeated):
        remedy = "Is it another folder's?" if unmatched else "Fill in the column `correct`."
        raise ValueError(f"{path} has no verdict on a fact of {opened.folder}. {remedy}")
    counts = [f"{count:,} {answer}" for answer, count in answers.most_common()]
    counts += [f"{repeated:,} known already"] if repeated else []
    typer.secho(f"✔ Read the verdicts: {', '.join(counts)}", fg="green")


def _keep(opened: "FolderTables", target: float) -> None:
    keep = opened.measure.keeping(opened.log, target)
    if (thresholds := keep.thresholds) != opened.log.thresholds():
        opened.log.add([keep])
    typer.secho("✔ Set the thresholds" if thresholds else "✔ No row has to go", fg="green")
    for label, least in thresholds.items():
        typer.echo(f"  {label}: {'left out' if least is None else f'from {least:.3f}'}")


def _print_precision(report: dict[str, Any] | None) -> None:
    from wasabi import table

    from ..tables.precision import describe

    if not report:
        return
    typer.secho(describe(report), bold=True)
    rows = [
        (label, f"{each['precision']:.0%}", "{:.0%} to {:.0%}".format(*each["interval"]))
        + (f"{each['sample']:,}", f"{each['rows']:,}")
        for label, each in report["labels"].items()
        if each["interval"]
    ]
    if len(rows) > 1:
        header = "Label", "Right", "95% interval", "Sample", "Rows"
        typer.echo(table(rows, header=header, divider=True, aligns=[*"lrrrr"]))
    if report["skipped"]:
        typer.echo(f"{report['skipped']:,} drawn rows have no verdict, which widens the interval.")
    if goal := report["next"]:
        typer.echo(
            f"About {goal['verdicts']:,} more verdicts on drawn rows would narrow the interval to "
            f"{goal['width'] * 100:.0f} points."
        )
