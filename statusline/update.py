"""Joins the status line's input to the cached state, and stores what only this input knows."""

from ..config import paths
from ..config.settings import Settings
from ..state import codec, files, holds, journal, limits, presence
from ..state.gauge import Gauge
from ..state.hook_state import HookState, reading_key
from ..state.log import log
from ..state.statusline_state import (
    LastSession,
    StatuslineState,
    last_session_path,
    payload_path,
    statusline_state_path,
    untitled_mark,
)
from .known import Known
from .session import Session

_PAYLOAD_S = 10


def updated_session(
    known: Known, reported: StatuslineState | None, settings: Settings, now: float
) -> tuple[Session, StatuslineState | None]:
    """The session, and what is to be stored of it. With nothing reported, it is as the last input left it."""
    session_id, stored, hooks = known.id, known.statusline(), known.hooks()
    statusline = reported or stored or StatuslineState()
    if reported:
        _carry_over(statusline, stored, now)
    changed = not stored or stored.limits != statusline.limits
    if reported:
        hooks = _journal_reading(known, statusline, hooks, changed and bool(statusline.limits), now)
    fresh = bool(stored and (changed or stored.cost_usd != statusline.cost_usd))
    shared = limits.share(statusline.profile, statusline.limits or {}, changed or fresh, fresh, now)
    keeper = known.keeper()
    keeper_runs = presence.keeper_runs()
    keeper.budget = unguarded_gauge(session_id, keeper_runs, now) or keeper.budget
    session = Session(settings, statusline, hooks, keeper, now, shared, keeper_runs)
    if session.context and session.context.confirmed:
        statusline.compaction_window = session.context.window
    if statusline.name and files.stamp(untitled_mark(session_id)):
        statusline = StatuslineState(**vars(statusline) | {"name": ""})
    return session, statusline if reported and (not stored or vars(stored) != vars(statusline)) else None


def unguarded_gauge(session_id: str, keeper_runs: bool, now: float) -> Gauge | None:
    """What the budget pill shows when rules exist and the keeper may not be enforcing them."""
    why = files.stamp(paths.budgets_file()) and presence.why_unguarded(keeper_runs, now, session_id)
    if why and holds.is_held(presence.client_pid(), paths.profile(), now):
        return Gauge(release="cockpit budget show")
    return Gauge(obstacle=why) if why else None


def _carry_over(statusline: StatuslineState, stored: StatuslineState | None, now: float) -> None:
    statusline.since = stored.since if stored and stored.pid == statusline.pid else now
    if stored and stored.compaction_window and stored.model_id == statusline.model_id:
        statusline.compaction_window = stored.compaction_window
    # The client drops a limit whose reset has passed. We keep the limit, so that its pill can say `reset`.
    earlier = stored.limits if stored else None
    passed = {name: old for name, old in (earlier or {}).items() if old and 0 < old[1] <= now}
    statusline.limits = passed | (statusline.limits or {})


def _journal_reading(
    known: Known, statusline: StatuslineState, hooks: HookState, has_new_limits: bool, now: float
) -> HookState:
    session_id = known.id
    reading = journal.Event(
        t=round(now, 3),
        event=journal.READING,
        pid=statusline.pid,
        prompt_id=statusline.prompt_id,
        usd=statusline.cost_usd,
        tokens=statusline.context_tokens,
        percent=statusline.context_percent,
    )
    if has_new_limits:
        reading.limits = statusline.limits
    elif reading_key(reading) == hooks.last_reading:
        return hooks
    spend = hooks.spend
    if not spend.samples or spend.pid != statusline.pid or spend.samples[-1][0] < hooks.started_at:
        reading.earlier_usd = _take_over(statusline.pid, session_id)
    if five_hour := (statusline.limits or {}).get("five_hour"):
        reading.resets_at = five_hour[1]
    try:
        journal.append(session_id, reading)
    except OSError as error:
        log("status line", error)
        known.forget_hooks()
        hooks.add(reading)
        return hooks
    return known.hooks()


def _take_over(pid: int, session_id: str) -> float | None:
    """Notes that the process now runs this session. Returns the last total of its previous session."""
    last = LastSession.load(last_session_path(pid))
    if last and last.session_id == session_id:
        return None
    LastSession(session_id=session_id).save(last_session_path(pid))
    earlier = StatuslineState.load(statusline_state_path(last.session_id)) if last else None
    return earlier.cost_usd if earlier else None


def keep_payload(
    session_id: str, payload: codec.Json, statusline: StatuslineState, has_news: bool, now: float
) -> None:
    """Stores the status line's input, which the user's own command is given as a status line would be."""
    if "session_name" in payload:
        is_untitled = files.stamp(untitled_mark(session_id))
        payload = {**payload, "session_name": "" if is_untitled else statusline.name}
    # Each write ends the frame that the shell prints, so a new duration alone waits.
    if has_news or not 0 <= now - files.modified_at(payload_path(session_id)) < _PAYLOAD_S:
        files.replace(payload_path(session_id), codec.dumps(payload))
