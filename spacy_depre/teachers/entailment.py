"""A model from `transformers` that says whether a premise entails a hypothesis."""

import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from thinc.api import get_torch_default_device
from tqdm import tqdm

from .answers import Memo, Question
from .speedups import quantize, skip_unused_work

# A CPU is fastest while a batch's states fit its cache.
CPU_BATCH_PIECES = 512
GPU_BATCH_PIECES = 16_384
MAX_PIECES = 512
REMEMBERED = 200_000


class Entailment:
    """Called with (premise, hypothesis) pairs, it gives each one's probability of entailment.

    A pair that is too long for the model gets NaN, as truncation could remove an argument.
    `memo` has the answers so far, and `asked` counts the questions that reached the model.
    """

    def __init__(self, name: str, precision: str = "auto", revision: str | None = None) -> None:
        self.device = get_torch_default_device()
        self.precision = fastest_precision(self.device) if precision == "auto" else precision
        if self.precision == "int8" and self.device.type != "cpu":
            raise ValueError('The precision "int8" is for CPUs. On a GPU, set it to "auto".')
        dtype = torch.bfloat16 if self.precision == "bfloat16" else torch.float32
        self.tokenizer, self.model, self.revision = _load(name, revision, dtype)
        self.entailed = _entailment_index(name, self.model.config.id2label)
        self.max_pieces = min(
            MAX_PIECES,
            self.tokenizer.model_max_length,
            getattr(self.model.config, "max_position_embeddings", MAX_PIECES),
        )
        skip_unused_work(self.model)
        if self.precision == "int8":
            quantize(self.model)
        self.model.to(self.device)
        self.memo: Memo[float] = Memo(REMEMBERED)
        self.asked = 0

    def __call__(self, questions: Sequence[Question]) -> list[float]:
        answers = {question: self.memo.get(question) for question in questions}
        new = [question for question, answer in answers.items() if answer is None]
        for question, probability in self._answer(new):
            answers[question] = probability
            self.memo.put(question, probability)
            self.asked += 1
        return [math.nan if (found := answers[each]) is None else found for each in questions]

    def _answer(self, questions: Sequence[Question]) -> Iterator[tuple[Question, float]]:
        if not questions:
            return
        premises, hypotheses = map(list, zip(*questions, strict=True))
        encoded = self.tokenizer(premises, hypotheses, verbose=False, split_special_tokens=True)
        sizes = enumerate(map(len, encoded["input_ids"]))
        lengths = {row: size for row, size in sizes if size <= self.max_pieces}
        budget = CPU_BATCH_PIECES if self.device.type == "cpu" else GPU_BATCH_PIECES
        with tqdm(
            desc="Judging statements",
            total=sum(lengths.values()),
            bar_format="{l_bar}{bar}| {elapsed} gone, {remaining} left",
            disable=None,
            leave=False,
            delay=2,
        ) as progress:
            for rows in _batches(lengths, budget):
                batch = {key: [values[i] for i in rows] for key, values in encoded.items()}
                inputs = self.tokenizer.pad(batch, return_tensors="pt", verbose=False)
                with torch.inference_mode():
                    logits = self.model(**inputs.to(self.device)).logits
                    probabilities = logits.float().softmax(-1)[:, self.entailed].tolist()
                yield from zip((questions[i] for i in rows), probabilities, strict=True)
                progress.update(sum(lengths[i] for i in rows))


def fastest_precision(device: torch.device) -> str:
    """The fastest that the hardware has instructions for. Emulation is slower than float32."""
    if device.type != "cpu":
        native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        return "bfloat16" if native else "float32"
    has: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    if has.get("amx_bf16"):
        return "bfloat16"
    return "int8" if has.get("avx512_vnni") else "float32"


def _batches(lengths: dict[int, int], budget: int) -> Iterator[list[int]]:
    """Rows of similar length, with at most `budget` pieces in a batch, padding included."""
    rows: list[int] = []
    for row in sorted(lengths, key=lengths.__getitem__):
        if rows and (len(rows) + 1) * lengths[row] > budget:
            yield rows
            rows = []
        rows.append(row)
    if rows:
        yield rows


def downloaded_revision(name: str, revision: str | None) -> str | None:
    """The commit that this machine has of a model on the hub. The hub is not asked."""
    try:
        from huggingface_hub import try_to_load_from_cache

        config = try_to_load_from_cache(name, "config.json", revision=revision)
    except (ImportError, ValueError):
        return None
    return Path(config).parent.name if isinstance(config, str) and not Path(name).is_dir() else None


def _load(name: str, revision: str | None, dtype: torch.dtype) -> tuple[Any, Any, str | None]:
    """The tokenizer, the model, and the commit that they come from unless `name` is a folder."""
    try:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging
    except ImportError as error:
        raise ImportError(
            "zeroshot_relex needs transformers. Run `pip install 'spacy_depre[zeroshot]'`."
        ) from error
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        source: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
        tokenizer = AutoTokenizer.from_pretrained(name, **source)
        model = AutoModelForSequenceClassification.from_pretrained(name, dtype=dtype, **source)
    except (OSError, ValueError) as error:
        where = "in that folder" if Path(name).is_dir() else "as a folder or on Hugging Face"
        where += f" at the revision {revision}" if revision else ""
        raise OSError(
            f"There is no usable entailment model {name!r} {where}. Correct the name, or download "
            f"the model and name its folder. The cause: {str(error).splitlines()[0]}"
        ) from error
    return tokenizer, model.eval(), downloaded_revision(name, revision)


def _entailment_index(name: str, labels: dict[int, str]) -> int:
    found = [index for index, label in labels.items() if label.lower().startswith("entail")]
    if len(found) != 1:
        raise ValueError(
            f"The model {name!r} has the labels {list(labels.values())[:5]}, and none is "
            f"'entailment'. Name a model for natural language inference."
        )
    return found[0]
