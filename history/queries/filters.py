"""What a report covers, and the session or the project that the user names."""

import os
import sqlite3

from msgspec import Struct, field
from msgspec.structs import replace

from ...clients.catalog import client_at
from ...config.errors import CockpitError
from ...sessions.projects import project_of
from ...text.clean import summary
from ..dates import Period
from ..index.database import listed

Span = tuple[float, float, str | None]  # A start, an end, and the numbers of some sessions or None for all.
LOCAL_DAY = "date(at, 'unixepoch', 'localtime')"
# A condition on a table that has `at` and `session`. It must come first, and takes a Span.
IN_SPAN = "at >= ?1 AND at < ?2 AND (?3 IS NULL OR session IN (SELECT value FROM json_each(?3)))"


class Scope(Struct, frozen=True):
    period: Period = field(default_factory=Period)
    project: str | None = None
    branch: str | None = None  # Only requests have one.
    client: str | None = None

    def has(self, project: str, profile: str) -> bool:
        return self.project in (None, project) and (
            self.client is None or self.client == client_at(profile).name
        )

    def within(self, period: Period) -> "Scope":
        return replace(self, period=period)

    def span(self, db: sqlite3.Connection) -> Span:
        if self.project is None and self.client is None:
            return self.period.start, self.period.end, None
        sessions = db.execute("SELECT number, project, profile FROM sessions")
        return self.period.start, self.period.end, listed(row[0] for row in sessions if self.has(*row[1:]))


def known_projects(db: sqlite3.Connection) -> list[str]:
    return [project for (project,) in db.execute("SELECT DISTINCT project FROM sessions")]


def project_named(db: sqlite3.Connection, text: str, strictly: bool = False) -> str:
    """Finds a project by its path or the end of its path. Unless `strictly`, also by a folder within it."""
    if not text.strip():
        raise CockpitError("the project's name is empty")
    known = known_projects(db)
    folder = os.path.abspath(os.path.expanduser(text))
    spellings = (folder, os.path.realpath(folder))
    for spelling in (summary(each, 1000) if strictly else project_of(each) for each in spellings):
        if spelling in known:
            return spelling
    if strictly and (os.path.isabs(text) or os.path.exists(folder)):
        raise CockpitError(
            f"no session in the history began in {folder}. `cockpit usage project` lists the projects"
        )
    name = text.strip().removesuffix("/").lower()
    named = sorted(each for each in known if f"/{each.lower()}".endswith(f"/{name}") and name)
    if len(named) > 1:
        raise CockpitError(f"{len(named)} projects are called {text}: {', '.join(named[:4])}")
    if named or os.path.isabs(text):
        return named[0] if named else project_of(folder)
    if not os.path.isdir(folder):
        raise CockpitError(f"there is no project {text!r}. `cockpit usage project` lists them")
    around = (each for each in known if folder.startswith(f"{each}/") and os.path.exists(f"{each}/.git"))
    return max(around, key=len, default=project_of(folder))


def session_named(db: sqlite3.Connection, text: str, strictly: bool = False) -> str:
    """`strictly`, not by the start of a team's name, nor by a team of several sessions."""
    from ...sessions.lookup import Names  # Slow, and the reports name no session.
    from ...sessions.spend.store import load_account

    titles: dict[str, str] = dict(db.execute("SELECT id, title FROM sessions"))
    ids, named = zip(titles, titles, strict=True), zip(titles.values(), titles, strict=True)
    names = Names(ids, (), named, titles, takes_starts=not strictly)
    found = names.find(text, "session in the history", "cockpit usage session")
    is_a_team = strictly and names.team_of(text, found).casefold() == text.strip().casefold()
    if is_a_team and (account := load_account(found.id)) and (others := [*account.chain, *account.related]):
        raise CockpitError(
            f"the team {text} has several sessions; name one of {', '.join([found.id, *others])}"
        )
    return found.id


def branch_named(db: sqlite3.Connection, text: str) -> str:
    """In any letter case, if only one branch is spelled so."""
    name = text.strip().removeprefix("refs/heads/")
    known = [branch for (branch,) in db.execute("SELECT DISTINCT branch FROM sources WHERE branch != ''")]
    named = [name] if name in known else [each for each in known if each.casefold() == name.casefold()]
    if len(named) != 1:
        raise CockpitError(f"nothing was spent on a branch {text!r}. `cockpit usage branch` lists them")
    return named[0]


def transcripts_of(db: sqlite3.Connection) -> dict[str, str]:
    """By session."""
    return dict(db.execute("SELECT id, transcript FROM sessions"))
