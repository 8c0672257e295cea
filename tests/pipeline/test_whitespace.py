"""What stands between hide_whitespace and restore_whitespace reads clean prose.

All names in the sample texts are fictional.
"""

import pickle
import textwrap
import unicodedata

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span, Token

from spacy_depre import Relation
from spacy_depre.annotations.clean_text import clean_text
from spacy_depre.ml.embed import build_word_embed
from spacy_depre.pipeline.whitespace import add_layout_pipes

PROSE = (
    "Ida Brenn founded Halvorsen Marine, an Oslo-based firm, in Zürich. "
    "She later sold its first office to René Müller's well-known bank."
)
ADDED = ["span_ruler", "merge_entities", "merge_noun_chunks", "token_splitter", "doc_cleaner"]


@pytest.fixture(scope="module")
def stock():
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("hide_whitespace", first=True)
    settings = {"token_splitter": {"min_length": 6, "split_length": 4}}
    for name in ADDED:
        nlp.add_pipe(name, config=settings.get(name, {}))
    patterns = [{"label": "FIRM", "pattern": "Halvorsen Marine", "id": "hm"}]
    nlp.get_pipe("span_ruler").add_patterns([*patterns, {"label": "ROOM", "pattern": "office"}])
    nlp.add_pipe("restore_whitespace")
    return nlp


@pytest.fixture(scope="module")
def read(stock):
    """Run the stock pipeline, with those of ADDED that are named."""
    return lambda text, *added: stock(text, disable=[n for n in ADDED if n not in added])


@pytest.fixture
def bare():
    nlp = spacy.blank("en")
    nlp.add_pipe("hide_whitespace")
    nlp.add_pipe("restore_whitespace")
    return nlp


def analysis(doc):
    words = [token for token in doc if not token.is_space]
    numbers = {token.i: number for number, token in enumerate(words)}
    tokens = [
        (clean_text(t.text), t.lower_, t.norm_, t.shape_, t.tag_, t.pos_, t.lemma_, str(t.morph))
        + (t.dep_, numbers[t.head.i], t.ent_iob_, t.ent_type_)
        for t in words
    ]
    sentences = [sum(not token.is_space for token in sentence) for sentence in doc.sents]
    return tokens, sentences, [(clean_text(span.text), span.label_) for span in doc.ents]


@st.composite
def typeset(draw):
    """PROSE as a PDF might give it."""
    text = textwrap.fill(PROSE, draw(st.integers(22, 90)))
    changes = [
        ("Halvorsen", "Halvor-\nsen"),
        ("office", "of\u00ad\nfice"),
        ("later", "la\u00adter"),
        ("Oslo-based", "Oslo-\nbased"),
        ("ffi", "ﬃ"),
        ("fi", "ﬁ"),
        ("Brenn", "Brenn\u200b"),
        ("\n", "\r\n"),
        (" its", "\u00a0its"),
        (". ", ".  "),
        ("Ida", "\ufeff Ida"),
    ]
    for old, new in changes:
        text = text.replace(old, new) if draw(st.booleans()) else text
    return unicodedata.normalize(draw(st.sampled_from(["NFC", "NFD"])), text)


@given(typeset(), st.sampled_from([(), ("merge_entities",), ("merge_noun_chunks", "doc_cleaner")]))
def test_typesetting_changes_no_result(stock, read, text, added):
    doc = stock.make_doc(text)
    assert read(doc, *added) is doc and doc.text == text
    assert analysis(doc) == analysis(read(PROSE, *added))


@pytest.mark.parametrize("added", [("span_ruler",), ("span_ruler", "merge_entities")])
def test_a_span_ruler_keeps_its_spans(read, added):
    doc = read("Ida Brenn  founded Halvor-\nsen\nMarine in an oﬃce.", *added)
    assert [(span.text, span.label_, span.id_) for span in doc.spans["ruler"]] == [
        ("Halvor-\nsen\nMarine", "FIRM", "hm"),
        ("oﬃce", "ROOM", ""),
    ]


def test_tokens_may_be_split(read):
    wrapped, plain = (read(t, "token_splitter") for t in (textwrap.fill(PROSE, 40), PROSE))
    assert analysis(wrapped) == analysis(plain)


def test_blocked_tokens_stay_blocked_and_outside_is_not_missing(stock, read):
    def found(text):
        doc = stock.make_doc(text)
        doc.set_ents([], blocked=[doc[:2]], default="unmodified")
        return read(doc)

    doc = found("Ida Brenn joined\nthe firm in Oslo.")
    assert analysis(doc) == analysis(found("Ida Brenn joined the firm in Oslo."))
    assert doc.ents[0].text == "Oslo" and doc.has_annotation("ENT_IOB", require_complete=True)


def test_given_entities_spans_and_relations_stay(stock, read):
    doc = stock.make_doc("Orvane Ma-\nrine\n\nShips were\n\nsold")
    doc.set_ents([Span(doc, 5, 6, "THING", kb_id="Q1")], default="unmodified")
    doc.spans["sc"] = [Span(doc, 0, 4, "ORG"), Span(doc, 4, 6, "EDGE"), Span(doc, 7, 8, "BLANK")]
    doc.spans["sc"].attrs["scores"] = [0.1, 0.2, 0.3]
    doc._.relations = [Relation("OWNS", (doc.spans["sc"][0], doc.ents[0]))]
    read(doc)
    assert [sentence.text.split()[0] for sentence in doc.sents] == ["Orvane", "Ships"]
    assert ("Ships", "THING", "Q1") in [(s.text, s.label_, s.kb_id_) for s in doc.ents]
    assert [s.text for s in doc.spans["sc"]] == ["Orvane Ma-\nrine", "\n\nShips", "\n\n"]
    assert doc.spans["sc"].attrs == {"scores": [0.1, 0.2, 0.3]}
    assert [span.text for span in doc._.relations[0].args] == ["Orvane Ma-\nrine", "Ships"]


def test_categories_and_extensions_go_both_ways(bare):
    for owner in (Doc, Span, Token):
        owner.set_extension("note", default=None, force=True)
    doc = bare.make_doc("Two  ﬁrms\nmerged")
    doc[2]._.note, doc[3]._.note = "given", "on white space"
    copy = bare.get_pipe("hide_whitespace")(doc)
    assert [token._.note for token in copy] == [None, "given", None]
    copy.cats["DEAL"], copy._.note, copy[1:]._.note, copy[2]._.note = 0.5, "doc", "span", "token"
    bare.get_pipe("restore_whitespace")(copy)
    assert [token._.note for token in doc] == [None, None, "given", "on white space", "token"]
    assert (doc.cats, doc._.note, doc[2:]._.note) == ({"DEAL": 0.5}, "doc", "span")
    for owner in (Doc, Span, Token):
        owner.remove_extension("note")


def test_a_rule_matches_across_a_line_break_and_keeps_its_id(bare):
    ruler = bare.add_pipe("entity_ruler", before="restore_whitespace")
    ruler.add_patterns([{"label": "ORG", "pattern": "Ab Cd", "id": "ab"}])
    assert [(span.text, span.id_) for span in bare("See Ab\nCd.").ents] == [("Ab\nCd", "ab")]


def test_a_second_run_changes_nothing(read):
    doc = read("News\n- Ida Brenn joined Halvor-\n  sen Marine\n- The Oslo-\n  based ﬁrm grew")
    first = analysis(doc), [token.text for token in doc]
    assert (analysis(read(doc)), [token.text for token in doc]) == first


def test_the_parser_adds_no_boundary_beside_that_of_a_line(read):
    lines = ["Regards,", "Ida Brenn", "Chief Executive", "Orvane Ltd", "Tom works for Tessel Inc."]
    assert [sentence.text.strip() for sentence in read("\n".join(lines)).sents] == lines


def test_given_sentences_are_kept(stock, read):
    doc = stock.make_doc("Deals\nOrvane Corporation bought Tessel Robotics on Monday.")
    for token in doc[1:]:
        token.is_sent_start = False
    assert len(list(read(doc).sents)) == 1


def test_a_bullet_begins_its_sentence_and_is_no_word(read):
    doc = read("1. Ida Brenn left.\n2. Tom Ostrey stayed - for 1. May")
    assert [sentence.text for sentence in doc.sents][0] == "1. Ida Brenn left.\n"
    assert [token.text for token in doc if token.is_space] == ["1. ", "\n", "2. "]


def test_our_embedding_reads_the_clean_word(bare):
    bare.vocab.set_vector("Halvorsen", np.array([1, 0], "f"))
    bare.vocab.set_vector("halvorsen", np.array([0, 1], "f"))
    attrs = ["NORM", "PREFIX", "SUFFIX", "SHAPE"]
    model = build_word_embed(attrs, [50] * 4, 4, True, []).initialize([bare("a")])
    broken, whole = model.predict([bare("Halvor-\nsen ﬁrm"), bare("Halvorsen firm")])
    assert broken == pytest.approx(whole)


def test_our_own_components_are_refused_between_the_two(bare):
    copy = bare.get_pipe("hide_whitespace")(bare.make_doc("Ab\nsued Cd"))
    copy._.relations = [Relation("SUED", (copy[:1], copy[2:]))]
    with pytest.raises(ValueError, match="Put it after restore_whitespace"):
        bare.get_pipe("restore_whitespace")(copy)


@pytest.mark.parametrize(
    "before, after",
    [
        (
            "sentencizer span_ruler tok2vec fact_qualifier",
            "( sentencizer span_ruler ) tok2vec fact_qualifier",
        ),
        ("tok2vec ner alias_resolver sentencizer", "( tok2vec ner ) alias_resolver sentencizer"),
        ("tok2vec fact_qualifier", "tok2vec fact_qualifier"),
    ],
)
def test_a_pipeline_without_the_two_gets_them_once(before, after):
    nlp = spacy.blank("en")
    for name in before.split():
        nlp.add_pipe(name)
    add_layout_pipes(nlp)
    add_layout_pipes(nlp)
    signs = {"hide_whitespace": "(", "restore_whitespace": ")"}
    assert [signs.get(name, name) for name in nlp.pipe_names] == after.split()


def test_the_components_can_be_sent_to_a_worker(bare):
    assert [t.text for t in pickle.loads(pickle.dumps(bare))("ma-\nrine")] == ["ma-\nrine"]


PIECES = [
    "ab",
    "Cd",
    "1.",
    "-",
    "•",
    " ",
    "\n",
    "\r",
    "\t",
    "\f",
    "ﬁ",
    "\u0301",
    "\u00ad",
    "\u200b",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.booleans())
def test_any_text_comes_back_whole(read, text, split):
    doc = read(text, *(["token_splitter"] if split else ["merge_entities"]))
    assert doc.text == text and "".join(s.text_with_ws for s in doc.sents) == text
    assert read(doc).text == text
