"""`spacy depre init-config`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option
from wasabi import msg

from ..ready import GENERAL, is_ready, load
from .group import command


@command("init-config")
def init_config(
    output: Annotated[Path, Argument(help="The config file to write.")],
    data: Annotated[
        list[Path], Option(help="The training DocBin, or a folder of them. May be repeated.")
    ],
    component: Annotated[
        list[str] | None,
        Option(
            help="dpgcn_relex, eawgcn_relex, ceon_lstm_relex, mrgcn_relex or dbrnn_events. "
            "May be repeated."
        ),
    ] = None,
    parser: Annotated[
        str | None,
        Option(help="The pipeline with the parser and vectors. By default, the data's own."),
    ] = None,
    mentions: Annotated[
        str,
        Option(
            help="learn: train mention_finder. ner or spancat: train that instead. "
            "parser: keep the parser's NER. given: the caller sets them."
        ),
    ] = "learn",
    transformer: Annotated[
        str, Option(help="A Hugging Face model to encode with.", show_default=False)
    ] = "",
    freeze_transformer: Annotated[
        bool, Option("--freeze-transformer", help="Do not fine-tune the transformer.")
    ] = False,
    bfloat16: Annotated[
        bool, Option("--bfloat16", help="Train the transformer in bfloat16, on a CPU that has it.")
    ] = False,
    no_parse: Annotated[
        bool, Option("--no-parse", help="Leave the parser out, for speed.")
    ] = False,
    symmetric: Annotated[
        list[str] | None,
        Option(metavar="LABEL", help="A label without direction. May be repeated."),
    ] = None,
    allow: Annotated[
        list[str] | None,
        Option(
            metavar="LABEL=TYPE,TYPE",
            help="Argument types for a label, with * for any. May be repeated.",
        ),
    ] = None,
    continue_from: Annotated[
        str | None,
        Option(metavar="MODEL", help="Go on training this pipeline, with any new labels."),
    ] = None,
    epochs: Annotated[int, Option(min=0, help="With 0, they are fitted to the data's size.")] = 0,
    seed: Annotated[int, Option(min=0, help="The random seed of training.")] = 0,
    lemmas: Annotated[
        bool, Option("--lemmas", help="Also give lemmas and parts of speech, which takes longer.")
    ] = False,
    facts: Annotated[
        bool,
        Option("--facts", help="Also link aliases and pronouns, and mark each finding's status."),
    ] = False,
) -> None:
    """Write a config for `spacy train`, fitted to the data."""
    from spacy.tokenizer import Tokenizer
    from spacy.vocab import Vocab
    from tqdm import tqdm

    from ..files import replacing, replacing_folder
    from ..formats.parser import load_pipeline
    from ..inputs.results import read_documents
    from ..training.choices import Choices
    from ..training.config import continue_config, make_config
    from ..training.profile import Profile
    from ..training.schedule import minutes_here
    from ..training.tokenizer import derive_rules

    _check_output(output)
    profile = Profile.of(
        tqdm(read_documents(data, Vocab()), unit=" docs", disable=None, leave=False)
    )
    choices = Choices(
        [name.lower() for name in component or ()],
        parser=parser or profile.installed_parser() or Choices.parser,
        mentions=mentions.lower(),
        transformer=transformer or None,
        freeze_transformer=freeze_transformer,
        bfloat16=bfloat16,
        keep_parser=not no_parse,
        lemmas=lemmas,
        facts=facts,
        symmetric=symmetric or (),
        allowed_types=_allowed_types(allow or []),
        epochs=epochs or None,
        seed=seed,
    )
    if continue_from:
        settings = (component, parser, transformer, symmetric, allow, no_parse, lemmas, facts)
        if any(settings) or mentions != "learn":
            raise ValueError(
                "--continue-from keeps the pipeline's components and their settings. "
                "Give only --data, --epochs and --seed with it."
            )
        trained, source = load(continue_from), continue_from
        if is_ready(continue_from):
            source = str(output.with_name(f"{output.stem}-{GENERAL}"))
        plan = continue_config(source, trained, choices, profile)
        if source != continue_from:
            with replacing_folder(Path(source)) as scratch:
                trained.to_disk(scratch)
            msg.info(f"Copied the ready pipeline to {source}, where `spacy train` will read it")
    else:
        choices.check(profile)
        base = load_pipeline(choices.parser)
        rules = None
        if isinstance(base.tokenizer, Tokenizer):
            rules = derive_rules(read_documents(data, base.vocab), base.tokenizer)
        plan = make_config(choices, profile, base, rules)
    for note in plan.notes:
        msg.warn(note)
    train = f" --paths.train {data[0]}"
    if len(data) > 1:
        plan, train = replace(plan, train=list(map(str, data))), ""
    with replacing(output) as scratch:
        plan.config.to_disk(scratch, interpolate=False)
    enabled = [name for name in plan.components if name not in plan.disabled]
    msg.good(f"Wrote {output}, with the pipeline {', '.join(enabled)}")
    msg.text(f"Training takes roughly {minutes_here(plan.seconds)} min on this machine:")
    print(f"python -m spacy train {output}{train} --paths.dev DEV.spacy -o OUTPUT")


def _check_output(output: Path) -> None:
    """Only an earlier config for training may be replaced."""
    if not output.is_file() or not output.stat().st_size:
        return
    with output.open("rb") as file:
        is_config = b"[nlp]" in file.read(1_000_000)
    if not is_config:
        raise FileExistsError(f"{output} exists, and is no config. Give another name.")
    if output.name == "config.cfg" and output.with_name("meta.json").exists():
        raise FileExistsError(
            f"{output} is part of a saved pipeline, which would no longer load. Give another name."
        )


def _allowed_types(options: list[str]) -> dict[str, list[list[str]]]:
    allowed: dict[str, list[list[str]]] = {}
    for option in options:
        label, _, types = option.rpartition("=")
        if not label or "," not in types:
            raise ValueError(f"--allow is {option!r}. Write it as in WORKS_FOR=PERSON,ORG.")
        allowed.setdefault(label.strip(), []).append([name.strip() for name in types.split(",")])
    return allowed
