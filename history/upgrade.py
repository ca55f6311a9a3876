"""Brings a history that has no file of texts, as the first release left it, up to today's rules."""

from msgspec.structs import replace

from ..text.redact import redact
from .index import database, merging, words
from .index.records import key_of
from .index.salvage import rows_in
from .index.sessions import sessions_of
from .index.store import Store
from .projects import project_of


def _salvage(store: Store, path: str) -> None:
    """An index that was set aside can have the only copy of a text."""
    for row in rows_in(path):
        match row:
            case [None, int(key), _, str(), str(), str(), str(text), _, _, _, _]:  # Of `events`.
                store.db.execute("UPDATE events SET text = ? WHERE key = ? AND text = ''", (text, key))
            case [None, str(session_id), str(), str(), None, str(title), str()]:
                store.describe(session_id, title)
            case _:
                pass


def upgrade(store: Store) -> None:
    """The file of texts comes last, so an upgrade that is cut short is done again."""
    db = store.db
    db.execute("PRAGMA secure_delete = ON")
    for path in database.set_aside_files():
        if not path.endswith(("-wal", "-shm")):
            _salvage(store, path)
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
