"""Replays past sessions in the tabs."""

import time
from pathlib import Path

from msgspec import Struct

from ..history.playback import Playback
from ..history.timeline import Timeline
from ..text.numbers import duration
from .app import App
from .background import Background
from .frame import Frame
from .page_data import PageData, load_page_data
from .session_source import SessionSource
from .ui.line import Line, Span, cells_of, soft, width_of
from .ui.widgets import key_hints

SPEEDS = (1, 10, 60)
_STEP_S = 30
_KEPT = 4  # So many sessions stay loaded, to be shown again.


class Player(Struct):
    timeline: Timeline
    _folder: Path
    _frame: Frame
    speed: int = SPEEDS[1]
    is_paused: bool = False
    position_s: float = 0.0
    _pinned: str = ""
    _shown: str = ""
    _playbacks: dict[str, tuple[Playback, PageData]] = {}
    _made: int = 0

    @property
    def now(self) -> float:
        return self.timeline.time_at(self.position_s)

    def move(self, seconds: float) -> None:
        self.position_s = max(0.0, min(self.timeline.length_s, self.position_s + seconds))

    def press(self, key: str) -> bool:
        """Returns whether the key is one of the player's."""
        length_s, names = self.timeline.length_s, ["", *self.timeline.parts]
        seeks = {",": -_STEP_S, ".": _STEP_S, "<": -length_s / 10, ">": length_s / 10}
        if key == " " and self.position_s >= length_s:
            self.position_s, self.is_paused = 0.0, False
        elif key == " ":
            self.is_paused = not self.is_paused
        elif key in ("+", "=", "-"):
            index = SPEEDS.index(self.speed) + (-1 if key == "-" else 1)
            self.speed = SPEEDS[max(0, min(len(SPEEDS) - 1, index))]
        elif key in seeks:
            self.move(seeks[key])
        elif key.startswith("seek "):
            self.position_s = float(key[5:]) * length_s
        elif key == "S":
            self._pinned = names[(names.index(self._pinned) + 1) % len(names)]
        else:
            return False
        return True

    def show(self, background: Background) -> None:
        """Brings the frame to the player's position."""
        now = self.now
        name = self._shown = self._pinned or self.timeline.session_at(now, self._shown)
        playback, data = self._playbacks.pop(name, (None, None))
        if playback and playback.at > now:
            playback.close()
        if playback is None or data is None or playback.at > now:
            self._made += 1
            playback = Playback(self.timeline.parts[name], self._folder / str(self._made))
            playback.play(now)
            data = load_page_data(playback.ref, background, now=now)
            data.is_replay = True
        playback.play(now)
        data.now = now
        data.session.refresh(now)
        self._playbacks[name] = (playback, data)
        while len(self._playbacks) > _KEPT:
            self._playbacks.pop(next(iter(self._playbacks)))[0].close()
        if self._frame.data is not data:
            self._frame.show(data)

    def banner(self, width: int) -> list[Line]:
        timeline, is_over = self.timeline, self.position_s >= self.timeline.length_s
        state = "■ end" if is_over else "‖ paused" if self.is_paused else f"▸ {self.speed}×"
        moment = time.strftime("%b %d %H:%M:%S" if width >= 50 else "%H:%M:%S", time.localtime(self.now))
        start = [Span(f" {state} ", "chip-purple", " "), Span(f" {moment} ", "bold")]
        end = soft(f" {duration((timeline.length_s - self.position_s) / self.speed):>5} ")
        room = max(0, width - width_of(start) - cells_of(end.text))
        done = round(self.position_s / timeline.length_s * room)
        cells = [("━", "purple") if cell < done else ("─", "faint") for cell in range(room)]
        track = [Span(*cell, f"seek {index / max(1, room - 1)}") for index, cell in enumerate(cells)]
        toggle = "play" if self.is_paused or is_over else "pause"
        keys = {"Space": toggle, "- +": f"{self.speed}×", ", . < >": "seek"}
        if len(names := list(timeline.parts)) > 1:
            pinned = ", pinned" if self._pinned else ""
            keys["S"] = f"session {names.index(self._shown) + 1} of {len(names)}{pinned}"
        lacks = self._playbacks[self._shown][0].lacks
        return [
            [*start, *track, end],
            key_hints(keys, width),
            *([[Span(f" {lacks}", "amber")]] if lacks else []),
        ]


class ReplayApp(App):
    def __init__(self, frame: Frame, player: Player) -> None:
        super().__init__(frame, SessionSource(frame.tab, None, None, None))
        self._player, self._work, self._moved_at = player, Background(self._screen.wake), time.monotonic()

    def _take(self, name: str, row: int, column: int) -> None:
        frame = self._frame
        if name == "MOUSE_LEFT" and row == 0:
            name = frame.press_at(row, column)
        is_typing = frame.is_typing or (frame.stack and frame.stack[-1].page.question)
        if not is_typing and self._player.press(name):
            self._player.show(self._work)
        else:
            super()._take(name, row, column)

    def _follow(self, now: float, resized: bool, thorough: bool) -> bool:
        player, before = self._player, self._player.position_s
        # The time spent reading a session does not advance the replay.
        player.move(0 if player.is_paused else min(1, time.monotonic() - self._moved_at) * player.speed)
        if has_moved := player.position_s != before or not self._frame.data:
            player.show(self._work)
        self._moved_at = time.monotonic()
        return (self._frame.tab == "sessions" and self._follow_session_list(now, thorough)) or has_moved

    def _paint(self, now: float) -> None:
        if not self._frame.data:
            self._player.show(self._work)
        self._frame.banner = self._player.banner(self._screen.size[0])
        super()._paint(self._player.now)
