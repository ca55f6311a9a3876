"""The loop that every tab shares: follow the session, read keys, paint."""

import base64
import gc
import os
import subprocess
import sys
import time
from contextlib import suppress

from ..config.errors import CockpitError
from ..config.reader import fresh_settings
from ..reports.session_list import SessionList
from ..sessions.detail.session import SessionDetail
from ..state import files
from ..state.log import log
from ..system import subprocesses
from ..text.numbers import counted
from .background import Background
from .controls import Controls
from .editor import editor_command
from .frame import Frame
from .page_data import load_page_data, palette_for
from .session_source import SessionSource
from .ui.line import failure
from .ui.screen import Screen

TICK_S = 0.15
_QUIET_TICK_S = 0.25
_QUIET_AFTER_S = 10
_QUIET_PAINT_S = 3.5
_FIRST_READ_S = 1.0
_LONG_READ_BYTES = 20 << 20


class App:
    def __init__(self, frame: Frame, source: SessionSource) -> None:
        self._frame, self._source, self._screen = frame, source, Screen()
        self._controls = Controls(frame, self)
        self._is_open = True
        self._list_background = Background(self._screen.wake)

    def run(self) -> None:
        sys.setswitchinterval(0.0005)  # Background threads yield to a key within this time.
        gc.set_threshold(50_000)  # A page of thousands of rows would start collections all the time.
        with self._screen, suppress(EOFError):
            try:
                self._loop()
            finally:
                subprocesses.kill_all()

    def _loop(self) -> None:
        frame, screen = self._frame, self._screen
        looked_at = painted_at = changed_at = 0.0
        woken, resized = True, False
        while True:
            has_typed = False
            for key in screen.typed():
                if has_typed:
                    self._paint(time.time())  # A key acts on the rows that the previous key produced.
                has_typed = True
                if frame.data:
                    frame.data.background.pause()
                if key.text is not None:
                    self._controls.paste(key.text)
                else:
                    self._take(key.name or str(key), *key.mouse_yx)
                if not self._is_open:
                    return
                if frame.stack and frame.stack[-1].page.pending:
                    self._paint(time.time())
                    self._controls.do_pending()
            now = time.time()
            if has_typed and frame.tab == "sessions":  # The list went stale while another tab showed.
                self._follow(now, False, False)
            if has_typed and (frame.data or frame.tab == "sessions"):  # Answer before reading the session.
                self._paint(now)
            is_new_second = int(now) != int(looked_at)
            if has_changed := self._follow(now, resized, is_new_second):
                changed_at = now
            looked_at, is_quiet = now, now - changed_at > _QUIET_AFTER_S
            is_due = is_new_second and (not is_quiet or self._ticks() or now - painted_at > _QUIET_PAINT_S)
            if screen.has_keys():  # The frame for those keys will show the changes too.
                is_due = has_changed = False
            if has_changed or is_due or (woken and (resized or not has_typed or not frame.data)):
                painted_at = now
                self._paint(now)
            tab = frame.tab
            if not self._source.keep_up(frame, now, resized):
                return
            if frame.tab != tab:
                frame.follow(None)  # A key of tmux's means this window's session.
                self._follow(now, False, False)
                self._paint(now)
            tick_s = _QUIET_TICK_S if is_quiet else TICK_S
            woken, resized = screen.wait(1 - time.time() % 1 if frame.tab == "team" else tick_s)

    def _ticks(self) -> bool:
        """Whether a timer may be on the screen."""
        if self._frame.tab == "sessions":
            return True
        session = self._frame.data and self._frame.data.session
        if not session:
            return False
        is_busy = session.activity.state in ("working", "waiting") or session.activity.agents
        return bool(is_busy or (session.alive and session.transcripts.tool_calls.open_calls))

    def _take(self, name: str, row: int, column: int) -> None:
        if name in ("MOUSE_SCROLL_UP", "MOUSE_SCROLL_DOWN"):
            self._controls.wheel(row, column, 1 if name.endswith("DOWN") else -1)
        elif name == "MOUSE_LEFT":
            self._controls.click(row, column)
        elif "MOUSE" not in name:
            self._controls.press(name)

    def _follow(self, now: float, resized: bool, thorough: bool) -> bool:
        """Returns whether there is anything new to paint."""
        frame, data = self._frame, self._frame.data
        try:
            if frame.tab == "sessions":
                return self._follow_session_list(now, thorough)
            thorough |= data is None and not frame.why_no_session  # The pane opened on the Sessions tab.
            shown_now = data.session.watcher.ref if data else None
            ref = self._source.shown_in(frame, shown_now, now) if thorough or resized else shown_now
            if thorough and data and (settings := fresh_settings()) is not data.settings:
                prices, data.settings = data.settings.prices, settings
                data.refreshes += 1
                data.session.version += 1
                data = data if prices == data.settings.prices else None
            if ref and (data is None or ref.id != data.session.id):
                if files.size(ref.transcript) > _LONG_READ_BYTES:
                    frame.data, frame.why_no_session = None, "Reading the transcripts…"
                    self._paint(now)
                frame.show(load_page_data(ref, Background(self._screen.wake), _FIRST_READ_S))
                return True
            if ref and data and ref.pid != data.session.watcher.ref.pid and ref.pid:
                data.session.watcher.locate(ref)
            if data and frame.tab == "team" and not data.session.transcripts.unread:
                return thorough  # The team's report refreshes the session, once a second.
            return bool(data and self._refresh(data.session, now))
        except CockpitError as error:
            frame.why_no_session = str(error)
        except Exception as error:
            log("pane", error)
            frame.why_no_session = f"The session cannot be read: {error!r}"
            frame.message = failure(frame.why_no_session)
        return False

    def _follow_session_list(self, now: float, thorough: bool) -> bool:
        session_list = self._frame.session_list or SessionList(follows_shares=True)
        if thorough:
            session_list.settings = fresh_settings()
        has_changed = session_list.refresh(now)
        if not self._frame.session_list:
            self._frame.show_session_list(session_list, self._list_background)
        return has_changed

    def _refresh(self, session: SessionDetail, now: float) -> bool:
        """Reads many transcripts in steps, answering keys in between. Each step updates every agent."""
        is_reading = bool(session.transcripts.unread)
        has_changed = session.refresh(now, patience_s=0.05 + len(session.agents) / 2000)
        if is_reading:
            gc.freeze()  # As `load_page_data` does after the first read.
            self._screen.wake()
        return has_changed

    def _paint(self, now: float) -> None:
        frame, data, size = self._frame, self._frame.data, self._screen.size
        if data:
            data.now = now
        palette, frame.first_frame_items = palette_for(data), size[1]
        self._screen.paint(list(map(palette.paint, frame.render(*size))))
        if frame.complete():
            self._screen.paint(list(map(palette.paint, frame.render(*size))))
        if data:
            data.background.start()
        self._list_background.start()

    def copy(self, text: str) -> str:
        if not self._source.copy(text):
            self._screen.write(f"\x1b]52;c;{base64.b64encode(text.encode(errors='replace')).decode()}\x07")
        lines = text.count("\n") + 1
        return f"✓ Copied {counted(lines, 'line')}" if lines > 1 else f"✓ Copied: {text}"

    def edit(self, path: str, line: int) -> str:
        if not os.path.isfile(path):
            return f"{os.path.basename(path)} is no longer there."
        with self._screen.lent(), self._source.enlarged():
            code = subprocess.run(editor_command(path, line), check=False).returncode
        if code == 127:
            return "No editor was found. Set $VISUAL or $EDITOR."
        return f"The editor exited with {code}." if code else ""

    def leave(self, by_escape: bool) -> None:
        if not by_escape or self._source.is_popup:
            self._is_open = False
