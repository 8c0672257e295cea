"""The component `name_finder`: a mention finder that comes trained, in place of spaCy's `ner`."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import srsly
from safetensors.numpy import load_file
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..ml.adapter import Adapter, build_network, is_built, set_weights
from ..ml.doc_arrays import Symbols
from ..pipeline.mention_finder import MentionFinder
from . import PARSER, has_ready_vectors
from .factories import FOLDER

MAX_MENTIONS = 200
# The network calls a name that it does not know an ORG, be it a film, a prize or a parade.
# So the odds for one must be so many times those of the threshold.
ORG_ODDS = 3


class NameFinder(MentionFinder):
    """It takes the package's weights when it first needs any, since the vectors come later than the
    component. A saved pipeline has its own, and so is not changed by a later release."""

    def __init__(self, vocab: Vocab, model: Adapter, name: str, **settings: Any) -> None:
        super().__init__(vocab, model, name, spans_key=None, max_mentions=MAX_MENTIONS, **settings)
        self.cfg = srsly.read_json(FOLDER / "labels.json")
        self._restore()

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | dict[str, Any] | None = None,
    ) -> None:
        """Training goes on from the weights that it has, with any new types."""
        self.extend(get_examples())

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        self._require_trained()
        super().to_disk(path, exclude=exclude)

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        self._require_trained()
        return super().to_bytes(exclude=exclude)

    def _least(self, label: str) -> float:
        weight = self.threshold * (ORG_ODDS if label == "ORG" else 1)
        return weight / (weight + 1 - self.threshold)

    def _require_trained(self) -> None:
        if not is_built(self.model):
            load_weights(self.model, self.vocab, self.name)


def load_weights(model: Adapter, vocab: Vocab, name: str) -> None:
    if not has_ready_vectors(vocab):
        raise ValueError(
            f"{name} reads the word vectors of {PARSER}, and this pipeline has others or none. "
            f"Use it in a pipeline that is made from {PARSER}."
        )
    learned = srsly.read_json(FOLDER / "labels.json")
    sizes = Symbols(**learned["symbols"]).sizes()
    model.initialize(X=[Doc(vocab, words=["sample"])])
    build_network(model, keep_weights=False, labels=len(learned["inventory"]["labels"]), **sizes)
    set_weights(model, load_file(FOLDER / "weights.safetensors"))
