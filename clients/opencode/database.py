"""OpenCode's database, which is opened read-only. Its tables of accounts and credentials are never read."""

import os
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

from ..line_reader import UNKNOWN_SHAPE
from ..records import File

_PATIENCE_S = 1.0
# Only indexes and one message of each session are read. A reply's last change is its end.
_SESSIONS = """
    SELECT id, parent_id, time_updated,
        (SELECT count(*) FROM message WHERE session_id = session.id),
        (SELECT time_updated FROM message WHERE session_id = session.id ORDER BY time_created DESC LIMIT 1)
    FROM session
"""


def opened(path: str) -> closing[sqlite3.Connection]:
    """In SQLite's WAL mode, no reader blocks a writer. With no log beside it, nobody has the database open,
    and even a reader would leave one there.
    """
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    db = sqlite3.connect(f"{Path(path).as_uri()}?{mode}", timeout=_PATIENCE_S, uri=True, isolation_level=None)
    db.text_factory = partial(bytes.decode, errors="replace")
    return closing(db)


def sessions_in(path: str) -> list[tuple[str, str | None, float | None, int, float | None]]:
    with opened(path) as db:
        return db.execute(_SESSIONS).fetchall()


def problem_of(path: str, error: sqlite3.Error) -> str:
    if os.path.isdir(path):
        return "it is of an old OpenCode. A newer one moves it into its database when it starts"
    return f"{UNKNOWN_SHAPE} ({error})" if "no such" in str(error) else str(error)


def files_in(path: str) -> list[File]:
    """One for each session. If there is no telling, one for the database, whose reader says why."""
    try:
        rows = sessions_in(path)
    except sqlite3.Error:
        return [File("main", path, "", stamp="unread")]
    parents, found = {name: parent for name, parent, *_ in rows}, list[File]()
    for name, _, updated_at, count, last_at in rows:
        line = [name]
        while (parent := parents[line[-1]]) in parents and parent not in line:
            line.append(str(parent))
        kind, agent = ("agent", name) if line[1:] else ("main", "")
        stamp, written_at = f"{updated_at} {count} {last_at}", max(updated_at or 0, last_at or 0) / 1000
        found.append(File(kind, f"{path}#{name}", line[-1], agent, "", stamp, count << 10, written_at))
    return found
