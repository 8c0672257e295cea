import pytest
from synthetic import answers, blank_copy, make_doc, phrase, predict

from spacy_depre import Relation, get_events, get_relations, set_relations, to_record
from spacy_depre.annotations.storage import offsets
from spacy_depre.pipeline.probabilities import Candidate, Probabilities, pipeline_probabilities


def table(found):
    """Each relation's or trigger's score."""
    relations = {(r.label, *map(offsets, r.args)): r.score for r in found.relations}
    return relations | {(e.label, offsets(e.trigger)): e.score for e in found.events}


def test_probabilities_are_the_scores_whatever_the_threshold(factory, nlp, gold):
    written = [Probabilities(get_relations(d), get_events(d)) for d in predict(nlp, gold)]
    pipe, docs = nlp.get_pipe(factory), list(map(blank_copy, gold))
    pipe.threshold = 1.0
    found = pipe.probabilities(docs, floor=0.3)
    assert [table(each) for each in found] == [pytest.approx(table(each)) for each in written]
    assert pipe.threshold == 1.0 and not any(answers(factory, docs))
    assert all(each.judged is None for each in found)


def test_only_named_candidates_are_scored(factory, trained, gold):
    pipe, docs = trained.get_pipe(factory), [blank_copy(gold[5]), blank_copy(gold[0])]
    bob, ann, orbit = docs[0].ents
    no, yes = (bob, orbit), (ann, orbit)
    if factory == "dbrnn_events":
        no, yes = (phrase(docs[0], "saw"),), (phrase(docs[0], "found"),)
    named = [Candidate(no, ["FOUND"]), Candidate(yes, ["FOUND"])]
    found, other = pipe.probabilities(docs, [named, []], floor=0.0)
    scores, every = table(found), table(pipe.probabilities(docs)[0])
    unlikely, likely = (("FOUND", *map(offsets, spans)) for spans in (no, yes))
    assert scores.keys() == {unlikely, likely} and found.judged == named
    assert scores[unlikely] < 0.4 < scores[likely] == pytest.approx(every[likely], abs=1e-4)
    assert (table(other), other.judged) == ({}, [])


def test_a_named_span_need_be_no_mention(factory, trained):
    doc = blank_copy(make_doc(trained.vocab, "Zenith/ORG bought Acme"))
    spans = (doc.ents[0], doc.char_span(14, 18, "ORG"))
    named = Candidate((doc[1:2],) if factory == "dbrnn_events" else spans, ["BUY"])
    [found] = trained.get_pipe(factory).probabilities([doc], [[named]], floor=0.0)
    assert found.judged == [named] and len(table(found)) == 1


def test_bad_candidates_are_named(factory, trained, gold):
    pipe, doc = trained.get_pipe(factory), blank_copy(gold[0])
    count = 1 if factory == "dbrnn_events" else 2
    with pytest.raises(ValueError, match="one list for each Doc"):
        pipe.probabilities([doc], [])
    with pytest.raises(ValueError, match="of the Doc's Spans"):
        pipe.probabilities([doc], [[Candidate(gold[0].ents[:count])]])
    with pytest.raises(ValueError, match=r"asked about \['SELL'\]"):
        pipe.probabilities([doc], [[Candidate(doc.ents[:count], ["SELL"])]])


def test_a_pipeline_s_answer_has_what_other_components_wrote(factory, trained, gold):
    [doc] = predict(trained, gold[:1])
    set_relations(doc, [*get_relations(doc), Relation("KNOWS", doc.ents, source="theirs")])
    before = to_record(doc)
    record = pipeline_probabilities(trained, [doc])[0].to_record()
    likely = [each for each in record["relations"] + record["events"] if each["score"] > 0.5]
    assert sorted(each["label"] for each in likely) == ["FOUND", "KNOWS"]
    assert record["judged"] is None and to_record(doc) == before


def test_joined_answers_are_calibrated_and_keep_what_each_judged(gold):
    pair = gold[0].ents
    one = Probabilities(
        [Relation("A", pair, 0.8)], judged=[Candidate(pair, ["A"])], midpoints={"A": 0.8}
    )
    two = Probabilities([Relation("A", pair, 0.3)], judged=[Candidate(pair, ["B"])])
    record = Probabilities.join([one, two]).to_record()
    assert [each["score"] for each in record["relations"]] == [0.5]
    assert [each["labels"] for each in record["judged"]] == [["A", "B"]]
    assert Probabilities.join([one, Probabilities()]).judged is None
