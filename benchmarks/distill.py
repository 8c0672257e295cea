"""What a student keeps of its teacher's accuracy, how fast it is, and what memory it trains in.

Each command keeps the teacher's labels in its folder, so only its first run is slow.
"""

import os
import random
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import spacy
import torch
import typer
from spacy.cli.train import train
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_depre.annotations.docbin import read_docs, write_docs
from spacy_depre.bulk.run import local_engine
from spacy_depre.cli import app as commands
from spacy_depre.distill.labeller import LabellingJob
from spacy_depre.distill.labelling import as_input
from spacy_depre.distill.report import score, student_records, words_per_second
from spacy_depre.distill.request import Request
from spacy_depre.distill.run import Distillation
from spacy_depre.inputs.documents import DocumentSource
from spacy_depre.pipeline.interfaces import extractor_names
from spacy_depre.training.inputs import without_gold

from .samples import judged_sentences

SCHEMA = Path(__file__).parent / "schemas" / "spouse.yml"

app = typer.Typer(help=__doc__)


def depre(*args: object) -> None:
    if status := commands(list(map(str, args)), standalone_mode=False):
        raise typer.Exit(status)


@app.command()
def spouse(
    corpus: Annotated[Path, typer.Argument(help="The folder with train.spacy and test.spacy.")],
    folder: Path,
    gold: Annotated[list[int], typer.Option(help="How many gold documents to try.")] = (0, 25, 100),
    questions: int = 3000,
    aim: bool = True,
    seed: int = 0,
) -> None:
    """Score zeroshot_relex, its students, and models of the gold documents alone, on test."""
    torch.set_num_threads(1)
    teacher, texts = folder / "teacher", folder / "sentences.jsonl"
    student = folder / f"{'aimed' if aim else 'random'}-{seed}"
    if not teacher.exists():
        write_spouse(corpus, folder)
        depre("init-pipeline", teacher, "--schema", SCHEMA, "--mentions", "given")
    job = LabellingJob(str(teacher), DocumentSource([texts]), 128)
    on_test = Request(job, folder / "on-test", dev=[folder / "test.spacy"], max_minutes=0)
    run = Distillation(on_test, print, print)
    with run.request.locked():
        run.label(local_engine(1))
    test = run.references
    show("zeroshot_relex", test, run.labelled.dev_records())

    for size in gold:
        data = folder / f"gold-{size}.spacy"
        # The test data is no --dev, since that would choose the thresholds.
        budget = ["--max-questions", questions, "--aim" if aim else "--no-aim", "--seed", seed]
        depre("distill", teacher, texts, student, *budget, *(["--data", data] if size else []))
        found = student_records(student / "model-best", test, raw_text=False)
        show(f"student, {size} gold", test, found)
        print(f"{extractor_speed(student / 'model-best', test):,.0f} words/s without the parser")
        if size:
            config = folder / "alone" / "config.cfg"
            options = ["--component", "eawgcn_relex", "--mentions", "given", "--seed", seed]
            depre("init-config", config, "--data", data, *options)
            paths = {"paths.train": str(data), "paths.dev": str(data), "corpora.dev.limit": 1}
            train(config, config.parent, overrides=paths | {"training.eval_frequency": 10**6})
            found = student_records(config.parent / "model-last", test, raw_text=False)
            show(f"{size} gold alone", test, found)


@app.command()
def cg(
    teacher: Annotated[str, typer.Argument(help="A pipeline that was trained on CG.")],
    archive: Annotated[Path, typer.Argument(help="bionlp-st-2013-cg.tar.gz")],
    corpus: Annotated[Path, typer.Argument(help="The folder with train.spacy and dev.spacy.")],
    test: Annotated[Path, typer.Argument(help="The official dev set.")],
    folder: Path,
) -> None:
    """Teach on CG's test texts, which have entities but no events, and score both pipelines."""
    texts, student = folder / "unlabelled.spacy", folder / "student"
    if not texts.exists():
        depre("convert", archive, texts, "--format", "brat", "--include", "*/original-data/test/*")
    gold = ["--data", corpus / "train.spacy", "--dev", corpus / "dev.spacy"]
    depre("distill", teacher, texts, student, *gold)
    for model in (teacher, student / "model-best"):
        depre("evaluate", model, test)


@app.command()
def memory(teacher: str, texts: Path, folder: Path, docs: int = 100, steps: int = 500) -> None:
    """The peak memory of as many steps of training on `docs` documents, and on ten times that."""
    for count in (docs, 10 * docs):
        depre("distill", teacher, texts, folder, "--max-docs", count, "--no-train")
        words = sum(map(len, read_docs(folder / "taught", Vocab())))
        options = f"--training.max_steps {steps} --training.eval_frequency {steps}".split()
        command = [sys.executable, "-m", "spacy", "train", str(folder / "config.cfg"), *options]
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
        if status:
            raise ChildProcessError(f"Training on {count} documents failed.")
        print(f"=> {words:,} words: {usage.ru_maxrss / 1024:,.0f} MB", flush=True)


def write_spouse(corpus: Path, folder: Path) -> None:
    """Only sentences with judged pairs. The gold documents are not among those of the texts."""
    docs = list(read_docs(corpus / "train.spacy", Vocab()))
    random.Random(0).shuffle(docs)
    for size in (25, 100):
        write_docs(folder / f"gold-{size}.spacy", judged_sentences(docs[:size]))
    write_docs(folder / "test.spacy", judged_sentences(read_docs(corpus / "test.spacy", Vocab())))
    with (folder / "sentences.jsonl").open("w", encoding="utf-8") as lines:
        for sentence in judged_sentences(docs[100:]):
            print(as_input(sentence, raw_text=False).data, file=lines)


def show(name: str, references: Sequence[Doc], records: Sequence[dict[str, Any]]) -> None:
    scores = score(references, records, ["relations"])
    low, high = scores["intervals"]["rel_micro_f"]
    shown = "  ".join(f"{m.upper()} {100 * scores[f'rel_micro_{m}']:4.1f}" for m in "prf")
    speed = f"{words_per_second(records)['cpu']:,.0f} words/s"
    print(f"=> {name:20}{shown} ({100 * low:.1f} to {100 * high:.1f})  {speed}", flush=True)


def extractor_speed(model: Path, references: Sequence[Doc]) -> float:
    """Words in a second of CPU time, on Docs that have their parse and mentions."""
    nlp = spacy.load(model)
    others = [name for name in nlp.pipe_names if name not in extractor_names(nlp)]
    docs = [
        Doc(nlp.vocab).from_bytes(without_gold(d, mentions=True).to_bytes()) for d in references
    ]
    started = time.process_time()
    list(nlp.pipe(docs, disable=others))
    return sum(map(len, docs)) / (time.process_time() - started)


if __name__ == "__main__":
    app()
