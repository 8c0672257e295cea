"""The factory of `name_finder`. spaCy imports this module for every pipeline."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from thinc.api import Config, Model

from ..pipeline.factories import Scorer
from . import NAME_FINDER

FOLDER = Path(__file__).parent / "names"
DEFAULTS = Config().from_disk(FOLDER / "config.cfg")["component"]


@Language.factory(
    NAME_FINDER,
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config=DEFAULTS,
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_name_finder(
    nlp: Language, name: str, model: Model, threshold: float, scorer: Scorer | None
) -> Pipe:
    from .name_finder import NameFinder

    return NameFinder(nlp.vocab, model, name, threshold=threshold, scorer=scorer)


def with_name_states(embed: dict[str, Any]) -> dict[str, Any]:
    """The block of an encoder that adds the name finder's states to those of `embed`."""
    finder = deepcopy(DEFAULTS["model"])
    return {"@architectures": "spacy_depre.NameStates.v1", "embed": embed, "finder": finder}
