"""The entailment model's questions a second, in CPU time on one thread, and its errors.

The questions are a sample of those that the `general` schema has for a folder of .txt files. The
systems take turns, so that other work on the machine weighs on all alike.
"""

import random
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

import numpy as np
import spacy
import torch
import typer
from spacy.util import minibatch

from spacy_depre.teachers.answers import Model, Question
from spacy_depre.teachers.assembly import add_teachers
from spacy_depre.teachers.entailment import Entailment
from spacy_depre.teachers.factories import ENTAILMENT_MODEL
from spacy_depre.teachers.schema import read_schema

ARTICLES = 20
QUESTIONS_A_TURN = 100
# Too high for a joint question to spare the single ones, and too low to call for any more.
UNDECIDED = 0.02


def questions_about(paths: Sequence[Path]) -> list[Question]:
    nlp, asked = spacy.load("en_core_web_sm"), list[Question]()

    def note(questions: Sequence[Question]) -> list[float]:
        asked.extend(questions)
        return [UNDECIDED] * len(questions)

    teachers: Any = add_teachers(
        nlp, read_schema("general"), {"zeroshot_relex": {}}, mentions="parser"
    )
    teachers[0].entailment = note
    for path in paths:
        nlp(path.read_text(encoding="utf-8"))
    return asked


def of_checkout(checkout: Path) -> Model:
    """Release 0.2.0's class, without the rest of its package, whose factories have our names."""
    for name, folder in (("release", "spacy_depre"), ("release.teachers", "spacy_depre/teachers")):
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [str(checkout / folder)]
    statements: Any = sys.modules.setdefault(
        "release.teachers.statements", ModuleType("statements")
    )
    statements.Question = Question
    return import_module("release.teachers.entailment").Entailment(ENTAILMENT_MODEL, "float32")


def main(
    folder: Path,
    release: Annotated[
        Path | None, typer.Option(help="A checkout of 0.2.0 to compare with.")
    ] = None,
    smaller: Annotated[str | None, typer.Option(help="A model to try as a first stage.")] = None,
    size: int = 300,
    seed: int = 0,
) -> None:
    torch.set_num_threads(1)
    chance = random.Random(seed)
    questions = questions_about(chance.sample(sorted(folder.glob("*.txt")), ARTICLES))
    questions = chance.sample(questions, size)
    exact = of_checkout(release) if release else Entailment(ENTAILMENT_MODEL, "float32")
    systems = {"float32": exact, "int8": Entailment(ENTAILMENT_MODEL, "int8")}
    if smaller:
        systems["smaller"] = Entailment(smaller)
    answers, seconds = defaultdict(list), defaultdict(float)
    for turn in minibatch(questions, QUESTIONS_A_TURN):
        for name, system in systems.items():
            started = time.process_time()
            answers[name] += system(turn)
            seconds[name] += time.process_time() - started
    wanted = np.array(answers["float32"])
    print(f"{size} questions, of which float32 answers {sum(wanted >= 0.5)} with yes")
    for name, found in answers.items():
        differ = sum((np.array(found) >= 0.5) != (wanted >= 0.5))
        gain = seconds["float32"] / seconds[name]
        print(
            f"{name:8}{size / seconds[name]:6.1f} a second, {gain:.2f} times; "
            f"mean error {np.nanmean(abs(found - wanted)):.4f}; {differ} decisions differ"
        )
    for floor in (0.01, 0.03, 0.1, 0.3) if smaller else ():
        passed = np.array(answers["smaller"]) >= floor
        gain = seconds["int8"] / (seconds["smaller"] + passed.mean() * seconds["int8"])
        lost = sum(~passed & (wanted >= 0.5))
        print(f"two stages from {floor}: {gain:.2f} times int8 alone, and {lost} yeses lost")


if __name__ == "__main__":
    typer.run(main)
