"""Renaming, merging and dropping labels and mention types."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import TypeVar

from .draft import ArgumentDraft, Draft, JudgedPassage, JudgedTuple, Key
from .options import Options, fold
from .report import ConversionReport

Judgement = TypeVar("Judgement", JudgedTuple, JudgedPassage)


class _Rules:
    """The renames and drops of one pair of flags. Both name labels as the input has them."""

    def __init__(self, suffix: str, renames: Sequence[str], drops: Sequence[str]) -> None:
        self.rules: dict[str, tuple[str, str | None]] = {}
        for rename in renames:
            # A label may hold an equals sign itself, so the data decides where this divides.
            for at in (at for at, char in enumerate(rename) if char == "="):
                old, new = rename[:at], rename[at + 1 :].strip()
                if old.strip() and new:
                    self._add(old, f"--rename{suffix} {rename}", new)
        for label in drops:
            self._add(label, f"--drop{suffix} {label}", None)
        self.unused = {option for option, _ in self.rules.values()}
        self.used: set[str] = set()
        self.apply = cache(self._apply)

    def whole(self, labels: Sequence[str]) -> list[str]:
        """The new labels that are made of nothing but `labels`."""
        given = set(map(fold, labels))
        lacking = {self.apply(label) for label in self.used if fold(label) not in given}
        return sorted({new for new in map(self.apply, labels) if new} - lacking)

    def _add(self, label: str, option: str, new: str | None) -> None:
        earlier, other = self.rules.setdefault(fold(label), (option, new))
        if other != new and (new is None or option.count("=") == 1):
            raise ValueError(f"`{earlier}` and `{option}` are for the same label. Give only one.")

    def _apply(self, label: str) -> str | None:
        """What becomes of `label`, which is None if it is dropped."""
        option, new = self.rules.get(fold(label), ("", label))
        self.unused.discard(option)
        return new


def relabel(drafts: Sequence[Draft], options: Options, report: ConversionReport) -> None:
    labels = _Rules("", options.rename, options.drop)
    types = _Rules("-type", options.rename_type, options.drop_type)
    if not (labels.rules or types.rules):
        return
    # A merged label is symmetric only if all its parts are.
    symmetric = {label for draft in drafts for label in draft.symmetric}
    used = {relation.label for draft in drafts for relation in draft.relations}
    directed = {labels.apply(label) for label in used - symmetric}
    labels.used = used
    for draft in drafts:
        _Relabeller(draft, labels, types, report).run()
        renamed = set(map(labels.apply, draft.symmetric)) - directed
        draft.symmetric = {label for label in renamed if label}
    for option in sorted(labels.unused):
        report.warn("option that names no label in the data", option)
    for option in sorted(types.unused):
        report.warn("option that names no mention type in the data", option)


class _Relabeller:
    """`gone` has the keys of the spans and events that were dropped."""

    def __init__(
        self, draft: Draft, labels: _Rules, types: _Rules, report: ConversionReport
    ) -> None:
        self.draft, self.labels, self.types, self.report = draft, labels, types, report
        self.gone: set[Key] = set()

    def run(self) -> None:
        draft = self.draft
        entities = self._entities()
        self._spans()
        self._events()
        self._relations(gone_entities=entities - self._entities())
        stated = defaultdict(set)
        for relation in draft.relations:
            stated[tuple(relation.args)].add(relation.label)
        if draft.judged:
            kept = [each for each in draft.judged if self.gone.isdisjoint(each.keys)]
            draft.judged = [
                new for old in kept for new in self._judged(old, stated[tuple(old.keys)])
            ]
        if draft.passages:
            draft.passages = [new for old in draft.passages for new in self._judged(old, set())]

    def _judged(self, judged: Judgement, stated: set[str]) -> list[Judgement]:
        """A merged label was judged where it is `stated`, or all its parts were judged."""
        if judged.labels is None:
            return [judged]
        labels = sorted(stated.union(self.labels.whole(judged.labels or ())))
        return [judged._replace(labels=labels)] if labels else []

    def _entities(self) -> set[Key]:
        return {kb_id for _, span in self.draft.spans for kb_id in span.kb_ids}

    def _spans(self) -> None:
        dropped_places = set()
        for key, span in self.draft.spans:
            if not span.label:
                continue
            span.label = self._new(self.types, span.label, counted=span.mention)
            if span.label is None:
                self.gone.add(key)
                dropped_places.add((span.start, span.end))
        dropped_places -= {(span.start, span.end) for _, span in self.draft.spans if span.label}
        # An argument without a label stands for the mention at its offsets.
        self.gone |= {
            key
            for key, span in self.draft.spans
            if span.label is None and (span.start, span.end) in dropped_places
        } - {event.trigger for _, event in self.draft.events}
        self.draft.spans = [(key, span) for key, span in self.draft.spans if key not in self.gone]

    def _events(self) -> None:
        for key, event in self.draft.events:
            label = self._new(self.labels, event.label)
            if label is None or event.trigger in self.gone:
                self.gone.add(key)
            event.label = label or event.label
        self.draft.events = [(key, e) for key, e in self.draft.events if key not in self.gone]
        for _, event in self.draft.events:
            event.arguments = self._arguments(event.arguments)

    def _arguments(self, arguments: Sequence[ArgumentDraft]) -> list[ArgumentDraft]:
        return [
            argument._replace(role=role)
            for argument in arguments
            if (role := self._new(self.labels, argument.role))
            and not self._needs(self.gone, [argument.key], argument.role)
        ]

    def _relations(self, gone_entities: set[Key]) -> None:
        kept = []
        for relation in self.draft.relations:
            label = self._new(self.labels, relation.label)
            gone = gone_entities if relation.by_entity else self.gone
            if label is not None and not self._needs(gone, relation.args, relation.label):
                relation.label = label
                relation.details = self._arguments(relation.details)
                kept.append(relation)
        self.draft.relations = kept

    def _new(self, rules: _Rules, label: str, *, counted: bool = True) -> str | None:
        new = rules.apply(label)
        if counted and new is None:
            self.report.labels["Dropped"][label] += 1
        elif counted and new != label:
            self.report.labels["Renamed"][f"{label} → {new}"] += 1
        return new

    def _needs(self, gone: set[Key], keys: Sequence[Key], label: str) -> bool:
        needs = not gone.isdisjoint(keys)
        if needs:
            self.report.labels["Dropped with an argument"][label] += 1
        return needs
