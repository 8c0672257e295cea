"""`spacy depre render`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations import get_info, set_events, set_info, set_relations
from ..files import replacing
from ..ready import load
from .export import check_output, own_aliases
from .group import command, warn

PROGRESS_DELAY = 2


@command("render")
def render(
    input: Annotated[
        list[Path],
        typer.Argument(help="Results: .spacy or .jsonl files, or folders. With --model, any text."),
    ],
    output: Annotated[Path, typer.Argument(help="The .html page or .svg image to write")],
    gold: Annotated[
        Path | None, typer.Option(help="Right answers for the same texts, to show beside")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="Draw this pipeline's predictions for the input")
    ] = None,
    doc: Annotated[
        str | None, typer.Option(help="Only the document with this id, or number if it has none")
    ] = None,
    sentence: Annotated[
        int | None, typer.Option(min=1, help="Only this sentence of it, counted from 1")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most documents to draw")] = 200,
    width: Annotated[int | None, typer.Option(help="Where lines wrap, in pixels")] = None,
    title: Annotated[
        str | None, typer.Option(help="The page's heading. By default, what it was made from.")
    ] = None,
    merge: Annotated[str, typer.Option(help="Merge entities by `id` or `name`")] = "id",
    aliases: Annotated[
        Path | None, typer.Option(help="A table of names that are one entity")
    ] = None,
) -> None:
    """Draw relations and events as one HTML page, or a sentence as SVG."""
    from .. import render as rendering
    from ..annotations.restore import restore
    from ..inputs.listing import SkippedFiles
    from ..inputs.results import read_documents
    from ..pipeline.whitespace import add_layout_pipes
    from ..render.page import render_collection
    from ..verdicts.corrections import read_corrected

    suffix = output.suffix.lower()
    if suffix not in (".html", ".htm", ".svg"):
        raise ValueError(f"Cannot write {output}. Give a name that ends in .html or .svg.")
    check_output(output, [*input, gold, aliases])
    nlp = load(model) if model else spacy.blank("xx")
    add_layout_pipes(nlp)
    skipped, corrected = SkippedFiles(), Counter[str]()
    results = read_corrected(input, nlp.vocab, skipped, corrected)
    title = _title(input, doc, sentence, model, gold) if title is None else title
    names = own_aliases(input, aliases)
    if suffix == ".svg" or model or gold or doc or sentence:
        stored = (each if isinstance(each, Doc) else restore(nlp.vocab, each) for each in results)
        docs = list(islice(_choose(_read(input, nlp) if model else stored, doc), limit + 1))
        more, docs = len(docs) > limit, docs[:limit]
        if model:
            docs = _predict(nlp, docs)
        drawn = rendering.render(
            docs if sentence is None else _sentence(docs, sentence),
            gold=read_documents(gold, nlp.vocab, skipped) if gold else None,
            svg=suffix == ".svg",
            title=title,
            width=width,
            merge=merge,
            aliases=names,
        )
    else:
        drawn, count = render_collection(
            results, limit, title, width=width, merge=merge, aliases=names
        )
        more = count > limit
    with replacing(output) as scratch:
        scratch.write_text(drawn, encoding="utf-8")
    typer.secho(f"✔ Wrote {output}", fg="green")
    for message in (*(f"{n:,} × {kind}" for kind, n in corrected.items()), *skipped.messages()):
        warn(message)
    if more:
        warn(f"It draws the first {limit:,} documents. Raise --limit for more.")


def _read(paths: list[Path], nlp: Language) -> Iterator[Doc]:
    """Annotations keep their tokens and parse. All else is read as `apply` reads it."""
    from ..annotations import from_record
    from ..inputs.documents import DocumentSource
    from ..inputs.results import RESULTS, read_documents

    for path in paths:
        if path.suffix.lower() == ".spacy" or (path / RESULTS).is_file():
            yield from read_documents(path, nlp.vocab)
            continue
        # In a text file that is named on its own, each line is a document.
        source = DocumentSource([path], lines=path.suffix.lower() == ".txt")
        source.check()
        for item in source.items():
            try:
                record = item.record()
            except ValueError as error:
                raise ValueError(f"{item.place}: {error}") from error
            yield from_record(nlp.vocab, record if source.lines else {"id": item.place} | record)
        for message in source.skipped():
            typer.secho(f"⚠ {message}", fg="yellow")


def _predict(nlp: Language, docs: list[Doc]) -> list[Doc]:
    """A pipeline that finds its own mentions gets only the text, since it would keep gold ones."""
    from tqdm import tqdm

    from ..annotations.finders import mention_finders
    from ..evaluation.components import reads_raw_text
    from ..evaluation.extractors import describe_extractors

    if mention_finders(nlp) and all(reads_raw_text(nlp, e) for e in describe_extractors(nlp)):
        docs = [_text_only(nlp, doc) for doc in docs]
    for doc in docs:
        set_relations(doc, ())
        set_events(doc, ())
    # Small batches keep the bar moving, and it shows only once the wait is long.
    found = nlp.pipe(docs, batch_size=8)
    return list(
        tqdm(
            found,
            "Predicting",
            len(docs),
            leave=False,
            unit=" docs",
            disable=None,
            delay=PROGRESS_DELAY,
            smoothing=0,
        )
    )


def _text_only(nlp: Language, doc: Doc) -> Doc:
    bare = nlp.make_doc(doc.text)
    set_info(bare, get_info(doc))
    return bare


def _title(
    input: list[Path], doc: str | None, sentence: int | None, model: str | None, gold: Path | None
) -> str:
    """Paths keep their last folder, since files of one name often differ by that alone."""

    def short(path: Path | str) -> str:
        return Path(*Path(path).parts[-2:]).as_posix()

    parts = [
        short(input[0]) + (f" and {len(input) - 1:,} more" if len(input) > 1 else ""),
        doc and f"document {doc}",
        sentence and f"sentence {sentence}",
        model and f"by {short(model)}",
        gold and f"against {'its own annotations' if [gold] == input else short(gold)}",
    ]
    return ", ".join(part for part in parts if part)


def _choose(docs: Iterable[Doc], wanted: str | None) -> Iterator[Doc]:
    """All documents, or the one wanted. One without an id is known by its number."""
    for number, doc in enumerate(docs, 1):
        if (info := get_info(doc)).id is None:
            set_info(doc, info := replace(info, id=number))
        if wanted in (None, str(info.id)):
            yield doc
            if wanted is not None:
                return
    if wanted is not None:
        raise ValueError(
            f"The input has no document {wanted!r}. Give --doc a name that the HTML page shows."
        )


def _sentence(docs: list[Doc], number: int) -> Span:
    if len(docs) != 1:
        raise ValueError("--sentence needs one document. Choose it with --doc.")
    sentences = list(docs[0].sents) if docs[0].has_annotation("SENT_START") else [docs[0][:]]
    if number > len(sentences):
        raise ValueError(f"--sentence is {number}. Give a number from 1 to {len(sentences)}.")
    return sentences[number - 1]
