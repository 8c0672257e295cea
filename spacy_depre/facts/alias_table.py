"""A user's table of entities and their aliases."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from ..inputs.file import InputFile
from ..inputs.sheets import column_key, find_header, read_sheets, row_fault
from .names import read_name
from .word_lists import word_union

_PARSERS = {".json": srsly.json_loads, ".yml": srsly.yaml_loads, ".yaml": srsly.yaml_loads}

Key = tuple[str, ...]


class AliasRow(NamedTuple):
    name: str
    alias: str
    id: str = ""


class AliasTable:
    """An alias that the table gives to two entities belongs to neither.

    A name that is itself an alias, in another row, gives way to that row's name.
    """

    def __init__(self, rows: Iterable[AliasRow] = ()) -> None:
        self.rows = list(rows)
        ids = {row.name: row.id for row in self.rows if row.id}
        owners: dict[Key, set[str]] = defaultdict(set)
        for name, alias, _ in self.rows:
            if alias and _key(alias) != _key(name):
                owners[_key(alias)].add(name)

        def final(name: str) -> str:
            chain = [name]
            while chain[-1] not in ids and len(above := owners.get(_key(chain[-1]), ())) == 1:
                if (name := min(above)) in chain:
                    return min(chain[chain.index(name) :])
                chain.append(name)
            return chain[-1]

        self._entries: dict[Key, AliasRow | None] = {}
        for row in self.rows:
            name = final(row.name)
            entry = AliasRow(name, "", ids.get(name, ""))
            for key in map(_key, filter(None, (row.name, row.alias))):
                if self._entries.setdefault(key, entry) != entry:
                    self._entries[key] = None

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, text: str) -> AliasRow | None:
        return self._entries.get(_key(text))

    @classmethod
    def of(cls, entities: Any, place: str) -> "AliasTable":
        """From a mapping of each name to its aliases."""
        if not isinstance(entities, Mapping):
            raise ValueError(f"{place} should map each name to a list of its aliases.")
        rows = []
        for name, aliases in entities.items():
            aliases = aliases if isinstance(aliases, list | tuple) else [aliases]
            if not all(isinstance(text, str) and text.strip() for text in (name, *aliases)):
                raise ValueError(
                    f"{place} has {name!r}: {aliases!r}. Give a name and a list of its aliases, "
                    f"all as text in quotes."
                )
            rows += [AliasRow(name.strip(), alias) for alias in aliases or [""]]
        return cls(rows)

    @classmethod
    def read(cls, path: Path) -> "AliasTable":
        """From YAML or JSON that maps names to aliases, or from a sheet with an alias a row."""
        if not path.is_file():
            raise FileNotFoundError(f"There is no table of aliases at {path}. Correct the path.")
        file = InputFile.at(path)
        if file.suffix not in _PARSERS:
            return cls(_sheet_rows(file))
        text = file.text()
        try:
            entities = _PARSERS[file.suffix](text)
        except ValueError as error:
            raise ValueError(f"{path} cannot be read: {error}") from error
        return cls.of(entities, file.name)


def _key(text: str) -> Key:
    # As a place, a name keeps a final s: the alias "Williams" does not fit "William".
    return read_name(text, "PLACE").words


def _is_header(cells: Sequence[str]) -> bool:
    columns = set(map(column_key, cells))
    return "name" in columns and not columns.isdisjoint(("alias", "aliases"))


def _sheet_rows(file: InputFile) -> Iterator[AliasRow]:
    ids: dict[str, str] = {}
    for sheet in read_sheets(file, _is_header):
        if header := find_header(sheet.rows, _is_header):
            for row in sheet.rows:
                if fault := row_fault(row, header):
                    raise ValueError(f"{sheet.place(row)}: {fault}")
                cells = (" ".join(cell.split()) for cell in row.cells)
                named = list(zip(map(column_key, header), cells, strict=False))
                for each in _row(named, sheet.place(row)):
                    if each.id and ids.setdefault(each.name, each.id) != each.id:
                        raise ValueError(
                            f"{sheet.place(row)}: {each.name!r} has two ids, {ids[each.name]!r} "
                            f"and {each.id!r}. If they are two entities, name them differently."
                        )
                    yield each
            return
    raise ValueError(f"{file.name} has no header with the columns `name` and `alias`. Add one.")


def _row(cells: list[tuple[str, str]], place: str) -> Iterator[AliasRow]:
    name, id_ = dict(cells).get("name"), dict(cells).get("id", "")
    aliases = [cell for column, cell in cells if column == "alias" and cell]
    aliases += [alias for column, cell in cells if column == "aliases" for alias in _listed(cell)]
    if name:
        yield from (AliasRow(name, alias, id_) for alias in aliases or [""])
    elif aliases:
        raise ValueError(f"{place}: the alias {aliases[0]!r} has no name. Fill it in.")


def _listed(cell: str) -> list[str]:
    """Commas part the aliases, unless ; or | does. The one in "Norvik, Inc." never does."""
    parts = re.split("[;|]" if re.search("[;|]", cell) else ",", cell)
    aliases: list[str] = []
    for part in filter(None, map(str.strip, parts)):
        if aliases and part.lower() in word_union("sure_legal_forms", "sons"):
            aliases[-1] += f", {part}"
        else:
            aliases.append(part)
    return aliases
