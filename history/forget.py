"""Removes a session, a project or all before a date, from the history and from our other files."""

import os
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass

from ..config import paths
from ..config.prices import Prices
from ..model import notes
from ..model.census import Census
from ..model.known import live_sessions, names_in
from ..sources.json_files import read_object
from ..sources.rewriting import rewrite_lines
from ..state import codec, files
from ..state.client import Client, client_path, payload_path, untitled_mark
from ..state.codec import Json, items
from .index import database, packs
from .index.database import listed
from .index.forgotten import Forgotten
from .index.records import EVERYTHING, VERSION, Forgetting, Session, key_of
from .index.sessions import sessions_of
from .index.store import Store

_STILL_COMING_S = 3600  # What a session did until so long after its last record may not be on disk yet.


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
    heard = [max(each.last_at, files.modified_at(paths.journal(each.id))) for each in found.values()]
    last_at = max(heard, default=0)
    # By a clock that is ahead, `now` would also forget the project's coming work.
    until = max(last_at + 0.001, min(now, last_at + _STILL_COMING_S))
    return Plan(
        Forgetting(VERSION, until, scopes, keys), list(found.values()), sum(row[1] for row in requests)
    )


def _of_live_groups() -> set[str]:
    """The sessions that run, with their teams and the sessions before a `/clear`."""
    census = Census(Prices())
    for known in live_sessions():
        census.include(known, is_live=True)
    census.refresh(time.time())
    return set(census.meters)


def _blank_journal(session_id: str, until: float) -> None:
    def without_text(event: Json) -> Json:
        is_forgotten = (codec.number(event.get("t")) or 0) < until
        texts = ("text", "cause") if event.get("event") == "PostToolUseFailure" else ("text",)
        return {name: value for name, value in event.items() if not (is_forgotten and name in texts)}

    rewrite_lines(paths.journal(session_id), without_text)


def _remove_cached_title(session_id: str) -> None:
    files.remove(payload_path(session_id))
    files.touch(untitled_mark(session_id))
    if (client := Client.load(client_path(session_id))) and client.name:
        client.name = ""
        client.save(client_path(session_id))


def _remove_files_of(session_id: str) -> None:
    name = paths.file_name(session_id)
    files.remove(paths.journal(session_id))
    files.remove(f"{paths.state_dir()}/accounts/{name}.json")
    notes.forget(session_id)
    if os.path.isdir(cache := f"{paths.sessions_cache()}/{name}"):
        shutil.rmtree(cache)


def _remove_snapshots(session_ids: set[str]) -> None:
    """A team's has the prompts of all its sessions."""
    for name in names_in(folder := f"{paths.state_dir()}/snapshots"):
        report = read_object(f"{folder}/{name}") or {}
        if session_ids.intersection(
            [name.removesuffix(".json"), *map(str, items(report.get("session_ids")))]
        ):
            files.remove(f"{folder}/{name}")


def carry_out(store: Store, chosen: Plan) -> None:
    """What still runs keeps its account and the figures in its journal, for its pills and its budget."""
    until, running = chosen.forgetting.until, _of_live_groups()
    store.db.execute("PRAGMA secure_delete = ON")
    store.take(chosen.forgetting)
    store.db.executemany(  # A path names a project.
        "UPDATE files SET broken_path = NULL, broken = 0 WHERE instr(broken_path, ?)",
        [[f"/{session.id}"] for session in chosen.sessions],
    )
    store.commit()
    store.write_ledger_anew()
    store.write_texts_anew()
    database.compact(store.db)
    database.remove_set_aside()
    gone = {each.id for each in chosen.sessions if each.id not in running and each.last_at < until}
    for session in chosen.sessions:
        if session.id in gone:
            _remove_files_of(session.id)
        else:
            _blank_journal(session.id, until)
            _remove_cached_title(session.id)
    _remove_snapshots({each.id for each in chosen.sessions})

    def unless_theirs(action: Json) -> Json | None:
        concerned = set(map(str, items(action.get("sessions"))))
        return None if concerned and concerned <= gone else action

    rewrite_lines(paths.actions_log(), unless_theirs)


def finish(store: Store, ended: Iterable[str]) -> None:
    """For sessions that were forgotten while they ran. One that has done nothing since now goes whole."""
    for session_id in filter(Forgotten(store.db).names, ended):
        _remove_cached_title(session_id)
        found = store.sessions.get(session_id)
        asked = "SELECT 1 FROM events WHERE session = ?1 UNION SELECT 1 FROM sources WHERE session = ?1"
        if not found:
            if session_id not in _of_live_groups():
                _remove_files_of(session_id)
        elif not store.db.execute(asked, [found.number]).fetchone():
            carry_out(store, plan(store, found.session.last_at, session_id, None, None))
