"""Serves the desk on loopback, to those who have its token and come from no other site."""

import contextlib
import logging
import re
import secrets
import socket
from typing import Any

from flask import Flask, Response, abort, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from autograder.course.errors import UserError
from autograder.desk import actions, pages
from autograder.desk.desk import Desk
from autograder.desk.prose import drawn
from autograder.feedback.reports.markup import environment, loader_of
from autograder.gradebook.final import number, said, signed

USUAL_PORT = 8642  # a browser keeps unsaved text by port, so a restart should find the same one
_MAX_REQUEST = 4_000_000
# Any port will do, since the near end of an SSH tunnel may have another.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def make_app(desk: Desk, token: str) -> Flask:
    app = Flask(__name__)
    app.extensions["desk"] = desk
    shared = ("finalize", "undefined", "trim_blocks", "lstrip_blocks")
    app.jinja_options = {name: getattr(environment, name) for name in shared}
    app.jinja_options["loader"] = loader_of("autograder.desk")
    app.jinja_env.filters.update(environment.filters, drawn=drawn, number=number, plus=signed)
    app.jinja_env.globals.update(environment.globals, said=said, token=token)

    @app.before_request
    def guard() -> None:
        own = f"http://{request.host}"
        if not _OWN_HOST.fullmatch(request.host):
            abort(403, "The desk answers only as 127.0.0.1 or localhost.")
        site = request.headers.get("Sec-Fetch-Site", "none")
        if site not in ("none", "same-origin") or request.headers.get("Origin", own) != own:
            abort(403, "Another site sent you here. Paste the address into the address bar.")
        if not secrets.compare_digest(request.args.get("token", "").encode(), token.encode()):
            abort(403, "Open the address that `autograder mark` last printed, with its token.")

    @app.url_defaults
    def with_token(endpoint: str, values: dict[str, Any]) -> None:
        """Put the token in each address. A cookie would also go to this machine's other ports."""
        values["token"] = token

    @app.after_request
    def with_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    @app.errorhandler(UserError)
    @app.errorhandler(OSError)
    def as_text(error: Exception) -> Response:
        text, status = str(error), 409
        if isinstance(error, HTTPException):
            text, status = error.description or error.name, error.code or 500
        elif isinstance(error, OSError):
            text, status = f"{error.filename or 'The disk'}: {error.strerror}.", 507
        return Response(text.encode(errors="replace"), status, mimetype="text/plain")

    app.register_blueprint(pages.routes)
    app.register_blueprint(actions.routes)
    return app


class Server:
    """A desk that is listening. `run` answers until the process is interrupted."""

    def __init__(self, desk: Desk, port: int | None) -> None:
        listener, token = _listen(port), secrets.token_hex(24)
        self.address = f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every wait
        self.run = create_server(
            make_app(desk, token), sockets=[listener], threads=8, max_request_body_size=_MAX_REQUEST
        ).run


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with contextlib.suppress(OSError):
            return socket.create_server(("127.0.0.1", USUAL_PORT))
    try:
        return socket.create_server(("127.0.0.1", port or 0))
    except OSError as error:
        raise UserError(f"Cannot listen on port {port}: {error.strerror}. Give another.") from None
