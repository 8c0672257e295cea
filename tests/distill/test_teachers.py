"""What each kind of teacher hands down to its student."""

import json
from pathlib import Path

import pytest
import spacy
import srsly
import synthetic
from distill.toy import TEXTS, VERBS
from spacy.cli.train import train
from spacy.vocab import Vocab
from teachers.conftest import serving
from thinc.api import Config, fix_random_seed

from spacy_depre import Relation, get_events, get_relations
from spacy_depre.annotations import get_judged
from spacy_depre.annotations.anaphors import get_anaphors
from spacy_depre.annotations.docbin import read_docs, write_docs
from spacy_depre.annotations.soft import SOFT_MENTIONS, is_soft
from spacy_depre.annotations.storage import offsets
from spacy_depre.facts.factories import RESOLVERS
from spacy_depre.pipeline.ensemble import make_ensemble
from spacy_depre.pipeline.factories import recipe
from spacy_depre.teachers.zeroshot import ZeroShotRelations

pytestmark = pytest.mark.filterwarnings("ignore:fact_qualifier has no cues")

PATTERN = [
    {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LOWER": "founded"}},
    *(
        {"LEFT_ID": "verb", "REL_OP": op, "RIGHT_ID": role, "RIGHT_ATTRS": {}}
        for op, role in ((">--", "head"), (">++", "tail"))
    ),
]
FOUND = {"head": ["PER"], "tail": ["ORG"], "statements": ["{head} made {tail}."]}
SCHEMA = {"relations": {label: FOUND | {"patterns": [PATTERN]} for label in ["FOUND"]}}


def taught():
    return list(read_docs(Path("student/taught"), Vocab()))


def student_config():
    return Config().from_disk("student/config.cfg")


@pytest.fixture
def trained(toy):
    """A teacher that has half learned the synthetic news, and so has doubts."""

    def make(*factories, **settings):
        fix_random_seed(0)
        nlp = toy(finds=False)
        for factory in factories:
            own = {"spans_key": "sc", **settings} if factory != "mention_finder" else {}
            config = synthetic.small(factory, **own) if own else recipe(factory)["component"]
            nlp.add_pipe(factory, config=config)
        docs = synthetic.corpus(nlp.vocab)
        write_docs(Path("news.spacy"), docs)
        examples = synthetic.examples_of(docs)
        with nlp.select_pipes(disable="toy_tagger_and_parser"):
            nlp.initialize(lambda: examples)
            synthetic.train(nlp, examples, steps=25)
        return nlp

    return make


def test_rules_teach_no_negatives_unless_the_user_says_so(distill, toy):
    nlp = toy()
    nlp.add_pipe("relation_ruler", config={"schema": SCHEMA})
    nlp.to_disk("ruler")
    assert "Add --unjudged-negative" in distill("--no-train", teacher="ruler")
    assert all("founded" in doc.text and len(get_judged(doc).tuples) == 1 for doc in taught())
    assert "--unjudged" not in distill("--no-train", "--unjudged-negative", teacher="ruler")
    assert len(taught()) == 81 and not any(map(get_judged, taught()))


@pytest.mark.parametrize("options", [(), ("--unjudged-negative",)])
def test_a_teacher_denies_no_label_that_only_the_gold_data_has(distill, toy, options):
    nlp = toy()
    nlp.add_pipe("relation_ruler", config={"schema": SCHEMA})
    nlp.to_disk("ruler")
    gold = list(nlp.pipe(TEXTS[:3]))
    gold[2]._.relations = [Relation("SUED", gold[2].ents)]
    write_docs(Path("gold.spacy"), gold)
    distill("--no-train", "--max-docs", 20, "--data", "gold.spacy", *options, teacher="ruler")
    judged = {get_judged(doc).labels_of(list(map(offsets, doc.ents))) for doc in taught()}
    assert judged == {frozenset(["FOUND"])}


def test_an_entailment_model_is_centred_on_its_threshold(distill, toy, monkeypatch):
    scores = {"founded": 0.9, "visited": 0.4, "sued": 0.001}
    model = staticmethod(lambda questions: [scores[text.split()[1]] for text, _ in questions])
    monkeypatch.setattr(ZeroShotRelations, "entailment", model)
    nlp = toy()
    nlp.add_pipe("zeroshot_relex", config={"schema": SCHEMA, "threshold": 0.8})
    nlp.to_disk("zeroshot")
    assert "FOUND (" in distill("--no-train", "--max-docs", 30, teacher="zeroshot")
    targets = {(doc[1].text, *(r.score for r in get_relations(doc))) for doc in taught()}
    assert targets == {("founded", 0.75), ("visited", 0.25), ("sued",)}
    assert all(is_soft(doc) and len(get_judged(doc).tuples) == 1 for doc in taught())
    assert "source" in student_config()["components"]["entity_ruler"]


@pytest.fixture
def server(monkeypatch):
    pytest.importorskip("openai")
    with serving() as mock:
        monkeypatch.setenv("SPACY_DEPRE_LLM_URL", mock.url)
        monkeypatch.delenv("SPACY_DEPRE_LLM_KEY", raising=False)
        yield mock


def test_a_chat_model_is_paid_once_and_asked_again_where_its_reply_was_lost(distill, toy, server):
    def answer(text):
        if cut_off and "sued" in text:
            return 200, {}, json.dumps({"choices": [{"message": {}, "finish_reason": "length"}]})
        return {"relations": [{"head": 1, "label": "FOUND", "tail": 2}] * ("founded" in text)}

    def asked(*options, status=0):
        server.requests.clear()
        said = distill("--no-train", *options, teacher="chat", status=status)
        texts = [body["messages"][-1]["content"] for *_, body in server.requests]
        return said, sorted(verb for text in texts for verb in VERBS if verb in text)

    nlp = toy()
    nlp.add_pipe("llm_relex", config={"schema": SCHEMA, "model": "small", "retries": 0})
    nlp.to_disk("chat")
    srsly.write_jsonl("texts.jsonl", [{"text": text} for text in TEXTS[:6]])
    server.answer, cut_off = answer, True
    assert asked(status=3)[1] == sorted(2 * VERBS)
    (errors,) = Path("student/labels").glob("*/0001.errors.jsonl")
    assert errors.read_text().count("cut off") == 2
    cut_off = False
    assert asked()[1] == ["sued", "sued"]

    # Version 0.2.0 kept such a document, with its pairs unjudged.
    labels = errors.with_name("0002.jsonl")
    records = list(srsly.read_jsonl(labels))
    for record in records:
        record["targets"]["judged"] = []
        del record["targets"]["version"]
    srsly.write_jsonl(labels, records)
    said, verbs = asked()
    assert "2 of its labels may hold one. Add --retry-empty" in said and not verbs
    assert asked("--retry-empty")[1] == ["sued", "sued", "visited", "visited"]
    assert "--retry-empty" not in asked()[0]


def test_a_chat_model_gets_aimed_requests_within_the_budget(distill, toy, server):
    def answer(text):
        if "Vex" in text and failing:
            return 200, {}, json.dumps({"choices": [{"message": {}, "finish_reason": "length"}]})
        return {"relations": [{"head": 1, "label": "FOUND", "tail": 2}] * ("founded" in text)}

    def asked(status):
        server.requests.clear()
        distill("--no-train", "--max-questions", 40, teacher="chat", status=status)
        return [text for *_, body in server.requests if "today" in (text := json.dumps(body))]

    nlp = toy()
    nlp.add_pipe("llm_relex", config={"schema": SCHEMA, "model": "small", "retries": 0})
    nlp.to_disk("chat")
    server.answer, failing = answer, True
    first = asked(status=3)
    (answered,) = Path("student/labels").glob("*/aimed.jsonl")
    assert len(first) == 40 and "Vex" not in answered.read_text()
    failing = False
    assert sorted(asked(status=0)) == sorted(text for text in first if "Vex" in text)
    likely = (doc for doc in taught() for each in get_relations(doc) if each.score >= 0.5)
    assert {doc[1].text for doc in likely} == {"founded"}
    assert not list(Path("student/labels").glob("*/*.errors.jsonl"))


def test_a_pronouns_relation_is_taught_with_its_link(depre, distill):
    flags = ["--component", "relation_ruler", "--parser", "en_core_web_sm"]
    bought = {"head": ["ORG"], "tail": ["ORG"], "examples": ["[head Orvane] bought [tail Tessel]."]}
    srsly.write_json("schema.json", {"relations": {"BOUGHT": bought}})
    depre("init-pipeline", "ruler", "--schema", "schema.json", *flags)
    texts = [f"Microsoft grew. It bought {firm}." for firm in ("Boeing", "Siemens", "Intel")]
    srsly.write_jsonl("texts.jsonl", [{"text": text} for text in texts])
    distill("--no-train", "--unjudged-negative", teacher="ruler")
    assert len(taught()) == 2
    for doc in taught():
        [relation], [anaphor] = get_relations(doc), get_anaphors(doc)
        assert (relation.head.text, anaphor.span.text, anaphor.name) == ("It", "It", "Microsoft")
    assert set(RESOLVERS) < set(student_config()["nlp"]["pipeline"])


def test_documents_stay_whole_where_details_come_a_sentence_later(distill):
    srsly.write_jsonl("texts.jsonl", [{"text": f"{text} It was May."} for text in TEXTS[:9]])
    distill("--no-train")
    assert {r.details["when"].text for doc in taught() for r in get_relations(doc)} == {"May"}


def test_a_network_teaches_its_doubts_and_its_finder(depre, distill, trained):
    thresholds = {"FOUND": 0.1, "BUY": 1.0}
    nlp = trained("mention_finder", "eawgcn_relex", threshold=thresholds, mention_weight=1.0)
    nlp.to_disk("net")
    texts = [doc.text for doc in synthetic.corpus(Vocab())] + ["Cy founded Vex .", "Di saw Nova ."]
    srsly.write_jsonl("texts.jsonl", [{"text": text} for text in texts])
    distill("--no-train", teacher="net")
    (labels,) = Path("student/labels").glob("*/0001.jsonl")
    records = {record["text"]: record for record in srsly.read_jsonl(labels)}
    depre("apply", "net", "texts.jsonl", "applied.jsonl")
    for applied in srsly.read_jsonl("applied.jsonl"):
        record = records[applied["text"]]
        scores = [each["score"] for each in record["relations"]]
        assert scores == pytest.approx([each["score"] for each in applied["relations"]], abs=1e-4)
        assert "BUY" not in {each["label"] for each in record["relations"]}
    assert "BUY" in {each.label for doc in taught() for each in get_relations(doc)}
    # The finder's doubt lowers the decision's score, but not the target.
    decided = next(record for record in records.values() if record["relations"])
    target = max(each["score"] for each in decided["targets"]["relations"])
    assert max(each["score"] for each in decided["relations"]) < target - 1e-3
    assert any(len(doc.spans[SOFT_MENTIONS]) > len(doc.spans["sc"]) for doc in taught())
    config = student_config()
    assert config["components"]["mention_finder"]["factory"] == "mention_finder"
    assert {"alias_resolver", "anaphora_resolver", "fact_qualifier"} <= set(
        config["nlp"]["pipeline"]
    )


def test_a_sentence_model_says_nothing_of_pairs_across_sentences(distill, trained):
    make_ensemble([trained("eawgcn_relex"), trained("dpgcn_relex")]).to_disk("ensemble")
    doc = synthetic.make_doc(Vocab(), "Ann/PER founded Acme/ORG . Zenith/ORG bought Orbit/ORG")
    write_docs(Path("two.spacy"), [doc])
    options = ("--no-train", "--dev", "news.spacy", "--component", "mrgcn_relex")
    distill(*options, teacher="ensemble", texts="two.spacy")
    (doc,) = taught()
    ann, acme, zenith, _ = map(offsets, doc.spans["sc"])
    assert get_judged(doc).covers([ann, acme]) and not get_judged(doc).covers([ann, zenith])
    assert get_relations(doc)


@pytest.mark.parametrize("factory", ["dbrnn_events", "mrgcn_relex"])
def test_other_networks_teach_with_given_mentions(distill, trained, factory):
    teacher = trained(factory)
    teacher.to_disk("net")
    write_docs(Path("gold.spacy"), synthetic.corpus(Vocab())[:3])
    options = ("--epochs", 1, "--data", "gold.spacy", "--component", factory)
    assert "with mentions given" in distill(*options, teacher="net", texts="news.spacy")
    found = [each for doc in taught() for each in (*get_events(doc), *get_relations(doc))]
    assert found and all(0 < each.score <= 1 for each in found)
    student = spacy.load("student/model-best")
    assert "mention_finder" not in student.pipe_names
    assert student.get_pipe(factory).labels == teacher.get_pipe(factory).labels

    train("student/config.cfg", "again")
    weights = [Path(run, "model-best", factory, "model") for run in ("student", "again")]
    assert weights[0].read_bytes() == weights[1].read_bytes()
