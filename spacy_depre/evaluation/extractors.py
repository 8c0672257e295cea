"""What scoring needs to know about an extractor, with a default for all that it does not say."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations import all_mentions, get_mentions
from ..pipeline.interfaces import (
    HasLabels,
    HasSymmetricLabels,
    HasThreshold,
    Kind,
    MayFindMentions,
    ReadsMentions,
    extracted_kinds,
)

# The names of three measures in the scores' keys.
RELATIONS, DETAILS, MENTIONS = "micro", "detail", "mention"
PREFIXES = {"relations": "rel", "events": "event"}


@dataclass(frozen=True)
class ExtractorInfo:
    """One `kind` of result of an enabled component. Its scores' keys start with `prefix`."""

    name: str
    kind: Kind
    prefix: str
    pipe: Any = field(compare=False)

    @property
    def events(self) -> bool:
        return self.kind == "events"

    @property
    def measures(self) -> tuple[str, ...]:
        """The main measures. The last is that of the facts themselves."""
        return ("trigger", "argument") if self.events else (RELATIONS,)

    @property
    def settings(self) -> dict[str, str]:
        """For each measure that has one, the setting that trades its precision for recall."""
        if not isinstance(self.pipe, HasThreshold) or self.pipe.threshold is None:
            return {}
        settings = {self.measures[0]: "threshold"}
        if self.events and hasattr(self.pipe, "argument_threshold"):
            settings["argument"] = "argument_threshold"
        return settings

    @property
    def labels(self) -> Sequence[str] | None:
        return self.pipe.labels if isinstance(self.pipe, HasLabels) else None

    @property
    def symmetric(self) -> Collection[str]:
        return self.pipe.symmetric if isinstance(self.pipe, HasSymmetricLabels) else ()

    @property
    def spans_key(self) -> str | None:
        return self.pipe.spans_key if isinstance(self.pipe, ReadsMentions) else None

    @property
    def needs_mentions(self) -> bool:
        """An event component that was trained without mentions proposes its own spans."""
        return self.pipe.needs_mentions if isinstance(self.pipe, MayFindMentions) else True

    def mentions(self, doc: Doc) -> list[Span]:
        if isinstance(self.pipe, ReadsMentions):
            return get_mentions(doc, self.spans_key)
        return all_mentions(doc)

    def noun(self, measure: str) -> str:
        """What a measure counts."""
        return "relation" if measure == RELATIONS else measure


def describe_extractors(
    nlp: Language, undeclared: Iterable[tuple[str, Kind]] = ()
) -> list[ExtractorInfo]:
    """The declared extractors, then the `undeclared` ones.

    One whose prefix is taken by an earlier one gets its own name in front of it.
    """
    declared = [(name, kind) for name in nlp.pipe_names for kind in extracted_kinds(nlp, name)]
    found: dict[str, ExtractorInfo] = {}
    for name, kind in [*declared, *undeclared]:
        pipe = nlp.get_pipe(name)
        prefix = getattr(pipe, "score_prefix", PREFIXES[kind])
        if prefix in found:
            prefix = f"{name}_{prefix}"
        found[prefix] = ExtractorInfo(name, kind, prefix, pipe)
    return list(found.values())


def no_extractor(nlp: Language) -> str:
    return (
        f"The pipeline has no relation or event component, only {nlp.pipe_names}. Train one with "
        f"`spacy depre init-config` and `spacy train`. If a component of your own writes them, "
        f'register it with assigns=["doc._.relations"] or assigns=["doc._.events"].'
    )
