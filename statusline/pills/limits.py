from ...state.limits import SHORT_NAMES, SPANS_S
from ...text.numbers import DURATION_CELLS, countdown, percent
from ..pill import MARKS, Part, Pill, detail, label, value
from ..session import Session


def five_hour_pill(session: Session) -> Pill | None:
    """The plan's 5-hour limit."""
    return _limit_pill(session, "five_hour")


def seven_day_pill(session: Session) -> Pill | None:
    """The plan's 7-day limit."""
    return _limit_pill(session, "seven_day")


def _limit_pill(session: Session, name: str) -> Pill | None:
    """The share used, the time to its reset, and a warning if the present pace ends it sooner."""
    limit, title, now = session.limits.get(name), SHORT_NAMES[name], session.now
    if limit is None:
        return None
    if limit.has_reset(now):
        return Pill("plain", label(title, title), value("reset"))
    out_in_s = limit.runs_out_in_s(SPANS_S[name], now)
    tone = limit.tone(SPANS_S[name], session.settings, now)
    parts = [label(title, title), value(percent(limit.percent), 3)]
    if limit.resets_at:
        parts += [
            Part(("resets in", "↻", "↻", None), soft=True),
            detail(countdown(limit.resets_at - now), DURATION_CELLS),
        ]
    mark = MARKS[tone]
    if limit.runs_out_at:  # The warning lapses with time alone, so its room is kept.
        warning = f"{mark} out in {countdown(out_in_s)}" if out_in_s else mark
        parts.append(value(warning, len("▲▲ out in ") + DURATION_CELLS))
    else:
        parts.append(value(mark))
    return Pill(tone, *parts)
