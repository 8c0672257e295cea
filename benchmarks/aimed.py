"""Aimed questions against random documents, with as many questions for each.

The folder keeps every answer, so only the first run of a seed pays for its questions.
"""

import random
import tarfile
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import srsly
import torch
import typer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_depre.distill.report import score, student_records
from spacy_depre.inputs.results import read_documents

from .distill import depre

SCHEMA = Path(__file__).parent / "schemas" / "news.yml"
# So many general articles of up to so many words are mixed with all those about acquisitions.
GENERAL, LONGEST = 900, 800
# Of the mix, so many are for the test, and so many for the random arm, which never needs more.
TEST, RANDOM = 110, 150

app = typer.Typer(help=__doc__)


@app.command()
def news(
    corpora: Annotated[Path, typer.Argument(help="The folder with spouse and acquisitions.")],
    folder: Path,
    questions: int = 2000,
    test_size: Annotated[int, typer.Option(max=TEST)] = TEST,
    seed: Annotated[list[int], typer.Option()] = (0, 1),
) -> None:
    """Each student's agreement with the teacher on articles that the teacher labelled whole."""
    torch.set_num_threads(1)
    teacher = folder / "teacher"
    if not teacher.exists():
        write_news(corpora, folder, test_size)
        depre("init-pipeline", teacher, "--schema", SCHEMA, "--component", "zeroshot_relex")
    labelled = folder / "test-labels.jsonl"
    depre("apply", teacher, folder / "test.jsonl", labelled, "--resume")
    test = list(read_documents(labelled, Vocab()))
    for own in seed:
        for arm, flag in (("random", "--no-aim"), ("aimed", "--aim")):
            student = folder / f"{arm}-{own}"
            options = ["--max-questions", questions, "--seed", own, flag]
            depre("distill", teacher, folder / f"{arm}.jsonl", student, *options)
            show(student, test)


def write_news(corpora: Path, folder: Path, test_size: int) -> None:
    with zipfile.ZipFile(corpora / "spouse" / "brat_spouse.zip") as archive:
        names = (name for name in archive.namelist() if name.startswith("spouse/train/"))
        general = sorted({archive.read(name).decode() for name in names if name.endswith(".txt")})
    with tarfile.open(corpora / "acquisitions" / "acquisitions.tar.gz") as tar:
        files = (tar.extractfile(each) for each in tar if "docs/" in each.name)
        deals = sorted({file.read().decode(errors="replace") for file in files if file})
    general = [text for text in general if len(text.split()) <= LONGEST]
    texts = random.Random(0).sample(general, GENERAL) + deals
    random.Random(0).shuffle(texts)
    folder.mkdir(parents=True, exist_ok=True)
    parts = texts[:test_size], texts[TEST : TEST + RANDOM], texts[TEST + RANDOM :]
    for name, own in zip(("test", "random", "aimed"), parts, strict=True):
        srsly.write_jsonl(folder / f"{name}.jsonl", ({"text": text} for text in own))


def show(student: Path, test: Sequence[Doc]) -> None:
    scores = score(
        test, student_records(student / "model-best", test, raw_text=True), ["relations"]
    )
    examples = srsly.read_json(student / "report.json")["examples"]["relations"]
    low, high = scores["intervals"]["rel_micro_f"]
    shown = "  ".join(f"{m.upper()} {100 * scores[f'rel_micro_{m}']:4.1f}" for m in "prf")
    print(f"=> {student.name:10}{shown} ({100 * low:.1f} to {100 * high:.1f})", flush=True)
    for label, row in scores["rel_per_type"].items():
        taught = examples.get(label, 0)
        print(f"=>   {label:10} F {100 * row['f']:4.1f} of {row['gold']}, from {taught} examples")


if __name__ == "__main__":
    app()
