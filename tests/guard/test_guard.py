"""Budgets and pauses, with the real keeper and the real gate."""

import json
import os
import signal
import time
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.hooks import gate
from agent_cockpit.keeper.control import keeper_pid, stop_keeper
from agent_cockpit.state import holds
from agent_cockpit.text.times import midnight
from support.clients import has_passed, logged_actions, wait_for_action
from support.payloads import five_hour, status
from support.player import logged
from support.repos import repository
from support.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture
def one(client):
    yield client("s1").begin_turn()
    assert logged() == ""


def test_each_warning_comes_once_and_a_budget_that_only_warns_holds_nothing(one, cockpit, program, home):
    (notified := home / "notified").touch()
    for name in ("notify-send", "osascript"):
        program(name, f'for last; do :; done; echo "$last" | head -n 1 >> {notified}')
    stop_keeper()
    assert "It stops nothing" in cockpit("budget", "set", 10, "--notify", "--warn")
    for count, usd in enumerate((6.3, 2.1, 0.9, 0.9), 1):
        one.spend(usd)
        warnings = wait_for_action("warn", count)
        until(lambda told=warnings: notified.read_text().splitlines() == told)
        stop_keeper()  # The next one must remember.
        one.hook("PreToolUse", tool_name="Read")
    one.player.wait_for("budget $10.20/$10.00 ▲▲ spent", status(0))
    warnings = logged_actions("warn")
    assert [text.split(", ")[1] for text in warnings[:3]] == [
        f"{share}% of its budget" for share in (63, 84, 93)
    ]
    assert warnings[3:] == ["budget spent: shop s1, $10.20 of $10.00. Nothing is held"]
    assert not one.is_held
    assert not Path(paths.profile(), "settings.json").exists()


def test_a_spent_budget_holds_until_it_is_raised_and_says_how_everywhere(one, client, cockpit, told):
    other = client("s2").begin_turn()
    assert "Added the hooks that hold agents to ~/.claude/settings.json" in cockpit(
        "budget", "set", "$2", "--pause"
    )
    assert has_passed(one.at_gate(waits=False))
    one.spend(2.1)
    one.wait_held()
    waiting = one.at_gate()
    assert has_passed(other.at_gate(waits=False))

    way_out = "cockpit budget raise 2 --session s1"
    one.player.wait_for(f"■ held budget $2.10 of $2.00 · in a shell: {way_out}", status(0))
    assert way_out in cockpit("doctor")
    assert way_out in cockpit("resume")
    until(lambda: "main: held" in cockpit("budget", "show"))
    assert told("budget", "show")["holds"][0]["session_ids"] == ["s1"]
    assert {each["id"]: each["status"] for each in told("ls")["sessions"]} == {"s1": "held", "s2": "working"}
    assert "Still held" in cockpit("budget", "raise", 0.05)
    assert waiting.poll() is None

    assert "from $2.05 to $4.05" in cockpit("budget", "raise", 2)
    assert has_passed(waiting)
    wait_for_action("release")
    done = [
        (each["action"], bool(each["time"] and each["reason"])) for each in told("budget", "log")["actions"]
    ]
    assert {"set", "warn", "hold", "check", "raise", "release"} == {
        action for action, is_whole in done if is_whole
    }


def test_setting_a_budget_names_the_sessions_that_it_stops_at_once(one, client, cockpit):
    one.spend(3)
    client("s2").begin_turn().spend(1)
    said = cockpit("budget", "set", 2, "--pause")
    assert ("it stops at once: shop s1." in said, "shop s2" in said, one.is_held) == (True, False, True)


def test_a_teams_budget_holds_all_of_it_and_no_one_else(client, cockpit):
    lead, other = client("lead0001").begin_turn(), client("s2").begin_turn()
    teammate = client("mate", team="crew", name="fixer").begin_turn()
    lead.list_members("crew", fixer="%1")
    cockpit("budget", "set", 3, "--team", "CREW", "--pause")
    other.spend(30), lead.spend(1.5), teammate.spend(1.5)
    lead.wait_held(), teammate.wait_held()
    assert not other.is_held
    cockpit("budget", "clear", "--session", "mate")
    assert not lead.is_held


def test_a_clear_does_not_get_a_session_out_of_its_hold(one, client, cockpit):
    one.spend(3)
    cockpit("budget", "set", 2, "--pause")
    one.hook("SessionEnd", reason="clear")
    new = client("s2", source="clear", at=one)
    new.player.wait_for("■ held budget $3.00 of $2.00", status(0))
    assert new.is_held


def test_a_daily_hold_takes_in_new_sessions_and_lifts_at_midnight(one, client, cockpit):
    client("s2").begin_turn().spend(1.5)
    cockpit("budget", "set", 3, "--daily", "--pause")
    one.spend(1.5)
    one.wait_held()
    stop_keeper()
    tomorrow = midnight(time.time(), 1)
    assert [holds.is_held(1, paths.profile(), at) for at in (tomorrow - 1, tomorrow)] == [True, False]


def test_a_hold_at_a_share_of_the_limit_lifts_by_itself_at_the_reset(one, cockpit):
    assert "no session has reported this limit yet" in cockpit("budget", "set", "--limit", "5h:90", "--pause")
    resets_at = time.time() + 8
    one.says(0, **five_hour(89, resets_at))
    wait_for_action("warn")
    assert not one.is_held
    one.says(0, tokens=5, **five_hour(90, resets_at))
    one.wait_held()
    assert has_passed(one.at_gate())
    assert time.time() >= resets_at


def test_a_pause_holds_each_kind_of_step_until_the_resume(one, client, cockpit):
    other = client("s2")
    assert "Paused shop s1. To go on: cockpit resume" in cockpit("pause", "--session", "s1")
    gates = [one.at_gate(event) for event in ("PreToolUse", "PostToolBatch", "SubagentStart", "Stop")]
    gates += [one.at_gate("UserPromptSubmit", prompt="x" * 5_000_000)]
    assert has_passed(one.at_gate("UserPromptSubmit", waits=False, prompt="/cockpit team"))
    assert (other.is_held, [each.poll() for each in gates]) == (False, [None] * 5)
    assert "Took the hooks that hold agents out" in cockpit("resume")
    assert all(map(has_passed, gates))
    assert "Nothing is paused" in cockpit("resume")


def test_one_session_can_be_resumed_out_of_a_pause_of_all(one, client, cockpit):
    cockpit("pause", "--all")
    late = client("s2")
    assert late.is_held
    assert "the others stay paused" in cockpit("resume", "--session", "s2")
    assert (one.is_held, late.is_held) == (True, False)


def test_a_waiting_gate_brings_back_a_keeper_that_was_killed(one, cockpit):
    one.spend(3)
    cockpit("budget", "set", 2, "--pause")
    waiting, killed = one.at_gate(), until(keeper_pid)
    os.kill(killed, signal.SIGKILL)
    until(lambda: keeper_pid() not in (None, killed))
    cockpit("budget", "raise", 0.5)
    assert (waiting.poll(), len(logged_actions("hold"))) == (None, 1)
    cockpit("budget", "clear")
    assert has_passed(waiting)


def test_a_workflows_agent_is_passed_on_before_the_client_would_restart_it(one, cockpit, monkeypatch):
    cockpit("pause")
    monkeypatch.setenv("CLAUDE_PID", str(one.pid))
    monkeypatch.setattr(gate._signals, "signal", lambda *_: None)
    waits = []
    monkeypatch.setattr(gate, "_wait", lambda _pid, _agent, longest_s: waits.append(longest_s))
    for event, kind in [
        ("PostToolBatch", "workflow-subagent"),
        ("PreToolUse", "workflow-subagent"),
        ("Stop", ""),
    ]:
        gate.hold({"hook_event_name": event, "agent_type": kind})
    assert [longest_s < 600 for longest_s in waits] == [True, False, False]


def test_a_damaged_file_of_budgets_lifts_no_hold_and_is_kept(client, cockpit):
    one = client("s1").begin_turn()
    one.spend(3)
    cockpit("budget", "set", 2, "--pause")
    path = Path(paths.budgets_file())
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert "$3.00 of $2.00" in cockpit("budget", "show")
    path.write_text('{"budgets": [')
    until(lambda: "is damaged" in logged())
    assert "`cockpit budget clear` sets it aside" in cockpit("budget", "show")
    assert one.is_held
    cockpit("budget", "clear")
    assert (one.is_held, [each.read_text() for each in path.parent.glob("*.unread")]) == (
        False,
        ['{"budgets": ['],
    )


def test_a_half_written_team_file_is_not_believed(client, cockpit):
    lead = client("lead0001").begin_turn()
    teammate = client("mate", team="crew", name="fixer").begin_turn()
    config = lead.list_members("crew", fixer="%1")
    lead.spend(1.5), teammate.spend(0.6)
    cockpit("budget", "set", 3, "--pause")
    config.write_text(config.read_text()[:40])
    teammate.spend(0.9)
    lead.wait_held()
    assert json.loads(cockpit("budget", "show", "--json"))["budgets"][0]["standings"][0][
        "spent"
    ] == pytest.approx(3)


def test_a_client_that_runs_no_gate_is_nowhere_called_held(one, cockpit, told):
    one.spend(3)
    cockpit("budget", "set", 2, "--pause")
    Path(paths.profile(), "settings.json").write_text("{}")
    one.player.wait_for("▲▲ not held budget $3.00 of $2.00", status(0))
    assert "Not held" in cockpit("budget", "show")
    assert "▲ not held" in cockpit("report")
    assert told("ls")["sessions"][0]["status"] == "working"


def test_the_pause_of_a_session_that_has_ended_is_not_in_the_way(one, client, cockpit):
    gone = client("s2")
    cockpit("pause", "--session", "s2"), cockpit("pause", "--session", "s1")
    gone.player.die()
    assert cockpit("budget", "show").count("Held:") == 1
    assert "Took the hooks that hold agents out" in cockpit("resume")


def test_a_budget_that_only_warns_says_when_nothing_would_start_the_keeper(cockpit):
    assert "Run `cockpit install`" in cockpit("budget", "set", 2, "--warn")
    cockpit("install", "--yes")
    assert "Warning" not in cockpit("budget", "set", 2, "--warn")


def test_a_watchers_new_amount_keeps_the_action(one, cockpit, told):
    cockpit("budget", "set", 2, "--session", "s1", "--kill")
    cockpit("watch", "s1", "--once", "--budget", 5)
    assert [(each["amount"], each["action"]) for each in told("budget", "show")["budgets"]] == [(5, "kill")]


def test_a_budgets_alert_names_the_session_as_other_alerts_do(client, cockpit, inbox, home):
    session = client("s1", cwd=repository(home / "shop")).begin_turn()
    cockpit("name", "Ada", "--session", "s1")
    cockpit("budget", "set", 10)
    session.spend(7)
    [alert] = inbox.wait_for(1)
    assert (alert["kind"], alert["name"], alert["branch"]) == ("budget", "Ada", "main")
