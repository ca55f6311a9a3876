"""An alert: what is needed, where, and how to answer."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..model.known import Known
from ..model.notes import note_of
from ..model.tracker import Tracker
from ..sources.git import branch_of
from ..sources.tmux_variable import server_of
from ..state.codec import Json
from ..state.slow import Slow
from ..text.cells import cells, clip
from ..text.clean import summary
from ..text.numbers import clock, duration
from ..text.times import iso
from ..tmux.overview import Overview, Spot
from .desktop import DISPLAY_VARIABLES
from .needs import WAITS, Need

if TYPE_CHECKING:  # The keeper loads the model only while there are orders.
    from ..model.session import Session

_ANSWERS = {
    "permission": "allow or refuse it",
    "question": "choose an answer",
    "plan": "approve the plan, or say what to change",
    "form": "fill in the form, or decline",
    "link": "open the link, or decline",
    "input": "answer it",
    "finished": "give it your next prompt",
    "error": "send the prompt again, or wait for the limit's reset",
    "context": "use /compact at a good moment, or /clear",
    "limit": "`cockpit budget set --limit` can hold the agents until the reset",
    "budget": "`cockpit budget show` says how it stands",
}
_PROGRAMS = {"vscode": "VS Code", "Apple_Terminal": "Terminal", "iTerm.app": "iTerm2"}


@dataclass(frozen=True)
class Origin:
    """What an alert needs to know of its session. Threads get this, and not what goes on changing."""

    known: Known
    tmux: str = ""
    pane: str = ""
    name: str = ""
    branch: str = ""
    program: str = ""
    tty: str = ""
    is_remote: bool = False
    display: tuple[tuple[str, str], ...] = ()
    job_id: str = ""  # Of a background session.
    label: str = ""  # Of its project, where the folder's name alone would be another's too.

    @property
    def socket(self) -> str:
        return server_of(self.tmux)[0]

    @property
    def project(self) -> str:
        return (
            summary(self.label or os.path.basename(self.known.project.rstrip("/")), 60) or self.known.id[:8]
        )

    def spot_in(self, overview: Overview | None) -> Spot | None:
        return overview and overview.spot_of(self.tmux, self.pane, self.known.since)

    def place(self, spot: Spot | None) -> str:
        if spot:
            return f"tmux {spot.label}"
        if self.job_id:
            return "the background"
        if self.tmux:
            return summary(f"tmux pane {self.pane}")
        program = summary(_PROGRAMS.get(self.program, self.program), 40)
        return " ".join(filter(None, (program, self.tty.removeprefix("/dev/")))) or "no terminal"


def place_of(tracker: Tracker) -> Origin:
    """Only as much as finds its pane."""
    known = Known(tracker.id, "", since=tracker.known.since)
    return Origin(known, tracker.variable("TMUX"), tracker.variable("TMUX_PANE"))


def origin_in(
    known: Known, variable: Callable[[str], str], tty: str, name: str = "", branch: str = ""
) -> Origin:
    """`variable` reads its environment. `tty` is its terminal, outside tmux."""
    return Origin(
        known,
        variable("TMUX"),
        variable("TMUX_PANE"),
        name,
        branch,
        variable("TERM_PROGRAM"),
        tty,
        bool(variable("SSH_TTY")),
        tuple((each, value) for each in DISPLAY_VARIABLES if (value := variable(each))),
    )


def origin_of(tracker: Tracker, labels: Mapping[str, str]) -> Origin:
    """`labels` are those of the projects."""
    tty = tracker.process.terminal() if tracker.process and not tracker.variable("TMUX") else ""
    name, branch = _name(tracker.id, tracker.teammate), _branch(tracker.cwd, tracker.slow)
    origin = origin_in(tracker.known, tracker.variable, tty, name, branch)
    if job_id := tracker.entry.job_id:  # Its terminal is the client's own, and any pane only inherited.
        origin = replace(origin, job_id=job_id, tmux="", pane="", tty="")
    return replace(origin, label=labels.get(tracker.known.project, ""))


def origin_of_session(session: "Session") -> Origin:
    cached, (tmux, pane) = session.cached, session.place()
    place = {"TMUX": tmux, "TMUX_PANE": pane}
    return origin_in(
        cached.known,
        lambda name: place.get(name, cached.variable(name)),
        cached.process.terminal() if cached.process and not tmux else "",
        _name(session.id, session.transcripts.main.name),
        _branch(session.cwd, cached.slow),
    )


def _name(session_id: str, teammate: str) -> str:
    return note_of(session_id).nickname or summary(teammate, 40)


def _branch(cwd: str, slow: Slow) -> str:
    return branch_of(cwd) or (slow.git.branch if slow.git else "")


@dataclass(frozen=True)
class Alert:
    need: Need
    origin: Origin
    now: float
    spot: Spot | None = None
    keys: str = ""  # That open our table, on its server.
    is_reminder: bool = False

    @property
    def who(self) -> str:
        return f"{self.origin.project} ({self.origin.name})" if self.origin.name else self.origin.project

    @property
    def where(self) -> str:
        origin = self.origin
        started = f"started {clock(origin.known.since, self.now)}" if origin.known.since else ""
        return " · ".join(filter(None, (origin.project, origin.branch, origin.place(self.spot), started)))

    @property
    def way(self) -> str:
        """What takes the person there."""
        if not (self.spot or self.origin.job_id) or self.need.kind not in (*WAITS, "finished", "error"):
            return ""
        if self.keys:
            return f"{self.keys} j"
        return "cockpit jump" if self.need.kind in WAITS else "cockpit jump --any"

    @property
    def how(self) -> str:
        answer = _ANSWERS.get(self.need.kind, "")
        if self.way:
            return f"{'Press' if self.keys else 'Run'} `{self.way}`, then {answer}"
        origin = self.origin
        place = "its terminal" if origin.tmux or origin.tty or origin.program else "where it runs"
        return answer if answer.startswith("`") else f"Go to {place}, and {answer}"

    @property
    def age(self) -> str:
        return f"for {duration(self.now - self.need.since)}" if self.is_reminder else ""

    def data(self) -> Json:
        need, origin = self.need, self.origin
        return {
            "kind": need.kind,
            "what": need.what,
            "where": self.where,
            "how": self.how,
            "agent": need.agent or None,
            "since": iso(need.since),
            "reminder": self.is_reminder,
            "session_id": origin.known.id or None,
            "project": summary(origin.known.project, 1000) or None,
            "branch": origin.branch or None,
            "name": origin.name or None,
            "started_at": iso(origin.known.since),
            "tmux_socket": summary(origin.socket, 1000) or None,
            "pane": summary(origin.pane) or None,
        }


def title_of(alerts: list[Alert]) -> str:
    first, sessions = alerts[0], {alert.origin.known.id for alert in alerts}
    waiting = {alert.origin.known.id for alert in alerts if alert.need.kind in WAITS}
    if len(waiting) > 1:
        return f"{len(waiting)} sessions need you"
    if len(sessions) > 1 and not waiting:
        return f"{len(sessions)} sessions have news"
    if first.need.kind == "limit":
        return "Your plan's limit"
    if first.need.kind in WAITS:
        return f"{first.who} has waited {first.age}" if first.age else f"{first.who} needs you"
    return first.who


def body_of(alerts: list[Alert]) -> str:
    first, most = alerts[0], 5
    if len(alerts) == 1:
        return "\n".join(filter(None, (first.need.what, first.where, first.how.replace("`", ""))))
    lines = [
        f"{each.who} {clip(each.need.what, 80)} · {each.origin.place(each.spot)}" for each in alerts[:most]
    ]
    more = [f"and {len(alerts) - most} more"] if len(alerts) > most else []
    return "\n".join([*lines, *more, first.how.replace("`", "")])


def line_of(alerts: list[Alert], width: int) -> str:
    """The command is cut before where it is and the way there are."""
    first, need = alerts[0], alerts[0].need
    if need.kind == "budget":
        return f"cockpit: {need.deed}"
    count = f" ({len(alerts)} alerts)" if len(alerts) > 1 else ""
    age = f"still, {first.age}, " if first.age else ""
    start = f"cockpit{count}: {first.who} {age}"
    ends = [first.origin.place(first.spot).removeprefix("tmux "), first.way]
    asker = f" ({need.agent})" if need.agent else ""
    end = asker + "".join(f" · {each}" for each in ends if each)
    return start + clip(need.deed, max(12, width - cells(start + end))) + end
