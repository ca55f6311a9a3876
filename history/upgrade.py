"""Brings a history that has no file of texts, as the first release left it, up to today's rules."""

import sqlite3
from contextlib import closing, suppress

from msgspec.structs import replace

from ..text.redact import redact
from .index import database, merging, words
from .index.records import key_of
from .index.sessions import sessions_of
from .index.store import Store
from .projects import project_of

_ROWS_AT_ONCE = 200


def _salvage(db: sqlite3.Connection, path: str) -> None:
    """An index that was set aside can have the only copy of a text."""
    [count] = db.execute("SELECT count(*) FROM events").fetchone()
    with closing(sqlite3.connect(path)) as damaged:
        with suppress(sqlite3.DatabaseError):
            count = damaged.execute("SELECT coalesce(max(number), 0) FROM events").fetchone()[0]
        with suppress(sqlite3.DatabaseError):
            titles = damaged.execute("SELECT title, id FROM sessions").fetchall()
            db.executemany("UPDATE sessions SET title = ? WHERE id = ? AND title = ''", titles)
        for first in range(0, count + 1, _ROWS_AT_ONCE):
            with suppress(sqlite3.DatabaseError):
                asked = "SELECT text, key FROM events WHERE number >= ? AND number < ?"
                texts = damaged.execute(asked, (first, first + _ROWS_AT_ONCE)).fetchall()
                db.executemany("UPDATE events SET text = ? WHERE key = ? AND text = ''", texts)


def upgrade(store: Store) -> None:
    """The file of texts comes last, so an upgrade that is cut short is done again."""
    db = store.db
    db.execute("PRAGMA secure_delete = ON")
    for path in database.set_aside_files():
        if not path.endswith(("-wal", "-shm")):
            _salvage(db, path)
    words.drop(db)
    db.create_function("redact", 1, redact, deterministic=True)
    db.execute("UPDATE events SET text = redact(text) WHERE text != '' AND text != redact(text)")
    db.execute("UPDATE sessions SET title = redact(title)")
    merging.drop_repeated_steps(db)
    for session in sessions_of(db).values():  # A bare repository's worktrees were projects of their own.
        if session.project and (project := project_of(session.project)) != session.project:
            store.sessions.put(replace(session, project=project))
    # A session that seemed to be a fork, for a gateway's repeated ids, is read again.
    paths = dict(db.execute("SELECT number, transcript FROM sessions"))
    forks = [key_of(paths[number]) for number, session in sessions_of(db).items() if session.parent]
    db.executemany("DELETE FROM files WHERE key = ?", zip(forks))
    store.write_ledger_anew()
    database.compact(db)
    database.remove_set_aside()
    store.write_texts_anew()
