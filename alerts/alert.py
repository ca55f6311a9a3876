"""An alert: what a session needs from the user, where the session is, and how to answer."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from ..sessions.live.watcher import Watcher
from ..sessions.notes import note_of
from ..sessions.ref import SessionRef
from ..state.codec import Json
from ..system.git.command import branch_of
from ..system.tmux_env import server_of
from ..text.cells import cells, clip
from ..text.clean import summary
from ..text.ids import short_id
from ..text.numbers import clock, duration
from ..text.times import iso
from ..tmux.overview import Overview, Spot
from .channels.desktop import DISPLAY_VARIABLES
from .names import ShownNames, without_repeats, worktree_of
from .reasons import WAITS, AlertReason

if TYPE_CHECKING:  # The keeper loads session details only while there are rules.
    from ..sessions.detail.session import SessionDetail

_ANSWERS = {
    "permission": "allow or refuse it",
    "question": "choose an answer",
    "plan": "approve the plan, or say what to change",
    "form": "fill in the form, or decline",
    "link": "open the link, or decline",
    "input": "answer it",
    "finished": "give it your next prompt",
    "error": "send the prompt again, or wait for the limit's reset",
    "loop": "interrupt it, or say what to try instead",
    "collision": "look at its Diffs, or give one of the two a worktree with `cockpit new`",
    "context": "use /compact at a good moment, or /clear",
    "cache": "answer it before then, or use /compact",
    "limit": "`cockpit budget set --limit` can hold the agents until the reset",
    "budget": "`cockpit budget show` says how it stands",
}
_PROGRAMS = {"vscode": "VS Code", "Apple_Terminal": "Terminal", "iTerm.app": "iTerm2"}


class Origin(NamedTuple):
    """The facts about a session that an alert shows. Immutable, so that threads can share them."""

    ref: SessionRef
    tmux: str = ""
    pane: str = ""
    name: str = ""
    branch: str = ""
    program: str = ""
    tty: str = ""
    is_remote: bool = False
    display: tuple[tuple[str, str], ...] = ()
    job_id: str = ""  # Set for a background session.
    label: str = ""  # The project's label, which tells apart two folders of the same name.
    worktree: str = ""

    @property
    def socket(self) -> str:
        return server_of(self.tmux)[0]

    @property
    def project(self) -> str:
        return summary(self.label or os.path.basename(self.ref.project.rstrip("/")), 60) or short_id(
            self.ref.id
        )

    @property
    def names(self) -> ShownNames:
        """For an alert. Its title has no branch, so a worktree's name stands in for a nickname."""
        return without_repeats(self.project, self.branch, self.name or self.worktree)

    def spot_in(self, overview: Overview | None) -> Spot | None:
        return overview and overview.spot_of(self.tmux, self.pane, self.ref.since)

    def place(self, spot: Spot | None) -> str:
        if spot:
            return f"tmux {spot.label}"
        if self.job_id:
            return "the background"
        if self.tmux:
            return summary(f"tmux pane {self.pane}")
        program = summary(_PROGRAMS.get(self.program, self.program), 40)
        return " ".join(filter(None, (program, self.tty.removeprefix("/dev/")))) or "no terminal"


def place_of(watcher: Watcher) -> Origin:
    """An origin with only the fields that find the session's pane."""
    ref = SessionRef(watcher.id, "", since=watcher.ref.since)
    return Origin(ref, watcher.variable("TMUX"), watcher.variable("TMUX_PANE"))


def origin_in(ref: SessionRef, variable: Callable[[str], str], tty: str) -> Origin:
    """`variable` reads the session's environment. `tty` is the session's terminal, if outside tmux."""
    return Origin(
        ref,
        variable("TMUX"),
        variable("TMUX_PANE"),
        program=variable("TERM_PROGRAM"),
        tty=tty,
        is_remote=bool(variable("SSH_TTY")),
        display=tuple((each, value) for each in DISPLAY_VARIABLES if (value := variable(each))),
    )


def origin_of(watcher: Watcher, labels: Mapping[str, str]) -> Origin:
    """`labels` maps each project to its label."""
    origin = _origin(watcher, watcher.variable("TMUX"), watcher.teammate, watcher.cwd)
    if job_id := watcher.entry.job_id:  # The client owns a job's terminal; any pane is only inherited.
        origin = origin._replace(job_id=job_id, tmux="", pane="", tty="")
    return origin._replace(label=labels.get(watcher.ref.project, ""))


def origin_of_session(session: "SessionDetail") -> Origin:
    watcher, (tmux, pane) = session.watcher, session.place()
    return _origin(watcher, tmux, session.transcripts.main.name, session.cwd)._replace(pane=pane)


def _origin(watcher: Watcher, tmux: str, teammate: str, cwd: str) -> Origin:
    tty, git = watcher.process.terminal() if watcher.process and not tmux else "", watcher.keeper.git
    return origin_in(watcher.ref, watcher.variable, tty)._replace(
        tmux=tmux,
        name=note_of(watcher.id).nickname or summary(teammate, 40),
        branch=branch_of(cwd) or (git.branch if git else ""),
        worktree=worktree_of(cwd),
    )


class Alert(NamedTuple):
    reason: AlertReason
    origin: Origin
    now: float
    spot: Spot | None = None
    keys: str = ""  # The keys that open our key table on the session's tmux server.
    is_reminder: bool = False

    def located(self, overviews: Mapping[str, Overview]) -> "Alert":
        """With the session's place in tmux, if its server is among `overviews`."""
        overview = overviews.get(self.origin.socket)
        return self._replace(spot=self.origin.spot_in(overview), keys=overview.keys) if overview else self

    @property
    def who(self) -> str:
        project, _, name = self.origin.names
        return f"{project} ({name})" if name else project

    @property
    def where(self) -> str:
        origin = self.origin
        started = f"started {clock(origin.ref.since, self.now)}" if origin.ref.since else ""
        return " · ".join(
            filter(None, (origin.project, origin.names.branch, origin.place(self.spot), started))
        )

    @property
    def way(self) -> str:
        """The keys or the command that take the user to the session."""
        if not (self.spot or self.origin.job_id) or self.reason.kind not in (*WAITS, "finished", "error"):
            return ""
        if self.keys:
            return f"{self.keys} j"
        return "cockpit jump" if self.reason.kind in WAITS or self.reason.asks else "cockpit jump --any"

    @property
    def how(self) -> str:
        answer = _ANSWERS.get("input" if self.reason.asks else self.reason.kind, "")
        if self.way:
            return f"{'Press' if self.keys else 'Run'} `{self.way}`, then {answer}"
        origin = self.origin
        place = "its terminal" if origin.tmux or origin.tty or origin.program else "where it runs"
        return answer if answer.startswith("`") else f"Go to {place}, and {answer}"

    @property
    def age(self) -> str:
        return f"for {duration(self.now - self.reason.since)}" if self.is_reminder else ""

    def data(self) -> Json:
        reason, origin = self.reason, self.origin
        return {
            "kind": reason.kind,
            "what": reason.what,
            "said": reason.said or None,
            "asks": reason.asks,
            "where": self.where,
            "how": self.how,
            "agent": reason.agent or None,
            "since": iso(reason.since),
            "reminder": self.is_reminder,
            "session_id": origin.ref.id or None,
            "project": summary(origin.ref.project, 1000) or None,
            "branch": origin.branch or None,
            "name": origin.name or None,
            "started_at": iso(origin.ref.since),
            "tmux_socket": summary(origin.socket, 1000) or None,
            "pane": summary(origin.pane) or None,
        }


def title_of(alerts: list[Alert]) -> str:
    first, sessions = alerts[0], {alert.origin.ref.id for alert in alerts}
    waiting = {alert.origin.ref.id for alert in alerts if alert.reason.kind in WAITS or alert.reason.asks}
    if len(waiting) > 1:
        return f"{len(waiting)} sessions need you"
    if len(sessions) > 1 and not waiting:
        return f"{len(sessions)} sessions have news"
    if first.reason.kind == "limit":
        return "Your plan's limit"
    if first.reason.kind in WAITS or first.reason.asks:
        return f"{first.who} has waited {first.age}" if first.age else f"{first.who} needs you"
    return first.who


def _brief(reason: AlertReason) -> str:
    return reason.text_within(80) if reason.said else clip(reason.what, 80)


def body_of(alerts: list[Alert]) -> str:
    first, most = alerts[0], 5
    if len(alerts) == 1:
        return "\n".join(filter(None, (first.reason.what, first.where, first.how.replace("`", ""))))
    lines = [f"{each.who} {_brief(each.reason)} · {each.origin.place(each.spot)}" for each in alerts[:most]]
    more = [f"and {len(alerts) - most} more"] if len(alerts) > most else []
    return "\n".join([*lines, *more, first.how.replace("`", "")])


def line_of(alerts: list[Alert], width: int) -> str:
    """One line for tmux. The alert's text is cut first, so that the place and the keys to it still show."""
    first, reason = alerts[0], alerts[0].reason
    if reason.kind == "budget":
        return f"cockpit: {reason.text}"
    count = f" ({len(alerts)} alerts)" if len(alerts) > 1 else ""
    age = f"still, {first.age}, " if first.age else ""
    start = f"cockpit{count}: {first.who} {age}"
    ends = [first.origin.place(first.spot).removeprefix("tmux "), first.way]
    asker = f" ({reason.agent})" if reason.agent else ""
    end = asker + "".join(f" · {each}" for each in ends if each)
    return start + reason.text_within(max(24 if reason.said else 12, width - cells(start + end))) + end
