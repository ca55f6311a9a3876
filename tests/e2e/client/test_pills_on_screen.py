"""The real client runs our hooks and our line, and the pills are read off its screen."""

import json
import re
import time

import pytest

from support.player import configure, journal_of
from support.rig import OLDEST, PINNED, reply
from support.scripted_api import Reply, text, tool
from support.waiting import until

pytestmark = pytest.mark.client
both_versions = pytest.mark.parametrize("version", [PINNED, OLDEST])
A_HOOK = "(?<!running Stop )hook"  # The spinner names even an asynchronous Stop hook, for a frame.


def agent(name):
    return tool("Agent", description=name, prompt=f"[[{name}]] Look", subagent_type="general-purpose")


def hold(rig, name):
    """A tool call that lasts until the file `name` exists."""
    rig.settings.write_text(
        json.dumps({**json.loads(rig.settings.read_text()), "permissions": {"allow": ["Bash"]}})
    )
    command = f"until [ -e {rig.project.parent / name} ]; do sleep 0.1; done"
    return tool("Bash", command=command, description="Wait")


def shown_usd(rig):
    return rig.wait_for(r"\$(\d+\.\d\d)")[1]


@both_versions
def test_an_edit_shows_in_git_context_and_cost_and_the_cost_is_the_clients_own(rig, version):
    window = 400 if version == PINNED else 1000  # The older client compacts in the model's whole window.
    configure('[statusline]\npills = "brand activity git context cost model cache lines"')
    cart = str(rig.project / "cart.py")
    rig.script(
        edit=[
            reply(20_000, tool("Read", file_path=cart)),
            reply(60_000, tool("Edit", file_path=cart, old_string="sum(items)", new_string="sum(items) + 1")),
            reply(100_000, "Edited.", output=4000),
        ],
        more=[reply(112_000, "And more.", output=9000)],
    )
    rig.start()
    rig.wait_for(r"✦ cockpit +shop │ main +cost \$0\.00 +Opus")
    assert "context" not in rig.below_the_prompt()

    rig.say("[[edit]] Change it")
    rig.wait_for(
        rf"shop │ main │ 1 changed +context ▰▱▱▱▱ {10_000 // window}% 100k \+100k"
        r" .* cache 90% cold in \dm \+\$0\.\d\d +lines \+1 −1"
    )
    rig.wait_for("working", present=False)
    first = float(shown_usd(rig))
    rig.say("[[more]] Go on")
    rig.terminal.wait_for("And more.")
    rig.wait_status("idle")
    total, turn = rig.wait_for(
        rf"{11_200 // window}% 112k \+12k +cost \$(\d\.\d\d) \+\$(0\.[2-9]\d) turn"
    ).groups()
    assert float(total) - float(turn) == pytest.approx(first, abs=0.011)

    session_id = rig.registry()["sessionId"]
    rig.exit()
    assert total == f"{rig.saved_cost_usd(session_id):.2f}"


def test_parallel_agents_are_counted_and_their_returns_belong_to_the_turn(rig):
    rig.script(
        fan=[reply(30_000, agent("one"), agent("two"), agent("three")), reply(31_000, "Started.")],
        **{
            name: [reply(9000, hold(rig, name)), reply(10_000, "Found.", output=20_000)]
            for name in ("one", "two", "three")
        },
    )
    rig.api.unscripted = reply(32_000, "Noted.")
    rig.start()
    rig.say("[[fan]] Fan out")
    rig.wait_for("◈ 3 agents")
    (rig.project.parent / "one").touch()
    rig.wait_for("◈ 2 agents")
    (rig.project.parent / "two").touch()
    rig.wait_for("◈ 1 agent ")
    (rig.project.parent / "three").touch()
    until(lambda: rig.terminal.screen().count("Noted.") == 3, rig.terminal.described)
    rig.wait_status("idle")
    rig.wait_for("◈|working", present=False)

    total = rig.wait_for(r"cost \$(1\.[2-9]\d) \+\$\1 turn")[1]
    session_id = rig.registry()["sessionId"]
    rig.exit()
    assert total == f"{rig.saved_cost_usd(session_id):.2f}"


@both_versions  # The older has no hook for it.
def test_an_interrupt_stops_the_timer(rig):
    rig.script(slow=[reply(30_000, hold(rig, "never"))], again=[reply(31_000, "Back.")])
    rig.start()
    rig.say("[[slow]] Take your time")
    rig.wait_for(r"● working [2-9]s")
    rig.terminal.keys("Escape")
    rig.wait_for("■ interrupted")
    assert "working" not in rig.below_the_prompt()
    rig.say("[[again]] Again")
    rig.terminal.wait_for("Back.")
    rig.wait_for("interrupted|working", present=False)


def test_after_a_permission_is_given_it_is_working_and_not_waiting(rig):
    command = f"until [ -e {rig.project}/go ]; do sleep 0.1; done; touch done"
    rig.script(ask=[reply(30_000, tool("Bash", command=command, description="Wait")), reply(31_000, "Ran.")])
    rig.start()
    rig.say("[[ask]] Run it")
    rig.wait_status("waiting")
    rig.terminal.wait_for("Do you want to proceed?")
    until(lambda: rig.terminal.keys("1") or rig.registry().get("status") == "busy")
    rig.wait_for(r"● working")  # No hook has fired: the tool still runs.
    (rig.project / "go").touch()
    rig.terminal.wait_for("Ran.")
    rig.wait_for("working|waiting", present=False)


def test_the_warning_comes_before_the_real_compaction_and_goes_after_it(rig):
    rig.script(
        small=[reply(20_000, "Small.")],  # A first request that is large would make the window grow.
        amber=[reply(320_000, "Amber.")],
        red=[reply(353_000, "Red.")],
        last=[reply(366_000, "Still not.")],
        full=[reply(367_000, "Full.")],
    )
    rig.api.summary = Reply([text("<summary>Short.</summary>")])
    rig.api.unscripted = reply(24_000, "After it.")
    rig.start()
    for name, said, pills in (
        ("small", "Small.", r"5% 20k \+20k +cost"),
        ("amber", "Amber.", "80% 320k .* ▲ compacts at 367k · 47k left"),
        ("red", "Red.", "88% 353k .* ▲▲ compacts at 367k · 14k left"),
        ("last", "Still not.", "▲▲ compacts at 367k · 900 left"),
        ("full", "Full.", "▲▲ compacts at 367k · 0 left"),
    ):
        rig.say(f"[[{name}]] Read")
        rig.terminal.wait_for(said)
        rig.wait_for(pills)
        rig.wait_status("idle")
    assert "compaction" not in [entry["script"] for entry in rig.api.ledger]
    before = float(shown_usd(rig))

    rig.say("Go on")
    rig.wait_for(r"context ▰▱▱▱▱ 6% 24k +cost")
    assert "compaction" in [entry["script"] for entry in rig.api.ledger]
    assert float(shown_usd(rig)) > before


def test_a_manual_compaction_shows_an_approximate_size_and_keeps_the_cost(rig):
    rig.script(big=[reply(160_000, "Big.")])
    rig.api.summary = Reply([text("<summary>Short.</summary>")])
    rig.start()
    rig.say("[[big]] Read")
    rig.wait_for("40% 160k")
    rig.wait_status("idle")
    before = float(shown_usd(rig))
    rig.say("/compact")
    rig.wait_for(r"context ▰▱▱▱▱ ~\d% ~[\d.]+k? ")
    assert float(shown_usd(rig)) >= before > 0
    assert not re.search(f"{A_HOOK}|cockpit/", rig.terminal.screen(), re.IGNORECASE)


def test_clear_starts_again_and_a_resume_carries_on(rig):
    rig.script(
        first=[reply(100_000, "First.", output=20_000)],
        second=[reply(40_000, "Second.", output=2000)],
        third=[reply(120_000, "Third.", output=10_000)],
    )
    rig.start()
    rig.say("[[first]] One")
    first = rig.wait_for(r"25% 100k .*cost \$(0\.[4-9]\d)")[1]
    rig.wait_status("idle")
    session_id = rig.registry()["sessionId"]

    rig.say("/clear")
    rig.wait_for(r"shop │ main +cost \$0\.00 +Opus")
    rig.say("[[second]] Two")
    rig.wait_for(r"10% 40k \+40k +cost \$(0\.0[4-9]) \+\$\1 turn")
    rig.wait_status("idle")
    rig.exit()

    rig.start("--resume", session_id)
    rig.wait_for(rf"context ▰▱▱▱▱ 25% 100k .*cost \${first}")  # The client itself says 10% here.
    rig.say("[[third]] Three")
    total = rig.wait_for(r"30% 120k \+20k +cost \$(\d\.\d\d) \+\$0\.2\d turn")[1]
    rig.wait_status("idle")
    rig.exit()
    assert total == f"{rig.saved_cost_usd(session_id):.2f}"


def test_a_subscriber_sees_both_limits(rig):
    rig.env |= {"CLAUDE_CODE_OAUTH_TOKEN": "scripted-api-needs-no-real-token", "ANTHROPIC_API_KEY": ""}
    now = int(time.time())
    limits = {"status": "allowed", "5h-utilization": 0.38, "5h-reset": now + 7200}
    limits |= {"7d-utilization": 0.21, "7d-reset": now + 3 * 86400 + 7 * 3600 + 1800}
    rig.api.extra_headers = {
        f"anthropic-ratelimit-unified-{key}": str(value) for key, value in limits.items()
    }
    rig.script(hello=[reply(30_000, "Hello.")])
    rig.start()
    rig.say("[[hello]] Hello")
    rig.wait_for(r"5h 38% resets in (2h00|1h59) +7d 21% resets in 3d7h")


def test_the_client_never_has_to_cut_a_row(rig):
    rig.script(red=[reply(20_000, tool("Bash", command="true")), reply(353_000, hold(rig, "never"))])
    rig.start()
    rig.say("[[red]] Read")
    for columns in (160, 120, 80, 60, 40):
        rig.terminal.resize(columns)
        until(lambda columns=columns: "─" * columns + "\n" in rig.terminal.screen(), rig.terminal.described)

        def fitted():
            pills = rig.below_the_prompt()
            return all(word in pills for word in ("●", "88%", "14k left", "$0.")) and "…" not in pills

        until(fitted, rig.terminal.described)


def test_the_theme_follows_the_clients(rig):
    rig.start()
    dark, light = "48;5;236m", "48;5;153m"
    until(lambda: dark in rig.terminal.screen("-e"), rig.terminal.described)
    rig.settings.write_text(json.dumps({**json.loads(rig.settings.read_text()), "theme": "light"}))
    until(lambda: light in rig.terminal.screen("-e"), rig.terminal.described)


def test_installed_both_ways_each_event_counts_once_and_nothing_of_ours_is_said(rig, cockpit):
    cockpit("install", "--yes", "--project", rig.project)
    rig.script(
        work=[
            reply(20_000, tool("Read", file_path=str(rig.project / "cart.py")), agent("one")),
            reply(21_000, "Sent."),
        ],
        one=[reply(9000, "Found.")],
    )
    rig.api.unscripted = reply(22_000, "Noted.")
    rig.start()
    session_id = rig.registry()["sessionId"]
    rig.say("[[work]] Work")
    rig.terminal.wait_for("Noted.")
    rig.wait_for("working|◈", present=False)
    conversation = rig.terminal.screen("-S", "-").rpartition("❯")[0]
    rig.exit()

    until(lambda: "SessionEnd" in [event.event for event in journal_of(session_id)])
    events = [(event.event, event.tool) for event in journal_of(session_id)]
    for once in (
        ("SessionStart", ""),
        ("PreToolUse", "Read"),
        ("PostToolUse", "Read"),
        ("SubagentStart", ""),
    ):
        assert events.count(once) == 1
    assert "Sent." in conversation
    assert not re.search(f"{A_HOOK}|agent-cockpit|launchers", conversation, re.IGNORECASE)
    assert len(rig.api.requests) >= 4
    assert not re.search(
        "agent-cockpit|launchers|✦|hook (success|error)", json.dumps(rig.api.requests, ensure_ascii=False)
    )


def test_with_the_launchers_gone_the_client_works_on_in_silence(rig, home):
    for launcher in home.glob(".local/state/agent-cockpit/launchers/*"):
        launcher.unlink()
    rig.script(
        work=[reply(20_000, tool("Read", file_path=str(rig.project / "cart.py"))), reply(21_000, "Read it.")]
    )
    rig.start()
    rig.say("[[work]] Work")
    rig.terminal.wait_for("Read it.")
    rig.wait_status("idle")
    assert not re.search(f"{A_HOOK}|error|✦", rig.terminal.screen(), re.IGNORECASE)
