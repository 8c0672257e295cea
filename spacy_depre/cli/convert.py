"""`spacy depre convert`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .group import command

FORMATS = (
    "semeval, tacred, spouse, dygie, spert, oneie, pubtator, docred, nary, knowledgenet, "
    "acquisitions, brat, prodigy, label-studio, doccano, webanno, jsonl, ubiai, uima, bioc, "
    "opennre, triples, pairs, docbin or verdicts"
)


def _repeated(metavar: str, text: str) -> typer.models.OptionInfo:
    return Option(metavar=metavar, help=f"{text} May be repeated.", show_default=False)


@command("convert")
def convert(
    input_path: Annotated[
        list[Path],
        Argument(
            metavar="INPUT...",
            help="Files, folders or archives. A later one's documents replace earlier ones with "
            "the same text.",
        ),
    ],
    output: Annotated[Path, Argument(help="The .spacy file to write, or a folder with --split.")],
    format: Annotated[
        str | None, Option(help=f"One of {FORMATS}. By default, told by the content.")
    ] = None,
    parser: Annotated[str, Option(help="The pipeline that parses.")] = "en_core_web_lg",
    split: Annotated[
        str | None, Option(help="Shares of train, dev and test, as in 0.9,0.1 or 0.8,0.1,0.1.")
    ] = None,
    seed: Annotated[int, Option(help="The seed of --split.")] = 0,
    part: Annotated[
        str | None,
        Option(help="Read only train, dev or test of knowledgenet's or acquisitions' fixed split."),
    ] = None,
    include: Annotated[
        list[str] | None, _repeated("GLOB", "Read only these files of a folder or archive.")
    ] = None,
    negative: Annotated[
        list[str] | None, _repeated("LABEL", "A label that means no relation, as Other does.")
    ] = None,
    positive: Annotated[
        list[str] | None, _repeated("LABEL", "Keep a label such as Other as a relation.")
    ] = None,
    symmetric: Annotated[
        list[str] | None, _repeated("LABEL", "A label whose direction means nothing.")
    ] = None,
    annotator: Annotated[
        list[str] | None,
        _repeated("NAME", "Read only this annotator's copies, or else the next's."),
    ] = None,
    rename: Annotated[
        list[str] | None, _repeated("OLD=NEW", "Rename or merge a relation label, event or role.")
    ] = None,
    drop: Annotated[
        list[str] | None, _repeated("LABEL", "Leave out a relation label, event type or role.")
    ] = None,
    rename_type: Annotated[
        list[str] | None, _repeated("OLD=NEW", "Rename or merge a mention type.")
    ] = None,
    drop_type: Annotated[
        list[str] | None, _repeated("TYPE", "Leave out a mention type, and its relations.")
    ] = None,
    offsets: Annotated[
        str | None,
        Option(
            help="What doccano's offsets count: utf-16, code-points or graphemes. By default, the "
            "one that cuts the fewest words."
        ),
    ] = None,
    mask_entities: Annotated[
        bool, Option("--mask-entities", help="Replace TACRED's subject and object by their types.")
    ] = False,
    drop_mentions: Annotated[
        bool,
        Option("--drop-mentions", help="Leave out mentions, where they only copy the answers."),
    ] = False,
    reparse: Annotated[bool, Option("--reparse", help="Ignore supplied tags and trees.")] = False,
    retokenize: Annotated[
        bool, Option("--retokenize", help="Ignore the corpus's own tokens, tags and trees.")
    ] = False,
    strict: Annotated[
        bool, Option("--strict", help="Stop at a faulty annotation, instead of leaving it out.")
    ] = False,
    verbose: Annotated[bool, Option("--verbose", help="List every case in the report.")] = False,
) -> None:
    """Turn annotations into parsed training data, and report what was changed or left out."""
    from ..formats.corpus import read_corpus
    from ..formats.options import Options
    from ..formats.output import check_not_read, divide, plan_files, write_files
    from ..formats.parser import load_parser
    from ..formats.report import ConversionReport

    options = Options(
        format=format,
        include=include or (),
        negative=negative or (),
        positive=positive or (),
        symmetric=symmetric or (),
        annotator=annotator or (),
        rename=rename or (),
        drop=drop or (),
        rename_type=rename_type or (),
        drop_type=drop_type or (),
        offsets=offsets,
        part=part,
        mask_entities=mask_entities,
        drop_mentions=drop_mentions,
        reparse=reparse,
        retokenize=retokenize,
    )
    shares, report = plan_files(output, split), ConversionReport(strict=strict)
    check_not_read(shares, input_path)
    documents = read_corpus(input_path, options, report)
    check_not_read(shares, map(Path, report.files))
    files = dict(zip(shares, divide(documents, list(shares.values()), seed), strict=True))
    write_files(files, load_parser(parser), report)
    typer.echo("\n".join(report.lines(verbose=verbose)) + "\n")
    for path, written in files.items():
        count = f"{len(written):,} document{'s' * (len(written) != 1)}"
        typer.secho(f"✔ Wrote {count} to {path}", fg="green")
