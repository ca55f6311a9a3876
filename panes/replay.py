"""Plays the past through the tabs."""

import time
from contextlib import suppress
from pathlib import Path

from ..history.playback import Playback
from ..history.timeline import Timeline
from ..text.numbers import duration
from .app import App
from .background import Background
from .desk import Desk
from .host import Host
from .line import Line, Span, cells_of, joined, soft, width_of
from .scene import Scene, scene_of

SPEEDS = (1, 10, 60)
_STEP_S = 30
_KEPT = 4  # Sessions that stay ready to be shown again.
_GAP = Span("  ")


class Player:
    def __init__(self, timeline: Timeline, folder: Path, desk: Desk) -> None:
        self.position_s, self.speed, self.is_paused = 0.0, SPEEDS[1], False
        self.timeline, self._folder, self._desk = timeline, folder, desk
        self._pinned = self._shown = ""
        self._playbacks: dict[str, tuple[Playback, Scene]] = {}
        self._made = 0

    @property
    def now(self) -> float:
        return self.timeline.time_at(self.position_s)

    def move(self, seconds: float) -> None:
        self.position_s = max(0.0, min(self.timeline.length_s, self.position_s + seconds))

    def press(self, key: str) -> bool:
        """Returns whether the key is one of ours."""
        length_s, names = self.timeline.length_s, ["", *self.timeline.parts]
        seeks = {",": -_STEP_S, ".": _STEP_S, "<": -length_s / 10, ">": length_s / 10}
        if key == " ":
            is_over = self.position_s >= length_s
            self.position_s, self.is_paused = (
                (0.0, False) if is_over else (self.position_s, not self.is_paused)
            )
        elif key in ("+", "=", "-"):
            self.speed = SPEEDS[
                max(0, min(len(SPEEDS) - 1, SPEEDS.index(self.speed) + (-1 if key == "-" else 1)))
            ]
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
        """Brings the desk to this moment."""
        now = self.now
        name = self._shown = self._pinned or self.timeline.session_at(now, self._shown)
        playback, scene = self._playbacks.pop(name, (None, None))
        if playback and playback.at > now:
            playback.close()
        if playback is None or scene is None or playback.at > now:
            self._made += 1
            playback = Playback(self.timeline.parts[name], self._folder / str(self._made))
            playback.play(now)
            scene = scene_of(playback.known, background, now=now)
        playback.play(now)
        scene.now = now
        scene.session.refresh(now)
        self._playbacks[name] = (playback, scene)
        while len(self._playbacks) > _KEPT:
            self._playbacks.pop(next(iter(self._playbacks)))[0].close()
        if self._desk.scene is not scene:
            self._desk.show(scene)

    def banner(self, width: int) -> list[Line]:
        timeline, is_over = self.timeline, self.position_s >= self.timeline.length_s
        state = "■ end" if is_over else "‖ paused" if self.is_paused else f"▸ {self.speed}×"
        moment = time.strftime("%b %d %H:%M:%S" if width >= 50 else "%H:%M:%S", time.localtime(self.now))
        start = [Span(f" {state} ", "chip-purple", " "), Span(f" {moment} ", "bold")]
        end = soft(f" {duration((timeline.length_s - self.position_s) / self.speed):>5} ")
        room = max(0, width - width_of(start) - cells_of(end.text))
        done = round(self.position_s / timeline.length_s * room)
        track = [
            Span(
                "━" if cell < done else "─",
                "purple" if cell < done else "faint",
                f"seek {cell / max(1, room - 1)}",
            )
            for cell in range(room)
        ]
        names = list(timeline.parts)
        which = f"session {names.index(self._shown) + 1} of {len(names)}" + (
            ", pinned" if self._pinned else ""
        )
        keys = [
            ("Space", "play" if self.is_paused or is_over else "pause"),
            ("- +", f"{self.speed}×"),
            (", . < >", "seek"),
        ]
        hints = [
            [Span(key, "bold"), soft(f" {label}")]
            for key, label in ([*keys, ("S", which)] if len(names) > 1 else keys)
        ]
        gone = [[Span(" Its transcript is gone: only prompts and calls are left.", "amber")]]
        return [
            [*start, *track, end],
            [Span(" "), *joined(hints, width - 1, _GAP)],
            *([] if self._playbacks[self._shown][0].is_whole else gone),
        ]


class ReplayApp(App):
    def __init__(self, desk: Desk, player: Player) -> None:
        super().__init__(desk, Host(desk.tab, None, None, None))
        self._player, self._work, self._moved_at = player, Background(self._screen.wake), time.monotonic()

    def _take(self, name: str, row: int, column: int) -> None:
        desk = self._desk
        if name == "MOUSE_LEFT" and row == 0:
            with suppress(IndexError):
                name = [span.press for span in desk.lines[0] for _ in range(cells_of(span.text))][column]
        is_typing = desk.is_typing or (desk.stack and desk.stack[-1].page.question)
        if not is_typing and self._player.press(name):
            self._player.show(self._work)
        else:
            super()._take(name, row, column)

    def _follow(self, now: float, resized: bool, thorough: bool) -> bool:
        player, before = self._player, self._player.position_s
        # What it took to read a session is not played.
        player.move(0 if player.is_paused else min(1, time.monotonic() - self._moved_at) * player.speed)
        if has_moved := player.position_s != before or not self._desk.scene:
            player.show(self._work)
        self._moved_at = time.monotonic()
        return (self._desk.tab == "sessions" and self._follow_board(now, thorough)) or has_moved

    def _paint(self, now: float) -> None:
        if not self._desk.scene:
            self._player.show(self._work)
        self._desk.banner = self._player.banner(self._screen.size[0])
        super()._paint(self._player.now)
