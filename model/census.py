"""Meters the sessions that it is given and all their kin, and sorts them into crews."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from ..config import paths
from ..config.prices import Prices
from ..sources.team_files import Config, usual_name
from ..sources.transcripts.places import session_id_of
from ..state.files import modified_at
from .crew import Crew, connected
from .kin import Kin, locate, unheard_teammate
from .known import Known, journalled_ids
from .meter import Meter
from .session import Session

_LOOK_S = 1.0
_ARRIVES_WITHIN_S = 20  # A teammate's first row, or the other hook of a `/clear`.


@dataclass
class _Search:
    signs: object = None
    since: float = 0.0
    at: float = 0.0


class Census:
    def __init__(self, prices: Prices, detailed: bool = False) -> None:
        """With `detailed`, even a session whose account is closed is read, for its agents."""
        self.meters: dict[str, Meter] = {}
        self.configs: dict[str, Config] = {}  # By the id of the session that leads.
        self.crews: list[Crew] = []
        self.kin = Kin()
        self._prices, self._detailed = prices, detailed
        self._searches: dict[str, _Search] = {}
        self._is_sorted = True

    def include(self, known: Known, session: Session | None = None, is_live: bool = False) -> Meter:
        meter = self.meters.get(known.id)
        if meter is None:
            meter = self.meters[known.id] = Meter(known, self._prices, session)
            self._is_sorted = False
        if is_live:
            meter.move_to(known)
            meter.account.closed = ""
        return meter

    def include_since(self, at: float, profiles: list[str], now: float, but: Collection[str] = ()) -> None:
        """Every session that has done anything since, with hooks or without."""
        for name in journalled_ids():
            if name not in self.meters and name not in but and modified_at(paths.journal(name)) >= at:
                self.include(locate(name, paths.profile()))
        for profile in profiles:
            for path, written_at in self.kin.transcripts(profile, now):
                name = session_id_of(path)
                if written_at >= at and name not in self.meters and name not in but:
                    self.include(locate(name, profile, path))

    def forget(self, crew: Crew) -> None:
        for meter in crew.meters:
            del self.meters[meter.id]
            self._searches.pop(meter.id, None)
            self.configs.pop(meter.id, None)
        self.crews = [each for each in self.crews if each is not crew]

    def crew_of(self, session_id: str) -> Crew:
        return next(crew for crew in self.crews if crew.has(session_id))

    def refresh(self, now: float, patience_s: float = math.inf, thorough: bool = True) -> None:
        """Unless `thorough`, closed accounts are not looked at."""
        done = set[str]()
        while waiting := [meter for meter in self.meters.values() if meter.id not in done]:
            for meter in waiting:
                done.add(meter.id)
                is_due = thorough or not meter.account.closed or meter.id not in self._searches
                if not meter.session and (self._detailed or (is_due and not meter.is_closed())):
                    meter.open(now, patience_s)
                meter.refresh(now, patience_s)
                self._search(meter, now)
        if not self._is_sorted:
            groups = connected(self.meters.values(), lambda each: (*each.account.chain, *each.account.kin))
            self.crews, self._is_sorted = list(map(Crew, groups)), True

    def _search(self, meter: Meter, now: float) -> None:
        """Looks for its kin while any may be arriving."""
        account, session = meter.account, meter.session
        is_first, search = meter.id not in self._searches, self._searches.setdefault(meter.id, _Search())
        if is_first:
            for name in {*account.chain, *account.kin} - self.meters.keys():
                self.include(locate(name, account.profile))
        if session is None:
            return
        book, before = session.transcripts.book, self.configs.get(meter.id)
        signs = (
            meter.readings.born_of,
            len(meter.readings.clears),
            account.team,
            len(book.teammates),
            bool(book.requests),
            before,
        )
        if signs == search.signs and abs(now - search.at) < _LOOK_S:
            return
        search.since = search.since if signs == search.signs else now
        search.signs, search.at = signs, now
        config = None if account.team else self.kin.config_of(meter)
        self.configs.pop(meter.id, None)
        if config:
            self.configs[meter.id] = config
            if config.name not in account.leads:
                account.leads.append(config.name)
        if is_first or abs(now - search.since) < _ARRIVES_WITHIN_S:
            self._link_kin(meter, config, is_first, now)

    def _link_kin(self, meter: Meter, config: Config | None, is_first: bool, now: float) -> None:
        account = meter.account
        for name in self.kin.through_clears(meter):
            self._link(meter, self._meter_of(name, account.profile), is_chain=True)
        if account.team and not (account.kin and meter.known.pid):
            leads = (
                each.id
                for each in self.meters.values()
                if account.team in (*each.account.leads, usual_name(each.id)) and each is not meter
            )
            if name := next(leads, "") or self.kin.lead_of(meter, now):
                self._link(meter, lead := self._meter_of(name, account.profile))
                if not meter.known.pid and (known := unheard_teammate(meter, lead, now)):
                    meter.move_to(known)
        elif not account.team and (
            is_first
            or (config and config.members)
            or (meter.session and meter.session.transcripts.book.teammates)
        ):
            for known in self.kin.teammates(meter, config, now):
                self._link(meter, self.include(known))

    def _meter_of(self, session_id: str, profile: str) -> Meter:
        return self.meters.get(session_id) or self.include(locate(session_id, profile))

    def _link(self, one: Meter, other: Meter, is_chain: bool = False) -> None:
        for meter, name in ((one, other.id), (other, one.id)):
            links = meter.account.chain if is_chain else meter.account.kin
            if name not in links and name != meter.id:
                links.append(name)
                self._is_sorted = False
