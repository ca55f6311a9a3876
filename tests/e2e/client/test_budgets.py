"""Budgets and pauses on the real client. `benchmarks/runaways.py` times them."""

import time

import pytest

from agent_cockpit.install import plugin
from agent_cockpit.state import holds
from support import runaways
from support.clients import logged_actions, wait_for_action
from support.rig import OLDEST, PINNED, reply
from support.runaways import HAVE_NO_INPUT_BOX, REPORT_NO_SPEND, RUNAWAYS
from support.waiting import until

DRAFT = "half a thought"
CALL_USD = 0.01104
# What the guard must say of each agent, after `--kill`.
OUTCOMES = {
    "main_loop": {"main": "stopped"},
    "long_stream": {"main": "stopped"},
    "foreground_subagent": {"main": "stopped", "Keep reading": "stopped"},
    "background_subagent": {"main": "already idle", "Keep reading": "held"},
    "main_and_background": {"main": "stopped", "Keep reading": "held"},
    "workflow": {"main": "already idle", "cart-1": "held", "shipping-1": "held"},
    "in_process_teammate": {"team-lead": "already idle", "reader": "held"},
    "tmux_teammate": {"team-lead": "already idle", "reader": "stopped"},
    "queued_message": {"main": "held"},
    "permission_dialog": {"main": "held", "Keep reading": "held"},
    "headless": {"main": "held"},
}


def outcomes(told):
    return {
        agent["name"]: agent["result"] for hold in told("budget", "show")["holds"] for agent in hold["agents"]
    }


def wait_at_gate(rig, count=1):
    """Or in the link."""
    until(lambda: len(holds.waiters(time.time())) >= count, rig.terminal.described, 60)


@pytest.mark.parametrize("name", OUTCOMES)
def test_a_runaway_is_stopped_and_nothing_is_lost(rig, cockpit, told, name):
    cockpit("budget", "set", 100, "--kill")
    RUNAWAYS[name](rig)
    clients = rig.clients()
    if name not in HAVE_NO_INPUT_BOX:
        rig.terminal.keys("-l", DRAFT)
        rig.terminal.wait_for(DRAFT)
    if name in REPORT_NO_SPEND:
        cockpit("pause", "--kill")
    else:
        cockpit("budget", "set", len(rig.api.ledger) * CALL_USD + 0.08, "--kill")
    until(lambda: outcomes(told) == OUTCOMES[name], lambda: cockpit("budget", "log"), 40)

    assert rig.clients() == clients
    assert name in HAVE_NO_INPUT_BOX or DRAFT in rig.terminal.screen()
    assert len(logged_actions("interrupt")) <= 1
    assert "did not end its turn" not in cockpit("budget", "show")
    assert ("needs a new prompt" in cockpit("report", "--md")) == ("stopped" in OUTCOMES[name].values())
    if "held" in OUTCOMES[name].values():
        count = len(runaways.calls(rig))
        cockpit("resume") if name in REPORT_NO_SPEND else cockpit("budget", "raise", 100)
        runaways.wait_for_calls(rig, count + 3)


@pytest.mark.parametrize("version", [PINNED, OLDEST])
def test_a_budget_that_is_set_mid_turn_holds_it_and_after_a_raise_it_finishes(rig, cockpit):
    runaways.main_loop(rig)
    before = rig.settings.read_text()
    assert "it stops at once" in cockpit("budget", "set", 0.01, "--pause")
    wait_at_gate(rig)
    rig.wait_for(r"■ held budget \$0\.\d\d of \$0\.01.* · /cockpit-raise 1")
    runaways.let_it_finish(rig)
    cockpit("budget", "raise", 1)
    rig.terminal.wait_for("The reading is over.")
    cockpit("budget", "clear")
    assert rig.settings.read_text() == before


def test_a_team_with_a_pane_costs_what_the_api_charged_and_is_watched_to_its_end(rig, cockpit, told):
    cockpit("budget", "set", 0.2, "--pause")
    runaways.tmux_teammate(rig)
    wait_at_gate(rig)
    rig.terminal.tmux("new-window", "-d", "-n", "watch", "cockpit watch; sleep 600")
    rig.terminal.wait_for("■ reader Opus 5.6 held", pane="watch")
    runaways.let_it_finish(rig)
    cockpit("budget", "clear")
    rig.terminal.wait_for("○ reader Opus 5.6 idle", pane="watch")
    rig.terminal.wait_for("● Done.")
    next(each for each in rig.clients() if each.pid == rig.registry()["pid"]).terminate()
    rig.terminal.wait_for("has ended. Saved a snapshot", pane="watch")

    charged = sum(CALL_USD if entry["script"] else 0.00012 for entry in rig.api.ledger)
    assert told("report")["cost_usd"] == pytest.approx(charged, abs=0.001)
    assert "- reader, on opus: Keep reading. It was asked:\n  > [[spin]] keep reading" in cockpit("reuse")


def test_the_gate_holds_a_client_without_the_link_and_a_held_prompt_is_not_lost(rig, cockpit):
    rig.script(
        hello=[reply(100_000, "Hello.")], again=[reply(100_000, "Again.")], late=[reply(9000, "At last.")]
    )
    plugin.remove(plugin.installed_folder())
    rig.start()
    assert "without our plugin is held only once past" in " ".join(cockpit("budget", 0.1).split())
    assert "warn  link" in cockpit("doctor")
    rig.say("[[hello]] Hello")
    rig.wait_for(r"budget \$0\.07/\$0\.10")
    rig.say("/clear")
    rig.terminal.wait_for("Hello.", present=False)
    rig.say("[[again]] Hello again")
    rig.wait_for(r"■ held budget \$0\.14 of \$0\.10")
    rig.terminal.wait_for("Again.")
    rig.say("[[late]] One more")
    wait_at_gate(rig)
    assert runaways.calls(rig, "late") == []
    cockpit("budget", "raise", 1)
    rig.terminal.wait_for("At last.")


def test_a_session_of_cockpit_up_is_held_with_nothing_installed(rig, cockpit):
    cockpit("uninstall", "--yes")
    runaways.prepare(rig)
    rig.start(command=("cockpit", "up", "--"))
    rig.say("[[spin]] keep reading")
    runaways.wait_for_calls(rig, 2)
    cockpit("pause")
    wait_at_gate(rig)
    runaways.let_it_finish(rig)
    cockpit("resume")
    rig.terminal.wait_for("The reading is over.")


def test_a_subscribers_work_goes_on_by_itself_at_the_reset(rig, cockpit):
    rig.env |= {"CLAUDE_CODE_OAUTH_TOKEN": "scripted-api-needs-no-real-token", "ANTHROPIC_API_KEY": ""}
    cockpit("budget", "set", "--limit", "5h:90", "--pause")
    runaways.main_loop(rig)
    limits = {"status": "allowed", "5h-utilization": 0.91, "5h-reset": int(time.time()) + 12}
    rig.api.extra_headers = {
        f"anthropic-ratelimit-unified-{key}": str(value) for key, value in limits.items()
    }
    wait_at_gate(rig)
    rig.api.extra_headers = {}
    runaways.let_it_finish(rig)
    rig.terminal.wait_for("The reading is over.")
    assert runaways.calls(rig)[-1]["time"] >= limits["5h-reset"]


def keeps_its_lead_busy(rig):
    rig.script(slow=[reply(9000, "At last.", delay=120)])
    rig.say("[[slow]] Think")
    runaways.wait_for_calls(rig, 1, "slow")


@pytest.mark.parametrize("version", [PINNED, OLDEST])
def test_a_teammate_that_is_being_viewed_is_not_removed_by_a_key(rig, cockpit):
    cockpit("budget", "set", 100, "--kill")
    runaways.in_process_teammate(rig)
    keeps_its_lead_busy(rig)
    for keys, sign in ((["Down"], "❯ ● main"), (["Down"], "❯ ◯ reader"), (["Enter"], "◯ main")):
        rig.terminal.keys(*keys)
        rig.terminal.wait_for(sign)
    assert "no key: its pane shows another agent" in cockpit("pause", "--kill")
    count = len(runaways.calls(rig))
    cockpit("resume")
    runaways.wait_for_calls(rig, count + 3)


def test_the_persons_editor_gets_no_key(rig, cockpit, program):
    rig.env["EDITOR"] = str(program("editor", "echo 'In the editor'; sleep 600"))
    cockpit("budget", "set", 100, "--kill")
    runaways.long_stream(rig)
    rig.terminal.keys("C-g")
    rig.terminal.wait_for("In the editor")
    assert "no key: your editor is open" in cockpit("pause", "--kill")
    assert len(rig.clients()) == 1


def test_a_key_that_the_transcript_view_takes_is_not_called_an_interruption(rig, cockpit):
    cockpit("budget", "set", 100, "--kill")
    runaways.main_loop(rig)
    rig.terminal.keys("C-o")
    rig.terminal.wait_for("detailed transcript")
    assert "held (C-c did not end its turn" in cockpit("pause", "--kill")


def test_a_client_with_no_transcript_and_no_link_is_named_as_unseen_and_can_be_paused(rig, cockpit):
    cockpit("budget", "set", 0.01, "--pause")
    plugin.remove(plugin.installed_folder())
    runaways.prepare(rig)
    rig.run("claude --permission-mode default --no-session-persistence -p '[[spin]] keep reading'")
    assert "no budget counts it" in wait_for_action("warn")[0]
    assert all("no budget counts it" in cockpit(*words) for words in (["budget", "show"], ["doctor"]))
    cockpit("pause")
    wait_at_gate(rig)
