"""Finds the events that hold all of some words."""

import os
import shlex
import sqlite3
import time
from functools import cache

from msgspec import Struct

from ..config.errors import CockpitError
from ..model.resuming import resume_command
from ..sources.transcripts.places import first_placed_row
from ..state.codec import Json
from ..text.clean import printable, summary
from ..text.times import iso, midnight
from . import words as word_index
from .dates import Period
from .day import DEEDS, Deed, deed_of
from .records import MAIN
from .store import listed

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


def _in_text(word: str) -> tuple[str, list[str]]:
    """The index says which texts have all its trigrams, and the pattern whether they are in a row."""
    cases = ({each for each in (letter, letter.lower(), letter.upper()) if len(each) == 1} for letter in word)
    pattern = "*" + "".join("^" if each == {"^"} else f"[{''.join(each)}]" for each in cases) + "*"
    if len(word) < _TRIGRAM:
        return "text GLOB ?", [pattern]
    trigrams = {word[at : at + _TRIGRAM].replace('"', '""') for at in range(len(word) - _TRIGRAM + 1)}
    return "(events.number IN (SELECT rowid FROM words WHERE words MATCH ?) AND text GLOB ?)", [
        " ".join(f'"{each}"' for each in trigrams),
        pattern,
    ]


def search(
    db: sqlite3.Connection, words: list[str], period: Period, project: str | None, most: int
) -> list[Result]:
    """The latest first. A word may also be in the project's name; if all are, its prompts are the results."""
    word_index.catch_up(db)
    sessions = {
        row[1]: row for row in db.execute("SELECT number, id, project, profile, transcript FROM sessions")
    }
    each: list[str] = []
    given: list[object] = [period.start, period.end, project, project]
    tests = list(map(_in_text, words))
    for word, (test, values) in zip(words, tests, strict=True):
        named = [
            row[0]
            for row in sessions.values()
            if word.lower() in (row[2] if "/" in word else os.path.basename(row[2])).lower()
        ]
        each.append(f"({test} OR session IN (SELECT value FROM json_each(?)))" if named else test)
        given += [*values, listed(named)] if named else values
    if len(given) - 4 == sum(len(values) + 1 for _, values in tests):
        each.append(f"(kind = 'prompt' OR {' OR '.join(test for test, _ in tests)})")
        given += [value for _, values in tests for value in values]
    asked = (
        f"{DEEDS} WHERE at >= max(?, (SELECT coalesce(max(value), 0) FROM facts "
        "WHERE name = 'detail_from')) AND at < ? AND (? IS NULL OR project = ?)"
    )
    deeds = map(
        Deed._make, db.execute(f"{asked} AND {' AND '.join(each)} ORDER BY at DESC LIMIT {most}", given)
    )
    results: list[Result] = []
    first_row = cache(first_placed_row)  # A session may have begun in a worktree.
    for deed in list(deeds):
        *_, profile, transcript = sessions[deed.session]
        row = first_row(transcript)
        resume = summary(resume_command(deed.session, profile, row.cwd or ""), 3000) if row else ""
        results.append(Result(deed, _told(db, deed), resume))
    return results


def _told(db: sqlite3.Connection, deed: Deed) -> str:
    if deed.kind == "failure":
        call = deed_of(db, deed.call)
        return f"{_told(db, call) if call else deed.tool or 'A call'} failed: {deed.text}"
    return ": ".join(filter(None, (deed.tool, deed.subject)))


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
