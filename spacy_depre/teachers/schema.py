"""The schema: what each relation links, and how it is said."""

import csv
import json
import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import srsly
from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from ..annotations.phrases import PHRASE
from ..annotations.schema import Name, Part, validate
from ..inputs.file import InputFile

SCHEMA_VERSION = 2
MAX_BYTES = 1_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 20
SHIPPED = Path(__file__).parent / "schemas"
ROLES = ("head", "tail")
# A table of facts has these columns already.
RESERVED = (*ROLES, "label", "status", "score", "documents", "sentence", "doc")

Source = str | Path | Mapping[str, Any]

SLOT = re.compile(r"\{\s*([^{}]*?)\s*\}")
_MARK = re.compile(r"\[(\w+)\s+([^\[\]]*[^\[\]\s])\s*\]")


class MarkedText(NamedTuple):
    """An example without its marks, and the character offsets of its arguments and details."""

    text: str
    head: tuple[int, int]
    tail: tuple[int, int]
    details: dict[str, tuple[int, int]]


def fill(statement: str, words: Mapping[str, str]) -> str:
    """`words` has what goes into each slot, under the slot's name in lower case."""
    return SLOT.sub(lambda slot: words[slot[1].lower()], statement)


def unmark(example: str, details: Collection[str] = ()) -> MarkedText:
    """Brackets that begin with no role or detail, such as a citation's, are text."""
    names = {name.lower(): name for name in (*ROLES, *details)}
    example, text, reached = " ".join(example.split()), "", 0
    marked = []
    for mark in _MARK.finditer(example):
        if name := names.get(mark[1].lower()):
            text += example[reached : mark.start()] + mark[2]
            marked.append((name, (len(text) - len(mark[2]), len(text))))
            reached = mark.end()
    if sorted(name for name, _ in marked if name in ROLES) != list(ROLES):
        raise ValueError('mark one head and one tail, as in "[head Ida] joined [tail Orvane]."')
    places = dict(marked)
    return MarkedText(text + example[reached:], places.pop("head"), places.pop("tail"), places)


def _check_slots(statement: str, detail: str = "") -> str:
    wanted = [*ROLES, detail.lower()] if detail else list(ROLES)
    slots = [slot.lower() for slot in SLOT.findall(statement)]
    if missing := [name for name in wanted if name not in slots]:
        ending = f" as {{{detail}}}" if detail else ""
        raise ValueError(f'it lacks {{{missing[0]}}}, as in "{{head}} works for {{tail}}{ending}."')
    if other := [slot for slot in slots if slot not in wanted]:
        raise ValueError(
            f"only {' and '.join(f'{{{name}}}' for name in wanted)} are filled in, so remove "
            f"{{{other[0]}}}, or give it statements of its own under `details`"
        )
    return " ".join(statement.split())


def _check_example(example: str) -> str:
    unmark(example)
    return example


def _check_details(details: dict[str, "Detail"]) -> dict[str, "Detail"]:
    for name, detail in details.items():
        if not re.fullmatch(r"\w+", name) or name.lower() in RESERVED:
            raise ValueError(
                f"a detail cannot be called {name!r}. Use one word, other than "
                f"{', '.join(RESERVED)}"
            )
        for number, statement in enumerate(detail.statements):
            try:
                detail.statements[number] = _check_slots(statement, name)
            except ValueError as error:
                raise ValueError(f"{name}.statements[{number}] is {statement!r}: {error}") from None
    return details


def _check_pattern(nodes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    from spacy.matcher import DependencyMatcher
    from spacy.vocab import Vocab

    if missing := [role for role in ROLES if role not in [node.get("RIGHT_ID") for node in nodes]]:
        raise ValueError(f"no node has the RIGHT_ID {missing[0]!r}, so name one so")
    try:
        DependencyMatcher(Vocab(), validate=True).add("pattern", [nodes])
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        reason = " ".join(str(error).split()).rstrip(".")
        raise ValueError(f"spaCy's DependencyMatcher refuses it: {reason}") from error
    return nodes


def _check_version(version: int) -> int:
    if version > SCHEMA_VERSION:
        raise ValueError(f"this release reads up to {SCHEMA_VERSION}, so upgrade spacy_depre")
    return version


def _listed(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str) else value


def _types(value: Any) -> Any:
    return value.split(",") if isinstance(value, str) else _listed(value)


def _any_type(types: list[str]) -> list[str]:
    return [] if "*" in types else types


Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Types = Annotated[list[Word], BeforeValidator(_types), AfterValidator(_any_type)]
Statement = Annotated[str, AfterValidator(_check_slots)]
Example = Annotated[str, AfterValidator(_check_example)]
Pattern = Annotated[list[dict[str, Any]], AfterValidator(_check_pattern)]


class Detail(Part):
    """An optional span of a relation. With no `types`, it is a phrase such as a job title."""

    types: Types = []
    description: str = ""
    statements: Annotated[list[str], BeforeValidator(_listed)] = []


class Definition(Part):
    """One relation. An empty `head` or `tail` takes mentions of any type, but no phrases."""

    head: Types = []
    tail: Types = []
    symmetric: bool = False
    description: str = ""
    statements: Annotated[list[Statement], BeforeValidator(_listed)] = []
    examples: Annotated[list[Example], BeforeValidator(_listed)] = []
    patterns: Annotated[list[Pattern], BeforeValidator(_listed)] = []
    details: Annotated[dict[Name, Detail], AfterValidator(_check_details)] = {}

    def fits(self, head: str, tail: str) -> bool:
        """Whether it may link mentions of these types, in this order."""
        return _takes(self.head, head) and _takes(self.tail, tail)

    def links(self, head: str, tail: str) -> bool:
        """As `fits`, but in either order if the relation is symmetric."""
        return self.fits(head, tail) or (self.symmetric and self.fits(tail, head))


def _takes(types: Collection[str], name: str) -> bool:
    return name in types if types else name != PHRASE


class MentionType(Part):
    """A chat model finds mentions by their `description`, and an entity ruler by their `names`."""

    description: str = ""
    names: list[Word] = []


class Schema(Part):
    version: Annotated[int, AfterValidator(_check_version)] = SCHEMA_VERSION
    mentions: dict[Name, MentionType] = {}
    relations: dict[Name, Definition] = Field(min_length=1)

    @property
    def types(self) -> set[str]:
        """Those of the arguments."""
        return {name for each in self.relations.values() for name in (*each.head, *each.tail)}

    @property
    def descriptions(self) -> dict[str, str]:
        return {name: each.description for name, each in self.mentions.items() if each.description}

    def without_details(self) -> "Schema":
        bare = {n: each.model_copy(update={"details": {}}) for n, each in self.relations.items()}
        return self.model_copy(update={"relations": bare})

    def check_types(self, known: Collection[str], finder: str) -> None:
        """Refuse a type that `finder` never gives, as nothing of it could be found."""
        for label, definition in self.relations.items():
            places = {role: getattr(definition, role) for role in ROLES}
            places |= {f"details.{n}.types": each.types for n, each in definition.details.items()}
            for place, types in places.items():
                for name in types:
                    if name not in known and name != PHRASE:
                        raise ValueError(
                            f"relations.{label}.{place} has the type {name!r}, which {finder} "
                            f"never gives. {_remedy(name, {*known, PHRASE})} For a type of your "
                            f"own, list its names or name a file of them, as in mentions: "
                            f"{{{name}: {{names: [...]}}}}, and run init-pipeline."
                        )


def read_schema(source: Source) -> Schema:
    """Read a YAML or JSON file, the name of a shipped schema, or the data itself."""
    if isinstance(source, Mapping):
        return _checked(dict(source), "The schema", Path())
    shipped = {path.stem: path for path in SHIPPED.glob("*.yml")}
    path = Path(source) if Path(source).is_file() else shipped.get(str(source).lower())
    if path is None:
        raise FileNotFoundError(
            f"There is no schema {str(source)!r}. Give a YAML or JSON file, or one of "
            f"{sorted(shipped)}."
        )
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} has over {MAX_BYTES:,} bytes, too many for a schema. Split it.")
    is_json, text = path.suffix.lower() == ".json", InputFile.at(path).text()
    try:
        data = json.loads(text, object_pairs_hook=_unique) if is_json else srsly.yaml_loads(text)
    except RecursionError as error:
        raise ValueError(f"{path} is nested too deeply. Flatten it.") from error
    except ValueError as error:
        remedy = (
            "Correct it there. JSON has no comments, and no comma after a last item."
            if is_json
            else "Correct it there. Indent with spaces, and put quotes around sentences."
        )
        raise ValueError(f"{path}: {error}\n{remedy}") from error
    return _checked(data, str(source), path.parent)


def saved_schema(data: dict[str, Any]) -> Schema:
    """A pipeline's own copy, which has its names in place and so opens no file."""
    return _checked(data, "The pipeline's schema", None)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, value in pairs:
        if key in data:
            raise ValueError(f"the key {key!r} comes twice in one object.")
        data[key] = value
    return data


def _checked(data: Any, place: str, folder: Path | None) -> Schema:
    try:
        _check_size(data)
        data = _known_keys(data, Schema, "")
        if isinstance(relations := data.get("relations"), dict):
            data["relations"] = {
                str(label): _definition(each, f"relations.{label}")
                for label, each in relations.items()
            }
        if isinstance(types := data.get("mentions"), dict):
            data["mentions"] = {
                str(name): _mention_type(each, f"mentions.{name}", folder)
                for name, each in types.items()
            }
        _check_size(data)
        return validate(Schema, data)
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def _definition(data: Any, place: str) -> dict[str, Any]:
    data = _known_keys(data, Definition, place)
    if isinstance(details := data.get("details") or {}, dict):
        data["details"] = {
            str(name): _known_keys(each or {}, Detail, f"{place}.details.{name}")
            for name, each in details.items()
        }
    return data


def _mention_type(data: Any, place: str, folder: Path | None) -> dict[str, Any]:
    """A text alone is the description, and a list alone the names."""
    if isinstance(data, str | list):
        data = {"description" if isinstance(data, str) else "names": data}
    data = _known_keys(data, MentionType, place)
    names = data.get("names") or []
    if isinstance(names, str) and folder is not None:
        names = _read_names(folder / Path(names).expanduser(), f"{place}.names")
    if isinstance(names, list):
        # YAML reads a name such as 737 as a number.
        names = [str(name) if type(name) is int else name for name in names]
    return data | {"names": names}


def _read_names(path: Path, place: str) -> list[str]:
    if not path.is_file():
        raise ValueError(
            f"{place} names the file {path}, which does not exist. Give a file with one name a "
            f"line, or a list in square brackets."
        )
    lines = (line.strip() for line in InputFile.at(path).text().splitlines())
    if not (names := [line for line in lines if line]):
        raise ValueError(f"{place} names the file {path}, which is empty. Write one name a line.")
    if path.suffix.lower() not in (".csv", ".tsv"):
        return names
    rows = list(csv.reader(names, delimiter="\t" if path.suffix.lower() == ".tsv" else ","))
    if wide := next((row for row in rows if any(row[1:])), None):
        raise ValueError(
            f"{place} names the file {path}, which has several columns, as in {wide}. Keep only "
            f"the column of names."
        )
    return [row[0] for row in rows if row[0]]


def _check_size(data: Any) -> None:
    """YAML's aliases let a short file stand for a huge or endless one."""
    level, count = [data], 0
    for _ in range(MAX_DEPTH):
        parents = [value for value in level if isinstance(value, dict | list)]
        count += sum(map(len, parents))
        if count > MAX_VALUES:
            raise ValueError(f"It has over {MAX_VALUES:,} values. Split it.")
        level = [v for each in parents for v in (each.values() if isinstance(each, dict) else each)]
    if level:
        raise ValueError(f"It is nested over {MAX_DEPTH} deep. Flatten it.")


def _known_keys(data: Any, shape: type[Part], place: str) -> dict[str, Any]:
    """The mapping with its keys in lower case, if `shape` has them all."""
    if not isinstance(data, dict):
        keys = f"keys such as {', '.join(shape.model_fields)}" if place else "the key `relations`"
        value = "empty" if data is None else f"{data!r:.60}"
        raise ValueError(f"{place or 'It'} is {value}. Give it {keys}.")
    lowered = _unique([(str(key).lower(), value) for key, value in data.items()])
    for key in data:
        if str(key).lower() not in shape.model_fields:
            raise ValueError(
                f"{place or 'The top level'} has the unknown key {key!r}. "
                f"{_remedy(str(key), shape.model_fields)}"
            )
    return lowered


def _remedy(wrong: str, known: Collection[str]) -> str:
    names = {name.lower(): name for name in known}
    close = get_close_matches(wrong.lower(), names, n=1)
    guess = f"Did you mean {names[close[0]]!r}? " if close else ""
    return f"{guess}Use one of {', '.join(sorted(known))}."
