"""The link and the ceiling on the real client. `benchmarks/runaways.py` has every runaway and escape."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.install import plugin
from agent_cockpit.keeper.control import keeper_pid, stop_keeper
from agent_cockpit.state import files, holds, steps
from agent_cockpit.state.inbox import open_inbox
from support import ceilings, runaways
from support.ceilings import BUDGET_USD, ESCAPES, LEAST_USD, SHAPES, STEADY_RUNAWAYS, spent_usd, wait_held
from support.clients import wait_for_action
from support.rig import OLDEST, PINNED, reply
from support.scripted_api import Reply, text, tool
from support.waiting import until

ROOT = Path(__file__).parents[3]
NODE = shutil.which("node")
BOTH = pytest.mark.parametrize("version", [PINNED, OLDEST])


@pytest.fixture
def steady(rig, cockpit):
    cockpit("budget", BUDGET_USD)
    rig.spin_usage = ceilings.STEADY
    return rig


@pytest.mark.parametrize(
    ("name", "version"),
    [
        *[(name, PINNED) for name in ("main_and_background", "tmux_teammate", "growing_calls")],
        *[(name, PINNED) for name in ("cache_gone_cold", "left_arrow", "clear", "child_with_no_transcript")],
        *[(name, PINNED) for name in ("background_child", "compaction", "child_with_no_settings")],
        ("bare_child", PINNED),
        *[(name, OLDEST) for name in ("workflow", "background", "fork", "detached_child")],
    ],
)
def test_the_spend_ends_under_the_budget_and_goes_on_after_a_raise(steady, cockpit, told, name):
    (STEADY_RUNAWAYS | SHAPES | ESCAPES)[name](steady)
    wait_held(steady)
    assert LEAST_USD <= spent_usd(steady) <= BUDGET_USD
    standings = told("budget", "show")["budgets"][0]["standings"]
    [standing] = [each for each in standings if each["is_spent"]]
    # A child that is suspended in the middle of a request has yet to read the reply.
    unread_usd = ceilings.usd(runaways.calls(steady)[-1]) if name == "bare_child" else 0
    assert spent_usd(steady) - unread_usd - 0.005 <= standing["spent"] <= spent_usd(steady) + 0.005
    assert standing["spent"] + standing["next_request_usd"] > BUDGET_USD

    count, raised_at = len(runaways.calls(steady)), time.time()
    cockpit("budget", "raise", 0.5)
    runaways.wait_for_calls(steady, count + 1)
    wait_held(steady, raised_at)
    assert spent_usd(steady) <= 1


@BOTH
def test_a_held_session_says_so_and_is_raised_from_its_own_prompt(steady, told):
    runaways.main_loop(steady)
    steady.terminal.wait_for("cockpit: held, $0.44 of $0.50, next ~$0.07. To go on, type /cockpit-raise 1")
    steady.wait_for(r"■ held budget \$0\.44 of \$0\.50, next ~\$0\.07 · /cockpit-raise 1")
    runaways.let_it_finish(steady)
    ceilings.command(steady, "/cockpit-raise 1")
    steady.terminal.wait_for("The reading is over.")
    steady.terminal.wait_for("cockpit: held", present=False)
    assert [(each["scope"], each["amount"]) for each in told("budget", "show")["budgets"]] == [
        ("each", 0.5),
        ("session", 1.5),
    ]
    assert "cockpit-raise" not in json.dumps(steady.api.last_request["messages"])


@pytest.mark.parametrize(("version", "suffix"), [(PINNED, ""), (PINNED, "-dialogs"), (OLDEST, "")])
def test_the_link_has_the_types_that_the_client_declares(rig, tmp_path, suffix):
    folder = shutil.move(plugin.installed_folder() + suffix, tmp_path / "plugin")
    rig.start("--plugin-dir", str(folder))
    until((folder / "tsconfig.json").exists)
    done = subprocess.run(
        [NODE, ROOT / "node_modules/.bin/tsc", "--project", folder], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "")


def test_a_session_that_was_idle_when_it_was_held_goes_on_by_the_command_in_its_pill(rig, cockpit):
    rig.start()
    until(lambda: open_inbox(rig.registry()["pid"]))
    cockpit("pause")
    rig.terminal.wait_for("To go on, type /cockpit-resume")
    ceilings.command(rig, "/cockpit-resume")
    rig.terminal.wait_for("Resumed shop")


def test_plus_in_the_sessions_tab_raises_the_held_session(steady):
    runaways.main_loop(steady)
    wait_held(steady)
    count, tab = len(runaways.calls(steady)), steady.terminal.new_window("cockpit", "sessions")
    steady.terminal.wait_for("+ raise", pane=tab)
    steady.terminal.keys("+", "1", "Enter", pane=tab)
    steady.terminal.wait_for("alone from $0.50 to $1.50", pane=tab)
    runaways.wait_for_calls(steady, count + 1)


def test_a_request_that_waits_for_anothers_reservation_says_so(rig, cockpit):
    cockpit("budget", "0.2/day")
    runaways.long_stream(rig)
    second = rig.terminal.new_window("-c", rig.project, "claude", "--permission-mode", "default", "Hello")
    rig.terminal.wait_for("waits for other requests", pane=second)


def test_with_no_rule_the_link_asks_nothing_and_shows_nothing(rig, cockpit):
    runaways.main_loop(rig)
    assert f"loaded in {rig.registry()['sessionId'][:8]}" in cockpit("doctor")
    assert not os.path.exists(steps.steps_dir())
    rig.terminal.keys("-l", "/cockp")
    rig.terminal.wait_for("agent-cockpit side pane")
    assert "cockpit-raise" not in rig.terminal.screen()
    assert "cockpit:" not in rig.below_the_prompt()


def test_a_session_with_no_rule_goes_on_while_the_keeper_is_stopped(rig, cockpit, client):
    client("another")
    cockpit("budget", 5, "--session", "another")
    runaways.main_loop(rig)
    os.kill(pid := until(keeper_pid), signal.SIGSTOP)
    try:
        runaways.wait_for_calls(rig, len(runaways.calls(rig)) + 4)
    finally:
        os.kill(pid, signal.SIGCONT)
    os.remove(f"{paths.launchers_dir()}/step.py")
    runaways.wait_for_calls(rig, len(runaways.calls(rig)) + 3)


@BOTH
def test_a_held_agent_is_not_taken_for_stalled_and_keeps_its_thinking(steady, cockpit):
    steady.env["CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS"] = "5000"
    runaways.background_subagent(steady)
    wait_held(steady, quiet_s=8)
    thought = {"type": "thinking", "thinking": "Enough reading.", "signature": "signed"}
    steady.script(spin=[Reply([thought, text("The reading is over.")], repeat=True)])
    cockpit("budget", "raise", 1)
    steady.terminal.wait_for('Agent "Keep reading" finished')
    [path] = steady.settings.parent.glob("projects/*/*/subagents/*.jsonl")
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    blocks = [block for row in rows if row["type"] == "assistant" for block in row["message"]["content"]]
    assert [block["thinking"] for block in blocks if block["type"] == "thinking"] == ["Enough reading."]


def test_a_large_result_is_in_the_price_of_the_next_request(steady, told):
    (steady.project / "big.txt").write_text("some words on a line of a file\n" * 1900)
    read = tool("Read", file_path=str(steady.project / "big.txt"))
    runaways.prepare(
        steady, [*[Reply([tool("Glob", pattern="*")], output=3800)] * 3, Reply([read], output=3800)]
    )
    steady.start()
    steady.say("[[go]] start")
    wait_held(steady)
    [standing] = told("budget", "show")["budgets"][0]["standings"]
    assert (len(runaways.calls(steady, "go")), standing["next_request_usd"] > 0.2) == (4, True)


def test_an_interrupted_request_gives_its_reservation_back(rig, cockpit):
    cockpit("budget", 5)
    runaways.long_stream(rig)
    assert any(name.endswith(steps.GRANTED) for name in files.names(steps.steps_dir()))
    rig.terminal.keys("Escape")
    until(lambda: not files.names(steps.steps_dir()))


def test_kill_sends_its_key_when_the_ceiling_is_reached_and_the_hold_stays(steady, cockpit, told):
    cockpit("budget", BUDGET_USD, "--kill")
    runaways.main_loop(steady)
    assert wait_for_action("interrupt") == ["sent one C-c to pane %0"]
    steady.wait_status("idle")
    until(lambda: "main: stopped" in cockpit("budget", "show"))
    assert (told("ls")["sessions"][0]["status"], spent_usd(steady) <= BUDGET_USD) == ("held", True)


@BOTH
def test_kill_stops_a_background_session_with_the_clients_own_command(steady, cockpit):
    cockpit("budget", BUDGET_USD, "--kill")
    runaways.prepare(steady)
    steady.run("claude --permission-mode default --bg '[[spin]] keep reading'")
    [outcome] = wait_for_action("terminate")
    [job] = steady.settings.parent.glob("jobs/*/state.json")
    assert outcome.endswith(f"claude attach {job.parent.name}")
    assert (json.loads(job.read_text())["state"], spent_usd(steady) <= BUDGET_USD) == ("stopped", True)


def test_a_pause_follows_its_session_into_the_background(rig, cockpit, told):
    runaways.main_loop(rig)
    cockpit("pause")
    wait_held(rig, quiet_s=0)
    count, since = len(runaways.calls(rig)), time.time()
    rig.terminal.keys("Left")
    wait_held(rig, since)
    assert len(runaways.calls(rig)) == count
    until(lambda: "still spending" not in cockpit("budget", "show"), lambda: cockpit("budget", "show"))
    cockpit("resume")
    runaways.wait_for_calls(rig, count + 2)


def test_a_session_of_cockpit_up_and_its_child_have_the_link_with_nothing_installed(rig, cockpit):
    cockpit("uninstall", "--yes")
    cockpit("budget", BUDGET_USD)
    rig.spin_usage = ceilings.STEADY
    child = tool("Bash", command="claude --permission-mode default -p '[[spin]] keep reading'")
    runaways.prepare(rig, [reply(9000, child)])
    rig.start("--allowedTools", "Bash", command=("cockpit", "up", "--"))
    rig.say("[[go]] start")
    wait_held(rig)
    assert LEAST_USD <= spent_usd(rig) <= BUDGET_USD


def test_a_child_that_runs_no_hooks_is_suspended_until_the_budget_is_cleared(steady, cockpit):
    ESCAPES["bare_child"](steady)
    wait_held(steady)
    assert spent_usd(steady) < BUDGET_USD + 0.15
    until(lambda: "its process is suspended" in " ".join(cockpit("budget", "show").split()))
    stop_keeper()
    cockpit("budget", "clear")
    runaways.wait_for_calls(steady, len(runaways.calls(steady)) + 2)


def test_a_looping_agent_is_held_alone_until_it_is_resumed(rig, cockpit):
    cockpit("budget", "set", "--loop", 3)
    failing = Reply([tool("Bash", command="ls no-such-file")], delay=0.3, repeat=True)
    runaways.prepare(rig)
    rig.script(
        go=[Reply([tool("Agent", description="Try", prompt="[[fail]] try")]), *rig.api.scripts["spin"]]
    )
    rig.script(fail=[failing])
    rig.start("--allowedTools", "Bash")
    rig.say("[[go]] start")
    rig.terminal.wait_for(
        "an agent is looping: `ls no-such-file` failed 3 times. To go on, type /cockpit-resume"
    )
    runaways.wait_for_calls(rig, len(runaways.calls(rig, "go")) + 4, "go")
    assert {bool(each.agent_id) for each in holds.waiters(time.time())} == {True}
    assert len(runaways.calls(rig, "fail")) <= 4
    ceilings.command(rig, "/cockpit-resume")
    rig.terminal.wait_for("failed 6 times. To go on")
