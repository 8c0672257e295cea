import json
import pickle
import socket
import threading

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

from spacy_depre import get_relations
from spacy_depre.annotations.anaphors import Anaphor, set_anaphors
from spacy_depre.pipeline.probabilities import Candidate
from spacy_depre.teachers.arguments import Arguments
from spacy_depre.teachers.prompts import passages

SCHEMA = {
    "mentions": {"P": "A person.", "O": "A company."},
    "relations": {"WORKS": {"head": "P", "tail": "O", "description": "An employer."}},
}
WORKS = {"relations": [{"head": 1, "label": "WORKS", "tail": 2}]}
TEXT = "Ida/P joined ¶ Orv/O , not Tide/O [2] ."
KEY = "a-made-up-key"
VOCAB = spacy.blank("en").vocab


@pytest.fixture
def teacher(blank):
    def add(**config):
        settings = {"schema": SCHEMA, "model": "small", "retries": 0} | config
        return blank.add_pipe("llm_relex", config=settings)

    return add


def found(doc):
    return [f"{relation.head} {relation.tail}" for relation in get_relations(doc)]


def test_mentions_are_numbered_and_a_passage_is_paid_for_once(teacher, make, server):
    server.answer = lambda text: WORKS
    pipe = teacher()
    assert found(pipe(pipe(make(TEXT)))) == ["Ida Orv"]
    [judged, nothing] = pipe.judge([make(TEXT), make("Ida/P left .")])
    assert [(tail.text, p["WORKS"]) for _, tail, p in judged] == [("Orv", 1), ("Tide", 0)]
    [(path, headers, body)] = server.requests
    assert (path, body["model"], nothing) == ("/v1/chat/completions", "small", [])
    assert "Ida [1] joined Orv [2] , not Tide [3] (2) ." in body["messages"][1]["content"]
    assert body["response_format"]["json_schema"]["strict"]


def test_a_loaded_pipeline_sends_nothing_until_the_server_is_named(
    blank, teacher, make, server, monkeypatch, tmp_path
):
    monkeypatch.setenv("SPACY_DEPRE_LLM_KEY", KEY)
    pipe = teacher()
    pipe.connect(server.url)
    pipe(make(TEXT))
    blank.to_disk(tmp_path)
    saved = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert KEY.encode() not in saved and b"127.0.0.1" not in saved
    monkeypatch.delenv("SPACY_DEPRE_LLM_URL")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(ValueError, match="only to a server that you name"):
        spacy.load(tmp_path)(make(TEXT))
    [(_, headers, _)] = server.requests
    assert f"Bearer {KEY}" in headers.values()


def test_what_is_meant_for_openai_goes_to_no_other_server(teacher, make, server, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "CUSTOM_HEADERS"):
        monkeypatch.setenv(f"OPENAI_{name}", f"x-token: {KEY}")
    teacher()(make(TEXT))
    assert KEY not in str(server.requests[0])


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (0.3, "No reply came in 0.1 seconds"),
        ((429, {}, "{}"), "answered 429"),
        ((200, {"content-type": "text/html"}, "<html>"), "no chat completion"),
        ((200, {}, '{"choices": []}'), "no chat completion"),
    ],
)
def test_a_failed_request_is_an_error(teacher, make, server, monkeypatch, response, message):
    monkeypatch.setenv("SPACY_DEPRE_LLM_KEY", KEY)
    server.answer = lambda text: response
    with pytest.raises(ConnectionError, match=message) as error:
        teacher(timeout=0.1 if response == 0.3 else 30.0)(make(TEXT))
    assert len(server.requests) == 1 and not hasattr(error.value, "stops_run")


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ((401, {}, f'{{"error": "{KEY} is wrong"}}'), r"\[key\] is wrong.*Check the key"),
        ((400, {}, '{"error": "no structured output"}'), "400.*no structured output"),
        ((404, {}, '{"error": "no such model"}'), "no such model"),
        ((307, {"location": "/elsewhere"}, ""), "answered 307"),
    ],
)
def test_a_lasting_refusal_stops_the_run(
    blank, teacher, make, server, monkeypatch, response, message
):
    monkeypatch.setenv("SPACY_DEPRE_LLM_KEY", KEY)
    server.answer, pipe = lambda text: response, teacher(concurrency=1)
    blank.set_error_handler(lambda *_: None)
    with pytest.raises(ConnectionError, match=message):
        pipe.check_ready()
    assert "Ida" not in str(server.requests)
    with pytest.raises(ConnectionError, match=message) as error:
        list(blank.pipe(make(f"n{i}/P joined Orv/O .") for i in range(100)))
    assert pickle.loads(pickle.dumps(error.value)).stops_run
    assert len(server.requests) < 50


def test_a_text_that_the_server_refuses_fails_alone(blank, teacher, make, server):
    server.answer = lambda text: (400, {}, '{"error": "too long"}') if "Bo" in text else WORKS
    teacher(concurrency=1)
    failed = []
    blank.set_error_handler(lambda name, pipe, docs, error: failed.append(str(error)))
    docs = [make(f"{name}/P joined Orv/O .") for name in ("Bo", "Cy")]
    assert [found(doc) for doc in blank.pipe(docs)] == [["Cy Orv"]]
    assert len(failed) == 1 and "too long" in failed[0]
    assert server.requests[-1][2]["reasoning_effort"] == "none"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "LOCALHOST", "127.1"])
def test_loopback_never_goes_through_a_proxy(teacher, make, server, proxy, host):
    pipe = teacher()
    pipe.connect(server.url.replace("127.0.0.1", host))
    pipe(make(TEXT))
    assert (len(server.requests), proxy.requests) == (1, [])


def test_another_server_is_reached_through_the_users_proxy(
    teacher, make, server, proxy, monkeypatch
):
    def only_loopback(host, *args, real=socket.getaddrinfo):
        if host != "127.0.0.1":
            raise socket.gaierror(host)
        return real(host, *args)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    pipe = teacher()
    pipe.connect("http://chat.invalid/v1")
    pipe(make(TEXT))
    assert [path for path, *_ in proxy.requests] == ["http://chat.invalid/v1/chat/completions"]


@pytest.mark.parametrize("path", ["", "/", "/chat/completions"])
def test_an_address_keeps_its_query(teacher, make, server, path):
    pipe = teacher(retries=1)
    pipe.connect(f"{server.url}{path}?api-version=1&a=b%2Fc&a=")
    replies = iter([(429, {"retry-after-ms": "1"}, "{}"), WORKS])
    server.answer = lambda text: next(replies)
    assert found(pipe(make(TEXT))) == ["Ida Orv"]
    assert {path for path, *_ in server.requests} == {
        "/v1/chat/completions?api-version=1&a=b%2Fc&a="
    }


@pytest.mark.parametrize(
    ("refused", "kept"),
    [
        ([], {"max_tokens": 8000, "temperature": 0, "reasoning_effort": "none"}),
        (["reasoning_effort"], {"max_tokens": 8000, "temperature": 0}),
        (["max_tokens", "temperature", "reasoning_effort"], {"max_completion_tokens": 8000}),
    ],
)
def test_fields_that_the_server_refuses_are_given_up_once(teacher, make, server, refused, kept):
    def refuse(body):
        errors = ({"error": {"message": f"Unsupported: '{name}'"}} for name in refused)
        return next(
            ((400, {}, json.dumps(e)) for n, e in zip(refused, errors, strict=True) if n in body),
            None,
        )

    server.refuse, server.answer, pipe = refuse, lambda text: WORKS, teacher()
    assert found(pipe(make(TEXT))) == ["Ida Orv"]
    pipe(make("Bo/P joined Orv/O ."))
    assert len(server.requests) == len(refused) + 2
    sent = server.requests[-1][2]
    assert {
        key: sent[key] for key in sent.keys() - {"model", "messages", "response_format"}
    } == kept


def test_requests_run_together_and_one_failure_spares_the_other_docs(blank, teacher, make, server):
    together, failed = threading.Barrier(3, timeout=30), []

    def answer(text):
        together.wait()
        return (500, {}, "{}") if "Bo" in text else WORKS

    server.answer = answer
    teacher()
    blank.set_error_handler(lambda name, pipe, docs, error: failed.extend(docs))
    docs = [make(f"{name}/P joined Orv/O .") for name in ("Al", "Bo", "Cy")]
    assert [found(doc) for doc in blank.pipe(docs)] == [["Al Orv"], ["Cy Orv"]]
    assert failed == [docs[1]]


def completion(reason="stop", **message):
    return 200, {}, json.dumps({"choices": [{"message": message, "finish_reason": reason}]})


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion("length", content='{"relations": []}'), "cut off"),
        (completion("content_filter", content=None), "content_filter"),
        (completion(content=None, refusal="I cannot."), "refused: I cannot"),
        (None, "empty or null"),
        (f"<think>{json.dumps(WORKS)}", "not the JSON"),
        ('{"relations": 3}', "not the JSON"),
        ("[" * 9999, "not the JSON"),
    ],
    ids=range(7),
)
def test_a_broken_reply_fails_its_doc_which_is_asked_again(teacher, make, server, reply, cause):
    server.answer, pipe = lambda text: reply, teacher()
    with pytest.raises(ConnectionError, match=cause):
        pipe(make(TEXT))
    server.answer = lambda text: WORKS
    assert found(pipe(make(TEXT))) == ["Ida Orv"]


@pytest.mark.parametrize(
    "reply",
    [
        f'<think>Is it {{"relations": []}}? No.</think>\n```json\n{json.dumps(WORKS)}\n```',
        f"The template opened this thought.</think>{json.dumps(WORKS)}",
        completion(content="", reasoning_content=json.dumps(WORKS)),
        completion(content=json.dumps(WORKS), reasoning_content='{"relations": []}'),
    ],
    ids=range(4),
)
def test_a_thinking_models_answer_is_read(teacher, make, server, reply):
    server.answer = lambda text: reply
    assert found(teacher()(make(TEXT))) == ["Ida Orv"]


def test_the_parts_of_a_reply_that_do_not_fit_are_left_out(teacher, make, server):
    triples = [(1, "WORKS", 9), (0, "WORKS", 2), (2, "WORKS", 1), (1, "X", 2), (1, "WORKS", 3)]
    items = [dict(zip(("head", "label", "tail"), each, strict=True)) for each in triples]
    server.answer = lambda text: {"relations": [*items, items[-1], "text"]}
    with pytest.warns(UserWarning, match="not offered: 3; .* not in the schema: 2"):
        assert found(teacher()(make(TEXT))) == ["Ida Tide"]


def test_it_finds_mentions_and_replaces_only_its_own(teacher, make, server):
    names = [("Ida", "P"), ("Orv", "O"), ("Or", "O"), ("Tide", "X"), ("May", "P")]
    mentions = {"mentions": [{"text": text, "type": label} for text, label in names]}
    server.answer = lambda text: WORKS if "Mentions:" in text else mentions
    pipe, doc = teacher(find_mentions=True), make("Ida joined Orv in May/DATE . Orv beat Tide .")
    with pytest.warns(UserWarning, match="not in the text.*: 2"):
        assert found(pipe(doc)) == ["Ida Orv"]
    assert [span.label_ for span in doc.ents] == ["P", "O", "DATE", "O"]
    pipe.chat.model, server.answer = "other", lambda text: {"mentions": []}
    assert (found(pipe(doc)), [span.text for span in doc.ents]) == ([], ["May"])


def test_a_table_cannot_flood_it(teacher, make, server):
    with pytest.warns(UserWarning, match="first 40 mentions"):
        teacher()(make(" ".join(f"n{i}/{'PO'[i % 2]}" for i in range(3000))))
    assert len(server.requests) == 1


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1), st.integers(2, 9))
def test_passages_hold_every_word_and_mention_once(tokens, size):
    doc = Doc(VOCAB, ["w"] * len(tokens), sent_starts=[True, *(new for new, _ in tokens[1:])])
    mentions = [Span(doc, i, i + 1) for i, (_, is_mention) in enumerate(tokens) if is_mention]
    found, _ = passages(Arguments(doc, mentions), mentions, size, len(doc))
    assert [token for span, *_ in found for token in span] == list(doc)
    assert [mention for _, own, _ in found for mention in own] == mentions
    assert all(len(span) <= size and all(m[0] in span for m in own) for span, own, _ in found)


def test_details_come_in_the_same_request(teacher, make, server):
    details = [{"name": "title", "text": "chief  Engineer"}, {"name": "title", "text": "cook"}]
    server.answer = lambda text: {"relations": [WORKS["relations"][0] | {"details": details}]}
    pipe = teacher(schema={"relations": {"WORKS": {"details": {"title": None}}}})
    with pytest.warns(UserWarning) as warned:
        [relation] = get_relations(pipe(make("Ida/P is chief ¶ Engineer at Orv/O .")))
    assert relation.details["title"].text.split() == ["chief", "Engineer"]
    assert "not in the text, or not in the schema: 1" in str(warned[-1].message)
    [(_, _, body)] = server.requests
    assert '"details"' in json.dumps(body["response_format"])


def test_only_named_candidates_are_offered(teacher, make, server):
    server.answer = lambda text: WORKS
    doc = make(f"Bo/P left Tide/O . {TEXT}")
    [answer] = teacher().probabilities([doc], [[Candidate((doc[4:5], doc[7:8]))]])
    assert [(r.head.text, r.tail.text) for r in answer.relations] == [("Ida", "Orv")]
    [(_, _, body)] = server.requests
    assert "Bo" not in str(body) and "[3]" not in str(body) and len(answer.judged) == 1


def test_an_anaphor_is_offered_with_its_name(teacher, make, server):
    server.answer = lambda text: {"relations": [{"head": 2, "label": "WORKS", "tail": 3}]}
    doc = make("Ida/P left . She joined Orv/O .")
    set_anaphors(doc, [Anaphor(Span(doc, 3, 4, "P"), "pronoun", doc.ents[0])])
    assert found(teacher()(doc)) == ["She Orv"]
    assert "[2] She (P, meaning Ida)" in str(server.requests)
