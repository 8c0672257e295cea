"""How fast `extract` is beside `nlp.pipe`, what a second run costs, and how its memory grows.

    python -m benchmarks.extract MODEL TEXTS [--documents 1000 10000] [--words 400] [--workers 2]

Each document is a text file of lines drawn at random from the documents at TEXTS. For each number
of them there is a first run with one worker, one with several, and another after ten are added.
Their times include start-up. `nlp.pipe` reads some of the same documents before and after the
first run, since a machine's speed drifts. Needs Linux or macOS, and an idle machine.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

ADDED = 10
# A child's peak memory is at least its parent's, so this process does not import spaCy.
LIST_LINES = """
import sys
from pathlib import Path
from spacy_depre.inputs.documents import DocumentSource
for item in DocumentSource([Path(sys.argv[1])]).items():
    print(item.record()["text"])
"""
TIME_PIPE = """
import sys, time
from pathlib import Path
import spacy_depre
texts = [path.read_text("utf-8") for path in sorted(Path(sys.argv[1]).iterdir())[:1100]]
nlp = spacy_depre.load(sys.argv[2])
list(nlp.pipe(texts[:100]))
began = time.perf_counter()
count = sum(1 for _ in nlp.pipe(texts[100:]))
print((time.perf_counter() - began) / count)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.mebibytes:,.0f} MiB"


def write_documents(folder: Path, numbers: range, lines: Sequence[str], words: int) -> None:
    for number in numbers:
        chance, drawn = random.Random(number), []
        while sum(len(line.split()) for line in drawn) < words:
            drawn.append(chance.choice(lines))
        text = "\n\n".join([f"Report {number}", *drawn])
        (folder / f"{number}.txt").write_text(text, encoding="utf-8")


def run(program: str, *arguments: str | Path) -> str:
    command = [sys.executable, "-X", "utf8", "-c", program, *map(str, arguments)]
    return subprocess.check_output(command, encoding="utf-8")


def extract(documents: Path, model: str, workers: int = 1) -> Cost:
    command = [sys.executable, "-m", "spacy", "depre", "extract", str(documents)]
    command += [f"{documents}-{workers}", "--model", model, "--n-process", str(workers)]
    log, began = documents.with_name("log"), time.perf_counter()
    with log.open("wb") as stream:
        process = subprocess.Popen(command, stdout=stream, stderr=stream)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(log.read_text(encoding="utf-8"))
    unit = 2**20 if sys.platform == "darwin" else 2**10
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - began, cpu_seconds, usage.ru_maxrss / unit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", help="a pipeline's folder or package name")
    parser.add_argument("texts", help="a file, folder or archive of documents")
    parser.add_argument("--documents", type=int, nargs="+", default=[1_000, 10_000])
    parser.add_argument("--words", type=int, default=400, help="in a document")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    listed = run(LIST_LINES, options.texts)
    lines = [line for line in listed.splitlines() if 0 < len(line.split()) <= options.words]
    for count in options.documents:
        with tempfile.TemporaryDirectory() as folder:
            (documents := Path(folder, "in")).mkdir()
            write_documents(documents, range(count), lines, options.words)
            before = float(run(TIME_PIPE, documents, options.model))
            first = extract(documents, options.model)
            piped = count * (before + float(run(TIME_PIPE, documents, options.model))) / 2
            several = extract(documents, options.model, options.workers)
            write_documents(documents, range(count, count + ADDED), lines, options.words)
            second = extract(documents, options.model)
        hours = [each.seconds / count * 1e6 / 3600 for each in (first, several)]
        print(
            f"{count:,} documents: {first}, {piped / first.seconds:.0%} of the speed of nlp.pipe\n"
            f"{options.workers} workers: {several.seconds:.1f} s, "
            f"{first.seconds / several.seconds:.2f} times as fast\n"
            f"A million: {hours[0]:.1f} hours, or {hours[1]:.1f}\n{ADDED} more: {second}"
        )
        wall, cpu = second.seconds / first.seconds, second.cpu_seconds / first.cpu_seconds
        print(f"That is {wall:.1%} of the time, and {cpu:.1%} of the CPU time.", flush=True)


if __name__ == "__main__":
    main()
