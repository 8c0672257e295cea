import pickle

import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span
from spacy.training import Example
from synthetic import NEWS, corpus, make_doc, pipeline, train

from spacy_depre import set_judged
from spacy_depre.annotations import set_mentions
from spacy_depre.annotations.judged import set_partial_mentions
from spacy_depre.annotations.soft import SOFT_MENTIONS, set_soft
from spacy_depre.pipeline.mention_inventory import MentionInventory, TypedSpan
from spacy_depre.pipeline.probabilities import Candidate
from spacy_depre.training.inputs import without_gold

NAME = "mention_finder"
LONG = "_".join(["very"] * 30)


def bare(doc):
    return without_gold(doc, mentions=False)


def spans(doc):
    return sorted((span.text, span.label_) for span in doc.spans["sc"])


def fit(docs, nlp, steps=300):
    examples = [Example(bare(doc), doc) for doc in docs]
    nlp.initialize(lambda: examples)
    train(nlp, examples, steps)
    return nlp


def nested(vocab):
    doc = make_doc(vocab, f"Orbit_Bank_of_Tessel/ORG is The_{LONG}_Old_One/WORK")
    set_mentions(doc, [*doc.spans["sc"], Span(doc, 3, 4, "GPE"), Span(doc, 0, 4, "BANK")])
    return doc


@pytest.fixture(scope="module")
def finder():
    nlp = pipeline(NAME, threshold=0.5)
    return fit([*corpus(nlp.vocab), nested(nlp.vocab)], nlp)


def test_it_finds_nested_and_long_mentions_and_two_types_on_one_span(finder):
    gold = [*corpus(finder.vocab), nested(finder.vocab)]
    found = list(finder.pipe(map(bare, gold)))
    assert list(map(spans, found)) == list(map(spans, gold))
    assert all(0.5 <= score <= 1 for score in found[-1].spans["sc"].attrs["scores"])
    assert len(found[-1].ents) == 2
    assert finder.evaluate([Example(bare(doc), doc) for doc in gold])["spans_sc_f"] == 1


def test_it_works_without_a_parse_and_across_line_breaks(finder):
    doc = finder("Ann \n founded  Acme\nLabs.")
    assert spans(doc) == [("Acme\nLabs", "ORG"), ("Ann", "PER")]
    assert [spans(doc) for doc in finder.pipe(["", " \n"])] == [[], []]


def test_no_tensor_is_made_on_the_default_device(finder):
    nlp = pickle.loads(pickle.dumps(finder))
    gold = corpus(nlp.vocab)[0]
    with torch.device("meta"):
        assert spans(nlp(bare(gold))) == spans(gold)
        assert nlp.update([Example(bare(gold), gold)], drop=0.1)[NAME] > 0


def test_it_keeps_the_callers_mentions_and_replaces_its_own(finder):
    doc = bare(make_doc(finder.vocab, NEWS[0][0]))
    doc.ents = [Span(doc, 3, 4, "PLACE", kb_id="Q1")]
    finder(doc)
    expected = [("Ann", "PER"), ("Labs", "PLACE")]
    assert spans(doc) == expected and [span.kb_id_ for span in doc.ents] == ["", "Q1"]
    again = Doc(finder.vocab).from_bytes(doc.to_bytes())
    assert spans(finder(again)) == expected
    strict = pickle.loads(pickle.dumps(finder))
    strict.get_pipe(NAME).threshold = 1.0
    assert spans(strict(again)) == expected[1:] and len(again.ents) == 1


def test_a_saved_finder_gives_the_same_scores_and_a_sentence_has_a_bound(finder, tmp_path):
    finder.to_disk(tmp_path)
    doc = nested(finder.vocab)
    scores = finder(bare(doc)).spans["sc"].attrs["scores"]
    assert spacy.load(tmp_path, vocab=finder.vocab)(bare(doc)).spans["sc"].attrs["scores"] == scores
    few = spacy.load(tmp_path, vocab=finder.vocab, config={f"components.{NAME}.max_mentions": 2})
    with pytest.warns(UserWarning, match="over 2 mentions in a sentence"):
        assert sorted(few(bare(doc)).spans["sc"].attrs["scores"]) == sorted(scores)[-2:]


def test_it_learns_a_new_type_and_keeps_the_old(finder):
    nlp = pickle.loads(pickle.dumps(finder))
    old, new = corpus(nlp.vocab), make_doc(nlp.vocab, "Acme/ORG hired Eve/ROBOT")
    examples = [Example(bare(doc), doc) for doc in (*old, new)]
    with pytest.raises(ValueError, match="does not know the label 'ROBOT'"):
        nlp.update(examples)
    nlp.get_pipe(NAME).extend(examples)
    assert [spans(nlp(bare(doc))) for doc in old] == list(map(spans, old))
    train(nlp, examples)
    assert spans(nlp(bare(new))) == spans(new)


def test_what_lies_outside_a_marked_pair_is_no_negative():
    nlp = pipeline(NAME, threshold=0.5)
    whole = make_doc(nlp.vocab, "Ann/PER met Bob/PER and Eve/PER")
    pairs = [make_doc(nlp.vocab, "Ann/PER met Bob/PER and Eve") for _ in range(5)]
    for doc in pairs:
        set_judged(doc, [doc.ents])
    assert spans(fit([whole, *pairs], nlp, 100)(bare(whole))) == spans(whole)


def test_partly_marked_data_denies_no_nested_mention_and_no_second_type():
    nlp = pipeline(NAME, threshold=0.5)
    whole, *partial = (make_doc(nlp.vocab, "Bank_of_Tessel/ORG hired Eve") for _ in range(6))
    inner = [Span(whole, 2, 3, "GPE"), Span(whole, 0, 3, "BANK"), Span(whole, 4, 5, "PER")]
    set_mentions(whole, [*whole.ents, *inner])
    for doc in partial:
        set_partial_mentions(doc, True)
    assert spans(fit([whole, *partial], nlp, 100)(bare(whole))) == spans(whole)


def test_it_gives_probabilities_for_its_own_spans_or_for_named_ones(finder):
    pipe, doc = finder.get_pipe(NAME), bare(corpus(finder.vocab)[0])
    doc.ents = [Span(doc, 1, 2, "VERB")]
    [found] = pipe.probabilities([doc], floor=0.5)
    scores = {(span.text, span.label_): score for span, score in found.mentions}
    assert scores.keys() == {("Ann", "PER"), ("Acme Labs", "ORG"), ("founded", "VERB")}
    assert scores["founded", "VERB"] == 1.0 and "sc" not in doc.spans
    named = [Candidate((doc[:1],), ["PER"]), Candidate((doc[:2],), ["ORG"])]
    [found] = pipe.probabilities([doc], [named], floor=0.0)
    assert [(span.text, span.label_) for span, _ in found.mentions] == [
        ("Ann", "PER"),
        ("Ann founded", "ORG"),
    ]
    assert found.mentions[0][1] == pytest.approx(scores["Ann", "PER"], abs=1e-4)
    assert pipe.probabilities([doc], [[]])[0].mentions == []


def test_it_learns_a_teachers_probabilities():
    nlp = pipeline(NAME, threshold=0.05)
    doc = make_doc(nlp.vocab, "Ann/PER founded Acme/ORG today")
    doc.spans[SOFT_MENTIONS] = [Span(doc, 0, 1, "PER"), Span(doc, 2, 3, "ORG")]
    doc.spans[SOFT_MENTIONS].attrs["scores"] = [0.9, 0.3]
    set_soft(doc)
    found = fit([doc], nlp, 100)(bare(doc))
    assert found.spans["sc"].attrs["scores"] == pytest.approx([0.9, 0.3], abs=0.08)


def test_a_rare_overlap_must_be_sure_and_an_unseen_one_is_left_out():
    plain = [[TypedSpan(0, 1, "A"), TypedSpan(2, 3, "B")]] * 50
    inventory = MentionInventory().extended(
        [*plain, [TypedSpan(0, 3, "A"), TypedSpan(1, 2, "B")]], []
    )
    outer = TypedSpan(0, 3, "A", 0.99)
    for inner, kept in ((("B", 0.95), True), (("B", 0.5), False), (("A", 0.95), False)):
        assert len(inventory.decode([TypedSpan(1, 2, *inner), outer], [])) == 1 + kept


MENTIONS = st.builds(
    lambda start, length, label: TypedSpan(start, start + length, label),
    st.integers(0, 6),
    st.integers(1, 4),
    st.sampled_from("AB"),
)


@given(st.sets(MENTIONS, max_size=8))
def test_decoding_can_give_any_mentions_that_were_learned(mentions):
    assert set(MentionInventory().extended([mentions], []).decode(mentions, [])) == mentions
