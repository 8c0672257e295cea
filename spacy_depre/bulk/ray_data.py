"""Annotating with Ray Data. Import this module only once Ray is connected.

A row of the dataset is a whole pickled batch. Documents thus have the batch-mates that they have
in a single process, and Arrow never has to find one type for all their metadata.
"""

import logging
import os
import pickle
from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow
import ray
import torch
from ray.data.block import BlockMetadata

from ..inputs.raw import RawDocument
from .items import KILLS_WORKER, OutputLine, RunStopped, failure
from .job import Job

# How far reading may run ahead of writing.
BUFFER_BYTES = 64 * 2**20


def on_ray(
    job: Job, skip: int, workers: int, gpus: float
) -> Generator[list[OutputLine], None, None]:
    """Results in input order. Ray restarts a worker that dies, and repeats its batches."""
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    dataset = ray.data.read_datasource(_Batches(job, skip), override_num_blocks=1, num_cpus=0)
    dataset = dataset.map_batches(
        _Worker,
        # Ray shows each worker its own GPU as number 0.
        fn_constructor_args=[replace(job, gpu_id=0 if gpus else -1), _ledger()],
        batch_size=None,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=workers),
        num_cpus=1,
        num_gpus=gpus,
    )
    context = dataset.context
    context.enable_progress_bars = False
    context.target_max_block_size = 1
    context.execution_options.preserve_order = True
    context.execution_options.resource_limits = ray.data.ExecutionResources.for_limits(
        object_store_memory=BUFFER_BYTES
    )
    try:
        for table in dataset.iter_batches(batch_size=None, batch_format="pyarrow"):
            for results in _unpack(table):
                if isinstance(results, RunStopped):
                    raise results
                yield results
    except ray.exceptions.RayError as error:
        raise ChildProcessError(f"Ray gave up: {error}\nRemove the cause, then go on.") from error


class _Batches(ray.data.Datasource):
    """One task that streams the input, on the machine that runs the command."""

    def __init__(self, job: Job, skip: int) -> None:
        super().__init__()
        self._job, self._skip, self._folder = job, skip, Path.cwd()

    @property
    def supports_distributed_reads(self) -> bool:
        return False

    def estimate_inmemory_data_size(self) -> None:
        return None

    def get_read_tasks(self, *args: Any, **kwargs: Any) -> list[ray.data.ReadTask]:
        unknown = BlockMetadata(num_rows=None, size_bytes=None, input_files=None, exec_stats=None)
        return [ray.data.ReadTask(self._read, unknown)]

    def _read(self) -> Iterator[pyarrow.Table]:
        # The inputs' paths must stay as they were given, since they become ids.
        os.chdir(self._folder)
        return map(_pack, self._job.batches(self._skip))


class _Worker:
    def __init__(self, job: Job, ledger: Any) -> None:
        torch.set_num_threads(1)
        self._ledger = ledger
        self._annotator = job.annotator()

    def __call__(self, table: pyarrow.Table) -> Iterator[pyarrow.Table]:
        for batch in _unpack(table):
            try:
                yield _pack(self._annotate(batch))
            except RunStopped as error:
                yield _pack(error)

    def _annotate(self, batch: list[RawDocument]) -> list[OutputLine]:
        key = (batch[0].place, "batch")
        # Twice is no accident: find the document that does it.
        if ray.get(self._ledger.begin.remote(key)) < 2:
            results = self._annotator.annotate(batch)
        else:
            results = [self._alone(item) for item in batch]
        ray.get(self._ledger.end.remote(key))
        return results

    def _alone(self, item: RawDocument) -> OutputLine:
        key = (item.place, "item")
        if ray.get(self._ledger.begin.remote(key)):
            return failure(item, KILLS_WORKER)
        (result,) = self._annotator.annotate([item])
        ray.get(self._ledger.end.remote(key))
        return result


def _ledger() -> Any:
    """An actor that counts unfinished attempts, since Ray would repeat a fatal batch for ever."""

    # A local class travels by value, so its process need not import spaCy.
    class Ledger:
        def __init__(self) -> None:
            self.unfinished: dict[tuple[str, str], int] = {}

        def begin(self, key: tuple[str, str]) -> int:
            earlier = self.unfinished.get(key, 0)
            self.unfinished[key] = earlier + 1
            return earlier

        def end(self, key: tuple[str, str]) -> None:
            self.unfinished.pop(key, None)

    return ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(Ledger).remote()


def _pack(batch: Any) -> pyarrow.Table:
    return pyarrow.table({"batch": [pickle.dumps(batch)]})


def _unpack(table: pyarrow.Table) -> Iterator[Any]:
    return (pickle.loads(row["batch"]) for row in table.to_pylist())
