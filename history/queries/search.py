"""Finds the prompts, replies and tool calls that hold all of some words."""

import os
import re
import shlex
import sqlite3
import time

from msgspec import Struct

from ...clients.catalog import client_at, client_named
from ...config.errors import CockpitError
from ...state.codec import Json
from ...text.clean import printable, summary
from ...text.endings import around
from ...text.ids import short_id
from ...text.numbers import counted
from ...text.times import iso, midnight
from ..index import full_text
from ..index.database import LISTED, WITH_SESSIONS, fact, listed
from ..index.records import MAIN
from .events import HistoryEvent, call_of, events_where
from .filters import IN_SPAN, Scope, known_projects

MAX_CHARACTERS, MAX_WORDS = 400, 20
_TRIGRAM, _HIT_CHARACTERS = 3, 240


class Result(Struct, frozen=True):
    event: HistoryEvent
    text: str
    resume: str  # Empty if the transcript is gone.

    @property
    def who(self) -> str:
        if self.event.kind == "prompt":
            return "you"
        return "agent" if self.event.agent == MAIN else self.event.agent

    @property
    def replay(self) -> str:
        moment = time.localtime(min(self.event.at + 1, midnight(self.event.at, 1) - 1))  # Just after.
        command = time.strftime("cockpit replay %Y-%m-%d --at %H:%M:%S", moment)
        return f"{command} --session {shlex.quote(short_id(self.event.session))}"


def words_of(text: str) -> list[str]:
    found = printable(text).split()
    if not found:
        raise CockpitError("there is nothing to search for")
    if len(text) > MAX_CHARACTERS or len(found) > MAX_WORDS:
        raise CockpitError(f"a search has at most {MAX_WORDS} words and {MAX_CHARACTERS} characters")
    return found


class _Values(list[object]):
    def mark(self, value: object) -> str:
        """Adds a query's parameter, and returns its placeholder."""
        self.append(value)
        return f"?{len(self)}"


def _in_a_row(word: str, values: _Values) -> str:
    """LIKE is far quicker, but knows the cases of ASCII letters only."""
    if all(letter.isascii() or letter.lower() == letter.upper() for letter in word):
        escaped = re.sub("[%_!]", r"!\g<0>", word)
        return f"text LIKE {values.mark(f'%{escaped}%')} ESCAPE '!'"
    cases = ({each for each in (letter, letter.lower(), letter.upper()) if len(each) == 1} for letter in word)
    pattern = "".join("^" if each == {"^"} else f"[{''.join(each)}]" for each in cases)
    return "text GLOB " + values.mark(f"*{pattern}*")


def _in_text(word: str, values: _Values) -> str:
    """The index says which events have all its trigrams, and the pattern whether they are in a row."""
    in_a_row = _in_a_row(word, values)
    if len(word) < _TRIGRAM:
        return in_a_row
    trigrams = {word[at : at + _TRIGRAM].replace('"', '""') for at in range(len(word) - _TRIGRAM + 1)}
    phrases = values.mark(" ".join(f'"{each}"' for each in trigrams))
    return f"(events.number IN (SELECT rowid FROM words WHERE words MATCH {phrases}) AND {in_a_row})"


def _in_project(word: str, projects: list[str], values: _Values) -> str:
    """Empty if no project has the word. A word with a slash is looked for in the whole path."""
    part_of = str if "/" in word else os.path.basename
    if not (named := [each for each in projects if word.lower() in part_of(each).lower()]):
        return ""
    chosen = LISTED.replace("?", values.mark(listed(named)))
    return f"session IN (SELECT number FROM sessions WHERE project IN {chosen})"


def _as_label(word: str, values: _Values, tool: str) -> str:
    """A hit is printed after a label, such as `Bash:` or `you:`, which is not part of its text."""
    if not word.endswith(":"):
        return ""
    speaker = f"CASE agent WHEN '{MAIN}' THEN 'agent' ELSE agent END"
    label = f"CASE kind WHEN 'prompt' THEN 'you' WHEN 'reply' THEN {speaker} ELSE {tool} END"
    return f"{label} = {values.mark(word[:-1])} COLLATE NOCASE"


def _has_all(words: list[str], projects: list[str], values: _Values, table: str) -> str:
    """A word may also be in the project's name. If all are, its prompts match, and not all that was done."""
    in_text, tool = (_in_text, "tool") if table == "events" else (_in_a_row, "''")
    tests = [
        [in_text(word, values), _in_project(word, projects, values), _as_label(word, values, tool)]
        for word in words
    ]
    if all(in_project for _, in_project, _ in tests):
        tests.append(["kind = 'prompt'", *(own for own, _, _ in tests)])
    return " AND ".join(f"({' OR '.join(filter(None, either))})" for either in tests)


def _is_failure(words: list[str], projects: list[str], values: _Values) -> str:
    """A failure is printed as `Bash: make failed: no rule`, which is the text of two events."""
    if "failed:" not in words[1:]:
        return ""
    at = words.index("failed:", 1)
    call = _has_all([f"{words[0].removesuffix(':')}:", *words[1:at]], projects, values, "events")
    error = _has_all(words[at + 1 :], projects, values, "events") if words[at + 1 :] else "1"
    return f"kind = 'failure' AND {error} AND coalesce(call, key) IN (SELECT key FROM events WHERE {call})"


def search(db: sqlite3.Connection, words: list[str], scope: Scope, most: int) -> list[Result]:
    """The latest first. The passages have no index, which would be a second copy of what people wrote."""
    full_text.catch_up(db)
    (start, *span), projects = scope.span(db), known_projects(db)

    def asked(table: str) -> tuple[str, _Values]:
        values = _Values((max(start, fact(db, "detail_from")), *span))
        wanted = _has_all(words, projects, values, table)
        if table == "events" and (failure := _is_failure(words, projects, values)):
            wanted = f"({wanted} OR {failure})"
        return f"{IN_SPAN} AND {wanted} ORDER BY at DESC LIMIT {most}", values

    condition, values = asked("events")
    by_key = {event.key: event for event in events_where(db, condition, *values)}
    condition, values = asked("passages")
    fields = "key, at, kind, '', agent, text, NULL, NULL, 0, id, project"
    chosen = f"passages.rowid IN (SELECT rowid FROM passages WHERE {condition})"
    for passage in map(
        HistoryEvent._make,
        db.execute(f"SELECT {fields} FROM passages {WITH_SESSIONS} WHERE {chosen}", values),
    ):
        by_key[passage.key] = passage._replace(text=around(passage.text, words, _HIT_CHARACTERS))
    found = sorted(by_key.values(), key=lambda event: -event.at)[:most]
    resumes = {session: _resume(db, session) for session in {event.session for event in found}}
    return [Result(event, _told(db, event), resumes[event.session]) for event in found]


def _resume(db: sqlite3.Connection, session: str) -> str:
    asked = "SELECT profile, transcript FROM sessions WHERE id = ?"
    profile, transcript = db.execute(asked, [session]).fetchone()
    folder = client_at(profile).first_folder(transcript)
    return folder and summary(client_at(profile).resume_command(session, folder), 3000)


def _told(db: sqlite3.Connection, event: HistoryEvent) -> str:
    if event.kind in ("prompt", "reply"):
        return event.text
    if event.kind != "failure":
        return event.in_words
    call = call_of(db, event)
    return f"{call.in_words if call else event.tool or 'A call'} failed: {event.text}"


def what_was_searched(db: sqlite3.Connection, scope: Scope, keep_days: int) -> str:
    start, *span = scope.span(db)
    kept_from = fact(db, "detail_from")
    asked = f"SELECT count(DISTINCT session) FROM events WHERE {IN_SPAN}"
    [count] = db.execute(asked, (max(start, kept_from), *span)).fetchone()
    since, until = scope.period.since, scope.period.until
    when = f" since {since}" if start > kept_from else f" in the last {keep_days} days" * bool(keep_days)
    where = f" of {os.path.basename(scope.project)}" if scope.project else ""
    where += f" in {client_named(scope.client).title}" if scope.client else ""
    older = " Older text is not kept (`history.keep_days`)." * (start < kept_from)
    return (
        f"Searched {counted(count, 'session')}{where}{when}{f' until {until}' * bool(until)}: prompts, "
        "replies, paths, errors, and the start of each command. "
        f"Not searched: what tools read or returned, and thinking.{older}"
    )


def data(results: list[Result], has_more: bool, searched: str) -> Json:
    rows = [
        {
            "time": iso(each.event.at),
            "session_id": each.event.session,
            "text": each.text,
            "kind": each.event.kind,
            "who": each.who,
            "project": each.event.project or None,
            "agent": None if each.event.agent == MAIN else each.event.agent,
            "replay": each.replay,
            "resume": each.resume or None,
        }
        for each in results
    ]
    return {"results": rows, "has_more": has_more, "searched": searched or None}
