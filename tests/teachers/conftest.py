import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import spacy
import torch
from spacy.tokens import Doc, Span


@pytest.fixture
def blank():
    return spacy.blank("en")


@pytest.fixture
def make(blank):
    """A Doc from words such as `Ida/PERSON`. A full stop ends a sentence, and ¶ is a line break."""

    def build(text):
        parts = [word.partition("/") for word in text.split()]
        words = [word.replace("¶", "\n") for word, _, _ in parts]
        starts = [True, *(word == "." for word in words[:-1])][: len(words)]
        doc = Doc(blank.vocab, words, sent_starts=starts)
        doc.ents = [Span(doc, i, i + 1, label) for i, (_, _, label) in enumerate(parts) if label]
        return doc

    return build


class Table:
    """Stands for the model: it looks each hypothesis up, and notes what it was asked."""

    def __init__(self, scores):
        self.scores, self.asked = scores, []

    def __call__(self, questions):
        self.asked += questions
        return [self.scores.get(hypothesis, 0.001) for _, hypothesis in questions]


@pytest.fixture
def table():
    return Table


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of an entailment model with DeBERTa's layout, a few weights, and no knowledge."""
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("tiny")
    letters = [chr(code) for code in range(33, 127)]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    vocab = {piece: i for i, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocab, model_max_length=512).save_pretrained(folder)
    config = transformers.DebertaV2Config(
        vocab_size=len(pieces),
        hidden_size=32,
        pooler_hidden_size=32,
        intermediate_size=64,
        num_attention_heads=2,
        num_hidden_layers=2,
        relative_attention=True,
        position_buckets=256,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        position_biased_input=False,
        norm_rel_ebd="layer_norm",
        initializer_range=0.2,
        id2label={0: "neutral", 1: "ENTAILMENT"},
    )
    torch.manual_seed(0)
    transformers.DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    return folder


class ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.requests.append((self.path, dict(self.headers), body))
        reply = server.refuse(body) or server.answer(body["messages"][-1]["content"])
        status, headers = 200, {}
        if isinstance(reply, float):
            time.sleep(reply)
            return
        if isinstance(reply, tuple):
            status, headers, data = reply
        else:
            content = reply if isinstance(reply, str | None) else json.dumps(reply)
            data = json.dumps({"choices": [{"message": {"content": content}}]})
        self.send_response(status)
        for name, value in {"content-type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data.encode())

    def log_message(self, *args):
        pass


@contextmanager
def serving():
    """`answer` gives a reply, seconds of silence, or a response. `refuse` sees the whole body."""
    with ThreadingHTTPServer(("127.0.0.1", 0), ChatHandler) as mock:
        mock.requests, mock.answer, mock.refuse = [], lambda _: {"relations": []}, lambda _: None
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


@pytest.fixture
def server(monkeypatch):
    """A chat server on loopback."""
    pytest.importorskip("openai")
    with serving() as mock:
        monkeypatch.setenv("SPACY_DEPRE_LLM_URL", mock.url)
        monkeypatch.delenv("SPACY_DEPRE_LLM_KEY", raising=False)
        yield mock


@pytest.fixture
def proxy(monkeypatch):
    """A proxy on loopback, which answers by itself."""
    with serving() as mock:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, mock.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        yield mock
