"""Counts the spend of the given sessions and of all that are linked to them, and sorts them into groups."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from ...clients.facts import TeamConfig, usual_team
from ...config import paths
from ...config.prices import Prices
from ...state.files import modified_at
from ..detail.session import SessionDetail
from ..ref import SessionRef, journalled_ids
from ..spend.counter import SpendCounter
from .group import SessionGroup, linked_by
from .links import GroupLinks, has_teammates, locate, teammate_without_hooks

_LOOK_S = 1.0
_ARRIVES_WITHIN_S = 20  # For a teammate's first row, or the second hook of a `/clear`.


@dataclass
class _Search:
    signs: object = None
    since: float = 0.0
    at: float = 0.0


class GroupTracker:
    def __init__(self, prices: Prices, detailed: bool = False, lean: bool = False) -> None:
        """With `detailed`, even a session whose account is closed is read, for its agents."""
        self.counters: dict[str, SpendCounter] = {}
        self.configs: dict[str, TeamConfig] = {}  # By the id of the session that leads.
        self.groups: list[SessionGroup] = []
        self.links = GroupLinks()
        self._prices, self._detailed, self._is_lean = prices, detailed, lean
        self._searches: dict[str, _Search] = {}
        self._is_sorted = True

    def include(
        self, ref: SessionRef, session: SessionDetail | None = None, is_live: bool = False
    ) -> SpendCounter:
        counter = self.counters.get(ref.id)
        if counter is None:
            counter = self.counters[ref.id] = SpendCounter(ref, self._prices, session, self._is_lean)
            self._is_sorted = False
        if is_live:
            counter.move_to(ref)
            counter.account.closed = ""
        return counter

    def others_since(self, at: float, profiles: list[str], now: float) -> list[tuple[str, str, str, float]]:
        """The sessions that are not included and have done anything since `at`, with hooks or without.

        Each is its id, its profile, its transcript if that is known, and the time of its last change.
        """
        found = {name: (paths.profile(), "", modified_at(paths.journal(name))) for name in journalled_ids()}
        for profile in profiles:
            for file in self.links.transcripts(profile, now):
                written_at = found[file.session][2] if file.session in found else 0.0
                found[file.session] = (profile, file.path, max(written_at, file.written_at))
        return [(name, *rest) for name, rest in found.items() if rest[2] >= at and name not in self.counters]

    def include_since(self, at: float, profiles: list[str], now: float, but: Collection[str] = ()) -> None:
        for name, profile, transcript, _ in self.others_since(at, profiles, now):
            if name not in but:
                self.include(locate(name, profile, transcript))

    def forget(self, group: SessionGroup) -> None:
        for counter in group.counters:
            del self.counters[counter.id]
            self._searches.pop(counter.id, None)
            self.configs.pop(counter.id, None)
        self.groups = [each for each in self.groups if each is not group]

    def group_of(self, session_id: str) -> SessionGroup:
        return next(group for group in self.groups if group.has(session_id))

    def refresh(self, now: float, patience_s: float = math.inf, thorough: bool = True) -> None:
        """Unless `thorough`, closed accounts are not looked at."""
        done = set[str]()
        while waiting := [counter for counter in self.counters.values() if counter.id not in done]:
            for counter in waiting:
                done.add(counter.id)
                is_due = thorough or not counter.account.closed or counter.id not in self._searches
                if not counter.session and (self._detailed or (is_due and not counter.is_closed())):
                    counter.open(now, patience_s)
                counter.refresh(now, patience_s)
                self._search(counter, now)
        if not self._is_sorted:
            groups = linked_by(lambda account: account.chain + account.related, self.counters.values())
            self.groups, self._is_sorted = list(map(SessionGroup, groups)), True

    def _search(self, counter: SpendCounter, now: float) -> None:
        """Looks for the other sessions of the counter's group, while any may be arriving."""
        account, session = counter.account, counter.session
        is_first, search = counter.id not in self._searches, self._searches.setdefault(counter.id, _Search())
        if is_first:
            for name in {*account.chain, *account.related} - self.counters.keys():
                self.include(locate(name, account.profile))
        if session is None:
            return
        reported, transcripts = counter.reported, session.transcripts
        signs = (
            (reported.born_of, len(reported.clears), bool(transcripts.requests.by_key)),
            (account.team, len(transcripts.tool_calls.teammates), self.configs.get(counter.id)),
        )
        if signs == search.signs and abs(now - search.at) < _LOOK_S:
            return
        search.since = search.since if signs == search.signs else now
        search.signs, search.at = signs, now
        config = None if account.team else self.links.config_of(counter)
        self.configs.pop(counter.id, None)
        if config:
            self.configs[counter.id] = config
            if config.name not in account.leads:
                account.leads.append(config.name)
        if is_first or abs(now - search.since) < _ARRIVES_WITHIN_S:
            self._link_related(counter, config, is_first, now)

    def _link_related(
        self, counter: SpendCounter, config: TeamConfig | None, is_first: bool, now: float
    ) -> None:
        account = counter.account
        for name in self.links.through_clears(counter):
            self._link(counter, self.counter_of(name, account.profile), is_chain=True)
        if account.team and not (account.related and counter.ref.pid):
            leads = (
                each.id
                for each in self.counters.values()
                if account.team in (*each.account.leads, usual_team(each.id)) and each is not counter
            )
            if name := next(leads, "") or self.links.lead_of(counter, now):
                self._link(counter, lead := self.counter_of(name, account.profile))
                if not counter.ref.pid and (ref := teammate_without_hooks(counter, lead, now)):
                    counter.move_to(ref)
        elif not account.team and (is_first or has_teammates(counter, config)):
            for ref in self.links.teammates(counter, config, now):
                self._link(counter, self.include(ref))

    def counter_of(self, session_id: str, profile: str) -> SpendCounter:
        return self.counters.get(session_id) or self.include(locate(session_id, profile))

    def _link(self, one: SpendCounter, other: SpendCounter, is_chain: bool = False) -> None:
        for counter, name in ((one, other.id), (other, one.id)):
            links = counter.account.chain if is_chain else counter.account.related
            if name not in links and name != counter.id:
                links.append(name)
                self._is_sorted = False
