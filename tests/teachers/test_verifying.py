"""A chat model as the teacher of `extract --verify`."""

import pytest
import srsly

from spacy_depre import Relation, set_relations
from spacy_depre.annotations import to_record
from spacy_depre.bulk.job import Job
from spacy_depre.bulk.judge import Judge
from spacy_depre.bulk.verification import Budget, Verification
from spacy_depre.inputs.documents import DocumentSource

SCHEMA = {"relations": {"WORKS": {"head": "P", "tail": "O", "description": "An employer."}}}
WORKS = {"relations": [{"head": 1, "label": "WORKS", "tail": 2}]}


def test_a_bad_reply_costs_one_fact_and_a_refused_key_stops_the_run(blank, make, server, tmp_path):
    blank.add_pipe("llm_relex", config={"schema": SCHEMA, "model": "small", "retries": 0})
    blank.to_disk(tmp_path / "teacher")
    judge = Judge(Job(str(tmp_path / "teacher"), DocumentSource([]), 1))
    doc = make("Ida/P joined Orv/O . Tom/P saw Orv/O . Una/P left Orv/O .")
    set_relations(doc, [Relation("WORKS", sentence.ents, 0.6) for sentence in doc.sents])

    def verified():
        srsly.write_jsonl(results := tmp_path / "results.jsonl", [to_record(doc)])
        Verification(judge, tmp_path, Budget(minutes=10), None, print)(results)
        [record] = srsly.read_jsonl(results)
        return [(each["args"][0]["start"], each["attrs"]) for each in record["relations"]]

    replies = {"joined": WORKS, "saw": {"relations": []}, "left": "no JSON"}
    server.answer = lambda text: next(reply for word, reply in replies.items() if word in text)
    assert verified() == [(0, {"Verified": True}), (doc.text.index("Una"), {})]
    server.refuse = lambda _: (401, {}, "{}")
    with pytest.raises(ValueError, match="401"):
        verified()
