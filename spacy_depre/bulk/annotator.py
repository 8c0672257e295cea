"""A loaded pipeline that turns batches of documents into lines of JSON, in constant memory."""

import json
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy
import spacy
from spacy.pipeline import Lemmatizer
from spacy.tokens import Doc

from ..annotations import get_info, register_extensions, to_record
from ..annotations.info import note_symmetric
from ..inputs.raw import RawDocument
from ..pipeline.interfaces import extractor_names, symmetric_labels, undeclared_names
from ..pipeline.whitespace import add_layout_pipes
from ..ready import load
from .docs import GivenMentions, make_doc
from .items import OUTAGE, OutputLine, RunStopped, failure, success
from .proposals import Proposer

# A memory zone turns the tokenizer's cache off, so the first strings, which include the
# commonest words, are let in for good.
KEPT_STRINGS = 20_000
# torch's CPU backend keeps a kernel for each shape of batch that an LSTM meets. Shapes seldom
# recur, and its usual thousand kernels take hundreds of megabytes.
KERNEL_CACHES = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "16", "LRU_CACHE_CAPACITY": "16"}

NO_EXTRACTOR = (
    "{model} has no component that finds relations or events, so the output will have none. Give "
    "a pipeline from `spacy train` or `spacy depre init-pipeline`."
)
DROPPED = "A component failed on this document, and its error handler dropped it."


class Annotator:
    """A callable for Ray Data's `map_batches`, which loads the pipeline `model` once.

    `code` is a Python file that registers custom components, and `gpu_id` is -1 for the CPU.
    With `facts`, the pipeline gets the components that resolve names and qualify facts.
    """

    def __init__(
        self,
        model: str | Path,
        *,
        gpu_id: int = -1,
        code: str | Path | None = None,
        facts: bool = False,
    ) -> None:
        register_extensions()
        for name, size in KERNEL_CACHES.items():
            os.environ.setdefault(name, size)
        if code is not None:
            import_code(code)
        self._gpu_id = gpu_id
        self._choose_device()
        self._nlp = load(model)
        has_extractor = extractor_names(self._nlp) or undeclared_names(self._nlp)
        self._warnings = () if has_extractor else (NO_EXTRACTOR.format(model=model),)
        add_layout_pipes(self._nlp)
        if facts:
            from ..facts.factories import add_fact_pipes

            add_fact_pipes(self._nlp)
        self._symmetric = symmetric_labels(self._nlp)
        self._is_ready = False
        self._proposer: Proposer | None = None
        self._outages: dict[Any, ConnectionError] = {}
        self._string_limit = len(self._nlp.vocab.strings) + KEPT_STRINGS

    def __call__(self, batch: Mapping[str, Sequence[Any]]) -> dict[str, list[str]]:
        """Annotate columns that are the keys of a `jsonl` record: `text`, `id`, `spans`...

        Each row gets either a `record`, as a line of JSON, or the `error` that stopped it.
        The other is an empty string.
        """
        rows = (dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True))
        items = [RawDocument("", "json", json.dumps(row, default=_plain)) for row in rows]
        results = self.annotate(items)
        for message in results[0].warnings if results else ():
            warnings.warn(message, stacklevel=2)
        return {
            "record": ["" if each.failed else each.line for each in results],
            "error": [each.line if each.failed else "" for each in results],
        }

    def annotate(self, items: Sequence[RawDocument]) -> list[OutputLine]:
        """One result for each item, in order. This is what `apply` calls, and is not public."""
        self._choose_device()
        self._get_ready()
        with self._forgetting(), warnings.catch_warnings(record=True) as caught:
            results, docs, converted = {}, {}, {}
            for i, item in enumerate(items):
                try:
                    converted[i] = item.converted()
                    docs[i] = make_doc(self._nlp, converted[i])
                except Exception as error:
                    results[i] = failure(
                        item, _reason(error), is_final=isinstance(error, ValueError)
                    )
            done = self._together([items[i] for i in docs], list(docs.values()))
            results |= dict(zip(docs, done, strict=False))
            # The culprit is unknown, and the Docs are half annotated: redo each by itself.
            results |= {i: self._alone(converted[i]) for i in docs if i not in results}
        said = (*self._warnings, *dict.fromkeys(str(each.message) for each in caught))
        return [
            results[i]._replace(warnings=() if i else said, key=item.key, place=item.place)
            for i, item in enumerate(items)
        ]

    def propose(self) -> None:
        """From now on, give the relations under the thresholds too. This is not public."""
        self._proposer = Proposer(self._nlp)

    def _get_ready(self) -> None:
        """Have the teachers show that they can answer, and hear of each Doc that gets no answer."""
        for _, pipe in () if self._is_ready else self._nlp.pipeline:
            if hasattr(pipe, "check_ready"):
                try:
                    pipe.check_ready()
                except (ValueError, OSError, ImportError) as error:
                    raise RunStopped(str(error)) from error
                if hasattr(pipe, "set_error_handler"):
                    pipe.set_error_handler(self._note_outage)
        self._is_ready = True

    def _note_outage(self, name: str, pipe: Any, docs: list[Doc], error: Exception) -> None:
        """An error handler that drops the Doc, so that its batch need not be asked again."""
        _stop_if_fatal(error)
        if not isinstance(error, ConnectionError):
            raise error
        self._outages |= {get_info(doc).id: error for doc in docs}

    def _choose_device(self) -> None:
        """Each thread has its own choice, and Ray calls on another than the one that built this."""
        if self._gpu_id >= 0:
            spacy.require_gpu(self._gpu_id)

    def _together(self, items: list[RawDocument], docs: list[Doc]) -> list[OutputLine]:
        """The results up to the first Doc on which a component raises an error."""
        results: list[OutputLine] = []
        try:
            results.extend(self._pipe(items, docs))
        except Exception as error:
            _stop_if_fatal(error)
        return results

    def _alone(self, item: RawDocument) -> OutputLine:
        try:
            # Calling the pipeline would report a component's KeyError as a missing `initialize`.
            return next(self._pipe([item], [make_doc(self._nlp, item)]), failure(item, DROPPED))
        except Exception as error:
            _stop_if_fatal(error)
            return failure(item, _reason(error))

    def _pipe(self, items: list[RawDocument], docs: list[Doc]) -> Iterator[OutputLine]:
        """It ends early at a Doc that another error handler than ours has dropped."""
        self._outages.clear()
        given = [(get_info(doc).id, GivenMentions(doc)) for doc in docs]
        stream = self._nlp.pipe(docs, batch_size=max(len(docs), 1))
        done = None
        for item, doc, (name, mentions) in zip(items, docs, given, strict=True):
            done = next(stream, None) if done is None else done
            if done is doc or (
                done is not None and (get_info(done).id, done.text) == (name, doc.text)
            ):
                note_symmetric(done, "apply", self._symmetric)
                record = to_record(mentions.joined_with_found(done))
                if self._proposer:
                    self._proposer.mark(record)
                yield success(record)
                done = None
            elif name in self._outages:
                yield failure(item, _reason(self._outages[name]))
            else:
                return

    @contextmanager
    def _forgetting(self) -> Iterator[None]:
        """Free the block's new words at its end. No Doc or Span may outlive it."""
        if len(self._nlp.vocab.strings) < self._string_limit:
            yield
            return
        with self._nlp.memory_zone():
            yield
        # The zone does not reach this cache, which has an entry for each word ever seen.
        for _, pipe in self._nlp.pipeline:
            if isinstance(pipe, Lemmatizer):
                pipe.cache.clear()


def import_code(path: str | Path) -> None:
    """Once for each content, since spaCy cannot register a class as a factory a second time."""
    _import_once(Path(path).resolve(), Path(path).read_bytes())


@cache
def _import_once(path: Path, _: bytes) -> None:
    spacy.util.import_file("python_code", path)


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, numpy.ndarray | numpy.generic) else str(value)


def _stop_if_fatal(error: Exception) -> None:
    if isinstance(error, RunStopped):
        raise error
    if getattr(error, "stops_run", False):
        raise RunStopped(str(error)) from error


def _reason(error: Exception) -> str:
    if isinstance(error, ConnectionError):
        return f"{OUTAGE}{error}"
    if isinstance(error, UnicodeEncodeError):
        half = error.object[error.start]
        return f"It contains {half!r}, which is half of a surrogate pair. Remove or complete it."
    is_ours = type(error).__module__.startswith("spacy_depre.") or type(error) is ValueError
    return str(error) if is_ours else f"{type(error).__name__}: {error}"
