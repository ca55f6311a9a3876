"""The sessions that hooks or the registry tell of, and where each runs. The process table is not searched."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from ..config import paths
from ..sources import registry
from ..sources.process import ClientProcess
from ..sources.transcripts.places import find_transcript
from ..state import files, fold
from ..state.client import Client, client_path
from ..state.live import Live

QUIET_S = 60  # How long a session that names no process outlives its last hook or render.


@dataclass(frozen=True)
class Known:
    id: str
    profile: str
    transcript: str = ""
    project: str = ""
    pid: int = 0
    since: float = 0.0  # When that process began this session.
    heard_at: float = 0.0
    tmux: str = ""  # As in `$TMUX`. The registry does not say.
    pane: str = ""
    attended: bool = True  # Not `claude -p`.
    ended: bool = False

    def process(self) -> ClientProcess | None:
        return ClientProcess(self.pid, self.heard_at, self._start_ticks) if self.pid else None

    def _start_ticks(self) -> str:
        entry = registry.read_entry(registry.entry_path(self.profile, self.pid))
        return entry.process_start if entry and entry.session_id == self.id else ""

    def is_alive(self, process: ClientProcess | None, now: float) -> bool:
        return not self.ended and (process.is_alive() if process else now - self.heard_at < QUIET_S)


def known_from(session_id: str, live: Live, client: Client, heard_at: float) -> Known:
    env = live.env or {}
    # After a resume, the hooks and the status line name different processes for a moment.
    pid = (client.pid or live.pid) if client.since > live.pid_at else (live.pid or client.pid)
    is_hooks = live.pid == pid and live.env is not None
    since = (live.started_at or live.pid_at) if is_hooks else client.since
    return Known(
        session_id,
        profile=client.profile or env.get("CLAUDE_CONFIG_DIR") or paths.profile(),
        transcript=client.transcript or live.transcript,
        project=client.project or env.get("CLAUDE_PROJECT_DIR") or live.cwd or client.cwd,
        pid=pid,
        since=since,
        heard_at=heard_at,
        tmux=env.get("TMUX", "") if is_hooks else "",
        pane=env.get("TMUX_PANE", "") if is_hooks else "",
        attended=env.get("CLAUDE_CODE_SESSION_ATTENDED") != "0",
        # Two terminals can resume one session. The end of one is not the other's.
        ended=live.ended_at > since and not (live.pid_at > live.ended_at and live.ended_pid not in (0, pid)),
    )


def last_heard_at(session_id: str) -> float:
    mark = paths.active_mark(session_id)
    return max(map(files.modified_at, (mark, paths.journal(session_id), client_path(session_id))))


def heard_of(session_id: str) -> Known | None:
    """By our own files."""
    heard_at = last_heard_at(session_id)
    client = Client.load(client_path(session_id)) or Client()
    return known_from(session_id, fold.current(session_id), client, heard_at) if heard_at else None


def names_in(folder: str) -> list[str]:
    with suppress(OSError):
        return sorted(os.listdir(folder))
    return []


def journalled_ids() -> list[str]:
    """The last heard first."""
    names = (name.removesuffix(".jsonl") for name in names_in(f"{paths.state_dir()}/journals"))
    return sorted(names, key=lambda name: files.modified_at(paths.journal(name)), reverse=True)


def registered(entry: registry.Entry, profile: str) -> Known:
    transcript = find_transcript(profile, entry.session_id)
    heard_at = max(entry.started_at, entry.status_at)
    return Known(
        entry.session_id,
        profile,
        transcript,
        entry.cwd,
        entry.pid,
        entry.started_at,
        heard_at,
        pane=entry.pane,
    )


def live_sessions(profiles: Iterable[str] = ()) -> list[Known]:
    """One for each process. Its hooks outrank the registry, which lags behind a `/clear`."""
    now = time.time()
    heard = [known for name in names_in(paths.active_dir()) if (known := heard_of(name)) and not known.ended]
    by_process = {known.pid or known.id: known for known in sorted(heard, key=lambda known: known.since)}
    entries = [(each, entry) for each in {paths.profile(), *profiles} for entry in registry.entries(each)]
    for profile, entry in entries:
        known = by_process.get(entry.pid)
        if known is None or (
            not known.tmux and known.id != entry.session_id and entry.status_at > known.since
        ):
            by_process[entry.pid] = registered(entry, profile)
        elif not known.tmux:
            by_process[entry.pid] = replace(known, pane=entry.pane)
    return [known for known in by_process.values() if known.is_alive(known.process(), now)]
