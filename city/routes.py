"""The server's routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, get_args

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from ..config.errors import CockpitError
from ..history.dates import day_named
from ..history.index.records import Kind
from ..history.queries.search import words_of
from ..text.clean import summary
from . import access, metrics
from .actions import ACTIONS, ActionRequest, Actions
from .buildings import BUILDINGS
from .feed import Feed
from .history_client import Question

MAX_BODY_BYTES, MAX_URL_BYTES = 16 << 10, 4 << 10
STALLED_S = 30.0
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_KINDS: tuple[str, ...] = get_args(Kind)
_WEB = Path(__file__).with_name("web")


def _json(value: object, status: int = 200) -> web.Response:
    body = value if isinstance(value, bytes) else msgspec.json.encode(value)
    return web.Response(body=body, status=status, content_type="application/json")


def _question(about: str, request: web.Request) -> Question:
    query = request.query
    question = Question(about, day_named(query["day"]) if query.get("day") else None, query.get("project"))
    question.text = query.get({"search": "q", "events": "building"}.get(about, "id"), "")
    question.kind, question.inhabitant = query.get("kind", ""), query.get("inhabitant", "")
    if question.kind not in ("", *_KINDS):
        raise CockpitError(f"there is no kind {question.kind!r}; there are {', '.join(_KINDS)}")
    if about == "search":
        words_of(question.text)
    elif about == "events" and question.text not in ("", *(each.id for each in BUILDINGS)):
        raise CockpitError(f"there is no building {question.text!r}")
    elif about in ("profile", "agents") and not question.text:
        raise CockpitError("`id` is missing")
    try:
        question.limit = max(0, min(int(query.get("limit") or 0), 10**9))
        if query.get("until"):
            question.until = datetime.fromisoformat(query["until"]).timestamp()
    except (ValueError, OverflowError):
        problem = "`limit` takes a whole number, and `until` a time such as 2026-03-11T14:30:00Z"
        raise CockpitError(problem) from None
    return question


async def _send(request: web.Request, content_type: str, chunks: AsyncIterator[bytes]) -> web.StreamResponse:
    """Streams the chunks, and drops a browser that stops reading."""
    response = web.StreamResponse(headers={"Content-Type": content_type})
    with suppress(ConnectionError):
        await response.prepare(request)
        try:
            async for chunk in chunks:
                async with asyncio.timeout(STALLED_S):
                    await response.write(chunk)
        except TimeoutError:
            if request.transport:
                request.transport.abort()
    return response


async def _chunks(file: BinaryIO) -> AsyncIterator[bytes]:
    while chunk := file.read(1 << 16):
        yield chunk


class Routes:
    def __init__(self, feed: Feed, port: int) -> None:
        self._feed, self._secret = feed, access.Secret(port)
        # The files are read now, so that an upgrade cannot mix two versions in one page.
        found = (path for path in _WEB.rglob("*") if path.suffix in _TYPES)
        self._files = {path.relative_to(_WEB).as_posix(): path.read_bytes() for path in found}

    def application(self) -> web.Application:
        async def add_headers(_request: web.Request, response: web.StreamResponse) -> None:
            response.headers.update(access.HEADERS)

        application = web.Application(middlewares=[self._guard], client_max_size=MAX_BODY_BYTES)
        application.on_response_prepare.append(add_headers)
        get = application.router.add_get
        get("/", self._page)
        get("/web/{name:.+}", self._file)
        get("/api/run", self._run)
        get("/metrics", self._metrics)
        get("/api/state", self._state)
        get("/api/stream", self._stream, allow_head=False)
        get("/api/{about:report|week|search|events|profile|agents}", self._past)
        application.router.add_post(f"/api/{{action:{'|'.join(ACTIONS)}}}", self._act)
        return application

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            access.check_sender(request)
            if len(request.raw_path) > MAX_URL_BYTES:
                raise web.HTTPRequestURITooLong(text=f"an address has at most {MAX_URL_BYTES} bytes")
            holds_no_data = request.path in ("/", "/api/run") or request.path.startswith("/web/")
            if not (holds_no_data or self._secret.is_given(request)):
                raise access.refusal()
            return await handler(request)
        except web.HTTPError as error:
            if request.path == "/":
                raise
            response = _json({"error": error.text}, error.status)
            for name in filter(error.headers.__contains__, ("Allow", "WWW-Authenticate")):
                response.headers[name] = error.headers[name]
            return response
        except (CockpitError, msgspec.DecodeError, UnicodeError, RecursionError, OSError) as error:
            return _json({"error": summary(str(error), 1000)}, 500 if isinstance(error, OSError) else 400)

    def _served(self, name: str) -> web.Response:
        if name not in self._files:
            raise web.HTTPNotFound
        return web.Response(body=self._files[name], content_type=_TYPES[Path(name).suffix], charset="utf-8")

    async def _page(self, request: web.Request) -> web.Response:
        """A browser with no token or ticket still gets the page, since it may have stored the key earlier."""
        secret, response = self._secret, self._served("index.html")
        if secret.is_given(request) or (request.method == "GET" and secret.takes_ticket(request)):
            keyed = f'name="page-key" content="{secret.page_key}"'.encode()
            response.body = self._files["index.html"].replace(b'name="page-key" content=""', keyed)
        elif request.headers.get("Sec-Fetch-Mode") != "navigate":
            raise access.refusal()
        access.expire_cookies(request, response)
        return response

    async def _run(self, _request: web.Request) -> web.Response:
        return _json({"run": self._secret.run})

    async def _file(self, request: web.Request) -> web.Response:
        return self._served(request.match_info["name"])

    async def _metrics(self, _request: web.Request) -> web.Response:
        await self._feed.poll()
        body = metrics.text_of(self._feed.state).encode()
        return web.Response(body=body, headers={"Content-Type": metrics.CONTENT_TYPE})

    async def _state(self, _request: web.Request) -> web.Response:
        await self._feed.poll()
        return _json(self._feed.message({}, 0))

    async def _stream(self, request: web.Request) -> web.StreamResponse:
        self._feed.browsers += 1
        self._feed.wake()
        try:
            messages = (b"data: %s\n\n" % each async for each in self._feed.messages())
            return await _send(request, "text/event-stream", messages)
        finally:
            self._feed.browsers -= 1

    async def _past(self, request: web.Request) -> web.StreamResponse:
        feed, question = self._feed, _question(request.match_info["about"], request)
        is_live = question.about == "profile" and not request.query.get("until")
        if is_live and (
            profile := await feed.in_snapshot_thread(lambda: feed.snapshot.profile(question.text))
        ):
            return _json(profile)
        async with feed.history.ask(question) as answer:
            return await _send(request, "application/json", _chunks(answer))

    async def _act(self, request: web.Request) -> web.Response:
        feed, body = self._feed, msgspec.json.decode(await request.read(), type=ActionRequest)
        actions = Actions(feed.snapshot.session_list, feed.state, body)
        said = await asyncio.to_thread(getattr(actions, request.match_info["action"]))
        await feed.refresh()
        return _json({"message": summary(said, 1000)})
