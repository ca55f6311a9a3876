"""Days as people type them, in the local time zone."""

import re
import time
from datetime import date, datetime, timedelta

from msgspec import Struct

from ..config.errors import CockpitError
from ..config.typed import SECONDS, seconds_in

_FIRST_YEAR, _LAST_YEAR = 1971, 5000
_NEVER = 9e11
_MONTHS = [
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


def _place_in(names: list[str], word: str) -> int | None:
    return next((at for at, name in enumerate(names) if len(word) >= 3 and name.startswith(word)), None)


def _fields_of(text: str) -> set[tuple[int | None, int, int]]:
    """Each year, month and day that the text could mean."""
    words = re.findall(r"[a-z]+|[0-9]+", re.sub(r"(?<=[0-9])(st|nd|rd|th)\b", "", text))
    if not re.fullmatch(r"[a-z0-9][a-z0-9 ,./-]{0,40}", text):
        return set()
    if re.fullmatch("[0-9]{8}", text):
        words = [text[:4], text[4:6], text[6:]]
    years = [int(word) for word in words if len(word) == 4 and word.isdigit()]
    numbers = [int(word) for word in words if len(word) <= 2 and word.isdigit()]
    months = [at + 1 for word in words if (at := _place_in(_MONTHS, word)) is not None]
    if len(years) > 1 or len(numbers + months) != 2 or len(years) + 2 != len(words) or not numbers:
        return set()
    year, (first, second) = next(iter(years), None), months + numbers
    if months or words[0] == str(year):
        return {(year, first, second)}
    orders = [(second, first)] if year and "." in text else [(first, second), (second, first)]
    return {(year, month, day) for month, day in [each for each in orders if each[0] <= 12] or orders[:1]}


def moment_named(text: str) -> date:
    """A day, or a datetime for a time ago such as `90m`. A date with no year is the latest past one."""
    word, today = text.strip().lower(), date.today()
    ago = {"today": "0d", "yesterday": "1d"}.get(word, word.removesuffix(" ago"))
    if (weekday := _place_in(_WEEKDAYS, word)) is not None:
        return today - timedelta((today.weekday() - weekday) % 7)
    try:
        if (seconds := seconds_in(ago)) is not None and seconds < time.time() - 366 * SECONDS["d"]:
            if seconds % SECONDS["d"] == 0 and ago.rstrip("s").endswith(("d", "day", "w", "week")):
                return today - timedelta(seconds=seconds)
            return datetime.fromtimestamp(int(time.time() - seconds))
        days = sorted(
            date(year or today.year - ((month, day) > (today.month, today.day)), month, day)
            for year, month, day in _fields_of(word)
            if year is None or _FIRST_YEAR <= year <= _LAST_YEAR
        )
    except ValueError as error:
        raise CockpitError(f"{text!r} is no date: {error}") from None
    if len(days) > 1:
        raise CockpitError(f"{text!r} could be {days[0]} or {days[1]}; write one of those")
    if not days:
        raise CockpitError(f"{text!r} is no date; write it as 2026-03-11, Mar 11, today, yesterday or 7d")
    return days[0]


def date_of(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def day_named(text: str) -> date:
    return date_of(moment_named(text))


def start_of(moment: date) -> float:
    is_exact = isinstance(moment, datetime)
    return (moment if is_exact else datetime(moment.year, moment.month, moment.day)).timestamp()


class Period(Struct, frozen=True):
    """Both days are included. A datetime is an exact bound."""

    since: date | None = None
    until: date | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.start >= self.end:
            raise CockpitError(f"--since {self.since} is after --until {self.until}")

    @property
    def start(self) -> float:
        return start_of(self.since) if self.since else 0.0

    @property
    def end(self) -> float:
        if self.until is None:
            return _NEVER
        return start_of(self.until if isinstance(self.until, datetime) else self.until + timedelta(1))


def month_of(day: date, billing_day: int) -> str:
    """`2026-03`, or the date on which that billing month began: at the latest, a short month's last day."""
    if billing_day <= 1:
        return day.isoformat()[:7]

    def start_in(some: date) -> date:
        last = (some.replace(day=28) + timedelta(4)).replace(day=1) - timedelta(1)
        return some.replace(day=min(billing_day, last.day))

    start = start_in(day)
    return str(start if start <= day else start_in(day.replace(day=1) - timedelta(1)))
