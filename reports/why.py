"""What `cockpit why` says: the dearest avoidable causes of one session, or the habits of all."""

import math
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from ..clients.client import Client
from ..config.prices import Prices
from ..cost.tally import Tally
from ..sessions.causes.find import Finding, findings_of
from ..sessions.detail.session import SessionDetail
from ..sessions.ref import SessionRef
from ..state.codec import Json
from ..text.ids import short_id
from ..text.numbers import counted, dollars, percent

SHOWN = 5
NOTHING = "Nothing to improve: we found no waste that is worth a change."
# A cause is worth a word from this share of the cost on: never under the first sum, always from the second.
_LEAST_SHARE, _LEAST_USD, _ALWAYS_USD = 0.01, 0.01, 0.10


class Why(Struct):
    cost_usd: float | None
    findings: list[Finding]  # The dearest first.
    session_id: str = ""  # Empty for the habits of all sessions.
    sessions: int = 1
    unread: int = 0  # Sessions whose transcripts are gone.
    unpriced_models: list[str] = []
    inherited_usd: float = 0.0  # The part of a fork's cost that its parent spent.
    clients: list[Client] = []  # Those of its sessions.

    def __post_init__(self) -> None:
        least_usd = min(_ALWAYS_USD, max(_LEAST_USD, (self.cost_usd or 0) * _LEAST_SHARE))
        self.findings = [each for each in self.findings if each.usd >= least_usd]

    @property
    def shown(self) -> list[Finding]:
        return self.findings[:SHOWN]

    @property
    def avoidable_usd(self) -> float:
        return sum(each.usd for each in self.findings)

    def headline(self) -> str:
        if not self.cost_usd:
            return "Nothing with a price was spent."
        about = "about " * any(each.is_estimated for each in self.findings)
        avoidable = f", of which {about}{dollars(self.avoidable_usd)} was avoidable" * bool(self.findings)
        who = "It" if self.session_id else counted(self.sessions, "session")
        inherited = f" {dollars(self.inherited_usd)} of that is its parent's, from before the fork."
        return f"{who} cost {dollars(self.cost_usd)}{avoidable}.{inherited * bool(self.inherited_usd)}"

    def share_of(self, finding: Finding) -> str:
        return percent(100 * finding.usd / max(self.cost_usd or 0, self.avoidable_usd))

    def sentence(self, finding: Finding) -> str:
        start = f"{finding.count} times, the dearest in turn" if finding.count > 1 else "Turn"
        whose = "" if self.session_id else f" of {short_id(finding.session_id)}"
        return f"{start} {finding.turn}{whose}: {finding.what}."

    def remarks(self) -> list[str]:
        rest, said = self.findings[SHOWN:], list[str]()
        if rest:
            usd = dollars(sum(each.usd for each in rest))
            said.append(f"Not shown: {counted(len(rest), 'smaller cause')}, of {usd} in all.")
        if any(each.is_estimated for each in self.shown):
            said.append("~ marks an estimate.")
        if self.unread:
            said.append(f"Not looked at: {counted(self.unread, 'session')} with no transcript here.")
        if self.unpriced_models:
            said.append(f"Not looked at: {', '.join(self.unpriced_models)}, for which we have no price.")
        for client in (each for each in self.clients if "cache" not in each.capabilities):
            is_live = "live" in client.capabilities
            what = f"cache misses and instructions in {client.title}, whose files do not tell"
            said.append(f"Not looked at: {what if is_live else f'the sessions of {client.title}'}.")
        return said

    def data(self) -> Json:
        causes = [
            {
                "kind": each.kind,
                "cost_usd": each.usd,
                "turn": each.turn,
                "what": each.what if self.session_id else f"{each.habit}. The dearest: {each.what}",
                "advice": each.advice,
                "estimated": each.is_estimated,
                "count": each.count,
                "session_id": each.session_id,
            }
            for each in self.shown
        ]
        return {
            "session_id": self.session_id or None,
            "cost_usd": self.cost_usd,
            "inherited_usd": self.inherited_usd,
            "avoidable_usd": self.avoidable_usd,
            "causes": causes,
            "more_causes": len(self.findings[SHOWN:]),
            "sessions": self.sessions,
            "unread_sessions": self.unread,
            "unpriced_models": self.unpriced_models,
        }


def amount_of(finding: Finding) -> str:
    return "~" * finding.is_estimated + dollars(finding.usd)


def why_of(session: SessionDetail, prices: Prices, start: float = 0, end: float = math.inf) -> Why:
    transcripts, requests = session.transcripts, session.transcripts.requests
    usd, inherited_usd = session.cost.cost_usd, transcripts.inherited_usd()
    if start or end < math.inf:
        copied = transcripts.copied_keys()
        own = (each for key, each in requests.by_key.items() if start <= each.at < end and key not in copied)
        usd, inherited_usd = requests.tally_of(own).cost_usd, 0.0
    findings = findings_of(session, prices, start, end)
    unpriced, client = session.cost.unpriced_models, session.watcher.ref.client
    return Why(usd, findings, session.id, 1, 0, unpriced, inherited_usd, [client])


Asked = tuple[SessionRef, float]  # A session, and the time from which it counts.


def _findings(prices: Prices, end: float, asked: Asked) -> list[Finding]:
    return findings_of(SessionDetail(asked[0], prices, time.time()), prices, asked[1], end)


def habits_of(
    sessions: list[Asked],
    spent: Tally,
    prices: Prices,
    end: float,
    each: Callable[..., Iterable[list[Finding]]] = map,
) -> Why:
    """`each` is `map`, or does the same in several processes."""
    followed = [asked for asked in sessions if "live" in asked[0].client.capabilities]
    clients = list({ref.client.name: ref.client for ref, _ in sessions}.values())
    present = [asked for asked in followed if os.path.isfile(asked[0].transcript)]
    by_habit = defaultdict[str, list[Finding]](list)
    for findings in each(partial(_findings, prices, end), present):
        for finding in findings:
            by_habit[finding.habit].append(finding)
    habits = [
        replace(
            max(own, key=lambda one: one.usd),
            usd=sum(one.usd for one in own),
            count=sum(one.count for one in own),
        )
        for own in by_habit.values()
    ]
    habits.sort(key=lambda one: -one.usd)
    return Why(
        spent.cost_usd,
        habits,
        "",
        len(sessions),
        len(followed) - len(present),
        sorted(spent.unpriced_models),
        clients=clients,
    )
