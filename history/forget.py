"""Removes a session, a project or all before a date, from the history and from our other files."""

import os
import shutil
from collections.abc import Collection
from dataclasses import dataclass

from ..config import paths
from ..state import files
from .index import packs
from .index.database import listed
from .index.records import EVERYTHING, VERSION, Forgetting, Session, key_of
from .index.sessions import sessions_of
from .index.store import Store


@dataclass
class Plan:
    forgetting: Forgetting
    sessions: list[Session]  # All that lose anything.
    requests: int


def plan(store: Store, now: float, session: str | None, project: str | None, before: float | None) -> Plan:
    everyone, db = sessions_of(store.db), store.db
    packs.unpack_all(db)
    if before is not None:
        [count] = db.execute("SELECT total(requests) FROM requests WHERE at < ?", [before]).fetchone()
        chosen = [each for each in everyone.values() if (each.started_at or each.last_at) < before]
        scopes = [EVERYTHING, *(key_of("session", each.id) for each in chosen)]
        return Plan(Forgetting(VERSION, before, scopes), chosen, int(count))
    found = {
        number: each for number, each in everyone.items() if session == each.id or project == each.project
    }
    scopes = [
        *(key_of("session", each.id) for each in found.values()),
        *([key_of("project", project)] if project else []),
    ]
    theirs = "session IN (SELECT value FROM json_each(?))"
    requests = db.execute(
        f"SELECT key, requests FROM requests JOIN sources ON number = source WHERE {theirs}", [listed(found)]
    ).fetchall()
    keys = [
        row[0] for row in (*requests, *db.execute(f"SELECT key FROM events WHERE {theirs}", [listed(found)]))
    ]
    until = max([now, *(each.last_at + 0.001 for each in found.values())])
    return Plan(
        Forgetting(VERSION, until, scopes, keys), list(found.values()), sum(row[1] for row in requests)
    )


def carry_out(store: Store, chosen: Plan, running: Collection[str]) -> None:
    """A session that is `running` keeps its journal and its account: its pills and its budget need them."""
    store.db.execute("PRAGMA secure_delete = ON")
    store.take(chosen.forgetting)
    store.db.executemany(  # A path names a project.
        "UPDATE files SET broken_path = NULL, broken = 0 WHERE instr(broken_path, ?)",
        [[f"/{session.id}"] for session in chosen.sessions],
    )
    store.commit()
    store.write_ledger_anew()
    store.db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    for session in chosen.sessions:
        if session.id not in running and session.last_at < chosen.forgetting.until:
            name = paths.file_name(session.id)
            files.remove(paths.journal(session.id))
            for folder in ("accounts", "snapshots", "notes"):
                files.remove(f"{paths.state_dir()}/{folder}/{name}.json")
            if os.path.isdir(cache := f"{paths.sessions_cache()}/{name}"):
                shutil.rmtree(cache)
