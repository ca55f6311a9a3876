"""Finds the events that hold all of some words."""

import os
import shlex
import sqlite3
import time

from msgspec import Struct

from ..config.errors import CockpitError
from ..model.resuming import resume_command
from ..sources.transcripts.places import first_placed_row
from ..state.codec import Json
from ..text.clean import printable, summary
from ..text.times import iso, midnight
from .choosing import known_projects
from .dates import Period
from .deeds import IN_SPAN, Deed, call_of, deeds_where
from .index import words as word_index
from .index.database import fact, listed
from .index.records import MAIN

MAX_CHARACTERS, MAX_WORDS = 400, 20
_TRIGRAM = 3


class Result(Struct, frozen=True):
    deed: Deed
    text: str
    resume: str  # Empty without its transcript.

    @property
    def replay(self) -> str:
        moment = time.localtime(min(self.deed.at + 1, midnight(self.deed.at, 1) - 1))  # Just after it.
        return time.strftime("cockpit replay %Y-%m-%d --at %H:%M:%S --session ", moment) + shlex.quote(
            self.deed.session[:8]
        )


def words_of(text: str) -> list[str]:
    found = printable(text).split()
    if not found:
        raise CockpitError("there is nothing to search for")
    if len(text) > MAX_CHARACTERS or len(found) > MAX_WORDS:
        raise CockpitError(f"a search has at most {MAX_WORDS} words and {MAX_CHARACTERS} characters")
    return found


class _Test(Struct):
    sql: str
    values: list[str]


def _joined(operator: str, tests: list[_Test]) -> _Test:
    sql = f" {operator} ".join(test.sql for test in tests)
    return _Test(f"({sql})", [value for test in tests for value in test.values])


def _in_text(word: str) -> _Test:
    """The index says which texts have all its trigrams, and the pattern whether they are in a row."""
    cases = ({each for each in (letter, letter.lower(), letter.upper()) if len(each) == 1} for letter in word)
    pattern = "".join("^" if each == {"^"} else f"[{''.join(each)}]" for each in cases)
    in_a_row = _Test("text GLOB ?", [f"*{pattern}*"])
    if len(word) < _TRIGRAM:
        return in_a_row
    trigrams = {word[at : at + _TRIGRAM].replace('"', '""') for at in range(len(word) - _TRIGRAM + 1)}
    phrases = " ".join(f'"{each}"' for each in trigrams)
    return _joined(
        "AND", [_Test("events.number IN (SELECT rowid FROM words WHERE words MATCH ?)", [phrases]), in_a_row]
    )


def _in_project(word: str, projects: list[str]) -> _Test | None:
    """A word with a slash is looked for in the whole path."""
    named = [
        each for each in projects if word.lower() in (each if "/" in word else os.path.basename(each)).lower()
    ]
    sql = "session IN (SELECT number FROM sessions WHERE project IN (SELECT value FROM json_each(?)))"
    return _Test(sql, [listed(named)]) if named else None


def _has_all(words: list[str], projects: list[str]) -> _Test:
    """A word may also be in the project's name. If all are, its prompts match, and not all that was done."""
    in_texts, in_projects = list(map(_in_text, words)), [_in_project(word, projects) for word in words]
    tests = [_joined("OR", list(filter(None, pair))) for pair in zip(in_texts, in_projects, strict=True)]
    if all(in_projects):
        tests.append(_joined("OR", [_Test("kind = 'prompt'", []), *in_texts]))
    return _joined("AND", tests)


def search(
    db: sqlite3.Connection, words: list[str], period: Period, project: str | None, most: int
) -> list[Result]:
    """The latest first."""
    word_index.catch_up(db)
    test = _has_all(words, known_projects(db))
    span = (max(period.start, fact(db, "detail_from")), period.end, project)
    found = list(
        deeds_where(db, f"{IN_SPAN} AND {test.sql} ORDER BY at DESC LIMIT {most}", *span, *test.values)
    )
    resumes = {session: _resume(db, session) for session in {deed.session for deed in found}}
    return [Result(deed, _told(db, deed), resumes[deed.session]) for deed in found]


def _resume(db: sqlite3.Connection, session: str) -> str:
    profile, transcript = db.execute(
        "SELECT profile, transcript FROM sessions WHERE id = ?", [session]
    ).fetchone()
    row = first_placed_row(transcript)  # It may have begun in a worktree.
    return summary(resume_command(session, profile, row.cwd or ""), 3000) if row else ""


def _told(db: sqlite3.Connection, deed: Deed) -> str:
    if deed.kind != "failure":
        return deed.in_words
    call = call_of(db, deed)
    return f"{call.in_words if call else deed.tool or 'A call'} failed: {deed.text}"


def data(results: list[Result], has_more: bool) -> Json:
    rows = [
        {
            "time": iso(each.deed.at),
            "session_id": each.deed.session,
            "text": each.text,
            "kind": each.deed.kind,
            "project": each.deed.project or None,
            "agent": None if each.deed.agent == MAIN else each.deed.agent,
            "replay": each.replay,
            "resume": each.resume or None,
        }
        for each in results
    ]
    return {"results": rows, "has_more": has_more}
