"""Works out whether a session's turn has ended with all its agents, and puts the end into words."""

from ..sessions.live.watcher import Watcher
from ..state.activity import Activity
from ..text.clean import summary
from ..text.numbers import clock, duration
from .reasons import AlertReason

_LEAD_ANSWERS_S = 3.0  # An agent's end nearly always starts another turn.
_TEAMMATE_STARTS_S = 20.0
_FLICKER_S = 0.25  # The registry can say `idle` for this long between two turns.
_REPLY_WRITTEN_S = 0.8  # The last reply can reach the transcript after the Stop hook.


def _error_text(activity: Activity) -> str:
    if activity.state == "limited":
        return f"has reached a usage limit, and resumes {clock(activity.resumes_at, activity.since)}"
    cause = summary(activity.detail.replace("_", " "), 60)
    text = "has reached a usage limit" if cause == "rate limit" else f"stopped on an API error: {cause}"
    return text.removesuffix(": unknown").removesuffix(": ")


def end_of(
    watcher: Watcher, activity: Activity, teammates: list[tuple[Watcher, Activity]], awaits_teammate: bool
) -> AlertReason | None:
    """How the session's turn ended, once all its agents have ended too."""
    hooks, keeper, stopped_at = watcher.hooks, watcher.keeper, watcher.hooks.stopped_at()
    if activity.state in ("limited", "failed"):
        key = f"{watcher.id} error {activity.since}"
        return AlertReason("error", key, activity.since, _error_text(activity))
    agents, over_at = hooks.agents, keeper.agents_over_at or {}
    tasks = {name: kind for name, kind in agents.listed.items() if kind != "shell"}
    has_unstarted = any(kind != "teammate" and name not in agents.by_id for name, kind in tasks.items())
    has_work = (
        any(each.agents for _, each in teammates)
        or (keeper.status == "busy" and "teammate" not in tasks.values())  # A lead is always `busy`.
        or (has_unstarted and not watcher.is_idle)
    )
    if has_work or activity.state != "idle" or stopped_at <= hooks.valid_from or not watcher.is_users:
        return None
    # The client's side requests are reported as agents that have no type.
    ends = [max(agent.ended_at, over_at.get(name, 0)) for name, agent in agents.by_id.items() if agent.type]
    since = max([stopped_at, *ends, *(each.since for _, each in teammates)])
    turn, (said, asks) = hooks.last_turn(), watcher.said or ("", False)
    took_s = since - turn.first_at if turn else 0
    text = f"has finished after {duration(took_s)}" if took_s >= 1 else "has finished"
    if said:
        text = f"{'asks' if asks else text}: {said}"
    answers_in_s = _LEAD_ANSWERS_S if since > stopped_at else 0
    patience_s = _TEAMMATE_STARTS_S if awaits_teammate else answers_in_s
    sure_at = max(
        since + patience_s, keeper.status_at + _FLICKER_S, 0 if said else stopped_at + _REPLY_WRITTEN_S
    )
    key = f"{watcher.id} finished {stopped_at}"
    return AlertReason("finished", key, since, text, sure_at=sure_at, said=said, asks=asks)
