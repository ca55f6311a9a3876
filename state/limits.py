"""The plan's 5-hour and 7-day limits, shared by the sessions of one profile.

A session learns of the limits only with a reply, so an idle session keeps reporting an old figure.
"""

from ..config import paths
from .stored import Field, Stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..config.settings import Settings

SPANS_S = {"five_hour": 5 * 3600, "seven_day": 7 * 86400}
SHORT_NAMES = {"five_hour": "5h", "seven_day": "7d"}
LONG_NAMES = {"five_hour": "5-hour", "seven_day": "7-day"}
WINDOWS = {"5h": "five_hour", "7d": "seven_day"}  # As a budget names them.
SAME_RESET_S = 120
# As shares of the limit's span: 30 minutes of the five hours, 17 hours of the week.
_PACE_OVER = 0.1
_PACE_AFTER = 0.02


class Limit(Stored):
    percent: float = 0.0
    resets_at: float = 0.0  # 0 when unknown.
    rose_at: float = 0.0
    runs_out_at: float | None = None  # Set only if the limit runs out before it resets.

    def __init__(self, **fields: Field) -> None:
        self.samples: list[list[float]] = []  # [time, percent]
        super().__init__(**fields)

    def rise(self, percent: float, span_s: float, now: float) -> None:
        self.percent, self.rose_at = percent, now
        samples = self.samples
        if not samples or now - samples[-1][0] >= span_s * _PACE_OVER / 10:
            samples.append([now, percent])
        while len(samples) > 1 and samples[1][0] <= now - span_s * _PACE_OVER:
            del samples[0]
        since, start = samples[0]
        # Until we have watched it for a while, the pace is that of the whole window so far.
        if now - since < span_s * _PACE_AFTER or percent - start < 2:
            since, start = self.resets_at - span_s, 0
        self.runs_out_at = None
        if now - since >= span_s * _PACE_AFTER and percent > start and 10 <= percent < 100:
            out_at = now + (100 - percent) * (now - since) / (percent - start)
            self.runs_out_at = out_at if out_at < self.resets_at else None

    def runs_out_in_s(self, span_s: float, now: float) -> float | None:
        """None when the limit will last, or when nobody is keeping up that pace any more."""
        if self.runs_out_at is None or now >= min(self.runs_out_at, self.rose_at + span_s * _PACE_OVER):
            return None
        return self.runs_out_at - now

    def has_reset(self, now: float) -> bool:
        return 0 < self.resets_at <= now

    def tone(self, span_s: float, settings: "Settings", now: float) -> str:
        if self.percent >= settings.limits_danger_percent:
            return "danger"
        is_near = self.percent >= settings.limits_warn_percent or self.runs_out_in_s(span_s, now)
        return "warning" if is_near else "plain"


def was_lifted_early(before: float, percent: float, fresh: bool) -> bool:
    """Only a figure that a reply has just brought can be lower because the limit was reset."""
    return fresh and percent < before - 10


def _merged(known: Limit | None, report: list[float], fresh: bool, span_s: float, now: float) -> Limit:
    percent, resets_at = report
    if known and abs(resets_at - known.resets_at) <= SAME_RESET_S:
        if percent > known.percent or was_lifted_early(known.percent, percent, fresh):
            known.rise(percent, span_s, now)
        return known
    # A fresh reply about an earlier window that is still open comes from another account.
    if known and resets_at < known.resets_at and not (fresh and resets_at > now):
        return known
    limit = Limit(resets_at=resets_at)
    limit.rise(percent, span_s, now)
    return limit


def limit_path(profile: str, name: str) -> str:
    return f"{paths.cache_dir()}/limits/{paths.file_name(profile)}-{name}.json"


def as_reported(reported: dict[str, list[float] | None], now: float) -> dict[str, Limit]:
    """The limits as one session reports them, without what other sessions know."""
    return {
        name: _merged(None, report, False, SPANS_S[name], now) for name, report in reported.items() if report
    }


def share(
    profile: str, reported: dict[str, list[float] | None], changed: bool, fresh: bool, now: float
) -> dict[str, Limit]:
    """The best knowledge of each limit that this session reports.

    `changed` says that the report is news to the other sessions, `fresh` that a reply just brought it.
    """
    limits: dict[str, Limit] = {}
    for name, report in reported.items():
        if report:
            path = limit_path(profile, name)
            known = Limit.load(path)
            before = known and (known.percent, known.resets_at)
            limit = limits[name] = _merged(known, report, fresh, SPANS_S[name], now)
            if (changed or not known) and (limit.percent, limit.resets_at) != before:
                limit.save(path)
    return limits
