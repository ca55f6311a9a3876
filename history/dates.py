"""Days as people type them, in the local time zone."""

import re
from datetime import date, datetime, timedelta

from msgspec import Struct

from ..config.errors import CockpitError

_FIRST_YEAR, _LAST_YEAR = 1971, 5000


def day_named(text: str) -> date:
    word, today = text.strip().lower(), date.today()
    ago = {"today": "0d", "yesterday": "1d"}.get(word, word)
    try:
        if re.fullmatch(r"[0-9]{1,4}d", ago):
            return today - timedelta(int(ago[:-1]))
        if (
            re.fullmatch(r"[0-9]{4}(-?)[0-9]{2}\1[0-9]{2}", word)
            and _FIRST_YEAR <= int(word[:4]) <= _LAST_YEAR
        ):
            return date.fromisoformat(word)
    except ValueError as error:
        raise CockpitError(f"{text!r} is no date: {error}") from None
    raise CockpitError(f"{text!r} is no date; write it as 2026-03-11, 20260311, today, yesterday or 7d")


def start_of(day: date) -> float:
    return datetime(day.year, day.month, day.day).timestamp()


class Period(Struct, frozen=True):
    """Both days are in it."""

    since: date | None = None
    until: date | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise CockpitError(f"--since {self.since} is after --until {self.until}")

    @property
    def start(self) -> float:
        return start_of(self.since) if self.since else 0.0

    @property
    def end(self) -> float:
        return start_of(self.until + timedelta(1)) if self.until else 1e12


def month_of(day: date, billing_day: int) -> str:
    """`2026-03`, or with a billing day the date on which that month began. A short month has it last."""
    if billing_day <= 1:
        return day.isoformat()[:7]

    def start_in(some: date) -> date:
        last = (some.replace(day=28) + timedelta(4)).replace(day=1) - timedelta(1)
        return some.replace(day=min(billing_day, last.day))

    return (
        start_in(day) if start_in(day) <= day else start_in(day.replace(day=1) - timedelta(1))
    ).isoformat()
