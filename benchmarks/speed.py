"""Words a second and peak memory of trained components, beside spaCy's own on the same text.

Each figure comes from a process of its own. Run this on an idle machine.
"""

import multiprocessing
import os
import resource
import time
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, islice
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import spacy
import torch
import typer
from spacy.tokens import Doc

import spacy_depre
from spacy_depre.annotations import all_mentions, set_mentions
from spacy_depre.annotations.docbin import read_docs
from spacy_depre.inputs.documents import DocumentSource
from spacy_depre.pipeline.base import ExtractionPipe
from spacy_depre.pipeline.ensemble import RelationEnsemble
from spacy_depre.pipeline.instances import project
from spacy_depre.training.inputs import without_gold
from spacy_depre.training.sentences import split_sentences

from . import growth

REPEATS = 3
TURNS = 7
TEST_SETS = {
    "scierc-raw": "scierc-raw/test.spacy",
    "cdr-raw": "cdr-test.spacy",
    "cg-raw": "cg-test.spacy",
    "scierc": "scierc/test.spacy",
    "cdr": "cdr-test.spacy",
    "cg": "cg-test.spacy",
}
RUNS = {
    "scierc": ["eawgcn_relex", "dpgcn_relex", "ceon_lstm_relex"],
    "cdr": ["mrgcn_relex"],
    "cg": ["dbrnn_events"],
}
Report = tuple[float, str]
# What makes fresh input, and what is timed on it.
Job = tuple[Callable[[], Any], Callable[[Any], Any]]


def best_rate(
    make: Callable[[], Sequence[Doc]], run: Callable[[Any], Any], repeats: int = REPEATS
) -> float:
    """The fastest of several runs, each on fresh input."""
    rates = []
    for _ in range(repeats):
        docs, started = make(), time.perf_counter()
        rates.append(sum(map(len, run(docs))) / (time.perf_counter() - started))
    return max(rates)


def load(model: str | Path, data: Path) -> tuple[spacy.Language, list[Doc]]:
    nlp = spacy.load(model)
    return nlp, list(islice(read_docs(data, nlp.vocab), 100))


def peak() -> str:
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MiB"


def stock(parser: str, data: Path, names: list[str]) -> Report:
    nlp, docs = load(parser, data)

    def bare() -> list[Doc]:
        return [Doc(nlp.vocab, [t.text for t in d], [bool(t.whitespace_) for t in d]) for d in docs]

    with nlp.select_pipes(enable=names):
        return best_rate(bare, nlp.pipe), peak()


def component(model: Path, data: Path, threads: int) -> Report:
    """On parsed Docs. With one thread, also the whole pipeline on text with given mentions."""
    torch.set_num_threads(threads)
    nlp, docs = load(model, data)
    pipe = next(pipe for _, pipe in nlp.components if isinstance(pipe, ExtractionPipe))

    def parsed() -> list[Doc]:
        return [without_gold(doc, mentions=True) for doc in docs]

    rate = best_rate(parsed, pipe.pipe)
    note = peak()
    if isinstance(last := nlp.pipeline[-1][1], RelationEnsemble):
        note += (
            f"; with all {len(last.members)} members {best_rate(parsed, last.pipe):,.0f} words/s"
        )

    def unparsed() -> list[Doc]:
        fresh = [nlp.make_doc(doc.text) for doc in docs]
        for doc, gold in zip(fresh, docs, strict=True):
            set_mentions(doc, filter(None, (project(span, doc) for span in all_mentions(gold))))
        return fresh

    if threads == 1:
        note += f"; from unparsed text {best_rate(unparsed, nlp.pipe, 1):,.0f} words/s"
    return rate, note


def from_text(model: Path, data: Path, parser: str) -> str:
    """The whole pipeline on text, and its extractor alone on single sentences."""
    nlp, docs = load(model, data)
    texts = [doc.text for doc in docs]
    sentences = [each for doc in docs for each in split_sentences(doc)]
    pipe = next(pipe for _, pipe in nlp.components if isinstance(pipe, ExtractionPipe))
    jobs: dict[str, Job] = {
        "from text": (lambda: texts, nlp.pipe),
        "its extractor, a sentence a Doc": (
            lambda: [without_gold(each, mentions=True) for each in sentences],
            pipe.pipe,
        ),
    }
    return beside_ner(jobs, texts, parser)


def on_news(models: Sequence[str], news: Path, parser: str) -> str:
    texts = [item.record()["text"] for item in islice(DocumentSource([news]).items(), 100)]
    jobs = {name: (lambda: texts, spacy_depre.load(name).pipe) for name in models}
    return beside_ner(jobs, texts, parser)


def beside_ner(own: Mapping[str, Job], texts: Sequence[str], parser: str) -> str:
    """The jobs take turns with `ner` in one process, since a machine's speed drifts."""
    ner = spacy.load(parser, enable=["ner"])
    jobs = {"ner": (lambda: [ner.make_doc(text) for text in texts], ner.pipe), **own}
    turns = [{title: best_rate(*job, 1) for title, job in jobs.items()} for _ in range(TURNS)]
    lines = []
    for title in jobs:
        ratios = sorted(turn[title] / turn["ner"] for turn in turns)
        lines.append(
            f"  {title:32} {median(turn[title] for turn in turns):8,.0f} words/s "
            f"{median(ratios):5.2f}x ner ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        )
    return "\n".join(lines)


def once_a_pair(name: str, parser: str, data: Path) -> Report:
    """A transformer that reads a sentence again for each pair, on the first 50 sentences."""
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    sentences = list(islice((each for doc in load(parser, data)[1] for each in doc.sents), 50))
    started = time.perf_counter()
    for sentence in sentences:
        inside = range(sentence.start, sentence.end)
        mentions = [span for span in all_mentions(sentence.doc) if span.start in inside]
        if texts := [f"{a} [SEP] {b} [SEP] {sentence}" for a, b in combinations(mentions, 2)]:
            with torch.inference_mode():
                model(**tokenizer(texts, padding=True, return_tensors="pt"))
    return sum(map(len, sentences)) / (time.perf_counter() - started), peak()


def apart(measure: Callable[..., Any], *args: Any) -> Any:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(measure, args)


def main(
    corpus: Annotated[
        list[str] | None,
        typer.Option(help="scierc, cdr or cg, each also with -raw. All by default."),
    ] = None,
    parser: str = "en_core_web_lg",
    bert: Annotated[str, typer.Option(help="Empty to skip.")] = "google-bert/bert-base-uncased",
    grow: Annotated[bool, typer.Option(help="Also show how cost grows with the input.")] = True,
    news: Annotated[Path | None, typer.Option(help="Only time --model on these documents.")] = None,
    pipelines: Annotated[list[str], typer.Option("--model")] = ("general",),
) -> None:
    """Time the pipelines that the workflows left in training/, on 100 test documents each."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    if news:
        print(apart(on_news, pipelines, news, parser))
        return
    for name in corpus or TEST_SETS:
        data = Path("corpus", TEST_SETS[name])
        if name.endswith("-raw"):
            for model in sorted(Path("training").glob(f"{name}-*/model-best")):
                print(
                    model.parent.name, apart(from_text, model, data, parser), sep="\n", flush=True
                )
            continue
        jobs: dict[str, tuple[Any, ...]] = {
            "ner": (stock, parser, data, ["ner"]),
            "tok2vec and parser": (stock, parser, data, ["tok2vec", "parser"]),
        }
        for factory in RUNS[name]:
            for model in sorted(Path("training").glob(f"{name}-{factory}*/model-best")):
                for threads in (1, 2):
                    jobs[f"{model.parent.name}, {threads} thread(s)"] = (
                        component,
                        model,
                        data,
                        threads,
                    )
        if bert and name == "scierc":
            jobs["transformer, once a pair"] = (once_a_pair, bert, parser, data)
        rates = {}
        for title, job in jobs.items():
            rates[title], note = apart(*job)
            speed = f"{rates[title]:8,.0f} words/s {rates[title] / rates['ner']:6.3f}x ner"
            print(f"{name:7}{title:44} {speed}  {note}", flush=True)
    if grow:
        growth.main()


if __name__ == "__main__":
    typer.run(main)
