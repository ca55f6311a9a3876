"""Moments, for people and for programs."""

from datetime import UTC, datetime, timedelta


def iso(at: float | None) -> str | None:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds") if at else None


def midnight(now: float, days_on: int = 0) -> float:
    day = datetime.fromtimestamp(now).date() + timedelta(days_on)
    return datetime(day.year, day.month, day.day).timestamp()
