"""What finishing a session would do, and why it must not go ahead. Nothing here changes anything."""

import math
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass

from ..alerts.sent_log import load_sent_log
from ..alerts.session_status import SessionStatuses, Status
from ..config.prices import Prices
from ..config.reader import read_settings
from ..sessions.groups.tracker import GroupTracker
from ..sessions.notes import note_of
from ..sessions.ref import SessionRef
from ..system.git import branches, worktrees
from ..system.git.checkout import Checkout, find_checkout
from ..system.process import ClientProcess
from ..system.threads import polling
from ..system.tmux_env import server_of
from ..text.folders import is_in
from ..text.ids import short_id
from ..tmux.server import Tmux, TmuxError, TmuxTimeoutError
from ..tmux.session_panes import PaneState, read_panes
from .finish_work import Work, merge_obstacles, removal_obstacles, work_in

_SETTLES_WITHIN_S = 1.5  # A turn's last hooks run for a moment after its reply shows.


@dataclass(frozen=True)
class Review:
    ref: SessionRef
    name: str
    merges: bool
    running: Status | None  # None if the session has ended.
    folder: str
    work: Work | None  # None unless the session has a worktree that may be removed.
    pane: tuple[Tmux, PaneState] | None  # The pane that is the session's own.
    cost_usd: float | None
    obstacles: list[str]  # Sentences that say what to do.


def live_statuses() -> list[Status]:
    statuses = SessionStatuses(False, load_sent_log().profiles)
    statuses.refresh(time.time(), read_settings())
    return list(statuses.by_id.values())


def _is_in_a_turn(status: Status | None) -> bool:
    return bool(status and status.state in ("working", "waiting"))


def _folders_of(ref: SessionRef, status: Status | None) -> list[str]:
    """The surest first. A shell's `cd` changes none of them."""
    began_in = ref.project or ref.client.first_folder(ref.transcript)
    registered = status.watcher.entry.cwd if status else ""
    return list(filter(None, (registered, began_in, note_of(ref.id).worktree)))


def _removable_worktree(folders: list[str]) -> Checkout | None:
    """A worktree that has the trunk checked out serves as a main checkout, as beside a bare repository."""
    for checkout in filter(None, map(find_checkout, folders)):
        if checkout.worktree and branches.current_branch(checkout.root) not in branches.trunks(checkout.root):
            return checkout
    return None


def _own_pane(ref: SessionRef, running: Status | None, group: set[str]) -> tuple[Tmux, PaneState] | None:
    """The terminal of a running client. After its end, only a pane that we opened is sure to be its own."""
    variable = running.watcher.variable("TMUX") if running else ref.tmux
    process = running and running.watcher.process
    terminal = os.path.realpath(process.terminal() or "/") if process else ""
    for socket in dict.fromkeys(
        server_of(each)[0] for each in (variable, os.environ.get("TMUX", "")) if each
    ):
        try:
            panes = read_panes(Tmux(socket)).values()
        except TmuxTimeoutError:
            raise
        except TmuxError:
            continue
        for pane in panes:
            if os.path.realpath(pane.tty) == terminal if running else pane.opened_for in group:
                return Tmux(socket), pane
    return None


def _name_of(ref: SessionRef) -> str:
    return note_of(ref.id).nickname or short_id(ref.id)


def _session_obstacles(running: Status) -> Iterator[str]:
    if not running.watcher.process:
        yield "The session's process is not known. End the session with /exit first."
    elif ClientProcess(os.getpid(), math.inf).runs_under(running.watcher.pid):
        yield "This command runs inside the session that it would end. Run it in another pane."
    elif running.state == "waiting":
        yield "The session waits for you in the middle of a turn. Answer it, or stop it with Esc."
    elif running.state == "working":
        yield "The session is still working. Wait for it, or stop it with Esc."
    elif running.watcher.entry.status == "shell":
        yield "A command of the session still runs in the background. Wait for it, or stop it under /tasks."


def use_obstacles(ref: SessionRef, worktree: Checkout, others: list[Status], pid: int) -> Iterator[str]:
    """Who else uses the worktree. `pid` is the session's own process."""
    for other in (each.watcher for each in others):
        folders = (other.entry.cwd, other.ref.project, other.cwd)
        if any(is_in(os.path.realpath(each), worktree.root) for each in folders if each):
            name = other.teammate or _name_of(other.ref)
            yield f"The session {name} runs in the same worktree. End it with /exit first."
    if (lock := worktrees.lock_of(worktree)) and lock[0] != worktrees.OUR_LOCK:
        reason, locked_at = lock
        holder = ref.client.worktrees().locking_pid(reason)  # A client that is killed leaves its lock.
        if not holder or (holder != pid and ClientProcess(holder, locked_at).is_alive()):
            yield f"The worktree is locked{f' ({reason})' if reason else ''}. `git worktree unlock` frees it."


def _cost_and_group(ref: SessionRef, is_live: bool) -> tuple[float | None, set[str]]:
    """As `cockpit ls` counts it: with its teammates, and the sessions before a `/clear`."""
    tracker = GroupTracker(Prices(read_settings().prices))
    tracker.include(ref, is_live=is_live)
    tracker.refresh(time.time())
    group = tracker.group_of(ref.id)
    return group.cost_usd, {each.id for each in group.counters}


def review(ref: SessionRef, merges: bool) -> Review:
    running, everyone = None, list[Status]()
    for _ in polling(_SETTLES_WITHIN_S, 0.25):
        everyone = live_statuses()
        running = next((each for each in everyone if each.watcher.ref.id == ref.id), None)
        if not _is_in_a_turn(running):
            break
    ref = running.watcher.ref if running else ref
    folders = _folders_of(ref, running)
    worktree, (cost_usd, group) = _removable_worktree(folders), _cost_and_group(ref, bool(running))
    work, pane = worktree and work_in(worktree), _own_pane(ref, running, group)
    obstacles = list(_session_obstacles(running)) if running else []
    if not running and pane and pane[1].programs():
        obstacles.append("A client still runs in the session's window. Answer or end it there.")
    if work:
        others = [each for each in everyone if each is not running]
        obstacles += use_obstacles(ref, work.worktree, others, ref.pid if running else 0)
        obstacles += [*removal_obstacles(work), *merge_obstacles(work, merges)]
    elif merges and folders and os.path.isdir(folders[0]):
        obstacles.append("The session has no worktree of its own to merge. Leave out --merge.")
    elif merges:
        obstacles.append("The session's folder is gone. Leave out --merge, and merge its branch yourself.")
    folder = worktree.root if worktree else next(iter(folders), "")
    return Review(ref, _name_of(ref), merges, running, folder, work, pane, cost_usd, obstacles)
