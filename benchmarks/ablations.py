"""Switch off each named part of a model, and table the change on dev beside the paper's claim."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from .runs import fit, percents, read, score


class Study(NamedTuple):
    """`variants` maps a name to its model settings and to what the paper reports for it.

    `base` has the model settings that all of them start from.
    """

    corpus: str
    epochs: int
    measures: tuple[str, ...]
    variants: dict[str, tuple[dict[str, Any], str]]
    base: Mapping[str, Any] = {}


RELATIONS = ("rel_micro_f",)
STUDIES = {
    "dpgcn_relex": Study(
        "scierc",
        6,
        RELATIONS,
        {
            "no selection": ({"gates": "open"}, "-1.8"),
            "soft gates": ({"gates": "soft"}, "-0.6"),
            "no tree": ({"tree": False}, "-1.5"),
            "no attention graph": ({"attention": False}, ""),
            "no rethinking": ({"rethinks": 0}, "-0.8"),
            "no layer combination": ({"combine_layers": False}, ""),
        },
    ),
    "eawgcn_relex": Study(
        "scierc",
        6,
        RELATIONS,
        {
            "arcs alone, no virtual edges": ({"adjacency": "arcs"}, "-0.5 or more"),
            "edges to ancestors alone": ({"adjacency": "ancestors"}, ""),
            "pruned to one arc from the path": ({"prune": 1}, ""),
            "no residual links": ({"residual": False}, ""),
            "no entity attention": ({"attention": "none"}, ""),
            "entity attention as published": ({"attention": "entity"}, ""),
        },
    ),
    "ceon_lstm_relex": Study(
        "scierc",
        6,
        RELATIONS,
        {
            "no context in the master gates": ({"context": "none"}, "worse"),
            "no importance loss": ({"importance_weight": 0.0}, "worse"),
            "no path loss": ({"path_weight": 0.0}, "worse"),
            "plain LSTM cell": ({"cell": "plain"}, ""),
        },
    ),
    "mrgcn_relex": Study(
        "cdr",
        3,
        RELATIONS,
        {
            "no pooling": ({"levels": 1}, "worse on long documents"),
            "hybrid matching": ({"matching": "hybrid"}, ""),
            "no residual links": ({"residual": False}, ""),
            "maximum over mentions": ({"head.mention_pooling": "max"}, ""),
            "no entity attention": ({"head.entity_attention": False}, ""),
            "no document vector": ({"head.document_vector": False}, ""),
            "with competition": ({"head.competition": 3.0}, ""),
        },
    ),
    "dbrnn_events": Study(
        "cg",
        4,
        ("event_trigger_f", "event_argument_f"),
        {
            "no bridges": ({"bridges": "none"}, "-4.1 on roles"),
            "untyped bridges": ({"bridges": "untyped"}, "-1.9 on roles"),
            "no interaction layer": (
                {"interaction_pooling": False, "interaction_attention": False},
                "-5.6 on roles",
            ),
            "max-margin loss": ({"loss": "max_margin"}, ""),
        },
        {"joint": False},
    ),
}


def main(
    corpus: Annotated[Path, typer.Argument(help="The folder that the workflows convert into.")],
    component: Annotated[list[str] | None, typer.Option(help="All by default.")] = None,
    parser: str = "en_core_web_lg",
    seeds: Annotated[int, typer.Option(help="For the whole model, to show the noise.")] = 3,
    limit: Annotated[int | None, typer.Option(help="Only the first variants of each.")] = None,
) -> None:
    for name in component or STUDIES:
        variants = dict(list(STUDIES[name].variants.items())[:limit])
        ablate(name, STUDIES[name]._replace(variants=variants), corpus, parser, seeds)


def ablate(component: str, study: Study, corpus: Path, parser: str, seeds: int) -> None:
    train, dev = (read(corpus / study.corpus / f"{p}.spacy", parser) for p in ("train", "dev"))

    def run(settings: dict[str, Any], seed: int = 0) -> dict[str, Any]:
        model = {f"model.{key}": value for key, value in {**study.base, **settings}.items()}
        return score(
            fit(train, component, model, parser=parser, epochs=study.epochs, seed=seed), dev
        )

    def row(name: str, figures: list[str], claim: str, metrics: dict[str, Any]) -> None:
        lengths = metrics["rel_by_length"] if component == "mrgcn_relex" else {}
        by_length = ", ".join(f"{k}: {100 * own['f']:.1f}" for k, own in lengths.items())
        print(f"| {component} | {name} | {' / '.join(figures)} | {claim} | {by_length}", flush=True)

    whole = [run({}, seed) for seed in range(seeds)]
    row("whole", [percents([m[key] for m in whole]) for key in study.measures], "", whole[0])
    for name, (settings, claim) in study.variants.items():
        own = run(settings)
        changes = [own[key] - whole[0][key] for key in study.measures]
        row(name, [f"{100 * change:+.1f}" for change in changes], claim, own)


if __name__ == "__main__":
    typer.run(main)
