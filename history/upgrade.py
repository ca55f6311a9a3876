"""Brings a history that an earlier version made up to today's rules."""

from msgspec.structs import replace

from ..sessions.projects import project_of
from ..text.redact import redact
from .index import database, full_text, merging, packs
from .index.records import actor_of
from .index.salvage import rows_in
from .index.sessions import sessions_of
from .index.store import Store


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
    full_text.drop(db)
    db.create_function("redact", 1, redact, deterministic=True)
    db.execute("UPDATE events SET text = redact(text) WHERE text != '' AND text != redact(text)")
    db.execute("UPDATE sessions SET title = redact(title)")
    merging.drop_repeated_steps(db)
    for session in sessions_of(db).values():  # A bare repository's worktrees were projects of their own.
        if session.project and (project := project_of(session.project)) != session.project:
            store.sessions.put(replace(session, project=project))
    adopt_old_agents(store)
    db.execute("DELETE FROM files")  # Today's reader finds more in the same transcripts.
    store.write_ledger_anew()
    database.compact(db)
    database.remove_set_aside()
    store.write_texts_anew()


def adopt_old_agents(store: Store) -> bool:
    """The first release took each agent of client 2.0 for a session. Returns whether there were any."""
    db, sessions = store.db, sessions_of(store.db)
    strays = {number: one for number, one in sessions.items() if one.id.startswith("agent-") and one.origin}
    packs.unpack_sessions(db, database.listed(strays))
    for number, stray in strays.items():
        store.take(replace(stray, id=stray.origin, origin="", parent=""))
        if parent := store.sessions.get(stray.origin):
            asked = "SELECT number, agent, branch, model, flags FROM sources WHERE session = ?"
            for source, *fields in db.execute(asked, [number]).fetchall():
                own = store.source(parent.number, *fields)
                db.execute("UPDATE requests SET source = ? WHERE source = ?", (own, source))
            moved = (parent.number, actor_of(stray.id.removeprefix("agent-")), number)
            db.execute("UPDATE events SET session = ?, actor = ? WHERE session = ?", moved)
            store.sessions.remove([number])
    if strays:
        merging.sum_anew(db)
    return bool(strays)
