import pytest
from review.folders import news, record, reviewing, store

from spacy_depre.review.server import make_app, make_server

OWN = {"X-Token": "secret"}


@pytest.fixture(scope="module")
def reviewer(tmp_path_factory):
    more = [record("Nothing here.", id="news/empty-7.txt")]
    more += [record(f"[Émile Works] met [Firm{n}].", ("MEETS", 0, 1, 0.5)) for n in range(70)]
    with reviewing(store(tmp_path_factory.mktemp("served"), news() + more)) as reviewer:
        yield reviewer


@pytest.fixture(scope="module")
def client(reviewer):
    return make_app(reviewer.session, "secret").test_client()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (OWN, 200),
        (OWN | {"Origin": "http://localhost"}, 200),
        ({}, 403),
        ({"X-Token": "sécret"}, 403),
        (OWN | {"Origin": "http://localhost:81"}, 403),
        (OWN | {"Origin": "null"}, 403),
        (OWN | {"Host": "elsewhere.invalid"}, 400),
    ],
)
def test_only_its_own_page_with_the_token_gets_an_answer(client, headers, status):
    assert client.post("/api/next", json={}, headers=headers).status_code == status


def test_it_listens_on_loopback_and_its_page_may_load_nothing(client, reviewer):
    assert client.get("/").status_code == client.get("/facts.csv?token=secret").status_code == 403
    assert "default-src 'none'" in client.get("/?token=secret").headers["Content-Security-Policy"]
    server, address = make_server(reviewer.session, 0)
    host, port = server.socket.getsockname()
    server.close()
    server.task_dispatcher.shutdown()
    assert host == "127.0.0.1" and address.startswith(f"http://{host}:{port}/?token=")


@pytest.mark.parametrize(
    ("action", "values", "message"),
    [
        ("judge", {"fact": "f" + "0" * 16, "verdict": "right"}, "no longer in the table"),
        ("judge", {"fact": "1 OR 1", "verdict": "right"}, "fact:"),
        ("explore", {"facts": 10**6}, "facts:"),
        ("state", {"other": 2}, "other"),
        ("undo", {}, "nothing to undo"),
    ],
)
def test_a_bad_request_gets_its_reason(client, action, values, message):
    response = client.post(f"/api/{action}", json=values, headers=OWN)
    assert response.status_code == 400 and message in response.json["error"]


@pytest.mark.parametrize(
    ("query", "matches", "documents"),
    [
        ({"search": "FIRM6 emile"}, 11, None),
        ({"search": "b"}, 2 + 1, "b"),
        ({"search": "empty-7"}, 0, "news/empty-7.txt"),
        ({"search": "'%_ \\"}, 0, None),
        ({"least": 0.7, "labels": ["SUES"]}, 2, "a"),
    ],
)
def test_the_search_covers_all_facts_and_documents(reviewer, query, matches, documents):
    view = reviewer.explore(**query, facts=5, documents=int(bool(documents)))
    assert view["matches"] == matches
    assert [each["name"] for each in view["documents"]] == [documents] * bool(documents)
