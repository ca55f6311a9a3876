"""What each commit cost: all that its session spent since that session's commit before it."""

import sqlite3
from bisect import bisect_left
from collections import defaultdict

from msgspec import Struct, field

from ...config.prices import Prices
from ...cost.request import FIGURES
from ...cost.tally import Tally
from ...state.codec import Json
from ...system.git.log import Logged
from ...text.clean import summary
from ...text.times import iso
from ..commits import Calls, calls_by_project, known_to_git
from ..index import packs
from ..index.database import LISTED, listed
from ..index.records import AMENDS, CommitCall
from .filters import Scope
from .spending import EACH_REQUEST, IN_SCOPE


class Commit(Struct, eq=False):
    hash: str  # As git printed it, if the repository no longer has it.
    session: str
    at: float
    branch: str
    logged: Logged | None
    tally: Tally = field(default_factory=Tally)
    amended_by: "Commit | None" = None

    @property
    def final(self) -> "Commit":
        found = self
        while found.amended_by:
            found = found.amended_by
        return found

    def data(self) -> Json:
        subject = self.logged and summary(self.logged.subject)
        return {
            "subject": subject,
            "branch": self.branch or None,
            "session_id": self.session,
            "time": iso(self.at),
        }


def _is_amended(earlier: Commit, later: Commit) -> bool:
    if earlier.logged and later.logged:
        return earlier.logged.parents == later.logged.parents
    return (earlier.session, earlier.branch) == (later.session, later.branch)


def _commits_of(project: str, calls: Calls) -> list[tuple[CommitCall, Commit]]:
    known, by_hash, found = (
        known_to_git(project, calls),
        dict[str, Commit](),
        list[tuple[CommitCall, Commit]](),
    )
    for session, row in calls:
        for name in row[5].split():
            if name not in by_hash:
                commit = Commit(name, session, row[1], row[6], known.get(name))
                standing = (each for each in reversed(by_hash.values()) if not each.amended_by)
                if row[4] & AMENDS and (
                    amended := next((one for one in standing if _is_amended(one, commit)), None)
                ):
                    amended.amended_by = commit
                by_hash[name] = commit
                found.append((row, commit))
    return found


def spent_by_commit(
    db: sqlite3.Connection, scope: Scope, prices: Prices
) -> tuple[list[Commit], dict[str, Tally]]:
    """The commits, oldest first; and what each session that made any has spent after its last."""
    by_session = defaultdict[str, list[tuple[CommitCall, Commit]]](list)
    span, profiles = scope.span(db), dict(db.execute("SELECT id, profile FROM sessions"))
    for project, calls in calls_by_project(db, "hashes != ''").items():
        for row, commit in _commits_of(project, calls) if scope.project in (None, project) else ():
            if scope.client is None or scope.has(project, profiles[commit.session]):
                by_session[commit.session].append((row, commit))
    ids: dict[int, str] = dict(
        db.execute(f"SELECT number, id FROM sessions WHERE id IN {LISTED}", [listed(by_session)])
    )
    packs.unpack_sessions(db, listed(ids))
    rest, seconds = (
        {name: Tally() for name in by_session},
        {name: [int(row[1]) for row, _ in own] for name, own in by_session.items()},
    )
    asked = (
        f"SELECT session, key, at, branch, model, flags, prompt, {', '.join(FIGURES)} FROM {EACH_REQUEST} "
        f"WHERE {IN_SCOPE} AND session IN {LISTED.replace('?', '?5')} ORDER BY at DESC"
    )
    for number, key, at, branch, model, flags, prompt, *figures in db.execute(
        asked, (*span, scope.branch, listed(ids))
    ):
        own, times = by_session[name := ids[number]], seconds[name]
        place = bisect_left(times, at)
        while place < len(own) and times[place] == at and key not in own[place][0][3]:
            place += 1
        commit = own[place][1].final if place < len(own) else None
        (commit.tally if commit else rest[name]).charge(model, flags, figures, prices, prompt)
        if commit:
            commit.branch = commit.branch or branch
    made = sorted((commit for own in by_session.values() for _, commit in own), key=lambda each: each.at)

    def is_listed(commit: Commit) -> bool:
        is_within = span[0] <= commit.at < span[1] and scope.branch in (None, commit.branch)
        return bool(commit.tally.tokens) or (is_within and not commit.amended_by)

    return list(filter(is_listed, made)), rest
