"""What the client charged beyond the requests that it recorded."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ...config.prices import Prices
from ...cost.tally import Tally
from ..index import packs
from ..index.database import LISTED, TOTALS, listed
from ..index.forgotten import Forgotten
from ..index.records import Session
from ..index.sessions import sessions_of
from .spending import spending


class Excess(Struct):
    session: Session
    at: float  # Of its last request.
    usd: float


def _first_requests(db: sqlite3.Connection, sessions: list[int]) -> dict[int, float]:
    """For each session, the end of the second in which its first request was made."""
    if not sessions:
        return {}
    packs.unpack_sessions(db, listed(sessions))
    table = "requests JOIN sources ON number = source"
    asked = f"SELECT session, min(at) + 1 FROM {table} WHERE session IN {LISTED} GROUP BY session"
    return dict(db.execute(asked, [listed(sessions)]))


def _inherited_usd(session: Session, parent: Session | None, first_at: float) -> float:
    if session.began_usd is not None:
        return session.began_usd
    return max((usd for at, usd in parent.saved if at <= first_at), default=0.0) if parent else 0.0


def _excesses(db: sqlite3.Connection, prices: Prices) -> Iterator[Excess]:
    """An excess is below zero for a session that was charged less than it has recorded."""
    sessions = sessions_of(db)
    charged = {number: each.charged_usd for number, each in sessions.items() if each.charged_usd is not None}
    if not charged:
        return
    recorded, last_at = defaultdict[int, Tally](Tally), defaultdict[int, float](float)
    table = spending(db, prices)
    asked = f"SELECT session, model, flags, prompt, max(at), {TOTALS} FROM {table} GROUP BY number, prompt"
    for number, model, flags, prompt, at, *figures in db.execute(asked):
        recorded[number].charge(model, flags, figures, prices, prompt)
        last_at[number] = max(last_at[number], at)
    forks = [number for number in charged if sessions[number].parent and sessions[number].began_usd is None]
    first_at, forgotten = _first_requests(db, forks), Forgotten(db)
    by_id = {session.id: session for session in sessions.values()}
    for number, usd in charged.items():
        session = sessions[number]
        # Cost inherited from a forgotten session cannot be told from the session's own.
        if session.began_usd is None and forgotten.names(session.parent or session.origin):
            continue
        usd -= _inherited_usd(session, by_id.get(session.parent), first_at.get(number, session.last_at))
        yield Excess(session, last_at[number] or session.last_at, usd - recorded[number].usd)


def unattributed(db: sqlite3.Connection, prices: Prices) -> Iterator[Excess]:
    """A process's sessions go together: an agent can be recorded before a `/clear`, and charged after it."""
    processes = defaultdict[str, list[Excess]](list)
    for excess in _excesses(db, prices):
        session = excess.session
        processes[session.id if session.parent else session.origin or session.id].append(excess)
    for own in processes.values():
        over, under = sum(max(0, each.usd) for each in own), sum(max(0, -each.usd) for each in own)
        if over - under > 1e-9:
            yield from (replace(each, usd=each.usd * (1 - under / over)) for each in own if each.usd > 0)
