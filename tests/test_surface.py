"""The public surface. Lines may be added to `surface.txt`, but none may go or change."""

import inspect
import subprocess
import sys
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path

import typer

from spacy_depre.cli import app
from spacy_depre.pipeline.factories import FACTORIES

MODULES = ("spacy_depre", "spacy_depre.render", "spacy_depre.export", "spacy_depre.bulk")


def parameters(name, function):
    yield name
    if callable(function):
        for place, each in enumerate(inspect.signature(function).parameters.values()):
            how = "keyword" if each.kind is each.KEYWORD_ONLY else place
            need = "required" if each.default is each.empty else "optional"
            yield f"{name} {each.name} {how} {need}"


def surface():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            yield from parameters(f"{module.__name__}.{name}", getattr(module, name))
    for point in distribution("spacy_depre").entry_points:
        if point.group != "spacy_cli":
            yield from parameters(f"{point.group} {point.name}", point.load())
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"depre {name} {flag}" for param in command.params for flag in param.opts)


def test_the_surface_is_the_listed_one():
    listed = Path(__file__).with_name("surface.txt").read_text(encoding="utf-8").splitlines()
    assert set(surface()) == set(listed)


def test_being_installed_imports_nothing_slow_until_a_component_is_added():
    code = (
        "import sys, spacy, spacy.cli; spacy.blank('en');"
        "assert not spacy.tokens.Doc.has_extension('relations');"
        "import spacy_depre.cli;"
        "assert not {'scipy', 'networkx', 'pandas', 'ray'} & sys.modules.keys();"
        "assert not {'spacy_depre.pipeline.base', 'spacy_depre.nn.tokens'} & sys.modules.keys();"
        f"[spacy.blank('en').add_pipe(name) for name in {FACTORIES}]"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
