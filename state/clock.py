"""Readings of the clock on several days. A clock can be wrong, so one reading never justifies deleting."""

import time

from ..config import paths
from .stored import Stored

_DAYS = 3


class _Readings(Stored):
    days: list[float] | None = None  # The first reading on each of the last days on which we ran.


def note_reading(now: float) -> list[float]:
    """Returns the readings that are kept, oldest first.

    Readings in the future were wrong, and are dropped.
    """
    path = f"{paths.state_dir()}/history/clock.json"
    before = (_Readings.load(path) or _Readings()).days or []
    days = [at for at in before if at <= now]
    if not days or time.localtime(days[-1])[:3] != time.localtime(now)[:3]:
        days = [*days, now][-_DAYS:]
    if days != before:
        _Readings(days=days).save(path)
    return days


def is_confirmed(readings: list[float]) -> bool:
    """Whether two later days confirm that the time of the oldest reading has really passed."""
    return len(readings) == _DAYS
