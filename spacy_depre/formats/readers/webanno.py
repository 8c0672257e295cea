"""WebAnno TSV 3, as INCEpTION exports it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise

from ...inputs.file import InputFile
from ..draft import Draft, Key, SpanDraft
from ..offsets import offset_converter
from ..options import ReaderContext
from ..report import ConversionReport
from ..resolve import MAX_CHARACTERS
from .inception import (
    BUILT_IN,
    ID_FEATURE,
    OTHER_LAYER,
    InceptionProjects,
    relations_of,
    take_labels,
)

LAYER = re.compile(r"^#T_(SP|CH|RL)=([^|\n]+)\|?(.*)$", re.MULTILINE)
ROW = re.compile(r"((\d+)-\d+(?:\.\d+)?)\t(\d+)-(\d+)\t([^\t]*)\t?(.*)")
ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}

SpanKeys = dict[tuple[str, str, str], Key]


@dataclass
class TsvLayer:
    """Each feature has a column, from `first` on. A layer with none has one all the same."""

    kind: str
    name: str
    features: list[str]
    first: int

    @property
    def base(self) -> str:
        """The span layer that a relation layer links."""
        return self.features[-1].removeprefix("BT_")


@dataclass
class TsvRow:
    place: str
    address: str
    start: int
    end: int
    word: str
    cells: list[str]

    def annotations(self, layer: TsvLayer) -> Iterator[tuple[str, dict[str, str]]]:
        """Each annotation stacked here: the id in brackets if any, and the features with values."""
        cells = self.cells[layer.first : layer.first + len(layer.features)]
        stacks = [re.findall(r"(?:\\.|[^|\\])+", cell) for cell in cells]
        for i in range(max((len(stack) for stack in stacks if stack != ["_"]), default=0)):
            number, values = "", {}
            for feature, stack in zip(layer.features, stacks, strict=True):
                item = stack[i] if i < len(stack) else "_"
                if match := re.fullmatch(r"((?:\\.|[^\\])*?)\[(\d+(?:_\d+)?)\]", item):
                    item, number = match[1], match[2]
                if item not in ("_", "*"):
                    values[feature] = unescape(item)
            yield number, values


@dataclass
class TsvTable:
    """Offsets are in UTF-16 units. Spaces stand for the text between sentences."""

    layers: list[TsvLayer]
    text: str = ""
    starts: list[int] = field(default_factory=list)
    rows: list[TsvRow] = field(default_factory=list)


def parse_layers(header: str) -> list[TsvLayer]:
    layers, first = [], 0
    for kind, name, features in LAYER.findall(header):
        layers.append(TsvLayer(kind, name.strip(), features.strip().split("|"), first))
        first += len(layers[-1].features)
    return layers


def parse_table(source: InputFile) -> TsvTable:
    table = TsvTable(parse_layers(source.opening))
    width = sum(len(layer.features) for layer in table.layers)
    pending: list[str] = []
    pieces, reached = [], 0
    for place, line in source.lines():
        if line.startswith("#Text="):
            pending.append(unescape(line.removeprefix("#Text=")))
        if line.startswith("#"):
            continue
        row = _row(place, line, width)
        if not (pending or table.rows):
            raise ValueError(f"{place}: no #Text= line comes before this row. Export it again.")
        if pending:
            if not reached <= row.start <= MAX_CHARACTERS:
                raise ValueError(
                    f"{place}: the sentence starts at {row.start}, but must start from {reached}, "
                    f"where the last one ends, to {MAX_CHARACTERS}. Correct the offsets."
                )
            sentence = "\n".join(pending).strip(" ")
            pieces += [" " * (row.start - reached), sentence]
            reached = row.start + len(sentence.encode("utf-16-le")) // 2
            table.starts.append(row.start)
            pending = []
        table.rows.append(row)
    table.text = "".join(pieces)
    return table


def _row(place: str, line: str, width: int) -> TsvRow:
    match = ROW.fullmatch(line.rstrip(" \t"))
    cells = [cell.strip() for cell in match[6].split("\t")] if match and match[6] else []
    if not match or len(cells) != width:
        raise ValueError(
            f"{place}: expected `sentence-token`, `begin-end`, the token and the header's {width} "
            f"columns, with tabs between them, not {line[:80]!r}. Correct the line."
        )
    return TsvRow(place, match[1], int(match[3]), int(match[4]), match[5], cells)


def unescape(value: str) -> str:
    return re.sub(r"\\([-\\\[\]|_;*tnrfb\x00-\x1f])", lambda m: ESCAPES.get(m[1], m[1]), value)


def recognizes(source: InputFile) -> bool:
    return source.opening.lstrip().upper().startswith("#FORMAT=WEBANNO TSV 3")


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    """Read all files at once, since a file names only the layers that its document uses."""
    sources = [file for file in context.sources if recognizes(file)] or [source]
    layers = [layer for file in sources for layer in parse_layers(file.opening)]
    layers = [layer for layer in layers if not BUILT_IN.search(layer.name)]
    spans = {layer.name for layer in layers if layer.kind == "SP"}
    bases = {layer.base for layer in layers if layer.kind == "RL"}
    wanted = bases if bases and bases <= spans else spans
    wanted = wanted | {layer.name for layer in layers if layer.kind == "RL"}
    projects = InceptionProjects(context)
    for file in sources:
        context.used.add(file.name)
        if not recognizes(file):
            raise ValueError(
                f"{file.place(1)}: expected `#FORMAT=WebAnno TSV 3.3`. Export the document as "
                f"WebAnno TSV v3."
            )
        yield from projects.identified(file, _draft(file, wanted, context.report))


def _draft(source: InputFile, wanted: set[str], report: ConversionReport) -> Draft:
    table = parse_table(source)
    draft = Draft(source.name, table.text, segmented=True)
    convert = offset_converter(table.text, utf16=True)
    draft.starts = [convert(start) for start in table.starts]
    for row in table.rows:
        row.start, row.end = convert(row.start), convert(row.end)
    keys: SpanKeys = {}
    for layer in sorted(table.layers, key=lambda layer: layer.kind == "RL"):
        if layer.name not in wanted:
            report.skip(OTHER_LAYER, source.name, layer.name)
        elif layer.kind == "SP":
            _spans(draft, table, layer, keys, report)
        else:
            _relations(draft, table, layer, keys, report)
    return draft


def _spans(
    draft: Draft,
    table: TsvTable,
    layer: TsvLayer,
    keys: SpanKeys,
    report: ConversionReport,
) -> None:
    """`keys` gets each span under its layer, the address of each of its rows, and its id."""
    spans: dict[Key, SpanDraft] = {}
    for row in table.rows:
        for i, (number, values) in enumerate(row.annotations(layer)):
            key = (layer.name, number or (row.address, i))
            if key not in spans:
                kb_id = values.pop(ID_FEATURE, "")
                label = _take_label(layer, values, row.place, report)
                spans[key] = SpanDraft(row.start, row.end, label, [kb_id], place=row.place)
                draft.add(spans[key], key)
                for feature in values:
                    report.skip("further feature of a mention", row.place, feature)
            spans[key].start = min(spans[key].start, row.start)
            spans[key].end = max(spans[key].end, row.end)
            if (found := draft.text[row.start : row.end]) not in (row.word, unescape(row.word)):
                draft.faults[key] = f"the text has {found!r} for {row.word!r}. Correct the offsets."
            for name in (layer.name, ""):
                keys.setdefault((name, row.address, number or "0"), key)
                keys.setdefault((name, row.address, ""), key)


def _relations(
    draft: Draft, table: TsvTable, layer: TsvLayer, keys: SpanKeys, report: ConversionReport
) -> None:
    # A relation between spans of any layer names a base that is no layer.
    base = layer.base if any(other.name == layer.base for other in table.layers) else ""

    def find(address: str, number: str) -> Key:
        fallback = keys.get((base, address, "")) if number == "0" else None
        return keys.get((base, address, number)) or fallback or f"{address}[{number}]"

    for row in table.rows:
        for numbers, values in row.annotations(layer):
            head, tail = numbers.split("_") if "_" in numbers else ("0", "0")
            ends = find(values.pop(layer.features[-1], "_"), head), find(row.address, tail)
            label = _take_label(layer, values, row.place, report)
            draft.relations += relations_of([label], ends, values, row.place)


def _take_label(
    layer: TsvLayer, values: dict[str, str], place: str, report: ConversionReport
) -> str:
    """A slot has two columns: its role, and then its target."""
    columns = [pair for pair in pairwise([*layer.features, ""]) if pair[0].startswith("ROLE_")]
    return take_labels(layer.name, values, place, report, slots=set(chain(*columns)))[0]
