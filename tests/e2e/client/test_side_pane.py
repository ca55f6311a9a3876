"""The tabs beside the real client."""

import json
import os
import re

import pytest

from support.player import logged
from support.rig import OLDEST, PINNED, Rig, reply
from support.scripted_api import tool
from support.terminal import Terminal
from support.waiting import until

BOTH = pytest.mark.parametrize("version", [PINNED, OLDEST])


@pytest.fixture
def bare(home, terminal, version):
    """With nothing installed."""
    rig = Rig(home, terminal, version)
    yield rig
    before = logged()
    rig.close()
    # The client is killed, maybe just as it starts a hook.
    assert before == "" and set(logged().splitlines()) <= {"hook: stdin is empty"}


def agent(task, script):
    return tool("Agent", description=task, prompt=f"[[{script}]] {task}", subagent_type="general-purpose")


def allow_bash(rig):
    settings = json.loads(rig.settings.read_text())
    settings["permissions"]["allow"].append("Bash")
    rig.settings.write_text(json.dumps(settings))


@BOTH
def test_a_pane_follows_a_turn_with_edits_nested_agents_and_a_failing_command(rig, cockpit_pane, home):
    cart, terminal = str(rig.project / "cart.py"), rig.terminal
    allow_bash(rig)
    waits = f"cat cart.py; until [ -e {home}/go ]; do sleep 0.1; done"
    rig.script(
        go=[
            reply(20_000, agent("Plan the change", "plan")),
            reply(21_000, tool("Bash", command="echo '1 failed' >&2; exit 3")),
            reply(22_000, "The planner is at it."),
        ],
        plan=[reply(9000, agent("Mend the cart", "mend")), reply(9500, "I wait.")],
        mend=[
            reply(8000, tool("Read", file_path=cart)),
            reply(8500, tool("Edit", file_path=cart, old_string="sum(", new_string="round(")),
            reply(9000, tool("Bash", command=waits)),
            reply(9500, "It is mended."),
        ],
    )
    rig.api.unscripted = reply(23_000, "Noted.")
    rig.start(columns=200)
    cockpit_pane("open", **terminal.env())
    terminal.wait_for("No agents yet", pane="%1")
    rig.say("[[go]] Mend the cart")

    def shows(key, *texts):
        terminal.keys(key, pane="%1")
        for text in texts:
            terminal.wait_for(text, pane="%1")

    shows(
        "1", "● 1 running ○ 1 idle", "└─○ Plan the change", "└─● Mend the cart", "● Bash cat cart.py; until"
    )
    shows("5", "reading cart.py Mend the cart", "+1 −1 M")
    shows("2", "M cart.py +1 −1", "2 + return round(items)")
    shows("4", "● 1 [[go]] Mend the cart", "✗ echo '1 failed' >&2; exit 3 exit 3", "1 failed ·")
    (home / "go").touch()
    shows("4", "✓ 1 [[go]] Mend the cart", "1 edit · 2 commands", "2 agents")
    shows("1", "✓ 2 done")
    rig.wait_status("idle")
    shows("3", "23k of")
    shows("x", "Exact count at", "System tools")
    shows("6", "cockpit@skills-dir", "built-in")

    session_id = rig.registry()["sessionId"]

    def agree():
        """The pills are read anew each time, since they may still lack the last replies."""
        percent, usd = rig.wait_for(r"([0-9]+%) 23k")[1], rig.wait_for(r"\$\d\.\d\d")[0]
        return f"ctx {percent} {usd}" in " ".join(terminal.screen(pane="%1").split())

    until(agree, lambda: terminal.described() + terminal.described("%1"))
    rig.exit()
    terminal.wait_for("ended", pane="%1")
    shown = json.loads(cockpit_pane("agents", "--json", **terminal.env()))
    parts = [shown["main_usd"], shown["unattributed_usd"], *(each["cost_usd"] for each in shown["agents"])]
    assert (shown["session_id"], sum(parts)) == (session_id, pytest.approx(rig.saved_cost_usd(session_id)))


@pytest.mark.parametrize("is_installed", [True, False])
def test_a_pane_follows_a_clear_a_resume_and_a_restart(bare, cockpit, cockpit_pane, is_installed):
    rig, terminal = bare, bare.terminal
    if is_installed:
        cockpit("install", "--yes")
    rig.start(columns=200)
    cockpit_pane("open", "turns", **terminal.env())
    rig.say("The first")
    terminal.wait_for("✓ 1 The first", pane="%1")
    first = rig.registry()["sessionId"]
    rig.say("/clear")
    terminal.wait_for("No turns yet", pane="%1")
    rig.say("The second")
    terminal.wait_for("✓ 1 The second", pane="%1")
    second = rig.registry()["sessionId"]
    rig.say(f"/resume {first}")
    terminal.wait_for("✓ 1 The first", pane="%1")
    rig.exit()
    terminal.wait_for("ended", pane="%1")
    rig.start("--resume", second)
    rig.say("The third")
    terminal.wait_for("✓ 2 The third", pane="%1")
    assert "ended" not in terminal.screen(pane="%1")


def check_the_slash_command(rig):
    terminal = rig.terminal
    rig.say("/cockpit diffs")
    until(lambda: terminal.panes("#{@cockpit-tab}") == ["", "diffs"], terminal.described)
    terminal.wait_for("open diffs")
    rig.say("/cockpit")
    until(lambda: terminal.panes() == ["%0"], terminal.described)
    terminal.wait_for("toggle (no model")
    rig.say("/cockpit nonsense")
    terminal.wait_for("there is no tab")
    assert rig.api.requests == []
    rig.wait_for("working|interrupted", present=False)
    rig.script(go=[reply(20_000, "Hello.")])
    rig.say("[[go]] Hello")
    rig.wait_for("20k")
    assert not re.search("/cockpit(?!-)|cockpit:|side pane|nonsense", json.dumps(rig.api.requests))


@BOTH
def test_slash_cockpit_calls_no_model(rig):
    rig.start(columns=200)
    check_the_slash_command(rig)


def test_up_needs_no_install_and_keeps_the_users_own_settings_flag(bare, home):
    rig, terminal, before = bare, bare.terminal, bare.settings.read_text()
    (home / "mine.json").write_text('{"model": "sonnet"}')
    rig.start("--settings", str(home / "mine.json"), columns=200, command=["cockpit", "up", "--"])
    terminal.wait_for("No agents yet", pane="%1")
    rig.wait_for("Sonnet")
    assert "-T cockpit" in terminal.tmux("list-keys", "-T", "prefix", "a")
    check_the_slash_command(rig)
    assert (rig.settings.read_text(), (home / ".claude/skills").exists()) == (before, False)


def test_up_from_outside_starts_tmux_with_the_users_environment(bare, home):
    terminal, socket = bare.terminal, home.parent / f"tmp/tmux-{os.getuid()}/default"
    socket.parent.mkdir(mode=0o700, exist_ok=True)
    with Terminal(socket) as theirs:
        theirs.open()  # Running already, with none of the rig's variables.
        terminal.open(160, 40, bare.project, os.environ | bare.env)
        terminal.keys("TMUX= cockpit up --tab turns -- --permission-mode default 'Say hello;'", "Enter")
        terminal.wait_for("✓ 1 Say hello;")
        terminal.wait_for("$0.00")
        assert theirs.tmux("list-sessions", "-F", "#S").split() == ["0", "shop"]
        assert bare.api.ledger


def test_the_pane_keeps_its_place_and_its_lead_when_a_team_splits_the_window(rig, cockpit_pane):
    terminal = rig.terminal
    rig.env["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"] = "1"
    rig.settings.write_text(json.dumps(json.loads(rig.settings.read_text()) | {"teammateMode": "tmux"}))
    teammates = [tool("Agent", name=name, description=f"Be {name}", prompt="Rest") for name in ("ann", "bob")]
    rig.script(go=[reply(20_000, *teammates), reply(21_000, "The team is up.")])
    rig.start(columns=240)
    cockpit_pane("open", **terminal.env())
    terminal.wait_for("No agents yet", pane="%1")
    place = terminal.format("#{pane_left} #{pane_width} #{pane_height}", "%1")
    rig.say("[[go]] Make a team")
    terminal.wait_for("2 teammates in panes", pane="%1")
    for pane in ("%2", "%3"):
        terminal.wait_for("Done.", pane=pane)
    until(lambda: terminal.format("#{pane_left} #{pane_width} #{pane_height}", "%1") == place)
    assert min(map(int, terminal.panes("#{pane_width}"))) >= 50, terminal.format("#{window_layout}")
    assert "teammates in panes" in terminal.screen(pane="%1")
