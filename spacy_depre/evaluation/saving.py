"""Writing tuned thresholds into a saved pipeline."""

import configparser
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from thinc.api import Config

from ..files import replacing
from ..pipeline.config_names import to_config
from ..pipeline.factories import FACTORIES
from ..ready import is_ready

# These factories decode the labels that a config cannot hold as they are. A user's may not.
DECODING = (*FACTORIES, "relation_ensemble")


def config_path(model: str) -> Path:
    path = Path(model, "config.cfg")
    if is_ready(model):
        raise OSError(
            "--save cannot change the ready pipeline. Make a copy with "
            "`spacy_depre.load('general').to_disk('FOLDER')`, and give that folder."
        )
    if not path.exists():
        raise OSError(
            f"--save changes a pipeline's folder, and {model!r} has no config.cfg. Give the "
            f"folder that `spacy train` wrote, and package it afterwards."
        )
    return path


def save_thresholds(path: Path, tuned: Mapping[str, Mapping[str, Any]]) -> None:
    """Change nothing else, and nothing at all unless the new config reads back as it should."""
    config = Config().from_disk(path, interpolate=False)
    wanted = {
        (name, key): to_config(value)
        if config["components"][name].get("factory") in DECODING
        else value
        for name, settings in tuned.items()
        for key, value in settings.items()
        if key != "before"
    }
    for (name, key), value in wanted.items():
        if key not in config["components"][name]:
            raise ValueError(
                f"{path} is unchanged, because {name} has no setting `{key}` to hold {value}. "
                f"Make it an argument of the component's factory."
            )
        config["components"][name][key] = value
    refusal = ValueError(
        f"{path} is unchanged, because a config cannot hold a label (one with : or =, say) in "
        f"{list(wanted.values())}. Use --tune overall, or rename the label."
    )
    try:
        text = config.to_str(interpolate=False)
        read = Config().from_str(text)["components"]
    except (ValueError, configparser.Error) as error:
        raise refusal from error
    for (name, key), value in wanted.items():
        # A key that starts with @ would be taken for the name of a function to call.
        called = isinstance(value, dict) and any(label.startswith("@") for label in value)
        if called or read[name].get(key) != value:
            raise refusal
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
