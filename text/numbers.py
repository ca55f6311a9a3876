"""Figures as people read them."""

import time


def money(amount: float, symbol: str = "$") -> str:
    return f"{symbol}{amount:,.2f}"


def dollars(usd: float) -> str:
    """Like `money`, but a cost above zero never reads as $0.00."""
    return "<$0.01" if 1e-9 < usd < 0.005 else money(max(0, usd))


def cost_label(usd: float | None, unpriced: int) -> str:
    """A request with no price is never drawn as free."""
    if usd is None:
        return "unpriced" if unpriced else ""
    return f"≥{dollars(usd)}" if unpriced else dollars(usd)


def exact_money(usd: float) -> str:
    """An amount that the user chose, with any decimals past the cents that they gave it."""
    return money(usd) if round(usd, 9) == round(usd, 2) else f"${usd:,.9f}".rstrip("0")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: list[str], most: int = 5) -> str:
    """Such as `a, b and 3 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def tokens(count: float) -> str:
    """`950`, `8.3k`, `141k`, `1.2M`: never more than four cells below ten million."""
    if count < 1000:
        return f"{count:.0f}"
    if count < 9950:
        return f"{count / 1000:.1f}".removesuffix(".0") + "k"
    if count < 999_500:
        return f"{count / 1000:.0f}k"
    scale, unit = (1e6, "M") if count < 999_950_000 else (1e9, "B")
    return f"{count / scale:.1f}".removesuffix(".0") + unit


def percent(share: float) -> str:
    """Whole points; only what is really full reads 100%."""
    return f"{99 if 99 < share < 100 else int(share + 0.5)}%"


DURATION_CELLS = 5


def duration(seconds: float) -> str:
    """`42s`, `4m05s`, `37m`, `2h09`, `6d4h`, `12d`: never more than DURATION_CELLS wide."""
    whole = max(0, int(seconds))
    minutes, hours, days = whole // 60, whole // 3600, whole // 86400
    if whole < 60:
        return f"{whole}s"
    if minutes < 10:
        return f"{minutes}m{whole % 60:02}s"
    if minutes < 60:
        return f"{minutes}m"
    if hours < 24:
        return f"{hours}h{minutes % 60:02}"
    return f"{days}d{hours % 24}h" if days < 10 and hours % 24 else f"{min(days, 9999)}d"


def countdown(seconds: float) -> str:
    """Time left, in whole minutes rounded up until the last one: a figure that ticks draws the eye."""
    if seconds < 60:
        return duration(seconds)
    minutes = -int(-seconds // 60)
    return f"{minutes}m" if minutes < 60 else duration(minutes * 60)


def gauge(share: float, width: int = 5) -> str:
    """A bar for a share of 0 to 100. Any share above zero fills at least one cell."""
    filled = min(width, max(share > 0, int(share * width / 100 + 0.5)))
    return "▰" * filled + "▱" * (width - filled)


def clock(at: float, now: float) -> str:
    local = time.localtime(at)
    return time.strftime("%H:%M" if local[:3] == time.localtime(now)[:3] else "%b %d %H:%M", local)
