"""Loading a model of `transformers` from a folder or from Hugging Face, and batches for it."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from hashlib import file_digest
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch

# A CPU is fastest while a batch's states fit its cache.
CPU_BATCH_PIECES = 512
GPU_BATCH_PIECES = 16_384
MAX_PIECES = 512


def require(component: str, libraries: Sequence[str]) -> None:
    if missing := [library for library in libraries if not find_spec(library)]:
        raise ImportError(
            f"{component} needs {', '.join(missing)}. Run `pip install 'spacy_depre[zeroshot]'`."
        )


def load_model(loader: Any, kind: str, name: str, revision: str | None) -> tuple[Any, Any]:
    """The tokenizer and the model. `loader` is an `AutoModel` class, and `kind` is for errors."""
    from transformers import AutoTokenizer, logging

    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    verbosity = logging.get_verbosity()
    try:
        source: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
        tokenizer = AutoTokenizer.from_pretrained(name, **source)
        # Its report would list harmless unused weights, and only missing ones matter.
        logging.set_verbosity_error()
        model, found = loader.from_pretrained(
            name, dtype="float32", output_loading_info=True, **source
        )
        if found["missing_keys"]:
            raise ValueError(f"it has no weights for {min(found['missing_keys'])}.")
    except (OSError, ValueError) as error:
        where = "in that folder" if Path(name).is_dir() else "as a folder or on Hugging Face"
        where += f" at the revision {revision}" if revision else ""
        raise OSError(
            f"There is no usable {kind} {name!r} {where}. Correct the name, or download "
            f"the model and name its folder. The cause: {str(error).splitlines()[0]}"
        ) from error
    finally:
        logging.set_verbosity(verbosity)
    return tokenizer, model.eval()


def most_pieces(tokenizer: Any, config: Any) -> int:
    positions = getattr(config, "max_position_embeddings", MAX_PIECES)
    return min(MAX_PIECES, tokenizer.model_max_length, positions)


def logits_in_batches(
    tokenizer: Any, model: Any, encoded: Mapping[str, Any], lengths: dict[int, int]
) -> Iterator[tuple[list[int], torch.Tensor]]:
    """Some of the rows that `lengths` has, and their logits."""
    budget = CPU_BATCH_PIECES if model.device.type == "cpu" else GPU_BATCH_PIECES
    for rows in _batches(lengths, budget):
        batch = {key: [values[i] for i in rows] for key, values in encoded.items()}
        inputs = tokenizer.pad(batch, return_tensors="pt", verbose=False)
        with torch.inference_mode():
            logits = model(**inputs.to(model.device)).logits.float()
        yield rows, logits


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
