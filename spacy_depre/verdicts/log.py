"""Reading verdicts.jsonl, and adding to it. No line in it is ever changed."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from ..annotations.schema import validate
from ..inputs.results import VERDICTS
from .entries import VERSION, AnyEntry, Entry, Keep, Line, Merge, Thresholds, Undo

Kind = TypeVar("Kind", bound=Entry)


class VerdictLog:
    """The entries of a folder, oldest first. Several processes may add to them at once."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / VERDICTS
        self.entries: list[AnyEntry] = []
        self._data = b""
        self._seen: tuple[int, int] | None = None
        self.refresh()

    def refresh(self) -> None:
        """Take in what was written since. Only new lines are parsed, unless old ones changed."""
        stat = self.path.stat() if self.path.is_file() else None
        seen = (stat.st_size, stat.st_mtime_ns) if stat else None
        if seen == self._seen:
            return
        data = _whole_lines(self.path.read_bytes()) if stat else b""
        known = self._data if data.startswith(self._data) else b""
        lines = enumerate(data[len(known) :].split(b"\n"), known.count(b"\n") + 1)
        new = [self._parse(number, line) for number, line in lines if line.strip()]
        self.entries = [*(self.entries if known else ()), *new]
        self._data, self._seen = data, seen

    def add(self, entries: Sequence[AnyEntry]) -> None:
        """They are on disk when this returns."""
        lines = b"".join(map(_line, entries))
        with FileLock(self.path.with_name(f".{VERDICTS}.lock")), self.path.open("a+b", 0) as file:
            file.seek(0)
            whole = _whole_lines(file.read())
            size = file.truncate(len(whole))
            lines = b"\n" + lines if whole and not whole.endswith(b"\n") else lines
            try:
                while lines:
                    lines = lines[file.write(lines) :]
                os.fsync(file.fileno())
            except OSError as error:
                file.truncate(size)
                raise OSError(
                    f"Cannot write {self.path}: {error.strerror}. Make room, then try again."
                ) from error
        self.refresh()

    def standing(self, kind: type[Kind]) -> list[Kind]:
        """The entries of a kind that were not undone."""
        undone = {each.of for each in self.entries if isinstance(each, Undo)}
        return [each for each in self.entries if isinstance(each, kind) and each.id not in undone]

    def merges(self) -> list[Merge]:
        """The last word on each pair of names."""
        return list({frozenset((m.name, m.alias)): m for m in self.standing(Merge)}.values())

    def keep(self) -> Keep | None:
        """The entry whose thresholds are in force."""
        last = next(reversed(self.standing(Keep)), None)
        return last if last and last.thresholds else None

    def thresholds(self) -> Thresholds:
        return keep.thresholds if (keep := self.keep()) else {}

    def _parse(self, number: int, line: bytes) -> AnyEntry:
        try:
            value = json.loads(line)
            version = value.get("version") if isinstance(value, dict) else None
            if not isinstance(version, int) or version <= VERSION:
                return validate(Line, value).root
        except (ValueError, RecursionError) as error:
            raise ValueError(
                f"{self.path}, line {number} is damaged: {error} Mend or remove that line."
            ) from error
        raise ValueError(f"{self.path} was written by a later release. Upgrade spacy_depre.")


def _line(entry: AnyEntry) -> bytes:
    fields = {"version": VERSION, "type": entry.type, "id": entry.id, "time": entry.time}
    fields |= entry.model_dump(exclude_defaults=True)
    return json.dumps(fields, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _whole_lines(data: bytes) -> bytes:
    """Without a last line that a kill cut short. One that only lacks its line end stays."""
    start = data.rfind(b"\n") + 1
    try:
        json.loads(data[start:])
    except (ValueError, RecursionError):
        return data[:start]
    return data
