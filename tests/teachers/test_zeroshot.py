import pickle
import shutil
import warnings
from itertools import combinations

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

from spacy_depre import Relation, get_relations, set_relations
from spacy_depre.teachers.arguments import Arguments, plain
from spacy_depre.teachers.statements import context
from spacy_depre.teachers.suggester import NearbyPairs

SCHEMA = {
    "relations": {
        "WORKS": {"head": "P", "tail": "O", "statements": ["{head} at {tail}", "{head} of {tail}"]},
        "MADE": {"head": "P", "tail": "O", "statements": "{head} made {tail}"},
        "OWNS": {"head": "O", "tail": "O", "statements": "{head} owns {tail}"},
        "WED": {"head": "P", "tail": "P", "symmetric": True, "statements": "{head} wed {tail}"},
    }
}
VOCAB = spacy.blank("en").vocab


@pytest.fixture
def teacher(blank, table):
    def add(scores, **config):
        pipe = blank.add_pipe("zeroshot_relex", config={"schema": SCHEMA, **config})
        pipe.entailment = table(scores)
        return pipe

    return add


def found(doc):
    return [(r.head.text, r.label, r.tail.text, round(r.score, 3)) for r in get_relations(doc)]


def test_any_statement_of_a_label_will_do_and_labels_may_share_a_pair(teacher, make):
    doc = teacher({"Ida of Orv": 0.8, "Ida made Orv": 0.9})(make("Orv/O hired Ida/P ."))
    assert found(doc) == [("Ida", "MADE", "Orv", 0.9), ("Ida", "WORKS", "Orv", 0.8)]


def test_labels_compete_on_request(teacher, make):
    pipe = teacher({"Ida of Orv": 0.8, "Ida made Orv": 0.9}, multi_label=False)
    assert found(pipe(make("Orv/O hired Ida/P ."))) == [("Ida", "MADE", "Orv", 0.9)]


def test_the_likelier_direction_wins(teacher, make):
    doc = teacher({"A owns B": 0.7, "B owns A": 0.9})(make("A/O and B/O ."))
    assert found(doc) == [("B", "OWNS", "A", 0.9)]


def test_a_symmetric_label_must_hold_both_ways_and_is_given_once(teacher, make):
    pipe = teacher({"A wed B": 0.9, "B wed A": 0.7, "A wed C": 0.9})
    assert found(pipe(make("A/P B/P C/P ."))) == [("A", "WED", "B", 0.7)]
    assert "C wed B" not in dict(map(reversed, pipe.entailment.asked))


def test_judge_gives_all_that_was_judged_and_writes_nothing(teacher, make):
    doc = make("A/P B/P at C/O . D/O alone .")
    [judged] = teacher({"A wed B": 0.3, "B wed A": 0.2, "B at C": 0.6}).judge([doc])
    assert {(head.text, tail.text): scores for head, tail, scores in judged} == {
        ("A", "B"): {"WED": 0.2},
        ("B", "A"): {"WED": 0.2},
        ("A", "C"): {"WORKS": 0.001, "MADE": 0.001},
        ("B", "C"): {"WORKS": 0.6, "MADE": 0.001},
    }
    assert not get_relations(doc)


def test_a_joint_question_spares_the_single_ones_only_if_it_fails(teacher, make):
    pipe = teacher({"B or A at C or D": 0.02, "B at C": 0.9, "A made C": 0.9})
    assert found(pipe(make("A/P B/P C/O D/O ."))) == [("B", "WORKS", "C", 0.9)]
    pipe.screen = 0
    assert len(found(pipe(make("A/P B/P C/O D/O .")))) == 2


def test_thresholds_by_label(teacher, make):
    pipe = teacher({"A at B": 0.45, "A made B": 0.3}, threshold={"MADE": 0.25})
    assert found(pipe(make("A/P B/O ."))) == [("A", "MADE", "B", 0.3)]


def test_a_window_reaches_the_next_sentence(teacher, make):
    pipe, text = teacher({"A at B": 0.9, "A at C": 0.9}), "A/P came . B/O paid . C/O too ."
    assert not found(pipe(make(text)))
    pipe.suggester.window = 1
    assert found(pipe(make(text))) == [("A", "WORKS", "B", 0.9)]
    assert ("A came . B paid .", "A at B") in pipe.entailment.asked


def test_white_space_is_not_read(teacher, make):
    pipe = teacher({}, max_distance=1)
    pipe(make("¶ A/P ¶ ¶/O at ¶ B/O ."))
    assert {text for text, _ in pipe.entailment.asked} == {"A at B ."}


def test_only_its_own_results_are_replaced(teacher, make):
    pipe, doc = teacher({"A at B": 0.9}), make("A/P B/O .")
    set_relations(doc, [Relation("GOLD", doc.ents), Relation("OLD", doc.ents, source=pipe.name)])
    assert [label for _, label, _, _ in found(pipe(pipe(doc)))] == ["GOLD", "WORKS"]


def test_a_table_cannot_flood_it(teacher, make):
    pipe = teacher({}, screen=0)
    with pytest.warns(UserWarning, match="300 closest pairs"):
        pipe(make(" ".join(f"n{i}/O" for i in range(3000))))
    assert len(pipe.entailment.asked) == 600
    assert max(len(text.split()) for text, _ in pipe.entailment.asked) == 120


@pytest.mark.parametrize(
    ("text", "reason"), [("a b .", "without mentions"), ("A/X B/Y .", r"types \['X', 'Y'\]")]
)
def test_an_empty_result_has_its_reason_once(teacher, make, text, reason):
    pipe = teacher({})
    with pytest.warns(UserWarning, match=reason):
        pipe(make(text))
    with warnings.catch_warnings(action="error"):
        pipe(make(text))


@given(st.lists(st.sampled_from(["w", "\n"]), min_size=2, max_size=30), st.data())
def test_a_premise_is_cut_around_its_pair(words, data):
    first, last = sorted(data.draw(st.sets(st.integers(0, len(words) - 1), min_size=2, max_size=2)))
    words[first], words[last] = "A", "B"
    doc = Doc(VOCAB, words, sent_starts=[True] + [False] * (len(words) - 1))
    size, pair = data.draw(st.integers(2, 20)), (doc[first : first + 1], doc[last : last + 1])
    text = plain(context(Arguments(doc, pair), *pair, size=size))
    whole, between = doc.text.split(), doc[first : last + 1].text.split()
    assert " ".join(between) in text and text in " ".join(whole)
    assert len(text.split()) == max(min(size, len(whole)), len(between))


@given(st.sets(st.tuples(st.integers(0, 16), st.integers(1, 3)), max_size=9), st.integers(0, 9))
def test_the_candidates_are_all_near_pairs_without_overlap(places, distance):
    doc = Doc(VOCAB, ["w"] * 20, sent_starts=[True] + [False] * 19)
    spans = [Span(doc, start, start + size) for start, size in sorted(places)]
    suggest = NearbyPairs("teacher", window=0, max_distance=distance, max_pairs=99)
    wanted = {(a, b) for a, b in combinations(spans, 2) if 0 <= b.start - a.end <= distance}
    assert set(suggest(doc, spans, lambda *_: True)) == wanted


def test_the_schema_is_saved_inside_the_pipeline(blank, make, tiny, tmp_path):
    path = tmp_path / "schema.yml"
    path.write_text('relations: {R: {statements: "{head} costs ${tail}"}}')
    config = {"schema": str(path), "model": str(tiny), "threshold": 0.0}
    pipe = blank.add_pipe("zeroshot_relex", config=config)
    wanted = found(pipe(make("A/P B/O .")))
    blank.to_disk(tmp_path / "saved")
    path.write_text("broken")
    from_bytes = spacy.util.load_model_from_config(blank.config).from_bytes(blank.to_bytes())
    for nlp in (spacy.load(tmp_path / "saved"), from_bytes, pickle.loads(pickle.dumps(blank))):
        assert found(nlp(make("A/P B/O ."))) == wanted != []


def test_a_saved_pipeline_keeps_its_models_commit(blank, make, tiny, tmp_path, monkeypatch):
    from huggingface_hub import constants

    def publish(commit):
        shutil.copytree(tiny, repository / "snapshots" / commit)
        (repository / "refs" / "main").write_text(commit)
        return repository / "snapshots" / commit

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    repository = tmp_path / "models--fictional--model"
    (repository / "refs").mkdir(parents=True)
    publish("a" * 40)
    config = {"schema": SCHEMA, "model": "fictional/model", "threshold": 0.0}
    blank.add_pipe("zeroshot_relex", config=config)
    blank.to_disk(tmp_path / "saved")
    wanted = found(blank(make("A/P B/O .")))

    updated = publish("b" * 40) / "config.json"
    updated.write_text(updated.read_text().replace("neutral", "entailment").replace("ENT", "x"))
    assert found(spacy.load(tmp_path / "saved")(make("A/P B/O ."))) == wanted
    latest = spacy.load(tmp_path / "saved", config={"components.zeroshot_relex.revision": "main"})
    assert found(latest(make("A/P B/O ."))) != wanted
