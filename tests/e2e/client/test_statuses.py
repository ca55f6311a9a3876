"""Each status of a real client is the same in the pill, the tabs, `ls`, tmux and the city."""

import json
import os
import re
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from agent_cockpit.config import paths
from agent_cockpit.sessions.ref import SessionRef
from support import runaways
from support.alerts import MARKS, Inbox
from support.city import City
from support.payloads import status
from support.player import journal_of
from support.scripted_api import Reply, text, tool
from support.waiting import until

pytestmark = pytest.mark.client

SLEEP = tool("Bash", command="sleep 600 && true", description="Wait")
TOUCH = tool("Bash", command="touch deployed", description="Deploy")


@pytest.fixture
def agree(rig, cockpit, cockpit_pane, told):
    """Waits until every instrument shows a session in that way."""

    def check(session_id, word, state, flags, mark, pill=None):
        def own(rows):
            return [(each["status"], each["flags"]) for each in rows if each["id"] == session_id]

        def seen():
            line = cockpit(
                command="cockpit-statusline",
                stdin=json.dumps(status(0, session_id=session_id)),
                COLUMNS="200",
            )
            header = cockpit_pane("turns", "--once", "--session", session_id, COLUMNS="120").split("\n")[:2]
            return {
                "pill": (pill or word) in line,
                "header": (pill or word) in "".join(header),
                "sessions": word in cockpit_pane("sessions", "--once", COLUMNS="120"),
                "team": word in cockpit_pane("team", "--once", "--session", session_id, COLUMNS="120"),
                "ls": bool(re.search(rf"{session_id[:8]} +{word}", cockpit("ls"))),
                "segment": word in rig.terminal.format("#{@cockpit-status}"),
                "mark": mark in rig.terminal.tmux("list-windows", "-F", MARKS),
                "ls --json": own(told("ls")["sessions"]) == [(state, flags)],
                "sessions --json": own(told("sessions", command="cockpit-pane")["sessions"])
                == [(state, flags)],
                "city": own(city.get("/api/state")["inhabitants"]) == [(state, flags)],
            }

        with City() as city:
            until(lambda: all(seen().values()), lambda: f"{seen()}\n{rig.terminal.described()}", 60)

    return check


def test_a_client_that_was_stopped_by_ctrl_z_is_suspended(rig, agree):
    rig.script(go=[Reply([text("At last.")], delay=200)])
    rig.start()
    rig.say("[[go]] think")
    session_id = rig.registry()["sessionId"]
    agree(session_id, "working", "working", [], "", "●")
    rig.terminal.keys("C-z")
    try:
        agree(session_id, "suspended", "idle", ["suspended"], "‖")
    finally:
        rig.terminal.keys("fg", "Enter")
    agree(session_id, "working", "working", [], "", "●")


def test_a_session_at_its_usage_limit_says_when_it_resumes(rig, agree, told):
    resets_at = int(time.time()) + 35
    del rig.env["ANTHROPIC_API_KEY"]
    rig.env["CLAUDE_CODE_OAUTH_TOKEN"] = "scripted-api-needs-no-real-token"
    rig.start()
    limit = {"status": "rejected", "overage-status": "rejected", "representative-claim": "five_hour"}
    limit |= {"reset": resets_at, "5h-reset": resets_at, "5h-utilization": 1.0}
    rig.api.extra_headers |= {
        f"anthropic-ratelimit-unified-{name}": str(each) for name, each in limit.items()
    }
    rig.script(go=[Reply([], status=429)])
    rig.say("[[go]] on")
    resumes = f"limited, resumes {time.strftime('%H:%M', time.localtime(resets_at))}"
    agree(rig.registry()["sessionId"], "limited", "idle", ["limited"], "◷", resumes)

    def after_the_reset():
        [row] = told("sessions", command="cockpit-pane")["sessions"]
        return (row["flags"], row["alert"]) == ([], None)

    until(after_the_reset, timeout_s=60)


def test_a_held_session_is_held_and_the_hold_is_no_time_of_its_command(rig, agree, cockpit, told):
    cockpit("budget", "set", 100, "--pause")
    rig.script(go=[Reply([tool("Bash", command="sleep 0.1", description="Rest")], delay=3)])
    rig.start()
    rig.say("[[go]] rest")
    runaways.wait_for_calls(rig, 1, "go")
    cockpit("pause", "--all")

    def command():
        turns = told("turns", command="cockpit-pane")["turns"]
        return next((each for turn in turns for each in turn["commands"]), {})

    until(command)
    began = time.monotonic()
    agree(rig.registry()["sessionId"], "held", "held", [], "■")
    until(lambda: time.monotonic() - began > 4)
    assert command()["duration_s"] is None
    cockpit("resume", "--all")
    until(lambda: command()["status"] == "done")
    assert command()["duration_s"] < 3


def test_a_teammate_in_a_pane_waits_while_its_lead_shows_its_dialog(rig, agree, told):
    inbox = Inbox()
    rig.env["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"] = "1"
    teammate = tool("Agent", description="Deploy", prompt="[[deploy]] it", name="deployer")
    runaways.prepare(rig, [Reply([teammate]), Reply([text("Started.")])], teammateMode="tmux")
    rig.script(deploy=[Reply([TOUCH])])
    rig.start()
    rig.say("[[go]] start")
    [alert] = [each for each in inbox.wait_for(1) if each["kind"] == "permission"]
    [session_id] = [each["id"] for each in told("ls")["sessions"] if each["name"] == "deployer"]
    agree(session_id, "waiting", "waiting", [], "◆")
    assert (inbox.alerts, "touch deployed" in alert["what"]) == ([alert], True)


def test_a_call_that_the_users_own_hook_allows_is_no_wait(rig, told):
    inbox = Inbox()
    allow = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
    line = f"sleep 1.5; echo '{json.dumps({'hookSpecificOutput': allow})}'"
    settings = json.loads(rig.settings.read_text())
    settings["hooks"]["PermissionRequest"].append(
        {"matcher": "Bash", "hooks": [{"type": "command", "command": line}]}
    )
    rig.settings.write_text(json.dumps(settings))
    fetch = tool("WebFetch", url="https://example.com/", prompt="Read it")
    rig.script(go=[Reply([TOUCH]), Reply([TOUCH]), Reply([fetch])])
    rig.start()
    rig.say("[[go]] deploy")
    assert ["WebFetch" in each["what"] for each in inbox.wait_for(1)] == [True]
    assert (rig.project / "deployed").exists()
    assert [each for each in journal_of(rig.registry()["sessionId"]) if each.event == "Waited"] == []


def test_a_background_session_alerts_when_it_finishes_and_jump_attaches(rig, cockpit, told):
    inbox, env = Inbox(), os.environ | rig.env

    def claude(*arguments):
        subprocess.run(
            ["claude", *arguments], env=env, cwd=rig.project, input=b"", capture_output=True, timeout=60
        )

    rig.script(go=[Reply([text("All is deployed.")], delay=1)])
    rig.run("true")
    try:
        claude("--bg", "--permission-mode", "default", "[[go]] deploy")
        [alert] = inbox.wait_for(1)
        assert (alert["kind"], "the background" in alert["where"]) == ("finished", True)
        assert [each["flags"] for each in told("ls")["sessions"]] == [["background"]]
        for _ in range(2):
            cockpit("jump", "--session", alert["session_id"], **rig.env, **rig.terminal.env())
            rig.terminal.wait_for("All is deployed.", pane="%1")
        assert rig.terminal.panes("#{pane_id} #{window_active}") == ["%0 0", "%1 1"]
    finally:
        claude("stop", rig.registry().get("jobId", ""))
        claude("daemon", "stop", "--any")


@pytest.mark.parametrize("how", ["--safe-mode", "local settings"])
def test_a_budget_falls_back_on_the_key_where_no_hook_runs(rig, cockpit, told, how):
    runaways.prepare(rig)
    if how == "local settings":
        (rig.project / ".claude").mkdir()
        (rig.project / ".claude/settings.local.json").write_text('{"disableAllHooks": true}')
    cockpit("budget", "set", 0.05, "--pause")
    rig.start(*[how] * how.startswith("--"))
    rig.say("[[spin]] keep reading")
    rig.terminal.wait_for("Interrupted")
    assert len([each for each in rig.api.ledger if each["script"] == "spin"]) < 15
    shown = told("budget", "show")
    assert (shown["holds"][0]["held"], "cannot be held" in shown["problems"][0]) == (False, True)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the clock does not move a process's start")
def test_an_idle_client_is_alive_after_the_clock_was_set_ahead(rig):
    rig.start()
    entry, long_ago = rig.registry(), time.time() - 86400
    ref = SessionRef(entry["sessionId"], paths.profile(), pid=entry["pid"], seen_at=long_ago)
    assert (ref.process().is_alive(), replace(ref, id="another").process().is_alive()) == (True, False)
