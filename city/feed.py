"""Keeps the city's state fresh, in parts that are encoded once for all browsers."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

import msgspec
from msgspec import Raw
from msgspec.json import encode

from ..config.errors import CockpitError
from ..state.codec import Json
from ..state.log import log
from ..text.times import iso
from .buildings import BUILDINGS
from .events import event_data
from .history_client import HistoryClient, Question
from .openers import editor_of
from .snapshot import Snapshot
from .zone import utc_offsets

T = TypeVar("T")
_TICK_S, _UNWATCHED_TICK_S = 0.08, 1.0
_LOCATE_S, _HEARTBEAT_S = 5.0, 10.0
_GROWTH_REST_S, _GROWTH_SHARE, _GROWTH_AT_LEAST_S = 3.0, 0.04, 300.0


class Feed:
    def __init__(self) -> None:
        self.snapshot, self.history = Snapshot(), HistoryClient()
        self.state: Json = {}
        self.browsers = self._visits = 0
        self._was_polled = False
        self._parts: dict[str, bytes] = {}
        self._events: dict[int, Raw] = {}  # By sequence number.
        self._thread = ThreadPoolExecutor(1)  # The snapshot reads files, and only this thread refreshes it.
        self._changed, self._is_wanted = asyncio.Event(), asyncio.Event()
        self._is_stale = True
        levels = [each.data(None) for each in BUILDINGS]
        self._publish(
            {"buildings": levels, "projects": [], "days": [], "achievements": None, "problem": None}
        )
        self._publish({"utc_offsets": utc_offsets(time.time())})

    async def in_snapshot_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    def _publish(self, parts: Json) -> None:
        self.state |= parts
        self._parts |= {name: encode(part) for name, part in parts.items()}
        self._changed.set()
        self._changed = asyncio.Event()

    def _read_changes(self) -> tuple[Json, dict[int, Raw]] | None:
        snapshot, (is_stale, self._is_stale) = self.snapshot, (self._is_stale, False)
        if not (snapshot.refresh(time.time()) or is_stale):
            return None
        events = {
            number: self._events.get(number) or Raw(encode(event_data(event, snapshot.building_map)))
            for number, event in snapshot.events
        }
        return snapshot.data() | {"has_editor": bool(editor_of(snapshot.session_list.settings))}, events

    async def refresh(self) -> None:
        if found := await self.in_snapshot_thread(self._read_changes):
            self._events = found[1]
            self._publish(found[0])

    def message(self, sent: dict[str, bytes], after: int) -> bytes:
        """The parts that differ from those `sent`, and the events numbered above `after`. Empty if none."""
        parts = {name: Raw(part) for name, part in self._parts.items() if sent.get(name) != part}
        events = [event for number, event in self._events.items() if number > after]
        return encode({"time": iso(time.time()), **parts, "events": events}) if parts or events else b""

    async def messages(self) -> AsyncIterator[bytes]:
        """Nothing queues up for a slow browser: each message takes it straight to the current state."""
        sent, after, sent_at = dict[str, bytes](), 0, 0.0
        while True:
            changed, message = self._changed, self.message(sent, after)
            sent, after = dict(self._parts), max([after, *self._events])
            if message or time.monotonic() - sent_at >= _HEARTBEAT_S:
                sent_at = time.monotonic()
                yield message or encode({"time": iso(time.time())})
            await _wait(changed, _HEARTBEAT_S)

    async def poll(self) -> None:
        """For a program that asks now and then. Its next answer has the levels and medals of this moment."""
        self._was_polled = True
        await self.refresh()

    def wake(self) -> None:
        """For a browser that has just come. The history may have grown without a live event."""
        self._visits += 1
        self._is_wanted.set()

    async def run(self) -> None:
        await asyncio.gather(self._follow(), self._locate(), self._grow())

    async def _follow(self) -> None:
        while True:
            self._is_wanted.clear()
            try:
                await self.refresh()
            except Exception as error:  # The next refresh may succeed.
                log("city", error)
                await asyncio.sleep(_UNWATCHED_TICK_S)
            is_busy = self.browsers or await self.in_snapshot_thread(lambda: self.snapshot.is_behind)
            await _wait(self._is_wanted, _TICK_S if is_busy else _UNWATCHED_TICK_S)

    async def _locate(self) -> None:
        """Asks tmux where the panes are. A tmux server can hang, so this stays off the snapshot's thread."""
        session_list, places, located_at = self.snapshot.session_list, None, 0.0
        while True:
            now = {(entry.origin.tmux, entry.origin.pane, entry.reason) for entry in session_list.entries}
            if now != places or (self.browsers and time.monotonic() - located_at > _LOCATE_S):
                places, located_at = now, time.monotonic()
                await asyncio.to_thread(session_list.locate)
                self._is_stale = True
            await asyncio.sleep(0.25 if self.browsers else _UNWATCHED_TICK_S)

    async def _grow(self) -> None:
        """Refreshes levels and medals from the history, spending only a small share of the time on that."""
        seen, asked_at = None, 0.0
        while True:
            began, news = time.monotonic(), (self.snapshot.count, self._visits)
            is_due = news != seen or began - asked_at > _GROWTH_AT_LEAST_S
            if is_due and (self.browsers or self._was_polled or not asked_at):
                seen, is_first, asked_at, self._was_polled = news, not asked_at, began, False
                try:
                    async with self.history.ask(Question("growth")) as answer:
                        self._publish(msgspec.json.decode(answer.read()) | {"problem": None})
                except (CockpitError, OSError) as error:
                    self._publish({"problem": str(error)})
                took_s = 0 if is_first else time.monotonic() - began
                await asyncio.sleep(max(_GROWTH_REST_S, took_s / _GROWTH_SHARE))
            await asyncio.sleep(0.5)


async def _wait(event: asyncio.Event, timeout_s: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout_s):
            await event.wait()
