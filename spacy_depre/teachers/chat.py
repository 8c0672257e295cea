"""Requests to the OpenAI-compatible server that the user has named."""

import json
import os
import socket
import ssl
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from ipaddress import ip_address
from typing import Any, NamedTuple
from urllib.parse import SplitResult, urlsplit

from .answers import AnswerMemory

# Neither name is a setting, and nor is the server: a pipeline from a stranger could otherwise
# send the user's text, or any secret in the environment, wherever its config says.
SERVER_VARIABLE = "SPACY_DEPRE_LLM_URL"
KEY_VARIABLE = "SPACY_DEPRE_LLM_KEY"
REMEMBERED = 10_000
# A budget of time is checked after so many requests for each that runs at a time.
REQUESTS_A_TURN = 16
HEADERS = {"host", "accept", "accept-encoding", "content-length", "content-type", "user-agent"}
# Ollama's models think unless they are told not to, and can use up the reply's tokens that way.
NO_THINKING = {"reasoning_effort": "none"}
# Fields that some servers refuse, each with the name to try next, or None to leave it out.
FALLBACKS = {
    "reasoning_effort": None,
    "temperature": None,
    "max_tokens": "max_completion_tokens",
    "max_completion_tokens": None,
}
BUSY = (408, 409, 429)

Items = list[dict[str, Any]]


class ServerUnusable(ConnectionError, ValueError):
    """No request can succeed until the user corrects the address, the key or a setting."""

    stops_run = True


class RequestRefused(ConnectionError):
    """Trying again will not help. The fault is either in this text, or in every request."""


class Prompt(NamedTuple):
    """`shape` is the JSON Schema of the reply, which is an object with one list."""

    instructions: str
    text: str
    shape: dict[str, Any]


class Chat:
    """`fields` are the options that the server has accepted so far."""

    def __init__(
        self, model: str, *, concurrency: int, timeout: float, retries: int, options: dict[str, Any]
    ) -> None:
        self.model, self.concurrency = model, concurrency
        self.timeout, self.retries = timeout, retries
        wanted = NO_THINKING | options
        self.fields = {key: value for key, value in wanted.items() if value is not None}
        self.url: str | None = None
        self.answers = AnswerMemory(REMEMBERED)
        self._options = json.dumps(options, sort_keys=True)

    def server(self) -> SplitResult:
        url = (self.url or os.environ.get(SERVER_VARIABLE, "")).strip()
        if not url:
            raise ServerUnusable(
                f"llm_relex sends text only to a server that you name. Set {SERVER_VARIABLE} to "
                f"its address, such as http://localhost:8080/v1, or call the component's `connect`."
            )
        if not _is_address(url):
            raise ServerUnusable(
                f"The chat server's address must start with http:// or https://, and hold no "
                f"password. Write it as in http://localhost:8080/v1, with a key in {KEY_VARIABLE}."
            )
        return urlsplit(url)

    def check(self, trial: Prompt) -> None:
        """Raise unless the server answers `trial`, however poorly."""
        with self._client() as client:
            try:
                self._complete(client, trial)
            except ConnectionError as error:
                raise ServerUnusable(str(error)) from None

    def __call__(self, prompts: Sequence[Prompt], trial: Prompt) -> list[Items | ConnectionError]:
        """The items that each reply lists, or the error that says why there is no usable reply.

        `trial` has none of the user's text. If the server refuses that too, it refuses everything.
        """
        model, turn = (self.model, self._options), REQUESTS_A_TURN * self.concurrency
        return self.answers.ask(model, prompts, partial(self._replies, trial), turn)

    def _replies(
        self, trial: Prompt, prompts: Sequence[Prompt]
    ) -> Iterator[Items | ConnectionError]:
        with self._client() as client, ThreadPoolExecutor(self.concurrency) as pool:
            yield from pool.map(lambda prompt: self._ask(client, prompt, trial), prompts)

    def _ask(self, client: Any, prompt: Prompt, trial: Prompt) -> Items | ConnectionError:
        try:
            return _listed(self._complete(client, prompt), *prompt.shape["required"])
        except RequestRefused as error:
            try:
                self._complete(client, trial)
            except RequestRefused:
                raise ServerUnusable(str(error)) from None
            except ConnectionError:
                pass
            return error
        except ConnectionError as error:
            return error

    def _client(self) -> Any:
        try:
            import openai
        except ImportError as error:
            raise ImportError(
                "llm_relex needs the openai client. Run `pip install 'spacy_depre[llm]'`."
            ) from error
        key, server = _key(), self.server()
        if not (key.isascii() and key.isprintable()):
            raise ServerUnusable(f"{KEY_VARIABLE} has a character that no key has. Set it again.")
        settings: dict[str, Any] = {
            "event_hooks": {"request": [partial(_finish_request, key, server.query)]},
            "follow_redirects": False,
        }
        if _is_this_machine(str(server.hostname)):
            # This leaves out the proxies, and the user's own certificates with them.
            settings["trust_env"] = False
            if server.scheme == "https":
                settings["verify"] = ssl.create_default_context()
        path = server.path.rstrip("/").removesuffix("/chat/completions")
        return openai.OpenAI(
            base_url=f"{server.scheme}://{server.netloc}{path}",
            api_key="set by the hook",
            timeout=self.timeout,
            max_retries=self.retries,
            http_client=openai.DefaultHttpxClient(**settings),
        )

    def _complete(self, client: Any, prompt: Prompt) -> dict[str, Any]:
        """The completion's first choice."""
        import openai

        kind = ConnectionError
        try:
            choice = self._post(client, prompt, self.fields)["choices"][0]
            return choice | {"message": dict(choice["message"])}
        except openai.APITimeoutError:
            cause = f"No reply came in {self.timeout:g} seconds. Raise `timeout`."
        except openai.APIConnectionError:
            cause = "It cannot be reached. Check that it runs, and its address."
        except openai.APIStatusError as error:
            cause = f"It answered {error.status_code}: {_hidden(str(error.body))[:300]}"
            if error.status_code in (401, 403):
                cause += f" Check the key in {KEY_VARIABLE}."
            if error.status_code < 500 and error.status_code not in BUSY:
                kind = RequestRefused
        except (openai.OpenAIError, ValueError, LookupError, TypeError, RecursionError):
            cause = "Its answer is no chat completion. Check the address, which often ends in /v1."
        raise kind(f"A request to {self.server().netloc} failed. {cause}")

    def _post(self, client: Any, prompt: Prompt, fields: dict[str, Any]) -> Any:
        """Send the request, and again without each field that the server refuses."""
        import openai

        shape = {"name": "annotations", "strict": True, "schema": prompt.shape}
        body = {
            "model": self.model,
            "messages": [
                {"role": "system", "content": prompt.instructions},
                {"role": "user", "content": prompt.text},
            ],
            "response_format": {"type": "json_schema", "json_schema": shape},
        }
        try:
            completion = client.post("/chat/completions", cast_to=object, body=body | fields)
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if (fewer := _fall_back(fields, str(error.body))) == fields:
                raise
            return self._post(client, prompt, fewer)
        self.fields = fields
        return completion


def _fall_back(fields: dict[str, Any], complaint: str) -> dict[str, Any]:
    """The fields to try after a refusal. One that names none is taken to mean the least known."""
    named = (name for name in FALLBACKS if name in fields and name in complaint)
    refused = next(named, "reasoning_effort")
    others = {name: value for name, value in fields.items() if name != refused}
    renamed = FALLBACKS[refused]
    return {renamed: fields[refused]} | others if renamed else others


def _listed(choice: dict[str, Any], name: str) -> Items:
    """The objects in the reply's list `name`. A failure is an error, and never an empty list."""
    message, reason = choice["message"], choice.get("finish_reason")
    if reason == "length":
        raise ConnectionError(
            "The reply was cut off (finish_reason is length). Raise max_tokens in `options`, or "
            "lower max_words."
        )
    if reason == "content_filter":
        raise ConnectionError("The server withheld the reply (finish_reason is content_filter).")
    if message.get("refusal"):
        raise ConnectionError(f"The model refused: {_hidden(str(message['refusal']))[:200]}")
    # LM Studio holds a thinking model to the shape from its first token, and calls that reasoning.
    texts = (str(message.get(key) or "") for key in ("content", "reasoning_content", "reasoning"))
    if not (text := next(filter(str.strip, texts), "")):
        raise ConnectionError("The reply is empty or null. Ask again, or use another model.")
    for answer in (text, text.partition("</think>")[2]):
        try:
            # A server that does not enforce the shape may let the model use a code fence.
            items = json.loads(answer.strip().strip("`").removeprefix("json"))[name]
        except (ValueError, LookupError, TypeError, RecursionError):
            continue
        if isinstance(items, list):
            return [item if isinstance(item, dict) else {} for item in items]
    raise ConnectionError(
        f"The reply is not the JSON asked for: {_hidden(text)[:80]!r}. Use a server with "
        f"structured output."
    )


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and url.isprintable()


def _is_this_machine(host: str) -> bool:
    if f".{host.rstrip('.')}".endswith(".localhost"):
        return True
    try:
        found = [ip_address(place[0]) for *_, place in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):
        # Behind a proxy, only the proxy may know the name.
        return False
    addresses = [getattr(each, "ipv4_mapped", None) or each for each in found]
    return any(each.is_loopback or each.is_unspecified for each in addresses)


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _finish_request(key: str, query: str, request: Any) -> None:
    """The client garbles a query, and adds the OPENAI_ variables, which are for another server."""
    if query:
        request.url = type(request.url)(f"{request.url}?{query}")
    for name in set(request.headers) - HEADERS:
        del request.headers[name]
    if key:
        request.headers["authorization"] = f"Bearer {key}"


def _hidden(message: str) -> str:
    """Some servers quote the key that they refuse."""
    return message.replace(_key(), "[key]") if _key() else message
