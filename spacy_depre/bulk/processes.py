"""Annotating on this machine, in this process or in several.

Each worker has a pipe of its own. The standard library's pools share one, and wait for ever if a
worker is killed halfway through writing to it.
"""

import gc
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from importlib.metadata import entry_points
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from typing import Any

import torch

from ..inputs.raw import RawDocument
from .annotator import Annotator
from .items import KILLS_WORKER, OutputLine, RunStopped, failure
from .job import Job

# The fork server has a socket in the temporary folder, and a socket's path must be short.
MAX_SOCKET_FOLDER = 70


def in_this_process(job: Job, skip: int) -> Generator[list[OutputLine], None, None]:
    threads = torch.get_num_threads()
    # As in a worker: sums would round differently with more threads.
    torch.set_num_threads(1)
    try:
        yield from map(_lasting_annotator(job).annotate, job.batches(skip))
    finally:
        gc.unfreeze()
        torch.set_num_threads(threads)


def in_workers(job: Job, skip: int, n_process: int) -> Generator[list[OutputLine], None, None]:
    workers = [_WorkerProcess(job) for _ in range(n_process)]
    idle: SimpleQueue[_WorkerProcess] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def annotate(batch: list[RawDocument]) -> list[OutputLine]:
        worker = idle.get()
        try:
            return worker.annotate(batch)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(n_process)
    pending: deque[Future[list[OutputLine]]] = deque()
    try:
        for batch in job.batches(skip):
            pending.append(threads.submit(annotate, batch))
            if len(pending) == 4 * n_process:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for worker in workers:
            worker.close()
        threads.shutdown(cancel_futures=True)


class _WorkerProcess:
    """A process that is started when needed, and again whenever it dies."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._process: BaseProcess | None = None
        self._closed = False
        self._stopped_by: RunStopped | None = None
        self._lock = threading.Lock()

    def annotate(self, batch: list[RawDocument]) -> list[OutputLine]:
        results = self._attempt(batch) or self._attempt(batch)
        if results:
            return results
        # Twice is no accident: find the document that does it.
        return [(self._attempt([item]) or [failure(item, KILLS_WORKER)])[0] for item in batch]

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._stop()

    def _attempt(self, batch: list[RawDocument]) -> list[OutputLine] | None:
        if self._stopped_by:
            raise self._stopped_by
        if self._process is None and not (self._start() or self._start()):
            raise ChildProcessError(
                "A worker died twice while it loaded the pipeline, perhaps for want of memory. "
                "Go on with a lower --n-process."
            )
        return self._ask(batch)

    def _start(self) -> bool:
        context = _context(self._job)
        with self._lock:
            if self._closed:
                return False
            self._pipe, far_end = context.Pipe()
            with far_end:
                process = context.Process(target=_serve, args=(far_end,))
                process.start()
            self._process = process
        return bool(self._ask(self._job))

    def _ask(self, message: Any) -> Any:
        """The worker's answer, or None if it died."""
        try:
            self._pipe.send(message)
            answer = self._pipe.recv()
        except (EOFError, OSError):
            self._stop()
            return None
        if isinstance(answer, RunStopped):
            self._stopped_by = answer
            raise answer
        return answer

    def _stop(self) -> None:
        with self._lock:
            if self._process is not None:
                self._process.kill()
                self._process.join()
                self._process = None


def _context(job: Job) -> Any:
    """Forking this process would copy the lock on the output, and hang on torch's threads.

    A fresh one that has only imported spaCy may be forked, which saves each worker seconds. CUDA
    and the system libraries of macOS do not allow even that.
    """
    if sys.platform != "linux" or job.gpu_id >= 0 or len(tempfile.gettempdir()) > MAX_SOCKET_FOLDER:
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    plugins = {each.module for each in entry_points(group="spacy_factories")}
    context.set_forkserver_preload([__name__, *sorted(plugins)])
    return context


def _lasting_annotator(job: Job) -> Annotator:
    """The garbage collector need not walk the pipeline's million objects again and again."""
    annotator = job.annotator()
    gc.freeze()
    return annotator


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    torch.set_num_threads(1)
    try:
        job = pipe.recv()
        try:
            annotator = _lasting_annotator(job)
        except Exception as error:
            pipe.send(RunStopped(f"Cannot load {job.model}: {error}"))
            return
        pipe.send(True)
        while True:
            try:
                pipe.send(annotator.annotate(pipe.recv()))
            except RunStopped as error:
                pipe.send(error)
    except (EOFError, ConnectionError):
        return  # The parent is gone.


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
