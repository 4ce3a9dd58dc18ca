"""Keep other websites away from the user's tables, and turn refusals into plain text."""

import hashlib
import re
import secrets
from urllib.parse import urlencode, urlsplit

from flask import Flask, Response, redirect, request
from werkzeug import Response as BaseResponse

from ...core.errors import InputError

_LOCAL_NAMES = ("localhost", "::1")
# Dash and its grid need inline scripts and eval; what matters is that nothing loads from elsewhere.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'"


def text(content: str, status: int = 200) -> Response:
    return Response(content, status, mimetype="text/plain")


def protect(server: Flask, token: str | None) -> None:
    """Without a token the app answers only at this machine's own names. With one, only to those who have it."""

    @server.before_request
    def refuse_strangers() -> BaseResponse | None:
        # A foreign name that resolves to this machine is how a web page reads a local server.
        name = urlsplit(f"//{request.host}").hostname or ""
        if not token and name not in _LOCAL_NAMES and not re.fullmatch(r"127(\.\d+){3}", name):
            return text("Surelens answers only at localhost. To serve other machines, start it with --host.", 403)
        foreign = request.origin and urlsplit(request.origin).netloc != request.host
        if request.method != "GET" and (
            foreign or request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        ):
            return text("Requests from other websites are refused.", 403)
        return _ask_for(token) if token else None

    @server.after_request
    def confine(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = _POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    server.register_error_handler(InputError, lambda error: text(str(error), 400))


def _ask_for(token: str) -> BaseResponse | None:
    """The token comes once in the address, and from then on as a cookie."""
    cookie = f"surelens-{hashlib.sha256(token.encode()).hexdigest()[:8]}"  # cookies are shared by all ports of a host

    def is_right(given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), token.encode())

    if is_right(request.args.get("token")):
        rest = urlencode({key: value for key, value in request.args.items() if key != "token"})
        response = redirect(f"/{request.path.lstrip('/')}?{rest}", 307)
        response.set_cookie(cookie, token, httponly=True, samesite="Lax")
        return response
    if is_right(request.cookies.get(cookie)):
        return None
    return text("This needs the address, with its token, that Surelens printed when it started.", 401)
