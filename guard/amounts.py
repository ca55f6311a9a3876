"""Amounts as people type them."""

import re
from typing import Literal

from ..config.errors import CockpitError
from ..config.typed import Ambiguous, number_in
from .rules import Scope

MAX_USD = 1_000_000
_PERIODS: dict[str, Scope] = {
    "session": "each",
    **dict.fromkeys(("day", "d", "daily"), "daily"),
    **dict.fromkeys(("week", "w", "wk", "weekly"), "weekly"),
    **dict.fromkeys(("month", "mo", "monthly"), "monthly"),
}


def _number(text: str, high: float) -> float | None:
    try:
        return number_in(text, high)
    except Ambiguous as error:
        raise CockpitError(f"the amount {error}") from None


def parse_usd(text: str) -> float:
    usd = _number(re.sub(r"^(?:usd|(?:us)?\$)|(?:\$|usd|dollars?)$", "", text.strip().lower()), MAX_USD)
    if usd is None or not 0 < usd <= MAX_USD:
        # An unquoted $10 reaches us as 0, and $5 as nothing.
        hint = " (a shell reads $10 as a variable: leave the $ out)" if text.strip() in ("", "0") else ""
        raise CockpitError(
            f"the amount must be dollars above 0 and up to {MAX_USD:,}, such as 10 or 10.50, "
            f"not {text[:50]!r}{hint}"
        )
    return usd


def parse_window(text: str) -> Literal["5h", "7d"]:
    window = text.partition(":")[0].strip().lower()
    if window in ("5h", "7d"):
        return window
    raise CockpitError(f"the plan's limits are 5h and 7d, not {text!r}")


def parse_points(text: str) -> float:
    points = _number(text.strip().removesuffix("%"), 100)
    if points is None or not 0 < points <= 100:
        raise CockpitError(f"a share of a limit is above 0 and up to 100, as in 5h:90, not {text!r}")
    return points


def parse_limit(text: str) -> tuple[str, float]:
    return parse_window(text), parse_points(text.partition(":")[2] or text)


def split_budget(text: str) -> tuple[str, dict[str, bool | str]]:
    """`20/day` or `80% 7d`: the amount, and the flag for which the rest stands."""
    text = text.strip().lower()
    if limit := re.fullmatch(r"(5h|7d) *: *(.+)", text):
        return limit[2], {"limit": limit[1]}
    amount, *period = re.split(
        r" *(?:/| per | a | each ) *| +(?=daily|weekly|monthly|5h|7d)", text, maxsplit=1
    )
    if not period:
        return amount, {}
    if amount.endswith("%"):
        return amount, {"limit": parse_window("7d" if _PERIODS.get(period[0]) == "weekly" else period[0])}
    if period[0] not in _PERIODS:
        raise CockpitError(
            f"a budget is for a session, a day, a week or a month, as in 20/day, not {text[:50]!r}"
        )
    return amount, {_PERIODS[period[0]]: True}


def parse_budget(text: str) -> tuple[float, dict[str, bool | str]]:
    """`5`, `20/day` or `80%`: the amount, and the flag for its scope if the text names one."""
    amount, named = split_budget(text)
    if amount.endswith("%") or "limit" in named:
        return parse_points(amount), named or {"limit": "5h"}
    return parse_usd(amount), named
