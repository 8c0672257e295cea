"""The `spacy depre` group, and how its commands report bad input."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, ParamSpec

import typer
from spacy.cli import app as spacy_app
from spacy.util import import_file

from ..annotations import register_extensions
from ..checks.bad_input import is_bad_input

P = ParamSpec("P")

app = typer.Typer(name="depre", help="Relation and event extraction.", no_args_is_help=True)
spacy_app.add_typer(app)

Code = Annotated[
    Path | None,
    typer.Option(
        "--code", "-c", exists=True, dir_okay=False, help="Python file with custom components."
    ),
]

# The options of every command that runs a pipeline over documents.
Lines = Annotated[
    bool, typer.Option("--lines", help="Each line of a text file is a document, not each file.")
]
TextColumn = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The column or JSON key of the texts. By default, `text`."),
]
IdColumn = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The column or JSON key of the ids. By default, `id`."),
]
GpuId = Annotated[int, typer.Option("--gpu-id", "-g", min=-1, help="A GPU, or -1 for none.")]
BatchSize = Annotated[
    int, typer.Option("--batch-size", "-b", min=1, help="The most documents in a batch.")
]
Ray = Annotated[bool, typer.Option("--ray", help="Run on Ray Data, on this machine.")]
RayAddress = Annotated[str | None, typer.Option(help="Run on the Ray cluster at this address.")]

# The exit status of a run that is finished, but for some documents.
SOME_FAILED = 3


def warn(message: str) -> None:
    typer.secho(f"⚠ {message}", fg="yellow", err=True)


def typed(path: Path) -> str:
    """A path as it is typed in a command, in any shell."""
    return f'"{path}"' if " " in str(path) else str(path)


def import_code(path: Path | None) -> None:
    if path is not None:
        import_file("python_code", path)


def command(name: str, **settings: Any) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """Add a command. Bad input ends it with a message and status 1, and a bug with a traceback."""

    def register(function: Callable[P, None]) -> Callable[P, None]:
        @wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> None:
            register_extensions()
            try:
                function(*args, **kwargs)
            except Exception as error:
                if not is_bad_input(error):
                    raise
                typer.secho(f"✘ {error}", fg="red", err=True)
                raise typer.Exit(1) from error

        return app.command(name, **settings)(run)

    return register
