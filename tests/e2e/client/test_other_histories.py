"""The real Codex, Gemini CLI and OpenCode: the history has what the scripted API served, once."""

import pytest

from support.other_clients import GeminiRig, OpenCodeRig, runs, says
from support.scripted_api import tool

pytestmark = pytest.mark.client


def check(rig, told, client, usd_each):
    served, [row] = rig.served(), told("usage", "client")["rows"]
    assert row == row | served | {"key": client, "cost_usd": pytest.approx(served["requests"] * usd_each)}
    assert len(told("usage", "session")["rows"]) == 2 and len(told("usage", "agent")["rows"]) == 2
    hits = told("search", "nothing-here")["results"]
    assert sorted(each["kind"] for each in hits) == ["command", "failure"]
    assert [each["who"] for each in told("search", "walrus")["results"]] == ["agent", "you"]
    assert {each["project"] for each in hits} == {str(rig.project)}


def test_codex_resumed_forked_and_with_an_agent(codex, told):
    agent = tool("collaboration.spawn_agent", task_name="helper", message="[[help]] Look", fork_turns="all")
    waits = tool("collaboration.wait_agent", timeout_ms=60_000)
    codex.script(
        one=[says(runs("ls nothing-here")), says("The walrus is fed.")],
        two=[says(agent), says(waits), says("Helped.")],
        help=[says("Looked.")],
        three=[says("Forked.")],
    )
    codex.run("codex", "exec", "[[one]] Feed the walrus")
    [first] = (row["key"] for row in told("usage", "session")["rows"])
    codex.run("codex", "exec", "resume", first, "[[two]] Go on")
    codex.run("codex", "exec", "fork", first, "[[three]] Another way")
    check(codex, told, "codex", 0.02208)


def test_gemini_resumed_forked_and_with_an_agent(home, told):
    def reply(*blocks):
        return says(*blocks, cache_write_5m=0)

    with GeminiRig(home) as rig:
        rig.script(
            one=[reply(tool("run_shell_command", command="ls nothing-here")), reply("The walrus is fed.")],
            two=[
                reply(tool("invoke_agent", agent_name="generalist", prompt="[[help]] Look")),
                reply("Helped."),
            ],
            help=[reply(tool("complete_task", result={"response": "Looked."}))],
            three=[reply("Forked.")],
        )
        rig.prompt("[[one]] Feed the walrus")
        told("usage")
        rig.prompt("[[two]] Go on", "--resume", "latest")
        [chat] = home.glob(".gemini/tmp/*/chats/*.jsonl")
        rig.prompt("[[three]] Another way", "--session-file", chat)
        check(rig, told, "gemini", (10 * 2 + 100 * 12 + 20_000 * 0.2) / 1e6)


def test_opencode_resumed_forked_and_with_an_agent(home, told):
    with OpenCodeRig(home) as rig:
        agent = tool("task", description="Look", prompt="[[help]] Look", subagent_type="general")
        rig.script(
            one=[
                says(tool("bash", command="ls nothing-here", description="List")),
                says("The walrus is fed."),
            ],
            two=[says(agent), says("Helped.")],
            help=[says("Looked.")],
            three=[says("Forked.")],
        )
        rig.prompt("[[one]] Feed the walrus")
        told("usage")
        rig.prompt("[[two]] Go on", "--continue")
        rig.prompt("[[three]] Another way", "--continue", "--fork")
        check(rig, told, "opencode", 0.01128)
