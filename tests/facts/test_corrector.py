"""All names are fictional. The marks are the recogniser's, mistakes included."""

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from marked import marked

CORRECT = spacy.blank("en").add_pipe("name_corrector")


@pytest.fixture(scope="module")
def parse(parser):
    def run(text):
        given = marked(text)
        doc = parser(given.text, disable=["ner"])
        places = [(s.start_char, s.end_char, s.label_, s.kb_id_) for s in given.ents]
        doc.ents = [doc.char_span(*place, alignment_mode="expand") for place in places]
        return doc

    return run


def entities(doc):
    return " ".join(f"[{span.text}|{span.label_}]" for span in doc.ents)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Zelmar|PERSON] fell. Shares in [Zelmar|PERSON] sank.", "[Zelmar|ORG] [Zelmar|ORG]"),
        ("[Zelmar|PERSON]'s chief executive quit.", "[Zelmar|ORG]"),
        ("[Zelmar Oil Ltd|ORG] grew. [Zelmar|GPE] hired.", "[Zelmar Oil Ltd|ORG] [Zelmar|ORG]"),
        ("[Ida Brenn|PERSON] won. [Brenn|ORG] smiled.", "[Ida Brenn|PERSON] [Brenn|PERSON]"),
        (
            "It was ([4 May 1901 - 2|DATE] [June 1980|DATE]) in all.",
            "[4 May 1901|DATE] [2 June 1980|DATE]",
        ),
        ("It was ([May 4, 1901 – 1980|DATE]) in all.", "[May 4, 1901|DATE] [1980|DATE]"),
        ("It ran in [1901 - 1980|DATE].", "[1901 - 1980|DATE]"),
        ("We asked Mrs [Brenn|ORG].", "[Mrs Brenn|PERSON]"),
        (
            "[Paul Ostrey|PERSON] Jr. joined [Tessel|ORG] Inc.",
            "[Paul Ostrey Jr.|PERSON] [Tessel Inc.|ORG]",
        ),
        ("We own [Brenn|PERSON]-[Ostrey Corp|ORG] now.", "[Brenn-Ostrey Corp|ORG]"),
        ("We own [Orvane|GPE] [N.V.|ORG] now.", "[Orvane N.V.|ORG]"),
        ("In [Oslo|GPE] - [Ostrey Corp|ORG] grew.", "[Oslo|GPE] [Ostrey Corp|ORG]"),
        ("We liked [Ida Brenn's|PERSON] book.", "[Ida Brenn|PERSON]"),
        ("They bought a stake in Tessel Robotics.", "[Tessel Robotics|ORG]"),
        ("[Ida Brenn|PERSON] won. We thanked Brenn.", "[Ida Brenn|PERSON] [Brenn|PERSON]"),
        ("The deal cost [£40m|ORG], or [dlrs 60 mln|ORG].", "[£40m|MONEY] [dlrs 60 mln|MONEY]"),
        ("[Mr|ORG] [Tom Ostrey|PERSON] met the [Chief Executive|ORG].", "[Tom Ostrey|PERSON]"),
        (
            "It paid $[40|MONEY]m, then £85m, then US$[3bn|ORDINAL].",
            "[$40m|MONEY] [£85m|MONEY] [US$3bn|MONEY]",
        ),
        (
            "It paid [about $4 million|MONEY], or $[24|MONEY] a share.",
            "[about $4 million|MONEY] [$24|MONEY]",
        ),
        ("It paid [12.2 mln|CARDINAL] [stg|ORG].", "[12.2 mln stg|MONEY]"),
        ("It paid [about 35 dlrs|QUANTITY] a share.", "[about 35 dlrs|MONEY]"),
        ("It owns [Tessel Inc. Sales|ORG] rose.", "[Tessel Inc.|ORG]"),
        ("We own [Tessel (Pacific|ORG]) Ltd.", "[Tessel (Pacific) Ltd.|ORG]"),
        (
            "[Treasurer Tom Vale|PERSON] spoke. We like [Tom Vale|PERSON].",
            "[Tom Vale|PERSON] [Tom Vale|PERSON]",
        ),
        ("Sales of its new drug, [Morvanib|ORG], rose.", "[Morvanib|PRODUCT]"),
        ("[Orvane|ORG] sells the [Orvane 700|ORG].", "[Orvane|ORG] [Orvane 700|PRODUCT]"),
    ],
)
def test_corrections(parse, text, expected):
    assert entities(CORRECT(parse(text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "[Ida Bergen|PERSON] lives in [Bergen|GPE].",
        "[The Bergen Ballet|ORG] toured. [Bergen|GPE] is wet.",
        "[Ida Brenn|PERSON] set up [the Brenn Foundation|ORG]. [Brenn|PERSON] chairs it.",
        "[Norway|GPE]'s profits rose, and [Norway|GPE] said it was glad.",
        "[Norwegian|NORP] ships carry [3M|ORG] tape on Monday.",
        "It weighs [five pounds|QUANTITY].",
        "[The HSB|ORG], a witness, spoke.",
        "Shares in [Zelmar|PERSON|Q1] and in [Sandpiper|VESSEL] sank.",
    ],
)
def test_what_is_right_or_given_stays(parse, text):
    doc = parse(text)
    assert entities(doc) == entities(CORRECT(doc))


def test_given_mentions_and_a_rulers_names_stay(parse):
    text = "Shares in [Zelmar|PRODUCT] sank."
    doc = parse(text)
    doc.spans["sc"] = doc.ents
    assert entities(CORRECT(doc)) == "[Zelmar|PRODUCT]"
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PRODUCT", "pattern": "Zelmar"}])
    assert entities(nlp.add_pipe("name_corrector")(parse(text))) == "[Zelmar|PRODUCT]"
    assert entities(CORRECT(parse(text))) == "[Zelmar|ORG]"


PIECES = ["[Ida Brenn|PERSON]", "[Brenn|ORG]", "[Mr|ORG]", "[Orvane of|GPE]", "[May|DATE]", "Mrs"]
PIECES += ["Inc", "Jr.", "Ida", "Orvane", ",", "'s", "\n", "shares in", "said", "."]


@given(pieces=st.lists(st.sampled_from(PIECES), max_size=10))
def test_other_entities_are_never_lost(parse, pieces):
    doc = CORRECT(parse(" ".join(pieces)))
    assert entities(doc).count("[May|DATE]") == pieces.count("[May|DATE]")
