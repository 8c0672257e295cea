"""What the tree is worth: a sentence component against its twin without syntax."""

import random
from pathlib import Path

import typer

from spacy_depre.pipeline.ensemble import make_ensemble

from .runs import fit, percents, read, score

# The twin was tuned on dev too, where it gained from wider windows between the mentions.
TWIN = {
    "model.syntax": "chain",
    "model.tokens.arc_width": 0,
    "model.head.path_width": 0,
    "model.head.between_width": 128,
}


def main(
    corpus: Path,
    component: str = "eawgcn_relex",
    parser: str = "en_core_web_lg",
    seeds: int = 3,
    share: float = 1.0,
    scored: str = "test",
) -> None:
    """Train on a SHARE of CORPUS/train.spacy, drawn anew for each seed. Prints micro-F1."""
    train, test = (read(corpus / f"{part}.spacy", parser) for part in ("train", scored))
    samples = [
        random.Random(seed).sample(train, round(share * len(train))) for seed in range(seeds)
    ]
    for name, settings in (("with syntax", {}), ("without", TWIN)):
        runs = [
            fit(docs, component, settings, parser=parser, seed=seed)
            for seed, docs in enumerate(samples)
        ]
        print(name, percents([score(nlp, test)["rel_micro_f"] for nlp in runs]), flush=True)
        if share == 1 and seeds > 1:
            print(f"  their ensemble {100 * score(make_ensemble(runs), test)['rel_micro_f']:.1f}")


if __name__ == "__main__":
    typer.run(main)
