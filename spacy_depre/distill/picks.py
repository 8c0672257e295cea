"""The claims that earlier rounds picked, which every later run asks about first."""

import json
from collections import defaultdict
from pathlib import Path

from .store import writing

VERSION = 1

# A document's key, and where a claim's head and tail begin.
Pick = tuple[str, int, int]


class PickLog:
    """A line for each round. Those of held-out sentences have no label."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._rounds: dict[str | None, list[list[Pick]]] = defaultdict(list)
        for line in path.read_text("utf-8").splitlines() if path.exists() else ():
            try:
                own = json.loads(line)
                version, label = int(own["version"]), own["label"]
                picks = [(key, head, tail) for key, head, tail in own["picks"]]
            except (ValueError, TypeError, KeyError):
                continue  # A kill cut the line short, before its round was asked.
            if version > VERSION:
                raise ValueError(f"{path} was written by a later release. Upgrade spacy_depre.")
            self._rounds[label].append(picks)

    def rounds(self, label: str | None) -> list[list[Pick]]:
        return self._rounds.get(label, [])

    def documents(self, *, held_out: bool) -> set[str]:
        rounds = (own for label, own in self._rounds.items() if (label is None) == held_out)
        return {key for own in rounds for picks in own for key, _, _ in picks}

    def add(self, label: str | None, picks: list[Pick]) -> None:
        line = json.dumps({"version": VERSION, "label": label, "picks": picks})
        with writing(self.path), self.path.open("a", encoding="utf-8") as file:
            file.write(f"\n{line}")
