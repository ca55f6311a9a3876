"""Asks git for the full hashes of sessions' commits, and stores them while git still has them."""

import sqlite3
from collections import defaultdict
from contextlib import suppress

from ..system.git.command import GitError
from ..system.git.log import Logged, commits_between, commits_named
from .index import dump
from .index.records import FAILED, VERSION, CommitCall, Commits
from .index.store import Store

_WHOLE = 40
_SUBJECT_CHARACTERS = 30  # An event has only the start of a command.
Calls = list[tuple[str, CommitCall]]  # Each with its session.


def calls_by_project(db: sqlite3.Connection, condition: str = "true", *values: object) -> dict[str, Calls]:
    """The oldest first."""
    projects, found = dict(db.execute("SELECT id, project FROM sessions")), defaultdict[str, Calls](list)
    for record in dump.of_commits(db, condition, *values):
        found[projects[record.session]] += [(record.session, row) for row in record.rows]
    return {project: sorted(calls, key=lambda each: each[1][1]) for project, calls in found.items()}


def known_to_git(project: str, calls: Calls) -> dict[str, Logged]:
    with suppress(GitError):  # The project may be gone, or be another machine's.
        if project.startswith("/"):
            return commits_named(project, sorted({each for _, row in calls for each in row[5].split()}))
    return {}


def _quietly_made(
    db: sqlite3.Connection, row: CommitCall, commits: list[Logged], only_named: bool
) -> list[str]:
    """With `-q`, git prints no hash. Then it is a commit of that time, best one that the command names."""
    key, at, ended_at, _, flags, _, _ = row
    during = [each for each in commits if int(at) <= each.at <= ended_at]
    [command] = db.execute("SELECT text FROM events WHERE key = ?", [key]).fetchone() or [""]
    named = [each for each in during if each.subject and each.subject[:_SUBJECT_CHARACTERS] in command]
    return [
        each.hash for each in named[: command.count("commit")] or during[: not (only_named or flags & FAILED)]
    ]


def settle(store: Store) -> None:
    db = store.db
    is_open = f"ended_at > 0 AND (hashes != '' AND length(hashes) % {_WHOLE + 1} != {_WHOLE} OR hashes = '')"
    for project, calls in calls_by_project(db, is_open).items():
        known, found = known_to_git(project, calls), dict[int, list[str]]()
        for _, row in calls:
            found[row[0]] = [known[each].hash if each in known else each for each in row[5].split()]
        quiet = [row for _, row in calls if not row[5]]
        taken = {each for (hashes,) in db.execute("SELECT hashes FROM commits") for each in hashes.split()}
        taken.update(*found.values())
        with suppress(GitError):
            made = (
                commits_between(project, quiet[0][1], max(row[2] for row in quiet))
                if quiet and project.startswith("/")
                else []
            )
            for only_named in (True, False):
                for row in (row for row in quiet if not found[row[0]]):
                    found[row[0]] = _quietly_made(
                        db, row, [each for each in made if each.hash not in taken], only_named
                    )
                    taken.update(found[row[0]])
        for session, row in calls:
            if (hashes := " ".join(found[row[0]])) != row[5]:
                store.take(Commits(VERSION, session, [(*row[:5], hashes, row[6])]))
    store.commit()
