"""Removes a session, a project or all before a date, from the history and from our other files."""

import os
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from ..changes.cleanup import forget_changes
from ..config import paths
from ..config.prices import Prices
from ..cost.request import key_of
from ..sessions import notes
from ..sessions.groups.tracker import GroupTracker
from ..sessions.ref import live_sessions
from ..sessions.spend.store import account_path
from ..state import codec, files
from ..state.codec import Json, items
from ..state.journal import FAILURES
from ..state.statusline_state import StatuslineState, payload_path, statusline_state_path, untitled_mark
from ..statusline.frames import remove_frames
from ..system.json_files import read_object
from ..system.listing import names_in
from ..system.rewriting import rewrite_lines
from .index import database, packs
from .index.database import LISTED, TIMED_TABLES, listed
from .index.forgotten import Forgotten
from .index.records import EVERYTHING, VERSION, Forgetting, Session
from .index.sessions import sessions_of
from .index.store import Store
from .queries.filters import Scope

_STILL_COMING_S = 3600  # Work up to this long after a session's last record may not be on disk yet.


@dataclass
class Plan:
    forgetting: Forgetting
    sessions: list[Session]  # Every session that loses anything.
    requests: int


def plan(
    store: Store,
    now: float,
    session: str | None,
    project: str | None,
    before: float | None,
    client: str | None = None,
) -> Plan:
    """With a `client`, only that one's sessions, and all of those if nothing else is named."""
    db = store.db
    everyone = {
        number: each
        for number, each in sessions_of(db).items()
        if Scope(client=client).has(each.project, each.profile)
    }
    packs.unpack_all(db)
    if before is not None:
        table = "requests JOIN sources ON number = source"
        asked = f"SELECT total(requests) FROM {table} WHERE at < ? AND session IN {LISTED}"
        [count] = db.execute(asked, [before, listed(everyone)]).fetchone()
        chosen = [each for each in everyone.values() if (each.started_at or each.last_at) < before]
        scopes = [*[EVERYTHING] * (not client), *(key_of("session", each.id) for each in chosen)]
        return Plan(Forgetting(VERSION, before, scopes), chosen, int(count))
    found = {
        number: one
        for number, one in everyone.items()
        if session in (None, one.id) and project in (None, one.project)
    }
    scopes = [key_of("session", each.id) for each in found.values()]
    scopes += [key_of("project", project)] if project and not client else []
    theirs, numbers = f"session IN {LISTED}", [listed(found)]
    asked = f"SELECT key, requests FROM requests JOIN sources ON number = source WHERE {theirs}"
    requests = db.execute(asked, numbers).fetchall()
    others = (db.execute(f"SELECT key FROM {table} WHERE {theirs}", numbers) for table in TIMED_TABLES)
    keys = [row[0] for row in chain(requests, *others)]
    from_hooks = [max(each.last_at, files.modified_at(paths.journal(each.id))) for each in found.values()]
    last_at = max(from_hooks, default=0)
    # If the clock is ahead, forgetting up to `now` would also forget the project's coming work.
    until = max(last_at + 0.001, min(now, last_at + _STILL_COMING_S))
    count = sum(row[1] for row in requests)
    return Plan(Forgetting(VERSION, until, scopes, keys), list(found.values()), count)


def _of_live_groups() -> set[str]:
    """The sessions that run, with their teams and the sessions before a `/clear`."""
    tracker = GroupTracker(Prices())
    for ref in live_sessions():
        tracker.include(ref, is_live=True)
    tracker.refresh(time.time())
    return set(tracker.counters)


def _blank_journal(session_id: str, until: float) -> None:
    def without_text(event: Json) -> Json:
        is_forgotten = (codec.number(event.get("t")) or 0) < until
        texts = ("text", "cause", "input_sum", "error_sum") if event.get("event") in FAILURES else ("text",)
        return {name: value for name, value in event.items() if not (is_forgotten and name in texts)}

    rewrite_lines(paths.journal(session_id), without_text)


def _remove_cached_title(session_id: str) -> None:
    files.remove(payload_path(session_id))
    files.touch(untitled_mark(session_id))
    if (statusline := StatuslineState.load(statusline_state_path(session_id))) and statusline.name:
        statusline.name = ""
        statusline.save(statusline_state_path(session_id))


def _remove_files_of(session_id: str) -> None:
    files.remove(paths.journal(session_id))
    files.remove(account_path(session_id))
    notes.forget(session_id)
    if os.path.isdir(cache := paths.session_part(session_id, "")):
        shutil.rmtree(cache)


def _remove_snapshots(session_ids: set[str]) -> None:
    """A team's snapshot has the prompts of all its sessions."""
    for name in names_in(folder := paths.snapshots_dir()):
        report = read_object(f"{folder}/{name}") or {}
        covered = {name.removesuffix(".json"), *map(str, items(report.get("session_ids")))}
        if covered & session_ids:
            files.remove(f"{folder}/{name}")


def carry_out(store: Store, chosen: Plan) -> None:
    """A live session keeps its account and the figures in its journal, for its pills and its budget."""
    until, running = chosen.forgetting.until, _of_live_groups()
    store.db.execute("PRAGMA secure_delete = ON")
    store.take(chosen.forgetting)
    store.db.executemany(  # A path names a project.
        "UPDATE files SET broken_path = NULL, broken = 0 WHERE instr(broken_path, ?)",
        [[session.id] for session in chosen.sessions],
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
    remove_frames()
    _remove_snapshots({each.id for each in chosen.sessions})
    forget_changes(each.id for each in chosen.sessions)

    def unless_theirs(action: Json) -> Json | None:
        concerned = set(map(str, items(action.get("sessions"))))
        return None if concerned and concerned <= gone else action

    rewrite_lines(paths.actions_log(), unless_theirs)
    files.replace(paths.forgetting_mark(), b"")


def finish(store: Store, ended: Iterable[str]) -> None:
    """Finishes forgetting sessions that were live. A session that has done nothing since is removed whole."""
    for session_id in filter(Forgotten(store.db).names, ended):
        _remove_cached_title(session_id)
        found = store.sessions.get(session_id)
        asked = "SELECT 1 FROM events WHERE session = ?1 UNION SELECT 1 FROM sources WHERE session = ?1"
        if not found:
            if session_id not in _of_live_groups():
                _remove_files_of(session_id)
                forget_changes([session_id])
        elif not store.db.execute(asked, [found.number]).fetchone():
            carry_out(store, plan(store, found.session.last_at, session_id, None, None))
