"""What all trainable components share: training, streaming, and the state that they learn."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import numpy as np
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate

from ..annotations import get_mentions, register_extensions
from ..annotations.anaphors import Anaphor, get_anaphors
from ..annotations.phrases import PHRASE
from ..graph.ragged import Floats, Ints
from ..ml.adapter import Adapter, Encoded, Tree, build_network, is_built
from ..ml.doc_arrays import DocArrays, Symbols
from ..nn.losses import deferred_backward
from .instances import GoldDoc, InstanceCache, gold_doc, vector_rows
from .mentions import TypeWatch, likeliest_mentions, mention_scores
from .probabilities import Candidates, named_labels
from .saved_files import check_saved_files, current_cfg
from .thresholds import Threshold, check_threshold

WORDS_PER_BATCH = 40_000

TrainingInstance = TypeVar("TrainingInstance")


class NetworkPipe(TrainablePipe, Generic[TrainingInstance]):
    """A component around an adapter. `cfg` holds only what was learned from the data.

    A subclass says what it learns about labels (`_fit_inventory`, `_restore`, `_sizes`), makes an
    instance of each training Doc (`_instance`), learns from those (`_train`), and predicts.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: Adapter,
        name: str,
        *,
        spans_key: str | None,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        self.vocab, self.model, self.name, self.scorer = vocab, model, name, scorer
        self.spans_key = spans_key
        self._warned: set[str] = set()
        self.cfg: dict[str, Any] = {}
        self._added: list[str] = []
        self._restore()

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["inventory"].get("labels", self._added))

    @property
    def label_data(self) -> dict[str, Any]:
        """All that `initialize` learns, which `spacy init labels` saves and `labels` takes."""
        return dict(self.cfg)

    def add_label(self, label: str) -> int:
        """Add a label. A trained network grows, and keeps its weights."""
        if not isinstance(label, str) or not label:
            raise ValueError(f"{self.name}: a label must be a string, not {label!r}.")
        if label in self.labels:
            return 0
        self._added.append(label)
        if is_built(self.model):
            self.extend([])
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | dict[str, Any] | None = None,
    ) -> None:
        """Learn the labels, types and tags from the examples, and make a new network."""
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        self.cfg = dict(labels) if isinstance(labels, dict) else {}
        self._added += labels if isinstance(labels, list) else []
        self._restore()
        self._collect_labels(get_examples())
        self.model.initialize(X=[Doc(self.vocab, words=["sample"])])
        build_network(self.model, keep_weights=False, **self.symbols.sizes(), **self._sizes())

    def extend(self, examples: Iterable[Example]) -> None:
        """Add the examples' new labels, types and tags to a trained component."""
        self._require_trained()
        self._collect_labels(examples)
        build_network(self.model, keep_weights=True, **self.symbols.sizes(), **self._sizes())

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        if not any(len(example.predicted) for example in examples):
            return losses
        self._require_trained()
        instances = [self._instances.get(example, self._make_instance) for example in examples]
        set_dropout_rate(self.model, drop)
        encoded, backprop = self.model.begin_update([eg.predicted for eg in examples])
        network, vectors = encoded
        rows = vector_rows(examples)
        if rows is not None:
            vectors = vectors[torch.as_tensor(rows, device=vectors.device)]
        with deferred_backward([vectors]) as (leaf,):
            for part, loss in self._train(Encoded(network, leaf), instances).items():
                key = f"{self.name}_{part}" if part else self.name
                losses[key] = losses.get(key, 0.0) + loss
        backprop(encoded)
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in batches(stream, batch_size):
            yield from super().pipe(docs, batch_size=batch_size)

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> Self:
        check_saved_files(Path(path), [name for name in ("cfg", "model") if name not in exclude])
        super().from_disk(path, exclude=exclude)
        self._restore()
        return self

    def from_bytes(self, bytes_data: bytes, *, exclude: Sequence[str] = ()) -> Self:
        super().from_bytes(bytes_data, exclude=exclude)
        self._restore()
        return self

    def _restore(self) -> None:
        """Rebuild all that follows from `cfg`."""
        self.cfg = current_cfg(self.cfg, self.name)
        self.symbols = Symbols(**self.cfg["symbols"])
        self._instances: InstanceCache[TrainingInstance] = InstanceCache(self.spans_key)

    def _collect_labels(self, examples: Iterable[Example]) -> None:
        tags, arcs, types = set[int](), set[int](), set[str]()

        def gold_docs() -> Iterator[GoldDoc]:
            for example in examples:
                annotated = self._gold_doc(example)
                for seen, attr in ((tags, "TAG"), (arcs, "DEP")):
                    seen.update(np.unique(annotated.doc.to_array(attr)).tolist())
                types.update(span.label_ for span in annotated.mentions)
                types.update(each.span.label_ for each in annotated.anaphors)
                yield annotated

        inventory = self._fit_inventory(gold_docs())
        strings = self.vocab.strings
        symbols = self.symbols.extended(
            (strings[key] for key in tags if key), (strings[key] for key in arcs if key), types
        )
        self.cfg.update(inventory=inventory, symbols=asdict(symbols))
        self._restore()

    def _make_instance(self, example: Example) -> TrainingInstance:
        return self._instance(self._gold_doc(example))

    def _gold_doc(self, example: Example) -> GoldDoc:
        return gold_doc(example, self.spans_key)

    def _warn_once(self, message: str) -> None:
        """Messages that begin alike count as one."""
        if (opening := message[: len(self.name) + 20]) not in self._warned:
            self._warned.add(opening)
            warnings.warn(message, stacklevel=3)

    def _require_trained(self) -> None:
        if not is_built(self.model):
            raise ValueError(
                f"{self.name} has not been trained. Train it with `spacy train`, call "
                f"`nlp.initialize(get_examples)` before `nlp.update`, or load a trained pipeline."
            )

    def _unknown_label(self, label: str) -> ValueError:
        return ValueError(
            f"{self.name} does not know the label {label!r}. Add the data's labels with "
            f"`nlp.get_pipe({self.name!r}).extend(examples)`, or write the config with "
            f"`spacy depre init-config --continue-from`."
        )

    def _fit_inventory(self, gold_docs: Iterable[GoldDoc]) -> dict[str, Any]:
        """The inventory as JSON, with what `gold_docs` and `_added` add to it."""
        raise NotImplementedError

    def _sizes(self) -> dict[str, Any]:
        raise NotImplementedError

    def _instance(self, annotated: GoldDoc) -> TrainingInstance:
        """Arrays of candidates and targets. They are cached, so they must not refer to a Doc."""
        raise NotImplementedError

    def _train(self, encoded: Encoded, instances: list[TrainingInstance]) -> dict[str, float]:
        """Backpropagate the losses. Give the main one under "", and others under their names."""
        raise NotImplementedError


class ExtractionPipe(NetworkPipe[TrainingInstance]):
    """A trainable component that reads mentions, and writes relations or events."""

    def __init__(
        self,
        *args: Any,
        multi_label: bool | None,
        score_prefix: str,
        max_distance: int | None,
        threshold: Threshold,
        type_map: dict[str, str],
        mention_weight: float,
        argmax: bool,
        **settings: Any,
    ) -> None:
        register_extensions()
        self.multi_label, self.score_prefix, self.threshold = multi_label, score_prefix, threshold
        self.max_distance, self.type_map = max_distance, type_map
        self.mention_weight, self.argmax = mention_weight, argmax
        super().__init__(*args, **settings)
        check_threshold(threshold, self.name)
        for name, value in (("max_distance", max_distance), ("mention_weight", mention_weight)):
            if value is not None and value < 0:
                raise ValueError(f"{self.name}: {name} is {value}. Give 0 or more.")

    @property
    def needs_parse(self) -> bool:
        """Whether prediction reads the parse. If not, it needs only sentence boundaries."""
        syntax = self.model.attrs["syntax"]
        return syntax.to_predict and syntax.tree != "chain"

    @property
    def argument_types(self) -> set[str]:
        """The types of mention that were arguments in training."""
        raise NotImplementedError

    def _restore(self) -> None:
        super()._restore()
        self._types: TypeWatch | None = None
        if self.cfg["inventory"] and (unknown := {*self.type_map.values()} - {*self.symbols.types}):
            raise ValueError(
                f"{self.name}: `type_map` leads to {sorted(unknown)}, but the types that were "
                f"learned are {self.symbols.types}. Map the NER's types to those."
            )

    def _arrays(
        self, docs: Sequence[Doc], mentions: Sequence[Sequence[Span]], *, training: bool = False
    ) -> DocArrays:
        tree: Tree = self.model.attrs["syntax"].tree if training or self.needs_parse else "chain"
        for doc in docs:
            if len(doc) > 1 and tree != "chain" and not doc.has_annotation("DEP"):
                remedy = (
                    "Convert the data with `spacy depre convert`, which parses it, or list a "
                    "parser in [training] frozen_components and annotating_components."
                    if training
                    else "Put a parser before it, as in `spacy.load('en_core_web_lg')`."
                )
                raise ValueError(
                    f"{self.name} needs a dependency parse, and the Doc {doc[:8].text!r} has none. "
                    f"{remedy}"
                )
            if len(doc) > 1 and tree == "chain" and not doc.has_annotation("SENT_START"):
                raise ValueError(
                    f"{self.name} needs sentence boundaries, and the Doc {doc[:8].text!r} has "
                    f"none. Put a sentencizer, a senter or a parser before it."
                )
        return DocArrays.of(
            docs,
            mentions,
            self.symbols,
            tree,
            type_map=self.type_map,
            keep_whitespace=self.cfg["reads_whitespace"],
        )

    def _mentions(self, doc: Doc) -> list[Span]:
        if self.spans_key is not None and self.spans_key not in doc.spans and doc.ents:
            self._warn_once(
                f"{self.name} reads mentions from doc.spans[{self.spans_key!r}], which a Doc with "
                f"entities lacks. Fill it, or set `spans_key` to null to read doc.ents."
            )
        mentions = get_mentions(doc, self.spans_key)
        kept = likeliest_mentions(doc, self.spans_key, mentions)
        if len(kept) < len(mentions):
            self._warn_once(
                f"{self.name} was given more mentions than a sentence has tokens, and keeps the "
                f"likeliest. A mention finder does that until it has been trained for a while."
            )
        return kept

    def _useful_anaphors(self, doc: Doc, *, learned: bool) -> list[Anaphor]:
        """A model that `learned` from none gets only those that are linked and fit an argument."""
        anaphors = get_anaphors(doc)
        if learned or not anaphors:
            return anaphors
        types = self.argument_types
        return [
            each
            for each in anaphors
            if each.is_linked and self.type_map.get(each.span.label_, each.span.label_) in types
        ]

    def _check_types(self, mentions: Iterable[Sequence[Span]]) -> None:
        self._types = self._types or TypeWatch(self.argument_types - {PHRASE}, self.type_map)
        watch = self._types
        if watch.mismatch([span for spans in mentions for span in spans], self.symbols.types):
            self._warn_once(
                f"{self.name} learned arguments of the types {sorted(watch.learned)}, but has been "
                f"given mentions of the types {sorted(watch.seen)}. Where two names mean the same, "
                f'set its `type_map`, as in {{"PERSON": "PER"}}.'
            )

    def _confidence(self, doc: Doc, mentions: Sequence[Span]) -> Floats:
        """For each mention, the factor by which a finder's doubt lowers the score of a finding."""
        return mention_scores(doc, self.spans_key, mentions) ** self.mention_weight


def named_words(arrays: DocArrays, candidates: Candidates, labels: Sequence[str]) -> Ints:
    """[n, 3], the first word, the end and each label that is asked of candidates of one span."""
    asked = sorted(
        (start + origin, end + origin, labels.index(label))
        for origin, own in zip(arrays.doc_edges.tolist(), candidates, strict=False)
        for start, end, label in named_labels(own, labels)
    )
    table = np.array(asked, dtype=np.int64).reshape(-1, 3)
    table[:, :2] = arrays.to_words(table[:, :2])
    return table[table[:, 0] < table[:, 1]]


def likely_attrs(values: Sequence[Sequence[Any]], probs: Sequence[float]) -> dict[str, Any]:
    """The likeliest of each attribute's `values`, if it is more likely than not."""
    order = sorted(range(len(probs)), key=probs.__getitem__)
    return {values[i][0]: values[i][1] for i in order if probs[i] > 0.5}


def batches(docs: Iterable[Doc], size: int) -> Iterator[list[Doc]]:
    """Up to `size` Docs at a time, and fewer of long ones, whose vectors would fill the memory."""
    batch: list[Doc] = []
    words = 0
    for doc in docs:
        batch.append(doc)
        words += len(doc)
        if len(batch) >= size or words >= WORDS_PER_BATCH:
            yield batch
            batch, words = [], 0
    if batch:
        yield batch
