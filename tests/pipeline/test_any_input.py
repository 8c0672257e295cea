"""White space, floods of mentions, and types with other names."""

import warnings

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span
from synthetic import (
    NEWS,
    annotate,
    answers,
    blank_copy,
    make_doc,
    one_network,
    predict,
    scores,
    with_settings,
)

from spacy_depre.pipeline.config_names import from_config, to_config
from spacy_depre.pipeline.interfaces import undeclared_names


def with_line_breaks(doc):
    """A token of white space before each word, on which the word hangs."""
    words = [text for token in doc for text in ("\n", token.text)]
    heads = [at for t in doc for at in (2 * t.head.i + 1, 2 * t.i + (t.head == t))]
    deps = [dep for token in doc for dep in ("dep", token.dep_)]
    spaced = Doc(doc.vocab, words, heads=heads, deps=deps, tags=["X"] * len(words))
    spaced.ents = [Span(spaced, 2 * s.start + 1, 2 * s.end, s.label_) for s in doc.ents]
    return spaced


def test_white_space_changes_no_score(factory, trained, gold):
    plain = predict(trained, gold)
    found = list(trained.pipe(map(with_line_breaks, gold)))
    assert str(answers(factory, found)).replace("\\n ", "") == str(answers(factory, plain))
    assert scores(found) == pytest.approx(scores(plain), abs=1e-4)


def test_the_ceiling_is_whole_across_white_space(factory, trained, gold):
    doc = with_line_breaks(gold[2])
    doc.spans["sc"] = doc.ents
    annotate(doc, NEWS[2][1])
    pipe, copy = trained.get_pipe(factory), blank_copy(doc)
    pipe.set_annotations([doc], pipe.predict_gold([doc]))
    assert answers(factory, [doc], factory) == answers(factory, [trained(copy)])


@one_network
def test_a_flood_of_spans_keeps_the_likeliest_and_says_so_once(factory, trained):
    nlp = with_settings(trained, factory, spans_key="sc", threshold=0.0)
    doc = make_doc(nlp.vocab, "Zenith bought Acme" + " and" * 36)
    flood = [Span(doc, a, b, "ORG") for a in range(3, 40) for b in range(a + 1, 41)]
    doc.spans["sc"] = [Span(doc, 0, 3, "ORG"), *flood]
    doc.spans["sc"].attrs["scores"] = [0.9] + [0.1] * len(flood)
    with pytest.warns(UserWarning) as said:
        nlp(nlp(doc))
    assert sum("more mentions than" in str(each.message) for each in said) == 1
    kept = nlp.get_pipe(factory)._mentions(doc)
    assert len(kept) == 40 and kept[0].text == "Zenith bought Acme"


@pytest.mark.parametrize("factory", ["eawgcn_relex", "mrgcn_relex"])
def test_a_table_keeps_its_nearest_pairs(factory, trained):
    nlp = with_settings(trained, factory, max_candidates=100)
    table = make_doc(nlp.vocab, " ; ".join(f"Firm{n}/ORG" for n in range(40)))
    with pytest.warns(UserWarning, match="scores only the nearest"):
        small, large = nlp.get_pipe(factory).predict([make_doc(nlp.vocab, "A/ORG ; B/ORG"), table])
    assert len(small.tuples) == 2 and 78 <= len(large.tuples) <= 200
    assert abs(large.tuples[:, 0] - large.tuples[:, 1]).max() <= 3


def test_a_finders_doubt_lowers_the_score(factory, trained):
    def best(score):
        doc = make_doc(trained.vocab, "Zenith/ORG bought Acme/ORG")
        doc.spans["sc"].attrs["scores"] = [score, 1.0]
        return (nlp(doc)._.relations or doc._.events[0].arguments)[0].score

    nlp = with_settings(trained, factory, spans_key="sc", mention_weight=0.5)
    assert best(0.64) == pytest.approx(0.8 * best(1.0))


def test_other_names_for_types_are_reported_and_can_be_mapped(factory, trained):
    doc = make_doc(trained.vocab, "Ann/PERSON founded Acme_Labs/ORG on Monday/DATE")
    with pytest.warns(
        UserWarning, match=r"\['ORG', 'PER'\].*\['DATE', 'ORG', 'PERSON'\].*type_map"
    ):
        with_settings(trained, factory)(blank_copy(doc))
    with warnings.catch_warnings(action="error"):
        found = with_settings(trained, factory, type_map={"PERSON": "PER"})(blank_copy(doc))
    assert "Ann" in str(answers(factory, [found]))
    with pytest.raises(ValueError, match="`type_map` leads to .'HUMAN'."):
        with_settings(trained, factory, type_map={"PERSON": "HUMAN"})


@given(st.text(':=#;$%@[]{}"\\ \t\n\u00a0.*a3é', min_size=1))
def test_any_label_survives_a_config(label):
    setting = {label: [[label, "*"]]}
    config = spacy.util.Config({"block": {"setting": to_config(setting)}}, is_interpolated=False)
    read = spacy.util.Config().from_str(config.to_str(interpolate=False))
    assert from_config(read["block"]["setting"]) == setting


def test_our_own_functions_are_not_taken_for_a_user_s_extractor():
    nlp = spacy.blank("xx")
    nlp.add_pipe("hide_whitespace")
    nlp.add_pipe("restore_whitespace")
    assert undeclared_names(nlp) == []
