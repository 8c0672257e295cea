"""`spacy depre check`."""

from collections import Counter
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer
from typer import Argument

from .group import Code, command, import_code

STYLES = {"good": ("✔", "green"), "warning": ("⚠", "yellow"), "error": ("✘", "red")}


@command("check", context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def check(
    context: typer.Context,
    config: Annotated[Path, Argument(help="A config for `spacy train`.")],
    code: Code = None,
) -> None:
    """Say what will go wrong in training. Give --paths.train and --paths.dev, as for training."""
    from spacy.cli._util import parse_config_overrides
    from spacy.util import load_config

    from ..checks.diagnosis import counted
    from ..checks.run import check_config

    if not config.is_file():
        raise OSError(f"There is no config at {config}. Write one with `spacy depre init-config`.")
    import_code(code)
    overrides = parse_config_overrides(context.args)
    levels: Counter[str] = Counter()
    for diagnosis in check_config(load_config(config, overrides=overrides, interpolate=False)):
        sign, colour = STYLES[diagnosis.level]
        typer.secho(f"{sign} {diagnosis.message}", fg=colour)
        if diagnosis.remedy:
            typer.echo(indent(diagnosis.remedy, "    "))
        levels[diagnosis.level] += 1
    typer.echo(f"\n{counted(levels['error'], 'error')}, {counted(levels['warning'], 'warning')}.")
    if levels["error"]:
        raise typer.Exit(1)
