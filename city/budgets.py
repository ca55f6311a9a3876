"""Every budget that is set, with the best figure that there is, and the alerts that follow."""

from collections.abc import Iterator

from ..alerts.needs import Need
from ..budget.orders import Budget, Orders, orders_in_force
from ..budget.warnings import LEVELS
from ..reports.board import Board, Entry
from ..state.codec import Json
from ..state.limits import WINDOWS
from ..state.slow import Gauge
from ..text.clean import summary


def _gauges(board: Board) -> Iterator[tuple[Entry, Gauge]]:
    """What the keeper has put on each session's pill, which is only its fullest budget."""
    for entry in board.entries:
        status = board.situation.statuses.get(entry.key)
        if status and (gauge := status.tracker.slow.budget):
            yield entry, gauge


def _row(board: Board, order: Budget) -> Json:
    title = order.pill_title
    own = [(entry, gauge) for entry, gauge in _gauges(board) if gauge.budget_id == order.id]
    figures = [(gauge.used, entry) for entry, gauge in own] or [
        (entry.cost_usd, entry)
        for entry in board.entries
        if entry.cost_usd is not None and entry.state != "ended" and order.session in ("", entry.id)
    ]
    used, whose = max(figures, key=lambda pair: pair[0], default=(None, None))
    if order.scope not in ("daily", "limit"):
        title = f"budget for {order.title}" + (f" ({whose.origin.project})" if whose else "")
    elif order.scope == "daily" and not own:
        used = board.today.cost_usd
    elif not own:
        limits = [each.get(WINDOWS[order.window]) for each in board.limits.values()]
        shares = (each.percent for each in limits if each and not each.has_reset(board.now))
        used = max(shares, default=None)
    return {
        "title": title,
        "used": used,
        "amount": order.amount,
        "unit": "percent" if order.scope == "limit" else "usd",
        "release": next((gauge.release for _, gauge in own if gauge.is_held), None),
        "obstacle": next((gauge.obstacle for _, gauge in own if gauge.obstacle), None),
    }


def budgets(board: Board) -> list[Json]:
    return [_row(board, order) for order in (orders_in_force()[0] or Orders()).budgets]


def budget_needs(board: Board) -> list[tuple[Entry, Need]]:
    """One for a budget that all sessions share."""
    found: dict[str, tuple[Entry, Need]] = {}
    for entry, gauge in _gauges(board):
        level = max((each for each in LEVELS if gauge.used * 100 >= each * gauge.amount), default=0)
        if gauge.title and level:
            whose = entry.id if gauge.title == "budget" else ""
            key = f"{whose} {gauge.title} {gauge.amount} {level} {bool(gauge.release)}"
            deed = (
                f"is {'not ' * gauge.passes}held: {gauge.reason}"
                if gauge.release
                else f"has used {level}% of the {gauge.title}"
            )
            found.setdefault(key, (entry, Need("budget", key, gauge.held_at or entry.since, summary(deed))))
    return list(found.values())
