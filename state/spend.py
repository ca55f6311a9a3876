"""What a session has spent, from the totals that Claude Code reports."""

from .journal import Event
from .stored import Stored

BURN_WINDOW_S = 600
_BURN_AFTER_S = 60
_SAMPLE_S = 20
_PROCESSES_KEPT = 8


class Spend(Stored):
    """The client's own total, except that it never falls: a crash or a restart loses nothing."""

    reported_usd: float | None = None
    carried_usd: float = 0.0  # What the present process's total leaves out.
    leftover_usd: float = 0.0  # The total at the start, if it was carried over from the previous session.
    pid: int = 0

    def __init__(self, **fields: object) -> None:
        self.by_pid: dict[str, float] = {}  # Two terminals can resume one session.
        self.samples: list[list[float]] = []  # [time, total]
        super().__init__(**fields)

    @property
    def total_usd(self) -> float | None:
        return None if self.reported_usd is None else self.reported_usd + self.carried_usd

    def add(self, reading: Event) -> None:
        usd, before = reading.usd, self.total_usd
        if usd is None:
            return
        if before is None or self.reported_usd is None:
            if reading.earlier_usd and usd >= reading.earlier_usd:
                self.leftover_usd = reading.earlier_usd
        else:
            last = self.by_pid.pop(str(reading.pid), min(usd, self.reported_usd))
            if usd < last / 2:
                last = 0.0  # The client's count started again from zero.
            usd = max(usd, last)  # A small fall is a render that was overtaken by the next.
            if (reading.pid, last) != (self.pid, self.reported_usd):
                self.carried_usd = before - last
        self.pid, self.reported_usd = reading.pid, usd
        self.by_pid = dict([*self.by_pid.items(), (str(reading.pid), usd)][-_PROCESSES_KEPT:])
        self._sample(reading.t, usd + self.carried_usd)

    def _sample(self, now: float, total_usd: float) -> None:
        samples = self.samples
        if len(samples) > 1 and samples[-1][0] // _SAMPLE_S == now // _SAMPLE_S:
            samples.pop()
        samples.append([now, round(total_usd, 6)])
        while len(samples) > 1 and (samples[1][0] <= now - BURN_WINDOW_S or samples[0][0] > now):
            del samples[0]

    def burn_usd_per_hour(self, now: float) -> float | None:
        """The pace of the last ten minutes. None in the first minute, and when nothing was spent."""
        if self.samples:  # Between readings it falls once a minute: a figure that ticks draws the eye.
            now -= (now - self.samples[-1][0]) % 60
        if not self.samples or now - self.samples[0][0] < _BURN_AFTER_S:
            return None
        since = max(self.samples[0][0], now - BURN_WINDOW_S)
        spent = self.samples[-1][1] - [usd for at, usd in self.samples if at <= since][-1]
        return spent * 3600 / (now - since) if spent > 0 else None
