"""The city's figures in Prometheus's text format. Unknown figures are left out."""

from collections import Counter
from collections.abc import Iterable

from ..state.codec import Json, items, table

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_STATES = ("working", "waiting", "idle", "held")
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


def _gauge(name: str, meaning: str, rows: Iterable[Json], value: str, *labels: str) -> str:
    lines = [f"# HELP cockpit_{name} {meaning}.", f"# TYPE cockpit_{name} gauge"]
    for row in rows:
        if row.get(value) is not None:
            named = ",".join(f'{label}="{str(row[label] or "").translate(_ESCAPES)}"' for label in labels)
            series = f"cockpit_{name}{{{named}}}" if named else f"cockpit_{name}"
            lines.append(f"{series} {row[value]}")
    return "\n".join(lines) + "\n"


def text_of(state: Json) -> str:
    people, limits, budgets, buildings = (
        list(map(table, items(state[name]))) for name in ("inhabitants", "limits", "budgets", "buildings")
    )
    sessions = [each for each in people if not each["parent_id"] and each["status"] != "ended"]
    counts = Counter(each["status"] for each in sessions)
    by_status: list[Json] = [{"status": status, "count": counts[status]} for status in _STATES]
    whole = [state | {"agents": sum(bool(each["parent_id"]) for each in people)}]
    budgets = list({each["title"]: each for each in budgets}.values())
    who = ("session_id", "project")
    gauges = (
        _gauge("sessions", "Live sessions", by_status, "count", "status"),
        _gauge("agents", "Agents that run", whole, "agents"),
        _gauge("today_cost_usd", "What all sessions have spent today", whole, "today_usd"),
        _gauge("today_waited_seconds", "How long they have waited for you today", whole, "waited_today_s"),
        _gauge("session_cost_usd", "What a live session has spent", sessions, "cost_usd", *who),
        _gauge("session_context_tokens", "The size of its context", sessions, "context_tokens", *who),
        _gauge(
            "limit_used_percent", "The used share of a plan's limit", limits, "percent", "profile", "window"
        ),
        _gauge("budget_used", "How much of a budget is used", budgets, "used", "title", "unit"),
        _gauge("budget_amount", "A budget", budgets, "amount", "title", "unit"),
        _gauge("building_uses", "A building's uses, or the square's active days", buildings, "uses", "id"),
    )
    return "".join(gauges)
