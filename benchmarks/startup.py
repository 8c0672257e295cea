"""The seconds that the installed package adds to spaCy's start. Run this on an idle machine."""

import compileall
import subprocess
import sys
from pathlib import Path
from statistics import median

import spacy_depre

RUNS = 5
# The entry points that each start loads.
STARTS = {'spacy.blank("en")': "spacy_factories", "python -m spacy --help": "spacy_cli"}
# Importing spaCy varies by more than the figure, so the clock starts after it.
PROBE = """
import gc, sys, time
from importlib.metadata import distribution

import spacy

points = distribution("spacy_depre").entry_points.select(group=sys.argv[1])
gc.collect()
started = time.perf_counter()
for point in points:
    point.load()
print(time.perf_counter() - started)
"""


def main() -> None:
    # pip compiles a wheel as it installs it, but not a checkout.
    compileall.compile_dir(Path(spacy_depre.__file__).parent, quiet=1)
    for start, group in STARTS.items():
        command = [sys.executable, "-c", PROBE, group]
        seconds = [float(subprocess.check_output(command)) for _ in range(RUNS)]
        print(f"{start:24}{median(seconds):.3f} s ({min(seconds):.3f} to {max(seconds):.3f})")


if __name__ == "__main__":
    main()
