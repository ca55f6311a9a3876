"""Every session of this user, and the keys that act on one."""

import os
from collections.abc import Callable
from functools import partial

from ...config import paths
from ...config.errors import CockpitError
from ...model import notes
from ...reports.board import Board, Entry
from ...reports.jumping import jump_to
from ...sources import programs
from ...tmux.jump import reopen
from ..background import Background
from ..details.pane import PanePreview
from ..line import Span, plain, shown
from ..page import BLANK, Key, Question, Row, Sheet
from ..session_rows import doing, entry_rows, limit_rows
from ..widgets import note

_LOCATE_S = 5
_ORDER_TIMEOUT_S = 60
_UNDER_WAY = {"pause": "Pausing", "resume": "Resuming"}


def _ordered(command: str, session_id: str, _before: object) -> str:
    """Through the command, which also looks after the gate in Claude Code's settings."""
    words = paths.module_command("cli.main", command, f"--session={session_id}")
    done = programs.run(words, "/", _ORDER_TIMEOUT_S)
    if done.code:
        raise CockpitError(os.fsdecode(done.err).removeprefix("Error: "))
    lines = os.fsdecode(done.out).splitlines()
    return next((line for line in lines if line.startswith(("Warning", "Still"))), lines[0] if lines else "")


class SessionsTab(Sheet):
    title, color = "Sessions", "orange"
    filters_itself = is_table = True

    def __init__(self, board: Board, background: Background) -> None:
        super().__init__()
        self._board, self._background = board, background
        self._listed: list[Entry] = []
        self._preview: PanePreview | None = None
        self._orders = 0
        self._order: Callable[[object], str] | None = None  # One that is under way.

    def stamp(self) -> object:
        board = self._board
        places = frozenset((entry.origin.tmux, entry.origin.pane) for entry in board.entries)
        self._background.get("places", (board.now // _LOCATE_S, places), lambda _: board.locate())
        if (
            self._order
            and not (outcome := self._background.get(f"order {self._orders}", None, self._order)).pending
        ):
            self._order = None
            self.said = (
                Span(shown(outcome.error), "red")
                if outcome.error
                else Span(shown(outcome.value or ""), "green")
            )
        return board.version, int(board.now)

    def rows(self, width: int) -> list[Row]:
        board = self._board
        self._listed = [
            each
            for each in board.entries
            if not self.filter
            or self.matches(
                each.origin.project,
                each.origin.branch,
                each.name,
                each.standing,
                each.id,
                plain(doing(each, board.now)),
            )
        ]
        rows = limit_rows(board, width)
        if rows:
            rows.append(BLANK)
        if self._listed:
            return rows + entry_rows(board, self._listed, width)
        return rows + note(
            "Nothing matches."
            if board.entries
            else "No session is running. Start Claude Code, and it shows here.",
            width,
        )

    def default_key(self) -> str:
        return self._listed[0].key if self._listed else ""

    def preview(self, key: str) -> Sheet | None:
        if not self._preview or self._preview.key != key:
            self._preview = PanePreview(self._board, self._background, key) if key else None
        return self._preview

    def own_keys(self) -> list[Key]:
        entry = self._board.entry(self._preview.key) if self._preview else None
        state = entry.state if entry else ""
        is_live = state not in ("", "ended")
        return [
            Key("KEY_ENTER", "resume" if state == "ended" else "jump", self._on(self._enter), bool(entry)),
            Key("n", "name", self._on(self._name), bool(entry)),
            Key("p", "pause", self._on(partial(self._give, "pause")), is_live and state != "held"),
            Key("r", "resume", self._on(partial(self._give, "resume")), state == "held"),
            Key("x", "dismiss", self._on(self._dismiss), state == "ended"),
        ]

    def _on(self, act: Callable[[Entry], None]) -> Callable[[str], str]:
        def on_key(key: str) -> str:
            if entry := self._board.entry(key):
                act(entry)
            return key

        return on_key

    def _enter(self, entry: Entry) -> None:
        if entry.state == "ended":
            self._reopen(entry, selected=True)
            self.is_done = True
        else:
            self._board.locate()
            left = jump_to(self._board, entry)
            self.said, self.is_done = Span(left, "amber"), not left

    def _reopen(self, entry: Entry, selected: bool) -> None:
        reopen(entry.origin.known, selected)
        self._board.refresh(self._board.now)
        self.said = Span(f"✓ Resuming {entry.origin.project} in a new window", "green")

    def _name(self, entry: Entry) -> None:
        self.question = Question(
            "Nickname", notes.note_of(entry.id).nickname, partial(notes.set_nickname, entry.id)
        )

    def _give(self, command: str, entry: Entry) -> None:
        if entry.state == "ended" and command == "resume":
            self._reopen(entry, selected=False)
            return
        self._orders, self._order = self._orders + 1, partial(_ordered, command, entry.id)
        self.said = Span(f"{_UNDER_WAY[command]} {entry.origin.project}…", "soft")

    def _dismiss(self, entry: Entry) -> None:
        if entry.state != "ended":
            raise CockpitError("only a session that has crashed can be dismissed")
        notes.dismiss(entry.id, self._board.now)

    def text(self, key: str) -> str:
        entry = self._board.entry(key)
        return (entry.remedy or entry.id) if entry else ""
