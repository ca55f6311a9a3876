"""The full-text index of the events. It is made only when a search wants it."""

import sqlite3

from .database import fact, set_facts


def catch_up(db: sqlite3.Connection) -> None:
    done = fact(db, "words_until")
    [last] = db.execute("SELECT coalesce(max(number), 0) FROM events").fetchone()
    # Trigrams match a part of a word, and scripts that have no spaces.
    db.execute(
        "CREATE VIRTUAL TABLE IF NOT EXISTS words "
        "USING fts5(text, content='', tokenize='trigram', columnsize=0, detail=none)"
    )
    if last > done:
        db.execute("INSERT INTO words (words, rank) VALUES ('hashsize', ?)", [16 << 20])  # Fewer merges.
        db.execute(
            "INSERT INTO words (rowid, text) SELECT number, text FROM events WHERE number > ? AND text != ''",
            [done],
        )
        set_facts(db, words_until=last)
    db.commit()


def take_out(db: sqlite3.Connection, before: float) -> None:
    if done := fact(db, "words_until"):
        asked = "SELECT 'delete', number, text FROM events WHERE at < ? AND number <= ? AND text != ''"
        db.execute(f"INSERT INTO words (words, rowid, text) {asked}", (before, done))


def drop(db: sqlite3.Connection) -> None:
    set_facts(db, words_until=0)
    db.execute("DROP TABLE IF EXISTS words")
