from ...text.numbers import countdown, money, percent
from ..pill import Part, Pill, detail, value
from ..session import Session


def cache_pill(session: Session) -> Pill | None:
    """The cache's share, and when it goes cold."""
    reported = session.statusline
    parts: list[Part] = []
    if reported.context_tokens and reported.cache_read_tokens is not None:
        parts.append(value(percent(min(100, reported.cache_read_tokens * 100 / reported.context_tokens)), 3))
    expires_at = reported.cold_at(session.keeper.cache_expires_at)
    if expires_at or reported.cache_warm is False:
        left_s = (expires_at or 0) - session.now
        left = countdown(left_s) if left_s > 0 else "cold"
        when = Part(("cold in" if left_s > 0 else "", None, None, None), soft=True, room=len("cold in"))
        parts += [when, Part((left, left, left, None if parts else left), soft=True, room=len("cold"))]
        if (usd := session.keeper.cold_usd) and session.activity.state != "working":
            parts.append(detail(f"+{money(usd)}" if left_s > 0 else "", len(money(usd)) + 1))
    return Pill("plain", Part(("cache", "cache", "↯", "↯"), soft=True), *parts) if parts else None
