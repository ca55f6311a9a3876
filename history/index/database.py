"""The index in SQLite: its schema, and what is done when it is old or damaged."""

import os
import sqlite3
import time
from collections.abc import Iterable

from ...clients.catalog import tools_of
from ...clients.records import ToolKind
from ...config.errors import CockpitError
from ...cost.request import FIGURES
from ...state import files
from .ledger import folder
from .records import ACTIONS, encode

_FIGURES = ", ".join(f"{name} INTEGER NOT NULL" for name in FIGURES)
SLOT_S = 900  # Every time zone is a whole number of these.
MONEY, EVENTS = "money", "events"  # The two readers of each file.
TOTALS = ", ".join(f"sum({name})" for name in FIGURES)
# Few events match, so this exact condition has a partial index. `NOT IN` would slow every insert.
IS_NO_ACTION = " AND ".join(f"kind != '{kind}'" for kind in ACTIONS)
IS_LONG = "seconds > 300"  # This condition has a partial index too.
WITH_SESSIONS = "JOIN sessions ON sessions.number = session"
LISTED = "(SELECT value FROM json_each(?))"  # Takes what `listed` gives.
ADD_TO_SUMS = (
    f"INSERT INTO sums VALUES (?, ?{', ?' * len(FIGURES)}) ON CONFLICT (source, slot) DO UPDATE SET "
    + ", ".join(f"{name} = {name} + excluded.{name}" for name in FIGURES)
)
TIMED_TABLES = ("events", "passages", "commits")  # Each has `key`, `at` and `session`.
PAGE_BYTES = 16384
_TUNING = f"""
    PRAGMA page_size = {PAGE_BYTES};
    PRAGMA synchronous = OFF;  -- The next line writes only to a new index, which has nothing to lose.
    PRAGMA journal_mode = WAL;
    PRAGMA wal_autocheckpoint = 64;  -- At every large commit, which leaves little for the close.
    PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -32000;
"""
# Step N leads from version N to the next. Add steps, and never change an old step.
MIGRATIONS = [
    f"""
    CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
    -- How far each of two readers has got in each file.
    CREATE TABLE files (
        key INTEGER NOT NULL, reader TEXT NOT NULL, stamp TEXT NOT NULL, offset INTEGER NOT NULL,
        marks INTEGER NOT NULL, carry BLOB NOT NULL, broken INTEGER NOT NULL, broken_path TEXT,
        PRIMARY KEY (reader, key)
    ) WITHOUT ROWID;
    CREATE TABLE sessions (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, project TEXT NOT NULL, profile TEXT NOT NULL,
        record BLOB NOT NULL, title TEXT NOT NULL DEFAULT '', transcript TEXT NOT NULL DEFAULT ''
    );
    CREATE TABLE sources (
        number INTEGER PRIMARY KEY, session INTEGER NOT NULL, agent TEXT NOT NULL, branch TEXT NOT NULL,
        model TEXT NOT NULL, flags INTEGER NOT NULL, UNIQUE (session, agent, branch, model, flags)
    );
    CREATE TABLE requests (
        key INTEGER PRIMARY KEY, at INTEGER NOT NULL, rank INTEGER NOT NULL, source INTEGER NOT NULL,
        {_FIGURES}
    );
    -- Requests that are not in that table yet, and where each that ever came may be.
    CREATE TABLE packs (number INTEGER PRIMARY KEY, source INTEGER NOT NULL, rows BLOB NOT NULL);
    CREATE TABLE seen (key INTEGER PRIMARY KEY, pack INTEGER NOT NULL);
    -- The requests, added up for each slot.
    CREATE TABLE sums (source INTEGER, slot INTEGER, {_FIGURES}, PRIMARY KEY (source, slot)) WITHOUT ROWID;
    CREATE TABLE resets (profile TEXT, at REAL, PRIMARY KEY (profile, at)) WITHOUT ROWID;
    CREATE TABLE events (
        number INTEGER PRIMARY KEY, key INTEGER NOT NULL UNIQUE, at REAL NOT NULL,
        kind TEXT NOT NULL, tool TEXT NOT NULL, agent TEXT NOT NULL, text TEXT NOT NULL, seconds REAL,
        call INTEGER, actor INTEGER NOT NULL, session INTEGER NOT NULL
    );
    CREATE INDEX events_by_time ON events (at, session);
    CREATE INDEX events_between_actions ON events (at, session, kind) WHERE {IS_NO_ACTION};
    CREATE TABLE forgotten_scopes (scope INTEGER PRIMARY KEY, until REAL NOT NULL);
    CREATE TABLE forgotten_keys (key INTEGER PRIMARY KEY);
    """,
    f"CREATE INDEX long_events ON events (at) WHERE {IS_LONG}",
    """
    CREATE TABLE passages (
        key INTEGER NOT NULL UNIQUE, at REAL NOT NULL, kind TEXT NOT NULL, agent TEXT NOT NULL,
        text TEXT NOT NULL, request INTEGER NOT NULL, session INTEGER NOT NULL
    );
    CREATE TABLE commits (
        key INTEGER PRIMARY KEY, at REAL NOT NULL, ended_at REAL NOT NULL, earlier TEXT NOT NULL,
        flags INTEGER NOT NULL, hashes TEXT NOT NULL, branch TEXT NOT NULL, session INTEGER NOT NULL
    );
    DELETE FROM files WHERE reader = 'events'
    """,
    "CREATE TABLE ranges (high INTEGER PRIMARY KEY, low INTEGER NOT NULL, pack INTEGER NOT NULL)",
]


def database_path() -> str:
    return f"{folder()}/index.sqlite"


def connect() -> sqlite3.Connection:
    os.close(files.open_private(database_path(), os.O_RDWR))  # SQLite gives its log the same mode.
    db = sqlite3.connect(database_path(), timeout=60)
    try:
        # SQLite would read zeros in place of what is missing.
        if files.size(database_path()) % db.execute("PRAGMA page_size").fetchone()[0]:
            raise sqlite3.DatabaseError("it is malformed: its last page is cut off")
        db.executescript(_TUNING)
        [version] = db.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise CockpitError(f"{database_path()} was written by a newer agent-cockpit; upgrade this one")
        if steps := ";".join(MIGRATIONS[version:]):
            db.executescript(f"BEGIN; {steps}; PRAGMA user_version = {len(MIGRATIONS)}; COMMIT")
    except BaseException:
        db.close()
        raise
    return db


def is_damage(error: sqlite3.DatabaseError) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    signs = ("no such table", "no such column", "Could not decode", "malformed", "file format", "vtable")
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or any(map(str(error).__contains__, signs))


def check_whole(db: sqlite3.Connection) -> None:
    """Call this before rewriting the ledger or the texts from the index: only they could mend it."""
    if (found := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(f"it is malformed: {found}")


def compact(db: sqlite3.Connection) -> None:
    """Leaves no trace of what was deleted."""
    db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")


def set_aside_files() -> list[str]:
    return [f"{folder()}/{name}" for name in os.listdir(folder()) if name.startswith("index.sqlite.damaged-")]


def remove_set_aside(before: float = float("inf")) -> None:
    for path in set_aside_files():
        if files.modified_at(path) < before:
            files.remove(path)


def set_aside() -> str:
    aside = f"{database_path()}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    for suffix in ("-wal", "-shm", ""):
        if os.path.exists(database_path() + suffix):
            os.rename(database_path() + suffix, aside + suffix)
    return aside


def listed(values: Iterable[object]) -> str:
    """For `json_each`."""
    return encode(list(values)).decode()


def is_tool_of(*kinds: ToolKind) -> str:
    """The SQL condition that an event's tool is of one of these kinds."""
    return f"tool IN (SELECT value FROM json_each('{listed(tools_of(*kinds))}'))"


def fact(db: sqlite3.Connection, name: str) -> float:
    return next(db.execute("SELECT value FROM facts WHERE name = ?", [name]), [0])[0]


def set_facts(db: sqlite3.Connection, **values: float) -> None:
    db.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", values.items())
