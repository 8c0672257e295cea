"""Put a trained extractor into the package, with a calibration in its last layers."""

import shutil
from pathlib import Path

import numpy as np
import srsly
import typer
from safetensors.numpy import load_file, save_file
from spacy.util import load_config

from spacy_depre.ready import EXTRACTOR, FOLDER

# The logits of these two are averaged. Each has a row for each label in each direction.
CLASSIFIERS = ("network.classify.3", "network.classify_local.3")


def main(model: Path, calibration: Path, output: Path = FOLDER) -> None:
    fitted = srsly.read_json(calibration)
    labels = srsly.read_json(model / "labels.json")["inventory"]["labels"]
    slopes, shifts = np.repeat([fitted["scales"][label] for label in labels], 2, axis=0).T
    weights = load_file(model / "weights.safetensors")
    for layer in CLASSIFIERS:
        weights[f"{layer}.weight"] = slopes[:, None] * weights[f"{layer}.weight"]
        weights[f"{layer}.bias"] = slopes * weights[f"{layer}.bias"] + shifts
    config = load_config(model / "config.cfg")
    config["components"][EXTRACTOR]["threshold"] = fitted["thresholds"]

    output.mkdir(parents=True, exist_ok=True)
    config.to_disk(output / "config.cfg")
    for name in ("labels.json", "meta.json"):
        shutil.copyfile(model / name, output / name)
    halves = {name: weight.astype(np.float16) for name, weight in weights.items()}
    save_file(halves, output / "weights.safetensors")
    (output / "weights.safetensors").chmod(0o644)


if __name__ == "__main__":
    typer.run(main)
