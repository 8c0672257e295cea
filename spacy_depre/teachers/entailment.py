"""A model from `transformers` that says whether a premise entails a hypothesis."""

import math
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import file_digest
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from thinc.api import get_torch_default_device

from .answers import Question
from .deberta import Deberta, is_deberta_v3

# A CPU is fastest while a batch's states fit its cache.
CPU_BATCH_PIECES = 512
GPU_BATCH_PIECES = 16_384
MAX_PIECES = 512
LIBRARIES = ("transformers", "onnx", "onnxruntime")


class Entailment:
    """Called with (premise, hypothesis) pairs, it gives each one's probability of entailment.

    A pair that is too long for the model gets NaN, as truncation could remove an argument.
    On a CPU, DeBERTa-v3 runs in ONNX Runtime, with a question for each of torch's threads.
    """

    def __init__(self, name: str, precision: str = "auto", revision: str | None = None) -> None:
        self.device = get_torch_default_device()
        if precision == "int8" and self.device.type != "cpu":
            raise ValueError('The precision "int8" is for CPUs. On a GPU, set it to "auto".')
        self.tokenizer, model, self.revision = _load(name, revision)
        self._settings = name, precision, self.revision or revision
        config = model.config
        self.entailed = _entailment_index(name, config.id2label)
        self.max_pieces = min(
            MAX_PIECES,
            self.tokenizer.model_max_length,
            getattr(config, "max_position_embeddings", MAX_PIECES),
        )
        if self.device.type == "cpu" and precision != "bfloat16" and is_deberta_v3(config):
            weights = {key: value.numpy() for key, value in model.state_dict().items()}
            self.model: Any = Deberta(config, weights, int8=precision != "float32")
            return
        if precision == "int8":
            warnings.warn(f"Only DeBERTa-v3 runs in int8, so {name} uses float32.", stacklevel=2)
        if precision == "bfloat16" or (precision == "auto" and _has_bfloat16(self.device)):
            model.to(torch.bfloat16)
        self.model = model.to(self.device)

    def __reduce__(self) -> tuple[Any, ...]:
        """A spawned process loads the model for itself."""
        return type(self), self._settings

    def __call__(self, questions: Sequence[Question]) -> list[float]:
        if not questions:
            return []
        premises, hypotheses = map(list, zip(*questions, strict=True))
        encoded = self.tokenizer(premises, hypotheses, verbose=False, split_special_tokens=True)
        sizes = enumerate(map(len, encoded["input_ids"]))
        lengths = {row: size for row, size in sizes if size <= self.max_pieces}
        run = self._in_threads if isinstance(self.model, Deberta) else self._in_batches
        answers = dict(run(encoded, lengths))
        return [answers.get(row, math.nan) for row in range(len(questions))]

    def _in_threads(self, encoded: Any, lengths: dict[int, int]) -> Iterator[tuple[int, float]]:
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            answers = pool.map(self.model, (encoded["input_ids"][row] for row in lengths))
            yield from zip(lengths, (float(each[self.entailed]) for each in answers), strict=True)

    def _in_batches(self, encoded: Any, lengths: dict[int, int]) -> Iterator[tuple[int, float]]:
        budget = CPU_BATCH_PIECES if self.device.type == "cpu" else GPU_BATCH_PIECES
        for rows in _batches(lengths, budget):
            batch = {key: [values[i] for i in rows] for key, values in encoded.items()}
            inputs = self.tokenizer.pad(batch, return_tensors="pt", verbose=False)
            with torch.inference_mode():
                logits = self.model(**inputs.to(self.device)).logits
                probabilities = logits.float().softmax(-1)[:, self.entailed].tolist()
            yield from zip(rows, probabilities, strict=True)


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has instructions for it. Emulation is slower than float32."""
    if device.type != "cpu":
        return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities: Mapping[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(capabilities.get("amx_bf16"))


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


def folder_digests(folder: Path) -> list[str]:
    """What tells the model in a folder from others, wherever the folder lies."""
    digests = []
    for file in sorted(filter(Path.is_file, folder.glob("[!.]*"))):
        with file.open("rb") as stream:
            digests.append(file_digest(stream, "sha256").hexdigest())
    return digests


def _load(name: str, revision: str | None) -> tuple[Any, Any, str | None]:
    """The tokenizer, the model, and the commit that they come from unless `name` is a folder."""
    if missing := [library for library in LIBRARIES if not find_spec(library)]:
        raise ImportError(
            f"zeroshot_relex needs {', '.join(missing)}. Run `pip install 'spacy_depre[zeroshot]'`."
        )
    from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging

    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        source: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
        tokenizer = AutoTokenizer.from_pretrained(name, **source)
        model = AutoModelForSequenceClassification.from_pretrained(name, dtype="float32", **source)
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
