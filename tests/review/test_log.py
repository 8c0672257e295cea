from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_depre.verdicts.entries import Merge
from spacy_depre.verdicts.log import VerdictLog


def merge(name):
    return Merge(name=name, alias="Quill", same=True)


def names(log):
    return [each.name for each in log.entries]


@settings(max_examples=12)
@given(st.text(min_size=1), st.data())
def test_a_kill_in_the_middle_of_a_line_costs_only_that_line(tmp_path_factory, name, data):
    folder = tmp_path_factory.mktemp("log")
    log = VerdictLog(folder)
    log.add([merge(name)])
    whole = log.path.read_bytes()
    cut = data.draw(st.integers(0, len(whole)))
    log.path.write_bytes(whole + whole[:cut])
    VerdictLog(folder).add([merge("last")])
    log.refresh()
    assert names(log) == [name, *[name] * (cut >= len(whole) - 1), "last"]


def test_writers_at_the_same_time_lose_nothing(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: VerdictLog(tmp_path).add([merge(f"{n:02}")]), range(20)))
    assert sorted(names(VerdictLog(tmp_path))) == [f"{n:02}" for n in range(20)]


def test_it_is_read_as_an_editor_saves_it_and_damage_is_named(tmp_path):
    log = VerdictLog(tmp_path)
    log.add([merge("Émile"), merge("Norvik")])
    whole = log.path.read_bytes()
    log.path.write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n\r\n").rstrip())
    assert names(VerdictLog(tmp_path)) == ["Émile", "Norvik"]
    log.path.write_bytes(whole.replace(b'"Norvik"', b"7"))
    with pytest.raises(ValueError, match="line 2 is damaged.*name is 7"):
        log.refresh()
    log.path.write_bytes(whole.replace(b'"version": 1', b'"version": 2'))
    with pytest.raises(ValueError, match="later release"):
        VerdictLog(tmp_path)
