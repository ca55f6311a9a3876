"""Every budget that is set, with the best available figure for its use, and the budgets' alerts."""

from collections.abc import Iterator

from ..alerts.reasons import AlertReason
from ..guard.rules import Budget, Rules, rules_in_force
from ..guard.saved_state import load_state
from ..guard.warnings import LEVELS
from ..reports.session_entry import Entry
from ..reports.session_list import SessionList
from ..state.codec import Json
from ..state.gauge import Gauge, budget_percent, budget_tone
from ..state.limits import WINDOWS
from ..text.clean import summary


def _gauges(session_list: SessionList) -> Iterator[tuple[Entry, Gauge]]:
    """The gauge on each session's budget pill, which covers only the session's fullest budget."""
    for entry in session_list.entries:
        status = session_list.statuses.by_id.get(entry.key)
        if status and (gauge := status.watcher.keeper.budget):
            yield entry, gauge


def _row(session_list: SessionList, budget: Budget) -> Json:
    title = f"budget for {budget.title}" if budget.project else budget.pill_title
    own = [(entry, gauge) for entry, gauge in _gauges(session_list) if gauge.budget_id == budget.id]
    figures = [(gauge.used, entry) for entry, gauge in own] or [
        (entry.cost_usd, entry)
        for entry in session_list.entries
        if entry.cost_usd is not None and entry.state != "ended" and budget.session in ("", entry.id)
    ]
    used, whose = max(figures, key=lambda pair: pair[0], default=(None, None))
    if not budget.is_periodic and budget.scope != "limit":
        title = f"budget for {budget.title}" + (f" ({whose.origin.project})" if whose else "")
    elif budget.is_periodic and not own:
        is_today = budget.scope == "daily" and not budget.project
        used = session_list.today.cost_usd if is_today else load_state().used.get(budget.id)
    elif not own:
        limits = [each.get(WINDOWS[budget.window]) for each in session_list.limits.values()]
        shares = (each.percent for each in limits if each and not each.has_reset(session_list.now))
        used = max(shares, default=None)
    return {
        "title": title,
        "used": used,
        "amount": budget.amount,
        "unit": "percent" if budget.scope == "limit" else "usd",
        "tone": budget_tone(budget_percent(used or 0, budget.amount)),
        "release": next((gauge.release for _, gauge in own if gauge.is_held), None),
        "obstacle": next((gauge.obstacle for _, gauge in own if gauge.obstacle), None),
    }


def budgets(session_list: SessionList) -> list[Json]:
    return [_row(session_list, budget) for budget in (rules_in_force()[0] or Rules()).budgets]


def budget_alerts(session_list: SessionList) -> list[tuple[Entry, AlertReason]]:
    """A budget that all sessions share yields a single alert."""
    found: dict[str, tuple[Entry, AlertReason]] = {}
    for entry, gauge in _gauges(session_list):
        level = max((each for each in LEVELS if budget_percent(gauge.used, gauge.amount) >= each), default=0)
        level = 100 if gauge.reason.startswith(gauge.title) and gauge.release else level
        if gauge.title and level:
            whose = entry.id if gauge.title == "budget" else ""
            key = f"{whose} {gauge.title} {gauge.amount} {level} {bool(gauge.release)}"
            held = f"is {'not ' * gauge.passes}held: {gauge.reason}"
            text = summary(held if gauge.release else f"has used {level}% of the {gauge.title}")
            found.setdefault(key, (entry, AlertReason("budget", key, gauge.held_at or entry.since, text)))
    return list(found.values())
