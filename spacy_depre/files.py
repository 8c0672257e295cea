"""Writing a file or a folder so that a failure leaves the earlier one whole."""

import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

PREFIX = ".depre-"
# A scratch folder with no lock in it is either just being made, or this old and abandoned.
ABANDONED_SECONDS = 3600


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` if the block succeeds.

    Files that the block writes beside the scratch path end up beside `path`.
    """
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file to write.")
    with scratch_folder(path) as folder:
        scratch = folder / path.name
        yield scratch
        for companion in set(folder.iterdir()) - {scratch}:
            companion.replace(path.with_name(companion.name))
        scratch.replace(path)


@contextmanager
def replacing_folder(path: Path, *, outdated: Iterable[str] = ()) -> Iterator[Path]:
    """Yield an empty folder, whose entries move into the folder `path` if the block succeeds.

    Each replaces the entry of its name. `outdated` names other entries of an earlier output,
    which go too. All else in `path` belongs to the user, and stays.
    """
    if path.exists() and not path.is_dir():
        raise NotADirectoryError(f"{path} is a file. Give the name of a folder to write.")
    with scratch_folder(path) as folder:
        yield folder
        earlier = folder.with_name("earlier")
        earlier.mkdir()
        path.mkdir(exist_ok=True)
        written = {entry.name for entry in folder.iterdir()}
        replaced = {entry.name for entry in path.iterdir()} & {*written, *outdated}
        moves = [(path / name, earlier / name) for name in sorted(replaced)]
        moves += [(folder / name, path / name) for name in sorted(written)]
        with ExitStack() as undo:
            for source, target in moves:
                source.rename(target)
                undo.callback(target.rename, source)
            undo.pop_all()


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """An empty folder on `path`'s disk in which to prepare it. A failure to write names `path`."""
    folder = None
    parent = path if path.is_dir() else path.parent
    try:
        parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(parent)
        with (
            tempfile.TemporaryDirectory(dir=parent, prefix=PREFIX) as holder,
            FileLock(Path(holder, "lock")),
        ):
            folder = Path(holder, "files")
            folder.mkdir()
            yield folder
    except OSError as error:
        # The block may also read files, and those errors already name their own.
        if error.errno is None or (folder and error.filename and PREFIX not in str(error.filename)):
            raise
        raise type(error)(
            f"Cannot write {path}: {error.strerror}. Make room, or give another output. Any "
            f"earlier output is unchanged."
        ) from error


def _remove_abandoned(parent: Path) -> None:
    """Remove the scratch folders of killed processes, whose locks the system has freed."""
    for holder in parent.glob(f"{PREFIX}*"):
        # A lock that is held raises a Timeout, which is an OSError.
        with suppress(OSError):
            if holder.is_symlink():
                continue
            if (holder / "files").exists():
                FileLock(holder / "lock").acquire(timeout=0).lock.release()
            elif time.time() - holder.stat().st_mtime < ABANDONED_SECONDS:
                continue
            shutil.rmtree(holder)
