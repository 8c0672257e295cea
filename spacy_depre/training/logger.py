"""spaCy's table of scores, with signs of life between its rows and advice after the last."""

import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

from spacy.language import Language
from spacy.training.loggers import console_logger_v3
from spacy.util import registry
from tqdm import tqdm

Step = dict[str, Any] | None
Logger = tuple[Callable[[Step], None], Callable[[], None]]

# A longer schedule is advised if the last fifth of this one gained so much.
STILL_GAINING = 0.015


@registry.loggers("spacy_depre.ProgressLogger.v1")
def make_progress_logger(
    seconds: float = 30.0, progress_bar: str | None = "train", output_file: Path | None = None
) -> Callable[..., Logger]:
    """Says how far training is whenever `seconds` have passed without a line."""
    return partial(_start, seconds, console_logger_v3(progress_bar, output_file=output_file))


def _start(
    seconds: float, table: Any, nlp: Language, stdout: IO = sys.stdout, stderr: IO = sys.stderr
) -> Logger:
    log_row, close_table = table(nlp, stdout, stderr)
    settings = nlp.config.interpolate()["training"]
    progress = TrainingProgress(settings["max_steps"], seconds, stdout)

    def log_step(info: Step) -> None:
        log_row(info)
        progress.step(info)

    def finalize() -> None:
        close_table()
        if settings["max_epochs"] >= 0:  # A stream has no epochs to add.
            progress.advise()

    return log_step, finalize


class TrainingProgress:
    def __init__(self, max_steps: int, seconds: float, stdout: IO) -> None:
        self.max_steps, self.seconds, self.stdout = max_steps, seconds, stdout
        self.steps, self.epoch = -1, 0
        self.started = self.last_line = time.monotonic()
        self.scores: list[tuple[int, float]] = []

    def step(self, info: Step) -> None:
        self.steps += 1
        now = time.monotonic()
        if not self.steps:
            self.started = now
        if info is not None:
            self.scores.append((info["step"], info["score"]))
            self.epoch, self.last_line = info["epoch"], now
        elif now - self.last_line >= self.seconds and self.steps:
            line = f"Step {self.steps:,}"
            if self.max_steps:
                left = (now - self.started) * (self.max_steps / self.steps - 1) / 60
                line += f" of {self.max_steps:,}, with about {max(round(left), 1)} min left"
            self._say(line)
            self.last_line = now

    def advise(self) -> None:
        gain = late_gain(self.scores)
        if self.steps == self.max_steps and gain >= STILL_GAINING:
            self._say(
                f"The dev score gained {100 * gain:.1f} in the last fifth of training, so a longer "
                f"schedule may help. Run init-config again with --epochs {2 * max(self.epoch, 1)}."
            )

    def _say(self, line: str) -> None:
        tqdm.write(line, file=self.stdout)
        self.stdout.flush()


def late_gain(scores: Sequence[tuple[int, float]]) -> float:
    """How far the last score is above the best in the first four fifths of the steps."""
    if len(scores) < 3:
        return 0.0
    last_step, last = scores[-1]
    return last - max(score for step, score in scores if 5 * step <= 4 * last_step)
