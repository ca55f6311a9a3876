"""The one guard. The keeper gives it a turn several times a second, for as long as there are orders."""

from collections.abc import Collection
from contextlib import suppress

from ..alerts.budgets import tell
from ..config import paths
from ..config.errors import CockpitError
from ..config.prices import Prices
from ..model.meter import Meter
from ..model.roster import Member, Roster
from ..state import files, holds
from ..state.log import log
from ..state.slow import Gauge
from . import actions
from .flags import Flags
from .memory import Keeping, Stop
from .orders import Orders, keep_last_good, orders_in_force
from .reach import Obstacles
from .standings import Cause, Standing, causes, standings
from .stopper import Stopper
from .survey import Survey
from .warnings import warn

_READ_S = 0.1  # Of each session's agents, in one turn.
_SETTLE_S = 1.0


class Guard:
    def __init__(self, prices: Prices) -> None:
        self._survey, self._flags, self._keeping = Survey(prices), Flags(), Keeping()
        self.prices, self._memory = prices, self._keeping.memory
        self._orders: Orders | None = None
        self._stamp: object = ()
        self._damage, self._obstacles = "", Obstacles()
        self._stoppers: dict[str, Stopper] = {}
        self._settled_at = 0.0
        self.is_busy = False  # A session may be spending, or a stop is under way.
        self.has_sessions = False

    @property
    def is_done(self) -> bool:
        """Whether the last order is gone, and all that it held is released."""
        return self._stamp is None and not self._memory.stops

    def gauge_of(self, session_id: str) -> Gauge | None:
        gauge = self._memory.gauge_of(session_id)
        if self._damage:
            gauge = gauge or Gauge()
            gauge.is_damaged = True
            if self._orders is None and not gauge.is_held:
                gauge.obstacle = "budgets.json is damaged"
        return gauge

    def _read_orders(self) -> Orders | None:
        """While the file is damaged, the last good ones stand."""
        if (stamp := files.stamp(paths.budgets_file())) != self._stamp:
            self._stamp, (orders, self._damage) = stamp, orders_in_force()
            self._orders = orders or self._orders
            if self._damage:
                log("budget", self._damage)
            elif orders:
                with suppress(CockpitError, OSError):  # The file may have been edited by hand.
                    keep_last_good(orders)
        return self._orders

    def round(self, heard: Collection[str], now: float) -> None:
        if (orders := self._read_orders()) is None:
            self.has_sessions = bool(holds.flag_names())
            return
        census, memory = self._survey.census, self._memory
        self._survey.refresh(orders, now, heard, _READ_S)
        sessions = [meter.session for meter in census.meters.values() if meter.session]
        is_read = not any(session.transcripts.unread for session in sessions)
        found = list(standings(orders, census.crews, memory.limits, now))
        holding = causes(orders, found, census.crews)
        # Until all is read, the spend may be higher than we know.
        self._flags.set(holding, may_release=is_read)
        self._obstacles.refresh(orders.revision, found, now)
        obstacles = self._obstacles.by_session
        if is_read:
            warn(found, memory.warned, orders, obstacles)
        self._stop(holding, is_read, now)
        gauges = _gauges(found, holding, memory.stops, obstacles)
        memory.gauges = {name: vars(gauge) for name, gauge in gauges.items()}
        memory.revision = orders.revision if is_read else memory.revision
        self._keeping.save()
        if abs(now - self._settled_at) >= _SETTLE_S:
            self._settled_at = now
            self._survey.settle(orders, now, heard)
        live = [session for session in sessions if session.alive]
        held = {
            stop.session for stop in memory.stops.values() if stop.outcomes is not None and not stop.passes
        }
        self.has_sessions = bool(live or memory.stops) or orders.await_sessions
        self.is_busy = (
            not is_read
            or len(held) < len(memory.stops)
            or any((each.is_working or each.activity.agents) and each.id not in held for each in live)
        )

    def _stop(self, holding: list[Cause], may_release: bool, now: float) -> None:
        stops, by_client = self._memory.stops, dict[str, tuple[Meter, list[Cause]]]()
        for cause in holding:
            for meter in cause.clients:
                by_client.setdefault(_client_key(meter), (meter, []))[1].append(cause)
        if not by_client and not stops:
            return
        waiters, rosters = holds.waiters(now), dict[str, Roster]()

        def members_of(meter: Meter) -> list[Member]:
            crew = self._survey.census.crew_of(meter.id)
            roster = rosters.get(crew.id) or rosters.setdefault(
                crew.id, Roster(self._survey.census, crew, waiters)
            )
            return [each for each in roster.members if each.meter and each.meter.known.pid == meter.known.pid]

        for key, (meter, own) in by_client.items():
            is_new = key not in stops
            stop = stops.setdefault(key, Stop(meter.id, meter.known.pid, now, acted_at=now))
            stop.session, stop.reason, stop.release = meter.id, own[0].reason, own[0].release
            stopper = self._stoppers.setdefault(key, Stopper(stop, meter, self._keeping.save))
            stopper.meter = meter
            if is_new:
                stopper.note_start(members_of(meter), now)
                outcome = f"not held: {stop.obstacle}" if stop.passes else "held at its next step"
                actions.record("hold", stop.reason, f"{outcome}. To go on: {stop.release}", [meter.id])
                if own[0].is_pause and meter.session:  # A budget's last warning says the same.
                    tell(f"paused. To go on: {stop.release}", [meter.session], on_desktop=False, rings=False)
            if stopper.is_key_due(own, waiters, now):
                stopper.send_key(own, waiters, now)
            elif stop.outcomes is None or abs(now - self._settled_at) >= _SETTLE_S:
                stopper.check(members_of(meter), any(each.action == "terminate" for each in own), now)
        for key in stops.keys() - by_client.keys() if may_release else ():
            stop, stopper = stops[key], self._stoppers.get(key)
            if stopper and stop.resume_command and stopper.meter.id in self._survey.census.meters:
                if stop.outcomes is None:  # Whoever gave the order waits to hear of it.
                    stopper.check(members_of(stopper.meter), False, now)
                if abs(now - stop.acted_at) < 3 * _SETTLE_S:
                    continue
            if stopper and stopper.meter.is_alive:
                actions.record("release", "nothing holds it any more", "it goes on", [stop.session])
            del stops[key]
            self._stoppers.pop(key, None)


def _client_key(meter: Meter) -> str:
    return str(meter.known.pid or meter.id)


def _gauges(
    found: list[Standing], holding: list[Cause], stops: dict[str, Stop], obstacles: dict[str, str]
) -> dict[str, Gauge]:
    """For each live session, its hold, or else the budget that is nearest to its end."""
    nearest = sorted((each for each in found if each.used is not None), key=lambda each: each.percent)
    gauges = {meter.id: standing.gauge() for standing in nearest for meter in standing.live}
    for name in filter(obstacles.get, obstacles):
        gauges.setdefault(name, Gauge()).obstacle = obstacles[name]
    for cause in reversed(holding):
        for meter in cause.clients:
            gauge = gauges.setdefault(meter.id, Gauge())
            gauge.reason, gauge.release = cause.brief, cause.release
            stop = stops[_client_key(meter)]
            gauge.passes, gauge.held_at, gauge.obstacle = stop.passes, stop.since, stop.obstacle
    return gauges
