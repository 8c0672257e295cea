"""Train a sentence model on KnowledgeNet alone, behind the ready pipeline's parser and resolvers.

It learns from folds 1 and 2, takes its threshold from the third, and is scored on the fourth.
"""

from pathlib import Path

import spacy
import srsly
import typer
from spacy.util import fix_random_seed

from benchmarks import knowledgenet
from spacy_depre.ready import EXTRACTOR, add_extractor, load_base

from .calibrate import best_threshold, fold_outcomes
from .judgements import from_knowledgenet
from .texts import FOLDS
from .train import extractor_block, fit, make_examples


def main(
    corpora: Path,
    run: str,
    component: str = "eawgcn_relex",
    syntax: bool = True,
    epochs: int = 0,
    seed: int = 0,
    gpu_id: int = -1,
) -> None:
    """Leave training/RUN/model-best and metrics/RUN.json."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    nlp = load_base()
    texts = list(map(from_knowledgenet, knowledgenet.read(corpora / FOLDS, "train")))
    examples = make_examples(nlp, texts, "folds")
    fix_random_seed(seed)
    labels = {fact.label for each in texts for fact in each.facts}
    pipe = add_extractor(nlp, extractor_block(component, labels, syntax=syntax))
    fit(nlp, pipe, [], examples, epochs)

    dev, test = (fold_outcomes(nlp, corpora, part) for part in ("dev", "test"))
    threshold = pipe.threshold = best_threshold(dev)
    nlp.get_pipe_config(EXTRACTOR)["threshold"] = threshold
    scores = knowledgenet.scores_at(test, threshold)
    scores |= {"threshold": threshold, "dev_f": knowledgenet.scores_at(dev, threshold)["f"]}
    print(f"{run}: {100 * scores['dev_f']:.1f} F1 on dev, and {100 * scores['f']:.1f} on test")
    for folder in (Path("training", run), Path("metrics")):
        folder.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(Path("training", run, "model-best"))
    srsly.write_json(Path("metrics", f"{run}.json"), scores)


if __name__ == "__main__":
    typer.run(main)
