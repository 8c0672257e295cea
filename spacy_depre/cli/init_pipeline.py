"""`spacy depre init-pipeline`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import srsly
from spacy.language import Language
from typer import Argument, Option, echo, secho

from ..files import replacing_folder
from .group import command

if TYPE_CHECKING:
    from ..teachers.base import Teacher

MENTIONS = ("parser", "given", "llm")
PIPELINE_ENTRIES = ("config.cfg", "meta.json", "tokenizer", "vocab")


@command("init-pipeline")
def init_pipeline(
    output: Annotated[Path, Argument(help="The folder to save the pipeline in.")],
    schema: Annotated[
        str, Option(help="A YAML or JSON file that describes the relations, or `general`.")
    ],
    component: Annotated[
        list[str] | None,
        Option(help="zeroshot_relex (the default), relation_ruler or llm_relex. May be repeated."),
    ] = None,
    mentions: Annotated[
        str, Option(help="Take the parser's, have them given, or ask the llm for them.")
    ] = "parser",
    parser: Annotated[
        str, Option(help="The pipeline that parses, and finds mentions.")
    ] = "en_core_web_lg",
    finder: Annotated[
        str | None,
        Option(help="name_finder (the default with en_core_web_lg), ner or transformer_ner."),
    ] = None,
    model: Annotated[
        str | None,
        Option(help="The entailment model's name or folder, or the chat model's name."),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the folder's pipeline. Other files stay.")
    ] = False,
) -> None:
    """Save a pipeline that finds a schema's relations, with no annotations and no training."""
    from ..formats.parser import load_parser, load_pipeline
    from ..ready import NAME_FINDER, PARSER, use_finder
    from ..teachers.assembly import add_teachers
    from ..teachers.schema import read_schema

    mentions = mentions.lower()
    configs = _configs([name.lower() for name in component or ["zeroshot_relex"]], mentions, model)
    if finder and mentions != "parser":
        raise ValueError(f"--finder has no use with --mentions {mentions}. Leave one of them out.")
    _check_output(output, overwrite)
    described = read_schema(schema)
    nlp = load_pipeline(parser) if mentions == "parser" else load_parser(parser)
    if finder or (mentions == "parser" and parser == PARSER):
        use_finder(nlp, (finder or NAME_FINDER).lower())
    try:
        teachers = add_teachers(nlp, described, configs, mentions=mentions)
        for teacher in teachers:
            _prepare(teacher)
    except ValueError as error:
        if str(error).startswith("relations."):
            raise ValueError(f"{schema}: {error}") from None
        raise
    _save(nlp, output)
    secho(f"✔ Saved {output}, with the pipeline {', '.join(nlp.pipe_names)}", fg="green")
    text = "news.jsonl" if mentions == "given" else "news.txt"
    echo(f"See what it finds: python -m spacy depre render {text} page.html --model {output}")


def _configs(names: list[str], mentions: str, model: str | None) -> dict[str, dict[str, Any]]:
    """Each component's settings. One that finds the mentions comes first."""
    from ..teachers.factories import TEACHERS

    if unknown := [name for name in names if name not in TEACHERS]:
        raise ValueError(
            f"--component is {unknown[0]!r}. Give one of {', '.join(TEACHERS)}. Components that "
            f"are trained take init-config."
        )
    if mentions not in MENTIONS:
        raise ValueError(f"--mentions is {mentions!r}. Give one of {', '.join(MENTIONS)}.")
    configs: dict[str, dict[str, Any]] = {
        name: {} for name in sorted(names, key=lambda name: name != "llm_relex")
    }
    if "llm_relex" in configs:
        if not model:
            raise ValueError(
                "llm_relex has no default model. Name one on your server with --model."
            )
        configs["llm_relex"] = {"model": model, "find_mentions": mentions == "llm"}
    elif mentions == "llm":
        raise ValueError("--mentions llm needs a chat model. Add --component llm_relex.")
    elif model and "zeroshot_relex" in configs:
        configs["zeroshot_relex"]["model"] = (
            str(Path(model).resolve()) if Path(model).is_dir() else model
        )
    elif model:
        raise ValueError("relation_ruler has no model. Leave --model out.")
    return configs


def _check_output(output: Path, overwrite: bool) -> None:
    if not output.exists() or (output.is_dir() and not any(output.iterdir())):
        return
    if not all((output / name).is_file() for name in ("config.cfg", "meta.json")):
        raise FileExistsError(f"{output} exists, and is no pipeline. Name a new folder.")
    if not overwrite:
        raise FileExistsError(f"{output} exists. Name a new folder, or add --overwrite.")


def _prepare(teacher: "Teacher") -> None:
    """Load or compile what the first document would need, and say what the user should know."""
    from ..teachers.chat import SERVER_VARIABLE
    from ..teachers.paths import describe, has_words
    from ..teachers.ruler import RelationRuler
    from ..teachers.zeroshot import ZeroShotRelations

    if unused := [label for label in teacher.schema.relations if label not in teacher.labels]:
        needs = "examples or patterns" if isinstance(teacher, RelationRuler) else "statements"
        secho(f"⚠ {teacher.name} will not find {', '.join(unused)}: no {needs}.", fg="yellow")
    if isinstance(teacher, ZeroShotRelations):
        teacher.check_ready()
    elif isinstance(teacher, RelationRuler):
        for name, (plainest, *_) in teacher.example_patterns().items():
            echo(f"{name}: {describe(plainest)}")
            if not has_words(plainest):
                secho("⚠ No word is on that path, so it will match widely.", fg="yellow")
    else:
        echo(f"Before you run it, set {SERVER_VARIABLE} to your server's address.")


def _save(nlp: Language, output: Path) -> None:
    """Of what the folder holds, only an earlier pipeline's own entries are replaced."""
    earlier = _saved_components(output)
    with replacing_folder(output, outdated=earlier) as folder:
        nlp.to_disk(folder)
        own = {*earlier, *(f"{name}.json" for name in earlier), *PIPELINE_ENTRIES}
        new = {each.name for each in folder.iterdir()} - own
        if taken := sorted(name for name in new if (output / name).exists()):
            raise FileExistsError(
                f"{output / taken[0]} is no part of the earlier pipeline, and the new one needs "
                f"that name. Move it, or name a new folder."
            )


def _saved_components(output: Path) -> list[str]:
    meta = output / "meta.json"
    return list(srsly.read_json(meta).get("components", ())) if meta.is_file() else []
