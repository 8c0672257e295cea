"""What the three teachers share: the schema, its storage, and writing relations."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import get_minor_version_range, get_package_version

from ..annotations import (
    Relation,
    get_mentions,
    get_relations,
    register_extensions,
    set_relations,
)
from ..pipeline.base import batches
from ..scoring.relations import score_relations
from .factories import SchemaSource
from .schema import Definition, Schema, read_schema


class Judgement(NamedTuple):
    """An ordered pair of mentions, and its probability for each label that it was judged for.

    A symmetric label has the same probability in both orders of a pair.
    """

    head: Span
    tail: Span
    probabilities: Mapping[str, float]


class Teacher(Pipe):
    """A subclass judges a batch of Docs (`_judge`), and finds their relations (`predict`)."""

    needs_parse = False
    # The package's extra that the component needs.
    extra = ""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        schema: SchemaSource,
        spans_key: str | None,
        score_prefix: str,
    ) -> None:
        register_extensions()
        self.nlp, self.name, self.spans_key, self.score_prefix = nlp, name, spans_key, score_prefix
        self._source = schema
        self._schema: Schema | None = None
        self._said: set[str] = set()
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

    def judge(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[list[Judgement]]:
        """For each Doc, every pair that was judged, however unlikely. No relation is written."""
        for batch in batches(docs, batch_size):
            yield from self._judge(batch)

    def set_annotations(self, docs: Iterable[Doc], found: Sequence[list[Relation]]) -> None:
        for doc, own in zip(docs, found, strict=True):
            others = [relation for relation in get_relations(doc) if relation.source != self.name]
            set_relations(doc, [*others, *own])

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
        return {"schema": {"version": self.schema.version, **data}}

    def _restore(self, state: dict[str, Any]) -> None:
        self.use(read_schema(state["schema"]))

    def _fit(self, first: str, last: str) -> bool:
        """Whether some label may link mentions of these types, in either order."""
        definitions = self.definitions.values()
        return any(each.fits(first, last) or each.fits(last, first) for each in definitions)

    def _mentions(self, docs: Sequence[Doc]) -> list[list[Span]]:
        """Each Doc's mentions, which are its entities if it lacks the span group."""
        found = []
        for doc in docs:
            self._check_syntax(doc)
            key = self.spans_key if self.spans_key in doc.spans else None
            found.append([span for span in get_mentions(doc, key) if span.text.strip()])
        if any(map(len, docs)):
            self._check_types({span.label_ for spans in found for span in spans})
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
        if any(getattr(pipe, "annotate_ents", False) for _, pipe in self._before()):
            return
        finders = self._finders()
        if finders and all(getattr(finder, "labels", None) for finder in finders):
            given = {label for finder in finders for label in finder.labels}
            try:
                self.schema.check_types(given | seen, "the pipeline")
            except ValueError as error:
                self._say("types", f"cannot find all that its schema asks for: {error}")
        elif not finders and not seen:
            self._say(
                "types",
                "finds nothing in Docs without mentions. Put `ner` before it, or give them in "
                "doc.ents, or as `spans` in JSONL.",
            )
        elif seen and not seen & self.schema.types and not self._fit("", ""):
            self._say(
                "types",
                f"finds nothing between mentions of the types {sorted(seen)[:20]}, as its "
                f"schema links {sorted(self.schema.types)}. Use the same names in both.",
            )

    def _before(self) -> list[tuple[str, Any]]:
        """The components that run before this one."""
        names = self.nlp.component_names
        earlier = names[: names.index(self.name)] if self.name in names else names
        return [(name, pipe) for name, pipe in self.nlp.pipeline if name in earlier]

    def _finders(self) -> list[Any]:
        places = {"doc.ents", "doc.spans"}
        return [
            pipe
            for name, pipe in self._before()
            for meta in [self.nlp.get_pipe_meta(name)]
            if places.intersection(meta.assigns) and not places.intersection(meta.requires)
        ]

    def _say(self, topic: str, message: str) -> None:
        if topic not in self._said:
            self._said.add(topic)
            warnings.warn(f"{self.name} {message}", stacklevel=2)

    def _can_find(self, definition: Definition) -> bool:
        return True

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        raise NotImplementedError

    def _judge(self, docs: Sequence[Doc]) -> list[list[Judgement]]:
        raise NotImplementedError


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
