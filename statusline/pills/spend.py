from ...state.limits import Limit
from ...text.numbers import DURATION_CELLS, countdown, money, percent
from ..pill import MARKS, Part, Pill, detail, extra, label, value
from ..session import Session


def spend_pill(session: Session) -> Pill | None:
    """Your gateway's limit on spending."""
    reported, now = session.statusline, session.now
    limit = Limit(percent=reported.spend_percent or 0, resets_at=reported.spend_resets_at or 0)
    if reported.spend_percent is None or limit.has_reset(now):
        return None
    tone, parts = (
        limit.tone(0, session.settings, now),
        [label("spend", "spend"), value(percent(limit.percent), 3)],
    )
    if reported.spend_usd is not None and reported.spend_limit_usd:
        parts.append(detail(f"{money(reported.spend_usd)}/{money(reported.spend_limit_usd)}"))
    if limit.resets_at:
        parts += [
            Part(("resets in", "↻", None, None), soft=True),
            extra(countdown(limit.resets_at - now), DURATION_CELLS),
        ]
    return Pill(tone, *parts, value(MARKS[tone]))
