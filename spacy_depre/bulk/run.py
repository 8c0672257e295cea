"""The engines that annotate, and a whole run of `apply`: check, lock, annotate, write."""

import json
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from spacy.util import is_package

from ..ready import is_ready
from .cluster import connected, require_ray
from .items import OutputLine
from .job import Job
from .journal import Journal, State
from .processes import in_this_process, in_workers
from .progress import Progress

# Given a job and how many documents to skip, yields the results of each batch in order.
Engine = Callable[[Job, int], Generator[list[OutputLine], None, None]]

# What an earlier run has left of a document.
WRITTEN, FAILED, UNANSWERED = range(3)


def local_engine(n_process: int) -> Engine:
    def engine(job: Job, skip: int) -> Generator[list[OutputLine], None, None]:
        # A PDF can crash the library that reads it, which must not take the run with it.
        if n_process > 1 or job.source.may_hold_pdf():
            return in_workers(job, skip, n_process)
        return in_this_process(job, skip)

    return engine


def ray_engine(n_process: int, address: str | None) -> Engine:
    require_ray()

    def engine(job: Job, skip: int) -> Generator[list[OutputLine], None, None]:
        # A cluster's workers have a working directory of their own.
        is_named = is_package(job.model) or is_ready(job.model)
        job = replace(
            job,
            model=job.model if is_named else str(Path(job.model).absolute()),
            code=job.code and job.code.absolute(),
        )
        with connected(address, cpus=n_process, gpu_id=job.gpu_id):
            from .ray_data import on_ray

            share = 1 if address else 1 / n_process
            yield from on_ray(job, skip, n_process, gpus=share if job.gpu_id >= 0 else 0)

    return engine


def watched(
    job: Job, engine: Engine, skip: int, progress: Progress
) -> Generator[list[OutputLine], None, None]:
    """The engine's batches, which also set the job's pace and move the progress on."""
    with closing(engine(job, skip)) as batches:
        for results in filter(None, batches):
            job.pace.finished(len(results))
            yield results
            progress.update(results)


def run(
    job: Job,
    journal: Journal,
    engine: Engine,
    *,
    resume: bool,
    overwrite: bool,
    progress: Progress,
) -> State:
    """Finish `job`, or find it finished. Resuming also repeats what an outage failed."""
    job.source.check()
    _check_output(job, journal)
    with journal.locked():
        journal.adopt_successor()
        identity, successor = job.identity(), journal.successor
        begun = State.load(successor.state) if resume and successor.state.exists() else None
        if begun and begun.identity != identity:
            begun = None
        if overwrite and journal.exists():
            target, state = successor, State(identity=identity)
        elif begun and not begun.retrying:
            target, state = successor, begun
        else:
            earlier = None if overwrite else journal.earlier_state(resume=resume)
            target, state = journal, earlier or State(identity=identity)
        target.check(state, identity)
        had_outage = any(line.is_outage for line in target.read(state, failed=True))

        if not state.finished:
            _write(job, target, state, engine, progress)
            journal.adopt_successor()
            successor.remove()
            begun = None
        if had_outage:
            retried = begun or State(identity=identity, retrying=True)
            _retry(job, journal, state, retried, engine, progress)
            journal.adopt_successor()
            state = retried
    return state


def _write(job: Job, journal: Journal, state: State, engine: Engine, progress: Progress) -> None:
    job.pace.limit = state.batch_limit
    progress.start(state.done)

    def noting_pace(batches: Iterator[list[OutputLine]]) -> Iterator[list[OutputLine]]:
        for results in batches:
            state.batch_limit = job.pace.limit
            yield results

    with closing(watched(job, engine, state.done, progress)) as batches:
        # No file is touched until the pipeline has shown that it loads.
        first = next(batches, [])
        journal.write(state, noting_pace(chain([first], batches)))


def _retry(
    job: Job, journal: Journal, earlier: State, state: State, engine: Engine, progress: Progress
) -> None:
    """Copy the journal's lines to its successor, with new ones for those of an outage."""
    journal.successor.check(state, earlier.identity)
    outcomes = _outcomes(job, journal, earlier)
    job = replace(job, wanted=bytes(outcome == UNANSWERED for outcome in outcomes))
    skip = outcomes.count(UNANSWERED, 0, state.done)
    progress.start(len(outcomes) - outcomes.count(UNANSWERED) + skip)
    written, failed = (journal.read(earlier, failed=each) for each in (False, True))
    old = (next(written if outcome == WRITTEN else failed) for outcome in outcomes)
    with closing(watched(job, engine, skip, progress)) as batches:
        new = chain.from_iterable(batches)
        left = islice(old, state.done, None)
        journal.successor.write(state, ([next(new) if o.is_outage else o] for o in left))
        next(new, None)  # The last batch has yet to count as progress.


def _outcomes(job: Job, journal: Journal, state: State) -> bytearray:
    """For each document of the input, what became of it."""
    outcomes, items = bytearray(), job.source.items()
    for failure in journal.read(state, failed=True):
        place = json.loads(failure.line)["place"]
        outcomes.extend(WRITTEN for _ in iter(lambda: next(items).place, place))
        outcomes.append(UNANSWERED if failure.is_outage else FAILED)
    return outcomes.ljust(state.done, bytes([WRITTEN]))


def _check_output(job: Job, journal: Journal) -> None:
    output = journal.output
    if output.suffix.lower() in (".gz", ".spacy") or (output.exists() and not output.is_file()):
        raise ValueError(f"Cannot write JSON Lines to {output}. Give a file such as out.jsonl.")
    if len(job.source.paths) > 1 and output.exists() and not journal.state.exists():
        raise ValueError(
            f"{output} is no earlier output, and may be the last of your inputs. End the command "
            f"with a new file's name."
        )
    places = [("input", path) for path in job.source.paths] + [("pipeline", job.model_folder())]
    for what, place in places:
        for path in (output, journal.errors):
            if path.is_relative_to(place.resolve()) or (path.exists() and path.samefile(place)):
                raise ValueError(
                    f"Writing {path} would change the {what}, {place}. Put the output elsewhere."
                )
