"""The selected session: what it waits for, where it runs, and the last lines of its pane."""

import re

from ...config import paths
from ...reports.session_entry import Entry
from ...reports.session_list import SessionList
from ...text.clean import paragraphs
from ...text.ids import short_id
from ...text.numbers import clock, duration
from ...tmux.server import Tmux
from ..background import Background, Outcome
from ..rows.overlaps import overlap_rows
from ..ui.line import Span, fit, shown, soft
from ..ui.page import Page, Row
from ..ui.widgets import facts, note

_AGAIN_S = 1
_LONG_GAP = re.compile(r"([ ─])\1{7,}")


def _capture(socket: str, pane: str) -> list[str]:
    # Wrapped lines are joined, so that redaction still recognises a secret that spans two of them.
    lines = paragraphs("\n".join(Tmux(socket).run(["capture-pane", "-pJ", "-t", pane])))
    return [line.rstrip() for line in lines if line.strip()]


class PanePreview(Page):
    def __init__(self, session_list: SessionList, background: Background, key: str) -> None:
        self._session_list, self._background, self.key = session_list, background, key

    def _screen(self, entry: Entry | None) -> Outcome[list[str]]:
        if not entry or not self._session_list.alert_of(entry).spot:
            return Outcome()
        origin, signature = entry.origin, (self._session_list.now // _AGAIN_S, entry.reason)
        name = f"pane {origin.tmux} {origin.pane}"
        return self._background.get(name, signature, lambda _: _capture(origin.socket, origin.pane))

    def stamp(self) -> object:
        screen = self._screen(self._session_list.entry(self.key))
        return self._session_list.version, self.height, id(self._session_list.overviews), screen.value

    def rows(self, width: int) -> list[Row]:
        session_list, entry = self._session_list, self._session_list.entry(self.key)
        if entry is None:
            return []
        alert, ref = session_list.alert_of(entry), entry.origin.ref
        if entry.state == "ended":
            heard = clock(entry.since, session_list.now)
            text = f"Last heard of at {heard}. Enter resumes it in a new window:"
            return [*note(text, width), *note(shown(entry.remedy, 2000), width, "")]
        most = max(1, (self.height or 30) // 4)
        rows = note(alert.reason.what, width, "bold amber")[:most] if entry.state == "waiting" else []
        rows += overlap_rows(entry.collisions[1:], entry.conflicts[1:], width)[
            :most
        ]  # Its row has the first.
        where = (
            Span(entry.origin.place(alert.spot), "blue"),
            soft(f"started {clock(ref.since, session_list.now)}" if ref.since else ""),
            soft(f"waited {duration(entry.waited_s)} for you" if entry.waited_s >= 1 else ""),
            soft(shown(short_id(ref.id))),
            soft(shown(paths.with_tilde(ref.project))),
        )
        rows += facts(where, width)[:2]
        lines, room = self._screen(entry).value or [], max(0, (self.height or 30) - len(rows))
        for line in lines[-room:] if room else ():
            if re.fullmatch(r"\s*[─╌]+", line):
                span = Span(line[: width - 2], "faint")
            else:
                span = Span(_LONG_GAP.sub(r"\1" * 4, line) if len(line) > width - 2 else line)
            rows.append(Row(fit([Span("│ ", "faint"), span], width)))
        return rows
