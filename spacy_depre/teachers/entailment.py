"""A model from `transformers` that says whether a premise entails a hypothesis."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from thinc.api import get_torch_default_device

from .answers import Question
from .deberta import Deberta, is_deberta_v3
from .hub import downloaded_revision, load_model, logits_in_batches, most_pieces, require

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
        require("zeroshot_relex", LIBRARIES)
        from transformers import AutoModelForSequenceClassification as Loader

        self.tokenizer, model = load_model(Loader, "entailment model", name, revision)
        self.revision = downloaded_revision(name, revision)
        self._settings = name, precision, self.revision or revision
        config = model.config
        self.entailed = _entailment_index(name, config.id2label)
        self.max_pieces = most_pieces(self.tokenizer, config)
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
        for rows, logits in logits_in_batches(self.tokenizer, self.model, encoded, lengths):
            yield from zip(rows, logits.softmax(-1)[:, self.entailed].tolist(), strict=True)


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has instructions for it. Emulation is slower than float32."""
    if device.type != "cpu":
        return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities: Mapping[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(capabilities.get("amx_bf16"))


def _entailment_index(name: str, labels: dict[int, str]) -> int:
    found = [index for index, label in labels.items() if label.lower().startswith("entail")]
    if len(found) != 1:
        raise ValueError(
            f"The model {name!r} has the labels {list(labels.values())[:5]}, and none is "
            f"'entailment'. Name a model for natural language inference."
        )
    return found[0]
