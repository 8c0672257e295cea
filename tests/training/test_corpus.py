import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_depre import Relation, get_events, get_relations, set_judged, set_relations
from spacy_depre.annotations import get_judged, set_mentions
from spacy_depre.annotations.anaphors import Anaphor, get_anaphors, set_anaphors
from spacy_depre.annotations.docbin import read_docs, write_docs
from spacy_depre.annotations.judged import add_judged
from spacy_depre.training.corpus import make_batcher, make_corpus, make_corpus_in_own_tokens
from spacy_depre.training.profile import Profile
from spacy_depre.training.schedule import Schedule
from spacy_depre.training.sentences import split_sentences


def tree(doc):
    return [(t.text_with_ws, t.tag_, t.dep_, t.head.i) for t in doc]


@pytest.mark.parametrize("mentions", [True, False])
def test_the_predicted_doc_has_the_parse_and_never_the_answers(news, mentions):
    examples = list(make_corpus(news, mentions=mentions)(spacy.blank("en")))
    assert any(get_relations(example.reference) for example in examples)
    for example in examples:
        predicted, reference = example.predicted, example.reference
        assert tree(predicted) == tree(reference) and not predicted.user_data
        assert len(predicted.ents) == mentions * len(reference.ents)
        assert ("sc" in predicted.spans) == mentions


def test_splitting_undoes_joining(news, parser):
    def contents(doc):
        spans = [(span.text, span.label_) for span in (*doc.ents, *doc.spans["sc"])]
        return tree(doc)[:-1], spans, repr(get_relations(doc)), repr(get_events(doc))

    docs = [doc for doc in read_docs(news, parser.vocab) if len(list(doc.sents)) == 1]
    assert list(map(contents, split_sentences(Doc.from_docs(docs)))) == list(map(contents, docs))


def test_a_relation_between_entities_lands_where_their_mentions_meet(parser):
    doc = Doc(parser.vocab, list("abcdef"), heads=[0, 0, 2, 2, 4, 4], deps=["ROOT", "dep"] * 3)
    a, _, c, d, e, f = spans = [Span(doc, i, i + 1, "X") for i in range(6)]
    set_mentions(doc, spans)
    set_relations(doc, [Relation("R", (a, d), mentions=[(a, c), (d, f)])])
    set_judged(doc, [(d, c), (a, f)], directed=True)
    parts = list(split_sentences(doc))
    assert [[str(r.args) for r in get_relations(part)] for part in parts] == [[], ["(c, d)"], []]
    assert [str(get_judged(part).tuples) for part in parts] == ["()", "(((d, c), True),)", "()"]


def test_a_sentence_keeps_its_details_anaphors_and_what_was_judged_for_which_label(parser):
    doc = Doc(
        parser.vocab, list("abcdef"), heads=[0, 0, 0, 3, 3, 3], deps=["ROOT", "dep", "dep"] * 2
    )
    a, b, c, d, e, _ = (Span(doc, i, i + 1, "X") for i in range(6))
    set_mentions(doc, [a, b, c, e])
    set_relations(doc, [Relation("R", (a, b), details={"near": c, "far": e})])
    set_anaphors(doc, [Anaphor(d, "pronoun", a)])
    set_judged(doc, [(a, b)], labels=["R"])
    add_judged(doc, passages=[doc[3:]], labels=["S"])
    first, second = split_sentences(doc)
    assert {name: span.text for name, span in first._.relations[0].details.items()} == {"near": "c"}
    assert get_judged(first).labels_of([(0, 1), (2, 3)]) == {"R"}
    assert get_judged(second).labels_of([(0, 1), (2, 3)]) == {"S"}
    assert [(each.span.text, each.is_linked) for each in get_anaphors(second)] == [("d", True)]


def test_the_finders_supply_the_mentions_that_the_data_does_not_mark(tmp_path):
    nlp = spacy.blank("en")
    names = {"Orvane": "PERSON", "Tessel": "ORG", "Oslo": "GPE", "$4": "MONEY"}
    patterns = [{"label": label, "pattern": name} for name, label in names.items()]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    docs = [nlp.make_doc("Orvane Ltd bought a mill in Oslo from Tessel for $4") for _ in range(2)]
    for doc in docs:
        pair = Span(doc, 0, 2, "ORG"), Span(doc, 3, 7, "ORG")
        set_mentions(doc, pair)
        set_relations(doc, [Relation("BUY", pair)])
    set_judged(docs[0], passages=[docs[0][:]])
    set_judged(docs[1], [docs[1].ents])
    write_docs(tmp_path / "train.spacy", docs)
    read = make_corpus_in_own_tokens(tmp_path / "train.spacy", [], finders=["entity_ruler"])
    whole, listed = read(nlp)
    assert [(span.text, span.label_) for span in whole.predicted.ents] == [
        ("Orvane", "PERSON"),
        ("a mill in Oslo", "ORG"),
        ("Tessel", "ORG"),
        ("$4", "MONEY"),
    ]
    assert get_relations(whole.reference)[0].args == whole.reference.ents[:2]
    assert [span.text for span in listed.predicted.ents] == ["Orvane Ltd", "a mill in Oslo"]


def test_documents_stay_whole_where_details_lie_in_later_sentences(parser):
    doc = Doc(parser.vocab, list("abcd"), heads=[0, 0, 0, 3], deps=["ROOT", "dep", "dep", "ROOT"])
    for price, by_sentence in ((doc[2:3], True), (doc[3:], False)):
        set_relations(doc, [Relation("BUY", (doc[:1], doc[1:2]), details={"price": price})])
        assert Schedule.fit(Profile.of([doc]), ["eawgcn_relex"]).by_sentence == by_sentence


def test_batches_hold_each_example_once(news):
    examples = list(make_corpus(news)(spacy.blank("en")))
    batches = list(make_batcher(7, buffer=25)(examples))
    assert sorted(id(eg) for batch in batches for eg in batch) == sorted(map(id, examples))
    assert max(map(len, batches)) == 7
