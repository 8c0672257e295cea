import pickle
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_depre.teachers.answers import AnswerStore, BudgetSpent, _key

WORKS = {"head": "P", "tail": "O", "statements": "{head} at {tail}"}
MADE = WORKS | {"statements": "{head} made {tail}"}


def ask(store, questions, seen=None, model="m"):
    def lengths(new):
        (seen if seen is not None else []).extend(new)
        return map(len, new)

    return store.ask([model], questions, lengths, 2)


def pipeline(factory, relations, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, config={"schema": {"relations": relations}, **config})
    return nlp


@settings(max_examples=25, deadline=None)
@given(
    calls=st.lists(st.lists(st.text("a\ud800", max_size=3), max_size=6)), limit=st.integers(0, 9)
)
def test_nothing_is_asked_twice_or_past_the_budget(tmp_path_factory, calls, limit):
    path, seen = tmp_path_factory.mktemp("store") / "answers", []
    with AnswerStore(path, max_questions=limit) as store:
        for questions in calls:
            with suppress(BudgetSpent):
                assert ask(store, questions, seen) == list(map(len, questions))
    distinct = set().union(*calls)
    assert store.asked == len(seen) == len(set(seen)) == min(limit, len(distinct))
    with AnswerStore(path) as again:
        ask(again, list(distinct), seen)
    assert sorted(seen) == sorted(distinct) and again.recalled == store.asked


def test_a_second_run_can_count_as_the_first_did(tmp_path):
    for asked in (2, 0):
        with AnswerStore(tmp_path / "a", max_questions=2, count_kept=True) as store:
            with pytest.raises(BudgetSpent):
                ask(store, ["ccc", "bb", "a"])
            assert ask(store, ["bb", "ccc"]) == [2, 3]
            assert (store.asked, store.recalled) == (asked, 2 - asked)


def test_kept_answers_need_no_time(tmp_path):
    with AnswerStore(tmp_path / "a", max_seconds=1e-9) as store:
        with pytest.raises(BudgetSpent, match="time"):
            ask(store, ["a", "bb", "ccc"])
        assert ask(store, ["a", "bb"]) == [1, 2]


def test_a_store_pickles_and_takes_in_another(tmp_path):
    with (
        AnswerStore(tmp_path / "a") as first,
        AnswerStore(tmp_path / "b", max_questions=0) as other,
    ):
        with pickle.loads(pickle.dumps(first)) as copy:
            ask(copy, ["a"])
        other.include(first.path)
        assert ask(other, ["a"]) == [1]
        with pytest.raises(BudgetSpent):
            ask(other, ["a"], model="another")


def test_keys_stay_the_same():
    assert (
        _key(("model", "commit"), ("Åse left.", "She left.")).hex()
        == "80d927fcb8d99df046f972706800b7cd"
    )


def test_a_later_or_damaged_file_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "later")) as database:
        database.execute("PRAGMA user_version = 99")
    (tmp_path / "damaged").write_text("no database " * 20)
    for name in ("later", "damaged"):
        with pytest.raises(ValueError, match=f"was written by a {name}|is {name}"):
            ask(AnswerStore(tmp_path / name), ["a"])


def test_a_changed_schema_costs_only_its_new_statements(tiny, tmp_path, make):
    def asked(relations, model=tiny, **config):
        nlp = pipeline("zeroshot_relex", relations, model=str(model), **config)
        with AnswerStore(tmp_path / "answers") as store:
            assert store.serve(nlp) == 1
            nlp(make("Ida/P joined Orv/O ."))
        return store.asked, "entailment" in vars(nlp.get_pipe("zeroshot_relex"))

    assert asked({"WORKS": WORKS}) == (1, True)
    assert asked({"RENAMED": WORKS}, threshold=0.9) == (0, False)
    assert asked({"WORKS": WORKS, "MADE": MADE}) == (1, True)
    moved = shutil.copytree(tiny, tmp_path / "moved")
    assert asked({"WORKS": WORKS}, moved) == (0, False)
    (moved / "config.json").write_text((moved / "config.json").read_text() + "\n")
    assert asked({"WORKS": WORKS}, moved) == (1, True)


def test_a_failed_request_is_counted_and_not_kept(server, tmp_path, make):
    replies = iter(["no JSON", {"relations": []}])
    server.answer = lambda _: next(replies)
    for asked in (1, 1, 0):
        nlp = pipeline("llm_relex", {"WORKS": WORKS}, model="m")
        with AnswerStore(tmp_path / "answers") as store, suppress(ConnectionError):
            store.serve(nlp)
            nlp(make("Ida/P joined Orv/O ."))
        assert store.asked == asked
    assert len(server.requests) == 2
