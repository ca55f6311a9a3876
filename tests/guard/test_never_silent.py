"""A budget holds, or the pill, `budget show` and the doctor say that it does not, and why."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from agent_cockpit.clients.catalog import client_at
from agent_cockpit.config import managed, paths
from agent_cockpit.install import gate
from agent_cockpit.keeper.control import keeper_pid, stop_keeper
from agent_cockpit.state import files, presence
from support.clients import Listener, has_passed
from support.payloads import status
from support.repos import git, repository
from support.waiting import until

pytestmark = pytest.mark.slow


def doctor(folder=None):
    """What is broken."""
    done = subprocess.run(["cockpit", "doctor", "--json"], capture_output=True, text=True, cwd=folder)
    checks = json.loads(done.stdout)["checks"]
    return " ".join(each["detail"] for each in checks if each["status"] == "fail")


def words(text):
    return " ".join(text.split())


def without_keeper():
    stop_keeper()
    files.remove(presence.start_mark())


@pytest.mark.parametrize(
    "damage", [lambda text: text[:40], lambda _: "", lambda _: "[]", lambda _: "\0" * 99]
)
def test_the_last_good_rules_hold_and_the_damage_is_shown(client, cockpit, told, damage):
    cockpit("budget", "set", 1, "--pause")
    without_keeper()
    path = Path(paths.budgets_file())
    path.write_text(damage(path.read_text()))
    session = client("s1").begin_turn()
    session.spend(15)
    session.wait_held()
    assert "■ held" in session.player.wait_for("budgets.json is damaged", status(15))
    assert "The last good rules hold" in doctor()
    assert "damaged" in told("budget", "show")["problems"][0]

    assert "It is kept as" in words(cockpit("budget", "raise", 20))
    session.wait_held(False)
    session.player.wait_for("damaged", status(15), present=False)
    assert [each["amount"] for each in told("budget", "show")["budgets"]] == [1, 21]


def test_with_no_good_copy_the_pill_says_that_nothing_is_enforced(client, cockpit):
    cockpit("budget", "set", 1, "--pause")
    without_keeper()
    for path in Path(paths.state_dir()).glob("budgets*.json"):
        path.write_text("{")
    client("s1").begin_turn().player.wait_for("not enforced: budgets.json is damaged")
    assert "No budget is enforced" in doctor()


@pytest.fixture
def unwritable():
    """Root writes whatever the mode is, but not into a file."""

    def make(folder):
        os.rename(folder, f"{folder}.was") if os.path.exists(folder) else None
        Path(folder).write_text("")

    return make


def test_a_hold_that_cannot_be_written_is_not_called_held(client, cockpit, told, unwritable):
    cockpit("budget", "set", 1, "--pause")
    session = client("s1").begin_turn()
    unwritable(paths.holds_dir())
    session.spend(15)
    line = session.player.wait_for("not held", status(15))
    assert "not enforced: agent-cockpit/holds cannot be written" in line
    assert has_passed(session.at_gate(waits=False))
    said = words(cockpit("budget", "show"))
    assert ("Held" in said, "Not held" in said, "cannot be written" in said) == (False, True, True)
    assert [hold["held"] for hold in told("budget", "show")["holds"]] == [False]
    assert "cannot be written" in doctor()

    os.unlink(paths.holds_dir())
    session.wait_held()
    session.player.wait_for("■ held", status(15))


@pytest.mark.parametrize("folder", [paths.cache_dir, paths.sessions_cache, paths.active_dir])
def test_a_cache_that_cannot_be_written_is_named(asker, cockpit, unwritable, folder):
    cockpit("budget", "set", 1, "--pause")
    session = asker("s1").work()
    session.player.wait_for("budget $0.00/$1.00", status(0))
    unwritable(folder())
    assert "cannot be written" in session.player.wait_for("budget not enforced", status(0))
    assert "nothing can be held here" in doctor() or "not enforced" in doctor()
    assert "cannot be written" in words(cockpit("budget", "show"))


def test_a_keeper_that_is_stuck_is_named(client, cockpit):
    cockpit("budget", "set", 1, "--pause")
    session = client("s1").begin_turn()
    os.kill(pid := until(keeper_pid), signal.SIGSTOP)
    try:
        session.spend(15)
        session.player.wait_for("not enforced: our background process is stuck", status(15))
        assert f"process, {pid}, no longer looks" in doctor()
        assert "is stuck" in words(cockpit("budget", "show"))
    finally:
        os.kill(pid, signal.SIGCONT)
    session.player.wait_for("■ held", status(15))


def test_a_gate_that_was_taken_off_an_event_is_an_obstacle(home):
    gate.add(paths.profile())
    path = home / ".claude/settings.json"
    path.write_text(path.read_text().replace('"PreToolUse"', '"Notification"'))
    assert (
        "the hook that holds agents is not on PreToolUse"
        in client_at(paths.profile()).setup(str(home)).hold_obstacle()
    )


def test_a_killed_keeper_is_started_again_by_the_next_command(client, cockpit):
    cockpit("budget", "set", 1, "--pause")
    session = client("s1").begin_turn()
    os.kill(pid := until(keeper_pid), 9)
    until(lambda: not presence.keeper_runs())
    files.remove(presence.start_mark())
    session.spend(15)
    cockpit("ls")
    session.wait_held()
    assert keeper_pid() != pid


@pytest.mark.parametrize("place", ["shop/src", "fix"])
def test_the_main_checkouts_local_settings_are_named_beforehand(cockpit, home, monkeypatch, place):
    shop = repository(home / "shop", {"src/a.py": ""})
    git(shop, "worktree", "add", "-q", home / "fix")
    files.replace(f"{shop}/.claude/settings.local.json", b'{"disableAllHooks": true}')
    monkeypatch.chdir(home / place)
    cockpit("install", "--yes")
    assert "disableAllHooks in" in doctor() and "shop/.claude/settings.local.json" in doctor()
    assert "disableAllHooks" in cockpit("budget", "set", 1, "--pause")


@pytest.mark.parametrize(
    "setting",
    [
        {"disableAllHooks": True},
        {"allowManagedHooksOnly": True},
        {"strictPluginOnlyCustomization": ["hooks"]},
    ],
)
def test_a_managed_drop_in_is_an_obstacle(home, monkeypatch, setting):
    monkeypatch.setattr(managed, "FOLDER", str(home / "etc"))
    gate.add(paths.profile())
    assert client_at(paths.profile()).setup(str(home)).hold_obstacle() == ""
    files.replace(f"{home}/etc/managed-settings.d/50-policy.json", json.dumps(setting).encode())
    found = client_at(paths.profile()).setup(str(home)).hold_obstacle()
    assert (next(iter(setting)) in found, "50-policy.json" in found) == (True, True)


def test_a_variable_that_leaves_out_hooks_is_named_beforehand(cockpit):
    assert "CLAUDE_CODE_SAFE_MODE" in cockpit("budget", "set", 1, "--pause", CLAUDE_CODE_SAFE_MODE="1")


@pytest.mark.parametrize("flag", ["--safe-mode", "--restricted", "--bare"])
def test_a_client_without_hooks_is_named_and_gets_a_key_once_it_has_spent(client, cockpit, window, flag):
    listener = Listener(window, flag)
    session = client("s1", at=listener).begin_turn()
    assert f"cannot be held: it was started with {flag}" in words(cockpit("budget", "set", 1, "--pause"))
    session.player.wait_for(f"not enforced: it was started with {flag}", status(0))
    assert flag in doctor()
    assert listener.received() == b""
    session.spend(2)
    until(lambda: listener.received() == b"\x03")
