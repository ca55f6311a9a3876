from ...text.numbers import countdown, percent
from ..pill import Part, Pill, value
from ..session import Session


def cache_pill(session: Session) -> Pill | None:
    """How much of the last reply's input came from the cache, and how long the cache stays warm."""
    client = session.client
    parts: list[Part] = []
    if client.context_tokens and client.cache_read_tokens is not None:
        parts.append(value(percent(min(100, client.cache_read_tokens * 100 / client.context_tokens)), 3))
    expires_at = client.cache_expires_at or (None if client.cache_known else session.slow.cache_expires_at)
    if expires_at or client.cache_warm is False:
        left_s = (expires_at or 0) - session.now
        left = countdown(left_s) if left_s > 0 else "cold"
        when = Part(("cold in" if left_s > 0 else "", None, None, None), soft=True, room=len("cold in"))
        parts += [when, Part((left, left, left, None if parts else left), soft=True, room=len("cold"))]
    return Pill("plain", Part(("cache", "cache", "↯", "↯"), soft=True), *parts) if parts else None
