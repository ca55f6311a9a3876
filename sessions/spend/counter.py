"""Keeps one session's account up to date. Losing or cutting the session's files never lowers the account."""

import math
from collections import defaultdict

from msgspec.structs import astuple, replace

from ...config import paths
from ...config.prices import Prices
from ...state import files
from ..detail.requests import Requests
from ..detail.session import SessionDetail
from ..detail.subtotal import Subtotal
from ..ref import SessionRef
from .reported import ReportedSpend, day_of
from .store import Account, Sums, account_path, load_account, save_account


class SpendCounter:
    def __init__(
        self, ref: SessionRef, prices: Prices, session: SessionDetail | None = None, lean: bool = False
    ) -> None:
        """With `lean`, the session that it opens keeps little more than the account and the guard need."""
        self.id, self._ref, self._prices, self._is_lean = ref.id, ref, prices, lean
        self.account = load_account(ref.id) or Account(ref.id)
        self.reported = ReportedSpend(ref.id)
        self.session = session  # None while the stored account is all that is needed.
        self._requests: Requests | None = None  # The requests that were last counted.
        self._counted = 0
        self._saved = repr(self.account)

    @property
    def ref(self) -> SessionRef:
        return self.session.watcher.ref if self.session else self._ref

    @property
    def is_read(self) -> bool:
        return not (self.session and self.session.transcripts.unread)

    @property
    def is_alive(self) -> bool:
        return bool(self.session and self.session.alive)

    def _files(self) -> str:
        return repr((files.stamp(self.ref.transcript), files.stamp(paths.journal(self.id))))

    def is_closed(self) -> bool:
        return self.account.closed == self._files() and self.account.prices == self._prices.fingerprint

    def open(self, now: float, patience_s: float = math.inf) -> SessionDetail:
        self.session = self.session or SessionDetail(self._ref, self._prices, now, patience_s, self._is_lean)
        return self.session

    def close(self) -> None:
        """Saves the account and frees the memory, once the session's whole group has ended."""
        if self.session and not self.session.transcripts.unread:
            self.account.closed = self._files()
            self._ref, self.session, self._counted, self._requests = self.ref, None, 0, None
            self.save()

    def move_to(self, ref: SessionRef) -> None:
        if self.session and ref.pid and ref.pid != self.ref.pid:
            self.session.watcher.locate(ref)
        elif not self.session:
            self._ref = ref

    def save(self) -> None:
        if (present := repr(self.account)) != self._saved:
            save_account(self.account)
            self._saved = present

    def refresh(self, now: float, patience_s: float = math.inf) -> None:
        if not (session := self.session):
            return
        session.refresh(now, patience_s)
        if session.version != self._counted:
            self._counted = session.version
            self._describe(session)
            self._count(session)

    def _describe(self, session: SessionDetail) -> None:
        account, ref, main = self.account, self.ref, session.transcripts.main
        account.closed, account.profile = "", ref.profile
        account.transcript = ref.transcript or account.transcript
        account.project = session.project or account.project
        birth = self.reported.catch_up().birth
        starts = (account.started_at, birth and birth.t, *(each.at for each in main.runs[:1]), ref.since)
        account.started_at = min((at for at in starts if at), default=0.0)
        watcher, teammates = session.watcher, session.transcripts.tool_calls.teammates
        account.team = main.team or watcher.team or account.team
        account.name = main.name or watcher.teammate or account.name
        agents = [file.info for file in session.transcripts.agents.values()]
        account.has_teammates |= bool(teammates) or any(agent.teammate for agent in agents)
        if not account.team:
            teams = [call.task_id.partition("@")[2] for call in teammates] + [agent.team for agent in agents]
            account.leads = [name for name in dict.fromkeys(account.leads + teams) if name]

    def _copies(self, session: SessionDetail) -> Subtotal | None:
        """The requests that a fork took along. They were paid for in the session before."""
        birth, requests = self.reported.birth, session.transcripts.requests
        if birth and birth.cause in ("startup", "clear"):
            return None
        if birth and birth.cause == "fork":
            return requests.subtotal(("before", birth.t), lambda _, at: at < birth.t)
        return session.transcripts.copied()

    def _recorded_by_day(self, session: SessionDetail, copies: Subtotal | None) -> defaultdict[str, Sums]:
        days = defaultdict[str, Sums](Sums)
        for subtotal, sign in ((session.transcripts.requests.whole, 1), (copies, -1)):
            for day in subtotal.days if subtotal else ():
                sums = days[day_of(day.at)]
                sums.recorded_usd += day.usd * sign
                sums.guessed_usd += day.guessed_usd * sign
        return days

    def _count(self, session: SessionDetail) -> None:
        account, reported, cost = self.account, self.reported, session.cost
        main = session.transcripts.main
        copies = self._copies(session)
        days = self._recorded_by_day(session, copies)
        is_fork = bool(copies and copies.requests) or reported.born_of == "fork"
        leftover = reported.leftover_usd
        total_usd, saved = (reported.spend.total_usd or 0) - leftover, (main.saved_usd or 0) - leftover
        if reported.first_day:
            # The first total may be of earlier days, or a fork's inheritance. Then the transcripts decide.
            # A fork's status line runs before its first hook, when nothing shows yet that it is one.
            is_past = is_fork or not (reported.birth or days) or any(day < reported.first_day for day in days)
            days[reported.first_day].client_usd += 0 if is_past else reported.first_usd - leftover
            for day, usd in reported.rises.items():
                days[day].client_usd += usd
        else:
            total_usd = cost.recorded_usd
            for sums in days.values():
                sums.client_usd = sums.recorded_usd
        if saved > total_usd and (reported.first_day or not is_fork):  # Only the saved total has it.
            days[day_of(main.saved_at or account.started_at)].client_usd += saved - total_usd
        self._keep(session, Sums(max(total_usd, saved), cost.recorded_usd, cost.guessed_usd), days)

    def _note_losses(self, requests: Requests) -> None:
        """Finds what the transcripts once had and now lack. A file that is put back is not counted again."""
        account, every = self.account, requests.by_key.values()
        if requests is not self._requests:  # Only a new reading can lack anything.
            self._requests, until = requests, account.last_at or files.modified_at(account_path(self.id))
            is_short = bool(account.requests) and sum(each.at <= until for each in every) < account.requests
            if is_short or (not account.lost_until and account.lost_usd + account.lost_guessed_usd):
                account.lost_until, account.before_loss = until, replace(account.total)
        if lost_until := account.lost_until:
            left = requests.subtotal(("until", lost_until), lambda _, at: at <= lost_until)
            had = account.before_loss
            account.lost_usd = max(0.0, round(had.recorded_usd - left.usd, 9))
            account.lost_guessed_usd = max(0.0, round(had.guessed_usd - left.guessed_usd, 9))
            account.lost_until *= bool(account.lost_usd + account.lost_guessed_usd)
        account.requests, account.last_at = len(every), max(account.last_at, requests.last_at)

    def _keep(self, session: SessionDetail, total: Sums, days: dict[str, Sums]) -> None:
        """Takes in what the files say now. Only a change of prices lowers what the account had."""
        account = self.account
        if not session.transcripts.unread:
            self._note_losses(session.transcripts.requests)
            if account.prices != self._prices.fingerprint and not account.lost_usd + account.lost_guessed_usd:
                account.total = _by_the_client(account.total)
                account.days = {day: _by_the_client(sums) for day, sums in account.days.items()}
            account.prices = self._prices.fingerprint
        total.recorded_usd += account.lost_usd
        total.guessed_usd += account.lost_guessed_usd
        before, last_day = account.total, max(days, default="")
        account.total = _at_least(total, before)
        of_lost = account.unknown_models if account.lost_guessed_usd else []
        account.unknown_models = sorted({*of_lost, *session.cost.unpriced_models})
        for day, sums in days.items():
            kept = account.days.get(day) or Sums()
            # The last day's own sum lacks what was lost, so it rises as the total does.
            if day == last_day and account.lost_usd:
                kept.recorded_usd += max(0, total.recorded_usd - before.recorded_usd)
            if day == last_day and account.lost_guessed_usd:
                kept.guessed_usd += max(0, total.guessed_usd - before.guessed_usd)
            account.days[day] = _at_least(sums, kept)


def _by_the_client(sums: Sums) -> Sums:
    """The part of the sums that does not depend on our prices."""
    return Sums(0.0 if math.isclose(sums.client_usd, sums.recorded_usd) else sums.client_usd)


def _at_least(sums: Sums, floor: Sums) -> Sums:
    return Sums(*map(max, astuple(sums), astuple(floor)))
