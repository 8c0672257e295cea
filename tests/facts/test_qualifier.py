"""All sentences are fictional."""

from pathlib import Path

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from benchmarks.qualifiers import read_sentences
from spacy_depre import Argument, Event, Relation, from_record, to_record
from spacy_depre.facts.factories import add_fact_pipes
from spacy_depre.facts.status import status_of

SENTENCES = Path(__file__).with_name("sentences")
DENIED, HEDGED = {"Negation": True}, {"Speculation": True}


def qualifier(lang="en", **config):
    return spacy.blank(lang).add_pipe("fact_qualifier", config=config)


def named(doc, name, nth=0):
    at = [token.i for token in doc if token.text == name][nth]
    return doc[at : at + 1]


def linked(parser, text, label="BUYS", **fields):
    doc = parser(text)
    doc._.relations = [Relation(label, [named(doc, "Norvik"), named(doc, "Tessel")], **fields)]
    return doc


@pytest.mark.parametrize(
    ("name", "model", "least"),
    [
        ("en", "en_core_web_sm", 0.98),
        ("en_status", "en_core_web_sm", 1),
        ("de", "de_core_news_sm", 0.98),
    ],
)
def test_news_sentences_without_lemmas(name, model, least):
    nlp = spacy.load(model, exclude=["attribute_ruler", "lemmatizer", "ner"])
    qualify, lines = qualifier(nlp.lang), list(read_sentences(SENTENCES / f"{name}.txt", nlp))
    wrong = [line for line, right, doc in lines if qualify(doc)._.relations[0].attrs != right]
    assert len(wrong) <= (1 - least) * len(lines), wrong


def test_the_cue_is_evidence_and_a_second_run_changes_nothing(parser):
    doc = qualifier()(linked(parser, "There is no evidence that Norvik bought Tessel."))
    (relation,) = doc._.relations
    assert relation.attrs == DENIED
    assert [(e.span.text, e.span.label_) for e in relation.evidence] == [("no", "Negation")]
    assert to_record(doc) == to_record(qualifier()(doc))


@pytest.mark.parametrize(
    ("text", "status", "cue"),
    [
        ("Norvik agreed to buy Tessel.", "planned", "agreed"),
        ("Norvik no longer owns Tessel.", "former", "no longer"),
        ("Norvik may buy Tessel.", "possible", "may"),
        ("Norvik will not buy Tessel.", "denied", "not"),
    ],
)
def test_a_status_has_its_cue_as_evidence(parser, text, status, cue):
    (relation,) = qualifier()(linked(parser, text, "OWNS"))._.relations
    assert (status_of(relation.attrs), relation.evidence[-1].span.text) == (status, cue)


def test_a_given_denial_is_not_turned_into_a_plan(parser):
    doc = qualifier()(linked(parser, "Norvik agreed to buy Tessel.", attrs=DENIED))
    assert status_of(doc._.relations[0].attrs) == "denied"


def test_a_nested_event_is_replaced_above_too_and_its_cue_is_stored(parser):
    doc = parser("Orvane announced that Norvik may buy Tessel.")
    inner = Event("Purchase", named(doc, "buy"), [Argument("Buyer", named(doc, "Norvik"))])
    outer = Event("News", named(doc, "announced"), [Argument("Theme", inner.trigger, event=inner)])
    doc._.events = [outer]
    (stored,) = DocBin(store_user_data=True, docs=[qualifier()(doc)]).get_docs(doc.vocab)
    for each in (stored, from_record(doc.vocab, to_record(stored))):
        outer, inner = each._.events
        assert (outer.attrs, inner.attrs, outer.arguments[0].event.attrs) == ({}, HEDGED, HEDGED)
        assert inner.evidence[0].span.text == "may"


def test_what_is_learned_given_or_exempt_is_left_alone(parser):
    class Learner:
        learned_attrs = {"Negation"}

        def __call__(self, doc):
            return doc

    Language.factory("negation_learner", func=lambda nlp, name: Learner())
    nlp = spacy.blank("en")
    nlp.add_pipe("negation_learner")
    qualify = nlp.add_pipe("fact_qualifier", config={"exempt": ["SHUNS"]})

    def attrs(**fields):
        doc = qualify(linked(parser, "Norvik may not have bought Tessel.", **fields))
        return doc._.relations[0].attrs

    assert attrs(source="another") == DENIED | HEDGED
    assert attrs(source="negation_learner") == attrs(label="SHUNS") == HEDGED
    assert attrs(attrs={"Negation": False}) == {"Negation": False} | HEDGED


@pytest.mark.parametrize(
    ("second", "attrs"),
    [("Then Norvik bought Tessel.", {}), ("Norvik never bought Tessel.", DENIED)],
)
def test_entities_are_denied_only_if_no_sentence_states_it(parser, second, attrs):
    doc = parser(f"Norvik did not buy Tessel. {second}")
    mentions = [[named(doc, name, nth) for nth in (0, 1)] for name in ("Norvik", "Tessel")]
    doc._.relations = [Relation("BUYS", [mentions[0][0], mentions[1][1]], mentions=mentions)]
    assert qualifier()(doc)._.relations[0].attrs == attrs


def test_white_space_does_not_matter(parser):
    doc = Doc(
        parser.vocab,
        words=["Norvik", "not", "\n", "only", "bought", " ", "Tessel"],
        tags=["NNP", "RB", "_SP", "RB", "VBD", "_SP", "NNP"],
        heads=[4, 4, 1, 1, 4, 4, 5],
        deps=["nsubj", "neg", "dep", "advmod", "ROOT", "dep", "dobj"],
    )
    doc._.relations = [Relation("BUYS", [doc[:1], doc[5:]])]
    assert qualifier()(doc)._.relations[0].attrs == {}
    assert qualifier()(linked(parser, "Norvik has  not\nbought Tessel."))._.relations[0].attrs


def test_users_add_cues_and_they_are_saved(parser, tmp_path):
    text = "Norvik disavowed buying Tessel."
    assert qualifier()(linked(parser, text))._.relations[0].attrs == {}
    qualifier(cues={"denials": ["Disavow"]}).nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path).get_pipe("fact_qualifier")
    assert loaded(linked(parser, text))._.relations[0].attrs == DENIED
    with pytest.raises(ValueError, match="'denial'. Choose from negators"):
        qualifier(cues={"denial": ["disavow"]})


def test_no_cues_or_no_parse_is_a_warning():
    with pytest.warns(UserWarning, match="no cues for the language 'fi'"):
        qualifier("fi")
    with pytest.warns(UserWarning, match="without tags and a parse"):
        qualifier()(linked(spacy.blank("en"), "Norvik did not buy Tessel"))


WORDS = ["not", "no", "nor", "but", "to", "that", "if", "may", "deny", "without"]
WORDS += ["former", "chairman", "was", "left", "deal", "neither", "nearly", "its", "-", "did"]
WORDS += ["is", "of", "said", ",", "?", "X", "\n"]
TAGS = ["NN", "VB", "VBD", "VBG", "TO", "MD", "RB", "JJ", "APPR", "VAFIN", "VVPP", "VBN", "PRP$"]
DEPS = ["nsubj", "dobj", "ccomp", "conj", "cc", "aux", "mark", "prep", "pobj", "attr", "relcl"]
DEPS += ["neg", "appos", "nk", "oc", "amod", "prt", "poss", "compound"]
TOKENS = st.tuples(*map(st.sampled_from, (WORDS, TAGS, DEPS)), st.integers(0, 99))
QUALIFY = qualifier()


@settings(max_examples=300)
@given(st.lists(TOKENS, min_size=2, max_size=12), st.data())
def test_any_tree_keeps_its_findings(tokens, data):
    order = data.draw(st.permutations(range(len(tokens))))
    words, tags, deps, picks = map(list, zip(*tokens, strict=True))
    heads = [order[picks[i] % max(order.index(i), 1)] for i in range(len(tokens))]
    deps[order[0]] = "ROOT"
    doc = Doc(QUALIFY.nlp.vocab, words=words, tags=tags, heads=heads, deps=deps)
    spans = [doc[i : i + 1] for i in range(len(doc))]
    doc._.relations = [Relation("R", (a, b)) for a in spans for b in spans if a != b]
    doc._.events = [Event("E", span, [Argument("A", spans[0])]) for span in spans]
    findings = [*QUALIFY(doc)._.relations, *doc._.events]
    assert len(findings) == len(doc) ** 2
    assert all(len(finding.evidence) == len(finding.attrs) for finding in findings)


def test_both_pipes_are_added_once_and_in_their_places():
    nlp = spacy.blank("en")
    for factory in ("entity_ruler", "dpgcn_relex", "sentencizer"):
        nlp.add_pipe(factory)
    add_fact_pipes(nlp)
    add_fact_pipes(nlp)
    assert nlp.pipe_names == [
        *("entity_ruler", "alias_resolver", "anaphora_resolver", "dpgcn_relex", "sentencizer"),
        "fact_qualifier",
    ]
