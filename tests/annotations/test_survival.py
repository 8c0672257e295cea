import json
import pickle

import pytest
from annotations.strategies import VOCAB, docs
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_depre import Event, Relation, from_record, set_judged, to_record
from spacy_depre.annotations import DocInfo, get_info, get_judged, storage


def through_docbin(doc):
    data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    return next(DocBin(store_user_data=True).from_bytes(data).get_docs(Vocab()))


def through_json(doc):
    return from_record(Vocab(), json.loads(json.dumps(to_record(doc, tokens=True))))


def links(doc):
    record = to_record(doc)
    return {
        key: record.get(key)
        for key in ("relations", "events", "judged", "judged_passages", "anaphors")
    }


@given(docs())
def test_everything_survives_saving(doc):
    copies = [
        through_docbin(doc),
        through_json(doc),
        Doc(VOCAB).from_bytes(doc.to_bytes()),
        pickle.loads(pickle.dumps(doc)),
        doc.copy(),
    ]
    for copy in copies:
        assert [token.text_with_ws for token in copy] == [token.text_with_ws for token in doc]
        assert to_record(copy) | {"sentences": None} == to_record(doc) | {"sentences": None}


@given(docs())
def test_a_record_needs_no_tokens_to_keep_its_spans(doc):
    assert links(from_record(Vocab(), to_record(doc))) == links(doc)


@given(docs())
def test_assigning_what_was_read_changes_nothing(doc):
    before = links(doc)
    doc._.relations, doc._.events = doc._.relations, doc._.events
    assert links(doc) == before


@given(docs(), docs())
def test_joining_and_cutting_apart_again(first, second):
    joined = Doc.from_docs([first, second], exclude=["spans"])
    assert len(joined._.relations) == len(first._.relations) + len(second._.relations)
    assert len(joined._.events) == len(first._.events) + len(second._.events)
    assert get_info(joined) == DocInfo(symmetric=("A",), parser="supplied")
    assert links(through_json(joined)) == links(joined)
    for part, original in ((joined[: len(first)], first), (joined[len(first) :], second)):
        cut = part.as_doc(copy_user_data=True)
        assert links(cut) == links(original)


@given(docs(), st.data())
def test_a_cut_keeps_exactly_the_relations_inside_it(doc, data):
    start = data.draw(st.integers(0, len(doc) - 1))
    end = data.draw(st.integers(start + 1, len(doc)))
    inside = [r for r in doc._.relations if all(start <= s.start and s.end <= end for s in r.args)]
    cut = doc[start:end].as_doc(copy_user_data=True)
    assert [(r.label, [s.text for s in r.args]) for r in cut._.relations] == [
        (r.label, [s.text for s in r.args]) for r in inside
    ]


@given(docs(), st.data())
def test_merging_tokens_only_widens_spans(doc, data):
    def texts():
        relations = sorted((r.label, r.score, len(r.args)) for r in doc._.relations)
        return relations, [(e.label, [a.role for a in e.arguments]) for e in doc._.events]

    before, triggers = texts(), [event.trigger.text for event in doc._.events]
    start = data.draw(st.integers(0, len(doc) - 2))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start : start + 2])
    assert texts() == before
    assert all(old in e.trigger.text for old, e in zip(triggers, doc._.events, strict=True))


def test_splitting_a_token_keeps_the_words():
    doc = Doc(Vocab(), words=["NorvikAS", "bought", "Zelda"])
    doc._.relations = [Relation("buys", (doc[:1], doc[2:]))]
    doc._.events = [Event("Buy", doc[1:2])]
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[0], ["Norvik", "AS"], heads=[doc[1], doc[1]])
    assert doc._.relations[0].args == (doc[:2], doc[3:])
    assert doc._.events[0].trigger == doc[2:3]


def test_joined_docs_keep_their_own_judging():
    marked, full = (Doc(VOCAB, words=["a", "b", "c"]) for _ in range(2))
    set_judged(marked, [(marked[1:2], marked[:1])], directed=True)
    for joined in (Doc.from_docs([marked, full]), through_json(Doc.from_docs([marked, full]))):
        covers = get_judged(joined).covers
        assert covers([(2, 3), (0, 1)]) and covers([(6, 7), (8, 9)])
        assert not covers([(0, 1), (2, 3)])


def test_a_newer_stored_format_is_refused(monkeypatch):
    doc = Doc(Vocab(), words=["a", "b"])
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT_VERSION", storage.FORMAT_VERSION + 1)
        doc._.relations = [Relation("r", (doc[:1], doc[1:]))]
    with pytest.raises(ValueError, match="Upgrade spacy_depre"):
        to_record(doc)
