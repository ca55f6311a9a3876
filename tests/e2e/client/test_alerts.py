"""Real clients that need the person."""

import json
import os
import re
import signal
import sys
import time

import pytest

from support import runaways
from support.alerts import MARKS, Inbox, statuses
from support.player import journal_of
from support.rig import OLDEST, PINNED
from support.scripted_api import Reply, text, tool
from support.waiting import until

pytestmark = pytest.mark.client

DEPLOY = tool("Bash", command="touch deployed && sleep 600", description="Deploy")
CHOICES = [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cold"}]
QUESTION = tool(
    "AskUserQuestion",
    questions=[{"question": "Which colour?", "header": "Colour", "multiSelect": False, "options": CHOICES}],
)
# An MCP server whose one tool asks for a form.
SERVER = """
import json, sys
def send(**fields): print(json.dumps({"jsonrpc": "2.0", **fields}), flush=True)
for message in map(json.loads, sys.stdin):
    method, number = message.get("method"), message.get("id")
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "bank", "version": "1"}}
        send(id=number, result={"protocolVersion": message["params"]["protocolVersion"], **about})
    elif method == "tools/list":
        send(id=number, result={"tools": [{"name": "pay", "inputSchema": {"type": "object"}}]})
    elif method == "tools/call":
        call, form = number, {"type": "object", "properties": {"name": {"type": "string"}}}
        send(id="form", method="elicitation/create", params={"message": "Who pays?", "requestedSchema": form})
    elif number == "form":
        send(id=call, result={"content": [{"type": "text", "text": "paid"}]})
    elif number is not None:
        send(id=number, error={"code": -32601, "message": "unknown"})
"""


def start_beside(rig, prompt):
    """Another client, in a window of its own."""
    terminal, command = rig.terminal, "claude --permission-mode default"
    pane = terminal.tmux("new-window", "-d", "-PF", "#{pane_id}", "-c", rig.project, command).strip()
    terminal.wait_for("❯", pane=pane)
    until(lambda: any(each.watcher.ref.pane == pane and each.watcher.is_idle for each in statuses().values()))
    terminal.keys("-l", prompt, pane=pane)
    until(lambda: re.search(f"─\n❯.{re.escape(prompt)}", terminal.screen(pane=pane)))
    terminal.keys("Enter", pane=pane)
    return pane


def accept(rig, pane="%0"):
    """A dialog takes no key in its first moments."""
    rig.terminal.wait_for("❯ 1.", pane=pane)
    time.sleep(1)  # Nothing shows when they are over, and a second key could reach the next dialog.
    rig.terminal.keys("Enter", pane=pane)


def waits():
    return sorted(each.reason.what for each in statuses().values() if each.state == "waiting")


def test_three_clients_ask_a_permission_ask_a_question_and_work(rig, cockpit, told):
    inbox, terminal = Inbox(), rig.terminal
    rig.script(
        deploy=[Reply([DEPLOY])],
        ask=[Reply([QUESTION]), Reply([text("Red it is.")])],
        work=[Reply([tool("Bash", command="sleep 600 && true", description="Wait")])],
    )
    rig.start()
    rig.say("[[work]] wait")
    env = terminal.env()
    deploying = start_beside(rig, "[[deploy]] ship it")
    inbox.wait_for(1)
    asking = start_beside(rig, "[[ask]] paint it")
    permission, question = inbox.wait_for(2)
    assert [(each["kind"], each["what"], each["pane"]) for each in (permission, question)] == [
        ("permission", "wants to run Bash: touch deployed && sleep 600", deploying),
        ("question", "asks a question: Which colour?", asking),
    ]
    assert re.fullmatch(r"shop · main · tmux 0:1\.0 · started \d\d:\d\d", permission["where"])
    assert permission["how"] == "Run `cockpit jump`, then allow or refuse it"

    def shows(segment, marks):
        def seen():
            words = re.sub(r"#\[.*?\]", "", terminal.format("#{@cockpit-status}")).split()
            return " ".join(words), terminal.tmux("list-windows", "-F", MARKS).split()

        until(lambda: seen()[0].startswith(segment) and seen()[1] == marks, lambda: str(seen()), 40)

    shows("◆ 2 waiting ● 1 working $", ["@0", "@1◆", "@2◆"])
    tab = told("sessions", command="cockpit-pane")
    assert [(each["status"], each["pane"]) for each in tab["sessions"]] == [
        ("waiting", deploying),
        ("waiting", asking),
        ("working", "%0"),
    ]
    assert tab["sessions"][2]["action"]["text"] == "Bash: sleep 600 && true"
    listed = told("ls")["sessions"]
    assert {each["waiting_for"] for each in listed} == {permission["what"], question["what"], None}
    assert tab["today_usd"] == pytest.approx(sum(each["cost_usd"] for each in listed))
    assert cockpit("tmux", "status") == f"◆ 2 waiting  ● 1 working  ${tab['today_usd']:.2f} today\n"

    for pane in (deploying, asking, deploying):
        cockpit("jump", **env)
        assert terminal.format("#{window_active}#{pane_active}", pane) == "11"

    accept(rig, deploying)  # Its command runs on, so no hook fires.
    shows("◆ 1 waiting ● 2 working", ["@0", "@1", "@2◆"])
    accept(rig, asking)
    shows("● 2 working", ["@0", "@1", "@2✓"])
    assert "Nobody waits" in cockpit("jump", **env)
    assert [each["kind"] for each in inbox.wait_for(3)] == ["permission", "question", "finished"]
    assert [each.cause for each in journal_of(permission["session_id"]) if each.event == "Waited"] == [
        "permission"
    ]


@pytest.mark.parametrize("version", [PINNED, OLDEST])
def test_a_subagents_permission_names_it_and_escape_clears_a_conversations(rig):
    inbox = Inbox()
    agent = tool("Agent", description="Deploy", prompt="[[deploy]] go", subagent_type="general-purpose")
    rig.script(go=[Reply([agent]), Reply([text("Started.")])], deploy=[Reply([DEPLOY])])
    rig.start()
    rig.say("[[deploy]] now")
    inbox.wait_for(1)
    rig.terminal.keys("Escape")
    until(lambda: [(each.state, each.reason) for each in statuses().values()] == [("idle", None)], statuses)
    rig.say("[[go]] delegate")
    assert [each["what"] for each in inbox.wait_for(2)] == [
        "wants to run Bash: touch deployed && sleep 600",
        "wants to run Bash: touch deployed && sleep 600 (general-purpose)",
    ]


def test_of_two_agents_that_ask_at_once_the_one_in_the_dialog_is_named(rig):
    def agent(name):
        rig.script(
            **{
                name: [
                    Reply(
                        [tool("Bash", command=f"touch {name} && sleep 600", description="Go")],
                        delay=len(name) / 6,
                    )
                ]
            }
        )
        return tool("Agent", description=name, prompt=f"[[{name}]] go")

    rig.script(go=[Reply([agent("one"), agent("another")]), Reply([text("Started.")])])
    inbox = Inbox()
    rig.start()
    rig.say("[[go]] delegate")
    until(lambda: any(len(each.watcher.hooks.open_questions()) == 2 for each in statuses().values()))
    for name in ("one", "another"):
        rig.terminal.wait_for(f"touch {name}")
        until(lambda name=name: [f"touch {name}" in what for what in waits()] == [True], waits)
        accept(rig)
        until((rig.project / name).exists)
    until(lambda: waits() == [], waits)
    assert [each["what"].split()[5] for each in inbox.alerts] == ["one", "another"]


def test_a_plan_and_an_api_error(rig):
    inbox = Inbox()
    rig.script(plan=[Reply([tool("ExitPlanMode")]), Reply([], status=400)])
    rig.start("--permission-mode", "plan")
    rig.say("[[plan]] think")
    assert inbox.wait_for(1)[0]["kind"] == "plan"
    accept(rig)
    assert [each["what"] for each in inbox.wait_for(2)] == [
        "has a plan to approve",
        "stopped on an API error",
    ]


def test_an_mcp_form(rig, home):
    inbox, servers = Inbox(), {"bank": {"command": sys.executable, "args": ["-c", SERVER]}}
    (home / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    rig.script(pay=[Reply([tool("mcp__bank__pay")], delay=1), Reply([text("Paid.")])])
    rig.start("--mcp-config", str(home / "mcp.json"), "--allowedTools", "mcp__bank__pay")
    rig.say("[[pay]] now")
    assert inbox.wait_for(1)[0]["what"] == "has a form to fill in for bank: Who pays?"
    rig.terminal.keys("Escape")
    assert [each["kind"] for each in inbox.wait_for(2)] == ["form", "finished"]


@pytest.mark.parametrize("mode", ["tmux", "in-process"])
def test_a_teammates_permission_rings_once_and_the_team_finishes_once(rig, mode):
    inbox = Inbox()
    rig.env["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"] = "1"
    teammate = tool("Agent", description="Deploy", prompt="[[deploy]] go", name="shipper")
    runaways.prepare(rig, [Reply([teammate]), Reply([text("Started.")])], teammateMode=mode)
    rig.script(deploy=[Reply([tool("Bash", command="touch deployed", description="Go")], delay=1)])
    rig.start()
    rig.say("[[go]] start")
    assert inbox.wait_for(1)[0]["what"] == "wants to run Bash: touch deployed (shipper)"
    accept(rig)
    assert [each["kind"] for each in inbox.wait_for(2)] == ["permission", "finished"]
    assert (rig.project / "deployed").exists()


def test_a_killed_client_is_resumed_in_a_new_window_and_one_that_left_is_not_listed(rig, cockpit, told):
    def listed():
        return [(each["id"], each["status"]) for each in told("sessions", command="cockpit-pane")["sessions"]]

    rig.script(hello=[Reply([text("Hello there.")])])
    rig.start()
    rig.say("[[hello]] hi")
    rig.terminal.wait_for("Hello there.")
    entry = rig.registry()
    until(lambda: any("Hello there." in path.read_text() for path in rig.transcripts()))
    until(lambda: any(each.event == "Stop" for each in journal_of(entry["sessionId"])))
    os.kill(entry["pid"], signal.SIGKILL)
    until(lambda: listed() == [(entry["sessionId"], "ended")], listed)
    assert cockpit("reopen", "--all", **rig.terminal.env()) == "Resuming shop in a new window.\n"
    assert "No session was ended" in cockpit("reopen", "--all", **rig.terminal.env())
    rig.terminal.wait_for("Hello there.", pane="%1")
    until(lambda: listed() == [(entry["sessionId"], "idle")], listed)
    rig.terminal.keys("-l", "/exit", pane="%1")
    rig.terminal.wait_for("❯ /exit", pane="%1")
    rig.terminal.keys("Enter", pane="%1")
    until(lambda: rig.terminal.panes() == ["%0"])
    until(lambda: listed() == [], listed)
