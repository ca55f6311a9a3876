"""The sessions that hooks or the registry tell of, and where each runs. The process table is not searched."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..clients.catalog import client_at, own_profiles
from ..clients.client import Client, Listing
from ..clients.facts import RegistryEntry
from ..config import paths
from ..state import files, fold, holds
from ..state.hook_state import HookState
from ..state.journal import is_attended_in, profile_in, project_in
from ..state.keeper_state import ClientSettings
from ..state.statusline_state import StatuslineState, statusline_state_path
from ..system.listing import names_in
from ..system.process import ClientProcess
from .notes import claim_start

QUIET_S = 60  # How long a session that names no process outlives its last hook or render.
_LISTED_WITHIN_S = 3  # After its first hook.


@dataclass(frozen=True)
class SessionRef:
    id: str
    profile: str
    transcript: str = ""
    project: str = ""
    pid: int = 0
    since: float = 0.0  # When that process began this session.
    seen_at: float = 0.0
    tmux: str = ""  # As in `$TMUX`. The registry does not say.
    pane: str = ""
    attended: bool = True  # Not `claude -p`.
    ended: bool = False

    @property
    def client(self) -> Client:
        return client_at(self.profile)

    @property
    def is_shared(self) -> bool:
        """Whether one process runs it with other sessions. `pid` is then the one that shows it, if any."""
        return "shared" in self.client.capabilities

    @property
    def listing(self) -> Listing:
        return self.id if self.is_shared else self.pid

    @property
    def key(self) -> int:
        """What a hold knows it by."""
        return holds.session_key(self.id) if self.is_shared else self.pid

    def entry(self) -> RegistryEntry | None:
        return self.client.registry_entry(self.listing)

    def process(self) -> ClientProcess | None:
        return ClientProcess(self.pid, self.seen_at, self._start_ticks) if self.pid else None

    def teammate(self) -> str:
        """Its name, if it is a teammate with a process of its own."""
        process = self.process()
        return self.client.teammate_of(process)[0] if process else ""

    def is_held(self, now: float) -> bool:
        """Whether a flag holds it."""
        return holds.is_held(self.key, self.profile, now)

    def _start_ticks(self) -> str:
        entry = self.entry()
        return entry.process_start if entry and entry.session_id == self.id else ""

    def is_alive(self, now: float) -> bool:
        if self.is_shared:
            is_new = not (self.pid or self.tmux or self.ended) and abs(now - self.seen_at) < _LISTED_WITHIN_S
            return is_new or bool(self.entry())
        process = self.process()
        return not self.ended and (process.is_alive() if process else now - self.seen_at < QUIET_S)


def placed(ref: SessionRef) -> SessionRef:
    """Only the registry knows where a shared session is now. Without an entry, it stays where it was last."""
    if not (entry := ref.is_shared and ref.entry()):
        return ref
    claim_start(ref.id, entry.cwd)
    return replace(
        ref,
        project=ref.project or entry.cwd,
        pid=entry.pid,
        since=entry.started_at,
        seen_at=max(ref.seen_at, entry.status_at, entry.shown_at),
        tmux=entry.tmux,
        pane=entry.pane,
        attended=entry.is_attended,
        ended=False,
    )


def ref_from_state(
    session_id: str, hooks: HookState, statusline: StatuslineState, seen_at: float
) -> SessionRef:
    env = hooks.env or {}
    # After a resume, the hooks and the status line name different processes for a moment.
    pid = (statusline.pid or hooks.pid) if statusline.since > hooks.pid_at else (hooks.pid or statusline.pid)
    is_hooks = hooks.pid == pid and hooks.env is not None
    since = (hooks.started_at or hooks.pid_at) if is_hooks else statusline.since
    # Two terminals can resume one session, and each ends by itself.
    is_anothers_end = hooks.pid_at > hooks.ended_at and hooks.ended_pid not in (0, pid)
    ref = SessionRef(
        session_id,
        profile=statusline.profile or profile_in(env) or paths.profile(),
        transcript=statusline.transcript or hooks.transcript,
        project=statusline.project or project_in(env) or hooks.cwd or statusline.cwd,
        pid=pid,
        since=since,
        seen_at=seen_at,
        tmux=env.get("TMUX", "") if is_hooks else "",
        pane=env.get("TMUX_PANE", "") if is_hooks else "",
        attended=is_attended_in(env),
        ended=hooks.ended_at > since and not is_anothers_end,
    )
    return placed(ref)


def last_seen_at(session_id: str) -> float:
    mark = paths.active_mark(session_id)
    return max(map(files.modified_at, (mark, paths.journal(session_id), statusline_state_path(session_id))))


def statusline_of(session_id: str) -> StatuslineState:
    return StatuslineState.load(statusline_state_path(session_id)) or StatuslineState()


def ref_from_hooks(session_id: str) -> SessionRef | None:
    """From the journal and the cached state; None if there is neither."""
    if seen_at := last_seen_at(session_id):
        return ref_from_state(session_id, fold.current(session_id), statusline_of(session_id), seen_at)
    return None


def journalled_ids() -> list[str]:
    """The sessions that have a journal, the last written first."""
    names = (name.removesuffix(".jsonl") for name in names_in(paths.journals_dir()))
    return sorted(names, key=lambda name: files.modified_at(paths.journal(name)), reverse=True)


def registry_entries(profile: str) -> list[RegistryEntry]:
    """Includes the entries that killed clients left behind."""
    client = client_at(profile)
    entries = map(client.registry_entry, client.registered())
    return [each for each in entries if each and each.is_complete]


def registered(entry: RegistryEntry, profile: str) -> SessionRef:
    name, since = entry.session_id, entry.started_at
    transcript, seen_at = client_at(profile).transcript_of(name), max(since, entry.status_at)
    return placed(
        SessionRef(name, profile, transcript, entry.cwd, entry.pid, since, seen_at, pane=entry.pane)
    )


def live_sessions(profiles: Iterable[str] = ()) -> list[SessionRef]:
    """One session for each process. Hooks outrank the registry, which lags behind a `/clear`."""
    now = time.time()
    from_hooks = [ref for ref in map(ref_from_hooks, names_in(paths.active_dir())) if ref and not ref.ended]
    by_process = {ref.listing or ref.id: ref for ref in sorted(from_hooks, key=lambda ref: ref.since)}
    entries = [(each, entry) for each in {*own_profiles(), *profiles} for entry in registry_entries(each)]
    for profile, entry in entries:
        listing = SessionRef(entry.session_id, profile, pid=entry.pid).listing
        ref = by_process.get(listing)
        if ref is None or (not ref.tmux and ref.id != entry.session_id and entry.status_at > ref.since):
            by_process[listing] = registered(entry, profile)
        elif not ref.tmux:
            by_process[listing] = replace(ref, pane=entry.pane)
    return [ref for ref in by_process.values() if ref.is_alive(now)]


def client_settings_in(project: str) -> ClientSettings:
    """The client's settings for a session that would start there."""
    return client_at(paths.profile()).setup(project).settings() or ClientSettings()
