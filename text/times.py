"""Moments, for people and for programs."""

import time
from datetime import UTC, datetime, timedelta


def clock(at: float, now: float) -> str:
    local = time.localtime(at)
    return time.strftime("%H:%M" if local[:3] == time.localtime(now)[:3] else "%b %d %H:%M", local)


def iso(at: float | None) -> str | None:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds") if at else None


def midnight(now: float, days_on: int = 0) -> float:
    day = datetime.fromtimestamp(now).date() + timedelta(days_on)
    return datetime(day.year, day.month, day.day).timestamp()
