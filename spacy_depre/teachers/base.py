"""What the three teachers share: the schema, its storage, and writing relations."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import get_minor_version_range, get_package_version

from ..annotations import Relation, get_mentions, register_extensions
from ..annotations.finders import found_types, mention_finders
from ..annotations.phrases import PHRASE
from ..annotations.relations import replace_relations
from ..annotations.storage import offsets
from ..pipeline.base import batches
from ..pipeline.probabilities import FLOOR, Candidate, Candidates, Probabilities, check_candidates
from ..scoring.relations import score_relations
from .arguments import Arguments, has_phrases
from .schema import SCHEMA_VERSION, Definition, Schema, Source, read_schema, saved_schema


class Judgement(NamedTuple):
    """An ordered pair of mentions, and its probability for each label that it was judged for.

    A symmetric label has the same probability in both orders of a pair.
    """

    head: Span
    tail: Span
    probabilities: Mapping[str, float]


class Notices:
    """A component's warnings, of which each topic's is given once."""

    def __init__(self, name: str) -> None:
        self.name, self._said = name, set[str]()

    def say(self, topic: str, message: str) -> None:
        if topic not in self._said:
            self._said.add(topic)
            warnings.warn(f"{self.name} {message}", stacklevel=2)


class Teacher(Pipe):
    """A subclass gives a batch's `_probabilities`. Those that reach their midpoints are written."""

    needs_parse = False
    falls_back_on_ents = True
    # The package's extra that the component needs.
    extra = ""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        schema: Source | None,
        spans_key: str | None,
        score_prefix: str,
    ) -> None:
        register_extensions()
        self.nlp, self.name, self.spans_key, self.score_prefix = nlp, name, spans_key, score_prefix
        self._source = schema
        self._schema: Schema | None = None
        self._notices = Notices(name)
        if self.extra:
            _require_extra(nlp, self.extra)

    @property
    def schema(self) -> Schema:
        """Read at first use, as a loaded pipeline has its own copy and needs no file."""
        if self._schema is None:
            if self._source is None:
                raise ValueError(
                    f"{self.name} has no schema. Set `schema` in its config to a YAML or JSON "
                    f'file, a dict, or "general".'
                )
            self.use(read_schema(self._source))
        assert self._schema is not None
        return self._schema

    def use(self, schema: Schema) -> None:
        """Take this schema in place of the one in the config."""
        self._schema = schema

    @property
    def definitions(self) -> dict[str, Definition]:
        """The schema's relations that this component has what it needs for."""
        return {
            label: each for label, each in self.schema.relations.items() if self._can_find(each)
        }

    @property
    def labels(self) -> tuple[str, ...]:
        """Empty without a readable schema, as spaCy asks before it loads the saved one."""
        try:
            return tuple(self.definitions)
        except (OSError, ValueError):
            return ()

    @property
    def symmetric(self) -> list[str]:
        return [label for label, each in self.definitions.items() if each.symmetric]

    @property
    def midpoints(self) -> dict[str, float]:
        """The score from which each label is written, where that is not 0.5."""
        return {}

    def check_ready(self) -> None:
        """Raise if no document could succeed. A run calls this before it replaces any results."""
        raise NotImplementedError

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

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        return [
            [each for each in own.relations if each.score >= own.midpoints.get(each.label, 0.5)]
            for own in self._probabilities(docs, None)
        ]

    def set_annotations(self, docs: Iterable[Doc], found: Sequence[list[Relation]]) -> None:
        for doc, own in zip(docs, found, strict=True):
            replace_relations(doc, self.name, own, self.symmetric)

    def probabilities(
        self, docs: Iterable[Doc], candidates: Candidates | None = None, *, floor: float = FLOOR
    ) -> list[Probabilities]:
        """What it says of all its pairs, or of those named for each Doc. Nothing is written."""
        docs = list(docs)
        if candidates is not None:
            check_candidates(self.name, docs, candidates, self.definitions, spans=2)
        found = self._probabilities(docs, candidates)
        for own in found:
            lowest = min([floor, *own.midpoints.values()])
            own.relations = [each for each in own.relations if each.score >= lowest]
        return found

    def judge(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[list[Judgement]]:
        """For each Doc, its `probabilities` as a list of pairs."""
        symmetric = self.symmetric
        for batch in batches(docs, batch_size):
            for own in self.probabilities(batch, floor=0.0):
                scores = {
                    (each.label, *map(offsets, args)): each.score
                    for each in own.relations
                    for args in (each.args, each.args[::-1])[: 1 + (each.label in symmetric)]
                }
                yield [
                    Judgement(
                        a, b, {n: scores.get((n, offsets(a), offsets(b)), 0.0) for n in labels}
                    )
                    for (a, b), labels in own.judged or ()
                    if labels
                ]

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        return score_relations(
            examples, prefix=self.score_prefix, source=self.name, symmetric=self.symmetric
        )

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        return srsly.json_dumps(self._state(), indent=2).encode()

    def from_bytes(self, data: bytes, *, exclude: Sequence[str] = ()) -> Self:
        self._restore(srsly.json_loads(data))
        return self

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        state = self._state()
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, data in state.items():
            srsly.write_json(Path(path, f"{name}.json"), data)

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> Self:
        state = {file.stem: srsly.read_json(file) for file in Path(path).glob("*.json")}
        if "schema" not in state:
            raise FileNotFoundError(f"{path} has no schema.json. Run init-pipeline again.")
        self._restore(state)
        return self

    def _state(self) -> dict[str, Any]:
        data = self.schema.model_dump(exclude_defaults=True)
        return {"schema": data | {"version": SCHEMA_VERSION}}

    def _restore(self, state: dict[str, Any]) -> None:
        self.use(saved_schema(state["schema"]))

    def _fit(self, first: str, last: str) -> bool:
        """Whether some label may link mentions of these types, in either order."""
        definitions = self.definitions.values()
        return any(each.fits(first, last) or each.fits(last, first) for each in definitions)

    def _asked_labels(self, candidate: Candidate) -> list[str]:
        """Those that the caller asks about, and whose types fit."""
        spans, asked = candidate
        return [
            label
            for label, definition in self.definitions.items()
            if asked is None or label in asked
            if definition.links(*(span.label_ for span in self._typed(label, *spans)))
        ]

    def _typed(self, label: str, head: Span, tail: Span) -> tuple[Span, Span]:
        """A span that the caller names need have no type. It then takes its role's first."""
        definition = self.schema.relations[label]
        head, tail = (
            span if span.label or not types else Span(span.doc, span.start, span.end, types[0])
            for span, types in ((head, definition.head), (tail, definition.tail))
        )
        return head, tail

    def _relation(
        self, label: str, head: Span, tail: Span, score: float = 1.0, **parts: Any
    ) -> Relation:
        """A symmetric relation is given in text order, if its types fit that."""
        if (definition := self.schema.relations[label]).symmetric:
            head, tail = sorted((head, tail), key=offsets)
            if not definition.fits(*(span.label_ for span in self._typed(label, head, tail))):
                head, tail = tail, head
        return Relation(label, (head, tail), score, source=self.name, **parts)

    def _judged(self, claims: Iterable[tuple[str, Span, Span]]) -> list[Candidate]:
        """Each pair of these (label, head, tail), with its labels. Symmetric ones go both ways."""
        symmetric, labels = self.symmetric, defaultdict[tuple[Span, ...], set[str]](set)
        for label, head, tail in claims:
            labels[head, tail].add(label)
            if label in symmetric:
                labels[tail, head].add(label)
        return [Candidate(pair, sorted(own)) for pair, own in labels.items()]

    def _arguments(self, docs: Sequence[Doc], *, named: bool = False) -> list[Arguments]:
        """A Doc's mentions are its entities if it lacks the span group. `named` pairs need none."""
        definitions = self.definitions.values()
        phrases = any(PHRASE in (*each.head, *each.tail) for each in definitions)
        untyped = any(not detail.types for each in definitions for detail in each.details.values())
        found = []
        for doc in docs:
            self._check_syntax(doc)
            key = self.spans_key if self.spans_key in doc.spans else None
            mentions = [span for span in get_mentions(doc, key) if span.text.strip()]
            # A reference Doc marks only the phrases that are answers.
            mentions = [span for span in mentions if span.label_ != PHRASE]
            found.append(Arguments(doc, mentions, phrases=phrases))
            if (phrases or untyped) and len(doc) > 1 and not has_phrases(doc):
                self._notices.say(
                    "phrases",
                    f"finds no {PHRASE} and no detail without `types` in Docs that have no noun "
                    f"chunks. Put a tagger and a parser before it.",
                )
        if any(map(len, docs)) and not named:
            self._check_types({span.label_ for each in found for span in each.spans})
        return found

    def _check_syntax(self, doc: Doc) -> None:
        if len(doc) > 1 and not doc.has_annotation("DEP" if self.needs_parse else "SENT_START"):
            need, remedy = (
                ("a dependency parse", "a parser")
                if self.needs_parse
                else ("sentence boundaries", "a sentencizer, a senter or a parser")
            )
            raise ValueError(
                f"{self.name} needs {need}, and the Doc {doc[:8].text!r} has none. Put {remedy} "
                f"before it."
            )

    def _check_types(self, seen: set[str]) -> None:
        """Say why, if the mentions that come to this component can never be linked."""
        finders = mention_finders(self.nlp, self.name) if self.name in self.nlp.pipe_names else []
        if finders and (given := found_types(self.nlp, finders)):
            try:
                self.schema.check_types(given | seen, "the pipeline")
            except ValueError as error:
                self._notices.say("types", f"cannot find all that its schema asks for: {error}")
        elif not finders and not seen:
            self._notices.say(
                "types",
                "finds nothing in Docs without mentions. Put `ner` before it, or give them in "
                "doc.ents, or as `spans` in JSONL.",
            )
        elif seen and not seen & self.schema.types and not self._fit("", ""):
            self._notices.say(
                "types",
                f"finds nothing between mentions of the types {sorted(seen)[:20]}, as its "
                f"schema links {sorted(self.schema.types)}. Use the same names in both.",
            )

    def _can_find(self, definition: Definition) -> bool:
        return True

    def _probabilities(self, docs: Sequence[Doc], named: Candidates | None) -> list[Probabilities]:
        raise NotImplementedError


def one_of_each(relations: Iterable[Relation]) -> list[Relation]:
    """The likeliest for each label and pair of places, as a pronoun may have several types."""
    ranked = sorted(relations, key=lambda relation: relation.score)
    return list({(each.label, *map(offsets, each.args)): each for each in ranked}.values())


def _require_extra(nlp: Language, extra: str) -> None:
    """`spacy package` takes a pipeline's requirements from its meta."""
    name, listed = f"spacy_depre[{extra}]", nlp.meta.get("requirements", [])
    if not any(each.startswith(name) for each in listed):
        version = get_package_version("spacy_depre")
        versions = get_minor_version_range(version) if version else ""
        nlp.meta["requirements"] = [*listed, name + versions]


def check_at_least(name: str, least: int, **settings: float) -> None:
    for key, value in settings.items():
        if value < least:
            raise ValueError(f"{name}: {key} is {value}. Give {least} or more.")
