"""Conversions of epoch times."""

from datetime import UTC, datetime, timedelta


def iso(at: float | None) -> str | None:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds") if at else None


def midnight(now: float, days_on: int = 0) -> float:
    day = datetime.fromtimestamp(now).date() + timedelta(days_on)
    return datetime(day.year, day.month, day.day).timestamp()


def period_around(now: float, period: str) -> tuple[float, float]:
    """The start and the end of the local `day`, `week` (from Monday) or `month`."""
    day = datetime.fromtimestamp(now)
    month_days = ((day.replace(day=28) + timedelta(4)).replace(day=1) - timedelta(1)).day
    before, length = {"day": (0, 1), "week": (day.weekday(), 7), "month": (day.day - 1, month_days)}[period]
    return midnight(now, -before), midnight(now, length - before)
