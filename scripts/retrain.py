"""Pick the epochs and the threshold on dev, then train anew on train plus dev."""

import shutil
import subprocess
import sys
from math import ceil
from pathlib import Path
from statistics import fmean
from typing import Annotated

import srsly
import typer
from thinc.api import Config

from spacy_depre.evaluation.saving import save_thresholds
from spacy_depre.files import replacing_folder


def spacy(*args: object) -> None:
    subprocess.run([sys.executable, "-m", "spacy", *map(str, args)], check=True)


def best_epoch(run: Path) -> float:
    log = list(srsly.read_jsonl(run / "log.jsonl"))
    best = max(log, key=lambda row: row["score"])
    return log[-1]["epoch"] * best["step"] / log[-1]["step"]


def join(models: list[Path], output: Path) -> None:
    """Any earlier `output` stays until the new one is whole."""
    with replacing_folder(output.parent) as scratch:
        if len(models) == 1:
            shutil.copytree(models[0], scratch / output.name)
        else:
            spacy("depre", "ensemble", scratch / output.name, *models)


def main(
    context: typer.Context,
    component: str,
    corpus: Path,
    output: Path,
    seed: int = 0,
    members: Annotated[int, typer.Option(min=1, help="How many seeds to average.")] = 1,
    gpu_id: int = -1,
    setting: Annotated[list[str] | None, typer.Option(help="The component's KEY=VALUE.")] = None,
) -> None:
    """CORPUS is a folder with train.spacy and dev.spacy alone. Other flags go to init-config."""
    train, dev, search = corpus / "train.spacy", corpus / "dev.spacy", output / "search"
    settings = [f"--components.{component}.{each}" for each in setting or ()]

    def fit(folder: Path, data: Path, options: list[object], overrides: list[object]) -> list[Path]:
        runs = {each: folder / f"seed{each}" for each in range(seed, seed + members)}
        for each, run in runs.items():
            given = ["--component", component, "--data", data, "--mentions=given", "--seed", each]
            spacy("depre", "init-config", run / "config.cfg", *given, *context.args, *options)
            paths = ["--paths.train", data, "--paths.dev", dev, "--output", run]
            paths += ["--training.logger.output_file", run / "log.jsonl"]
            spacy("train", run / "config.cfg", *paths, "--gpu-id", gpu_id, *settings, *overrides)
        return list(runs.values())

    runs = fit(search, train, [], [])
    join([run / "model-best" for run in runs], search / "model-best")
    spacy("depre", "evaluate", search / "model-best", dev, "--tune", "overall", "--save")
    epochs = max(ceil(fmean(map(best_epoch, runs))), 1)
    tuned = Config().from_disk(search / "model-best" / "config.cfg")
    writer = tuned["nlp"]["pipeline"][-1]
    threshold = tuned["components"][writer]["threshold"]
    typer.echo(f"Retraining for {epochs} epochs, with the threshold {threshold}")

    overrides = [f"--components.{component}.threshold", threshold, "--corpora.dev.limit", 20]
    runs = fit(output, corpus, ["--epochs", epochs], overrides)
    # Dev is now training data and can choose nothing, so the last weights stand as the best.
    join([run / "model-last" for run in runs], output / "model-best")
    save_thresholds(output / "model-best" / "config.cfg", {writer: {"threshold": threshold}})


if __name__ == "__main__":
    app = typer.Typer(add_completion=False)
    app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(main)
    app()
