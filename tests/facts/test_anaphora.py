"""All names are fictional."""

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from marked import NLP, marked
from spacy.tokens import Doc, DocBin

from spacy_depre import from_record, to_record
from spacy_depre.annotations.anaphors import get_anaphors, with_anaphors
from spacy_depre.annotations.clusters import get_clusters
from spacy_depre.facts.factories import RESOLVERS, add_fact_pipes, add_resolvers

ALIASES, ANAPHORA = map(spacy.blank("en").add_pipe, RESOLVERS[1:])


@pytest.fixture(scope="module")
def parse(parser):
    """Parses a text whose mentions are marked."""

    def run(text):
        given = marked(text)
        doc = parser(given.text, disable=["ner"])
        doc.ents = [doc.char_span(s.start_char, s.end_char, s.label_) for s in given.ents]
        return doc

    return run


def resolve(doc):
    return ANAPHORA(ALIASES(doc))


def links(doc):
    return [f"{a.span} = {a.antecedent or a.name}" for a in get_anaphors(doc) if a.is_linked]


IDA, TOM, ORVANE, TESSEL = (
    "[Ida Brenn|PERSON]",
    "[Tom Ostrey|PERSON]",
    "[Orvane|ORG]",
    "[Tessel|ORG]",
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{IDA} met {TOM}. She liked him.", ["She = Ida Brenn", "him = Tom Ostrey"]),
        (
            f"{TOM} hired [Paul Vale|PERSON]. Later he praised him.",
            ["he = Tom Ostrey", "him = Paul Vale"],
        ),
        (f"In her first speech, {IDA} thanked the staff.", ["her = Ida Brenn"]),
        (f"{ORVANE} said it had sold its fleet to {TESSEL}.", ["it = Orvane", "its = Orvane"]),
        (f"{ORVANE} makes ships. It is based in [Oslo|GPE].", ["It = Orvane"]),
        (
            f"{TESSEL} fell. {ORVANE} said it had raised its stake in the company.",
            ["it = Orvane", "its = Orvane", "the company = Tessel"],
        ),
        (f"{ORVANE} sold their fleet.", ["their = Orvane"]),
        (f"{ORVANE} grew last year. The company hired {TOM}.", ["The company = Orvane"]),
        (f"{ORVANE} grew. The [Oslo|GPE]-based group hired {TOM}.", ["group = Orvane"]),
        (
            f"[Tarnow University|ORG] sued {ORVANE}. The university lost, and the firm won.",
            ["The university = Tarnow University", "the firm = Orvane"],
        ),
        (f"{ORVANE} grew. Chief executive {IDA} was pleased.", ["Chief executive = Orvane"]),
        (
            f"{IDA} is the chief executive of {ORVANE}. The chief executive lives in [Oslo|GPE].",
            ["The chief executive = Ida Brenn"],
        ),
        (
            f"{ORVANE} sued its rival, {TESSEL}. {ORVANE} then bought its rival.",
            ["its = Orvane", "its = Orvane", "rival = Tessel"],
        ),
        (f'"I live in [Oslo|GPE]," said {IDA}.', ["I = Ida Brenn"]),
        (f"{TOM} said: ‘I founded {TESSEL}.’", ["I = Tom Ostrey"]),
        (f'"We bought {TESSEL}," said {IDA}, the chairman of {ORVANE}.', ["We = Orvane"]),
        (f'"We bought {TESSEL}," {ORVANE} said.', ["We = Orvane"]),
        (f"{ORVANE} is a [German|NORP] bank.", ["German = Germany"]),
    ],
)
def test_links(parse, text, expected):
    doc = resolve(parse(f"{text} Prices rose in [Bergen|GPE]."))
    assert links(doc) == expected
    assert to_record(doc) == to_record(resolve(doc))
    wrapped = resolve(parse(f"{text} Prices rose in [Bergen|GPE].".replace(". ", ".\n")))
    assert links(wrapped) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"{TOM} left. She stayed.",
        f"{IDA} praised her.",
        f"{IDA} left. A woman arrived, and she sat down.",
        f"{ORVANE} grew. It is hard to say why.",
        f"{ORVANE} ordered a ship. The ship sank because it was old.",
        f"{ORVANE} grew. The new company will be small.",
        f"{ORVANE} grew. We did some business.",
        f"{ORVANE} sued. The court agreed.",
        f"{ORVANE} grew. President {TOM} was pleased.",
        f"{TOM} resigned. I think that we should know why.",
        f'"He lied," said {TOM}.',
    ],
)
def test_where_it_is_unsure_it_links_nothing(parse, text):
    assert links(resolve(parse(text))) == []


def test_a_linked_pronoun_is_a_typed_mention_of_its_entity(parse):
    doc = resolve(parse("[Ida Brenn|PER] is a pilot. She works for [Orvane|ORG]."))
    assert [span.text for span in doc.spans["aliases_1"]] == ["Ida Brenn", "She"]
    assert [span.label_ for span in with_anaphors(doc, doc.ents)] == ["PER", "PER", "ORG"]
    assert 0.55 < get_anaphors(doc)[0].score < 1
    assert len(doc.ents) == 2


def test_an_unlinked_pronoun_has_each_type_that_it_could_stand_for(parse):
    doc = resolve(parse("It hired him. [Oslo|GPE], [Orvane|ORG] and [Ida Brenn|PERSON] cheered."))
    found = [(a.span.text, a.span.label_, a.is_linked) for a in get_anaphors(doc)]
    assert found == [("It", "ORG", False), ("It", "GPE", False), ("him", "PERSON", False)]
    assert with_anaphors(doc, doc.ents, unlinked=False) == list(doc.ents)


def test_mentions_of_other_types_get_no_anaphors(parse):
    assert get_anaphors(resolve(parse("We gave [Morvanib|DRUG]. It lost its effect."))) == []


def test_a_coreference_component_takes_precedence(parse):
    doc = parse(f"{TOM} hired [Paul Vale|PERSON]. He was glad.")
    doc.spans["coref_clusters_1"] = [doc[3:5], doc[6:7]]
    for _ in range(2):
        assert links(resolve(doc)) == ["He = Paul Vale"]
        assert [len(cluster.mentions) for cluster in get_clusters(doc)] == [2]


def test_without_a_parse_nothing_is_linked():
    assert get_anaphors(resolve(marked(f"{IDA} left. She lives in Oslo."))) == []


def test_the_resolvers_are_added_once_and_in_order(parser):
    nlp = spacy.blank("en")
    nlp.add_pipe("ner", source=parser)
    nlp.add_pipe("alias_resolver")
    nlp.add_pipe("relation_ruler")
    for _ in range(2):
        add_fact_pipes(nlp)
        assert nlp.pipe_names == ["ner", *RESOLVERS, "relation_ruler", "fact_qualifier"]


def test_a_recogniser_with_the_users_own_types_is_not_corrected():
    nlp = spacy.blank("en")
    ner = nlp.add_pipe("ner")
    for label in ("PERSON", "ORG"):
        ner.add_label(label)
    add_resolvers(nlp)
    assert nlp.pipe_names == ["ner", "alias_resolver", "anaphora_resolver"]


PIECES = [IDA, ORVANE, "[German|NORP]", "[it|ORG]", "she", "its", "I", "we", "the company", "said"]
PIECES += ["chief executive", '"', "'s", ",", ".", "\n\n", "of", "bought", "and"]


@given(pieces=st.lists(st.sampled_from(PIECES), max_size=14))
def test_anaphors_are_stored_and_a_second_run_changes_nothing(parse, pieces):
    doc = resolve(parse(" ".join(pieces)))
    record, expected = to_record(doc), links(doc)
    (stored,) = DocBin(store_user_data=True, docs=[doc]).get_docs(NLP.vocab)
    assert links(stored) == links(from_record(NLP.vocab, record)) == expected
    assert links(Doc.from_docs([doc, doc])) == expected * 2
    assert to_record(resolve(doc)) == record


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{TOM} met {IDA}, who founded {ORVANE}.", ["who = Ida Brenn"]),
        (f"{IDA} left {ORVANE}, which makes cranes.", ["which = Orvane"]),
        (f"{IDA} sold a crane that was rusty.", []),
        (f"{IDA} asked who had called.", []),
    ],
)
def test_relative_pronouns_are_linked_on_request(parse, text, expected):
    relatives = spacy.blank("en").add_pipe("anaphora_resolver", config={"relatives": True})
    assert links(relatives(ALIASES(parse(text)))) == expected
    assert links(resolve(parse(text))) == []
