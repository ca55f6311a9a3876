"""One drawing of the line. A full render and the drawer both go through here."""

from ..config import paths
from ..state import files, presence
from ..state.codec import Json, string
from ..state.fold import hook_state_path
from ..state.hook_state import HookState
from ..state.keeper_state import KeeperState, keeper_state_path
from ..state.log import log
from ..state.settings_cache import load_settings
from ..state.statusline_state import StatuslineState, statusline_state_path, untitled_mark
from .draw import draw
from .known import Known
from .payload import duration_s, mistyped, reported_state
from .session import Session
from .update import keep_payload, unguarded_gauge, updated_session

_UNKNOWN_COLUMNS = 80
# A line that is the same after such a time was so throughout: no figure comes back so soon.
_LEAST_HOLD_S, _MOST_HOLD_S = 1.5, 58


def _drawn(session: Session) -> str:
    given = paths.env("COLUMNS").strip()
    columns = (int(given) if given.isdecimal() and len(given) < 6 else 0) or _UNKNOWN_COLUMNS
    return draw(session, columns, color=not paths.env("NO_COLOR"), colorfgbg=paths.env("COLORFGBG"))


class Render:
    def __init__(self, payload: Json, now: float, sessions: dict[str, Known]) -> None:
        """Draws `line`. `sessions` has what earlier renders of this process have read."""
        self.payload, self.now, self._given_at = payload, now, now
        self._session: Session | None = None
        self._unsaved: StatuslineState | None = None
        self.session_id = string(payload.get("session_id"))
        if payload and not self.session_id:
            log("status line", "stdin has no session_id")
        if wrong := mistyped(payload):
            log("status line", f"stdin has the wrong type in {', '.join(wrong)}")
        self.session_id = self.session_id or paths.env("CLAUDE_CODE_SESSION_ID")
        self._reported = reported_state(payload, presence.client_pid()) if payload else None
        self._title = self._reported.name if self._reported else ""
        self.settings = load_settings()
        line = self._from_the_state(sessions) if self.session_id else None
        self.line = self._from_the_input() if line is None else line

    def _from_the_state(self, sessions: dict[str, Known]) -> str | None:
        known = sessions.pop(self.session_id, None) or Known(self.session_id)
        try:
            session, unsaved = updated_session(known, self._reported, self.settings, self.now)
            if self._title and not session.statusline.name:  # A forgotten session's is not stored.
                session.statusline = StatuslineState(**vars(session.statusline) | {"name": self._title})
            given_s = duration_s(self.payload)
            session.duration_s = None if given_s is None else given_s + (self.now - self._given_at)
            line = _drawn(session)
            self._session, self._unsaved, sessions[self.session_id] = session, unsaved, known
            return line
        except Exception as error:  # The cached state parsed, but holds a wrong value.
            log("status line", error)
        try:
            for path_of in (hook_state_path, statusline_state_path, keeper_state_path):
                files.remove(path_of(self.session_id))
        except OSError as error:
            log("status line", error)
        return None

    def _from_the_input(self) -> str:
        statusline = self._reported or StatuslineState(cwd=paths.env("CLAUDE_PROJECT_DIR"))
        keeper = KeeperState(budget=unguarded_gauge(self.session_id, presence.keeper_runs(), self.now))
        return _drawn(Session(self.settings, statusline, HookState(), keeper, self.now))

    def redraw(self, now: float, sessions: dict[str, Known]) -> bool:
        """Draws `line` for a later time, from what was stored. False if that is gone, or another client's."""
        self.now, self._reported, self.settings = now, None, load_settings()
        if (line := self._from_the_state(sessions)) is None or not self._session:
            return False
        self.line = line
        return self._session.statusline.pid == presence.client_pid()

    def finish(self) -> None:
        """What can wait until the line is printed. Raises OSError."""
        if self._unsaved:
            self._unsaved.save(statusline_state_path(self.session_id))
        if self.session_id:
            if self._reported and self.settings.commands:
                keep_payload(self.session_id, self.payload, self._reported, bool(self._unsaved), self.now)
            presence.announce(self.session_id)

    @property
    def may_be_kept(self) -> bool:
        """Not the line of a session that was forgotten, since its title must not be stored."""
        return bool(self._session) and not files.stamp(untitled_mark(self.session_id))

    @property
    def is_hidden(self) -> bool:
        """The client shows a dialog or a menu in its place."""
        return bool(self._session and self._session.keeper.status == "waiting")

    def holds_s(self) -> float:
        """For how long the line surely stays the same, unless one of its inputs changes."""
        same_s, other_s = _LEAST_HOLD_S, _MOST_HOLD_S
        if not self._is_the_same_after(same_s):
            return 0
        if self._is_the_same_after(other_s):
            return other_s
        while other_s - same_s > 2:
            middle_s = (same_s + other_s) / 2
            same_s, other_s = (middle_s, other_s) if self._is_the_same_after(middle_s) else (same_s, middle_s)
        return same_s

    def _is_the_same_after(self, seconds: float) -> bool:
        """Whether time alone will have changed nothing, also if the keeper should stop."""
        session, then = self._session, self.now + seconds
        if not session or unguarded_gauge(self.session_id, session.keeper_runs, then):
            return False
        limits = (limit[1] for limit in (session.statusline.limits or {}).values() if limit)
        return not any(self.now < at <= then for at in limits) and _drawn(session.at(then)) == self.line
