"""Numbers and lengths of time as people type them, in any country's way."""

import re

SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_UNITS = {
    "ms": "ms",
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), "s"),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), "m"),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), "h"),
    **dict.fromkeys(("d", "day", "days"), "d"),
    **dict.fromkeys(("w", "week", "weeks"), "w"),
}
_LONGEST = 40


class Ambiguous(ValueError):
    """A number that can be read in two ways. The message names both."""


def _readings(text: str) -> tuple[float | None, float | None]:
    """The number if its last separator is the decimal sign, and if all separators group thousands."""
    decimal = grouped = None
    whole, sign, fraction = text.rpartition("," if text.rfind(",") > text.rfind(".") else ".")
    in_groups = r"[0-9]{1,3}(?:([., '_\xa0\u202f])[0-9]{3})(?:\1[0-9]{3})*"
    if sign and sign not in whole and re.fullmatch(f"[0-9]*|{in_groups}", whole):
        digits = re.sub(r"\D", "", whole)
        decimal = (
            float(f"0{digits}.{fraction}") if re.fullmatch("[0-9]*", fraction) and text != sign else None
        )
    if re.fullmatch(f"[0-9]+|{in_groups}", text):
        grouped = float(re.sub(r"\D", "", text))
    return decimal, grouped


def number_in(text: str, high: float, has_fine_decimals: bool = False) -> float | None:
    """None if `text` is no number. `1.085` counts as a decimal only where such values are usual."""
    if len(text := text.strip()) > _LONGEST:
        return None
    decimal, grouped = _readings(text)
    if decimal is None or grouped is None:
        return grouped if decimal is None else decimal
    if text.endswith(",000") and text[0] != "0":
        return grouped
    if grouped > high or ("." in text and (has_fine_decimals or text[0] == "0")):
        return decimal
    raise Ambiguous(f"{text!r} could be {decimal:g} or {grouped:.0f}; write one of those")


def seconds_in(text: str) -> float | None:
    """The seconds in `90m`, `1.5h`, `1h30` or `2 days`. None for other text, or if no unit is named."""
    text = text.strip().lower()
    if len(text) > _LONGEST or not re.fullmatch(r"(?:[0-9.,]+ ?[a-z]+ ?)+[0-9]*", text):
        return None
    total, unit = 0.0, ""
    for digits, word in re.findall(r"([0-9.,]+) ?([a-z]*)", text):
        unit = _UNITS.get(word, "") if word else {"h": "m", "m": "s"}.get(unit, "")
        if not unit or (count := number_in(digits, float("inf"))) is None:
            return None
        total += count * SECONDS[unit]
    return total


def minutes_of_day(text: str) -> float | None:
    """The minutes since midnight of a time such as `22:00`, `7.30`, `22`, `14:30:05` or `10pm`."""
    found = re.fullmatch(
        r"([0-9]{1,2})(?:[:.h]([0-5][0-9]))?(?::([0-5][0-9]))? ?([ap])?(?(4)m)", text.strip().lower()
    )
    if not found or (found[4] and not 1 <= int(found[1]) <= 12):
        return None
    hour = int(found[1]) % 12 + 12 * (found[4] == "p") if found[4] else int(found[1])
    minutes = hour * 60 + int(found[2] or 0) + int(found[3] or 0) / 60
    return minutes if minutes <= 24 * 60 else None
