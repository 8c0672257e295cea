"""Choosing a format's writer, and running it so that a failure leaves nothing behind."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations.restore import restore
from ..annotations.schema import Record
from ..files import replacing, replacing_folder
from ..tables import Aliases
from .brat import write_brat
from .doccano import write_doccano
from .graph import build_graph
from .graph_files import write_graphml, write_neo4j
from .label_studio import write_label_studio
from .prodigy import write_prodigy
from .report import Report
from .selection import Selection, certainty
from .table import full_table, likely_aliases_table
from .table_files import write_csv, write_parquet, write_xlsx

_TABLE_WRITERS = {"csv": write_csv, "parquet": write_parquet, "xlsx": write_xlsx}
_GRAPH_WRITERS = {"graphml": write_graphml, "neo4j": write_neo4j}
_TOOL_WRITERS = {
    "label-studio": write_label_studio,
    "prodigy": write_prodigy,
    "doccano": write_doccano,
}
# The formats that are made from the tables of facts. The others hold documents.
FACT_FORMATS = (*_TABLE_WRITERS, *_GRAPH_WRITERS)
FORMATS = (
    *("csv", "graphml", "neo4j", "label-studio", "prodigy", "doccano", "brat", "parquet", "xlsx"),
)


def export(
    docs: Doc | Iterable[Doc | Record],
    path: str | Path,
    format: str | None = None,
    *,
    uncertain_first: bool = False,
    merge: str = "id",
    distinct: bool = False,
    doubtful: bool = False,
    min_score: float = 0.0,
    labels: Iterable[str] = (),
    aliases: Aliases = None,
    likely_aliases: str | Path | None = None,
) -> Report:
    """Write `docs` to a file, or for `neo4j` and `brat` to a new folder.

    `format` is one of `FORMATS`, and may be left out for a path that ends in .csv, .xlsx,
    .parquet or .graphml. `uncertain_first` starts with the document that has the score nearest to
    0.5. `merge` is that of `to_graph`. Only findings with `min_score` or more are taken, and only
    those with one of `labels`, if any are given. `distinct` gives a row or an edge for each fact,
    and leaves out those that are only denied or hedged, unless `doubtful` is set. `aliases` is
    the path of a table of names that are one entity, and `likely_aliases` that of a CSV file to
    write, with the pairs that may be.
    """
    path = Path(path)
    format = choose_format(format, path)
    selection = Selection(
        merge=merge,
        aliases=aliases,
        distinct=distinct,
        doubtful=doubtful,
        min_score=min_score,
        labels=labels,
    )
    report, for_tool = selection.report, format not in FACT_FORMATS
    if distinct and (for_tool or uncertain_first):
        other = f"the format {format}" if for_tool else "--uncertain-first"
        raise ValueError(f"--distinct gives facts, but {other} is for documents. Drop one of them.")
    if (aliases is not None or likely_aliases) and for_tool:
        raise ValueError(f"Aliases name entities, but the format {format} has none. Drop them.")
    if likely_aliases and Path(likely_aliases).resolve() == path.resolve():
        raise ValueError(f"{path} is the output. Give --likely-aliases another name.")
    with (_new_folder if format in ("neo4j", "brat") else replacing)(path) as scratch:
        docs = _counted([docs] if isinstance(docs, Doc) else docs, report)
        if for_tool:
            docs = map(selection.narrowed, _as_docs(docs))
        if uncertain_first:
            docs = sorted(_as_docs(docs), key=certainty)
        if format == "brat":
            write_brat(_as_docs(docs), scratch, report, ranked=uncertain_first)
        elif for_tool:
            _TOOL_WRITERS[format](_as_docs(docs), scratch, report)
        else:
            with selection.tables(docs, scratch.parent) as tables:
                if format in _TABLE_WRITERS:
                    _TABLE_WRITERS[format](full_table(tables, selection), scratch, report)
                else:
                    _GRAPH_WRITERS[format](build_graph(tables, selection), scratch, report)
                if likely_aliases:
                    with replacing(Path(likely_aliases)) as pairs:
                        write_csv(likely_aliases_table(tables), pairs, report)
    selection.note_missing_labels()
    return report


def _as_docs(docs: Iterable[Doc | Record]) -> Iterator[Doc]:
    vocab = Vocab()
    return (doc if isinstance(doc, Doc) else restore(vocab, doc) for doc in docs)


def choose_format(format: str | None, path: Path) -> str:
    name = (format or path.suffix[1:]).lower().replace("_", "-")
    if name not in FORMATS:
        problem = f"There is no format {format!r}" if format else f"{path} does not tell the format"
        raise ValueError(f"{problem}. Give --format, with one of {', '.join(FORMATS)}.")
    return name


def _counted(docs: Iterable[Doc | Record], report: Report) -> Iterator[Doc | Record]:
    for doc in docs:
        if not isinstance(doc, Doc | Record):
            raise TypeError(f"Expected Docs, not a {type(doc).__name__}. Pass `nlp.pipe(texts)`.")
        report.documents += 1
        yield doc


@contextmanager
def _new_folder(path: Path) -> Iterator[Path]:
    """A folder with files in it is refused: they may be someone's corrections."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise FileExistsError(f"{path} is in the way. Name a new or empty folder, or remove it.")
    with replacing_folder(path) as folder:
        yield folder
