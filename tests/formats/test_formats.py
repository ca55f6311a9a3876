"""What each version of the stored formats left in a home. A new one gets a folder; none is changed."""

import json
import marshal
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from agent_cockpit import launch
from agent_cockpit.alerts import sent_log as alerts
from agent_cockpit.city.access import kept_secret
from agent_cockpit.config import paths
from agent_cockpit.guard import saved_state as guard
from agent_cockpit.guard.rules import read_rules
from agent_cockpit.history.index import database
from agent_cockpit.install import launchers, records
from agent_cockpit.keeper.indexing import Indexing
from agent_cockpit.sessions.notes import note_of
from agent_cockpit.sessions.spend.store import load_account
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


@pytest.mark.slow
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


def test_the_rules_and_what_came_of_them(told):
    assert told("budget", "show")["budgets"][0]["amount"] == 3
    assert [pause.session for pause in read_rules().pauses] == ["s1"]
    assert "hold" in json.dumps(told("budget", "log"))
    [stop] = guard.load_state().held_clients.values()
    assert holds.is_held(stop.pid, paths.profile(), 0)
    assert alerts.load_sent_log().told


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


@pytest.fixture(params=["an earlier launch.py", "modules that have moved"])
def stale_bundles(request):
    """The byte code of an earlier version, as its hooks and renders left it in the cache."""
    maker = launch.__file__, (0, 0) if "launch" in request.param else launch._stamp(launch.__file__)
    path = __file__ if "launch" in request.param else str(launchers.PACKAGE_DIR / "state/live.py")
    for entry in ("statusline.main", "hooks.recorder", "hooks.gate", "hooks.wake"):
        stale = (f"agent_cockpit.{entry}", path, launch._stamp(__file__), compile("1 / 0", path, "exec"))
        bundle = f"{paths.cache_dir()}/code/agent_cockpit.{entry}.{sys.implementation.cache_tag}"
        files.replace(bundle, marshal.dumps((maker, [stale])))


@pytest.mark.slow
def test_each_registered_line_does_its_work_in_spite_of_stale_byte_code(home, stale_bundles):
    settings = json.loads((home / ".claude/settings.json").read_text())
    recorder, gate = (group["hooks"][0]["command"] for group in settings["hooks"]["PreToolUse"])
    payload = json.dumps(status(1.5) | {"session_id": "s2", "hook_event_name": "PreToolUse"})

    def start(line):
        return subprocess.Popen(
            f"exec <<'END'\n{payload}\nEND\n{line}",
            shell=True,
            text=True,
            stdout=subprocess.PIPE,
            env=os.environ | {"CLAUDE_PID": "28087"},  # The client that the sample's flag holds.
        )

    assert "$1.50" in start(settings["statusLine"]["command"]).communicate()[0]
    start(recorder).communicate()
    assert journal_of("s2")[-1].event == "PreToolUse"

    waiting = start(gate)
    try:
        until(lambda: holds.waiters(time.time()))
    finally:
        holds.release_all()
    assert (waiting.communicate(timeout=30)[0], waiting.returncode) == ("", 0)

    start(launchers.command("wake")).communicate()
    for bundle in Path(paths.cache_dir(), "code").iterdir():  # Each is made again after a run that worked.
        assert marshal.loads(bundle.read_bytes())[1][0][0] == "agent_cockpit.config"


def test_the_registered_slash_command_answers():
    line = [sys.executable, "-P", "-m", "agent_cockpit.cli.slash"]
    answer = subprocess.check_output(line, input=b'{"command_args": "doctor"}')
    assert "Run `cockpit doctor` in a shell" in json.loads(answer)["reason"]


def test_a_stored_index_gets_the_same_schema_as_a_new_one():
    """So a step that was released cannot be edited unnoticed."""

    def schema():
        with closing(database.connect()) as db:
            return set(db.execute("SELECT name, sql FROM sqlite_master WHERE name NOT LIKE 'words%'"))

    stored = schema()
    Path(database.database_path()).unlink()
    assert stored == schema()


@pytest.mark.slow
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
        archive = Indexing(threading.Event())
        until(lambda: not upgrades.is_due() and not archive.is_busy)
    else:
        cockpit("config", "show")
    assert (holding("hunter22"), len(journal_of("s1")), upgrades.is_due()) == ([], events, False)
    assert [each["text"] for each in told("search", "coupons")["results"]] == [redact(text)]
    assert (told("search", "hunter22")["results"], told("report", "s1")["cost_usd"]) == ([], 3.5)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["", ".damaged-20261227-120000"])
@pytest.mark.parametrize("spoilt", [32, 512])
def test_a_text_that_only_a_damaged_index_has_comes_back(told, cockpit, suffix, spoilt):
    shutil.rmtree(Path(paths.state_dir(), "journals"))
    path = Path(database.database_path()).rename(database.database_path() + suffix)
    path.write_bytes(b"x" * spoilt + path.read_bytes()[spoilt:])
    cockpit("config", "show")
    files.remove(paths.error_log())  # It tells of the damage.
    assert len(told("search", "coupons")["results"]) == 1
