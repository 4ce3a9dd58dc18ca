"""Keep other websites away from the user's tables, and turn refusals into plain text."""

import re
from urllib.parse import urlsplit

from flask import Flask, Response, request

from ...core.errors import InputError

_LOCAL_NAMES = ("localhost", "::1")
# Dash and its grid need inline scripts and eval; what matters is that nothing loads from elsewhere.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'"


def text(content: str, status: int = 200) -> Response:
    return Response(content, status, mimetype="text/plain")


def protect(server: Flask, *, local_only: bool) -> None:
    @server.before_request
    def refuse_strangers() -> Response | None:
        # A foreign name that resolves to this machine is how a web page reads a local server.
        name = urlsplit(f"//{request.host}").hostname or ""
        if local_only and name not in _LOCAL_NAMES and not re.fullmatch(r"127(\.\d+){3}", name):
            return text("Surelens answers only at localhost. To serve other machines, start it with --host.", 403)
        if request.method != "GET" and request.origin and urlsplit(request.origin).netloc != request.host:
            return text("Requests from other websites are refused.", 403)
        return None

    @server.after_request
    def confine(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = _POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    server.register_error_handler(InputError, lambda error: text(str(error), 400))
