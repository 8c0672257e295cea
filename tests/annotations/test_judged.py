import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_depre import Relation, add_judged, from_record, set_judged, to_record
from spacy_depre.annotations import (
    DocInfo,
    get_judged,
    get_relations,
    replace_relations,
    set_info,
    set_mentions,
)
from spacy_depre.annotations.judged import has_partial_mentions, set_partial_mentions

A, B, C, D = (0, 1), (2, 3), (4, 5), (6, 7)


@pytest.fixture
def doc():
    return Doc(Vocab(), words=["a", "b", "c", "d"])


def test_a_tuple_is_judged_for_its_own_labels(doc):
    set_judged(doc, [(doc[:1], doc[1:2])], labels=["CEO_OF"], directed=True)
    add_judged(doc, [(doc[1:2], doc[:1])], labels=["FOUNDED"])
    add_judged(doc, [(doc[2:3], doc[3:])])
    judged = get_judged(doc)
    assert judged.labels_of([A, B]) == {"CEO_OF", "FOUNDED"}
    assert judged.labels_of([B, A]) == {"FOUNDED"}
    assert judged.covers([A, B]) and not judged.covers([A, B], "WORKS_FOR")
    assert judged.covers([D, C], "WORKS_FOR") and not judged.covers([A, C])


def test_a_passage_covers_every_tuple_within_it(doc):
    set_judged(doc, passages=[doc[:3], doc[1:2]], labels=["CEO_OF"])
    add_judged(doc, passages=[doc[2:]])
    judged = get_judged(doc)
    assert judged.labels_of([C, B]) == {"CEO_OF"}
    assert judged.labels_of([C, D]) is None
    assert not judged.covers([B, D])


def test_a_piece_keeps_what_was_judged_inside_it(doc):
    set_judged(doc, [(doc[3:], doc[2:3]), (doc[:1], doc[2:3])], labels=["X"], directed=True)
    add_judged(doc, passages=[doc[:]], labels=["Y"])
    cut = get_judged(doc).cut(doc[2:], Doc(doc.vocab, words=["c", "d"]))
    assert len(cut.tuples) == 1
    assert (cut.labels_of([B, A]), cut.labels_of([A, B])) == ({"X", "Y"}, {"Y"})


@pytest.mark.parametrize("labels", ["CEO_OF", [], [""]])
def test_labels_are_a_list_of_names(doc, labels):
    with pytest.raises(ValueError, match="list of one label or more"):
        set_judged(doc, passages=[doc[:]], labels=labels)


def test_partial_mentions_are_inferred_unless_stated(doc):
    set_mentions(doc, [doc[:1], doc[1:2]])
    assert not has_partial_mentions(doc)
    set_judged(doc, [(doc[:1], doc[1:2])])
    assert has_partial_mentions(doc)
    set_mentions(doc, [doc[:1], doc[1:2], doc[3:]])
    assert not has_partial_mentions(doc)
    set_partial_mentions(doc, True)
    assert has_partial_mentions(from_record(Vocab(), to_record(doc)))


def test_a_component_replaces_its_own_relations_and_symmetric_labels(doc):
    pair = doc[:1], doc[1:2]
    replace_relations(doc, "one", [Relation("MET", pair, source="one")], ["MET"])
    replace_relations(doc, "two", [Relation("WED", pair, source="two")], ["WED"])
    set_info(doc, DocInfo("id"))
    assert to_record(doc)["symmetric"] == ["MET", "WED"]
    replace_relations(doc, "one", [])
    assert [relation.label for relation in get_relations(doc)] == ["WED"]
    assert to_record(doc)["symmetric"] == ["WED"]
