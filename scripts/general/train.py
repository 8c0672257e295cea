"""Train the ready pipeline's extractor, and save it uncalibrated."""

import random
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import spacy
import srsly
import typer
from safetensors.numpy import save_file
from spacy.language import Language
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam, Config, warmup_linear

from benchmarks import knowledgenet
from spacy_depre.ml.adapter import get_weights
from spacy_depre.pipeline.factories import recipe
from spacy_depre.ready import EXTRACTOR, add_extractor, load_base
from spacy_depre.training.corpus import make_batcher
from spacy_depre.training.inputs import without_gold

from .examples import sentences
from .judgements import JudgedText, from_knowledgenet, read_news, read_verdicts
from .labels import SYMMETRIC, TYPES
from .parses import read_docs
from .texts import FOLDS, OPEN, read_texts

EPOCHS = 12
BATCH_SIZE = 24
LEARN_RATE = 0.004
DROPOUT = 0.3
# Our own news is the only text that is judged for every label, so an epoch reads it twice.
OWN_REPEATS = 2
# It should lean less on names than a model for one corpus.
NAME_DROPOUT = {"model": {"tokens": {"mention_dropout": 0.25}}}
# Calibration flattens the scores, so this rules out no more than a lower one would before.
SCREEN = 0.5
# A chain of words takes the tree's place. The mentions stay the same.
NO_SYNTAX = {
    "model": {
        "syntax": "chain",
        "tokens": {"tag_width": 0, "arc_width": 0},
        "head": {"path_width": 0, "between_width": 128},
    }
}


def judged_texts(corpora: Path, third_fold: bool) -> Iterator[tuple[str, list[JudgedText]]]:
    yield "own", list(read_news())
    for source in OPEN:
        verdicts = read_verdicts(source)
        if source == "folds":
            parts = ("train", "dev") if third_fold else ("train",)
            records = (each for part in parts for each in knowledgenet.read(corpora / FOLDS, part))
            texts = {str(each.id): from_knowledgenet(each) for each in records}
        else:
            every = read_texts(corpora, source) if verdicts else {}
            texts = {name: JudgedText(every[name]) for name in verdicts}
        for name, judged in texts.items():
            judged.verdicts = verdicts.get(name, [])
        yield source, list(texts.values())


def read_examples(
    nlp: Language, corpora: Path, third_fold: bool
) -> tuple[list[Example], list[Example]]:
    """The sentences of our own news, and those of the public texts."""
    own: list[Example] = []
    public: list[Example] = []
    for source, texts in judged_texts(corpora, third_fold):
        examples = own if source == "own" else public
        examples += make_examples(nlp, texts, source)
    return own, public


def make_examples(nlp: Language, texts: list[JudgedText], source: str) -> list[Example]:
    docs = read_docs(nlp, (each.text for each in texts), source)
    found = [each for pair in zip(texts, docs, strict=True) for each in sentences(*pair)]
    print(f"{source}: {len(found):,} sentences, {sum(map(len, found)):,} words", flush=True)
    return [Example(without_gold(doc, mentions=True), doc) for doc in found]


def extractor_block(component: str, labels: Collection[str], *, syntax: bool = True) -> Config:
    """The component's own recipe, for these labels."""
    block = Config(recipe(component)["component"]).merge({} if syntax else NO_SYNTAX)
    block = block.merge(recipe(component).get("behind_names", {})).merge(NAME_DROPOUT)
    types = {label: TYPES[label] for label in sorted(labels)}
    block.update(factory=component, allowed_types=types, symmetric=[SYMMETRIC], screen=SCREEN)
    return block


def fit(nlp: Language, pipe: Any, own: list[Example], public: list[Example], epochs: int) -> None:
    marked = {example.reference for example in own}
    pipe.marks_details = marked.__contains__
    pipe.initialize(lambda: [*own, *public], nlp=nlp)
    examples, epochs = OWN_REPEATS * own + public, epochs or EPOCHS
    batcher = make_batcher(BATCH_SIZE, len(examples))
    steps = epochs * -(-len(examples) // BATCH_SIZE)
    rate = warmup_linear(LEARN_RATE, steps // 15, steps)
    optimizer = Adam(rate, beta2=0.99, L2=0.01, use_averages=False)
    for epoch in range(1, epochs + 1):
        losses: dict[str, float] = {}
        started = time.process_time()
        for batch in batcher(random.sample(examples, len(examples))):
            pipe.update(batch, drop=DROPOUT, sgd=optimizer, losses=losses)
            optimizer.step_schedules()
        seconds = time.process_time() - started
        print(f"Epoch {epoch}: loss {losses[EXTRACTOR]:.2f}, {seconds:.0f} s", flush=True)


def save(folder: Path, block: Config, labels: Any, weights: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    Config({"components": {EXTRACTOR: block}}).to_disk(folder / "config.cfg")
    srsly.write_json(folder / "labels.json", labels)
    meta = {
        "name": "general",
        "description": "Everyday relations between people, organisations, places and dates",
        "author": "spacy_depre",
        "email": "",
        "url": "",
        "license": "CC BY-SA 4.0",
        "performance": {},
    }
    srsly.write_json(folder / "meta.json", meta)
    save_file(weights, folder / "weights.safetensors")


def main(
    corpora: Path,
    output: Path,
    component: str = "eawgcn_relex",
    epochs: int = 0,
    seed: int = 0,
    third_fold: bool = False,
    gpu_id: int = -1,
) -> None:
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    nlp = load_base()
    own, public = read_examples(nlp, corpora, third_fold)
    fix_random_seed(seed)
    block = extractor_block(component, TYPES)
    pipe = add_extractor(nlp, block)
    fit(nlp, pipe, own, public, epochs)
    save(output, block, pipe.label_data, get_weights(pipe.model))


if __name__ == "__main__":
    typer.run(main)
