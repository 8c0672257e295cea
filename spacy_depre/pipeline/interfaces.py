"""What an extractor is, and what more it may offer.

An extractor is any component that writes `doc._.relations` or `doc._.events`, even a plain
function. It says so with `assigns`. A component that only edits or filters what others found
lists the attribute under `requires` too, or declares nothing.

The protocols after the first are optional, and none needs a trained network. A component has one
if it has its members, so it need not inherit from anything.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Literal, Protocol, runtime_checkable

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

Kind = Literal["relations", "events"]
KINDS: tuple[Kind, ...] = ("relations", "events")


class Extractor(Protocol):
    """Writes relations or events to the Doc, and returns it."""

    def __call__(self, doc: Doc, /) -> Doc: ...


@runtime_checkable
class HasLabels(Protocol):
    """Knows the labels that it can write."""

    @property
    def labels(self) -> Sequence[str]: ...


@runtime_checkable
class HasSymmetricLabels(Protocol):
    """Names the relation labels whose arguments may come in either order."""

    @property
    def symmetric(self) -> Sequence[str]: ...


@runtime_checkable
class HasThreshold(Protocol):
    """Keeps what scores `threshold` or more, which is also a key of its config.

    If it has `labels` too, the threshold may be a dict of one for each label, with the rest
    under "*". An event component may also have an `argument_threshold`.
    """

    threshold: Any


@runtime_checkable
class ReadsMentions(Protocol):
    """Takes its mentions from `doc.spans[spans_key]`, or from `doc.ents` if that is None."""

    @property
    def spans_key(self) -> str | None: ...


@runtime_checkable
class MayFindMentions(Protocol):
    """Says whether another component has to find its mentions, which is otherwise assumed."""

    @property
    def needs_mentions(self) -> bool: ...


@runtime_checkable
class ReadsSyntax(Protocol):
    """Needs sentence boundaries, and a dependency parse too if `needs_parse`."""

    @property
    def needs_parse(self) -> bool: ...


@runtime_checkable
class HasCeiling(HasLabels, Protocol):
    """Can put the gold answers through its own candidates and decoding."""

    def predict_gold(self, references: Iterable[Doc]) -> Any: ...

    def set_annotations(self, docs: Iterable[Doc], scores: Any, /) -> None: ...


@runtime_checkable
class Initializable(Protocol):
    """Takes its labels or rules from the training data or from the config's [initialize]."""

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language
    ) -> None: ...


@runtime_checkable
class TunableFinder(HasThreshold, Protocol):
    """Finds mentions. Only `set_annotations` applies the threshold, and it can be repeated."""

    def predict(self, docs: Iterable[Doc]) -> Any: ...

    def set_annotations(self, docs: Iterable[Doc], scores: Any, /) -> None: ...


def extracted_kinds(nlp: Language, name: str) -> list[Kind]:
    """What the component declares that it finds. Empty if it is no extractor."""
    meta = nlp.get_pipe_meta(name)
    found = set(meta.assigns) - set(meta.requires)
    return [kind for kind in KINDS if f"doc._.{kind}" in found]


def extractor_names(nlp: Language) -> list[str]:
    """The enabled components that declare that they find relations or events."""
    return [name for name in nlp.pipe_names if extracted_kinds(nlp, name)]


def symmetric_labels(nlp: Language) -> list[str]:
    """The labels that any enabled component calls symmetric."""
    pipes: list[Any] = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, HasSymmetricLabels)]
    return sorted({label for pipe in pipes for label in pipe.symmetric})


def undeclared_names(nlp: Language) -> list[str]:
    """The user's own components that do not say what they write, and so may be extractors."""
    return [
        name
        for name, pipe in nlp.pipeline
        if not nlp.get_pipe_meta(name).assigns and _package(pipe) not in ("spacy", "spacy_depre")
    ]


def _package(pipe: Any) -> str:
    function = pipe.func if isinstance(pipe, partial) else pipe
    return str(getattr(function, "__module__", "")).partition(".")[0]
