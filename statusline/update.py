"""Joins the status line's input to the cached state, and stores what only this input knows."""

from ..config import paths
from ..config.settings import Settings
from ..state import codec, files, fold, holds, journal, limits, presence
from ..state.client import Client, LastSession, client_path, last_session_path, payload_path, untitled_mark
from ..state.live import Live, reading_key
from ..state.log import log
from ..state.slow import Gauge, Slow, slow_path
from .session import Session


def updated_session(session_id: str, reported: Client | None, settings: Settings, now: float) -> Session:
    """With nothing reported, the session as the last good input left it."""
    stored = Client.load(client_path(session_id))
    client = reported or stored or Client()
    live = fold.current(session_id)
    if reported:
        _carry_over(client, stored, now)
        _journal_reading(session_id, client, live, now)
    changed = not stored or stored.limits != client.limits
    fresh = bool(stored and (changed or stored.cost_usd != client.cost_usd))
    shared = limits.share(client.profile, client.limits or {}, changed or fresh, fresh, now)
    slow = Slow.load(slow_path(session_id)) or Slow()
    keeper_runs = presence.keeper_runs()
    slow.budget = unguarded_gauge(session_id, keeper_runs, now) or slow.budget
    session = Session(settings, client, live, slow, now, shared, keeper_runs)
    if session.context and session.context.confirmed:
        client.compaction_window = session.context.window
    if client.name and files.stamp(untitled_mark(session_id)):
        client = Client(**vars(client) | {"name": ""})
    if reported and (not stored or vars(stored) != vars(client)):
        client.save(client_path(session_id))
    return session


def unguarded_gauge(session_id: str, keeper_runs: bool, now: float) -> Gauge | None:
    """In place of the keeper's, when there are orders and that cannot be trusted."""
    why = files.stamp(paths.budgets_file()) and presence.why_unguarded(keeper_runs, now, session_id)
    if why and holds.is_held(presence.client_pid(), paths.profile(), now):
        return Gauge(release="cockpit budget show")
    return Gauge(obstacle=why) if why else None


def _carry_over(client: Client, stored: Client | None, now: float) -> None:
    client.since = stored.since if stored and stored.pid == client.pid else now
    if stored and stored.compaction_window and stored.model_id == client.model_id:
        client.compaction_window = stored.compaction_window
    # The client drops a limit whose reset has passed. That is news, so the pill stays to say it.
    earlier = stored.limits if stored else None
    passed = {name: old for name, old in (earlier or {}).items() if old and 0 < old[1] <= now}
    client.limits = passed | (client.limits or {})


def _journal_reading(session_id: str, client: Client, live: Live, now: float) -> None:
    reading = journal.Event(
        t=round(now, 3),
        event=journal.READING,
        pid=client.pid,
        prompt_id=client.prompt_id,
        usd=client.cost_usd,
        tokens=client.context_tokens,
        percent=client.context_percent,
    )
    if reading_key(reading) == live.last_reading:
        return
    spend = live.spend
    if not spend.samples or spend.pid != client.pid or spend.samples[-1][0] < live.started_at:
        reading.earlier_usd = _take_over(client.pid, session_id)
    if five_hour := (client.limits or {}).get("five_hour"):
        reading.resets_at = five_hour[1]
    try:
        journal.append(session_id, reading)
    except OSError as error:
        log("status line", error)
    live.add(reading)


def _take_over(pid: int, session_id: str) -> float | None:
    """Note that the process now runs this session. Returns the last total of the one before."""
    last = LastSession.load(last_session_path(pid))
    if last and last.session_id == session_id:
        return None
    LastSession(session_id=session_id).save(last_session_path(pid))
    earlier = Client.load(client_path(last.session_id)) if last else None
    return earlier.cost_usd if earlier else None


def keep_payload(session_id: str, payload: codec.Json, client: Client) -> None:
    """The user's own command is given the status line's input, as any status line command would be."""
    if "session_name" in payload:
        payload = {**payload, "session_name": client.name}
    files.replace(payload_path(session_id), codec.dumps(payload))
