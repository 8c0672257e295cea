import errno
import subprocess
import sys

import pytest

from spacy_depre import files
from spacy_depre.files import replacing, replacing_folder

# Loads the module by its path, which spares the import of spaCy.
DIES_WHILE_WRITING = """
import os, pathlib, runpy, sys
with runpy.run_path(sys.argv[1])["replacing"](pathlib.Path(sys.argv[2])) as scratch:
    scratch.write_text("half")
    os._exit(1)
"""


def test_a_killed_writers_folder_is_removed_and_a_living_ones_is_kept(tmp_path):
    subprocess.run([sys.executable, "-c", DIES_WHILE_WRITING, files.__file__, tmp_path / "dead"])
    assert len(list(tmp_path.iterdir())) == 1
    with replacing(tmp_path / "a") as first:
        first.write_text("a")
        with replacing(tmp_path / "b") as second:
            second.write_text("b")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a": "a", "b": "b"}


def test_a_failed_write_names_its_file_and_keeps_the_earlier_one(tmp_path):
    (path := tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(OSError, match=r"Cannot write .*out\.csv: No space"), replacing(path) as new:
        new.with_name("companion").touch()
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
    with pytest.raises(OSError, match=r"Cannot write .*out\.csv.inner"), replacing(path / "inner"):
        pass


def test_a_failed_read_keeps_its_own_message(tmp_path):
    with pytest.raises(FileNotFoundError, match="input.txt"), replacing(tmp_path / "out"):
        (tmp_path / "input.txt").read_text()


def contents(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def earlier(tmp_path):
    for name in ("model/old", "config", "ruler", "notes"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("earlier")
    return tmp_path


def write_output(folder):
    (folder / "model").mkdir()
    for name in ("model/new", "config"):
        (folder / name).write_text("later")


def test_replacing_a_folder_keeps_the_users_files(earlier):
    with replacing_folder(earlier, outdated=["ruler", "../elsewhere"]) as folder:
        write_output(folder)
    assert contents(earlier) == {"model/new": "later", "config": "later", "notes": "earlier"}


@pytest.mark.parametrize("failing_move", range(5))
def test_a_failed_move_puts_the_earlier_folder_back(earlier, monkeypatch, failing_move):
    before, rename, moves = contents(earlier), files.Path.rename, iter(range(100))

    def failing(source, target):
        if next(moves) == failing_move:
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(source, target)

    monkeypatch.setattr(files.Path, "rename", failing)
    with (
        pytest.raises(OSError, match="earlier output is unchanged"),
        replacing_folder(earlier, outdated=["ruler"]) as folder,
    ):
        write_output(folder)
    assert contents(earlier) == before
