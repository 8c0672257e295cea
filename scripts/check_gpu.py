"""Train every component on a GPU, save it, and compare its results there with those on the CPU.

It uses the fictional news in assets/, and ends with status 1 if a component fails the check.
"""

import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import srsly
import typer

from spacy_depre.pipeline.factories import FACTORIES

ASSETS = Path(__file__).parents[1] / "assets"
NEWS = ASSETS / "company_news.jsonl"
TOLERANCE = 0.02
# A parse or a score near its threshold may tip either way, so a few findings may differ.
LEAST_AGREEMENT = 0.95

Scores = dict[str, float]


def spacy(*args: object) -> None:
    subprocess.run([sys.executable, "-m", "spacy", *map(str, args)], check=True)


def train(folder: Path, corpus: Path, gpu_id: int, options: list[object]) -> Path:
    config, data = folder / "config.cfg", corpus / "train.spacy"
    components = [f"--component={name}" for name in FACTORIES]
    spacy("depre", "init-config", config, "--data", data, *components, *options)
    paths = ["--paths.train", data, "--paths.dev", corpus / "dev.spacy", "--output", folder]
    spacy("train", config, *paths, "--gpu-id", gpu_id)
    return folder / "model-last"


def findings(model: Path, gpu_id: int) -> dict[str, Scores]:
    """For each component, the score of all that it finds. Mentions count as scoring 1."""
    output = model.with_suffix(".jsonl")
    flags = ["--lines", "--overwrite", "--gpu-id", gpu_id]
    spacy("depre", "apply", model, ASSETS / "unseen.txt", output, *flags)
    found: dict[str, Scores] = defaultdict(dict)
    for number, record in enumerate(srsly.read_jsonl(output)):
        found["mentions"] |= {f"{number} {place(span)}": 1.0 for span in record.get("spans", ())}
        for each in (*record.get("relations", ()), *record.get("events", ())):
            spans = each.get("args") or [each["trigger"]]
            key = f"{number} {each['label']} {[*map(place, spans)]}"
            found[each["source"]][key] = each["score"]
    return found


def place(span: dict[str, object]) -> str:
    return f"{span['start']}:{span['end']} {span.get('label')}"


def agrees(model: Path, gpu_id: int, components: list[str]) -> bool:
    on_gpu, on_cpu = findings(model, gpu_id), findings(model, -1)
    passed = []
    for name in components:
        one, other = on_gpu[name], on_cpu[name]
        alike = sum(abs(one[key] - other[key]) <= TOLERANCE for key in one.keys() & other.keys())
        total = len(one.keys() | other.keys())
        passed.append(total > 0 and alike >= LEAST_AGREEMENT * total)
        print(f"{'ok' if passed[-1] else 'FAILED':7}{name}: {alike} of {total} findings agree")
    return all(passed)


def main(
    gpu_id: Annotated[int, typer.Option(help="With -1, this checks only the script.")] = 0,
    parser: str = "en_core_web_lg",
    epochs: int = 12,
    transformer: Annotated[str, typer.Option(help="Empty to skip.")] = "FacebookAI/roberta-base",
    zeroshot: Annotated[bool, typer.Option(help="Also check zeroshot_relex.")] = True,
    entailment: Annotated[str, typer.Option(help="Its model, if not the default.")] = "",
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, passed = Path(scratch), []
        corpus, options = folder / "corpus", ["--parser", parser]
        spacy("depre", "convert", NEWS, corpus, "--split", "0.9,0.1", *options)
        runs: dict[str, list[str]] = {"vectors": []}
        if transformer:
            runs["transformer"] = ["--transformer", transformer]
        for name, flags in runs.items():
            model = train(folder / name, corpus, gpu_id, [*options, "--epochs", epochs, *flags])
            passed.append(agrees(model, gpu_id, ["mentions", *FACTORIES]))
        if zeroshot:
            options += ["--model", entailment] if entailment else []
            spacy("depre", "init-pipeline", folder / "teacher", "--schema", "general", *options)
            passed.append(agrees(folder / "teacher", gpu_id, ["zeroshot_relex"]))
    raise typer.Exit(not all(passed))


if __name__ == "__main__":
    typer.run(main)
