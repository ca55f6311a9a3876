"""Access control: only a program that has the secret, or the city's own page, is answered.

A browser sends a cookie to every port of a host, so the page uses no cookie. The page keeps a key in the
browser's storage, and sends only a token derived from that key and from this run of the server.
"""

import hashlib
import hmac
import os
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from aiohttp import web
from msgspec import Struct

from ..config import paths
from ..config.errors import CockpitError
from ..state import files

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")  # Any port: `ssh -L` may use another.
_TICKET_S = 86400


class _SecretFile(Struct):
    v: int
    secret: str


def kept_secret() -> str:
    path = f"{paths.state_dir()}/city.json"
    if not files.stamp(path):
        draft = f"{path}.{os.getpid()}"
        files.replace(draft, msgspec.json.encode(_SecretFile(1, secrets.token_hex(24))) + b"\n")
        with suppress(FileExistsError):  # Another process created the secret first.
            os.link(draft, path)
        files.remove(draft)
    with suppress(ValueError):
        secret = msgspec.json.decode(files.read(path).decode("utf-8-sig"), type=_SecretFile).secret
        if re.fullmatch(r"[\w-]{16,}", secret, re.ASCII):
            return secret
    raise CockpitError(f"{path} is damaged. Delete it, and the city gets a new address")


def _ticket_path(port: int, ticket: str) -> Path:
    return Path(paths.cache_dir(), "tickets", _signed(ticket.encode(errors="replace").hex(), str(port)))


def one_time_url(port: int) -> str:
    """An address for a browser. It works once, because other users can read a browser's command line."""
    path = _ticket_path(port, ticket := secrets.token_hex(24))
    for old in path.parent.glob("*"):
        if abs(time.time() - files.modified_at(str(old))) > _TICKET_S:
            files.remove(str(old))
    files.touch(str(path))
    return f"http://127.0.0.1:{port}/?ticket={ticket}"


def url_of(port: int) -> str:
    """An address for a program, valid for as long as the secret is unchanged."""
    return f"http://127.0.0.1:{port}/?token={kept_secret()}"


def check_sender(request: web.Request) -> None:
    """Refuses other sites' pages, which can reach this port, even under their own host name."""
    host = request.headers.get("Host", "").lower()
    if not _OWN_HOST.fullmatch(host):
        raise web.HTTPForbidden(text="the city answers only as 127.0.0.1 or localhost")
    is_others = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and request.path != "/"
    if is_others or request.headers.get("Origin", f"http://{host}").lower() != f"http://{host}":
        raise web.HTTPForbidden(text="the city answers no other site's page")


def _signed(key: str, text: str) -> str:
    return hmac.new(key.encode(), text.encode(), hashlib.sha256).hexdigest()


class Secret:
    def __init__(self, port: int) -> None:
        self._secret, self._port, self.run = kept_secret(), port, secrets.token_hex(16)
        self.page_key = _signed(self._secret, f"page {port}")
        self._accepted = (self._secret, _signed(self.page_key, self.run))

    def is_given(self, request: web.Request) -> bool:
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        given = (request.query.get("token", ""), bearer.strip() if scheme.lower() == "bearer" else "")
        return any(
            hmac.compare_digest(one, other) for one in given if one.isascii() for other in self._accepted
        )

    def takes_ticket(self, request: web.Request) -> bool:
        """True once for each ticket."""
        path = _ticket_path(self._port, request.query.get("ticket", ""))
        try:
            is_fresh = abs(time.time() - path.stat().st_mtime) < _TICKET_S
            path.unlink()
        except FileNotFoundError:
            return False
        return is_fresh


def refusal() -> web.HTTPUnauthorized:
    text = "this needs the city's secret: open the address that cockpit city prints"
    return web.HTTPUnauthorized(text=text, headers={"WWW-Authenticate": "Bearer"})


def expire_cookies(request: web.Request, response: web.StreamResponse) -> None:
    """The first release left the secret in a cookie, which a browser sends to other servers too."""
    for name in request.cookies:
        if re.fullmatch(r"cockpit-[0-9]+", name):
            response.del_cookie(name)
