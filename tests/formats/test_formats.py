"""What each version of the stored formats left in a home. A new one gets a folder; none is changed."""

import json
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from agent_cockpit.alerts import memory as alerts
from agent_cockpit.budget import memory as guard
from agent_cockpit.budget.orders import read_orders
from agent_cockpit.city.access import kept_secret
from agent_cockpit.config import paths
from agent_cockpit.history.index import database
from agent_cockpit.install import launchers, records
from agent_cockpit.keeper.archive import Archive
from agent_cockpit.model.accounts import load_account
from agent_cockpit.model.notes import note_of
from agent_cockpit.state import files, holds, upgrades
from agent_cockpit.text.redact import redact
from support.desk import Writer
from support.files import holding
from support.payloads import status
from support.player import journal_of, logged
from support.waiting import until

SAMPLE = Path(__file__).with_name("1")


@pytest.fixture(autouse=True)
def stored(home, no_keeper):
    places = {
        "/home/dev": home,
        "/opt/cockpit/python": sys.executable,
        "/opt/cockpit/package": launchers.PACKAGE_DIR,
    }
    state, settings = Path(paths.state_dir()), home / ".claude/settings.json"
    targets = {
        "settings.json": settings,
        "config.toml": Path(paths.config_file()),
        "export.jsonl": home / "export",
    }
    for path in filter(Path.is_file, SAMPLE.rglob("*")):
        name, data = str(path.relative_to(SAMPLE)), path.read_bytes()
        target = targets.get(name) or state / name.removeprefix("state/").removesuffix(".txt")
        if path.parent.name in (records.INSTALLS, records.GATES):  # They are named after the settings' path.
            target = records._path(str(settings), path.parent.name)
        for old, new in places.items() if path.parent.name != "history" else ():
            data = data.replace(old.encode(), str(new).encode())
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
    yield
    assert logged() == ""


@pytest.mark.parametrize("source", ["index", "ledger", "export"])
def test_the_history(source, told, cockpit, home):
    state = Path(paths.state_dir())
    shutil.rmtree(state / "journals")
    if source == "ledger":
        (state / "history/index.sqlite").unlink()
    elif source == "export":
        shutil.rmtree(state / "history")
        cockpit("import", home / "export")
    if source != "export":  # What was forgotten stays so.
        gone = Writer("gone")
        gone.clock = lambda: 1_798_352_419
        gone.charge("m", input_tokens=1000)
    [row] = told("usage", "session")["rows"]
    assert (row["key"], row["requests"], row["output_tokens"]) == ("s1", 4, 200_199)
    assert (row["cost_usd"], row["unattributed_usd"]) == pytest.approx((3.00429, 0.49571))
    assert told("day", "2026-12-27", TZ="UTC")["prompts"] == 1
    assert len(told("search", "coupons")["results"]) == (source != "ledger")


def test_a_sessions_files(told):
    assert [event.event for event in journal_of("s1")][:2] == ["SessionStart", "UserPromptSubmit"]
    assert (note_of("s1").nickname, load_account("s1").total.client_usd) == ("Ada", 3.5)
    report = told("report", "s1")
    assert (report["cost_usd"], report["agents"][1]["name"], len(report["tasks"])) == (3.5, "fixer", 1)


def test_the_orders_and_what_came_of_them(told):
    assert told("budget", "show")["budgets"][0]["amount"] == 3
    assert [pause.session for pause in read_orders().pauses] == ["s1"]
    assert "hold" in json.dumps(told("budget", "log"))
    [stop] = guard.recall().stops.values()
    assert holds.is_held(stop.pid, paths.profile(), 0)
    assert alerts.recall().told


def test_the_settings_and_the_secret(told):
    values = told("config", "show")
    assert (values["statusline.style"], values["prices.my-model"]["output"]) == ("ascii", 15)
    assert kept_secret() == "a-sample-and-no-real-secret"


def test_the_lines_in_claude_codes_settings_run_and_can_be_taken_out(home, cockpit):
    path = home / ".claude/settings.json"
    settings = json.loads(path.read_text())

    def run(entry, **fields):
        given = json.dumps({"session_id": "s2", **fields})
        return subprocess.run(
            entry["command"], shell=True, input=given, text=True, capture_output=True, check=True
        )

    for group in settings["hooks"]["UserPromptSubmit"]:
        assert run(group["hooks"][0], hook_event_name="UserPromptSubmit").stderr == ""
    line = run(settings["statusLine"], **status(1.5)).stdout
    assert ("working" in line, "$1.50" in line) == (True, True)
    cockpit("uninstall", "--yes")
    assert json.loads(path.read_text()) == {"statusLine": {"type": "command", "command": "echo mine"}}


def test_a_stored_index_gets_the_same_schema_as_a_new_one():
    """So a step that was released cannot be edited unnoticed."""

    def schema():
        with closing(database.connect()) as db:
            return set(db.execute("SELECT name, sql FROM sqlite_master WHERE name NOT LIKE 'words%'"))

    stored = schema()
    Path(database.database_path()).unlink()
    assert stored == schema()


@pytest.mark.parametrize("first", ["command", "keeper"])
def test_stored_text_is_cleaned_once_and_the_rest_stays(told, cockpit, first):
    state, text = Path(paths.state_dir()), "Add coupons with DB_PW=hunter22"
    for name in ("journals/s1.jsonl", "snapshots/s1.json"):
        (state / name).write_text((state / name).read_text().replace("Add coupons", text))
    with closing(sqlite3.connect(database.database_path())) as db, db:
        assert db.execute("UPDATE events SET text = ? WHERE text = 'Add coupons'", [text]).rowcount
    shutil.copy(database.database_path(), f"{database.database_path()}.damaged-20261227-120000")
    events = len(journal_of("s1"))
    assert len(holding("hunter22")) == 4
    if first == "keeper":
        archive = Archive(threading.Event())
        until(lambda: not upgrades.is_due() and not archive.is_busy)
    else:
        cockpit("config", "show")
    assert (holding("hunter22"), len(journal_of("s1")), upgrades.is_due()) == ([], events, False)
    assert [each["text"] for each in told("search", "coupons")["results"]] == [redact(text)]
    assert (told("search", "hunter22")["results"], told("report", "s1")["cost_usd"]) == ([], 3.5)


@pytest.mark.parametrize("suffix", ["", ".damaged-20261227-120000"])
@pytest.mark.parametrize("spoilt", [32, 512])
def test_a_text_that_only_a_damaged_index_has_comes_back(told, cockpit, suffix, spoilt):
    shutil.rmtree(Path(paths.state_dir(), "journals"))
    path = Path(database.database_path()).rename(database.database_path() + suffix)
    path.write_bytes(b"x" * spoilt + path.read_bytes()[spoilt:])
    cockpit("config", "show")
    files.remove(paths.error_log())  # It tells of the damage.
    assert len(told("search", "coupons")["results"]) == 1
