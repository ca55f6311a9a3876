from ...state.keeper_state import ShownLoop
from ...text.cells import clip
from ...text.numbers import DURATION_CELLS, clock, duration, money
from ..pill import Part, Pill, detail, extra, label, value
from ..session import Session


def _looping(loop: ShownLoop) -> Pill:
    subject = _clipped(loop.subject, 40, 28, 20, 12)
    cost = value(money(loop.cost_usd) if loop.cost_usd else "")
    agent = extra(f"({clip(loop.agent, 16)})" if loop.agent else "")
    return Pill("danger", value("↺ looping"), subject, value(f"×{loop.count}"), cost, agent)


def _clipped(text: str, *sizes: int) -> Part:
    return Part(tuple([clip(text, most) for most in sizes]), soft=False)


def activity_pill(session: Session) -> Pill | None:
    """Working, and for how long; or waiting."""
    pill = _state(session)
    if not session.collisions:
        return pill
    first, others = session.collisions[0], len(session.collisions) - 1
    file = _clipped("".join(first.paths[:1]).rpartition("/")[2], 32, 24, 16, 12)
    more = extra(f"+{first.count - 1}" if first.count > 1 else "")
    name = _clipped(first.name, 24, 20, 12, 8)
    parts = (
        value("▲ collision"),
        file,
        more,
        label("with", "·"),
        name,
        extra(f"+{others}" if others else ""),
    )
    tone = pill.tone if pill and pill.tone in ("waiting", "danger") else "warning"
    return Pill(tone, *(pill.parts if pill else ()), *parts)


def _state(session: Session) -> Pill | None:
    activity = session.activity
    elapsed = duration(session.now - activity.since)
    if session.loop and not session.keeper.is_held and activity.state not in ("waiting", "suspended"):
        return _looping(session.loop)
    if activity.state == "working" and not session.keeper.is_held:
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
