"""Train the configs in configs/paper, each for as long as a time limit allows, and score them."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.cli.train import train
from spacy.training import Example

from spacy_depre.annotations.docbin import read_docs
from spacy_depre.training.corpus import make_batcher

from .runs import score

CONFIGS = Path(__file__).parents[1] / "configs" / "paper"
SEMEVAL = ("semeval", ["rel_macro_f"])
RUNS = {
    "eawgcn_relex": SEMEVAL,
    "dpgcn_relex": SEMEVAL,
    "ceon_lstm_relex": SEMEVAL,
    "mrgcn_relex": ("cdr", ["rel_micro_f"]),
    "dbrnn_events": ("cg", ["event_trigger_f", "event_argument_f", "event_whole_f"]),
}


@spacy.registry.batchers("benchmarks.batch_for.v1")
def batch_for(size: int, seconds: float) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """The usual batches, and none once `seconds` of CPU time have passed since the first."""
    batches, deadline = make_batcher(size), cache(lambda: time.process_time() + seconds)
    return lambda examples: takewhile(lambda _: time.process_time() < deadline(), batches(examples))


def main(
    corpora: Annotated[Path, typer.Argument(help="Where the workflows left their corpora.")],
    folder: Path,
    component: Annotated[list[str] | None, typer.Option(help="All by default.")] = None,
    data: Annotated[str | None, typer.Option(help="Another corpus, such as phee.")] = None,
    minutes: float = 30,
    parser: str = "en_core_web_lg",
    gpu_id: int = -1,
) -> None:
    """The best checkpoint on dev is scored on test, with the mentions given."""
    for name in component or RUNS:
        corpus, measures = data or RUNS[name][0], RUNS[name][1]
        started = time.process_time()
        paths = {f"paths.{p}": str(corpora / corpus / f"{p}.spacy") for p in ("train", "dev")}
        batcher = {
            "training.batcher.@batchers": "benchmarks.batch_for.v1",
            "training.batcher.seconds": 60 * minutes,
        }
        overlaps = {} if corpus == "semeval" else {f"components.{name}.spans_key": "sc"}
        overrides = paths | {"paths.parser": parser} | batcher | overlaps
        train(CONFIGS / f"{name}.cfg", folder / name, use_gpu=gpu_id, overrides=overrides)
        taken = (time.process_time() - started) / 60
        nlp = spacy.load(folder / name / "model-best")
        test = corpora / corpus / "test.spacy"
        test = test if test.exists() else corpora / f"{corpus}-test.spacy"
        scores = score(nlp, list(read_docs(test, nlp.vocab)))
        shown = ", ".join(f"{measure} {100 * scores[measure]:.1f}" for measure in measures)
        print(f"=> {name} on {corpus}: {shown}, after {taken:.0f} minutes", flush=True)


if __name__ == "__main__":
    typer.run(main)
