"""`--kill`: one C-c to each pane whose own conversation is in a turn, and not a byte to any other."""

import math
import os
import signal

import psutil
import pytest

from agent_cockpit.keeper.control import keeper_pid
from agent_cockpit.system.process import ClientProcess
from support.clients import Listener, logged_actions, wait_for_action
from support.waiting import until

C_C = b"\x03"


@pytest.fixture
def in_pane(window, client):
    def start(session_id, *arguments, **options):
        listener = Listener(window, *arguments)
        made = client(session_id, at=listener, **options)
        made.pane, made.received = listener.pane, listener.received
        return made

    return start


def outcomes(told, count):
    def checked():
        agents = [agent for hold in told("budget", "show")["holds"] for agent in hold["agents"]]
        return len(agents) >= count and {agent["name"]: agent["result"] for agent in agents}

    return until(checked, lambda: told("budget", "log"))


def test_live_members_get_one_key_a_bystander_none_and_the_rest_are_named(window, in_pane, cockpit, told):
    """Case 37."""
    lead = in_pane("lead0001").begin_turn().end_turn()
    names = ("plain", "copying", "deaf")
    teammates = [in_pane(name, team=lead.usual_team, name=name).begin_turn() for name in names]
    panes = {teammate.name: teammate.pane for teammate in teammates}
    lead.list_members(**panes, nameless="", inner="in-process", dead="%99")
    bystander = Listener(window)
    window.tmux("copy-mode", "-t", panes["copying"])
    window.tmux("select-pane", "-d", "-t", panes["deaf"])
    window.tmux("set-option", "-w", "-t", "%0", "synchronize-panes", "on")
    cockpit("budget", "set", 1, "--kill")
    teammates[0].spend(1.01)

    wait_for_action("interrupt", 3)
    for teammate in teammates:
        teammate.prompt("[Request interrupted by user]", None)
        teammate.hook("Interrupt")
    assert outcomes(told, 7) == {
        **dict.fromkeys(names, "stopped"),
        "team-lead": "already idle",
        "inner": "already idle",
        "nameless": "no pane",
        "dead": "no pane",
    }
    as_it_was = [window.format("#{pane_synchronized} #{pane_input_off}", pane) for pane in panes.values()]
    assert as_it_was == ["1 0", "1 0", "1 1"]
    assert [each.received() for each in (*teammates, lead, bystander)] == [C_C, C_C, C_C, b"", b""]


def test_an_idle_conversation_whose_agents_work_gets_no_key(in_pane, cockpit):
    one = in_pane("s1").begin_turn()
    one.start("a1", "Read on")
    one.hook("SubagentStart", agent_id="a1", agent_type="Explore")
    one.end_turn()
    cockpit("pause")
    waiting = one.at_gate(agent_id="a1")
    assert "main: already idle\n  Read on: held" in cockpit("pause", "--kill")
    assert (one.received(), waiting.poll()) == (b"", None)
    cockpit("resume")


def test_a_child_that_inherited_the_pane_gets_no_key_and_is_not_the_default(window, in_pane, client, cockpit):
    """Case 39."""
    parent = in_pane("parent").begin_turn()
    child = client("child", CLAUDE_CODE_SESSION_ATTENDED="0", **window.env(parent.pane)).begin_turn()
    assert "`claude -p` would exit" in cockpit("pause", "--kill", "--session", "child")
    assert (child.is_held, parent.is_held, parent.received()) == (True, False, b"")
    assert "Paused shop parent" in cockpit("pause", **window.env(parent.pane))


def test_a_pane_that_runs_another_program_gets_no_key(window, client, cockpit):
    editor = Listener(window)
    client("s1", **window.env(editor.pane)).begin_turn()
    assert f"no pane: {editor.pane} runs another program" in cockpit("pause", "--kill")
    assert editor.received() == b""


def test_the_same_pane_of_a_new_server_gets_no_key(window, client, cockpit):
    """Case 40."""
    pane, server = Listener(window).pane, psutil.Process(int(window.format("#{pid}")))
    client("s1", **window.env(pane)).begin_turn()
    window.tmux("kill-server")
    until(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)
    window.open()
    editor = Listener(window)
    assert "no pane" in cockpit("pause", "--kill")
    assert (editor.pane, editor.received()) == (pane, b"")


def test_a_keeper_that_is_killed_in_a_breach_sends_no_second_key(in_pane, cockpit, told):
    one = in_pane("s1").begin_turn()
    cockpit("budget", "set", 1, "--kill")
    one.spend(1.5)
    wait_for_action("interrupt")
    os.kill(killed := keeper_pid(), signal.SIGKILL)
    one.at_gate()
    until(lambda: keeper_pid() not in (None, killed))
    assert outcomes(told, 1) == {"main": "held"}
    assert (one.is_held, one.received(), len(logged_actions("interrupt"))) == (True, C_C, 1)
    cockpit("budget", "clear")


@pytest.mark.parametrize("flag", ["--kill", "--terminate"])
def test_a_client_that_goes_on_is_named_and_is_ended_only_if_asked(in_pane, cockpit, home, flag):
    (home / "shop" / ".claude").mkdir(parents=True)
    (home / "shop" / ".claude" / "settings.json").write_text('{"disableAllHooks": true}')
    one = in_pane("s1").begin_turn()
    said = cockpit("pause", flag)
    if flag == "--kill":
        assert "main: still spending (disableAllHooks in" in said
        assert one.received() == C_C
    else:
        assert f"main: stopped (terminated; to go on: cd {home}/shop && claude --resume s1)" in said
        until(lambda: not ClientProcess(one.pid, math.inf).is_alive())  # tmux may not have reaped it.
        assert "claude --resume s1" in cockpit("budget", "show")


def test_keys_pause_resume_and_raise_and_tmux_tells_the_way_out(window, in_pane, attached, cockpit, home):
    one = in_pane("s1").begin_turn()
    cockpit("tmux", "bind", **window.env())
    outer = attached(200)

    def said(text):
        until(lambda: text in window.tmux("show-messages"), text)

    outer.keys("C-b", "a", "P")
    said("Paused shop s1. To go on: cockpit resume")
    assert one.is_held
    outer.keys("C-b", "a", "R")
    said("Resumed shop s1")
    assert not one.is_held

    cockpit("budget", "set", 1, "--pause")
    one.spend(1.5)
    said("budget spent: shop s1, $1.50 of $1.00. Held. To go on: cockpit budget raise 1")
    for typed, answer in (
        ("1'\"; touch ran #(x)", "the amount must be"),
        ("$2", "from $1.00 to $3.00"),
    ):
        outer.keys("C-b", "a", "+")
        outer.wait_for("Raise the budget by")
        outer.keys("-l", typed)
        outer.keys("Enter")
        said(answer)
    assert (one.is_held, (home / "ran").exists(), one.received()) == (False, False, b"")

    outer.keys("C-b", "a", "K")
    wait_for_action("interrupt")
    assert one.received() == C_C
