"""Who may ask: only the city's own page, or a program that has the secret."""

import hmac
import os
import re
import secrets
from contextlib import suppress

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
_COOKIE_S = 400 * 86400


class _Kept(Struct):
    v: int
    secret: str


def secret_path() -> str:
    return f"{paths.state_dir()}/city.json"


def kept_secret() -> str:
    path = secret_path()
    if not files.stamp(path):
        files.replace(
            draft := f"{path}.{os.getpid()}", msgspec.json.encode(_Kept(1, secrets.token_hex(24))) + b"\n"
        )
        with suppress(FileExistsError):  # Another was quicker.
            os.link(draft, path)
        files.remove(draft)
    with suppress(ValueError):
        secret = msgspec.json.decode(files.read(path).decode("utf-8-sig"), type=_Kept).secret
        if re.fullmatch(r"[\w-]{16,}", secret, re.ASCII):
            return secret
    raise CockpitError(f"{path} is damaged. Delete it, and the city gets a new address")


def url_of(port: int) -> str:
    return f"http://127.0.0.1:{port}/?token={kept_secret()}"


def check_sender(request: web.Request) -> None:
    """A page of another site can reach this port, also under its own name."""
    host = request.headers.get("Host", "").lower()
    if not _OWN_HOST.fullmatch(host):
        raise web.HTTPForbidden(text="the city answers only as 127.0.0.1 or localhost")
    is_others = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and request.path != "/"
    if is_others or request.headers.get("Origin", f"http://{host}").lower() != f"http://{host}":
        raise web.HTTPForbidden(text="the city answers no other site's page")


class Secret:
    def __init__(self, port: int) -> None:
        self._secret, self._cookie = kept_secret(), f"cockpit-{port}"  # Ports share their cookies.

    def check(self, request: web.Request) -> None:
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        given = (
            request.query.get("token"),
            request.cookies.get(self._cookie),
            scheme.lower() == "bearer" and bearer.strip(),
        )
        if not any(each and each.isascii() and hmac.compare_digest(each, self._secret) for each in given):
            text = "this needs the city's secret: open the address that `cockpit city` prints"
            raise web.HTTPUnauthorized(text=text, headers={"WWW-Authenticate": "Bearer"})

    def hand_over(self, response: web.StreamResponse) -> None:
        response.set_cookie(self._cookie, self._secret, max_age=_COOKIE_S, httponly=True, samesite="Strict")
