"""The factory of `name_finder`. spaCy imports this module for every pipeline."""

from pathlib import Path

from spacy.language import Language
from spacy.pipeline import Pipe
from thinc.api import Config, Model

from ..pipeline.factories import Scorer
from . import NAME_FINDER

FOLDER = Path(__file__).parent / "names"


@Language.factory(
    NAME_FINDER,
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config=Config().from_disk(FOLDER / "config.cfg")["component"],
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_name_finder(
    nlp: Language, name: str, model: Model, threshold: float, scorer: Scorer | None
) -> Pipe:
    from .name_finder import NameFinder

    return NameFinder(nlp.vocab, model, name, threshold=threshold, scorer=scorer)
