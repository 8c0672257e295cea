"""All that is decided about a training run, and the config that says so."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from thinc.api import Config

from .schedule import Schedule

Block = dict[str, Any]

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
# In a config, a single $ starts a variable.
_TEMPLATES.filters["json"] = lambda value: json.dumps(value).replace("$", "$$")


class Transformer(NamedTuple):
    """A component of this `name`, with a Hugging Face `model`."""

    name: str
    model: str
    bfloat16: bool = False

    def listener(self, grad_factor: float = 1.0) -> Block:
        return {
            "@architectures": "spacy-transformers.TransformerListener.v1",
            "upstream": self.name,
            "grad_factor": grad_factor,
            "pooling": {"@layers": "reduce_mean.v1"},
        }


class SpacyFinder(NamedTuple):
    """A `ner` or a `spancat` to train. The latter tries every span up to the `longest`."""

    name: str
    reads_parse: bool
    longest: int


class Stream(NamedTuple):
    """A student's data: shards in `taught`, and their `labels`. The plan's `train` is mixed in."""

    taught: str
    labels: str
    gold_share: float
    gold_finish: float
    pairs_only: bool


@dataclass(frozen=True)
class Plan:
    """The variables of config.cfg.jinja, which adds the models of `transformer` and `finder`.

    `parsing` are the frozen components that the corpus readers run on raw text, the
    `stock_finders` among them. Training does not run those again.
    `tokenizer_source` names a pipeline whose tokenizer is copied, and gets the `rules`.
    `seconds` is roughly how long one core trains, and `notes` are for the user.
    """

    lang: str
    tokenizer: Block
    components: Mapping[str, Block]
    parsing: list[str]
    stock_finders: list[str]
    frozen: list[str]
    disabled: list[str]
    annotating: list[str]
    learns_mentions: bool
    score_weights: Mapping[str, float | None]
    vectors: str | None
    tokenizer_source: str | None
    schedule: Schedule
    seed: int
    seconds: float
    train: str | list[str] | None = None
    dev: str | list[str] | None = None
    rules: Mapping[str, Any] = field(default_factory=dict)
    transformer: Transformer | None = None
    finder: SpacyFinder | None = None
    stream: Stream | None = None
    continues: bool = False
    notes: list[str] = field(default_factory=list)

    @cached_property
    def config(self) -> Config:
        text = _TEMPLATES.get_template("config.cfg.jinja").render(vars(self))
        return Config().from_str(text, interpolate=False)
