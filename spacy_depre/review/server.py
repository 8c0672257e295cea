"""The app's server, which answers only the person who started it."""

import secrets
from typing import Any

import flask
import waitress
from pydantic import ValidationError, validate_call

from ..checks.bad_input import is_bad_input
from ..render.page import draw_app
from .api import ACTIONS, Api
from .session import Session

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 2**20
REFUSED = "Open the address that `spacy depre review` printed, with its token."
HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}
POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-{}'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def make_app(session: Session, token: str) -> flask.Flask:
    """The token is in no cookie, since a browser would send that to every port of the machine."""
    app = flask.Flask(__name__, static_folder=None)
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES)

    @app.before_request
    def admit() -> Any:
        request = flask.request
        given = request.args.get("token") if request.path == "/" else request.headers.get("X-Token")
        is_own = request.origin in (None, f"http://{request.host}")
        if not (is_own and secrets.compare_digest(ascii(given), ascii(token))):
            return REFUSED, 403, {"Content-Type": "text/plain; charset=utf-8"}
        return None

    @app.after_request
    def protect(response: flask.Response) -> flask.Response:
        response.headers.update(HEADERS)
        return response

    @app.get("/")
    def page() -> Any:
        nonce = secrets.token_urlsafe()
        with session.lock:
            html = draw_app(session.snapshot.opened.title, nonce, **Api(session).controls())
        return html, {"Content-Security-Policy": POLICY.format(nonce)}

    @app.post(f"/api/<any({', '.join(ACTIONS)}):action>")
    def answer(action: str) -> Any:
        if not isinstance(values := flask.request.get_json(), dict):
            return {"error": "The request should be a JSON object."}, 400
        try:
            with session.lock:
                return validate_call(getattr(Api(session), action))(**values)
        except ValidationError as error:
            first = error.errors()[0]
            return {"error": f"{'.'.join(map(str, first['loc']))}: {first['msg']}."}, 400
        except (ValueError, OSError) as error:
            if not is_bad_input(error):
                raise
            return {"error": str(error)}, 400

    return app


def make_server(session: Session, port: int) -> tuple[Any, str]:
    """A server that is yet to be run, and its address with a new token."""
    token = secrets.token_urlsafe(24)
    try:
        server: Any = waitress.create_server(
            make_app(session, token), host=HOST, port=port, max_request_body_size=MAX_REQUEST_BYTES
        )
    except OSError as error:
        raise OSError(
            f"Cannot listen on port {port}: {error.strerror}. Give another --port, or none."
        ) from error
    return server, f"http://{HOST}:{server.effective_port}/?token={token}"
