"""Amounts as people type them."""

import re
from typing import Literal

from ..config.errors import CockpitError
from ..config.typed import Ambiguous, number_in

MAX_USD = 1_000_000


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
