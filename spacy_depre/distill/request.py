"""What a user asks of `distill`, and the checks that come before the teacher is paid."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ..pipeline.factories import FACTORIES
from .labeller import LabellingJob
from .store import TEACHER_FOLDER


@dataclass(frozen=True)
class Request:
    """The options of `spacy depre distill`, whose help describes them."""

    job: LabellingJob
    folder: Path
    components: Sequence[str] = ()
    gold: Sequence[Path] = ()
    dev: Sequence[Path] = ()
    parser: str | None = None
    max_docs: int | None = None
    max_minutes: float | None = None
    max_questions: int | None = None
    aim: bool = True
    verdicts: Sequence[Path] = ()
    workers: int = 1
    unjudged_negative: bool = False
    retry_empty: bool = False
    epochs: int | None = None
    seed: int = 0

    @property
    def labels(self) -> Path:
        return self.folder / "labels"

    def check(self) -> None:
        folder, job = self.folder, self.job
        for name in self.components:
            if name not in FACTORIES or self.components.count(name) > 1:
                raise ValueError(
                    f"--component is {name!r}. Choose from {', '.join(FACTORIES)}, once each."
                )
        job.source.check()
        is_empty = not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
        if not (is_empty or self._has_labels()):
            raise FileExistsError(f"{folder} exists, and is no student's folder. Name a new one.")
        if job.model_folder().resolve().is_relative_to(folder.resolve()):
            raise ValueError(
                f"Training in {folder} would replace the teacher. Name another folder."
            )
        for what, place in (
            *(("input", path) for path in job.source.paths),
            ("teacher", job.model_folder()),
        ):
            if folder.resolve().is_relative_to(place.resolve()):
                raise ValueError(f"{folder} lies inside the {what}, {place}. Put it elsewhere.")
        for place in (*job.source.paths, *self.gold, *self.dev, *self.verdicts):
            if place.resolve().is_relative_to(folder.resolve()):
                raise ValueError(f"{place} lies in {folder}, which each run rewrites. Move it out.")

    def _has_labels(self) -> bool:
        """A folder of the user's own may have one called `labels` too."""
        if not self.labels.is_dir():
            return False
        names = [entry.name for entry in self.labels.iterdir()]
        return ".lock" in names or any(map(TEACHER_FOLDER.fullmatch, names)) or not names

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out of the folder."""
        self.labels.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.labels / ".lock").acquire(timeout=0)
        except Timeout as error:
            raise ValueError(f"Another run is writing {self.folder}. Wait for it.") from error
        with lock:
            yield


def check_gold(option: str, labels: Collection[str], known: Collection[str]) -> None:
    """`known` are the teacher's labels, if it lists them."""
    if not labels:
        raise ValueError(
            f"{option} has no relations or events. Make it with `spacy depre convert`."
        )
    if known and set(known).isdisjoint(labels):
        raise ValueError(
            f"{option} has the labels {sorted(labels)}, but the teacher has {sorted(known)}. Use "
            f"the same names in both, as with `spacy depre convert --rename`."
        )
