"""The activity pill where our own hooks do not tell the whole story."""

import json

from support.rig import reply
from support.scripted_api import Reply, text, tool
from support.waiting import until


def add_hook(rig, event, command):
    settings = json.loads(rig.settings.read_text())
    settings["hooks"][event].append({"hooks": [{"type": "command", "command": command}]})
    rig.settings.write_text(json.dumps(settings))


def test_a_turn_that_another_stop_hook_continues_is_still_working(rig):
    add_hook(rig, "Stop", "[ -e ~/once ] && exit 0; touch ~/once; echo More >&2; exit 2")
    rig.script(go=[reply(30_000, "First."), reply(31_000, "Second.", delay=8)])
    rig.start()
    rig.say("[[go]] Go")
    rig.terminal.wait_for("First.")
    rig.wait_for(r"working [4-8]s")
    rig.terminal.wait_for("Second.")
    rig.wait_for("working", present=False)


def test_a_blocked_prompt_is_no_interrupt_and_a_compaction_clears_an_error(rig):
    add_hook(rig, "UserPromptSubmit", "grep -q forbidden && { sleep 2; echo No >&2; exit 2; }; exit 0")
    rig.script(go=[reply(30_000, "First.")], bad=[Reply([text("")], status=400)])
    rig.api.summary = Reply([text("<summary>Short.</summary>")])
    rig.start()
    rig.say("[[go]] Go")
    rig.terminal.wait_for("First.")
    rig.wait_status("idle")
    rig.say("Something forbidden")
    rig.terminal.wait_for("blocked by hook")
    rig.wait_for("working", present=False)
    assert "interrupted" not in rig.below_the_prompt()

    rig.terminal.keys("C-u")
    rig.say("[[bad]] Go")
    rig.wait_for("API error")
    rig.say("/compact")
    rig.terminal.wait_for("Compacted")
    rig.wait_status("idle")
    rig.wait_for("API error|working", present=False)


def test_agents_that_run_on_through_a_clear_are_still_counted(rig):
    agent = tool("Agent", description="Wait", prompt="[[wait]] Wait", subagent_type="general-purpose")
    rig.script(
        fan=[reply(34_000, agent, agent), reply(35_000, "Both run.")],
        wait=[reply(9000, tool("Bash", command="sleep 12")), reply(9500, "Waited.")],
    )
    rig.start()
    rig.say("[[fan]] Go")
    rig.terminal.wait_for("Both run.")
    until(lambda: sum(entry["script"] == "wait" for entry in rig.api.ledger) == 2)
    rig.wait_for("2 agents.*context")
    rig.say("/clear")
    rig.wait_for("context", present=False)
    rig.wait_for("2 agents")
    assert "working" not in rig.below_the_prompt()
    rig.wait_for("◈", present=False)
