"""A saved component's files: their format's versions, and refusing damaged ones by name."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import srsly

FORMAT_VERSION = 3
LFS_POINTER = b"version https://git-lfs"
READERS = {"cfg": srsly.json_loads, "model": srsly.msgpack_loads}


def current_cfg(cfg: dict[str, Any], name: str) -> dict[str, Any]:
    """What the component `name` has learned, in today's format. An empty `cfg` is a new one's.

    Version 1 was trained on tokens of white space, and goes on reading them. Before version 3,
    the inventory was under "scheme".
    """
    version = cfg.get("version", FORMAT_VERSION)
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{name} was saved in format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade spacy_depre."
        )
    return {
        "version": FORMAT_VERSION,
        "symbols": cfg.get("symbols", {}),
        "inventory": cfg.get("scheme", cfg.get("inventory", {})),
        "reads_whitespace": cfg.get("reads_whitespace", False) if version > 2 else version == 1,
    }


def check_saved_files(folder: Path, names: Iterable[str]) -> None:
    """spaCy takes a missing `cfg` for an empty one, and names no file that it cannot decode."""
    for name in names:
        path = folder / name
        if not path.is_file():
            raise FileNotFoundError(f"{path} is missing. Copy the pipeline's whole folder again.")
        data = path.read_bytes()
        if data.startswith(LFS_POINTER):
            raise ValueError(f"{path} is a Git LFS pointer. Fetch the file with `git lfs pull`.")
        try:
            whole = isinstance(READERS[name](data), dict)
        except ValueError:
            whole = False
        if not whole:
            raise ValueError(
                f"{path} is damaged or cut short, at {len(data):,} bytes. Copy it again."
            )
