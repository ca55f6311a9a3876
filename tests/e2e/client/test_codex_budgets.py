"""A budget on the real Codex: a ceiling with our hooks, and a C-c without them."""

import pytest

from support.other_clients import runs, says
from support.scripted_api import tool
from support.waiting import until

CALL_USD = 0.049
USAGE = {"input": 0, "cache_read": 22_500, "cache_write_5m": 0, "output": 1000}
SPIN = [says(runs("echo again"), repeat=True, delay=0.1, **USAGE)]


def spent(codex):
    return codex.served()["requests"] * CALL_USD


def wait_held(told, count=1):
    until(
        lambda: [each["status"] for each in told("sessions")["sessions"]].count("held") == count, timeout_s=60
    )


@pytest.fixture
def hooked(codex, cockpit):
    cockpit("install", "--yes")
    assert "type /hooks" in cockpit("doctor").lower()
    codex.script(spin=SPIN)
    codex.start(trusts=True)
    assert "you have trusted them" in " ".join(cockpit("doctor").split())
    return codex


@pytest.mark.parametrize("budget", ["0.5", "0.5/day"])
def test_a_runaway_ends_under_its_budget_and_goes_on_after_a_raise(hooked, cockpit, told, budget):
    assert "Warning" not in cockpit("budget", budget)
    hooked.say("[[spin]] Go")
    wait_held(told)
    assert 0.35 <= spent(hooked) <= 0.5
    cockpit("budget", "raise", "0.5")
    until(lambda: spent(hooked) > 0.8, timeout_s=60)
    wait_held(told)
    assert spent(hooked) <= 1 and not (hooked.home / ".claude").exists()


def test_agents_and_other_sessions_share_a_daily_budget(hooked, cockpit, told):
    agents = [
        tool("collaboration.spawn_agent", task_name=f"a{n}", message="[[spin]] Go", fork_turns="none")
        for n in range(3)
    ]
    hooked.script(lead=[says(*agents, **USAGE), *SPIN])
    second = hooked.start()
    cockpit("budget", "1/day")
    hooked.say("[[lead]] Go")
    hooked.say("[[spin]] Go too", second)
    wait_held(told, 2)
    assert 0.7 <= spent(hooked) <= 1
    assert told("usage")["totals"]["cost_usd"] == pytest.approx(spent(hooked))


def test_a_pause_holds_one_session_and_kill_ends_only_its_turn(hooked, cockpit, told, terminal):
    second = hooked.start()
    hooked.say("[[spin]] Held", second)
    until(lambda: spent(hooked))
    [name] = until(
        lambda: [
            each["id"] for each in told("sessions")["sessions"] if each["pane"] == second and each["name"]
        ]
    )
    cockpit("pause", "--session", name)
    wait_held(told)
    hooked.say("Free")
    terminal.wait_for("Done.")
    before = spent(hooked)
    assert "interrupted" in cockpit("pause", "--kill", "--session", name)
    terminal.wait_for("Conversation interrupted", pane=second)
    assert spent(hooked) == before and terminal.format("#{pane_current_command}") == "codex"


def test_a_run_with_no_screen_is_held_too(hooked, cockpit, told, terminal):
    cockpit("budget", "0.5")
    terminal.keys("codex exec '[[spin]] Go'", "Enter", pane=hooked.shell())
    wait_held(told)
    assert 0.35 <= spent(hooked) <= 0.5


def test_without_hooks_a_spent_budget_interrupts_it(codex, cockpit, terminal):
    codex.script(spin=[says(runs("echo again"), repeat=True, delay=1, **USAGE)])
    codex.start()
    assert "run `cockpit install`" in " ".join(cockpit("budget", "0.2").split())
    codex.say("[[spin]] Go")
    terminal.wait_for("Conversation interrupted", 60)
    assert spent(codex) >= 0.2 and terminal.format("#{pane_current_command}") == "codex"
