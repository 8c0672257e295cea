"""Averaging the probabilities of several trained relation components."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..scoring.relations import score_relations
from .base import batches
from .config_names import to_config
from .probabilities import FLOOR, Candidates, Probabilities
from .relation_decoding import RelationDecoder, Scores, Support
from .relation_inventory import RelationInventory
from .relations import RelationPipe, relation_probabilities, write_relations
from .thresholds import (
    DEFAULT,
    OTHERS,
    Threshold,
    check_threshold,
    label_thresholds,
    threshold_of,
    threshold_table,
)


class RelationEnsemble(Pipe):
    """`members` name components of the same pipeline, disabled so that only this one writes."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        members: Sequence[str],
        score_prefix: str,
        threshold: Threshold,
    ) -> None:
        self.nlp, self.name, self.names, self.score_prefix = nlp, name, members, score_prefix
        self.threshold = check_threshold(threshold, name)

    @property
    def members(self) -> list[RelationPipe]:
        components = dict(self.nlp.components)
        members = [
            pipe for name in self.names if isinstance(pipe := components.get(name), RelationPipe)
        ]
        if not members or len(members) < len(self.names):
            raise ValueError(
                f"{self.name}: `members` is {list(self.names)}. Name relation components from "
                f"{self.nlp.component_names}."
            )
        for member in members:
            if _candidate_rules(member) != _candidate_rules(members[0]):
                raise ValueError(
                    f"{self.name}: {member.name} and {members[0].name} score different candidates. "
                    f"Train them on the same data, with the same spans_key, max_distance and "
                    f"allowed_types, and do not mix mrgcn_relex with sentence models."
                )
        return members

    @property
    def labels(self) -> tuple[str, ...]:
        return self.members[0].labels

    @property
    def inventory(self) -> RelationInventory:
        return self.members[0].inventory

    @property
    def symmetric(self) -> list[str]:
        return self.members[0].symmetric

    @property
    def spans_key(self) -> str | None:
        return self.members[0].spans_key

    @property
    def type_map(self) -> dict[str, str]:
        return self.members[0].type_map

    @property
    def by_sentence(self) -> bool:
        return self.members[0].by_sentence

    @property
    def needs_parse(self) -> bool:
        return any(member.needs_parse for member in self.members)

    @property
    def decoder(self) -> RelationDecoder:
        thresholds = label_thresholds(self.threshold, self.labels, self.name)
        return replace(self.members[0].decoder, thresholds=thresholds, source=self.name)

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in batches(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(
        self, docs: Iterable[Doc], *, floor: float | None = None, **options: Any
    ) -> list[Scores]:
        """A relation's evidence and details are those of the first member that would find it."""
        docs = list(docs)
        floor = float(self.decoder.thresholds.min()) if floor is None else floor
        by_member = [member.predict(docs, floor=floor, **options) for member in self.members]
        return [self._average(scores) for scores in zip(*by_member, strict=True)]

    def probabilities(
        self, docs: Iterable[Doc], candidates: Candidates | None = None, *, floor: float = FLOOR
    ) -> list[Probabilities]:
        return relation_probabilities(self, list(docs), candidates, floor)

    def _average(self, by_member: Sequence[Scores]) -> Scores:
        first = by_member[0]
        for other in by_member[1:]:
            if other.entities != first.entities or not np.array_equal(other.tuples, first.tuples):
                raise ValueError(
                    f"{self.name}: its members list different candidates. Give them the same "
                    f"`entities`, `type_map` and `max_candidates` in the pipeline's config.cfg."
                )
        support: dict[int, Support] = {}
        for row, why in (item for each in by_member for item in each.support.items()):
            kept = support.get(row, why)
            support[row] = kept._replace(details=kept.details or why.details)
        mean = np.mean([scores.probabilities for scores in by_member], axis=0)
        return replace(first, probabilities=mean, support=support)

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[Scores]) -> None:
        write_relations(docs, scores, self.decoder)

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        return score_relations(
            examples, prefix=self.score_prefix, source=self.name, symmetric=self.inventory.symmetric
        )


def _candidate_rules(pipe: RelationPipe) -> tuple[Any, ...]:
    return type(pipe), pipe.inventory, pipe.spans_key, pipe.max_distance, pipe.allowed_types


def make_ensemble(pipelines: Iterable[Language]) -> Language:
    """Turn the first pipeline into one that averages the relation component of each.

    All its other components stay where they are, so its mention finder serves every member.
    """
    nlp, names = None, list[str]()
    for other in pipelines:
        name = _relation_component(other)
        names.append(f"{name}_{len(names) + 1}")
        if nlp is None:
            nlp = other
            nlp.rename_pipe(name, names[0])
        else:
            _check_same_entities(nlp, names[0], other, name)
            for upstream, pipe in other.pipeline:
                if name in getattr(pipe, "listening_components", ()):
                    other.replace_listeners(upstream, name, ["model.tok2vec"])
            nlp.add_pipe(name, names[-1], source=other, after=names[-2])
        nlp.disable_pipe(names[-1])
    if nlp is None or len(names) < 2:
        raise ValueError("An ensemble needs two pipelines or more.")
    first: Any = nlp.get_pipe(names[0])
    config = {"members": names, "score_prefix": first.score_prefix}
    # Members that do not fit fail now, not when the pipeline is first used.
    members = RelationEnsemble(nlp, "relation_ensemble", threshold=DEFAULT, **config).members
    config["threshold"] = to_config(_mean_threshold(members))
    nlp.add_pipe("relation_ensemble", config=config, after=names[-1])
    return nlp


def _relation_component(nlp: Language) -> str:
    found = [name for name, pipe in nlp.pipeline if isinstance(pipe, RelationPipe)]
    if len(found) != 1:
        raise ValueError(
            f"{nlp.path} has the relation components {found}. Give pipelines with one each."
        )
    return found[0]


def _check_same_entities(nlp: Language, first: str, other: Language, name: str) -> None:
    for setting in ("entities", "type_map"):
        ours = nlp.get_pipe_config(first).get(setting) or None
        theirs = other.get_pipe_config(name).get(setting) or None
        if ours != theirs:
            raise ValueError(
                f"{other.path} has {setting} = {theirs}, but {nlp.path} has {ours}. Members score "
                f"the same candidates, so make them equal in each config.cfg."
            )


def _mean_threshold(members: Sequence[RelationPipe]) -> Threshold:
    """Each label's mean over the members, whose thresholds may have been tuned."""
    named = {label for member in members for label in threshold_table(member.threshold)}
    means = {
        label: round(fmean(threshold_of(member.threshold, label) for member in members), 4)
        for label in sorted(named)
    }
    return means if len(means) > 1 else means[OTHERS]
