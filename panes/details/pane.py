"""The selected session: what it needs, where it is, and the end of its pane."""

import re
from collections.abc import Callable

from ...config import paths
from ...reports.board import Board, Entry
from ...text.clean import paragraphs
from ...text.numbers import clock, duration
from ...tmux.server import Tmux
from ..background import Background, Outcome
from ..line import Span, fit, shown, soft
from ..page import Row, Sheet
from ..widgets import facts, note

_AGAIN_S = 1


def _captured(socket: str, pane: str) -> Callable[[object], list[str]]:
    def capture(_before: object) -> list[str]:
        # Joined, so that a secret that the pane has wrapped is still known by its shape.
        lines = paragraphs("\n".join(Tmux(socket).run(["capture-pane", "-pJ", "-t", pane])))
        return [line.rstrip() for line in lines if line.strip()]

    return capture


class PanePreview(Sheet):
    def __init__(self, board: Board, background: Background, key: str) -> None:
        super().__init__()
        self._board, self._background, self.key = board, background, key

    def _screen(self, entry: Entry | None) -> Outcome[list[str]]:
        if not entry or not self._board.alert_of(entry).spot:
            return Outcome()
        origin, signature = entry.origin, (self._board.now // _AGAIN_S, entry.need)
        return self._background.get(
            f"pane {origin.tmux} {origin.pane}", signature, _captured(origin.socket, origin.pane)
        )

    def stamp(self) -> object:
        board = self._board
        return (
            board.version,
            self.height,
            id(board.overviews),
            self._screen(board.entry(self.key)).value,
        )

    def rows(self, width: int) -> list[Row]:
        board, entry = self._board, self._board.entry(self.key)
        if entry is None:
            return []
        alert, known = board.alert_of(entry), entry.origin.known
        if entry.state == "ended":
            told = f"Last heard of at {clock(entry.since, board.now)}. Enter resumes it in a new window:"
            return [*note(told, width), *note(shown(entry.remedy, 2000), width, "")]
        most = max(1, (self.height or 30) // 4)
        rows = note(alert.need.what, width, "bold amber")[:most] if entry.state == "waiting" else []
        where = (
            Span(entry.origin.place(alert.spot), "blue"),
            soft(f"started {clock(known.since, board.now)}" if known.since else ""),
            soft(f"waited {duration(entry.waited_s)} for you" if entry.waited_s >= 1 else ""),
            soft(shown(known.id[:8])),
            soft(shown(paths.with_tilde(known.project))),
        )
        rows += facts(where, width)[:2]
        lines, room = self._screen(entry).value or [], max(0, (self.height or 30) - len(rows))
        for line in lines[-room:] if room else ():
            is_rule = re.fullmatch(r"\s*[─╌]+", line)
            shortened = (
                re.sub(r"([ ─])\1{7,}", lambda run: run[1] * 4, line) if len(line) > width - 2 else line
            )
            text = Span(line[: width - 2], "faint") if is_rule else Span(shortened)
            rows.append(Row(fit([Span("│ ", "faint"), text], width)))
        return rows
