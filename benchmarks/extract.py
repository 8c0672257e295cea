"""What a second run of `extract` costs, and how its memory goes with the number of documents.

    python -m benchmarks.extract MODEL TEXTS [--documents 1000 10000] [--words 400]

Each document is a text file of lines drawn at random from the documents at TEXTS. For each number
of them there is a first run, and another after ten are added. Both have one worker, and their
times include start-up. Needs Linux or macOS.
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


def extract(documents: Path, model: str) -> Cost:
    command = [sys.executable, "-m", "spacy", "depre", "extract", str(documents)]
    command += [str(documents.with_name("out")), "--model", model, "--n-process", "1"]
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
    options = parser.parse_args()
    listed = subprocess.check_output(
        [sys.executable, "-X", "utf8", "-c", LIST_LINES, options.texts], encoding="utf-8"
    )
    lines = [line for line in listed.splitlines() if 0 < len(line.split()) <= options.words]
    for count in options.documents:
        with tempfile.TemporaryDirectory() as folder:
            (documents := Path(folder, "in")).mkdir()
            write_documents(documents, range(count), lines, options.words)
            first = extract(documents, options.model)
            write_documents(documents, range(count, count + ADDED), lines, options.words)
            second = extract(documents, options.model)
        print(f"{count:,} documents: {first}\n{ADDED} more: {second}")
        wall, cpu = second.seconds / first.seconds, second.cpu_seconds / first.cpu_seconds
        print(f"That is {wall:.1%} of the time, and {cpu:.1%} of the CPU time.", flush=True)


if __name__ == "__main__":
    main()
