"""Train `name_finder` on open text, as spaCy's NER and a transformer label it together."""

import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import srsly
import typer
from safetensors.numpy import save_file
from spacy.language import Language
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch
from thinc.api import Adam, Config, warmup_linear

from spacy_depre.ml.adapter import get_weights
from spacy_depre.ready import NAME_FINDER, load_base
from spacy_depre.ready.factories import FOLDER
from spacy_depre.training.inputs import without_gold

from .judgements import read_news
from .parses import read_docs
from .texts import OPEN, read_texts
from .variations import Sentence, Variations, as_doc, length, sentences_of

EPOCHS = 20
BATCH_SIZE = 48
# Sentences are sorted by length within so many batches.
POOL = 50
LEARN_RATE = 0.004
DROPOUT = 0.15
# Most of the open text is from Wikipedia, so an epoch reads these sources several times.
REPEATS = {"own": 3, "gum": 2}


def load_teacher(bfloat16: bool) -> Language:
    nlp = load_base("ner")
    nlp.add_pipe("transformer_ner", after="ner", config={"bfloat16": bfloat16})
    return nlp


def read_sentences(teacher: Language, corpora: Path) -> list[Sentence]:
    sources = {"own": [each.text for each in read_news()]}
    sources |= {source: list(read_texts(corpora, source).values()) for source in OPEN}
    found = []
    for source, texts in sources.items():
        docs = read_docs(teacher, texts, f"{source}-taught")
        print(f"{source}: {sum(map(len, docs)):,} words", flush=True)
        found += REPEATS.get(source, 1) * [each for doc in docs for each in sentences_of(doc)]
    return found


def fit(nlp: Language, pipe: Any, sentences: list[Sentence], epochs: int) -> None:
    def example(batch: Sequence[Sentence]) -> Example:
        doc = as_doc(nlp.vocab, batch)
        return Example(without_gold(doc, mentions=False), doc)

    pipe.initialize(lambda: map(example, minibatch(sentences, BATCH_SIZE)), nlp=nlp)
    vary, steps = Variations(sentences), epochs * -(-len(sentences) // BATCH_SIZE)
    rate = warmup_linear(LEARN_RATE, steps // 30, steps)
    optimizer = Adam(rate, beta2=0.99, L2=0.01, use_averages=False)
    for epoch in range(1, epochs + 1):
        losses: dict[str, float] = {}
        started = time.process_time()
        varied = map(vary, random.sample(sentences, len(sentences)))
        for pool in minibatch(varied, POOL * BATCH_SIZE):
            batches = list(minibatch(sorted(pool, key=length), BATCH_SIZE))
            for batch in random.sample(batches, len(batches)):
                pipe.update([example(batch)], drop=DROPOUT, sgd=optimizer, losses=losses)
                optimizer.step_schedules()
        seconds = time.process_time() - started
        print(f"Epoch {epoch}: loss {losses[pipe.name]:.2f}, {seconds:.0f} s", flush=True)


def untrained_finder(nlp: Language) -> Any:
    config = Config().from_disk(FOLDER / "config.cfg")["component"] | {"spans_key": None}
    return nlp.create_pipe("mention_finder", NAME_FINDER, config=config)


def save(pipe: Any, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    srsly.write_json(folder / "labels.json", pipe.label_data)
    halves = {name: weight.astype(np.float16) for name, weight in get_weights(pipe.model).items()}
    save_file(halves, folder / "weights.safetensors")
    (folder / "weights.safetensors").chmod(0o644)


def main(
    corpora: Path,
    output: Path = FOLDER,
    epochs: int = 0,
    seed: int = 0,
    bfloat16: bool = False,
    gpu_id: int = -1,
) -> None:
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    nlp = load_teacher(bfloat16)
    sentences = read_sentences(nlp, corpora)
    fix_random_seed(seed)
    pipe = untrained_finder(nlp)
    fit(nlp, pipe, sentences, epochs or EPOCHS)
    save(pipe, output)


if __name__ == "__main__":
    typer.run(main)
