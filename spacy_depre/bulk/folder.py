"""Keeping a folder's results up to date with its input, as `extract` does."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from spacy.util import load_config

from ..files import replacing_folder
from ..inputs.documents import DocumentSource
from ..inputs.keys import digest
from ..inputs.listing import SkippedFiles, walk_folder
from ..inputs.results import CACHE, EXTRACTED, RESULTS, VERIFIED
from .cache import Plan, ResultCache
from .job import Job
from .journal import Journal
from .progress import Progress
from .run import Engine, watched

MAX_WORKERS = 8
# A worker takes seconds to start, which about so much text repays.
CHARACTERS_A_WORKER = 1_000_000
CHARACTERS_A_SLOW_WORKER = 20_000
# What a worker takes besides its pipeline's files.
WORKER_BYTES = 2**30
SLOW_WORKER_BYTES = 3 * 2**30

FAILURES_SHOWN = 5


@dataclass
class Outcome:
    """The counts of the input's documents, and the first `failures`, as lines of the error file."""

    written: int = 0
    failed: int = 0
    outages: int = 0
    failures: list[dict[str, str]] = field(default_factory=list)


class ResultsFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.results = path / RESULTS
        self._journal = Journal(self.results)
        self.errors = path / self._journal.errors.name

    @contextmanager
    def opened(self, job: Job, *, overwrite: bool) -> Iterator[ResultCache]:
        """Check the job and lock the folder. With `overwrite`, what was read is forgotten."""
        self._check(job, overwrite=overwrite)
        model = digest(f"{job.model_digest()} {job.code_digest()}" + job.proposes * " proposes")
        with self._journal.locked():
            if overwrite:
                for name in (f"{CACHE}-journal", CACHE):
                    (self.path / name).unlink(missing_ok=True)
            with ResultCache.at(self.path / CACHE, model) as cache:
                yield cache

    def update(
        self,
        job: Job,
        cache: ResultCache,
        engine_for: Callable[[Plan], Engine],
        tell: Callable[[str], None],
        warn: Callable[[str], None],
        verify: Callable[[Path], None] | None = None,
    ) -> Outcome:
        """Read what the cache lacks, and write the results of the whole input.

        `verify` rewrites the new results before they take the place of the earlier ones.
        """
        plan = cache.plan(job.source.items(skipped := SkippedFiles()))
        for message in skipped.messages():
            warn(message)
        if cache.has_another_model():
            was_verified = (self.path / VERIFIED).exists()
            again = ", so every document is read again. The earlier results stay until that is done"
            changed = "The model or the use of --verify" if verify or was_verified else "The model"
            tell(f"{changed} has changed{again if plan.to_read else ' back'}.")
        tell(_describe(plan, cache.count_removed()))
        if plan.to_read:
            job = replace(job, wanted=bytes(plan.wanted), held=plan.held)
            with closing(Progress(lambda: plan.to_read, warn)) as progress:
                progress.start(0)
                with closing(watched(job, engine_for(plan), 0, progress)) as batches:
                    for results in batches:
                        cache.add(results)
            if not plan.known:
                progress.explain_empty_result()
            progress.explain_unread_parts()
        is_first = not (self.results.exists() and self.results.stat().st_size)
        if not (is_first or cache.is_whole()):
            raise ValueError(
                f"The new results are not whole, so {self.path} keeps the earlier ones. "
                f"{_first_failure(cache)} Remove the cause, then run the command again."
            )
        outcome = self._publish(cache, verify)
        cache.note_published(_inputs(job.source), has_damage=plan.has_damage)
        return outcome

    def _publish(self, cache: ResultCache, verify: Callable[[Path], None] | None) -> Outcome:
        outcome = Outcome()
        with replacing_folder(self.path, outdated=[self.errors.name, VERIFIED]) as new:
            with (
                (new / RESULTS).open("w", encoding="utf-8", newline="\n") as results,
                (new / self.errors.name).open("w", encoding="utf-8", newline="\n") as errors,
            ):
                for each in cache.lines():
                    (errors if each.failed else results).write(f"{each.line}\n")
                    outcome.written += not each.failed
                    outcome.failed += each.failed
                    outcome.outages += each.is_outage
                    if each.failed and outcome.failed <= FAILURES_SHOWN:
                        outcome.failures.append(json.loads(each.line))
            if not outcome.failed:
                (new / self.errors.name).unlink()
            if verify and outcome.written:
                verify(new / RESULTS)
            # One step, so that no kill finds the folder without results.
            (new / RESULTS).replace(self.results)
        return outcome

    def _check(self, job: Job, *, overwrite: bool) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise NotADirectoryError(
                f"{self.path} is a file. End the command with the folder to write, such as `out`."
            )
        place = self.path.resolve()
        if place.is_relative_to(job.model_folder().resolve()):
            raise ValueError(f"{self.path} lies in the pipeline. Put the output elsewhere.")
        own = [self.path / name for name in EXTRACTED]
        for path in job.source.paths:
            if path.resolve() in (place, *map(Path.resolve, own)):
                raise ValueError(
                    f"Writing to {self.path} would change the input, {path}. Give another folder."
                )
        job.source.check()
        # Without a cache, files of these names are the user's own.
        for path in () if overwrite or (self.path / CACHE).exists() else own:
            if path.exists():
                raise FileExistsError(
                    f"{path} exists, and {self.path} has no record of an earlier `extract`. Give "
                    f"another folder, or add --overwrite to replace it."
                )


def _inputs(source: DocumentSource) -> list[str]:
    """Each path, with the options that say what a document is."""
    options = source.lines, source.text_column, source.id_column
    return [ascii((str(path.resolve()), *options)) for path in source.paths]


def _first_failure(cache: ResultCache) -> str:
    """An outage comes first, since it is what holds the new results back."""
    failures = (each for each in cache.lines() if each.failed)
    first = max(failures, key=lambda each: each.is_outage, default=None)
    if first is None:
        return "The input has no documents."
    return "{place} failed: {reason}".format(**json.loads(first.line))


def _describe(plan: Plan, removed: int) -> str:
    documents = counted(len(plan.wanted), "document")
    if not plan.known:
        reading = f"Reading {documents}."
    elif plan.to_read:
        reading = f"Reading {plan.to_read:,} of {documents}. The others are unchanged."
    else:
        reading = f"Nothing is new or changed in {documents}."
    return reading + (f" Leaving out {removed:,} that the input no longer has." if removed else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def workers_that_pay(job: Job, plan: Plan) -> int:
    """As many as there are cores, half the memory has room for, and the text repays."""
    files = walk_folder(job.model_folder())
    configs = (load_config(file) for file in files if file.name == "config.cfg")
    factories = {
        each.get("factory") for config in configs for each in config["components"].values()
    }
    # A chat server gets as many requests at a time as its user chose, and no multiple of that.
    if job.gpu_id >= 0 or "llm_relex" in factories:
        return 1
    is_slow = not factories.isdisjoint({"zeroshot_relex", "transformer", "curated_transformer"})
    repaid = plan.characters // (CHARACTERS_A_SLOW_WORKER if is_slow else CHARACTERS_A_WORKER)
    size = job.model_size() + (SLOW_WORKER_BYTES if is_slow else WORKER_BYTES)
    return max(1, min(repaid, plan.to_read, _cores(), _memory() // 2 // size, MAX_WORKERS))


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _memory() -> int:
    """Windows does not say, so it counts as a modest laptop."""
    if hasattr(os, "sysconf"):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return 8 * 2**30
