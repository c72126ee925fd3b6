"""Decides who may ask what, before any route sees the request."""

import hmac
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

PRIVATE = ("/annotation/", "/corpus/")  # posts and gold

# A report is one file with its own styles, and gets no scripts. The page gets only its own.
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
        b"style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; "
        b"frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),  # or erased posts would live on in the browser's cache
]


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass
class Guard:
    """Posts and gold always need the token, since every user of a machine can reach its loopback.

    Off loopback everything needs it, except the page's own files, which hold nothing.
    """

    app: ASGIApp
    token: str
    loopback: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> JSONResponse | None:
        host, path = request.headers.get("host", ""), request.scope["path"]
        # A site can point its own name at 127.0.0.1, and would then be its own origin.
        if self.loopback and not is_loopback(_host_name(host)):
            return _refuse(403, "this server answers only as localhost or 127.0.0.1")
        origin = request.headers.get("origin")
        if origin and origin.partition("://")[2].lower() != host.lower():
            return _refuse(403, "other sites may not use this server")
        is_page = path in ("/", "/corpus") or path.startswith("/static/")
        needs_token = path.startswith(PRIVATE) or not (self.loopback or is_page)
        if needs_token and not self._has_token(request):
            return _refuse(401, "send the server's token, as `Authorization: Bearer TOKEN`")
        return None

    def _has_token(self, request: Request) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            # A link cannot carry a header.
            given = request.query_params.get("token", "") if request.method == "GET" else ""
        return hmac.compare_digest(given.strip().encode(), self.token.encode())


def _host_name(header: str) -> str:
    try:
        return urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""


def _refuse(status: int, reason: str) -> JSONResponse:
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"detail": reason}, status, challenge)
