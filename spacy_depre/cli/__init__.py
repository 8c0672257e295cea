"""The commands of `python -m spacy depre`, one in each module.

spaCy imports this package for every one of its commands, so each module imports what is slow
inside its function.
"""

from . import (  # noqa: F401
    apply,
    check,
    convert,
    distill,
    ensemble,
    evaluate,
    export,
    extract,
    init_config,
    init_pipeline,
    render,
    review,
)
from .group import app

__all__ = ["app"]
