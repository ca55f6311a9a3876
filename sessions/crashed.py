"""Finds the sessions that a crash or a reboot ended, and that nobody has resumed."""

from collections.abc import Collection, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import psutil

from ..config import paths
from ..state import files, fold, presence
from ..state.activity import conversation, running_agents
from ..state.hook_state import HookState
from ..state.keeper_state import KeeperState, keeper_state_path
from ..state.statusline_state import StatuslineState
from ..system.git.command import branch_of
from ..system.process import ClientProcess
from ..system.tmux_env import server_of
from . import ref as refs
from .notes import note_of
from .ref import SessionRef, statusline_of

LISTED_S = 7 * 86400
_LOOKED_AT = 300
_TOGETHER_S = 60
_STARTS_WITHIN_S = 20  # Within this time, a second key press must not start a second client.


@dataclass(frozen=True)
class Crashed:
    ref: SessionRef  # Its `seen_at` is the last sign of life.
    hooks: HookState
    statusline: StatuslineState
    last_status: str = ""  # By the registry, for a session that ran no hooks.

    @cached_property
    def was_cut_off(self) -> bool:
        """Whether it ended in the middle of a turn, or while its agents worked."""
        if self.hooks.env is None:
            return self.last_status in ("busy", "waiting")
        hooks, keeper = copy(self.hooks), KeeperState.load(keeper_state_path(self.ref.id)) or KeeperState()
        if self.ref.ended:
            hooks.ended_at = 0.0  # The end closes whatever was open.
        return conversation(hooks, keeper)[0].state == "working" or bool(running_agents(hooks, keeper))

    @cached_property
    def branch(self) -> str:
        return branch_of(self.statusline.cwd or self.ref.project)


class Crashes:
    def __init__(self) -> None:
        self._read: dict[str, tuple[float, Crashed]] = {}

    def _from_hooks(self, running: Collection[str], now: float) -> Iterator[Crashed]:
        for name in [each for each in refs.journalled_ids() if each not in running][:_LOOKED_AT]:
            if now - (seen_at := refs.last_seen_at(name)) > LISTED_S:
                return
            if self._read.get(name, (0,))[0] != seen_at:
                hooks, statusline = fold.current(name), statusline_of(name)
                ref = refs.ref_from_state(name, hooks, statusline, seen_at)
                self._read[name] = (seen_at, Crashed(ref, hooks, statusline))
            yield self._read[name][1]

    def find(self, running: Collection[SessionRef], profiles: Iterable[str], now: float) -> list[Crashed]:
        """The latest first."""
        ids = {ref.id for ref in running}
        from_hooks = list(self._from_hooks(ids, now))
        everyone = [*(replace(ref, seen_at=now) for ref in running), *(each.ref for each in from_hooks)]
        found = [each for each in from_hooks if _was_cut_short(each, everyone)]
        ids |= {each.ref.id for each in from_hooks if each.hooks.env is not None}
        for profile in profiles:  # A client that is killed leaves its entry behind.
            for entry in refs.registry_entries(profile):
                if (
                    entry.session_id not in ids
                    and entry.pid
                    and now - max(entry.status_at, entry.started_at) < LISTED_S
                ):
                    ids.add(entry.session_id)
                    ref = refs.registered(entry, profile)
                    found.append(Crashed(ref, HookState(), StatuslineState(), entry.status))
        wanted = (each for each in found if _can_be_resumed(each.ref, now))
        return sorted(wanted, key=lambda each: -each.ref.seen_at)


def _can_be_resumed(ref: SessionRef, now: float) -> bool:
    """Before its first prompt a session has no transcript, and nothing to lose."""
    process = ref.process()
    return bool(
        (not ref.entry() if ref.is_shared else process and not process.is_alive())
        and files.stamp(ref.transcript)
        and (note := note_of(ref.id)).dismissed_at < ref.seen_at
        and (note.reopened_at < ref.seen_at or abs(now - note.reopened_at) > _STARTS_WITHIN_S)
    )


def _was_cut_short(session: Crashed, everyone: list[SessionRef]) -> bool:
    ref, hooks = session.ref, session.hooks
    if hooks.env is None or not ref.attended:
        return False
    if ref.is_shared and not ref.ended:  # A keeper that follows it is about to write how it has ended.
        return not (files.stamp(paths.active_mark(ref.id)) and presence.keeper_runs())
    if not ref.ended:
        return not any(
            each.pid == ref.pid and ref.since < each.since <= ref.seen_at + _TOGETHER_S for each in everyone
        )
    if hooks.ended_by != "other":
        return False
    # The reason is `other` when a pane is closed, and also when tmux or the machine goes down.
    server = server_of(ref.tmux)
    if ref.tmux:
        has_gone = not ClientProcess(server[1], ref.seen_at).is_alive()
        others = [each for each in everyone if server_of(each.tmux) == server]
    else:
        booted_at = psutil.boot_time()
        has_gone = ref.seen_at < booted_at
        others = [each for each in everyone if each.seen_at < booted_at]
    return has_gone and all(each.seen_at < ref.seen_at + _TOGETHER_S for each in others)
