"""MrGCN's entities, and its tuples of any arity."""

import pytest
from spacy.tokens import Span
from spacy.vocab import Vocab
from synthetic import corpus, examples_of, fit, make_doc, phrase, pipeline, predict, relations

from spacy_depre import Relation
from spacy_depre.pipeline.entities import make_entity_grouper

NAME = "mrgcn_relex"


def groups(doc, **settings):
    entities = make_entity_grouper(**settings)(doc, list(doc.spans["sc"]))
    return [[span.text for span in spans] for spans in entities]


def relate(doc, label, *ids, roles=()):
    mentions = [[span for span in doc.spans["sc"] if span.kb_id_ == key] for key in ids]
    relation = Relation(label, [spans[0] for spans in mentions], mentions=mentions, roles=roles)
    doc._.relations = [*doc._.relations, relation]
    return doc


def linked(doc):
    return sorted((r.label, *(span.kb_id_ for span in r.args)) for r in doc._.relations)


def test_mentions_group_by_id_or_else_by_type_and_text():
    text = "Zol/DRUG/D1 zolium/DRUG/D1 Zol/DRUG/D2 Red_Pox/ILL redpox/ILL redpox/DRUG"
    doc = make_doc(Vocab(), text)
    assert groups(doc) == [["Zol", "zolium"], ["Zol"], ["Red Pox", "redpox"], ["redpox"]]


def test_clusters_join_entities():
    doc = make_doc(Vocab(), "Ann/PER Lee/PER she/PER Bob/PER Ann/PER it")
    ann, lee, she, bob, _ = doc.ents
    doc.spans.update(coref_1=[ann, lee], coref_2=[she, lee, phrase(doc, "it")], other=[ann, bob])
    assert groups(doc, clusters_prefix="coref") == [["Ann", "Lee", "she", "Ann"], ["Bob"]]


@pytest.mark.parametrize("mention_tuples", [0, 4])
def test_a_relation_across_sentences_lists_all_its_mentions(mention_tuples):
    nlp = pipeline(NAME)
    head = nlp.config["components"][NAME]["model"]["head"] | {"mention_tuples": mention_tuples}
    nlp = pipeline(NAME, model={"head": head})
    text = "Zol/DRUG/D1 and Tam/DRUG/D2 were given . We saw pox/ILL/I1 . It was zolium/DRUG/D1"
    docs = [relate(make_doc(nlp.vocab, text), "CAUSE", "D1", "I1") for _ in range(2)]
    for doc in predict(fit(nlp, docs), docs):
        [relation] = doc._.relations
        assert linked(doc) == [("CAUSE", "D1", "I1")]
        assert [[m.text for m in spans] for spans in relation.mentions] == [
            ["Zol", "zolium"],
            ["pox"],
        ]
        assert {e.span.text for e in relation.evidence} == {"Zol", "zolium", "pox"}
        weights = {e.span.start: e.weight for e in relation.evidence}
        assert weights[relation.head.start] == max(weights[m.start] for m in relation.mentions[0])


def test_one_span_may_stand_for_several_entities():
    nlp = pipeline(NAME, spans_key="sc")
    text = "Zol/DRUG/D1 causes ear_and_eye_pox/ILL/I1 . Only ear_pox/ILL/I1 lasts . No rash/ILL/I3"
    doc = make_doc(nlp.vocab, text)
    doc.spans["sc"].append(Span(doc, 2, 6, "ILL", kb_id="I2"))
    relate(doc, "CAUSE", "D1", "I2")
    assert linked(predict(fit(nlp, [doc]), [doc])[0]) == [("CAUSE", "D1", "I2")]


def test_data_between_single_mentions_trains_and_scores():
    nlp = pipeline(NAME)
    text = "Ann/PER left Orbit/ORG . Later Ann/PER founded Acme/ORG . Then ACME/ORG grew"
    docs = corpus(nlp.vocab, [(text, [("FOUND", "founded", 2, 3)])])
    [relation] = predict(fit(nlp, docs), docs)[0]._.relations
    assert [len(spans) for spans in relation.mentions] == [2, 2]
    assert nlp.evaluate(examples_of(docs))["rel_micro_f"] == 1


def trials(nlp):
    texts = [
        "Zol/DRUG/D1 works . It needs V1/VAR/V1 of ABC/GENE/G1 and not V2/VAR/V2",
        "V2/VAR/V2 of XYZ/GENE/G2 responds to Tam/DRUG/D2 but not Zol/DRUG/D1",
    ]
    ids = [("D1", "G1", "V1"), ("D2", "G2", "V2")]
    return [
        relate(make_doc(nlp.vocab, text), "RESPONSE", *own, roles=("drug", "gene", "variant"))
        for text, own in zip(texts, ids, strict=True)
    ]


@pytest.mark.parametrize("mixed", [False, True])
def test_ternary_relations_have_roles_and_mix_with_binary_ones(mixed):
    nlp = pipeline(NAME)
    docs = trials(nlp)
    if mixed:
        relate(docs[0], "PART_OF", "V1", "G1")
    found = predict(fit(nlp, docs), [*docs, make_doc(nlp.vocab, "No entities here")])
    assert list(map(linked, found)) == [*map(linked, docs), []]
    assert [r.roles for r in found[1]._.relations] == [("drug", "gene", "variant")]


def test_a_sentence_model_points_ternary_data_to_mrgcn():
    nlp = pipeline("eawgcn_relex")
    with pytest.raises(ValueError, match="more than two, which takes mrgcn_relex"):
        fit(nlp, trials(nlp))


def test_too_many_candidates_name_the_settings_that_narrow_them():
    nlp = pipeline(NAME, max_candidates=20, threshold=0.0)
    fit(nlp, corpus(nlp.vocab), steps=0)
    doc = make_doc(nlp.vocab, " and ".join(f"Firm{n}/ORG" for n in range(6)))
    with pytest.warns(UserWarning, match="6 entities, and scores only the nearest, 20 at most"):
        assert len(relations(nlp(doc))) == 9
    nlp.get_pipe(NAME).max_distance = 1
    assert len(relations(nlp(doc))) == 5
