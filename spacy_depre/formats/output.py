"""Dividing documents among output files, and writing those."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path

from spacy.language import Language
from spacy.tokens import DocBin
from tqdm import tqdm

from ..files import replacing_folder
from ..inputs.keys import text_key
from .build import Document, build_docs
from .options import PARTS
from .report import ConversionReport


def plan_files(output: Path, split: str | None) -> dict[Path, float]:
    """Each file to write, with its share of the documents."""
    if split is None:
        if output.suffix != ".spacy" or output.is_dir():
            raise ValueError(
                f"The output {output} must be a file whose name ends in .spacy. A folder needs "
                f"--split."
            )
        return {output: 1.0}
    try:
        shares = [float(share) for share in split.split(",")]
    except ValueError:
        shares = []
    if len(shares) not in (2, 3) or min(shares) <= 0 or not math.isclose(sum(shares), 1):
        raise ValueError(
            f"--split is {split!r}. Give two or three shares that add up to 1, as in 0.8,0.1,0.1."
        )
    if output.suffix == ".spacy" or output.is_file():
        raise ValueError(f"With --split, the output must be a folder, not the file {output}.")
    files = {output / f"{part}.spacy": share for part, share in zip(PARTS, shares, strict=False)}
    if folder := next(filter(Path.is_dir, files), None):
        raise ValueError(f"{folder} is a folder. Remove it, or write to another folder.")
    if (stale := output / "test.spacy") not in files and stale.exists():
        raise ValueError(
            f"{stale} is from another split, and could share documents with this one. Remove "
            f"it, or write to another folder."
        )
    return files


def check_not_read(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    existing = [path for path in outputs if path.exists()]
    for path in inputs if existing else ():
        if path.exists() and any(map(path.samefile, existing)):
            raise ValueError(f"{path} is both an input and an output. Give another output.")


def divide(
    documents: Sequence[Document], shares: Sequence[float], seed: int
) -> list[list[Document]]:
    """A seeded split in which a document's parts, and copies of one text, stay together."""
    groups: dict[str | int, list[int]] = defaultdict(list)
    by_text: dict[str, str | int] = {}
    for i, (draft, _) in enumerate(documents):
        key = text_key(draft.text)
        groups[by_text.setdefault(key, key if draft.group is None else draft.group)].append(i)
    if len(groups) < len(shares):
        raise ValueError(
            f"Cannot split {len(groups)} different documents into {len(shares)} parts. Give more "
            f"documents, or drop --split."
        )
    shuffled = list(groups.values())
    random.Random(seed).shuffle(shuffled)
    parts, start = [], 0
    for later, reached in zip(range(len(shares))[::-1], accumulate(shares), strict=True):
        end = min(max(round(reached * len(shuffled)), start + 1), len(shuffled) - later)
        parts.append([documents[i] for i in sorted(i for g in shuffled[start:end] for i in g)])
        start = end
    return parts


def write_files(
    files: Mapping[Path, Sequence[Document]], nlp: Language, report: ConversionReport
) -> None:
    """Parse and write files of one folder. None is replaced until all are ready."""
    first = next(iter(files))
    with replacing_folder(first.parent) as scratch:
        for path, documents in files.items():
            docs = build_docs(documents, nlp, report)
            bar = tqdm(docs, path.name, len(documents), leave=False, unit=" docs", disable=None)
            DocBin(store_user_data=True, docs=bar).to_disk(scratch / path.name)
