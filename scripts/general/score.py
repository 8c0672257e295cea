"""Score the packaged model on KnowledgeNet's fourth fold, which nothing was trained or tuned on."""

from pathlib import Path

import srsly
import typer

from benchmarks import knowledgenet
from spacy_depre.ready import FOLDER, load_ready

from .calibrate import fold_outcomes


def main(corpora: Path, calibration: Path, output: Path) -> None:
    """At the thresholds that it ships with, and at the one with the best F1 on the third fold."""
    fitted = srsly.read_json(calibration)
    outcomes = fold_outcomes(load_ready(FOLDER), corpora, "test")
    shipped = knowledgenet.scores_at(outcomes, fitted["thresholds"])
    best = knowledgenet.scores_at(outcomes, fitted["best_threshold"])
    for name, each in {**shipped["labels"], "all": shipped, "all, best on dev": best}.items():
        print(f"{name:<18}", *(f"{key.upper()} {100 * each[key]:5.1f}" for key in "prf"))
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_json(output, {**shipped, "best_on_dev": best})


if __name__ == "__main__":
    typer.run(main)
