"""A client is one class and one line in the catalog: the tabs, the history and a budget then work for it."""

import json
import math
import os
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from agent_cockpit.cli.group import cockpit
from agent_cockpit.clients import catalog
from agent_cockpit.clients.client import Client
from agent_cockpit.clients.records import File, Input, Place, Reply, ToolEnd, ToolStart
from agent_cockpit.cost.request import Request, key_of
from agent_cockpit.guard.rules import Budget, Rules
from agent_cockpit.guard.status import GuardStatus
from support.desk import SONNET, data


class DiaryReader:
    """Each line is a whole turn: its time, its prompt, a command, and the tokens of its reply."""

    problem = ""

    def __init__(self, file, cursor):
        self.cursor, self._file, self.first_at, self.last_at = cursor, file, 0, 0
        self.written_at = file.path and os.path.getmtime(file.path)

    def has_changed(self):
        return os.path.getsize(self._file.path) > self.cursor.offset

    def is_cut(self):
        return False

    def records(self, most_bytes=math.inf):
        for line in Path(self._file.path).read_bytes()[self.cursor.offset :].splitlines(keepends=True):
            self.cursor.offset += len(line)
            at, prompt, command, output = json.loads(line)
            self.first_at, self.last_at = self.first_at or at, at
            start = ToolStart(at, f"call {at}", "shell", "command", command)
            yield [
                Place("/work/shop", self._file.session, "", "", at),
                Input(at, "person", prompt),
                Request(key_of(at), at, 0, 0, (1, 0, output, 0, 0, 0, 0, 0, 0), SONNET),
                start,
                ToolEnd(at + 1, start.id, start),
                Reply(at + 1, "done", key_of(at, "reply")),
            ]


class Diary(Client):
    name, title, capabilities = "diary", "Diary", frozenset(["live"])

    def own_folder(self):
        return f"{Path.home()}/.diary"

    def sessions(self):
        found = ((path, path.stat()) for path in Path(self.folder).glob("*.log"))
        return [
            File("main", str(path), path.stem, "", "", str(each.st_size), each.st_size, each.st_mtime)
            for path, each in found
        ]

    def read(self, file, cursor, depth):
        return DiaryReader(file, cursor)

    def resume_arguments(self, session_id):
        return ["--open", session_id]


@pytest.fixture(autouse=True)
def diary(home, monkeypatch):
    monkeypatch.setattr(catalog, "CLIENTS", [*catalog.CLIENTS, Diary])
    (home / ".diary").mkdir()
    turns = [
        [time.time() - 300 + step, prompt, "make test", 100_000]
        for step, prompt in ((0, "Mend"), (9, "Ship"))
    ]
    (home / ".diary/d1.log").write_text("".join(json.dumps(turn) + "\n" for turn in turns))


def told(*arguments):
    return json.loads(CliRunner().invoke(cockpit, [*arguments, "--json"], catch_exceptions=False).stdout)


def test_the_tabs_show_its_turns():
    turns = data("turns", "d1")["turns"]
    assert sorted((turn["prompt"], turn["status"], turn["cost_usd"]) for turn in turns) == [
        ("Mend", "done", 1.5),
        ("Ship", "done", 1.5),
    ]
    assert data("inventory", "d1")["session_id"] == data("context", "d1")["session_id"] == "d1"


def test_the_history_counts_and_finds_its_work():
    assert [(row["key"], row["cost_usd"]) for row in told("usage", "session")["rows"]] == [("d1", 3)]
    assert [(each["text"], each["resume"]) for each in told("search", "make")["results"]] == [
        ("shell: make test", "cd /work/shop && diary --open d1")
    ] * 2


def test_a_budget_counts_it():
    [use] = GuardStatus(Rules(budgets=[Budget("session", 2, session="d1")])).budget_uses
    assert (use.used, use.is_spent) == (3, True)


def test_a_replay_plays_what_the_history_has_of_it():
    done = CliRunner().invoke(cockpit, ["replay", "--session", "d1", "--once"], catch_exceptions=False)
    assert "Mend" in done.stdout and "Ship" in done.stdout
