"""Finishes a session: merges its work if asked, ends it, and removes its worktree, branch and window."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from ..alerts.session_status import Status
from ..config import paths
from ..config.errors import CockpitError
from ..sessions import notes
from ..system.git import branches, merging, unsaved, worktrees
from ..system.git.command import GitError
from ..system.threads import polling
from ..text.ids import short_id
from ..text.numbers import counted
from ..tmux import session_panes
from ..tmux.server import Tmux, TmuxError
from .finish_review import Review, live_statuses, review, use_obstacles
from .finish_work import Work, removal_obstacles, work_in

_ENDS_WITHIN_S = 15
_DRAWS_A_PROMPT_S = 0.5  # A shell may run programs for that.
_LAST_HOOKS_S = 10  # They can be written after the client has gone, and would undo the dismissal.

Tell = Callable[[str], None]


def finish(shown: Review, tell: Tell) -> None:
    """Does what the user was shown, if that still holds. `tell` gets a sentence after each step."""
    now = review(shown.ref, shown.merges)
    if now.obstacles:
        raise CockpitError(f"nothing was changed. {' '.join(now.obstacles)}")
    if _position(now.work) != _position(shown.work):
        raise CockpitError("nothing was changed: the worktree has moved on since it was shown. Look again")
    if now.work and now.work.unmerged:
        _merge(now.work, tell)
    if now.running:
        with ExitStack() as undo:
            if now.pane:
                session_panes.keep_open(now.pane[0], now.pane[1].id)
                undo.callback(session_panes.stop_keeping_open, now.pane[0], now.pane[1].id)
            _end(now.running)
            undo.pop_all()
        tell("Ended the session.")
    try:
        if now.work:
            _remove(now, now.work, tell)
        elif now.folder:
            worktrees.release_if_gone(now.folder)
        notes.dismiss(now.ref.id, time.time() + _LAST_HOOKS_S)
    finally:  # Last, because the caller may be a side pane of that window.
        if now.pane:
            _close(now.pane[0], now.pane[1].id, tell)


def _position(work: Work | None) -> object:
    return work and (work.worktree, work.branch, work.tip, work.base)


def _merge(work: Work, tell: Tell) -> None:
    name = f"branch '{work.branch}'" if work.branch else f"commit {work.tip[:7]}"
    try:
        merging.merge(work.worktree.main, work.base, work.tip, name)
    except GitError as error:
        raise CockpitError(
            f"nothing was changed, because the merge failed. Merge {name} yourself. {error}"
        ) from None
    tell(f"Merged {counted(len(work.unmerged), 'commit')} into {work.base}.")


def _end(running: Status) -> None:
    """By a signal: `/exit` would land in a draft, or open the client's own offer to delete the work."""
    watcher = running.watcher
    if not (process := watcher.process):
        return
    if watcher.entry.job_id:
        watcher.ref.client.stop_job(watcher.entry.job_id, process)
    else:
        process.terminate()
    process.resume()  # A suspended process does not act on the signal.
    if all(process.is_alive() for _ in polling(_ENDS_WITHIN_S)):
        raise CockpitError(f"the session did not end within {_ENDS_WITHIN_S} s, so its worktree stays")


def _remove(reviewed: Review, before: Work, tell: Tell) -> None:
    """The session could write until it ended, so its worktree is looked at once more."""
    worktree = before.worktree
    main, work = worktree.main, work_in(worktree)
    others = [each for each in live_statuses() if each.watcher.pid != reviewed.ref.pid]
    obstacles = [*use_obstacles(reviewed.ref, worktree, others, 0), *removal_obstacles(work)]
    if work.unmerged:
        obstacles.append(f"It has {counted(len(work.unmerged), 'new commit')}.")
    if obstacles:
        again = f"Then run `cockpit done {short_id(reviewed.ref.id)}` again"
        raise CockpitError(f"the worktree stays, because it changed meanwhile. {' '.join(obstacles)} {again}")
    # Git removes a worktree with submodules only by force. They have just been checked.
    force = bool(unsaved.submodules(worktree.root)) or os.path.isdir(f"{worktree.git_dir}/modules")
    with ExitStack() as undo:
        kept = _set_aside(work, undo) if work.ignored else ""
        worktrees.remove(main, worktree.root, force)
        undo.pop_all()
    tell("Removed the worktree.")
    if kept:
        tell(f"Its ignored files are now in {paths.with_tilde(kept)}")
    if work.branch and work.merged_into and not merging.checkout_of(main, work.branch):
        branches.delete(main, work.branch, work.tip)
        tell(f"Deleted the branch {work.branch} (was {work.tip[:7]}).")


def _set_aside(work: Work, undo: ExitStack) -> str:
    """Moves the ignored files to where git neither lists nor cleans them. Returns that folder."""
    os.makedirs(parent := f"{worktrees.common_dir(work.worktree.main)}/cockpit-kept", exist_ok=True)
    kept = tempfile.mkdtemp(prefix=f"{work.worktree.worktree}-", dir=parent)
    for path in work.ignored:
        source, target = f"{work.worktree.root}/{path}", f"{kept}/{path}"
        if os.path.lexists(source):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.move(source, target)
            undo.callback(os.renames, target, source)
    return kept


def _close(tmux: Tmux, pane: str, tell: Tell) -> None:
    """A shell in which the user started the client stays if it runs something else, such as this command."""
    with suppress(TmuxError):  # With its last pane, the server ends.
        if not (state := session_panes.read_panes(tmux).get(pane)):
            return
        if all(state.programs() for _ in polling(_DRAWS_A_PROMPT_S)):
            session_panes.stop_keeping_open(tmux, pane)
            tell("Its pane stays, because another program runs there.")
        elif session_panes.close_with_side_panes(tmux, pane):
            tell("Closed its window.")
        else:
            tell("Closed its pane. The window stays, with your other panes.")
