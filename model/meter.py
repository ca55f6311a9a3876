"""Keeps one session's account up to date. Nothing that happens to its files lowers it."""

import math
from collections import defaultdict

from msgspec.structs import astuple

from ..config import paths
from ..config.prices import Prices
from ..state import files
from .accounts import Account, Sums, load_account, save_account
from .book import Key
from .known import Known
from .money import copied_requests
from .readings import Readings, day_of
from .session import Session


class Meter:
    def __init__(self, known: Known, prices: Prices, session: Session | None = None) -> None:
        self.id, self._known, self._prices = known.id, known, prices
        self.account = load_account(known.id) or Account(known.id)
        self.readings = Readings(known.id)
        self.session = session  # None while the stored account is all that is needed.
        self._counted = 0
        self._saved = repr(self.account)

    @property
    def known(self) -> Known:
        return self.session.cached.known if self.session else self._known

    @property
    def is_alive(self) -> bool:
        return bool(self.session and self.session.alive)

    def _files(self) -> str:
        return repr((files.stamp(self.known.transcript), files.stamp(paths.journal(self.id))))

    def is_closed(self) -> bool:
        return self.account.closed == self._files() and self.account.prices == self._prices.fingerprint

    def open(self, now: float, patience_s: float = math.inf) -> Session:
        self.session = self.session or Session(self._known, self._prices, now, patience_s)
        return self.session

    def close(self) -> None:
        """For a session whose whole team has ended. It frees the memory."""
        if self.session and not self.session.transcripts.unread:
            self.account.closed = self._files()
            self._known = self.known
            self.session = None
            self._counted = 0
            self.save()

    def move_to(self, known: Known) -> None:
        if self.session and known.pid and known.pid != self.known.pid:
            self.session.cached.move_to(known)
        elif not self.session:
            self._known = known

    def save(self) -> None:
        if (present := repr(self.account)) != self._saved:
            save_account(self.account)
            self._saved = present

    def refresh(self, now: float, patience_s: float = math.inf) -> None:
        session = self.session
        if session is None:
            return
        session.refresh(now, patience_s)
        if session.version != self._counted:
            self._counted = session.version
            self._describe(session)
            self._count(session)

    def _describe(self, session: Session) -> None:
        account, known, main = self.account, self.known, session.transcripts.main
        account.closed, account.profile = "", known.profile
        account.transcript = known.transcript or account.transcript
        account.project = session.project or account.project
        birth = self.readings.catch_up().birth
        starts = (
            account.started_at,
            birth and birth.t,
            *(each.at for each in main.stretches[:1]),
            known.since,
        )
        account.started_at = min((at for at in starts if at), default=0.0)
        process = session.cached.process
        name, _, team = (process.option("--agent-id") if process else "").partition("@")
        account.team, account.name = main.team or team or account.team, main.name or name or account.name
        launched = (call.task_id.partition("@")[2] for call in session.transcripts.book.teammates)
        started = (file.meta.team for file in session.transcripts.agents.values())
        account.has_teammates |= bool(session.transcripts.book.teammates) or any(
            file.meta.teammate for file in session.transcripts.agents.values()
        )
        if not account.team:
            account.leads = [name for name in dict.fromkeys([*account.leads, *launched, *started]) if name]

    def _copies(self, session: Session) -> set[Key]:
        """The requests that a fork took along. They were paid for in the session before."""
        book, main, birth = session.transcripts.book, session.transcripts.main, self.readings.birth
        if birth and birth.cause in ("startup", "clear"):
            return set()
        if birth and birth.cause == "fork":
            return {key for key, request in book.requests.items() if request.at < birth.t}
        return copied_requests(main)

    def _recorded_by_day(self, session: Session, copies: set[Key]) -> defaultdict[str, Sums]:
        book, days = session.transcripts.book, defaultdict[str, Sums](Sums)
        spent = [(minute * 60, usd, guessed) for minute, (usd, guessed) in book.by_minute.items()]
        copied = (book.requests[key] for key in copies if key in book.requests)
        spent += [(each.at, -each.tally.usd, -each.tally.guessed_usd) for each in copied]
        names: dict[int, str] = {}  # Every time zone is a whole number of quarters of an hour.
        for at, usd, guessed in spent:
            sums = days[names.get(int(at // 900)) or names.setdefault(int(at // 900), day_of(at))]
            sums.recorded_usd += usd
            sums.guessed_usd += guessed
        return days

    def _count(self, session: Session) -> None:
        account, readings, money = self.account, self.readings, session.money
        main = session.transcripts.main
        copies = self._copies(session)
        days = self._recorded_by_day(session, copies)
        is_fork = bool(copies) or readings.born_of == "fork"
        leftover = readings.leftover_usd
        reported, saved = (readings.spend.total_usd or 0) - leftover, (main.saved_usd or 0) - leftover
        if readings.first_day:
            # Its first total may be of earlier days, or a fork's inheritance. Then the transcripts decide.
            is_past = is_fork or any(day < readings.first_day for day in days)
            days[readings.first_day].client_usd += 0 if is_past else readings.first_usd - leftover
            for day, usd in readings.rises.items():
                days[day].client_usd += usd
        else:
            reported = money.recorded_usd
            for sums in days.values():
                sums.client_usd = sums.recorded_usd
        if saved > reported and (readings.first_day or not is_fork):  # What only its last word has.
            days[day_of(main.saved_at or account.started_at)].client_usd += saved - reported

        self._keep(session, Sums(max(reported, saved), money.recorded_usd, money.guessed_usd), days)

    def _keep(self, session: Session, total: Sums, days: dict[str, Sums]) -> None:
        """Takes in what the files say now. Only a change of prices lowers what the account had."""
        account, requests = self.account, len(session.transcripts.book.requests)
        if not session.transcripts.unread:
            if requests < account.requests:
                account.lost_usd = max(account.lost_usd, account.total.recorded_usd - total.recorded_usd)
                account.lost_guessed_usd = max(
                    account.lost_guessed_usd, account.total.guessed_usd - total.guessed_usd
                )
            elif (
                account.prices != self._prices.fingerprint and not account.lost_usd + account.lost_guessed_usd
            ):
                account.total = _by_the_client(account.total)
                account.days = {day: _by_the_client(sums) for day, sums in account.days.items()}
            account.requests, account.prices = requests, self._prices.fingerprint
        total.recorded_usd += account.lost_usd
        total.guessed_usd += account.lost_guessed_usd
        before, last_day = account.total, max(days, default="")
        account.total = _at_least(total, before)
        known = account.unknown_models if account.lost_guessed_usd else []
        account.unknown_models = sorted({*known, *session.money.unpriced_models})
        for day, sums in days.items():
            kept = account.days.get(day) or Sums()
            # The last day's own sum lacks what was lost, so it rises as the total does.
            if day == last_day and account.lost_usd:
                kept.recorded_usd += max(0, total.recorded_usd - before.recorded_usd)
            if day == last_day and account.lost_guessed_usd:
                kept.guessed_usd += max(0, total.guessed_usd - before.guessed_usd)
            account.days[day] = _at_least(sums, kept)


def _by_the_client(sums: Sums) -> Sums:
    """What no price of ours went into."""
    return Sums(0.0 if math.isclose(sums.client_usd, sums.recorded_usd) else sums.client_usd)


def _at_least(sums: Sums, floor: Sums) -> Sums:
    return Sums(*map(max, astuple(sums), astuple(floor)))
