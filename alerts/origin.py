"""Where a session is, and what it is called, as an alert shows that."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from ..sessions.live.watcher import Watcher
from ..sessions.notes import note_of
from ..sessions.ref import SessionRef
from ..system.git.command import branch_of
from ..system.tmux_env import server_of
from ..text.clean import summary
from ..text.ids import short_id
from ..tmux.overview import Overview, Spot
from .channels.desktop import DISPLAY_VARIABLES
from .names import ShownNames, without_repeats, worktree_of

if TYPE_CHECKING:  # The keeper loads session details only while there are rules.
    from ..sessions.detail.session import SessionDetail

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
