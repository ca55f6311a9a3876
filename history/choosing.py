"""Finds in the history the session or the project that the person names."""

import os
import sqlite3

from ..config.errors import CockpitError
from ..text.clean import summary
from .projects import project_of


def known_projects(db: sqlite3.Connection) -> list[str]:
    return [project for (project,) in db.execute("SELECT DISTINCT project FROM sessions")]


def project_named(db: sqlite3.Connection, text: str, strictly: bool = False) -> str:
    """By its folder, or by the end of that. Unless `strictly`, also by a folder within it."""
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


def session_named(db: sqlite3.Connection, start: str) -> str:
    if not (start := start.strip()):
        raise CockpitError("the session's id is empty")
    found = sorted(
        name for (name,) in db.execute("SELECT id FROM sessions") if name.lower().startswith(start.lower())
    )
    if start in found or len(found) == 1:
        return start if start in found else found[0]
    if found:
        raise CockpitError(f"{len(found)} sessions begin with {start}: {', '.join(found[:4])}")
    raise CockpitError(f"no session in the history begins with {start}. `cockpit usage session` lists them")
