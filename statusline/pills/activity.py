from ...text.numbers import DURATION_CELLS, clock, duration
from ..pill import Pill, detail, extra, label, value
from ..session import Session


def activity_pill(session: Session) -> Pill | None:
    """What the main conversation is doing, or how it was cut short."""
    activity = session.activity
    elapsed = duration(session.now - activity.since)
    if activity.state == "working" and not session.slow.is_held:
        return Pill("working", value("●"), extra("working"), value(elapsed, DURATION_CELLS))
    if activity.state == "waiting":
        reason = label(f"for {activity.detail}" if activity.detail == "permission" else "for you")
        return Pill("waiting", value("◆ waiting"), reason, detail(elapsed, DURATION_CELLS))
    if activity.state == "interrupted":
        return Pill("plain", value("■ interrupted"))
    if activity.state == "suspended":
        return Pill("plain", value("‖ suspended"))
    if activity.state == "limited":
        return Pill(
            "warning", value("◷ limited,"), value(f"resumes {clock(activity.resumes_at, session.now)}")
        )
    if activity.state == "failed":
        return Pill("danger", value("✗ rate limit" if activity.detail == "rate_limit" else "✗ API error"))
    return None
