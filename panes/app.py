"""The loop that every tab shares: follow the session, read keys, paint."""

import base64
import gc
import os
import subprocess
import sys
import time
from contextlib import suppress

from ..config import paths
from ..config.errors import CockpitError
from ..config.reader import read_settings
from ..model.session import Session
from ..reports.board import Board
from ..sources import programs
from ..state import files
from ..state.log import log
from ..text.numbers import counted
from .background import Background
from .controls import Controls
from .desk import Desk
from .editor import editor_command
from .host import Host
from .line import Span, shown
from .palette import Palette
from .scene import palette_for, scene_of
from .screen import Screen

TICK_S = 0.15
_QUIET_TICK_S = 0.25
_QUIET_AFTER_S = 10
_QUIET_PAINT_S = 3.5
_FIRST_READ_S = 1.0
_LONG_READ_BYTES = 20 << 20


class App:
    def __init__(self, desk: Desk, host: Host) -> None:
        self._desk, self._host, self._screen = desk, host, Screen()
        self._controls = Controls(desk, self)
        self._settings_stamp: files.Stamp | None = files.stamp(paths.config_file())
        self._board_stamp = self._settings_stamp
        self._palette: tuple[object, Palette] | None = None
        self._is_open = True
        self._board_work = Background(self._screen.wake)

    def run(self) -> None:
        sys.setswitchinterval(0.0005)  # Work in the background yields to a key that soon.
        gc.set_threshold(50_000)  # A page of thousands of rows would start collections all the time.
        with self._screen, suppress(EOFError):
            try:
                self._loop()
            finally:
                programs.kill_all()

    def _loop(self) -> None:
        desk, screen = self._desk, self._screen
        looked_at = painted_at = changed_at = 0.0
        woken, resized = True, False
        while True:
            has_typed = False
            for key in screen.typed():
                if has_typed:
                    self._paint(time.time())  # It acts on what the key before it made.
                has_typed = True
                if desk.scene:
                    desk.scene.background.make_way()
                self._take(key.name or str(key), *key.mouse_yx)
                if not self._is_open:
                    return
            now = time.time()
            if has_typed and desk.tab == "sessions":  # It has aged while another tab showed.
                self._follow(now, False, False)
            if has_typed:  # It is answered before the session is looked at.
                self._paint(now)
            is_new_second = int(now) != int(looked_at)
            if has_changed := self._follow(now, resized, is_new_second):
                changed_at = now
            looked_at, is_quiet = now, now - changed_at > _QUIET_AFTER_S
            is_due = is_new_second and (not is_quiet or self._ticks() or now - painted_at > _QUIET_PAINT_S)
            if screen.has_keys():  # Their frame will have the news too.
                is_due = has_changed = False
            if has_changed or is_due or (woken and (resized or not has_typed)):
                painted_at = now
                self._paint(now)
            tab = desk.tab
            if not self._host.keep_up(desk, now, resized):
                return
            if desk.tab != tab:
                self._paint(now)
            tick_s = _QUIET_TICK_S if is_quiet else TICK_S
            woken, resized = screen.wait(1 - time.time() % 1 if desk.tab == "team" else tick_s)

    def _ticks(self) -> bool:
        """Whether a timer may be on the screen."""
        if self._desk.tab == "sessions":
            return True
        session = self._desk.scene and self._desk.scene.session
        if not session:
            return False
        is_busy = session.activity.state in ("working", "waiting") or session.activity.agents
        return bool(is_busy or (session.alive and session.transcripts.book.open_calls))

    def _take(self, name: str, row: int, column: int) -> None:
        if name in ("MOUSE_SCROLL_UP", "MOUSE_SCROLL_DOWN"):
            self._controls.wheel(row, column, 1 if name.endswith("DOWN") else -1)
        elif name == "MOUSE_LEFT":
            self._controls.click(row, column)
        elif "MOUSE" not in name:
            self._controls.press(name)

    def _follow(self, now: float, resized: bool, thorough: bool) -> bool:
        """Returns whether there is anything new to paint."""
        desk, scene = self._desk, self._desk.scene
        try:
            if desk.tab == "sessions":
                return self._follow_board(now, thorough)
            thorough |= scene is None and not desk.absence  # It began on the tab of all sessions.
            shown_now = scene.session.cached.known if scene else None
            known = self._host.session(shown_now, now) if thorough or resized else shown_now
            if thorough and scene and (stamp := files.stamp(paths.config_file())) != self._settings_stamp:
                prices, scene.settings = scene.settings.prices, read_settings()
                self._settings_stamp, scene.refreshes = stamp, scene.refreshes + 1
                scene.session.version += 1
                scene = scene if prices == scene.settings.prices else None
            if known and (scene is None or known.id != scene.session.id):
                if files.size(known.transcript) > _LONG_READ_BYTES:
                    desk.scene, desk.absence = None, "Reading the transcripts…"
                    self._paint(now)
                desk.show(scene_of(known, Background(self._screen.wake), _FIRST_READ_S))
                return True
            if known and scene and known.pid != scene.session.cached.known.pid and known.pid:
                scene.session.cached.move_to(known)
            if scene and desk.tab == "team" and not scene.session.transcripts.unread:
                return thorough  # Its report follows the session, once a second.
            return bool(scene and self._refresh(scene.session, now))
        except CockpitError as error:
            desk.absence = str(error)
        except Exception as error:
            log("pane", error)
            desk.absence = f"The session cannot be read: {error!r}"
            desk.message = Span(f"✗ {shown(desk.absence)}", "red")
        return False

    def _follow_board(self, now: float, thorough: bool) -> bool:
        board = self._desk.board or Board()
        if thorough and (stamp := files.stamp(paths.config_file())) != self._board_stamp:
            board.settings, self._board_stamp = read_settings(), stamp
        has_changed = board.refresh(now)
        if not self._desk.board:
            self._desk.show_board(board, self._board_work)
        return has_changed

    def _refresh(self, session: Session, now: float) -> bool:
        """A crowd is read in steps, with keys answered between them. Each step ends with all its agents."""
        is_reading = bool(session.transcripts.unread)
        has_changed = session.refresh(now, patience_s=0.05 + len(session.agents) / 2000)
        if is_reading:
            gc.freeze()  # As after the first read.
            self._screen.wake()
        return has_changed

    def _paint(self, now: float) -> None:
        scene = self._desk.scene
        if scene:
            scene.now = now
        board = self._desk.board
        signature = (
            scene and (scene.settings, scene.session.cached.slow.settings.theme),
            board and board.settings,
        )
        if not self._palette or self._palette[0] != signature:
            self._palette = (signature, palette_for(scene))
        desk, palette, size = self._desk, self._palette[1], self._screen.size
        desk.hasty_items = size[1]
        self._screen.paint([palette.paint(line) for line in desk.frame(*size)])
        if desk.complete():
            self._screen.paint([palette.paint(line) for line in desk.frame(*size)])
        if scene:
            scene.background.start()
        self._board_work.start()

    def copy(self, text: str) -> str:
        if not self._host.copy(text):
            self._screen.write(f"\x1b]52;c;{base64.b64encode(text.encode(errors='replace')).decode()}\x07")
        lines = text.count("\n") + 1
        return f"✓ Copied {counted(lines, 'line')}" if lines > 1 else f"✓ Copied: {text}"

    def edit(self, path: str, line: int) -> str:
        if not os.path.isfile(path):
            return f"{os.path.basename(path)} is no longer there."
        with self._screen.lent(), self._host.enlarged():
            code = subprocess.run(editor_command(path, line), check=False).returncode
        return {0: "", 127: "No editor was found. Set $VISUAL or $EDITOR."}.get(
            code, f"The editor exited with {code}."
        )

    def leave(self, by_escape: bool) -> None:
        if not by_escape or self._host.is_popup:
            self._is_open = False
